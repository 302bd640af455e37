//! An edit with the amounts of it that may be fitted, and where it holds.

use std::collections::BTreeSet;

use rigfarm_shot::{Affine, Bone, Edit, Movement, Pose, Scene};

/// One amount of a [`Movement`]. Axes are 0 for x, 1 for y and 2 for z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Knob {
    Turn(usize),
    /// Both scales together. A scale's amount is its logarithm.
    Size,
    Scale(usize),
    Shear(usize),
    Shift(usize),
}

pub(super) const TURN: &[Knob] = &[Knob::Turn(2)];
pub(super) const SHIFT: &[Knob] = &[Knob::Shift(0), Knob::Shift(1)];
pub(super) const SIZE: &[Knob] = &[Knob::Size];
pub(super) const STRETCH: &[Knob] = &[Knob::Scale(0), Knob::Scale(1)];
pub(super) const SHEAR_X: &[Knob] = &[Knob::Shear(0)];
pub(super) const SHEAR_Y: &[Knob] = &[Knob::Shear(1)];
pub(super) const TURN_AND_SHIFT: &[Knob] = &[Knob::Turn(2), Knob::Shift(0), Knob::Shift(1)];
pub(super) const AFFINE: &[Knob] = &[
    Knob::Turn(2),
    Knob::Scale(0),
    Knob::Scale(1),
    Knob::Shear(1),
    Knob::Shift(0),
    Knob::Shift(1),
];
pub(super) const TURN_3D: &[Knob] = &[Knob::Turn(0), Knob::Turn(1), Knob::Turn(2)];
pub(super) const SHIFT_3D: &[Knob] = &[Knob::Shift(0), Knob::Shift(1), Knob::Shift(2)];

/// What an edit changes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Subject {
    Bone(usize),
    /// A part's attachments: one, by a mesh, or all.
    Placement(usize, Option<usize>),
    Tint(usize),
    Show(usize),
    Order(usize),
}

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Term {
    pub edit: Edit,
    /// Ascending; empty unless the edit moves something.
    pub knobs: Vec<Knob>,
    /// The one moment that it is a key for; `None` if it holds in all.
    pub moment: Option<usize>,
}

impl Knob {
    /// The most that one step of a fit may add: degrees, or a logarithm. A shift is bounded in px alone.
    pub fn longest_step(self) -> f64 {
        match self {
            Self::Turn(_) | Self::Shear(_) => 45.0,
            Self::Size | Self::Scale(_) => 0.5,
            Self::Shift(_) => f64::INFINITY,
        }
    }
}

impl Subject {
    /// `None` for a bone.
    pub fn part(self) -> Option<usize> {
        match self {
            Self::Bone(_) => None,
            Self::Placement(part, _) | Self::Tint(part) | Self::Show(part) | Self::Order(part) => {
                Some(part)
            }
        }
    }

    /// The bone that it is, or hangs from.
    pub fn bone(self, scene: &Scene) -> usize {
        match self {
            Self::Bone(bone) => bone,
            Self::Placement(part, _) | Self::Tint(part) | Self::Show(part) | Self::Order(part) => {
                scene.parts[part].bone
            }
        }
    }

    /// From the space that it is shifted in to the world.
    pub fn space(self, scene: &Scene, pose: &Pose) -> Affine {
        let holder = match self {
            Self::Bone(bone) => scene.bones[bone].parent,
            _ => Some(self.bone(scene)),
        };
        holder.map_or(Affine::IDENTITY, |bone| pose.bones[bone])
    }
}

impl Term {
    /// An edit with nothing to fit, which holds in all moments.
    pub fn plain(edit: Edit) -> Self {
        Self {
            edit,
            knobs: Vec::new(),
            moment: None,
        }
    }

    /// A movement of a bone or of attachments, as yet by nothing.
    pub fn still(subject: Subject, knobs: &[Knob]) -> Self {
        let by = Movement::NONE;
        let edit = match subject {
            Subject::Bone(bone) => Edit::Bone { bone, by },
            Subject::Placement(part, mesh) => Edit::Placement { part, mesh, by },
            Subject::Tint(part) | Subject::Show(part) | Subject::Order(part) => Edit::Placement {
                part,
                mesh: None,
                by,
            },
        };
        Self {
            edit,
            knobs: knobs.into(),
            moment: None,
        }
    }

    pub fn at(&self, moment: Option<usize>) -> Self {
        Self {
            moment,
            ..self.clone()
        }
    }

    pub fn holds_in(&self, moment: usize) -> bool {
        self.moment.is_none_or(|own| own == moment)
    }

    pub fn subject(&self) -> Subject {
        match self.edit {
            Edit::Bone { bone, .. } => Subject::Bone(bone),
            Edit::Placement { part, mesh, .. } => Subject::Placement(part, mesh),
            Edit::Tint { part, .. } => Subject::Tint(part),
            Edit::Show { part, .. } => Subject::Show(part),
            Edit::Order { part, .. } => Subject::Order(part),
        }
    }

    /// Terms with the same cause make one finding: a subject, and whether they are keys.
    pub fn cause(&self) -> (Subject, bool) {
        (self.subject(), self.moment.is_some())
    }

    /// No rig can key where an attachment sits in its bone.
    pub fn can_be_keyed(&self) -> bool {
        !matches!(self.edit, Edit::Placement { .. })
    }

    /// Whether it can change how springs swing: through the bones above them, or by a constraint.
    pub fn sways(&self, scene: &Scene) -> bool {
        let Edit::Bone { bone, .. } = self.edit else {
            return false;
        };
        let passes_it_on = |(at, below): (usize, &Bone)| {
            (below.is_sprung || below.steers.is_some()) && scene.descends_from(at, bone)
        };
        scene.bones.iter().any(|one| one.is_sprung)
            && scene.bones.iter().enumerate().any(passes_it_on)
    }

    pub fn is_shifted(&self) -> bool {
        self.knobs.iter().any(|knob| matches!(knob, Knob::Shift(_)))
    }

    pub fn movement(&self) -> Option<Movement> {
        match self.edit {
            Edit::Bone { by, .. } | Edit::Placement { by, .. } => Some(by),
            _ => None,
        }
    }

    pub fn amount(&self, knob: Knob) -> f64 {
        let by = self.movement().unwrap_or(Movement::NONE);
        match knob {
            Knob::Turn(axis) => by.turn[axis],
            Knob::Size => libm::log(by.scale[0].abs()),
            Knob::Scale(axis) if by.scale[axis] < 0.0 => f64::INFINITY,
            Knob::Scale(axis) => libm::log(by.scale[axis]),
            Knob::Shear(axis) => by.shear[axis],
            Knob::Shift(axis) => by.shift[axis],
        }
    }

    pub fn add(&mut self, knob: Knob, amount: f64) {
        let (Edit::Bone { by, .. } | Edit::Placement { by, .. }) = &mut self.edit else {
            return;
        };
        match knob {
            Knob::Turn(axis) => by.turn[axis] = libm::remainder(by.turn[axis] + amount, 360.0),
            Knob::Size => by.scale = by.scale.map(|scale| scale * libm::exp(amount)),
            Knob::Scale(axis) => by.scale[axis] *= libm::exp(amount),
            Knob::Shear(axis) => by.shear[axis] += amount,
            Knob::Shift(axis) => by.shift[axis] += amount,
        }
    }

    pub fn with(mut self, knob: Knob, amount: f64) -> Self {
        self.add(knob, amount);
        self
    }

    /// The same with a share of each amount.
    pub fn times(&self, share: f64) -> Self {
        let mut term = self.clone();
        if let Edit::Bone { by, .. } | Edit::Placement { by, .. } = &mut term.edit {
            by.shift = by.shift.map(|amount| amount * share);
            by.turn = by.turn.map(|amount| amount * share);
            by.shear = by.shear.map(|amount| amount * share);
            // A mirror is all or nothing.
            let sign = |scale: f64| if share > 0.5 { scale.signum() } else { 1.0 };
            by.scale = by
                .scale
                .map(|scale| sign(scale) * libm::pow(scale.abs(), share));
        }
        term
    }

    /// For telling which key of one subject is the largest: degrees, percent and units count alike.
    pub fn size(&self) -> f64 {
        let by = self.movement().unwrap_or(Movement::NONE);
        let percents = by.scale.map(|scale| 100.0 * (scale - 1.0));
        [&by.shift[..], &by.turn, &by.shear, &percents]
            .concat()
            .iter()
            .map(|amount| amount * amount)
            .sum()
    }

    /// Adds the knobs of another term, at no amount.
    pub fn widen(&mut self, knobs: &[Knob]) {
        self.knobs.extend(knobs);
        self.knobs.sort_unstable();
        self.knobs.dedup();
        if self.knobs.iter().any(|knob| matches!(knob, Knob::Scale(_)))
            && self.knobs.contains(&Knob::Size)
        {
            self.knobs.retain(|&knob| knob != Knob::Size);
            self.widen(STRETCH);
        }
    }

    /// Takes in a later term of the same subject.
    pub fn absorb(&mut self, later: &Self) {
        match (&mut self.edit, later.edit) {
            (Edit::Bone { by, .. }, Edit::Bone { by: more, .. })
            | (Edit::Placement { by, .. }, Edit::Placement { by: more, .. }) => {
                by.shift = std::array::from_fn(|axis| by.shift[axis] + more.shift[axis]);
                by.turn = std::array::from_fn(|axis| by.turn[axis] + more.turn[axis]);
                by.scale = std::array::from_fn(|axis| by.scale[axis] * more.scale[axis]);
                by.shear = std::array::from_fn(|axis| by.shear[axis] + more.shear[axis]);
            }
            (Edit::Tint { factors, .. }, Edit::Tint { factors: more, .. }) => {
                *factors = std::array::from_fn(|channel| factors[channel] * more[channel]);
            }
            (edit, other) => *edit = other,
        }
        self.widen(&later.knobs);
    }
}

/// The terms with one for each subject and moment, and those that hold everywhere first.
pub(super) fn merged<'a>(terms: impl IntoIterator<Item = &'a Term>) -> Vec<Term> {
    let mut all: Vec<Term> = Vec::new();
    for term in terms {
        let is_same =
            |known: &&mut Term| known.subject() == term.subject() && known.moment == term.moment;
        match all.iter_mut().find(is_same) {
            Some(known) => known.absorb(term),
            None => all.push(term.clone()),
        }
    }
    all.sort_by_key(|term| term.moment.is_some());
    all
}

pub(super) fn causes_of(terms: &[Term]) -> BTreeSet<(Subject, bool)> {
    terms.iter().map(Term::cause).collect()
}

/// The edits that hold in one moment.
pub(super) fn edits_in<'a>(terms: impl IntoIterator<Item = &'a Term>, moment: usize) -> Vec<Edit> {
    let holding = terms.into_iter().filter(|term| term.holds_in(moment));
    holding.map(|term| term.edit).collect()
}

/// Each knob of each term, in order, with its term's index.
pub(super) fn unknowns(terms: &[Term]) -> Vec<(usize, Knob)> {
    let knobs = terms
        .iter()
        .enumerate()
        .flat_map(|(at, term)| term.knobs.iter().map(move |&knob| (at, knob)));
    knobs.collect()
}
