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

/// The box around all that shows in any animation, or in the setup pose if there is none, with `longest` pixels on its
/// longer side.
pub fn fit_viewport(shot: &Shot, view: View, longest: u32) -> Result<Viewport, RenderError> {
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
    let mut all = Extents::EMPTY;
    for extents in of_each {
        all = all.join(extents?);
    }
    let extent = all.framed();
    let margin = MARGIN * extent.longer_side();
    if margin <= 0.0 {
        return Err(RenderError::NothingToDraw);
    }
    let [width, height] = extent.size().map(|side| side + 2.0 * margin);
    Viewport::of_box(
        [
            extent.low[0] - margin,
            extent.low[1] - margin,
            width,
            height,
        ],
        longest,
    )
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
