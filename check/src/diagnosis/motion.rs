//! The best way for one bone or slot to explain the displacements of one frame.
//!
//! A suspect moves a point by `share·shift + lever·growth + conj(lever)·skew`: `share` is how much the point follows the
//! suspect, `lever` is that times its offset from the pivot, and `growth` is a complex factor less 1. The squared
//! displacement that this explains is a quadratic form, so a few sums serve every guess.

use glam::{DMat2, DVec2};

use crate::normal::Normal;
use crate::plane_map::conjugate;

/// One point says nothing of turn or growth. This much spread, in px², settles that as none.
const LEAST_SPREAD: f64 = 0.1;

/// What a suspect is taken to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Turn,
    Scale,
    Shift,
    /// All three.
    Any,
    /// All three, and more along one axis than the other.
    Stretch,
}

/// A suspect's part in one frame's displacements, reference minus candidate.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Move {
    pub shift: DVec2,
    pub growth: DVec2,
    pub skew: DVec2,
}

impl Move {
    pub fn turn(radians: f64) -> Self {
        let (sin, cos) = libm::sincos(radians);
        Self {
            growth: DVec2::new(cos - 1.0, sin),
            ..Self::default()
        }
    }

    pub fn factor(&self) -> DVec2 {
        self.growth + DVec2::X
    }

    pub fn radians(&self) -> f64 {
        libm::atan2(self.factor().y, self.factor().x)
    }

    pub fn displacement(&self, share: f64, lever: DVec2) -> DVec2 {
        self.shift * share + lever.rotate(self.growth) + conjugate(lever).rotate(self.skew)
    }

    /// The factor by which it lengthens a direction.
    pub fn scale_along(&self, direction: DVec2) -> f64 {
        let unit = direction.normalize_or(DVec2::X);
        (unit + self.displacement(0.0, unit)).length()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Form {
    /// Σ w·share², Σ w·share·lever and Σ w·|lever|².
    pub mass: f64,
    moment: DVec2,
    pub inertia: f64,
    /// Σ w·lever², and the part of `mass` that was found to be stretched.
    elongation: DVec2,
    pub stretched_mass: f64,
    /// Σ w·share·shift, Σ w·conj(lever)·shift and Σ w·lever·shift.
    push: DVec2,
    torque: DVec2,
    strain: DVec2,
}

impl Form {
    pub fn add(&mut self, weight: f64, share: f64, lever: DVec2, shift: DVec2) {
        self.mass += weight * share * share;
        self.moment += lever * weight * share;
        self.inertia += weight * lever.length_squared();
        self.elongation += lever.rotate(lever) * weight;
        self.strain += lever.rotate(shift) * weight;
        self.push += shift * weight * share;
        self.torque += conjugate(lever).rotate(shift) * weight;
    }

    /// How much a move lowers the weighted sum of squared displacements.
    pub fn explains(&self, guess: Move) -> f64 {
        2.0 * self.pull(guess) - self.inner(guess, guess)
    }

    /// The weighted sum of a move's displacements times those that were seen.
    fn pull(&self, guess: Move) -> f64 {
        guess.shift.dot(self.push) + guess.growth.dot(self.torque) + guess.skew.dot(self.strain)
    }

    /// The same for two moves.
    fn inner(&self, a: Move, b: Move) -> f64 {
        let across = |a: Move, b: Move| {
            a.shift.dot(b.displacement(0.0, self.moment))
                + self.elongation.rotate(a.growth).dot(b.skew)
        };
        let direct = self.mass * a.shift.dot(b.shift)
            + self.inertia * (a.growth.dot(b.growth) + a.skew.dot(b.skew));
        direct + across(a, b) + across(b, a)
    }

    pub fn best(&self, kind: Kind) -> Move {
        let (mass, inertia) = (self.mass + 1e-9, self.inertia + 1e-6);
        match kind {
            Kind::Turn => Move::turn(
                Move {
                    growth: self.torque / inertia,
                    ..Move::default()
                }
                .radians(),
            ),
            Kind::Scale => Move {
                growth: DVec2::X * self.torque.x / inertia,
                ..Move::default()
            },
            Kind::Shift => Move {
                shift: self.push / mass,
                ..Move::default()
            },
            Kind::Any => {
                let spread = inertia - self.moment.length_squared() / mass + LEAST_SPREAD * mass;
                let growth =
                    (self.torque - conjugate(self.moment).rotate(self.push) / mass) / spread;
                Move {
                    shift: (self.push - self.moment.rotate(growth)) / mass,
                    growth,
                    ..Move::default()
                }
            }
            Kind::Stretch => constant_moves(
                kind,
                &[*self],
                &[Axes {
                    outer: DMat2::IDENTITY,
                    own: DMat2::IDENTITY,
                }],
            )[0],
        }
    }
}

/// A suspect's axes in one frame, in pixels.
#[derive(Clone, Copy, Debug)]
pub(super) struct Axes {
    /// Those that its position and rotation are given in.
    pub outer: DMat2,
    /// Those that it is scaled along.
    pub own: DMat2,
}

impl Axes {
    /// What one unit of each unknown does: shift in x and y, growth, turn, and skew along and between its own axes.
    pub fn units(&self) -> [Move; 6] {
        let (still, along) = (Move::default(), self.own.x_axis.normalize_or(DVec2::X));
        let skew = along.rotate(along);
        [
            Move {
                shift: self.outer.x_axis,
                ..still
            },
            Move {
                shift: self.outer.y_axis,
                ..still
            },
            Move {
                growth: DVec2::X,
                ..still
            },
            Move {
                growth: DVec2::Y * self.outer.determinant().signum(),
                ..still
            },
            Move { skew, ..still },
            Move {
                skew: skew.perp() * self.own.determinant().signum(),
                ..still
            },
        ]
    }
}

/// The best move that is the same in every frame's own space, for each frame.
pub(super) fn constant_moves(kind: Kind, forms: &[Form], axes: &[Axes]) -> Vec<Move> {
    let unknowns = match kind {
        Kind::Turn => {
            let side = |axes: &Axes| axes.outer.determinant().signum();
            let turns = forms
                .iter()
                .zip(axes)
                .map(|(form, axes)| form.inertia * form.best(kind).radians() * side(axes));
            let radians = turns.sum::<f64>()
                / forms
                    .iter()
                    .map(|form| form.inertia)
                    .sum::<f64>()
                    .max(1e-300);
            return axes
                .iter()
                .map(|axes| Move::turn(radians * side(axes)))
                .collect();
        }
        Kind::Scale => 2..3,
        Kind::Shift => 0..2,
        Kind::Any => 0..4,
        Kind::Stretch => 0..6,
    };
    let mut normal = Normal::new(unknowns.len());
    for (form, axes) in forms.iter().zip(axes) {
        let units = &axes.units()[unknowns.clone()];
        let inner = |a: usize, b: usize| {
            let caution = units[a].growth.dot(units[b].growth) + units[a].skew.dot(units[b].skew);
            form.inner(units[a], units[b]) + LEAST_SPREAD * form.mass * caution
        };
        normal.add_form(inner, |unknown| -form.pull(units[unknown]));
    }
    let solved = normal.step(|_| 1e-9);
    let add = |sum: Move, (unit, &amount): (&Move, &f64)| Move {
        shift: sum.shift + unit.shift * amount,
        growth: sum.growth + unit.growth * amount,
        skew: sum.skew + unit.skew * amount,
    };
    axes.iter()
        .map(|axes| {
            axes.units()[unknowns.clone()]
                .iter()
                .zip(&solved)
                .fold(Move::default(), add)
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_turn_about_the_pivot_is_explained_by_a_turn_and_not_by_a_shift() {
        let (truth, mut form, mut total) = (Move::turn(0.3), Form::default(), 0.0);
        for lever in [
            DVec2::new(10.0, 0.0),
            DVec2::new(30.0, 5.0),
            DVec2::new(-4.0, 12.0),
        ] {
            form.add(2.0, 1.0, lever, truth.displacement(1.0, lever));
            total += 2.0 * truth.displacement(1.0, lever).length_squared();
        }
        assert!((form.best(Kind::Turn).radians() - 0.3).abs() < 1e-6);
        assert!((form.explains(form.best(Kind::Turn)) - total).abs() < 1e-6);
        assert!(form.explains(form.best(Kind::Shift)) < 0.5 * total);
    }

    #[test]
    fn a_stretch_along_one_axis_is_recovered() {
        let (along, mut form) = (DVec2::new(0.6, 0.8), Form::default());
        for lever in [
            DVec2::new(40.0, 0.0),
            DVec2::new(30.0, 50.0),
            DVec2::new(-40.0, 12.0),
            DVec2::new(5.0, -30.0),
        ] {
            form.add(1.0, 1.0, lever, along * 0.2 * lever.dot(along));
        }
        let found = form.best(Kind::Stretch);
        assert!(
            (found.scale_along(along) - 1.2).abs() < 1e-3
                && (found.scale_along(along.perp()) - 1.0).abs() < 1e-3
        );
    }
}
