//! Saying which frames have lost parts to an infinite or undefined number.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rigfarm_shot::Shot;

use super::Poses;

/// A game shows frames that a coarser rate steps over.
const GAME_FPS: f64 = 60.0;
/// Parts that one warning names. It counts the rest.
const NAMED_PARTS: usize = 4;

/// A sentence for each of these animations that loses parts at its rate, or else at 60 fps. `None` is the setup pose.
pub fn non_finite_warnings(shot: &Shot, played: &[(Option<usize>, f64)]) -> Vec<String> {
    let mut warnings: Vec<String> = played
        .par_iter()
        .filter_map(|&(animation, fps)| {
            warning(shot, animation, fps).or_else(|| warning(shot, animation, GAME_FPS))
        })
        .collect();
    let mut seen = BTreeSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

fn warning(shot: &Shot, animation: Option<usize>, fps: f64) -> Option<String> {
    let mut poses = Poses::new(shot, animation, fps, 0.0).ok()?;
    let mut frames = Vec::new();
    let mut parts = BTreeSet::new();
    for index in 0..poses.count() {
        poses.at(index);
        frames.extend(poses.left_out().first().map(|_| index));
        parts.extend(poses.left_out().iter().copied());
    }
    let first = *frames.first()?;
    let known = parts
        .iter()
        .filter_map(|&part| shot.scene().parts.get(part));
    let names = Vec::from_iter(
        known
            .take(NAMED_PARTS)
            .map(|part| format!("{:?}", part.name)),
    );
    let more = match parts.len().saturating_sub(NAMED_PARTS) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    Some(format!(
        "{:?} is not finite on {} frame(s) at {fps} fps, first at {:.3} s, and is drawn there without {}{more}; \
         look for a scale or mass of 0, or a huge value",
        poses.name(),
        frames.len(),
        first as f64 / fps,
        names.join(", "),
    ))
}
