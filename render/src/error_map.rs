//! Each pixel's error and owner, for the steps that look at pictures.
//!
//! These are drawn on the host whatever the back end. Reading one back from a card should cost about as much.

use crate::job::{Frame, Reference, Score};
use crate::{Cpu, Image, Rect};

/// Bits of an entry that lie below the owner.
pub(crate) const OWNER_SHIFT: u32 = 11;
/// The bit above the delta: red, green and blue total more in the candidate than in the reference.
pub(crate) const LIGHTER: u32 = 1024;

/// A frame held against its reference, pixel by pixel. A *delta* is |Δr| + |Δg| + |Δb|.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ErrorMap {
    /// The pixels that it covers. All else is background in both pictures.
    pub area: Rect,
    /// By rows; read them with [`Self::owner`], [`Self::delta`] and [`Self::is_lighter`].
    pub entries: Vec<u32>,
    /// Its totals.
    pub score: Score,
}

impl ErrorMap {
    /// It is empty unless the frame has the reference's size.
    pub fn new(frame: &Frame, reference: &Reference) -> Self {
        Cpu::default().error_map(frame, reference, false).0
    }

    /// The same with the whole picture, if that has any error.
    pub fn with_picture(frame: &Frame, reference: &Reference) -> (Self, Option<Image>) {
        Cpu::default().error_map(frame, reference, true)
    }

    /// The part that drew last at an entry.
    #[inline]
    pub fn owner(entry: u32) -> Option<usize> {
        (entry as usize >> OWNER_SHIFT).checked_sub(1)
    }

    /// The delta at an entry.
    #[inline]
    pub fn delta(entry: u32) -> u32 {
        entry & (LIGHTER - 1)
    }

    /// Whether the candidate is lighter than the reference at an entry.
    #[inline]
    pub fn is_lighter(entry: u32) -> bool {
        entry & LIGHTER != 0
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::oracle::fine;
    use crate::rules::layer::Tags;
    use crate::self_test::SceneSpec;
    use crate::{Backend, Oracle};

    #[test]
    fn every_level_gives_the_oracles_owners_and_errors() {
        for seed in 0..12 {
            let spec = SceneSpec {
                seed,
                solid: seed % 3 == 0,
                ..SceneSpec::default()
            };
            let frames = spec.frames().unwrap();
            let frame = &frames[0];
            let wanted = Oracle.draw(&frames[1..2]).unwrap().remove(0);
            let reference = Reference::new(&wanted, frame.background);
            let sprites = &mut frame.sprites.iter();
            let layer = fine::draw(sprites, frame.rect, frame.background, Tags::Parts);
            for cpu in Cpu::every_level() {
                let (map, picture) = cpu.error_map(frame, &reference, true);
                let mut total = 0;
                for (at, (x, y)) in frame.rect.pixels().enumerate() {
                    let own = &layer.color[at].map(u32::from)[..3];
                    let theirs = &wanted.pixels()[at].map(u32::from)[..3];
                    let delta: u32 = own.iter().zip(theirs).map(|(a, b)| a.abs_diff(*b)).sum();
                    let is_lighter = own.iter().sum::<u32>() > theirs.iter().sum();
                    let owner = (layer.tag[at] as usize).checked_sub(1);
                    let entry = match map.area.contains(x, y) {
                        true => map.entries[map.area.index(x, y)],
                        false => 0,
                    };
                    assert_eq!(ErrorMap::owner(entry), owner);
                    assert_eq!(ErrorMap::delta(entry), delta);
                    assert_eq!(ErrorMap::is_lighter(entry), is_lighter);
                    total += u64::from(delta);
                }
                assert_eq!(map.score.frame_delta, total);
                assert_eq!(picture.unwrap().pixels(), layer.color);
            }
        }
    }
}
