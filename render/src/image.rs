//! Pictures in memory, and their PNG form.

use std::io::Cursor;

use crate::Rect;

/// The longest side of a frame, in pixels.
pub const MAX_FRAME_SIDE: u32 = 8192;

/// Red, green, blue and alpha, 0 to 255.
pub type Rgba = [u8; 4];

/// A picture, by rows from the top. Colour is premultiplied by alpha.
#[derive(Clone, PartialEq, Eq)]
pub struct Image {
    width: u32,
    height: u32,
    pixels: Vec<Rgba>,
}

impl Image {
    /// A picture of one colour.
    pub fn filled(width: u32, height: u32, color: Rgba) -> Self {
        Self {
            width,
            height,
            pixels: vec![color; width as usize * height as usize],
        }
    }

    /// There must be one pixel a position.
    pub(crate) fn from_pixels(rect: Rect, pixels: Vec<Rgba>) -> Self {
        Self {
            width: rect.width() as u32,
            height: rect.height() as u32,
            pixels,
        }
    }

    /// Pixels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// The whole picture as a rectangle.
    pub fn rect(&self) -> Rect {
        Rect::sized(self.width, self.height)
    }

    /// The pixels, by rows from the top.
    pub fn pixels(&self) -> &[Rgba] {
        &self.pixels
    }

    /// The pixels, to edit.
    pub fn pixels_mut(&mut self) -> &mut [Rgba] {
        &mut self.pixels
    }

    /// One pixel, if it is inside.
    pub fn get(&self, x: i32, y: i32) -> Option<Rgba> {
        self.rect()
            .contains(x, y)
            .then(|| self.pixels[self.rect().index(x, y)])
    }

    /// Sets one pixel, if it is inside.
    pub fn set(&mut self, x: i32, y: i32, color: Rgba) {
        let rect = self.rect();
        if rect.contains(x, y) {
            self.pixels[rect.index(x, y)] = color;
        }
    }

    /// Copies `other` in with its top-left corner at (x, y). What falls outside is dropped.
    pub fn paste(&mut self, other: &Self, x: i32, y: i32) {
        let placed = Rect {
            left: x,
            top: y,
            right: x + other.width as i32,
            bottom: y + other.height as i32,
        };
        let own = self.rect();
        let shared = placed.meet(self.rect());
        for row in shared.rows().filter(|_| !shared.is_empty()) {
            let source = &other.pixels[placed.index(shared.left, row)..][..shared.width()];
            self.pixels[own.index(shared.left, row)..][..shared.width()].copy_from_slice(source);
        }
    }

    /// The part inside `rect`; transparent where `rect` reaches outside.
    pub fn cropped(&self, rect: Rect) -> Self {
        let mut part = Self::filled(rect.width() as u32, rect.height() as u32, [0; 4]);
        part.paste(self, -rect.left, -rect.top);
        part
    }

    /// Whether every pixel has full alpha.
    pub fn is_opaque(&self) -> bool {
        self.pixels.iter().fold(255, |all, pixel| all & pixel[3]) == 255
    }

    /// Lays the picture over a flat colour.
    pub fn flatten(&mut self, background: Rgba) {
        for pixel in self.pixels.iter_mut().filter(|pixel| pixel[3] != 255) {
            let through = 255 - u32::from(pixel[3]);
            let under =
                background.map(|channel| ((u32::from(channel) * through + 127) / 255) as u8);
            *pixel = std::array::from_fn(|c| pixel[c].saturating_add(under[c]));
        }
    }

    /// The mean of each `factor`×`factor` square. Squares at the right and bottom edges may be partial.
    pub fn shrunk(&self, factor: u32) -> Self {
        let factor = factor.max(1);
        let mut small = Self::filled(
            self.width.div_ceil(factor),
            self.height.div_ceil(factor),
            [0; 4],
        );
        let side = factor as i32;
        let places = small.rect().pixels();
        for (pixel, (x, y)) in small.pixels.iter_mut().zip(places) {
            let square = Rect {
                left: x * side,
                top: y * side,
                right: (x + 1) * side,
                bottom: (y + 1) * side,
            };
            let square = square.meet(self.rect());
            let mut sum = [0; 4];
            for row in square.rows() {
                for source in &self.pixels[self.rect().index(square.left, row)..][..square.width()]
                {
                    sum = std::array::from_fn(|c| sum[c] + usize::from(source[c]));
                }
            }
            *pixel = sum.map(|total| ((total + square.area() / 2) / square.area()) as u8);
        }
        small
    }

    /// 32 hex digits that change with any pixel: BLAKE3 of width and height (u32, little-endian) and the RGBA rows.
    pub fn digest(&self) -> String {
        hex::encode(self.hash())
    }

    pub(crate) fn hash(&self) -> [u8; 16] {
        let mut hasher = blake3::Hasher::new();
        hasher
            .update(&self.width.to_le_bytes())
            .update(&self.height.to_le_bytes())
            .update(self.pixels.as_flattened());
        let hash = hasher.finalize();
        std::array::from_fn(|at| hash.as_bytes()[at])
    }

    /// RGBA bytes with colour divided by alpha, as image files store them.
    pub fn to_straight(&self) -> std::borrow::Cow<'_, [u8]> {
        if self.is_opaque() {
            return self.pixels.as_flattened().into();
        }
        self.pixels
            .iter()
            .flat_map(|&pixel| unpremultiply(pixel))
            .collect()
    }

    /// An 8-bit RGBA PNG, compressed for speed.
    pub fn to_png(&self) -> Vec<u8> {
        self.encode_png(png::DeflateCompression::FdeflateUltraFast)
    }

    /// An 8-bit RGBA PNG, compressed for size at several times the cost.
    pub fn to_small_png(&self) -> Vec<u8> {
        self.encode_png(png::DeflateCompression::Level(6))
    }

    /// A PNG that is nearly as small, at a fraction of the cost: for pages that hold hundreds. It has no alpha if it
    /// needs none.
    pub fn to_page_png(&self) -> Vec<u8> {
        let compression = png::DeflateCompression::Level(1);
        if !self.is_opaque() {
            return self.encode_png(compression);
        }
        let colors = Vec::from_iter(self.pixels.iter().map(|&[r, g, b, _]| [r, g, b]));
        self.write_png(compression, png::ColorType::Rgb, colors.as_flattened())
    }

    fn encode_png(&self, compression: png::DeflateCompression) -> Vec<u8> {
        self.write_png(compression, png::ColorType::Rgba, &self.to_straight())
    }

    fn write_png(
        &self,
        compression: png::DeflateCompression,
        color: png::ColorType,
        samples: &[u8],
    ) -> Vec<u8> {
        let mut bytes = Vec::new();
        let mut encoder = png::Encoder::new(&mut bytes, self.width, self.height);
        encoder.set_color(color);
        encoder.set_deflate_compression(compression);
        encoder.set_filter(png::Filter::Up);
        let written = encoder
            .write_header()
            .and_then(|mut writer| writer.write_image_data(samples));
        // Writing to memory fails only for a picture with no pixels, which has no PNG form.
        if written.is_ok() { bytes } else { Vec::new() }
    }

    /// Decodes a PNG of any colour type. 16-bit channels are cut to their high byte; gamma is ignored.
    ///
    /// # Errors
    /// What is wrong with the file, in words.
    pub fn from_png(bytes: &[u8]) -> Result<Self, String> {
        let refuse = |error: png::DecodingError| format!("not a whole PNG file ({error})");
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        decoder.set_transformations(png::Transformations::ALPHA | png::Transformations::STRIP_16);
        let mut reader = decoder.read_info().map_err(refuse)?;
        let (width, height) = reader.info().size();
        if width.max(height) > MAX_SHEET_SIDE || width as usize * height as usize > MAX_PIXELS {
            return Err(format!(
                "the picture is {width}x{height}; the limit is {MAX_PIXELS} pixels"
            ));
        }
        let mut image = Self::filled(width, height, [0; 4]);
        let layout = reader
            .next_frame(image.pixels.as_flattened_mut())
            .map_err(refuse)?;
        if layout.color_type == png::ColorType::GrayscaleAlpha {
            let pairs = &image.pixels.as_flattened().as_chunks().0[..image.pixels.len()];
            image.pixels = pairs
                .iter()
                .map(|&[grey, alpha]| [grey, grey, grey, alpha])
                .collect();
        }
        if !image.is_opaque() {
            image
                .pixels
                .iter_mut()
                .for_each(|pixel| *pixel = premultiply(*pixel));
        }
        Ok(image)
    }
}

/// Contact sheets of long animations are taller than any frame.
const MAX_SHEET_SIDE: u32 = 1 << 20;
const MAX_PIXELS: usize = 1 << 28;

impl std::fmt::Debug for Image {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "Image({}x{}, {})",
            self.width,
            self.height,
            self.digest()
        )
    }
}

/// Colour multiplied by alpha.
pub fn premultiply([r, g, b, a]: Rgba) -> Rgba {
    let [r, g, b] =
        [r, g, b].map(|channel| ((u32::from(channel) * u32::from(a) + 127) / 255) as u8);
    [r, g, b, a]
}

/// Colour divided by alpha; black where alpha is 0.
pub(crate) fn unpremultiply([r, g, b, a]: Rgba) -> Rgba {
    let alpha = u32::from(a);
    let [r, g, b] = [r, g, b].map(|c| {
        (u32::from(c) * 255 + alpha / 2)
            .checked_div(alpha)
            .unwrap_or(0)
            .min(255) as u8
    });
    [r, g, b, a]
}
