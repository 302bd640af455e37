//! The view that shows a change best, and a box that holds both sides.

use rigfarm_compare::Move;
use rigfarm_render::frames::visible_corners;
use rigfarm_render::{RenderError, View, Viewport};
use rigfarm_shot::{Pose, Shot, Space};

use super::moments::{Moment, Track};

/// Another view is taken only if the moves look this many times as long in it.
const BETTER_VIEW: f64 = 1.25;
/// The margin on each side of a new box, as a share of its longer side.
const MARGIN: f64 = 0.04;
/// Poses held at a time.
const POSES_AT_ONCE: usize = 256;

/// The views to try, best first. `usual` is the one that the settings ask for.
pub(super) fn views(space: Space, usual: View, moves: &[Move]) -> Vec<View> {
    if space == Space::Flat {
        return vec![usual];
    }
    let mut views = vec![usual];
    views.extend(
        [View::FRONT, View::SIDE, View::BACK, View::TOP]
            .iter()
            .filter(|view| **view != usual),
    );
    let mut best = 0;
    for at in 1..views.len() {
        if seen_length(views[at], moves) > BETTER_VIEW * seen_length(views[best], moves) {
            best = at;
        }
    }
    views[..=best].rotate_right(1);
    views
}

/// The root of the sum of the moves' squares, as they look from one side.
fn seen_length(view: View, moves: &[Move]) -> f64 {
    let rotation = view.rotation();
    let seen = moves.iter().map(|one| rotation.point(one.shift));
    seen.map(|[x, y, _]| x * x + y * y).sum::<f64>().sqrt()
}

/// The least and the greatest corner, in view space.
#[derive(Clone, Copy, PartialEq)]
struct Corners([[f64; 2]; 2]);

impl Corners {
    const EMPTY: Self = Self([[f64::INFINITY; 2], [f64::NEG_INFINITY; 2]]);

    fn of(viewport: Viewport) -> Self {
        let far = [viewport.x + viewport.width, viewport.y + viewport.height];
        Self([[viewport.x, viewport.y], far])
    }

    fn join(self, Self([low, high]): Self) -> Self {
        let Self([own_low, own_high]) = self;
        Self([
            [0, 1].map(|axis| own_low[axis].min(low[axis])),
            [0, 1].map(|axis| own_high[axis].max(high[axis])),
        ])
    }

    /// A viewport around these corners, or `start` if they have not grown beyond it.
    fn viewport_or(
        self,
        start: Option<Viewport>,
        size: u32,
    ) -> Result<Option<Viewport>, RenderError> {
        if self == start.map_or(Self::EMPTY, Self::of) {
            return Ok(start);
        }
        let Self([[left, bottom], [right, top]]) = self;
        let margin = MARGIN * f64::max(right - left, top - bottom);
        if margin <= 0.0 {
            return Ok(None);
        }
        let [width, height] = [right - left, top - bottom].map(|side| side + 2.0 * margin);
        Viewport::of_box([left - margin, bottom - margin, width, height], size).map(Some)
    }
}

/// `accepted` if it holds both sides at every moment, or else a box that does. `None` if neither draws anything.
pub(super) fn box_for_both(
    tracks: [Track<'_>; 2],
    moments: &[Moment],
    view: View,
    accepted: Option<Viewport>,
    size: u32,
) -> Result<Option<Viewport>, RenderError> {
    let mut all = accepted.map_or(Corners::EMPTY, Corners::of);
    for track in tracks {
        let mut poses = track.poses(moments)?.peekable();
        while poses.peek().is_some() {
            let some = Vec::from_iter(poses.by_ref().take(POSES_AT_ONCE));
            let vertices = vertex_corners(track.shot, view, &some);
            if all.join(vertices) == all {
                continue;
            }
            // Flat art often reaches far beyond what shows of it. Finding that out reads texels.
            all = all.join(match track.shot.scene().space {
                Space::Flat => Corners(visible_corners(track.shot, view, &some)?),
                Space::Solid => vertices,
            });
        }
    }
    all.viewport_or(accepted, size)
}

/// `viewport` if it holds these points, or else a box that holds it and them. `None` if there is nothing to hold.
pub(super) fn box_around(
    viewport: Option<Viewport>,
    points: impl Iterator<Item = [f64; 2]>,
    size: u32,
) -> Result<Option<Viewport>, RenderError> {
    let start = viewport.map_or(Corners::EMPTY, Corners::of);
    let all = points.fold(start, |all, point| all.join(Corners([point; 2])));
    all.viewport_or(viewport, size)
}

fn vertex_corners(shot: &Shot, view: View, poses: &[Pose]) -> Corners {
    let rotation = view.rotation();
    let mut corners = Corners::EMPTY;
    for pose in poses {
        for draw in pose.draws.iter().filter(|draw| draw.tint[3] > 0.0) {
            for point in pose.world_vertices(&shot.scene().meshes[draw.mesh], draw.shape) {
                let [x, y, _] = rotation.point(point);
                if (x + y).is_finite() {
                    corners = corners.join(Corners([[x, y]; 2]));
                }
            }
        }
    }
    corners
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_move_along_the_line_of_sight_is_shown_from_the_side() {
        let first = |shift| {
            let moved = Move {
                name: "hips".into(),
                distance: 1.0,
                time: 0.0,
                shift,
            };
            views(Space::Solid, View::FRONT, &[moved])[0]
        };
        assert_eq!(first([0.0, 0.0, 1.0]), View::SIDE);
        assert_eq!(first([0.8, 0.5, 0.33]), View::FRONT);
    }
}
