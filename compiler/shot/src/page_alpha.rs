//! Telling straight alpha from premultiplied, by a page's texels.

use crate::{Alpha, Page};

impl Page {
    /// Whether its texels show that the image was not stored with the `alpha` that it was decoded as.
    pub fn contradicts(&self, alpha: Alpha) -> bool {
        if alpha == Alpha::Straight {
            looks_premultiplied(self.texels())
        } else {
            looks_straight(self.texels())
        }
    }
}

/// Texels needed before anything is concluded from them.
const EVIDENCE: usize = 16;

fn brightest([red, green, blue, _]: [u8; 4]) -> u32 {
    red.max(green).max(blue).into()
}

/// Of a page that was taken as straight and multiplied: whether its colour was already nowhere above its alpha, even in
/// faint texels that have some. Straight art is as bright at a soft edge as inside it.
fn looks_premultiplied(texels: &[[u8; 4]]) -> bool {
    let is_within =
        |texel: &[u8; 4]| brightest(*texel) <= (u32::from(texel[3]).pow(2) + 127) / 255 + 1;
    let is_faint = |texel: &&[u8; 4]| (16..=64).contains(&texel[3]) && brightest(**texel) > 0;
    texels.iter().all(is_within) && texels.iter().filter(is_faint).nth(EVIDENCE).is_some()
}

/// Of a page taken as premultiplied: whether a tenth of its translucent texels are brighter than their alpha allows.
fn looks_straight(texels: &[[u8; 4]]) -> bool {
    let mut translucent = 0;
    let mut too_bright = 0;
    for &texel in texels.iter().filter(|texel| (1..255).contains(&texel[3])) {
        translucent += 1;
        too_bright += usize::from(brightest(texel) > u32::from(texel[3]) + 8);
    }
    too_bright > EVIDENCE.max(translucent / 10)
}
