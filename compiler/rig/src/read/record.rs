//! Objects with a closed set of keys, enumerations, and objects whose keys depend on a tag.

use rigfarm_files::{did_you_mean, nearest};
use serde_json::{Map, Value, json};

use super::{Definitions, Node, Place, Problems, Read, Reader, Weight, quoted};

/// An object declared with [`record!`].
pub(crate) trait Record: Sized {
    const NAME: &str;
    const DOC: &str;
    const KEYS: &[&str];

    fn from_fields(fields: &Fields) -> Self;
    fn properties(definitions: &mut Definitions) -> Vec<Property>;
    fn set_place(&mut self, at: Place);

    /// Reads an object that may also hold the key `tag`.
    fn read_tagged(node: &Node, reader: &Reader, tag: Option<&str>) -> Option<Self> {
        Fields::gather(node, reader, Self::KEYS, tag).map(|fields| Self::from_fields(&fields))
    }
}

/// One key of a record, for its schema.
pub(crate) struct Property {
    pub key: &'static str,
    pub doc: &'static str,
    pub required: bool,
    pub schema: Value,
}

impl<T: Record> Read for T {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        Self::read_tagged(node, reader, None)
    }

    fn schema(definitions: &mut Definitions) -> Value {
        if !definitions.contains_key(T::NAME) {
            let schema = record_schema::<T>(definitions, None);
            definitions.insert(T::NAME.into(), schema);
        }
        json!({"$ref": format!("#/$defs/{}", T::NAME)})
    }

    fn placed(mut self, at: Place) -> Self {
        self.set_place(at);
        self
    }
}

/// The schema of a record, with the property that selects it if there is one.
pub(crate) fn record_schema<T: Record>(
    definitions: &mut Definitions,
    tag: Option<Property>,
) -> Value {
    let mut properties = Map::new();
    let mut required = Vec::new();
    for mut property in tag.into_iter().chain(T::properties(definitions)) {
        if !property.doc.is_empty() {
            property.schema["description"] = property.doc.trim().into();
        }
        properties.insert(property.key.into(), property.schema);
        required.extend(property.required.then_some(property.key));
    }
    json!({
        "description": T::DOC.trim(),
        "type": "object",
        "properties": properties,
        "required": required,
        "additionalProperties": false,
    })
}

/// The members of one object, by key.
pub(crate) struct Fields<'a> {
    pub at: Place,
    reader: &'a Reader<'a>,
    members: Vec<(&'static str, &'a Node<'a>)>,
    /// Members under an unknown key, by the key that it resembles.
    misspelt: Vec<(&'static str, &'a Node<'a>)>,
}

impl<'a> Fields<'a> {
    fn gather(
        node: &'a Node<'a>,
        reader: &'a Reader<'a>,
        keys: &[&'static str],
        tag: Option<&str>,
    ) -> Option<Self> {
        let Node::Object(object) = node else {
            return reader.mismatch(node, "an object");
        };
        let mut members: Vec<(&str, &Node)> = Vec::with_capacity(object.properties.len());
        let mut misspelt = Vec::new();
        let mut tagged = false;
        for member in &object.properties {
            let key = member.name.as_str();
            let at = reader.place(member);
            let twice = if Some(key) == tag {
                std::mem::replace(&mut tagged, true)
            } else if let Some(known) = keys.iter().find(|known| **known == key) {
                members.push((known, &member.value));
                members.iter().filter(|(other, _)| *other == key).count() > 1
            } else {
                let all: Vec<&str> = tag.into_iter().chain(keys.iter().copied()).collect();
                let near = did_you_mean(key, all.iter().copied());
                let message = format!(
                    "unknown key {key:?}{near} (the keys here are {})",
                    quoted(&all)
                );
                // The key that was probably meant must not be reported as lacking too.
                let meant = nearest(key, keys.iter().copied())
                    .into_iter()
                    .find(|near| object.get(near).is_none());
                misspelt.extend(meant.map(|meant| (meant, &member.value)));
                let weight = if meant.is_some() {
                    Weight::Unread
                } else {
                    Weight::Misspelt
                };
                reader.problems.add(at, weight, "unknown-key", message);
                false
            };
            if twice {
                reader.problems.add(
                    at,
                    Weight::Misspelt,
                    "duplicate-key",
                    format!("{key:?} is stated twice"),
                );
            }
        }
        Some(Self {
            at: reader.place(node),
            reader,
            members,
            misspelt,
        })
    }

    /// The member `key`; else `default`; else a stand-in, once the fault has been reported.
    pub fn take<T: Read + Default>(&self, key: &'static str, default: Option<T>) -> T {
        let member = self
            .members
            .iter()
            .find(|(name, _)| *name == key)
            .map(|(_, node)| *node);
        if let (None, Some((_, node))) =
            (member, self.misspelt.iter().find(|(name, _)| *name == key))
        {
            // Read on a guess, so that what refers to it still resolves; a wrong guess is no further fault.
            let unheard = Problems::default();
            let guess = T::read(
                node,
                &Reader {
                    file: self.reader.file,
                    problems: &unheard,
                },
            );
            let guess = guess.filter(|_| unheard.count() == 0).or(default);
            return guess.unwrap_or_else(|| T::default().placed(self.at));
        }
        if member.is_none() && default.is_none() && !T::OPTIONAL {
            self.reader
                .unread(self.at, "missing-key", format!("{key:?} is required here"));
        }
        let read = member.and_then(|node| T::read(node, self.reader));
        read.or(default).unwrap_or_else(|| {
            T::default().placed(member.map_or(self.at, |node| self.reader.place(node)))
        })
    }
}

/// Declares objects. A field is `name: Type`, with `as "key"` if JSON spells it otherwise and `= default` if it may be
/// left out. Each gets the field `at`, and its doc comments become the schema's descriptions.
macro_rules! record {
    ($(
        $(#[doc = $doc:literal])*
        $name:ident {
            $($(#[doc = $field_doc:literal])* $field:ident $(as $key:literal)?: $type:ty $(= $default:expr)?,)*
        }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default)]
        pub(crate) struct $name {
            pub at: $crate::read::Place,
            $($(#[doc = $field_doc])* pub $field: $type,)*
        }

        impl $crate::read::Record for $name {
            const NAME: &str = stringify!($name);
            const DOC: &str = concat!($($doc),*);
            const KEYS: &[&str] = &[$($crate::read::record!(@key $field $($key)?)),*];

            fn from_fields(fields: &$crate::read::Fields) -> Self {
                Self {
                    at: fields.at,
                    $($field: fields.take(
                        $crate::read::record!(@key $field $($key)?),
                        $crate::read::record!(@default $($default)?),
                    ),)*
                }
            }

            fn properties(definitions: &mut $crate::read::Definitions) -> Vec<$crate::read::Property> {
                vec![$($crate::read::Property {
                    key: $crate::read::record!(@key $field $($key)?),
                    doc: concat!($($field_doc),*),
                    required: $crate::read::record!(@required $type $(, $default)?),
                    schema: <$type as $crate::read::Read>::schema(definitions),
                }),*]
            }

            fn set_place(&mut self, at: $crate::read::Place) {
                self.at = at;
            }
        }
    )*};
    (@key $field:ident) => { stringify!($field) };
    (@key $field:ident $key:literal) => { $key };
    (@default) => { None };
    (@default $default:expr) => { Some($default) };
    (@required $type:ty) => { !<$type as $crate::read::Read>::OPTIONAL };
    (@required $type:ty, $default:expr) => { false };
}

/// Declares enumerations of strings, the first being the default. `loose: true` frees the first letter's case.
macro_rules! choice {
    ($(
        $(#[doc = $doc:literal])*
        $name:ident (loose: $loose:literal) { $first:ident = $first_word:literal $(, $variant:ident = $word:literal)* $(,)? }
    )*) => {$(
        $(#[doc = $doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub(crate) enum $name {
            #[default]
            $first,
            $($variant,)*
        }

        impl $name {
            pub const WORDS: &[&str] = &[$first_word $(, $word)*];
            pub const ALL: &[Self] = &[Self::$first $(, Self::$variant)*];
        }

        impl $crate::read::Word for $name {
            fn word(self) -> &'static str {
                Self::WORDS[self as usize]
            }
        }

        impl $crate::read::Read for $name {
            fn read(node: &$crate::read::Node, reader: &$crate::read::Reader) -> Option<Self> {
                reader.word(node, Self::WORDS, $loose).map(|index| Self::ALL[index])
            }

            fn schema(_: &mut $crate::read::Definitions) -> serde_json::Value {
                let capitals = Self::WORDS.iter().filter(|_| $loose).map(|word| word[..1].to_uppercase() + &word[1..]);
                let words: Vec<String> = Self::WORDS.iter().map(|word| word.to_string()).chain(capitals).collect();
                serde_json::json!({"enum": words})
            }
        }
    )*};
}

/// Declares a union of records told apart by the string under one key. Without that key an object is of the first
/// kind, unless the key is required.
macro_rules! tagged {
    (
        $(#[doc = $doc:literal])*
        $name:ident by $tag:literal (required: $required:literal) { $($variant:ident($type:ty) = $word:literal,)* }
    ) => {
        $(#[doc = $doc])*
        #[derive(Clone, Debug, Default)]
        pub(crate) enum $name {
            /// The stand-in for one that could not be read.
            #[default]
            Unread,
            $($variant(Box<$type>),)*
        }

        impl $crate::read::Read for $name {
            fn read(node: &$crate::read::Node, reader: &$crate::read::Reader) -> Option<Self> {
                let words = [$($word),*];
                match words[reader.tag(node, $tag, &words, $required)?] {
                    $($word => <$type as $crate::read::Record>::read_tagged(node, reader, Some($tag))
                        .map(|record| Self::$variant(Box::new(record))),)*
                    _ => None,
                }
            }

            fn unread() -> Option<Self> {
                Some(Self::Unread)
            }

            fn schema(definitions: &mut $crate::read::Definitions) -> serde_json::Value {
                let first = [$($word),*][0];
                let kinds = [$($crate::read::record_schema::<$type>(definitions, Some($crate::read::Property {
                    key: $tag,
                    doc: "",
                    required: $required || $word != first,
                    schema: serde_json::json!({"const": $word}),
                }))),*];
                definitions.insert(stringify!($name).into(), serde_json::json!({"oneOf": kinds}));
                serde_json::json!({"$ref": concat!("#/$defs/", stringify!($name))})
            }
        }
    };
}

impl Reader<'_> {
    /// Which of `words` an object's member `tag` holds.
    pub fn tag(&self, node: &Node, tag: &str, words: &[&str], required: bool) -> Option<usize> {
        let Node::Object(object) = node else {
            return self.mismatch(node, "an object");
        };
        match object.get(tag) {
            Some(member) => self.word(&member.value, words, false),
            None if required => {
                let near = nearest(
                    tag,
                    object.properties.iter().map(|member| member.name.as_str()),
                );
                let hint = near
                    .first()
                    .map(|near| format!("; is {near:?} a misspelling of it?"))
                    .unwrap_or_default();
                let message = format!(
                    "{tag:?} is required here, and is one of {}{hint}",
                    quoted(words)
                );
                self.unread(self.place(node), "missing-key", message);
                None
            }
            None => Some(0),
        }
    }
}

pub(crate) use {choice, record, tagged};
