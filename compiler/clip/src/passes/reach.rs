//! Bringing hands and feet to their targets.
//!
//! Between two keys that both have one, the limb is solved in every frame, so it stays on a mark that moves. Between a
//! key with a target and one without, it moves as between any two poses.

use glam::{DQuat, DVec3};

use super::arm::{Arm, Grasp};
use super::feet::Holds;
use super::leg::Stance;
use crate::cues::{CueTrack, Goal, LIMBS};
use crate::joints::{HEAD, NAMES, Side};
use crate::landmarks::{LANDMARKS, Landmarks};
use crate::library::Library;
use crate::pose::{Pose, move_toward, turn_toward};
use crate::report::Finding;
use crate::skeleton::{Skeleton, World};
use crate::spec::{Anchor, Contact, Direction, Target, Vector};

/// Metres from its mark at which a hand or a foot has missed.
const MISS_METRES: f64 = 0.02;

/// Solves the targets of one body.
#[derive(Clone, Copy)]
pub struct Reacher<'a> {
    pub skeleton: &'a Skeleton,
    pub landmarks: &'a Landmarks,
    pub library: &'a Library,
}

/// One limb's targets, key by key, with every hold turned into a place.
pub struct Course<'a> {
    track: &'a CueTrack,
    limb: usize,
    targets: Vec<Option<Target>>,
}

impl Course<'_> {
    fn side(&self) -> Side {
        Side::BOTH[self.limb % 2]
    }

    /// The two keys with targets that a frame lies between, its share of the way, and how much the targets count.
    fn at(&self, frame: usize) -> Option<([usize; 2], f64, f64)> {
        let (from, to, share) = self.track.timing.between(LIMBS[self.limb], frame);
        match (self.targets[from], self.targets[to]) {
            (Some(_), Some(_)) => Some(([from, to], share, 1.0)),
            (Some(_), None) => Some(([from; 2], 0.0, 1.0 - share)),
            (None, Some(_)) => Some(([to; 2], 0.0, share)),
            (None, None) => None,
        }
    }
}

impl<'a> Reacher<'a> {
    /// Holds each foot on its targets.
    pub fn feet<'t>(
        &self,
        frames: &[Pose],
        tracks: &'t [CueTrack],
        holds: &mut Holds,
    ) -> Vec<Course<'t>> {
        let limbs = tracks
            .iter()
            .flat_map(|track| [2, 3].map(|limb| (track, limb)));
        let courses =
            Vec::from_iter(limbs.filter_map(|(track, limb)| self.course(frames, track, limb)));
        for course in &courses {
            let side = course.side();
            for (frame, (pose, hold)) in frames.iter().zip(holds.iter_mut()).enumerate() {
                let Some((keys, share, weight)) = course.at(frame) else {
                    continue;
                };
                let world = self.skeleton.world(pose);
                let hold = hold[side as usize].get_or_insert(Stance::of(pose, &world, side));
                let [from, to] = keys.map(|key| self.grasp(&world, course, key).mark);
                hold.ankle = move_toward(hold.ankle, move_toward(from, to, share), weight);
            }
        }
        courses
    }

    /// Puts each hand on its targets.
    pub fn hands<'t>(&self, frames: &mut [Pose], tracks: &'t [CueTrack]) -> Vec<Course<'t>> {
        let mut courses = Vec::new();
        for track in tracks {
            let follows = track.cues.iter().any(|cues| cues.follows_opposite(0));
            let order = if follows { [1, 0] } else { [0, 1] };
            for limb in order {
                let course = self.course(frames, track, limb);
                course.iter().for_each(|course| self.follow(frames, course));
                courses.extend(course);
            }
        }
        courses
    }

    /// The worst miss at any key, in metres, with a warning if it is large. `None` without targets.
    pub fn miss(
        &self,
        frames: &[Pose],
        courses: &[Course<'_>],
        notes: &mut Vec<Finding>,
    ) -> Option<f64> {
        let mut misses = Vec::new();
        for course in courses {
            let end = LIMBS[course.limb];
            for key in (0..course.targets.len()).filter(|&key| course.targets[key].is_some()) {
                let frame = course.track.timing.frame_of(key, end);
                let Some((keys, share, 1.0)) = course.at(frame) else {
                    continue;
                };
                let world = self.skeleton.world(&frames[frame]);
                let [from, to] = keys.map(|key| self.grasp(&world, course, key));
                let contact = world.rotations[end] * move_toward(from.contact, to.contact, share);
                let mark = move_toward(from.mark, to.mark, share);
                misses.push(((world.positions[end] + contact).distance(mark), end, frame));
            }
        }
        let (metres, end, frame) = misses.into_iter().max_by(|a, b| a.0.total_cmp(&b.0))?;
        notes.extend((metres > MISS_METRES).then(|| {
            let what = format!("{} is {:.0} cm from its target (f{frame})", NAMES[end], 100.0 * metres);
            let advice = "it is out of reach, or too near the limb's root; move the target, or turn the body";
            Finding::warn("misses-target", format!("{what} — {advice}"))
        }));
        Some(metres)
    }

    /// `None` if no key has a target for the limb.
    fn course<'t>(&self, frames: &[Pose], track: &'t CueTrack, limb: usize) -> Option<Course<'t>> {
        let end = LIMBS[limb];
        let mut course = Course {
            track,
            limb,
            targets: Vec::new(),
        };
        let world_at = |key: usize| {
            self.skeleton
                .world(&frames[track.timing.frame_of(key, end)])
        };
        for (key, cues) in track.cues.iter().enumerate() {
            let before = key
                .checked_sub(1)
                .filter(|&before| course.targets[before].is_some());
            let target = cues.goals[limb].map(|goal| match (goal, before) {
                (Goal::Mark(target), _) => target,
                (Goal::Hold, Some(before)) => fixed(self.grasp(&world_at(before), &course, before)),
                (Goal::Hold, None) => fixed(self.as_it_is(&world_at(key), limb)),
            });
            course.targets.push(target);
        }
        course.targets.iter().any(Option::is_some).then_some(course)
    }

    fn as_it_is(&self, world: &World, limb: usize) -> Grasp {
        let end = LIMBS[limb];
        let palm = self.landmarks.palms.get(limb);
        Grasp {
            mark: world.positions[end],
            contact: DVec3::ZERO,
            palm: palm.map(|palm| world.rotations[end] * palm.facing),
            fingers: palm.map(|palm| world.rotations[end] * palm.fingers),
        }
    }

    /// One key's target, in one frame.
    fn grasp(&self, world: &World, course: &Course<'_>, key: usize) -> Grasp {
        let target = course.targets[key].unwrap_or_default();
        let is_skin = matches!(target.on, Some(Anchor::Skin(_)));
        let by_palm = target.with.map_or(is_skin, |with| with == Contact::Palm);
        let contact_of = |limb: usize| match self.landmarks.palms.get(limb) {
            Some(palm) if by_palm => palm.centre,
            _ => DVec3::ZERO,
        };
        let turn = self.turn_of(world, &target);
        let mut inward = None;
        let origin = match target.on {
            None => DVec3::ZERO,
            Some(Anchor::Joint(joint)) => {
                let other = LIMBS.iter().position(|&end| end == joint);
                world.positions[joint]
                    + world.rotations[joint] * other.map_or(DVec3::ZERO, contact_of)
            }
            Some(Anchor::Skin(place)) => {
                inward = Some(-LANDMARKS[place].outward.normalize()).filter(|_| by_palm);
                world.positions[LANDMARKS[place].joint] + turn * self.landmarks.spots[place]
            }
        };
        Grasp {
            mark: origin + turn * target.at.map_or(DVec3::ZERO, |at| at.0),
            contact: contact_of(course.limb),
            palm: target
                .palm
                .map(|way| way.0)
                .or(inward)
                .map(|way| turn * way),
            fingers: target.fingers.map(|way| turn * way.0),
        }
    }

    /// What a target's vectors turn with.
    fn turn_of(&self, world: &World, target: &Target) -> DQuat {
        match target.on {
            Some(Anchor::Joint(joint @ ..=HEAD)) => self.skeleton.turn_from_rest(world, joint),
            Some(Anchor::Skin(place)) => {
                self.skeleton.turn_from_rest(world, LANDMARKS[place].joint)
            }
            _ => DQuat::IDENTITY,
        }
    }

    fn follow(&self, frames: &mut [Pose], course: &Course<'_>) {
        let side = course.side();
        let arm = Arm {
            skeleton: self.skeleton,
            library: self.library,
            palm: self.landmarks.palms[side as usize],
            side,
        };
        let solutions = self.solve_keys(frames, course, &arm);
        let rest = &self.library.rest;
        for (frame, pose) in frames.iter_mut().enumerate() {
            let Some((keys, share, weight)) = course.at(frame) else {
                continue;
            };
            let [Some(from), Some(to)] = keys.map(|key| solutions[key].as_ref()) else {
                continue;
            };
            let keyed = from.pose.blended(&to.pose, share, rest);
            for joint in side.arm().into_iter().skip(1) {
                pose.rotations[joint] = pose.joint_toward(&keyed, joint, weight, rest);
            }
            if weight < 1.0 {
                continue;
            }
            let world = self.skeleton.world(pose);
            let [first, second] = keys.map(|key| self.grasp(&world, course, key));
            let turned = |key: usize, solution: &Solution| {
                Some(self.turn_of(&world, &course.targets[key]?) * solution.hand?)
            };
            let hand = turned(keys[0], from).zip(turned(keys[1], to));
            arm.keep_to(
                pose,
                move_toward(first.mark, second.mark, share),
                move_toward(first.contact, second.contact, share),
                hand.map(|(from, to)| turn_toward(from, to, share)),
            );
        }
    }

    /// The elbow and the forearm's roll are chosen at the keys alone, since a choice in each frame could jump.
    fn solve_keys(
        &self,
        frames: &[Pose],
        course: &Course<'_>,
        arm: &Arm<'_>,
    ) -> Vec<Option<Solution>> {
        let end = LIMBS[course.limb];
        let mut solutions = Vec::<Option<Solution>>::new();
        for (key, target) in course.targets.iter().enumerate() {
            let before = solutions.last().and_then(Option::as_ref);
            let solution = target.map(|target| {
                let posed = &frames[course.track.timing.frame_of(key, end)];
                let world = self.skeleton.world(posed);
                let turn = self.turn_of(&world, &target);
                let grasp = self.grasp(&world, course, key);
                let asked = target.elbow.map(|way| turn * way.0);
                let pose = arm.solve(posed, &grasp, asked, before.map(|one| &one.pose));
                let is_turned = grasp.palm.or(grasp.fingers).is_some();
                Solution {
                    hand: is_turned.then(|| turn.conjugate() * pose.world_rotation(end)),
                    pose,
                }
            });
            solutions.push(solution);
        }
        solutions
    }
}

/// An arm on its target, at one key.
struct Solution {
    pose: Pose,
    /// The hand's rotation in the target's space, if the target turns it.
    hand: Option<DQuat>,
}

/// A target that stays put, whatever the body does.
fn fixed(grasp: Grasp) -> Target {
    let with = match grasp.contact {
        DVec3::ZERO => Contact::Wrist,
        _ => Contact::Palm,
    };
    Target {
        on: None,
        at: Some(Vector(grasp.mark)),
        with: Some(with),
        palm: grasp.palm.map(Direction),
        fingers: grasp.fingers.map(Direction),
        elbow: None,
    }
}
