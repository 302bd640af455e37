//! Which results the patterns of `--accept` name.

use std::collections::BTreeSet;

use rigfarm_files::did_you_mean;
use rigfarm_open::Pattern;

use crate::error::FarmError;

/// Patterns, read against the rigs of one run.
pub(crate) struct Selection<'a> {
    /// Each with the rig whose whole path it starts with, and to which it is then confined.
    patterns: Vec<(&'a Pattern, Option<&'a str>)>,
}

/// The names of one rig's results that are chosen.
#[derive(Debug, Default)]
pub(crate) struct Chosen {
    by_any: BTreeSet<String>,
    /// Leaving out a bare `--accept`.
    pub singled_out: BTreeSet<String>,
}

impl<'a> Selection<'a> {
    pub fn new(patterns: &'a [Pattern], rigs: &[&'a str]) -> Self {
        let confined = patterns.iter().map(|pattern| {
            let mut rigs = rigs.iter().copied();
            (
                pattern,
                rigs.rfind(|rig| starts_with_rig(pattern.text(), rig)),
            )
        });
        Self {
            patterns: confined.collect(),
        }
    }

    /// `names` are those of all the rig's results.
    pub fn among(&self, rig: &str, names: &[String]) -> Chosen {
        let mut chosen = Chosen::default();
        for (at, (pattern, _)) in self.patterns.iter().enumerate() {
            for name in self.named(at, rig, names) {
                chosen.by_any.insert(name.to_owned());
                if !pattern.is_everything() {
                    chosen.singled_out.insert(name.to_owned());
                }
            }
        }
        chosen
    }

    /// Whether a pattern is this very name.
    pub fn spells_out(&self, name: &str) -> bool {
        self.patterns
            .iter()
            .any(|(pattern, _)| pattern.text() == name)
    }

    /// A full name stands for its own result alone. Without its marks, it stands for that animation at every rate.
    fn named<'n>(&self, at: usize, rig: &str, names: &'n [String]) -> Vec<&'n str> {
        let (pattern, confined_to) = self.patterns[at];
        if confined_to.is_some_and(|own| own != rig) {
            return Vec::new();
        }
        let text = pattern.text();
        let tests: [&dyn Fn(&str) -> bool; 3] = [
            &|name| name == text,
            &|name| {
                name.strip_prefix(text)
                    .is_some_and(|rest| rest.starts_with('@'))
            },
            &|name| pattern.matches(name),
        ];
        let found = tests
            .map(|test| Vec::from_iter(names.iter().map(String::as_str).filter(|name| test(name))));
        found
            .into_iter()
            .find(|found| !found.is_empty())
            .unwrap_or_default()
    }

    /// Fails unless each pattern names a result. `rigs` gives each rig with the names of its results.
    pub fn require_each_used<'r>(
        &self,
        rigs: impl Iterator<Item = (&'r str, Vec<String>)> + Clone,
    ) -> Result<(), FarmError> {
        let is_used = |at: &usize| {
            rigs.clone()
                .any(|(rig, names)| !self.named(*at, rig, &names).is_empty())
        };
        let Some(unused) = (0..self.patterns.len()).find(|at| !is_used(at)) else {
            return Ok(());
        };
        let text = self.patterns[unused].0.text();
        let all = Vec::from_iter(rigs.flat_map(|(_, names)| names));
        let names = || all.iter().map(String::as_str);
        let parts = names().flat_map(|name| name.split(['/', ':', '@', '.']));
        let hint = did_you_mean(text, parts.chain(names()));
        let example = names().next().map(|name| format!(" such as {name:?}"));
        Err(FarmError::NothingSelected(format!(
            "the pattern {text:?} matches no result{}{hint}",
            example.unwrap_or_default()
        )))
    }
}

impl Chosen {
    pub fn has(&self, name: &str) -> bool {
        self.by_any.contains(name)
    }

    pub fn singles_out(&self, name: &str) -> bool {
        self.singled_out.contains(name)
    }

    pub fn is_empty(&self) -> bool {
        self.by_any.is_empty()
    }
}

fn starts_with_rig(text: &str, rig: &str) -> bool {
    text.strip_prefix(rig)
        .is_some_and(|rest| rest.is_empty() || rest.starts_with(':'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(text: &str, takes: &[&str]) -> Vec<String> {
        let patterns = [Pattern::new(text)];
        let rigs = ["dlc/hero/a.json", "hero/a.json"];
        let selection = Selection::new(&patterns, &rigs);
        let of_rig = |rig: &&str| {
            let names = Vec::from_iter(takes.iter().map(|take| format!("{rig}:default:{take}")));
            selection.among(rig, &names).by_any
        };
        rigs.iter().flat_map(of_rig).collect()
    }

    #[test]
    fn a_full_name_chooses_its_own_result_alone() {
        let name = "hero/a.json:default:walk";
        assert_eq!(chosen(name, &["walk", "walk.001", "walk@30fps"]), [name]);
        assert_eq!(
            chosen(name, &["walk@64px", "walk.001@64px"]),
            [format!("{name}@64px")]
        );
        let odd = "hero/a.json:default:w*";
        assert_eq!(chosen(odd, &["walk", "w*"]), [odd]);
    }

    #[test]
    fn a_rigs_path_chooses_that_rig_and_a_part_chooses_every_rig() {
        assert_eq!(chosen("hero/a.json", &["walk", "run"]).len(), 2);
        assert_eq!(chosen("walk", &["walk", "run"]).len(), 2);
        assert_eq!(chosen("hero", &["walk", "run"]).len(), 4);
    }
}
