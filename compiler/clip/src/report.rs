//! What `rigfarm clip` says of each clip.

use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};

/// The verdict on every clip of a run.
#[derive(Clone, Debug, JsonSchema, Serialize)]
pub struct Report {
    /// Always `rigfarm-clip-report/1`.
    pub spec: &'static str,
    /// There is a clip, and none fails.
    pub ok: bool,
    /// In the order of the specs. A refused spec has one entry, named after its file.
    pub clips: Vec<ClipReport>,
}

/// The verdict on one clip.
#[derive(Clone, Debug, JsonSchema, Serialize)]
pub struct ClipReport {
    /// The animation's name.
    pub name: String,
    /// The spec's file, as it was given.
    pub file: String,
    /// There is no fail.
    pub ok: bool,
    /// The time of the last frame.
    #[serde(serialize_with = "rounded")]
    pub seconds: f64,
    /// Frames, both ends included.
    pub frames: usize,
    /// What must be mended.
    pub fails: Vec<String>,
    /// What should be mended, or declared in `expect`.
    pub warns: Vec<String>,
    /// A stable name for each fail, and then for each warning.
    pub codes: Vec<&'static str>,
    /// Null for a refused spec.
    pub metrics: Option<Metrics>,
}

/// The figures of one clip. Body speed is the sum of the angles that the 22 body joints turn in a frame.
#[derive(Clone, Debug, JsonSchema, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Metrics {
    /// Peak over median body speed, at most 200; 1 if nothing moves.
    #[serde(serialize_with = "rounded")]
    pub contrast: f64,
    /// When body speed peaks, 0 to 1.
    #[serde(serialize_with = "rounded")]
    pub peak_at: f64,
    /// The most that one joint turns in one frame.
    #[serde(serialize_with = "rounded")]
    pub max_deg_per_frame: f64,
    /// The mean angle between each limb bone and the reflection of its opposite.
    #[serde(serialize_with = "rounded")]
    pub asymmetry_deg: f64,
    /// The largest angle between two orientations of the head.
    #[serde(serialize_with = "rounded")]
    pub head_world_range_deg: f64,
    /// Metres that the worse foot travels while it touches the floor, root motion included.
    #[serde(serialize_with = "rounded")]
    pub planted_slide: f64,
    /// The farthest that the centre of mass lies outside the supporting feet.
    #[serde(serialize_with = "rounded")]
    pub com_outside_cm: f64,
    /// The deepest that a sole goes under the floor.
    #[serde(serialize_with = "rounded")]
    pub foot_sink_cm: f64,
    /// The share of frames in which both soles are over 4 cm up.
    #[serde(serialize_with = "rounded")]
    pub airborne_share: f64,
    /// The longest time in which no joint turns.
    #[serde(serialize_with = "rounded")]
    pub frozen_seconds: f64,
    /// The largest joint angle between the first frame and `blendWith`; null for a loop, or without such a pose.
    #[serde(serialize_with = "rounded_if_any")]
    pub entry_deg: Option<f64>,
    /// Likewise for the last frame.
    #[serde(serialize_with = "rounded_if_any")]
    pub exit_deg: Option<f64>,
    /// Metres a second forward at which the standing foot would stay still; null unless the clip is a gait.
    #[serde(serialize_with = "rounded_if_any")]
    pub implied_speed: Option<f64>,
    /// From a hand or a foot to its target, at the worst key; null without targets.
    #[serde(serialize_with = "rounded_if_any")]
    pub target_miss_cm: Option<f64>,
}

fn thousandths(value: f64) -> f64 {
    (value * 1000.0).round() / 1000.0 + 0.0
}

fn rounded<S: Serializer>(value: &f64, serializer: S) -> Result<S::Ok, S::Error> {
    thousandths(*value).serialize(serializer)
}

fn rounded_if_any<S: Serializer>(value: &Option<f64>, serializer: S) -> Result<S::Ok, S::Error> {
    value.map(thousandths).serialize(serializer)
}

/// One fail or warning.
#[derive(Clone, Debug)]
pub(crate) struct Finding {
    pub fails: bool,
    pub code: &'static str,
    pub message: String,
}

impl Finding {
    pub fn warn(code: &'static str, message: String) -> Self {
        Self {
            fails: false,
            code,
            message,
        }
    }

    pub fn fail(code: &'static str, message: String) -> Self {
        Self {
            fails: true,
            code,
            message,
        }
    }
}

impl ClipReport {
    pub(crate) fn new(
        name: String,
        file: String,
        frames: usize,
        metrics: Option<Metrics>,
        findings: Vec<Finding>,
    ) -> Self {
        let (fails, warns): (Vec<Finding>, Vec<Finding>) =
            findings.into_iter().partition(|finding| finding.fails);
        let codes = fails
            .iter()
            .chain(&warns)
            .map(|finding| finding.code)
            .collect();
        let [fails, warns]: [Vec<String>; 2] =
            [fails, warns].map(|list| list.into_iter().map(|finding| finding.message).collect());
        let seconds = frames.saturating_sub(1) as f64 / crate::pose::FPS;
        Self {
            name,
            file,
            ok: fails.is_empty(),
            seconds,
            frames,
            fails,
            warns,
            codes,
            metrics,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let width = self
            .clips
            .iter()
            .map(|clip| clip.name.chars().count())
            .max()
            .unwrap_or(0)
            .min(60);
        for clip in &self.clips {
            write!(
                f,
                "{}  {:width$}",
                if clip.ok { "pass" } else { "FAIL" },
                clip.name
            )?;
            match &clip.metrics {
                Some(Metrics {
                    contrast,
                    peak_at,
                    asymmetry_deg,
                    implied_speed,
                    ..
                }) => {
                    let gait = implied_speed
                        .map_or(String::new(), |speed| format!("  gait {speed:.2} m/s"));
                    let seconds = clip.seconds;
                    writeln!(
                        f,
                        "  {seconds:6.3} s  contrast {contrast:5.1}  peak at {peak_at:.2}  asymmetry {asymmetry_deg:2.0}°{gait}"
                    )?;
                }
                None => writeln!(f, "  refused")?,
            }
            let labelled = clip
                .fails
                .iter()
                .map(|text| ("fail", text))
                .chain(clip.warns.iter().map(|text| ("warn", text)));
            for ((label, text), code) in labelled.zip(&clip.codes) {
                writeln!(f, "      {label}[{code}]: {text}")?;
            }
        }
        let passed = self.clips.iter().filter(|clip| clip.ok).count();
        let warnings: usize = self.clips.iter().map(|clip| clip.warns.len()).sum();
        writeln!(
            f,
            "{passed} passed, {} failed, {warnings} warned",
            self.clips.len() - passed
        )
    }
}
