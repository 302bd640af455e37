//! A model as a Shot: nodes are bones, and a part is the surface that one node dominates.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{DAffine3, DQuat, DVec3};
use rigfarm_shot::{
    Affine, Bone, BoneKeys, Draw, Edit, EditablePose, Frames, Movement, Part, Playback, Pose,
    PoseSource, Scene, Shape, Shot, Space,
};

use crate::error::{GltfError, Problem};
use crate::model::{Model, NodePoses};
use crate::node::Transform;
use crate::palette::Palette;
use crate::pieces::Piece;

/// A scene with some of its pieces left out.
#[derive(Clone, Debug)]
pub struct Dressed {
    /// What to draw.
    pub shot: Shot,
    /// The same with nothing left out.
    pub whole: Shot,
    /// The parts of which nothing is left, ascending.
    pub hidden: Vec<usize>,
}

struct Source {
    model: Model,
    animations: Vec<rigfarm_shot::Animation>,
    pieces: Arc<[Piece]>,
}

impl Model {
    /// Its scene as something to draw. This decodes the textures.
    pub fn shot(&self) -> Result<Shot, GltfError> {
        self.dressed(&[], &[]).map(|dressed| dressed.shot)
    }

    /// Its scene without the pieces that `hide` names, and with only those that `only` names, if that names any. The
    /// names are from [`Self::piece_names`].
    pub fn dressed(&self, only: &[String], hide: &[String]) -> Result<Dressed, GltfError> {
        let (scene, pieces) = self.assemble().map_err(|problem| problem.at(self.path()))?;
        let chosen = self.named(&pieces, only);
        let refused = self.named(&pieces, hide);
        let kept = (0..pieces.len()).filter(|&at| (only.is_empty() || chosen[at]) && !refused[at]);
        let kept = Vec::from_iter(kept.map(|at| pieces[at].clone()));
        let showing = BTreeSet::from_iter(kept.iter().map(|piece| piece.draw.part));
        let hidden = (0..scene.parts.len()).filter(|part| !showing.contains(part));
        let hidden = hidden.collect();
        let partial = (kept.len() < pieces.len()).then(|| self.shot_of(scene.clone(), kept));
        let whole = self.shot_of(scene, pieces)?;
        Ok(Dressed {
            shot: partial.unwrap_or_else(|| Ok(whole.clone()))?,
            whole,
            hidden,
        })
    }

    fn shot_of(&self, scene: Scene, pieces: Vec<Piece>) -> Result<Shot, GltfError> {
        let source = Source {
            model: self.clone(),
            animations: self.playable(),
            pieces: pieces.into(),
        };
        Shot::new(scene, Arc::new(source))
            .map_err(|error| Problem::invalid("meshes", error).at(self.path()))
    }

    fn assemble(&self) -> Result<(Scene, Vec<Piece>), Problem> {
        let nodes = self.nodes();
        let mut palette = Palette::new(&self.body.container);
        let mut meshes = Vec::new();
        let mut pieces = self.pieces(&mut palette, &mut meshes)?;
        let owners = Vec::from_iter(BTreeSet::from_iter(pieces.iter().map(|piece| piece.bone)));
        for piece in &mut pieces {
            piece.draw.part = owners.partition_point(|&owner| owner < piece.bone);
        }
        let bones = nodes.iter().map(|node| Bone {
            name: node.name.clone(),
            parent: node.parent,
            ..Bone::default()
        });
        let parts = owners.into_iter().map(|bone| Part {
            name: nodes[bone].name.clone(),
            bone,
            choices: Vec::new(),
        });
        let scene = Scene {
            space: Space::Solid,
            pages: palette.pages,
            meshes,
            bones: bones.collect(),
            parts: parts.collect(),
        };
        Ok((scene, pieces))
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
