//! From the measured sets to the findings.

use crate::CheckError;
use crate::diagnosis::inquest::{self, Revision};
use crate::diagnosis::{Case, Circumstances, Exhibit, Wardrobe};
use crate::measure::sets::{Compared, each_frame};
use crate::measure::sheet::Opened;
use crate::report::{Finding, SetReport};
use crate::session::Session;

/// The findings. If a second opinion overturns the first, the evidence is gathered again with its edit made.
pub(crate) fn diagnose(
    session: &Session<'_>,
    wardrobe: &Wardrobe,
    sets: &[SetReport],
    compared: &mut [Compared<'_>],
) -> Result<Vec<Finding>, CheckError> {
    let scene = &**session.renderer.shot.scene();
    let circumstances = circumstances(sets, compared);
    let case = Case {
        scene,
        sets,
        circumstances: &circumstances,
        exhibits: exhibits(compared),
    };
    let findings = case.findings();
    let first = findings.iter().find(|one| !one.spans.is_empty());
    let mut jobs = Vec::new();
    let samples = inquest::samples(&case, &findings);
    for sample in &samples {
        let Some(set) = compared.iter().find(|one| one.frame_set.set == sample.set) else {
            continue;
        };
        let index = sample.evidence.index;
        let reference = session.references.load(
            sample.set,
            set.frame_set
                .files
                .frames
                .partition_point(|frame| frame.0 < index),
        )?;
        jobs.push(
            set.job_maker(session, wardrobe)?
                .job(index, String::new(), reference, None)?
                .sharpened()
                .into_owned(),
        );
    }
    let Some(verdict) = inquest::hold(session.renderer.backend, scene, &jobs, &samples, first)?
    else {
        return Ok(findings);
    };
    let revisions = each_frame(session, wardrobe, compared, async |job, port| {
        let is_late = !job.hints.is_empty();
        if is_late {
            Revision::default()
        } else {
            verdict.revise(scene, &job.sharpened(), port).await
        }
    })?;
    let measured = compared
        .iter_mut()
        .flat_map(|set| set.frames.iter_mut().chain(&mut set.tiles));
    revisions
        .zip(measured)
        .for_each(|(revision, measured)| revision.enter(&mut measured.evidence));
    Ok(Case {
        scene,
        sets,
        circumstances: &circumstances,
        exhibits: exhibits(compared),
    }
    .findings())
}

fn circumstances(sets: &[SetReport], compared: &[Compared<'_>]) -> Vec<Circumstances> {
    let mut circumstances: Vec<_> = sets
        .iter()
        .map(|set| Circumstances {
            sampled: set.candidate_frames,
            ..Circumstances::default()
        })
        .collect();
    for &Compared {
        frame_set,
        framed,
        delay,
        ..
    } in compared
    {
        circumstances[frame_set.set] = Circumstances {
            framed: Some(framed),
            declared: frame_set.files.viewport,
            delay,
            sampled: frame_set.files.sampled,
        };
    }
    circumstances
}

fn exhibits<'a>(compared: &'a [Compared<'_>]) -> Vec<Exhibit<'a>> {
    let mut exhibits = Vec::new();
    for Compared {
        frame_set,
        delay,
        sheet,
        frames,
        tiles,
        ..
    } in compared
    {
        let tile_scale = if let Opened::Sheet(sheet) = sheet {
            Some(sheet.grid.scale)
        } else {
            None
        };
        let scaled = frames
            .iter()
            .map(|frame| (frame, None))
            .chain(tiles.iter().map(|tile| (tile, tile_scale)));
        exhibits.extend(scaled.map(|(one, tile_scale)| Exhibit {
            set: frame_set.set,
            evidence: &one.evidence,
            is_tile: tile_scale.is_some(),
            tile_scale: tile_scale.unwrap_or(1.0),
            late: delay.seconds != 0.0,
        }));
    }
    exhibits
}
