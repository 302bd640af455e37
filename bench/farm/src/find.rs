//! Finding the rigs in a tree of folders: builds, exports and spec pairs.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_files::{Fence, FileError, Refusal, decode_text, read_bytes};
use rigfarm_open::{atlas_for, has_rig_name, is_other_json, is_rig_file};
use serde::de::IgnoredAny;

use crate::subject::Subject;

const BUILT: &str = "skeleton.json";
const RIG_SPEC: &str = "rig.json";
const ATLAS_ENDINGS: [&str; 3] = [".atlas", ".atlas.txt", ".atlas.bytes"];
/// With more rigs than this in a folder, their atlases are found together.
const CROWD: usize = 8;

/// A search of folders.
pub(crate) struct Search {
    /// Folders not to enter, with their links followed.
    avoided: Vec<PathBuf>,
    /// Whether a `.json` that does not parse counts as a broken rig even with no atlas beside it.
    suspicious: bool,
    /// A link that leads past this is not followed, and gets a row that says why.
    fence: Fence,
}

/// What a search has met so far.
#[derive(Default)]
struct Trail {
    /// The real paths of the folders on the way here, so that a link cannot lead round in a circle.
    above: Vec<PathBuf>,
    /// How many links are on that way.
    links: usize,
    /// Where links beneath other links have led. Following each again would double the work at every level.
    followed: BTreeSet<PathBuf>,
    found: Vec<Subject>,
}

impl Search {
    pub fn new<'a>(avoided: impl IntoIterator<Item = &'a Path>, suspicious: bool) -> Self {
        let avoided = avoided
            .into_iter()
            .filter_map(|path| path.canonicalize().ok())
            .collect();
        Self {
            avoided,
            suspicious,
            fence: Fence::default(),
        }
    }

    pub fn within(self, fence: &Fence) -> Self {
        Self {
            fence: fence.clone(),
            ..self
        }
    }

    /// Every rig under a folder, in no stated order. Hidden folders and `node_modules` are passed over.
    pub fn under(&self, folder: &Path) -> Result<Vec<Subject>, FileError> {
        let real = folder
            .canonicalize()
            .map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
        let mut trail = Trail::default();
        self.visit(folder, &real, &mut trail)?;
        Ok(trail.found)
    }

    fn visit(&self, folder: &Path, real: &Path, trail: &mut Trail) -> Result<(), FileError> {
        let (files, folders) = list(folder)?;
        trail.found.extend(self.rigs_among(folder, &files));
        trail.above.push(real.to_owned());
        for (name, is_link) in folders {
            let path = folder.join(&name);
            if is_link {
                self.follow(path, trail);
            } else {
                self.enter(path, &real.join(&name), trail);
            }
        }
        trail.above.pop();
        Ok(())
    }

    fn follow(&self, link: PathBuf, trail: &mut Trail) {
        let real = link.canonicalize().unwrap_or_default();
        if self.is_closed(&real, trail) || (trail.links > 0 && !trail.followed.insert(real.clone()))
        {
            return;
        }
        match self.fence.admit(&link) {
            Ok(()) => {
                trail.links += 1;
                self.enter(link, &real, trail);
                trail.links -= 1;
            }
            // No candidate lies among the reference frames, so none is lost.
            Err(Refusal::Reference(_)) => {}
            Err(_) => trail.found.push(Subject::new(link)),
        }
    }

    fn enter(&self, folder: PathBuf, real: &Path, trail: &mut Trail) {
        if !self.is_closed(real, trail) && self.visit(&folder, real, trail).is_err() {
            // A folder that cannot be listed may hold a rig, so it gets a row that says why.
            trail.found.push(Subject::new(folder));
        }
    }

    fn is_closed(&self, real: &Path, trail: &Trail) -> bool {
        self.avoided.iter().any(|avoided| avoided == real)
            || trail.above.iter().any(|outer| outer.starts_with(real))
    }

    fn rigs_among(&self, folder: &Path, files: &[PathBuf]) -> Vec<Subject> {
        let mut atlases: Vec<String> = files
            .iter()
            .map(|name| lower(name))
            .filter(|name| ATLAS_ENDINGS.iter().any(|ending| name.ends_with(ending)))
            .collect();
        atlases.sort();
        let suspicious = self.suspicious || !atlases.is_empty();
        let is_rig = |path: &PathBuf| {
            path.ends_with(BUILT)
                || is_refused_link(path, &self.fence)
                || is_rig_file(path)
                || looks_meant(path, suspicious)
        };
        let mut rigs: Vec<Subject> = files
            .iter()
            .map(|name| folder.join(name))
            .filter(is_rig)
            .map(Subject::new)
            .collect();
        if rigs.len() > CROWD {
            pair_crowd(&mut rigs, files, &atlases);
        }
        if rigs.is_empty() && atlases.iter().any(|name| name == "skeleton.atlas") {
            // A build that has lost its skeleton.
            rigs.push(Subject::new(folder.join(BUILT)));
        }
        if let [only] = &mut rigs[..] {
            only.is_whole_folder = only.path.ends_with(BUILT) || only.path.ends_with(RIG_SPEC);
        }
        rigs
    }
}

/// Whether a file may be a rig by its name, and is a link to something that must not be read to find out.
pub(crate) fn is_refused_link(path: &Path, fence: &Fence) -> bool {
    !fence.is_open() && has_rig_name(path) && path.is_symlink() && fence.admit(path).is_err()
}

/// The sorted names of a folder's files, and of its folders with whether each is a link.
type Listing = (Vec<PathBuf>, Vec<(PathBuf, bool)>);

fn list(folder: &Path) -> Result<Listing, FileError> {
    let unreadable = |error| FileError::Unreadable(folder.to_owned(), error);
    let mut files = Vec::new();
    let mut folders = Vec::new();
    for entry in folder.read_dir().map_err(unreadable)? {
        let entry = entry.map_err(unreadable)?;
        let name = entry.file_name();
        let kind = entry.file_type().map_err(unreadable)?;
        if name.as_encoded_bytes().starts_with(b".") || name == "node_modules" {
            continue;
        }
        if kind.is_dir() || (kind.is_symlink() && entry.path().is_dir()) {
            folders.push((name.into(), kind.is_symlink()));
        } else {
            files.push(name.into());
        }
    }
    files.sort();
    folders.sort();
    Ok((files, folders))
}

fn lower(name: &Path) -> String {
    name.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

/// Finds the atlases of many skeletons in one folder. [`atlas_for`] lists the folder, so asking it for each would take
/// quadratic time. Its answer depends only on how far a name agrees with an atlas's, and on the next character.
fn pair_crowd(rigs: &mut [Subject], sorted_files: &[PathBuf], sorted_atlases: &[String]) {
    let mut known = BTreeMap::<String, Option<Arc<Path>>>::new();
    for rig in rigs {
        let name = lower(&rig.path);
        let own = rig.path.file_name().map(Path::new).unwrap_or(&rig.path);
        let own = if name.ends_with(".bytes") || name.ends_with(".txt") {
            own.with_extension("")
        } else {
            own.into()
        };
        let mut namesakes = ATLAS_ENDINGS
            .iter()
            .map(|ending| own.with_extension(&ending[1..]));
        if let Some(atlas) = namesakes.find(|atlas| sorted_files.binary_search(atlas).is_ok()) {
            rig.atlas = Some(rig.path.with_file_name(atlas).into());
            continue;
        }
        let place = sorted_atlases.partition_point(|atlas| *atlas < name);
        let agreeing = |atlas: &String| {
            atlas
                .chars()
                .zip(name.chars())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let reach = sorted_atlases
            .iter()
            .skip(place.saturating_sub(1))
            .take(2)
            .map(agreeing)
            .max()
            .map_or(0, |most| most + 1);
        let atlas = known
            .entry(name.chars().take(reach).collect())
            .or_insert_with(|| atlas_for(&rig.path).ok().map(Arc::from));
        rig.atlas.clone_from(atlas);
    }
}

/// Whether a JSON file that does not open as a skeleton does is a rig spec, or was meant to be a skeleton.
fn looks_meant(path: &Path, suspicious: bool) -> bool {
    #[derive(serde::Deserialize)]
    struct Keys {
        spec: Option<IgnoredAny>,
        bones: Option<IgnoredAny>,
    }
    let name = lower(path);
    if !name.ends_with(".json") || is_other_json(path) {
        return false;
    }
    let Ok(bytes) = read_bytes(path) else {
        return suspicious;
    };
    let Some(text) = decode_text(&bytes) else {
        return suspicious;
    };
    if name.ends_with(RIG_SPEC)
        && (text.contains("rigc-rig/") || crate::subject::motion_for(path).is_some())
    {
        return true;
    }
    match serde_json::from_str::<Keys>(&text) {
        Ok(keys) => keys.bones.is_some() && keys.spec.is_none() && text.contains("\"slots\""),
        Err(_) => {
            suspicious
                && serde_json::from_str::<IgnoredAny>(&text).is_err()
                && !text.contains("\"spec\"")
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found(files: &[(&str, &str)], suspicious: bool) -> Vec<String> {
        let root = tempfile::tempdir().unwrap();
        for (name, text) in files {
            rigfarm_files::write_whole(&root.path().join(name), text.as_bytes()).unwrap();
        }
        #[cfg(unix)]
        std::os::unix::fs::symlink(root.path(), root.path().join("circle")).unwrap();
        let subjects = Search::new([&*root.path().join("out")], suspicious)
            .under(root.path())
            .unwrap();
        let name =
            |one: &Subject| crate::subject::slashed(one.shown().strip_prefix(root.path()).unwrap());
        let mut names: Vec<String> = subjects.iter().map(name).collect();
        names.sort();
        names
    }

    #[test]
    fn builds_exports_and_spec_pairs_are_found_and_other_files_are_not() {
        let export = r#"{"skeleton": {"spine": "4.3"}}"#;
        let files = [
            ("build/skeleton.json", export),
            ("specs/rig.json", "// hand-typed\n{}"),
            ("specs/motion.json", "// hand-typed\n{}"),
            ("deep/er/hero.json", export),
            ("deep/er/hero.skel.bytes", ""),
            ("deep/package.json", r#"{"name": "game"}"#),
            ("deep/list.json", "[1, 2, 3]"),
            ("deep/model.GLB", ""),
            ("out/hero.json", export),
            (".git/hero.json", export),
        ];
        assert_eq!(
            found(&files, true),
            [
                "build",
                "deep/er/hero.json",
                "deep/er/hero.skel.bytes",
                "deep/model.GLB",
                "specs"
            ]
        );
    }

    #[test]
    fn a_crowd_gets_the_atlases_that_each_would_get_alone() {
        let root = tempfile::tempdir().unwrap();
        let atlases = [
            "hero.atlas",
            "hero-pma.atlas",
            "Hero-Big.atlas.txt",
            "heron.atlas",
        ];
        let stems = [
            "hero",
            "hero-1",
            "hero-2",
            "hero-pma",
            "hero-pma-1",
            "hero-big-1",
            "hero-bigger",
            "heron_1",
            "heroic",
            "x",
        ];
        for name in stems
            .iter()
            .flat_map(|stem| [format!("{stem}.skel"), format!("{stem}.skel.bytes")])
            .chain(atlases.map(String::from))
        {
            std::fs::write(root.path().join(name), "").unwrap();
        }
        let rigs = Search::new([], true).under(root.path()).unwrap();
        assert_eq!(rigs.iter().filter(|rig| rig.atlas.is_some()).count(), 16);
        rigs.iter().for_each(|rig| {
            assert_eq!(
                rig.atlas.as_deref(),
                atlas_for(&rig.path).ok().as_deref(),
                "{rig:?}"
            )
        });
    }

    #[test]
    fn a_broken_rig_is_not_passed_over() {
        let files = [
            ("a/x.json", "oops"),
            ("b/x.json", ""),
            ("b/x.atlas", ""),
            ("c/skeleton.atlas", ""),
        ];
        assert_eq!(found(&files, true), ["a/x.json", "b/x.json", "c"]);
        assert_eq!(found(&files, false), ["b/x.json", "c"]);
    }
}
