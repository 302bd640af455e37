//! The images of `KHR_texture_basisu`.

use basisu::{DecodeFlags, TargetFormat, Transcoder};
use rigfarm_shot::{Alpha, MAX_PAGE_SIDE, Page, PageError};

pub(crate) const MAGIC: &[u8] = b"\xABKTX 20\xBB";

/// A KTX2 image whose header has been read.
pub(crate) struct Ktx2<'a>(Transcoder<'a>);

/// The bytes of the header that give the largest mipmap's length once it is inflated.
const INFLATED_LENGTH: std::ops::Range<usize> = 96..104;

fn undecodable(error: basisu::Error) -> String {
    format!("it is not a whole KTX2 image in ETC1S or UASTC ({error:?})")
}

impl<'a> Ktx2<'a> {
    pub fn open(bytes: &'a [u8]) -> Result<Self, String> {
        let image = Transcoder::new(bytes).map_err(undecodable)?;
        let (width, height) = image.base_dimensions();
        // The transcoder allocates what the header claims. A block of 4 × 4 texels takes at most 16 bytes.
        let blocks = u64::from(width.div_ceil(4)) * u64::from(height.div_ceil(4));
        let claimed = bytes.get(INFLATED_LENGTH).and_then(<[u8]>::first_chunk);
        let claimed = claimed.map_or(0, |length| u64::from_le_bytes(*length));
        if claimed > blocks.saturating_mul(16) {
            return Err(format!(
                "its KTX2 header gives {claimed} bytes to {width} × {height} texels"
            ));
        }
        Ok(Self(image))
    }

    pub fn pixels(&self) -> u64 {
        let (width, height) = self.0.base_dimensions();
        u64::from(width) * u64::from(height)
    }

    /// The largest mipmap.
    pub fn page(&self, alpha: Alpha) -> Result<Page, String> {
        let (width, height) = self.0.base_dimensions();
        if width.max(height) > MAX_PAGE_SIDE {
            return Err(PageError::Size(width, height).to_string());
        }
        let texels = self.0.transcode(0, TargetFormat::Rgba32, DecodeFlags::NONE);
        let texels = texels.map_err(undecodable)?.as_chunks().0.to_vec();
        Page::new(width, height, texels, alpha).map_err(|error| error.to_string())
    }
}
