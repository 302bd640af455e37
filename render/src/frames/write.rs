//! Writing a frame set, so that it appears whole or not at all.

use std::io::BufRead;
use std::path::Path;

use rayon::prelude::*;
use rigfarm_files::OutputFolder;
use rigfarm_shot::Space;

use super::sheet::contact_sheet;
use super::sidecar::stored_indices;
use super::{FRAMES_SPEC, Renderer, SIDECAR_NAME, SetRecord, SheetStyle, Sidecar, Take};
use crate::{Image, RenderError};

pub(super) const SHEET_NAME: &str = "contact.png";

/// Which files of each take are written, and what the sidecar says of the candidate.
#[derive(Clone, Debug, PartialEq)]
pub struct Keep {
    /// Write each frame whose index is a multiple of this, and the last.
    pub stride: usize,
    /// See [`Sidecar::range`]. Contact sheets still show every frame.
    pub range: Option<[usize; 2]>,
    /// See [`Sidecar::warm_up`].
    pub warm_up: Option<String>,
    /// The contact sheet of each set with several frames; `None` for no sheets.
    pub sheet: Option<SheetStyle>,
    /// Compress frames for size rather than speed.
    pub small: bool,
    /// Write the frames even if all are blank, which otherwise means that the wrong thing was asked for.
    pub may_be_blank: bool,
    /// See [`Sidecar::skin`].
    pub skin: Option<String>,
    /// See [`Sidecar::slots`].
    pub slots: Option<Vec<String>>,
    /// See [`Sidecar::hidden`].
    pub hidden: Option<Vec<String>>,
}

impl Default for Keep {
    fn default() -> Self {
        Self {
            stride: 1,
            range: None,
            warm_up: None,
            sheet: Some(SheetStyle::default()),
            small: false,
            may_be_blank: false,
            skin: None,
            slots: None,
            hidden: None,
        }
    }
}

/// `f0007.png`.
pub fn frame_name(index: usize) -> String {
    format!("f{index:04}.png")
}

/// Draws takes into a folder, replacing what an earlier run wrote there and nothing else.
pub fn write_frame_set(
    renderer: &Renderer<'_>,
    takes: &[Take],
    keep: &Keep,
    folder: &Path,
) -> Result<Sidecar, RenderError> {
    let output = OutputFolder::begin(folder, "frames")?;
    let sidecar = stage_frame_set(renderer, takes, keep, &|name, content| {
        Ok(output.copy(name, content)?)
    })?;
    output.commit(SIDECAR_NAME)?;
    Ok(sidecar)
}

/// Takes a file's path within a frame set, and its content. It is called from several threads.
type Sink<'a> = &'a (dyn Fn(&str, &mut dyn BufRead) -> Result<(), RenderError> + Sync);

/// Draws takes, and hands each file of the frame set to `sink`, the sidecar last.
///
/// # Errors
/// [`RenderError::NothingToDraw`] if every frame is blank, unless `keep` allows that.
pub fn stage_frame_set(
    renderer: &Renderer<'_>,
    takes: &[Take],
    keep: &Keep,
    sink: Sink<'_>,
) -> Result<Sidecar, RenderError> {
    let first_view = takes.first().ok_or(RenderError::NothingToDraw)?.camera.view;
    // Small animations may have boxes of their own, and the frame set's is the one that holds them all.
    let viewport = takes
        .iter()
        .filter(|take| take.camera.view == first_view)
        .map(|take| take.camera.viewport)
        .fold(takes[0].camera.viewport, |widest, one| {
            if one.scale < widest.scale {
                one
            } else {
                widest
            }
        });
    let staged: Vec<_> = takes
        .par_iter()
        .map(|take| stage_take(renderer, take, keep, sink))
        .collect();
    let (mut sets, inked): (Vec<SetRecord>, Vec<bool>) =
        staged.into_iter().collect::<Result<_, _>>()?;
    let has_every_frame = keep.stride <= 1 && keep.range.is_none();
    if has_every_frame && !keep.may_be_blank && !inked.contains(&true) {
        return Err(RenderError::NothingToDraw);
    }
    sets.iter_mut()
        .for_each(|set| set.viewport = set.viewport.filter(|own| *own != viewport));
    sets.sort_by_cached_key(|set| (set.dir.to_lowercase(), set.dir.clone()));
    let backend = renderer.backend.info();
    let sidecar = Sidecar {
        spec: FRAMES_SPEC.into(),
        raster_rules: Some(renderer.style.raster_rules),
        inexact: (!backend.exact).then(|| backend.name.into()),
        blend: renderer.style.normal_blend.then(|| "normal".into()),
        skin: keep.skin.clone(),
        slots: keep.slots.clone(),
        hidden: keep.hidden.clone(),
        supersample: (renderer.supersample > 1).then_some(renderer.supersample),
        warm_up: keep.warm_up.clone(),
        range: keep.range,
        background: crate::image::unpremultiply(renderer.style.background),
        viewport,
        sets,
    };
    sink(SIDECAR_NAME, &mut sidecar.to_json().as_bytes())?;
    Ok(sidecar)
}

/// Also says whether any frame shows something.
fn stage_take(
    renderer: &Renderer<'_>,
    take: &Take,
    keep: &Keep,
    sink: Sink<'_>,
) -> Result<(SetRecord, bool), RenderError> {
    let stride = keep.stride.max(1);
    let indices: Vec<usize> = stored_indices(take.sampled, stride, keep.range).collect();
    let store = |index, image: Image| {
        let png = if keep.small {
            image.to_small_png()
        } else {
            image.to_png()
        };
        sink(
            &format!("{}/{}", take.dir, frame_name(index)),
            &mut &png[..],
        )?;
        Ok((
            image.digest(),
            image
                .pixels()
                .iter()
                .any(|&pixel| pixel != renderer.style.background),
        ))
    };
    let (digests, inked): (Vec<String>, Vec<bool>) =
        renderer.draw(take, &indices, store)?.into_iter().unzip();
    if let Some(style) = keep.sheet.filter(|_| take.sampled > 1) {
        sink(
            &format!("{}/{SHEET_NAME}", take.dir),
            &mut contact_sheet(renderer, take, style)?,
        )?;
    }
    let played = take
        .animation
        .and_then(|index| renderer.shot.source().animations().get(index));
    let record = SetRecord {
        dir: take.dir.clone(),
        animation: played.map(|played| played.name.clone()),
        fps: take.fps,
        sampled: take.sampled,
        written: indices.len(),
        stride,
        sheet: (indices.len() < take.sampled).then_some(keep.sheet.is_some()),
        duration: take.sampled.saturating_sub(1) as f64 * (1.0 / take.fps),
        view: (renderer.shot.scene().space == Space::Solid).then_some(take.camera.view),
        viewport: Some(take.camera.viewport),
        digests,
    };
    Ok((record, inked.contains(&true)))
}
