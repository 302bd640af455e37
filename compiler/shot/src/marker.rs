//! What a game uses of a rig, and no picture shows.

/// A bounding box or a point of a flat rig, in one frame.
#[derive(Clone, Debug, PartialEq)]
pub struct Marker {
    /// The attachment's name.
    pub name: String,
    /// Its shape, in world space.
    pub outline: Outline,
}

/// The shape of a [`Marker`].
#[derive(Clone, Debug, PartialEq)]
pub enum Outline {
    /// A polygon's corners.
    Box(Vec<[f64; 2]>),
    /// A place, and a second one unit along its direction.
    Point([[f64; 2]; 2]),
}

impl Outline {
    /// Its points, in order.
    pub fn corners(&self) -> &[[f64; 2]] {
        match self {
            Self::Box(corners) => corners,
            Self::Point(ends) => ends,
        }
    }
}
