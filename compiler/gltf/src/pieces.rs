//! The meshes of a scene, in the order that they are drawn, and the names by which a user leaves some out.

use std::collections::BTreeSet;

use rigfarm_shot::{Draw, Mesh, Opacity};

use crate::error::Problem;
use crate::model::Model;
use crate::palette::Palette;
use crate::surface::{Surface, surfaces};

/// What a frame needs to draw one mesh of the scene.
#[derive(Clone)]
pub(crate) struct Piece {
    pub draw: Draw,
    /// The node that moves it most, whose handedness tells the front from the back.
    pub bone: usize,
    /// The node that shows its mesh.
    pub holder: usize,
    pub bound_mirrored: bool,
    /// The node whose morph weights apply.
    pub morphed_by: Option<usize>,
}

impl Model {
    /// Opaque and masked pieces, then their glows, then each blended one with its glow; each kind in node order.
    pub(crate) fn pieces(
        &self,
        palette: &mut Palette<'_>,
        meshes: &mut Vec<Mesh>,
    ) -> Result<Vec<Piece>, Problem> {
        let mut layers: [Vec<Piece>; 3] = Default::default();
        let mut add = |layer: usize, tint, holder, morphed_by, surface: Surface| {
            layers[layer].push(Piece {
                draw: Draw {
                    tint,
                    ..Draw::new(0, meshes.len())
                },
                bone: surface.node,
                holder,
                bound_mirrored: surface.bound_mirrored,
                morphed_by,
            });
            meshes.push(surface.mesh);
        };
        for placed in self.drawn() {
            let (own, glow) = palette.looks(placed.primitive)?;
            let morphed_by = (!placed.primitive.targets.is_empty()).then_some(placed.node);
            for look in [&own].into_iter().chain(&glow) {
                let layer = match (own.opacity, look.opacity) {
                    (Opacity::Blend, _) => 2,
                    (_, Opacity::Glow) => 1,
                    _ => 0,
                };
                for surface in surfaces(placed, look) {
                    add(layer, look.tint, placed.node, morphed_by, surface);
                }
            }
        }
        if self.body.is_bare {
            for (node, mesh) in self.armature() {
                let surface = Surface {
                    node,
                    bound_mirrored: false,
                    mesh,
                };
                add(0, [1.0; 4], node, None, surface);
            }
        }
        Ok(layers.concat())
    }

    /// The names that can choose pieces: those of the scene's nodes and meshes.
    pub fn piece_names(&self) -> Vec<&str> {
        let meshes = self.drawn().map(|placed| placed.mesh.name.as_str());
        let holders = self.drawn().map(|placed| &*self.nodes()[placed.node].name);
        let nodes = self.nodes().iter().map(|node| node.name.as_str());
        let mut seen = BTreeSet::new();
        let all = holders.chain(meshes).chain(nodes);
        all.filter(|&name| seen.insert(name)).collect()
    }

    /// For each piece, whether any of these names is its part's, its node's or its mesh's. A name that is none of
    /// those is a group's, and stands for all that hangs from it.
    pub(crate) fn named(&self, pieces: &[Piece], names: &[String]) -> Vec<bool> {
        let nodes = self.nodes();
        let own_names = |piece: &Piece| {
            let mesh = nodes[piece.holder]
                .mesh
                .map(|at| &self.body.meshes[at].name);
            [&nodes[piece.bone].name, &nodes[piece.holder].name]
                .into_iter()
                .chain(mesh)
        };
        let direct = BTreeSet::from_iter(pieces.iter().flat_map(own_names));
        let mut grouped = vec![false; nodes.len()];
        for &at in self.node_order() {
            let node = &nodes[at];
            let is_group = names.contains(&node.name) && !direct.contains(&node.name);
            grouped[at] = is_group || node.parent.is_some_and(|parent| grouped[parent]);
        }
        let is_named = |piece: &Piece| {
            own_names(piece).any(|name| names.contains(name))
                || grouped[piece.bone]
                || grouped[piece.holder]
        };
        pieces.iter().map(is_named).collect()
    }
}
