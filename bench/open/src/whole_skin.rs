//! Choosing a skin in which a rig is seen whole, for pictures that nobody chose a skin for.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use rigfarm_runtime::SkinSet;
use rigfarm_spine::{SkeletonData, SkinId};

use crate::candidate::Candidate;
use crate::error::OpenError;
use crate::opened::Opened;
use crate::options::Options;
use crate::pages::PageCache;
use crate::spine::SpineRig;

impl Candidate {
    /// The skins that make it whole, the fullest first. There is none if it is whole without one.
    pub fn whole_skins(&self) -> Vec<String> {
        match self {
            Self::Spine(rig) => rig.whole_skins(),
            Self::Gltf(..) => Vec::new(),
        }
    }

    /// Opens it in the skin that `options` name, or else in the first whole skin that its art can draw. Also gives the
    /// options with that skin.
    pub fn open_whole(
        &self,
        options: &Options,
        pages: &PageCache,
    ) -> Result<(Options, Opened), OpenError> {
        let skins = if options.skin.is_none() {
            self.whole_skins()
        } else {
            Vec::new()
        };
        let mut first_error = None;
        for skin in skins {
            let dressed = Options {
                skin: Some(skin),
                ..options.clone()
            };
            match self.open(&dressed, pages) {
                Ok(opened) => return Ok((dressed, opened)),
                Err(error) => first_error = first_error.or(Some(error)),
            }
        }
        match first_error {
            Some(error) => Err(error),
            None => Ok((options.clone(), self.open(options, pages)?)),
        }
    }
}

impl SpineRig {
    fn whole_skins(&self) -> Vec<String> {
        let data = self.data();
        let mut filled = vec![BTreeSet::new(); data.skins.len()];
        for attachment in data.attachments.iter().filter(|one| one.image().is_some()) {
            filled[attachment.skin.0].insert(attachment.slot.0);
        }
        let bare = SkinSet::new(self.rig(), &[]);
        let bare_slots = data
            .default_skin()
            .map(|skin| filled[skin.0].clone())
            .unwrap_or_default();
        let mut gains: Vec<(usize, SkinId)> = (0..data.skins.len())
            .map(|skin| (filled[skin].difference(&bare_slots).count(), SkinId(skin)))
            .filter(|&(_, skin)| Some(skin) != data.default_skin())
            .collect();
        gains.sort_by_key(|&(gain, _)| Reverse(gain));
        // A skin that fills as many new slots as the bare rig shows is its body, and not a hat.
        let is_body = |gain: usize| gain > 0 && gain >= shown_in_setup(data, &bare);
        let is_bare = self.skin_warning(&bare).is_some();
        if !is_bare && !gains.first().is_some_and(|&(gain, _)| is_body(gain)) {
            return Vec::new();
        }
        gains.retain(|&(_, skin)| !filled[skin.0].is_empty());
        gains
            .iter()
            .map(|&(_, skin)| data.skins[skin].name.clone())
            .collect()
    }
}

/// How many slots show an image in the setup pose.
fn shown_in_setup(data: &SkeletonData, skin_set: &SkinSet) -> usize {
    let images = skin_set
        .attachments()
        .map(|id| &data.attachments[id])
        .filter(|one| one.image().is_some());
    images
        .filter(|one| data.slots[one.slot].attachment.as_ref() == Some(&one.placeholder))
        .count()
}
