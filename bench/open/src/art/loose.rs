//! Images that were never packed, each one a region.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, fold_name};
use rigfarm_spine::{Atlas, AtlasPage, AtlasRegion};

use super::joined::{Art, common_folder};
use crate::error::OpenError;
use crate::names::{Stem, entries, find_file, folder_of, slashed};
use crate::pages::image_size;

/// A region's name, and the file of its image.
pub(super) type LooseImage<'a> = (&'a str, PathBuf);

/// The images under a folder that these regions name, as `head` names `head.png`.
pub(super) fn images_in<'a>(folder: &Path, regions: &[&'a str]) -> Vec<LooseImage<'a>> {
    // Listed once each, since a rig's images lie in few folders.
    let mut listings = HashMap::new();
    let mut images = Vec::new();
    for &region in regions {
        let (way, name) = region.rsplit_once(['/', '\\']).unwrap_or(("", region));
        let listing = listings
            .entry(way)
            .or_insert_with(|| list_images(folder, way));
        let namesakes = listing.get(&fold_name(name)).map_or(&[][..], Vec::as_slice);
        let exact = namesakes
            .iter()
            .find(|path| path.file_stem() == Some(name.as_ref()));
        images.extend(
            exact
                .or(namesakes.first())
                .map(|path| (region, path.clone())),
        );
    }
    images
}

/// By stem, with the preferred format first.
fn list_images(folder: &Path, way: &str) -> HashMap<String, Vec<PathBuf>> {
    let inner = find_file(folder, way).map_or(Vec::new(), |inner| entries(&inner));
    let mut images: Vec<_> = inner
        .into_iter()
        .filter_map(|path| Some((Stem::of_image(&path)?, path)))
        .collect();
    images.sort();
    let mut by_stem = HashMap::<String, Vec<PathBuf>>::new();
    for (stem, path) in images {
        by_stem.entry(stem.text).or_default().push(path);
    }
    by_stem
}

/// An atlas with a page for each image. `path` is what messages call it.
pub(super) fn art_of(
    images: &[LooseImage<'_>],
    path: &Path,
    fence: &Fence,
) -> Result<Art, OpenError> {
    let folder = common_folder(images.iter().map(|(_, image)| folder_of(image)));
    // The images are counted against the candidate when they are decoded.
    let sizing = fence.renewed();
    let mut atlas = Atlas::default();
    for (region, image) in images {
        let size = image_size(&sizing.read_bytes(image)?, image)?;
        let extent = size.map(|side| i32::try_from(side).unwrap_or(i32::MAX));
        atlas.regions.push(AtlasRegion {
            name: (*region).to_owned(),
            page: atlas.pages.len(),
            size: extent,
            original: extent,
            ..AtlasRegion::default()
        });
        atlas.pages.push(AtlasPage {
            name: slashed(image.strip_prefix(&folder).unwrap_or(image)),
            size: Some(size),
            filter: Some(["Linear".into(), "Linear".into()]),
            pma: Some(false),
            ..AtlasPage::default()
        });
    }
    Ok(Art {
        path: path.to_owned(),
        ..Art::new(atlas, &folder)
    })
}
