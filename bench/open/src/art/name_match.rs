//! How well an atlas's name suits a skeleton's. It decides only between atlases that are equally near and whole.

use std::path::{Path, PathBuf};

use rigfarm_files::fold_name;

use crate::names::{Stem, entries, folder_of, rig_stem};

/// Less is better.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct NameMatch {
    /// How much of the skeleton's name follows the atlas's, as `-pro` follows `hero`; the most if they are unrelated.
    rest: usize,
    is_premultiplied_twin: bool,
}

impl NameMatch {
    pub const UNRELATED: Self = Self {
        rest: usize::MAX,
        is_premultiplied_twin: true,
    };

    /// `skeleton` is a folded stem.
    pub fn of(atlas: &Path, skeleton: &str) -> Self {
        let Some(own) = Stem::of_atlas(atlas) else {
            return Self::UNRELATED;
        };
        let straight = without_pma(&own.text).filter(|_| own.text != skeleton);
        let rest = skeleton.strip_prefix(straight.unwrap_or(&own.text));
        let rest = rest.filter(|rest| !rest.starts_with(char::is_alphanumeric));
        Self {
            rest: rest.map_or(usize::MAX, str::len),
            is_premultiplied_twin: straight.is_some(),
        }
    }

    pub fn is_related(self) -> bool {
        self.rest != usize::MAX
    }
}

fn without_pma(stem: &str) -> Option<&str> {
    stem.strip_suffix("pma")?.strip_suffix(['-', '_', '.'])
}

/// The best named of the atlases beside a skeleton, for one that does not load and so cannot be asked for its regions.
pub(crate) fn evident_atlas(skeleton: &Path) -> Option<PathBuf> {
    let stem = fold_name(&rig_stem(skeleton));
    let atlases = entries(folder_of(skeleton))
        .into_iter()
        .filter(|path| Stem::of_atlas(path).is_some());
    atlases.min_by_key(|path| (NameMatch::of(path, &stem), Stem::of_atlas(path)))
}
