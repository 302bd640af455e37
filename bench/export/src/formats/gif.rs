//! GIF: one palette for the whole animation and no dithering, so that what stands still does not flicker.

use gif::{DisposalMethod, Encoder, Frame, Repeat};
use rigfarm_render::{Image, Rect, RenderError};

use super::palette::{CLEAR, Histogram, colour_of};
use super::{FrameRun, at_least_a_pixel, bounds, unencodable};

/// Frames a second. Browsers show a delay of under 2 hundredths as 10.
pub(super) const FASTEST: f64 = 50.0;

pub(super) fn encode(run: &FrameRun<'_>, once: bool) -> Result<Vec<u8>, RenderError> {
    let whole = run.rect();
    let background = run.renderer.style.background;
    let mut histogram = Histogram::new(background);
    run.each(
        |image| image,
        |image| {
            histogram.add(&image);
            Ok(())
        },
    )?;
    let palette = histogram.palette();
    let mut encoder = Encoder::new(
        Vec::new(),
        whole.width() as u16,
        whole.height() as u16,
        &palette.table(),
    )
    .map_err(unencodable)?;
    if !once {
        encoder.set_repeat(Repeat::Infinite).map_err(unencodable)?;
    }
    // On an opaque ground a frame is painted over the last. A GIF cannot paint a pixel clear again, so on a clear
    // ground each frame is wiped away before the next.
    let is_opaque = colour_of(background).is_some();
    let dispose = if is_opaque {
        DisposalMethod::Keep
    } else {
        DisposalMethod::Background
    };
    let mut under = vec![CLEAR; whole.area()];
    let mut count = 0;
    let add = |indices: Vec<u8>| {
        let is_new = |at: usize| indices[at] != under[at];
        let patch: Rect = if count == 0 {
            whole
        } else {
            at_least_a_pixel(bounds(whole, is_new))
        };
        let places = patch.pixels().map(|(x, y)| whole.index(x, y));
        let frame = Frame {
            delay: delay(count, run.take.fps),
            dispose,
            transparent: Some(CLEAR),
            left: patch.left as u16,
            top: patch.top as u16,
            width: patch.width() as u16,
            height: patch.height() as u16,
            buffer: places
                .map(|at| if is_new(at) { indices[at] } else { CLEAR })
                .collect(),
            ..Frame::default()
        };
        if is_opaque {
            under = indices;
        }
        count += 1;
        encoder.write_frame(&frame).map_err(unencodable)
    };
    run.each(|image: Image| palette.indices(&image), add)?;
    encoder.into_inner().map_err(unencodable)
}

/// Hundredths of a second. Each frame starts at the hundredth nearest its true time, so rounding never adds up.
fn delay(frame: usize, fps: f64) -> u16 {
    let start = |frame: usize| (100.0 * frame as f64 / fps + 0.5).floor();
    (start(frame + 1) - start(frame)) as u16
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_second_of_frames_lasts_a_second() {
        for fps in [12_u8, 24, 30, 50] {
            let delays: Vec<u16> = (0..fps.into())
                .map(|frame| super::delay(frame, fps.into()))
                .collect();
            assert_eq!(delays.iter().sum::<u16>(), 100);
            assert!(delays.iter().all(|&delay| delay >= 2));
        }
    }
}
