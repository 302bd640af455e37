//! A picture of the skeleton, for a file that has no surface.

use glam::DVec3;
use rigfarm_shot::{Influence, Mesh, Opacity};

use crate::model::Model;

/// Where along a bone it is widest, and its half width there, as shares of its length.
const WAIST: f64 = 0.2;
const GIRTH: f64 = 0.1;
/// The length of the stub that shows how a last joint turns, as a share of the bone that leads to it.
const STUB: f64 = 0.4;
/// A bone's four sides differ in shade, so that its roll shows.
const SIDES: [[f32; 4]; 4] = [
    [0.16, 0.33, 0.58, 1.0],
    [0.30, 0.50, 0.76, 1.0],
    [0.22, 0.41, 0.67, 1.0],
    [0.42, 0.62, 0.85, 1.0],
];

impl Model {
    /// An octahedron from each node of the scene to each of its children, with the node that turns it.
    pub(crate) fn armature(&self) -> Vec<(usize, Mesh)> {
        let written = &self.body.container.document.nodes;
        let mut bones = Vec::new();
        for (child, node) in self.nodes().iter().enumerate() {
            let Some(parent) = node.parent.filter(|_| self.shown[child]) else {
                continue;
            };
            let along = node.rest.translation;
            bones.extend(self.bone(parent, along, (child, DVec3::ZERO)));
            if written[child].children.is_empty() {
                let stub = node.rest.rotation.conjugate() * along * STUB / node.rest.scale;
                bones.extend(self.bone(child, stub, (child, stub)));
            }
        }
        bones
    }

    /// `tip` is a node and a point in its space, so that the bone stretches as that node moves.
    fn bone(&self, node: usize, along: DVec3, tip: (usize, DVec3)) -> Option<(usize, Mesh)> {
        let (x, z) = along.try_normalize()?.any_orthonormal_pair();
        let ring = [x, z, -x, -z].map(|out| (node, along * WAIST + out * (GIRTH * along.length())));
        let mut mesh = Mesh {
            name: self.nodes()[node].name.clone(),
            starts: (0..=16).collect(),
            opacity: Opacity::Cutoff(0.0),
            ..Mesh::default()
        };
        for (side, shade) in SIDES.into_iter().enumerate() {
            let corners = [(node, DVec3::ZERO), ring[side], ring[(side + 1) % 4], tip];
            mesh.influences
                .extend(corners.map(|(bone, point)| Influence {
                    bone: bone as u32,
                    weight: 1.0,
                    position: point.to_array(),
                }));
            mesh.colors.extend([shade; 4]);
            let first = 4 * side as u32;
            mesh.triangles.push([first, first + 1, first + 2]);
            mesh.triangles.push([first + 3, first + 2, first + 1]);
        }
        Some((node, mesh))
    }
}
