//! What is expected of each unknown before a picture is seen. It decides what the pictures leave open: where a hidden
//! part is, and which of the bones above a part has moved it.

use glam::DVec2;
use rigfarm_check::solving::Normal;
use rigfarm_shot::Scene;

use super::figure::Figure;
use super::unknowns::{KNOBS, Knob};

/// How much each knob of a bone usually changes: degrees, shares of the figure's size, logarithms, and degrees.
const BONE: [f64; KNOBS] = [40.0, 0.01, 0.01, 0.04, 0.04, 0.5];
/// The same for a region in its bone.
const REGION: [f64; KNOBS] = [1.5, 0.004, 0.004, 0.004, 0.004, 0.0];
/// The shift of a bone that carries the body, hangs from the root or steers a constraint.
const ROAMING: f64 = 0.3;
/// Animators leave the root still: it changes by this share of what other bones do.
const ROOT: f64 = 0.1;
/// Beyond about the root of this many spreads, an amount costs only its logarithm.
const TAIL: f64 = 8.0;

/// It still costs this share of its square, or a hidden limb could wander off without end.
const TETHER: f64 = 0.02;

#[derive(Clone, Debug)]
pub struct Prior {
    /// One for each unknown.
    pub centre: Vec<f64>,
    /// One for each unknown; 0 holds it where it is.
    pub spread: Vec<f64>,
}

/// How much each unknown of a setup pose is usually off. `size` is the figure's longer side, in world units.
pub fn setup_spreads(figure: &Figure, size: f64) -> Vec<f64> {
    let scene = figure.scene();
    let pose = figure.shot.source().setup();
    let scale = |bone: Option<usize>| {
        let rows = bone.map(|bone| pose.bones[bone].0);
        let length = rows.map(|[x, y, _]| {
            DVec2::new(x[0], y[0])
                .length()
                .max(DVec2::new(x[1], y[1]).length())
        });
        length.filter(|length| length.is_normal()).unwrap_or(1.0)
    };
    let in_units = |mut spreads: [f64; KNOBS], holder| {
        spreads[Knob::X as usize] *= size / scale(holder);
        spreads[Knob::Y as usize] *= size / scale(holder);
        spreads
    };
    let bones = scene.bones.iter().map(|bone| in_units(BONE, bone.parent));
    let regions = figure
        .unknowns
        .regions
        .iter()
        .map(|region| in_units(REGION, Some(scene.parts[region.part].bone)));
    bones.chain(regions).flatten().collect()
}

/// How much each unknown usually moves in an animation.
pub fn motion_spreads(figure: &Figure, size: f64) -> Vec<f64> {
    let scene = figure.scene();
    let mut spreads = setup_spreads(figure, size);
    for bone in 0..scene.bones.len() {
        let own = &mut spreads[KNOBS * bone..][..KNOBS];
        if scene.bones[bone].parent.is_none() && scene.bones.len() > 1 {
            own.iter_mut().for_each(|spread| *spread *= ROOT);
            own[Knob::Turn as usize] *= ROOT;
        } else if roams(scene, bone) {
            own[Knob::X as usize] *= ROAMING / BONE[Knob::X as usize];
            own[Knob::Y as usize] *= ROAMING / BONE[Knob::Y as usize];
        }
    }
    spreads
}

fn roams(scene: &Scene, bone: usize) -> bool {
    let carries = |bone: usize| {
        scene
            .parts
            .iter()
            .filter(|part| scene.descends_from(part.bone, bone))
            .count()
    };
    let depth = scene.lineage(bone).count();
    depth <= 2 || scene.bones[bone].steers.is_some() || carries(bone) == scene.parts.len()
}

impl Prior {
    /// The unknowns that may change and that `is_wanted` picks, descending.
    pub fn free(&self, is_wanted: impl Fn(usize) -> bool) -> Vec<usize> {
        let all = (0..self.spread.len()).rev();
        all.filter(|&unknown| self.spread[unknown] > 0.0 && is_wanted(unknown))
            .collect()
    }

    /// Puts the amounts that may not change at their centres.
    pub fn hold_fixed(&self, amounts: &mut [f64]) {
        for unknown in (0..amounts.len()).filter(|&unknown| self.spread[unknown] == 0.0) {
            amounts[unknown] = self.centre[unknown];
        }
    }

    fn miss(&self, unknown: usize, amounts: &[f64]) -> f64 {
        Knob::of(unknown).difference(amounts[unknown], self.centre[unknown])
    }

    /// What the amounts of some unknowns cost, in loss units.
    pub fn cost(&self, free: &[usize], amounts: &[f64]) -> f64 {
        let spreads = free
            .iter()
            .map(|&unknown| self.miss(unknown, amounts) / self.spread[unknown]);
        spreads
            .map(|spreads| {
                TAIL * libm::log1p(spreads * spreads / TAIL) + TETHER * spreads * spreads
            })
            .sum()
    }

    /// Adds that cost, times a `weight`, to the loss of a step.
    pub fn add_to(&self, normal: &mut Normal, free: &[usize], amounts: &[f64], weight: f64) {
        for (place, &unknown) in free.iter().enumerate() {
            let miss = self.miss(unknown, amounts);
            let variance = self.spread[unknown] * self.spread[unknown];
            normal.add_spring(
                place,
                weight * (1.0 / (variance + miss * miss / TAIL) + TETHER / variance),
                miss,
            );
        }
    }

    /// The same, but expecting bones to be turned as in a neighbouring frame.
    pub fn turned_as(&self, amounts: &[f64], bones: usize) -> Self {
        let mut prior = self.clone();
        for unknown in (0..bones).map(|bone| Knob::Turn.at(bone)) {
            prior.centre[unknown] = amounts[unknown];
        }
        prior
    }
}
