//! The diagnosis: the few causes that explain most of the error, in the author's terms.

mod controls;
mod ensemble;
mod evidence;
mod heat;
pub(crate) mod inquest;
mod lateness;
mod looks;
mod motion;
mod nudge;
mod pose;
mod repair;
mod residue;
mod stepwise;
mod suspects;
mod tint;
mod wardrobe;

use rigfarm_shot::{Scene, Space};

pub(crate) use evidence::{Evidence, gather};
pub(crate) use lateness::parts_refute_delay;
pub(crate) use nudge::Strings;
pub(crate) use wardrobe::{Spare, Wardrobe};

use crate::framing::Framed;
use crate::report::{Finding, FindingCode, SetReport, Span, worst};
use crate::timing::Delay;

/// A finding that explains less than this share of what the first does is left out.
const MINOR: f64 = 0.04;
/// So is one that explains less than this share of all the error: it is fitting the reference's filtering.
const NEGLIGIBLE: f64 = 0.005;

/// One frame or tile of the case.
pub(crate) struct Exhibit<'a> {
    /// Index into the case's sets.
    pub set: usize,
    pub evidence: &'a Evidence,
    pub is_tile: bool,
    /// Its pixels for each of a full frame.
    pub tile_scale: f64,
    /// Its whole set is early or late.
    pub late: bool,
}

/// What is known of one set, beside its report.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Circumstances {
    pub framed: Option<Framed>,
    pub declared: Option<rigfarm_render::Viewport>,
    pub delay: Delay,
    /// Frames that cover the reference's animation.
    pub sampled: usize,
}

pub(crate) struct Case<'a> {
    pub scene: &'a Scene,
    pub sets: &'a [SetReport],
    pub circumstances: &'a [Circumstances],
    pub exhibits: Vec<Exhibit<'a>>,
}

impl<'a> Case<'a> {
    pub fn findings(&'a self) -> Vec<Finding> {
        let mut findings = [self.timing(), pose::findings(self), looks::findings(self)].concat();
        findings.sort_by(|a, b| b.share.total_cmp(&a.share));
        let least = findings.first().map_or(0.0, |first| MINOR * first.share);
        let is_plain = |finding: &Finding| {
            finding.share >= NEGLIGIBLE
                || finding
                    .fix
                    .tint
                    .is_some_and(|by| tint::strength(by) >= tint::PLAIN_TINT)
        };
        findings.retain(|one| {
            (one.share >= least && is_plain(one)) || one.code == FindingCode::SlotUnplaced
        });
        [
            self.missing_animations(),
            self.placement().into_iter().collect(),
            findings,
            self.lengths(),
        ]
        .concat()
    }

    /// A finding with no words yet, from the frames where it shows and the error that it explains in each.
    fn finding(&self, code: FindingCode, shows: &[(&Exhibit<'_>, f64)]) -> Finding {
        let mut spans: Vec<(Span, f64)> = Vec::new();
        for own in shows.chunk_by(|a, b| a.0.set == b.0.set) {
            let mut frames: Vec<usize> = own.iter().map(|one| one.0.evidence.index).collect();
            frames.sort_unstable();
            frames.dedup();
            spans.push((
                Span {
                    set: self.sets[own[0].0.set].dir.clone(),
                    frames,
                },
                own.iter().map(|one| one.1).sum(),
            ));
        }
        spans.sort_by(|a, b| b.1.total_cmp(&a.1));
        let total: f64 = self
            .exhibits
            .iter()
            .map(|exhibit| exhibit.evidence.error)
            .sum();
        let share = (spans.iter().map(|span| span.1).sum::<f64>() / total.max(1.0)).min(1.0);
        let spans: Vec<Span> = spans.into_iter().map(|span| span.0).collect();
        Finding {
            set: spans.first().map(|span| span.set.clone()),
            spans,
            ..Finding::new(code, String::new(), share)
        }
    }

    fn part_noun(&self) -> &'static str {
        if self.scene.space == Space::Flat {
            "slot"
        } else {
            "the surface of joint"
        }
    }

    /// `in "run", frames 3 to 7`, for the worst span, and how many more there are.
    fn when(&self, spans: &[Span]) -> String {
        let Some(span) = spans.first() else {
            return String::new();
        };
        let own = self
            .exhibits
            .iter()
            .filter(|exhibit| self.sets[exhibit.set].dir == span.set);
        let mut compared: Vec<usize> = own.map(|exhibit| exhibit.evidence.index).collect();
        compared.sort_unstable();
        compared.dedup();
        let are_neighbours = |&a: &usize, &b: &usize| {
            compared
                .binary_search(&a)
                .is_ok_and(|at| compared.get(at + 1) == Some(&b))
        };
        let describe = |run: &[usize]| {
            if let [only] = run {
                only.to_string()
            } else {
                format!("{} to {}", run[0], run[run.len() - 1])
            }
        };
        let runs: Vec<String> = span.frames.chunk_by(are_neighbours).map(describe).collect();
        let frames = match () {
            () if span.frames.len() == compared.len() => format!("throughout {:?}", span.set),
            () if runs.len() > 3 => {
                format!(
                    "in {:?}, in {} of frames {}",
                    span.set,
                    span.frames.len(),
                    describe(&span.frames)
                )
            }
            () => format!(
                "in {:?}, frame{} {}",
                span.set,
                if span.frames.len() > 1 { "s" } else { "" },
                runs.join(" and ")
            ),
        };
        match spans {
            [_] => frames,
            [_, other] => format!("{frames}, and in {:?}", other.set),
            _ => format!("{frames}, and in {} other sets", spans.len() - 1),
        }
    }

    fn missing_animations(&self) -> Vec<Finding> {
        let finding = |set: &SetReport| {
            let message = format!(
                "the candidate has no animation {:?}",
                set.animation.as_ref().unwrap_or(&set.dir)
            );
            Finding {
                set: Some(set.dir.clone()),
                ..Finding::new(FindingCode::AnimationMissing, message, 0.0)
            }
        };
        self.sets
            .iter()
            .filter(|set| set.candidate_frames == 0)
            .map(finding)
            .collect()
    }

    fn placement(&self) -> Option<Finding> {
        let moved = self
            .circumstances
            .iter()
            .filter_map(|set| Some((set.framed?.viewport, set.declared?, set.framed?.declined?.1)));
        let (used, declared, share) = worst(moved, |one| one.2)?;
        // The reference's point p is the candidate's scale·p + (x, y).
        let scale = declared.scale / used.scale;
        let (x, y) = (
            used.x - scale * declared.x,
            used.y + used.height - scale * (declared.y + declared.height),
        );
        let message = format!(
            "the whole rig is {scale:.3} times the reference's size, and moved by ({:.1}, {:.1}); all else is measured with that undone",
            pose::tenths(x),
            pose::tenths(y)
        );
        let mut finding = Finding::new(FindingCode::RigPlacement, message, share);
        (finding.fix.scale, finding.fix.shift) =
            (Some(1.0 / scale), Some([-x / scale, -y / scale]));
        Some(finding)
    }

    fn timing(&self) -> Vec<Finding> {
        let finding =
            |(at, (set, Circumstances { delay, .. })): (usize, (&SetReport, &Circumstances))| {
                let own = self.exhibits.iter().filter(|exhibit| exhibit.set == at);
                let mut finding = self.finding(
                    FindingCode::Timing,
                    &own.map(|exhibit| (exhibit, exhibit.evidence.error * delay.explains))
                        .collect::<Vec<_>>(),
                );
                let (seconds, side) = (
                    delay.seconds.abs(),
                    if delay.seconds > 0.0 { "late" } else { "early" },
                );
                finding.message = format!(
                    "{:?} is {seconds:.3} s {side}: {:.1} frames at {} fps",
                    set.dir,
                    seconds * set.fps,
                    set.fps
                );
                finding.fix.seconds = Some(-delay.seconds);
                finding
            };
        self.sets
            .iter()
            .zip(self.circumstances)
            .enumerate()
            .filter(|(_, (_, set))| set.delay.seconds != 0.0)
            .map(finding)
            .collect()
    }

    fn lengths(&self) -> Vec<Finding> {
        let differs = |(set, known): &(&SetReport, &Circumstances)| {
            set.candidate_frames > 0
                && set.candidate_frames != known.sampled
                && known.delay.seconds == 0.0
        };
        let finding = |(set, known): (&SetReport, &Circumstances)| {
            let message = format!(
                "{:?} has {} frames at {} fps, and the reference {}",
                set.dir, set.candidate_frames, set.fps, known.sampled
            );
            Finding {
                set: Some(set.dir.clone()),
                ..Finding::new(FindingCode::Length, message, 0.0)
            }
        };
        self.sets
            .iter()
            .zip(self.circumstances)
            .filter(differs)
            .map(finding)
            .collect()
    }
}
