//! Normal equations, from a probe's integer sums to a solved step.

use glam::{DVec2, DVec3};
use rigfarm_render::CELL_SUMS;

/// From a step's sums to loss units: quarter levels squared, and the weight's factor of 3·100.
const STEP_UNIT: f64 = 16.0 * 300.0;

/// How pixels move with one unknown: for x and for y, the coefficients of 1, x and y.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Field(pub [DVec3; 2]);

/// A quantity's sums times 1, x, y, x², xy and y², as a symmetric matrix over (1, x, y).
pub(crate) fn moment_matrix(sums: &[i64]) -> glam::DMat3 {
    let [one, x, y, xx, xy, yy] = std::array::from_fn(|at| sums[at] as f64);
    glam::DMat3::from_cols_array(&[one, x, y, x, xx, xy, y, xy, yy])
}

/// The loss after a step `δ` is about `δᵀ·matrix·δ + 2·gradient·δ` more than before.
#[derive(Clone, Debug)]
pub(crate) struct Normal {
    size: usize,
    matrix: Vec<f64>,
    gradient: Vec<f64>,
}

impl Normal {
    pub fn new(size: usize) -> Self {
        Self {
            size,
            matrix: vec![0.0; size * size],
            gradient: vec![0.0; size],
        }
    }

    /// Adds one cell, whose pixels move by these fields of these unknowns.
    pub fn add_cell(&mut self, cell: &[i64; CELL_SUMS], fields: &[(usize, Field)]) {
        let [xx, xy, yy] = [0, 6, 12].map(|start| moment_matrix(&cell[start..]) / STEP_UNIT);
        let [along_x, along_y] = [18, 21].map(|start| {
            DVec3::from_array([0, 1, 2].map(|at| cell[start + at] as f64)) / STEP_UNIT
        });
        for &(row, Field([u, v])) in fields {
            self.gradient[row] += u.dot(along_x) + v.dot(along_y);
            let on_u = xx * u + xy * v;
            let on_v = xy * u + yy * v;
            for &(column, Field([other_u, other_v])) in fields {
                self.matrix[row * self.size + column] += on_u.dot(other_u) + on_v.dot(other_v);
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

    /// The best step, with `damping(unknown)` added to the diagonal.
    pub fn step(&self, damping: impl Fn(usize) -> f64) -> Vec<f64> {
        self.factor(damping)
            .solve(self.gradient.iter().map(|value| -value).collect())
    }

    /// The Cholesky factor of the damped matrix.
    pub fn factor(&self, damping: impl Fn(usize) -> f64) -> Factor {
        let size = self.size;
        let mut lower = self.matrix.clone();
        for row in 0..size {
            lower[row * size + row] += damping(row);
            for column in 0..=row {
                let known: f64 = (0..column)
                    .map(|at| lower[row * size + at] * lower[column * size + at])
                    .sum();
                let rest = lower[row * size + column] - known;
                // Sums are rounded pixel by pixel, so a flat direction can come out slightly negative.
                lower[row * size + column] = if row == column {
                    rest.max(damping(row)).sqrt()
                } else {
                    rest / lower[column * size + column]
                };
            }
        }
        Factor { size, lower }
    }
}

pub(crate) struct Factor {
    size: usize,
    lower: Vec<f64>,
}

impl Factor {
    /// The first half of a solve.
    fn whiten(&self, mut values: Vec<f64>) -> Vec<f64> {
        let at = |row: usize, column: usize| self.lower[row * self.size + column];
        for row in 0..self.size {
            values[row] = (values[row]
                - (0..row)
                    .map(|column| at(row, column) * values[column])
                    .sum::<f64>())
                / at(row, row);
        }
        values
    }

    pub fn solve(&self, values: Vec<f64>) -> Vec<f64> {
        let at = |row: usize, column: usize| self.lower[row * self.size + column];
        let mut values = self.whiten(values);
        for row in (0..self.size).rev() {
            values[row] = (values[row]
                - (row + 1..self.size)
                    .map(|later| at(later, row) * values[later])
                    .sum::<f64>())
                / at(row, row);
        }
        values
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
}
