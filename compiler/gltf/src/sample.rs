//! Posed geometry as JSON, to compare with another player's.

use glam::{DMat4, DVec3};
use schemars::JsonSchema;
use serde::{Serialize, Serializer};

use crate::error::{GltfError, Problem, within};
use crate::limits;
use crate::mesh::vector_at;
use crate::model::{Model, NodePoses, Placed};
use crate::shot::key_time;

const FORMAT: &str = "rigfarm-sample3d/1";

/// The most vertices listed for one primitive.
const VERTICES_LISTED: usize = 64;

/// Every frame of one animation. Frames are posed as they are serialised, so memory stays flat.
#[derive(Debug, JsonSchema, Serialize)]
pub struct Sample {
    /// Always `rigfarm-sample3d/1`.
    spec: &'static str,
    /// The same as `spec`.
    format: &'static str,
    /// Index of the animation; null for the rest pose.
    animation: Option<usize>,
    /// Frames a second.
    fps: f64,
    /// The time of the animation's last key, in seconds.
    duration: f64,
    /// Every primitive of every node that has a mesh, by node index and then primitive index.
    primitives: Vec<Listed>,
    /// round(duration × fps) + 1 frames.
    #[schemars(with = "Vec<Frame>")]
    frames: Timeline,
}

#[derive(Debug, JsonSchema, Serialize)]
struct Listed {
    node: usize,
    primitive: usize,
    vertices: usize,
    /// Vertices 0, stride, 2 × stride and so on are listed.
    stride: usize,
}

#[derive(JsonSchema, Serialize)]
struct Frame {
    /// In seconds.
    time: f64,
    /// The world matrix of every node, by columns.
    nodes: Vec<[f64; 16]>,
    /// For each primitive, x, y and z of each listed vertex in world space.
    positions: Vec<Vec<f64>>,
}

#[derive(Debug)]
struct Timeline {
    model: Model,
    animation: Option<usize>,
    times: Vec<f64>,
}

impl Model {
    /// An animation, or the rest pose, at a positive frame rate.
    pub fn sample(&self, animation: Option<usize>, fps: f64) -> Result<Sample, GltfError> {
        let played = animation.and_then(|index| self.playable().into_iter().nth(index));
        let duration = played.map_or(0.0, |one| one.duration);
        let count = rigfarm_shot::frame_count(duration, fps);
        within("frames at this rate", count, limits::SAMPLE_FRAMES)
            .map_err(|problem| problem.at(self.path()))?;
        let times: Vec<f64> = (0..count)
            .map(|frame| key_time((frame as f64 / fps).min(duration)))
            .collect();
        // JSON has no infinity, and a sample that is being printed can no longer be refused.
        let mut posture = NodePoses::default();
        for &time in &times {
            self.pose(animation, time, &mut posture);
            if let Some(node) = posture
                .worlds
                .iter()
                .position(|world| !world.as_affine3a().is_finite())
            {
                let rule = format!("at {time} s its world matrix overflows; look for a huge scale");
                return Err(Problem::invalid(format!("nodes[{node}]"), rule).at(self.path()));
            }
        }
        let primitives = self.body.placed().map(|placed| Listed {
            node: placed.node,
            primitive: placed.index,
            vertices: placed.primitive.positions.len(),
            stride: stride(placed),
        });
        let frames = Timeline {
            model: self.clone(),
            animation,
            times,
        };
        Ok(Sample {
            spec: FORMAT,
            format: FORMAT,
            animation,
            fps,
            duration,
            primitives: primitives.collect(),
            frames,
        })
    }
}

impl Serialize for Timeline {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut posture = NodePoses::default();
        serializer.collect_seq(self.times.iter().map(|&time| {
            self.model.pose(self.animation, time, &mut posture);
            Frame {
                time,
                nodes: posture
                    .worlds
                    .iter()
                    .map(|&world| DMat4::from(world).to_cols_array())
                    .collect(),
                positions: self
                    .model
                    .body
                    .placed()
                    .map(|placed| positions(placed, &posture))
                    .collect(),
            }
        }))
    }
}

fn stride(placed: Placed<'_>) -> usize {
    placed.primitive.positions.len().div_ceil(VERTICES_LISTED)
}

/// The format takes a vertex's first four joints only, and moves points and lines rigidly with their node.
fn positions(placed: Placed<'_>, posture: &NodePoses) -> Vec<f64> {
    let Placed {
        node,
        primitive,
        skin,
        ..
    } = placed;
    let mut shares = Vec::new();
    let place = |vertex: usize| {
        let mut point = vector_at(&primitive.positions, vertex);
        if !primitive.is_surface {
            return posture.worlds[node].transform_point3(point);
        }
        for (target, &weight) in primitive.targets.iter().zip(&posture.weights[node]) {
            point += vector_at(&target.positions, vertex) * weight;
        }
        let Some(skin) = skin else {
            return posture.worlds[node].transform_point3(point);
        };
        primitive.shares(vertex, 1, &mut shares);
        let moved = |&(joint, weight): &(usize, f64)| {
            posture.worlds[skin.joints[joint]]
                .transform_point3(skin.inverse_binds[joint].transform_point3(point))
                * weight
        };
        shares.iter().map(moved).sum::<DVec3>()
    };
    (0..primitive.positions.len())
        .step_by(stride(placed).max(1))
        .map(place)
        .flat_map(|point| point.to_array())
        .collect()
}
