//! Points and affine maps of the plane.

pub(crate) type Point = [f64; 2];

pub(crate) fn minus(a: Point, b: Point) -> Point {
    [a[0] - b[0], a[1] - b[1]]
}

pub(crate) fn cross(a: Point, b: Point) -> f64 {
    a[0] * b[1] - a[1] * b[0]
}

pub(crate) fn dot(a: Point, b: Point) -> f64 {
    a[0] * b[0] + a[1] * b[1]
}

pub(crate) fn distance(a: Point, b: Point) -> f64 {
    dot(minus(a, b), minus(a, b)).sqrt()
}

/// The point a fraction `t` of the way from `a` to `b`.
pub(crate) fn between(a: Point, b: Point, t: f64) -> Point {
    [a[0] + t * (b[0] - a[0]), a[1] + t * (b[1] - a[1])]
}

/// Twice the signed area: positive if the corners run from the x axis toward the y axis.
pub(crate) fn area([a, b, c]: [Point; 3]) -> f64 {
    cross(minus(b, a), minus(c, a))
}

pub(crate) fn distance_to_segment(point: Point, a: Point, b: Point) -> f64 {
    let along = minus(b, a);
    let t = if along == [0.0; 2] {
        0.0
    } else {
        dot(minus(point, a), along) / dot(along, along)
    };
    distance(point, between(a, b, t.clamp(0.0, 1.0)))
}

/// The unit vector at an angle in degrees.
pub(crate) fn direction(degrees: f64) -> Point {
    let (sin, cos) = libm::sincos(degrees.to_radians());
    [cos, sin]
}

/// The angle of a vector, in degrees.
pub(crate) fn angle([x, y]: Point) -> f64 {
    libm::atan2(y, x).to_degrees()
}

/// 0 up to 0, 1 from 1 on, and level at both ends.
pub(crate) fn smoothstep(u: f64) -> f64 {
    let u = u.clamp(0.0, 1.0);
    u * u * (3.0 - 2.0 * u)
}

/// Where the axes and the origin of one space lie in another.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Frame {
    pub x: Point,
    pub y: Point,
    pub origin: Point,
}

impl Frame {
    pub const IDENTITY: Self = Self {
        x: [1.0, 0.0],
        y: [0.0, 1.0],
        origin: [0.0; 2],
    };

    /// Maps pixels, y down, to a space with y up in which `anchor` is the origin.
    pub fn flipped_about(anchor: Point) -> Self {
        Self {
            x: [1.0, 0.0],
            y: [0.0, -1.0],
            origin: [-anchor[0], anchor[1]],
        }
    }

    pub fn vector(&self, [u, v]: Point) -> Point {
        [self.x[0] * u + self.y[0] * v, self.x[1] * u + self.y[1] * v]
    }

    pub fn point(&self, point: Point) -> Point {
        let [x, y] = self.vector(point);
        [x + self.origin[0], y + self.origin[1]]
    }

    /// The map that applies `inner` and then `self`.
    pub fn after(&self, inner: &Self) -> Self {
        Self {
            x: self.vector(inner.x),
            y: self.vector(inner.y),
            origin: self.point(inner.origin),
        }
    }

    pub fn determinant(&self) -> f64 {
        cross(self.x, self.y)
    }

    /// The map back, unless this one flattens the plane.
    pub fn inverse(&self) -> Option<Self> {
        let det = Some(self.determinant()).filter(|det| det.abs() > 1e-12)?;
        let linear = Self {
            x: [self.y[1] / det, -self.x[1] / det],
            y: [-self.y[0] / det, self.x[0] / det],
            origin: [0.0; 2],
        };
        Some(Self {
            origin: linear.vector(self.origin).map(|value| -value),
            ..linear
        })
    }
}
