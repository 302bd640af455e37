//! The full check, from frames and a Shot to a report.

use std::time::Instant;

use rigfarm_render::{Backend, Fault, RASTER_RULES};
use rigfarm_shot::{Shot, Space};

use crate::framing::{self, Framed, content};
use crate::measure::chains::Chains;
use crate::measure::sets::{Compared, measure, prepare};
use crate::measure::{Measurer, summary};
use crate::report::{CandidateFiles, Poser, REPORT_SPEC, Report, Run, SetReport};
use crate::session::{FrameSet, Session};
use crate::{CheckError, Options, References, Scope, solver};

/// A fitted box that leaves under this share of the MAE has no rival worth looking for.
const WELL_FRAMED: f64 = 0.03;
/// An edit must leave under this share of what the box does. A move of the root leaves the same.
const FAR_BETTER: f64 = 0.3;

/// Measures a candidate against reference frames, and says what is wrong.
///
/// # Errors
/// If the comparison cannot be made at all. A set whose animation the candidate lacks is a finding, unless all are.
pub fn check(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    options: &Options,
) -> Result<Report, CheckError> {
    let started = Instant::now();
    let kept = references.kept_if_few();
    let references = kept.as_ref().unwrap_or(references);
    let mut session = Session::new(backend, shot, references, options)?;
    let mut sets: Vec<SetReport> = references.folder().sets.iter().map(blank_set).collect();
    let frame_sets = comparable_sets(&session, &mut sets)?;
    let framings = framing::settle(&mut session, &frame_sets, true)?;
    let chains = Chains::new(shot.scene());
    let mut compared = match in_declared_boxes(&session, &frame_sets, &framings)? {
        Some(compared) => compared,
        None => prepare(&session, &frame_sets, &framings)?,
    };
    let edge_level = content::edge_level(&session, &frame_sets)?;
    // Wherever the edits help with a frame, its parts start from where those put them.
    let solution = solver::solve(&session, &compared)?;
    solution.inform(&session, &mut compared);
    let measurer = Measurer {
        scene: shot.scene(),
        chains: &chains,
        edge_level,
        other_art: &solution.other_art,
    };
    measure(&session, &measurer, &mut compared)?;
    if compared
        .iter()
        .flat_map(|set| set.frames.iter().chain(&set.tiles))
        .all(|frame| frame.report.candidate_pixels == 0)
    {
        return Err(CheckError::CandidateBlank);
    }
    compared
        .iter()
        .for_each(|one| one.summarise(&mut sets[one.frame_set.set], &chains));
    let mut report = header(&session, &compared);
    report.findings = solver::findings(&session, &sets, &compared, &solution);
    for one in compared {
        sets[one.frame_set.set].frames = one
            .frames
            .into_iter()
            .map(|measured| measured.report)
            .collect();
    }
    let info = backend.info();
    let run = Run {
        backend: info.name.into(),
        device: info.device,
        seconds: started.elapsed().as_secs_f64(),
    };
    Ok(Report {
        animations: sets,
        chains: chains.roster,
        run,
        ..report
    })
}

/// The sets in their declared boxes, if those were set aside though one edit does far better in them. A bone that carries
/// most of the ink looks like a move of the whole rig.
fn in_declared_boxes<'a>(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'a>],
    framings: &[Framed],
) -> Result<Option<Vec<Compared<'a>>>, CheckError> {
    // Only in a flat rig is one edit found quickly.
    if session.renderer.shot.scene().space == Space::Solid {
        return Ok(None);
    }
    let declined = framings.iter().filter_map(|framed| framed.declined);
    let left = declined
        .filter(|(fit, _)| fit.is_some())
        .map(|(_, removed)| 1.0 - removed);
    let Some(left) = left.reduce(f64::min).filter(|&left| left > WELL_FRAMED) else {
        return Ok(None);
    };
    let declared = |(frame_set, &framed): (&FrameSet<'_>, &Framed)| {
        Ok(framing::given(session, frame_set, true)?.unwrap_or(framed))
    };
    let declared: Result<Vec<_>, CheckError> =
        frame_sets.iter().zip(framings).map(declared).collect();
    let compared = match prepare(session, frame_sets, &declared?) {
        // A rig that is far too large can be past the limits there.
        Err(error) if error.fault() == Fault::Content => return Ok(None),
        other => other?,
    };
    Ok((solver::left_by_one_edit(session, &compared)? < FAR_BETTER * left).then_some(compared))
}

fn blank_set(files: &rigfarm_render::frames::SetFiles) -> SetReport {
    SetReport {
        dir: files.dir.clone(),
        animation: files.animation.clone(),
        fps: files.fps,
        view: files.view,
        reference_frames: files.frames.len(),
        reference_length: files.sampled,
        viewport: files.viewport,
        drawn_ratio: 1.0,
        ink_ratio: 1.0,
        worst_mae_frame: -1,
        worst_drift_frame: -1,
        worst_change_frame: -1,
        ..SetReport::default()
    }
}

/// The sets that have a frame to compare. Why the others have none goes in their notes.
fn comparable_sets<'a>(
    session: &Session<'a>,
    sets: &mut [SetReport],
) -> Result<Vec<FrameSet<'a>>, CheckError> {
    let mut frame_sets = Vec::new();
    let mut first_missing = None;
    for (at, set) in sets.iter_mut().enumerate() {
        match session.frame_set(at) {
            Ok(frame_set) => {
                set.candidate_frames = frame_set.candidate_frames;
                set.candidate_animation = frame_set.animation.map(|index| {
                    session.renderer.shot.source().animations()[index]
                        .name
                        .clone()
                });
                if frame_set.candidate_frames < frame_set.files.sampled {
                    set.notes.push(format!(
                        "the candidate has {} frames and the reference {}; it holds its last pose for the rest",
                        frame_set.candidate_frames, frame_set.files.sampled
                    ));
                }
                frame_sets.extend(Some(frame_set).filter(|frame_set| frame_set.compared > 0));
            }
            Err(missing @ CheckError::AnimationMissing { .. }) => {
                set.notes.push(missing.to_string());
                first_missing.get_or_insert(missing);
            }
            Err(other) => return Err(other),
        }
    }
    if frame_sets.is_empty() {
        Err(first_missing.unwrap_or(CheckError::CandidateBlank))
    } else {
        Ok(frame_sets)
    }
}

/// The report without its findings and sets.
fn header(session: &Session<'_>, compared: &[Compared<'_>]) -> Report {
    let folder = session.references.folder();
    let options = session.options;
    let lead = compared
        .iter()
        .find(|one| one.framed.declined.is_some())
        .unwrap_or(&compared[0]);
    let sharing = compared
        .iter()
        .filter(|one| one.framed.viewport == lead.framed.viewport);
    let boxes: Vec<_> = sharing
        .flat_map(|one| &one.frames)
        .filter_map(|frame| frame.boxes)
        .collect();
    let (pooled, declared_box) =
        summary::framing(&lead.framed, lead.frame_set.files.viewport, &boxes);
    let apart =
        options.scope == Scope::PerShot && options.viewport.is_none() && folder.sets.len() > 1;
    let sidecar = folder.sidecar.as_ref();
    let mut notes = folder.notes.clone();
    let reference_skin = session.references.recorded_skin();
    if let (Some(skin), None) = (&options.skin, reference_skin) {
        notes.push(format!(
            "the candidate wears {skin:?}, and the frames record no skin"
        ));
    }
    if let Some(rules) = sidecar
        .and_then(|sidecar| sidecar.raster_rules)
        .filter(|&rules| rules > RASTER_RULES)
    {
        notes.push(format!("the frames were drawn by raster rules {rules} and the candidate by {RASTER_RULES}, so even a faithful one may not read 0"));
    }
    Report {
        spec: REPORT_SPEC,
        findings: Vec::new(),
        gate: None,
        candidate: CandidateFiles::default(),
        poser: Poser {
            name: "rigfarm",
            note: "rigfarm's own poser, in f64",
        },
        frames_dir: folder.root.display().to_string(),
        frames_root: folder.root.display().to_string(),
        skin: options.skin.clone(),
        reference_skin: reference_skin.map(str::to_owned),
        blend: session.blending(),
        framing_scope: options.scope,
        framing: (!apart).then(|| lead.framed.source.into()),
        viewport: (!apart).then_some(lead.framed.viewport),
        framing_fit: pooled.clone().filter(|_| !apart),
        declared_box,
        shared_framing: pooled.filter(|_| apart),
        reference_viewport: sidecar.map(|sidecar| sidecar.viewport),
        background: folder.background,
        chains: Vec::new(),
        animations: Vec::new(),
        texture_from: None,
        notes,
        run: Run::default(),
    }
}
