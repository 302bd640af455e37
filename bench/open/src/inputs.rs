//! Which files a rig could be drawn from, in any skin, found without decoding an image.

use std::path::{Path, PathBuf};

use rigfarm_files::Fence;
use rigfarm_gltf::Model;

use crate::locate::{atlas_for, folder_of, is_model_name, page_file};
use crate::spine::AtlasFile;

/// An export and all that it names: a skeleton, its atlas and the atlas's pages, or a model, its buffers and its
/// images. `atlas` is one to take in place of the evident one. A file that cannot be read names nothing.
pub fn input_files(rig: &Path, atlas: Option<&Path>, fence: &Fence) -> Vec<PathBuf> {
    let mut files = vec![rig.to_owned()];
    if is_model_name(rig) {
        files.extend(model_files(rig, fence).unwrap_or_default());
    } else if let Some(atlas) = atlas.map(Path::to_owned).or_else(|| atlas_for(rig).ok()) {
        files.extend(page_files(&atlas, fence).unwrap_or_default());
        files.push(atlas);
    }
    files
}

fn model_files(model: &Path, fence: &Fence) -> Option<Vec<PathBuf>> {
    Model::files_named(&fence.read_bytes(model).ok()?, model).ok()
}

fn page_files(atlas: &Path, fence: &Fence) -> Option<Vec<PathBuf>> {
    let read = AtlasFile::parse(&fence.read_bytes(atlas).ok()?, atlas).ok()?;
    Some(
        read.atlas
            .pages
            .iter()
            .filter_map(|page| page_file(folder_of(atlas), &page.name).ok())
            .collect(),
    )
}
