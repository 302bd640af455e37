//! The figure's surface: a rounded tube for each bone, which shares its near end with the bone before.

use std::f64::consts::TAU;

use glam::DVec3;

use crate::joints::{Joint, SIDES, frame, index_of};

/// One colour's triangles.
#[derive(Default)]
pub struct Cloth {
    pub name: &'static str,
    /// Linear RGBA.
    pub color: [f64; 4],
    pub positions: Vec<[f32; 3]>,
    pub normals: Vec<[f32; 3]>,
    pub joints: Vec<[u32; 4]>,
    pub weights: Vec<[f32; 4]>,
    pub triangles: Vec<[u32; 3]>,
}

const COLORS: [(&str, [f64; 4]); 5] = [
    ("suit", [0.06, 0.33, 0.36, 1.0]),
    ("shell", [0.8, 0.76, 0.66, 1.0]),
    ("dark", [0.03, 0.04, 0.07, 1.0]),
    ("left", [0.9, 0.28, 0.03, 1.0]),
    ("right", [0.05, 0.2, 0.8, 1.0]),
];
const SUIT: usize = 0;
const SHELL: usize = 1;
const DARK: usize = 2;
/// Orange on the left, blue on the right.
const SIDED: usize = 3;

/// The joint, the colour, the two ends, the radius at each, and the depth along the joint's Z over the width.
type Tube = (&'static str, usize, [[f64; 3]; 2], [f64; 2], f64);

const TRUNK: [Tube; 7] = [
    (
        "pelvis",
        DARK,
        [[-0.05, 0.92, -0.01], [0.05, 0.92, -0.01]],
        [0.11, 0.11],
        0.9,
    ),
    (
        "spine_01",
        SUIT,
        [[0.0, 1.04, -0.005], [0.0, 1.11, 0.0]],
        [0.125, 0.12],
        0.72,
    ),
    (
        "spine_02",
        SUIT,
        [[0.0, 1.15, 0.005], [0.0, 1.24, 0.005]],
        [0.125, 0.145],
        0.7,
    ),
    (
        "spine_03",
        SUIT,
        [[0.0, 1.29, 0.005], [0.0, 1.35, 0.005]],
        [0.16, 0.165],
        0.68,
    ),
    (
        "neck_01",
        DARK,
        [[0.0, 1.47, -0.005], [0.0, 1.55, 0.01]],
        [0.045, 0.042],
        1.0,
    ),
    (
        "Head",
        SHELL,
        [[0.0, 1.635, 0.02], [0.0, 1.685, 0.015]],
        [0.09, 0.1],
        1.1,
    ),
    (
        "Head",
        DARK,
        [[-0.04, 1.675, 0.1], [0.04, 1.675, 0.1]],
        [0.03, 0.03],
        1.2,
    ),
];
const LIMBS: [Tube; 8] = [
    (
        "clavicle",
        SUIT,
        [[0.08, 1.41, 0.0], [0.19, 1.42, -0.03]],
        [0.06, 0.062],
        1.0,
    ),
    (
        "upperarm",
        SHELL,
        [[0.22, 1.42, -0.03], [0.47, 1.42, -0.035]],
        [0.052, 0.04],
        1.0,
    ),
    (
        "lowerarm",
        SIDED,
        [[0.49, 1.42, -0.035], [0.72, 1.42, -0.03]],
        [0.043, 0.03],
        1.0,
    ),
    (
        "hand",
        SHELL,
        [[0.765, 1.42, -0.03], [0.82, 1.42, -0.03]],
        [0.02, 0.02],
        2.2,
    ),
    (
        "thigh",
        SHELL,
        [[0.095, 0.86, 0.0], [0.095, 0.51, 0.0]],
        [0.08, 0.055],
        1.0,
    ),
    (
        "calf",
        SIDED,
        [[0.095, 0.48, 0.0], [0.095, 0.12, -0.03]],
        [0.057, 0.038],
        1.0,
    ),
    (
        "foot",
        DARK,
        [[0.095, 0.05, -0.035], [0.095, 0.032, 0.09]],
        [0.05, 0.034],
        1.0,
    ),
    (
        "ball",
        DARK,
        [[0.095, 0.026, 0.11], [0.095, 0.024, 0.15]],
        [0.043, 0.038],
        0.6,
    ),
];

/// The weight that a tube's near end gives to the parent joint.
const SHARED: f32 = 0.25;

pub fn cloths(joints: &[Joint]) -> Vec<Cloth> {
    let mut cloths: Vec<Cloth> = COLORS
        .map(|(name, color)| Cloth {
            name,
            color,
            ..Cloth::default()
        })
        .into();
    for (name, color, ends, radii, depth) in TRUNK {
        cloths[color].tube(
            joints,
            index_of(joints, name),
            ends.map(DVec3::from),
            radii,
            depth,
            10,
        );
    }
    for (side, (suffix, flip)) in SIDES.into_iter().enumerate() {
        for (name, color, ends, radii, depth) in LIMBS {
            let joint = index_of(joints, &format!("{name}{suffix}"));
            let ends = ends.map(|end| DVec3::from(end) * flip);
            cloths[if color == SIDED { SIDED + side } else { color }]
                .tube(joints, joint, ends, radii, depth, 8);
        }
    }
    let is_finger = |joint: usize| {
        joints[joint].name.contains("_0") && joints[joint].name.ends_with(['l', 'r'])
    };
    for (tip, bone) in (0..joints.len())
        .filter_map(|tip| Some((tip, joints[tip].parent.filter(|&bone| is_finger(bone))?)))
    {
        cloths[SHELL].tube(
            joints,
            bone,
            [bone, tip].map(|joint| joints[joint].world.translation),
            [0.011; 2],
            1.0,
            4,
        );
    }
    cloths
}

impl Cloth {
    fn tube(
        &mut self,
        joints: &[Joint],
        joint: usize,
        ends: [DVec3; 2],
        radii: [f64; 2],
        depth: f64,
        sides: u32,
    ) {
        let axes = frame(DVec3::ZERO, ends[1] - ends[0], joints[joint].world.z_axis).matrix3;
        // Each ring is an end and a latitude in degrees; the first and last are poles.
        let rings: &[(usize, f64)] = match sides {
            ..=4 => &[(0, -90.0), (0, 0.0), (1, 0.0), (1, 90.0)],
            _ => &[
                (0, -90.0),
                (0, -45.0),
                (0, 0.0),
                (1, 0.0),
                (1, 45.0),
                (1, 90.0),
            ],
        };
        let parent = joints[joint]
            .parent
            .filter(|&parent| parent > 0 && joints[joint].name != "Head");
        let mut starts = Vec::new();
        for &(end, latitude) in rings {
            let count = if latitude.abs() == 90.0 { 1 } else { sides };
            starts.push((self.positions.len() as u32, count));
            for step in 0..count {
                let (along, across) = libm::sincos(latitude.to_radians());
                let (sin, cos) = libm::sincos(TAU * f64::from(step) / f64::from(sides));
                let outward = DVec3::new(across * sin, along, across * cos);
                let shape = DVec3::new(1.0, depth.min(1.0), depth);
                self.positions.push(
                    (ends[end] + axes * (outward * shape) * radii[end])
                        .as_vec3()
                        .to_array(),
                );
                self.normals
                    .push((axes * (outward / shape)).normalize().as_vec3().to_array());
                let (other, share) = parent
                    .filter(|_| end == 0)
                    .map_or((0, 0.0), |parent| (parent, SHARED));
                self.joints.push([joint as u32, other as u32, 0, 0]);
                self.weights.push([1.0 - share, share, 0.0, 0.0]);
            }
        }
        for (&(low, lows), &(high, highs)) in starts.iter().zip(&starts[1..]) {
            for step in 0..sides {
                let [a, b] = [step, step + 1].map(|at| low + at % lows);
                let [c, d] = [step, step + 1].map(|at| high + at % highs);
                self.triangles.extend(
                    [(a != b).then_some([a, b, d]), (c != d).then_some([a, d, c])]
                        .into_iter()
                        .flatten(),
                );
            }
        }
    }
}
