//! Long lists of numbers: vertices, their weights, and indices.

use std::rc::Rc;
use std::sync::Arc;

use serde_json::{Value, json};

use crate::difference::Difference;
use crate::number::{Gauge, close, shown};
use crate::pairing::Pairs;
use crate::{Object, Share};

/// Rows of one width.
pub struct List {
    /// What a row is, in the plural.
    pub unit: &'static str,
    /// At least 1.
    pub width: usize,
    pub values: Arc<[f32]>,
    pub gauge: Gauge,
}

impl List {
    pub fn of<const N: usize>(unit: &'static str, rows: &[[f64; N]], gauge: Gauge) -> Self {
        Self {
            unit,
            width: N,
            values: rows
                .as_flattened()
                .iter()
                .map(|&value| value as f32)
                .collect(),
            gauge,
        }
    }

    pub fn rows(&self) -> usize {
        self.values.len() / self.width
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }

    pub fn difference(&self, new: &Self) -> Option<Difference> {
        if self.rows() != new.rows() {
            return Some(Difference::abrupt(
                json!({self.unit: self.rows()}),
                json!({new.unit: new.rows()}),
            ));
        }
        let gauge = self.gauge.with(new.gauge);
        let mut tally = Tally::default();
        for row in (0..self.rows()).filter(|&row| !gauge.same(self.row(row), new.row(row))) {
            tally.count(row, gauge.amount(self.row(row), new.row(row)));
            tally.is_abrupt |= self.width != new.width || gauge.hides(self.row(row), new.row(row));
        }
        tally.difference(self.rows(), self.unit, |row| {
            [self, new].map(|side| shown(side.row(row)))
        })
    }
}

/// The bones that each vertex follows.
pub struct Bindings {
    /// What [`Binding::bone`] indexes.
    pub bones: Rc<[Rc<Object>]>,
    /// Vertex `v` owns `bindings[starts[v]..starts[v + 1]]`.
    pub starts: Vec<u32>,
    pub bindings: Vec<Binding>,
    /// Spine's bindings have positions, and deform keys count on their order. glTF's have neither.
    pub has_positions: bool,
    /// The slack of a weight, x and y.
    pub slack: [f32; 3],
}

pub struct Binding {
    pub bone: usize,
    /// The weight, then x and y in the bone's space.
    pub numbers: [f32; 3],
}

impl Bindings {
    pub fn rows(&self) -> usize {
        self.starts.len().saturating_sub(1)
    }

    fn row(&self, vertex: usize) -> &[Binding] {
        &self.bindings[self.starts[vertex] as usize..self.starts[vertex + 1] as usize]
    }

    fn shown(&self, vertex: usize) -> Value {
        let width = if self.has_positions { 3 } else { 1 };
        let entry = |binding: &Binding| {
            (
                self.bones[binding.bone].name.clone(),
                shown(&binding.numbers[..width]),
            )
        };
        self.row(vertex).iter().map(entry).collect()
    }

    pub fn difference(&self, new: &Self, pairs: &Pairs) -> Option<Difference> {
        if self.rows() != new.rows() {
            return Some(Difference::abrupt(
                json!({"vertices": self.rows()}),
                json!({"vertices": new.rows()}),
            ));
        }
        let mut tally = Tally::default();
        let mut matching = std::collections::BTreeMap::new();
        let mut same_bone = |old: &Binding, now: &Binding| {
            *matching
                .entry((old.bone, now.bone))
                .or_insert_with(|| pairs.matches(&self.bones[old.bone], &new.bones[now.bone]))
        };
        for vertex in 0..self.rows() {
            let [old_row, new_row] = [self.row(vertex), new.row(vertex)];
            let mut is_rebound = old_row.len() != new_row.len();
            let mut gap = None;
            for (place, old) in old_row.iter().enumerate() {
                let mut partner = new_row.get(place).filter(|now| same_bone(old, now));
                if partner.is_none() && !self.has_positions {
                    partner = new_row.iter().find(|now| same_bone(old, now));
                }
                match partner {
                    Some(now) if self.is_close(old, now) => {}
                    Some(now) => {
                        gap = Some(
                            Gauge::EXACT
                                .amount(&old.numbers, &now.numbers)
                                .max(gap.unwrap_or(0.0)),
                        )
                    }
                    None => is_rebound = true,
                }
            }
            // A vertex that follows other bones counts as a whole weight.
            if let Some(amount) = if is_rebound { Some(1.0) } else { gap } {
                tally.count(vertex, amount);
            }
            tally.is_abrupt |= is_rebound;
        }
        tally.difference(self.rows(), "vertices", |vertex| {
            [self.shown(vertex), new.shown(vertex)]
        })
    }

    fn is_close(&self, old: &Binding, new: &Binding) -> bool {
        (0..3).all(|at| close(old.numbers[at], new.numbers[at], self.slack[at]))
    }
}

/// Counts the elements that differ, and keeps the first of those that differ most.
#[derive(Default)]
pub struct Tally<At> {
    differing: usize,
    worst: Option<(At, f64)>,
    pub is_abrupt: bool,
}

impl<At: Copy + serde::Serialize> Tally<At> {
    pub fn count(&mut self, at: At, amount: f64) {
        self.differing += 1;
        if self.worst.is_none_or(|(_, most)| amount > most) {
            self.worst = Some((at, amount));
        }
    }

    /// `values` gives the old and the new value of an element.
    pub fn difference(
        self,
        of: usize,
        unit: &str,
        values: impl FnOnce(At) -> [Value; 2],
    ) -> Option<Difference> {
        let (at, amount) = self.worst?;
        let [old, new] = values(at).map(|value| json!({"at": at, "value": value}));
        Some(Difference {
            amount: Some(amount),
            share: Some(Share::new(self.differing, of, unit)),
            is_abrupt: self.is_abrupt,
            ..Difference::abrupt(old, new)
        })
    }
}
