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

/// Forbids a reference's pictures and their copies. If it was `named` as a folder or by its `frames.json`, its folders
/// are forbidden too, except those in which the candidates themselves lie.
pub(crate) fn forbid_frames(
    permissions: &mut Permissions,
    frames: &FrameFolder,
    named: &Path,
) -> Result<(), FileError> {
    let of_sets = frames
        .sets
        .iter()
        .flat_map(|set| set.frames.iter().map(|(_, path)| path).chain(&set.sheet));
    let pictures: BTreeSet<&PathBuf> = of_sets.collect();
    pictures
        .iter()
        .try_for_each(|path| permissions.forbid_frame(path))?;
    if named.is_dir() || named.ends_with(SIDECAR_NAME) {
        let folders: BTreeSet<&Path> = pictures
            .iter()
            .filter_map(|path| path.parent())
            .chain([&*frames.root])
            .collect();
        folders
            .into_iter()
            .for_each(|folder| permissions.forbid_if_apart(folder));
    }
    Ok(())
}
