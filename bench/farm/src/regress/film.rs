//! Drawing an animation for its digest alone: no picture is kept, and no PNG is made.

use std::collections::BTreeSet;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use rigfarm_files::portable_name;
use rigfarm_render::frames::{Poses, Renderer, SIDECAR_NAME, Take, fit_viewport, parts_outside};
use rigfarm_render::{Backend, Camera, RASTER_RULES, RenderError, Rgba, Style, View, Viewport};
use rigfarm_shot::Shot;

use super::baseline::record::{Drawn, bounds_of};
use super::case::Case;
use crate::digest::{Digest, Fields};

/// Frames posed ahead of drawing.
const FRAMES_AHEAD: usize = 256;
/// Pixels that one call to a back end draws at most.
const PIXELS_AT_ONCE: usize = 1 << 24;

/// A rig in one skin, ready to draw.
pub(crate) struct Projector<'a> {
    pub renderer: Renderer<'a>,
    /// Those asked for so far.
    boxes: Mutex<Vec<Fitted>>,
}

/// The viewport that holds every pose, from one view and at one size; `None` if nothing is drawn.
type Fitted = ((View, u32), Option<Viewport>);

/// What an animation looks like.
pub(crate) struct Film {
    pub take: Take,
    /// Of every pixel of every frame; `None` if all are background.
    pub digest: Option<Digest>,
    /// The slots that show outside the frame, sorted.
    pub outside: Vec<String>,
}

impl Film {
    pub fn drawn(self) -> Option<Drawn> {
        Some(Drawn {
            digest: self.digest?,
            frames: self.take.sampled,
            bounds: bounds_of(self.take.camera.viewport),
            outside: self.outside,
            folder: None,
        })
    }

    /// The slots that reach out of the frame, and did not.
    pub fn strays(&self, old: &Drawn) -> Vec<String> {
        let strays = self
            .outside
            .iter()
            .filter(|slot| !old.outside.contains(slot));
        strays.cloned().collect()
    }
}

impl<'a> Projector<'a> {
    /// `background` is for pictures. Digests are always taken on the default one.
    pub fn new(backend: &'a dyn Backend, shot: &'a Shot, background: Option<Rgba>) -> Self {
        let mut style = Style::default();
        style.background = background.unwrap_or(style.background);
        Self {
            renderer: Renderer::new(backend, shot, style),
            boxes: Mutex::default(),
        }
    }

    /// What draws the frames that digests are taken of.
    pub fn by_rules(&self, raster_rules: u32) -> Renderer<'a> {
        let style = Style {
            raster_rules: raster_rules.min(RASTER_RULES),
            ..Style::default()
        };
        Renderer::new(self.renderer.backend, self.shot(), style)
    }

    pub fn shot(&self) -> &'a Shot {
        self.renderer.shot
    }

    /// The index of a case's animation; `None` for the setup pose.
    pub fn animation(&self, case: &Case) -> Result<Option<usize>, RenderError> {
        let find = |name: &String| {
            let missing = || RenderError::BadRequest(format!("there is no animation {name:?}"));
            self.shot().find_animation(name).ok_or_else(missing)
        };
        case.animation.as_ref().map(find).transpose()
    }

    /// The viewport that holds every pose of every animation; `None` if nothing is drawn.
    pub fn fitted(&self, case: &Case) -> Result<Option<Viewport>, RenderError> {
        let key = (case.view(), case.size);
        let boxes = || self.boxes.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, known)) = boxes().iter().find(|(own, _)| *own == key) {
            return Ok(*known);
        }
        // No lock is held while fitting, which itself uses the thread pool.
        let viewport = match fit_viewport(self.shot(), case.view(), case.size) {
            Err(RenderError::NothingToDraw) => None,
            fitted => Some(Viewport::of_box(bounds_of(fitted?), case.size)?),
        };
        boxes().push((key, viewport));
        Ok(viewport)
    }

    /// Fits these cases' boxes once, so that every thread does not. A case meets any error again by itself.
    pub fn fit_ahead<'c>(&self, cases: impl IntoIterator<Item = &'c Case>) {
        drop(
            cases
                .into_iter()
                .try_for_each(|case| self.fitted(case).map(drop)),
        );
    }

    pub fn take(&self, case: &Case, viewport: Viewport) -> Result<Take, RenderError> {
        let animation = self.animation(case)?;
        Ok(Take {
            dir: portable_name(&case.take_name(), &[SIDECAR_NAME.into()]),
            animation,
            fps: case.fps,
            sampled: Poses::new(self.shot(), animation, case.fps, 0.0)?.count(),
            camera: Camera {
                viewport,
                view: case.view(),
            },
        })
    }

    /// In `viewport`, or else in the fitted one. `None` if there is neither.
    pub fn film(
        &self,
        case: &Case,
        viewport: Option<Viewport>,
        raster_rules: u32,
    ) -> Result<Option<Film>, RenderError> {
        let viewport = match viewport {
            Some(viewport) => Some(viewport),
            None => self.fitted(case)?,
        };
        viewport
            .map(|viewport| shoot(&self.by_rules(raster_rules), self.take(case, viewport)?))
            .transpose()
    }
}

fn shoot(renderer: &Renderer<'_>, take: Take) -> Result<Film, RenderError> {
    let rect = take.camera.viewport.rect();
    let batch_frames = renderer.backend.info().batch_frames;
    let together = batch_frames.min(PIXELS_AT_ONCE / rect.area().max(1)).max(1);
    let mut poses = Poses::new(renderer.shot, take.animation, take.fps, 0.0)?;
    let mut digests = Fields::default();
    let mut is_inked = false;
    let mut outside = BTreeSet::new();
    for start in (0..take.sampled).step_by(FRAMES_AHEAD) {
        let indices = Vec::from_iter(start..take.sampled.min(start + FRAMES_AHEAD));
        let frames = renderer.frames(&mut poses, &take.camera, &indices)?;
        let groups = frames
            .par_chunks(together)
            .map(|frames| renderer.backend.digest(frames));
        for digest in groups.collect::<Result<Vec<_>, _>>()?.into_iter().flatten() {
            digests.add(digest.to_hex());
            is_inked |= digest.has_ink;
        }
        let sprites = frames.iter().flat_map(|frame| &frame.sprites);
        let reaching = sprites.filter(|sprite| sprite.reaches_beyond(rect));
        outside.extend(reaching.map(|sprite| sprite.part()));
    }
    if !outside.is_empty() {
        // A sprite's bounds also hold what is clipped away or transparent.
        outside = &outside & &parts_outside(renderer.shot, &take)?;
    }
    let parts = &renderer.shot.scene().parts;
    let names = BTreeSet::from_iter(outside.into_iter().map(|part| parts[part].name.clone()));
    Ok(Film {
        take,
        digest: is_inked.then(|| digests.finish()),
        outside: names.into_iter().collect(),
    })
}
