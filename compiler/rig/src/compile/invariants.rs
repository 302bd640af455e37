//! What the specs tell the gate, with every name in it checked.

use rigfarm_gate::{Axis, GeneratedMesh, SpecFacts, StageBounds};

use super::{Context, Kind, Skins, parts, stage};
use crate::read::{Name, Word};
use crate::spec::{ConstraintKind, ConsumerDriven, DeclaredAxis, Detached, MayFold};

pub(super) fn facts(cx: &Context, skins: &Skins, stage: Option<StageBounds>) -> SpecFacts {
    let invariants = &cx.rig.invariants;
    let bone = |name: &Name| {
        cx.bone(name);
        name.text.clone()
    };
    let explained = |why: &Name| {
        cx.problems.require(
            !why.trim().is_empty(),
            why.at,
            "a blank",
            "the reason, in words",
        )
    };
    let detached = |it: &Detached| (bone(&it.bone), bone(&it.not_under));
    let may_fold = |it: &MayFold| {
        explained(&it.why);
        let has_mesh = skins
            .in_slot(&it.slot)
            .any(|(_, built)| built.is_mesh() || built.kind == Kind::Unread);
        cx.problems.require(
            cx.slot(&it.slot).is_none() || has_mesh,
            it.slot.at,
            &it.slot,
            "a slot that holds a mesh",
        );
        it.slot.text.clone()
    };
    let consumer_driven = |it: &ConsumerDriven| {
        explained(&it.why);
        let holds = matches!(it.kind, ConstraintKind::Ik | ConstraintKind::Transform);
        if cx.problems.require(
            holds,
            it.at.key("type"),
            format_args!("{:?}", it.kind.word()),
            r#""ik" or "transform""#,
        ) {
            cx.constraints.find(it.kind, &it.constraint, cx.problems);
        }
        (it.kind.word().to_owned(), it.constraint.text.clone())
    };
    let axis = |it: &DeclaredAxis| {
        let tolerance = it.tolerance;
        let [from, to] = &it.through;
        cx.problems.require(
            tolerance > 0.0 && tolerance < 90.0,
            it.at.key("tolerance"),
            tolerance,
            "above 0 and below 90",
        );
        cx.problems.require(
            from != to,
            to.at,
            format_args!("{to} twice"),
            "two different bones",
        );
        cx.problems.require(
            !it.bones.is_empty(),
            it.at.key("bones"),
            "no bones",
            "one or more",
        );
        Axis {
            name: it.name.text.clone(),
            through: [bone(from), bone(to)],
            bones: it.bones.iter().map(bone).collect(),
            tolerance,
        }
    };
    let stroke = cx.manifest.and_then(|manifest| manifest.stroke.as_ref());
    let base_plate = cx.manifest.and_then(parts::base_plate);
    SpecFacts {
        rig_name: cx.rig.name.text.clone(),
        slots: cx
            .rig
            .slots
            .iter()
            .map(|slot| slot.name.text.clone())
            .collect(),
        durations: cx
            .motion
            .animations
            .iter()
            .map(|(name, animation)| (name.text.clone(), animation.duration))
            .collect(),
        stage,
        stage_box: stage::stage_box(cx)
            .map(|it| (it.slot.text.clone(), it.attachment.text.clone())),
        base_plate: base_plate
            .and_then(|part| skins.in_slot(part.joins()).next())
            .map(|(name, _)| name.text.clone()),
        generated_meshes: generated_meshes(cx, skins),
        mesh_slots: invariants.mesh_slots,
        mesh_triangles: invariants.mesh_triangles,
        axis_bone: invariants.axis_bone.as_ref().map(bone),
        mass_bone: invariants.mass_bone.as_ref().map(bone),
        detached: invariants.detached.iter().map(detached).collect(),
        deform_may_fold: invariants.deform_may_fold.iter().map(may_fold).collect(),
        consumer_driven_mix: invariants
            .consumer_driven_mix
            .iter()
            .map(consumer_driven)
            .collect(),
        idle_drives_meshes: invariants
            .idle_drives_meshes
            .as_ref()
            .is_some_and(|it| explained(&it.why)),
        axes: invariants.axes.iter().map(axis).collect(),
        contact_depth: stroke.and_then(|stroke| stroke.contact_depth.0),
        cap_containment_ceiling: stroke.and_then(|stroke| stroke.cap_containment_ceiling.0),
    }
}

/// A generator is cheap to invoke and a mesh is dear to draw, so the rig must budget for them.
fn generated_meshes(cx: &Context, skins: &Skins) -> Vec<GeneratedMesh> {
    let mut meshes = Vec::new();
    let mut slots = indexmap::IndexSet::new();
    for ([skin, slot, name], built) in skins.iter() {
        let Some((generator, bones)) = built.made_by.clone() else {
            continue;
        };
        let [skin_name, slot_name, attachment] = [skin, slot, name].map(|name| name.text.clone());
        let soft_bone = built.soft.as_ref().map(|soft| soft.bone.clone());
        meshes.push(GeneratedMesh {
            skin: skin_name,
            slot: slot_name,
            attachment,
            generator,
            bones,
            soft_bone,
        });
        slots.insert(slot);
    }
    let invariants = &cx.rig.invariants;
    let count = slots.len();
    match (invariants.mesh_slots, slots.first()) {
        (Some(budget), _) => {
            let required =
                format_args!("at least {count}, the number of slots with a generated mesh");
            cx.problems.require(
                budget >= count,
                invariants.at.key("meshSlots"),
                budget,
                required,
            );
        }
        (None, Some(first)) => {
            let message = format!(
                "a generated mesh needs a budget; add \"invariants\": {{\"meshSlots\": {count}}} to the rig"
            );
            cx.problems.missing(first.at, message);
        }
        (None, None) => {}
    }
    meshes
}
