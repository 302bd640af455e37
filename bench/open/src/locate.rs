//! Finding a folder's rig, a skeleton's atlas and an atlas's pages, under the names that engines and artists give them.

use std::io::Read;
use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, decode_text, did_you_mean, read_bytes};

use crate::OpenError;

/// In order of preference among files of one stem.
const RIG_ENDINGS: [&str; 8] = [
    ".json",
    ".json.txt",
    ".json.bytes",
    ".skel",
    ".skel.bytes",
    ".skel.txt",
    ".glb",
    ".gltf",
];
const ATLAS_ENDINGS: [&str; 3] = [".atlas", ".atlas.txt", ".atlas.bytes"];
/// The ends of the names of JSON files that are known not to be skeletons, even if they do not parse.
const OTHER_JSON: [&str; 4] = ["motion.json", "manifest.json", "cuts.json", "frames.json"];

/// A name in lower case without its ending, and which ending that was.
fn split_name(name: &str, endings: &[&str]) -> Option<(String, usize)> {
    let name = name.to_lowercase();
    endings
        .iter()
        .enumerate()
        .find_map(|(index, ending)| Some((name.strip_suffix(ending)?.to_owned(), index)))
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

/// Sorted, and without the `._` twins that macOS leaves on foreign disks.
fn entries(folder: &Path) -> Vec<PathBuf> {
    let listing = std::fs::read_dir(if folder.as_os_str().is_empty() {
        Path::new(".")
    } else {
        folder
    });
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

/// Whether a file could be a skeleton, a rig spec or a glTF model, by its name alone.
pub fn has_rig_name(path: &Path) -> bool {
    split_name(&file_name(path), &RIG_ENDINGS).is_some() && !is_other_json(path)
}

pub(crate) fn is_model_name(path: &Path) -> bool {
    split_name(&file_name(path), &[".glb", ".gltf"]).is_some()
}

/// Whether a file is a skeleton or a glTF model, by its name and, for JSON, a glance at its text. It may yet be
/// refused. A Git LFS pointer may stand for one, so it counts, and whoever reads it says what it is.
pub fn is_rig_file(path: &Path) -> bool {
    let name = file_name(path);
    let Some((_, ending)) =
        split_name(&name, &RIG_ENDINGS).filter(|_| !name.starts_with("._") && path.is_file())
    else {
        return false;
    };
    if !RIG_ENDINGS[ending].starts_with(".json") {
        return true;
    }
    let mut head = Vec::new();
    let glimpse = std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut head));
    if glimpse.is_ok() && names_skeleton(&String::from_utf8_lossy(&head)) {
        return true;
    }
    match read_bytes(path) {
        Ok(bytes) => decode_text(&bytes).is_some_and(|text| is_skeleton(&text)),
        Err(FileError::LfsPointer(_)) => !is_other_json(path),
        Err(_) => false,
    }
}

/// Whether a file's name is that of a JSON document other than a rig, such as `motion.json`.
pub fn is_other_json(path: &Path) -> bool {
    split_name(&file_name(path), &OTHER_JSON).is_some()
}

/// Whether the text opens with a `skeleton` object, as every export does, even one that is cut short.
fn names_skeleton(text: &str) -> bool {
    let head = text
        .chars()
        .filter(|c| !c.is_whitespace() && !matches!(c, '"' | '\0' | '\u{feff}' | '\u{fffd}'));
    head.take(11).eq("{skeleton:{".chars())
}

/// Whether JSON with its keys in any order declares a Spine version.
fn is_skeleton(text: &str) -> bool {
    #[derive(serde::Deserialize)]
    struct Head {
        skeleton: Header,
    }
    #[derive(serde::Deserialize)]
    struct Header {
        spine: Option<String>,
    }
    text.contains("\"spine\"")
        && serde_json::from_str::<Head>(text).is_ok_and(|head| head.skeleton.spine.is_some())
}

/// The rig files directly in a folder, sorted.
pub fn rigs_in(folder: &Path) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .filter(|path| is_rig_file(path))
        .collect()
}

/// The file that a path stands for: itself, or a folder's `skeleton.json`, or its only rig.
pub fn rig_file(path: &Path) -> Result<PathBuf, OpenError> {
    if !path.is_dir() {
        return Ok(path.to_owned());
    }
    let built = path.join("skeleton.json");
    if built.is_file() {
        return Ok(built);
    }
    let rigs = rigs_in(path);
    let mut ranked: Vec<_> = rigs
        .iter()
        .filter_map(|rig| Some((split_name(&file_name(rig), &RIG_ENDINGS)?, rig)))
        .collect();
    ranked.sort();
    match (ranked.first(), ranked.last()) {
        // One rig, perhaps exported in both forms.
        (Some(((first, _), rig)), Some(((last, _), _))) if first == last => Ok((*rig).clone()),
        (Some(_), _) => Err(OpenError::SeveralRigs(
            path.to_owned(),
            rigs.iter().map(|rig| file_name(rig)).collect(),
        )),
        (None, _) => Err(OpenError::NotCandidate(
            path.to_owned(),
            "the folder holds no Spine .json or .skel, and no .glb or .gltf",
        )),
    }
}

/// The atlas beside a skeleton: its namesake, else the one that its name begins with (`hero` for `hero-pro`), else the
/// only one. A straight-alpha atlas is preferred to its `-pma` twin.
pub fn atlas_for(skeleton: &Path) -> Result<PathBuf, OpenError> {
    let name = file_name(skeleton);
    let stem =
        split_name(&name, &RIG_ENDINGS).map_or_else(|| name.to_lowercase(), |(stem, _)| stem);
    let rank = |path: PathBuf| {
        let (own, ending) = split_name(&file_name(&path), &ATLAS_ENDINGS)?;
        let straight = own
            .strip_suffix("pma")
            .and_then(|rest| rest.strip_suffix(['-', '_', '.']))
            .filter(|_| own != stem);
        let rest = stem
            .strip_prefix(straight.unwrap_or(&own))
            .filter(|rest| !rest.starts_with(char::is_alphanumeric));
        Some((
            (rest.map_or(usize::MAX, str::len), straight.is_some()),
            straight.unwrap_or(&own).to_owned(),
            ending,
            path,
        ))
    };
    let mut ranked: Vec<_> = entries(folder_of(skeleton))
        .into_iter()
        .filter_map(rank)
        .collect();
    ranked.sort();
    let Some(((distance, _), base, _, best)) = ranked.first() else {
        return Err(OpenError::NoAtlas(skeleton.to_owned()));
    };
    if *distance == usize::MAX && ranked.iter().any(|(_, other, ..)| other != base) {
        return Err(OpenError::SeveralAtlases(
            skeleton.to_owned(),
            ranked.iter().map(|(.., path)| file_name(path)).collect(),
        ));
    }
    Ok(best.clone())
}

/// The first part of a page's path that does not exist, and the nearest names for a message.
pub(crate) struct Missing {
    pub path: PathBuf,
    pub hint: String,
}

/// The file for a page's name, which may have backslashes or another letter case.
pub(crate) fn page_file(folder: &Path, name: &str) -> Result<PathBuf, Missing> {
    let exact = folder.join(name);
    if exact.exists() {
        return Ok(exact);
    }
    name.split(['/', '\\'])
        .try_fold(folder.to_owned(), |folder, part| {
            if folder.join(part).exists() {
                return Ok(folder.join(part));
            }
            let found = entries(&folder);
            let wanted = part.to_lowercase();
            found
                .iter()
                .find(|path| file_name(path).to_lowercase() == wanted)
                .cloned()
                .ok_or_else(|| {
                    let is_image = |name: &String| {
                        split_name(name, &[".png", ".jpg", ".jpeg", ".webp"]).is_some()
                    };
                    let images: Vec<String> = found
                        .iter()
                        .map(|path| file_name(path))
                        .filter(is_image)
                        .collect();
                    Missing {
                        path: folder.join(part),
                        hint: did_you_mean(part, images.iter().map(String::as_str)),
                    }
                })
        })
}
