//! Animated PNG: the exact frames, each stored as the rectangle that changed.

use rigfarm_render::{Image, RenderError};

use super::{FrameRun, at_least_a_pixel, bounds, unencodable};

pub(super) fn encode(run: &FrameRun<'_>, once: bool) -> Result<Vec<u8>, RenderError> {
    let whole = run.rect();
    let mut bytes = Vec::new();
    let (numerator, denominator) = delay(run.take.fps);
    let mut encoder = png::Encoder::new(&mut bytes, whole.width() as u32, whole.height() as u32);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_compression(png::Compression::Balanced);
    encoder
        .set_animated(run.frames.len() as u32, u32::from(once))
        .map_err(unencodable)?;
    encoder
        .set_frame_delay(numerator, denominator)
        .map_err(unencodable)?;
    // A rectangle replaces what lies under it, alpha included, so nothing need be disposed of.
    encoder
        .set_blend_op(png::BlendOp::Source)
        .map_err(unencodable)?;
    encoder
        .set_dispose_op(png::DisposeOp::None)
        .map_err(unencodable)?;
    let mut writer = encoder.write_header().map_err(unencodable)?;
    let mut shown: Option<Image> = None;
    let mut add = |image: Image| {
        let changed = shown.as_ref().map_or(whole, |shown| {
            bounds(whole, |at| shown.pixels()[at] != image.pixels()[at])
        });
        let patch = at_least_a_pixel(changed);
        writer.reset_frame_position()?;
        writer.set_frame_dimension(patch.width() as u32, patch.height() as u32)?;
        writer.set_frame_position(patch.left as u32, patch.top as u32)?;
        writer.write_image_data(&shown.insert(image).cropped(patch).to_straight())
    };
    run.each(|image| image, |image| add(image).map_err(unencodable))?;
    writer.finish().map_err(unencodable)?;
    Ok(bytes)
}

/// The fraction of 16-bit numbers nearest to 1/fps, in its lowest terms.
fn delay(fps: f64) -> (u16, u16) {
    let fraction = |numerator: u16| {
        (
            numerator,
            ((f64::from(numerator) * fps + 0.5) as u16).max(1),
        )
    };
    let error = |(numerator, denominator): (u16, u16)| {
        (f64::from(denominator) / f64::from(numerator) - fps).abs()
    };
    let most = (f64::from(u16::MAX) / fps) as u16;
    (1..=most)
        .map(fraction)
        .min_by(|&a, &b| error(a).total_cmp(&error(b)))
        .unwrap_or((1, u16::MAX))
}

#[cfg(test)]
mod tests {
    #[test]
    fn common_rates_are_exact() {
        let delays = [12.0, 12.5, 29.97, 30000.0 / 1001.0, 1000.0].map(super::delay);
        assert_eq!(
            delays,
            [(1, 12), (2, 25), (100, 2997), (1001, 30000), (1, 1000)]
        );
    }
}
