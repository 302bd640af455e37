//! The loaded skeleton, and the few ways in which rules pose it.

use std::cell::OnceCell;
use std::sync::Arc;

use rigfarm_runtime::{Physics, Rig, RuntimeError, Skeleton, SkinSet};
use rigfarm_spine::{
    Animation, AnimationId, AttachmentId, AttachmentKind, BoneId, ConstraintId, ConstraintKind,
    Curve, Mesh, SkeletonData, SliderValue, Span, Timeline,
};

pub(crate) struct Loaded {
    rig: Arc<Rig>,
    without_sliders: OnceCell<Arc<Rig>>,
}

impl Loaded {
    pub fn new(data: SkeletonData) -> Result<Self, RuntimeError> {
        Ok(Self {
            rig: Rig::new(data)?,
            without_sliders: OnceCell::new(),
        })
    }

    pub fn data(&self) -> &SkeletonData {
        self.rig.data()
    }

    /// The setup pose, with a skin set or none.
    pub fn poser(&self, skin: Option<&str>) -> Poser {
        Poser::new(&self.rig, skin)
    }

    /// As [`Self::poser`] with sliders off, so that a slot shows what the one animation played gives it.
    pub fn poser_without_sliders(&self, skin: Option<&str>) -> Poser {
        let rig = self.without_sliders.get_or_init(|| {
            let mut data = self.data().clone();
            data.constraints
                .iter_mut()
                .for_each(|at| at.runs &= !matches!(at.kind, ConstraintKind::Slider(_)));
            Rig::new(data).unwrap_or_else(|_| Arc::clone(&self.rig))
        });
        Poser::new(rig, skin)
    }

    /// A copy in which a slider is freed from its bone, with a new animation whose time is that slider's time.
    pub fn scrubbing(&self, id: ConstraintId) -> Option<(Self, AnimationId)> {
        let mut data = self.data().clone();
        data.constraints[id].skin_required = false;
        let ConstraintKind::Slider(slider) = &mut data.constraints[id].kind else {
            return None;
        };
        slider.driver = None;
        slider.looping = false;
        if slider.mix == 0.0 {
            slider.mix = 1.0;
        }
        let times = vec![0.0, self.rig.duration(slider.animation) + 1.0];
        let curve = Curve {
            channels: 1,
            values: times.clone(),
            times,
            spans: vec![Span::Linear; 2],
            handles: Vec::new(),
        };
        let timelines = vec![Timeline::Slider {
            constraint: id,
            value: SliderValue::Time,
            curve,
        }];
        let scrubbing = Animation {
            name: "\0scrub".to_owned(),
            timelines,
            color: None,
        };
        data.animations.push(scrubbing.into());
        let scrub = AnimationId(data.animations.len() - 1);
        Some((Self::new(data).ok()?, scrub))
    }

    /// Whether the attachment shown is `keyed`, or a link that plays its timelines.
    pub fn follows(&self, shown: AttachmentId, keyed: AttachmentId) -> bool {
        match self.data().attachments[shown].kind {
            AttachmentKind::Mesh(Mesh {
                link: Some(link), ..
            }) if link.timelines && link.source == keyed => true,
            _ => shown == keyed,
        }
    }
}

/// A bone's world transform.
#[derive(Clone, Copy)]
pub(crate) struct Matrix {
    pub x_axis: [f64; 2],
    pub y_axis: [f64; 2],
    pub origin: [f64; 2],
}

impl Default for Matrix {
    fn default() -> Self {
        Self {
            x_axis: [1.0, 0.0],
            y_axis: [0.0, 1.0],
            origin: [0.0; 2],
        }
    }
}

impl Matrix {
    pub fn apply(&self, [x, y]: [f64; 2]) -> [f64; 2] {
        [0, 1].map(|axis| self.x_axis[axis] * x + self.y_axis[axis] * y + self.origin[axis])
    }
}

pub(crate) struct Poser {
    pub skeleton: Skeleton,
}

impl Poser {
    fn new(rig: &Arc<Rig>, skin: Option<&str>) -> Self {
        let skin = skin.and_then(|name| rig.data().find_skin(name));
        let mut skeleton = Skeleton::new(&SkinSet::new(rig, skin.as_slice()));
        skeleton.update(0.0, Physics::Off);
        Self { skeleton }
    }

    /// Takes an animation's pose, without physics. The time is rounded as a key's is, so that a key's own time reaches
    /// it.
    pub fn seek(&mut self, animation: AnimationId, time: f64) {
        self.skeleton.seek(animation, f64::from(time as f32));
        self.skeleton.update(0.0, Physics::Off);
    }

    pub fn is_active(&self, bone: usize) -> bool {
        self.skeleton.world(BoneId(bone)).is_some()
    }

    /// All zero for a bone that the skin leaves inactive, as in a runtime.
    pub fn bone(&self, bone: usize) -> Matrix {
        let [a, b, c, d, x, y] = self.skeleton.world(BoneId(bone)).unwrap_or_default();
        Matrix {
            x_axis: [a, c],
            y_axis: [b, d],
            origin: [x, y],
        }
    }
}
