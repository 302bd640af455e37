//! What a command's arguments let its candidates read.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, Permissions};
use rigfarm_render::frames::{FrameFolder, SIDECAR_NAME};

/// Allows each folder that is named, and the folder of each file.
pub(crate) fn allow_named<'a>(
    permissions: &mut Permissions,
    named: impl IntoIterator<Item = &'a Path>,
) {
    let folder = |path: &'a Path| {
        if path.is_dir() {
            Some(path)
        } else {
            path.parent()
        }
    };
    let folders: BTreeSet<&Path> = named.into_iter().filter_map(folder).collect();
    folders
        .into_iter()
        .for_each(|folder| permissions.allow(folder));
}

/// Allows what `--allow` names. A path that does not exist is a mistake, which would show only as rows of errors.
pub(crate) fn allow_asked(
    permissions: &mut Permissions,
    asked: &[PathBuf],
) -> Result<(), FileError> {
    for path in asked {
        path.metadata()
            .map_err(|error| FileError::Unreadable(path.clone(), error))?;
        permissions.allow(path);
    }
    Ok(())
}

fn pictures(frames: &FrameFolder) -> BTreeSet<&PathBuf> {
    let sets = frames.sets.iter();
    sets.flat_map(|set| set.frames.iter().map(|(_, path)| path).chain(&set.sheet))
        .collect()
}

/// Forbids a reference's pictures and their copies.
pub(crate) fn forbid_pictures(
    permissions: &mut Permissions,
    frames: &FrameFolder,
) -> Result<(), FileError> {
    let mut pictures = pictures(frames).into_iter();
    pictures.try_for_each(|path| permissions.forbid_frame(path))
}

/// If a reference was `named` as a folder or by its `frames.json`, forbids its folders, except those in which what has
/// been allowed so far lies.
pub(crate) fn forbid_folders(permissions: &mut Permissions, frames: &FrameFolder, named: &Path) {
    if !named.is_dir() && !named.ends_with(SIDECAR_NAME) {
        return;
    }
    let folders = pictures(frames)
        .into_iter()
        .filter_map(|path| path.parent());
    for folder in BTreeSet::from_iter(folders.chain([&*frames.root])) {
        permissions.forbid_if_apart(folder);
    }
}
