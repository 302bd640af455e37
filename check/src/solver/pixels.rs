//! Fitting terms to the references' pixels.

use std::sync::Arc;

use rigfarm_render::{Flow, LOSS_UNIT, Moves};
use rigfarm_shot::Pose;

use super::amounts::{self, Objective};
use super::slopes::{Projection, Slopes};
use super::standing::Standing;
use super::term::{Term, edits_in, unknowns};
use super::window::{Attempt, Windows};
use crate::descent::{Evaluation, Pace};
use crate::lockstep::Port;
use crate::normal::Normal;

/// Slopes are found again once an amount has moved something this far, in px, since they last were.
const STALE_PX: f64 = 3.0;
/// A fit ends before a step that promises under this share of what is left to gain: the rest is another fault's.
const SLIGHT_RISE: f64 = 0.002;

/// Terms that were drawn, and what they save of the loss.
#[derive(Clone, Debug, Default)]
pub(super) struct Trial {
    pub terms: Vec<Term>,
    pub saving: f64,
}

struct Pixels<'a> {
    standings: &'a [&'a Standing<'a>],
    kept: &'a [Term],
    port: &'a Port,
    windows: Windows,
    /// For each view of each standing, as they were at `sloped`. A unit of each unknown is its reach.
    flows: Vec<Arc<Flow>>,
    sloped: Vec<Term>,
    reach: Vec<f64>,
}

/// Fits `free` terms, which hold in all the standings, beside some that are `kept` as they are.
pub(super) async fn fit(
    standings: &[&Standing<'_>],
    kept: &[Term],
    free: Vec<Term>,
    port: &Port,
) -> Trial {
    let mut pixels = Pixels {
        standings,
        kept,
        port,
        windows: Windows::default(),
        flows: Vec::new(),
        sloped: Vec::new(),
        reach: Vec::new(),
    };
    let (terms, saving) = amounts::fit(&mut pixels, free).await;
    Trial { terms, saving }
}

impl Pixels<'_> {
    fn is_stale(&self, terms: &[Term]) -> bool {
        let all = unknowns(terms);
        let has_moved = |(&(term, knob), reach): (&(usize, _), &f64)| {
            (terms[term].amount(knob) - self.sloped[term].amount(knob)).abs() * reach > STALE_PX
        };
        self.flows.is_empty()
            || all != unknowns(&self.sloped)
            || all.iter().zip(&self.reach).any(has_moved)
    }

    fn find_slopes(&mut self, terms: &[Term], poses: &[Pose]) {
        self.sloped = terms.to_vec();
        self.reach = vec![0.0; unknowns(terms).len()];
        let mut flows = Vec::new();
        for (standing, pose) in self.standings.iter().zip(poses) {
            let slopes = Slopes::new(standing.moment, pose, self.kept, terms);
            let views = standing.moment.views.iter();
            let projections = views.map(|view| Projection::new(&view.camera.projection()));
            flows.extend(projections.map(|one| in_view(&slopes, &one, self.reach.len())));
        }
        for moves in flows.iter().flat_map(|flow| flow.meshes.values().flatten()) {
            let squares = moves.vertices.iter().map(|[x, y]| x * x + y * y);
            let reach = &mut self.reach[moves.unknown];
            *reach = reach.max(squares.fold(0.0, f64::max).sqrt());
        }
        let meshes = flows.iter_mut().flat_map(|flow| flow.meshes.values_mut());
        for Moves { unknown, vertices } in meshes.flatten() {
            let unit = 1.0 / self.reach[*unknown].max(1e-12);
            let amounts = vertices.as_flattened_mut().iter_mut();
            amounts.for_each(|amount| *amount *= unit);
        }
        self.flows = flows.into_iter().map(Arc::new).collect();
    }
}

fn in_view(slopes: &Slopes, projection: &Projection, unknowns: usize) -> Flow {
    let projected = |(unknown, moves): &(usize, Vec<_>)| Moves {
        unknown: *unknown,
        vertices: Vec::from_iter(moves.iter().map(|&one| projection.vector(one).to_array())),
    };
    let meshes = slopes.0.iter();
    let meshes = meshes.map(|(&mesh, own)| (mesh, own.iter().map(projected).collect()));
    Flow {
        unknowns,
        meshes: meshes.collect(),
    }
}

impl Objective for Pixels<'_> {
    const PACE: Pace = Pace::PIXELS;

    async fn evaluate(&mut self, terms: &[Term]) -> Evaluation {
        let pose = |standing: &&Standing<'_>| {
            standing.moment.pose(&edits_in(
                self.kept.iter().chain(terms),
                standing.moment.number,
            ))
        };
        let poses: Vec<Pose> = self.standings.iter().map(pose).collect();
        if self.is_stale(terms) {
            self.find_slopes(terms, &poses);
        }
        let mut attempts = Vec::new();
        for (&standing, pose) in self.standings.iter().zip(&poses) {
            for (view, frame) in standing.moment.frames(pose).into_iter().enumerate() {
                let flow = &self.flows[attempts.len()];
                attempts.push(Attempt {
                    standing,
                    view,
                    frame,
                    flow: (flow.unknowns > 0).then(|| flow.clone()),
                });
            }
        }
        let outcomes = self.windows.try_all(attempts, self.port).await;
        let mut normal = Normal::new(self.reach.len());
        for outcome in &outcomes {
            normal.add_projected(&outcome.sums, &self.reach);
        }
        let left: i64 = outcomes
            .iter()
            .map(|one| one.sums.own - one.sums.gain)
            .sum();
        Evaluation {
            gain: outcomes.iter().map(|outcome| outcome.saving).sum(),
            normal,
            reach: self.reach.clone(),
            least_rise: SLIGHT_RISE * left as f64 / LOSS_UNIT as f64,
        }
    }
}
