//! The binary reader. A file has no magic number, section lengths or terminator: a right reading ends on its last byte.

mod animations;
mod constraints;
mod input;
mod layout;
mod skins;

use std::collections::HashSet;

use typed_arena::Arena;

use self::input::Input;
use self::layout::Layout;
use crate::assemble::{SkinIndex, supported};
use crate::error::Result;
use crate::limits::{MAX_BONES, MAX_SLOTS, at_most};
use crate::model::*;
use crate::{ErrorKind, SpineError};

/// A file up to the end of its version.
pub(crate) struct Opening<'a> {
    hash: Option<String>,
    version: &'a str,
    input: Input<'a>,
}

impl<'a> Opening<'a> {
    /// `None` unless a version stands where a skeleton has one: after eight bytes of hash, or before 4.0 after a
    /// string.
    pub fn find(bytes: &'a [u8], recoded: &'a Arena<u8>) -> Option<Self> {
        let with = |read_hash: fn(&mut Input<'a>) -> Option<Option<String>>| {
            let mut input = Input::new(bytes, recoded);
            let hash = read_hash(&mut input)?;
            let is_version = |text: &&str| {
                let is_word = text.len() < 32 && text.bytes().all(|byte| byte.is_ascii_graphic());
                is_word && matches!(text.as_bytes(), [b'1'..=b'9', b'.', b'0'..=b'9', ..])
            };
            Some(Self {
                hash,
                version: input.string().ok()?.filter(is_version)?,
                input,
            })
        };
        with(|input| {
            input
                .array()
                .ok()
                .map(|hash| (hash != [0; 8]).then(|| format!("{:016x}", u64::from_be_bytes(hash))))
        })
        .or_else(|| with(|input| input.string().ok().map(owned)))
    }

    pub fn read(self, file_size: usize) -> Result<SkeletonData> {
        let version = supported(self.version)?;
        let header = Header {
            spine: self.version.to_owned(),
            hash: self.hash,
            ..Header::default()
        };
        let mut reader = Reader {
            input: self.input,
            layout: Layout::of(version),
            nonessential: false,
            data: SkeletonData::empty(version, Format::Binary, header),
            constraint_lists: Default::default(),
            attachments: SkinIndex::default(),
        };
        reader.read().map_err(|error| {
            let problem = format!(
                "{} (at byte {} of {file_size})",
                error.problem,
                file_size - reader.input.left()
            );
            SpineError { problem, ..error }
        })?;
        reader.data.validate().map(|()| reader.data)
    }
}

fn owned(text: Option<&str>) -> Option<String> {
    text.filter(|text| !text.is_empty()).map(str::to_owned)
}

struct Reader<'a> {
    input: Input<'a>,
    layout: Layout,
    /// Editor information is stored.
    nonessential: bool,
    data: SkeletonData,
    /// Before 4.3, constraints are numbered within their type. By `ConstraintType`.
    constraint_lists: [Vec<ConstraintId>; 5],
    attachments: SkinIndex,
}

impl<'a> Reader<'a> {
    fn read(&mut self) -> Result<()> {
        self.read_header()?;
        self.input.read_string_table()?;
        self.each_named("bone", MAX_BONES, false, Self::read_bone)?;
        self.each_named("slot", MAX_SLOTS, false, Self::read_slot)?;
        self.read_constraints()?;
        self.read_skins()?;
        self.each_named("event", usize::MAX, !self.layout.flagged, Self::read_event)?;
        self.each_named("animation", usize::MAX, false, Self::read_animation)?;
        for constraint in &mut self.data.constraints {
            if let ConstraintKind::Slider(slider) = &mut constraint.kind {
                slider.animation =
                    AnimationId(self.input.index(self.data.animations.len(), "animation")?);
            }
        }
        let left = self.input.left();
        if left > 0 {
            self.data.warn("trailing-bytes", || {
                format!("{left} bytes after the last animation are ignored")
            });
        }
        Ok(())
    }

    /// A list of records that each start with a name, which is in the string table if `is_shared`.
    fn each_named(
        &mut self,
        kind: &str,
        limit: usize,
        is_shared: bool,
        mut read: impl FnMut(&mut Self, &'a str) -> Result<()>,
    ) -> Result<()> {
        let count = self.input.count(4).map_err(|error| SpineError {
            object: format!("{kind}s"),
            ..error
        })?;
        at_most(count, limit, &format!("{kind}s"))?;
        let mut seen = HashSet::new();
        (0..count).try_for_each(|index| {
            let name = if is_shared {
                self.input.shared()
            } else {
                self.input.string()
            };
            let name = name.and_then(named).map_err(|error| SpineError {
                object: format!("{kind} {index}"),
                ..error
            })?;
            // Constraints of different types may share a name.
            let is_new = seen.insert(name) || kind == "constraint";
            let done = if is_new {
                read(self, name)
            } else {
                Err(SpineError::new(
                    ErrorKind::Duplicate,
                    "the name is used twice",
                ))
            };
            done.map_err(|error| error.within(kind, name))
        })
    }

    fn bone(&mut self) -> Result<BoneId> {
        self.input.index(self.data.bones.len(), "bone").map(BoneId)
    }

    fn bones(&mut self) -> Result<Vec<BoneId>> {
        (0..self.input.count(1)?).map(|_| self.bone()).collect()
    }

    fn slot(&mut self) -> Result<SlotId> {
        self.input.index(self.data.slots.len(), "slot").map(SlotId)
    }

    fn editor_color(&mut self) -> Result<Option<Color>> {
        self.nonessential.then(|| self.input.color()).transpose()
    }

    fn read_header(&mut self) -> Result<()> {
        let input = &mut self.input;
        let header = &mut self.data.header;
        let bounds = [
            input.any_float()?,
            input.any_float()?,
            input.any_float()?,
            input.any_float()?,
        ];
        header.bounds = bounds
            .iter()
            .all(|value| value.is_finite())
            .then_some(bounds);
        header.reference_scale = input.float_if(self.layout.flagged, 100.0)?;
        self.nonessential = input.bool()?;
        if self.nonessential {
            header.fps = Some(input.float()?);
            header.images = owned(input.string()?);
            header.audio = owned(input.string()?);
        }
        Ok(())
    }

    fn read_bone(&mut self, name: &str) -> Result<()> {
        let parent = (!self.data.bones.is_empty())
            .then(|| self.bone())
            .transpose()?;
        let [rotation, x, y, scale_x, scale_y, shear_x, shear_y] = self.input.floats()?;
        let (inherit, length) = if self.layout.unified_constraints {
            (self.input.choice("inherit mode")?, self.input.float()?)
        } else {
            let length = self.input.float()?;
            (self.input.choice("inherit mode")?, length)
        };
        let setup = Local {
            x,
            y,
            rotation,
            scale_x,
            scale_y,
            shear_x,
            shear_y,
            inherit,
        };
        let skin_required = self.input.bool()?;
        let color = self.editor_color()?;
        let mut bone = Bone {
            name: name.to_owned(),
            parent,
            length,
            setup,
            skin_required,
            color,
            icon: None,
            visible: true,
        };
        if self.nonessential && self.layout.flagged {
            bone.icon = owned(self.input.string()?);
            if self.layout.unified_constraints {
                // The icon's size and rotation.
                self.input.array::<8>()?;
            }
            bone.visible = self.input.bool()?;
        }
        self.data.bones.push(bone);
        Ok(())
    }

    fn read_slot(&mut self, name: &str) -> Result<()> {
        let slot = Slot {
            name: name.to_owned(),
            bone: self.bone()?,
            color: self.input.color()?,
            dark: Some(self.input.color()?)
                .filter(|&stored| stored != WHITE)
                .map(|[_, red, green, blue]| [red, green, blue]),
            attachment: owned(self.input.shared()?),
            blend: self.input.choice("blend mode")?,
            visible: !(self.nonessential && self.layout.flagged) || self.input.bool()?,
        };
        self.data.slots.push(slot);
        Ok(())
    }

    fn read_event(&mut self, name: &str) -> Result<()> {
        let int = self.input.zigzag()?;
        let float = self.input.float()?;
        let string = self.input.string()?;
        let audio = owned(self.input.string()?);
        let [volume, balance] = if audio.is_some() {
            self.input.floats()?
        } else {
            [1.0, 0.0]
        };
        let payload = Payload {
            int,
            float,
            string: string.unwrap_or_default().into(),
            volume,
            balance,
        };
        self.data.events.push(Event {
            name: name.to_owned(),
            audio,
            payload,
        });
        Ok(())
    }
}

fn named(name: Option<&str>) -> Result<&str> {
    name.ok_or_else(|| SpineError::invalid("it has no name"))
}
