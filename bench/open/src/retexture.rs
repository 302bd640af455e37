//! A Spine rig drawn with another atlas's texels, to tell error in its art from error in its poses.

use std::path::Path;
use std::sync::Arc;

use rigfarm_files::FileError;
use rigfarm_shot::Shot;
use rigfarm_spine::{Atlas, AtlasRegion};

use crate::locate::folder_of;
use crate::spine::AtlasFile;
use crate::{OpenError, Options, PageCache, SpineRig};

/// A rig with another atlas's texels.
#[derive(Debug)]
pub struct Retextured {
    /// What to draw.
    pub shot: Shot,
    /// The distinct scales of the other atlas's pages.
    pub scales: Vec<f64>,
    /// Those of the rig's own.
    pub own_scales: Vec<f64>,
    /// Regions that the other atlas lacks. They keep their own texels.
    pub unmatched: Vec<String>,
}

fn scales(atlas: &Atlas) -> Vec<f64> {
    let mut scales: Vec<f64> = atlas
        .pages
        .iter()
        .map(|page| page.scale.unwrap_or(1.0))
        .collect();
    scales.sort_by(f64::total_cmp);
    scales.dedup();
    scales
}

impl SpineRig {
    /// Takes each region from the atlas at `other`, if it has one of that name.
    pub fn retextured(
        &self,
        other: &Path,
        options: &Options,
        pages: &PageCache,
    ) -> Result<Retextured, OpenError> {
        let mut merged = Atlas::default();
        let mut both = Vec::new();
        // The first region of a name wins.
        let sources = [
            self.atlas(Some(other))?,
            self.atlas(options.atlas.as_deref())?,
        ];
        for source in sources.iter().flatten() {
            let path = &source.file.path;
            let folder = std::path::absolute(Path::new(".").join(folder_of(path)))
                .map_err(|error| FileError::Unreadable(path.clone(), error))?;
            let first_page = merged.pages.len();
            merged
                .regions
                .extend(source.atlas.regions.iter().map(|region| AtlasRegion {
                    page: first_page + region.page,
                    ..region.clone()
                }));
            merged.pages.extend(source.atlas.pages.iter().cloned());
            merged.pages[first_page..]
                .iter_mut()
                .for_each(|page| page.name = folder.join(&page.name).display().to_string());
            both.push(&source.atlas);
        }
        let theirs = both[0];
        let own = both.get(1).copied();
        let known = theirs.by_name();
        let own_regions = own.into_iter().flat_map(|own| &own.regions);
        let mut rig = self.clone();
        rig.atlas = Some(Arc::new(AtlasFile {
            file: self.file.clone(),
            atlas: merged,
        }));
        Ok(Retextured {
            shot: rig
                .open(
                    &Options {
                        atlas: None,
                        ..options.clone()
                    },
                    pages,
                )?
                .shot,
            scales: scales(theirs),
            own_scales: own.map(scales).unwrap_or_default(),
            unmatched: own_regions
                .map(|region| region.name.clone())
                .filter(|name| !known.contains_key(name.as_str()))
                .collect(),
        })
    }
}
