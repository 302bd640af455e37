//! When two numbers differ, and by how much. They are compared as the `f32`s that a game holds.

use glam::DQuat;
use serde_json::Value;

/// How to compare a row of numbers.
#[derive(Clone, Copy, Debug, Default)]
pub struct Gauge {
    /// The difference that rounding on export explains. With 0, they must be equal.
    pub slack: f32,
    pub meaning: Meaning,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Meaning {
    #[default]
    Plain,
    /// A zero in any channel makes something vanish.
    Scale,
    /// A zero in this channel does.
    Alpha(usize),
    /// A rotation, which its negative equals. Differences are in degrees.
    Quaternion,
}

impl Gauge {
    pub const EXACT: Self = Self::within(0.0);

    pub const fn within(slack: f32) -> Self {
        Self {
            slack,
            meaning: Meaning::Plain,
        }
    }

    pub const fn meaning(self, meaning: Meaning) -> Self {
        Self { meaning, ..self }
    }

    /// The gauge for two sides, of which either may have been rounded.
    pub fn with(self, other: Self) -> Self {
        Self {
            slack: self.slack.max(other.slack),
            ..self
        }
    }

    pub fn same(self, old: &[f32], new: &[f32]) -> bool {
        let all_close = |sign: f32| {
            old.iter()
                .zip(new)
                .all(|(&a, &b)| close(a, sign * b, self.slack))
        };
        old.len() == new.len()
            && (all_close(1.0) || self.meaning == Meaning::Quaternion && all_close(-1.0))
    }

    /// The greatest difference in any channel, or the angle between two rotations.
    pub fn amount(self, old: &[f32], new: &[f32]) -> f64 {
        if self.meaning == Meaning::Quaternion {
            let turn = quaternion(old).conjugate() * quaternion(new);
            return 2.0 * libm::atan2(turn.xyz().length(), turn.w.abs()).to_degrees();
        }
        let gaps = old
            .iter()
            .zip(new)
            .map(|(&a, &b)| (f64::from(a) - f64::from(b)).abs());
        gaps.fold(0.0, f64::max)
    }

    /// Whether only one of the two makes something vanish.
    pub fn hides(self, old: &[f32], new: &[f32]) -> bool {
        let vanishes = |row: &[f32]| match self.meaning {
            Meaning::Scale => row.contains(&0.0),
            Meaning::Alpha(channel) => row.get(channel).is_some_and(|&alpha| alpha <= 0.0),
            Meaning::Plain | Meaning::Quaternion => false,
        };
        vanishes(old) != vanishes(new)
    }

    pub fn of(self, values: &[f64]) -> Numbers {
        Numbers {
            values: singles(values),
            gauge: self,
        }
    }
}

/// One number, or a few that belong together.
pub struct Numbers {
    pub values: Vec<f32>,
    pub gauge: Gauge,
}

pub fn close(a: f32, b: f32, slack: f32) -> bool {
    // A rounded decimal is rounded again to an `f32`, and the exporter's own arithmetic is in `f32`s.
    let reach = slack + 4.0 * f32::EPSILON * a.abs().max(b.abs());
    a == b || slack > 0.0 && (a - b).abs() <= reach || a.is_nan() && b.is_nan()
}

pub fn singles(values: &[f64]) -> Vec<f32> {
    values.iter().map(|&value| value as f32).collect()
}

pub fn quaternion(row: &[f32]) -> DQuat {
    row.first_chunk().map_or(DQuat::IDENTITY, |parts| {
        DQuat::from_array(parts.map(f64::from))
    })
}

/// The shortest decimal that gives this `f32` back: 0.1, not 0.10000000149.
pub fn decimal(value: f32) -> f64 {
    value.to_string().parse().unwrap_or(f64::NAN)
}

/// A measured difference, without the digits that are only the noise of `f32`s.
pub fn tidy(amount: f64) -> f64 {
    format!("{amount:.4e}").parse().unwrap_or(amount)
}

/// One number as itself, and several as an array.
pub fn shown(values: &[f32]) -> Value {
    match *values {
        [value] if value.fract() == 0.0 && value.abs() < 1e9 => (value as i64).into(),
        [value] => decimal(value).into(),
        _ => values.chunks(1).map(shown).collect(),
    }
}
