//! Reading a skeleton, its atlas and its pages from any asset source.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use bevy::asset::io::{AssetReaderError, Reader};
use bevy::asset::{AssetLoader, AssetPath, LoadContext, ReadAssetBytesError, RenderAssetUsages};
use bevy::image::{ImageAddressMode, ImageFilterMode, ImageSampler, ImageSamplerDescriptor};
use bevy::prelude::*;
use bevy::render::render_resource::{Extent3d, TextureDimension, TextureFormat};
use rigfarm_files::{FileError, decode_text, is_lfs_pointer};
use rigfarm_runtime::{Rig, missing_regions, page_filters};
use rigfarm_shot::{Alpha, Filter, Page};
use rigfarm_spine::{Atlas, AtlasPage, Attachment, SkeletonData, Version};
use serde::{Deserialize, Serialize};

use crate::{RigAsset, RigError};

const ATLAS_ENDINGS: [&str; 4] = [".atlas", ".atlas.txt", ".atlas.bytes", "-pma.atlas"];

/// How a rig's art is found and read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct RigSettings {
    /// Its atlases, as paths from the skeleton's folder. By default, the one beside it that is named most like it.
    pub atlases: Vec<String>,
    /// Whether pages are premultiplied. By default as the atlas says, and for Spine 3.8 as the texels show.
    pub pma: Option<bool>,
}

#[derive(TypePath)]
pub(crate) struct RigLoader;

/// Why a load failed, and the files that may mend it.
#[derive(Debug, thiserror::Error)]
#[error("{error}")]
pub(crate) struct LoadFailure {
    pub error: RigError,
    pub read: Vec<AssetPath<'static>>,
    pub missing: Vec<AssetPath<'static>>,
}

struct Loading<'a, 'b> {
    context: &'a mut LoadContext<'b>,
    settings: &'a RigSettings,
    read: Vec<AssetPath<'static>>,
    missing: Vec<AssetPath<'static>>,
}

impl AssetLoader for RigLoader {
    type Asset = RigAsset;
    type Settings = RigSettings;
    type Error = LoadFailure;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        settings: &RigSettings,
        context: &mut LoadContext<'_>,
    ) -> Result<RigAsset, LoadFailure> {
        let mut loading = Loading {
            context,
            settings,
            read: Vec::new(),
            missing: Vec::new(),
        };
        loading.rig(reader).await.map_err(|error| LoadFailure {
            error,
            read: loading.read,
            missing: loading.missing,
        })
    }

    /// `.json` is left to other loaders. A load that names the type comes here whatever the file's name.
    fn extensions(&self) -> &[&str] {
        &["skel", "skel.bytes", "spine-json", "spinejson"]
    }
}

impl Loading<'_, '_> {
    async fn rig(&mut self, reader: &mut dyn Reader) -> Result<RigAsset, RigError> {
        let path = self.context.path().clone();
        let mut bytes = Vec::new();
        let outcome = reader.read_to_end(&mut bytes).await;
        outcome.map_err(|error| FileError::Unreadable(path.path().to_owned(), error))?;
        refuse_pointer(&bytes, path.path())?;
        let data = SkeletonData::from_bytes(&bytes, &path.to_string())?;
        for warning in &data.warnings {
            warn!("{path}: [{}] {}", warning.code, warning.message);
        }

        let mut atlas = if !self.settings.atlases.is_empty() {
            self.named_atlases().await?
        } else if data.attachments.iter().any(|one| one.image().is_some()) {
            self.namesake_atlas(&data).await?
        } else {
            Atlas::default()
        };
        let mut images = HashMap::new();
        for index in pages_used(&data, &atlas) {
            let declared = &mut atlas.pages[index];
            let page = self.page(declared, data.version).await?;
            declared.size.get_or_insert([page.width(), page.height()]);
            // Named by content, so that a rig which stays on its last good meshes keeps their pages too.
            let digest = String::from_iter(page.digest()[..8].iter().map(|at| format!("{at:02x}")));
            let label = format!("page-{index}-{digest}");
            let handle = self
                .context
                .add_labeled_asset(label, image(&page, declared));
            images.insert(declared.name.clone(), handle);
        }
        let asset = RigAsset::new(Rig::new(data)?, atlas, images);
        asset.meshes(&[])?;
        Ok(asset)
    }

    /// `name` is a file's, so a `#` in it is no label.
    fn beside(&self, name: &str) -> AssetPath<'static> {
        let name = AssetPath::from_path_buf(name.replace('\\', "/").into());
        self.context.path().resolve_embed(&name)
    }

    /// `None` if there is no such file.
    async fn bytes(&mut self, name: &str) -> Result<Option<Vec<u8>>, RigError> {
        let path = self.beside(name);
        match self.context.read_asset_bytes(&path).await {
            Ok(bytes) => {
                self.read.push(path.clone());
                refuse_pointer(&bytes, path.path())?;
                Ok(Some(bytes))
            }
            Err(ReadAssetBytesError::AssetReaderError(AssetReaderError::NotFound(_))) => Ok(None),
            Err(error) => Err(RigError::new("file-unreadable", error)),
        }
    }

    fn not_found(&mut self, name: &str, code: &'static str, what: &str) -> RigError {
        let path = self.beside(name);
        let error = RigError::new(code, format!("there is no {path}, {what}"));
        self.missing.push(path);
        error
    }

    /// Its pages are named from the skeleton's folder.
    async fn atlas(&mut self, name: &str) -> Result<Option<Atlas>, RigError> {
        let Some(bytes) = self.bytes(name).await? else {
            return Ok(None);
        };
        let path = self.beside(name);
        let text = decode_text(&bytes).ok_or_else(|| FileError::NotText(path.path().to_owned()))?;
        let mut atlas = Atlas::parse(&text, &path.to_string())?;
        let folder = name.rfind(['/', '\\']).map_or("", |end| &name[..=end]);
        for page in &mut atlas.pages {
            page.name.insert_str(0, folder);
        }
        Ok(Some(atlas))
    }

    /// Where two have a region, the earlier's is taken.
    async fn named_atlases(&mut self) -> Result<Atlas, RigError> {
        let mut all = Atlas::default();
        for name in &self.settings.atlases {
            let atlas = self.atlas(name).await?;
            let mut atlas =
                atlas.ok_or_else(|| self.not_found(name, "no-atlas", "which the settings name"))?;
            for region in &mut atlas.regions {
                region.page += all.pages.len();
            }
            all.regions.append(&mut atlas.regions);
            all.pages.append(&mut atlas.pages);
        }
        Ok(all)
    }

    /// The best named that has every region, or else the best named. Not every source can list a folder.
    async fn namesake_atlas(&mut self, data: &SkeletonData) -> Result<Atlas, RigError> {
        let names = atlas_names(self.context.path().path());
        let mut incomplete = None;
        for name in &names {
            match self.atlas(name).await? {
                Some(atlas) if missing_regions(data, &atlas).next().is_none() => return Ok(atlas),
                found => incomplete = incomplete.or(found),
            }
        }
        incomplete.ok_or_else(|| {
            let usual = names.iter().step_by(ATLAS_ENDINGS.len()).skip(1);
            self.missing = usual.map(|name| self.beside(name)).collect();
            let advice =
                "nor an atlas with a shorter form of that name; name one in RigSettings::atlases";
            self.not_found(&names[0], "no-atlas", advice)
        })
    }

    async fn page(&mut self, declared: &AtlasPage, version: Version) -> Result<Page, RigError> {
        let name = &declared.name;
        let bytes = self.bytes(name).await?;
        let bytes =
            bytes.ok_or_else(|| self.not_found(name, "missing-page", "a page of the atlas"))?;
        let decode = |alpha| {
            let refusal = |error| format!("{}: {error}", self.beside(name));
            Page::decode(&bytes, alpha).map_err(|error| RigError::new("bad-page", refusal(error)))
        };
        let pma = self.settings.pma.or(declared.pma);
        if pma == Some(true) {
            return decode(Alpha::Premultiplied);
        }
        let page = decode(Alpha::Straight)?;
        // Atlases of that age do not say.
        if pma.is_none() && version == Version::V3_8 && page.contradicts(Alpha::Straight) {
            return decode(Alpha::Premultiplied);
        }
        Ok(page)
    }
}

fn refuse_pointer(bytes: &[u8], path: &Path) -> Result<(), FileError> {
    if is_lfs_pointer(bytes) {
        return Err(FileError::LfsPointer(path.to_owned()));
    }
    Ok(())
}

/// `hero-pro.atlas` and then `hero.atlas` for `hero-pro.skel.bytes`, each with every ending. Never empty.
fn atlas_names(skeleton: &Path) -> Vec<String> {
    let mut stem = skeleton.to_owned();
    if stem
        .extension()
        .is_some_and(|last| last == "txt" || last == "bytes")
    {
        stem.set_extension("");
    }
    let stem = stem.file_stem().unwrap_or_default().to_string_lossy();
    let breaks = stem.rmatch_indices(|one: char| !one.is_alphanumeric());
    let ends = [stem.len()].into_iter().chain(breaks.map(|(at, _)| at));
    let names =
        ends.flat_map(|end| ATLAS_ENDINGS.map(|ending| format!("{}{ending}", &stem[..end])));
    names.collect()
}

/// An atlas may serve many rigs.
fn pages_used(data: &SkeletonData, atlas: &Atlas) -> BTreeSet<usize> {
    let regions = &atlas.by_name();
    let images = data.attachments.iter().filter_map(Attachment::image);
    // A sequence may claim any number of frames, so each stops at the first that the atlas lacks.
    let used = images.flat_map(|image| {
        (0..image.frame_count()).map_while(|frame| regions.get(&image.region_name(frame)))
    });
    used.map(|region| region.page).collect()
}

/// The texels stay encoded: Spine filters and tints them as they are stored.
fn image(page: &Page, declared: &AtlasPage) -> Image {
    let size = Extent3d {
        width: page.width(),
        height: page.height(),
        depth_or_array_layers: 1,
    };
    let filters = page_filters(declared);
    let [min_filter, mag_filter] = [filters.minify, filters.magnify].map(|filter| match filter {
        Filter::Linear => ImageFilterMode::Linear,
        Filter::Nearest => ImageFilterMode::Nearest,
    });
    let [address_mode_u, address_mode_v] = declared.repeat.map(|repeats| match repeats {
        true => ImageAddressMode::Repeat,
        false => ImageAddressMode::ClampToEdge,
    });
    Image {
        sampler: ImageSampler::Descriptor(ImageSamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter,
            min_filter,
            ..default()
        }),
        ..Image::new(
            size,
            TextureDimension::D2,
            page.texels().as_flattened().to_vec(),
            TextureFormat::Rgba8Unorm,
            RenderAssetUsages::RENDER_WORLD,
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn longer_names_are_tried_first() {
        let mut names = atlas_names(Path::new("rigs/hero-pro.v2.skel.bytes"));
        names.retain(|name| name.ends_with(".atlas") && !name.contains("pma"));
        assert_eq!(names, ["hero-pro.v2.atlas", "hero-pro.atlas", "hero.atlas"]);
    }
}
