//! The instants that the frames show. One instant may be seen in several views.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_render::frames::{Poses, Renderer};
use rigfarm_render::{Camera, Frame, Reference};
use rigfarm_shot::{BoneKeys, Edit, EditablePose, Movement, Pose};

use super::Spot;
use super::term::Term;
use crate::CheckError;
use crate::measure::sets::Compared;
use crate::session::Session;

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

/// One reference frame, and the camera that it was taken with.
pub(super) struct View {
    pub camera: Camera,
    /// The same enlarged, if the frame is antialiased.
    pub fine: Option<Camera>,
    pub reference: Reference,
}

/// One instant, ready to be posed with any edits.
pub(super) struct Moment<'a> {
    pub number: usize,
    pub renderer: &'a Renderer<'a>,
    pub rig: Arc<dyn EditablePose>,
    /// The same with its springs as the edits of the setup pose would swing them, if there are both.
    swung: Option<Arc<dyn EditablePose>>,
    pub views: Vec<View>,
    /// What the tracker found in its first view, if that was measured in this very pose.
    pub spots: Option<&'a [Spot]>,
}

/// Decodes and poses moments. Going forwards is cheap.
pub(super) struct Loader<'a> {
    timetable: &'a Timetable<'a>,
    unedited: Reel<'a>,
    swinging: Option<Reel<'a>>,
}

/// Plays one set after another.
#[derive(Default)]
struct Reel<'a> {
    /// What the springs feel.
    edits: Vec<Edit>,
    /// The poses of the set that was last asked for.
    playing: Option<(usize, Poses<'a>)>,
}

impl<'a> Timetable<'a> {
    pub fn new(session: &'a Session<'a>, sets: &'a [Compared<'a>]) -> Self {
        let mut instants = BTreeMap::<_, Vec<FrameId>>::new();
        for (at, set) in sets.iter().enumerate() {
            let files = set.frame_set.files;
            let playback = (
                set.frame_set.animation,
                files.fps.to_bits(),
                set.delay.to_bits(),
            );
            for (position, (index, _)) in files.frames.iter().enumerate() {
                instants
                    .entry((playback, *index))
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

    /// The edits among some terms that would make springs swing otherwise.
    pub fn swaying<'t>(&self, terms: impl IntoIterator<Item = &'t Term>) -> Vec<Edit> {
        let bones = &self.session.renderer.shot.scene().bones;
        let has_springs = bones.iter().any(|bone| bone.is_sprung);
        let constants = terms.into_iter().filter(|term| term.moment.is_none());
        let edits = constants.map(|term| term.edit);
        Vec::from_iter(edits.filter(|edit| has_springs && matches!(edit, Edit::Bone { .. })))
    }

    /// Its moments are to be posed with no edits, or with the `swaying` ones among others.
    pub fn loader(&'a self, swaying: Vec<Edit>) -> Loader<'a> {
        Loader {
            timetable: self,
            unedited: Reel::default(),
            swinging: (!swaying.is_empty()).then_some(Reel {
                edits: swaying,
                playing: None,
            }),
        }
    }
}

impl<'a> Loader<'a> {
    /// A late or early animation is posed at the time that the reference shows.
    pub fn load(&mut self, numbers: &[usize]) -> Result<Vec<Moment<'a>>, CheckError> {
        let Timetable {
            session,
            sets,
            entries,
        } = self.timetable;
        let mut frames = Vec::from_iter(
            numbers
                .iter()
                .flat_map(|&number| entries[number].frames.iter().copied()),
        );
        frames.sort_unstable();
        let mut references = Vec::new();
        for own in frames.chunk_by(|a, b| a.0 == b.0) {
            let positions = Vec::from_iter(own.iter().map(|frame| frame.1));
            references.extend(
                session
                    .references
                    .load_all(sets[own[0].0].frame_set.set, &positions)?,
            );
        }
        let view = |frame: &FrameId| {
            let set = &sets[frame.0];
            View {
                camera: set.frame_set.camera(set.framed.viewport),
                fine: set.fine,
                reference: references[frames.partition_point(|other| other < frame)].clone(),
            }
        };
        let mut moments = Vec::new();
        for &number in numbers {
            let (set, position) = entries[number].frames[0];
            let measured = sets[set]
                .frames
                .get(position)
                .filter(|_| sets[set].delay == 0.0);
            moments.push(Moment {
                spots: measured.map(|frame| &frame.spots[..]),
                number,
                renderer: &session.renderer,
                rig: self.unedited.hold(self.timetable, number)?,
                swung: self
                    .swinging
                    .as_mut()
                    .map(|reel| reel.hold(self.timetable, number))
                    .transpose()?,
                views: entries[number].frames.iter().map(view).collect(),
            });
        }
        Ok(moments)
    }
}

impl<'a> Reel<'a> {
    fn hold(
        &mut self,
        timetable: &Timetable<'a>,
        number: usize,
    ) -> Result<Arc<dyn EditablePose>, CheckError> {
        let entry = &timetable.entries[number];
        let set = timetable.set_of(number);
        let mut poses = match self.playing.take() {
            Some((at, poses)) if at == entry.frames[0].0 => poses,
            _ => timetable.session.poses(&set.frame_set, set.delay)?,
        };
        poses.swing_as_if(&self.edits);
        let pose = poses.at(entry.index).clone();
        let rig = poses
            .editable()
            .unwrap_or_else(|| Arc::new(Unchangeable(pose)));
        self.playing = Some((entry.frames[0].0, poses));
        Ok(rig)
    }
}

impl Moment<'_> {
    pub fn pose(&self, edits: &[Edit]) -> Pose {
        let mut pose = Pose::default();
        let swung = self.swung.as_ref().filter(|_| !edits.is_empty());
        swung.unwrap_or(&self.rig).pose(edits, &mut pose);
        pose
    }

    /// A frame for each view. A pose that cannot be drawn shows nothing.
    pub fn frames(&self, pose: &Pose) -> Vec<Frame> {
        self.views
            .iter()
            .map(|view| self.frame(pose, &view.camera))
            .collect()
    }

    pub fn frame(&self, pose: &Pose, camera: &Camera) -> Frame {
        let frame = self.renderer.frame(pose, camera).or_else(|_| {
            let mut finite = pose.clone();
            finite.leave_out_non_finite(self.renderer.shot.scene());
            self.renderer.frame(&finite, camera)
        });
        frame.unwrap_or_else(|_| {
            Frame::blank(camera.viewport.rect(), self.renderer.style.background)
        })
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
