//! Whether the parts bear out a delay that the pixels suggest.
//!
//! A large part that is misplaced can outweigh all the rest. If it turns or slides steadily it looks late, but the delay
//! then spoils parts that were right. If it only flashes, a delay can gain by hiding it.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_render::{Frame, Reference, Sprite};
use rigfarm_shot::Scene;

use crate::lockstep::{Port, together};
use crate::track::fits;

/// A part fits worse if its mean loss is this many times as great...
const PLAINLY: f64 = 2.0;
/// ...and over this, which is about two levels.
const LEAST_LOSS: f64 = 0.05;
/// One that shows in fewer frames than this may have been right by chance.
const LEAST_FRAMES: usize = 3;
/// A true delay seldom spoils a part, while a false one mends all that hang from the bone at fault. So one that is spoilt
/// answers this many that are mended.
const ANSWERS: usize = 3;
/// A delay that mends no part may not take this share of their loss out of sight.
const MOST_HIDDEN: f64 = 0.25;

/// One part, summed over the frames in which it shows plainly.
#[derive(Clone, Copy, Default)]
struct Tally {
    loss: f64,
    pixels: f64,
    frames: usize,
}

impl Tally {
    /// False unless both show.
    fn is_worse_than(self, other: Self) -> bool {
        let bar = || LEAST_LOSS.max(PLAINLY * other.loss / other.pixels);
        other.pixels > 0.0 && self.loss > bar() * self.pixels
    }

    /// The loss of the pixels that no longer show in another.
    fn hidden_in(self, other: Self) -> f64 {
        self.loss * (1.0 - other.pixels / self.pixels).max(0.0)
    }
}

/// The two lists of frames pair with the same references.
pub(crate) async fn parts_refute_delay(
    on_time: &[Frame],
    delayed: &[Frame],
    references: &[Reference],
    scene: &Scene,
    port: &Port,
) -> bool {
    let sides = [on_time, delayed].map(|frames| tallies(frames, references, scene, port));
    let sides = together(sides.into_iter()).await;
    let mut spoilt = 0;
    let mut mended = 0;
    let mut hidden = 0.0;
    let changed = changed_parts(on_time, delayed);
    // A part that stands still fits better or worse only as its neighbours do.
    for (part, &before) in sides[0].iter().filter(|one| changed.contains(one.0)) {
        let after = sides[1].get(part).copied().unwrap_or_default();
        spoilt += usize::from(before.frames >= LEAST_FRAMES && after.is_worse_than(before));
        mended += usize::from(before.is_worse_than(after));
        hidden += before.hidden_in(after);
    }
    let loss: f64 = sides[0].values().map(|tally| tally.loss).sum();
    match mended {
        0 => spoilt > 0 || hidden > MOST_HIDDEN * loss,
        _ => ANSWERS * spoilt >= mended,
    }
}

/// Those that the delay draws otherwise in some frame.
fn changed_parts(on_time: &[Frame], delayed: &[Frame]) -> BTreeSet<usize> {
    let changed = on_time.iter().zip(delayed).flat_map(|(before, after)| {
        let is_gone = |old: &&Sprite| !after.sprites.iter().any(|new| new.draws_as(old));
        before.sprites.iter().filter(is_gone)
    });
    changed.map(Sprite::part).collect()
}

/// By part.
async fn tallies(
    frames: &[Frame],
    references: &[Reference],
    scene: &Scene,
    port: &Port,
) -> BTreeMap<usize, Tally> {
    let pairs = frames.iter().zip(references);
    let all = together(pairs.map(|(frame, reference)| fits(frame, reference, scene, port))).await;
    let mut tallies = BTreeMap::<usize, Tally>::new();
    for (part, fit) in all.into_iter().flatten() {
        let tally = tallies.entry(part).or_default();
        tally.loss += fit.total_loss();
        tally.pixels += fit.visible;
        tally.frames += 1;
    }
    tallies
}
