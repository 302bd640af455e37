//! A spec's text: JSON as people type it, with a line and column for whatever is refused.

use std::path::{Path, PathBuf};

use jsonc_parser::ast;
use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions};
use rigfarm_files::{FileError, code_fence_hint, did_you_mean, read_text, strip_code_fence};
use serde_json::{Map, Value};
use serde_path_to_error::Segment;

use super::Spec;
use crate::error::{Refusal, SpecError};

const MAX_BYTES: usize = 4 << 20;
const MAX_DEPTH: usize = 24;

/// The text of one clip spec, not yet checked.
#[derive(Clone, Debug)]
pub struct SpecFile {
    pub(crate) path: PathBuf,
    text: String,
}

impl SpecFile {
    /// Reads the file as text.
    pub fn open(path: &Path) -> Result<Self, FileError> {
        Ok(Self::new(path, read_text(path)?))
    }

    /// A spec that is already in memory. `path` names it in messages.
    pub fn new(path: impl Into<PathBuf>, text: impl Into<String>) -> Self {
        Self {
            path: path.into(),
            text: strip_code_fence(text.into()),
        }
    }

    /// The JSON Schema of a clip spec.
    pub fn schema() -> schemars::Schema {
        schemars::schema_for!(Spec)
    }

    /// The spec's fields, every one of which has a valid form.
    pub(crate) fn fields(&self) -> Result<Map<String, Value>, SpecError> {
        let tree = self.tree()?;
        let value = self.plain(&tree, 0)?;
        let not_object = || {
            self.refuse(
                "spec-invalid",
                Some(tree.start()),
                "a spec is one JSON object, in { }".into(),
            )
        };
        let fields = value.as_object().ok_or_else(not_object)?;
        serde_path_to_error::deserialize::<_, Spec>(&value).map_err(|error| {
            let within = if error.path().iter().len() == 0 {
                String::new()
            } else {
                format!("{}: ", error.path())
            };
            let message = reword(&error.inner().to_string());
            self.refuse(
                "spec-invalid",
                Some(locate(&tree, error.path(), &message)),
                format!("{within}{message}"),
            )
        })?;
        Ok(fields.clone())
    }

    /// Points a refusal at the first place where its word is written.
    pub(crate) fn place(
        &self,
        Refusal {
            code,
            message,
            word,
        }: Refusal,
    ) -> SpecError {
        self.refuse(
            code,
            self.text.find(&Value::from(word).to_string()),
            message,
        )
    }

    fn refuse(&self, code: &'static str, byte: Option<usize>, message: String) -> SpecError {
        let place = byte.and_then(|byte| self.text.get(..byte)).map(|before| {
            let line = before.rsplit('\n').next().unwrap_or_default();
            (before.matches('\n').count() + 1, line.chars().count() + 1)
        });
        SpecError {
            path: self.path.clone(),
            place,
            code,
            message,
        }
    }

    fn tree(&self) -> Result<ast::Value<'_>, SpecError> {
        if self.text.len() > MAX_BYTES {
            let message = format!(
                "it holds {} bytes; the limit for a spec is {MAX_BYTES}",
                self.text.len()
            );
            return Err(self.refuse("spec-limit", None, message));
        }
        let options = ParseOptions {
            allow_missing_commas: false,
            ..ParseOptions::default()
        };
        let parsed = jsonc_parser::parse_to_ast(&self.text, &CollectOptions::default(), &options)
            .map_err(|error| {
            self.refuse(
                "spec-syntax",
                Some(error.range().start),
                format!("{}{}", error.kind(), code_fence_hint(&self.text)),
            )
        })?;
        parsed
            .value
            .ok_or_else(|| self.refuse("spec-syntax", None, "it is empty".into()))
    }

    fn plain(&self, node: &ast::Value<'_>, depth: usize) -> Result<Value, SpecError> {
        let refuse = |byte: usize, message: String| self.refuse("spec-syntax", Some(byte), message);
        if depth > MAX_DEPTH {
            return Err(refuse(
                node.start(),
                format!("it nests more than {MAX_DEPTH} deep"),
            ));
        }
        Ok(match node {
            ast::Value::StringLit(text) => text.value.as_ref().into(),
            ast::Value::BooleanLit(flag) => flag.value.into(),
            ast::Value::NullKeyword(_) => Value::Null,
            ast::Value::NumberLit(number) => match number.value.parse::<f64>() {
                Ok(value) if value.is_finite() => value.into(),
                _ => {
                    return Err(refuse(
                        node.start(),
                        format!("{} is not a finite decimal number", number.value),
                    ));
                }
            },
            ast::Value::Array(list) => list
                .elements
                .iter()
                .map(|item| self.plain(item, depth + 1))
                .collect::<Result<_, _>>()?,
            ast::Value::Object(object) => {
                let mut fields = Map::new();
                for field in object.properties.iter().filter(|field| !is_remark(field)) {
                    let name = field.name.as_str();
                    if fields
                        .insert(name.to_owned(), self.plain(&field.value, depth + 1)?)
                        .is_some()
                    {
                        return Err(refuse(
                            field.start(),
                            format!("the key {name:?} is given twice; merge the two"),
                        ));
                    }
                }
                fields.into()
            }
        })
    }
}

/// Text for people or editors, such as `"$schema"` or `"_why"`.
fn is_remark(field: &ast::ObjectProp<'_>) -> bool {
    let name = field.name.as_str();
    let remarks = name.starts_with(['$', '_', '/']) || ["note", "notes", "comment"].contains(&name);
    remarks && matches!(field.value, ast::Value::StringLit(_))
}

/// The byte at which the value at `path` starts, or the key within it that the message names.
fn locate(tree: &ast::Value<'_>, path: &serde_path_to_error::Path, message: &str) -> usize {
    let mut node = tree;
    let mut byte = tree.start();
    for segment in path {
        let next = match (segment, node) {
            (Segment::Seq { index }, ast::Value::Array(list)) => {
                list.elements.get(*index).map(|item| (item, item.start()))
            }
            (Segment::Map { key }, ast::Value::Object(object)) => {
                object.get(key).map(|field| (&field.value, field.start()))
            }
            _ => None,
        };
        (node, byte) = next.unwrap_or((node, byte));
    }
    let ast::Value::Object(object) = node else {
        return byte;
    };
    let mentions = object
        .properties
        .iter()
        .filter_map(|field| Some((message.find(field.name.as_str())?, field.start())));
    let whole_word = |&(at, _): &(usize, usize)| !message[..at].ends_with(char::is_alphanumeric);
    mentions
        .filter(whole_word)
        .min()
        .map_or(byte, |mention| mention.1)
}

/// Serde's messages in the spec's own terms, with the near spelling.
fn reword(message: &str) -> String {
    let unknown = [("unknown field `", "key"), ("unknown variant `", "value")];
    let split = |(prefix, kind)| {
        Some((
            kind,
            message.strip_prefix(prefix)?.rsplit_once("`, expected ")?,
        ))
    };
    let Some((kind, (found, rest))) = unknown.into_iter().find_map(split) else {
        return message
            .replace("f64", "a number")
            .replace("floating point", "the number")
            .replace("struct ", "an object: ");
    };
    let known: Vec<&str> = rest.split('`').skip(1).step_by(2).collect();
    format!(
        "unknown {kind} {found:?}{} (known: {})",
        did_you_mean(found, known.iter().copied()),
        known.join(", ")
    )
}
