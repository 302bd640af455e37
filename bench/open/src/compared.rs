//! Comparing two rigs that have been read, with their art.

use std::collections::BTreeSet;
use std::sync::Arc;

use rigfarm_compare::{self as compare, Comparison, Fingerprint, Kind};
use rigfarm_shot::Page;
use rigfarm_spine::AtlasPage;

use crate::art::ShownArt;
use crate::candidate::Candidate;
use crate::error::OpenError;
use crate::pages::PageCache;
use crate::spine::Notes;

/// One side of a comparison.
#[derive(Clone, Copy, Debug)]
pub struct Compared<'a> {
    /// The rig.
    pub candidate: &'a Candidate,
    /// A skeleton's art, if it was found.
    pub art: Option<&'a ShownArt>,
}

/// A page's texels. The two differ where an old atlas does not state its alpha, and that looks premultiplied.
struct Readings {
    drawn: Arc<Page>,
    as_stated: Arc<Page>,
    is_premultiplied: bool,
}

impl Compared<'_> {
    /// Everything that differs in a later rig.
    pub fn compare(self, new: Self, cache: &PageCache) -> Result<Comparison, OpenError> {
        let mut comparison = self.compare_in(None, new, cache)?;
        let arts = [self.art, new.art].into_iter().flatten();
        for skin in BTreeSet::from_iter(arts.flat_map(|art| art.by_skin.keys())) {
            // A skin's own atlas can hold other texels under the same region's name.
            for mut change in self.compare_in(Some(skin), new, cache)?.changes {
                if change.object.kind == Kind::Region && !comparison.changes.contains(&change) {
                    change.skins = vec![skin.clone()];
                    comparison.changes.push(change);
                }
            }
        }
        Ok(comparison)
    }

    fn compare_in(
        self,
        skin: Option<&str>,
        new: Self,
        cache: &PageCache,
    ) -> Result<Comparison, OpenError> {
        let old_pages = self.pages(skin, cache)?;
        let new_pages = new.pages(skin, cache)?;
        // A repack can turn the guess at a page's alpha, so it is followed only where it is the same for every page.
        let is_agreed = old_pages
            .iter()
            .chain(&new_pages)
            .all(|page| page.is_premultiplied);
        let [old_pages, new_pages] = [old_pages, new_pages].map(|pages| {
            let chosen = pages.into_iter().map(|page| {
                if is_agreed {
                    page.drawn
                } else {
                    page.as_stated
                }
            });
            Vec::from_iter(chosen)
        });
        Ok(compare::compare(
            self.rig(skin, &old_pages),
            new.rig(skin, &new_pages),
        ))
    }

    fn pages(self, skin: Option<&str>, cache: &PageCache) -> Result<Vec<Readings>, OpenError> {
        let (Candidate::Spine(rig), Some(art)) = (self.candidate, self.art) else {
            return Ok(Vec::new());
        };
        let art = art.in_skin(skin);
        let load = |page: &AtlasPage| rig.load_page(art, page, None, cache, &mut Notes::default());
        let read = |page: &AtlasPage| {
            let drawn = load(page)?;
            let as_stated = load(&AtlasPage {
                pma: page.pma.or(Some(false)),
                ..page.clone()
            })?;
            Ok(Readings {
                is_premultiplied: page.pma == Some(true) || drawn.digest() != as_stated.digest(),
                drawn,
                as_stated,
            })
        };
        art.atlas.pages.iter().map(read).collect()
    }
}

impl<'a> Compared<'a> {
    fn rig(self, skin: Option<&str>, pages: &'a [Arc<Page>]) -> compare::Rig<'a> {
        let art = self.art.map(|art| compare::Art {
            atlas: &art.in_skin(skin).atlas,
            pages,
        });
        match self.candidate {
            Candidate::Spine(rig) => compare::Rig::Spine(rig.data(), art),
            Candidate::Gltf(rig) => compare::Rig::Gltf(rig.model()),
        }
    }
}

impl Candidate {
    /// The names in it, for telling which rig it was renamed from.
    pub fn fingerprint(&self) -> Fingerprint {
        let bare = Compared {
            candidate: self,
            art: None,
        };
        Fingerprint::of(bare.rig(None, &[]))
    }
}
