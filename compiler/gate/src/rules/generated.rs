//! The promises of the mesh generators.

use crate::document::{Attachment, Influence, Json};
use crate::rule::{Kind, Rule};
use crate::skip::{Skip, some};
use crate::subject::Subject;
use crate::{GeneratedMesh, Generator};

/// Weights are written to six decimals.
const WEIGHT_SLACK: f64 = 2e-6;

/// How a mesh was made, the mesh, and the influences of each of its vertices.
type Weighed<'a> = (&'a GeneratedMesh, Attachment<'a>, Vec<Vec<Influence>>);

/// The generated meshes of some kinds. A mesh that has none is A20's to report.
fn generated<'a>(
    subject: &Subject<'a>,
    wanted: fn(Generator) -> bool,
) -> Result<Vec<Weighed<'a>>, Skip> {
    let document = subject.document()?;
    some(
        subject
            .facts()?
            .generated_meshes
            .iter()
            .filter(|made| wanted(made.generator))
            .filter_map(|made| {
                let mesh = document.attachment(&made.skin, &made.slot, &made.attachment)?;
                Some((made, mesh, mesh.weights()?))
            }),
    )
}

pub(super) const A21: Rule = Rule {
    name: "A21_MESH_RIM_PINNED",
    kind: Kind::Archetype,
    holds: "A ring's two outer rings, a ribbon's first row, and the outline of a contour or grid weigh only on the \
            slot's bone, or on it and the `soft` bone.",
    reason: "The rim is where the part meets the art around it. If it moves, a seam opens.",
    remedy: "Build again from the rig spec. To weigh the rim by hand, author the mesh instead of generating it.",
    skips: "no ring, ribbon, contour or grid mesh",
    check: |subject, faults| {
        let document = subject.document()?;
        for (made, mesh, vertices) in
            generated(subject, |generator| generator != Generator::Segments)?
        {
            let hull = mesh.json.number("hull", 0.0) as usize;
            let slot_bone = document.slot_bone(mesh.slot).unwrap_or_default();
            let anchors = [Some(slot_bone), made.soft_bone.as_deref()]
                .map(|name| Some(document.bones.index(name?)? as f64));
            let is_rim = |index: usize| match made.generator {
                Generator::Ring => index / 2 < hull,
                Generator::Ribbon => index == 0 || index + 1 == vertices.len(),
                _ => index < hull,
            };
            if hull < 3 {
                faults.push(format!(
                    "{mesh}: hull is {hull}; a rim needs at least 3 vertices"
                ));
            }
            for (index, vertex) in vertices
                .iter()
                .enumerate()
                .filter(|&(index, _)| is_rim(index))
            {
                let pinned: f64 = vertex
                    .iter()
                    .filter(|pull| anchors.contains(&Some(pull.bone)))
                    .map(|pull| pull.weight)
                    .sum();
                if (pinned - 1.0).abs() > WEIGHT_SLACK {
                    faults.push(format!(
                        "{mesh}: rim vertex {index} weighs {} on bone {slot_bone:?}; it must weigh 1",
                        pinned.abs() as f32
                    ));
                }
            }
        }
        Ok(())
    },
};

pub(super) const A28: Rule = Rule {
    name: "A28_RIBBON_ROWS_SHARE_WEIGHTS",
    kind: Kind::Archetype,
    holds: "Both vertices of a ribbon's row have the same bones at the same weights.",
    reason: "The strip may then curve and lengthen, but cannot twist or widen.",
    remedy: "Build again from the rig spec. To weigh the edges apart, author the mesh instead of generating it.",
    skips: "no ribbon mesh",
    check: |subject, faults| {
        let covers = |ours: &[Influence], theirs: &[Influence]| {
            ours.iter().all(|pull| {
                theirs.iter().any(|at| {
                    at.bone == pull.bone && (at.weight - pull.weight).abs() <= WEIGHT_SLACK
                })
            })
        };
        for (_, mesh, vertices) in generated(subject, |generator| generator == Generator::Ribbon)? {
            for (row, (left, right)) in vertices
                .iter()
                .zip(vertices.iter().rev())
                .take(vertices.len() / 2)
                .enumerate()
            {
                if !(covers(left, right) && covers(right, left)) {
                    faults.push(format!(
                        "{mesh}: vertices {row} and {} of row {row} weigh differently; they must weigh alike",
                        vertices.len() - 1 - row
                    ));
                }
            }
        }
        Ok(())
    },
};
