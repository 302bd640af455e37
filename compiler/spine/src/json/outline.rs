//! Parsing a document section by section, so that those whose text has been read before can be passed over.

use std::collections::HashSet;
use std::ops::Range;

use serde::Deserialize;
use serde::de::IgnoredAny;

use super::raw::Document;
use super::scalars::Text;

/// Where the sections that may be shared lie in a text, in bytes. An absent one is empty.
#[derive(Debug, Default)]
pub struct Outline {
    pub skins: Range<usize>,
    pub events: Range<usize>,
    /// Each with its name.
    pub animations: Vec<Range<usize>>,
}

/// Which sections were passed over, and are empty in the document.
#[derive(Default)]
pub struct Passed {
    pub skins: bool,
    pub animations: Vec<bool>,
}

/// A text, and where its sections lie.
#[derive(Clone, Copy)]
pub struct Outlined<'a> {
    pub text: &'a str,
    pub outline: &'a Outline,
}

impl<'a> Outlined<'a> {
    pub fn events(self) -> &'a str {
        &self.text[self.outline.events.clone()]
    }

    fn skins(self) -> &'a str {
        &self.text[self.outline.skins.clone()]
    }

    fn animation(self, index: usize) -> Option<&'a str> {
        Some(&self.text[self.outline.animations.get(index)?.clone()])
    }
}

/// `None` for anything that the parser of whole documents might refuse: that one says why.
pub fn parse<'a>(
    text: &'a str,
    known: Option<Outlined<'_>>,
) -> Option<(Document<'a>, Outline, Passed)> {
    let mut document = Document::default();
    let mut outline = Outline::default();
    let mut passed = Passed::default();
    let mut cursor = Cursor { text, at: 0 };
    let mut seen = HashSet::new();
    // With no `..`, so that a section which is added to the document cannot be forgotten here.
    let Document {
        skeleton,
        bones,
        slots,
        constraints,
        ik,
        transform,
        path,
        physics,
        skins,
        events,
        animations,
    } = &mut document;
    cursor.members(|cursor, key, _| {
        let start = cursor.at;
        match &*key {
            "skeleton" => *skeleton = cursor.value()?,
            "bones" => *bones = cursor.value()?,
            "slots" => *slots = cursor.value()?,
            "constraints" => *constraints = cursor.value()?,
            "ik" => *ik = cursor.value()?,
            "transform" => *transform = cursor.value()?,
            "path" => *path = cursor.value()?,
            "physics" => *physics = cursor.value()?,
            "events" => {
                *events = cursor.value()?;
                outline.events = start..cursor.at;
            }
            "skins" => {
                passed.skins = cursor.pass(start, known.map(Outlined::skins));
                if !passed.skins {
                    *skins = cursor.value()?;
                }
                outline.skins = start..cursor.at;
            }
            "animations" => cursor.members(|cursor, name, start| {
                let same = known.and_then(|known| known.animation(animations.0.len()));
                let is_passed = cursor.pass(start, same);
                let body = if is_passed {
                    None
                } else {
                    Some(cursor.value()?)
                };
                animations.0.push((name, body.unwrap_or_default()));
                passed.animations.push(is_passed);
                outline.animations.push(start..cursor.at);
                Some(())
            })?,
            _ => drop(cursor.value::<IgnoredAny>()?),
        }
        seen.insert(key).then_some(())
    })?;
    cursor.skip_space();
    (cursor.at == text.len()).then_some((document, outline, passed))
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn skip_space(&mut self) {
        let rest = self.text[self.at..].trim_start_matches([' ', '\t', '\n', '\r']);
        self.at = self.text.len() - rest.len();
    }

    /// Steps over a mark and the space about it, if it comes next.
    fn take(&mut self, mark: char) -> Option<()> {
        self.skip_space();
        self.text[self.at..].strip_prefix(mark)?;
        self.at += 1;
        self.skip_space();
        Some(())
    }

    fn value<T: Deserialize<'a>>(&mut self) -> Option<T> {
        let mut values = serde_json::Deserializer::from_str(&self.text[self.at..]).into_iter();
        let value = values.next()?.ok()?;
        self.at += values.byte_offset();
        Some(value)
    }

    /// Goes to the end of `known`, if the text repeats that from `start`. It ends in a bracket, so nothing can extend it.
    fn pass(&mut self, start: usize, known: Option<&str>) -> bool {
        let is_repeated = |known: &&str| !known.is_empty() && self.text[start..].starts_with(known);
        let end = known.filter(is_repeated).map(|known| start + known.len());
        self.at = end.unwrap_or(self.at);
        end.is_some()
    }

    /// `visit` is given each member's key and where that starts, and must take its value.
    fn members(
        &mut self,
        mut visit: impl FnMut(&mut Self, Text<'a>, usize) -> Option<()>,
    ) -> Option<()> {
        self.take('{')?;
        if self.take('}').is_some() {
            return Some(());
        }
        loop {
            let start = self.at;
            let key = self.value()?;
            self.take(':')?;
            visit(self, key, start)?;
            if self.take(',').is_none() {
                return self.take('}');
            }
        }
    }
}
