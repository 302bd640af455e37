//! Normal equations, from a probe's integer sums to a solved step.

use glam::{DMat3, DVec2, DVec3};
use rigfarm_render::{CELL_SUMS, Flow, ProbeSums};

/// From a step's sums to loss units: quarter levels squared, and the weight's factor of 3·100.
pub(crate) const STEP_UNIT: f64 = 16.0 * 300.0;

/// How pixels move with one unknown: for x and for y, the coefficients of 1, x and y.
#[derive(Clone, Copy, Debug, Default)]
pub struct Field(pub [DVec3; 2]);

/// A quantity's sums times 1, x, y, x², xy and y², as a symmetric matrix over (1, x, y).
pub fn moment_matrix(sums: &[i64]) -> DMat3 {
    let [one, x, y, xx, xy, yy] = std::array::from_fn(|at| sums[at] as f64);
    DMat3::from_cols_array(&[one, x, y, x, xx, xy, y, xy, yy])
}

/// A step's sums for one cell, in loss units. Each is over the monomials 1, x and y.
pub struct CellSums {
    /// How the loss curves with moves along x and x, x and y, and y and y.
    pub curvature: [DMat3; 3],
    /// How it slopes with moves along x, and along y.
    pub slope: [DVec3; 2],
}

impl CellSums {
    /// Reads a cell of [`rigfarm_render::Want::Step`].
    pub fn new(cell: &[i64; CELL_SUMS]) -> Self {
        let vector = |start: usize| DVec3::from_array([0, 1, 2].map(|at| cell[start + at] as f64));
        Self {
            curvature: [0, 6, 12].map(|start| moment_matrix(&cell[start..]) / STEP_UNIT),
            slope: [18, 21].map(|start| vector(start) / STEP_UNIT),
        }
    }
}

/// The loss after a step `δ` is about `δᵀ·matrix·δ + 2·gradient·δ` more than before.
#[derive(Clone, Debug, Default)]
pub struct Normal {
    size: usize,
    /// By rows. It is symmetric, and only the diagonal and what lies right of it is read.
    matrix: Vec<f64>,
    /// One for each unknown.
    pub gradient: Vec<f64>,
}

impl Normal {
    /// All zero.
    pub fn new(size: usize) -> Self {
        Self {
            size,
            matrix: vec![0.0; size * size],
            gradient: vec![0.0; size],
        }
    }

    /// Of probes with one cell that all move alike. The unknowns are the first `count` of: a shift in x and in y, then a
    /// growth, a turn and the two parts of a skew, all about `centre`.
    pub(crate) fn of_affine<'a>(
        probes: impl IntoIterator<Item = &'a ProbeSums>,
        centre: DVec2,
        count: usize,
    ) -> Self {
        let mut normal = Self::new(count);
        for sums in probes {
            let lever = DVec2::from(sums.origin.map(f64::from)) + 0.5 - centre;
            let x = DVec3::new(lever.x, 1.0, 0.0);
            let y = DVec3::new(lever.y, 0.0, 1.0);
            let shifts = [[DVec3::X, DVec3::ZERO], [DVec3::ZERO, DVec3::X]];
            let fields = shifts.into_iter().chain([[x, y], [-y, x], [x, -y], [y, x]]);
            let fields = fields.map(Field).enumerate().take(count);
            normal.add_cell(&sums.cells[0], &Vec::from_iter(fields));
        }
        normal
    }

    /// One entry of the matrix.
    #[inline]
    pub fn entry(&self, row: usize, column: usize) -> f64 {
        self.matrix[row.min(column) * self.size + row.max(column)]
    }

    /// Adds to an entry of the matrix, and so to its mirror image.
    #[inline]
    pub fn add(&mut self, row: usize, column: usize, amount: f64) {
        self.matrix[row.min(column) * self.size + row.max(column)] += amount;
    }

    /// Adds one cell, whose pixels move by these fields. Each has an unknown of its own.
    pub fn add_cell(&mut self, cell: &[i64; CELL_SUMS], fields: &[(usize, Field)]) {
        let sums = CellSums::new(cell);
        let [xx, xy, yy] = sums.curvature;
        let [along_x, along_y] = sums.slope;
        for (at, &(row, Field([u, v]))) in fields.iter().enumerate() {
            self.gradient[row] += u.dot(along_x) + v.dot(along_y);
            let on_u = xx * u + xy * v;
            let on_v = xy * u + yy * v;
            for &(column, Field([other_u, other_v])) in &fields[at..] {
                self.add(row, column, on_u.dot(other_u) + on_v.dot(other_v));
            }
        }
    }

    /// Adds the sums of a step along a flow, in which each unknown's moves were divided by its `reach`.
    pub(crate) fn add_projected(&mut self, sums: &ProbeSums, reach: &[f64]) {
        let scale = |unknown: usize| reach[unknown] / f64::from(sums.flow_unit);
        for row in 0..self.size {
            let own = &sums.normal[Flow::row_start(row)..Flow::row_start(row + 1)];
            let unit = scale(row) / STEP_UNIT;
            self.gradient[row] += own[0] as f64 * unit;
            for (column, &sum) in own[1..].iter().enumerate() {
                self.add(row, column, sum as f64 * unit * scale(column));
            }
        }
    }

    /// Adds the penalty `weight·|value + Σ slope·δ|²`.
    pub fn add_penalty(&mut self, weight: f64, value: DVec2, slopes: &[(usize, DVec2)]) {
        for &(row, slope) in slopes {
            self.gradient[row] += weight * slope.dot(value);
            slopes.iter().for_each(|&(column, other)| {
                self.matrix[row * self.size + column] += weight * slope.dot(other)
            });
        }
    }

    /// Adds the penalty `weight·(value + δ)²` on one unknown.
    pub fn add_spring(&mut self, unknown: usize, weight: f64, value: f64) {
        self.gradient[unknown] += weight * value;
        self.add(unknown, unknown, weight);
    }

    /// Adds the penalty `weight·(δ₁ − δ₂)²` on two unknowns.
    pub fn add_tie(&mut self, first: usize, second: usize, weight: f64) {
        self.add(first, first, weight);
        self.add(second, second, weight);
        self.add(first, second, -weight);
    }

    /// Adds another loss, whose unknowns are at these places among its own.
    pub fn add_at(&mut self, places: &[usize], other: &Self) {
        for (row, &place) in places.iter().enumerate() {
            self.gradient[place] += other.gradient[row];
            let entries = other.matrix[row * other.size..][..other.size]
                .iter()
                .zip(places)
                .skip(row);
            for (&entry, &column) in entries.filter(|(entry, _)| **entry != 0.0) {
                self.add(place, column, entry);
            }
        }
    }

    /// The loss in the unknowns from this one on.
    pub fn tail(&self, first: usize) -> Self {
        let rows = self.matrix.chunks(self.size.max(1)).skip(first);
        Self {
            size: self.size - first,
            matrix: Vec::from_iter(rows.map(|row| &row[first..])).concat(),
            gradient: self.gradient[first..].to_vec(),
        }
    }

    /// Turns the loss of a step from these amounts into the loss of the amounts themselves.
    pub fn measure_from_zero(&mut self, amounts: &[f64]) {
        for row in 0..self.size {
            self.gradient[row] -= self.entry(row, row) * amounts[row];
            for column in row + 1..self.size {
                let entry = self.matrix[row * self.size + column];
                self.gradient[row] -= entry * amounts[column];
                self.gradient[column] -= entry * amounts[row];
            }
        }
    }

    /// The best step, with `damping(unknown)` added to the diagonal.
    pub fn step(&self, damping: impl Fn(usize) -> f64) -> Vec<f64> {
        self.factor(damping)
            .solve(self.gradient.iter().map(|value| -value).collect())
    }

    /// The Cholesky factor of the damped matrix.
    pub fn factor(&self, damping: impl Fn(usize) -> f64) -> Factor {
        self.clone().eliminate(self.size, damping)
    }

    /// Lets the first `count` unknowns, damped, take their best values for any step of the others. The entries of those
    /// others then give the loss that is left. Zeros are skipped, so a tree is quick if children come before parents.
    pub fn eliminate(&mut self, count: usize, damping: impl Fn(usize) -> f64) -> Factor {
        let size = self.size;
        let mut rows = Vec::with_capacity(count);
        for pivot in 0..count {
            let own = &self.matrix[pivot * size..][..size];
            // Sums are rounded pixel by pixel, so a flat direction can come out slightly negative.
            let diagonal = (own[pivot].max(0.0) + damping(pivot)).sqrt();
            let later = (pivot + 1..size).filter(|&column| own[column] != 0.0);
            let rest = Vec::from_iter(later.map(|column| (column, own[column] / diagonal)));
            let slope = self.gradient[pivot] / diagonal;
            for (at, &(row, share)) in rest.iter().enumerate() {
                self.gradient[row] -= share * slope;
                let entries = &mut self.matrix[row * size..][..size];
                for &(column, other) in &rest[at..] {
                    entries[column] -= share * other;
                }
            }
            rows.push(FactorRow {
                diagonal,
                rest,
                slope,
            });
        }
        Factor(rows)
    }
}

/// An upper Cholesky factor, by rows.
#[derive(Clone, Debug, Default)]
pub struct Factor(pub Vec<FactorRow>);

/// With the earlier unknowns at their best, this one adds `(diagonal·δ + Σ rest·δ + slope)²` to the loss.
#[derive(Clone, Debug)]
pub struct FactorRow {
    /// Its own coefficient.
    pub diagonal: f64,
    /// Those of later unknowns, where they are not zero.
    pub rest: Vec<(usize, f64)>,
    /// The constant.
    pub slope: f64,
}

impl FactorRow {
    /// This unknown's best step, given those of the later ones.
    pub fn best(&self, steps: &[f64]) -> f64 {
        -(self.slope + self.coupled(steps)) / self.diagonal
    }

    fn coupled(&self, steps: &[f64]) -> f64 {
        let terms = self
            .rest
            .iter()
            .map(|&(column, share)| share * steps[column]);
        terms.sum()
    }
}

impl Factor {
    /// The first half of a solve. The squares of the result add up to `valuesᵀ·matrix⁻¹·values`.
    pub fn whiten(&self, mut values: Vec<f64>) -> Vec<f64> {
        for (at, row) in self.0.iter().enumerate() {
            let value = values[at] / row.diagonal;
            values[at] = value;
            for &(column, share) in &row.rest {
                values[column] -= share * value;
            }
        }
        values
    }

    /// `matrix⁻¹·values`.
    pub fn solve(&self, values: Vec<f64>) -> Vec<f64> {
        let mut values = self.whiten(values);
        for (at, row) in self.0.iter().enumerate().rev() {
            values[at] = (values[at] - row.coupled(&values)) / row.diagonal;
        }
        values
    }

    /// Fills in the best steps of the unknowns that were eliminated, given those of the others.
    pub fn back_substitute(&self, steps: &mut [f64]) {
        for (at, row) in self.0.iter().enumerate().rev() {
            steps[at] = row.best(steps);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn penalties_alone_are_solved_exactly() {
        // |(-3, 1) + a·(1, 0) + b·(1, 1)|² is 0 at a = 4, b = -1.
        let mut normal = Normal::new(2);
        normal.add_penalty(
            2.0,
            DVec2::new(-3.0, 1.0),
            &[(0, DVec2::X), (1, DVec2::ONE)],
        );
        let step = normal.step(|_| 1e-12);
        assert!(
            (step[0] - 4.0).abs() < 1e-9 && (step[1] + 1.0).abs() < 1e-9,
            "{step:?}"
        );
    }

    #[test]
    fn eliminating_an_unknown_leaves_the_loss_at_its_best() {
        // (a − b)² + (a − 2)² is least at a = (b + 2)/2, where it is (b − 2)²/2.
        let mut normal = Normal::new(2);
        normal.add_penalty(1.0, DVec2::ZERO, &[(0, DVec2::X), (1, -DVec2::X)]);
        normal.add_spring(0, 1.0, -2.0);
        let factor = normal.eliminate(1, |_| 0.0);
        assert!((normal.entry(1, 1) - 0.5).abs() < 1e-12);
        assert!((normal.gradient[1] + 1.0).abs() < 1e-12);
        let mut steps = [0.0, 6.0];
        factor.back_substitute(&mut steps);
        assert!((steps[0] - 4.0).abs() < 1e-12);
    }
}
