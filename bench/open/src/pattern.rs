//! Choosing rigs and results by their names.

use globset::{Glob, GlobMatcher};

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
    pub fn is_everything(&self) -> bool {
        self.text == "*"
    }

    /// The pattern as it was written.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Whether it chooses this name.
    pub fn matches(&self, name: &str) -> bool {
        self.matches_keeping(name, 0..0)
    }

    /// As [`Self::matches`], with no part ending within these bytes of the name.
    pub fn matches_keeping(&self, name: &str, whole: std::ops::Range<usize>) -> bool {
        let marks = || name.match_indices(['/', ':', '@', '.']).map(|(at, _)| at);
        let cuts = || marks().filter(|at| !whole.contains(at));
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
