//! The result of a check. Its JSON has rigc's fields under rigc's names, and adds to them.

mod finding;
mod frame;
mod framing;
mod set;
mod text;

use rigfarm_render::{Rgba, Viewport};
use schemars::JsonSchema;
use serde::Serialize;

pub use finding::{Finding, FindingCode, Fix, Key, KeyValues, Place, Reorder, Shown, Span};
pub use frame::{Blob, Change, ChangeVerdict, FrameReport, SlotReport, TextureFloor, Unexplained};
pub use framing::{ContentBox, ContentFit, DeclaredBox, Framing, FramingKind, Size, Source, Units};
pub use set::{ChainReport, SetReport, SheetReport, TileReport};
pub use text::Text;

use crate::session::mean;
use crate::{Blending, Scope, Verdict};

/// The report's `spec` tag.
pub const REPORT_SPEC: &str = "rigfarm-check/1";

/// All that a check found. Apart from `run`, it is the same on every exact back end and every machine.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct Report {
    /// `rigfarm-check/1`.
    pub spec: &'static str,
    /// The causes that explain most of the error, largest first.
    pub findings: Vec<Finding>,
    /// The gate's verdict, if one was asked for.
    pub gate: Option<Verdict>,
    /// The candidate's files. Whoever opened it fills them in.
    pub candidate: CandidateFiles,
    /// What posed the candidate.
    pub poser: Poser,
    /// The folder that was asked for.
    pub frames_dir: String,
    /// The folder that holds `frames.json`, or the same.
    pub frames_root: String,
    /// The candidate's skin.
    pub skin: Option<String>,
    /// The skin that the frames record.
    pub reference_skin: Option<String>,
    /// How blend modes were drawn.
    pub blend: Blending,
    /// Whether sets could be framed apart.
    pub framing_scope: Scope,
    /// Where the box came from; `null` if several sets were framed per shot.
    pub framing: Option<FramingKind>,
    /// The box; `null` in the same case.
    pub viewport: Option<Viewport>,
    /// The fit over all sets; `null` in the same case.
    pub framing_fit: Option<Framing>,
    /// The test of the declared box, over all sets.
    pub declared_box: Option<DeclaredBox>,
    /// The fit over all sets, if several were framed per shot.
    pub shared_framing: Option<Framing>,
    /// The box in `frames.json`.
    pub reference_viewport: Option<Viewport>,
    /// The colour of empty pixels.
    pub background: Rgba,
    /// The candidate's bone tree, cut into limbs.
    pub chains: Vec<Chain>,
    /// One entry for each set.
    pub animations: Vec<SetReport>,
    /// The atlas behind the texture floor. Whoever opened it fills it in.
    pub texture_from: Option<TextureFrom>,
    /// What was assumed, or left out.
    pub notes: Vec<String>,
    /// What differs from run to run.
    pub run: Run,
}

/// A candidate's files.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct CandidateFiles {
    /// The skeleton, model or rig spec.
    pub skeleton: String,
    /// Its atlas, if it has one.
    pub atlas: Option<String>,
}

/// What posed a candidate.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Poser {
    /// `rigfarm`.
    pub name: &'static str,
    /// In words.
    pub note: &'static str,
}

/// An unbranched run of bones, and the slots on them.
#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Chain {
    /// Its first bone that has a slot, or else its first bone.
    pub name: String,
    /// In the order declared.
    pub bones: Vec<String>,
    /// In setup order.
    pub slots: Vec<String>,
}

/// The atlas that a texture floor was drawn with.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct TextureFrom {
    /// Its path.
    pub atlas: String,
    /// The distinct `scale` values of its pages.
    pub scales: Vec<f64>,
    /// Those of the candidate's own atlas.
    pub candidate_scales: Vec<f64>,
    /// Regions that it lacks, which kept their own texels.
    pub unmatched: Vec<String>,
}

/// Where and how fast a check ran.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
pub struct Run {
    /// The back end.
    pub backend: String,
    /// Its adapter or SIMD level.
    pub device: String,
    /// Wall time.
    pub seconds: f64,
}

impl Report {
    /// The mean union MAE over all compared frames.
    pub fn mean_mae(&self) -> f64 {
        mean(
            self.animations
                .iter()
                .flat_map(|set| &set.frames)
                .map(|frame| frame.mae),
        )
    }

    /// The largest drift of any slot in any frame, in px.
    pub fn worst_drift(&self) -> f64 {
        self.animations
            .iter()
            .map(|set| set.worst_drift)
            .fold(0.0, f64::max)
    }
}

/// A frame's index as rigc writes it: −1 for none.
pub(crate) fn index_or_none(index: Option<usize>) -> i64 {
    index.map_or(-1, |index| index as i64)
}
