//! Sparse least squares: the few groups of unknowns that explain most of some displacements.

use std::collections::BTreeMap;
use std::ops::Range;

use glam::DVec2;

use super::suspects::EQUIVALENT;
use crate::normal::{Factor, Normal};

/// Each unknown is damped by this share of its own weight, so that two that act alike cannot cancel without bound.
const RIDGE: f64 = 1e-4;
/// Times that every choice is put to the test again, at most.
const REVIEWS: usize = 4;

/// One displacement: its weight, and how it changes with each unknown that it depends on.
pub(super) struct Row {
    pub weight: f64,
    /// In ascending order of unknown.
    pub slopes: Vec<(usize, DVec2)>,
}

/// A group that was chosen, and those that would do as well in its place.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct Choice {
    pub group: usize,
    pub equivalents: Vec<usize>,
}

pub(super) struct Problem {
    rows: Vec<Row>,
    /// One or two neighbouring unknowns each. Of equals, the earlier is chosen.
    groups: Vec<Range<usize>>,
    /// For each unknown, its entries of the normal matrix with itself and with the next.
    diagonal: Vec<[f64; 2]>,
    /// Whole columns of that matrix, for the unknowns that have been chosen at some time.
    columns: BTreeMap<usize, Vec<f64>>,
}

impl Problem {
    pub fn new(rows: Vec<Row>, groups: Vec<Range<usize>>) -> Self {
        let mut diagonal = vec![[0.0; 2]; groups.iter().map(|group| group.end).max().unwrap_or(0)];
        for Row { weight, slopes } in &rows {
            for (at, &(unknown, slope)) in slopes.iter().enumerate() {
                let next = slopes
                    .get(at + 1)
                    .filter(|next| next.0 == unknown + 1)
                    .map_or(DVec2::ZERO, |next| next.1);
                diagonal[unknown][0] += weight * slope.dot(slope);
                diagonal[unknown][1] += weight * slope.dot(next);
            }
        }
        Self {
            rows,
            groups,
            diagonal,
            columns: BTreeMap::new(),
        }
    }

    /// Chooses at most `most` groups, each of which gains more than `price` for each of its unknowns. `targets` has a
    /// displacement for each row. Returns the choices, and the amount of every unknown.
    pub fn solve(&mut self, targets: &[DVec2], price: f64, most: usize) -> (Vec<Choice>, Vec<f64>) {
        let (pulls, mut chosen) = (
            self.correlate(|at, _| Some(targets[at])),
            Vec::<Choice>::new(),
        );
        for _ in 0..REVIEWS {
            let before = chosen.clone();
            while chosen.len() < most
                && let Some(next) = self.best_beside(&chosen, &pulls, price)
            {
                chosen.push(next);
            }
            // An early choice often stands in for several true ones, and is idle once they are in.
            for _ in 0..chosen.len() {
                chosen.remove(0);
                chosen.extend(self.best_beside(&chosen, &pulls, price));
            }
            if chosen == before {
                break;
            }
        }
        let (unknowns, factor) = self.factor(&chosen);
        let mut amounts = vec![0.0; pulls.len()];
        let solved = factor.solve(unknowns.iter().map(|&unknown| pulls[unknown]).collect());
        unknowns
            .into_iter()
            .zip(solved)
            .for_each(|(unknown, amount)| amounts[unknown] = amount);
        (chosen, amounts)
    }

    /// The weighted sum of the squares of a displacement for each row.
    pub fn energy(&self, displacements: impl Iterator<Item = DVec2>) -> f64 {
        self.rows
            .iter()
            .zip(displacements)
            .map(|(row, moved)| row.weight * moved.length_squared())
            .sum()
    }

    /// The displacement of each row.
    pub fn predict(&self, amounts: &[f64]) -> impl Iterator<Item = DVec2> {
        self.rows.iter().map(|row| {
            row.slopes
                .iter()
                .map(|&(unknown, slope)| slope * amounts[unknown])
                .sum()
        })
    }

    /// For each unknown, the weighted sum of its slopes times a vector that is given for some rows.
    fn correlate(&self, vector: impl Fn(usize, &Row) -> Option<DVec2>) -> Vec<f64> {
        let mut sums = vec![0.0; self.diagonal.len()];
        for (vector, row) in self
            .rows
            .iter()
            .enumerate()
            .filter_map(|(at, row)| Some((vector(at, row)?, row)))
        {
            row.slopes
                .iter()
                .for_each(|&(unknown, slope)| sums[unknown] += row.weight * slope.dot(vector));
        }
        sums
    }

    fn damping(&self, unknown: usize) -> f64 {
        RIDGE * self.diagonal[unknown][0] + 1e-12
    }

    /// The unknowns of some choices, and their normal matrix.
    fn factor(&mut self, chosen: &[Choice]) -> (Vec<usize>, Factor) {
        let unknowns: Vec<usize> = chosen
            .iter()
            .flat_map(|choice| self.groups[choice.group].clone())
            .collect();
        for &unknown in &unknowns {
            if !self.columns.contains_key(&unknown) {
                let slope = |_, row: &Row| {
                    row.slopes
                        .binary_search_by_key(&unknown, |slope| slope.0)
                        .ok()
                        .map(|at| row.slopes[at].1)
                };
                self.columns.insert(unknown, self.correlate(slope));
            }
        }
        let mut normal = Normal::new(unknowns.len());
        normal.add_form(
            |row, column| self.columns[&unknowns[row]][unknowns[column]],
            |_| 0.0,
        );
        let factor = normal.factor(|at| self.damping(unknowns[at]));
        (unknowns, factor)
    }

    /// The group that adds most to what the `chosen` explain, with those fitted afresh beside it.
    fn best_beside(&mut self, chosen: &[Choice], pulls: &[f64], price: f64) -> Option<Choice> {
        let (unknowns, factor) = self.factor(chosen);
        let columns: Vec<&Vec<f64>> = unknowns
            .iter()
            .map(|unknown| &self.columns[unknown])
            .collect();
        let explained = factor.whiten(unknowns.iter().map(|&unknown| pulls[unknown]).collect());
        let dot = |a: &[f64], b: &[f64]| a.iter().zip(b).map(|(a, b)| a * b).sum::<f64>();
        // What is left of an unknown's pull and weight, and its likeness to the chosen.
        let beyond = |unknown: usize| {
            let likeness = factor.whiten(columns.iter().map(|column| column[unknown]).collect());
            let weight = (self.diagonal[unknown][0] - dot(&likeness, &likeness)).max(0.0)
                + self.damping(unknown);
            (
                pulls[unknown] - dot(&likeness, &explained),
                weight,
                likeness,
            )
        };
        let gain = |group: &Range<usize>| {
            let (pull, weight, likeness) = beyond(group.start);
            let second = group.clone().nth(1).map(beyond).map_or(
                0.0,
                |(other_pull, other_weight, other_likeness)| {
                    let shared = self.diagonal[group.start][1] - dot(&likeness, &other_likeness);
                    let left = other_pull - shared * pull / weight;
                    left * left
                        / (other_weight - shared * shared / weight)
                            .max(self.damping(group.start + 1))
                },
            );
            pull * pull / weight + second
        };
        let open = self
            .groups
            .iter()
            .enumerate()
            .filter(|(at, _)| chosen.iter().all(|choice| choice.group != *at));
        let profits: Vec<(usize, f64)> = open
            .map(|(at, group)| (at, gain(group) - price * group.len() as f64))
            .collect();
        let best = profits.iter().map(|one| one.1).fold(0.0, f64::max);
        let mut equals = profits
            .iter()
            .filter(|one| one.1 > (1.0 - EQUIVALENT) * best)
            .map(|one| one.0);
        Some(Choice {
            group: equals.next()?,
            equivalents: equals.collect(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn row(slopes: &[(usize, DVec2)]) -> Row {
        Row {
            weight: 1.0,
            slopes: slopes.to_vec(),
        }
    }

    #[test]
    fn a_choice_that_only_stood_in_for_two_others_is_dropped() {
        // Unknown 0 moves all three points, so alone it explains most. The truth is 1 and 2, which move one each.
        let rows = vec![
            row(&[(0, DVec2::X), (1, DVec2::X)]),
            row(&[(0, DVec2::X), (2, DVec2::X)]),
            row(&[(0, DVec2::X * 0.5)]),
        ];
        let mut problem = Problem::new(rows, vec![0..1, 1..2, 2..3]);
        let (chosen, amounts) =
            problem.solve(&[DVec2::X * 3.0, DVec2::X * 4.0, DVec2::ZERO], 0.01, 3);
        assert_eq!(
            Vec::from_iter(chosen.iter().map(|choice| choice.group)),
            [2, 1]
        );
        assert!(
            amounts
                .iter()
                .zip([0.0, 3.0, 4.0])
                .all(|(found, truth)| (found - truth).abs() < 1e-3),
            "{amounts:?}"
        );
    }

    #[test]
    fn a_pair_is_fitted_together_and_its_twin_is_named() {
        let (x, slant) = (DVec2::X, DVec2::ONE);
        let mut problem = Problem::new(
            vec![row(&[(0, x), (1, slant), (2, x), (3, slant)])],
            vec![0..2, 2..4],
        );
        let (chosen, amounts) = problem.solve(&[DVec2::new(3.0, -1.0)], 0.01, 2);
        assert_eq!(
            chosen,
            [Choice {
                group: 0,
                equivalents: vec![1]
            }]
        );
        assert!(
            (amounts[0] - 4.0).abs() < 0.01 && (amounts[1] + 1.0).abs() < 0.01,
            "{amounts:?}"
        );
    }
}
