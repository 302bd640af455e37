//! Choosing the viewport that each set is measured in, and how blend modes are drawn.

mod blending;
pub(crate) mod content;
mod part_fits;
mod register;

use rigfarm_render::{BACKGROUND_TOLERANCE, Backend, Camera, StatsJob, Style, Viewport};
use rigfarm_shot::Shot;

use crate::report::{ContentFit, Source};
use crate::session::{FrameSet, Sample, Session};
use crate::{Blending, CheckError, Options, References, Scope};
use content::Profile;
use part_fits::PartFits;
use register::Registrar;

/// Frames that a box is fitted on.
const SAMPLES: usize = 6;
/// A fitted box replaces the declared one only if it cuts the MAE below this share. When the declared box is right
/// the share is over 0.9, and when it is wrong, under 0.5.
const BETTER: f64 = 0.7;

/// The box that a set is measured in, and how it was come by.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Framed {
    pub viewport: Viewport,
    pub source: Source,
    /// Registration steps taken, and whether they came to rest.
    pub steps: usize,
    pub settled: bool,
    /// If a declared box was set aside: the content fit in it, and the share of its MAE that the new box removes.
    pub declined: Option<(Option<ContentFit>, f64)>,
}

impl Framed {
    pub fn given(viewport: Viewport, source: Source) -> Self {
        Self {
            viewport,
            source,
            steps: 0,
            settled: true,
            declined: None,
        }
    }
}

/// The box that needs no fitting, if there is one: the pinned one, or with `declared` the set's own.
pub(crate) fn given(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    declared: bool,
) -> Result<Option<Framed>, CheckError> {
    let Some([x, y, width, height]) = session.options.viewport else {
        return Ok(frame_set
            .files
            .viewport
            .filter(|_| declared)
            .map(|viewport| Framed::given(viewport, Source::Declared)));
    };
    if let Some(own) = frame_set
        .files
        .viewport
        .filter(|own| [own.x, own.y, own.width, own.height] == [x, y, width, height])
    {
        return Ok(Some(Framed::given(own, Source::Pinned)));
    }
    let pixel_width = frame_set.files.rect.width() as u32;
    let pixel_height = frame_set.files.rect.height() as u32;
    let scale = f64::from(pixel_width.max(pixel_height)) / width.max(height);
    Ok(Some(Framed::given(
        Viewport {
            x,
            y,
            width,
            height,
            scale,
            pixel_width,
            pixel_height,
        }
        .validated()?,
        Source::Pinned,
    )))
}

/// A box for each frame set, and the session's blending settled. Without `fit`, declared boxes are taken as they are.
pub(crate) fn settle(
    session: &mut Session<'_>,
    frame_sets: &[FrameSet<'_>],
    fit: bool,
) -> Result<Vec<Framed>, CheckError> {
    let framings = frame_all(session, frame_sets, fit)?;
    if session.known_blending().is_some() {
        return Ok(framings);
    }
    blending::settle(session, frame_sets, &framings)?;
    match session.blending() {
        Blending::Spine => Ok(framings),
        Blending::Normal => frame_all(session, frame_sets, fit),
    }
}

/// The style that the frames were drawn in, and the box of each set that has frames and an animation. A declared box is
/// taken as it is.
pub fn viewports(
    backend: &dyn Backend,
    shot: &Shot,
    references: &References,
    options: &Options,
) -> Result<(Style, Vec<Option<Viewport>>), CheckError> {
    let mut session = Session::new(backend, shot, references, options)?;
    let mut viewports = vec![None; references.folder().sets.len()];
    let frame_sets = (0..viewports.len()).filter_map(|set| session.frame_set(set).ok());
    let frame_sets = Vec::from_iter(frame_sets.filter(|frame_set| frame_set.compared > 0));
    let framings = settle(&mut session, &frame_sets, false)?;
    for (frame_set, framed) in frame_sets.iter().zip(framings) {
        viewports[frame_set.set] = Some(framed.viewport);
    }
    Ok((session.renderer.style, viewports))
}

fn frame_all(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'_>],
    fit: bool,
) -> Result<Vec<Framed>, CheckError> {
    let mut framings: Vec<Option<Framed>> = frame_sets
        .iter()
        .map(|frame_set| given(session, frame_set, !fit))
        .collect::<Result<_, _>>()?;
    let per_shot = session.options.scope == Scope::PerShot;
    while let Some(first) = framings.iter().position(Option::is_none) {
        let lead = frame_sets[first].files;
        let shares_box = |&at: &usize| {
            let files = frame_sets[at].files;
            let alike =
                (files.rect, files.view, files.viewport) == (lead.rect, lead.view, lead.viewport);
            at == first || (alike && (lead.viewport.is_some() || !per_shot))
        };
        let members: Vec<usize> = (first..frame_sets.len()).filter(shares_box).collect();
        let group: Vec<FrameSet<'_>> = members.iter().map(|&at| frame_sets[at]).collect();
        let shared = frame_group(session, &group)?;
        for (&at, frame_set) in members.iter().zip(&group) {
            let own = lead
                .viewport
                .filter(|_| per_shot && group.len() > 1 && shared.source == Source::Derived);
            let suits = |declared| -> Result<bool, CheckError> {
                let samples = session.spread_samples(&[*frame_set], SAMPLES)?;
                Ok(session.mean_mae(&samples, &frame_set.camera(declared))?
                    <= session.mean_mae(&samples, &frame_set.camera(shared.viewport))?)
            };
            framings[at] = Some(match own {
                Some(declared) if suits(declared)? => Framed::given(declared, Source::Declared),
                _ => shared,
            });
        }
    }
    Ok(framings.into_iter().flatten().collect())
}

/// One box for frame sets of one size, view and declared box.
fn frame_group(session: &Session<'_>, frame_sets: &[FrameSet<'_>]) -> Result<Framed, CheckError> {
    let samples = session.spread_samples(frame_sets, SAMPLES)?;
    let lead = frame_sets[0];
    let registrar = Registrar {
        session,
        samples: &samples,
        view: lead.files.view,
    };
    let derived = |found: register::Found, declined| Framed {
        viewport: found.viewport,
        source: Source::Derived,
        steps: found.steps,
        settled: found.settled,
        declined,
    };
    let Some(declared) = lead.files.viewport else {
        // A pose that cannot be drawn at any scale is named now, rather than taken for a blank one.
        let anywhere = Viewport::of_box([0.0, 0.0, 1e12, 1e12], 1)?;
        session.renderer.frames(
            &mut session.poses(&lead, 0.0)?,
            &lead.camera(anywhere),
            &[0],
        )?;
        return registrar
            .register(None)?
            .map(|found| derived(found, None))
            .ok_or(CheckError::CandidateBlank);
    };
    let kept = Framed::given(declared, Source::Declared);
    let camera = lead.camera(declared);
    let mae = registrar.mae(declared)?;
    if mae == 0.0 {
        return Ok(kept);
    }
    let in_declared = match mae.is_finite() {
        true => PartFits::of(session, &samples, &camera)?,
        false => PartFits::default(),
    };
    if in_declared.is_decisive() || start_exactly(session, frame_sets, &camera)? {
        return Ok(kept);
    }
    // A bone that carries most of the ink can pull the box away from the few parts that are right.
    let loses_a_part = |viewport| {
        let in_other = || PartFits::of(session, &samples, &lead.camera(viewport));
        in_declared.are_spoilt_in(samples.len(), in_other)
    };
    Ok(match registrar.register(Some(declared))? {
        Some(found) if found.mae < BETTER * mae && !loses_a_part(found.viewport)? => derived(
            found,
            Some((
                content_fit(session, &samples, &camera)?,
                1.0 - found.mae / mae,
            )),
        ),
        _ => kept,
    })
}

/// Whether each set's first frame shows something, and matches to the level. Wrong keys may move all parts in the rest.
fn start_exactly(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'_>],
    camera: &Camera,
) -> Result<bool, CheckError> {
    let mut first = Vec::new();
    for frame_set in frame_sets {
        first.extend(session.samples(frame_set, &[0])?);
    }
    let shows = first
        .iter()
        .all(|sample| !sample.reference.bounds().is_empty());
    Ok(shows && session.mean_mae(&first, camera)? == 0.0)
}

fn content_fit(
    session: &Session<'_>,
    samples: &[Sample],
    camera: &Camera,
) -> Result<Option<ContentFit>, CheckError> {
    let frames = session.frames(samples, camera).unwrap_or_default();
    let jobs: Vec<_> = frames
        .iter()
        .zip(samples)
        .map(|(frame, sample)| StatsJob::new(frame, &sample.reference))
        .collect();
    let boxes = |(stats, sample): (&_, &Sample)| {
        Profile::of_candidate(stats)
            .content_box()
            .zip(Profile::of_reference(&sample.reference, BACKGROUND_TOLERANCE).content_box())
    };
    Ok(ContentFit::of(
        &session
            .renderer
            .backend
            .stats(&jobs)?
            .iter()
            .zip(samples)
            .filter_map(boxes)
            .collect::<Vec<_>>(),
    ))
}
