//! A deform never turns a triangle over.

use glam::DVec2;
use rigfarm_spine::{
    AnimationId, AttachmentId, AttachmentKind, ConstraintId, ConstraintKind, MeshGeometry,
    Timeline, Vertices,
};

use crate::posing::{Loaded, Poser};
use crate::rule::{Kind, Rule};
use crate::skip::Skip;

/// Poses between two keys. Area is quadratic in the blend, so a triangle can fold and unfold between them.
const STEPS_BETWEEN_KEYS: u32 = 16;
/// Twice an area, in square units, below which a triangle has no side.
const FLAT: f64 = 1e-6;

pub(super) const A39: Rule = Rule {
    name: "A39_DEFORM_KEEPS_TRIANGLE_WINDING",
    kind: Kind::Archetype,
    holds: "No deform changes the sign of a triangle's area against the same pose without it, at a key or at 15 \
            times between two. The mesh is posed in its own skin, through the slider that applies the animation if \
            one does. Times when it is not shown, or at alpha 0, are passed over.",
    reason: "A triangle that turns over draws its art mirrored, on top of its neighbours.",
    remedy: "Deform less; for a turn, `explain` prints the angle at which each mesh folds. If the fold is wanted, \
             list the slot in `invariants.deformMayFold`.",
    skips: "no deformed mesh is shown, or all are in `deformMayFold`",
    check: |subject, faults| {
        let facts = subject.facts()?;
        let loaded = subject.loaded()?;
        let data = loaded.data();
        let mut measured = false;
        for (index, animation) in data.animations.iter().enumerate() {
            let deforms =
                Vec::from_iter(
                    animation
                        .timelines
                        .iter()
                        .filter_map(|timeline| match timeline {
                            Timeline::Deform {
                                attachment, curve, ..
                            } => Some((*attachment, &curve.times)),
                            _ => None,
                        }),
                );
            let applies = |kind: &ConstraintKind| matches!(kind, ConstraintKind::Slider(slider) if slider.animation.0 == index);
            let slider = data
                .constraints
                .iter()
                .position(|at| !deforms.is_empty() && applies(&at.kind));
            let scrubbing = slider.and_then(|slider| loaded.scrubbing(ConstraintId(slider)));
            let (stage, played) = scrubbing
                .as_ref()
                .map_or((loaded, AnimationId(index)), |(stage, scrub)| {
                    (stage, *scrub)
                });
            let through = slider
                .map(|slider| format!(" (through slider {:?})", data.constraints[slider].name))
                .unwrap_or_default();
            for (id, times) in deforms {
                let attachment = &data.attachments[id];
                let slot = &data.slots[attachment.slot].name;
                if facts.deform_may_fold.contains(slot) {
                    continue;
                }
                let mut folds =
                    folds_over_time(stage, played, id, times).inspect(|_| measured = true);
                if let Some((time, folded)) = folds.find(|(_, folded)| !folded.is_empty()) {
                    faults.push(format!(
                        "animation {:?}{through}, mesh {:?} of slot {slot:?} at {} s: {} triangle(s) turn \
                         over, first triangle {}; each must keep its winding",
                        animation.name,
                        attachment.placeholder,
                        time as f32,
                        folded.len(),
                        folded[0]
                    ));
                }
            }
        }
        if measured {
            Ok(())
        } else {
            Err(Skip::NoSubject)
        }
    },
};

/// The triangles that are turned over, at each time when the mesh is seen: the keys first, then the times between them.
fn folds_over_time(
    loaded: &Loaded,
    animation: AnimationId,
    id: AttachmentId,
    keys: &[f64],
) -> impl Iterator<Item = (f64, Vec<usize>)> {
    let data = loaded.data();
    let attachment = &loaded.data().attachments[id];
    let mut poser = loaded.poser(Some(&data.skins[attachment.skin].name));
    let between = keys.windows(2).flat_map(|span| {
        (1..STEPS_BETWEEN_KEYS).map(|step| {
            span[0] + (span[1] - span[0]) * f64::from(step) / f64::from(STEPS_BETWEEN_KEYS)
        })
    });
    let mut deformed = Vec::new();
    keys.iter().copied().chain(between).filter_map(move |time| {
        let AttachmentKind::Mesh(mesh) = &attachment.kind else {
            return None;
        };
        poser.seek(animation, time);
        let shown = poser
            .skeleton
            .world_vertices(attachment.slot, &mut deformed)?;
        if !loaded.follows(shown, id)
            || poser.skeleton.slot(attachment.slot).color[3] * data.attachments[shown].color[3]
                == 0.0
        {
            return None;
        }
        let plain = undeformed(&poser, data.slots[attachment.slot].bone.0, &mesh.geometry);
        let is_folded = |triangle: &[u32; 3]| {
            let before = area(&plain, triangle);
            let after = area(&deformed, triangle);
            before * after < 0.0 && before.abs().min(after.abs()) > FLAT
        };
        let triangles = mesh.geometry.triangles.iter().enumerate();
        Some((
            time,
            triangles
                .filter(|(_, triangle)| is_folded(triangle))
                .map(|(index, _)| index)
                .collect(),
        ))
    })
}

fn undeformed(poser: &Poser, slot_bone: usize, geometry: &MeshGeometry) -> Vec<[f64; 2]> {
    match &geometry.vertices {
        Vertices::Rigid(points) => points
            .iter()
            .map(|&point| poser.bone(slot_bone).apply(point))
            .collect(),
        Vertices::Weighted { starts, influences } => {
            let vertices = starts
                .windows(2)
                .map(|run| &influences[run[0] as usize..run[1] as usize]);
            let blend = |pulls: &[rigfarm_spine::Influence]| {
                pulls.iter().fold([0.0; 2], |sum, pull| {
                    let point = poser.bone(pull.bone.0).apply(pull.position);
                    [0, 1].map(|axis| sum[axis] + pull.weight * point[axis])
                })
            };
            vertices.map(blend).collect()
        }
    }
}

/// Twice the signed area.
fn area(points: &[[f64; 2]], triangle: &[u32; 3]) -> f64 {
    let [a, b, c] = triangle.map(|index| DVec2::from(points[index as usize]));
    (b - a).perp_dot(c - a)
}
