//! Decoding the files that reference frames come in: PNG, APNG, GIF, JPEG and WebP, told apart by their content.

use std::io::Cursor;

use image::codecs::gif::GifDecoder;
use image::codecs::png::PngDecoder;
use image::codecs::webp::WebPDecoder;
use image::{
    AnimationDecoder, DynamicImage, Frames, ImageDecoder, ImageFormat, ImageReader, ImageResult,
    RgbaImage,
};

use crate::{Image, MAX_FRAME_SIDE, Rect, premultiply};

/// The most frames in one animated file.
pub(super) const MAX_ANIMATED_FRAMES: usize = 20_000;
/// The most pixels in all the frames of one animated file: 17 seconds of 1920x1080 at 30 fps.
pub(super) const MAX_ANIMATED_PIXELS: u64 = 1 << 30;

/// A picture file whose headers have been read. Errors say what is wrong with it, in words.
pub(super) struct PictureFile {
    bytes: Vec<u8>,
    format: ImageFormat,
    /// How many pictures it holds.
    pub count: usize,
    /// In pixels.
    size: (u32, u32),
    /// Whether saving it may have changed colours.
    pub lossy: bool,
}

/// One picture of an animation, laid over those before it as a browser would.
pub(super) struct Picture {
    pub image: Image,
    /// How long it shows, in milliseconds.
    pub delay: f64,
}

fn broken(format: ImageFormat, cause: impl std::fmt::Display) -> String {
    let name = match format {
        ImageFormat::Gif => "GIF",
        ImageFormat::Jpeg => "JPEG",
        ImageFormat::WebP => "WebP",
        _ => "PNG",
    };
    format!("not a whole {name} file ({cause})")
}

fn to_image(straight: &RgbaImage) -> Image {
    let pixels = straight
        .as_chunks()
        .0
        .iter()
        .map(|&pixel| premultiply(pixel))
        .collect();
    Image::from_pixels(Rect::sized(straight.width(), straight.height()), pixels)
}

impl PictureFile {
    /// Decodes no pixel.
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let unknown = || "not a PNG, GIF, JPEG or WebP file".to_owned();
        let format = image::guess_format(&bytes).map_err(|_| unknown())?;
        let mut file = Self {
            bytes,
            format,
            count: 1,
            size: (0, 0),
            lossy: true,
        };
        let read = match format {
            ImageFormat::Png => file.read_png_headers(),
            ImageFormat::Gif => file.read_gif_headers(),
            ImageFormat::Jpeg => file.read_jpeg_headers(),
            ImageFormat::WebP => file.read_webp_headers(),
            _ => return Err(unknown()),
        };
        read.map_err(|cause| broken(format, cause))?;
        Ok(file)
    }

    fn cursor(&self) -> Cursor<&[u8]> {
        Cursor::new(&self.bytes)
    }

    fn read_png_headers(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let reader = png::Decoder::new(Cursor::new(&self.bytes)).read_info()?;
        self.size = reader.info().size();
        self.count = reader
            .info()
            .animation_control
            .map_or(1, |control| control.num_frames as usize);
        self.lossy = false;
        Ok(())
    }

    fn read_gif_headers(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        let mut options = gif::DecodeOptions::new();
        options.skip_frame_decoding(true);
        let mut decoder = options.read_info(&self.bytes[..])?;
        self.size = (decoder.width().into(), decoder.height().into());
        self.count = 0;
        while let Some(frame) = decoder.next_frame_info()? {
            // A picture may be larger than its canvas, and is decoded whole.
            self.size = (
                self.size.0.max(frame.width.into()),
                self.size.1.max(frame.height.into()),
            );
            self.count += 1;
        }
        Ok(())
    }

    fn read_jpeg_headers(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        // The decoder fills a scan that is cut short with grey, and says nothing.
        let last_marker = |code: u8| self.bytes.windows(2).rposition(|pair| pair == [0xFF, code]);
        let [start_of_scan, end_of_image] = [0xDA, 0xD9].map(last_marker);
        if end_of_image <= start_of_scan {
            return Err("it is cut short".into());
        }
        self.size = ImageReader::with_format(self.cursor(), self.format).into_dimensions()?;
        Ok(())
    }

    fn read_webp_headers(&mut self) -> Result<(), Box<dyn std::error::Error>> {
        // The decoder takes an animation that is cut short for a shorter one.
        let declared = self.bytes[4..]
            .first_chunk()
            .map_or(u32::MAX, |&size| u32::from_le_bytes(size));
        if (self.bytes.len() as u64) < u64::from(declared) + 8 {
            return Err("it is cut short".into());
        }
        let mut decoder = image_webp::WebPDecoder::new(Cursor::new(&self.bytes))?;
        self.size = decoder.dimensions();
        self.count = if decoder.is_animated() {
            decoder.num_frames() as usize
        } else {
            1
        };
        self.lossy = decoder.is_lossy();
        Ok(())
    }

    pub fn is_animated(&self) -> bool {
        self.count > 1
    }

    /// Refuses a file that is too large to be frames.
    pub fn check_limits(&self) -> Result<(), String> {
        let (width, height) = self.size;
        if width.max(height) > MAX_FRAME_SIDE || width.min(height) == 0 {
            return Err(format!(
                "it is {width}x{height}; a frame's sides must be 1 to {MAX_FRAME_SIDE} px"
            ));
        }
        self.check_length(self.count)
    }

    /// Refuses an animation of this file's size that has too many frames.
    pub fn check_length(&self, frames: usize) -> Result<(), String> {
        let (width, height) = self.size;
        if frames > MAX_ANIMATED_FRAMES
            || frames as u64 * u64::from(width) * u64::from(height) > MAX_ANIMATED_PIXELS
        {
            return Err(format!(
                "it has {frames} frames of {width}x{height}; an animated file may have {MAX_ANIMATED_FRAMES} frames \
                 and {MAX_ANIMATED_PIXELS} pixels in all. Export it smaller, or as numbered files"
            ));
        }
        Ok(())
    }

    /// Its one picture.
    pub fn still(&self) -> Result<Image, String> {
        if self.is_animated() {
            return Err(format!(
                "it is an animation of {} frames, where one frame belongs; give this file alone as --frames",
                self.count
            ));
        }
        if self.format == ImageFormat::Png {
            return Image::from_png(&self.bytes);
        }
        self.check_limits()?;
        self.decode_upright()
            .map_err(|error| broken(self.format, error))
    }

    fn decode_upright(&self) -> ImageResult<Image> {
        let mut decoder = ImageReader::with_format(self.cursor(), self.format).into_decoder()?;
        let orientation = decoder.orientation()?;
        let mut decoded = DynamicImage::from_decoder(decoder)?;
        decoded.apply_orientation(orientation);
        Ok(to_image(&decoded.into_rgba8()))
    }

    /// The pictures of an animated file, decoded one at a time.
    pub fn pictures(&self) -> Result<impl Iterator<Item = Result<Picture, String>>, String> {
        self.check_limits()?;
        let frames = self.frames().map_err(|error| broken(self.format, error))?;
        Ok(frames.take(self.count).map(|frame| {
            let frame = frame.map_err(|error| broken(self.format, error))?;
            let (numerator, denominator) = frame.delay().numer_denom_ms();
            Ok(Picture {
                image: to_image(frame.buffer()),
                delay: f64::from(numerator) / f64::from(denominator),
            })
        }))
    }

    fn frames(&self) -> ImageResult<Frames<'_>> {
        Ok(match self.format {
            ImageFormat::Gif => GifDecoder::new(self.cursor())?.into_frames(),
            ImageFormat::WebP => WebPDecoder::new(self.cursor())?.into_frames(),
            _ => PngDecoder::new(self.cursor())?.apng()?.into_frames(),
        })
    }
}
