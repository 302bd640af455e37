//! Simple things in the hands, so that a sheet shows a grip. They are in no GLB.

use std::sync::Arc;

use glam::DVec3;
use rigfarm_gltf::{Model, NodePoses};
use rigfarm_shot::{
    Animation, Draw, Frames, Influence, Mesh, Opacity, Part, Playback, Pose, PoseSource, Scene,
    Shot,
};

use crate::joints::Side;
use crate::landmarks::Landmarks;
use crate::skeleton::Skeleton;
use crate::spec::Prop;

/// Metres from a palm's centre to the middle of the fist's grip: towards the fingers, and out of the palm.
const GRIP: [f64; 2] = [0.015, 0.015];
const WOOD: [f32; 3] = [0.2, 0.55, 0.3];
/// The light on each pair of a block's faces.
const SHADES: [f32; 3] = [1.0, 0.8, 0.62];

/// A block between two points, and half its thickness each way. Points are metres from the grip: out of the fist at the
/// thumb, along the fingers, and out of the palm.
type Bar = ([f64; 3], [f64; 3], [f64; 2]);

fn bars(prop: Prop) -> &'static [Bar] {
    const ROD: [f64; 2] = [0.014; 2];
    match prop {
        Prop::Sword => &[
            ([-0.09, 0.0, 0.0], [0.85, 0.0, 0.0], [0.02, 0.008]),
            ([0.08, -0.09, 0.0], [0.08, 0.09, 0.0], ROD),
        ],
        Prop::Staff => &[([-0.8, 0.0, 0.0], [0.8, 0.0, 0.0], ROD)],
        Prop::Pistol => &[
            ([-0.06, 0.0, 0.0], [0.07, 0.0, 0.0], ROD),
            ([0.07, -0.03, 0.0], [0.07, 0.2, 0.0], ROD),
        ],
        Prop::Bow => &[
            ([-0.15, 0.0, 0.0], [0.15, 0.0, 0.0], ROD),
            ([0.15, 0.0, 0.0], [0.6, -0.17, 0.0], ROD),
            ([-0.15, 0.0, 0.0], [-0.6, -0.17, 0.0], ROD),
            ([-0.6, -0.17, 0.0], [0.6, -0.17, 0.0], [0.004; 2]),
        ],
        Prop::Shield => &[([-0.3, -0.08, -0.08], [0.3, -0.08, -0.08], [0.22, 0.012])],
        Prop::Box => &[([-0.12, 0.0, 0.135], [0.12, 0.0, 0.135], [0.12, 0.15])],
    }
}

/// A prop's blocks, bound to one hand's node.
pub fn mesh(
    prop: Prop,
    side: Side,
    model: &Model,
    skeleton: &Skeleton,
    landmarks: &Landmarks,
) -> Mesh {
    let node = skeleton.node(side.arm()[3]);
    let mut posture = NodePoses::default();
    model.pose(None, 0.0, &mut posture);
    let scale = posture.worlds[node].to_scale_rotation_translation().0;
    let palm = landmarks.palms[side as usize];
    let thumb = palm.facing.cross(palm.fingers) * [1.0, -1.0][side as usize];
    let place = |point: DVec3| {
        let along = palm.fingers * (point.y + GRIP[0]);
        let out = palm.facing * (point.z + GRIP[1]);
        (palm.centre + thumb * point.x + along + out) / scale
    };
    let mut mesh = Mesh {
        name: "prop".into(),
        opacity: Opacity::Cutoff(0.0),
        ..Mesh::default()
    };
    for (corners, shade) in bars(prop).iter().flat_map(faces) {
        let first = mesh.influences.len() as u32;
        mesh.influences.extend(corners.map(|corner| Influence {
            bone: node as u32,
            weight: 1.0,
            position: place(corner).to_array(),
        }));
        let [red, green, blue] = WOOD.map(|level| level * shade);
        mesh.colors.extend([[red, green, blue, 1.0]; 4]);
        mesh.triangles
            .extend([[0, 1, 2], [0, 2, 3]].map(|corners| corners.map(|at| first + at)));
    }
    mesh.starts = (0..=mesh.influences.len() as u32).collect();
    mesh
}

/// The six faces of a bar, which lies across the palm's way.
fn faces(&(from, to, [wide, thick]): &Bar) -> [([DVec3; 4], f32); 6] {
    let [from, to] = [from, to].map(DVec3::from);
    let half = (to - from) / 2.0;
    let halves = [
        half,
        DVec3::Z.cross(half).normalize() * wide,
        DVec3::Z * thick,
    ];
    std::array::from_fn(|face| {
        let [out, u, v] = [0, 1, 2].map(|step| halves[(face + step) % 3]);
        let centre = from.midpoint(to) + if face < 3 { out } else { -out };
        (
            [u + v, u - v, -u - v, v - u].map(|corner| centre + corner),
            SHADES[face % 3],
        )
    })
}

/// A Shot that also draws these meshes, each bound to one bone.
pub fn with_props(body: Shot, props: &[Mesh]) -> Result<Shot, rigfarm_shot::SceneError> {
    let mut scene = Scene::clone(body.scene());
    let mut draws = Vec::new();
    for mesh in props {
        draws.push(Draw::new(scene.parts.len(), scene.meshes.len()));
        scene.parts.push(Part {
            name: mesh.name.clone(),
            bone: mesh.influences[0].bone as usize,
            choices: Vec::new(),
        });
        scene.meshes.push(mesh.clone());
    }
    Shot::new(scene, Arc::new(Armed { body, draws }))
}

struct Armed {
    body: Shot,
    draws: Vec<Draw>,
}

impl PoseSource for Armed {
    fn animations(&self) -> &[Animation] {
        self.body.source().animations()
    }

    fn play(&self, playback: Playback) -> Box<dyn Frames + '_> {
        Box::new(ArmedFrames(self.body.source().play(playback), &self.draws))
    }
}

struct ArmedFrames<'a>(Box<dyn Frames + 'a>, &'a [Draw]);

impl Frames for ArmedFrames<'_> {
    fn next_into(&mut self, pose: &mut Pose) {
        self.0.next_into(pose);
        // Opaque draws come first.
        pose.draws.splice(..0, self.1.iter().copied());
    }
}
