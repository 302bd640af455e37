//! From a solution to findings, in the author's terms.

pub(super) mod blame;
mod edit;
mod fix;
mod leftover;
mod whole;
mod words;

use rigfarm_shot::{Scene, Space};

use super::Solution;
use super::timetable::{FrameId, Timetable};
use crate::measure::sets::Compared;
use crate::ranking::ranked;
use crate::report::{Finding, FindingCode, SetReport, Span};
use crate::session::Session;

/// Something unexplained is left out if it has less than this share of what the greatest finding has...
const MINOR: f64 = 0.04;
/// ...or less than this share of all the error: it is the reference's filtering.
const NEGLIGIBLE: f64 = 0.005;
/// Runs of frames that a message lists, at most.
const MOST_RUNS: usize = 8;

/// All that findings are written from.
struct Case<'a> {
    scene: &'a Scene,
    timetable: Timetable<'a>,
    solution: &'a Solution,
    /// Of all compared frames: the sum of their MAEs, and how many there are.
    total_mae: f64,
    frames: f64,
}

/// `reports` has every set of the folder, and `sets` those that were compared and measured.
pub(crate) fn findings(
    session: &Session<'_>,
    reports: &[SetReport],
    sets: &[Compared<'_>],
    solution: &Solution,
) -> Vec<Finding> {
    let measured = sets.iter().flat_map(|set| &set.frames);
    let case = Case {
        scene: session.renderer.shot.scene(),
        timetable: Timetable::new(session, sets),
        solution,
        total_mae: measured.clone().map(|frame| frame.report.mae).sum(),
        frames: measured.count().max(1) as f64,
    };
    let placement = whole::placement(&case);
    let timing = whole::timing(&case);
    let mut causes = edit::findings(&case);
    let mut leftovers = leftover::findings(&case);
    let unplaced = 1.0 - placement.as_ref().map_or(0.0, |placement| placement.share);
    causes
        .iter_mut()
        .chain(&mut leftovers)
        .for_each(|one| one.share *= unplaced);
    let greatest = |findings: &[Finding]| findings.iter().map(|one| one.share).fold(0.0, f64::max);
    let whole = [Vec::from_iter(placement), timing].concat();
    drop_minor(
        &mut causes,
        MINOR * greatest(&whole),
        whole.last().and_then(|last| last.mae_left),
    );
    let least = MINOR
        * greatest(&whole)
            .max(greatest(&causes))
            .max(greatest(&leftovers));
    leftovers.retain(|one| {
        one.share >= least.max(NEGLIGIBLE)
            || one.code == FindingCode::SlotUnplaced && whole.is_empty()
    });
    causes.extend(leftovers);
    if causes.is_empty() && whole.is_empty() {
        causes.extend(leftover::unfitting(&case).or_else(|| leftover::sliver(&case)));
    }
    [
        whole::missing_animations(reports),
        whole,
        ranked(causes, |one| one.share),
        whole::lengths(sets),
    ]
    .concat()
}

/// Beside a delay or a scale that is known only so closely, a small edit may be fitting what that leaves. The rest are cut
/// where they leave the least error, from an MAE of `first`.
fn drop_minor(edits: &mut Vec<Finding>, least: f64, first: Option<f64>) {
    let Some(first) = first else { return };
    edits.retain(|one| one.share >= least);
    let left = |made: usize| {
        made.checked_sub(1)
            .and_then(|last| edits[last].mae_left)
            .unwrap_or(first)
    };
    let best = (0..=edits.len()).min_by(|&a, &b| left(a).total_cmp(&left(b)));
    edits.truncate(best.unwrap_or(0));
}

impl Case<'_> {
    /// A finding with no words yet, from the frames where it shows and the MAE that it accounts for in each.
    fn finding(&self, code: FindingCode, mut shows: Vec<(FrameId, f64)>) -> Finding {
        shows.sort_by_key(|one| one.0);
        let span = |own: &[(FrameId, f64)]| {
            let files = self.timetable.sets[own[0].0.0].frame_set.files;
            let mut frames = Vec::from_iter(own.iter().map(|one| files.frames[one.0.1].0));
            frames.dedup();
            (
                Span {
                    set: files.dir.clone(),
                    frames,
                },
                own.iter().map(|one| one.1).sum::<f64>(),
            )
        };
        let spans = ranked(shows.chunk_by(|a, b| a.0.0 == b.0.0).map(span), |span| {
            span.1
        });
        let share = self.share(spans.iter().map(|span| span.1).sum());
        Finding {
            set: spans.first().map(|span| span.0.set.clone()),
            spans: spans.into_iter().map(|span| span.0).collect(),
            ..Finding::new(code, String::new(), share)
        }
    }

    fn share(&self, mae: f64) -> f64 {
        (mae / self.total_mae.max(1e-9)).clamp(0.0, 1.0)
    }

    /// The name of the animation that a set is compared with; `None` for the setup pose.
    fn animation(&self, set: &Compared<'_>) -> Option<String> {
        let animations = self.timetable.session.renderer.shot.source().animations();
        set.frame_set
            .animation
            .map(|index| animations[index].name.clone())
    }

    fn is_flat(&self) -> bool {
        self.scene.space == Space::Flat
    }

    fn part(&self, part: usize) -> String {
        let noun = if self.is_flat() {
            "slot"
        } else {
            "the surface of joint"
        };
        format!("{noun} {:?}", self.scene.parts[part].name)
    }

    /// `in "run", frames 3 to 7`, for the worst span, and how many more there are.
    fn when(&self, spans: &[Span]) -> String {
        let mut sets = self.timetable.sets.iter().map(|set| set.frame_set.files);
        let Some((span, files)) = spans
            .first()
            .and_then(|span| Some((span, sets.find(|files| files.dir == span.set)?)))
        else {
            return String::new();
        };
        let position = |index: usize| files.frames.partition_point(|frame| frame.0 < index);
        let describe = |run: &[usize]| match run {
            [first, .., last] => format!("{first} to {last}"),
            _ => run[0].to_string(),
        };
        let runs = Vec::from_iter(
            span.frames
                .chunk_by(|&a, &b| position(a) + 1 == position(b))
                .map(describe),
        );
        let set = &span.set;
        let frames = match span.frames.len() {
            count if count == files.frames.len() => format!("throughout {set:?}"),
            count if runs.len() > MOST_RUNS => format!(
                "in {set:?}, in {count} of frames {}",
                describe(&span.frames)
            ),
            1 => format!("in {set:?}, frame {}", runs[0]),
            _ => format!("in {set:?}, frames {}", words::list(&runs)),
        };
        match spans {
            [_] => frames,
            [_, other] => format!("{frames}, and in {:?}", other.set),
            _ => format!("{frames}, and in {} other sets", spans.len() - 1),
        }
    }
}
