//! Texture pages, decoded and premultiplied once.

use std::io::Cursor;

use image::ImageReader;

/// The longest side of a page, in texels.
pub const MAX_PAGE_SIDE: u32 = 8192;

/// How an image stores colour where it is not opaque.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Alpha {
    /// Colour is independent of alpha.
    Straight,
    /// Colour is already multiplied by alpha.
    Premultiplied,
    /// Alpha means nothing: every texel is opaque.
    Ignored,
}

/// Why an image cannot be a page.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum PageError {
    /// The bytes are not a whole PNG, JPEG or WebP image.
    #[error("not a readable PNG, JPEG or WebP image: {0}")]
    Undecodable(String),
    /// A side is 0 or over [`MAX_PAGE_SIDE`], or the texels given do not fill the size.
    #[error(
        "the image is {0}x{1}; each side must be 1 to {MAX_PAGE_SIDE}, with one texel a position"
    )]
    Size(u32, u32),
}

/// A texture: premultiplied RGBA8, by rows from the top.
#[derive(Clone, PartialEq, Eq)]
pub struct Page {
    width: u32,
    height: u32,
    texels: Vec<[u8; 4]>,
    digest: [u8; 32],
}

impl Page {
    /// Makes a page from decoded texels.
    pub fn new(
        width: u32,
        height: u32,
        mut texels: Vec<[u8; 4]>,
        alpha: Alpha,
    ) -> Result<Self, PageError> {
        check_size(width, height)?;
        if texels.len() != width as usize * height as usize {
            return Err(PageError::Size(width, height));
        }
        match alpha {
            Alpha::Straight => texels.iter_mut().for_each(premultiply),
            Alpha::Premultiplied => {}
            Alpha::Ignored => texels.iter_mut().for_each(|texel| texel[3] = 255),
        }
        let digest = blake3::Hasher::new()
            .update(&width.to_le_bytes())
            .update(texels.as_flattened())
            .finalize()
            .into();
        Ok(Self {
            width,
            height,
            texels,
            digest,
        })
    }

    /// Decodes a PNG, JPEG or WebP file of any colour type. The size is checked before any texel is stored.
    pub fn decode(bytes: &[u8], alpha: Alpha) -> Result<Self, PageError> {
        let undecodable = |error: &dyn std::fmt::Display| PageError::Undecodable(error.to_string());
        let reader = || {
            ImageReader::new(Cursor::new(bytes))
                .with_guessed_format()
                .map_err(|error| undecodable(&error))
        };
        let (width, height) = reader()?
            .into_dimensions()
            .map_err(|error| undecodable(&error))?;
        check_size(width, height)?;
        let image = reader()?
            .decode()
            .map_err(|error| undecodable(&error))?
            .into_rgba8();
        Self::new(width, height, image.as_chunks().0.to_vec(), alpha)
    }

    /// How many pixels an image file's header declares; 0 if it has no header, and so cannot be decoded.
    pub fn declared_pixels(bytes: &[u8]) -> u64 {
        let reader = ImageReader::new(Cursor::new(bytes))
            .with_guessed_format()
            .ok();
        let size = reader.and_then(|reader| reader.into_dimensions().ok());
        size.map_or(0, |(width, height)| u64::from(width) * u64::from(height))
    }

    /// One opaque white texel, for meshes that have only a colour.
    pub fn white() -> Self {
        Self {
            width: 1,
            height: 1,
            texels: vec![[255; 4]],
            digest: [255; 32],
        }
    }

    /// Texels in a row.
    pub fn width(&self) -> u32 {
        self.width
    }

    /// Rows.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// Premultiplied RGBA8, by rows from the top.
    pub fn texels(&self) -> &[[u8; 4]] {
        &self.texels
    }

    /// A hash of the size and texels: equal pages are stored once.
    pub fn digest(&self) -> &[u8; 32] {
        &self.digest
    }
}

impl std::fmt::Debug for Page {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "Page({}x{})", self.width, self.height)
    }
}

fn check_size(width: u32, height: u32) -> Result<(), PageError> {
    let fits = |side| (1..=MAX_PAGE_SIDE).contains(&side);
    if fits(width) && fits(height) {
        Ok(())
    } else {
        Err(PageError::Size(width, height))
    }
}

fn premultiply(texel: &mut [u8; 4]) {
    let alpha = u16::from(texel[3]);
    for channel in &mut texel[..3] {
        *channel = ((u16::from(*channel) * alpha + 127) / 255) as u8;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn straight_and_premultiplied_forms_of_one_image_are_one_page() {
        let straight = Page::new(1, 1, vec![[200, 100, 0, 128]], Alpha::Straight).unwrap();
        let premultiplied = Page::new(1, 1, vec![[100, 50, 0, 128]], Alpha::Premultiplied).unwrap();
        assert_eq!(straight, premultiplied);
    }

    #[test]
    fn bad_sizes_and_bytes_are_refused() {
        assert!(matches!(
            Page::new(2, 1, vec![[0; 4]], Alpha::Straight),
            Err(PageError::Size(2, 1))
        ));
        assert!(matches!(
            Page::new(0, 0, vec![], Alpha::Straight),
            Err(PageError::Size(0, 0))
        ));
        assert!(matches!(
            Page::decode(b"\x89PNG\r\n\x1a\n", Alpha::Straight),
            Err(PageError::Undecodable(_))
        ));
    }
}
