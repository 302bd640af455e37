//! Triangle setup: which pixel centres a triangle covers, and the planes that interpolate across it.

use rigfarm_shaders::AMBIENT;

use super::skin::Vertex;
use crate::Rect;
use crate::job::Sprite;

/// Pixel (x, y) is inside if `a·x + b·y + c ≥ 0`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Edge {
    pub a: i64,
    pub b: i64,
    pub c: i64,
}

impl Edge {
    #[inline(always)]
    fn new([from_x, from_y]: [i64; 2], [to_x, to_y]: [i64; 2]) -> Self {
        let a = from_y - to_y;
        let b = to_x - from_x;
        // A centre exactly on the edge belongs to the triangle on its right, or below a level edge.
        let excluded = i64::from((a < 0) | (a == 0) & (b <= 0));
        Self {
            a,
            b,
            c: (a * (128 - from_x) + b * (128 - from_y) - excluded) >> 8,
        }
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> i64 {
        self.a * i64::from(x) + self.b * i64::from(y) + self.c
    }
}

/// A value across a triangle, with 16 extra fraction bits. A sliver's gradient may wrap; inside it, that cancels.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Plane {
    pub dx: i64,
    pub dy: i64,
    pub origin: i64,
}

impl Plane {
    #[inline(always)]
    pub fn wide_at(&self, x: i32, y: i32) -> i64 {
        self.dx
            .wrapping_mul(x.into())
            .wrapping_add(self.dy.wrapping_mul(y.into()))
            .wrapping_add(self.origin)
    }

    #[inline(always)]
    pub fn at(&self, x: i32, y: i32) -> i32 {
        (self.wide_at(x, y) >> 16) as i32
    }
}

/// A triangle that has area, wound clockwise on the screen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Triangle {
    corners: [usize; 3],
    points: [[i64; 2]; 3],
    /// Twice the area, Q16.
    area: i64,
    back_facing: bool,
    /// The longer side of its box, Q8.
    span: i32,
    /// The pixels whose centres lie in its box, within the canvas.
    pub bounds: Rect,
}

/// What the planes of one triangle share.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Interpolator<'a> {
    triangle: &'a Triangle,
    reciprocal: i64,
    shift: u32,
}

impl Triangle {
    /// `None` if it is culled, flat, or cannot cover a pixel of `canvas`.
    #[inline(always)]
    pub fn new(
        sprite: &Sprite,
        indices: [u32; 3],
        vertices: &[Vertex],
        canvas: Rect,
    ) -> Option<Self> {
        let mut triangle = Self::as_listed(sprite, indices, vertices, canvas);
        if !triangle.is_drawn(sprite) {
            return None;
        }
        if triangle.area < 0 {
            triangle.corners.swap(1, 2);
            triangle.points.swap(1, 2);
        }
        triangle.area = triangle.area.abs();
        Some(triangle)
    }

    /// Whether [`Self::new`] gives one. It takes no branch on the answer.
    #[inline(always)]
    pub fn survives(sprite: &Sprite, indices: [u32; 3], vertices: &[Vertex], canvas: Rect) -> bool {
        Self::as_listed(sprite, indices, vertices, canvas).is_drawn(sprite)
    }

    #[inline(always)]
    fn is_drawn(&self, sprite: &Sprite) -> bool {
        let Rect {
            left,
            top,
            right,
            bottom,
        } = self.bounds;
        let culls = sprite.paint.surface.is_some_and(|one| one.cull_back);
        (self.area != 0) & (left < right) & (top < bottom) & !(self.back_facing & culls)
    }

    /// In the mesh's own winding, so its area has a sign.
    #[inline(always)]
    fn as_listed(sprite: &Sprite, indices: [u32; 3], vertices: &[Vertex], canvas: Rect) -> Self {
        let corners = [
            indices[0] as usize,
            indices[1] as usize,
            indices[2] as usize,
        ];
        let [x0, y0] = vertices[corners[0]].position;
        let [x1, y1] = vertices[corners[1]].position;
        let [x2, y2] = vertices[corners[2]].position;
        let low = [x0.min(x1).min(x2), y0.min(y1).min(y2)];
        let high = [x0.max(x1).max(x2), y0.max(y1).max(y2)];
        let bounds = canvas.meet(Rect {
            left: (low[0] + 127) >> 8,
            top: (low[1] + 127) >> 8,
            right: (high[0] + 128) >> 8,
            bottom: (high[1] + 128) >> 8,
        });
        let area =
            i64::from(x1 - x0) * i64::from(y2 - y0) - i64::from(x2 - x0) * i64::from(y1 - y0);
        // With y down, a triangle that the eye sees counter-clockwise has a negative area.
        let back_facing = sprite
            .paint
            .surface
            .is_some_and(|surface| (area < 0) == surface.mirrored);
        Self {
            corners,
            points: [
                [x0.into(), y0.into()],
                [x1.into(), y1.into()],
                [x2.into(), y2.into()],
            ],
            area,
            back_facing,
            span: (high[0] - low[0]).max(high[1] - low[1]),
            bounds,
        }
    }

    #[inline(always)]
    pub fn span(&self) -> i32 {
        self.span
    }

    #[inline(always)]
    pub fn edges(&self) -> [Edge; 3] {
        self.edges_from(0, 0)
    }

    /// The same with pixels counted from (x, y).
    #[inline(always)]
    pub fn edges_from(&self, x: i32, y: i32) -> [Edge; 3] {
        let from_there = |[px, py]: [i64; 2]| [px - 256 * i64::from(x), py - 256 * i64::from(y)];
        let [p0, p1, p2] = self.points;
        let [p0, p1, p2] = [from_there(p0), from_there(p1), from_there(p2)];
        [Edge::new(p0, p1), Edge::new(p1, p2), Edge::new(p2, p0)]
    }

    #[inline(always)]
    pub fn interpolator(&self) -> Interpolator<'_> {
        let zeros = self.area.leading_zeros();
        let top_bits = ((self.area as u64) << zeros) >> 32;
        Interpolator {
            triangle: self,
            reciprocal: (i64::MAX as u64 / top_bits) as i64,
            shift: 64 - zeros + 7,
        }
    }
}

impl Interpolator<'_> {
    /// The plane through each corner's value, which must be within ±2^30.
    #[inline(always)]
    fn plane(&self, value: impl Fn(usize) -> i32) -> Plane {
        let [[x0, y0], [x1, y1], [x2, y2]] = self.triangle.points;
        let [c0, c1, c2] = self.triangle.corners;
        let v0 = i64::from(value(c0));
        let dv1 = i64::from(value(c1)) - v0;
        let dv2 = i64::from(value(c2)) - v0;
        let divide = |numerator: i64| {
            ((i128::from(numerator) * i128::from(self.reciprocal)) >> self.shift) as i64
        };
        let dx = divide(dv1 * (y2 - y0) - dv2 * (y1 - y0));
        let dy = divide(dv2 * (x1 - x0) - dv1 * (x2 - x0));
        let to_first_centre = dx
            .wrapping_mul(128 - x0)
            .wrapping_add(dy.wrapping_mul(128 - y0))
            >> 8;
        Plane {
            dx,
            dy,
            origin: (v0 << 16).wrapping_add(to_first_centre),
        }
    }

    /// Q16 texels.
    #[inline(always)]
    pub fn texture(&self, sprite: &Sprite) -> [Plane; 2] {
        let uvs = &sprite.geometry.uvs;
        [
            self.plane(|corner| uvs[corner][0]),
            self.plane(|corner| uvs[corner][1]),
        ]
    }

    /// Q14 px.
    #[inline(always)]
    pub fn depth(&self, vertices: &[Vertex]) -> Plane {
        self.plane(|corner| vertices[corner].depth << 6)
    }

    /// One channel of the lit vertex colour, Q16 levels.
    #[inline(always)]
    pub fn shade(&self, sprite: &Sprite, vertices: &[Vertex], channel: usize) -> Plane {
        let light = |corner: usize| {
            let facing = if self.triangle.back_facing {
                -vertices[corner].facing
            } else {
                vertices[corner].facing
            };
            if sprite.normal_matrices.is_empty() {
                256
            } else {
                AMBIENT + (((256 - AMBIENT) * facing.max(0)) >> 8)
            }
        };
        self.plane(|corner| {
            let colors = &sprite.geometry.colors;
            let color = colors
                .get(corner)
                .map_or(255, |color| i32::from(color[channel]));
            ((color * if channel == 3 { 256 } else { light(corner) }) << 8) + (1 << 15)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The figures were worked out apart from this code, with unbounded integers.
    #[test]
    fn the_worked_example_gives_its_figures() {
        let points = [[128, 128], [2700, 300], [900, 2000]];
        let area = 2572 * 1872 - 772 * 172;
        let triangle = Triangle {
            corners: [0, 1, 2],
            points,
            area,
            back_facing: false,
            span: 2572,
            bounds: Rect::sized(16, 16),
        };
        let interpolator = triangle.interpolator();
        let plane = interpolator.plane(|corner| [32896, 1_000_000, 400_000][corner]);
        assert_eq!(interpolator.reciprocal, 3_847_586_183);
        assert_eq!(
            plane,
            Plane {
                dx: 6_261_093_610,
                dy: 708_022_881,
                origin: 2_155_872_256
            }
        );
        assert_eq!(plane.at(4, 3), 447_453);
        let covered = |&(x, y): &(i32, i32)| triangle.edges().iter().all(|edge| edge.at(x, y) >= 0);
        assert_eq!(triangle.bounds.pixels().filter(covered).count(), 34);
    }
}
