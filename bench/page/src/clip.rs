//! What the viewer plays: frames of one animation from one or more sources, and what was measured on them.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// How good a result is. It picks a colour and a symbol, and can be filtered on.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Tone {
    /// Neither good nor bad.
    #[default]
    Plain,
    /// It passed.
    Good,
    /// It deserves a look.
    Warn,
    /// It failed.
    Bad,
}

/// A sentence about what was found.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Finding {
    /// How bad it is.
    pub tone: Tone,
    /// The sentence. Line breaks are kept.
    pub text: String,
    /// In a [`Clip`], the frame number that a click on the sentence jumps to.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub frame: Option<usize>,
}

impl Finding {
    /// A finding about no frame in particular.
    pub fn new(tone: Tone, text: impl Into<String>) -> Self {
        Self {
            tone,
            text: text.into(),
            frame: None,
        }
    }
}

/// One picture. A page stores equal pictures once.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Picture {
    /// The bytes of a PNG file, which the page embeds.
    Png(Vec<u8>),
    /// A file's path from the page's folder, with `/` between its parts. It is loaded only when shown.
    Path(String),
}

/// The frames that one source drew.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Side {
    /// Whose they are, such as `reference` or `candidate`.
    pub label: String,
    /// The frames in order. A side shorter than the others holds its last frame; one with none says so.
    pub frames: Vec<Picture>,
}

/// From one part of the last side to where the first side has it, in one frame, in the frame's pixels, with y down.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Arrow {
    /// The frame number.
    pub frame: usize,
    /// The part's name.
    pub part: String,
    /// Where the arrow starts: the part's centre.
    pub centre: [f64; 2],
    /// How far right it points.
    pub dx: f64,
    /// How far down it points.
    pub dy: f64,
}

/// What a [`Mark`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum MarkKind {
    /// A bounding box, with its corners.
    Box,
    /// A point, with a second that gives its direction.
    Point,
    /// An event, which has no place.
    Event,
}

/// Something that a game uses and no picture shows, to be drawn over one frame of one side.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mark {
    /// The frame number.
    pub frame: usize,
    /// The index of the side.
    pub side: usize,
    /// What it stands for.
    pub kind: MarkKind,
    /// What is written beside it.
    pub label: String,
    /// In the frame's pixels, with y down.
    pub corners: Vec<[f64; 2]>,
}

/// One measure over time.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Plot {
    /// What is measured, with its unit, such as `Drift (px)`.
    pub title: String,
    /// Its value at frame numbers 0, 1, 2 and so on, whether or not they have pictures. NaN leaves a gap.
    pub values: Vec<f64>,
    /// The tolerance, drawn as a line.
    pub limit: Option<f64>,
}

/// One animation.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Clip {
    /// The animation's name.
    pub name: String,
    /// Its skin. Where clips differ in this, the viewer offers a choice of skins.
    pub skin: Option<String>,
    /// Where it is seen from. Where clips differ in this, the viewer offers a choice of views.
    pub view: Option<String>,
    /// How it fared.
    pub tone: Tone,
    /// Frames a second.
    pub fps: f64,
    /// What to show. Two sides, the reference first, also get the wipe and difference views; none leaves the plots.
    pub sides: Vec<Side>,
    /// The frame number of each picture, rising, if only some frames have pictures. Empty means 0, 1, 2 and so on.
    pub frame_numbers: Vec<usize>,
    /// The frame number to open at, such as the worst.
    pub start: usize,
    /// Drift, in any order.
    pub arrows: Vec<Arrow>,
    /// Events, boxes and points, in any order.
    pub marks: Vec<Mark>,
    /// Measures over time.
    pub plots: Vec<Plot>,
    /// What was found in this animation.
    pub findings: Vec<Finding>,
}
