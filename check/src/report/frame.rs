//! The figures of one frame. Pixels are counted from the top left, and y is down.

use schemars::JsonSchema;
use serde::Serialize;

/// One frame of the candidate beside the reference's.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FrameReport {
    /// The frame's index.
    pub index: usize,
    /// The reference's file.
    pub file: String,
    /// Mean absolute RGB error, 0 to 255, where the candidate drew or the reference has ink.
    pub mae: f64,
    /// The same total over the reference's ink alone, so it can pass 255.
    pub mae_reference: f64,
    /// The mean over the whole frame.
    pub mae_frame: f64,
    /// Pixels where the candidate drew or the reference has ink.
    pub union_pixels: u64,
    /// Pixels where the candidate drew.
    pub candidate_pixels: u64,
    /// Pixels where the reference has ink.
    pub reference_pixels: u64,
    /// Pixels where the candidate has ink, by the same rule.
    pub candidate_ink: u64,
    /// What differs once each part's allowed drift is undone; `null` if nothing does.
    pub unexplained: Option<Unexplained>,
    /// Always `null`: only rigc's component search fills it.
    pub components: Option<u32>,
    /// Always `null`, likewise.
    pub unmatched_components: Option<u32>,
    /// The slot with the largest drift, if any has one above 0.
    pub worst_slot: Option<String>,
    /// The largest drift; `null` if no slot has one.
    pub worst_drift: Option<f64>,
    /// Slots that have a drift.
    pub attributed: usize,
    /// Slots that drew a pixel.
    pub drawn: usize,
    /// Every slot that shows an image, by name.
    pub slots: Vec<SlotReport>,
    /// How much each side changed since the frame before, if that was compared too.
    pub change: Option<Change>,
    /// The error that the art alone accounts for, if another atlas was given.
    pub texture_floor: Option<TextureFloor>,
}

/// The pixels of a frame that no allowed move of a part accounts for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Unexplained {
    /// The frame's index.
    pub frame: usize,
    /// How many there are.
    pub pixels: u64,
    /// That over the reference's ink, or over an eighth of the frame if that is less. At most 1.
    pub share: f64,
    /// The box of the largest patch of them: x, y, width and height.
    pub largest_patch: [i32; 4],
}

/// Where one slot is, and where it should be.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SlotReport {
    /// Its name. In a 3D model, the joint that dominates the surface.
    pub slot: String,
    /// All that it draws, whatever covers it.
    pub candidate: Option<Blob>,
    /// `registration`, or `none` if it has no drift.
    pub method: &'static str,
    /// Always `null`: only rigc's component search fills it.
    pub reference: Option<Blob>,
    /// How far its visible pixels are from their place in the reference, in px.
    pub drift: Option<f64>,
    /// Reference minus candidate.
    pub drift_x: Option<f64>,
    /// Reference minus candidate.
    pub drift_y: Option<f64>,
    /// Reference minus candidate, counter-clockwise.
    pub rotation_deg: Option<f64>,
    /// The reference's size over the candidate's.
    pub scale: Option<f64>,
    /// The rows `[a, b, x]` and `[c, d, y]` of the map that best takes its visible pixels to their place in the reference.
    pub affine: Option<[[f64; 3]; 2]>,
    /// The drift's standard error, in px. It is 0 for a part that fits exactly where it is, or where the findings put it.
    pub uncertainty: Option<f64>,
    /// The share of what it draws that the reference bears out at its best place, 0 to 1.
    pub confidence: Option<f64>,
    /// Pixels of it that show.
    pub visible_pixels: f64,
    /// The middle of those, from which the drift is drawn.
    pub visible_centre: Option<[f64; 2]>,
    /// Why it has no drift, in words.
    pub ambiguity: Option<&'static str>,
    /// The same as a code: `not-drawn`, `covered`, `poor-match`, `look-alike`, `hiding` or `featureless`.
    pub blank: Option<&'static str>,
    /// It has no drift because it matches neither where it is nor anywhere near.
    pub misfit: bool,
    /// Always `null`: only rigc's searches fill it.
    pub width_drift: Option<f64>,
    /// Always `null`, likewise.
    pub height_drift: Option<f64>,
    /// Always `null`, likewise.
    pub search_radius: Option<u32>,
    /// Always `null`, likewise.
    pub whole_pixel: Option<[i32; 2]>,
}

/// The pixels that a slot draws.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Blob {
    /// Their middle, weighted by alpha.
    pub cx: f64,
    /// Their middle, weighted by alpha.
    pub cy: f64,
    /// Of their box.
    pub width: usize,
    /// Of their box.
    pub height: usize,
    /// Their total alpha.
    pub pixels: u64,
}

/// How much each side changed since its own frame before.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Change {
    /// That frame's index.
    pub previous: usize,
    /// Candidate pixels in which a channel moved by more than 8.
    pub candidate: u64,
    /// The same for the reference.
    pub reference: u64,
    /// The candidate's mean change over the whole frame.
    pub candidate_mae: f64,
    /// The reference's.
    pub reference_mae: f64,
    /// The candidate's largest change of any channel.
    pub candidate_step: u8,
    /// The reference's.
    pub reference_step: u8,
    /// Whether one moves far more than the other.
    pub verdict: ChangeVerdict,
    /// Whether that is more than rounding, antialiasing or compression could make. Only then does it fail the gate.
    pub firm: bool,
}

/// Whether one side moves far more than the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ChangeVerdict {
    /// Neither does.
    Agrees,
    /// The candidate does.
    Moves,
    /// The reference does.
    Holds,
}

/// The error split into what other texels would remove, and the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextureFloor {
    /// The candidate against itself with the other texels, over the union.
    pub floor: f64,
    /// With the other texels, against the reference.
    pub above_floor: f64,
    /// `floor` over the reference's ink.
    pub floor_reference: f64,
    /// `aboveFloor` over the reference's ink.
    pub above_floor_reference: f64,
}
