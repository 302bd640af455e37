//! A skeleton's art, cut down to the regions that it shows.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::PathBuf;

use rigfarm_spine::{Atlas, AtlasRegion};

use super::joined::Art;
use crate::error::OpenError;
use crate::options::Options;
use crate::spine::{SpineRig, region_names};

/// A skeleton's art, cut down to the regions that it shows.
#[derive(Clone, Debug, Default)]
pub struct ShownArt {
    /// That of all its skins at once.
    pub whole: Art,
    /// That of each skin that takes some region from elsewhere.
    pub by_skin: BTreeMap<String, Art>,
}

impl ShownArt {
    /// `skins` are those that will be drawn; `None` is the default skin alone.
    pub fn find(rig: &SpineRig, skins: &[Option<String>]) -> Result<Self, OpenError> {
        let shown = HashSet::from_iter(region_names(rig.data().attachments.iter()));
        let mut of_skins = Vec::new();
        for skin in skins {
            let worn = Options {
                skin: skin.clone(),
                ..Options::default()
            };
            // A skin whose art is not found says so when it is opened.
            if let Ok(art) = rig.art(&worn) {
                of_skins.push((skin.as_deref().unwrap_or("default"), trimmed(&art, &shown)));
            }
        }
        let whole = match rig.whole_art(&Options::default()) {
            Ok(art) => trimmed(&art, &shown),
            Err(error) if of_skins.iter().all(|(_, art)| art.atlas.regions.is_empty()) => {
                return Err(error);
            }
            Err(_) => Art::join(of_skins.iter().map(|(_, art)| art.clone()).collect()),
        };
        of_skins.retain(|(_, art)| !is_part_of(art, &whole));
        let by_skin = of_skins
            .into_iter()
            .map(|(skin, art)| (skin.to_owned(), art));
        Ok(Self {
            by_skin: by_skin.collect(),
            whole,
        })
    }

    /// The art of one skin, or with `None` of them all.
    pub fn in_skin(&self, skin: Option<&str>) -> &Art {
        let own = skin.and_then(|skin| self.by_skin.get(skin));
        own.unwrap_or(&self.whole)
    }
}

/// The same art without the regions that no attachment shows, or the pages that this leaves empty.
fn trimmed(art: &Art, shown: &HashSet<String>) -> Art {
    let is_shown =
        |region: &&AtlasRegion| shown.contains(&region.name) || shown.contains(region.name.trim());
    let mut atlas = Atlas::default();
    let mut new_pages = HashMap::new();
    for region in art.atlas.regions.iter().filter(is_shown) {
        let page = *new_pages.entry(region.page).or_insert_with(|| {
            atlas.pages.push(art.atlas.pages[region.page].clone());
            atlas.pages.len() - 1
        });
        atlas.regions.push(AtlasRegion {
            page,
            ..region.clone()
        });
    }
    let mut trimmed = Art::new(atlas, &art.folder);
    trimmed.path.clone_from(&art.path);
    trimmed
}

/// Whether `whole` has each region of `part` at the same place on the same page.
fn is_part_of(part: &Art, whole: &Art) -> bool {
    let regions = whole.atlas.by_name();
    let own = part.atlas.by_name();
    let mut firsts = part
        .atlas
        .regions
        .iter()
        .filter_map(|region| own.get(&region.name));
    firsts.all(|region| {
        let found = regions.get(&region.name);
        found.is_some_and(|found| place(whole, found) == place(part, region))
    })
}

fn place(art: &Art, region: &AtlasRegion) -> (PathBuf, AtlasRegion) {
    let page = art.folder.join(&art.atlas.pages[region.page].name);
    let on_page = AtlasRegion {
        page: 0,
        ..region.clone()
    };
    (page, on_page)
}
