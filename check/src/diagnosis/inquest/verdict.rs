//! The edit that won: making it in every frame, and entering what it mends in the evidence.

use std::slice::from_ref;

use rigfarm_shot::Scene;

use super::descent::{Bench, Peak, best_of, descend};
use super::edit::{Amounts, Edit, NOTHING, Patient, tint_factors};
use crate::diagnosis::Evidence;
use crate::diagnosis::motion::{Kind, Move};
use crate::diagnosis::repair::{frame_of, savings};
use crate::diagnosis::suspects::{Account, Fitted, Suspect};
use crate::lockstep::Port;
use crate::measure::FrameJob;

/// An edit is the same throughout if that gains this share of what the best for each frame does.
pub(super) const STEADY: f64 = 0.93;
/// A move shows in a frame if it gains this share of what it does in the frame where it gains most.
const SHOWS: f64 = 0.02;

#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub(super) edit: Edit,
    pub(super) amounts: Amounts,
    pub(super) equivalents: Vec<Suspect>,
}

/// A verdict's move in one frame.
#[derive(Clone, Debug)]
pub(in crate::diagnosis) struct Amendment {
    verdict: Verdict,
    /// With the verdict's amounts and with the frame's own: the move, and the loss that it removes.
    same: (Move, f64),
    own: (Move, f64),
    /// The delta that it saves, and the most that it moves a vertex, in px.
    saved: f64,
    size: f64,
}

/// The gain of the `common` amounts in a frame, and the frame's own best. Only a bone's keys can vary by any amount;
/// other edits are made or not.
pub(super) async fn fit_frame(
    bench: &Bench<'_>,
    edit: Edit,
    common: &Amounts,
    port: &Port,
) -> (f64, Peak) {
    let same = best_of(from_ref(bench), &[*common], port).await;
    let Edit::Move(Suspect::Bone(_), Kind::Turn | Kind::Shift | Kind::Scale) = edit else {
        return (same.gain, same);
    };
    let guesses = [0.0, 0.25, 0.5, 0.75, 1.0, 1.3].map(|share| common.map(|amount| amount * share));
    (
        same.gain,
        descend(
            from_ref(bench),
            best_of(from_ref(bench), &guesses, port).await,
            [1.0, 0.25],
            port,
        )
        .await,
    )
}

/// What a verdict changes in one frame's evidence.
#[derive(Default)]
pub(crate) struct Revision {
    /// `None` where the edit does not help.
    fresh: Option<Evidence>,
    amendment: Option<Amendment>,
}

impl Revision {
    pub fn enter(self, evidence: &mut Evidence) {
        *evidence = Evidence {
            amendment: self.amendment,
            ..self.fresh.unwrap_or_else(|| std::mem::take(evidence))
        };
    }
}

impl Verdict {
    /// Makes the edit in a frame if that helps, and has what is then left examined.
    pub async fn revise(&self, scene: &Scene, job: &FrameJob, port: &Port) -> Revision {
        let (patient, edit) = (Patient::new(scene, job), self.edit);
        let bench = Bench::new(&patient, edit, port).await;
        let (same, own) = fit_frame(&bench, edit, &self.amounts, port).await;
        let edited = vec![patient.edited(edit, &own.amounts)];
        let saved = if own.gain > 0.0 {
            savings(job, &patient.layers, [&edited].into_iter(), port).await[0]
        } else {
            0.0
        };
        let own = if saved > 0.0 {
            own
        } else {
            Peak {
                amounts: NOTHING,
                gain: 0.0,
            }
        };
        let amendment = edit
            .suspect()
            .filter(|_| bench.applies())
            .map(|suspect| Amendment {
                verdict: self.clone(),
                same: (patient.described(suspect, &self.amounts), same),
                own: (patient.described(suspect, &own.amounts), own.gain),
                saved,
                size: bench.size(&own.amounts),
            });
        if saved <= 0.0 {
            return Revision {
                fresh: None,
                amendment,
            };
        }
        let mut fresh = FrameJob {
            frame: frame_of(job, &edited),
            ..job.clone()
        }
        .evidence(scene, port)
        .await;
        fresh.error += saved;
        match edit {
            Edit::Move(..) => {}
            Edit::Tint(part) | Edit::Fade(part) => {
                fresh.tints.retain(|tint| tint.0 != part);
                fresh.tints.push((part, tint_factors(&own.amounts), saved));
            }
            Edit::Cure(cure) => fresh.cures.push((cure, saved)),
        }
        Revision {
            fresh: Some(fresh),
            amendment,
        }
    }
}

/// The account that the frames' amendments give together, if they have any.
pub(in crate::diagnosis) fn account(frames: &[&Evidence]) -> Option<Account> {
    let amended: Vec<(usize, &Amendment)> = frames
        .iter()
        .enumerate()
        .filter_map(|(at, frame)| Some((at, frame.amendment.as_ref()?)))
        .collect();
    let Verdict {
        edit: Edit::Move(suspect, kind),
        equivalents,
        ..
    } = amended.first()?.1.verdict.clone()
    else {
        return None;
    };
    let total = |gain: fn(&Amendment) -> f64| amended.iter().map(|one| gain(one.1)).sum::<f64>();
    let (explains, most) = (
        total(|one| one.own.1),
        amended.iter().map(|one| one.1.own.1).fold(0.0, f64::max),
    );
    let steadiness = total(|one| one.same.1) / explains;
    let constant = steadiness >= STEADY;
    let fitted = |frame: &&Evidence| {
        let (found, explains) = frame
            .amendment
            .as_ref()
            .map(|one| if constant { one.same } else { one.own })
            .unwrap_or_default();
        Fitted {
            found,
            explains,
            mass: 1.0,
            displacements: None,
        }
    };
    let showing = amended.iter().filter(|one| one.1.own.1 > SHOWS * most);
    let shows: Vec<(usize, f64, f64)> = showing
        .map(|&(at, one)| (at, one.saved, one.size))
        .collect();
    // A frame in which the edit neither helps nor harms hides what it moves.
    let seen = amended
        .iter()
        .filter(|one| one.1.own.1.max(-one.1.same.1) > SHOWS * most)
        .count();
    let frames = frames.iter().map(fitted).collect();
    (!shows.is_empty()).then_some(Account {
        suspect,
        kind,
        constant,
        is_sparse: false,
        steadiness,
        frames,
        explains,
        equivalents,
        shows,
        seen,
    })
}
