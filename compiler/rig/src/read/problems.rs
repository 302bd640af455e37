//! Collecting what is wrong with the specs, and finding each fault's line and column.

use std::cell::RefCell;
use std::fmt::{Display, Write};
use std::ops::Range;
use std::path::PathBuf;

use jsonc_parser::ast::Value as Node;
use jsonc_parser::common::Ranged;
use rigfarm_files::did_you_mean;

use super::{Name, parse};
use crate::error::Problem;

/// Faults past this many are not kept: a file with more is of another kind altogether.
const MAX_PROBLEMS: usize = 500;

/// One spec file and its text.
#[derive(Clone, Debug)]
pub(crate) struct Source {
    pub path: PathBuf,
    pub text: String,
}

/// A value in a spec file, or one member of it. Only a fault ever turns it into a line and column.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Place {
    pub file: usize,
    /// Bytes from the start of the text.
    pub offset: usize,
    key: Option<&'static str>,
}

impl Place {
    pub fn new(file: usize, offset: usize) -> Self {
        Self {
            file,
            offset,
            key: None,
        }
    }

    /// That member of this object, or the object itself if it has none.
    pub fn key(self, key: &'static str) -> Self {
        Self {
            key: Some(key),
            ..self
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Weight {
    /// The reader could not read the value, and carried on with a stand-in.
    Unread,
    /// The reader lost nothing.
    Misspelt,
    /// The compiler's finding, which is an echo if it concerns a stand-in.
    Refused,
    Warning,
}

struct Fault {
    at: Place,
    weight: Weight,
    code: &'static str,
    message: String,
}

/// Everything wrong so far.
#[derive(Default)]
pub(crate) struct Problems(RefCell<Vec<Fault>>);

impl Problems {
    pub(super) fn add(&self, at: Place, weight: Weight, code: &'static str, message: impl Display) {
        let mut faults = self.0.borrow_mut();
        let room = if weight == Weight::Warning {
            MAX_PROBLEMS / 2
        } else {
            MAX_PROBLEMS
        };
        if faults.len() < room {
            faults.push(Fault {
                at,
                weight,
                code,
                message: message.to_string(),
            });
        }
    }

    /// A value outside what is allowed.
    pub fn value(&self, at: Place, message: impl Display) {
        self.add(at, Weight::Refused, "bad-value", message);
    }

    /// Statements that cannot both stand.
    pub fn conflict(&self, at: Place, message: impl Display) {
        self.add(at, Weight::Refused, "conflict", message);
    }

    /// Something that must be stated, because the compiler invents no value.
    pub fn missing(&self, at: Place, message: impl Display) {
        self.add(at, Weight::Refused, "missing-key", message);
    }

    /// An image or atlas region that is absent or unfit.
    pub fn art(&self, at: Place, message: impl Display) {
        self.add(at, Weight::Refused, "bad-art", message);
    }

    /// Something that builds, but perhaps not as meant.
    pub fn warn(&self, at: Place, message: impl Display) {
        self.add(at, Weight::Warning, "warning", message);
    }

    /// A name that refers to nothing. `what` completes "there is no …".
    pub fn unknown<'a>(
        &self,
        name: &Name,
        what: impl Display,
        known: impl IntoIterator<Item = &'a str>,
    ) {
        if self.0.borrow().len() < MAX_PROBLEMS {
            let hint = suggest(name, &known.into_iter().collect::<Vec<_>>());
            self.add(
                name.at,
                Weight::Refused,
                "unknown-name",
                format!("there is no {what} named {name}{hint}"),
            );
        }
    }

    /// A name that was already taken.
    pub fn repeated(&self, name: &Name, what: impl Display) {
        let message = format!("{what} {name} is named twice; each must be named once");
        self.add(name.at, Weight::Refused, "duplicate-name", message);
    }

    /// Whether `holds`; if not, refuses the member `key` of the object at `at`, whose value is `found`.
    pub fn require(
        &self,
        holds: bool,
        at: Place,
        found: impl Display,
        required: impl Display,
    ) -> bool {
        if !holds {
            self.value(at, format!("found {found}; it must be {required}"));
        }
        holds
    }

    /// How many faults there are, warnings aside.
    pub fn count(&self) -> usize {
        self.0
            .borrow()
            .iter()
            .filter(|fault| fault.weight != Weight::Warning)
            .count()
    }

    /// The errors and the warnings, each in file order.
    pub fn locate(self, sources: &[Source]) -> (Vec<Problem>, Vec<Problem>) {
        let faults = self.0.into_inner();
        let mut errors = Vec::new();
        let mut warnings = Vec::new();
        for (file, source) in sources.iter().enumerate() {
            let faults: Vec<&Fault> = faults
                .iter()
                .filter(|fault| fault.at.file == file)
                .collect();
            if faults.is_empty() {
                continue;
            }
            let root = parse(&source.text).ok().flatten();
            let mut found: Vec<_> = faults
                .iter()
                .map(|fault| (find(root.as_ref(), fault.at), *fault))
                .collect();
            found.sort_by_key(|((span, _), _)| span.start);
            let unread = faults.iter().filter(|fault| fault.weight == Weight::Unread);
            let unread: Vec<usize> = unread.map(|fault| fault.at.offset).collect();
            for ((span, object), fault) in found {
                if fault.weight == Weight::Refused
                    && unread.iter().any(|offset| span.contains(offset))
                {
                    continue;
                }
                let (line, column) = line_and_column(&source.text, span.start);
                let file = source.path.clone();
                let message = fault.message.clone();
                let problem = Problem {
                    file,
                    line,
                    column,
                    object,
                    code: fault.code,
                    message,
                };
                let list = if fault.weight == Weight::Warning {
                    &mut warnings
                } else {
                    &mut errors
                };
                // A group's track is compiled once for each member.
                if !list.contains(&problem) {
                    list.push(problem);
                }
            }
        }
        (errors, warnings)
    }
}

/// The end of a message about a name that missed: its near spellings, or else a short list of the choices.
pub(crate) fn suggest(wanted: &str, known: &[&str]) -> String {
    let near = did_you_mean(wanted, known.iter().copied());
    match known.len() {
        _ if !near.is_empty() => near,
        0 => "; there are none".into(),
        1..=12 => format!("; the choices are {}", quoted(known)),
        _ => near,
    }
}

/// `"a", "b"`.
pub(crate) fn quoted(names: &[&str]) -> String {
    names
        .iter()
        .map(|name| format!("{name:?}"))
        .collect::<Vec<_>>()
        .join(", ")
}

/// The bytes that a place covers, and the way to it from the top, such as `bones[2].parent`.
fn find(root: Option<&Node>, at: Place) -> (Range<usize>, String) {
    let mut way = String::new();
    let Some(mut node) = root else {
        return (at.offset..at.offset, way);
    };
    let mut key = at.key;
    loop {
        let arrived = node.start() >= at.offset;
        let wanted = if arrived { key.take() } else { None };
        let next = match node {
            Node::Object(object) => {
                let mut members = object.properties.iter();
                let member = match wanted {
                    Some(wanted) => members.find(|member| member.name.as_str() == wanted),
                    None => members.find(|member| !arrived && member.end() > at.offset),
                };
                if let Some(member) = member {
                    push_member(&mut way, member.name.as_str());
                    if !arrived && member.value.start() > at.offset {
                        return (member.name.start()..member.name.end(), way);
                    }
                }
                member.map(|member| &member.value)
            }
            Node::Array(array) if !arrived => {
                let index = array
                    .elements
                    .partition_point(|element| element.end() <= at.offset);
                let _ = write!(way, "[{index}]");
                array.elements.get(index)
            }
            _ => None,
        };
        match next {
            Some(next) => node = next,
            None => return (node.start()..node.end(), way),
        }
    }
}

fn push_member(way: &mut String, key: &str) {
    let plain = !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || "_-".contains(c));
    let dot = if way.is_empty() { "" } else { "." };
    let _ = if plain {
        write!(way, "{dot}{key}")
    } else {
        write!(way, "[{key:?}]")
    };
}

/// Both count from 1, the column in characters. A line ends in LF, CRLF or CR.
fn line_and_column(text: &str, offset: usize) -> (usize, usize) {
    let before = text.get(..offset).unwrap_or(text);
    let breaks = before.matches(['\n', '\r']).count() - before.matches("\r\n").count();
    (
        breaks + 1,
        before
            .rsplit(['\n', '\r'])
            .next()
            .unwrap_or_default()
            .chars()
            .count()
            + 1,
    )
}
