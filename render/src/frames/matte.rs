//! The alpha of a picture whose background is not opaque.
//!
//! A blender gives every blend mode the alpha of its texels, so a glow painted on black comes out as a black square.
//! Here alpha is what the pixel hides instead. Added or screened light is then right over black, and multiplied art is
//! right over white.

use rayon::prelude::*;
use rigfarm_shot::Blend;

use crate::{Backend, Frame, Image, RenderError, Rgba, Sprite};

/// Draws frames, with an alpha that suits their blend modes. Normal art keeps its bits.
pub(super) fn draw_matted(
    backend: &dyn Backend,
    frames: &[Frame],
) -> Result<Vec<Image>, RenderError> {
    let mut images = backend.draw(frames)?;
    let blended = frames.iter().filter(|frame| has_blend_modes(frame));
    let mut mattes = backend
        .draw(&Vec::from_iter(blended.map(matte)))?
        .into_iter();
    let mattes: Vec<Option<Image>> = frames
        .iter()
        .map(|frame| has_blend_modes(frame).then(|| mattes.next()).flatten())
        .collect();
    images
        .par_iter_mut()
        .zip(mattes)
        .for_each(|(image, matte)| {
            let pixels = image.pixels_mut();
            for (pixel, &through) in pixels.iter_mut().zip(matte.iter().flat_map(Image::pixels)) {
                *pixel = with_transmission(*pixel, through);
            }
            pixels.iter_mut().for_each(hold_light);
        });
    Ok(images)
}

fn has_blend_modes(frame: &Frame) -> bool {
    frame
        .sprites
        .iter()
        .any(|sprite| sprite.blend() != Blend::Normal)
}

/// The frame whose red, green and blue are how much of each gets through from behind the background.
fn matte(frame: &Frame) -> Frame {
    let hiding = |sprite: &Sprite| match sprite.blend() {
        Blend::Normal => Some(sprite.silhouette()),
        Blend::Multiply => Some(sprite.clone()),
        Blend::Additive | Blend::Screen => None,
    };
    let clear = 255 - frame.background[3];
    let mut matte = frame.with_sprites(frame.sprites.iter().filter_map(hiding).collect());
    matte.background = [clear, clear, clear, 255];
    matte
}

/// Alpha hides as much as the darkest channel does. What the other channels let through beyond that becomes colour.
fn with_transmission(pixel: Rgba, through: Rgba) -> Rgba {
    let least = through[0].min(through[1]).min(through[2]);
    let [r, g, b] = [0, 1, 2].map(|c| pixel[c].saturating_add(through[c] - least));
    [r, g, b, 255 - least]
}

/// Image files store straight colour, which cannot be brighter than its alpha.
fn hold_light(pixel: &mut Rgba) {
    pixel[3] = pixel.iter().copied().fold(0, u8::max);
}
