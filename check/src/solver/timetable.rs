//! The instants that the frames show, and going through them. One instant may be seen in several views.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::frames::Poses;
use rigfarm_shot::{BoneKeys, Edit, EditablePose, Movement, Pose, Scene};

use super::moment::{Moment, View};
use super::term::Term;
use crate::CheckError;
use crate::lockstep::{self, Port};
use crate::measure::sets::Compared;
use crate::session::Session;

/// Moments that are worked on together: at most this many, and of about this many pixels.
const MOMENTS_AT_ONCE: usize = 512;
const PIXELS_AT_ONCE: usize = 1 << 25;

/// A compared frame: its set's index among the compared sets, and its position in that.
pub(crate) type FrameId = (usize, usize);

/// Where a moment's frames are.
pub(super) struct Entry {
    pub index: usize,
    /// At least one. All have the same animation, rate and delay.
    pub frames: Vec<FrameId>,
}

/// All the moments of a check, by animation and then by time. A moment's number is its place here.
pub(super) struct Timetable<'a> {
    pub session: &'a Session<'a>,
    pub sets: &'a [Compared<'a>],
    pub entries: Vec<Entry>,
}

/// The edits of a solution, in all moments.
#[derive(Clone, Default)]
pub(super) struct Correction {
    pub constants: Vec<Term>,
    /// By moment; empty while they are not known.
    pub keys: Vec<Vec<Term>>,
}

/// Plays the animations forwards. Given a correction, its springs feel that and its frames get their nudges.
struct Playhead<'a> {
    timetable: &'a Timetable<'a>,
    /// The last moment that was reached, its delay, and its animation's poses.
    reached: Option<(usize, f64, Poses<'a>)>,
}

impl Correction {
    /// Those of some terms that hold in all moments.
    pub fn of(terms: &[Term]) -> Self {
        let constants = terms.iter().filter(|term| term.moment.is_none());
        Self {
            constants: constants.cloned().collect(),
            keys: Vec::new(),
        }
    }

    pub fn keys_of(&self, moment: usize) -> &[Term] {
        self.keys.get(moment).map_or(&[], Vec::as_slice)
    }

    /// The edits at a share of the way from one moment to another, as straight keys would give them.
    fn between(&self, from: usize, to: usize, along: f64) -> Vec<Edit> {
        let shares = [(from, 1.0 - along), (to, along)].into_iter();
        let keys = shares.flat_map(|(moment, share)| {
            let keys = self.keys_of(moment).iter();
            keys.map(move |key| key.times(share).edit)
        });
        let constants = self.constants.iter().map(|term| term.edit);
        constants.chain(keys).collect()
    }
}

impl<'a> Timetable<'a> {
    pub fn new(session: &'a Session<'a>, sets: &'a [Compared<'a>]) -> Self {
        let mut instants = BTreeMap::<_, Vec<FrameId>>::new();
        for (at, set) in sets.iter().enumerate() {
            let files = set.frame_set.files;
            for (position, (index, _)) in files.frames.iter().enumerate() {
                instants
                    .entry((playback(set), *index))
                    .or_default()
                    .push((at, position));
            }
        }
        let entries = instants
            .into_iter()
            .map(|((_, index), frames)| Entry { index, frames });
        Self {
            session,
            sets,
            entries: entries.collect(),
        }
    }

    /// The first set that shows a moment.
    pub fn set_of(&self, moment: usize) -> &'a Compared<'a> {
        &self.sets[self.entries[moment].frames[0].0]
    }

    /// Whether two moments are of one animation.
    pub fn are_akin(&self, moment: usize, other: usize) -> bool {
        let animation = |moment: usize| self.set_of(moment).frame_set.animation;
        other < self.entries.len() && animation(other) == animation(moment)
    }

    /// All moments of each animation that has some moment `with` something.
    pub fn animations_with(&self, with: impl Fn(usize) -> bool) -> Vec<usize> {
        let all = Vec::from_iter(0..self.entries.len());
        let animations = all.chunk_by(|&a, &b| self.are_akin(a, b));
        let chosen = animations.filter(|moments| moments.iter().copied().any(&with));
        chosen.flatten().copied().collect()
    }

    pub fn scene(&self) -> &'a Scene {
        self.session.renderer.shot.scene()
    }

    /// Some ascending moments, whose springs have swung as they would with a correction.
    pub fn moments(
        &'a self,
        numbers: &[usize],
        felt: &Correction,
    ) -> Result<Vec<Moment<'a>>, CheckError> {
        self.load(numbers, &mut self.playheads(), felt)
    }

    /// The results of some work on each moment.
    pub fn each<T: Send>(
        &'a self,
        felt: &Correction,
        work: impl AsyncFn(&Moment<'_>, &Port) -> T + Sync,
    ) -> Result<Vec<T>, CheckError> {
        self.each_of(&Vec::from_iter(0..self.entries.len()), felt, work)
    }

    /// The same for some ascending moments.
    pub fn each_of<T: Send>(
        &'a self,
        numbers: &[usize],
        felt: &Correction,
        work: impl AsyncFn(&Moment<'_>, &Port) -> T + Sync,
    ) -> Result<Vec<T>, CheckError> {
        let area = |frame: &FrameId| self.sets[frame.0].framed.viewport.rect().area();
        let pixels = |entry: &Entry| entry.frames.iter().map(area).sum();
        let largest: usize = self.entries.iter().map(pixels).max().unwrap_or(1);
        let at_once = (PIXELS_AT_ONCE / largest).clamp(1, MOMENTS_AT_ONCE);
        let backend = self.session.renderer.backend;
        let mut playheads = self.playheads();
        let mut results = Vec::new();
        for numbers in numbers.chunks(at_once) {
            let moments = self.load(numbers, &mut playheads, felt)?;
            results.extend(lockstep::run(backend, &moments, &work)?);
        }
        Ok(results)
    }

    /// Gives some ascending moments new keys, one after another. The springs of each have felt all earlier keys, and
    /// edits kick them as keys do.
    pub fn rekeyed(
        &'a self,
        mut correction: Correction,
        numbers: &[usize],
        rekey: impl Fn(&Moment<'_>, &Correction) -> Result<Vec<Term>, CheckError>,
    ) -> Result<Correction, CheckError> {
        let mut playheads = self.playheads();
        let mut swinging = Playhead::new(self);
        for &number in numbers {
            let mut moment = self
                .load(&[number], &mut playheads, &Correction::default())?
                .remove(0);
            let poses = swinging.approach(number, Some(&correction))?;
            moment.rig = poses.next_editable().unwrap_or(moment.rig);
            correction.keys[number] = rekey(&moment, &correction)?;
            poses.swing_as_if(&correction.between(number, number, 1.0));
            poses.at(self.entries[number].index);
        }
        Ok(correction)
    }

    /// One for the rig as it is, and one for it with a correction.
    fn playheads(&'a self) -> [Playhead<'a>; 2] {
        [Playhead::new(self), Playhead::new(self)]
    }

    fn load(
        &'a self,
        numbers: &[usize],
        [plain, swinging]: &mut [Playhead<'a>; 2],
        felt: &Correction,
    ) -> Result<Vec<Moment<'a>>, CheckError> {
        let mut terms = felt.constants.iter().chain(felt.keys.iter().flatten());
        let differs = terms.any(|term| term.sways(self.scene()))
            || self.sets.iter().any(|set| !set.delay.nudged.is_empty());
        let frames = numbers.iter().flat_map(|&at| &self.entries[at].frames);
        let mut frames = Vec::from_iter(frames.copied());
        frames.sort_unstable();
        let mut references = Vec::new();
        for own in frames.chunk_by(|a, b| a.0 == b.0) {
            let set = self.sets[own[0].0].frame_set.set;
            let positions = Vec::from_iter(own.iter().map(|frame| frame.1));
            references.extend(self.session.references.load_all(set, &positions)?);
        }
        let view = |frame: &FrameId| {
            let set = &self.sets[frame.0];
            View {
                camera: set.frame_set.camera(set.framed.viewport),
                fine: set.fine,
                reference: references[frames.partition_point(|other| other < frame)].clone(),
            }
        };
        let mut moments = Vec::new();
        for &number in numbers {
            let frames = &self.entries[number].frames;
            let unedited = plain.hold(number, None)?;
            moments.push(Moment {
                number,
                is_retimed: self.set_of(number).delay.seconds != 0.0,
                renderer: &self.session.renderer,
                rig: match differs {
                    true => swinging.hold(number, Some(felt))?,
                    false => unedited.clone(),
                },
                unedited,
                views: frames.iter().map(view).collect(),
            });
        }
        Ok(moments)
    }
}

/// What sets that show the same instants have in common.
fn playback(set: &Compared<'_>) -> (Option<usize>, u64, u64) {
    let fps = set.frame_set.files.fps;
    (
        set.frame_set.animation,
        fps.to_bits(),
        set.delay.seconds.to_bits(),
    )
}

impl<'a> Playhead<'a> {
    fn new(timetable: &'a Timetable<'a>) -> Self {
        Self {
            timetable,
            reached: None,
        }
    }

    fn hold(
        &mut self,
        number: usize,
        felt: Option<&Correction>,
    ) -> Result<Arc<dyn EditablePose>, CheckError> {
        let index = self.timetable.entries[number].index;
        let poses = self.approach(number, felt)?;
        let pose = poses.at(index).clone();
        Ok(poses
            .editable()
            .unwrap_or_else(|| Arc::new(Unchangeable(pose))))
    }

    /// Plays all that a moment's springs must feel first. Its caller plays the moment's own frame. A late or early
    /// animation is posed at the time that the reference shows.
    fn approach(
        &mut self,
        number: usize,
        felt: Option<&Correction>,
    ) -> Result<&mut Poses<'a>, CheckError> {
        let timetable = self.timetable;
        let set = timetable.set_of(number);
        let plays_alike = |other: usize| playback(timetable.set_of(other)) == playback(set);
        let own_index = timetable.entries[number].index;
        let delay = felt
            .and(set.delay.nudged.get(&own_index))
            .map_or(set.delay.seconds, |&delay| delay);
        let (mut from, mut poses) = match self.reached.take() {
            Some((last, own, poses)) if plays_alike(last) && own == delay => (Some(last), poses),
            _ => (None, timetable.session.poses(&set.frame_set, delay)?),
        };
        if let Some(felt) = felt {
            for to in (from.map_or(0, |last| last + 1)..=number).filter(|&at| plays_alike(at)) {
                let start = from.map_or(0, |from| timetable.entries[from].index + 1);
                let end = timetable.entries[to].index;
                for index in start..=end {
                    let along = (index + 1 - start) as f64 / (end + 1 - start) as f64;
                    poses.swing_as_if(&felt.between(from.unwrap_or(to), to, along));
                    if index < own_index {
                        poses.at(index);
                    }
                }
                from = Some(to);
            }
        }
        Ok(&mut self.reached.insert((number, delay, poses)).2)
    }
}

/// A frame of a source that is not a rig.
struct Unchangeable(Pose);

impl EditablePose for Unchangeable {
    fn pose(&self, _: &[Edit], pose: &mut Pose) {
        pose.clone_from(&self.0);
    }

    fn keys(&self, _: usize, _: &Movement) -> BoneKeys {
        BoneKeys::default()
    }
}
