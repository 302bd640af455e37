//! Keying what slots show, their colours and their order.

use rigfarm_shot::{Choice, Draw};
use rigfarm_spine::{
    AttachmentId, ColorChannels, Key, Move, SequenceKey, SequenceMode, SkeletonData, SlotId,
    Timeline,
};

use super::curve::{Keys, Sample};
use super::refit::Track;
use crate::footage::{Captures, Footage};
use crate::model::unknowns::Looks;
use crate::rounded;
use crate::search::looks::{order_of, rising_run};

/// How far a colour may be from the one that was found.
const COLOUR_SLACK: f64 = 2.5 / 255.0;

pub struct Slots<'a> {
    pub footage: &'a Footage<'a>,
    /// By mesh.
    pub attachments: &'a [Option<AttachmentId>],
    pub captures: &'a Captures,
    /// By bone: whether its slots may change.
    pub is_open: &'a [bool],
}

/// One frame as it was found.
struct Frame<'a> {
    still: usize,
    time: f64,
    looks: &'a Looks,
    draws: Vec<Draw>,
}

impl Frame<'_> {
    fn draw(&self, slot: usize) -> Option<&Draw> {
        self.draws.iter().find(|draw| draw.part == slot)
    }
}

/// Puts a timeline in the place of those that `is_old` picks.
fn replace(timelines: &mut Vec<Timeline>, is_old: impl Fn(&Timeline) -> bool, new: Timeline) {
    let at = timelines.iter().position(&is_old);
    timelines.retain(|timeline| !is_old(timeline));
    if new.key_count() > 0 {
        timelines.insert(at.unwrap_or(timelines.len()), new);
    }
}

/// Keys that give each frame the value that it wants, and leave the author's between frames that want none. A change
/// comes at the author's time if there is one between the two frames, and else halfway.
fn rekeyed<T: Clone + PartialEq>(
    own: &[Key<T>],
    rest: &T,
    wanted: &[(f64, Option<T>)],
) -> Vec<Key<T>> {
    let reached = |time: f64| own.partition_point(|key| f64::from(key.time as f32) <= time);
    let mut keys: Vec<Key<T>> = Vec::new();
    let mut before: Option<&(f64, Option<T>)> = None;
    for frame in wanted {
        let passed = &own[before.map_or(0, |before| reached(before.0))..reached(frame.0)];
        if frame.1.is_none() && before.is_none_or(|before| before.1.is_none()) {
            keys.extend_from_slice(passed);
        } else {
            let value = frame
                .1
                .as_ref()
                .or(own[..reached(frame.0)].last().map(|key| &key.value))
                .unwrap_or(rest);
            if value != keys.last().map_or(rest, |key| &key.value) {
                let halfway = before.map_or(0.0, |before| rounded((before.0 + frame.0) / 2.0, 4));
                keys.push(Key {
                    time: passed.last().map_or(halfway, |key| key.time),
                    value: value.clone(),
                });
            }
        }
        before = Some(frame);
    }
    keys.extend_from_slice(&own[before.map_or(0, |last| reached(last.0))..]);
    keys
}

/// The places of a colour timeline's channels among red, green, blue, alpha and the dark colour's three.
fn places(channels: ColorChannels) -> &'static [usize] {
    match channels {
        ColorChannels::Rgba => &[0, 1, 2, 3],
        ColorChannels::Rgb => &[0, 1, 2],
        ColorChannels::Rgba2 => &[0, 1, 2, 3, 4, 5, 6],
        ColorChannels::Rgb2 => &[0, 1, 2, 4, 5, 6],
        ColorChannels::Alpha => &[3],
    }
}

impl Slots<'_> {
    fn frames(&self, stills: impl Iterator<Item = usize>) -> Vec<Frame<'_>> {
        let frame = |still: usize| {
            let posture = &self.captures[still].as_ref()?.posture;
            let draws = self.footage.poser(still).pose(posture).draws;
            Some(Frame {
                still,
                time: self.footage.stills[still].time,
                looks: &posture.looks,
                draws,
            })
        };
        stills.filter_map(frame).collect()
    }

    fn open_slots(&self) -> impl Iterator<Item = usize> {
        let parts = &self.footage.figure.scene().parts;
        (0..parts.len()).filter(|&slot| self.is_open[parts[slot].bone])
    }

    fn choice(&self, slot: usize, mesh: usize) -> Option<&Choice> {
        self.footage.figure.scene().parts[slot]
            .choices
            .iter()
            .find(|choice| choice.mesh == mesh)
    }

    /// The placeholder that a frame wants, if that is not the rig's own.
    fn shown(&self, frame: &Frame<'_>, slot: usize) -> Option<Option<String>> {
        let mesh = frame.looks.shown.get(&slot)?;
        Some(
            mesh.and_then(|mesh| self.choice(slot, mesh))
                .map(|choice| choice.placeholder.clone()),
        )
    }

    /// The slot's share of the colour that it is drawn in.
    fn colour(&self, frame: &Frame<'_>, slot: usize, data: &SkeletonData) -> Option<[f64; 4]> {
        let draw = frame.draw(slot)?;
        let own = data.attachments[self.attachments[draw.mesh]?].color;
        Some(std::array::from_fn(|at| {
            (draw.tint[at] / own[at].max(1e-6)).min(1.0)
        }))
    }

    /// An attachment or a colour that every frame wants belongs in the setup pose.
    pub fn write_setup(&self, data: &mut SkeletonData) {
        let frames = self.frames(0..self.captures.len());
        let Some(first) = frames
            .first()
            .filter(|_| self.footage.job.options.edits.setup)
        else {
            return;
        };
        for slot in self.open_slots() {
            if let Some(shown) = self.shown(first, slot)
                && frames
                    .iter()
                    .all(|frame| self.shown(frame, slot).as_ref() == Some(&shown))
            {
                data.slots[slot].attachment = shown;
            }
            let colours = frames.iter().map(|frame| {
                self.colour(frame, slot, data)
                    .filter(|_| frame.looks.tints.contains_key(&slot))
            });
            let Some(colours) = colours.collect::<Option<Vec<_>>>() else {
                continue;
            };
            let middle: [f64; 4] = std::array::from_fn(|at| {
                crate::median(colours.iter().map(|colour| colour[at]).collect()).unwrap_or(1.0)
            });
            if colours.iter().all(|colour| {
                (0..4).all(|at| (colour[at] - middle[at]).abs() <= 2.0 * COLOUR_SLACK)
            }) {
                data.slots[slot].color = middle;
            }
        }
    }

    pub fn key(&self, take: usize, data: &SkeletonData, timelines: &mut Vec<Timeline>) {
        let frames = self.frames(self.footage.stills_of(take));
        for slot in self.open_slots() {
            let is_shown = frames
                .iter()
                .any(|frame| frame.looks.shown.contains_key(&slot));
            if is_shown {
                self.key_attachment(&frames, slot, data, timelines);
                self.key_sequences(&frames, slot, timelines);
            }
            // Showing an attachment also brings a slot back from alpha 0.
            if is_shown
                || frames
                    .iter()
                    .any(|frame| frame.looks.tints.contains_key(&slot))
            {
                self.key_colour(&frames, slot, data, timelines);
            }
        }
        if frames.iter().any(|frame| !frame.looks.reorders.is_empty()) {
            self.key_order(&frames, timelines);
        }
    }

    fn key_attachment(
        &self,
        frames: &[Frame<'_>],
        at: usize,
        data: &SkeletonData,
        timelines: &mut Vec<Timeline>,
    ) {
        let own = |timeline: &Timeline| match timeline {
            Timeline::Attachment { slot, keys } if slot.0 == at => Some(keys.clone()),
            _ => None,
        };
        let wanted = Vec::from_iter(
            frames
                .iter()
                .map(|frame| (frame.time, self.shown(frame, at))),
        );
        let keys = rekeyed(
            &timelines.iter().find_map(own).unwrap_or_default(),
            &data.slots[at].attachment,
            &wanted,
        );
        replace(
            timelines,
            |timeline| own(timeline).is_some(),
            Timeline::Attachment {
                slot: SlotId(at),
                keys,
            },
        );
    }

    /// A sequence that shows a wrong frame gets a key for each change.
    fn key_sequences(&self, frames: &[Frame<'_>], slot: usize, timelines: &mut Vec<Timeline>) {
        let shown = |frame: &Frame<'_>| {
            let mesh = frame.draw(slot)?.mesh;
            Some((self.attachments[mesh]?, self.choice(slot, mesh)?.frame?))
        };
        let mut changed = Vec::from_iter(
            frames
                .iter()
                .filter(|frame| frame.looks.shown.contains_key(&slot))
                .filter_map(|frame| Some(shown(frame)?.0)),
        );
        changed.sort();
        changed.dedup();
        for id in changed {
            let hold = |index| SequenceKey {
                mode: SequenceMode::Hold,
                index,
                delay: 0.0,
            };
            let wanted = frames.iter().filter_map(|frame| {
                Some((
                    frame.time,
                    Some(hold(shown(frame).filter(|one| one.0 == id)?.1)),
                ))
            });
            let keys = rekeyed(&[], &hold(usize::MAX), &Vec::from_iter(wanted));
            let is_old = |timeline: &Timeline| matches!(timeline, Timeline::Sequence { attachment, .. } if *attachment == id);
            replace(
                timelines,
                is_old,
                Timeline::Sequence {
                    attachment: id,
                    keys,
                },
            );
        }
    }

    fn key_colour(
        &self,
        frames: &[Frame<'_>],
        at: usize,
        data: &SkeletonData,
        timelines: &mut Vec<Timeline>,
    ) {
        let own = |timeline: &Timeline| match timeline {
            Timeline::Color {
                slot,
                channels,
                curve,
            } if slot.0 == at => Some((*channels, Keys::from(curve))),
            _ => None,
        };
        let owns = Vec::from_iter(timelines.iter().filter_map(own));
        let setup = [
            &data.slots[at].color[..],
            &data.slots[at].dark.unwrap_or_default(),
        ]
        .concat();
        let pick = |all: &[f64], channels| {
            Vec::from_iter(places(channels).iter().map(|&place| all[place]))
        };
        let has_dark = owns
            .iter()
            .any(|(channels, _)| places(*channels).contains(&4));
        let channels = if has_dark {
            ColorChannels::Rgba2
        } else {
            ColorChannels::Rgba
        };
        let mut is_right = true;
        let mut samples = Vec::new();
        for frame in frames {
            let mut all = setup.clone();
            for (channels, keys) in &owns {
                let values = keys.at(frame.time, &pick(&setup, *channels));
                places(*channels)
                    .iter()
                    .zip(values)
                    .for_each(|(&place, value)| all[place] = value);
            }
            let now = pick(&all, channels);
            let found = self.colour(frame, at, data);
            found
                .iter()
                .for_each(|colour| all[..4].copy_from_slice(colour));
            let slack = if found.is_some() { COLOUR_SLACK } else { 1.0 };
            let sample = Sample {
                is_held: false,
                time: frame.time,
                values: pick(&all, channels),
                slacks: vec![slack; now.len()],
            };
            is_right &= sample.admits(&now);
            samples.push(sample);
        }
        samples.dedup_by(|later, earlier| later.time <= earlier.time);
        if is_right {
            return;
        }
        let kept = owns
            .iter()
            .find(|own| own.0 == channels)
            .map(|own| own.1.clone())
            .unwrap_or_default();
        let mut curve = Track {
            own: &kept,
            rest: &pick(&setup, channels),
            samples: &samples,
            is_eased: false,
        }
        .refit()
        .to_curve();
        curve
            .values
            .iter_mut()
            .for_each(|value| *value = value.clamp(0.0, 1.0));
        replace(
            timelines,
            |timeline| own(timeline).is_some(),
            Timeline::Color {
                slot: SlotId(at),
                channels,
                curve,
            },
        );
    }

    fn key_order(&self, frames: &[Frame<'_>], timelines: &mut Vec<Timeline>) {
        let parts = &self.footage.figure.scene().parts;
        let moves = |frame: &Frame<'_>| {
            // Slots that show no image keep their places.
            let mut drawn = order_of(&self.footage.poser(frame.still), &frame.looks.reorders);
            let is_drawn = Vec::from_iter((0..parts.len()).map(|slot| drawn.contains(&slot)));
            drawn.reverse();
            let order = Vec::from_iter((0..parts.len()).filter_map(|slot| {
                if is_drawn[slot] {
                    drawn.pop()
                } else {
                    Some(slot)
                }
            }));
            let staying = rising_run(&order);
            let moved = (0..order.len()).filter(|place| !staying.contains(place));
            let mut moves = Vec::from_iter(moved.map(|place| Move {
                from: order[place],
                offset: place as isize - order[place] as isize,
            }));
            moves.sort_by_key(|one| one.from);
            moves
        };
        let own = |timeline: &Timeline| match timeline {
            Timeline::DrawOrder { folder: None, keys } => Some(keys.clone()),
            _ => None,
        };
        let wanted = Vec::from_iter(frames.iter().map(|frame| {
            (
                frame.time,
                (!frame.looks.reorders.is_empty()).then(|| moves(frame)),
            )
        }));
        let keys = rekeyed(
            &timelines.iter().find_map(own).unwrap_or_default(),
            &Vec::new(),
            &wanted,
        );
        replace(
            timelines,
            |timeline| own(timeline).is_some(),
            Timeline::DrawOrder { folder: None, keys },
        );
    }
}
