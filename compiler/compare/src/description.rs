//! What a game can read of a rig, in one form for both formats. A rig is described first, and then compared.

use std::borrow::Cow;
use std::rc::Rc;

use serde_json::Value;

use crate::list::{Bindings, List};
use crate::number::Numbers;
use crate::texels::EncodedImage;
use crate::track::Track;
use crate::{Nature, Object};

/// One side of a comparison.
#[derive(Default)]
pub struct Description {
    /// All that belongs to no animation. An item comes after the one that holds it.
    pub setup: Vec<Item>,
    pub animations: Vec<Clip>,
    /// See [`crate::Comparison::not_compared`].
    pub not_compared: Vec<String>,
}

/// An animation.
pub struct Clip {
    /// Its name, duration and the like.
    pub own: Item,
    /// Each object that it keys, with its tracks as properties.
    pub keyed: Vec<Item>,
}

/// An object with its properties.
pub struct Item {
    pub object: Rc<Object>,
    /// False if the name was made up from its position in the file, and so may differ for the same thing.
    pub is_named: bool,
    /// See [`crate::Change::skins`].
    pub skins: Vec<String>,
    /// Each has a name of its own.
    pub properties: Vec<Property>,
}

pub struct Property {
    pub name: Cow<'static, str>,
    /// That of a change in its value.
    pub nature: Nature,
    pub datum: Datum,
}

/// A value, in a form that tells how to compare it.
pub enum Datum {
    /// Equal or not, with no size.
    Exact(Value),
    Numbers(Numbers),
    /// Another object, which may be renamed without this changing.
    Link(Option<Rc<Object>>),
    /// Objects in order.
    Links(Vec<Rc<Object>>),
    /// Objects in no order.
    Set(Vec<Rc<Object>>),
    /// An order, in which objects that only one side has are passed over.
    Order(Vec<Rc<Object>>),
    /// A few named values.
    Record(Vec<(&'static str, Datum)>),
    List(List),
    Bindings(Bindings),
    Image(Rc<EncodedImage>),
    Track(Track),
}

impl Item {
    pub fn new(object: impl Into<Rc<Object>>) -> Self {
        Self {
            object: object.into(),
            is_named: true,
            skins: Vec::new(),
            properties: Vec::new(),
        }
    }

    pub fn add(&mut self, name: impl Into<Cow<'static, str>>, nature: Nature, datum: Datum) {
        self.properties.push(Property {
            name: name.into(),
            nature,
            datum,
        });
    }

    pub fn exact(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        nature: Nature,
        value: impl Into<Value>,
    ) {
        self.add(name, nature, Datum::Exact(value.into()));
    }

    /// A choice or flag, which changes how things are posed or drawn.
    pub fn switch(&mut self, name: impl Into<Cow<'static, str>>, value: impl Into<Value>) {
        self.exact(name, Nature::Structure, value);
    }

    pub fn numbers(
        &mut self,
        name: impl Into<Cow<'static, str>>,
        nature: Nature,
        numbers: Numbers,
    ) {
        self.add(name, nature, Datum::Numbers(numbers));
    }

    pub fn link(&mut self, name: impl Into<Cow<'static, str>>, object: Option<&Rc<Object>>) {
        self.add(name, Nature::Structure, Datum::Link(object.cloned()));
    }

    /// The property with this name. `guess` is where it probably is.
    pub fn property(&self, name: &str, guess: usize) -> Option<&Property> {
        let is_it = |property: &&Property| property.name == name;
        let guessed = self.properties.get(guess).filter(is_it);
        guessed.or_else(|| self.properties.iter().find(is_it))
    }
}

impl Nature {
    /// This nature for something that can be drawn, and otherwise [`Self::Unseen`].
    pub(crate) fn if_drawn(self, is_drawn: bool) -> Self {
        if is_drawn { self } else { Self::Unseen }
    }

    /// The nature of a change that has no small size.
    pub(crate) fn abrupt(self) -> Self {
        if self.is_gradual() {
            Self::Structure
        } else {
            self
        }
    }
}

/// The skins that either of two lists concerns, where an empty list is all of them.
pub fn either_skins(one: &[String], other: &[String]) -> Vec<String> {
    if one.is_empty() || other.is_empty() {
        return Vec::new();
    }
    let mut skins = [one, other].concat();
    skins.sort();
    skins.dedup();
    skins
}
