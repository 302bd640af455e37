//! Greyscale images that give each vertex a number.

use glam::DVec2;
use image::RgbaImage;

/// A depth map or a soft mask.
pub(crate) struct Sheet<'a>(&'a RgbaImage);

impl<'a> Sheet<'a> {
    /// Accepts a grey image of the part's size.
    pub fn new(image: &'a RgbaImage, size: DVec2) -> Result<Self, String> {
        let (width, height) = image.dimensions();
        if DVec2::new(width.into(), height.into()) != size.round() {
            return Err(format!(
                "is {width} x {height}; it must have the part's size, {} x {}",
                size[0], size[1]
            ));
        }
        let texels = image.as_raw().as_chunks().0;
        match texels
            .iter()
            .position(|&[r, g, b, a]| a > 0 && (r != g || g != b))
        {
            Some(at) => Err(format!(
                "has colour at ({}, {}); it must be grey",
                at % width as usize,
                at / width as usize
            )),
            None => Ok(Self(image)),
        }
    }

    /// The bilinear level at a point, from 0 to 1, and whether a transparent texel went into it.
    pub fn level(&self, point: DVec2) -> (f64, bool) {
        let taps = |position: f64, size: u32| {
            let position = (position - 0.5).clamp(0.0, f64::from(size - 1));
            [
                (position as u32, 1.0 - position.fract()),
                ((position as u32 + 1).min(size - 1), position.fract()),
            ]
        };
        let mut level = 0.0;
        let mut transparent = false;
        for (y, row_share) in taps(point[1], self.0.height()) {
            for (x, share) in taps(point[0], self.0.width()) {
                let [grey, .., alpha] = self.0.get_pixel(x, y).0;
                level += share * row_share * f64::from(grey);
                transparent |= alpha == 0 && share * row_share > 0.0;
            }
        }
        (level / 255.0, transparent)
    }
}
