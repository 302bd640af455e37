//! The JSON reader: serde fills borrowed structs, and then names are resolved.

mod animations;
mod constraints;
mod dialect;
mod outline;
pub(crate) mod precedent;
mod raw;
mod repeats;
mod scalars;
mod skins;
mod syntax;

use std::collections::HashMap;

use rigfarm_files::did_you_mean;

use self::dialect::Dialect;
use self::scalars::{Members, Text};
use crate::assemble::SkinIndex;
use crate::error::Result;
use crate::limits::{MAX_BONES, MAX_SLOTS, at_most};
use crate::model::*;
use crate::{ErrorKind, SpineError};

pub(crate) fn read(text: &str) -> Result<SkeletonData> {
    // Repeated keys are rare, so the text is searched for them only once it has been refused.
    let refusal = match read_without_repeats(text) {
        Err(refusal) if refusal.kind != ErrorKind::Limit => refusal,
        outcome => return outcome,
    };
    let Some(resolved) = repeats::resolve(text) else {
        return Err(refusal);
    };
    let mut data =
        read_without_repeats(&resolved.text).map_err(|error| resolved.relocate(error))?;
    for key in resolved.repeated {
        data.warn("repeated-key", || {
            format!(
                "the key {:?} is repeated on line {}; its last value is used",
                key.name, key.line
            )
        });
    }
    Ok(data)
}

fn read_without_repeats(text: &str) -> Result<SkeletonData> {
    let (version, document) = syntax::parse(text)?;
    let mut reader = Reader::new(text, version, &document);
    reader.read_setup(&document)?;
    reader.read_skins(&document.skins)?;
    reader.read_events(&document)?;
    Source(text).each("animation", &document.animations, |name, animation| {
        reader.read_animation(name, animation)
    })?;
    Ok(reader.data)
}

fn header(raw: &raw::Header) -> Header {
    let bounds = [raw.x, raw.y, raw.width, raw.height];
    Header {
        spine: owned(&raw.spine).unwrap_or_default(),
        hash: owned(&raw.hash),
        bounds: bounds
            .iter()
            .any(Option::is_some)
            .then(|| bounds.map(Option::unwrap_or_default)),
        reference_scale: raw.reference_scale.unwrap_or(100.0),
        fps: raw.fps,
        images: owned(&raw.images),
        audio: owned(&raw.audio),
    }
}

fn owned(text: &Option<Text>) -> Option<String> {
    text.as_deref().map(str::to_owned)
}

/// The file's text, for finding the line that a borrowed name is on.
#[derive(Clone, Copy)]
struct Source<'a>(&'a str);

impl Source<'_> {
    /// Gives an error the line of `name`, unless it has a nearer one.
    #[cold]
    fn locate(self, mut error: SpineError, name: &str) -> SpineError {
        let before = name
            .as_ptr()
            .addr()
            .checked_sub(self.0.as_ptr().addr())
            .and_then(|offset| self.0.get(..offset));
        error.line = error
            .line
            .or(before.map(|text| 1 + text.bytes().filter(|&byte| byte == b'\n').count()));
        error
    }

    /// Runs a step, and names the object in its error.
    fn within<T>(self, kind: &str, name: &str, step: impl FnOnce() -> Result<T>) -> Result<T> {
        step().map_err(|error| self.locate(error, name).within(kind, name))
    }

    /// Runs a step on each member of an object. A member that occurs twice is refused, for [`repeats`] to settle.
    fn each<'m, 'a, T>(
        self,
        kind: &str,
        members: &'m Members<'a, T>,
        mut step: impl FnMut(&'m Text<'a>, &'m T) -> Result<()>,
    ) -> Result<()> {
        // Short objects, which are nearly all of them, are searched rather than hashed.
        let mut seen = std::collections::HashSet::new();
        let is_short = members.0.len() <= 16;
        members
            .0
            .iter()
            .enumerate()
            .try_for_each(|(index, (name, member))| {
                let repeated = if is_short {
                    members.0[..index].iter().any(|other| other.0 == *name)
                } else {
                    !seen.insert(&**name)
                };
                self.within(kind, name, || {
                    if repeated {
                        Err(duplicate())
                    } else {
                        step(name, member)
                    }
                })
            })
    }

    /// An enumeration's value, whose first letter may be in either case.
    fn choice<T: Named>(self, key: &str, text: Option<&str>, default: T) -> Result<T> {
        let Some(text) = text else { return Ok(default) };
        let spells = |name: &str| name.eq_ignore_ascii_case(text) && name.get(1..) == text.get(1..);
        T::ALL
            .iter()
            .copied()
            .find(|value| spells(value.name()))
            .ok_or_else(|| {
                let names: Vec<_> = T::ALL.iter().map(|value| value.name()).collect();
                self.locate(
                    SpineError::invalid(format!(
                        "{key} is {text:?}; it must be one of {}",
                        names.join(", ")
                    )),
                    text,
                )
            })
    }
}

fn duplicate() -> SpineError {
    SpineError::new(ErrorKind::Duplicate, "the name is used twice")
}

fn required<'v, T>(value: &'v Option<T>, key: &str) -> Result<&'v T> {
    value
        .as_ref()
        .ok_or_else(|| SpineError::invalid(format!("it has no {key:?}")))
}

/// The `name` of the entry at `index` of a list.
fn name_of<'v, 'a>(name: &'v Option<Text<'a>>, list: &str, index: usize) -> Result<&'v Text<'a>> {
    required(name, "name").map_err(|error| SpineError {
        object: format!("{list}[{index}]"),
        ..error
    })
}

/// The indices of the things of one kind.
struct Names<'a> {
    kind: &'static str,
    indices: HashMap<Text<'a>, usize>,
}

impl<'a> Names<'a> {
    fn new(kind: &'static str) -> Self {
        Self {
            kind,
            indices: HashMap::new(),
        }
    }

    fn add(&mut self, name: &Text<'a>, index: usize) -> Result<()> {
        self.indices
            .insert(name.clone(), index)
            .map_or(Ok(()), |_| Err(duplicate()))
    }

    fn find(&self, source: Source, name: &str) -> Result<usize> {
        self.indices.get(name).copied().ok_or_else(|| {
            let hint = did_you_mean(name, self.indices.keys().map(|known| &**known));
            source.locate(
                SpineError::new(
                    ErrorKind::Unresolved,
                    format!("there is no {} {name:?}{hint}", self.kind),
                ),
                name,
            )
        })
    }
}

struct Reader<'a> {
    source: Source<'a>,
    dialect: Dialect,
    data: SkeletonData,
    bones: Names<'a>,
    slots: Names<'a>,
    /// By `ConstraintType`.
    constraints: [Names<'a>; 5],
    skins: Names<'a>,
    events: Names<'a>,
    animations: Names<'a>,
    attachments: SkinIndex,
}

impl<'a> Reader<'a> {
    fn new(text: &'a str, version: Version, document: &raw::Document<'a>) -> Self {
        Self {
            source: Source(text),
            dialect: Dialect::of(version),
            data: SkeletonData::empty(version, Format::Json, header(&document.skeleton)),
            bones: Names::new("bone"),
            slots: Names::new("slot"),
            constraints: [
                "IK constraint",
                "path constraint",
                "transform constraint",
                "physics constraint",
                "slider",
            ]
            .map(Names::new),
            skins: Names::new("skin"),
            events: Names::new("event"),
            animations: Names::new("animation"),
            attachments: SkinIndex::default(),
        }
    }

    /// Bones, slots and constraints, and the names of the animations.
    fn read_setup(&mut self, document: &raw::Document<'a>) -> Result<()> {
        let source = self.source;
        at_most(document.bones.len(), MAX_BONES, "bones")?;
        at_most(document.slots.len(), MAX_SLOTS, "slots")?;
        for (index, bone) in document.bones.iter().enumerate() {
            let name = name_of(&bone.name, "bones", index)?;
            source.within("bone", name, || self.read_bone(name, bone))?;
        }
        for (index, slot) in document.slots.iter().enumerate() {
            let name = name_of(&slot.name, "slots", index)?;
            source.within("slot", name, || self.read_slot(name, slot))?;
        }
        for (index, (name, _)) in document.animations.0.iter().enumerate() {
            source.within("animation", name, || self.animations.add(name, index))?;
        }
        self.read_constraints(document)
    }

    fn read_events(&mut self, document: &raw::Document<'a>) -> Result<()> {
        self.source.each("event", &document.events, |name, event| {
            let silent = Payload {
                volume: 1.0,
                ..Payload::default()
            };
            let audio = owned(&event.audio).filter(|path| !path.is_empty());
            self.data.events.push(Event {
                name: name.to_string(),
                audio,
                payload: payload(event, &silent),
            });
            self.events.add(name, self.data.events.len() - 1)
        })
    }

    fn bone(&self, name: &str) -> Result<BoneId> {
        self.bones.find(self.source, name).map(BoneId)
    }

    fn slot(&self, name: &str) -> Result<SlotId> {
        self.slots.find(self.source, name).map(SlotId)
    }

    fn skin(&self, name: &str) -> Result<SkinId> {
        self.skins.find(self.source, name).map(SkinId)
    }

    fn constraint(&self, kind: ConstraintType, name: &str) -> Result<ConstraintId> {
        self.constraints[kind as usize]
            .find(self.source, name)
            .map(ConstraintId)
    }

    /// Warns of a key that belongs to another version, and that this one's runtime passes over.
    fn foreign_key(&mut self, present: bool, key: &str, object: &str) {
        let version = self.data.version.name();
        if present {
            self.data.warn("other-version-key", || {
                format!("{key:?} of {object:?} is ignored in Spine {version} data")
            });
        }
    }

    fn read_bone(&mut self, name: &Text<'a>, raw: &raw::Bone<'a>) -> Result<()> {
        let parent = raw.parent.as_deref().and_then(|parent| {
            let found = self.bones.indices.get(parent).copied().map(BoneId);
            if found.is_none() {
                let message = || {
                    format!(
                        "bone {:?} is posed as a root: no earlier bone is named {parent:?}",
                        &**name
                    )
                };
                self.data.warn("unknown-parent", message);
            }
            found
        });
        let mut spellings = [("inherit", &raw.inherit), ("transform", &raw.transform)];
        spellings.rotate_left(usize::from(!self.dialect.physics_and_inherit));
        let [(key, inherit), (other_key, other)] = spellings;
        self.foreign_key(other.is_some(), other_key, name);
        let setup = Local {
            x: raw.x,
            y: raw.y,
            rotation: raw.rotation,
            scale_x: raw.scale_x.unwrap_or(1.0),
            scale_y: raw.scale_y.unwrap_or(1.0),
            shear_x: raw.shear_x,
            shear_y: raw.shear_y,
            inherit: self
                .source
                .choice(key, inherit.as_deref(), Inherit::Normal)?,
        };
        self.bones.add(name, self.data.bones.len())?;
        self.data.bones.push(Bone {
            name: name.to_string(),
            parent,
            length: raw.length,
            setup,
            skin_required: raw.skin,
            color: raw.color.map(|hex| hex.0),
            icon: owned(&raw.icon),
            visible: raw.visible.unwrap_or(true),
        });
        Ok(())
    }

    fn read_slot(&mut self, name: &Text<'a>, raw: &raw::Slot<'a>) -> Result<()> {
        self.slots.add(name, self.data.slots.len())?;
        self.data.slots.push(Slot {
            name: name.to_string(),
            bone: self.bone(required(&raw.bone, "bone")?)?,
            color: raw.color.map_or(WHITE, |hex| hex.0),
            dark: raw
                .dark
                .map(|scalars::Hex([red, green, blue, _])| [red, green, blue]),
            attachment: owned(&raw.attachment).filter(|name| !name.is_empty()),
            blend: self
                .source
                .choice("blend", raw.blend.as_deref(), Blend::Normal)?,
            visible: raw.visible.unwrap_or(true),
        });
        Ok(())
    }
}

fn payload(raw: &raw::Event, defaults: &Payload) -> Payload {
    Payload {
        int: raw.int.map_or(defaults.int, |whole| whole.0),
        float: raw.float.unwrap_or(defaults.float),
        string: raw
            .string
            .as_deref()
            .map_or_else(|| defaults.string.clone(), Into::into),
        volume: raw.volume.unwrap_or(defaults.volume),
        balance: raw.balance.unwrap_or(defaults.balance),
    }
}
