//! Telling a missing clip, or a wrong outline, by the wrong pixels that are right without a run of the draw order.
//!
//! These few small pictures are drawn on the CPU whatever the back end, as those of an antialiased reference are.

use std::collections::BTreeSet;
use std::ops::Range;

use rigfarm_render::{Cpu, Frame, Rect, Rgba};

use super::board::Board;
use super::standing::Sight;
use crate::measure::sharpen::delta;

/// Moments that are looked at, at most.
const MOST_MOMENTS: usize = 3;
/// Ends of a run that are tried, at most: each is a picture.
const MOST_ENDS: usize = 128;
/// A pixel is wrong from this delta on, 16 levels a channel, and cured if this part of it is left.
const WRONG: u32 = 48;
const CURED: u32 = 4;
/// The share of the wrong pixels that must be cured. A part that is out of place gives up to a half.
const CONVINCING: f64 = 0.8;
/// This share shows that a part has another outline. Where something is missing on top of it, next to none are cured.
const OVERREACH: f64 = 0.15;

/// The slots that a clip should cut.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Unclipped {
    /// The rearmost and the frontmost that show too much.
    pub first: usize,
    pub last: usize,
}

/// The stained part of one frame.
struct Stained {
    frame: Frame,
    /// For each wrong pixel: its index, the reference's colour, and its delta.
    wrong: Vec<(usize, Rgba, u32)>,
}

/// The parts that plainly reach over what the reference shows, in the hottest moments of a board.
pub(super) fn overreaching(board: &Board<'_>) -> BTreeSet<usize> {
    let hottest = board.hottest_first().into_iter().take(MOST_MOMENTS);
    let mut parts = BTreeSet::new();
    for stained in hottest.filter_map(|standing| Stained::new(&standing.sights[0])) {
        let least = OVERREACH * stained.wrong.len() as f64;
        let sprites = stained.frame.sprites.iter().enumerate();
        let near = sprites.filter(|(_, sprite)| sprite.bounds().touches(stained.frame.rect()));
        for (at, sprite) in near.take(MOST_ENDS) {
            if stained.cured_without(&(at..at + 1)) as f64 >= least {
                parts.insert(sprite.part());
            }
        }
    }
    parts
}

/// The run of slots without which what is wrong on a board is right, if there is one.
pub(super) fn unclipped(board: &Board<'_>) -> Option<Unclipped> {
    let flat = board
        .hottest_first()
        .into_iter()
        .filter(|one| one.is_flat());
    let stained = flat.filter_map(|standing| Stained::new(&standing.sights[0]));
    let mut found = None;
    let mut wrong = 0;
    let mut cured = 0;
    for stained in stained.take(MOST_MOMENTS) {
        let run = stained.best_run();
        wrong += stained.wrong.len();
        cured += stained.cured_without(&run);
        if (cured as f64) < CONVINCING * wrong as f64 {
            return None;
        }
        let sprites = &stained.frame.sprites[run];
        found.get_or_insert(Unclipped {
            first: sprites.first()?.part(),
            last: sprites.last()?.part(),
        });
    }
    found
}

impl Stained {
    /// `None` if no pixel is plainly wrong.
    fn new(sight: &Sight) -> Option<Self> {
        let plain = sight.stains().iter().filter(|stain| stain.is_plain());
        let boxes = Vec::from_iter(plain.map(|stain| stain.bounds));
        let area = boxes.iter().copied().reduce(Rect::join)?;
        let frame = sight.frame.zoomed(area, 1)?;
        let picture = Cpu::default().picture(&frame);
        let mut wrong = Vec::new();
        for (x, y) in boxes.into_iter().flat_map(Rect::pixels) {
            let at = area.index(x, y);
            let wanted = sight.reference.pixel(x, y);
            let error = delta(picture.pixels()[at], wanted);
            wrong.extend((error >= WRONG).then_some((at, wanted, error)));
        }
        (!wrong.is_empty()).then_some(Self { frame, wrong })
    }

    fn cured_without(&self, run: &Range<usize>) -> usize {
        let mut sprites = self.frame.sprites.clone();
        sprites.drain(run.clone());
        let picture = Cpu::default().picture(&self.frame.with_sprites(sprites));
        let wrong = self.wrong.iter();
        wrong
            .filter(|&&(at, wanted, error)| CURED * delta(picture.pixels()[at], wanted) < error)
            .count()
    }

    /// Each end in turn goes to where most is cured. Of equal runs, the shortest wins.
    fn best_run(&self) -> Range<usize> {
        let count = self.frame.sprites.len();
        let stride = count.div_ceil(MOST_ENDS).max(1);
        let best = |runs: Vec<Range<usize>>| {
            let best = runs.into_iter().max_by_key(|run| self.cured_without(run));
            best.unwrap_or_default()
        };
        let starts = |end: usize| (0..end).step_by(stride).map(|start| start..end).collect();
        let start = best(starts(count)).start;
        let ends = (start + 1..=count).rev().step_by(stride);
        let end = best(ends.map(|end| start..end).collect()).end;
        best(starts(end))
    }
}
