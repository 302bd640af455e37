//! The amounts that a fit may change, and one frame's values for them.

use std::collections::BTreeMap;

use rigfarm_shot::{Edit, Freedom, Movement, Scene};

/// One amount of a bone, or of a region in its bone. A scale's amount is its logarithm.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Knob {
    Turn,
    X,
    Y,
    ScaleX,
    ScaleY,
    /// Of the y axis. A region has none.
    Shear,
}

/// Unknown `KNOBS·subject + knob` belongs to that bone, or past the bones to that region.
pub const KNOBS: usize = 6;

impl Knob {
    pub const ALL: [Self; KNOBS] = [
        Self::Turn,
        Self::X,
        Self::Y,
        Self::ScaleX,
        Self::ScaleY,
        Self::Shear,
    ];

    pub fn of(unknown: usize) -> Self {
        Self::ALL[unknown % KNOBS]
    }

    pub fn at(self, subject: usize) -> usize {
        KNOBS * subject + self as usize
    }

    /// Whether it keeps the shape of what it moves.
    pub fn is_rigid(self) -> bool {
        matches!(self, Self::Turn | Self::X | Self::Y)
    }

    /// The most that one step may add: degrees, or a logarithm. A shift is bounded in px alone.
    pub fn longest_step(self) -> f64 {
        match self {
            Self::Turn | Self::Shear => 45.0,
            Self::ScaleX | Self::ScaleY => 0.4,
            Self::X | Self::Y => f64::INFINITY,
        }
    }

    /// How far one amount is from another; for a turn, the short way.
    pub fn difference(self, amount: f64, from: f64) -> f64 {
        match self {
            Self::Turn => libm::remainder(amount - from, 360.0),
            _ => amount - from,
        }
    }
}

/// A region attachment, by the first of its meshes.
#[derive(Clone, Copy, Debug)]
pub struct Region {
    pub part: usize,
    pub mesh: usize,
}

#[derive(Clone, Debug)]
pub struct Unknowns {
    pub bones: usize,
    pub regions: Vec<Region>,
    /// By mesh: its region's number among the subjects.
    subjects: Vec<Option<usize>>,
}

impl Unknowns {
    pub fn new(scene: &Scene) -> Self {
        let bones = scene.bones.len();
        let mut regions = Vec::new();
        let mut subjects = vec![None; scene.meshes.len()];
        for (part, slot) in scene.parts.iter().enumerate() {
            for choice in slot
                .choices
                .iter()
                .filter(|one| one.freedom == Freedom::Free)
            {
                let mesh = choice.mesh;
                if choice.frame.is_none_or(|frame| frame == 0) {
                    regions.push(Region { part, mesh });
                }
                subjects[mesh] = Some(bones + regions.len() - 1);
            }
        }
        Self {
            bones,
            regions,
            subjects,
        }
    }

    pub fn count(&self) -> usize {
        KNOBS * (self.bones + self.regions.len())
    }

    pub fn is_of_bone(&self, unknown: usize) -> bool {
        unknown < KNOBS * self.bones
    }

    /// `None` unless the mesh is a region.
    pub fn subject_of(&self, mesh: usize) -> Option<usize> {
        self.subjects[mesh]
    }

    /// The edit that one subject's amounts make, unless they are all 0.
    pub fn edit(&self, subject: usize, amounts: &[f64]) -> Option<Edit> {
        let &[turn, x, y, scale_x, scale_y, shear] = amounts[KNOBS * subject..].first_chunk()?;
        let by = Movement {
            shift: [x, y, 0.0],
            turn: [0.0, 0.0, turn],
            scale: [scale_x, scale_y].map(libm::exp),
            shear: [0.0, shear],
        };
        (by != Movement::NONE).then(|| match subject.checked_sub(self.bones) {
            None => Edit::Bone { bone: subject, by },
            Some(region) => Edit::Placement {
                part: self.regions[region].part,
                mesh: Some(self.regions[region].mesh),
                by,
            },
        })
    }
}

/// What slots show, where that is not what the rig has them show.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Looks {
    /// By part: its mesh, or none.
    pub shown: BTreeMap<usize, Option<usize>>,
    /// By part: factors on its colour.
    pub tints: BTreeMap<usize, [f64; 4]>,
    /// Moves in the draw order.
    pub reorders: Vec<Edit>,
}

impl Looks {
    pub fn edits(&self) -> impl Iterator<Item = Edit> {
        let shown = self
            .shown
            .iter()
            .map(|(&part, &mesh)| Edit::Show { part, mesh });
        let tints = self
            .tints
            .iter()
            .map(|(&part, &factors)| Edit::Tint { part, factors });
        shown.chain(tints).chain(self.reorders.iter().copied())
    }
}

/// How one frame differs from the rig's own pose at that time.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Posture {
    /// One for each unknown.
    pub amounts: Vec<f64>,
    pub looks: Looks,
}

impl Posture {
    pub fn with_amounts(amounts: Vec<f64>) -> Self {
        Self {
            amounts,
            looks: Looks::default(),
        }
    }

    /// The amounts of some unknowns.
    pub fn pick(&self, unknowns: &[usize]) -> Vec<f64> {
        unknowns
            .iter()
            .map(|&unknown| self.amounts[unknown])
            .collect()
    }

    /// The reverse of [`Self::pick`].
    pub fn put(&mut self, unknowns: &[usize], amounts: &[f64]) {
        for (&unknown, &amount) in unknowns.iter().zip(amounts) {
            self.amounts[unknown] = amount;
        }
    }
}
