//! Writing what was found into the skeleton: the setup pose, and keys that an animator would keep.

mod bones;
mod curve;
mod guide;
mod refit;
mod slots;
mod spans;

use std::collections::BTreeSet;

use rigfarm_runtime::SkinSet;
use rigfarm_spine::{
    Animation, AttachmentId, AttachmentKind, BoneChannels, BoneId, SkeletonData, SlotId, Timeline,
};

use self::curve::{Keyframe, Keys};
use crate::footage::{Captures, Footage};
use crate::learn::Learned;
use crate::model::leeway::open_bones;
use crate::model::unknowns::KNOBS;
use crate::wardrobe::Wardrobe;
use crate::{FitError, rounded};

/// The skeleton with the setup pose that was learned, and keyed to the captures. The `strict` stills get no more slack
/// than the tolerance.
pub fn write(
    footage: &Footage<'_>,
    wardrobe: &Wardrobe,
    input: &SkeletonData,
    learned: &Learned,
    captures: &Captures,
    strict: &BTreeSet<usize>,
) -> Result<SkeletonData, FitError> {
    let attachments = attachments_by_mesh(footage, wardrobe, input)?;
    let is_open = open_bones(&footage.job.options.bones, input)?;
    let mut data = input.clone();
    write_setup(footage, &attachments, &learned.setup, &mut data);
    let slots = slots::Slots {
        footage,
        attachments: &attachments,
        captures,
        is_open: &is_open,
    };
    slots.write_setup(&mut data);
    for (at, take) in footage.takes.iter().enumerate() {
        let Some(animation) = take.animation else {
            continue;
        };
        let mut timelines = std::mem::take(&mut data.animation_mut(animation).timelines);
        bones::key(footage, at, learned, captures, strict, &mut timelines)?;
        slots.key(at, &data, &mut timelines);
        data.animation_mut(animation).timelines = timelines;
        end_at(data.animation_mut(animation), take.duration);
    }
    Ok(data)
}

/// For each mesh that a slot can show, its attachment.
pub fn attachments_by_mesh(
    footage: &Footage<'_>,
    wardrobe: &Wardrobe,
    data: &SkeletonData,
) -> Result<Vec<Option<AttachmentId>>, FitError> {
    let rig = wardrobe.rig(data)?;
    let skins = SkinSet::named(rig.rig(), wardrobe.skin())
        .map_err(|error| FitError::Request(error.to_string()))?;
    let scene = footage.figure.scene();
    let mut attachments = vec![None; scene.meshes.len()];
    for (slot, part) in scene.parts.iter().enumerate() {
        for choice in &part.choices {
            // Writing a skeleton may list its attachments in another order.
            let worn = skins
                .attachment(SlotId(slot), &choice.placeholder)
                .map(|id| &rig.data().attachments[id]);
            let skin = worn.map(|worn| &rig.data().skins[worn.skin].name);
            let is_it = |own: &rigfarm_spine::Attachment| {
                own.slot.0 == slot
                    && own.placeholder == choice.placeholder
                    && Some(&data.skins[own.skin].name) == skin
            };
            attachments[choice.mesh] = data.attachments.iter().position(is_it).map(AttachmentId);
        }
    }
    Ok(attachments)
}

fn write_setup(
    footage: &Footage<'_>,
    attachments: &[Option<AttachmentId>],
    amounts: &[f64],
    data: &mut SkeletonData,
) {
    let add = |value: &mut f64, amount: f64| {
        *value = if amount == 0.0 {
            *value
        } else {
            rounded(*value + amount, 3)
        }
    };
    let scale = |value: &mut f64, amount: f64| {
        *value = if amount == 0.0 {
            *value
        } else {
            rounded(*value * libm::exp(amount), 5)
        }
    };
    let (of_bones, of_regions) = amounts.as_chunks::<KNOBS>().0.split_at(data.bones.len());
    for (bone, &[turn, x, y, scale_x, scale_y, shear]) in data.bones.iter_mut().zip(of_bones) {
        let setup = &mut bone.setup;
        add(&mut setup.rotation, turn);
        add(&mut setup.x, x);
        add(&mut setup.y, y);
        scale(&mut setup.scale_x, scale_x);
        scale(&mut setup.scale_y, scale_y);
        add(&mut setup.shear_y, shear);
    }
    for (region, &[turn, x, y, scale_x, scale_y, _]) in
        footage.figure.unknowns.regions.iter().zip(of_regions)
    {
        if let Some(AttachmentKind::Region(region)) =
            attachments[region.mesh].map(|id| &mut data.attachments[id].kind)
        {
            add(&mut region.rotation, turn);
            add(&mut region.x, x);
            add(&mut region.y, y);
            scale(&mut region.scale_x, scale_x);
            scale(&mut region.scale_y, scale_y);
        }
    }
}

/// Makes an animation this many seconds long. Its length is the time of its last key, so one track holds until then.
pub fn end_at(animation: &mut Animation, duration: f64) {
    let end = f64::from(duration as f32);
    let curve = Keys(vec![Keyframe::new(duration, vec![0.0])]).to_curve();
    let idle = Timeline::Bone {
        bone: BoneId(0),
        channels: BoneChannels::Rotate,
        curve,
    };
    animation.timelines.retain(|timeline| *timeline != idle);
    animation
        .timelines
        .iter_mut()
        .for_each(|timeline| timeline.truncate(end + 1e-6));
    animation
        .timelines
        .retain(|timeline| timeline.key_count() > 0);
    if animation.duration() >= end - 1e-6 {
        return;
    }
    let held = animation
        .timelines
        .iter_mut()
        .find_map(|timeline| match timeline {
            Timeline::Bone { curve, .. } => Some(curve),
            _ => None,
        });
    match held {
        Some(curve) => *curve = Keys::from(&*curve).held_until(duration).to_curve(),
        None => animation.timelines.push(idle),
    }
}
