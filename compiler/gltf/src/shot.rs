//! A model as a Shot: nodes are bones, and a part is the surface that one node dominates.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rigfarm_shot::{
    Affine, Bone, BoneKeys, Draw, Edit, EditablePose, Frames, Movement, Opacity, Part, Playback,
    Pose, PoseSource, Scene, Shape, Shot, Space,
};

use crate::error::{GltfError, Problem};
use crate::material::Palette;
use crate::model::{Model, NodePoses};
use crate::node::Transform;
use crate::surface::{Surface, surfaces};

/// What a frame needs to draw one mesh of the scene.
struct Piece {
    draw: Draw,
    /// The node whose handedness tells the front from the back.
    bone: usize,
    bound_mirrored: bool,
    /// The node whose morph weights apply.
    morphed_by: Option<usize>,
}

struct Source {
    model: Model,
    animations: Vec<rigfarm_shot::Animation>,
    /// Opaque and masked pieces, then blended ones; each in node order.
    pieces: Arc<[Piece]>,
}

impl Model {
    /// The default scene as something to draw. This decodes the base colour textures.
    pub fn shot(&self) -> Result<Shot, GltfError> {
        self.assemble().map_err(|problem| problem.at(self.path()))
    }

    fn assemble(&self) -> Result<Shot, Problem> {
        let nodes = self.nodes();
        let mut palette = Palette::new(&self.body.container);
        let mut meshes = Vec::new();
        let mut pieces = Vec::new();
        for placed in self
            .body
            .placed()
            .filter(|one| nodes[one.node].shown && !one.primitive.triangles.is_empty())
        {
            let look = palette.look(placed.primitive.material, !placed.primitive.uvs.is_empty())?;
            let morphed_by = (!placed.primitive.targets.is_empty()).then_some(placed.node);
            for Surface {
                node,
                bound_mirrored,
                mesh,
            } in surfaces(placed, &look)
            {
                let draw = Draw {
                    tint: look.tint,
                    ..Draw::new(0, meshes.len())
                };
                pieces.push(Piece {
                    draw,
                    bone: node,
                    bound_mirrored,
                    morphed_by,
                });
                meshes.push(mesh);
            }
        }
        pieces.sort_by_key(|piece| meshes[piece.draw.mesh].opacity == Opacity::Blend);
        let owners: Vec<usize> = pieces
            .iter()
            .map(|piece| piece.bone)
            .collect::<BTreeSet<_>>()
            .into_iter()
            .collect();
        for piece in &mut pieces {
            piece.draw.part = owners.partition_point(|&owner| owner < piece.bone);
        }
        let scene = Scene {
            space: Space::Solid,
            pages: palette.pages,
            meshes,
            bones: nodes
                .iter()
                .map(|node| Bone {
                    name: node.name.clone(),
                    parent: node.parent,
                    ..Bone::default()
                })
                .collect(),
            parts: owners
                .into_iter()
                .map(|bone| Part {
                    name: nodes[bone].name.clone(),
                    bone,
                    choices: Vec::new(),
                })
                .collect(),
        };
        let animations = self
            .animations()
            .iter()
            .map(|animation| rigfarm_shot::Animation {
                name: animation.name.clone(),
                duration: animation.duration(),
                keyed_bones: animation.keyed_nodes(),
            });
        let source = Source {
            model: self.clone(),
            animations: animations.collect(),
            pieces: pieces.into(),
        };
        Shot::new(scene, Arc::new(source)).map_err(|error| Problem::invalid("meshes", error))
    }
}

impl PoseSource for Source {
    fn animations(&self) -> &[rigfarm_shot::Animation] {
        &self.animations
    }

    fn play(&self, playback: Playback) -> Box<dyn Frames + '_> {
        Box::new(Player {
            source: self,
            playback,
            frame: 0,
            posture: NodePoses::default(),
        })
    }
}

struct Player<'a> {
    source: &'a Source,
    playback: Playback,
    frame: usize,
    posture: NodePoses,
}

impl Frames for Player<'_> {
    fn next_into(&mut self, pose: &mut Pose) {
        let Playback {
            animation,
            fps,
            offset,
        } = self.playback;
        let seconds = key_time(self.frame as f64 / fps + offset);
        self.frame += 1;
        self.source
            .model
            .pose(animation, seconds, &mut self.posture);
        draw(&self.source.pieces, &self.posture, pose);
    }

    fn skip(&mut self) {
        self.frame += 1;
    }

    fn editable(&self) -> Option<Arc<dyn EditablePose>> {
        Some(Arc::new(HeldFrame {
            model: self.source.model.clone(),
            pieces: Arc::clone(&self.source.pieces),
            posture: self.posture.clone(),
        }))
    }
}

struct HeldFrame {
    model: Model,
    pieces: Arc<[Piece]>,
    posture: NodePoses,
}

/// A model has no slots, so only its joints can be edited.
impl EditablePose for HeldFrame {
    fn pose(&self, edits: &[Edit], pose: &mut Pose) {
        let mut posture = self.posture.clone();
        for edit in edits {
            if let Edit::Bone { bone, by } = edit {
                posture.locals[*bone] = moved(posture.locals[*bone], by);
            }
        }
        self.model.place(&mut posture);
        draw(&self.pieces, &posture, pose);
    }

    fn keys(&self, bone: usize, by: &Movement) -> BoneKeys {
        let local = moved(self.posture.locals[bone], by);
        BoneKeys {
            rotation: local.rotation.to_array().into(),
            translation: local.translation.to_array().into(),
            scale: local.scale.to_array().into(),
            shear: Vec::new(),
        }
    }
}

fn moved(local: Transform, by: &Movement) -> Transform {
    Transform {
        translation: local.translation + DVec3::from(by.shift),
        rotation: local.rotation * DQuat::from_scaled_axis(by.turn.map(f64::to_radians).into()),
        scale: local.scale * by.scale[0],
    }
}

fn draw(pieces: &[Piece], posture: &NodePoses, pose: &mut Pose) {
    let NodePoses {
        worlds, weights, ..
    } = posture;
    pose.bones.clear();
    pose.bones.extend(worlds.iter().map(rows));
    pose.draws.clear();
    pose.clips.clear();
    pose.shapes.clear();
    let mut latest = (None, Shape::Rest);
    for piece in pieces {
        if piece.morphed_by != latest.0 {
            latest = (
                piece.morphed_by,
                piece
                    .morphed_by
                    .map_or(Shape::Rest, |_| Shape::Morphed(pose.shapes.len())),
            );
            pose.shapes
                .extend(piece.morphed_by.iter().flat_map(|&node| &weights[node]));
        }
        let mirrored = (worlds[piece.bone].matrix3.determinant() < 0.0) != piece.bound_mirrored;
        pose.draws.push(Draw {
            shape: latest.1,
            mirrored,
            ..piece.draw
        });
    }
}

/// Key times are f32, so a frame's time is rounded likewise: a `STEP` key that falls on a frame then takes effect there.
pub(crate) fn key_time(seconds: f64) -> f64 {
    f64::from(seconds.max(0.0) as f32)
}

fn rows(matrix: &DAffine3) -> Affine {
    let columns = matrix.to_cols_array_2d();
    Affine([0, 1, 2].map(|row| columns.map(|column| column[row])))
}
