//! Where the project that a path lies in begins.

use std::path::{Component, Path, PathBuf};

use crate::names::or_current;

/// The name of the settings file, which also marks the top of a project.
pub const SETTINGS_FILE: &str = "rigfarm.toml";
/// What marks the top of a Defold game, a Godot game or a checkout.
const OTHER_MARKS: [&str; 3] = ["game.project", "project.godot", ".git"];
/// Without a mark, how many folders above a lone rig's own its art may begin: `assets` for `assets/spine/heroes`.
const UNMARKED_LEVELS: usize = 2;

/// The top of a project, as seen from a folder that was named.
#[derive(Clone, Debug, Default)]
pub(crate) struct Root {
    /// The top folder, spelt from the named one.
    pub path: PathBuf,
    /// The folder that was named.
    named: PathBuf,
    /// The way from the top down to it.
    way_down: PathBuf,
}

impl Root {
    /// A project that is exactly this folder.
    pub fn at(folder: &Path) -> Self {
        Self {
            path: folder.to_owned(),
            named: folder.to_owned(),
            way_down: PathBuf::new(),
        }
    }

    /// The nearest folder at or above this one that has a settings file, within its checkout.
    pub fn with_settings(folder: &Path) -> Option<Self> {
        let top = Self::upwards(folder).find(|root| root.has(SETTINGS_FILE) || root.has(".git"))?;
        top.has(SETTINGS_FILE).then_some(top)
    }

    /// The likely project of a rig that was named alone, in this folder.
    pub fn around(folder: &Path) -> Self {
        Self::upwards(folder)
            .find(|root| OTHER_MARKS.iter().any(|mark| root.has(mark)))
            .or_else(|| Self::upwards(folder).take(1 + UNMARKED_LEVELS).last())
            .unwrap_or_else(|| Self::at(folder))
    }

    /// The folder and those above it, short of any that unrelated projects share.
    pub fn upwards(folder: &Path) -> impl Iterator<Item = Self> {
        let real = or_current(folder).canonicalize().unwrap_or_default();
        std::iter::successors(Some((Self::at(folder), real)), |(root, real)| {
            let above = real.parent().filter(|above| !is_common_ground(above))?;
            let next = Self {
                path: parent_as_spelt(&root.path),
                named: root.named.clone(),
                way_down: Path::new(real.file_name()?).join(&root.way_down),
            };
            Some((next, above.to_owned()))
        })
        .map(|(root, _)| root)
    }

    /// The path from the top of something at or under the named folder.
    pub fn way_to(&self, path: &Path) -> PathBuf {
        let below = path.strip_prefix(&self.named).unwrap_or(path);
        self.way_down
            .components()
            .chain(below.components())
            .collect()
    }

    /// Whether more is in it than was named.
    pub fn reaches_above(&self) -> bool {
        !self.way_down.as_os_str().is_empty()
    }

    fn has(&self, mark: &str) -> bool {
        self.path.join(mark).exists()
    }
}

/// The top of a drive, the user's home or the temporary folder.
fn is_common_ground(real: &Path) -> bool {
    let depth = real
        .components()
        .filter(|part| matches!(part, Component::Normal(_)))
        .count();
    let shared = std::env::home_dir()
        .into_iter()
        .chain([std::env::temp_dir()]);
    depth == 0
        || shared
            .filter_map(|folder| folder.canonicalize().ok())
            .any(|folder| folder == real)
}

fn parent_as_spelt(folder: &Path) -> PathBuf {
    let is_plain = matches!(folder.components().next_back(), Some(Component::Normal(_)));
    // A trailing slash would have the system follow the link.
    let folder = folder.components().as_path();
    match folder.parent() {
        Some(parent) if is_plain && !folder.is_symlink() => parent.to_owned(),
        _ => folder.join(".."),
    }
}
