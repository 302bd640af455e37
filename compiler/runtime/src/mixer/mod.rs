//! Animations on tracks, with crossfades that may be interrupted. Data of every version is mixed by the rules of 4.3.

mod plan;
mod turning;

use std::collections::VecDeque;

use rigfarm_spine::{AnimationId, BoneChannels, SlotId, Timeline};

use self::plan::Plan;
use self::turning::Turning;
use crate::apply::{Base, Mix, Moment, Target};
use crate::rig::PreparedAnimation;
use crate::{Fired, Rig, Skeleton};

/// An animation, and how to play it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cue {
    /// `None` plays nothing, which fades a track out.
    pub animation: Option<AnimationId>,
    /// It repeats, rather than hold its last keys.
    pub looping: bool,
    /// How much of it shows, 0 to 1.
    pub weight: f64,
    /// It is added to the tracks below, rather than replace them.
    pub additive: bool,
    /// Seconds of crossfade from whatever the track was playing.
    pub fade: f64,
}

impl Cue {
    /// Once, at full weight, with no crossfade.
    pub fn new(animation: impl Into<Option<AnimationId>>) -> Self {
        Self {
            animation: animation.into(),
            looping: false,
            weight: 1.0,
            additive: false,
            fade: 0.0,
        }
    }

    fn duration(&self, rig: &Rig) -> f64 {
        self.animation
            .map_or(0.0, |animation| rig.duration(animation))
    }
}

/// A cue that has started.
#[derive(Clone, Debug)]
struct TrackEntry {
    cue: Cue,
    /// Seconds played, and seconds of its fade in.
    time: f64,
    faded: f64,
    /// `time` and the animation's own time at the last application.
    applied: Option<(f64, f64)>,
    /// The animation's own time at the application before that, or −1.
    previous: f64,
    /// While fading out: whether the last application had no weight.
    is_spent: bool,
    /// An older entry has gone, so which timelines are held is settled for good.
    keeps_holds: bool,
    /// By timeline.
    plans: Vec<Plan>,
    turnings: Vec<Option<Turning>>,
}

impl TrackEntry {
    fn new(cue: Cue, time: f64, faded: f64) -> Self {
        let plans = Vec::new();
        let turnings = Vec::new();
        Self {
            cue,
            time,
            faded,
            applied: None,
            previous: -1.0,
            is_spent: false,
            keeps_holds: false,
            plans,
            turnings,
        }
    }

    /// How far it has faded in over an older entry, 0 to 1.
    fn progress(&self) -> f64 {
        if self.cue.fade > 0.0 {
            (self.faded / self.cue.fade).min(1.0)
        } else {
            1.0
        }
    }

    /// Whether it has reached its end, or that of a loop, since it was last applied.
    fn has_ended(&self, duration: f64) -> bool {
        let before = self.applied.map(|(time, _)| time);
        if self.cue.looping {
            let loops = |time: f64| (time / duration).floor();
            duration > 0.0 && loops(self.time) > loops(before.unwrap_or(0.0))
        } else {
            self.time >= duration && before.is_none_or(|time| time < duration)
        }
    }

    fn animation_time(&self, duration: f64) -> f64 {
        if self.cue.looping && duration != 0.0 {
            self.time % duration
        } else {
            self.time.min(duration)
        }
    }
}

#[derive(Clone, Debug, Default)]
struct Track {
    /// Oldest first. The last is playing, and the others are fading out.
    entries: Vec<TrackEntry>,
    /// Each with its delay.
    queue: VecDeque<(Cue, Option<f64>)>,
}

impl Track {
    fn start(&mut self, entry: TrackEntry) {
        if let Some(last) = self.entries.last_mut() {
            last.turnings.fill(None);
        }
        self.entries.push(entry);
    }

    /// True if the entries changed.
    fn advance(&mut self, rig: &Rig, elapsed: f64) -> bool {
        let Some(playing) = self.entries.last_mut() else {
            return false;
        };
        playing.time += elapsed;
        if let (Some(&(cue, delay)), Some((applied, _))) = (self.queue.front(), playing.applied) {
            let delay = delay.unwrap_or((playing.cue.duration(rig) - cue.fade).max(0.0));
            if applied >= delay {
                self.queue.pop_front();
                // As in the official runtime, fading entries stand still for this advance and repeat their last resets.
                for fading in self.entries.iter_mut().rev().skip(1) {
                    fading.applied = fading.applied.map(|(time, _)| (time, fading.previous));
                }
                self.start(TrackEntry::new(cue, applied - delay + elapsed, 0.0));
                self.entries[1..]
                    .iter_mut()
                    .for_each(|entry| entry.faded += elapsed);
                return true;
            }
        }
        let count = self.entries.len();
        let mut all_finished = true;
        let mut index = 0;
        while let [older, newer, ..] = &mut self.entries[index..] {
            if newer.applied.is_none() || newer.faded < newer.cue.fade {
                older.time += elapsed;
                newer.faded += elapsed;
                all_finished = false;
            } else if older.is_spent || newer.cue.fade == 0.0 {
                let is_spent = self.entries.remove(index).is_spent;
                let playing = self.entries.len() - 1;
                self.entries[index..playing]
                    .iter_mut()
                    .for_each(|entry| entry.keeps_holds |= is_spent);
                continue;
            }
            index += 1;
        }
        if all_finished {
            self.entries.drain(..self.entries.len() - 1);
        }
        self.entries.len() != count
    }
}

/// Who has set a slot's attachment on this frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Setter {
    Nobody,
    /// A fading entry, only so that its deform can apply.
    Fading,
    Playing,
}

/// Plays animations on numbered tracks; higher tracks go over lower ones. It allocates only when a cue starts or ends.
#[derive(Clone, Debug, Default)]
pub struct Mixer {
    tracks: Vec<Track>,
    is_planned: bool,
    /// By slot.
    setters: Vec<Setter>,
    events: Vec<Fired>,
    ends: Vec<(usize, AnimationId)>,
}

impl Mixer {
    fn track(&mut self, track: usize) -> &mut Track {
        self.tracks
            .resize_with(self.tracks.len().max(track + 1), Track::default);
        self.is_planned = false;
        &mut self.tracks[track]
    }

    /// Starts a cue now, in place of anything queued on the track. A crossfade under way goes on beneath it.
    pub fn play(&mut self, track: usize, cue: Cue) {
        let track = self.track(track);
        track.queue.clear();
        track.start(TrackEntry::new(cue, 0.0, 0.0));
    }

    /// Starts a cue once the one before it has played for `delay` seconds; by default, so that the crossfade ends as
    /// that one first does. On an idle track it starts now.
    pub fn queue(&mut self, track: usize, cue: Cue, delay: Option<f64>) {
        let track = self.track(track);
        if track.entries.is_empty() {
            track.start(TrackEntry::new(cue, 0.0, 0.0))
        } else {
            track.queue.push_back((cue, delay))
        }
    }

    /// Changes the weight of what a track is playing.
    pub fn set_weight(&mut self, track: usize, weight: f64) {
        if let Some(entry) = self.playing(track) {
            entry.cue.weight = weight;
        }
    }

    /// Jumps to a time in what a track is playing. The events on the way do not fire.
    pub fn seek(&mut self, rig: &Rig, track: usize, time: f64) {
        if let Some(entry) = self.playing(track) {
            entry.time = time;
            entry.applied = Some((time, entry.animation_time(entry.cue.duration(rig))));
        }
    }

    fn playing(&mut self, track: usize) -> Option<&mut TrackEntry> {
        self.tracks.get_mut(track)?.entries.last_mut()
    }

    /// Lets time pass on every track.
    pub fn advance(&mut self, rig: &Rig, elapsed: f64) {
        for track in &mut self.tracks {
            self.is_planned &= !track.advance(rig, elapsed);
        }
    }

    /// Writes the tracks to a skeleton's pose. What no animation keys keeps its value.
    pub fn apply(&mut self, skeleton: &mut Skeleton) {
        let skin_set = std::sync::Arc::clone(&skeleton.skin_set);
        let rig = &*skin_set.rig;
        if !std::mem::replace(&mut self.is_planned, true) {
            plan::plan(&rig.data, &mut self.tracks);
        }
        self.events.clear();
        self.ends.clear();
        self.setters.clear();
        self.setters.resize(rig.data.slots.len(), Setter::Nobody);
        for (number, track) in self.tracks.iter_mut().enumerate() {
            for index in 0..track.entries.len() {
                let [entry, later @ ..] = &mut track.entries[index..] else {
                    continue;
                };
                let duration = entry.cue.duration(rig);
                if later.is_empty() && entry.has_ended(duration) {
                    self.ends.extend(entry.cue.animation.map(|id| (number, id)));
                }
                let time = entry.animation_time(duration);
                entry.previous = entry.applied.map_or(-1.0, |(_, time)| time);
                entry.applied = Some((entry.time, time));
                entry.is_spent = true;
                let Some(animation) = entry.cue.animation else {
                    continue;
                };
                let alpha = entry.cue.weight * if index == 0 { 1.0 } else { entry.progress() };
                let mut pass = Pass {
                    target: skeleton.target(),
                    setters: &mut self.setters,
                    prepared: rig.prepared(animation),
                    time,
                };
                pass.apply(
                    entry,
                    later,
                    alpha,
                    number == 0,
                    &rig.data.animations[animation].timelines,
                );
                let events = later.is_empty().then_some(&mut self.events);
                skeleton.fire(animation, entry.previous, time, events);
            }
        }
        for slot in (0..self.setters.len())
            .map(SlotId)
            .filter(|&slot| self.setters[slot] == Setter::Fading)
        {
            skeleton
                .target()
                .state
                .show(&rig.owners, slot, skin_set.setup.slots[slot].attachment);
        }
    }

    /// The events that the last [`apply`](Self::apply) passed, in order. A cue that is fading out fires none.
    pub fn events(&self) -> &[Fired] {
        &self.events
    }

    /// Each track whose animation ended, or came round, in the last [`apply`](Self::apply).
    pub fn ends(&self) -> &[(usize, AnimationId)] {
        &self.ends
    }

    /// What a track is playing, and the time within that animation.
    pub fn now(&self, rig: &Rig, track: usize) -> Option<(Cue, f64)> {
        let entry = self.tracks.get(track)?.entries.last()?;
        Some((entry.cue, entry.animation_time(entry.cue.duration(rig))))
    }

    /// Goes on with another rig, such as a new export of the old one. Animations are matched by name, and keep their
    /// times; one that is gone plays nothing. Crossfades end at once.
    pub fn carry_over(&mut self, old: &Rig, new: &Rig) {
        let matched = |cue: Cue| {
            let name = cue.animation.map(|id| &old.data.animations[id].name);
            let animation = name.and_then(|name| new.data.find_animation(name));
            Cue { animation, ..cue }
        };
        for track in &mut self.tracks {
            let playing = track.entries.pop().map(|last| {
                let mut entry = TrackEntry::new(matched(last.cue), last.time, last.faded);
                let time = entry.animation_time(entry.cue.duration(new));
                entry.applied = last.applied.map(|_| (last.time, time));
                entry
            });
            track.entries = Vec::from_iter(playing);
            for (cue, _) in &mut track.queue {
                *cue = matched(*cue);
            }
        }
        self.is_planned = false;
        self.events.clear();
        self.ends.clear();
    }
}

/// The application of one entry.
struct Pass<'a> {
    target: Target<'a>,
    setters: &'a mut [Setter],
    prepared: &'a PreparedAnimation,
    time: f64,
}

impl Pass<'_> {
    fn apply(
        &mut self,
        entry: &mut TrackEntry,
        later: &[TrackEntry],
        alpha: f64,
        is_lowest: bool,
        timelines: &[Timeline],
    ) {
        let out = !later.is_empty();
        for (index, timeline) in timelines.iter().enumerate() {
            let plan = entry.plans[index];
            let mut mix = Mix {
                alpha: plan.weight(alpha, later),
                base: plan.base,
                add: entry.cue.additive,
                out,
            };
            if is_lowest && !out && alpha == 1.0 {
                mix = Mix::REPLACE;
            }
            entry.is_spent &= mix.alpha == 0.0;
            match *timeline {
                Timeline::Attachment { slot, ref keys }
                    if self.target.skin_set.is_slot_active(slot) =>
                {
                    let key = self.prepared.keys[index]
                        .find(self.time)
                        .filter(|&key| !out || keys[key].value.is_some());
                    let is_settled = out && self.setters[slot] == Setter::Playing;
                    if !is_settled && (key.is_some() || mix.base != Base::Current) {
                        self.target.show(slot, self.prepared, index, key);
                        self.setters[slot] = if out { Setter::Fading } else { Setter::Playing };
                    }
                }
                Timeline::Bone {
                    bone,
                    channels: BoneChannels::Rotate,
                    ..
                } if mix.alpha != 1.0 && !mix.add => {
                    let key = Moment::new(&self.prepared.keys[index], self.time).value(0);
                    let setup = self.target.skin_set.setup.bones[bone].rotation;
                    let now = &mut self.target.state.bones[bone].rotation;
                    *now = turning::blend(&mut entry.turnings[index], mix, setup, *now, key);
                }
                _ => self
                    .target
                    .apply(timeline, self.prepared, index, self.time, mix),
            }
        }
    }
}
