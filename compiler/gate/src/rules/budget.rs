//! A simple renderer's limits on tints and meshes.

use std::collections::BTreeSet;

use crate::document::{Group, Json, as_index};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

pub(super) const A12: Rule = Rule {
    name: "A12_NO_DARK_COLOR",
    kind: Kind::Renderer,
    holds: "No slot has a `dark` colour, and no animation has an `rgba2` or `rgb2` timeline.",
    reason: "A renderer without two-colour tinting reads them and draws the light colour alone.",
    remedy: "Paint the shade into the art, or use the profile `spine` if the renderer can tint.",
    skips: "",
    check: |subject, faults| {
        let document = subject.document()?;
        for slot in document.slots.all.iter().filter(|slot| slot.has("dark")) {
            faults.push(format!(
                "slot {:?} has a dark colour; this profile allows none",
                slot.name()
            ));
        }
        for timeline in document
            .timelines_of(Group::Slot)
            .filter(|at| matches!(at.property, "rgba2" | "rgb2"))
        {
            faults.push(format!(
                "{timeline} keys a dark colour; this profile allows none"
            ));
        }
        Ok(())
    },
};

pub(super) const A13: Rule = Rule {
    name: "A13_MESH_BUDGET",
    kind: Kind::Renderer,
    holds: "At most `invariants.meshSlots` slots hold a mesh, and no mesh has more than `invariants.meshTriangles` \
            triangles.",
    reason: "Meshes are what a simple renderer pays most for, and the rig spec states what it can afford.",
    remedy: "Use regions or coarser meshes, or raise the budget.",
    skips: "no budget is declared, or only a triangle budget and there is no mesh",
    check: |subject, faults| {
        let document = subject.document()?;
        let facts = subject.facts()?;
        let slots = BTreeSet::from_iter(
            document
                .attachments
                .iter()
                .filter(|at| at.is_mesh())
                .map(|mesh| mesh.slot),
        );
        if facts.mesh_slots.is_none() && (facts.mesh_triangles.is_none() || slots.is_empty()) {
            return Err(Skip::NoSubject);
        }
        if let Some(budget) = facts.mesh_slots.filter(|&budget| slots.len() > budget) {
            faults.push(format!(
                "{} slots hold a mesh; invariants.meshSlots allows {budget}",
                slots.len()
            ));
        }
        for mesh in document.attachments_of("mesh") {
            let triangles = mesh.json["triangles"].items().len() / 3;
            if let Some(budget) = facts.mesh_triangles.filter(|&budget| triangles > budget) {
                faults.push(format!(
                    "{mesh} has {triangles} triangles; invariants.meshTriangles allows {budget}"
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A14: Rule = Rule {
    name: "A14_NO_FULL_FRAME_MESH",
    kind: Kind::Renderer,
    holds: "No mesh is as wide and as high as the stage.",
    reason: "Any change to such a mesh makes the renderer redraw the whole frame.",
    remedy: "Cut out the part that bends, and leave the rest as a region.",
    skips: "no stage",
    check: |subject, faults| {
        let stage = subject.facts()?.stage.ok_or(Skip::NoSubject)?;
        for mesh in subject
            .document()?
            .attachments
            .iter()
            .filter(|at| at.is_mesh())
        {
            let [width, height] = ["width", "height"].map(|key| mesh.json.number(key, 0.0));
            if width >= stage.width && height >= stage.height {
                faults.push(format!(
                    "{mesh} is {width}x{height}; it must be smaller than the {}x{} stage",
                    stage.width, stage.height
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A15: Rule = Rule {
    name: "A15_IDLE_NO_MESH_BONE_KEYS",
    kind: Kind::Renderer,
    holds: "The animation `idle` keys no bone that a mesh hangs on or is weighted to, unless \
            `invariants.idleDrivesMeshes` says that it must.",
    reason: "`idle` plays for ever, so such a mesh is redrawn on every frame of a still scene.",
    remedy: "Key a parent bone instead, or declare `idleDrivesMeshes` with its reason. Remove the declaration once \
             it is not needed.",
    skips: "`idle` keys no bone, or `idleDrivesMeshes` is declared",
    check: |subject, faults| {
        let document = subject.document()?;
        let keyed = BTreeSet::from_iter(
            document
                .timelines_in("idle")
                .filter(|at| at.group == Group::Bone)
                .map(|at| at.target),
        );
        let mut driven = Vec::new();
        for mesh in document
            .attachments
            .iter()
            .filter(|at| at.is_mesh() && !keyed.is_empty())
        {
            let weights = document
                .geometry_of(mesh)
                .and_then(|geometry| geometry.weights())
                .unwrap_or_default();
            let indices = weights
                .iter()
                .flatten()
                .filter_map(|pull| as_index(pull.bone, document.bones.all.len()));
            let bones = BTreeSet::from_iter(
                indices
                    .map(|bone| document.bones.all[bone].name())
                    .chain(document.slot_bone(mesh.slot)),
            );
            driven.extend(
                bones.intersection(&keyed).map(|bone| {
                    format!("animation \"idle\" keys bone {bone:?}, which drives {mesh}")
                }),
            );
        }
        if !subject
            .input
            .facts
            .is_some_and(|facts| facts.idle_drives_meshes)
        {
            faults.extend(driven);
            return some(keyed).map(drop);
        }
        if driven.is_empty() {
            faults.push(
                "invariants.idleDrivesMeshes is declared, but \"idle\" keys no bone of a mesh; it must be removed"
                    .to_owned(),
            );
        }
        Err(Skip::Because(
            "invariants.idleDrivesMeshes is declared".into(),
        ))
    },
};
