//! One body's joints: where they are in its file, and how long its bones are.

use glam::{DAffine3, DQuat, DVec3};
use rigfarm_files::did_you_mean;
use rigfarm_gltf::{Animation, Channel, Model, NodePoses, Transform};

use crate::error::ClipError;
use crate::joints::{BODY, HEAD, JOINTS, NAMES, PELVIS, SWING_ONLY, Side, opposite, parent};
use crate::pose::{FPS, Pose, reflect_point};

/// How far a joint's rest rotation may lie from the library's before the bone's axes are taken to be different ones.
const AXES_AGREE_DEGREES: f64 = 60.0;

#[derive(Clone, Debug)]
pub struct Skeleton {
    pub rest: Pose,
    nodes: [usize; JOINTS],
    root_node: usize,
    /// The root's space, and its parent's, to the character's.
    root: DAffine3,
    above_root: DAffine3,
    /// Each body joint from its parent, in the parent's axes.
    offsets: [DVec3; BODY],
    /// The heel, ball and toe of each sole, in the axes of the foot, the ball and the ball.
    soles: [[DVec3; 3]; 2],
}

/// The body joints in the character's space.
pub struct World {
    pub rotations: [DQuat; BODY],
    pub positions: [DVec3; BODY],
}

impl Skeleton {
    pub fn of(model: &Model) -> Result<Self, ClipError> {
        let refuse = |problem: String| ClipError::Skeleton {
            path: model.path().to_owned(),
            problem,
        };
        let all = model.nodes();
        let find = |name: &str| {
            let exact = all.iter().position(|node| node.name == name);
            exact.or_else(|| all.iter().position(|node| node.name.eq_ignore_ascii_case(name))).ok_or_else(|| {
                let near =
                    did_you_mean(name, all.iter().map(|node| node.name.as_str()).filter(|one| !NAMES.contains(one)));
                refuse(format!("it has no joint {name:?}, and clips need the joints of the UAL skeleton by name{near}"))
            })
        };
        let mut nodes = [0; JOINTS];
        for (node, name) in nodes.iter_mut().zip(NAMES) {
            *node = find(name)?;
        }
        let root_node = find("root")?;
        for joint in 0..JOINTS {
            let wanted = parent(joint).map_or(root_node, |parent| nodes[parent]);
            if all[nodes[joint]].parent != Some(wanted) {
                return Err(refuse(format!(
                    "{} must be a child of {}",
                    NAMES[joint], all[wanted].name
                )));
            }
        }
        let mut posture = NodePoses::default();
        model.pose(None, 0.0, &mut posture);
        let worlds = posture.worlds;
        let sound = |world: &DAffine3| world.is_finite() && world.matrix3.determinant() > 1e-18;
        if let Some(&node) = nodes
            .iter()
            .chain([&root_node])
            .find(|&&node| !sound(&worlds[node]))
        {
            return Err(refuse(format!(
                "{} is mirrored or flattened; its scale must be positive",
                all[node].name
            )));
        }
        let local = |node: usize, point: DVec3| {
            rotation_of(&worlds[node]).conjugate() * (point - worlds[node].translation)
        };
        let at = |joint: usize| worlds[nodes[joint]].translation;
        let sole = |side: Side| {
            let [_, _, foot, ball] = side.leg();
            let tip = find(["ball_leaf_l", "ball_leaf_r"][side as usize])
                .map(|tip| worlds[tip].translation);
            let toe = tip.unwrap_or(at(ball) + (at(ball) - at(foot)) / 2.0);
            [(foot, at(foot)), (ball, at(ball)), (ball, toe)]
                .map(|(joint, point)| local(nodes[joint], point.with_y(0.0)))
        };
        let mut skeleton = Self {
            rest: Pose {
                rotations: [DQuat::IDENTITY; JOINTS],
                pelvis: DVec3::ZERO,
            },
            nodes,
            root_node,
            root: worlds[root_node],
            above_root: all[root_node]
                .parent
                .map_or(DAffine3::IDENTITY, |above| worlds[above]),
            offsets: std::array::from_fn(|joint| {
                parent(joint).map_or(DVec3::ZERO, |parent| local(nodes[parent], at(joint)))
            }),
            soles: Side::BOTH.map(sole),
        };
        skeleton.rest = skeleton.pose_of(&all.iter().map(|node| node.rest).collect::<Vec<_>>());
        skeleton.check_proportions().map_err(refuse)?;
        Ok(skeleton)
    }

    fn check_proportions(&self) -> Result<(), String> {
        if !(0.01..100.0).contains(&self.rest.pelvis.y) {
            return Err(format!(
                "its pelvis rests at y = {}; it must stand on y = 0, in metres",
                self.rest.pelvis.y
            ));
        }
        let limbs = SWING_ONLY.into_iter().flat_map(|upper| [upper, upper + 1]);
        match limbs
            .into_iter()
            .find(|&joint| self.offsets[joint + 1].normalize_or_zero().y < 0.99)
        {
            Some(joint) => Err(format!(
                "{} must point along its own +Y, to {}",
                NAMES[joint],
                NAMES[joint + 1]
            )),
            None => Ok(()),
        }
    }

    /// Poses are local rotations, so they mean the same only on bones whose axes agree.
    pub fn check_axes(&self, library_rest: &Pose, model: &Model) -> Result<(), ClipError> {
        match self.rest.farthest_from(library_rest) {
            (joint, degrees) if degrees > AXES_AGREE_DEGREES => {
                let problem = format!(
                    "{} rests {degrees:.0}° from the library's; the limit is {AXES_AGREE_DEGREES}°. Use the library's bone axes",
                    NAMES[joint]
                );
                Err(ClipError::Skeleton {
                    path: model.path().to_owned(),
                    problem,
                })
            }
            _ => Ok(()),
        }
    }

    /// A joint's index among the model's nodes.
    pub fn node(&self, joint: usize) -> usize {
        self.nodes[joint]
    }

    /// The pose that these node transforms make, in place: the root stays at rest.
    pub fn pose_of(&self, locals: &[Transform]) -> Pose {
        let mut rotations = self.nodes.map(|node| locals[node].rotation);
        rotations[PELVIS] = rotation_of(&self.root) * rotations[PELVIS];
        Pose {
            rotations,
            pelvis: self
                .root
                .transform_point3(locals[self.nodes[PELVIS]].translation),
        }
    }

    /// The body's reflection: a pose solved on it, and then mirrored, fits this body even if it is lopsided.
    pub fn mirrored(&self) -> Self {
        Self {
            rest: self.rest.mirrored(),
            offsets: std::array::from_fn(|joint| reflect_point(self.offsets[opposite(joint)])),
            soles: [self.soles[1], self.soles[0]].map(|sole| sole.map(reflect_point)),
            ..self.clone()
        }
    }

    pub fn world(&self, pose: &Pose) -> World {
        let mut world = World {
            rotations: [pose.rotations[PELVIS]; BODY],
            positions: [pose.pelvis; BODY],
        };
        for (joint, parent) in (0..BODY).filter_map(|joint| Some((joint, parent(joint)?))) {
            world.rotations[joint] = world.rotations[parent] * pose.rotations[joint];
            world.positions[joint] =
                world.positions[parent] + world.rotations[parent] * self.offsets[joint];
        }
        world
    }

    /// How a joint has turned from this body's rest, in the character's space.
    pub fn turn_from_rest(&self, world: &World, joint: usize) -> DQuat {
        world.rotations[joint] * self.rest.world_rotation(joint).conjugate()
    }

    /// The heel, ball and toe: points that lie on the floor at rest.
    pub fn sole(&self, world: &World, side: Side) -> [DVec3; 3] {
        let [_, _, foot, ball] = side.leg();
        let [heel, pad, toe] = self.soles[side as usize];
        [(foot, heel), (ball, pad), (ball, toe)]
            .map(|(joint, point)| world.positions[joint] + world.rotations[joint] * point)
    }

    /// Roughly the top of the skull.
    pub fn crown(&self, world: &World) -> DVec3 {
        world.positions[HEAD] + world.rotations[HEAD] * DVec3::Y * self.rest.pelvis.y / 4.0
    }

    /// A key a frame for this body's nodes; the root moves at `velocity`. `None` if a number is not finite.
    pub fn bake(&self, name: &str, frames: &[Pose], velocity: DVec3) -> Option<Animation> {
        let into_root = self.root.inverse();
        let unturn = rotation_of(&self.root).conjugate();
        let places = keys(
            frames
                .iter()
                .map(|pose| into_root.transform_point3(pose.pelvis)),
        );
        let mut channels = vec![Channel::translations(self.nodes[PELVIS], places)?];
        for (joint, &node) in self.nodes.iter().enumerate() {
            let local = |pose: &Pose| {
                if joint == PELVIS {
                    unturn * pose.rotations[joint]
                } else {
                    pose.rotations[joint]
                }
            };
            channels.push(Channel::rotations(node, keys(frames.iter().map(local)))?);
        }
        if velocity != DVec3::ZERO {
            let place = |time: f64| {
                (
                    time,
                    self.above_root
                        .inverse()
                        .transform_point3(self.root.translation + velocity * time),
                )
            };
            channels.push(Channel::translations(
                self.root_node,
                [0.0, (frames.len() - 1) as f64 / FPS].map(place),
            )?);
        }
        Some(Animation::new(name, channels))
    }
}

/// A key for each frame, or for the two ends if nothing changes.
fn keys<T: Copy + PartialEq>(values: impl Iterator<Item = T>) -> Vec<(f64, T)> {
    let mut keys: Vec<(f64, T)> = values
        .enumerate()
        .map(|(frame, value)| (frame as f64 / FPS, value))
        .collect();
    if keys.len() > 2 && keys.iter().all(|key| key.1 == keys[0].1) {
        keys.drain(1..keys.len() - 1);
    }
    keys
}

fn rotation_of(world: &DAffine3) -> DQuat {
    world.to_scale_rotation_translation().1.normalize()
}
