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
    /// Whether other edits of a moment kick its springs, as keys do. If not, they carry them rigidly.
    pub kicks: bool,
}

/// Plays the animations forwards.
struct Playhead<'a> {
    timetable: &'a Timetable<'a>,
    /// What the springs feel.
    felt: Option<&'a Correction>,
    /// The last moment that was reached, and its animation's poses.
    reached: Option<(usize, Poses<'a>)>,
}

impl Correction {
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

    pub fn scene(&self) -> &'a Scene {
        self.session.renderer.shot.scene()
    }

    /// Some ascending moments, whose springs have swung as they would with a correction.
    pub fn moments(
        &'a self,
        numbers: &[usize],
        felt: &'a Correction,
    ) -> Result<Vec<Moment<'a>>, CheckError> {
        self.load(numbers, &mut self.playheads(felt))
    }

    /// The results of some work on each moment.
    pub fn each<T: Send>(
        &'a self,
        felt: &'a Correction,
        work: impl AsyncFn(&Moment<'_>, &Port) -> T + Sync,
    ) -> Result<Vec<T>, CheckError> {
        let area = |frame: &FrameId| self.sets[frame.0].framed.viewport.rect().area();
        let pixels = |entry: &Entry| entry.frames.iter().map(area).sum();
        let largest: usize = self.entries.iter().map(pixels).max().unwrap_or(1);
        let at_once = (PIXELS_AT_ONCE / largest).clamp(1, MOMENTS_AT_ONCE);
        let backend = self.session.renderer.backend;
        let mut playheads = self.playheads(felt);
        let mut results = Vec::new();
        for numbers in Vec::from_iter(0..self.entries.len()).chunks(at_once) {
            let moments = self.load(numbers, &mut playheads)?;
            results.extend(lockstep::run(backend, &moments, &work)?);
        }
        Ok(results)
    }

    /// One for the rig as it is, and another if its springs would swing otherwise.
    fn playheads(&'a self, felt: &'a Correction) -> Vec<Playhead<'a>> {
        let mut terms = felt.constants.iter().chain(felt.keys.iter().flatten());
        let sways = terms.any(|term| term.sways(self.scene()));
        let playhead = |felt| Playhead {
            timetable: self,
            felt,
            reached: None,
        };
        let mut playheads = vec![playhead(None)];
        playheads.extend(sways.then(|| playhead(Some(felt))));
        playheads
    }

    fn load(
        &'a self,
        numbers: &[usize],
        playheads: &mut [Playhead<'a>],
    ) -> Result<Vec<Moment<'a>>, CheckError> {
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
            let unedited = playheads[0].hold(number)?;
            moments.push(Moment {
                number,
                is_retimed: self.set_of(number).delay != 0.0,
                renderer: &self.session.renderer,
                rig: match playheads.get_mut(1) {
                    Some(swinging) => swinging.hold(number)?,
                    None => unedited.clone(),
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
    (set.frame_set.animation, fps.to_bits(), set.delay.to_bits())
}

impl Playhead<'_> {
    /// A late or early animation is posed at the time that the reference shows.
    fn hold(&mut self, number: usize) -> Result<Arc<dyn EditablePose>, CheckError> {
        let timetable = self.timetable;
        let set = timetable.set_of(number);
        let is_akin = |other: usize| playback(timetable.set_of(other)) == playback(set);
        let (last, mut poses) = match self.reached.take() {
            Some((last, poses)) if is_akin(last) => (Some(last), poses),
            _ => (None, timetable.session.poses(&set.frame_set, set.delay)?),
        };
        let mut keyable = None;
        if let Some(felt) = self.felt {
            let unplayed = (last.map_or(0, |last| last + 1)..=number).filter(|&at| is_akin(at));
            let mut from = last;
            for to in unplayed {
                let start = from.map_or(0, |from| timetable.entries[from].index + 1);
                let end = timetable.entries[to].index;
                for index in start..=end {
                    let along = (index + 1 - start) as f64 / (end + 1 - start) as f64;
                    poses.swing_as_if(&felt.between(from.unwrap_or(to), to, along));
                    if felt.kicks && to == number && index == end {
                        keyable = poses.next_editable();
                    }
                    poses.at(index);
                }
                from = Some(to);
            }
        }
        let pose = poses.at(timetable.entries[number].index).clone();
        let rig = keyable.or_else(|| poses.editable());
        self.reached = Some((number, poses));
        Ok(rig.unwrap_or_else(|| Arc::new(Unchangeable(pose))))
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
