//! The figures of one set of frames. A "worst" frame is −1, and its slot `null`, if all are 0.

use rigfarm_render::{View, Viewport};
use schemars::JsonSchema;
use serde::Serialize;

use super::{Change, DeclaredBox, FrameReport, Framing, FramingKind, TextureFloor, Unexplained};

/// One animation at one rate. With `compared` 0, its zeros are no score.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SetReport {
    /// The set's name.
    pub dir: String,
    /// The animation that the frames show.
    pub animation: Option<String>,
    /// The one that was played.
    pub candidate_animation: Option<String>,
    /// Frames a second.
    pub fps: f64,
    /// The direction that both are seen from.
    pub view: View,
    /// Frames on disk.
    pub reference_frames: usize,
    /// Frames that cover the reference's animation, on disk or not.
    pub reference_length: usize,
    /// Frames that the candidate's animation has.
    pub candidate_frames: usize,
    /// Frames that were compared: all that are on disk, or 0 if the candidate lacks the animation.
    pub compared: usize,
    /// The mean of the frames' `mae`.
    pub mean_mae: f64,
    /// The mean of their `maeReference`.
    pub mean_mae_reference: f64,
    /// The mean of candidate pixels over reference pixels.
    pub drawn_ratio: f64,
    /// The candidate's ink over the reference's, on all frames. Above 1.5 is overdraw.
    pub ink_ratio: f64,
    /// The frame with the largest share unexplained; `null` if all is explained.
    pub unexplained: Option<Unexplained>,
    /// The mean of their `maeFrame`.
    pub mean_mae_frame: f64,
    /// The mean of their texture floors.
    pub texture_floor: Option<TextureFloor>,
    /// The largest `mae`.
    pub worst_mae: f64,
    /// Its frame.
    pub worst_mae_frame: i64,
    /// The largest drift, in px.
    pub worst_drift: f64,
    /// Its frame.
    pub worst_drift_frame: i64,
    /// Its slot.
    pub worst_drift_slot: Option<String>,
    /// Frames in which no slot has a drift.
    pub frames_without_drift: usize,
    /// Seconds by which the candidate is late; 0 unless that explains much of the error. Frames still pair by index.
    pub time_offset: f64,
    /// Frames that have a `change`.
    pub change_pairs: usize,
    /// Those where one side moves far more than the other.
    pub change_disagreements: usize,
    /// The one of those with the widest gap.
    pub worst_change_frame: i64,
    /// The error by limb.
    pub chains: Vec<ChainReport>,
    /// The total error over the reference's ink.
    pub chain_denominator: f64,
    /// The part of that which is near no limb.
    pub unattributed_error: f64,
    /// Each compared frame.
    pub frames: Vec<FrameReport>,
    /// The box that it was measured in.
    pub viewport: Option<Viewport>,
    /// Where that came from.
    pub framing: Option<FramingKind>,
    /// The fit that is left in it.
    pub framing_fit: Option<Framing>,
    /// The test of the declared box.
    pub declared_box: Option<DeclaredBox>,
    /// The contact sheet, if it shows frames that are not on disk.
    pub sheet: Option<SheetReport>,
    /// Whether such a sheet is there but could not be read as one.
    pub sheet_refused: bool,
    /// What was assumed, or left out.
    pub notes: Vec<String>,
}

/// One limb's part in a set's error.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct ChainReport {
    /// The chain's name.
    pub chain: String,
    /// Slots that it has.
    pub slots: usize,
    /// Those that ever drew.
    pub drew_slots: usize,
    /// The largest drift, in px.
    pub worst_drift: f64,
    /// Its slot.
    pub worst_drift_slot: Option<String>,
    /// Its frame.
    pub worst_drift_frame: i64,
    /// The mean drift.
    pub mean_drift: f64,
    /// Drifts that were averaged.
    pub drift_samples: usize,
    /// Frames that they came from.
    pub drift_frames: usize,
    /// The total error on the reference's ink that is nearest to it.
    pub error: f64,
    /// Pixels of that ink.
    pub reference_pixels: u64,
    /// The one over the other.
    pub mae: f64,
    /// Its error over the set's `chainDenominator`.
    pub mae_share: f64,
}

/// The candidate against a contact sheet.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct SheetReport {
    /// The sheet's file.
    pub file: String,
    /// Tiles in a row.
    pub columns: usize,
    /// In pixels.
    pub tile_width: u32,
    /// In pixels.
    pub tile_height: u32,
    /// Tile pixels for each frame pixel.
    pub tile_scale: f64,
    /// Tiles in the sheet.
    pub tiles: usize,
    /// Those that were compared, which is all.
    pub compared: usize,
    /// The mean of the tiles' `mae`.
    pub mean_mae: f64,
    /// The same over the reference's ink.
    pub mean_mae_reference: f64,
    /// The largest `mae`.
    pub worst_mae: f64,
    /// Its tile.
    pub worst_tile: i64,
    /// Up to eight tiles, worst first.
    pub worst: Vec<TileReport>,
    /// The tile with the largest drift, if tiles are large enough to have any.
    pub worst_drift: Option<TileReport>,
    /// The tile with the largest share unexplained, in its own pixels; `null` if all is explained.
    pub unexplained: Option<Unexplained>,
    /// Tiles where one side moves far more than the other.
    pub change_disagreements: Vec<TileReport>,
}

/// One tile of a sheet.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TileReport {
    /// The frame that it shows.
    pub index: usize,
    /// Its union MAE.
    pub mae: f64,
    /// Its largest drift, in pixels of a full frame.
    pub worst_drift: Option<f64>,
    /// The slot with that drift.
    pub worst_slot: Option<String>,
    /// How much each side changed since the tile before.
    pub change: Option<Change>,
}
