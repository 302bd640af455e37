//! What one result is about, and choosing results by pattern.

use std::fmt;

use globset::{Glob, GlobMatcher};
use rigfarm_render::View;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::FarmError;

pub(super) const USUAL_FPS: f64 = 12.0;
pub(super) const USUAL_SIZE: u32 = 256;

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

/// Chooses results by their names, such as `hero/hero.json:default:walk`.
///
/// It is a glob that must cover one whole part of the name, or several in a row. Parts end at `/`, `:`, `@` and `.`.
#[derive(Clone, Debug)]
pub struct Pattern {
    text: String,
    glob: Option<GlobMatcher>,
}

impl Pattern {
    /// Reads a pattern. One that is not a valid glob still matches itself.
    pub fn new(text: &str) -> Self {
        Self {
            text: text.to_owned(),
            glob: Glob::new(text).ok().map(|glob| glob.compile_matcher()),
        }
    }

    /// Whether it is the pattern of a bare `--accept`.
    pub(super) fn is_everything(&self) -> bool {
        self.text == "*"
    }

    pub(super) fn matches(&self, name: &str) -> bool {
        let cuts = || name.match_indices(['/', ':', '@', '.']).map(|(at, _)| at);
        let covers = |run: &str| {
            run == self.text || self.glob.as_ref().is_some_and(|glob| glob.is_match(run))
        };
        let mut starts = cuts().map(|at| at + 1).chain([0]);
        starts.any(|start| {
            cuts()
                .chain([name.len()])
                .filter(|&end| end > start)
                .any(|end| covers(&name[start..end]))
        })
    }

    /// Fails unless it matches one of the names.
    pub(super) fn require_among<'a>(
        &self,
        names: impl Iterator<Item = &'a str> + Clone,
    ) -> Result<(), FarmError> {
        if names.clone().any(|name| self.matches(name)) {
            return Ok(());
        }
        let hint = rigfarm_files::did_you_mean(
            &self.text,
            names
                .clone()
                .flat_map(|name| name.split(['/', ':', '@', '.'])),
        );
        let example = names
            .take(1)
            .map(|name| format!(" such as {name:?}"))
            .collect::<String>();
        Err(FarmError::NothingSelected(format!(
            "the pattern {:?} matches no result{example}{hint}",
            self.text
        )))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pattern_covers_whole_parts() {
        let name = "cast/hero-pro.json:red [old]:walk@30fps";
        for text in [
            "*",
            "cast",
            "hero-pro",
            "hero*",
            "walk",
            "hero*:walk",
            "red [old]",
            "cast/*.json",
            name,
        ] {
            assert!(Pattern::new(text).matches(name), "{text}");
        }
        for text in ["hero", "alk", "run", "hero*:run", "", "["] {
            assert!(!Pattern::new(text).matches(name), "{text}");
        }
    }
}
