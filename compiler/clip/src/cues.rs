//! What a key asks for beside its pose: targets and hand shapes. They are met after the layers, frame by frame.

use crate::error::Refusal;
use crate::joints::{Side, opposite};
use crate::resolve::Resolver;
use crate::spec::{Anchor, Form, HandShape, Hands, Held, Key, Origin, Reach, Target};
use crate::timing::Timing;

/// The joints that take targets: the hands, and then the feet; left before right.
pub const LIMBS: [usize; 4] = [
    Side::Left.arm()[3],
    Side::Right.arm()[3],
    Side::Left.leg()[2],
    Side::Right.leg()[2],
];

#[derive(Clone, Copy, Debug)]
pub enum Goal {
    Hold,
    Mark(Target),
}

/// Those of one key, or of one pose.
#[derive(Clone, Copy, Debug, Default)]
pub struct Cues {
    /// For each of [`LIMBS`].
    pub goals: [Option<Goal>; 4],
    pub shapes: [Option<HandShape>; 2],
}

/// Those of one layer's keys, in order.
pub struct CueTrack {
    pub timing: Timing,
    pub cues: Vec<Cues>,
}

/// The shape that `hands` gives each hand.
pub fn shapes_of(hands: Option<&Form<HandShape, Hands>>) -> [Option<HandShape>; 2] {
    match hands {
        Some(Form::Word(shape)) => [Some(*shape); 2],
        Some(Form::Object(hands)) => [hands.l, hands.r],
        _ => [None; 2],
    }
}

/// A key starts with the cues of what its pose starts from.
pub fn of_keys(keys: &[&Key], resolver: &Resolver<'_>) -> Result<Vec<Cues>, Refusal> {
    let mut all = Vec::<Cues>::new();
    let mut anchor = Cues::default();
    for key in keys {
        let start = match (&key.pose, key.from) {
            (Some(name), _) => resolver.cues(name),
            (None, Some(Origin::Prev)) => all.last().copied().unwrap_or_default(),
            (None, _) => anchor,
        };
        let cues = start
            .mirrored_if(key.mirror)
            .with(key.reach.as_ref(), key.hands.as_ref())?;
        if key.pose.is_some() {
            anchor = cues;
        }
        all.push(cues);
    }
    Ok(all)
}

impl Cues {
    pub fn mirrored_if(self, is_mirrored: bool) -> Self {
        if !is_mirrored {
            return self;
        }
        let turned = |goal: Goal| match goal {
            Goal::Mark(target) => Goal::Mark(target.mirrored()),
            Goal::Hold => Goal::Hold,
        };
        Self {
            goals: [1, 0, 3, 2].map(|other| self.goals[other].map(turned)),
            shapes: [self.shapes[1], self.shapes[0]],
        }
    }

    /// With what a key or a pose writes laid over them.
    pub fn with(
        mut self,
        reach: Option<&Reach>,
        hands: Option<&Form<HandShape, Hands>>,
    ) -> Result<Self, Refusal> {
        let Reach {
            hand_l,
            hand_r,
            foot_l,
            foot_r,
        } = reach.cloned().unwrap_or_default();
        for (limb, written) in [hand_l, hand_r, foot_l, foot_r].into_iter().enumerate() {
            self.goals[limb] = match written {
                None => self.goals[limb],
                Some(Form::Switch(true) | Form::Word(Held::Hold)) => Some(Goal::Hold),
                Some(Form::Object(target)) => Some(Goal::Mark(sound(target, limb)?)),
                Some(_) => None,
            };
        }
        if self.follows_opposite(0) && self.follows_opposite(1) {
            return Err(Refusal::invalid(
                "reach",
                "each hand has its mark on the other arm; give one a mark of its own",
            ));
        }
        for (shape, written) in self.shapes.iter_mut().zip(shapes_of(hands)) {
            *shape = written.or(*shape);
        }
        Ok(self)
    }

    /// Whether a limb's mark moves with the other of its pair, which must then be placed first.
    pub fn follows_opposite(&self, limb: usize) -> bool {
        matches!(self.goals[limb], Some(Goal::Mark(target)) if lies_on(&target, opposite(LIMBS[limb])))
    }
}

/// Whether a mark moves when the limb that ends in `end` is solved.
fn lies_on(target: &Target, end: usize) -> bool {
    matches!(target.on, Some(Anchor::Joint(joint)) if (end - 1..=end).contains(&joint))
}

fn sound(target: Target, limb: usize) -> Result<Target, Refusal> {
    let name = crate::joints::NAMES[LIMBS[limb]];
    let ways = [target.palm, target.fingers, target.elbow];
    let is_for_hands = target.with.is_some() || ways.iter().any(Option::is_some);
    let problem = if target.on.is_none() && target.at.is_none() {
        "needs \"at\", \"on\" or both"
    } else if lies_on(&target, LIMBS[limb]) {
        "lies on its own limb; use \"hold\", or another joint"
    } else if limb >= 2 && is_for_hands {
        "takes only \"at\" and \"on\"; turn the foot with set"
    } else {
        return Ok(target);
    };
    Err(Refusal::invalid(
        name,
        format!("the target of {name} {problem}"),
    ))
}
