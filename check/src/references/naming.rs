//! Reading an animation and a skin out of the names of loose frames, such as `hero-gold-moves/run_07.png`.
//!
//! Names are compared word by word, whatever their letter case and separators.

use std::ops::Range;

use rigfarm_render::frames::{FrameFolder, SetFiles};

use crate::CheckError;

/// The words of a name, in lower case: `heroJump-2` is `hero`, `jump` and `2`.
fn words(name: &str) -> Vec<String> {
    let mut words: Vec<String> = Vec::new();
    let mut previous = ' ';
    for letter in name.chars() {
        if letter.is_alphanumeric() {
            let is_start =
                !previous.is_alphanumeric() || (previous.is_lowercase() && letter.is_uppercase());
            match words.last_mut().filter(|_| !is_start) {
                Some(word) => word.extend(letter.to_lowercase()),
                None => words.push(letter.to_lowercase().collect()),
            }
        }
        previous = letter;
    }
    words
}

/// The last run of `words` that spells `name`.
fn find(words_in: &[String], name: &str) -> Option<Range<usize>> {
    let wanted = words(name).concat();
    (0..words_in.len()).rev().find_map(|start| {
        let mut rest = wanted.as_str();
        for (at, word) in words_in.iter().enumerate().skip(start) {
            rest = rest.strip_prefix(word.as_str())?;
            if rest.is_empty() {
                return Some(start..at + 1);
            }
        }
        None
    })
}

/// The path to a set, as words.
struct SetName<'a> {
    /// The set's own name, as it is written.
    text: &'a str,
    words: Vec<String>,
    /// Where the words of the given folder end, and where the set's own begin.
    after_root: usize,
    own: usize,
}

impl<'a> SetName<'a> {
    fn new(set: &'a SetFiles) -> Self {
        let text = set.animation.as_deref().unwrap_or_default();
        // Frames with no name of their own have taken their folder's.
        let has_folders_name = set
            .folders
            .last()
            .is_some_and(|folder| folder.starts_with(text));
        let folders = &set.folders[..set.folders.len() - usize::from(has_folders_name)];
        let mut all: Vec<String> = folders.iter().flat_map(|folder| words(folder)).collect();
        let after_root = folders.first().map_or(0, |root| words(root).len());
        let own = all.len();
        all.extend(words(text));
        Self {
            text,
            words: all,
            after_root,
            own,
        }
    }

    /// The animation that it names, and the words that do.
    fn animation(&self, names: &[&str]) -> Option<(usize, Range<usize>)> {
        let found = |(at, name): (usize, &&str)| Some((at, find(&self.words, name)?));
        // The set's own words beat a folder's, a name that ends them beats one within, and a longer name a shorter.
        let merit = |(at, run): &(usize, Range<usize>)| {
            let is_as_written = self.text.ends_with(names[*at]);
            (
                run.end > self.own,
                run.end == self.words.len(),
                run.len(),
                is_as_written,
                std::cmp::Reverse(*at),
            )
        };
        let whole = names.iter().enumerate().filter_map(found).max_by_key(merit);
        // Failing that, an animation in a folder goes by its last part, if no other has the same.
        let by_last_part = || {
            let mut all = names.iter().enumerate().filter_map(|(at, name)| {
                Some((
                    at,
                    find(&self.words, name.rsplit_once('/')?.1)
                        .filter(|run| run.end == self.words.len())?,
                ))
            });
            all.next().filter(|_| all.next().is_none())
        };
        let as_written = names
            .iter()
            .position(|name| *name == self.text)
            .map(|at| (at, self.own..self.words.len()));
        let with_folder = whole
            .clone()
            .filter(|(_, run)| run.start < self.own && run.end == self.words.len());
        with_folder.or(as_written).or(whole).or_else(by_last_part)
    }

    /// The skin that its other words name. `rig` is the skeleton's own name, which exports begin with.
    fn skin<'s>(&self, rig: &str, animations: &[&str], skins: &'s [String]) -> Option<&'s String> {
        let mut rest = self.words.clone();
        let animation = self.animation(animations).map(|(_, run)| run);
        let own_name = |start: usize| {
            let count = words(rig).len();
            (self.words.get(start..start + count)? == words(rig)).then_some(start..start + count)
        };
        // The given folder is whatever the user called it, unless the animation's name starts there.
        let root = (animation
            .as_ref()
            .is_none_or(|run| run.start >= self.after_root))
        .then_some(0..self.after_root);
        let skeleton =
            own_name(root.as_ref().map_or(0, |root| root.end)).or_else(|| own_name(self.own));
        for taken in [animation, root, skeleton].into_iter().flatten() {
            rest[taken].fill("/".into());
        }
        let found = skins
            .iter()
            .filter_map(|skin| Some((find(&rest, skin)?.len(), skin)));
        found
            .max_by_key(|&(length, _)| length)
            .map(|(_, skin)| skin)
    }
}

/// Which of a rig's animations a set without a sidecar shows.
pub(crate) fn guess_animation(
    folder: &FrameFolder,
    set: &SetFiles,
    names: &[&str],
) -> Option<usize> {
    let named = SetName::new(set).animation(names).map(|(at, _)| at);
    named.or((names.len() == 1 && folder.sets.len() == 1).then_some(0))
}

/// The one of a rig's skins that the sets of a folder without a sidecar are named for.
pub(super) fn guess_skin(
    folder: &FrameFolder,
    rig: &str,
    animations: &[&str],
    skins: &[String],
) -> Result<Option<String>, CheckError> {
    let mut named = folder
        .sets
        .iter()
        .map(|set| (&set.dir, SetName::new(set).skin(rig, animations, skins)));
    let Some((first_set, first)) = named.next() else {
        return Ok(None);
    };
    let Some((other_set, other)) = named.find(|(_, skin)| *skin != first) else {
        return Ok(first.cloned());
    };
    let describe = |set: &String, skin: Option<&String>| match skin {
        Some(skin) => format!("{set:?} is named for the skin {skin:?}"),
        None => format!("{set:?} is named for no skin"),
    };
    Err(CheckError::SeveralSkins {
        first: describe(first_set, first),
        other: describe(other_set, other),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const ANIMATIONS: [&str; 7] = [
        "run",
        "moves/run",
        "moves/jumpUp",
        "wave",
        "Wave",
        "walk-back",
        "back",
    ];

    fn name<'a>(root: &str, text: &'a str) -> SetName<'a> {
        let own = words(root).len();
        SetName {
            text,
            words: [words(root), words(text)].concat(),
            after_root: own,
            own,
        }
    }

    #[test]
    fn the_longest_name_at_the_end_is_the_animation() {
        for (root, text, expected) in [
            ("out", "hero-run", Some("run")),
            ("hero-moves", "run", Some("moves/run")),
            ("out", "hero-moves_run", Some("moves/run")),
            ("out", "JUMP_UP", Some("moves/jumpUp")),
            ("out", "hero-Wave", Some("Wave")),
            ("run", "wave@2x", Some("wave")),
            ("out", "hero walk back", Some("walk-back")),
            ("wave", "render", Some("wave")),
            ("out", "rerun", None),
        ] {
            assert_eq!(
                name(root, text)
                    .animation(&ANIMATIONS)
                    .map(|(at, _)| ANIMATIONS[at]),
                expected,
                "{text}"
            );
        }
    }

    #[test]
    fn a_skin_is_not_the_skeletons_name_nor_part_of_the_animations() {
        let skins = ["hero", "gold", "dark/gold", "back"].map(String::from);
        for (text, expected) in [
            ("hero-gold-wave", Some("gold")),
            ("wave_GOLD", Some("gold")),
            ("hero-dark-gold-run", Some("dark/gold")),
            ("hero-hero-run", Some("hero")),
            ("hero-walk-back", None),
        ] {
            assert_eq!(
                name("gold", text)
                    .skin("hero", &ANIMATIONS, &skins)
                    .map(String::as_str),
                expected,
                "{text}"
            );
        }
    }
}
