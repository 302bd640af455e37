//! Affine maps of the pixel plane. A [`DVec2`] doubles as a complex number: `a.rotate(b)` is their product.

use glam::{DMat2, DVec2, IVec2};
use rigfarm_render::Rect;
use rigfarm_shot::Affine;

/// `p ↦ factor·p + skew·conj(p) + shift`. With no skew it is a similarity, as nearly all are.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlaneMap {
    pub factor: DVec2,
    pub skew: DVec2,
    pub shift: DVec2,
}

pub(crate) fn conjugate(value: DVec2) -> DVec2 {
    DVec2::new(value.x, -value.y)
}

pub(crate) fn middle(rect: Rect) -> DVec2 {
    IVec2::new(rect.left + rect.right, rect.top + rect.bottom).as_dvec2() / 2.0
}

/// The top left and the bottom right.
pub(crate) fn corners(rect: Rect) -> [DVec2; 2] {
    [[rect.left, rect.top], [rect.right, rect.bottom]].map(|at| IVec2::from(at).as_dvec2())
}

/// The angle of a complex factor in degrees, counter-clockwise as the eye sees it: y is down.
pub(crate) fn degrees(factor: DVec2) -> f64 {
    0.0 - libm::atan2(factor.y, factor.x).to_degrees()
}

impl PlaneMap {
    pub const IDENTITY: Self = Self {
        factor: DVec2::X,
        skew: DVec2::ZERO,
        shift: DVec2::ZERO,
    };

    /// What a map of space does within the plane.
    pub fn of(Affine([xs, ys, _]): &Affine) -> Self {
        let [x_axis, y_axis, shift] = [0, 1, 3].map(|at| DVec2::new(xs[at], ys[at]));
        Self {
            shift,
            ..Self::linear(x_axis, y_axis)
        }
    }

    fn linear(x_axis: DVec2, y_axis: DVec2) -> Self {
        Self {
            factor: (x_axis - y_axis.perp()) / 2.0,
            skew: (x_axis + y_axis.perp()) / 2.0,
            shift: DVec2::ZERO,
        }
    }

    /// Scales by `e^growth.x` and turns by `growth.y` radians about `centre`, then moves by `shift`.
    pub fn about(centre: DVec2, growth: DVec2, shift: DVec2) -> Self {
        let (sin, cos) = libm::sincos(growth.y);
        let factor = DVec2::new(cos, sin) * libm::exp(growth.x);
        Self {
            factor,
            shift: centre + shift - factor.rotate(centre),
            ..Self::IDENTITY
        }
    }

    /// About `centre`, lengthens by `|skew|` along half its angle, and shortens as much across that.
    pub fn skewing(centre: DVec2, skew: DVec2) -> Self {
        Self {
            skew,
            shift: -skew.rotate(conjugate(centre)),
            ..Self::IDENTITY
        }
    }

    /// What it does to the difference of two points.
    pub fn turn(self, vector: DVec2) -> DVec2 {
        self.factor.rotate(vector) + self.skew.rotate(conjugate(vector))
    }

    pub fn apply(self, point: DVec2) -> DVec2 {
        self.turn(point) + self.shift
    }

    /// This map, then `next`.
    pub fn then(self, next: Self) -> Self {
        Self {
            factor: next.factor.rotate(self.factor) + next.skew.rotate(conjugate(self.skew)),
            skew: next.factor.rotate(self.skew) + next.skew.rotate(conjugate(self.factor)),
            shift: next.apply(self.shift),
        }
    }

    /// The map that moves every point by `share` of what this one does.
    pub fn partly(self, share: f64) -> Self {
        Self {
            factor: DVec2::X.lerp(self.factor, share),
            skew: self.skew * share,
            shift: self.shift * share,
        }
    }

    pub fn rows(self) -> [[f64; 3]; 2] {
        let x = self.turn(DVec2::X);
        let y = self.turn(DVec2::Y);
        [[x.x, y.x, self.shift.x], [x.y, y.y, self.shift.y]]
    }

    /// The affine map that best takes each point to its partner, by their weights. Points on a line leave it rigid across that.
    pub fn fit_affine(pairs: &[(DVec2, DVec2, f64)]) -> Self {
        let total = pairs.iter().map(|pair| pair.2).sum::<f64>().max(1e-12);
        let from = pairs.iter().map(|pair| pair.0 * pair.2).sum::<DVec2>() / total;
        let shift = pairs
            .iter()
            .map(|pair| (pair.1 - pair.0) * pair.2)
            .sum::<DVec2>()
            / total;
        let outer = |a: DVec2, b: DVec2| DMat2::from_cols(a * b.x, a * b.y);
        let spread: DMat2 = pairs
            .iter()
            .map(|pair| outer(pair.0 - from, pair.0 - from) * pair.2)
            .sum();
        let moved: DMat2 = pairs
            .iter()
            .map(|pair| outer(pair.1 - pair.0 - shift, pair.0 - from) * pair.2)
            .sum();
        let DMat2 { x_axis, y_axis } =
            DMat2::IDENTITY + moved * (spread + DMat2::IDENTITY * 1e-3 * total).inverse();
        let linear = Self::linear(x_axis, y_axis);
        Self {
            shift: from + shift - linear.turn(from),
            ..linear
        }
    }

    /// The similarity that best takes the first point of each pair to the second.
    pub fn fit(pairs: &[(DVec2, DVec2)]) -> Self {
        let count = pairs.len().max(1) as f64;
        let (from, to) = pairs
            .iter()
            .fold((DVec2::ZERO, DVec2::ZERO), |(from, to), pair| {
                (from + pair.0 / count, to + pair.1 / count)
            });
        let spread: f64 = pairs.iter().map(|pair| pair.0.distance_squared(from)).sum();
        let product: DVec2 = pairs
            .iter()
            .map(|pair| conjugate(pair.0 - from).rotate(pair.1 - to))
            .sum();
        let factor = if spread > 1e-9 {
            product / spread
        } else {
            DVec2::X
        };
        Self {
            factor,
            shift: to - factor.rotate(from),
            ..Self::IDENTITY
        }
    }
}
