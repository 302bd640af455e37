//! `frames.json`: what a frame set shows, and how it was drawn.

use std::path::Path;

use rigfarm_files::read_text;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::MAX_FRAMES;
use crate::{RASTER_RULES, RenderError, Rgba, Style, View, Viewport, premultiply};

/// The only `spec` that is read and written.
pub const FRAMES_SPEC: &str = "rigc-frames/1";
/// The sidecar's file name.
pub const SIDECAR_NAME: &str = "frames.json";

/// The description of a frame set. Keys that it does not know are ignored.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Sidecar {
    /// `rigc-frames/1`.
    pub spec: String,
    /// The version of rigfarm's raster rules. Absent if another program drew the frames.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub raster_rules: Option<u32>,
    /// The back end that drew the frames, if it is not an exact one.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inexact: Option<String>,
    /// `normal` if every blend mode was drawn as normal.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub blend: Option<String>,
    /// The skin that was set. Absent is not the same as `default`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub skin: Option<String>,
    /// The only slots drawn. Such a set is refused as a reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub slots: Option<Vec<String>>,
    /// Slots left out. Such a set is refused as a reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub hidden: Option<Vec<String>>,
    /// Each pixel is the mean of this many samples a side. Absent is 1.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub supersample: Option<u32>,
    /// How long physics ran before frame 0: seconds as `2s`, or loops as `2x`. Such a set is refused as a reference.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub warm_up: Option<String>,
    /// The first and last index written, if not all were. Both are on disk whatever the stride.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub range: Option<[usize; 2]>,
    /// RGBA of the empty pixels.
    pub background: Rgba,
    /// The box of every set that does not have its own.
    pub viewport: Viewport,
    /// The sets, sorted by folder.
    pub sets: Vec<SetRecord>,
}

/// One folder of frames.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct SetRecord {
    /// The folder's name.
    pub dir: String,
    /// The animation; `null` for the setup pose.
    #[serde(deserialize_with = "Option::deserialize")]
    pub animation: Option<String>,
    /// Frames a second.
    pub fps: f64,
    /// How many frames cover the animation.
    pub sampled: usize,
    /// How many are on disk.
    #[serde(default)]
    pub written: usize,
    /// Every frame whose index is a multiple of this is on disk, and the last.
    #[serde(default)]
    pub stride: usize,
    /// Whether a contact sheet was written. Absent if every frame was.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub sheet: Option<bool>,
    /// The time of the last sample, in seconds.
    #[serde(default)]
    pub duration: f64,
    /// The direction that a 3D model is seen from.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
    /// This set's own box, if it differs from the frame set's.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub viewport: Option<Viewport>,
    /// A digest of the pixels of each frame on disk, in order.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub digests: Vec<String>,
}

impl SetRecord {
    /// The indices that the stride and the sidecar's `range` put on disk, ascending.
    pub fn stored_indices(&self, range: Option<[usize; 2]>) -> impl Iterator<Item = usize> + use<> {
        stored_indices(self.sampled, self.stride, range)
    }
}

/// Each multiple of the stride within the range, and both its ends.
pub(super) fn stored_indices(
    sampled: usize,
    stride: usize,
    range: Option<[usize; 2]>,
) -> impl Iterator<Item = usize> {
    let [first, last] = range.unwrap_or([0, usize::MAX]);
    let last = last.min(sampled.saturating_sub(1));
    (first..=last).filter(move |index| index % stride.max(1) == 0 || [first, last].contains(index))
}

/// The keys that decide whether the rest is read at all.
#[derive(Deserialize)]
struct Marks {
    spec: Option<String>,
    comparison: Option<serde::de::IgnoredAny>,
    environment: Option<serde::de::IgnoredAny>,
}

impl Sidecar {
    /// Reads and validates a `frames.json`.
    pub fn read(path: &Path) -> Result<Self, RenderError> {
        Self::parse(&read_text(path)?).map_err(|problem| RenderError::BadFrames {
            path: path.to_owned(),
            problem,
        })
    }

    fn parse(text: &str) -> Result<Self, String> {
        let marks: Marks = serde_json::from_str(text).map_err(|error| error.to_string())?;
        if marks.comparison.is_some() {
            return Err(
                "this folder holds the pictures of `check --out`, not reference frames".into(),
            );
        }
        if marks.spec.as_deref() != Some(FRAMES_SPEC) {
            return Err(format!(
                "\"spec\" is {:?}; only {FRAMES_SPEC:?} is read",
                marks.spec.unwrap_or_default()
            ));
        }
        if marks.environment.is_some() {
            return Err("the frames were drawn under an `environment` of wind or gravity, which is not read".into());
        }
        let sidecar: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        for viewport in sidecar
            .sets
            .iter()
            .filter_map(|set| set.viewport)
            .chain([sidecar.viewport])
        {
            viewport.validated().map_err(|error| error.to_string())?;
        }
        for (at, set) in sidecar.sets.iter().enumerate() {
            if set.fps <= 0.0 || !(1..=MAX_FRAMES).contains(&set.sampled) {
                let SetRecord {
                    dir, fps, sampled, ..
                } = set;
                return Err(format!(
                    "set {dir:?} has {sampled} frames at {fps} fps; it needs 1 to {MAX_FRAMES}, at a positive rate"
                ));
            }
            if sidecar.sets[..at]
                .iter()
                .any(|earlier| earlier.dir == set.dir)
            {
                return Err(format!("set {:?} is listed twice", set.dir));
            }
        }
        Ok(sidecar)
    }

    /// The style that draws these frames again. rigc records no rules; like version 1, it filters every page linearly.
    pub fn style(&self) -> Style {
        Style {
            background: premultiply(self.background),
            normal_blend: self.blend.is_some(),
            raster_rules: self.raster_rules.unwrap_or(1).min(RASTER_RULES),
        }
    }

    /// The file's text: two-space indent, and a final newline.
    pub fn to_json(&self) -> String {
        // Nothing in these types can fail to serialise.
        serde_json::to_string_pretty(self).unwrap_or_default() + "\n"
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first version of rigfarm writes it. Every later version must read it.
    const STORED: &str = r#"{"spec": "rigc-frames/1", "rasterRules": 1, "skin": "red", "background": [232, 232, 232, 255],
        "viewport": {"x": -1.5, "y": 0, "width": 4, "height": 2, "scale": 64, "pixelWidth": 256, "pixelHeight": 128},
        "sets": [{"dir": "walk@side", "animation": "walk", "fps": 12, "sampled": 1, "written": 1, "stride": 1, "duration": 0,
                  "view": {"yaw": 90, "pitch": 0}, "digests": ["00112233445566778899aabbccddeeff"]}]}"#;

    #[test]
    fn a_stored_sidecar_opens_whole() {
        let sidecar = Sidecar::parse(STORED).unwrap();
        assert_eq!(
            (
                sidecar.raster_rules,
                sidecar.skin.as_deref(),
                sidecar.viewport.x
            ),
            (Some(1), Some("red"), -1.5)
        );
        assert_eq!(
            (sidecar.sets[0].view, sidecar.sets[0].digests.len()),
            (Some(View::SIDE), 1)
        );
        assert_eq!(Sidecar::parse(&sidecar.to_json()), Ok(sidecar));
    }

    #[test]
    fn each_refusal_names_its_cause() {
        for (from, to, expected) in [
            ("frames/1", "frames/2", "only \"rigc-frames/1\""),
            ("\"skin\"", "\"comparison\"", "check --out"),
            ("\"skin\"", "\"environment\"", "wind"),
            ("\"fps\": 12", "\"fps\": 0", "positive rate"),
            ("\"pixelWidth\": 256", "\"pixelWidth\": 99999", "1 to 8192"),
            ("\"scale\": 64", "\"scale\": \"64\"", "line 2"),
            ("\"animation\"", "\"animaton\"", "missing field `animation`"),
        ] {
            let problem = Sidecar::parse(&STORED.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }

    #[test]
    fn no_truncation_is_read_and_no_changed_byte_panics() {
        for at in 0..STORED.len() {
            assert!(Sidecar::parse(&STORED[..at]).is_err());
            for byte in ["-", "9e999", "\"", "[", "null"] {
                let _ = Sidecar::parse(&format!("{}{byte}{}", &STORED[..at], &STORED[at + 1..]));
            }
        }
    }
}
