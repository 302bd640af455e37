//! A Spine rig drawn with another atlas's texels, to tell error in its art from error in its poses.

use std::path::Path;

use rigfarm_shot::Shot;
use rigfarm_spine::Atlas;

use crate::art::Art;
use crate::error::OpenError;
use crate::options::Options;
use crate::pages::PageCache;
use crate::spine::SpineRig;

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
        let own = self.art(options)?;
        let theirs = self.art(&Options {
            atlases: vec![other.to_owned()],
            ..options.clone()
        })?;
        let both = Art::join(vec![Art::clone(&theirs), Art::clone(&own)]);
        let unnamed = Options {
            atlases: Vec::new(),
            ..options.clone()
        };
        let known = theirs.atlas.by_name();
        let names = own.atlas.regions.iter().map(|region| region.name.clone());
        Ok(Retextured {
            shot: self.clone().with_art(both).open(&unnamed, pages)?.shot,
            scales: scales(&theirs.atlas),
            own_scales: scales(&own.atlas),
            unmatched: names
                .filter(|name| known.get(name.as_str()).is_none())
                .collect(),
        })
    }
}
