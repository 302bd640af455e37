//! How a comparison is made.

use rigfarm_shot::Shot;
use schemars::JsonSchema;
use serde::Serialize;

use crate::Thresholds;

/// Settings for [`crate::check`] and [`crate::score`]. The defaults suit most uses.
#[derive(Clone, Debug, Default)]
pub struct Options {
    /// Play this animation against every set.
    pub play_as: Option<String>,
    /// The skin that the candidate was opened with. It must be the one that the frames record.
    pub skin: Option<String>,
    /// Measure in this world box, `[x, y, width, height]`, and fit none.
    pub viewport: Option<[f64; 4]>,
    /// Whether sets may be framed apart.
    pub scope: Scope,
    /// How blend modes are drawn; `None` takes whichever way the frames were drawn.
    pub blend: Option<Blending>,
    /// The candidate with another atlas's texels, to tell error in the art from error in the rig.
    pub texture_from: Option<Shot>,
    /// The gate's limits. The drift that they allow is undone before what is unexplained is measured.
    pub thresholds: Thresholds,
}

/// Whether sets may be framed apart.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Scope {
    /// A set that suits its declared box keeps it. Without a `frames.json`, each set is fitted alone.
    #[default]
    PerShot,
    /// All sets of one size and view share one box.
    Shared,
}

/// How blend modes are drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Blending {
    /// As Spine draws them.
    #[default]
    Spine,
    /// All as normal, as rigc draws them.
    Normal,
}
