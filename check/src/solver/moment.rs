//! One instant, ready to be posed with any edits.

use std::sync::Arc;

use rigfarm_render::frames::Renderer;
use rigfarm_render::{Camera, Frame, Reference};
use rigfarm_shot::{Edit, EditablePose, Pose};

/// One reference frame, and the camera that it was taken with.
pub(super) struct View {
    pub camera: Camera,
    /// The same enlarged, if the frame is antialiased.
    pub fine: Option<Camera>,
    pub reference: Reference,
}

pub(super) struct Moment<'a> {
    pub number: usize,
    /// It is posed earlier or later than the candidate shows it.
    pub is_retimed: bool,
    pub renderer: &'a Renderer<'a>,
    /// With its springs as the edits that were known when it was loaded would swing them.
    pub rig: Arc<dyn EditablePose>,
    /// With its springs as they are.
    pub unedited: Arc<dyn EditablePose>,
    pub views: Vec<View>,
}

pub(super) fn posed(rig: &dyn EditablePose, edits: &[Edit]) -> Pose {
    let mut pose = Pose::default();
    rig.pose(edits, &mut pose);
    pose
}

impl Moment<'_> {
    pub fn pose(&self, edits: &[Edit]) -> Pose {
        posed(&*self.rig, edits)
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
