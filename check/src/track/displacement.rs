//! How edits or a delay displace each bone in the picture, which tells the tracker where to find each part.

use std::collections::BTreeMap;

use glam::DVec2;
use rigfarm_render::Camera;
use rigfarm_shot::{Affine, Draw, Pose, Scene, Space};

use super::{Guide, Hints, Trust};
use crate::plane_map::PlaneMap;

/// Vertices of a solid mesh that stand for all of it, at most.
const MOST_VERTICES: usize = 64;

impl Hints {
    /// The guess that nothing has moved.
    pub fn still(scene: &Scene) -> Self {
        Self {
            displacements: vec![PlaneMap::IDENTITY; scene.bones.len()],
            ..Self::default()
        }
    }

    /// The maps of the pixels from one pose to a guide's.
    pub fn towards(guide: &Guide, from: &Pose, scene: &Scene, camera: &Camera) -> Self {
        let to = &guide.pose;
        let projection = camera.projection();
        let (displacements, reshaped) = match scene.space {
            Space::Flat => (
                of_bones(from, to, &projection),
                of_shapes(scene, from, to, &projection),
            ),
            Space::Solid => (of_surfaces(scene, from, to, &projection), BTreeMap::new()),
        };
        let hints = Self {
            displacements,
            reshaped,
            trust: guide.trust,
            ..Self::default()
        };
        let is_certain = |draw: &&Draw| {
            let looks_alike = |later: &Draw| later.mesh == draw.mesh && later.tint == draw.tint;
            let vertices = scene.meshes[draw.mesh].vertex_count();
            hints.trust == Trust::Whole
                && !hints.is_rough(draw.part, vertices)
                && to.draws.iter().any(looks_alike)
        };
        let certain = from
            .draws
            .iter()
            .filter(is_certain)
            .map(|draw| draw.part)
            .collect();
        Self { certain, ..hints }
    }
}

/// For each part whose vertices move within their bones, as a placement moves them, the map that best follows them.
fn of_shapes(
    scene: &Scene,
    from: &Pose,
    to: &Pose,
    projection: &Affine,
) -> BTreeMap<usize, PlaneMap> {
    let displacement = |later: &Draw| {
        let earlier = from.draws.iter().find(|draw| draw.mesh == later.mesh)?;
        let mesh = &scene.meshes[later.mesh];
        let has_moved = |at: usize| {
            from.shaped_position(mesh, earlier.shape, at)
                != to.shaped_position(mesh, later.shape, at)
        };
        (0..mesh.influences.len()).find(|&at| has_moved(at))?;
        let pixel = |world| DVec2::from_slice(&projection.point(world));
        let ends = from
            .world_vertices(mesh, earlier.shape)
            .zip(to.world_vertices(mesh, later.shape));
        let pairs = Vec::from_iter(ends.map(|(from, to)| (pixel(from), pixel(to), 1.0)));
        Some((later.part, PlaneMap::fit_affine(&pairs)))
    };
    let shaped = to.draws.iter().filter(|_| from.shapes != to.shapes);
    shaped.filter_map(displacement).collect()
}

/// A bone that is scaled to nothing stays where it is.
fn of_bones(from: &Pose, to: &Pose, projection: &Affine) -> Vec<PlaneMap> {
    let displacement = |(from, to): (&Affine, &Affine)| {
        let [from, to] = [from, to].map(|bone| projection.after(bone));
        let back = from.inverse().filter(|_| from != to);
        back.map_or(PlaneMap::IDENTITY, |back| PlaneMap::of(&to.after(&back)))
    };
    from.bones.iter().zip(&to.bones).map(displacement).collect()
}

/// The similarity that best follows the nearer half of each joint's surface.
fn of_surfaces(scene: &Scene, from: &Pose, to: &Pose, projection: &Affine) -> Vec<PlaneMap> {
    let mut pairs = vec![Vec::new(); scene.bones.len()];
    for draw in &from.draws {
        let mesh = &scene.meshes[draw.mesh];
        let some =
            (0..mesh.vertex_count()).step_by(mesh.vertex_count().div_ceil(MOST_VERTICES).max(1));
        let ends = some.map(|vertex| {
            [from, to].map(|pose| projection.point(pose.world_vertex(mesh, draw.shape, vertex)))
        });
        pairs[scene.parts[draw.part].bone].extend(ends);
    }
    let fit = |mut ends: Vec<[[f64; 3]; 2]>| {
        if ends.iter().all(|[from, to]| from == to) {
            return PlaneMap::IDENTITY;
        }
        ends.sort_by(|a, b| b[0][2].total_cmp(&a[0][2]));
        ends.truncate(ends.len().div_ceil(2));
        PlaneMap::fit(&Vec::from_iter(
            ends.iter()
                .map(|[from, to]| (DVec2::from_slice(from), DVec2::from_slice(to))),
        ))
    };
    pairs.into_iter().map(fit).collect()
}
