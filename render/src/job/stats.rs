//! Whole-frame comparisons: the quick score, and the full stats pass.
//!
//! A pixel's *delta* is |Δr| + |Δg| + |Δb|: three times its share of a mean absolute error.

use super::{Frame, Reference};
use crate::{Rect, RenderError};

/// Draw a frame and total its error against a reference of the same size and background.
#[derive(Clone, Copy, Debug)]
pub struct ScoreJob<'a> {
    /// The candidate.
    pub frame: &'a Frame,
    /// What it should look like.
    pub reference: &'a Reference,
}

impl ScoreJob<'_> {
    pub(crate) fn validate(&self) -> Result<(), RenderError> {
        let frame = self.frame;
        let reference = self.reference;
        if frame.rect == reference.rect() && frame.background[..3] == reference.background()[..3] {
            return Ok(());
        }
        Err(RenderError::BadRequest(
            "a frame and its reference must have one size and one background".into(),
        ))
    }
}

/// The sums behind the mean absolute errors. The *union* is where the candidate drew or the reference has ink.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Total delta over the union.
    pub union_delta: u64,
    /// Total delta over the whole frame.
    pub frame_delta: u64,
    /// Pixels in the union.
    pub union_pixels: u64,
    /// Pixels where the candidate drew with any alpha.
    pub candidate_pixels: u64,
    /// Pixels where the reference has ink.
    pub reference_pixels: u64,
}

impl Score {
    /// The union MAE, 0 to 255; 0 if both sides are blank.
    pub fn mae(&self) -> f64 {
        if self.union_pixels == 0 {
            0.0
        } else {
            self.union_delta as f64 / 3.0 / self.union_pixels as f64
        }
    }

    #[inline]
    pub(crate) fn add_pixel(&mut self, delta: u32, drawn: bool, ink: bool) {
        self.frame_delta += u64::from(delta);
        self.union_delta += if drawn || ink { u64::from(delta) } else { 0 };
        self.union_pixels += u64::from(drawn || ink);
        self.candidate_pixels += u64::from(drawn);
        self.reference_pixels += u64::from(ink);
    }

    /// The score of a frame that differs from the blank one by these amounts of union delta, frame delta, union
    /// pixels and candidate pixels.
    pub(crate) fn changed_by(
        self,
        [union_delta, frame_delta, union_pixels, candidate_pixels]: [i64; 4],
    ) -> Self {
        Self {
            union_delta: self.union_delta.wrapping_add_signed(union_delta),
            frame_delta: self.frame_delta.wrapping_add_signed(frame_delta),
            union_pixels: self.union_pixels.wrapping_add_signed(union_pixels),
            candidate_pixels: self.candidate_pixels.wrapping_add_signed(candidate_pixels),
            ..self
        }
    }
}

/// Draw a frame and take every whole-frame sum against a reference, and against a second frame if there is one.
#[derive(Clone, Copy, Debug)]
pub struct StatsJob<'a> {
    /// The candidate and its reference.
    pub pair: ScoreJob<'a>,
    /// Another frame of the same size: the one before, or the same pose with other textures.
    pub other: Option<&'a Frame>,
    /// Pixels that differ from the background by more than this count towards [`FrameStats::columns`] and rows.
    pub edge_level: u8,
    /// Pixels that no sum includes, such as a tile's label.
    pub hole: Rect,
    /// The candidate counts as drawn where it has ink, as the reference does, rather than where it has alpha.
    pub drawn_is_ink: bool,
}

impl<'a> StatsJob<'a> {
    /// The plain stats pass: no second frame or hole.
    pub fn new(frame: &'a Frame, reference: &'a Reference) -> Self {
        Self {
            pair: ScoreJob { frame, reference },
            other: None,
            edge_level: super::BACKGROUND_TOLERANCE,
            hole: Rect::default(),
            drawn_is_ink: false,
        }
    }

    pub(crate) fn validate(&self) -> Result<(), RenderError> {
        self.pair.validate()?;
        self.other
            .map_or(Ok(()), |frame| ScoreJob { frame, ..self.pair }.validate())
    }

    /// The part of the frame where any of the pictures may differ from the background. Nothing is skinned for it.
    pub(crate) fn area(&self) -> Rect {
        let frames = self.other.into_iter().chain([self.pair.frame]);
        frames
            .map(Frame::loose_bounds)
            .fold(self.pair.reference.bounds(), Rect::join)
    }

    /// All zero, with lists of the right length.
    pub(crate) fn empty_result(&self) -> FrameStats {
        let area = self.area();
        FrameStats {
            area,
            columns: vec![0; area.width()],
            rows: vec![0; area.height()],
            ..FrameStats::default()
        }
    }
}

/// Total delta between two pictures, over three sets of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Pairing {
    /// Over the union of the candidate and the reference.
    pub union: u64,
    /// Over the reference's ink.
    pub ink: u64,
    /// Over the whole frame.
    pub frame: u64,
}

/// What a [`StatsJob`] found.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct FrameStats {
    /// The candidate against the reference.
    pub score: Score,
    /// Their total delta over the reference's ink.
    pub ink_delta: u64,
    /// The candidate against the other frame.
    pub to_other: Pairing,
    /// The other frame against the reference.
    pub other_to_reference: Pairing,
    /// Pixels where a channel differs from the other frame's by more than the background tolerance.
    pub changed_pixels: u64,
    /// The largest channel difference from the other frame.
    pub largest_change: u8,
    /// The pixels that the lists below cover. All else is background in every picture.
    pub area: Rect,
    /// For each column, the total of the candidate's differences from the background that pass the edge level.
    pub columns: Vec<u32>,
    /// The same for each row.
    pub rows: Vec<u32>,
}
