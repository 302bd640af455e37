//! Drawing a take for its digest alone: no picture is kept, and no PNG is made.

use std::collections::BTreeSet;

use rayon::prelude::*;
use rigfarm_render::frames::{Poses, Renderer, Take, parts_outside};
use rigfarm_render::{Frame, Image, RenderError};

use crate::digest::{Digest, Fields};

/// Frames posed ahead of drawing.
const FRAMES_AHEAD: usize = 256;
/// Pixels that one call to a back end returns at most.
const PIXELS_AT_ONCE: usize = 1 << 24;

/// What a take looks like.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Film {
    /// Of every pixel of every frame; `None` if all are background.
    pub digest: Option<Digest>,
    /// The slots that show outside the frame, sorted.
    pub outside: Vec<String>,
}

pub(super) fn shoot(renderer: &Renderer<'_>, take: &Take) -> Result<Film, RenderError> {
    let rect = take.camera.viewport.rect();
    let together = renderer
        .backend
        .info()
        .batch_frames
        .min(PIXELS_AT_ONCE / rect.area().max(1))
        .max(1);
    let look = |image: &Image| {
        (
            image.digest(),
            image
                .pixels()
                .iter()
                .any(|&pixel| pixel != renderer.style.background),
        )
    };
    let draw = |frames: &[Frame]| {
        Ok(renderer
            .backend
            .draw(frames)?
            .par_iter()
            .map(look)
            .collect::<Vec<_>>())
    };
    let mut poses = Poses::new(renderer.shot, take.animation, take.fps, 0.0)?;
    let mut digests = Fields::default();
    let mut is_inked = false;
    let mut outside = BTreeSet::new();
    for start in (0..take.sampled).step_by(FRAMES_AHEAD) {
        let indices: Vec<usize> = (start..take.sampled.min(start + FRAMES_AHEAD)).collect();
        let frames = renderer.frames(&mut poses, &take.camera, &indices)?;
        let looks: Vec<_> = frames
            .par_chunks(together)
            .map(draw)
            .collect::<Result<_, RenderError>>()?;
        for (digest, has_ink) in looks.into_iter().flatten() {
            digests.add(digest);
            is_inked |= has_ink;
        }
        let sprites = frames.iter().flat_map(|frame| &frame.sprites);
        outside.extend(
            sprites
                .filter(|sprite| sprite.bounds().join(rect) != rect)
                .map(|sprite| sprite.part()),
        );
    }
    if !outside.is_empty() {
        // A sprite's bounds also hold what is clipped away or transparent.
        outside = &outside & &parts_outside(renderer.shot, take)?;
    }
    let names: BTreeSet<&String> = outside
        .into_iter()
        .map(|part| &renderer.shot.scene().parts[part].name)
        .collect();
    Ok(Film {
        digest: is_inked.then(|| digests.finish()),
        outside: names.into_iter().cloned().collect(),
    })
}
