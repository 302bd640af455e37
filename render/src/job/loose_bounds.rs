//! Bounds that take no skinning: from the box that each bone carries.
//!
//! They size the room that a device is given for a job. It finds the exact bounds as it skins.

use glam::DVec2;

use super::sprite::TRANSLATION_ONE;
use super::{Frame, Locals, Sprite, round};
use crate::Rect;

/// Covers the rounding of positions and weights, and of a bound to the nearest pixel, in px.
const ROUNDING: f64 = 1.5;
/// A matrix entry times a local position has this many units to the pixel.
const PRODUCT_ONE: f64 = (1u64 << 40) as f64;

/// The centre of a box of local positions, and its reach from there along each axis, in px for a matrix entry of 1.
pub(super) type LocalBox = [[f64; 3]; 2];

impl Frame {
    /// A part of the frame that holds every pixel drawn. Nothing is skinned for it.
    pub(crate) fn loose_bounds(&self) -> Rect {
        let sprites = self.sprites.iter();
        let each = sprites.map(|sprite| sprite.loose_bounds(self.rect));
        each.fold(Rect::default(), Rect::join)
    }
}

impl Sprite {
    /// A part of the frame that holds every vertex within it. Nothing is skinned for it.
    pub(crate) fn loose_bounds(&self, frame: Rect) -> Rect {
        self.reach().map_or(frame, |bounds| bounds.meet(frame))
    }

    /// A rectangle that holds every vertex, if one can be had without skinning.
    pub(super) fn reach(&self) -> Option<Rect> {
        self.reach.or_else(|| reach(self))
    }
}

/// A box that holds every vertex, from the box that each bone carries.
///
/// A vertex is a weighted sum of points in those boxes. If no weight is negative, it lies in the box about them all,
/// scaled by the sum of its weights.
fn reach(sprite: &Sprite) -> Option<Rect> {
    let lightest = sprite.geometry.lightest?;
    let heaviest = sprite.geometry.heaviest;
    let locals = sprite.locals();
    let boxes = locals.boxes.get_or_init(|| local_boxes(sprite, locals));
    let mut low = DVec2::INFINITY;
    let mut high = DVec2::NEG_INFINITY;
    for ([xs, ys, _], [centre, reach]) in sprite.matrices.iter().zip(boxes) {
        let column = |at: usize| DVec2::new(xs[at].into(), ys[at].into());
        let [a, b, c, shift] = [column(0), column(1), column(2), column(3)];
        let middle = a * centre[0] + b * centre[1] + c * centre[2] + shift / TRANSLATION_ONE;
        let spread = a.abs() * reach[0] + b.abs() * reach[1] + c.abs() * reach[2];
        low = low.min(middle - spread);
        high = high.max(middle + spread);
    }
    // So far out, the kernels' sums may wrap round into the frame.
    if low.abs().max(high.abs()).max_element() >= f64::from(i16::MAX) {
        return None;
    }
    let low = (low * lightest).min(low * heaviest) - ROUNDING;
    let high = (high * lightest).max(high * heaviest) + ROUNDING;
    Some(Rect::pixel(round(low.x), round(low.y)).join(Rect::pixel(round(high.x), round(high.y))))
}

/// For each of a sprite's bones, the box about the positions that it carries.
fn local_boxes(sprite: &Sprite, locals: &Locals) -> Vec<LocalBox> {
    let mut corners = vec![[[i32::MAX; 3], [i32::MIN; 3]]; sprite.matrices.len()];
    for (link, position) in sprite.geometry.links.iter().zip(&locals.positions) {
        let [low, high] = &mut corners[link.matrix as usize];
        for axis in 0..3 {
            low[axis] = low[axis].min(position[axis]);
            high[axis] = high[axis].max(position[axis]);
        }
    }
    let to_box = |[low, high]: [[i32; 3]; 2]| {
        let centre = [0, 1, 2].map(|axis| f64::midpoint(low[axis].into(), high[axis].into()));
        let reach = [0, 1, 2].map(|axis| f64::from(high[axis]) - centre[axis]);
        [centre, reach].map(|vector| vector.map(|length| length / PRODUCT_ONE))
    };
    corners.into_iter().map(to_box).collect()
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use rigfarm_shot::{Affine, Bone, Draw, Influence, Mesh, Part, Pose, Scene};

    use super::*;
    use crate::{Camera, FrameBuilder, Style, View, Viewport};

    /// A triangle between two bones, with each vertex weighted alike.
    fn frame(weights: [f32; 2], turn: f64) -> Frame {
        let influences = [[0.0, 0.0], [9.0, 1.0], [-2.0, 7.0]]
            .into_iter()
            .flat_map(|[x, y]| {
                [0, 1].map(|bone| Influence {
                    bone,
                    weight: weights[bone as usize],
                    position: [x, y, 0.0],
                })
            });
        let mesh = Mesh {
            starts: vec![0, 2, 4, 6],
            influences: influences.collect(),
            triangles: vec![[0, 1, 2]],
            ..Mesh::default()
        };
        let scene = Scene {
            meshes: vec![mesh],
            bones: vec![Bone::default(); 2],
            parts: vec![Part::default()],
            ..Scene::default()
        };
        let (sin, cos) = libm::sincos(turn);
        let bones = vec![
            Affine([
                [cos, -sin, 0.0, 60.0],
                [sin, cos, 0.0, 190.0],
                [0.0, 0.0, 1.0, 0.0],
            ]),
            Affine([
                [2.0 * sin, cos, 0.0, 75.0],
                [-cos, 3.0 * sin, 0.0, 170.0],
                [0.0, 0.0, 1.0, 0.0],
            ]),
        ];
        let pose = Pose {
            bones,
            draws: vec![Draw::new(0, 0)],
            ..Pose::default()
        };
        let camera = Camera {
            viewport: Viewport::of_box([0.0, 0.0, 256.0, 256.0], 256).unwrap(),
            view: View::FRONT,
        };
        FrameBuilder::of_scene(Arc::new(scene))
            .frame(&pose, &camera, Style::default())
            .unwrap()
    }

    #[test]
    fn the_loose_bounds_hold_every_vertex_whatever_the_weights_and_are_small_for_usual_ones() {
        for weights in [[1.0, 0.0], [0.3, 0.7], [0.2, 0.2], [1.5, 1.0], [4.0, -3.0]] {
            for step in 0..20 {
                let frame = frame(weights, f64::from(step) / 3.0);
                let loose = frame.sprites[0].loose_bounds(frame.rect);
                let exact = frame.bounds();
                assert!(
                    !exact.is_empty() && loose.meet(exact) == exact,
                    "{weights:?}: {loose:?} for {exact:?}"
                );
                assert!(weights != [0.3, 0.7] || loose.area() < 64 * 64, "{loose:?}");
            }
        }
    }
}
