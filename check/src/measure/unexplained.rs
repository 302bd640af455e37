//! What the candidate leaves unexplained in a reference frame, once each part's allowed drift is undone.
//!
//! This is worked out from pixels, so a fault that the solver cannot name still counts. The few pictures that
//! it needs are drawn on the CPU whatever the back end, as they are for an antialiased reference.

use rigfarm_render::{BACKGROUND_TOLERANCE, Frame, Image, Rect, Rgba};

use super::FrameJob;
use super::envelope::{Envelopes, Tolerance, differ_by_over, disputed, with_envelopes};
use super::patches::{LEAST_PATCH_PX, Patch, patches};
use super::sharpen::samples_a_side;
use crate::report::Unexplained;
use crate::track::Tracked;

/// The shift that is forgiven beside what the tracker undid, in px: an edge may round either way.
const ROUNDING_PX: usize = 1;
/// Background kept around both pictures, in px, so that their edges blur as the middle does.
const MARGIN_PX: i32 = 3;
/// Noise alone can make a part match a look-alike best, if it shows fewer pixels than this.
const LOOK_ALIKE_PX: f64 = 64.0;
/// Or match nothing, if it shows fewer than this. In lossy frames that can happen to a pale part of any size.
const MISFIT_PX: f64 = 256.0;
/// The unexplained pixels that bear out the tracker against such a part: at least so many, and this share of it.
const LEAST_PROOF_PX: f64 = 3.0;
const LEAST_PROOF_SHARE: f64 = 0.1;
/// Ink counts up to this part of the frame, so that a backdrop does not make a lost figure small.
const MOST_INK: f64 = 1.0 / 8.0;

/// One frame of the candidate held against all of its reference.
#[derive(Clone, Copy, Debug)]
pub(super) struct Coverage {
    /// Pixels where the candidate plainly shows, by the rule for the reference's ink.
    pub candidate_ink: u64,
    pub unexplained: Option<Unexplained>,
}

/// The pixels of a reference that none of the candidate's pictures so far explains.
struct Residual {
    area: Rect,
    /// The shift that is forgiven, in px.
    reach: usize,
    tolerance: Tolerance,
    reference: Envelopes,
    /// For each pixel of the area, by rows.
    flags: Vec<bool>,
    patches: Vec<Patch>,
}

/// Measures a frame whose `picture` differs from its reference, whose ink is `ink` px. `parts` is empty if it is too small to track.
///
/// The tracker's word against a small or pale part is withdrawn if the reference is explained with that part unmoved.
pub(super) fn coverage(
    job: &FrameJob,
    picture: &Image,
    parts: &mut [Tracked],
    ink: u64,
) -> Coverage {
    let undone = with_drift_undone(job, parts);
    let drawn = job
        .frame
        .bounds()
        .join(undone.bounds())
        .join(job.reference.bounds());
    let area = drawn.grown(MARGIN_PX).meet(job.frame.rect());
    let own = job.unlabelled(picture.cropped(area), area);
    let wanted = job.reference.pixels(area);
    let candidate_ink = ink_pixels(own.pixels(), &wanted, job.reference.background());
    let untracked_drift = if parts.is_empty() {
        job.allowed_drift.ceil() as usize
    } else {
        0
    };
    let reach = untracked_drift
        .min(area.width().max(area.height()))
        .max(ROUNDING_PX);
    let tolerance = if job.is_lossy {
        Tolerance::LOSSY
    } else {
        Tolerance::LOSSLESS
    };
    let area = disputed([own.pixels(), &wanted], area, reach, tolerance);
    let mut picture = job.unlabelled(picture.cropped(area), area);
    let mut residual = Residual::new(&job.reference.pixels(area), area, reach, tolerance);
    residual.explain_by(&picture);
    let mut suspects = Vec::from_iter(parts.iter_mut().filter(|part| is_suspect(part, job)));

    // A pixel is explained if any picture explains it, so each of the others is drawn only where a doubt is left.
    for samples in [1].into_iter().chain(samples_a_side(job.frame.rect())) {
        let window = residual.doubts(&suspects);
        if let Some(redrawn) = job.picture(&undone, samples, window) {
            picture.paste(&redrawn, window.left - area.left, window.top - area.top);
            residual.explain_by(&picture);
        }
    }
    suspects
        .iter_mut()
        .filter(|part| !residual.bears_out(part))
        .for_each(|part| part.withdraw());
    // Small, detailed art stays within the envelopes of other such art.
    let both = [&job.wrong_looks, &residual.patches].into_iter();
    let both = both.filter_map(|patches| summed(patches, job, ink));
    Coverage {
        candidate_ink,
        unexplained: both.max_by_key(|unexplained| unexplained.pixels),
    }
}

impl Residual {
    fn new(reference: &[Rgba], area: Rect, reach: usize, tolerance: Tolerance) -> Self {
        let reference = Envelopes::new(reference, area.width(), reach);
        Self {
            area,
            reach,
            tolerance,
            reference,
            flags: vec![true; area.area()],
            patches: Vec::new(),
        }
    }

    fn explain_by(&mut self, picture: &Image) {
        let candidate = Envelopes::new(picture.pixels(), self.area.width(), self.reach);
        self.reference
            .clear_agreements(&candidate, self.tolerance, &mut self.flags);
        self.patches = patches(&self.flags, self.area, LEAST_PATCH_PX);
    }

    /// Holds the patches, the suspects that are borne out, and the pixels that their envelopes reach. It may be empty.
    fn doubts(&self, suspects: &[&mut Tracked]) -> Rect {
        let of_suspects = suspects
            .iter()
            .filter(|part| self.bears_out(part))
            .flat_map(|part| places(part));
        let of_patches = self.patches.iter().map(|patch| patch.bounds);
        with_envelopes(of_patches.chain(of_suspects), self.reach).meet(self.area)
    }

    /// Whether enough is left at a part's places.
    fn bears_out(&self, part: &Tracked) -> bool {
        let pixels = places(part).flat_map(|place| place.meet(self.area).pixels());
        let proof = pixels
            .filter(|&(x, y)| self.flags[self.area.index(x, y)])
            .count();
        proof as f64 >= LEAST_PROOF_PX.max(LEAST_PROOF_SHARE * part.visible)
    }
}

/// Where the tracker found a part, and where the candidate has it.
fn places(part: &Tracked) -> impl Iterator<Item = Rect> {
    part.sprites
        .iter()
        .map(|sprite| sprite.bounds())
        .chain([part.footprint.ink])
}

/// A part that would fail the gate on evidence that noise could have made.
fn is_suspect(part: &Tracked, job: &FrameJob) -> bool {
    let is_far = part.is_alone
        && part
            .motion
            .is_ok_and(|motion| motion.drift.length() > job.allowed_drift);
    (is_far && part.visible < LOOK_ALIKE_PX)
        || (part.misfit && (part.visible < MISFIT_PX || job.is_lossy))
}

/// Each part where the tracker found it, or as far towards there as it is allowed to go. Suspects stay where they are.
fn with_drift_undone(job: &FrameJob, parts: &[Tracked]) -> Frame {
    let mut sprites = job.frame.sprites.clone();
    for (at, sprite) in sprites.iter_mut().enumerate() {
        // A flat frame has an entry for each sprite, and a solid one for each part.
        let own = parts
            .get(at)
            .into_iter()
            .chain(parts)
            .find(|tracked| tracked.part == sprite.part());
        let trusted = own.filter(|part| !is_suspect(part, job));
        if let Some(moved) = trusted.and_then(|part| part.moved_at_most(sprite, job.allowed_drift))
        {
            *sprite = moved;
        }
    }
    job.frame.with_sprites(sprites)
}

/// Art at the very edge of being ink counts only if the reference has it as ink too, or plainly lacks it.
fn ink_pixels(candidate: &[Rgba], reference: &[Rgba], background: Rgba) -> u64 {
    let stands_out = |colour, from| differ_by_over(colour, from, BACKGROUND_TOLERANCE);
    let is_ink = |(&own, &theirs): (&Rgba, &Rgba)| {
        stands_out(own, background) && (stands_out(theirs, background) || stands_out(own, theirs))
    };
    candidate
        .iter()
        .zip(reference)
        .map(is_ink)
        .map(u64::from)
        .sum()
}

fn summed(patches: &[Patch], job: &FrameJob, ink: u64) -> Option<Unexplained> {
    let Rect {
        left,
        top,
        right,
        bottom,
    } = patches.iter().max_by_key(|patch| patch.pixels)?.bounds;
    let pixels: u64 = patches.iter().map(|patch| patch.pixels as u64).sum();
    let counted_ink = (ink as f64).min(MOST_INK * job.frame.rect().area() as f64);
    let share = (pixels as f64 / counted_ink).min(1.0);
    Some(Unexplained {
        frame: job.index,
        pixels,
        share,
        largest_patch: [left, top, right - left, bottom - top],
    })
}
