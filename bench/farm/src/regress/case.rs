//! What one result is about, and choosing results by pattern.

use std::fmt;

use rigfarm_open::{USUAL_FPS, USUAL_SIZE};
use rigfarm_render::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One animation of one rig, in one skin, drawn in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Case {
    /// The rig's path from the asset folder.
    pub rig: String,
    /// `null` for the default skin alone.
    pub skin: Option<String>,
    /// An animation or a transition; `null` for the setup pose of a rig that has none.
    pub animation: Option<String>,
    /// Frames a second.
    pub fps: f64,
    /// Pixels on the frame's longer side.
    pub size: u32,
    /// Where a 3D model is seen from, if not from the front.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub view: Option<View>,
}

impl Case {
    /// Tells cases apart even where their names run together.
    pub fn key(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn skin_name(&self) -> &str {
        self.skin.as_deref().unwrap_or("default")
    }

    /// `walk`, or `walk@30fps@512px@side`.
    pub fn take_name(&self) -> String {
        let rate = (self.fps != USUAL_FPS).then(|| format!("@{}fps", self.fps));
        let size = (self.size != USUAL_SIZE).then(|| format!("@{}px", self.size));
        let marks = rate
            .into_iter()
            .chain(size)
            .chain(self.view.map(|view| format!("@{view}")));
        self.animation.as_deref().unwrap_or("setup").to_owned() + &marks.collect::<String>()
    }
}

/// `hero/hero.json:default:walk`.
impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.rig, self.skin_name(), self.take_name())
    }
}
