//! Affine maps of 3D space.

/// A 3×4 matrix, by rows: the last column is the translation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Affine(pub [[f64; 4]; 3]);

impl Affine {
    /// Leaves every point where it is.
    pub const IDENTITY: Self = Self::flat([1.0, 0.0, 0.0, 1.0, 0.0, 0.0]);

    /// The map of the plane that takes (u, v) to (a·u + b·v + x, c·u + d·v + y).
    #[inline]
    pub const fn flat([a, b, c, d, x, y]: [f64; 6]) -> Self {
        Self([[a, b, 0.0, x], [c, d, 0.0, y], [0.0, 0.0, 1.0, 0.0]])
    }

    /// Where a point goes.
    #[inline]
    pub fn point(&self, [x, y, z]: [f64; 3]) -> [f64; 3] {
        self.0
            .map(|row| row[0] * x + row[1] * y + row[2] * z + row[3])
    }

    /// Where the origin goes.
    pub fn origin(&self) -> [f64; 3] {
        self.0.map(|row| row[3])
    }

    /// The map that applies `inner` and then `self`.
    #[inline]
    pub fn after(&self, inner: &Self) -> Self {
        let [x, y, z] = inner.0;
        let row = |row: [f64; 4]| {
            let linear =
                |column: usize| row[0] * x[column] + row[1] * y[column] + row[2] * z[column];
            [linear(0), linear(1), linear(2), linear(3) + row[3]]
        };
        Self([row(self.0[0]), row(self.0[1]), row(self.0[2])])
    }

    /// The cofactors of the 3×3 part: the map for normals, up to the factor [`Self::determinant`].
    pub fn cofactors(&self) -> [[f64; 3]; 3] {
        let m = &self.0;
        std::array::from_fn(|i| {
            std::array::from_fn(|j| {
                let r = (i + 1) % 3;
                let s = (i + 2) % 3;
                let c = (j + 1) % 3;
                let d = (j + 2) % 3;
                m[r][c] * m[s][d] - m[r][d] * m[s][c]
            })
        })
    }

    /// The signed change of volume; negative for a mirror.
    pub fn determinant(&self) -> f64 {
        let [first, ..] = self.cofactors();
        (0..3).map(|j| self.0[0][j] * first[j]).sum()
    }

    /// The map that undoes this one, unless it flattens space.
    pub fn inverse(&self) -> Option<Self> {
        let cofactors = self.cofactors();
        let determinant = self.determinant();
        let origin = self.origin();
        let inverse = Self(std::array::from_fn(|i| {
            let [x, y, z] = cofactors.map(|row| row[i] / determinant);
            [x, y, z, -(x * origin[0] + y * origin[1] + z * origin[2])]
        }));
        inverse.is_finite().then_some(inverse)
    }

    /// Whether no entry is infinite or NaN.
    pub fn is_finite(&self) -> bool {
        crate::pose::all_finite(self.0.as_flattened())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inverse_undoes_a_sheared_mirrored_map() {
        let map = Affine([
            [2.0, 1.0, 0.5, 3.0],
            [0.0, -1.0, 4.0, -2.0],
            [1.0, 0.0, 1.0, 7.0],
        ]);
        assert_eq!(map.determinant(), 2.5);
        let back = map.inverse().unwrap().after(&map).point([1.0, 2.0, 3.0]);
        assert!(
            back.iter()
                .zip([1.0, 2.0, 3.0])
                .all(|(got, want)| (got - want).abs() < 1e-12),
            "{back:?}"
        );
    }

    #[test]
    fn a_flattening_map_has_no_inverse() {
        assert_eq!(Affine::flat([1.0, 2.0, 2.0, 4.0, 0.0, 0.0]).inverse(), None);
    }
}
