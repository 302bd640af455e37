//! Two-bone inverse kinematics for an arm, within the library's ranges.

use glam::{DQuat, DVec3};

use crate::joints::{SPINE_03, Side};
use crate::landmarks::Palm;
use crate::library::Library;
use crate::pose::{Pose, degrees_between, roll_of};
use crate::range::RANGE_WARN;
use crate::skeleton::Skeleton;

/// The least flexion that a solved elbow has, in degrees: it never locks or bends backwards.
const STRAIGHTEST_ELBOW: f64 = 2.0;
/// Degrees past its envelope that a wrist is bent at most: short of a warning.
const GIVE: f64 = RANGE_WARN - 2.0;
/// Rounds of placing the wrist and turning the hand. A palm's place depends on both, and settles to under 1 mm.
const ROUNDS: usize = 8;
/// Places round its circle that an elbow is tried at.
const SWIVELS: u32 = 72;
/// What a degree costs when an elbow is chosen, beside one outside a range: of the hand from its way, of the elbow
/// from the way asked for, and of the elbow from where it would hang.
const ASKEW_COST: f64 = 0.3;
const ASKED_COST: f64 = 0.25;
const HANGING_COST: f64 = 0.08;
/// The same for a degree that a joint turns from the key before.
const CHANGE_COST: f64 = 0.2;
/// The same for a metre between the hand and its mark.
const MISS_COST: f64 = 1000.0;
/// Where a left elbow hangs, in the character's space: out, down and a little back.
const HANGING: DVec3 = DVec3::new(0.45, -0.85, -0.25);

/// Where a hand should be, in the character's space.
#[derive(Clone, Copy, Debug)]
pub struct Grasp {
    pub mark: DVec3,
    /// The point of the hand that goes there, in the hand's axes.
    pub contact: DVec3,
    pub palm: Option<DVec3>,
    pub fingers: Option<DVec3>,
}

/// Solves one arm of one body.
#[derive(Clone, Copy)]
pub struct Arm<'a> {
    pub skeleton: &'a Skeleton,
    pub library: &'a Library,
    pub palm: Palm,
    pub side: Side,
}

impl Arm<'_> {
    /// The arm on its mark, with the elbow where that strains it least. `asked` is the author's way for the elbow, and
    /// `before` the pose of the key before, if that had a target too.
    pub fn solve(
        &self,
        pose: &Pose,
        grasp: &Grasp,
        asked: Option<DVec3>,
        before: Option<&Pose>,
    ) -> Pose {
        let [_, upper, lower, hand] = self.side.arm();
        let world = self.skeleton.world(pose);
        let axis = (grasp.mark - world.positions[upper]).normalize_or(DVec3::Z);
        let outward = DVec3::new([1.0, -1.0][self.side as usize], 1.0, 1.0);
        let hanging = self.skeleton.turn_from_rest(&world, SPINE_03) * (HANGING * outward);
        let (wish, price) = asked.map_or((hanging, HANGING_COST), |way| (way, ASKED_COST));
        let first = wish.reject_from_normalized(axis);
        let first = first.normalize_or(axis.any_orthonormal_vector());
        let rated = |step: u32| {
            let swivel = 360.0 * f64::from(step) / f64::from(SWIVELS);
            let elbow = DQuat::from_axis_angle(axis, swivel.to_radians()) * first;
            let mut tried = pose.clone();
            self.reach(&mut tried, grasp, elbow);
            let strain = [upper, lower, hand].map(|joint| self.strain(&tried, joint));
            let turned = tried.world_rotation(hand);
            let change = |before: &Pose| {
                let turn =
                    |joint: usize| degrees_between(before.rotations[joint], tried.rotations[joint]);
                turn(upper) + turn(lower) + turn(hand)
            };
            let cost = strain.iter().sum::<f64>()
                + ASKEW_COST * degrees_between(turned, self.wanted(turned, grasp))
                + MISS_COST * self.miss(&tried, grasp)
                + CHANGE_COST * before.map_or(0.0, change)
                + price * swivel.min(360.0 - swivel);
            (cost, tried)
        };
        let best = (0..SWIVELS).map(rated).min_by(|a, b| a.0.total_cmp(&b.0));
        best.map_or_else(|| pose.clone(), |(_, solved)| solved)
    }

    /// Brings an arm that is nearly on a mark onto it. Its elbow keeps its way, and its forearm its roll.
    pub fn keep_to(&self, pose: &mut Pose, mark: DVec3, contact: DVec3, turned: Option<DQuat>) {
        let [_, upper, lower, hand] = self.side.arm();
        let at = self.skeleton.world(pose).positions;
        let axis = (at[hand] - at[upper]).normalize_or(DVec3::Z);
        let elbow = (at[lower] - at[upper]).reject_from_normalized(axis);
        self.settle(pose, mark, contact, elbow, |pose| {
            turned
                .iter()
                .for_each(|&wanted| self.bend_wrist(pose, wanted));
        });
    }

    /// Degrees by which a joint is out of range, by either measure.
    fn strain(&self, pose: &Pose, joint: usize) -> f64 {
        let hinge = self.library.hinges.of(joint);
        let rolled = hinge.map_or(0.0, |hinge| {
            hinge.excess_of_roll(pose, &self.library.rest, joint)
        });
        self.library.excess(pose, joint).max(rolled)
    }

    /// Metres from the hand to its mark.
    fn miss(&self, pose: &Pose, grasp: &Grasp) -> f64 {
        let hand = self.side.arm()[3];
        let world = self.skeleton.world(pose);
        (world.positions[hand] + world.rotations[hand] * grasp.contact).distance(grasp.mark)
    }

    fn reach(&self, pose: &mut Pose, grasp: &Grasp, elbow: DVec3) {
        self.settle(pose, grasp.mark, grasp.contact, elbow, |pose| {
            if grasp.palm.or(grasp.fingers).is_some() {
                self.turn_hand(pose, grasp);
            }
        });
    }

    /// Puts a point of the hand on a mark, or as near as the arm reaches and the elbow bends.
    fn settle(
        &self,
        pose: &mut Pose,
        mark: DVec3,
        contact: DVec3,
        elbow: DVec3,
        turn: impl Fn(&mut Pose),
    ) {
        let [_, _, lower, hand] = self.side.arm();
        let roll = pose.untwist(&self.library.rest, lower);
        let mut lever = DVec3::ZERO;
        for round in 0..ROUNDS {
            self.place_wrist(pose, mark - lever, elbow);
            pose.rotations[lower] *= roll;
            turn(pose);
            // Going only part of the way keeps a tightly folded arm from swinging about its answer.
            let share = if round == 0 { 1.0 } else { 0.7 };
            lever = lever.lerp(pose.world_rotation(hand) * contact, share);
        }
    }

    /// Leaves the upper arm and the forearm without any roll.
    fn place_wrist(&self, pose: &mut Pose, wrist: DVec3, elbow: DVec3) {
        let [_, upper, lower, hand] = self.side.arm();
        let at = self.skeleton.world(pose).positions;
        let a = at[upper].distance(at[lower]);
        let b = at[lower].distance(at[hand]);
        let span =
            |flexion: f64| (a * a + b * b + 2.0 * a * b * libm::cos(flexion.to_radians())).sqrt();
        let usual = self
            .library
            .hinges
            .of(lower)
            .map_or(0.0, |hinge| hinge.flexion());
        let tightest = (usual + 2.0 * RANGE_WARN).min(170.0);
        let (axis, distance) = (wrist - at[upper]).normalize_and_length();
        let distance = distance.clamp(span(tightest), span(STRAIGHTEST_ELBOW));
        let along = (a * a - b * b + distance * distance) / (2.0 * distance);
        let aside = elbow.reject_from_normalized(axis);
        let aside = aside.normalize_or(axis.any_orthonormal_vector());
        let to_elbow = axis * along + aside * (a * a - along * along).max(0.0).sqrt();
        self.point(pose, upper, to_elbow);
        self.point(pose, lower, axis * distance - to_elbow);
    }

    /// Swings a bone from rest, by the shortest way, until the next joint lies in a direction.
    fn point(&self, pose: &mut Pose, joint: usize, way: DVec3) {
        pose.rotations[joint] = self.library.rest.rotations[joint];
        let world = self.skeleton.world(pose);
        let own = (world.positions[joint + 1] - world.positions[joint]).normalize();
        let swing = DQuat::from_rotation_arc(own, way.normalize_or(own));
        pose.set_world_rotation(joint, swing * world.rotations[joint]);
    }

    /// The hand's rotation that the grasp asks for. What it leaves open stays as near `present` as it can.
    fn wanted(&self, present: DQuat, grasp: &Grasp) -> DQuat {
        let arc = |own: DVec3, way: DVec3| {
            DQuat::from_rotation_arc((present * own).normalize(), way) * present
        };
        match (grasp.fingers, grasp.palm) {
            (Some(fingers), Some(facing)) => self.palm.turned_to(fingers, facing),
            (Some(fingers), None) => arc(self.palm.fingers, fingers),
            (None, Some(facing)) => self.palm.turned_to(present * self.palm.fingers, facing),
            (None, None) => present,
        }
    }

    /// The forearm takes the roll, as far as its range goes, and the wrist what it can of the rest.
    fn turn_hand(&self, pose: &mut Pose, grasp: &Grasp) {
        let [_, _, lower, hand] = self.side.arm();
        let rest = &self.library.rest;
        pose.rotations[hand] = rest.rotations[hand];
        let wanted = self.wanted(pose.world_rotation(hand), grasp);
        pose.untwist(rest, lower);
        let unrolled = pose.rotations[lower];
        let needed =
            pose.world_rotation(lower).conjugate() * wanted * rest.rotations[hand].conjugate();
        let roll = roll_of(needed);
        let roll = if roll.w < 0.0 { -roll } else { roll };
        let allowed = self.strain(pose, lower).max(GIVE);
        // Halving finds the largest share of the roll that is in range, to a third of a degree.
        let mut share = 1.0;
        let mut step = 1.0;
        for _ in 0..10 {
            pose.rotations[lower] = unrolled * DQuat::IDENTITY.slerp(roll, share);
            let is_in_range = self.strain(pose, lower) <= allowed;
            if is_in_range && share == 1.0 {
                break;
            }
            step /= 2.0;
            share += if is_in_range { step } else { -step };
        }
        self.bend_wrist(pose, wanted);
    }

    /// Turns the hand towards a rotation in the character's space, as far as the wrist's ranges go.
    fn bend_wrist(&self, pose: &mut Pose, wanted: DQuat) {
        let hand = self.side.arm()[3];
        let rest = &self.library.rest;
        pose.set_world_rotation(hand, wanted);
        let angles = pose.deflection(rest, hand);
        let limited = [0, 1, 2].map(|axis| {
            let [low, high] = self.library.ranges[hand][axis].envelope;
            angles[axis].clamp(low - GIVE, high + GIVE).to_radians()
        });
        pose.rotations[hand] = rest.rotations[hand] * DQuat::from_scaled_axis(limited.into());
    }
}
