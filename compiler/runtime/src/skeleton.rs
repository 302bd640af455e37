//! One posable instance of a rig.

use std::sync::Arc;

use glam::{DAffine2, DVec2};
use rigfarm_shot::Affine;
use rigfarm_spine::{
    AnimationId, AttachmentId, AttachmentKind, BoneId, EventKey, Key, Local, SlotId, Timeline,
};

use crate::apply::{Mix, Target};
use crate::drawable::region_corners;
use crate::solve::{Springs, World};
use crate::state::State;
use crate::{Physics, Rig, SkinSet, SlotPose};

/// A rig's pose. A frame is: animate it, edit any bones by hand, [`update`](Self::update) it, and read it.
///
/// What animations and edits write lasts until it is overwritten or reset. Constraints work on a copy.
#[derive(Clone, Debug)]
pub struct Skeleton {
    pub(crate) skin_set: Arc<SkinSet>,
    pub(crate) animated: State,
    pub(crate) world: World,
}

/// An event key that playing has passed. See [`Rig::event`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Fired {
    /// The animation that holds the key.
    pub animation: AnimationId,
    timeline: usize,
    key: usize,
}

impl Rig {
    /// The time, event and values of a key that was fired.
    pub fn event(&self, fired: Fired) -> &Key<EventKey> {
        match &self.data.animations[fired.animation].timelines[fired.timeline] {
            Timeline::Events { keys } => &keys[fired.key],
            _ => panic!("the event was fired by another rig"),
        }
    }
}

impl Skeleton {
    /// A skeleton in the setup pose. World transforms are all zero until the first [`update`](Self::update).
    pub fn new(skin_set: &Arc<SkinSet>) -> Self {
        Self {
            skin_set: Arc::clone(skin_set),
            animated: skin_set.setup.clone(),
            world: World::new(&skin_set.setup),
        }
    }

    /// What it wears.
    pub fn skin_set(&self) -> &Arc<SkinSet> {
        &self.skin_set
    }

    /// Changes into another skin set of the same rig, keeping the pose. Each slot shows the new skin set's attachment for
    /// the placeholder it was showing; one that the old skin set could not fill gets its setup attachment.
    ///
    /// # Panics
    /// If the skin set is another rig's.
    pub fn wear(&mut self, skin_set: &Arc<SkinSet>) {
        let old = std::mem::replace(&mut self.skin_set, Arc::clone(skin_set));
        let rig = &skin_set.rig;
        assert!(Arc::ptr_eq(&old.rig, rig), "the skin_set is another rig's");
        for slot in (0..rig.data.slots.len()).map(SlotId) {
            let attachment = match self.animated.slots[slot].attachment {
                Some(shown) => skin_set.resolve(Some(rig.placeholder_of[shown])),
                None => skin_set.setup.slots[slot]
                    .attachment
                    .filter(|_| old.setup.slots[slot].attachment.is_none()),
            };
            self.animated.show(&rig.owners, slot, attachment);
        }
        self.world.bones.fill(DAffine2::ZERO);
    }

    /// Returns to the setup pose. Springs keep their motion.
    pub fn reset(&mut self) {
        self.animated.copy_from(&self.skin_set.setup);
    }

    /// Takes an animation's pose at any time, whatever came before. Past its end the last keys hold.
    pub fn seek(&mut self, animation: AnimationId, time: f64) {
        self.reset();
        self.target().apply_animation(animation, time, Mix::REPLACE);
    }

    /// Passes the keys after `previous` and up to `time`, round the end if `time` is the earlier. Their events are
    /// added to `events`, and their physics resets take effect. A negative `previous` includes the keys at 0.
    pub fn fire(
        &mut self,
        animation: AnimationId,
        previous: f64,
        time: f64,
        mut events: Option<&mut Vec<Fired>>,
    ) {
        let rig = &*self.skin_set.rig;
        let world = &mut self.world;
        let prepared = rig.prepared(animation);
        for &timeline in &prepared.triggers {
            let mut passed = prepared.keys[timeline].passed(previous, time);
            match (
                &rig.data.animations[animation].timelines[timeline],
                &mut events,
            ) {
                (Timeline::Events { .. }, Some(events)) => events.extend(passed.map(|key| Fired {
                    animation,
                    timeline,
                    key,
                })),
                (Timeline::PhysicsReset { constraint, .. }, _) if passed.next().is_some() => {
                    match *constraint {
                        Some(id) => world.springs[id] = Springs::at_rest(world.clock),
                        None => world.springs.fill(Springs::at_rest(world.clock)),
                    }
                }
                _ => {}
            }
        }
    }

    /// A bone's local pose before constraints, to edit by hand.
    pub fn local_mut(&mut self, bone: BoneId) -> &mut Local {
        &mut self.animated.bones[bone]
    }

    /// A bone's local pose before constraints.
    pub fn local(&self, bone: BoneId) -> &Local {
        &self.animated.bones[bone]
    }

    /// Shows a placeholder in a slot, or nothing.
    pub fn show(&mut self, slot: SlotId, placeholder: Option<&str>) {
        let attachment = placeholder.and_then(|name| self.skin_set.attachment(slot, name));
        self.animated
            .show(&self.skin_set.rig.owners, slot, attachment);
    }

    /// Moves and scales the whole skeleton. Springs feel the move.
    pub fn place(&mut self, position: [f64; 2], scale: [f64; 2]) {
        self.world.origin = position.into();
        self.world.scale = scale.into();
    }

    /// Lets `elapsed` seconds pass for physics, runs the constraints, and computes world transforms.
    pub fn update(&mut self, elapsed: f64, physics: Physics) {
        self.world.clock += elapsed;
        self.world
            .update(&self.skin_set, &mut self.animated, physics);
    }

    /// A bone's world transform `[a, b, c, d, x, y]`, which takes (u, v) to (a·u + b·v + x, c·u + d·v + y). `None` if
    /// the skins leave it inactive.
    pub fn world(&self, bone: BoneId) -> Option<[f64; 6]> {
        self.skin_set.active_bones[bone].then(|| by_rows(&self.world.bones[bone]))
    }

    /// The local position that puts a bone's origin at a world point, under its parent as last updated. Use it to aim
    /// an IK target. `None` under a parent of zero size.
    pub fn position_for(&self, bone: BoneId, point: [f64; 2]) -> Option<[f64; 2]> {
        let own = DAffine2::from_scale_angle_translation(self.world.scale, 0.0, self.world.origin);
        let parent = self.skin_set.rig.data.bones[bone]
            .parent
            .map_or(own, |parent| self.world.bones[parent]);
        Some(parent.inverse().transform_point2(point.into()))
            .filter(|local| local.is_finite())
            .map(Into::into)
    }

    /// A slot after constraints.
    pub fn slot(&self, slot: SlotId) -> &SlotPose {
        &self.world.pose.slots[slot]
    }

    /// A slot's deform after constraints: an x and a y offset for each influence, or nothing.
    pub fn deform(&self, slot: SlotId) -> &[f64] {
        &self.world.pose.deforms[slot]
    }

    /// The slots from back to front, after constraints.
    pub fn draw_order(&self) -> &[SlotId] {
        &self.world.pose.order
    }

    /// Replaces `vertices` with the world positions of what a slot shows, and tells what that is. A region gives its
    /// untrimmed corners, clockwise from the bottom left, so no atlas is needed.
    pub fn world_vertices(
        &self,
        slot: SlotId,
        vertices: &mut Vec<[f64; 2]>,
    ) -> Option<AttachmentId> {
        vertices.clear();
        let data = &*self.skin_set.rig.data;
        let id = self
            .slot(slot)
            .attachment
            .filter(|_| self.skin_set.is_slot_active(slot))?;
        let place = |point: DVec2| {
            self.world.bones[data.slots[slot].bone]
                .transform_point2(point)
                .to_array()
        };
        match (&data.attachments[id].kind, data.attachments[id].vertices()) {
            (_, Some(own)) => self
                .world
                .each_vertex(data, slot, own, |point| vertices.push(point.into())),
            (AttachmentKind::Region(region), _) => {
                vertices.extend(region_corners(region, DVec2::ZERO, DVec2::ONE).map(place))
            }
            (AttachmentKind::Point(point), _) => vertices.push(place(DVec2::new(point.x, point.y))),
            _ => {}
        }
        Some(id)
    }

    /// Every bone's world transform, as a Shot has it.
    pub(crate) fn matrices(&self) -> impl Iterator<Item = Affine> {
        self.world
            .bones
            .iter()
            .map(|bone| Affine::flat(by_rows(bone)))
    }

    pub(crate) fn target(&mut self) -> Target<'_> {
        Target {
            skin_set: &self.skin_set,
            state: &mut self.animated,
            places: &mut self.world.places,
        }
    }
}

fn by_rows(
    &DAffine2 {
        matrix2,
        translation,
    }: &DAffine2,
) -> [f64; 6] {
    [
        matrix2.x_axis.x,
        matrix2.y_axis.x,
        matrix2.x_axis.y,
        matrix2.y_axis.y,
        translation.x,
        translation.y,
    ]
}
