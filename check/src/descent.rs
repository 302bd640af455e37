//! The damped Gauss-Newton routine that fits every amount: of an edit, of a drift and of a viewport.

use crate::normal::Normal;

/// A step that gains less than this share of what the steps before it did ends a fit.
const SETTLED_GAIN: f64 = 0.001;
/// So do this many that gain nothing.
const MOST_FAILURES: usize = 3;
/// Steps are lengthened up to this many times while they succeed: blur and robust weights make them fall short.
const LONGEST_STRIDE: f64 = 4.0;
/// Not so a step that moves nothing farther than this, in px. That near, the loss is as it expects.
const NEAR_PX: f64 = 0.3;

/// How well some amounts do, and how that changes with each.
#[derive(Default)]
pub struct Evaluation {
    /// Higher is better.
    pub gain: f64,
    /// The loss of a step from here.
    pub normal: Normal,
    /// For each unknown, the farthest that a unit of it moves anything, in px.
    pub reach: Vec<f64>,
    /// A step from here that promises less than this is not tried, unless it is the first.
    pub least_rise: f64,
}

impl Evaluation {
    /// One with no step to take from it.
    pub fn of(gain: f64) -> Self {
        Self {
            gain,
            ..Self::default()
        }
    }
}

/// How a fit steps.
#[derive(Clone, Copy, Debug)]
pub struct Pace {
    /// Steps of one fit, at most.
    pub most_steps: usize,
    /// The farthest that one step may move anything, in px.
    pub longest_step_px: f64,
    /// A step that moves nothing this far, in px, ends a fit.
    pub settled_px: f64,
    /// The cost of moving something by 1 px. It keeps an amount that nothing speaks for where it is.
    pub damping: f64,
    /// Whether a full step tends to fall short.
    pub is_understated: bool,
}

impl Pace {
    /// For the blurred loss, which says nothing of what lies over 8 px off.
    pub const PIXELS: Self = Self {
        most_steps: 14,
        longest_step_px: 8.0,
        settled_px: 0.015,
        damping: 0.05,
        is_understated: true,
    };

    /// For points that are to reach their targets, from any distance.
    pub const LANDMARKS: Self = Self {
        longest_step_px: f64::INFINITY,
        is_understated: false,
        ..Self::PIXELS
    };
}

/// What a fit has to work on.
#[expect(async_fn_in_trait, reason = "a fit stays on its thread")]
pub trait Objective {
    /// The most that one step may add to an unknown.
    fn longest_step(&self, unknown: usize) -> f64;

    /// Only the gain is read unless it is over `to_beat`.
    async fn evaluate(&mut self, amounts: &[f64], to_beat: f64) -> Evaluation;
}

/// The best amounts near some, and how they do.
pub async fn descend(
    objective: &mut impl Objective,
    mut amounts: Vec<f64>,
    pace: Pace,
) -> (Vec<f64>, Evaluation) {
    let mut best = objective.evaluate(&amounts, f64::NEG_INFINITY).await;
    let first_gain = best.gain;
    let mut failures = 0;
    let mut step = full_step(&best, pace);
    let falls_short = |px: f64| pace.is_understated && px > NEAR_PX;
    let mut stride: f64 = if falls_short(farthest(&step, &best)) {
        1.5
    } else {
        1.0
    };
    for _ in 0..pace.most_steps {
        let slopes = step.iter().zip(&best.normal.gradient);
        let promise: f64 = slopes.map(|(amount, slope)| -amount * slope).sum();
        if promise * stride.min(1.0) < best.least_rise {
            break;
        }
        let farthest = farthest(&step, &best);
        let allowed = (0..step.len()).map(|at| objective.longest_step(at) / step[at].abs());
        let length = allowed.fold(stride.min(pace.longest_step_px / farthest), f64::min);
        if !step.iter().all(|amount| amount.is_finite()) || length * farthest < pace.settled_px {
            break;
        }
        let next = Vec::from_iter(
            amounts
                .iter()
                .zip(&step)
                .map(|(old, more)| old + length * more),
        );
        let evaluation = objective.evaluate(&next, best.gain).await;
        let rise = evaluation.gain - best.gain;
        if rise > 0.0 {
            amounts = next;
            best = evaluation;
            if rise < SETTLED_GAIN * (best.gain - first_gain) && stride <= 1.0 {
                break;
            }
            step = full_step(&best, pace);
            stride = if failures == 0 && falls_short(length * farthest) {
                (1.6 * stride).min(LONGEST_STRIDE)
            } else {
                1.0
            };
        } else {
            failures += 1;
            stride = if length > 1.2 { 1.0 } else { 0.4 * length };
            if failures == MOST_FAILURES {
                break;
            }
        }
    }
    (amounts, best)
}

/// The most that one unknown of a step moves anything, in px.
fn farthest(step: &[f64], evaluation: &Evaluation) -> f64 {
    let moves = step.iter().zip(&evaluation.reach);
    moves.fold(0.0, |most, (amount, reach)| {
        f64::max(most, amount.abs() * reach)
    })
}

fn full_step(evaluation: &Evaluation, pace: Pace) -> Vec<f64> {
    let reach = &evaluation.reach;
    evaluation
        .normal
        .step(|at| pace.damping * reach[at] * reach[at] + 1e-12)
}
