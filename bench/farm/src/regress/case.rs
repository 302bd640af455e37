//! What one result is about.

use rigfarm_open::{USUAL_FPS, USUAL_SIZE};
use rigfarm_render::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

/// One animation of a rig, in one skin, drawn in one way.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Case {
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
    /// Tells a rig's cases apart even where their names run together.
    pub fn key(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn skin_name(&self) -> &str {
        self.skin.as_deref().unwrap_or("default")
    }

    pub fn animation_name(&self) -> &str {
        self.animation.as_deref().unwrap_or("setup")
    }

    pub fn view(&self) -> View {
        self.view.unwrap_or(View::FRONT)
    }

    /// `walk`, or `walk@30fps@512px@side`.
    pub fn take_name(&self) -> String {
        let rate = (self.fps != USUAL_FPS).then(|| format!("@{}fps", self.fps));
        let size = (self.size != USUAL_SIZE).then(|| format!("@{}px", self.size));
        let marks = rate
            .into_iter()
            .chain(size)
            .chain(self.view.map(|view| format!("@{view}")));
        self.animation_name().to_owned() + &marks.collect::<String>()
    }

    /// `hero/hero.json:default:walk@30fps`.
    pub fn name(&self, rig: &str) -> String {
        format!("{rig}:{}:{}", self.skin_name(), self.take_name())
    }

    /// [`Self::name`] without the marks for the rate, the size and the view.
    pub fn plain_name(&self, rig: &str) -> String {
        format!("{rig}:{}:{}", self.skin_name(), self.animation_name())
    }
}

/// The name of the result for what belongs to no animation. The rig's path alone is a pattern for all its results.
pub(crate) fn rig_row_name(rig: &str) -> String {
    format!("{rig}:rig")
}
