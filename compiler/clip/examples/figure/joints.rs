//! The figure's 65 joints in its T-pose, with the names and bone axes of the UAL skeleton. Metres; it faces +Z.

use glam::{DAffine3, DVec3};

pub struct Joint {
    pub name: String,
    pub parent: Option<usize>,
    pub world: DAffine3,
}

type Point = [f64; 3];

const FRONT: Point = [0.0, 0.0, 1.0];
const BACK: Point = [0.0, 0.0, -1.0];
const UP: Point = [0.0, 1.0, 0.0];
const DOWN: Point = [0.0, -1.0, 0.0];

/// A joint's name, its place, and roughly where its +Z points. Its +Y points at the next row; a last row with no name
/// is only there to be pointed at.
type Row = (&'static str, Point, Point);

const SPINE: [Row; 7] = [
    ("pelvis", [0.0, 0.9, -0.04], FRONT),
    ("spine_01", [0.0, 1.02, -0.01], FRONT),
    ("spine_02", [0.0, 1.14, 0.005], FRONT),
    ("spine_03", [0.0, 1.28, 0.0], FRONT),
    ("neck_01", [0.0, 1.47, -0.005], FRONT),
    ("Head", [0.0, 1.55, 0.01], FRONT),
    ("", [0.0, 1.8, 0.015], FRONT),
];
const ARM: [Row; 5] = [
    ("clavicle", [0.03, 1.42, 0.06], UP),
    ("upperarm", [0.2, 1.42, -0.03], FRONT),
    ("lowerarm", [0.48, 1.42, -0.035], FRONT),
    ("hand", [0.74, 1.42, -0.03], FRONT),
    ("", [0.84, 1.42, -0.03], FRONT),
];
const LEG: [Row; 6] = [
    ("thigh", [0.095, 0.9, 0.0], BACK),
    ("calf", [0.095, 0.5, 0.0], BACK),
    ("foot", [0.095, 0.1, -0.03], BACK),
    ("ball", [0.095, 0.02, 0.11], UP),
    ("ball_leaf", [0.095, 0.02, 0.18], UP),
    ("", [0.095, 0.02, 0.2], UP),
];
/// The knuckle, the step to each next joint, and the way that the finger curls.
const FINGERS: [(&str, Point, Point, Point); 5] = [
    (
        "thumb",
        [0.77, 1.405, 0.005],
        [0.026, -0.014, 0.014],
        [0.36, -0.2, -0.91],
    ),
    ("index", [0.835, 1.42, 0.003], [0.03, 0.0, 0.0], DOWN),
    ("middle", [0.84, 1.42, -0.019], [0.032, 0.0, 0.0], DOWN),
    ("ring", [0.835, 1.42, -0.041], [0.03, 0.0, 0.0], DOWN),
    ("pinky", [0.825, 1.42, -0.062], [0.025, 0.0, 0.0], DOWN),
];

/// The suffix of each side, and what it multiplies a left-hand point by.
pub const SIDES: [(&str, DVec3); 2] = [("_l", DVec3::ONE), ("_r", DVec3::new(-1.0, 1.0, 1.0))];

/// Parents first, from `root`.
pub fn skeleton() -> Vec<Joint> {
    let root = Joint {
        name: "root".into(),
        parent: None,
        world: frame(DVec3::ZERO, DVec3::NEG_Z, DVec3::Y),
    };
    let mut joints = vec![root];
    let placed = |rows: &[Row], (suffix, flip): (&str, DVec3)| -> Vec<_> {
        rows.iter()
            .map(|&(name, at, z)| {
                (
                    format!("{name}{suffix}"),
                    DVec3::from(at) * flip,
                    DVec3::from(z) * flip,
                )
            })
            .collect()
    };
    chain(&mut joints, "root", &placed(&SPINE, ("", DVec3::ONE)));
    for side @ (suffix, flip) in SIDES {
        chain(&mut joints, "spine_03", &placed(&ARM, side));
        for (finger, knuckle, step, curl) in FINGERS {
            let row = |(index, part): (usize, &str)| {
                let at = DVec3::from(knuckle) + DVec3::from(step) * index as f64;
                (
                    format!("{finger}_{part}{suffix}"),
                    at * flip,
                    DVec3::from(curl) * flip,
                )
            };
            let rows: Vec<_> = ["01", "02", "03", "04_leaf", ""]
                .into_iter()
                .enumerate()
                .map(row)
                .collect();
            chain(&mut joints, &format!("hand{suffix}"), &rows);
        }
        chain(&mut joints, "pelvis", &placed(&LEG, side));
    }
    joints
}

pub fn index_of(joints: &[Joint], name: &str) -> usize {
    joints
        .iter()
        .position(|joint| joint.name == name)
        .expect("the tables name only joints that they define")
}

fn chain(joints: &mut Vec<Joint>, from: &str, rows: &[(String, DVec3, DVec3)]) {
    let mut parent = index_of(joints, from);
    for ((name, at, z), (_, next, _)) in rows.iter().zip(&rows[1..]) {
        joints.push(Joint {
            name: name.clone(),
            parent: Some(parent),
            world: frame(*at, *next - *at, *z),
        });
        parent = joints.len() - 1;
    }
}

/// Right-handed axes at a point, with +Y as given and +Z as near `z` as it can be.
pub fn frame(at: DVec3, y: DVec3, z: DVec3) -> DAffine3 {
    let y = y.normalize();
    let z = z.reject_from(y).normalize();
    DAffine3::from_cols(y.cross(z), y, z, at)
}
