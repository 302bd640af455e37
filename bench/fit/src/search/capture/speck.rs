//! A figure of a few pixels. Its art is sampled so sparsely that the loss is ragged, and has no slope to follow far.

use crate::model::prior::Prior;
use crate::model::unknowns::{Knob, Posture};
use crate::search::fine::Closeup;
use crate::search::refine::free;
use crate::search::study::Study;

/// A figure is a speck if it is small in its frame, and its longer side is under this many px.
const SPECK_PX: f64 = 48.0;
/// With more unknowns than this to move it, a scan would take over a second.
const MOST_UNKNOWNS: usize = 48;
/// For each pass, the step between the values that are tried, in px at the farthest point that one moves.
const STEPS_PX: [f64; 4] = [0.1, 0.04, 0.015, 0.005];
/// Values tried on either side.
const STEPS: i32 = 12;
/// The amount by which an unknown is tried, to find how far it moves anything.
const NUDGE: f64 = 1e-3;

pub(super) fn is_speck(study: &Study<'_>) -> bool {
    study.emphasis() > 1.0 && study.size() < SPECK_PX
}

/// The best posture that can be had by trying many values of each turn and shift in turn.
pub(super) fn scan(study: &Study<'_>, prior: &Prior, mut posture: Posture) -> Posture {
    let unknowns = free(&study.poser, prior, &posture, true);
    let loss = |posture: &Posture| {
        Closeup::new(study, &study.poser.pose(posture)).loss()
            + prior.cost(&unknowns, &posture.amounts)
    };
    let reaches = unknowns
        .iter()
        .map(|&unknown| (unknown, reach(study, &posture, unknown)));
    let moving = Vec::from_iter(reaches.filter(|one| one.1 > 0.0));
    if moving.len() > MOST_UNKNOWNS {
        return posture;
    }
    let mut least = loss(&posture);
    for step_px in STEPS_PX {
        for &(unknown, reach) in &moving {
            let step = (step_px / reach).min(Knob::of(unknown).longest_step() / f64::from(STEPS));
            let middle = posture.amounts[unknown];
            let mut tried = posture.clone();
            for steps in (-STEPS..=STEPS).filter(|&steps| steps != 0) {
                tried.amounts[unknown] = middle + step * f64::from(steps);
                let own = loss(&tried);
                if own < least {
                    least = own;
                    posture.amounts[unknown] = tried.amounts[unknown];
                }
            }
        }
    }
    posture
}

/// The farthest that a unit of an unknown moves a vertex of what shows, in px.
fn reach(study: &Study<'_>, posture: &Posture, unknown: usize) -> f64 {
    let mut nudged = posture.clone();
    nudged.amounts[unknown] += NUDGE;
    let [from, to] = [posture, &nudged].map(|posture| study.poser.pose(posture));
    let is_seen = |draw: &&rigfarm_shot::Draw| draw.tint[3] > 0.0 && draw.clip.is_none();
    let mut farthest: f64 = 0.0;
    for draw in from.draws.iter().filter(is_seen) {
        let ends = study
            .poser
            .points(&from, draw)
            .into_iter()
            .zip(study.poser.points(&to, draw));
        farthest = ends
            .map(|(from, to)| from.distance(to))
            .fold(farthest, f64::max);
    }
    farthest / NUDGE
}
