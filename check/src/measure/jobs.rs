//! Posing the frames of one set, in order, for measuring.

use std::sync::Arc;

use rigfarm_render::frames::{Poses, Renderer};
use rigfarm_render::{Camera, Frame, Rect, Reference};

use super::FrameJob;
use crate::CheckError;
use crate::session::{FrameSet, Session};

pub(crate) struct JobMaker<'a> {
    session: &'a Session<'a>,
    camera: Camera,
    /// The same enlarged, if the references are antialiased.
    fine: Option<Camera>,
    poses: Poses<'a>,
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
    ) -> Result<Self, CheckError> {
        let retextured = session.options.texture_from.as_ref().map(|shot| {
            let renderer = Renderer::new(session.renderer.backend, shot, session.renderer.style);
            Poses::new(shot, frame_set.animation, frame_set.files.fps, 0.0)
                .map(|poses| (renderer, poses))
        });
        Ok(Self {
            session,
            camera,
            fine,
            poses: session.poses(frame_set, 0.0)?,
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
        let frame = self
            .session
            .renderer
            .frame(pose, camera)
            .map_err(|error| error.in_frame(name, index))?;
        let retextured = self
            .retextured
            .as_mut()
            .filter(|_| label.is_none())
            .map(|(renderer, poses)| renderer.frame(poses.at(index), camera));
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
            pose: Arc::new(pose.clone()),
            camera: *camera,
            guide: None,
            wrong_looks: Vec::new(),
            frame,
            reference,
            label,
            allowed_drift: self.scale * self.session.options.thresholds.max_drift,
            is_lossy: self.is_lossy,
        })
    }
}
