//! Bending a weighted mesh anew. It cannot be lifted off and swept for as one piece, and a descent mends a tip that is
//! out of place by shrinking it away.

use std::collections::BTreeSet;

use glam::DVec2;
use rigfarm_shot::Pose;

use super::locate::square;
use super::residue::Residue;
use super::study::Study;
use crate::model::figure::Level;
use crate::model::prior::Prior;
use crate::model::unknowns::{Knob, Posture};

/// Turns that are tried either way, in degrees. A descent closes the gaps.
const TURNS: [f64; 7] = [7.0, 15.0, 25.0, 37.0, 52.0, 70.0, 95.0];
/// Shifts that are tried in eight directions for a bone that steers a constraint, in px.
const SHIFTS_PX: [f64; 2] = [5.0, 12.0];
/// A bone bends the vertices of which it has this share.
const LEAST_WEIGHT: f32 = 0.3;
/// It is suspected if this much area is wrong, in px², within this many px of one of them.
const LEAST_WRONG: f64 = 32.0;
const NEAR_PX: f64 = 4.0;
/// A bone that is turned more than these degrees from the rig's own pose may be folded out of sight, and starts afresh.
const FOLDED: f64 = 40.0;
/// A bend must save this much, in loss units.
const LEAST_SAVING: f64 = 0.5;

/// The posture with each bone that bends a mesh near what is wrong at its usual length, and turned as suits best.
/// `None` if there is no such bone.
pub async fn bend(
    study: &Study<'_>,
    prior: &Prior,
    posture: &Posture,
    residue: &Residue,
    level: Level,
) -> Option<Posture> {
    let pose = study.poser.pose(posture);
    let bones = suspects(study, &pose, residue);
    bones.first()?;
    let scene = study.figure().scene();
    let mut posture = posture.clone();
    for &bone in bones
        .iter()
        .filter(|&&bone| scene.bones[bone].steers.is_none())
    {
        relax(prior, &mut posture, bone);
    }
    // Parents come first, so each bone is judged with those above it in place.
    for &bone in &bones {
        let mut tries = vec![posture.clone()];
        tries.extend(variants(study, prior, &posture, bone));
        let poses = Vec::from_iter(tries.iter().map(|one| study.poser.pose(one)));
        if poses
            .get(1)
            .is_none_or(|other| other.bones == poses[0].bones)
        {
            continue;
        }
        let gains = study.gains(&poses, level).await;
        let best = (0..gains.len()).max_by(|&a, &b| gains[a].total_cmp(&gains[b]))?;
        if gains[best] > gains[0] + LEAST_SAVING {
            posture = tries.swap_remove(best);
        }
    }
    Some(posture)
}

/// Undoes what may be hiding a bone's part of a mesh: a fold, and an unusual shift or change of shape.
fn relax(prior: &Prior, posture: &mut Posture, bone: usize) {
    for knob in Knob::ALL {
        let unknown = knob.at(bone);
        let (usual, most) = match knob {
            Knob::Turn => (0.0, FOLDED),
            _ => (prior.centre[unknown], prior.spread[unknown]),
        };
        let amount = &mut posture.amounts[unknown];
        if prior.spread[unknown] > 0.0 && knob.difference(*amount, usual).abs() > most {
            *amount = usual;
        }
    }
}

/// The bones that bend a mesh where it is wrong, and those that steer them.
fn suspects(study: &Study<'_>, pose: &Pose, residue: &Residue) -> BTreeSet<usize> {
    let scene = study.figure().scene();
    let mut bones = BTreeSet::new();
    for draw in &pose.draws {
        let mesh = &scene.meshes[draw.mesh];
        if mesh.influences.len() == mesh.vertex_count() {
            continue;
        }
        for (vertex, point) in study.poser.points(pose, draw).into_iter().enumerate() {
            if residue.area_within(square(point, NEAR_PX)) >= LEAST_WRONG {
                let influences = &mesh.influences[mesh.influence_range(vertex)];
                let firm = influences.iter().filter(|one| one.weight >= LEAST_WEIGHT);
                bones.extend(firm.map(|one| one.bone as usize));
            }
        }
    }
    let steers = |&other: &usize| {
        let name = scene.bones[other].steers.as_ref();
        name.is_some()
            && bones
                .iter()
                .any(|&bone| scene.bones[bone].driver.as_ref() == name)
    };
    let steering = Vec::from_iter((0..scene.bones.len()).filter(steers));
    bones.extend(steering);
    bones
}

/// The posture with one bone turned by each amount, or shifted if a constraint follows it.
fn variants(study: &Study<'_>, prior: &Prior, posture: &Posture, bone: usize) -> Vec<Posture> {
    let own = &study.figure().scene().bones[bone];
    let changed = |changes: &[(Knob, f64)]| {
        let mut variant = posture.clone();
        for &(knob, amount) in changes
            .iter()
            .filter(|one| prior.spread[one.0.at(bone)] > 0.0)
        {
            variant.amounts[knob.at(bone)] += amount;
        }
        variant
    };
    if own.steers.is_none() {
        let turns = TURNS.into_iter().flat_map(|turn| [turn, -turn]);
        return turns.map(|turn| changed(&[(Knob::Turn, turn)])).collect();
    }
    let joint = |posture: &Posture| study.poser.joint(&study.poser.pose(posture), bone);
    let px_a_unit = joint(&changed(&[(Knob::X, 1.0)])).distance(joint(posture));
    let shifts = SHIFTS_PX
        .into_iter()
        .filter(|_| px_a_unit > 0.0)
        .flat_map(|px| {
            let ways = (0..8)
                .map(|eighth| DVec2::from_angle(f64::from(eighth) * std::f64::consts::FRAC_PI_4));
            ways.map(move |way| way * px / px_a_unit)
        });
    shifts
        .map(|shift| changed(&[(Knob::X, shift.x), (Knob::Y, shift.y)]))
        .collect()
}
