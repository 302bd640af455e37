//! The damped Gauss-Newton routine that fits the amounts of any terms, to landmarks or to pixels.

use super::term::{Term, unknowns};
use crate::normal::Normal;

/// Steps of one fit, at most.
const MOST_STEPS: usize = 14;
/// A step that moves nothing this far, in px, ends a fit.
const SETTLED_PX: f64 = 0.015;
/// So does one that gains less than this share of what the steps before it did.
const SETTLED_GAIN: f64 = 0.001;
/// The cost of moving something by 1 px. It keeps an amount that nothing speaks for where it is.
const DAMPING: f64 = 0.05;
/// A fit that finds an amount to move nothing this far, in px, takes it to be none.
const LEAST_AMOUNT_PX: f64 = 0.1;
/// A term whose amounts together move nothing this far, in px, is the reference's rounding.
const LEAST_TERM_PX: f64 = 0.3;
/// Steps are lengthened up to this many times while they succeed: blur and robust weights make them fall short.
const LONGEST_STRIDE: f64 = 4.0;

/// How well some terms do, and how that changes with each of their unknowns.
pub(super) struct Evaluation {
    /// Higher is better.
    pub gain: f64,
    pub normal: Normal,
    /// For each unknown, the farthest that a unit of it moves anything, in px.
    pub reach: Vec<f64>,
}

/// What a fit has to work on.
pub(super) trait Objective {
    /// The farthest that one step may move anything, in px.
    const LONGEST_STEP_PX: f64;
    /// Whether a full step tends to fall short.
    const IS_UNDERSTATED: bool;

    async fn evaluate(&mut self, terms: &[Term]) -> Evaluation;
}

/// The best terms near some, without the amounts that come to nothing, and their gain.
pub(super) async fn fit(objective: &mut impl Objective, start: Vec<Term>) -> (Vec<Term>, f64) {
    let (terms, best) = descend(objective, start).await;
    let trimmed = trimmed(&terms, &best.reach);
    if trimmed == terms {
        return (terms, best.gain);
    }
    let (terms, best) = descend(objective, trimmed).await;
    (terms, best.gain)
}

async fn descend<O: Objective>(objective: &mut O, mut terms: Vec<Term>) -> (Vec<Term>, Evaluation) {
    let unknowns = unknowns(&terms);
    let mut best = objective.evaluate(&terms).await;
    let first_gain = best.gain;
    let mut stride: f64 = if O::IS_UNDERSTATED { 1.5 } else { 1.0 };
    let mut failures = 0;
    for _ in 0..MOST_STEPS {
        let step = best
            .normal
            .step(|at| DAMPING * best.reach[at] * best.reach[at] + 1e-12);
        let farthest = step
            .iter()
            .zip(&best.reach)
            .map(|(amount, reach)| amount.abs() * reach)
            .fold(0.0, f64::max);
        let allowed = unknowns
            .iter()
            .zip(&step)
            .map(|(unknown, amount)| unknown.1.longest_step() / amount.abs());
        let length = allowed.fold(stride.min(O::LONGEST_STEP_PX / farthest), f64::min);
        if !step.iter().all(|amount| amount.is_finite()) || length * farthest < SETTLED_PX {
            break;
        }
        let mut next = terms.clone();
        for (&(term, knob), amount) in unknowns.iter().zip(&step) {
            next[term].add(knob, length * amount);
        }
        let evaluation = objective.evaluate(&next).await;
        let rise = evaluation.gain - best.gain;
        if rise > 0.0 {
            terms = next;
            best = evaluation;
            if rise < SETTLED_GAIN * (best.gain - first_gain) && stride <= 1.0 {
                break;
            }
            // Within half a pixel the loss is as the step expects.
            let is_far = O::IS_UNDERSTATED && failures == 0 && length * farthest > 0.3;
            stride = if is_far {
                (1.6 * stride).min(LONGEST_STRIDE)
            } else {
                1.0
            };
        } else {
            failures += 1;
            stride = if length > 1.2 { 1.0 } else { 0.4 * length };
            if failures == 3 {
                break;
            }
        }
    }
    (terms, best)
}

fn trimmed(terms: &[Term], reach: &[f64]) -> Vec<Term> {
    let mut reach = reach.iter();
    let mut kept = Vec::new();
    for term in terms {
        let mut trimmed = term.clone();
        let mut total = 0.0;
        for (&knob, reach) in term.knobs.iter().zip(&mut reach) {
            let px = term.amount(knob).abs() * reach;
            if px < LEAST_AMOUNT_PX {
                trimmed.add(knob, -term.amount(knob));
                trimmed.knobs.retain(|&other| other != knob);
            } else {
                total += px;
            }
        }
        if term.knobs.is_empty() || total >= LEAST_TERM_PX {
            kept.push(trimmed);
        }
    }
    kept
}
