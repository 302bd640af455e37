//! The joints of the UAL skeleton that move, and the names for groups of them.
//!
//! `root` and the twelve `*_leaf*` tips are left out. Parents come before their children.

use std::ops::Range;

use rigfarm_files::did_you_mean;

/// All joints that have a rotation in a pose.
pub const JOINTS: usize = 52;
/// The joints before the fingers.
pub const BODY: usize = 22;

pub const PELVIS: usize = 0;
pub const SPINE_02: usize = 2;
pub const SPINE_03: usize = 3;
pub const NECK: usize = 4;
pub const HEAD: usize = 5;

#[rustfmt::skip]
pub const NAMES: [&str; JOINTS] = [
    "pelvis", "spine_01", "spine_02", "spine_03", "neck_01", "Head",
    "clavicle_l", "upperarm_l", "lowerarm_l", "hand_l",
    "clavicle_r", "upperarm_r", "lowerarm_r", "hand_r",
    "thigh_l", "calf_l", "foot_l", "ball_l",
    "thigh_r", "calf_r", "foot_r", "ball_r",
    "thumb_01_l", "thumb_02_l", "thumb_03_l", "index_01_l", "index_02_l", "index_03_l",
    "middle_01_l", "middle_02_l", "middle_03_l", "ring_01_l", "ring_02_l", "ring_03_l",
    "pinky_01_l", "pinky_02_l", "pinky_03_l",
    "thumb_01_r", "thumb_02_r", "thumb_03_r", "index_01_r", "index_02_r", "index_03_r",
    "middle_01_r", "middle_02_r", "middle_03_r", "ring_01_r", "ring_02_r", "ring_03_r",
    "pinky_01_r", "pinky_02_r", "pinky_03_r",
];

/// The character's own left, which is +X, or right.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Side {
    Left = 0,
    Right = 1,
}

impl Side {
    pub const BOTH: [Self; 2] = [Self::Left, Self::Right];

    /// Clavicle, upper arm, lower arm and hand.
    pub const fn arm(self) -> [usize; 4] {
        let first = 6 + 4 * self as usize;
        [first, first + 1, first + 2, first + 3]
    }

    /// Thigh, calf, foot and ball.
    pub const fn leg(self) -> [usize; 4] {
        let first = 14 + 4 * self as usize;
        [first, first + 1, first + 2, first + 3]
    }

    /// Three joints a finger, thumb first.
    pub const fn fingers(self) -> Range<usize> {
        BODY + 15 * self as usize..BODY + 15 * (self as usize + 1)
    }

    /// The middle finger's first joint.
    pub const fn knuckle(self) -> usize {
        self.fingers().start + 6
    }

    pub fn of(joint: usize) -> Option<Self> {
        match joint {
            ..6 => None,
            6..10 | 14..18 | 22..37 => Some(Self::Left),
            _ => Some(Self::Right),
        }
    }
}

/// The upper arms and thighs, which only swing. The joint after each is its hinge: an elbow or a knee.
pub const SWING_ONLY: [usize; 4] = [
    Side::Left.arm()[1],
    Side::Right.arm()[1],
    Side::Left.leg()[0],
    Side::Right.leg()[0],
];

pub fn parent(joint: usize) -> Option<usize> {
    match joint {
        PELVIS => None,
        6 | 10 => Some(SPINE_03),
        14 | 18 => Some(PELVIS),
        _ if is_knuckle(joint) => Side::of(joint).map(|side| side.arm()[3]),
        _ => Some(joint - 1),
    }
}

/// The first joint of a finger.
pub fn is_knuckle(joint: usize) -> bool {
    joint >= BODY && (joint - BODY).is_multiple_of(3)
}

/// The same joint on the other side.
pub fn opposite(joint: usize) -> usize {
    let step = if joint < BODY { 4 } else { 15 };
    match Side::of(joint) {
        None => joint,
        Some(Side::Left) => joint + step,
        Some(Side::Right) => joint - step,
    }
}

/// A set of joints.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Joints(u64);

const fn span(first: usize, count: usize) -> u64 {
    ((1 << count) - 1) << first
}

const SPINE: u64 = span(SPINE_02, 2);
const GROUPS: [(&str, u64); 14] = [
    ("spine", SPINE),
    ("head", span(NECK, 2)),
    ("torso", SPINE | 1),
    ("arm_l", span(6, 4)),
    ("arm_r", span(10, 4)),
    ("arms", span(6, 8)),
    ("leg_l", span(14, 4)),
    ("leg_r", span(18, 4)),
    ("legs", span(14, 8)),
    ("upper", span(SPINE_02, 12)),
    ("body", span(SPINE_02, 20) | 1),
    ("fingers_l", span(BODY, 15)),
    ("fingers_r", span(BODY + 15, 15)),
    ("all", span(0, JOINTS)),
];

/// What other skeletons and plain English call our bones.
const SYNONYMS: [(&str, &str); 14] = [
    ("forearm", "lowerarm"),
    ("elbow", "lowerarm"),
    ("shoulder", "clavicle"),
    ("wrist", "hand"),
    ("upleg", "thigh"),
    ("upperleg", "thigh"),
    ("lowerleg", "calf"),
    ("knee", "calf"),
    ("shin", "calf"),
    ("ankle", "foot"),
    ("toe", "ball"),
    ("hip", "pelvis"),
    ("chest", "spine_03"),
    ("neck", "neck_01"),
];

impl Joints {
    pub const ALL: Self = Self(span(0, JOINTS));

    /// A bone or group of a mask.
    pub fn masked(name: &str) -> Result<Self, String> {
        if name == "root" || is_tip(name) {
            return Ok(Self::default());
        }
        let bone = NAMES
            .iter()
            .position(|&known| known == name)
            .map(|joint| 1 << joint);
        let group = || {
            GROUPS
                .iter()
                .find(|group| group.0 == name)
                .map(|group| group.1)
        };
        bone.or_else(group)
            .map(Self)
            .ok_or_else(|| format!("there is no bone or group {name:?}{}", suggest(name)))
    }

    /// A bone or group that a spec moves.
    pub fn moved(name: &str) -> Result<Self, String> {
        match name {
            "root" => Err(
                "root is never posed; use pelvis or pelvisPos, or travel for root motion".into(),
            ),
            "spine_01" => Err("spine_01 is never posed; use spine_02 and spine_03".into()),
            "all" => Err("\"all\" is only for a mask; use body".into()),
            "fingers_l" | "fingers_r" => Err(format!(
                "{name:?} is only for a mask; use hands to shape the fingers"
            )),
            _ if is_tip(name) => Err(format!(
                "{name} is a tip that moves nothing; use the bone before it"
            )),
            _ => Self::masked(name),
        }
    }

    pub fn has(self, joint: usize) -> bool {
        self.0 >> joint & 1 == 1
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    pub fn iter(self) -> impl Iterator<Item = usize> {
        (0..JOINTS).filter(move |&joint| self.has(joint))
    }
}

fn is_tip(name: &str) -> bool {
    let stem = name
        .strip_suffix("_leaf_l")
        .or_else(|| name.strip_suffix("_leaf_r"));
    stem.is_some_and(|stem| {
        [
            "ball",
            "thumb_04",
            "index_04",
            "middle_04",
            "ring_04",
            "pinky_04",
        ]
        .contains(&stem)
    })
}

fn suggest(name: &str) -> String {
    let lower = name.to_lowercase();
    let known = || {
        NAMES
            .into_iter()
            .chain(GROUPS.map(|group| group.0))
            .chain(["pelvisPos"])
    };
    let stem = SYNONYMS
        .iter()
        .find(|synonym| lower.contains(synonym.0))
        .map_or(lower.as_str(), |synonym| synonym.1);
    let side = [("_l", "left"), ("_r", "right")]
        .into_iter()
        .find(|side| lower.ends_with(side.0) || lower.contains(side.1));
    let fits = |bone: &&str| match bone.strip_prefix(stem) {
        Some(ending @ ("_l" | "_r")) => side.is_none_or(|side| side.0 == ending),
        ending => ending == Some(""),
    };
    let meant: Vec<&str> = known().filter(fits).collect();
    if !meant.is_empty() {
        return format!("; use {}", meant.join(" or "));
    }
    let near = did_you_mean(name, known());
    if near.is_empty() {
        format!(
            "; the bones are {} and the fingers",
            NAMES[..BODY].join(", ")
        )
    } else {
        near
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposites_swap_the_side_in_the_name_and_keep_the_tree() {
        for joint in 0..JOINTS {
            let name = NAMES[joint];
            let other = NAMES[opposite(joint)];
            match Side::of(joint) {
                None => assert_eq!(name, other),
                Some(Side::Left) => assert_eq!(
                    name.strip_suffix("_l").unwrap(),
                    other.strip_suffix("_r").unwrap()
                ),
                Some(Side::Right) => assert_eq!(opposite(opposite(joint)), joint),
            }
            assert_eq!(parent(joint).map(opposite), parent(opposite(joint)));
        }
    }

    #[test]
    fn groups_hold_the_bones_that_their_names_say() {
        let names = |group| {
            Joints::masked(group)
                .unwrap()
                .iter()
                .map(|joint| NAMES[joint])
                .collect::<Vec<_>>()
        };
        assert_eq!(names("torso"), ["pelvis", "spine_02", "spine_03"]);
        assert_eq!(names("leg_r"), ["thigh_r", "calf_r", "foot_r", "ball_r"]);
        assert_eq!(
            names("upper"),
            [names("spine"), names("head"), names("arms")].concat()
        );
        assert_eq!(
            names("body"),
            [names("pelvis"), names("upper"), names("legs")].concat()
        );
    }
}
