//! How well each part fits once it has been tracked, which tells whose fault a stain is.

use rigfarm_shot::Blend;

use crate::track::{CORNERS, Tracked};

/// A mesh is out of shape if the tracker moves some of it this far from where the edits put it, in px.
const OUT_OF_SHAPE_PX: f64 = 1.0;

/// How a part fits at its best place, in one frame or in many.
#[derive(Clone, Copy, Default)]
pub(crate) struct Match {
    /// What it gains, and would if it were exactly right, in loss units.
    pub gain: f64,
    pub contrast: f64,
    /// The pixels where it shows, and those of them that are plainly wrong.
    pub visible: f64,
    pub wrong: f64,
    pub is_mesh: bool,
    /// The contrast where it is a mesh that had to be moved in a way that no edit does.
    pub bent: f64,
}

impl Match {
    /// With its part's index; `None` for one that blends, or shows nothing.
    pub(super) fn of(part: &Tracked) -> Option<(usize, Self)> {
        let sprite = part.sprites.first()?;
        let is_mesh = sprite.vertex_count() > CORNERS;
        let is_bent = is_mesh && part.motion.is_ok() && part.off_hint > OUT_OF_SHAPE_PX;
        let own = Self {
            gain: if part.is_pinned {
                part.fit.own
            } else {
                part.fit.gain.max(0.0)
            },
            contrast: part.fit.own,
            visible: part.fit.visible,
            wrong: part.fit.bad * part.fit.visible,
            is_mesh,
            bent: if is_bent { part.fit.own } else { 0.0 },
        };
        (sprite.blend() == Blend::Normal && own.contrast > 0.0).then_some((part.part, own))
    }

    pub fn add(&mut self, other: &Self) {
        self.gain += other.gain;
        self.contrast += other.contrast;
        self.visible += other.visible;
        self.wrong += other.wrong;
        self.is_mesh |= other.is_mesh;
        self.bent += other.bent;
    }
}
