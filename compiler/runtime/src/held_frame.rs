//! Posing one frame again with edits, through the rig's own inheritance and constraints.

use glam::{DAffine2, DVec2};
use rigfarm_shot::{BoneKeys, Draw, Edit, EditablePose, Movement, Pose, Shape};
use rigfarm_spine::{
    AnimationId, Attachment, AttachmentKind, BoneId, Local, Region, SlotId, Vertices,
};

use crate::math::RADIANS;
use crate::{Drawable, Physics, Skeleton};

/// A slot with no more alpha than this shows nothing, whatever its attachment.
const FAINT: f64 = 0.02;

pub(crate) struct HeldFrame {
    pub skeleton: Skeleton,
    pub drawable: Drawable,
    /// The one animation that posed it, and the time.
    pub playing: Option<(AnimationId, f64)>,
    /// The seconds that are yet to pass for its springs, and how they then run.
    pub step: (f64, Physics),
}

impl EditablePose for HeldFrame {
    fn pose(&self, edits: &[Edit], pose: &mut Pose) {
        let mut skeleton = self.skeleton.clone();
        for &edit in edits {
            match edit {
                Edit::Bone { bone, by } => {
                    let local = skeleton.local_mut(BoneId(bone));
                    *local = moved(*local, &by);
                }
                Edit::Show { part, mesh } => self.show(&mut skeleton, SlotId(part), mesh),
                Edit::Order {
                    part,
                    other,
                    in_front,
                } => {
                    let order = &mut skeleton.animated.order;
                    order.retain(|slot| slot.0 != part);
                    let beside = order.iter().position(|slot| slot.0 == other);
                    order.insert(
                        beside.map_or(0, |at| at + usize::from(in_front)),
                        SlotId(part),
                    );
                }
                Edit::Placement { .. } | Edit::Tint { .. } => {}
            }
        }
        let (elapsed, physics) = self.step;
        skeleton.update(elapsed, physics);
        self.drawable.draw(&skeleton, pose);
        let Pose { draws, shapes, .. } = pose;
        for draw in draws {
            self.tint(draw, edits);
            self.place(draw, edits, shapes);
        }
    }

    fn keys(&self, bone: usize, by: &Movement) -> BoneKeys {
        let setup = self.skeleton.skin_set.rig.data.bones[BoneId(bone)].setup;
        let local = moved(*self.skeleton.local(BoneId(bone)), by);
        BoneKeys {
            rotation: vec![local.rotation - setup.rotation],
            translation: vec![local.x - setup.x, local.y - setup.y],
            scale: vec![local.scale_x / setup.scale_x, local.scale_y / setup.scale_y],
            shear: vec![local.shear_x - setup.shear_x, local.shear_y - setup.shear_y],
        }
    }
}

impl HeldFrame {
    fn attachment(&self, mesh: usize) -> &Attachment {
        &self.skeleton.skin_set.rig.data.attachments[self.drawable.attachment_of(mesh)]
    }

    fn show(&self, skeleton: &mut Skeleton, slot: SlotId, mesh: Option<usize>) {
        let attachment = mesh.map(|mesh| self.drawable.attachment_of(mesh));
        skeleton
            .animated
            .show(&self.skeleton.skin_set.rig.owners, slot, attachment);
        if let Some((animation, time)) = self.playing {
            skeleton.target().apply_deforms(animation, time);
        }
        let state = &mut skeleton.animated.slots[slot];
        state.frame = mesh
            .zip(attachment.and_then(|id| self.drawable.first_mesh[id]))
            .map(|(mesh, first)| mesh - first);
        if mesh.is_some() && state.color[3] <= FAINT {
            state.color[3] = 1.0;
        }
    }

    fn tint(&self, draw: &mut Draw, edits: &[Edit]) {
        for edit in edits {
            if let Edit::Tint { part, factors } = *edit
                && part == draw.part
            {
                draw.tint =
                    std::array::from_fn(|channel| (draw.tint[channel] * factors[channel]).min(1.0));
            }
        }
    }

    /// A placement is drawn as a deform, which takes each vertex from where it is to where the edits put it.
    fn place(&self, draw: &mut Draw, edits: &[Edit], shapes: &mut Vec<f64>) {
        let id = |mesh| self.drawable.attachment_of(mesh);
        let mut movements = edits
            .iter()
            .filter_map(|edit| match *edit {
                Edit::Placement { part, mesh, by }
                    if part == draw.part && mesh.is_none_or(|mesh| id(mesh) == id(draw.mesh)) =>
                {
                    Some(by)
                }
                _ => None,
            })
            .peekable();
        if movements.peek().is_none() {
            return;
        }
        let attachment = self.attachment(draw.mesh);
        let offsets: Vec<DVec2> = match (&attachment.kind, attachment.vertices()) {
            (AttachmentKind::Region(region), _) => {
                let placed = movements.fold(region.clone(), |region, by| placed(region, &by));
                let change = matrix(&placed) * matrix(region).inverse();
                let corners = self.drawable.corners[draw.mesh];
                corners
                    .map(|corner| change.transform_point2(corner) - corner)
                    .into()
            }
            (_, Some(Vertices::Rigid(positions))) => {
                vec![movements.map(|by| DVec2::from_slice(&by.shift)).sum(); positions.len()]
            }
            _ => return,
        };
        let start = shapes.len();
        match draw.shape {
            Shape::Deformed(keyed) => shapes.extend_from_within(keyed..keyed + 2 * offsets.len()),
            _ => shapes.resize(start + 2 * offsets.len(), 0.0),
        }
        for (value, offset) in shapes[start..]
            .iter_mut()
            .zip(offsets.iter().flat_map(DVec2::to_array))
        {
            *value += offset;
        }
        draw.shape = Shape::Deformed(start);
    }
}

pub(crate) fn moved(local: Local, by: &Movement) -> Local {
    Local {
        x: local.x + by.shift[0],
        y: local.y + by.shift[1],
        rotation: local.rotation + by.turn[2],
        scale_x: local.scale_x * by.scale[0],
        scale_y: local.scale_y * by.scale[1],
        shear_x: local.shear_x + by.shear[0],
        shear_y: local.shear_y + by.shear[1],
        ..local
    }
}

fn placed(region: Region, by: &Movement) -> Region {
    Region {
        x: region.x + by.shift[0],
        y: region.y + by.shift[1],
        rotation: region.rotation + by.turn[2],
        scale_x: region.scale_x * by.scale[0],
        scale_y: region.scale_y * by.scale[1],
        ..region
    }
}

fn matrix(region: &Region) -> DAffine2 {
    let scale = DVec2::new(region.scale_x, region.scale_y);
    DAffine2::from_scale_angle_translation(
        scale,
        region.rotation * RADIANS,
        DVec2::new(region.x, region.y),
    )
}
