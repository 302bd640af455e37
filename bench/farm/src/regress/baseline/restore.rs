//! From a baseline's files to a rig that can be compared and drawn.

use std::collections::BTreeMap;
use std::path::{Component, Path};

use rigfarm_files::{Fence, FileError, write_whole};
use rigfarm_open::{Art, Candidate, ModelFile, ModelRig, ShownArt, SpineRig};
use tempfile::TempDir;

use super::store::{FileName, Store};
use super::version::{StoredArt, Version};
use crate::error::FarmError;

/// A rig as it was accepted.
pub(crate) struct Restored {
    pub candidate: Candidate,
    pub art: ShownArt,
    /// Holds a model's buffers and images, which it reads when it needs them.
    pub scratch: Vec<TempDir>,
}

/// Fails if any of the version's files is not as it was stored.
pub(crate) fn verify(version: &Version, store: &Store) -> Result<(), FarmError> {
    version
        .files()
        .into_iter()
        .try_for_each(|name| store.verify(name))
}

pub(crate) fn restore(version: &Version, store: &Store) -> Result<Restored, FarmError> {
    match version {
        Version::Spine {
            skeleton,
            art,
            art_by_skin,
            pma,
        } => {
            let rig = SpineRig::parse(&store.read(*skeleton)?, &store.path(*skeleton))?;
            let mut shown = ShownArt {
                whole: restore_art(art, store)?,
                by_skin: BTreeMap::new(),
            };
            for (skin, art) in art_by_skin {
                shown.by_skin.insert(skin.clone(), restore_art(art, store)?);
            }
            Ok(Restored {
                candidate: Candidate::Spine(rig.with_settings(Vec::new(), *pma)),
                art: shown,
                scratch: Vec::new(),
            })
        }
        Version::Gltf {
            model,
            files,
            body,
            name,
            scene,
        } => {
            let mut scratch = Vec::new();
            let own = restore_model(*model, files, name.as_deref(), store, &mut scratch)?;
            let mut rig = ModelRig::from(own);
            if let Some(body) = body {
                let body = restore_model(body.model, &body.files, None, store, &mut scratch)?;
                rig = rig.on_body(body)?;
            }
            Ok(Restored {
                candidate: rig.in_scene(scene.clone())?.into(),
                art: ShownArt::default(),
                scratch,
            })
        }
    }
}

fn restore_art(art: &StoredArt, store: &Store) -> Result<Art, FarmError> {
    art.pages.iter().try_for_each(|&page| store.verify(page))?;
    Ok(Art::parse(&store.read(art.atlas)?, &store.path(art.atlas))?)
}

/// A model finds its files by their paths, so they are laid out again as they were.
fn restore_model(
    model: FileName,
    files: &BTreeMap<String, FileName>,
    name: Option<&str>,
    store: &Store,
    scratch: &mut Vec<TempDir>,
) -> Result<ModelFile, FarmError> {
    let mut path = store.path(model);
    if !files.is_empty() {
        let made = tempfile::tempdir();
        let made = made.map_err(|error| FileError::Unwritable(std::env::temp_dir(), error))?;
        let mut depth = 0;
        for way in files.keys() {
            depth = depth.max(levels_up(way)?);
        }
        let folder = made.path().join("d/".repeat(depth));
        for (way, &name) in files {
            write_whole(&folder.join(way), &store.read(name)?)?;
        }
        path = folder.join(model.to_string());
        scratch.push(made);
    }
    if let Some(name) = name.and_then(|name| Path::new(name).file_name()) {
        path.set_file_name(name);
    }
    Ok(ModelFile::parse(
        &store.read(model)?,
        &path,
        &Fence::default(),
    )?)
}

/// How many folders a relative path can climb.
fn levels_up(way: &str) -> Result<usize, FarmError> {
    let parts = || Path::new(way).components();
    if parts().any(|part| matches!(part, Component::RootDir | Component::Prefix(_))) {
        let problem = "a model's file has a path that does not start from the model";
        return Err(FarmError::Damaged(problem.into()));
    }
    Ok(parts().filter(|part| *part == Component::ParentDir).count())
}
