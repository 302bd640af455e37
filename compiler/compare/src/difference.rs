//! How two values of one property differ.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use serde_json::{Value, json};

use crate::description::Datum;
use crate::number::{Numbers, shown};
use crate::pairing::Pairs;
use crate::{Object, Share};

/// The part of a [`crate::Change`] that comes from the values.
#[derive(Clone, Debug, Default)]
pub struct Difference {
    pub old: Value,
    pub new: Value,
    pub amount: Option<f64>,
    pub share: Option<Share>,
    /// It has no small size, though its property is one that can have.
    pub is_abrupt: bool,
    /// See [`crate::Place`].
    pub time: Option<f32>,
    pub span: Option<[f32; 2]>,
    pub times: Vec<f32>,
}

impl Difference {
    pub fn abrupt(old: impl Into<Value>, new: impl Into<Value>) -> Self {
        Self {
            old: old.into(),
            new: new.into(),
            is_abrupt: true,
            ..Self::default()
        }
    }

    pub fn reversed(self) -> Self {
        Self {
            old: self.new,
            new: self.old,
            ..self
        }
    }
}

impl Share {
    pub(crate) fn new(differing: usize, of: usize, unit: &str) -> Self {
        Self {
            differing,
            of,
            unit: unit.to_owned(),
        }
    }
}

impl Datum {
    /// `None` if they are the same to a game.
    pub fn difference(&self, new: &Self, pairs: &Pairs) -> Option<Difference> {
        let unless =
            |is_same: bool| (!is_same).then(|| Difference::abrupt(self.shown(), new.shown()));
        match (self, new) {
            (Self::Exact(old), Self::Exact(new)) => unless(old == new),
            (Self::Numbers(old), Self::Numbers(new)) => of_numbers(old, new),
            (Self::Link(old), Self::Link(new)) => {
                unless(pairs.all_match(old.as_slice(), new.as_slice()))
            }
            (Self::Links(old), Self::Links(new)) => unless(pairs.all_match(old, new)),
            (Self::Set(old), Self::Set(new)) => of_sets(old, new, pairs),
            (Self::Order(old), Self::Order(new)) => of_orders(old, new, pairs),
            (Self::Record(old), Self::Record(new)) => {
                let mut fields = old.iter().zip(new);
                unless(
                    old.len() == new.len()
                        && fields.all(|(old, new)| old.1.difference(&new.1, pairs).is_none()),
                )
            }
            (Self::List(old), Self::List(new)) => old.difference(new),
            (Self::Bindings(old), Self::Bindings(new)) => old.difference(new, pairs),
            (Self::Image(old), Self::Image(new)) => old.difference(new),
            (Self::Track(old), Self::Track(new)) => old.difference(new, pairs),
            _ => unless(false),
        }
    }

    /// Its difference from having no such property.
    pub fn addition(&self) -> Difference {
        match self {
            Self::Track(track) => track.addition(),
            _ => Difference::abrupt(Value::Null, self.shown()),
        }
    }

    /// The value, or a few words for one that is long.
    pub fn shown(&self) -> Value {
        match self {
            Self::Exact(value) => value.clone(),
            Self::Numbers(numbers) => shown(&numbers.values),
            Self::Link(object) => object.as_ref().map(|object| object.name.as_str()).into(),
            Self::Links(objects) | Self::Set(objects) => names(objects),
            Self::Order(objects) => json!({"count": objects.len()}),
            Self::Record(fields) => fields
                .iter()
                .map(|(name, datum)| (*name, datum.shown()))
                .collect(),
            Self::List(list) => json!({list.unit: list.rows()}),
            Self::Bindings(bindings) => json!({"vertices": bindings.rows()}),
            Self::Image(image) => image.shown(),
            Self::Track(track) => json!({"keys": track.keys.len()}),
        }
    }
}

fn names<'a>(objects: impl IntoIterator<Item = &'a Rc<Object>>) -> Value {
    objects
        .into_iter()
        .map(|object| object.name.as_str())
        .collect()
}

fn of_numbers(old: &Numbers, new: &Numbers) -> Option<Difference> {
    let gauge = old.gauge.with(new.gauge);
    let [old, new] = [&old.values, &new.values];
    if gauge.same(old, new) {
        return None;
    }
    let is_comparable = old.len() == new.len();
    Some(Difference {
        amount: is_comparable.then(|| gauge.amount(old, new)),
        is_abrupt: !is_comparable || gauge.hides(old, new),
        ..Difference::abrupt(shown(old), shown(new))
    })
}

/// Gives the members that only each side has.
fn of_sets(old: &[Rc<Object>], new: &[Rc<Object>], pairs: &Pairs) -> Option<Difference> {
    let in_new: HashSet<&Rc<Object>> = new.iter().collect();
    let kept: HashSet<&Rc<Object>> = old.iter().filter_map(|one| pairs.partner(one)).collect();
    let is_gone = |one: &&Rc<Object>| pairs.partner(one).is_none_or(|now| !in_new.contains(now));
    let gone = names(old.iter().filter(is_gone));
    let come = names(new.iter().filter(|one| !kept.contains(one)));
    (gone != json!([]) || come != json!([])).then(|| Difference::abrupt(gone, come))
}

/// Gives the first two objects that have changed places.
fn of_orders(old: &[Rc<Object>], new: &[Rc<Object>], pairs: &Pairs) -> Option<Difference> {
    let places: HashMap<&Rc<Object>, usize> = new.iter().zip(0..).collect();
    let new_places: Vec<usize> = old
        .iter()
        .filter_map(|one| places.get(pairs.partner(one)?).copied())
        .collect();
    let swapped = new_places.windows(2).find(|pair| pair[0] > pair[1])?;
    let first = &new[swapped[0]];
    let second = &new[swapped[1]];
    Some(Difference::abrupt(
        names([first, second]),
        names([second, first]),
    ))
}
