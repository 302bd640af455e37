//! Animations from JSON.

use rigfarm_files::did_you_mean;

use super::raw::{self, AttachmentKey, BoneKey, ConstraintKey, Curved, OrderKey, SlotKey};
use super::scalars::{Easing, Members};
use super::{Reader, payload, required};
use crate::SpineError;
use crate::error::Result;
use crate::model::*;

/// What one named list of keys turns out to be.
enum Read {
    Timeline(Timeline),
    /// No timeline has that name here; these do.
    Unknown(Vec<&'static str>),
}

fn unknown<T: Named>(others: &[&'static str]) -> Result<Read> {
    Ok(Read::Unknown(
        T::ALL
            .iter()
            .map(|value| value.name())
            .chain(others.iter().copied())
            .collect(),
    ))
}

fn discrete<K: Curved, T>(
    keys: &[K],
    mut value: impl FnMut(&K) -> Result<T>,
) -> Result<Vec<Key<T>>> {
    keys.iter()
        .map(|key| {
            Ok(Key {
                time: key.time(),
                value: value(key)?,
            })
        })
        .collect()
}

impl<'a> Reader<'a> {
    pub(super) fn read_animation(&mut self, name: &str, raw: &raw::Animation<'a>) -> Result<()> {
        let mut animation = Animation {
            name: name.to_owned(),
            timelines: Vec::new(),
            color: raw.color.map(|hex| hex.0),
        };
        let source = self.source;
        let into = &mut animation;
        source.each("slot", &raw.slots, |slot, timelines| {
            let slot = self.slot(slot)?;
            self.read_timelines(into, timelines, true, |reader, name, keys| {
                reader.slot_timeline(slot, name, keys)
            })
        })?;
        source.each("bone", &raw.bones, |bone, timelines| {
            let bone = self.bone(bone)?;
            self.read_timelines(into, timelines, true, |reader, name, keys| {
                reader.bone_timeline(bone, name, keys)
            })
        })?;
        self.read_constraint_timelines(into, raw)?;
        self.read_attachment_timelines(into, raw)?;
        let is_lower_case = raw.draw_order.is_empty() && !self.dialect.separate_channels;
        self.add_order(
            into,
            None,
            if is_lower_case {
                &raw.lower_case_draw_order
            } else {
                &raw.draw_order
            },
        )?;
        let has_folders = self.dialect.unified_constraints;
        self.foreign_key(
            !has_folders && !raw.draw_order_folder.is_empty(),
            "drawOrderFolder",
            name,
        );
        for folder in raw.draw_order_folder.iter().filter(|_| has_folders) {
            let slots = folder
                .slots
                .iter()
                .map(|slot| self.slot(slot))
                .collect::<Result<_>>()?;
            self.add_order(into, Some(slots), &folder.keys)?;
        }
        let keys = raw.events.iter().map(|key| {
            let event = EventId(self.events.find(source, required(&key.name, "name")?)?);
            Ok(Key {
                time: key.time,
                value: EventKey {
                    event,
                    payload: payload(key, &self.data.events[event].payload),
                },
            })
        });
        let events = keys
            .collect::<Result<_>>()
            .and_then(|keys| self.add(into, Timeline::Events { keys }));
        events.map_err(|error| error.within("timeline", "events"))?;
        self.data.push_animation(animation);
        Ok(())
    }

    /// Adds a timeline, unless it has no keys.
    fn add(&self, animation: &mut Animation, mut timeline: Timeline) -> Result<()> {
        if timeline.key_count() > 0 {
            if !self.dialect.separate_channels {
                timeline.convert_unit_curves();
            }
            self.data.check_timeline(&timeline)?;
            animation.timelines.push(timeline);
        }
        Ok(())
    }

    /// Reads one object's timelines. `may_refuse` marks the groups in which 4.3 refuses an unknown name.
    fn read_timelines<K>(
        &mut self,
        animation: &mut Animation,
        timelines: &Members<'a, Vec<K>>,
        may_refuse: bool,
        read: impl Fn(&Self, &str, &[K]) -> Result<Read>,
    ) -> Result<()> {
        self.source.each("timeline", timelines, |name, keys| {
            match read(self, name, keys)? {
                Read::Timeline(timeline) => self.add(animation, timeline),
                Read::Unknown(known) => {
                    let name = &**name;
                    let version = self.data.version.name();
                    let hint = did_you_mean(name, known.into_iter().filter(|&known| known != name));
                    let problem = format!("Spine {version} has no timeline {name:?} there{hint}");
                    if may_refuse && self.dialect.strict_timeline_names {
                        return Err(SpineError::invalid(problem));
                    }
                    self.data.warn("unknown-timeline", || {
                        format!("animation {:?} loses a timeline: {problem}", animation.name)
                    });
                    Ok(())
                }
            }
        })
    }

    /// Reads keys of `channels` numbers, which are the first that `values` gives.
    fn curve<K: Curved, const N: usize>(
        &self,
        keys: &[K],
        channels: usize,
        values: impl Fn(&K) -> Result<[f64; N]>,
    ) -> Result<Curve> {
        let mut curve = Curve::with_capacity(channels, keys.len());
        for (index, key) in keys.iter().enumerate() {
            let time = key.time();
            let refuse =
                |problem: &str| SpineError::invalid(format!("the key at {time} s: {problem}"));
            curve.push_key(time, &values(key).map_err(|error| refuse(&error.problem))?);
            match (key.easing(), self.dialect.separate_channels) {
                _ if index + 1 == keys.len() => {}
                (Easing::Linear, _) => {}
                (Easing::Stepped, _) => curve.spans[index] = Span::Stepped,
                (Easing::Points(numbers), true) if numbers.len() >= 4 * channels => {
                    curve.set_bezier(index, numbers.as_chunks().0[..channels].iter().copied());
                }
                (&Easing::Unit(c1), false) => {
                    let [c2, c3, c4] = key.unit_handles();
                    curve.set_bezier(index, std::iter::repeat_n([c1, c2, c3, c4], channels));
                }
                (_, false) => {
                    return Err(refuse(
                        "in Spine 3.8 its curve must be a number or \"stepped\"",
                    ));
                }
                (easing, true) => {
                    let count = if let Easing::Points(numbers) = easing {
                        numbers.len()
                    } else {
                        1
                    };
                    return Err(refuse(&format!(
                        "its curve has {count} numbers; it needs {}",
                        4 * channels
                    )));
                }
            }
        }
        Ok(curve)
    }

    fn slot_timeline(&self, slot: SlotId, name: &str, keys: &[SlotKey<'a>]) -> Result<Read> {
        let channels = match (name, self.dialect.separate_channels) {
            ("attachment", _) => {
                let shown =
                    |key: &SlotKey| Ok(super::owned(&key.name).filter(|name| !name.is_empty()));
                return Ok(Read::Timeline(Timeline::Attachment {
                    slot,
                    keys: discrete(keys, shown)?,
                }));
            }
            ("color", false) => ColorChannels::Rgba,
            ("twoColor", false) => ColorChannels::Rgba2,
            (_, false) => return Ok(Read::Unknown(vec!["attachment", "color", "twoColor"])),
            (_, true) => match ColorChannels::from_name(name) {
                Some(channels) => channels,
                None => return unknown::<ColorChannels>(&["attachment"]),
            },
        };
        let curve = self.curve(keys, channels.count(), |key| {
            let mut values = [key.value; 7];
            match channels {
                ColorChannels::Alpha => {}
                ColorChannels::Rgba | ColorChannels::Rgb => {
                    values[..4].copy_from_slice(&required(&key.color, "color")?.0)
                }
                ColorChannels::Rgba2 | ColorChannels::Rgb2 => {
                    values[..4].copy_from_slice(&required(&key.light, "light")?.0);
                    values[channels.count() - 3..][..3]
                        .copy_from_slice(&required(&key.dark, "dark")?.0[..3]);
                }
            }
            Ok(values)
        })?;
        Ok(Read::Timeline(Timeline::Color {
            slot,
            channels,
            curve,
        }))
    }

    fn bone_timeline(&self, bone: BoneId, name: &str, keys: &[BoneKey<'a>]) -> Result<Read> {
        if name == "inherit" && self.dialect.physics_and_inherit {
            let keys = discrete(keys, |key| {
                self.source
                    .choice("inherit", key.inherit.as_deref(), Inherit::Normal)
            })?;
            return Ok(Read::Timeline(Timeline::Inherit { bone, keys }));
        }
        let separate = self.dialect.separate_channels;
        let exists = |channels: &BoneChannels| {
            separate || channels.count() == 2 || *channels == BoneChannels::Rotate
        };
        let Some(channels) = BoneChannels::from_name(name).filter(exists) else {
            return unknown::<BoneChannels>(&["inherit"]);
        };
        let is_scale = matches!(
            channels,
            BoneChannels::Scale | BoneChannels::ScaleX | BoneChannels::ScaleY
        );
        let curve = self.curve(keys, channels.count(), |key| {
            let single = if separate { key.value } else { key.angle };
            let values = if channels.count() == 2 {
                [key.x, key.y]
            } else {
                [single, None]
            };
            Ok(values.map(|value| value.unwrap_or(if is_scale { 1.0 } else { 0.0 })))
        })?;
        Ok(Read::Timeline(Timeline::Bone {
            bone,
            channels,
            curve,
        }))
    }

    fn read_constraint_timelines(
        &mut self,
        into: &mut Animation,
        raw: &raw::Animation<'a>,
    ) -> Result<()> {
        let source = self.source;
        let dialect = self.dialect;
        source.each("IK constraint", &raw.ik, |name, keys| {
            let constraint = self.constraint(ConstraintType::Ik, name)?;
            let curve = self.curve(keys, 2, |key| Ok([key.mix.unwrap_or(1.0), key.softness]))?;
            let flags = keys.iter().map(
                |&ConstraintKey {
                     bend_positive,
                     compress,
                     stretch,
                     ..
                 }| IkFlags {
                    bend_positive: bend_positive.unwrap_or(true),
                    compress,
                    stretch,
                },
            );
            self.add(
                into,
                Timeline::Ik {
                    constraint,
                    curve,
                    flags: flags.collect(),
                },
            )
        })?;
        source.each("transform constraint", &raw.transform, |name, keys| {
            let constraint = self.constraint(ConstraintType::Transform, name)?;
            let curve = self.curve(keys, 6, |key| {
                Ok(dialect.mixes(key.mixes(), dialect.key_scale_y_follows_x))
            })?;
            self.add(into, Timeline::Transform { constraint, curve })
        })?;
        source.each("path constraint", &raw.path, |name, timelines| {
            let constraint = self.constraint(ConstraintType::Path, name)?;
            self.read_timelines(into, timelines, false, |reader, name, keys| {
                reader.path_timeline(constraint, name, keys)
            })
        })?;
        source.each("physics constraint", &raw.physics, |name, timelines| {
            let id = (!name.is_empty())
                .then(|| self.constraint(ConstraintType::Physics, name))
                .transpose()?;
            self.read_timelines(into, timelines, false, |reader, name, keys| {
                reader.physics_timeline(id, name, keys)
            })
        })?;
        source.each("slider", &raw.slider, |name, timelines| {
            let constraint = self.constraint(ConstraintType::Slider, name)?;
            self.read_timelines(into, timelines, false, |reader, name, keys| {
                let Some(value) = SliderValue::from_name(name) else {
                    return unknown::<SliderValue>(&[]);
                };
                let curve = reader.curve(keys, 1, |key| Ok([key.value.unwrap_or(1.0)]))?;
                Ok(Read::Timeline(Timeline::Slider {
                    constraint,
                    value,
                    curve,
                }))
            })
        })
    }

    fn path_timeline(
        &self,
        constraint: ConstraintId,
        name: &str,
        keys: &[ConstraintKey],
    ) -> Result<Read> {
        let Some(channels) = PathChannels::from_name(name) else {
            return unknown::<PathChannels>(&[]);
        };
        let curve = self.curve(keys, channels.count(), |key| {
            Ok(match (channels, self.dialect.separate_channels) {
                (PathChannels::Mix, _) => self.dialect.mixes(key.mixes(), true),
                (_, true) => [key.value.unwrap_or(0.0); 6],
                (PathChannels::Position, false) => [key.position; 6],
                (PathChannels::Spacing, false) => [key.spacing; 6],
            })
        })?;
        Ok(Read::Timeline(Timeline::Path {
            constraint,
            channels,
            curve,
        }))
    }

    fn physics_timeline(
        &self,
        constraint: Option<ConstraintId>,
        name: &str,
        keys: &[ConstraintKey],
    ) -> Result<Read> {
        if name == "reset" {
            return Ok(Read::Timeline(Timeline::PhysicsReset {
                constraint,
                keys: discrete(keys, |_| Ok(()))?,
            }));
        }
        let Some(value) = PhysicsValue::from_name(name) else {
            return unknown::<PhysicsValue>(&["reset"]);
        };
        let default = if value == PhysicsValue::Mix {
            self.dialect.physics_mix_key
        } else {
            0.0
        };
        let curve = self.curve(keys, 1, |key| Ok([key.value.unwrap_or(default)]))?;
        Ok(Read::Timeline(Timeline::Physics {
            constraint,
            value,
            curve,
        }))
    }

    fn read_attachment_timelines(
        &mut self,
        into: &mut Animation,
        raw: &raw::Animation<'a>,
    ) -> Result<()> {
        if !self.dialect.sequences {
            self.foreign_key(!raw.attachments.0.is_empty(), "attachments", &into.name);
            return self.each_attachment(&raw.deform, |reader, id, keys| {
                reader.add(into, reader.deform(id, keys)?)
            });
        }
        self.foreign_key(!raw.deform.0.is_empty(), "deform", &into.name);
        self.each_attachment(&raw.attachments, |reader, id, timelines| {
            reader.read_timelines(into, timelines, false, |reader, name, keys| match name {
                "deform" => reader.deform(id, keys).map(Read::Timeline),
                "sequence" => reader.sequence(id, keys).map(Read::Timeline),
                _ => Ok(Read::Unknown(vec!["deform", "sequence"])),
            })
        })
    }

    fn each_attachment<T>(
        &mut self,
        skins: &Members<'a, Members<'a, Members<'a, T>>>,
        mut step: impl FnMut(&mut Self, AttachmentId, &T) -> Result<()>,
    ) -> Result<()> {
        let source = self.source;
        source.each("skin", skins, |skin, slots| {
            let skin = self.skin(skin)?;
            source.each("slot", slots, |slot, placeholders| {
                let slot = self.slot(slot)?;
                source.each("attachment", placeholders, |name, keyed| {
                    let id = self.attachments.find(&self.data, skin, slot, name)?;
                    step(self, id, keyed)
                })
            })
        })
    }

    fn deform(&self, attachment: AttachmentId, keys: &[AttachmentKey<'a>]) -> Result<Timeline> {
        let deform = |key: &AttachmentKey| Deform {
            offset: key.offset.0,
            values: key.vertices.clone().unwrap_or_default(),
        };
        let curve = self.curve(keys, 1, |_| Ok([0.0]))?;
        Ok(Timeline::Deform {
            attachment,
            curve,
            deforms: keys.iter().map(deform).collect(),
        })
    }

    fn sequence(&self, attachment: AttachmentId, keys: &[AttachmentKey<'a>]) -> Result<Timeline> {
        let mut delay = 0.0;
        let keys = discrete(keys, |key| {
            delay = key.delay.unwrap_or(delay);
            let mode = self
                .source
                .choice("mode", key.mode.as_deref(), SequenceMode::Hold)?;
            Ok(SequenceKey {
                mode,
                index: key.index.0,
                delay,
            })
        })?;
        Ok(Timeline::Sequence { attachment, keys })
    }

    fn add_order(
        &self,
        into: &mut Animation,
        folder: Option<Vec<SlotId>>,
        keys: &[OrderKey<'a>],
    ) -> Result<()> {
        let name = if folder.is_some() {
            "drawOrderFolder"
        } else {
            "drawOrder"
        };
        self.draw_order(folder, keys)
            .and_then(|order| self.add(into, order))
            .map_err(|error| error.within("timeline", name))
    }

    fn draw_order(&self, folder: Option<Vec<SlotId>>, keys: &[OrderKey<'a>]) -> Result<Timeline> {
        let read_move = |raw: &raw::SlotOffset| {
            let name: &str = required(&raw.slot, "slot")?;
            let slot = self.slot(name)?;
            let from = folder.as_ref().map_or(Some(slot.0), |slots| {
                slots.iter().position(|&listed| listed == slot)
            });
            let outside = || {
                self.source.locate(
                    SpineError::invalid(format!("slot {name:?} is not in the folder")),
                    name,
                )
            };
            Ok(Move {
                from: from.ok_or_else(outside)?,
                offset: required(&raw.offset, "offset")?.0,
            })
        };
        let read_key = |key: &OrderKey| {
            Ok(Key {
                time: key.time,
                value: key
                    .offsets
                    .iter()
                    .flatten()
                    .map(read_move)
                    .collect::<Result<_>>()?,
            })
        };
        let keys = keys.iter().map(read_key).collect::<Result<_>>()?;
        Ok(Timeline::DrawOrder { folder, keys })
    }
}
