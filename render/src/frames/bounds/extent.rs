//! An upright rectangle of real numbers.

/// A position in a plane.
pub(super) type Point = [f64; 2];

/// The least and the greatest coordinates of some points.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Extent {
    pub low: Point,
    pub high: Point,
}

impl Extent {
    /// Of no points. Its sides are negative, and every extent holds it.
    pub const EMPTY: Self = Self {
        low: [f64::INFINITY; 2],
        high: [f64::NEG_INFINITY; 2],
    };

    pub fn around(points: impl IntoIterator<Item = Point>) -> Self {
        points.into_iter().fold(Self::EMPTY, |all, point| {
            all.join(Self {
                low: point,
                high: point,
            })
        })
    }

    pub fn join(self, other: Self) -> Self {
        Self {
            low: [self.low[0].min(other.low[0]), self.low[1].min(other.low[1])],
            high: [
                self.high[0].max(other.high[0]),
                self.high[1].max(other.high[1]),
            ],
        }
    }

    pub fn size(self) -> [f64; 2] {
        [self.high[0] - self.low[0], self.high[1] - self.low[1]]
    }

    pub fn longer_side(self) -> f64 {
        let [width, height] = self.size();
        width.max(height)
    }

    pub fn holds(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] <= other.low[axis] && other.high[axis] <= self.high[axis])
    }

    /// Whether the two share more than an edge.
    pub fn overlaps(self, other: Self) -> bool {
        (0..2).all(|axis| self.low[axis] < other.high[axis] && other.low[axis] < self.high[axis])
    }
}
