//! Fitting the amounts of any terms, and dropping those that come to nothing.

use super::term::{Knob, Term, unknowns};
use crate::descent::{self, Evaluation, Pace};

/// A fit that finds an amount to move nothing this far, in px, takes it to be none.
const LEAST_AMOUNT_PX: f64 = 0.1;
/// A term whose amounts together move nothing this far, in px, is the reference's rounding.
const LEAST_TERM_PX: f64 = 0.3;

/// What terms are fitted to.
pub(super) trait Objective {
    const PACE: Pace;

    async fn evaluate(&mut self, terms: &[Term]) -> Evaluation;
}

/// An objective over what is added to each unknown of some terms.
struct Additions<'a, O> {
    objective: &'a mut O,
    start: Vec<Term>,
    unknowns: Vec<(usize, Knob)>,
}

impl<O> Additions<'_, O> {
    fn terms(&self, amounts: &[f64]) -> Vec<Term> {
        let mut terms = self.start.clone();
        for (&(term, knob), &amount) in self.unknowns.iter().zip(amounts) {
            terms[term].add(knob, amount);
        }
        terms
    }
}

impl<O: Objective> descent::Objective for Additions<'_, O> {
    fn longest_step(&self, unknown: usize) -> f64 {
        self.unknowns[unknown].1.longest_step()
    }

    async fn evaluate(&mut self, amounts: &[f64], _: f64) -> Evaluation {
        let terms = self.terms(amounts);
        self.objective.evaluate(&terms).await
    }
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

async fn descend<O: Objective>(objective: &mut O, start: Vec<Term>) -> (Vec<Term>, Evaluation) {
    let mut additions = Additions {
        objective,
        unknowns: unknowns(&start),
        start,
    };
    let none = vec![0.0; additions.unknowns.len()];
    let (amounts, best) = descent::descend(&mut additions, none, O::PACE).await;
    (additions.terms(&amounts), best)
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
