//! A forgiving view of Spine 4.3 JSON. Nothing here refuses anything, so that a rule can name the fault in a file that
//! no loader would take.

mod attachment;
mod timeline;

use std::collections::BTreeMap;

use serde_json::Value;

pub(crate) use attachment::{Attachment, Influence, Vertices};
pub(crate) use timeline::{Group, Timeline, key_time};

/// The five constraint types, as `type` spells them.
pub(crate) const CONSTRAINT_TYPES: [&str; 5] = ["ik", "transform", "path", "physics", "slider"];

/// Reading JSON where an absent or mistyped member counts as empty.
pub(crate) trait Json {
    fn items(&self) -> &[Value];
    fn members(&self) -> impl Iterator<Item = (&str, &Value)>;
    fn text(&self, key: &str) -> Option<&str>;
    /// `default` if the member is absent, and NaN if it is not a number.
    fn number(&self, key: &str, default: f64) -> f64;
    fn flag(&self, key: &str) -> bool;
    fn has(&self, key: &str) -> bool;
    /// The strings of an array member.
    fn names(&self, key: &str) -> impl Iterator<Item = &str>;
    /// The numbers of an array member, with NaN for anything else.
    fn numbers(&self, key: &str) -> Vec<f64>;

    fn name(&self) -> &str {
        self.text("name").unwrap_or_default()
    }
}

impl Json for Value {
    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn members(&self) -> impl Iterator<Item = (&str, &Value)> {
        self.as_object()
            .into_iter()
            .flatten()
            .map(|(key, value)| (key.as_str(), value))
    }

    fn text(&self, key: &str) -> Option<&str> {
        self[key].as_str()
    }

    fn number(&self, key: &str, default: f64) -> f64 {
        self.get(key)
            .map_or(default, |value| value.as_f64().unwrap_or(f64::NAN))
    }

    fn flag(&self, key: &str) -> bool {
        self[key] == true
    }

    fn has(&self, key: &str) -> bool {
        !self[key].is_null()
    }

    fn names(&self, key: &str) -> impl Iterator<Item = &str> {
        self[key].items().iter().filter_map(Value::as_str)
    }

    fn numbers(&self, key: &str) -> Vec<f64> {
        self[key]
            .items()
            .iter()
            .map(|value| value.as_f64().unwrap_or(f64::NAN))
            .collect()
    }
}

/// Whether a runtime that stores the number as a float32 keeps it finite.
pub(crate) fn is_finite(number: f64) -> bool {
    (number as f32).is_finite()
}

/// The number as an index below `count`, if it is one.
pub(crate) fn as_index(number: f64, count: usize) -> Option<usize> {
    (number >= 0.0 && number.fract() == 0.0 && number < count as f64).then_some(number as usize)
}

/// A member for a message: its JSON cut to a readable length, or "absent".
pub(crate) fn shown(object: &Value, key: &str) -> String {
    let Some(text) = object.get(key).map(Value::to_string) else {
        return "absent".to_owned();
    };
    if text.chars().count() > 60 {
        text.chars().take(59).chain(['…']).collect()
    } else {
        text
    }
}

/// An array of named objects.
pub(crate) struct NamedList<'a> {
    pub all: &'a [Value],
    by_name: BTreeMap<&'a str, usize>,
}

impl<'a> NamedList<'a> {
    fn new(list: &'a Value) -> Self {
        let all = list.items();
        Self {
            all,
            by_name: all
                .iter()
                .enumerate()
                .rev()
                .map(|(index, item)| (item.name(), index))
                .collect(),
        }
    }

    /// The position of the first object with this name.
    pub fn index(&self, name: &str) -> Option<usize> {
        self.by_name.get(name).copied()
    }

    pub fn get(&self, name: &str) -> Option<&'a Value> {
        self.index(name).map(|index| &self.all[index])
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.all.iter().map(Json::name)
    }
}

/// A skeleton file, indexed once for all the rules.
pub(crate) struct Document<'a> {
    pub root: &'a Value,
    pub bones: NamedList<'a>,
    pub slots: NamedList<'a>,
    pub skins: NamedList<'a>,
    pub constraints: &'a [Value],
    pub attachments: Vec<Attachment<'a>>,
    pub timelines: Vec<Timeline<'a>>,
    attachment_index: BTreeMap<[&'a str; 3], usize>,
}

impl<'a> Document<'a> {
    pub fn new(root: &'a Value) -> Self {
        let attachments = attachment::all(root);
        Self {
            root,
            bones: NamedList::new(&root["bones"]),
            slots: NamedList::new(&root["slots"]),
            skins: NamedList::new(&root["skins"]),
            constraints: root["constraints"].items(),
            attachment_index: attachments
                .iter()
                .map(Attachment::address)
                .zip(0..)
                .collect(),
            attachments,
            timelines: timeline::all(root),
        }
    }

    pub fn attachment(&self, skin: &str, slot: &str, placeholder: &str) -> Option<Attachment<'a>> {
        self.attachment_index
            .get(&[skin, slot, placeholder])
            .map(|&index| self.attachments[index])
    }

    pub fn attachments_of(&self, kind: &'static str) -> impl Iterator<Item = &Attachment<'a>> {
        self.attachments
            .iter()
            .filter(move |attachment| attachment.kind == kind)
    }

    /// The attachment that holds the geometry: a linked mesh's source, and otherwise the attachment itself.
    pub fn geometry_of(&self, attachment: &Attachment<'a>) -> Option<Attachment<'a>> {
        match attachment.link() {
            Some([skin, slot, source]) => self.attachment(skin, slot, source),
            None => Some(*attachment),
        }
    }

    /// The constraints of one type, each with its place in the update order.
    pub fn constraints_of(&self, kind: &str) -> impl Iterator<Item = (usize, &'a Value)> {
        self.constraints
            .iter()
            .enumerate()
            .filter(move |(_, constraint)| constraint["type"] == kind)
    }

    /// The constraints that a timeline keys: the one it names, or for physics `""` all that take global values.
    pub fn keyed_constraints(
        &self,
        timeline: &Timeline<'a>,
    ) -> impl Iterator<Item = (usize, &'a Value)> {
        let timeline = *timeline;
        self.constraints_of(timeline.group.key())
            .filter(move |(_, constraint)| timeline.keys_constraint(constraint))
    }

    /// The timelines, over all animations, that key a constraint.
    pub fn timelines_on(&self, constraint: &'a Value) -> impl Iterator<Item = &Timeline<'a>> {
        self.timelines
            .iter()
            .filter(|timeline| timeline.keys_constraint(constraint))
    }

    pub fn timelines_in(&self, animation: &str) -> impl Iterator<Item = &Timeline<'a>> {
        // Timelines are stored animation by animation.
        let start = self
            .timelines
            .iter()
            .position(|timeline| timeline.animation == animation);
        self.timelines[start.unwrap_or(self.timelines.len())..]
            .iter()
            .take_while(move |at| at.animation == animation)
    }

    pub fn timelines_of(&self, group: Group) -> impl Iterator<Item = &Timeline<'a>> {
        self.timelines
            .iter()
            .filter(move |timeline| timeline.group == group)
    }

    pub fn animation_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.root["animations"].members().map(|(name, _)| name)
    }

    /// The latest last key of an animation, in seconds.
    pub fn duration(&self, animation: &str) -> f64 {
        self.timelines_in(animation)
            .filter_map(|timeline| timeline.keys.last())
            .map(key_time)
            .fold(0.0, f64::max)
    }

    /// A bone's parent, its parent's parent and so on. A parent is always declared earlier, so this ends.
    pub fn ancestors(&self, bone: &str) -> impl Iterator<Item = &'a str> {
        let parent = |&index: &usize| {
            self.bones
                .index(self.bones.all[index].text("parent")?)
                .filter(|&up| up < index)
        };
        std::iter::successors(self.bones.index(bone), parent)
            .skip(1)
            .map(|index| self.bones.all[index].name())
    }

    /// The name of the bone that a slot hangs on.
    pub fn slot_bone(&self, slot: &str) -> Option<&'a str> {
        self.slots.get(slot)?.text("bone")
    }
}
