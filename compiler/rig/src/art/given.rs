//! An atlas that something else packed.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use glam::IVec2;
use image::RgbaImage;
use rigfarm_files::{Fence, did_you_mean, find_file};
use rigfarm_spine::{Atlas, AtlasRegion};

use super::Art;
use crate::BuildError;
use crate::load::beside;
use crate::read::Name;

pub(super) struct GivenAtlas {
    path: PathBuf,
    text: String,
    pub atlas: Atlas,
    is_in_old_form: bool,
    /// The first region of each name.
    index: HashMap<String, usize>,
}

impl GivenAtlas {
    pub fn open(path: &Path, fence: &Fence) -> Result<Self, BuildError> {
        Self::parse(fence.read_text(path)?, path)
    }

    /// Its pages lie beside `path`.
    pub fn parse(text: String, path: &Path) -> Result<Self, BuildError> {
        let atlas = Atlas::parse(&text, &path.display().to_string())?;
        let index = atlas
            .regions
            .iter()
            .enumerate()
            .rev()
            .map(|(index, region)| (region.name.clone(), index))
            .collect();
        Ok(Self {
            path: path.to_owned(),
            is_in_old_form: Atlas::is_in_old_form(&text),
            text,
            atlas,
            index,
        })
    }

    pub fn find(&self, name: &str) -> Option<&AtlasRegion> {
        self.index
            .get(name)
            .map(|&index| &self.atlas.regions[index])
            .or_else(|| self.atlas.find(name))
    }

    pub fn art(&self, name: &Name) -> Result<Art, String> {
        let Some(region) = self.find(name) else {
            let near = did_you_mean(
                name,
                self.atlas.regions.iter().map(|region| region.name.as_str()),
            );
            return Err(format!(
                "{} has no region {name}{near}",
                self.path.display()
            ));
        };
        let page = &self.atlas.pages[region.page];
        let corner = region.position.map(i64::from);
        let packed = region.packed_size().map(i64::from);
        let leaves = |size: &[u32; 2]| {
            (0..2).any(|axis| corner[axis] < 0 || corner[axis] + packed[axis] > size[axis].into())
        };
        if let Some([width, height]) = page.size.filter(leaves) {
            let found = format!(
                "{} x {} at ({}, {})",
                packed[0], packed[1], corner[0], corner[1]
            );
            return Err(format!(
                "the region {name} is {found}; it must lie on its page, which is {width} x {height}"
            ));
        }
        Ok(self.measured(name, region))
    }

    pub fn measured(&self, name: &str, region: &AtlasRegion) -> Art {
        let page = &self.atlas.pages[region.page];
        let texel = 1.0 / page.scale.filter(|scale| *scale > 0.0).unwrap_or(1.0);
        Art {
            region: name.to_owned(),
            size: IVec2::from(region.original).as_dvec2() * texel,
            texel: (page.scale.is_some() || !self.is_in_old_form).then_some(texel),
            file: None,
        }
    }

    /// The page's file, which may differ from its name in letter case and Unicode form.
    pub fn page_path(&self, page: usize) -> PathBuf {
        find_file(&beside(&self.path, ""), &self.atlas.pages[page].name)
    }

    /// The atlas with its pages renamed, and without stray white space.
    pub fn text_with(&self, page_names: &[String]) -> String {
        let mut text = String::new();
        let mut names = page_names.iter();
        let mut on_page = false;
        for line in self
            .text
            .lines()
            .flat_map(|line| line.split('\r'))
            .map(str::trim)
        {
            if on_page {
                on_page = !line.is_empty();
                text.extend([line, "\n"]);
            } else if !line.is_empty() && !line.contains(':') {
                on_page = true;
                text.extend([names.next().map_or(line, String::as_str), "\n"]);
            }
        }
        text.truncate(text.trim_end().len());
        if text.is_empty() { text } else { text + "\n" }
    }
}

/// The alpha at a fraction of the region's untrimmed image.
pub(super) fn alpha_at(region: &AtlasRegion, page: &RgbaImage, uv: [f64; 2]) -> u8 {
    let at = region.mesh_position(uv);
    let kept = |axis: usize| {
        (0.0..f64::from(region.packed_size()[axis]))
            .contains(&(at[axis] - f64::from(region.position[axis])))
    };
    page.get_pixel_checked(at[0] as u32, at[1] as u32)
        .filter(|_| kept(0) && kept(1))
        .map_or(0, |pixel| pixel[3])
}
