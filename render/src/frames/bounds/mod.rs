//! The viewport that holds all that can be seen of a Shot.

mod extent;
mod ink;
mod polygon;
mod visible;

use std::collections::BTreeSet;

use rayon::prelude::*;
use rigfarm_shot::{Pose, Shot};

use self::extent::Extent;
use self::visible::{Extents, Visibility};
use super::{Poses, Take};
use crate::{RenderError, View, Viewport};

/// Poses are sampled at this rate whatever is drawn, so that all sets of a rig share one box.
const BOUNDS_FPS: f64 = 60.0;
/// The margin on each side, as a share of the longer side.
const MARGIN: f64 = 0.04;
/// An animation that spans less than this share of the rig's box is small enough to want its own.
const SMALL: f64 = 0.5;
/// The box of a rig that has no image at all, in world units.
const BARE_BOX: [f64; 4] = [-50.0, -50.0, 100.0, 100.0];

/// How far each animation of a Shot reaches in one view.
#[derive(Clone, Debug)]
pub struct Bounds {
    /// By animation; just the setup pose's if there is none.
    of_each: Vec<Extents>,
    all: Extents,
}

impl Bounds {
    /// Poses every animation.
    pub fn new(shot: &Shot, view: View) -> Result<Self, RenderError> {
        let visibility = Visibility::new(shot.scene(), view);
        let count = shot.source().animations().len();
        let animations = if count == 0 {
            vec![None]
        } else {
            (0..count).map(Some).collect()
        };
        let of_each: Vec<_> = animations
            .into_par_iter()
            .map(|animation| animation_extents(shot, &visibility, animation))
            .collect();
        let of_each: Vec<Extents> = of_each.into_iter().collect::<Result<_, _>>()?;
        let all = of_each.iter().copied().fold(Extents::EMPTY, Extents::join);
        Ok(Self { of_each, all })
    }

    /// Whether nothing ever shows, as in a rig of hit boxes or transparent placeholders.
    pub fn is_blank(&self) -> bool {
        !self.all.has_ink()
    }

    /// The box around all that shows in any animation, with `longest` pixels on its longer side.
    pub fn shared(&self, longest: u32) -> Result<Viewport, RenderError> {
        Viewport::of_box(with_margin(self.all.framed()).unwrap_or(BARE_BOX), longest)
    }

    /// The shared box, or an animation's own if it would be small in that.
    pub fn close(&self, animation: Option<usize>, longest: u32) -> Result<Viewport, RenderError> {
        let own = animation.and_then(|index| self.of_each.get(index));
        let own = own.filter(|own| own.has_ink()).map(|own| own.framed());
        let small = own.filter(|own| own.longer_side() < SMALL * self.all.framed().longer_side());
        match small.and_then(with_margin) {
            Some(world) => Viewport::of_box(world, longest),
            None => self.shared(longest),
        }
    }
}

/// `[x, y, width, height]`; `None` if the extent has no size.
fn with_margin(extent: Extent) -> Option<[f64; 4]> {
    let margin = MARGIN * extent.longer_side();
    let [width, height] = extent.size().map(|side| side + 2.0 * margin);
    (margin > 0.0).then_some([
        extent.low[0] - margin,
        extent.low[1] - margin,
        width,
        height,
    ])
}

/// [`Bounds::shared`], of a Shot that has some image to place.
pub fn fit_viewport(shot: &Shot, view: View, longest: u32) -> Result<Viewport, RenderError> {
    let world = with_margin(Bounds::new(shot, view)?.all.framed());
    Viewport::of_box(world.ok_or(RenderError::NothingToDraw)?, longest)
}

fn animation_extents(
    shot: &Shot,
    visibility: &Visibility<'_>,
    animation: Option<usize>,
) -> Result<Extents, RenderError> {
    let mut poses = Poses::new(shot, animation, BOUNDS_FPS, 0.0)?;
    let name = poses.name();
    let mut extents = Extents::EMPTY;
    for index in 0..poses.count() {
        let placed = visibility.place(poses.at(index));
        placed
            .map_err(|error| error.in_frame(&format!("{name} at 60 fps"), index))?
            .grow(&mut extents);
    }
    Ok(extents)
}

/// The least and the greatest corner of what shows in some poses, in view space and with no margin.
pub fn visible_corners<'a>(
    shot: &Shot,
    view: View,
    poses: impl IntoIterator<Item = &'a Pose>,
) -> Result<[[f64; 2]; 2], RenderError> {
    let visibility = Visibility::new(shot.scene(), view);
    let mut extents = Extents::EMPTY;
    for pose in poses {
        visibility.place(pose)?.grow(&mut extents);
    }
    let Extent { low, high } = extents.framed();
    Ok([low, high])
}

/// The parts of which something shows outside a take's viewport, in any of its frames.
pub fn parts_outside(shot: &Shot, take: &Take) -> Result<BTreeSet<usize>, RenderError> {
    let visibility = Visibility::new(shot.scene(), take.camera.view);
    let Viewport {
        x,
        y,
        height,
        scale,
        pixel_width,
        pixel_height,
        ..
    } = take.camera.viewport;
    // The pixels hang from the box's top left corner.
    let top = y + height;
    let frame = Extent {
        low: [x, top - f64::from(pixel_height) / scale],
        high: [x + f64::from(pixel_width) / scale, top],
    };
    let mut poses = Poses::new(shot, take.animation, take.fps, 0.0)?;
    let mut parts = BTreeSet::new();
    for index in 0..take.sampled {
        parts.extend(visibility.place(poses.at(index))?.parts_outside(frame));
    }
    Ok(parts)
}
