//! Applying one timeline to a pose.

use rigfarm_spine::{
    AnimationId, AttachmentId, BoneChannels, BoneId, ColorChannels, ConstraintId, ConstraintKind,
    Deform, Local, Move, PathChannels, PhysicsValue, SequenceKey, SequenceMode, SlotId, Timeline,
};

use crate::SkinSet;
use crate::keys::Keys;
use crate::math::{reduce, sign, single};
use crate::rig::PreparedAnimation;
use crate::state::State;

/// What a timeline blends from, and what it does before its first key.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Base {
    /// From the setup value, which it restores before the first key.
    Setup,
    /// From the present value, which it fades to the setup value before the first key.
    First,
    /// From the present value, which it leaves alone before the first key.
    Current,
}

/// How a timeline is combined with the pose.
#[derive(Clone, Copy, Debug)]
pub struct Mix {
    pub alpha: f64,
    pub base: Base,
    pub add: bool,
    /// The animation is fading out, so its discrete keys no longer count.
    pub out: bool,
}

impl Mix {
    pub const REPLACE: Self = Self {
        alpha: 1.0,
        base: Base::Setup,
        add: false,
        out: false,
    };

    /// The value blended from.
    pub fn start(&self, setup: f64, current: f64) -> f64 {
        if self.base == Base::Setup {
            setup
        } else {
            current
        }
    }

    fn before_first_key(&self, setup: f64, current: f64) -> f64 {
        match self.base {
            Base::Setup => setup,
            Base::First => current + (setup - current) * self.alpha,
            Base::Current => current,
        }
    }

    /// For a key that gives the value itself.
    fn absolute(&self, setup: f64, current: f64, key: Option<f64>) -> f64 {
        let Some(key) = key else {
            return self.before_first_key(setup, current);
        };
        let start = self.start(setup, current);
        start + if self.add { key } else { key - start } * self.alpha
    }

    /// For a key that is an offset from the setup value.
    fn relative(&self, setup: f64, current: f64, key: Option<f64>) -> f64 {
        let Some(key) = key else {
            return self.before_first_key(setup, current);
        };
        let whole = self.add || self.base == Base::Setup;
        self.start(setup, current) + if whole { key } else { key + setup - current } * self.alpha
    }

    /// For a key that is a factor of the setup value. A change of sign is a flip, not a passage through zero.
    fn scale(&self, setup: f64, current: f64, key: Option<f64>) -> f64 {
        let Some(key) = key.map(|key| key * setup) else {
            return self.before_first_key(setup, current);
        };
        let start = self.start(setup, current);
        let (from, to) = match self {
            Self { add: true, .. } => return start + (key - setup) * self.alpha,
            Self { alpha: 1.0, .. } => return key,
            Self { out: true, .. } => (start, key.abs() * sign(start)),
            Self { out: false, .. } => (start.abs() * sign(key), key),
        };
        from + (to - from) * self.alpha
    }

    /// What a discrete timeline sets: `Some(None)` is the setup value, and `None` is nothing.
    fn discrete(&self, key: Option<usize>) -> Option<Option<usize>> {
        let key = key.filter(|_| !self.out);
        (key.is_some() || self.base != Base::Current).then_some(key)
    }

    fn without_add(self) -> Self {
        Self { add: false, ..self }
    }
}

/// A moment on one timeline.
#[derive(Clone, Copy)]
pub struct Moment<'a> {
    keys: &'a Keys,
    /// `None` before the first.
    pub key: Option<usize>,
    time: f64,
}

impl<'a> Moment<'a> {
    pub fn new(keys: &'a Keys, time: f64) -> Self {
        Self {
            keys,
            key: keys.find(time),
            time,
        }
    }

    #[inline]
    pub fn value(&self, channel: usize) -> Option<f64> {
        self.key.map(|key| self.keys.value(key, channel, self.time))
    }
}

/// A pose being written to.
pub struct Target<'a> {
    pub skin_set: &'a SkinSet,
    pub state: &'a mut State,
    /// Room for a permutation of the slots.
    pub places: &'a mut Vec<usize>,
}

impl Target<'_> {
    pub fn apply_animation(&mut self, animation: AnimationId, time: f64, mix: Mix) {
        let rig = &*self.skin_set.rig;
        let prepared = rig.prepared(animation);
        for (index, timeline) in rig.data.animations[animation].timelines.iter().enumerate() {
            self.apply(timeline, prepared, index, time, mix);
        }
    }

    /// Applies an animation's deform keys alone, as after a slot has been given another attachment.
    pub fn apply_deforms(&mut self, animation: AnimationId, time: f64) {
        let rig = &*self.skin_set.rig;
        let timelines = rig.data.animations[animation].timelines.iter().enumerate();
        for (index, timeline) in
            timelines.filter(|(_, timeline)| matches!(timeline, Timeline::Deform { .. }))
        {
            self.apply(timeline, rig.prepared(animation), index, time, Mix::REPLACE);
        }
    }

    /// Applies the timeline at `index` of the animation that `prepared` belongs to. Events and resets are not fired.
    pub fn apply(
        &mut self,
        timeline: &Timeline,
        prepared: &PreparedAnimation,
        index: usize,
        time: f64,
        mix: Mix,
    ) {
        let skin_set = self.skin_set;
        let at = Moment::new(&prepared.keys[index], time);
        match timeline {
            &Timeline::Bone { bone, channels, .. } if skin_set.active_bones[bone] => {
                self.bone(bone, channels, at, mix)
            }
            Timeline::Inherit { bone, keys } if skin_set.active_bones[*bone] => {
                if let Some(key) = mix.discrete(at.key) {
                    self.state.bones[*bone].inherit =
                        key.map_or(skin_set.setup.bones[*bone].inherit, |key| keys[key].value);
                }
            }
            &Timeline::Attachment { slot, .. } if skin_set.is_slot_active(slot) => {
                mix.discrete(at.key)
                    .inspect(|&key| self.show(slot, prepared, index, key));
            }
            &Timeline::Color { slot, channels, .. } if skin_set.is_slot_active(slot) => {
                self.color(slot, channels, at, mix)
            }
            Timeline::Ik {
                constraint, flags, ..
            } if skin_set.active_constraints[*constraint] => {
                self.settings(*constraint, 0..2, at, mix.without_add());
                let is_held = mix.out && at.key.is_some() && mix.base == Base::First;
                if let Some(key) = mix.discrete(at.key).filter(|_| !is_held) {
                    let setup = skin_set.setup.constraints[*constraint].flags;
                    self.state.constraints[*constraint].flags = key.map_or(setup, |key| flags[key]);
                }
            }
            &Timeline::Transform { constraint, .. } => self.settings(constraint, 0..6, at, mix),
            &Timeline::Path {
                constraint,
                channels,
                ..
            } => match channels {
                PathChannels::Position => self.settings(constraint, 0..1, at, mix),
                PathChannels::Spacing => self.settings(constraint, 1..2, at, mix.without_add()),
                PathChannels::Mix => self.settings(constraint, 2..5, at, mix),
            },
            &Timeline::Physics {
                constraint, value, ..
            } => self.physics(constraint, value, at, mix),
            &Timeline::Slider {
                constraint, value, ..
            } => self.settings(constraint, value as usize..value as usize + 1, at, mix),
            Timeline::Deform {
                attachment,
                deforms,
                ..
            } => {
                self.each_slot_showing(*attachment, |target, slot, _| {
                    target.deform(slot, *attachment, deforms, at, mix)
                });
            }
            Timeline::Sequence { attachment, keys } => {
                let Some(key) = mix.discrete(at.key) else {
                    return;
                };
                self.each_slot_showing(*attachment, |target, slot, shown| {
                    let counted = if skin_set.rig.rules.counts_shown_frames {
                        shown
                    } else {
                        *attachment
                    };
                    let count = skin_set.rig.data.attachments[counted]
                        .image()
                        .map_or(1, |image| image.frame_count());
                    let frame = |key: usize| {
                        sequence_frame(keys[key].value, time - at.keys.time(key), count)
                    };
                    target.state.slots[slot].frame = key.map(frame);
                });
            }
            Timeline::DrawOrder { folder, keys } => {
                if let Some(key) = mix.discrete(at.key) {
                    self.draw_order(folder.as_deref(), key.map_or(&[], |key| &keys[key].value));
                }
            }
            _ => {}
        }
    }

    /// Shows what a key of an attachment timeline names, or with no key the setup attachment.
    pub fn show(
        &mut self,
        slot: SlotId,
        prepared: &PreparedAnimation,
        timeline: usize,
        key: Option<usize>,
    ) {
        let setup = self.skin_set.setup.slots[slot].attachment;
        let attachment = key.map_or(setup, |key| {
            self.skin_set.resolve(prepared.placeholders[timeline][key])
        });
        self.state.show(&self.skin_set.rig.owners, slot, attachment);
    }

    fn bone(&mut self, bone: BoneId, channels: BoneChannels, at: Moment, mix: Mix) {
        use BoneChannels::*;
        let setup: &Local = &self.skin_set.setup.bones[bone];
        let local = &mut self.state.bones[bone];
        let mut first = at.value(0);
        let second = if channels.count() == 2 {
            at.value(1)
        } else {
            first
        };
        if channels == Rotate {
            if self.skin_set.rig.rules.keys_turn_short && !mix.add {
                let now = local.rotation - setup.rotation;
                first = first.map(|degrees| now + reduce(degrees - now, 360.0));
            }
            local.rotation = mix.relative(setup.rotation, local.rotation, first);
        }
        match channels {
            Translate | TranslateX => local.x = mix.relative(setup.x, local.x, first),
            Scale | ScaleX => local.scale_x = mix.scale(setup.scale_x, local.scale_x, first),
            Shear | ShearX => local.shear_x = mix.relative(setup.shear_x, local.shear_x, first),
            _ => {}
        }
        match channels {
            Translate | TranslateY => local.y = mix.relative(setup.y, local.y, second),
            Scale | ScaleY => local.scale_y = mix.scale(setup.scale_y, local.scale_y, second),
            Shear | ShearY => local.shear_y = mix.relative(setup.shear_y, local.shear_y, second),
            _ => {}
        }
    }

    fn color(&mut self, slot: SlotId, channels: ColorChannels, at: Moment, mix: Mix) {
        let setup = &self.skin_set.setup.slots[slot];
        let pose = &mut self.state.slots[slot];
        let light = match channels {
            ColorChannels::Rgba | ColorChannels::Rgba2 => 0..4,
            ColorChannels::Rgb | ColorChannels::Rgb2 => 0..3,
            ColorChannels::Alpha => 3..4,
        };
        let lights = light.len();
        let clamps_all = self.skin_set.rig.rules.clamps_all_colors;
        let values = pose.color[light.clone()].iter_mut().chain(&mut pose.dark);
        let setups = setup.color[light].iter().chain(&setup.dark);
        for (channel, (value, &setup)) in values.zip(setups).enumerate().take(channels.count()) {
            *value = mix.without_add().absolute(setup, *value, at.value(channel));
            if clamps_all || (lights == 4 && channel < 4) {
                *value = value.clamp(0.0, 1.0);
            }
        }
    }

    fn settings(
        &mut self,
        constraint: ConstraintId,
        values: std::ops::Range<usize>,
        at: Moment,
        mix: Mix,
    ) {
        if self.skin_set.active_constraints[constraint] {
            let setup = &self.skin_set.setup.constraints[constraint].values;
            let now = &mut self.state.constraints[constraint].values;
            for (channel, index) in values.enumerate() {
                now[index] = mix.absolute(setup[index], now[index], at.value(channel));
            }
        }
    }

    fn physics(
        &mut self,
        constraint: Option<ConstraintId>,
        value: PhysicsValue,
        at: Moment,
        mix: Mix,
    ) {
        let mix = if matches!(value, PhysicsValue::Wind | PhysicsValue::Gravity) {
            mix
        } else {
            mix.without_add()
        };
        let index = value as usize;
        if let Some(constraint) = constraint {
            return self.settings(constraint, index..index + 1, at, mix);
        }
        for (id, constraint) in self.skin_set.rig.data.constraints.iter().enumerate() {
            if matches!(&constraint.kind, ConstraintKind::Physics(physics) if physics.global[index])
            {
                self.settings(ConstraintId(id), index..index + 1, at, mix);
            }
        }
    }

    /// Visits each slot that shows an attachment following the timelines of `owner`.
    fn each_slot_showing(
        &mut self,
        owner: AttachmentId,
        mut visit: impl FnMut(&mut Self, SlotId, AttachmentId),
    ) {
        let rig = &*self.skin_set.rig;
        for &slot in
            std::iter::once(&rig.data.attachments[owner].slot).chain(&rig.follower_slots[owner])
        {
            match self.state.slots[slot].attachment {
                Some(shown) if rig.owners[shown] == owner && self.skin_set.is_slot_active(slot) => {
                    visit(self, slot, shown)
                }
                _ => {}
            }
        }
    }

    fn deform(&mut self, slot: SlotId, owner: AttachmentId, keys: &[Deform], at: Moment, mix: Mix) {
        let offsets = &mut self.state.deforms[slot];
        let (Some(key), Some(fraction)) = (at.key, at.value(0)) else {
            match mix.base {
                Base::Current => {}
                Base::First if mix.alpha != 1.0 => offsets
                    .iter_mut()
                    .for_each(|offset| *offset *= 1.0 - mix.alpha),
                _ => offsets.clear(),
            }
            return;
        };
        if mix.base == Base::Setup {
            offsets.clear();
        } else if !mix.add {
            offsets
                .iter_mut()
                .for_each(|offset| *offset *= 1.0 - mix.alpha);
        }
        offsets.resize(
            self.skin_set.rig.data.attachments[owner]
                .vertices()
                .map_or(0, |all| all.deform_len()),
            0.0,
        );
        for (deform, share) in keys[key..].iter().zip([1.0 - fraction, fraction]) {
            for (offset, &value) in offsets.iter_mut().skip(deform.offset).zip(&deform.values) {
                *offset += single(value) * (share * mix.alpha);
            }
        }
    }

    fn draw_order(&mut self, folder: Option<&[SlotId]>, moves: &[Move]) {
        const FREE: usize = usize::MAX;
        let places = &mut *self.places;
        let order = &mut self.state.order;
        let count = folder.map_or(order.len(), <[SlotId]>::len);
        places.clear();
        places.resize(count, FREE);
        moves
            .iter()
            .for_each(|one| places[one.from.wrapping_add_signed(one.offset)] = one.from);
        let mut moved = moves.iter().peekable();
        let unmoved = (0..count).filter(|&from| moved.next_if(|one| one.from == from).is_none());
        places
            .iter_mut()
            .filter(|place| **place == FREE)
            .zip(unmoved)
            .for_each(|(place, from)| *place = from);
        match folder {
            None => order
                .iter_mut()
                .zip(places)
                .for_each(|(slot, from)| *slot = SlotId(*from)),
            Some(folder) => {
                let positions = order.iter_mut().filter(|slot| folder.contains(slot));
                positions
                    .zip(places)
                    .for_each(|(slot, from)| *slot = folder[*from]);
            }
        }
    }
}

fn sequence_frame(
    SequenceKey { mode, index, delay }: SequenceKey,
    elapsed: f64,
    count: usize,
) -> usize {
    let delay = single(delay);
    let steps = if delay == 0.0 {
        0
    } else {
        (elapsed / delay + 0.00001) as u32 as usize
    };
    let step = index.saturating_add(steps);
    let last = count - 1;
    let there_and_back = |step: usize| {
        step.checked_rem(2 * last)
            .map_or(0, |phase| phase.min(2 * last - phase))
    };
    match mode {
        SequenceMode::Hold => index,
        SequenceMode::Once => step.min(last),
        SequenceMode::Loop => step % count,
        SequenceMode::PingPong => there_and_back(step),
        SequenceMode::OnceReverse => last.saturating_sub(step),
        SequenceMode::LoopReverse => last - step % count,
        SequenceMode::PingPongReverse => there_and_back(step.saturating_add(last)),
    }
}
