//! What one frame contributes to the diagnosis. Errors are in deltas, so that all kinds of fault can be ranked together.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rigfarm_render::{FrameStats, Rect};
use rigfarm_shot::{Blend, Scene, Space};

use super::heat::Heat;
use super::inquest::Amendment;
use super::nudge::{Strings, in_plane};
use super::repair::{Cure, Layers, Repaired, repair, residue_of};
use super::residue::Residue;
use super::tint::{LEAST_TINTED_PX, Tint, tinted, tints};
use crate::lockstep::Port;
use crate::measure::FrameJob;
use crate::plane_map::PlaneMap;
use crate::track::{Mark, Tracked};

/// A drift this uncertain, in px, counts half.
const HALF_WEIGHT_UNCERTAINTY: f64 = 0.08;
/// A frame with more patches than this has more wrong with it than a cure or two.
const MOST_PATCHES_CURED: usize = 10;

#[derive(Clone, Debug, Default)]
pub(crate) struct Evidence {
    pub index: usize,
    pub(super) error: f64,
    /// The total of its [`Heat`].
    pub(super) heat: f64,
    /// The move that was made before the rest of this was gathered, if one was.
    pub(super) amendment: Option<Amendment>,
    /// The error that moving the parts removes.
    pub(super) moved: f64,
    /// Each bone's space to pixels.
    pub(super) bones: Vec<DAffine2>,
    /// Where a suspected delay puts each bone; empty without one, and in 3D, where a plane cannot hold the move.
    pub(super) delayed: Vec<PlaneMap>,
    pub(super) strings: Option<Strings>,
    pub(super) sightings: Vec<Sighting>,
    pub(super) cures: Vec<(Cure, f64)>,
    pub(super) tints: Vec<Tint>,
    pub(super) patches: Vec<Patch>,
    /// Parts that match nowhere: whether each covers what lies beneath, and its error.
    pub(super) misfits: Vec<(usize, bool, f64)>,
    /// Parts that show enough pixels to be judged.
    pub(super) shown: Vec<usize>,
}

/// A point of a part whose displacement is known.
#[derive(Clone, Debug)]
pub(super) struct Sighting {
    pub part: usize,
    /// What the part would turn or grow about, if it alone did.
    pub pivot: DVec2,
    pub is_stretched: bool,
    pub weight: f64,
    pub mark: Mark,
}

/// Something in the reference that nothing explains.
#[derive(Clone, Copy, Debug)]
pub(super) struct Patch {
    /// The part that it lies on, or else the nearest.
    pub near: Option<usize>,
    pub pixels: f64,
    pub centre: DVec2,
    pub bounds: Rect,
    pub error: f64,
}

impl Evidence {
    /// The displacement of each sighting.
    pub(super) fn shifts(&self) -> Vec<DVec2> {
        self.sightings
            .iter()
            .map(|sighting| sighting.mark.shift)
            .collect()
    }

    /// The weighted sum of the squares of one displacement for each sighting.
    pub(super) fn energy(&self, shifts: &[DVec2]) -> f64 {
        self.sightings
            .iter()
            .zip(shifts)
            .map(|(sighting, shift)| sighting.weight * shift.length_squared())
            .sum()
    }
}

pub(crate) async fn gather(
    job: &FrameJob,
    stats: &FrameStats,
    parts: Vec<Tracked>,
    scene: &Scene,
    port: &Port,
) -> Evidence {
    let (first, flat) = (Residue::of(stats), scene.space == Space::Flat);
    let mut evidence = Evidence {
        index: job.index,
        error: first.error,
        heat: if flat && first.error > 0.0 {
            Heat::of(stats).total()
        } else {
            0.0
        },
        bones: job.bones.iter().map(in_plane).collect(),
        delayed: if flat { job.hints.clone() } else { Vec::new() },
        strings: job.strings.clone(),
        shown: parts
            .iter()
            .filter(|part| part.visible >= LEAST_TINTED_PX)
            .map(|part| part.part)
            .collect(),
        ..Evidence::default()
    };
    if parts.is_empty() && !job.frame.sprites.is_empty() {
        return evidence;
    }
    let layers: Layers = parts.iter().map(|part| part.sprites.clone()).collect();
    let anything_moved = parts
        .iter()
        .flat_map(|part| &part.marks)
        .any(|mark| mark.shift != DVec2::ZERO);
    let placed = if anything_moved {
        residue_of(job, &layers, port).await
    } else {
        first.clone()
    };
    let tints = tints(job, &parts, &layers, &placed, port).await;
    // A fault of another kind can drag parts out of place, so a cure that works on the frame as it is comes first.
    if flat && (1..=MOST_PATCHES_CURED).contains(&first.patches().len()) {
        let unmoved: Layers = job
            .frame
            .sprites
            .iter()
            .map(|sprite| vec![Arc::new(sprite.clone())])
            .collect();
        let cured = repair(job, unmoved, first.clone(), flat, port).await;
        let is_best =
            cured.residue.error <= placed.error - tints.iter().map(|tint| tint.2).sum::<f64>();
        if cured.residue.patch_error() < 0.2 * first.patch_error() && is_best {
            evidence.cures = cured.cures;
            return evidence;
        }
    }
    evidence.moved = (first.error - placed.error).max(0.0);
    let layers = tinted(&layers, &tints);
    let placed = if tints.is_empty() {
        placed
    } else {
        residue_of(job, &layers, port).await
    };
    let Repaired { cures, residue } = repair(job, layers, placed, flat, port).await;
    (evidence.cures, evidence.tints) = (cures, tints);
    evidence.patches = residue
        .patches()
        .into_iter()
        .map(|(owner, stain)| {
            let centre = stain.patch_sum / stain.patch_pixels;
            let nearest = parts
                .iter()
                .filter(|part| part.visible > 0.0)
                .min_by(|a, b| {
                    a.centre
                        .distance(centre)
                        .total_cmp(&b.centre.distance(centre))
                });
            Patch {
                near: owner.or(nearest.map(|part| part.part)),
                pixels: stain.patch_pixels,
                centre,
                bounds: stain.patch_box,
                error: stain.fault_error(),
            }
        })
        .collect();
    for part in parts {
        if part.misfit {
            // What lies beneath a glow or a shade shows through it, so a patch there is not laid on it.
            let covers = part
                .sprites
                .iter()
                .all(|sprite| sprite.blend() == Blend::Normal);
            let stain = residue
                .stains
                .get(&Some(part.part))
                .copied()
                .unwrap_or_default();
            evidence.misfits.push((
                part.part,
                covers,
                stain.error - if covers { 0.0 } else { stain.fault_error() },
            ));
        }
        let doubt = part
            .motion
            .map_or(0.0, |motion| motion.uncertainty / HALF_WEIGHT_UNCERTAINTY);
        // The square root keeps one large part from outvoting all the small ones.
        let weight = part.visible.sqrt() / (1.0 + doubt * doubt);
        evidence
            .sightings
            .extend(part.marks.into_iter().map(|mark| Sighting {
                part: part.part,
                pivot: part.pivot,
                is_stretched: part.is_stretched,
                weight: weight * mark.share,
                mark,
            }));
    }
    evidence
}
