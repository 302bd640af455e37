//! The folders of frames that version 1 stored, `frames/RIG/SKIN/ANIMATION.HASH`, and clearing them away.

use std::fs;
use std::path::{Component, Path};

use rayon::prelude::*;
use rigfarm_files::read_bytes;
use rigfarm_render::Image;
use rigfarm_render::frames::{SIDECAR_NAME, Sidecar};

pub(crate) const FRAMES_FOLDER: &str = "frames";
pub(crate) const SIGNATURE_FILE: &str = "slots.json";
/// Begins the name of a file that a killed writer had yet to rename.
pub(crate) const STAGED_PREFIX: &str = ".rigfarm-";
/// The parts of a frame set's path.
const DEPTH: usize = 4;

pub(crate) fn is_set_folder(folder: &str) -> bool {
    let parts = || Path::new(folder).components();
    parts().count() == DEPTH
        && Path::new(folder).starts_with(FRAMES_FOLDER)
        && parts().all(|part| matches!(part, Component::Normal(_)))
}

/// Removes the files that rigfarm stored in one, and no others. One that stays costs only its space.
pub(crate) fn remove_frame_set(root: &Path, folder: &str) {
    remove_files(&root.join(folder));
    for folder in Path::new(folder).ancestors().take(DEPTH) {
        // Only an empty folder goes.
        drop(fs::remove_dir(root.join(folder)));
    }
}

fn remove_files(folder: &Path) {
    let sidecar = Sidecar::read(&folder.join(SIDECAR_NAME)).ok();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // The sidecar is written last. Without it, all that can be known is that an accept was cut short here.
            let digests = sidecar.as_ref().map(|sidecar| digests_of(sidecar, &name));
            remove_frames(&entry.path(), digests);
        } else if [SIDECAR_NAME, SIGNATURE_FILE].contains(&&*name)
            || name.starts_with(STAGED_PREFIX)
        {
            drop(fs::remove_file(entry.path()));
        }
    }
}

fn digests_of<'a>(sidecar: &'a Sidecar, dir: &str) -> &'a [String] {
    sidecar
        .sets
        .iter()
        .find(|set| set.dir == dir)
        .map_or(&[], |set| &set.digests)
}

/// Removes an animation's frames, except any that `digests` shows to have been added or painted over.
fn remove_frames(folder: &Path, digests: Option<&[String]>) {
    let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.par_iter().for_each(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_own = match (frame_index(&name), digests) {
            (Some(index), Some(digests)) => digests
                .get(index)
                .is_some_and(|digest| !differs(&entry.path(), digest)),
            (Some(_), None) => true,
            (None, _) => name.starts_with(STAGED_PREFIX),
        };
        if is_own {
            drop(fs::remove_file(entry.path()));
        }
    });
    drop(fs::remove_dir(folder));
}

fn frame_index(name: &str) -> Option<usize> {
    name.strip_prefix('f')?.strip_suffix(".png")?.parse().ok()
}

/// Whether a file is a picture with other pixels. A Git LFS pointer or a damaged file is nobody's work.
fn differs(path: &Path, digest: &str) -> bool {
    let image = read_bytes(path)
        .ok()
        .and_then(|bytes| Image::from_png(&bytes).ok());
    image.is_some_and(|image| image.digest() != digest)
}
