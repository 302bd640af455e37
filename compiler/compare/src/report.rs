//! From two descriptions to their changes.

use std::collections::HashMap;

use serde_json::Value;

use crate::description::{Clip, Description, Item, either_skins};
use crate::difference::Difference;
use crate::number::{decimal, tidy};
use crate::pairing::Pairs;
use crate::{Action, AnimationPair, Change, Comparison, Kind, Nature, Object, Place};

pub fn compare(old: Description, new: Description) -> Comparison {
    let mut pairs = Pairs::of_setups(&old.setup, &new.setup);
    pairs.add_animations(&old.animations, &new.animations);
    let mut report = Report {
        pairs: &pairs,
        animation: None,
        changes: Vec::new(),
    };
    report.setup(&old.setup, &new.setup);
    let mut animations = Vec::new();
    for [old, new] in paired(&old.animations, &new.animations, |clip| &clip.own, &pairs) {
        let name = |clip: &Clip| clip.own.object.name.clone();
        let pair = AnimationPair {
            old: old.map(name),
            new: new.map(name),
        };
        report.animation = Some(pair.name().to_owned());
        report.clip(old, new);
        animations.push(pair);
    }
    let mut not_compared = [old.not_compared, new.not_compared].concat();
    not_compared.sort();
    not_compared.dedup();
    Comparison {
        changes: report.changes,
        animations,
        not_compared,
    }
}

/// Each new element with the old one that became it, and then the old ones left.
fn paired<'a, T>(
    old: &'a [T],
    new: &'a [T],
    item: fn(&T) -> &Item,
    pairs: &Pairs,
) -> Vec<[Option<&'a T>; 2]> {
    let places: HashMap<&Object, usize> =
        new.iter().map(|one| &*item(one).object).zip(0..).collect();
    let mut paired: Vec<_> = new.iter().map(|one| [None, Some(one)]).collect();
    for one in old {
        match pairs
            .partner(&item(one).object)
            .and_then(|partner| places.get(&**partner))
        {
            Some(&place) => paired[place][0] = Some(one),
            None => paired.push([Some(one), None]),
        }
    }
    paired
}

struct Report<'a> {
    pairs: &'a Pairs,
    /// Where the changes that are being found hold.
    animation: Option<String>,
    changes: Vec<Change>,
}

impl Report<'_> {
    fn setup(&mut self, old: &[Item], new: &[Item]) {
        for [old, new] in paired(old, new, |item| item, self.pairs) {
            self.item(old, new);
        }
    }

    fn clip(&mut self, old: Option<&Clip>, new: Option<&Clip>) {
        self.item(old.map(|clip| &clip.own), new.map(|clip| &clip.own));
        if let Some((old, new)) = old.zip(new) {
            for [old, new] in paired(&old.keyed, &new.keyed, |item| item, self.pairs) {
                self.properties(old, new);
            }
        }
    }

    fn item(&mut self, old: Option<&Item>, new: Option<&Item>) {
        match (old, new) {
            (Some(old), Some(new)) => {
                // A joint goes by its node's name.
                let has_name = (old.is_named || new.is_named) && new.object.kind != Kind::Joint;
                if has_name && old.object.name != new.object.name {
                    let names =
                        Difference::abrupt(old.object.name.as_str(), new.object.name.as_str());
                    self.push(new, Some("name"), Action::Renamed, Nature::Structure, names);
                }
                self.properties(Some(old), Some(new));
            }
            (Some(old), None)
                if holder(&old.object).is_none_or(|one| self.pairs.partner(&one).is_some()) =>
            {
                self.whole(old, Action::Removed);
            }
            (None, Some(new))
                if holder(&new.object).is_none_or(|one| self.pairs.is_taken(&one)) =>
            {
                self.whole(new, Action::Added);
            }
            // It came or went with the skin or mesh that holds it.
            _ => {}
        }
    }

    fn whole(&mut self, item: &Item, action: Action) {
        self.push(
            item,
            None,
            action,
            Nature::Structure,
            Difference::abrupt(Value::Null, Value::Null),
        );
    }

    fn properties(&mut self, old: Option<&Item>, new: Option<&Item>) {
        let Some(item) = new.or(old) else { return };
        let first = self.changes.len();
        for (at, property) in new.iter().flat_map(|new| &new.properties).enumerate() {
            let name = Some(&*property.name);
            match old.and_then(|old| old.property(&property.name, at)) {
                None => self.push(
                    item,
                    name,
                    Action::Added,
                    property.nature,
                    property.datum.addition(),
                ),
                Some(before) => {
                    if let Some(difference) = before.datum.difference(&property.datum, self.pairs) {
                        let nature = if before.nature.is_gradual() {
                            property.nature
                        } else {
                            before.nature
                        };
                        self.push(item, name, Action::Changed, nature, difference);
                    }
                }
            }
        }
        for (at, property) in old.iter().flat_map(|old| &old.properties).enumerate() {
            if new
                .and_then(|new| new.property(&property.name, at))
                .is_none()
            {
                let difference = property.datum.addition().reversed();
                self.push(
                    item,
                    Some(&property.name),
                    Action::Removed,
                    property.nature,
                    difference,
                );
            }
        }
        if let Some(old) = old {
            for change in &mut self.changes[first..] {
                change.skins = either_skins(&old.skins, &item.skins);
            }
        }
    }

    fn push(
        &mut self,
        item: &Item,
        property: Option<&str>,
        action: Action,
        nature: Nature,
        difference: Difference,
    ) {
        let mut change = Change::new(item, property, action, nature, difference);
        change.place.animation.clone_from(&self.animation);
        self.changes.push(change);
    }
}

/// The skin or mesh that an object is part of.
fn holder(object: &Object) -> Option<Object> {
    let skin = object
        .skin
        .as_ref()
        .map(|name| Object::new(Kind::Skin, name));
    skin.or_else(|| {
        object
            .mesh
            .as_ref()
            .map(|name| Object::new(Kind::Mesh, name))
    })
}

impl Change {
    /// A change that belongs to no animation.
    pub(crate) fn new(
        item: &Item,
        property: Option<&str>,
        action: Action,
        nature: Nature,
        difference: Difference,
    ) -> Self {
        let Difference {
            old,
            new,
            amount,
            share,
            is_abrupt,
            time,
            span,
            mut times,
        } = difference;
        times.sort_by(f32::total_cmp);
        times.dedup();
        Self {
            object: Object::clone(&item.object),
            property: property.map(str::to_owned),
            action,
            place: Place {
                animation: None,
                time: time.map(decimal),
                span: span.map(|span| span.map(decimal)),
                times: times.into_iter().map(f64::from).collect(),
            },
            old,
            new,
            amount: amount.map(tidy).filter(|amount| amount.is_finite()),
            share,
            skins: item.skins.clone(),
            nature: if is_abrupt { nature.abrupt() } else { nature },
        }
    }
}
