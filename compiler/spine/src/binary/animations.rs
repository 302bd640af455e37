//! Animation records.

use super::input::{Input, numbered};
use super::{Reader, named, owned};
use crate::SpineError;
use crate::error::Result;
use crate::model::*;

/// The least that a key takes: its time.
const KEY_BYTES: usize = 4;

fn unknown_kind(kind: u8) -> SpineError {
    SpineError::invalid(format!("there is no timeline of kind {kind} here"))
}

impl Reader<'_> {
    pub(super) fn read_animation(&mut self, name: &str) -> Result<()> {
        let mut timelines = Vec::new();
        let into = &mut timelines;
        let layout = self.layout;
        self.skip_hint()?;
        self.each_group(into, Self::slot, Self::slot_timeline)?;
        self.each_group(into, Self::bone, Self::bone_timeline)?;
        for _ in 0..self.input.count(2)? {
            into.push(self.ik_timeline()?);
        }
        for _ in 0..self.input.count(2)? {
            let constraint = self.constraint(ConstraintType::Transform)?;
            into.push(Timeline::Transform {
                constraint,
                curve: self.curve(6, Self::transform_mixes)?,
            });
        }
        self.each_group(
            into,
            |reader| reader.constraint(ConstraintType::Path),
            Self::path_timeline,
        )?;
        if layout.flagged {
            let constraint = |reader: &mut Self| {
                let index = reader.input.number()?.checked_sub(1);
                index
                    .map(|index| reader.constraint_at(ConstraintType::Physics, index))
                    .transpose()
            };
            self.each_group(into, constraint, Self::physics_timeline)?;
        }
        if layout.unified_constraints {
            self.each_group(
                into,
                |reader| reader.constraint(ConstraintType::Slider),
                |reader, constraint| {
                    let value = reader.input.choice("slider timeline")?;
                    Ok(Timeline::Slider {
                        constraint,
                        value,
                        curve: reader.single_curve()?,
                    })
                },
            )?;
        }
        for _ in 0..self.input.count(2)? {
            let skin = SkinId(self.input.index(self.data.skins.len(), "skin")?);
            self.each_group(into, Self::slot, |reader, slot| {
                reader.attachment_timeline(skin, slot)
            })?;
        }
        into.push(self.draw_order(None)?);
        for _ in 0..if layout.unified_constraints {
            self.input.count(2)?
        } else {
            0
        } {
            let folder = (0..self.input.count(1)?)
                .map(|_| self.slot())
                .collect::<Result<_>>()?;
            into.push(self.draw_order(Some(folder))?);
        }
        into.push(Timeline::Events {
            keys: self.discrete(Self::event_key)?,
        });
        let color = if layout.unified_constraints {
            self.editor_color()?
        } else {
            None
        };
        timelines.retain(|timeline| timeline.key_count() > 0);
        if !layout.separate_channels {
            timelines.iter_mut().for_each(Timeline::convert_unit_curves);
        }
        self.data.push_animation(Animation {
            name: name.to_owned(),
            timelines,
            color,
        });
        Ok(())
    }

    /// Passes a count that is stored only to help allocation.
    fn skip_hint(&mut self) -> Result<()> {
        if self.layout.separate_channels {
            self.input.varint().map(drop)
        } else {
            Ok(())
        }
    }

    /// A list of things, each with a list of timelines.
    fn each_group<T: Copy>(
        &mut self,
        into: &mut Vec<Timeline>,
        subject: impl Fn(&mut Self) -> Result<T>,
        timeline: impl Fn(&mut Self, T) -> Result<Timeline>,
    ) -> Result<()> {
        for _ in 0..self.input.count(2)? {
            let subject = subject(self)?;
            for _ in 0..self.input.count(2)? {
                into.push(timeline(self, subject)?);
            }
        }
        Ok(())
    }

    fn discrete<T>(&mut self, value: impl Fn(&mut Self) -> Result<T>) -> Result<Vec<Key<T>>> {
        (0..self.input.count(KEY_BYTES)?)
            .map(|_| {
                Ok(Key {
                    time: self.input.float()?,
                    value: value(self)?,
                })
            })
            .collect()
    }

    /// Starts a curve, and tells how many keys follow.
    fn begin_curve(&mut self, channels: usize) -> Result<(Curve, usize)> {
        let count = self.input.count(KEY_BYTES + 1)?;
        self.skip_hint()
            .map(|()| (Curve::with_capacity(channels, count), count))
    }

    /// Keys whose numbers are the first `channels` that `values` reads.
    fn curve<const N: usize>(
        &mut self,
        channels: usize,
        mut values: impl FnMut(&mut Self) -> Result<[f64; N]>,
    ) -> Result<Curve> {
        let (mut curve, count) = self.begin_curve(channels)?;
        for key in 0..count {
            curve.push_key(self.input.float()?, &values(self)?);
            self.ending_span(&mut curve)?;
            self.starting_span(&mut curve, key + 1 == count)?;
        }
        Ok(curve)
    }

    fn single_curve(&mut self) -> Result<Curve> {
        self.curve(1, |reader| reader.input.floats::<1>())
    }

    /// From 4.0 on, a key after the first holds the span that ends at it.
    fn ending_span(&mut self, curve: &mut Curve) -> Result<()> {
        match curve.times.len().checked_sub(2) {
            Some(key) if self.layout.separate_channels => self
                .input
                .byte()
                .and_then(|kind| self.span(curve, key, kind)),
            _ => Ok(()),
        }
    }

    /// In 3.8, a key before the last holds the span that starts at it.
    fn starting_span(&mut self, curve: &mut Curve, is_last: bool) -> Result<()> {
        if is_last || self.layout.separate_channels {
            return Ok(());
        }
        self.input
            .byte()
            .and_then(|kind| self.span(curve, curve.times.len() - 1, kind))
    }

    fn span(&mut self, curve: &mut Curve, key: usize, kind: u8) -> Result<()> {
        match kind {
            0 => {}
            1 => curve.spans[key] = Span::Stepped,
            2 if self.layout.separate_channels => {
                curve.set_bezier(key, self.input.repeat(curve.channels, 16, Input::floats)?)
            }
            2 => curve.set_bezier(
                key,
                std::iter::repeat_n(self.input.floats()?, curve.channels),
            ),
            _ => {
                return Err(SpineError::invalid(format!(
                    "a curve is of kind {kind}; it must be 0, 1 or 2"
                )));
            }
        }
        Ok(())
    }

    fn slot_timeline(&mut self, slot: SlotId) -> Result<Timeline> {
        let channels = match (self.input.byte()?, self.layout.separate_channels) {
            (0, _) => {
                return Ok(Timeline::Attachment {
                    slot,
                    keys: self.discrete(|reader| reader.input.shared().map(owned))?,
                });
            }
            (kind, true) => numbered(usize::from(kind) - 1, "colour timeline")?,
            (1, false) => ColorChannels::Rgba,
            (2, false) => ColorChannels::Rgba2,
            (kind, false) => return Err(unknown_kind(kind)),
        };
        let curve = self.curve(channels.count(), |reader| {
            let mut values = [0.0; 7];
            for (channel, value) in values.iter_mut().enumerate().take(channels.count()) {
                if channel == 4 && !reader.layout.separate_channels {
                    // 3.8 stores the dark colour in the low three bytes of four.
                    reader.input.byte()?;
                }
                *value = f64::from(reader.input.byte()?) / 255.0;
            }
            Ok(values)
        })?;
        Ok(Timeline::Color {
            slot,
            channels,
            curve,
        })
    }

    fn bone_timeline(&mut self, bone: BoneId) -> Result<Timeline> {
        use BoneChannels::*;
        let kind = self.input.byte()?;
        if kind == 10 && self.layout.flagged {
            return Ok(Timeline::Inherit {
                bone,
                keys: self.discrete(|reader| reader.input.choice("inherit mode"))?,
            });
        }
        let kinds = if self.layout.separate_channels {
            BoneChannels::ALL
        } else {
            &[Rotate, Translate, Scale, Shear]
        };
        let channels = *kinds
            .get(usize::from(kind))
            .ok_or_else(|| unknown_kind(kind))?;
        let curve = if channels.count() == 2 {
            self.curve(2, |reader| reader.input.floats::<2>())
        } else {
            self.single_curve()
        }?;
        Ok(Timeline::Bone {
            bone,
            channels,
            curve,
        })
    }

    fn ik_timeline(&mut self) -> Result<Timeline> {
        let constraint = self.constraint(ConstraintType::Ik)?;
        let (mut curve, count) = self.begin_curve(2)?;
        let mut flags = Vec::new();
        for key in 0..count {
            if !self.layout.flagged {
                curve.push_key(self.input.float()?, &self.input.floats::<2>()?);
                self.ending_span(&mut curve)?;
                flags.push(self.plain_ik_flags()?);
                self.starting_span(&mut curve, key + 1 == count)?;
                continue;
            }
            let bits = self.input.flags()?;
            curve.push_key(
                self.input.float()?,
                &[
                    self.input.mix(bits, 0)?,
                    self.input.float_if(bits.has(2), 0.0)?,
                ],
            );
            flags.push(IkFlags {
                bend_positive: bits.has(3),
                compress: bits.has(4),
                stretch: bits.has(5),
            });
            if key > 0 {
                self.span(
                    &mut curve,
                    key - 1,
                    if bits.has(6) {
                        1
                    } else {
                        2 * u8::from(bits.has(7))
                    },
                )?;
            }
        }
        Ok(Timeline::Ik {
            constraint,
            curve,
            flags,
        })
    }

    fn path_timeline(&mut self, constraint: ConstraintId) -> Result<Timeline> {
        let channels = self.input.choice("path timeline")?;
        let curve = if channels == PathChannels::Mix {
            self.curve(3, Self::path_mixes)
        } else {
            self.single_curve()
        }?;
        Ok(Timeline::Path {
            constraint,
            channels,
            curve,
        })
    }

    fn physics_timeline(&mut self, constraint: Option<ConstraintId>) -> Result<Timeline> {
        let value = match self.input.byte()? {
            kind @ 0..=2 => PhysicsValue::ALL[usize::from(kind)],
            kind @ 4..=7 => PhysicsValue::ALL[usize::from(kind) - 1],
            8 => {
                return Ok(Timeline::PhysicsReset {
                    constraint,
                    keys: self.discrete(|_| Ok(()))?,
                });
            }
            kind => return Err(unknown_kind(kind)),
        };
        Ok(Timeline::Physics {
            constraint,
            value,
            curve: self.single_curve()?,
        })
    }

    fn attachment_timeline(&mut self, skin: SkinId, slot: SlotId) -> Result<Timeline> {
        let placeholder = self.input.shared().and_then(named)?;
        let attachment = self.attachments.find(&self.data, skin, slot, placeholder)?;
        match if self.layout.sequences {
            self.input.byte()?
        } else {
            0
        } {
            0 => self.deform(attachment),
            1 => {
                let keys = self.discrete(|reader| {
                    let packed = u32::from_be_bytes(reader.input.array()?) as usize;
                    Ok(SequenceKey {
                        mode: numbered(packed & 15, "sequence mode")?,
                        index: packed >> 4,
                        delay: reader.input.float()?,
                    })
                })?;
                Ok(Timeline::Sequence { attachment, keys })
            }
            kind => Err(unknown_kind(kind)),
        }
    }

    fn deform(&mut self, attachment: AttachmentId) -> Result<Timeline> {
        let (mut curve, count) = self.begin_curve(1)?;
        let mut deforms = Vec::new();
        for key in 0..count {
            curve.push_key(self.input.float()?, &[0.0]);
            self.ending_span(&mut curve)?;
            let length = self.input.number()?;
            let offset = if length > 0 { self.input.number()? } else { 0 };
            deforms.push(Deform {
                offset,
                values: self.input.repeat(length, 4, Input::float)?,
            });
            self.starting_span(&mut curve, key + 1 == count)?;
        }
        Ok(Timeline::Deform {
            attachment,
            curve,
            deforms,
        })
    }

    fn draw_order(&mut self, folder: Option<Vec<SlotId>>) -> Result<Timeline> {
        let read_move = |input: &mut Input| {
            Ok(Move {
                from: input.number()?,
                offset: input.varint()? as i32 as isize,
            })
        };
        Ok(Timeline::DrawOrder {
            folder,
            keys: self.discrete(|reader| reader.input.list(2, read_move))?,
        })
    }

    fn event_key(&mut self) -> Result<EventKey> {
        let event = EventId(self.input.index(self.data.events.len(), "event")?);
        let Event {
            audio,
            payload: own,
            ..
        } = &self.data.events[event];
        let int = self.input.zigzag()?;
        let float = self.input.float()?;
        let string = match self.layout.flagged {
            true => self.input.string()?,
            false if self.input.bool()? => self.input.string()?.or(Some("")),
            false => None,
        };
        let [volume, balance] = if audio.is_some() {
            self.input.floats()?
        } else {
            [own.volume, own.balance]
        };
        let string = string.map_or_else(|| own.string.clone(), Into::into);
        Ok(EventKey {
            event,
            payload: Payload {
                int,
                float,
                string,
                volume,
                balance,
            },
        })
    }
}
