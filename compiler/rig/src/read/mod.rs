//! Reading spec files into types, without stopping at the first fault.
//!
//! A value that cannot be read is reported and replaced by a stand-in, so that the rest of the file is still read
//! and compiled. The same declarations give the JSON Schemas.

mod problems;
mod record;
mod values;

use std::borrow::Borrow;
use std::fmt::{self, Display};
use std::hash::{Hash, Hasher};
use std::ops::Deref;

pub(crate) use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use jsonc_parser::errors::ParseError;
use jsonc_parser::{CollectOptions, ParseOptions};
use problems::Weight;
pub(crate) use problems::{Place, Problems, Source, quoted, suggest};
pub(crate) use record::{Fields, Property, Record, choice, record, record_schema, tagged};
use serde_json::Value;
pub(crate) use values::{Anything, Nullable};

/// The `$defs` of a schema being written.
pub(crate) type Definitions = serde_json::Map<String, Value>;

/// An object keyed by the user's names, in file order.
pub(crate) type Named<T> = indexmap::IndexMap<Name, T>;

/// A type that a spec can state.
pub(crate) trait Read: Sized {
    /// Whether a member of this type may be left out.
    const OPTIONAL: bool = false;

    /// The value, or `None` once the reason has been reported.
    fn read(node: &Node, reader: &Reader) -> Option<Self>;

    /// The JSON Schema of what [`Self::read`] accepts.
    fn schema(definitions: &mut Definitions) -> Value;

    /// What an array keeps in place of an item that could not be read, if anything.
    fn unread() -> Option<Self> {
        None
    }

    /// Marks a stand-in as belonging at `at`.
    fn placed(self, _at: Place) -> Self {
        self
    }
}

/// An enumeration whose values are strings.
pub(crate) trait Word: Copy + Default + PartialEq {
    fn word(self) -> &'static str;
}

/// A string and where it was written. It displays in quotes.
#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub text: String,
    pub at: Place,
}

impl Name {
    pub fn new(text: impl Into<String>, at: Place) -> Self {
        Self {
            text: text.into(),
            at,
        }
    }

    pub fn as_str(&self) -> &str {
        &self.text
    }
}

impl Deref for Name {
    type Target = str;

    fn deref(&self) -> &str {
        &self.text
    }
}

impl Borrow<str> for Name {
    fn borrow(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Name {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

impl Eq for Name {}

impl Hash for Name {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.text.hash(state);
    }
}

impl Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.text)
    }
}

/// Reads the nodes of one file.
pub(crate) struct Reader<'a> {
    file: usize,
    problems: &'a Problems,
}

impl Reader<'_> {
    pub fn place(&self, node: &impl Ranged) -> Place {
        Place::new(self.file, node.start())
    }

    /// Reports that `node` is not what is `required`.
    pub fn mismatch<T>(&self, node: &Node, required: impl Display) -> Option<T> {
        let found = match node {
            Node::StringLit(text) => format!(
                "the string {:?}",
                text.value.chars().take(60).collect::<String>()
            ),
            Node::NumberLit(number) => format!("the number {:.40}", number.value),
            Node::BooleanLit(flag) => flag.value.to_string(),
            Node::Object(_) => "an object".into(),
            Node::Array(array) => format!("an array of {}", array.elements.len()),
            Node::NullKeyword(_) => "null".into(),
        };
        self.unread(
            self.place(node),
            "wrong-type",
            format!("found {found}; it must be {required}"),
        );
        None
    }

    /// The index of the string at `node` among `words`. `loose` frees the case of its first letter.
    pub fn word(&self, node: &Node, words: &[&str], loose: bool) -> Option<usize> {
        let Node::StringLit(found) = node else {
            return self.mismatch(node, format!("one of {}", quoted(words)));
        };
        let found = &*found.value;
        let same = |word: &&str| {
            *word == found
                || loose && word.eq_ignore_ascii_case(found) && word.get(1..) == found.get(1..)
        };
        let index = words.iter().position(same);
        if index.is_none() {
            let near = rigfarm_files::did_you_mean(found, words.iter().copied());
            let message = format!("found {found:?}; it must be one of {}{near}", quoted(words));
            self.unread(self.place(node), "bad-value", message);
        }
        index
    }

    fn unread(&self, at: Place, code: &'static str, message: String) {
        self.problems.add(at, Weight::Unread, code, message);
    }
}

/// JSON, with comments and trailing commas allowed. `None` if the text holds no value.
pub(crate) fn parse(text: &str) -> Result<Option<Node<'_>>, ParseError> {
    let options = ParseOptions {
        allow_comments: true,
        allow_trailing_commas: true,
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        allow_hexadecimal_numbers: false,
        allow_unary_plus_numbers: false,
        allow_bare_decimal_point_numbers: false,
        allow_non_finite_numbers: false,
        allow_extended_string_escapes: false,
    };
    Ok(jsonc_parser::parse_to_ast(text, &CollectOptions::default(), &options)?.value)
}

/// Reads source number `file`. With another `spec` than `tag` it is some other document, and nothing more is said.
pub(crate) fn document<T: Read>(
    sources: &[Source],
    file: usize,
    tag: Option<&str>,
    problems: &Problems,
) -> Option<T> {
    let reader = Reader { file, problems };
    let refuse = |offset, code, message| {
        reader.unread(Place::new(file, offset), code, message);
        None
    };
    let root = match parse(&sources[file].text) {
        Ok(Some(root)) => root,
        Ok(None) => {
            return refuse(
                0,
                "not-json",
                "the file is empty; it must hold a JSON object".into(),
            );
        }
        Err(error) => {
            return refuse(
                error.range().start,
                "not-json",
                format!(
                    "not JSON: {}{}",
                    error.kind(),
                    rigfarm_files::code_fence_hint(&sources[file].text)
                ),
            );
        }
    };
    if let (Some(tag), Node::Object(object)) = (tag, &root) {
        match object.get("spec").map(|member| &member.value) {
            Some(Node::StringLit(found)) if found.value == tag => {}
            Some(Node::StringLit(found)) => {
                return refuse(
                    found.start(),
                    "wrong-spec",
                    format!("found {:?}; it must be {tag:?}", found.value),
                );
            }
            Some(other) => return reader.mismatch(other, format!("{tag:?}")),
            None => {
                let export = object
                    .get("skeleton")
                    .and_then(|header| header.value.as_object()?.get("spine"));
                let hint = export.map_or(
                    "",
                    |_| "; this is a Spine export, which `rigfarm ingest` turns into specs",
                );
                return refuse(
                    root.start(),
                    "wrong-spec",
                    format!("there is no \"spec\"; it must be {tag:?}{hint}"),
                );
            }
        }
    }
    T::read(&root, &reader)
}
