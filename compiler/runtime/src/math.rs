//! Angles and small numbers, as Spine defines them.

use glam::{DMat2, DVec2};

/// Every conversion and every turn uses this value, so cos 90° is about −2.3e-8.
#[allow(
    clippy::approx_constant,
    reason = "poses must match those made with this rounding of π"
)]
pub const PI: f64 = 3.141_592_7;
pub const TURN: f64 = 2.0 * PI;
pub const RADIANS: f64 = PI / 180.0;
pub const DEGREES: f64 = 180.0 / PI;
pub const EPSILON: f64 = 0.00001;

/// The direction of a vector, in radians.
pub fn angle(vector: DVec2) -> f64 {
    libm::atan2(vector.y, vector.x)
}

/// The unit vector in a direction.
pub fn unit(radians: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(radians);
    DVec2::new(cos, sin)
}

/// Turns both axes.
pub fn turn(matrix: &mut DMat2, radians: f64) {
    let by = unit(radians);
    *matrix = DMat2::from_cols(by.rotate(matrix.x_axis), by.rotate(matrix.y_axis));
}

/// Multiplies on the left by a diagonal matrix.
pub fn scaled(matrix: DMat2, by: DVec2) -> DMat2 {
    DMat2::from_cols(matrix.x_axis * by, matrix.y_axis * by)
}

/// One correction by a full turn, if the angle is beyond `half_turn` either way.
pub fn wrap(angle: f64, half_turn: f64) -> f64 {
    if angle > half_turn {
        angle - 2.0 * half_turn
    } else if angle < -half_turn {
        angle + 2.0 * half_turn
    } else {
        angle
    }
}

/// [`wrap`] in degrees, which also takes exactly −180 to 180.
pub fn wrap_upwards(degrees: f64) -> f64 {
    if degrees == -180.0 {
        180.0
    } else {
        wrap(degrees, 180.0)
    }
}

/// The same direction within half a turn of zero.
pub fn reduce(angle: f64, full_turn: f64) -> f64 {
    angle - full_turn * (angle / full_turn - 0.5).ceil()
}

/// −1, 0 or 1.
pub fn sign(value: f64) -> f64 {
    f64::from(i8::from(value > 0.0) - i8::from(value < 0.0))
}

/// The nearest `f32`: keys, vertices and weights are stored at that precision.
pub fn single(value: f64) -> f64 {
    f64::from(value as f32)
}

/// The four weights of a cubic Bezier's control points.
pub fn bezier_weights(s: f64) -> [f64; 4] {
    let r = 1.0 - s;
    [r * r * r, 3.0 * r * r * s, 3.0 * r * s * s, s * s * s]
}

/// A point of a cubic Bezier.
pub fn bezier(points: &[DVec2; 4], s: f64) -> DVec2 {
    let [a, b, c, d] = bezier_weights(s);
    points[0] * a + points[1] * b + points[2] * c + points[3] * d
}
