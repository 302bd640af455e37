//! Reading one of many skeletons that are much alike: skins and animations whose text is unchanged are not read again.

use std::sync::Arc;

use super::outline::{self, Outline, Outlined};
use super::{Reader, syntax};
use crate::assemble::SkinIndex;
use crate::error::Result;
use crate::limits::MAX_JSON_OBJECTS;
use crate::model::*;

/// A JSON skeleton that has been read, and that can lend its skins and animations to others.
#[derive(Debug)]
pub struct Precedent {
    text: String,
    outline: Outline,
    data: Arc<SkeletonData>,
}

/// What was read, and a new precedent if the old one served for under half of it.
pub type Reading = (Arc<SkeletonData>, Option<Precedent>);

impl Precedent {
    fn outlined(&self) -> Outlined<'_> {
        Outlined {
            text: &self.text,
            outline: &self.outline,
        }
    }
}

/// `None` if the text is large, or at all amiss, or if a section that it repeats has another meaning in it.
pub fn read(text: &str, precedent: Option<&Precedent>) -> Option<Reading> {
    // So short a text cannot pass that limit, and is little to keep.
    if text.len() > MAX_JSON_OBJECTS {
        return None;
    }
    let (document, outline, passed) = outline::parse(text, precedent.map(Precedent::outlined))?;
    let version = syntax::version_of(&document).ok()?;
    let mut reader = Reader::new(text, version, &document);
    reader.read_setup(&document).ok()?;
    let lender = precedent.filter(|precedent| has_same_names(&precedent.data, &reader.data));
    let mut lent_bytes = 0;
    if passed.skins {
        let lender = &lender?.data;
        reader.data.skins.clone_from(&lender.skins);
        reader.data.attachments.clone_from(&lender.attachments);
        if passed.animations.contains(&false) {
            reader.index_skins().ok()?;
        }
        lent_bytes += outline.skins.len();
    } else {
        reader.read_skins(&document.skins).ok()?;
    }
    reader.read_events(&document).ok()?;
    let lender = lender.filter(|lender| {
        lender.outlined().events() == &text[outline.events.clone()]
            && (passed.skins || has_same_attachments(&lender.data, &reader.data))
    });
    for (index, (name, animation)) in document.animations.0.iter().enumerate() {
        if passed.animations[index] {
            let lent = &lender?.data.animations[index];
            reader.data.animations.push(Arc::clone(lent));
            lent_bytes += outline.animations[index].len();
        } else {
            reader.read_animation(name, animation).ok()?;
        }
    }
    let data = Arc::new(reader.data);
    // A section that is lent would lose its warnings.
    let takes_over = 2 * lent_bytes < text.len() && data.warnings.is_empty();
    let successor = takes_over.then(|| Precedent {
        text: text.to_owned(),
        outline,
        data: Arc::clone(&data),
    });
    Some((data, successor))
}

impl Reader<'_> {
    /// Makes skins that were lent known by name, as reading them does.
    fn index_skins(&mut self) -> Result<()> {
        self.attachments = SkinIndex::of(&self.data);
        let mut skins = self.data.skins.iter().enumerate();
        skins.try_for_each(|(index, skin)| self.skins.add(&skin.name.clone().into(), index))
    }
}

fn all_alike<T>(a: &[T], b: &[T], is_alike: impl Fn(&T, &T) -> bool) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(a, b)| is_alike(a, b))
}

/// All that the reading of skins depends on, beside their text.
fn has_same_names(a: &SkeletonData, b: &SkeletonData) -> bool {
    a.version == b.version
        && all_alike(&a.bones, &b.bones, |a, b| a.name == b.name)
        && all_alike(&a.slots, &b.slots, |a, b| a.name == b.name)
        && all_alike(&a.constraints, &b.constraints, |a, b| {
            a.name == b.name && a.kind.type_of() == b.kind.type_of()
        })
}

/// What the reading of an animation also depends on, beside the events.
fn has_same_attachments(a: &SkeletonData, b: &SkeletonData) -> bool {
    let room = |one: &Attachment| one.vertices().map(Vertices::deform_len);
    all_alike(&a.skins, &b.skins, |a, b| a.name == b.name)
        && all_alike(&a.attachments, &b.attachments, |a, b| {
            (a.skin, a.slot, &a.placeholder, room(a)) == (b.skin, b.slot, &b.placeholder, room(b))
        })
}
