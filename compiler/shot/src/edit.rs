//! Changes that an author could make to a rig, and posing one frame again with them.

use crate::Pose;

/// One change to a rig, in its own units.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Edit {
    /// Changes a bone's local pose, before inheritance and constraints.
    Bone {
        /// Index of the bone.
        bone: usize,
        /// How.
        by: Movement,
    },
    /// Moves attachments within their bone, as far as [`Choice::freedom`] allows.
    Placement {
        /// Index of the part.
        part: usize,
        /// The one attachment, by any of its meshes; `None` for all of the part's.
        mesh: Option<usize>,
        /// How.
        by: Movement,
    },
    /// Multiplies a part's red, green, blue and alpha, up to white.
    Tint {
        /// Index of the part.
        part: usize,
        /// The four factors.
        factors: [f64; 4],
    },
    /// Shows one of a part's choices, or nothing. A slot at alpha 0 is also made opaque.
    Show {
        /// Index of the part.
        part: usize,
        /// The choice's mesh.
        mesh: Option<usize>,
    },
    /// Moves a part next to another in the draw order.
    Order {
        /// Index of the part that moves.
        part: usize,
        /// Index of the other.
        other: usize,
        /// Whether it goes just in front of that, or just behind.
        in_front: bool,
    },
}

/// A change of place, angle and size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Movement {
    /// Added to x, y and z.
    pub shift: [f64; 3],
    /// Degrees. A flat rig adds z to the rotation. A joint is turned about this vector, in its own space, by its length.
    pub turn: [f64; 3],
    /// Factors for the scales along x and y. A joint takes the first for all three.
    pub scale: [f64; 2],
    /// Degrees added to a flat bone's shear of x and of y.
    pub shear: [f64; 2],
}

impl Movement {
    /// No change.
    pub const NONE: Self = Self {
        shift: [0.0; 3],
        turn: [0.0; 3],
        scale: [1.0; 2],
        shear: [0.0; 2],
    };
}

/// Something that a part can show.
#[derive(Clone, Debug, PartialEq)]
pub struct Choice {
    /// Index of the mesh.
    pub mesh: usize,
    /// The name that keys call it by.
    pub placeholder: String,
    /// Its place in a sequence.
    pub frame: Option<usize>,
    /// How [`Edit::Placement`] can move it.
    pub freedom: Freedom,
}

/// How an attachment can be moved within its bone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Freedom {
    /// Not at all: it is weighted to bones.
    Fixed,
    /// Only as a whole, by adding to each vertex.
    Shift,
    /// It has its own place, rotation and scales.
    Free,
}

/// A bone's pose as its timelines would hold it. Each list is one key's value, in the file format's own terms.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct BoneKeys {
    /// Spine: degrees from the setup pose. glTF: a quaternion.
    pub rotation: Vec<f64>,
    /// Spine: from the setup pose. glTF: the whole translation.
    pub translation: Vec<f64>,
    /// Spine: factors on the setup pose. glTF: the whole scale.
    pub scale: Vec<f64>,
    /// Spine: degrees from the setup pose.
    pub shear: Vec<f64>,
}

/// One frame, held to be posed again.
pub trait EditablePose: Send + Sync {
    /// Replaces `pose` with the frame as it would be after the edits. Springs stay as they stand.
    fn pose(&self, edits: &[Edit], pose: &mut Pose);

    /// The keys that would give this frame with one bone moved.
    fn keys(&self, bone: usize, by: &Movement) -> BoneKeys;
}
