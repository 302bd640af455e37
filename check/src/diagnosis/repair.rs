//! Faults that no movement mends, found by trying the cure: leave a part out, show a spare, or change the order.

use std::sync::Arc;

use rigfarm_render::{Frame, FrameStats, Rect, Sprite};

use super::Spare;
use super::residue::{Residue, Stain};
use crate::lockstep::Port;
use crate::measure::FrameJob;
use crate::report::FindingCode;

/// Cures applied to one frame, and patches looked at for each, at most.
const CURES: usize = 3;
const SUSPECTS: usize = 3;
/// Parts beneath a patch, and spares near it, that are tried.
const NEIGHBOURS: usize = 10;

/// A frame as parts, back to front.
pub(super) type Layers = Vec<Vec<Arc<Sprite>>>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cure {
    Remove {
        part: usize,
    },
    /// Show a part that draws nothing.
    Show {
        part: usize,
        mesh: usize,
    },
    /// Show another attachment in a part that draws.
    Swap {
        part: usize,
        mesh: usize,
    },
    /// `front` should cover `back`. The one that `moves` crosses all that lies between them.
    Reorder {
        front: usize,
        back: usize,
        moves: usize,
    },
}

fn position(layers: &Layers, part: usize) -> Option<usize> {
    layers.iter().position(|layer| layer[0].part() == part)
}

impl Cure {
    /// The cure that shows a spare.
    pub fn wearing(spare: &Spare, layers: &Layers) -> Self {
        let (part, mesh) = (spare.sprite.part(), spare.mesh);
        if position(layers, part).is_some() {
            Self::Swap { part, mesh }
        } else {
            Self::Show { part, mesh }
        }
    }

    /// The code of the finding that it proves, and the part that this names.
    pub fn finding(self) -> (FindingCode, usize) {
        match self {
            Self::Remove { part } => (FindingCode::PartExtra, part),
            Self::Show { part, .. } => (FindingCode::PartMissing, part),
            Self::Swap { part, .. } => (FindingCode::WrongAttachment, part),
            Self::Reorder { front, .. } => (FindingCode::DrawOrder, front),
        }
    }

    /// The layers after it; `None` if there is nothing for it to do.
    pub fn applied(self, layers: &Layers, spares: &[Spare]) -> Option<Layers> {
        let spare = |part: usize, mesh: usize| {
            let spare = spares
                .iter()
                .find(|spare| (spare.sprite.part(), spare.mesh) == (part, mesh))?;
            (Self::wearing(spare, layers) == self).then(|| vec![spare.sprite.clone()])
        };
        let mut cured = layers.clone();
        match self {
            Self::Remove { part } => drop(cured.remove(position(layers, part)?)),
            Self::Swap { part, mesh } => cured[position(layers, part)?] = spare(part, mesh)?,
            Self::Show { part, mesh } => {
                let in_setup_order = layers.iter().filter(|layer| layer[0].part() < part).count();
                cured.insert(in_setup_order, spare(part, mesh)?);
            }
            Self::Reorder { front, back, moves } => {
                let (under, top) = (position(layers, front)?, position(layers, back)?);
                let crossed = cured.get_mut(under..=top).filter(|_| under < top)?;
                if moves == back {
                    crossed.rotate_right(1)
                } else {
                    crossed.rotate_left(1)
                }
            }
        }
        Some(cured)
    }
}

pub(super) struct Repaired {
    /// Each with the delta that it saves.
    pub cures: Vec<(Cure, f64)>,
    pub residue: Residue,
}

pub(super) fn frame_of(job: &FrameJob, layers: &Layers) -> Frame {
    job.frame.with_sprites(
        layers
            .iter()
            .flatten()
            .map(|sprite| Sprite::clone(sprite))
            .collect(),
    )
}

pub(super) async fn stats_of(job: &FrameJob, layers: &Layers, port: &Port) -> FrameStats {
    job.stats(frame_of(job, layers), port).await
}

pub(super) async fn residue_of(job: &FrameJob, layers: &Layers, port: &Port) -> Residue {
    Residue::of(&stats_of(job, layers, port).await)
}

/// The delta that each of `trials` saves over `layers`.
pub(super) async fn savings(
    job: &FrameJob,
    layers: &Layers,
    trials: impl Iterator<Item = &Layers>,
    port: &Port,
) -> Vec<f64> {
    let mut frames: Vec<Frame> = trials.map(|trial| frame_of(job, trial)).collect();
    frames.extend((!frames.is_empty()).then(|| frame_of(job, layers)));
    let mut scores = port.score(frames, &job.reference).await;
    let before = scores.pop().unwrap_or_default().frame_delta as f64;
    scores
        .iter()
        .map(|score| before - score.frame_delta as f64)
        .collect()
}

/// Applies the best cure for as long as there is one that clears most of a patch.
pub(super) async fn repair(
    job: &FrameJob,
    mut layers: Layers,
    mut residue: Residue,
    flat: bool,
    port: &Port,
) -> Repaired {
    let mut cures = Vec::new();
    while cures.len() < CURES {
        let suspects: Vec<_> = residue.patches().into_iter().take(SUSPECTS).collect();
        let mut options: Vec<(Cure, Layers, f64)> = Vec::new();
        for (part, stain) in &suspects {
            for (cure, least) in cures_for(job, &layers, *part, stain, flat) {
                if options.iter().all(|option| option.0 != cure) {
                    options.extend(
                        cure.applied(&layers, &job.spares)
                            .map(|cured| (cure, cured, least)),
                    );
                }
            }
        }
        let savings = savings(job, &layers, options.iter().map(|option| &option.1), port).await;
        let saved = |at: usize| savings[at];
        // A part that is moved wholly behind another is as good as removed, and removal comes first.
        let merit = |at: usize| {
            saved(at)
                * if matches!(options[at].0, Cure::Reorder { .. }) {
                    0.97
                } else {
                    1.0
                }
        };
        let worthwhile = (0..options.len()).filter(|&at| saved(at) >= options[at].2);
        let Some(best) =
            worthwhile.reduce(|best, at| if merit(at) > merit(best) { at } else { best })
        else {
            break;
        };
        cures.push((options[best].0, saved(best)));
        layers = options.swap_remove(best).1;
        residue = residue_of(job, &layers, port).await;
    }
    Repaired { cures, residue }
}

/// Each cure for a patch, and the least delta that it must save.
fn cures_for(
    job: &FrameJob,
    layers: &Layers,
    owner: Option<usize>,
    stain: &Stain,
    flat: bool,
) -> Vec<(Cure, f64)> {
    let overlap = |bounds: Rect| bounds.meet(stain.patch_box).area();
    let (least, mut cures) = (0.7 * stain.patch_error, Vec::new());
    if let Some((back, top)) = owner.and_then(|part| Some((part, position(layers, part)?))) {
        cures.push((Cure::Remove { part: back }, least.max(0.55 * stain.error)));
        let beneath = layers[..top]
            .iter()
            .rev()
            .filter(|layer| flat && layer.iter().any(|one| overlap(one.bounds()) > 0));
        for front in beneath.take(NEIGHBOURS).map(|layer| layer[0].part()) {
            cures.extend([back, front].map(|moves| (Cure::Reorder { front, back, moves }, least)));
        }
    }
    let mut spares: Vec<&Spare> = job
        .spares
        .iter()
        .filter(|spare| overlap(spare.sprite.bounds()) > 0)
        .collect();
    spares.sort_by_key(|spare| {
        spare.sprite.bounds().join(stain.patch_box).area() - overlap(spare.sprite.bounds())
    });
    let (swaps, shows): (Vec<Cure>, Vec<Cure>) = spares
        .into_iter()
        .map(|spare| Cure::wearing(spare, layers))
        .partition(|cure| matches!(cure, Cure::Swap { .. }));
    cures.extend(
        [shows, swaps]
            .into_iter()
            .flat_map(|some| some.into_iter().take(NEIGHBOURS))
            .map(|cure| (cure, least)),
    );
    cures
}
