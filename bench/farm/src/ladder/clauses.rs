//! The clauses of the pass mark that need more than pictures. `check` judges the rest.

use rigfarm_check::{Clause, Outcome};
use rigfarm_gate::Report;
use rigfarm_gate::diff::Diff;
use rigfarm_render::frames::SetFiles;
use rigfarm_shot::Shot;

/// G5: the smaller count of slots, and of attachments, over the larger.
const LEAST_INVENTORY: f64 = 0.85;

fn clause(clause: &'static str, outcome: Outcome, detail: impl Into<String>) -> Clause {
    Clause {
        clause,
        set: String::new(),
        outcome,
        detail: detail.into(),
    }
}

/// G1: the gate is green.
pub(super) fn validity(gate: Option<&Report>) -> Clause {
    let Some(gate) = gate else {
        return clause("G1", Outcome::Skip, "it is not Spine data");
    };
    match Vec::from_iter(
        gate.failures()
            .map(|row| format!("{}: {}", row.name, row.messages[0])),
    )[..]
    {
        [] => clause(
            "G1",
            Outcome::Pass,
            format!("the gate is green in profile \"{}\"", gate.profile),
        ),
        ref failures => clause("G1", Outcome::Fail, failures.join("; ")),
    }
}

/// G4: it has the answer's animations and no others, each as long to within a frame at the lowest rate it is shown at.
pub(super) fn animations(attempt: &Shot, answer: Option<&Shot>, sets: &[SetFiles]) -> Clause {
    let Some(answer) = answer else {
        return clause("G4", Outcome::Skip, "the rung has no skeleton");
    };
    let ours = attempt.source().animations();
    let theirs = answer.source().animations();
    let extra = ours
        .iter()
        .filter(|one| answer.find_animation(&one.name).is_none());
    let mut faults =
        Vec::from_iter(extra.map(|one| format!("the answer has no animation {:?}", one.name)));
    for wanted in theirs {
        let shown = sets
            .iter()
            .filter(|set| set.animation.as_ref() == Some(&wanted.name));
        let slack = 1.0 / shown.map(|set| set.fps).reduce(f64::min).unwrap_or(12.0) + 1e-6;
        match attempt
            .find_animation(&wanted.name)
            .map(|index| ours[index].duration)
        {
            None => faults.push(format!("animation {:?} is missing", wanted.name)),
            Some(found) if (found - wanted.duration).abs() > slack => {
                faults.push(format!(
                    "animation {:?} lasts {found:.3} s; the answer's lasts {:.3} s",
                    wanted.name, wanted.duration
                ));
            }
            Some(_) => {}
        }
    }
    match faults[..] {
        [] => clause(
            "G4",
            Outcome::Pass,
            "the animations' names and lengths are the answer's",
        ),
        _ => clause("G4", Outcome::Fail, faults.join("; ")),
    }
}

/// G5: it has about as many slots and attachments as the answer.
pub(super) fn inventory(diff: Option<&Diff>) -> Clause {
    let Some(diff) = diff else {
        return clause(
            "G5",
            Outcome::Skip,
            "there are not two Spine skeletons to compare",
        );
    };
    let holds = |id| {
        diff.measure(id)
            .is_some_and(|measure| measure.ratio >= LEAST_INVENTORY)
    };
    let ours = diff.candidate;
    let theirs = diff.reference;
    let detail = format!(
        "{} slots and {} attachments, against the answer's {} and {}; each ratio must be at least {LEAST_INVENTORY}",
        ours.slots, ours.attachments, theirs.slots, theirs.attachments
    );
    clause(
        "G5",
        if holds("slots.agnostic.count") && holds("attachments.count") {
            Outcome::Pass
        } else {
            Outcome::Fail
        },
        detail,
    )
}

pub(super) fn fails(clause: &Clause) -> bool {
    matches!(clause.outcome, Outcome::Fail | Outcome::Hole)
}

/// Such as `G2 "walk": worst drift 9.1 px`.
pub(super) fn describe(
    Clause {
        clause,
        set,
        detail,
        ..
    }: &Clause,
) -> String {
    if set.is_empty() {
        format!("{clause}: {detail}")
    } else {
        format!("{clause} {set:?}: {detail}")
    }
}
