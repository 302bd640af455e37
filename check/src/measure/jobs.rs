//! Posing the frames of one set, in order, for measuring.

use rigfarm_render::frames::{Poses, Renderer};
use rigfarm_render::{Camera, Frame, Rect, Reference};

use super::FrameJob;
use crate::CheckError;
use crate::session::{FrameSet, Session};
use crate::track::{Hints, Trust};

pub(crate) struct JobMaker<'a> {
    session: &'a Session<'a>,
    camera: Camera,
    /// The same enlarged, if the references are antialiased.
    fine: Option<Camera>,
    poses: Poses<'a>,
    /// The poses that a known delay says the reference shows.
    delayed: Option<Poses<'a>>,
    retextured: Option<(Renderer<'a>, Poses<'a>)>,
    last: Option<(usize, Frame, Reference)>,
    is_lossy: bool,
    /// Pixels of its frames for each of the set's own: under 1 for a sheet's tiles.
    pub scale: f64,
}

impl<'a> JobMaker<'a> {
    pub fn new(
        session: &'a Session<'a>,
        frame_set: &FrameSet<'_>,
        camera: Camera,
        fine: Option<Camera>,
        delay: f64,
    ) -> Result<Self, CheckError> {
        let retextured = session.options.texture_from.as_ref().map(|shot| {
            let renderer = Renderer::new(session.renderer.backend, shot, session.renderer.style);
            Poses::new(shot, frame_set.animation, frame_set.files.fps, 0.0)
                .map(|poses| (renderer, poses))
        });
        let delayed = (delay != 0.0)
            .then(|| session.poses(frame_set, delay))
            .transpose()?;
        Ok(Self {
            session,
            camera,
            fine,
            poses: session.poses(frame_set, 0.0)?,
            delayed,
            retextured: retextured.transpose()?,
            last: None,
            is_lossy: frame_set.files.lossy,
            scale: 1.0,
        })
    }

    /// Indices must ascend.
    pub fn job(
        &mut self,
        index: usize,
        file: String,
        reference: Reference,
        label: Option<Rect>,
    ) -> Result<FrameJob, CheckError> {
        let camera = &self.camera;
        let name = self.poses.name();
        let pose = self.poses.at(index);
        let projection = camera.projection();
        let frame = self
            .session
            .renderer
            .frame(pose, camera)
            .map_err(|error| error.in_frame(name, index))?;
        crate::limits::admit(self.session.renderer.shot, &frame)?;
        let bones = Vec::from_iter(pose.bones.iter().map(|bone| projection.after(bone)));
        let scene = self.session.renderer.shot.scene();
        let hints = self
            .delayed
            .as_mut()
            .map_or_else(Hints::default, |delayed| {
                Hints::between(scene, pose, delayed.at(index), camera, Trust::Guess)
            });
        let retextured = self
            .retextured
            .as_mut()
            .filter(|_| label.is_none())
            .map(|(renderer, poses)| renderer.frame(poses.at(index), camera));
        let mut listed: Vec<usize> = pose.draws.iter().map(|draw| draw.part).collect();
        listed.sort_unstable();
        listed.dedup();
        let previous = self
            .last
            .replace((index, frame.clone(), reference.clone()))
            .filter(|last| last.0 + 1 == index);
        Ok(FrameJob {
            index,
            file,
            fine: self
                .fine
                .and_then(|fine| self.session.renderer.frame(pose, &fine).ok()),
            previous: previous.map(|(_, frame, reference)| (frame, reference)),
            retextured: retextured.transpose()?,
            hints,
            is_late: self.delayed.is_some(),
            frame,
            reference,
            bones,
            listed,
            label,
            allowed_drift: self.scale * self.session.options.thresholds.max_drift,
            is_lossy: self.is_lossy,
        })
    }
}
