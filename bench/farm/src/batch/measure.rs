//! The figures of one candidate.

use rigfarm_check::{self as check, CheckError, References, Report, Thresholds};
use rigfarm_render::Backend;
use rigfarm_shot::Shot;

use super::Measures;
use super::ranking::{Diagnosis, Figures};

pub(super) fn figures(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    options: &check::Options,
    measures: Measures,
) -> Result<Figures, CheckError> {
    let scored = check::score(
        backend,
        shot,
        references,
        options,
        measures != Measures::Mae,
    )?;
    let sets = scored.sets.iter().rev();
    let worst = sets.max_by(|a, b| a.mean_mae.total_cmp(&b.mean_mae));
    let report =
        (measures == Measures::All).then(|| check::check(backend, shot, references, options));
    Ok(Figures {
        score: Some(scored.score),
        length_error: Some(scored.length_error),
        mean_mae: scored.mean_mae,
        worst_mae: scored.worst_mae,
        frames: scored.frames,
        worst_set: worst.map(|set| set.dir.clone()).unwrap_or_default(),
        diagnosis: report.transpose()?.map(|report| Box::new(gist(&report))),
    })
}

pub(super) fn gist(report: &Report) -> Diagnosis {
    let worst = report
        .animations
        .iter()
        .rev()
        .max_by(|a, b| a.worst_drift.total_cmp(&b.worst_drift));
    Diagnosis {
        worst_drift: Some(worst.map_or(0.0, |set| set.worst_drift)),
        worst_drift_slot: worst.and_then(|set| set.worst_drift_slot.clone()),
        gate: check::judge(report, &Thresholds::default()).passed,
        finding: report
            .findings
            .first()
            .map(|finding| finding.message.clone()),
    }
}
