//! Compares two loaded rigs, Spine or glTF, and names everything that a game could notice.
//!
//! [`compare`] gives the [`Change`]s. What only an editor reads, the order of a map, a buffer's layout, a region's
//! place on its page and the choice between JSON and binary are no change. A [`Ruler`] then measures how far the
//! changes move things, and a [`Fingerprint`] tells which rig another was renamed from.
//!
//! ```
//! use rigfarm_compare::{Rig, compare};
//! use rigfarm_spine::SkeletonData;
//!
//! let with_x = |x: u32| {
//!     let text = format!(r#"{{"skeleton": {{"spine": "4.3"}}, "bones": [{{"name": "root", "x": {x}}}]}}"#);
//!     SkeletonData::from_json(&text, "hero.json").unwrap()
//! };
//! let (old, new) = (with_x(2), with_x(5));
//! let comparison = compare(Rig::Spine(&old, None), Rig::Spine(&new, None));
//! assert_eq!(comparison.changes[0].to_string(), r#"bone "root": x 2 → 5 in the setup pose"#);
//! ```

mod change;
mod description;
mod difference;
mod fingerprint;
mod gltf;
mod list;
mod movement;
mod number;
mod pairing;
mod report;
mod sentence;
mod spine;
mod texels;
mod track;

use std::sync::Arc;

use rigfarm_gltf::Model;
use rigfarm_shot::Page;
use rigfarm_spine::{Atlas, SkeletonData};

use description::{Description, Item};

pub use change::{Action, AnimationPair, Change, Comparison, Kind, Nature, Object, Place, Share};
pub use fingerprint::Fingerprint;
pub use movement::{Move, Movement, Ruler};

/// One side of a comparison.
#[derive(Clone, Copy, Debug)]
pub enum Rig<'a> {
    /// A Spine skeleton. Unless both sides have their art, [`Comparison::not_compared`] says so.
    Spine(&'a SkeletonData, Option<Art<'a>>),
    /// A glTF model. It fetches its own images.
    Gltf(&'a Model),
}

/// What a Spine skeleton is drawn with.
#[derive(Clone, Copy, Debug)]
pub struct Art<'a> {
    /// The regions.
    pub atlas: &'a Atlas,
    /// One for each of the atlas's pages.
    pub pages: &'a [Arc<Page>],
}

/// Everything that differs between two rigs. A Spine rig against a glTF one is a single change of `format`.
pub fn compare(old: Rig<'_>, new: Rig<'_>) -> Comparison {
    match (old, new) {
        (Rig::Spine(old, old_art), Rig::Spine(new, new_art)) => {
            spine::compare([old, new], [old_art, new_art])
        }
        (Rig::Gltf(old), Rig::Gltf(new)) => {
            report::compare(gltf::describe(old), gltf::describe(new))
        }
        _ => report::compare(old.format_alone(), new.format_alone()),
    }
}

impl Rig<'_> {
    fn format_alone(self) -> Description {
        let format = match self {
            Self::Spine(..) => "Spine",
            Self::Gltf(_) => "glTF",
        };
        let mut rig = Item::new(Object::rig());
        rig.exact("format", Nature::Structure, format);
        Description {
            setup: vec![rig],
            ..Description::default()
        }
    }
}
