//! The sizes, vertices and weights of attachments.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_files::did_you_mean;

use crate::Profile;
use crate::document::{Attachment, Document, Influence, Json, as_index, is_finite, shown};
use crate::rule::{Kind, Rule};
use crate::skip::some;

/// How far the weights of a vertex may sum from 1.
const WEIGHT_SLACK: f64 = 1e-3;
/// How far a UV may lie outside 0..1: the rounding of an export, and far less than a texel.
const UV_SLACK: f64 = 1e-5;

pub(super) const A03: Rule = Rule {
    name: "A03_REGION_WIDTH_HEIGHT_FINITE",
    kind: Kind::Validity,
    holds: "Every region attachment has a finite `width` and `height` above 0.",
    reason: "A missing size loads as NaN without an error, and the part is not drawn.",
    remedy: "Give the attachment an `image` to measure, or state both sizes.",
    skips: "no region attachment",
    check: |subject, faults| {
        for region in some(subject.document()?.attachments_of("region"))? {
            for key in ["width", "height"] {
                let size = region.json.number(key, f64::NAN);
                if !is_finite(size) || size <= 0.0 {
                    faults.push(format!(
                        "{region}: {key} is {}; it must be a finite number above 0",
                        shown(region.json, key)
                    ));
                }
            }
        }
        Ok(())
    },
};

pub(super) const A04: Rule = Rule {
    name: "A04_MESH_TRIANGLES_AND_ENCODING",
    kind: Kind::Validity,
    holds: "Every mesh has whole triangles over its own vertices, and its `vertices` decode to as many vertices as \
            its `uvs` give.",
    reason: "A runtime tells weighted from unweighted by the array's length alone, and draws garbage from an index \
             out of range.",
    remedy: "Give three indices a triangle, and one `uvs` pair and one entry of `vertices` or `weights` a vertex.",
    skips: "no mesh",
    check: |subject, faults| {
        for mesh in some(subject.document()?.attachments_of("mesh"))? {
            let triangles = mesh.json.numbers("triangles");
            let count = mesh.vertex_count();
            if triangles.is_empty() || !triangles.len().is_multiple_of(3) {
                faults.push(format!(
                    "{mesh}: triangles holds {} indices; it must hold a positive multiple of 3",
                    triangles.len()
                ));
            }
            if let Some(at) = triangles
                .iter()
                .position(|&index| as_index(index, count).is_none())
            {
                faults.push(format!(
                    "{mesh}: triangles[{at}] is {}; it must be a whole number below {count}",
                    triangles[at]
                ));
            }
            faults.extend(
                mesh.vertices()
                    .err()
                    .map(|fault| format!("{mesh}: {fault}")),
            );
        }
        Ok(())
    },
};

pub(super) const A20: Rule = Rule {
    name: "A20_MESH_WEIGHTS_COHERENT",
    kind: Kind::Validity,
    holds: "Each weighted mesh vertex has a bone, its bones exist, and its weights are not negative and sum to 1 \
            within 0.001. In `rig-play`, a generated mesh is also weighted, has no weight of 0, and binds every bone \
            it declares.",
    reason: "Weights are used as written. A vertex whose weights do not sum to 1 is pulled towards the world \
             origin, or pushed from it.",
    remedy: "Normalise the vertex's weights. Name bones in `weights` rather than indexing them.",
    skips: "no mesh",
    check: |subject, faults| {
        let document = subject.document()?;
        for mesh in some(document.attachments_of("mesh"))? {
            for (index, vertex) in mesh.weights().iter().flatten().enumerate() {
                faults.extend(
                    weight_fault(document, vertex)
                        .map(|fault| format!("{mesh}: vertex {index} {fault}")),
                );
            }
        }
        let generated = subject
            .input
            .facts
            .filter(|_| subject.input.profile == Profile::RigPlay);
        for made in generated.iter().flat_map(|facts| &facts.generated_meshes) {
            let Some(mesh) = document.attachment(&made.skin, &made.slot, &made.attachment) else {
                continue;
            };
            if !mesh.is_weighted() {
                faults.push(format!(
                    "{mesh} is unweighted; a generated mesh must be weighted"
                ));
            }
            let Some(vertices) = mesh.weights() else {
                continue;
            };
            if let Some(index) = vertices
                .iter()
                .position(|vertex| vertex.iter().any(|pull| pull.weight == 0.0))
            {
                faults
                    .push(format!("{mesh}: vertex {index} binds a bone at weight 0; such a binding must be left out"));
            }
            let is_bound = |bone: usize| {
                vertices
                    .iter()
                    .flatten()
                    .any(|pull| pull.bone == bone as f64)
            };
            for bone in made
                .bones
                .iter()
                .filter(|bone| !document.bones.index(bone).is_some_and(is_bound))
            {
                faults.push(format!(
                    "{mesh}: its generator names bone {bone:?}, which no vertex binds"
                ));
            }
        }
        Ok(())
    },
};

fn unknown_bone(document: &Document, vertex: &[Influence]) -> Option<String> {
    let bones = document.bones.all.len();
    let stray = vertex
        .iter()
        .find(|pull| as_index(pull.bone, bones).is_none())?;
    Some(format!(
        "binds bone index {}; it must be a whole number below {bones}",
        stray.bone
    ))
}

fn weight_fault(document: &Document, vertex: &[Influence]) -> Option<String> {
    let sum: f64 = vertex.iter().map(|pull| pull.weight).sum();
    if vertex.is_empty() {
        Some("has no bone; it must have at least one".to_owned())
    } else if let Some(pull) = vertex.iter().find(|pull| pull.weight < 0.0) {
        Some(format!(
            "has the weight {}; no weight may be negative",
            pull.weight
        ))
    } else if (sum - 1.0).abs() > WEIGHT_SLACK {
        Some(format!(
            "has weights that sum to {}; they must sum to 1",
            sum as f32
        ))
    } else {
        unknown_bone(document, vertex)
    }
}

pub(super) const A22: Rule = Rule {
    name: "A22_MESH_UVS_IN_UNIT_RANGE",
    kind: Kind::Validity,
    holds: "Every mesh has one `uvs` pair a vertex, within 0..1.",
    reason: "UVs are fractions of the region and are not clamped. Outside 0..1 the mesh draws its neighbours on the \
             page.",
    remedy: "Divide pixel positions by the image's size, with (0, 0) at its top left.",
    skips: "no mesh",
    check: |subject, faults| {
        for mesh in some(subject.document()?.attachments_of("mesh"))? {
            let uvs = mesh.json.numbers("uvs");
            if uvs.is_empty() || !uvs.len().is_multiple_of(2) || mesh.vertices().is_err() {
                faults.push(format!(
                    "{mesh}: uvs holds {} numbers; it must hold two for each of its vertices",
                    uvs.len()
                ));
            }
            if let Some(at) = uvs
                .iter()
                .position(|uv| !(-UV_SLACK..=1.0 + UV_SLACK).contains(uv))
            {
                faults.push(format!(
                    "{mesh}: uvs[{at}] is {}; it must be in 0..1",
                    mesh.json["uvs"][at]
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A33: Rule = Rule {
    name: "A33_VERTEX_ATTACHMENT_GEOMETRY",
    kind: Kind::Validity,
    holds: "A bounding box, clip or path has a `vertexCount` that fits its `vertices`. A clip's `end` is a slot. A \
            path has three vertices a knot, and `lengths` that strictly increase.",
    reason: "A missing count empties the polygon, an unknown `end` clips to the last slot, and equal lengths divide \
             by zero. All three load without an error.",
    remedy: "State the true `vertexCount`, name an existing slot, and leave `lengths` out so that they are measured.",
    skips: "no bounding box, clipping or path attachment",
    check: |subject, faults| {
        let document = subject.document()?;
        for polygon in some(
            document
                .attachments
                .iter()
                .filter(|at| at.has_vertices() && at.kind != "mesh"),
        )? {
            let count =
                as_index(polygon.json.number("vertexCount", f64::NAN), usize::MAX).unwrap_or(0);
            if count < 3 {
                let found = shown(polygon.json, "vertexCount");
                faults.push(format!(
                    "{polygon}: vertexCount is {found}; it must be a whole number, 3 or more"
                ));
                continue;
            }
            faults.extend(
                polygon
                    .vertices()
                    .err()
                    .map(|fault| format!("{polygon}: {fault}")),
            );
            let stray = polygon
                .weights()
                .iter()
                .flatten()
                .find_map(|vertex| unknown_bone(document, vertex));
            faults.extend(stray.map(|fault| format!("{polygon}: a vertex {fault}")));
            match (polygon.kind, polygon.json.text("end")) {
                ("clipping", Some(end)) if document.slots.index(end).is_none() => {
                    faults.push(format!(
                        "{polygon}: end is {end:?}; it must be a slot{}",
                        did_you_mean(end, document.slots.names())
                    ));
                }
                ("path", _) => faults
                    .extend(path_fault(polygon, count).map(|fault| format!("{polygon}: {fault}"))),
                _ => {}
            }
        }
        Ok(())
    },
};

fn path_fault(path: &Attachment, count: usize) -> Option<String> {
    if !count.is_multiple_of(3) {
        return Some(format!(
            "vertexCount is {count}; it must be a multiple of 3"
        ));
    }
    let lengths = path.json.numbers("lengths");
    let knots = count / 3;
    let curves = if path.json.flag("closed") {
        knots
    } else {
        knots - 1
    };
    if !(curves.max(1)..=knots).contains(&lengths.len()) {
        return Some(format!(
            "lengths holds {} numbers; it must hold {knots}, one a knot",
            lengths.len()
        ));
    }
    let before = |at: usize| at.checked_sub(1).map_or(0.0, |previous| lengths[previous]);
    let at = (0..lengths.len()).find(|&at| !is_finite(lengths[at]) || lengths[at] <= before(at))?;
    Some(format!(
        "lengths[{at}] is {}; it must be above {}",
        lengths[at],
        before(at)
    ))
}

pub(super) const A44: Rule = Rule {
    name: "A44_LINKED_MESH_STATES_NO_GEOMETRY_OF_ITS_OWN",
    kind: Kind::Validity,
    holds: "A linked mesh has no `uvs`, `triangles`, `vertices`, `hull` or `edges`.",
    reason: "It takes all of them from its source. Its own are ignored, so the file describes a shape that is never \
             drawn.",
    remedy: "Remove the geometry, or remove `source` to make it a mesh of its own.",
    skips: "no linked mesh",
    check: |subject, faults| {
        for link in some(subject.document()?.attachments_of("linkedmesh"))? {
            for key in ["uvs", "triangles", "vertices", "hull", "edges"]
                .into_iter()
                .filter(|key| link.json.has(key))
            {
                faults.push(format!(
                    "{link} states {key:?}; a link must leave it to its source"
                ));
            }
        }
        Ok(())
    },
};

pub(super) const A52: Rule = Rule {
    name: "A52_WEIGHTED_VERTICES_SHARE_ONE_BONE_ORDER",
    kind: Kind::Validity,
    holds: "Within a weighted attachment no vertex repeats a bone, and one order of the bones fits every vertex.",
    reason: "The editor keeps one bone list an attachment, and refuses to import vertices that disagree about it.",
    remedy: "List each vertex's bones once each and in the same order, such as that of the bones array.",
    skips: "no weighted attachment",
    check: |subject, faults| {
        let document = subject.document()?;
        let name = |bone: usize| {
            document
                .bones
                .all
                .get(bone)
                .map_or_else(|| bone.to_string(), |at| format!("{:?}", at.name()))
        };
        for (attachment, vertices) in some(
            document
                .attachments
                .iter()
                .filter_map(|at| Some((at, at.weights()?))),
        )? {
            let mut listed_before = BTreeMap::<usize, BTreeSet<usize>>::new();
            for (index, vertex) in vertices.iter().enumerate() {
                let bones = Vec::from_iter(vertex.iter().map(|pull| pull.bone as usize));
                let mut seen = BTreeSet::new();
                if let Some(&twice) = bones.iter().find(|&&bone| !seen.insert(bone)) {
                    faults.push(format!(
                        "{attachment}: vertex {index} lists bone {} twice; it must list it once",
                        name(twice)
                    ));
                    continue;
                }
                for pair in bones.windows(2) {
                    listed_before.entry(pair[0]).or_default().insert(pair[1]);
                }
            }
            let tangled = Vec::from_iter(unorderable(&listed_before).map(name));
            if !tangled.is_empty() {
                faults.push(format!(
                    "{attachment}: its vertices list the bones {} in orders that conflict",
                    tangled.join(", ")
                ));
            }
        }
        Ok(())
    },
};

/// The bones that a topological sort cannot place: those on a cycle, or after one.
fn unorderable(listed_before: &BTreeMap<usize, BTreeSet<usize>>) -> impl Iterator<Item = usize> {
    let mut waiting = BTreeMap::<usize, usize>::new();
    listed_before
        .values()
        .flatten()
        .for_each(|&later| *waiting.entry(later).or_default() += 1);
    let mut free = Vec::from_iter(
        listed_before
            .keys()
            .copied()
            .filter(|bone| !waiting.contains_key(bone)),
    );
    while let Some(bone) = free.pop() {
        for &later in listed_before.get(&bone).into_iter().flatten() {
            let count = waiting.entry(later).or_insert(1);
            *count -= 1;
            if *count == 0 {
                free.push(later);
            }
        }
    }
    waiting
        .into_iter()
        .filter(|&(_, count)| count > 0)
        .map(|(bone, _)| bone)
}
