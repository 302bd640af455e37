//! The names that engines and artists give to rigs, atlases and images.

use std::path::{Path, PathBuf};

use rigfarm_files::{did_you_mean, fold_name};

/// In order of preference among files of one stem.
const RIG_ENDINGS: [&str; 11] = [
    ".json",
    ".json.txt",
    ".json.bytes",
    ".spine-json",
    ".spinejson",
    ".skel",
    ".skel.bytes",
    ".skel.txt",
    ".glb",
    ".gltf",
    ".vrm",
];
const MODEL_ENDINGS: [&str; 3] = [".glb", ".gltf", ".vrm"];
const ATLAS_ENDINGS: [&str; 3] = [".atlas", ".atlas.txt", ".atlas.bytes"];
/// In order of preference among files of one stem.
pub(crate) const IMAGE_ENDINGS: [&str; 4] = [".png", ".webp", ".jpg", ".jpeg"];
/// The ends of the names of JSON files that are known not to be skeletons, even if they do not parse.
const OTHER_JSON: [&str; 4] = ["motion.json", "manifest.json", "cuts.json", "frames.json"];

/// The skeleton's name in a build's folder.
pub(crate) const BUILT: &str = rigfarm_rig::SKELETON_FILE;
/// The rig spec's name in a folder of specs, and the end of its name elsewhere.
pub(crate) const RIG_SPEC: &str = "rig.json";

/// A file's name without its ending, folded so that letter case and Unicode form do not count.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Stem {
    pub text: String,
    /// The place of its ending in the order of preference.
    pub ending: usize,
}

impl Stem {
    fn of(path: &Path, endings: &[&str]) -> Option<Self> {
        let name = fold_name(&file_name(path));
        endings.iter().enumerate().find_map(|(ending, suffix)| {
            let text = name.strip_suffix(suffix)?.to_owned();
            Some(Self { text, ending })
        })
    }

    pub fn of_rig(path: &Path) -> Option<Self> {
        Self::of(path, &RIG_ENDINGS)
    }

    pub fn of_atlas(path: &Path) -> Option<Self> {
        Self::of(path, &ATLAS_ENDINGS)
    }

    pub fn of_image(path: &Path) -> Option<Self> {
        Self::of(path, &IMAGE_ENDINGS)
    }
}

/// A rig's file name without its ending, in the letter case that it has: `Hero` for `Hero.skel.bytes`.
pub fn rig_stem(path: &Path) -> String {
    let mut name = file_name(path);
    let ending = Stem::of_rig(path).map_or(0, |stem| RIG_ENDINGS[stem.ending].chars().count());
    for _ in 0..ending {
        name.pop();
    }
    name
}

/// Whether a file could be a skeleton, a rig spec or a glTF model, by its name alone.
pub(crate) fn has_rig_name(path: &Path) -> bool {
    Stem::of_rig(path).is_some() && !is_other_json(path)
}

/// Whether the ending is one that files of any kind have, so that only the content tells a rig.
pub(crate) fn has_json_name(path: &Path) -> bool {
    Stem::of_rig(path).is_some_and(|stem| RIG_ENDINGS[stem.ending].starts_with(".json"))
}

/// Whether a file is a PNG, WebP or JPEG by its name.
pub fn is_image_name(path: &Path) -> bool {
    Stem::of_image(path).is_some()
}

pub(crate) fn has_model_name(path: &Path) -> bool {
    Stem::of(path, &MODEL_ENDINGS).is_some()
}

fn is_other_json(path: &Path) -> bool {
    Stem::of(path, &OTHER_JSON).is_some()
}

/// In lower case; empty if there is none.
pub(crate) fn extension(path: &Path) -> String {
    path.extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase()
}

pub(crate) fn file_name(path: &Path) -> String {
    path.file_name()
        .unwrap_or(path.as_os_str())
        .to_string_lossy()
        .into_owned()
}

pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(Path::new(""))
}

/// The system knows the current folder as `.`, and not as the empty path.
pub(crate) fn or_current(folder: &Path) -> &Path {
    if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    }
}

/// A path as reports spell it, which is the same on every system.
pub fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// Sorted, and without the `._` twins that macOS leaves on foreign disks.
pub(crate) fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = or_current(folder).read_dir();
    let names = listing
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.file_name());
    let mut paths: Vec<PathBuf> = names
        .filter(|name| !name.as_encoded_bytes().starts_with(b"._"))
        .map(|name| folder.join(name))
        .collect();
    paths.sort();
    paths
}

/// Where an image was looked for, and the nearest names for a message.
pub(crate) struct Missing {
    pub path: PathBuf,
    pub hint: String,
}

/// The file that a name stands for. It may have backslashes, another letter case or another Unicode form.
pub(crate) fn find_file(folder: &Path, name: &str) -> Result<PathBuf, Missing> {
    let path = rigfarm_files::find_file(folder, name);
    if or_current(&path).exists() {
        return Ok(path);
    }
    let images = entries(folder_of(&path))
        .into_iter()
        .filter(|path| Stem::of_image(path).is_some());
    let images: Vec<String> = images.map(|path| file_name(&path)).collect();
    let hint = did_you_mean(&file_name(&path), images.iter().map(String::as_str));
    Err(Missing { path, hint })
}
