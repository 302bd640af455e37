//! The setup pose is laid out as the rig spec says.

use rigfarm_files::did_you_mean;

use crate::StageBounds;
use crate::document::{Document, Vertices};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};

/// The index of a bone that an invariant names, or the fault to report.
fn bone_index(document: &Document, invariant: &str, name: &str) -> Result<usize, String> {
    let missing = || {
        format!(
            "invariants.{invariant}: there is no bone {name:?}{}",
            did_you_mean(name, document.bones.names())
        )
    };
    document.bones.index(name).ok_or_else(missing)
}

pub(super) const A25: Rule = Rule {
    name: "A25_DETACHED_BONE_PARENTAGE",
    kind: Kind::Archetype,
    holds: "For each entry of `invariants.detached`, `notUnder` is not an ancestor of `bone`.",
    reason: "Things that have left a moving part, such as smoke or drops, would be dragged along with it.",
    remedy: "Give the bone a parent outside that subtree.",
    skips: "`detached` is not declared",
    check: |subject, faults| {
        let document = subject.document()?;
        for (bone, not_under) in some(&subject.facts()?.detached)? {
            faults.extend(
                [bone, not_under]
                    .into_iter()
                    .filter_map(|name| bone_index(document, "detached", name).err()),
            );
            if document.ancestors(bone).any(|above| above == not_under) {
                faults.push(format!(
                    "bone {bone:?} is beneath {not_under:?}; invariants.detached forbids that"
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A50: Rule = Rule {
    name: "A50_STAGE_BOX_IS_THE_STAGE",
    kind: Kind::Validity,
    holds: "The bounding box that `skeleton.stageBox` names holds the stage's four corners, both as stored and in \
            the setup pose.",
    reason: "A player frames the rig by this box, since the header's box is only the bounds of the art.",
    remedy: "Keep its slot on the root, and let nothing move the root in the setup pose.",
    skips: "`stageBox` is not declared",
    check: |subject, faults| {
        let document = subject.document()?;
        let facts = subject.facts()?;
        let (
            (slot, name),
            StageBounds {
                x,
                y,
                width,
                height,
            },
        ) = facts
            .stage_box
            .as_ref()
            .zip(facts.stage)
            .ok_or(Skip::NoSubject)?;
        let corners = [
            [x, y],
            [x + width, y],
            [x + width, y + height],
            [x, y + height],
        ];
        let found = document
            .attachment("default", slot, name)
            .filter(|found| found.kind == "boundingbox");
        let Some(Ok(Vertices::Plain(stored))) = found.map(|found| found.vertices()) else {
            faults.push(format!(
                "skin \"default\" must hold an unweighted bounding box {name:?} in slot {slot:?}"
            ));
            return Ok(());
        };
        // Vertices are stored as float32, and a right angle is not exact in a runtime.
        let slack = 1e-3
            + 1e-6
                * corners
                    .as_flattened()
                    .iter()
                    .fold(0.0, |most: f64, at| most.max(at.abs()));
        let are_corners = |points: &[[f64; 2]]| {
            points.len() == 4
                && points
                    .as_flattened()
                    .iter()
                    .zip(corners.as_flattened())
                    .all(|(ours, theirs)| (ours - theirs).abs() <= slack)
        };
        if !are_corners(&stored) {
            faults.push(format!(
                "stage box {name:?} holds {stored:?}; the stage's corners are {corners:?}"
            ));
            return Ok(());
        }
        let bone = document
            .slot_bone(slot)
            .and_then(|bone| document.bones.index(bone))
            .ok_or(Skip::NoSubject)?;
        let matrix = subject.loaded()?.poser(None).bone(bone);
        let posed = Vec::from_iter(stored.iter().map(|&corner| matrix.apply(corner)));
        if !are_corners(&posed) {
            faults.push(format!(
                "stage box {name:?} is posed at {posed:.3?}; the stage's corners are {corners:?}"
            ));
        }
        Ok(())
    },
};

pub(super) const A51: Rule = Rule {
    name: "A51_BONES_LIE_ALONG_THEIR_DECLARED_AXIS",
    kind: Kind::Validity,
    holds: "For each entry of `invariants.axes`, the two `through` bones have distinct origins, and each listed \
            bone's world x axis is within `tolerance` degrees of the line through them, in the setup pose.",
    reason: "Keys move and scale a bone along its own axes. On a tilted face, an eye bone left level blinks and \
             slides askew.",
    remedy: "Turn the bone, or a common parent, onto the line, and turn its attachment back by as much.",
    skips: "`axes` is not declared",
    check: |subject, faults| {
        let document = subject.document()?;
        let axes = some(&subject.facts()?.axes)?;
        let loaded = subject.loaded()?;
        let setup = loaded.poser(None);
        // A skin-required bone has a pose only in a skin that activates it.
        let matrix = |name: &str| {
            let index = bone_index(document, "axes", name)?;
            let in_skins = || {
                document
                    .skins
                    .names()
                    .map(|skin| loaded.poser(Some(skin)))
                    .find(|at| at.is_active(index))
            };
            let skinned = if setup.is_active(index) {
                None
            } else {
                in_skins()
            };
            Ok::<_, String>(skinned.as_ref().unwrap_or(&setup).bone(index))
        };
        for axis in axes {
            let [first, second] = &axis.through;
            let label = &axis.name;
            let ends = matrix(first).and_then(|from| Ok([from.origin, matrix(second)?.origin]));
            let Ok([from, to]) = ends.map_err(|fault| faults.push(fault)) else {
                continue;
            };
            let line = [to[0] - from[0], to[1] - from[1]];
            if libm::hypot(line[0], line[1]) < 1e-6 {
                faults
                    .push(format!("axis {label:?}: bones {first:?} and {second:?} share one origin; a line needs two"));
                continue;
            }
            for bone in &axis.bones {
                let Ok([x, y]) = matrix(bone)
                    .map(|at| at.x_axis)
                    .map_err(|fault| faults.push(fault))
                else {
                    continue;
                };
                let angle = libm::atan2(
                    (x * line[1] - y * line[0]).abs(),
                    (x * line[0] + y * line[1]).abs(),
                )
                .to_degrees();
                if angle > axis.tolerance + 1e-4 {
                    faults.push(format!(
                        "axis {label:?}: bone {bone:?} is {angle:.2}° off the line; the tolerance is {}°",
                        axis.tolerance
                    ));
                }
            }
        }
        Ok(())
    },
};
