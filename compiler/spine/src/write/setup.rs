//! Everything but the animations, as 4.3 JSON.

use serde_json::{Value, json};

use super::object::{Object, hex};
use crate::model::*;

pub(super) const TRANSFORM_MIXES: [&str; 6] = [
    "mixRotate",
    "mixX",
    "mixY",
    "mixScaleX",
    "mixScaleY",
    "mixShearY",
];

pub(super) fn skeleton(data: &SkeletonData) -> Object {
    let Header {
        spine,
        hash,
        bounds,
        reference_scale,
        fps,
        images,
        audio,
    } = &data.header;
    let label = if data.version == Version::V4_3 {
        spine
    } else {
        Version::V4_3.name()
    };
    let header = (Object::default()
        .maybe("hash", hash.clone())
        .put("spine", label))
    .numbers(
        &["x", "y", "width", "height"],
        bounds.as_ref().map_or(&[], |bounds| bounds),
    )
    .unless("referenceScale", *reference_scale, 100.0)
    .maybe("fps", *fps)
    .maybe("images", images.clone())
    .maybe("audio", audio.clone());
    let mut events = Object::default();
    for event in &data.events {
        let values = payload(Object::default(), &event.payload, event.audio.as_deref());
        events = events.put(&event.name, values.maybe("audio", event.audio.clone()));
    }
    (Object::default().put("skeleton", header))
        .list("bones", data.bones.iter().map(|one| bone(data, one)))
        .list("slots", data.slots.iter().map(|one| slot(data, one)))
        .list(
            "constraints",
            data.constraints.iter().map(|one| constraint(data, one)),
        )
        .list("skins", data.skins.iter().map(|one| skin(data, one)))
        .put("events", events)
}

pub(super) fn payload(object: Object, payload: &Payload, audio: Option<&str>) -> Object {
    let sound = [payload.volume, payload.balance];
    (object
        .put("int", payload.int)
        .put("float", payload.float)
        .put("string", &*payload.string))
    .numbers(
        &["volume", "balance"],
        if audio.is_none_or(str::is_empty) {
            &[]
        } else {
            &sound
        },
    )
}

fn bone(data: &SkeletonData, bone: &Bone) -> Object {
    let Local {
        x,
        y,
        rotation,
        scale_x,
        scale_y,
        shear_x,
        shear_y,
        inherit,
    } = bone.setup;
    (Object::named(&bone.name).maybe(
        "parent",
        bone.parent.map(|parent| &*data.bones[parent].name),
    ))
    .each(
        ["length", "x", "y", "rotation", "shearX", "shearY"],
        [bone.length, x, y, rotation, shear_x, shear_y],
        0.0,
    )
    .each(["scaleX", "scaleY"], [scale_x, scale_y], 1.0)
    .mode("inherit", inherit, Inherit::Normal)
    .unless("skin", bone.skin_required, false)
}

fn slot(data: &SkeletonData, slot: &Slot) -> Object {
    (Object::named(&slot.name)
        .put("bone", &*data.bones[slot.bone].name)
        .color(slot.color))
    .maybe("dark", slot.dark.map(|dark| hex(&dark)))
    .maybe("attachment", slot.attachment.clone())
    .mode("blend", slot.blend, Blend::Normal)
}

pub(super) fn ik_flags(object: Object, flags: IkFlags) -> Object {
    object
        .unless("bendPositive", flags.bend_positive, true)
        .each(
            ["compress", "stretch"],
            [flags.compress, flags.stretch],
            false,
        )
}

fn constraint(
    data: &SkeletonData,
    Constraint {
        name,
        skin_required,
        runs,
        kind,
    }: &Constraint,
) -> Object {
    let bone = |id: BoneId| &*data.bones[id].name;
    // One that never runs is written as needing a skin, and no skin lists it.
    let object = Object::named(name)
        .put("type", kind.type_of().name())
        .unless("skin", *skin_required || !runs, false);
    let with_bones = |object: Object| {
        object.put(
            "bones",
            Vec::from_iter(kind.bones().iter().map(|&id| bone(id))),
        )
    };
    match kind {
        ConstraintKind::Ik(ik) => (ik_flags(with_bones(object), ik.flags)
            .put("target", bone(ik.target)))
        .numbers(&["mix", "softness"], &[ik.mix, ik.softness])
        .mode("scaleY", ik.scale_y, ScaleYMode::None),
        ConstraintKind::Transform(transform) => {
            let mut properties = json!({});
            for Mapping { from, offset, to } in &transform.mappings {
                properties[from.name()]["offset"] = json!(offset);
                for MappingTarget {
                    property,
                    offset,
                    max,
                    scale,
                } in to
                {
                    properties[from.name()]["to"][property.name()] =
                        json!({"offset": offset, "max": max, "scale": scale});
                }
            }
            let flags = [
                transform.local_source,
                transform.local_target,
                transform.additive,
                transform.clamp,
            ];
            (with_bones(object)
                .put("source", bone(transform.source))
                .put("properties", properties))
            .each(
                ["localSource", "localTarget", "additive", "clamp"],
                flags,
                false,
            )
            .each(
                ["rotation", "x", "y", "scaleX", "scaleY", "shearY"],
                transform.offsets,
                0.0,
            )
            .numbers(&TRANSFORM_MIXES, &transform.mixes)
        }
        ConstraintKind::Path(path) => (with_bones(object)
            .put("slot", &*data.slots[path.slot].name))
        .mode("positionMode", path.position_mode, PositionMode::Percent)
        .mode("spacingMode", path.spacing_mode, SpacingMode::Length)
        .mode("rotateMode", path.rotate_mode, RotateMode::Tangent)
        .each(
            ["rotation", "position", "spacing"],
            [path.rotation, path.position, path.spacing],
            0.0,
        )
        .numbers(&TRANSFORM_MIXES, &path.mixes),
        ConstraintKind::Physics(physics) => {
            let amounts = [
                physics.x,
                physics.y,
                physics.rotate,
                physics.scale_x,
                physics.shear_x,
            ];
            let object = (object.put("bone", bone(physics.bone)).each(
                ["x", "y", "rotate", "scaleX", "shearX"],
                amounts,
                0.0,
            ))
            .mode("scaleY", physics.scale_y, ScaleYMode::None)
            .numbers(&["limit", "fps"], &[physics.limit, physics.fps]);
            PhysicsValue::ALL
                .iter()
                .enumerate()
                .fold(object, |object, (index, value)| {
                    let global = format!("{}Global", value.name());
                    object.put(value.name(), physics.values[index]).unless(
                        &global,
                        physics.global[index],
                        false,
                    )
                })
        }
        ConstraintKind::Slider(slider) => {
            let object = (object
                .put("animation", &*data.animations[slider.animation].name)
                .put("mix", slider.mix))
            .each(
                ["additive", "loop"],
                [slider.additive, slider.looping],
                false,
            );
            let Some(driver) = &slider.driver else {
                return object.put("time", slider.time);
            };
            (object
                .put("bone", bone(driver.bone))
                .put("property", driver.property.name())
                .put("local", driver.local))
            .numbers(
                &["from", "to", "scale", "max"],
                &[driver.from, driver.to, driver.scale, driver.max],
            )
        }
    }
}

fn skin(data: &SkeletonData, skin: &Skin) -> Object {
    let object =
        Object::named(&skin.name).list("bones", skin.bones.iter().map(|&id| &*data.bones[id].name));
    let object = ConstraintType::ALL.iter().fold(object, |object, &kind| {
        let members = skin
            .constraints
            .iter()
            .map(|&id| &data.constraints[id])
            .filter(|member| member.runs && member.kind.type_of() == kind);
        object.list(kind.name(), members.map(|member| &*member.name))
    });
    let mut attachments = json!({});
    for one in skin.attachments.iter().map(|&id| &data.attachments[id]) {
        attachments[&data.slots[one.slot].name][&one.placeholder] = attachment(data, one).into();
    }
    object.put("attachments", attachments)
}

fn vertices(vertices: &Vertices) -> Value {
    let (starts, influences) = match vertices {
        Vertices::Rigid(points) => return points.as_flattened().into(),
        Vertices::Weighted { starts, influences } => (starts, influences),
    };
    let runs = starts
        .windows(2)
        .map(|run| &influences[run[0] as usize..run[1] as usize]);
    let numbers = |pull: &Influence| {
        [
            pull.bone.0 as f64,
            pull.position[0],
            pull.position[1],
            pull.weight,
        ]
    };
    runs.flat_map(|run| {
        [run.len() as f64]
            .into_iter()
            .chain(run.iter().flat_map(numbers))
    })
    .collect()
}

fn attachment(data: &SkeletonData, attachment: &Attachment) -> Object {
    let mut object = (Object::default().mode("type", attachment.type_of(), AttachmentType::Region))
        .unless("name", &*attachment.name, &attachment.placeholder)
        .color(attachment.color);
    if let Some(Image { path, sequence }) = attachment.image() {
        let sequence =
            sequence.map(|at| json!({"count": at.count, "start": at.start, "digits": at.digits, "setup": at.setup}));
        object = object
            .unless("path", &**path, &attachment.name)
            .maybe("sequence", sequence);
    }
    let polygon = |object: Object, own: &Vertices| {
        object
            .put("vertexCount", own.count())
            .put("vertices", vertices(own))
    };
    match &attachment.kind {
        AttachmentKind::Region(region) => (object.each(
            ["x", "y", "rotation"],
            [region.x, region.y, region.rotation],
            0.0,
        ))
        .each(["scaleX", "scaleY"], [region.scale_x, region.scale_y], 1.0)
        .numbers(&["width", "height"], &[region.width, region.height]),
        AttachmentKind::Mesh(Mesh {
            geometry,
            link,
            width,
            height,
            ..
        }) => {
            let object = object.each(["width", "height"], [*width, *height], 0.0);
            let Some(Link { source, timelines }) = *link else {
                return (object
                    .put("uvs", geometry.uvs.as_flattened())
                    .put("triangles", geometry.triangles.as_flattened()))
                .put("vertices", vertices(&geometry.vertices))
                .put("hull", geometry.hull)
                .list("edges", geometry.edges.iter().copied());
            };
            let source = &data.attachments[source];
            (object
                .put("source", &*source.placeholder)
                .put("slot", &*data.slots[source.slot].name))
            .put("skin", &*data.skins[source.skin].name)
            .unless("timelines", timelines, true)
        }
        AttachmentKind::BoundingBox(own) => polygon(object, own),
        AttachmentKind::Path(path) => (polygon(object, &path.vertices)
            .put("lengths", &path.lengths[..]))
        .unless("closed", path.closed, false)
        .unless("constantSpeed", path.constant_speed, true),
        AttachmentKind::Point(point) => object.each(
            ["x", "y", "rotation"],
            [point.x, point.y, point.rotation],
            0.0,
        ),
        AttachmentKind::Clipping(clip) => (polygon(object, &clip.vertices))
            .maybe("end", clip.end.map(|end| &*data.slots[end].name))
            .each(["convex", "inverse"], [clip.convex, clip.inverse], false),
    }
}
