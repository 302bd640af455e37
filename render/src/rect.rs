//! Rectangles of pixels.

use std::ops::Range;

/// The pixels with `left ≤ x < right` and `top ≤ y < bottom`; y is down. It may reach outside the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Rect {
    /// The first column.
    pub left: i32,
    /// The first row.
    pub top: i32,
    /// One past the last column.
    pub right: i32,
    /// One past the last row.
    pub bottom: i32,
}

impl Rect {
    /// A whole frame.
    pub fn sized(width: u32, height: u32) -> Self {
        Self {
            left: 0,
            top: 0,
            right: width as i32,
            bottom: height as i32,
        }
    }

    /// One pixel.
    #[inline]
    pub fn pixel(x: i32, y: i32) -> Self {
        Self {
            left: x,
            top: y,
            right: x + 1,
            bottom: y + 1,
        }
    }

    /// How many columns.
    #[inline]
    pub fn width(self) -> usize {
        (self.right - self.left).max(0) as usize
    }

    /// How many rows.
    #[inline]
    pub fn height(self) -> usize {
        (self.bottom - self.top).max(0) as usize
    }

    /// How many pixels.
    #[inline]
    pub fn area(self) -> usize {
        self.width() * self.height()
    }

    /// Whether it holds no pixel.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.left >= self.right || self.top >= self.bottom
    }

    /// The pixels in both.
    #[inline]
    pub fn meet(self, other: Self) -> Self {
        Self {
            left: self.left.max(other.left),
            top: self.top.max(other.top),
            right: self.right.min(other.right),
            bottom: self.bottom.min(other.bottom),
        }
    }

    /// Whether they share a pixel.
    #[inline]
    pub fn touches(self, other: Self) -> bool {
        !self.meet(other).is_empty()
    }

    /// The smallest rectangle that holds both.
    #[inline]
    pub fn join(self, other: Self) -> Self {
        match (self.is_empty(), other.is_empty()) {
            (true, _) => other,
            (_, true) => self,
            _ => Self {
                left: self.left.min(other.left),
                top: self.top.min(other.top),
                right: self.right.max(other.right),
                bottom: self.bottom.max(other.bottom),
            },
        }
    }

    /// With a margin on every side. An empty rectangle stays empty.
    #[inline]
    pub fn grown(self, by: i32) -> Self {
        if self.is_empty() {
            return Self::default();
        }
        Self {
            left: self.left - by,
            top: self.top - by,
            right: self.right + by,
            bottom: self.bottom + by,
        }
    }

    /// Whether it holds this pixel.
    #[inline]
    pub fn contains(self, x: i32, y: i32) -> bool {
        self.columns().contains(&x) && self.rows().contains(&y)
    }

    /// Its x values.
    #[inline]
    pub fn columns(self) -> Range<i32> {
        self.left..self.right
    }

    /// Its y values.
    #[inline]
    pub fn rows(self) -> Range<i32> {
        self.top..self.bottom
    }

    /// Every (x, y), by rows.
    #[inline]
    pub fn pixels(self) -> impl Iterator<Item = (i32, i32)> {
        self.rows()
            .flat_map(move |y| self.columns().map(move |x| (x, y)))
    }

    /// Where a pixel lies in an array that stores this rectangle by rows.
    #[inline]
    pub fn index(self, x: i32, y: i32) -> usize {
        (y - self.top) as usize * self.width() + (x - self.left) as usize
    }
}
