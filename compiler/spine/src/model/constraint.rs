//! Constraints, in the form that 4.3 gives them. Older ones are mapped onto it.

use super::*;

/// Something that moves bones after the animation has been applied.
#[derive(Clone, Debug, PartialEq)]
pub struct Constraint {
    /// Unique within its type.
    pub name: String,
    /// It is active only under a skin that lists it.
    pub skin_required: bool,
    /// False if, before 4.3, its `order` is repeated or out of range: it is then never evaluated.
    pub runs: bool,
    /// What it does.
    pub kind: ConstraintKind,
}

/// What a constraint does.
#[derive(Clone, Debug, PartialEq)]
pub enum ConstraintKind {
    /// Points one or two bones at a target.
    Ik(Ik),
    /// Copies properties from one bone to others.
    Transform(Transform),
    /// Lays bones along a path.
    Path(PathConstraint),
    /// Makes a bone spring.
    Physics(Physics),
    /// Applies an animation at a time that a bone or a key chooses.
    Slider(Slider),
}

impl ConstraintKind {
    /// Which kind it is.
    pub fn type_of(&self) -> ConstraintType {
        match self {
            Self::Ik(_) => ConstraintType::Ik,
            Self::Transform(_) => ConstraintType::Transform,
            Self::Path(_) => ConstraintType::Path,
            Self::Physics(_) => ConstraintType::Physics,
            Self::Slider(_) => ConstraintType::Slider,
        }
    }

    /// The bones it moves. A slider lists none: it moves whatever its animation keys.
    pub fn bones(&self) -> &[BoneId] {
        match self {
            Self::Ik(Ik { bones, .. })
            | Self::Transform(Transform { bones, .. })
            | Self::Path(PathConstraint { bones, .. }) => bones,
            Self::Physics(physics) => std::slice::from_ref(&physics.bone),
            Self::Slider(_) => &[],
        }
    }
}

/// The settings of an IK constraint that switch rather than blend.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct IkFlags {
    /// The child bone turns counter-clockwise from its parent.
    pub bend_positive: bool,
    /// A single bone shrinks to a target that is too near.
    pub compress: bool,
    /// The first bone grows to a target that is too far.
    pub stretch: bool,
}

/// An inverse kinematics constraint.
#[derive(Clone, Debug, PartialEq)]
pub struct Ik {
    /// One bone, or a parent and its child.
    pub bones: Vec<BoneId>,
    /// The bone whose origin they reach for.
    pub target: BoneId,
    /// Its weight.
    pub mix: f64,
    /// The distance from full reach over which two bones slow down.
    pub softness: f64,
    /// Bend, compress and stretch.
    pub flags: IkFlags,
    /// What stretching does to Y.
    pub scale_y: ScaleYMode,
}

/// A transform constraint. Before 4.3 each property maps to itself.
#[derive(Clone, Debug, PartialEq)]
pub struct Transform {
    /// The bones it edits, in order.
    pub bones: Vec<BoneId>,
    /// The bone it reads; `target` before 4.3.
    pub source: BoneId,
    /// It reads the local pose, not the world transform.
    pub local_source: bool,
    /// It edits local poses, not world transforms.
    pub local_target: bool,
    /// It adds to what is there; `relative` before 4.3.
    pub additive: bool,
    /// Values are limited to each target's `offset` and `max`.
    pub clamp: bool,
    /// Applied in order.
    pub mappings: Vec<Mapping>,
    /// Added to what is read, by [`Property`].
    pub offsets: [f64; 6],
    /// The weight of each target [`Property`].
    pub mixes: [f64; 6],
}

/// One source property of a transform constraint, and where it goes.
#[derive(Clone, Debug, PartialEq)]
pub struct Mapping {
    /// What is read.
    pub from: Property,
    /// Subtracted from it.
    pub offset: f64,
    /// What is written.
    pub to: Vec<MappingTarget>,
}

/// A property that becomes `offset + source · scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct MappingTarget {
    /// What is written.
    pub property: Property,
    /// Its value when the source is at its own offset.
    pub offset: f64,
    /// The other end of the range, for `clamp`.
    pub max: f64,
    /// Target units for each source unit.
    pub scale: f64,
}

impl Mapping {
    pub(crate) fn each_to_itself() -> Vec<Self> {
        let target = |property| MappingTarget {
            property,
            offset: 0.0,
            max: 1.0,
            scale: 1.0,
        };
        Property::ALL
            .iter()
            .map(|&from| Self {
                from,
                offset: 0.0,
                to: vec![target(from)],
            })
            .collect()
    }
}

/// A path constraint.
#[derive(Clone, Debug, PartialEq)]
pub struct PathConstraint {
    /// The bones it places, in order along the path.
    pub bones: Vec<BoneId>,
    /// The slot that shows the path.
    pub slot: SlotId,
    /// The unit of `position`.
    pub position_mode: PositionMode,
    /// The meaning of `spacing`.
    pub spacing_mode: SpacingMode,
    /// How bones are turned.
    pub rotate_mode: RotateMode,
    /// Degrees added to the path's direction.
    pub rotation: f64,
    /// Where the first bone goes. As a percentage, 1 is the whole path.
    pub position: f64,
    /// The gap between bones.
    pub spacing: f64,
    /// The weights of rotation, x and y.
    pub mixes: [f64; 3],
}

/// A physics constraint.
#[derive(Clone, Debug, PartialEq)]
pub struct Physics {
    /// The bone it moves.
    pub bone: BoneId,
    /// How much of the spring reaches the bone's x.
    pub x: f64,
    /// How much reaches its y.
    pub y: f64,
    /// How much reaches its rotation.
    pub rotate: f64,
    /// How much reaches its X scale.
    pub scale_x: f64,
    /// How much reaches its X shear.
    pub shear_x: f64,
    /// What scaling X does to Y.
    pub scale_y: ScaleYMode,
    /// The greatest speed that excites it, in units a second.
    pub limit: f64,
    /// Simulation steps a second.
    pub fps: f64,
    /// The setup value of each [`PhysicsValue`].
    pub values: [f64; 7],
    /// Which of them follow the global timelines.
    pub global: [bool; 7],
}

/// A slider.
#[derive(Clone, Debug, PartialEq)]
pub struct Slider {
    /// What it applies.
    pub animation: AnimationId,
    /// The animation is added to the pose.
    pub additive: bool,
    /// Time wraps round the animation's duration.
    pub looping: bool,
    /// Its weight.
    pub mix: f64,
    /// The time applied, if no bone drives it.
    pub time: f64,
    /// The bone that chooses the time.
    pub driver: Option<SliderDriver>,
}

/// A slider's time as `to + (property − from) · scale`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SliderDriver {
    /// The bone read.
    pub bone: BoneId,
    /// The property read.
    pub property: Property,
    /// The property's value at time `to`.
    pub from: f64,
    /// Seconds.
    pub to: f64,
    /// Seconds for each unit of the property.
    pub scale: f64,
    /// It reads the local pose, not the world transform.
    pub local: bool,
    /// The end of the range that the editor shows.
    pub max: f64,
}
