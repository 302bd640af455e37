//! Choosing a background that a rig's art shows against.

use rayon::prelude::*;
use rigfarm_shot::Shot;

use super::{Poses, Renderer, Take};
use crate::{Backend, Camera, Cpu, RenderError, Rgba, Style};

/// After the usual light grey, in order of preference: a dark grey, and a middle one for rigs with art of both kinds.
const OTHER_GREYS: [Rgba; 2] = [[48, 48, 48, 255], [124, 124, 124, 255]];
/// Levels of 255 by which a channel must differ from the background to be seen at a glance.
const PLAIN_CONTRAST: u8 = 32;
/// A grey will do if every take shows this share of the pixels that it shows on the grey that suits it best.
const ENOUGH: f64 = 0.5;
/// Frames of each take that are looked at.
const SAMPLES: usize = 5;
/// Pixels on their longer side.
const SAMPLE_SIDE: f64 = 96.0;

/// Pixels that stand out from each grey.
type Shown = [usize; 3];

/// The background of `style` if all these takes show against it, or else the grey that loses least of any of them.
pub fn contrasting_background(takes: &[(&Shot, &Take)], style: Style) -> Result<Rgba, RenderError> {
    let greys = [style.background, OTHER_GREYS[0], OTHER_GREYS[1]];
    let shown: Vec<_> = takes
        .par_iter()
        .map(|&(shot, take)| shown_on(greys, shot, take, style))
        .collect();
    let shown: Vec<Shown> = shown.into_iter().collect::<Result<_, _>>()?;
    let shares = [0, 1, 2].map(|grey| least_share(&shown, grey));
    let wanted = shares.into_iter().fold(0.0, f64::max).min(ENOUGH);
    let chosen = shares.iter().position(|&share| share >= wanted);
    Ok(greys[chosen.unwrap_or(0)])
}

/// Of the take that fares worst on one grey. A take that shows nothing on any does not count.
fn least_share(shown: &[Shown], grey: usize) -> f64 {
    let share = |counts: &Shown| {
        let best = counts.iter().copied().max().filter(|&best| best > 0)?;
        Some(counts[grey] as f64 / best as f64)
    };
    shown.iter().filter_map(share).fold(1.0, f64::min)
}

fn shown_on(
    greys: [Rgba; 3],
    shot: &Shot,
    take: &Take,
    style: Style,
) -> Result<Shown, RenderError> {
    let cpu = Cpu::default();
    let renderer = Renderer::new(&cpu, shot, style);
    let indices =
        Vec::from_iter((0..SAMPLES).map(|at| (2 * at + 1) * take.sampled / (2 * SAMPLES)));
    let mut poses = Poses::new(shot, take.animation, take.fps, 0.0)?;
    let mut frames = renderer.frames(&mut poses, &small(&take.camera), &indices)?;
    let mut shown = Shown::default();
    for (grey, count) in greys.into_iter().zip(&mut shown) {
        frames.iter_mut().for_each(|frame| frame.background = grey);
        for picture in cpu.draw(&frames)? {
            *count += picture
                .pixels()
                .iter()
                .filter(|pixel| stands_out(pixel, grey))
                .count();
        }
    }
    Ok(shown)
}

fn stands_out(pixel: &Rgba, grey: Rgba) -> bool {
    (0..3).any(|channel| pixel[channel].abs_diff(grey[channel]) >= PLAIN_CONTRAST)
}

fn small(camera: &Camera) -> Camera {
    let sides = [camera.viewport.pixel_width, camera.viewport.pixel_height].map(f64::from);
    let scale = SAMPLE_SIDE / sides[0].max(sides[1]);
    let [width, height] = sides.map(|side| (side * scale).ceil() as u32);
    Camera {
        viewport: camera.viewport.resized(scale, width, height),
        ..*camera
    }
}
