//! Which object of the new rig each of the old has become.
//!
//! Pairing decides only how changes are worded. Whatever is paired is then compared, so none can be missed.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use indexmap::IndexMap;
use serde_json::Value;

use crate::description::{Clip, Datum, Item};
use crate::number::shown;
use crate::track::Track;
use crate::{Fingerprint, Kind, Object};

/// Pairs that are tried in search of renamed objects: about a second's work. Those left count as removed and added.
const MOST_TRIALS: usize = 1 << 20;
/// The share of all their keys, or attachments, that two animations or skins must both have for one to be the other
/// renamed.
const SHARED_IF_RENAMED: f64 = 1.0 / 3.0;

/// An animation or a skin, and the fingerprint of what it holds.
type Printed<'a> = (&'a Item, Fingerprint);

#[derive(Default)]
pub struct Pairs {
    partners: HashMap<Rc<Object>, Rc<Object>>,
    /// The new objects that have a partner.
    taken: HashSet<Rc<Object>>,
    /// While pairs are sought, two objects that have no partner yet may stand for each other.
    is_open: bool,
}

impl Pairs {
    /// Pairs everything that is in the setup of two rigs.
    pub fn of_setups(old: &[Item], new: &[Item]) -> Self {
        let mut pairs = Self {
            is_open: true,
            ..Self::default()
        };
        let namesakes: HashMap<&Object, &Item> =
            new.iter().map(|item| (&*item.object, item)).collect();
        let (held, free): (Vec<&Item>, Vec<&Item>) =
            old.iter().partition(|item| item.object.is_held());
        let by_name = |item: &Item| namesakes.get(&*item.object).copied();
        pairs.join_each(&free, |_, old| {
            by_name(old).filter(|new| old.is_named && new.is_named)
        });
        pairs.join_each(&free, |pairs, old| {
            by_name(old).filter(|new| pairs.is_alike(old, new))
        });

        // A Spine skin is known by what it holds, since its own properties say almost nothing.
        let gone_skins = skin_prints(old, |skin| pairs.partner(&skin.object).is_none());
        let come_skins = skin_prints(new, |skin| !pairs.has_partner(skin));
        pairs.join_similar(&gone_skins, &come_skins);
        let free = without(free, &gone_skins);
        let spare = new
            .iter()
            .filter(|new| !new.object.is_held() && !pairs.has_partner(new));
        let spare = without(spare.collect(), &come_skins);
        let mut trials = 0..MOST_TRIALS;
        pairs.join_each(&free, |pairs, old| {
            let mut tried = spare
                .iter()
                .copied()
                .take_while(|_| trials.next().is_some());
            tried.find(|new| !pairs.has_partner(new) && pairs.is_alike(old, new))
        });
        pairs.join_each(&free, |_, old| by_name(old));
        pairs.join_each(&free, |pairs, old| {
            let is_nameless_too = |new: &&Item| !new.is_named && new.object.kind == old.object.kind;
            let mut tried = spare
                .iter()
                .copied()
                .take_while(|_| !old.is_named && trials.next().is_some());
            tried.find(|new| is_nameless_too(new) && !pairs.has_partner(new))
        });
        pairs.join_each(&held, |pairs, old| {
            namesakes.get(&pairs.under_new_names(&old.object)?).copied()
        });
        pairs.is_open = false;
        pairs
    }

    /// Pairs animations by name, and those left by the keys that they share.
    pub fn add_animations(&mut self, old: &[Clip], new: &[Clip]) {
        let namesakes: HashMap<&Object, &Item> = new
            .iter()
            .map(|clip| (&*clip.own.object, &clip.own))
            .collect();
        let olds: Vec<&Item> = old.iter().map(|clip| &clip.own).collect();
        let by_name = |item: &Item| namesakes.get(&*item.object).copied();
        self.join_each(&olds, |_, old| {
            by_name(old).filter(|new| old.is_named && new.is_named)
        });

        let gone: Vec<Printed> = old
            .iter()
            .filter(|clip| self.partner(&clip.own.object).is_none())
            .map(|clip| (&clip.own, key_print(clip, self)))
            .collect();
        let come: Vec<Printed> = new
            .iter()
            .filter(|clip| !gone.is_empty() && !self.has_partner(&clip.own))
            .map(|clip| (&clip.own, key_print(clip, &Self::default())))
            .collect();
        self.join_similar(&gone, &come);
        self.join_each(&olds, |_, old| by_name(old));
    }

    /// Pairs those that are similar enough, the most similar first.
    fn join_similar(&mut self, gone: &[Printed], come: &[Printed]) {
        if gone.len() * come.len() > MOST_TRIALS {
            return;
        }
        let mut likely = Vec::new();
        for (old, old_print) in gone {
            for (new, new_print) in come {
                let similarity = old_print.similarity(new_print);
                if similarity >= SHARED_IF_RENAMED {
                    likely.push((similarity, *old, *new));
                }
            }
        }
        likely.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, old, new) in likely {
            self.join_each(&[old], |_, _| Some(new));
        }
    }

    /// Pairs each item that has no partner with the one that `find` gives, if that has none either.
    fn join_each<'a>(
        &mut self,
        olds: &[&Item],
        mut find: impl FnMut(&Self, &Item) -> Option<&'a Item>,
    ) {
        for old in olds {
            if self.partner(&old.object).is_none()
                && let Some(new) = find(self, old)
                && self.taken.insert(Rc::clone(&new.object))
            {
                self.partners
                    .insert(Rc::clone(&old.object), Rc::clone(&new.object));
            }
        }
    }

    fn is_alike(&self, old: &Item, new: &Item) -> bool {
        old.object.kind == new.object.kind
            && old.properties.len() == new.properties.len()
            && old.properties.iter().enumerate().all(|(at, property)| {
                new.property(&property.name, at).is_some_and(|other| {
                    // A set's members may not be paired yet.
                    matches!(property.datum, Datum::Set(_))
                        || property.datum.difference(&other.datum, self).is_none()
                })
            })
    }

    /// What an attachment, morph or joint is called once the objects that name it have their new names.
    fn under_new_names(&self, object: &Object) -> Option<Object> {
        let now = |kind, name: &String| Some(self.partner(&Object::new(kind, name))?.name.clone());
        let holder = |kind, name: &Option<String>| match name {
            Some(name) => now(kind, name).map(Some),
            None => Some(None),
        };
        Some(Object {
            kind: object.kind,
            name: match object.kind {
                Kind::Joint => now(Kind::Node, &object.name)?,
                _ => object.name.clone(),
            },
            slot: holder(Kind::Slot, &object.slot)?,
            skin: holder(Kind::Skin, &object.skin)?,
            mesh: holder(Kind::Mesh, &object.mesh)?,
        })
    }

    /// What an old object has become.
    pub fn partner(&self, old: &Object) -> Option<&Rc<Object>> {
        self.partners.get(old)
    }

    fn has_partner(&self, new: &Item) -> bool {
        self.is_taken(&new.object)
    }

    /// Whether a new object is one that the old rig has.
    pub fn is_taken(&self, new: &Object) -> bool {
        self.taken.contains(new)
    }

    /// Whether an old object has become this new one.
    pub fn matches(&self, old: &Object, new: &Object) -> bool {
        match self.partner(old) {
            Some(partner) => **partner == *new,
            None => self.is_open && !self.is_taken(new),
        }
    }

    pub fn all_match(&self, old: &[Rc<Object>], new: &[Rc<Object>]) -> bool {
        old.len() == new.len() && old.iter().zip(new).all(|(old, new)| self.matches(old, new))
    }
}

impl Object {
    fn is_held(&self) -> bool {
        self.skin.is_some() || self.mesh.is_some()
    }
}

/// The Spine skins that are `wanted` and hold attachments. Each attachment counts once for its image and once for
/// the rest of it, since images are often named after their skin.
fn skin_prints(setup: &[Item], wanted: impl Fn(&Item) -> bool) -> Vec<Printed<'_>> {
    let mut skins: IndexMap<&str, (&Item, Vec<String>)> = setup
        .iter()
        .filter(|item| item.object.kind == Kind::Skin && wanted(item))
        .map(|skin| (&*skin.object.name, (skin, Vec::new())))
        .collect();
    for item in setup {
        let Object {
            name,
            slot: Some(slot),
            skin: Some(skin),
            ..
        } = &*item.object
        else {
            continue;
        };
        let Some((_, words)) = skins.get_mut(&**skin) else {
            continue;
        };
        for is_image in [true, false] {
            let chosen = item
                .properties
                .iter()
                .filter(|one| matches!(&*one.name, "name" | "path") == is_image);
            let values: Value = chosen.map(|one| one.datum.shown()).collect();
            words.push(format!("{slot} {name} {values}"));
        }
    }
    skins
        .into_values()
        .filter(|(_, words)| !words.is_empty())
        .map(|(skin, words)| (skin, Fingerprint::of_words(words)))
        .collect()
}

fn without<'a>(mut items: Vec<&'a Item>, printed: &[Printed]) -> Vec<&'a Item> {
    let left_out: HashSet<&Object> = printed.iter().map(|(item, _)| &*item.object).collect();
    items.retain(|item| !left_out.contains(&*item.object));
    items
}

/// An animation's keys, under the new names of what they key. Tracks that hold still count only if all do, since
/// baked clips have most of those in common.
fn key_print(clip: &Clip, pairs: &Pairs) -> Fingerprint {
    let mut moving = Vec::new();
    let mut still = Vec::new();
    for item in &clip.keyed {
        let object = pairs.partner(&item.object).unwrap_or(&item.object);
        for property in &item.properties {
            let Datum::Track(track) = &property.datum else {
                continue;
            };
            let keys = 0..track.keys.len();
            let is_still =
                track.width > 0 && keys.clone().all(|key| track.stored(key) == track.stored(0));
            let words = keys.map(|key| {
                format!(
                    "{} {} {}",
                    object.name,
                    property.name,
                    rough_key(track, key)
                )
            });
            if is_still { &mut still } else { &mut moving }.extend(words);
        }
    }
    Fingerprint::of_words(if moving.is_empty() { still } else { moving })
}

/// A key to a hundredth, which an export as JSON keeps.
fn rough_key(track: &Track, key: usize) -> String {
    let numbers = [track.keys[key].time]
        .into_iter()
        .chain(track.stored(key).iter().copied());
    let hundredths: Vec<f32> = numbers.map(|number| (number * 100.0).round()).collect();
    let state = track.keys[key]
        .state
        .as_ref()
        .map(|state| state.shown())
        .unwrap_or_default();
    format!("{} {state}", shown(&hundredths))
}
