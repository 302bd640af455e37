//! Findings about a whole rig or a whole animation.

use std::collections::BTreeMap;

use super::Case;
use super::words::{is_one, tenths};
use crate::measure::sets::Compared;
use crate::ranking::{ranked, worst};
use crate::report::{Finding, FindingCode, SetReport};

pub(super) fn missing_animations(reports: &[SetReport]) -> Vec<Finding> {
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
    reports
        .iter()
        .filter(|set| set.candidate_frames == 0)
        .map(finding)
        .collect()
}

pub(super) fn placement(case: &Case<'_>) -> Option<Finding> {
    let sets = case.timetable.sets.iter();
    let moved = sets.filter_map(|set| {
        Some((
            set.framed.viewport,
            set.frame_set.files.viewport?,
            set.framed.declined?.1,
        ))
    });
    let (used, declared, share) = worst(moved, |one| one.2)?;
    // The reference's point p is the candidate's scale·p + (x, y).
    let scale = declared.scale / used.scale;
    let x = used.x - scale * declared.x;
    let y = used.y + used.height - scale * (declared.y + declared.height);
    let moved = format!("moved by ({:.1}, {:.1})", tenths(x), tenths(y));
    let fault = match is_one(scale) {
        true => moved,
        false => format!("{scale:.3} times the reference's size, and {moved}"),
    };
    let message = format!("the whole rig is {fault}; all else is measured with that undone");
    let mut finding = Finding::new(FindingCode::RigPlacement, message, share);
    finding.fix.scale = Some(1.0 / scale);
    finding.fix.shift = Some([-x / scale, -y / scale]);
    finding.mae_left = Some(case.total_mae / case.frames);
    Some(finding)
}

/// One for each animation, however many sets show it.
pub(super) fn timing(case: &Case<'_>) -> Vec<Finding> {
    let sets = case.timetable.sets;
    let mut late = BTreeMap::<_, Vec<_>>::new();
    for (entry, mended) in case.timetable.entries.iter().zip(&case.solution.moments) {
        for (&frame, on_time) in entry
            .frames
            .iter()
            .zip(&mended.maes)
            .filter(|(frame, _)| sets[frame.0].delay.seconds != 0.0)
        {
            let saved = sets[frame.0].frames[frame.1].report.mae - on_time;
            late.entry(sets[frame.0].frame_set.animation)
                .or_default()
                .push((frame, saved));
        }
    }
    let with_total = |shows: Vec<(_, f64)>| (shows.iter().map(|one| one.1).sum::<f64>(), shows);
    let late = ranked(late.into_values().map(with_total), |one| one.0);
    let mut left = case.total_mae;
    let finding = |(saved, shows): (f64, Vec<(super::FrameId, f64)>)| {
        let set = &sets[shows[0].0.0];
        let files = set.frame_set.files;
        let seconds = set.delay.seconds.abs();
        let side = if set.delay.seconds > 0.0 {
            "late"
        } else {
            "early"
        };
        let mut finding = case.finding(FindingCode::Timing, shows);
        finding.message = format!(
            "{:?} is {seconds:.3} s {side}: {:.1} frames at {} fps",
            files.dir,
            seconds * files.fps,
            files.fps
        );
        finding.fix.seconds = Some(-set.delay.seconds);
        finding.fix.animation = case.animation(set);
        left -= saved;
        finding.mae_left = Some(left.max(0.0) / case.frames);
        finding
    };
    late.into_iter().map(finding).collect()
}

pub(super) fn lengths(sets: &[Compared<'_>]) -> Vec<Finding> {
    let differs = |set: &&Compared<'_>| {
        set.frame_set.candidate_frames != set.frame_set.files.sampled && set.delay.seconds == 0.0
    };
    let finding = |set: &Compared<'_>| {
        let files = set.frame_set.files;
        let message = format!(
            "{:?} has {} frames at {} fps, and the reference {}",
            files.dir, set.frame_set.candidate_frames, files.fps, files.sampled
        );
        Finding {
            set: Some(files.dir.clone()),
            ..Finding::new(FindingCode::Length, message, 0.0)
        }
    };
    sets.iter().filter(differs).map(finding).collect()
}
