//! Fitting terms to the references' pixels.

use glam::DVec2;
use rigfarm_render::{Cells, Want};
use rigfarm_shot::Pose;

use super::amounts::{self, Objective};
use super::slopes::{Projection, Slopes, vertices};
use super::standing::Standing;
use super::term::{Term, edits_in, unknowns};
use super::window::{Attempt, Outcome, Windows};
use crate::descent::{Evaluation, Pace};
use crate::lockstep::Port;
use crate::normal::{Field, Normal};
use crate::track::shares;

/// Slopes are found again once an amount has moved something this far, in px, since they last were.
const STALE_PX: f64 = 3.0;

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
    /// For each standing, as they were at `sloped`.
    slopes: Vec<Slopes>,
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
        slopes: Vec::new(),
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
        self.slopes.is_empty()
            || all != unknowns(&self.sloped)
            || all.iter().zip(&self.reach).any(has_moved)
    }

    fn find_slopes(&mut self, terms: &[Term], poses: &[Pose]) {
        self.sloped = terms.to_vec();
        self.reach = vec![0.0; unknowns(terms).len()];
        self.slopes.clear();
        for (standing, pose) in self.standings.iter().zip(poses) {
            let slopes = Slopes::new(standing.moment, pose, self.kept, terms);
            for view in &standing.moment.views {
                let projection = Projection::new(&view.camera.projection());
                for (unknown, moves) in slopes.0.values().flatten() {
                    let squares = moves
                        .iter()
                        .map(|&one| projection.vector(one).length_squared());
                    self.reach[*unknown] =
                        self.reach[*unknown].max(squares.fold(0.0, f64::max).sqrt());
                }
            }
            self.slopes.push(slopes);
        }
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
        for ((&standing, pose), slopes) in self.standings.iter().zip(&poses).zip(&self.slopes) {
            for (view, frame) in standing.moment.frames(pose).into_iter().enumerate() {
                attempts.push(Attempt {
                    standing,
                    view,
                    frame,
                    moving: slopes.0.keys().copied().collect(),
                });
            }
        }
        let want = if self.reach.is_empty() {
            Want::Gain
        } else {
            Want::Step(Cells::Triangles)
        };
        let outcomes = self.windows.try_all(attempts, want, self.port).await;
        let mut normal = Normal::new(self.reach.len());
        let mut remaining = outcomes.iter();
        for ((standing, pose), slopes) in self.standings.iter().zip(&poses).zip(&self.slopes) {
            for (view, outcome) in standing.moment.views.iter().zip(&mut remaining) {
                let projection = Projection::new(&view.camera.projection());
                add_view(&mut normal, standing, pose, slopes, &projection, outcome);
            }
        }
        Evaluation {
            gain: outcomes.iter().map(|outcome| outcome.saving).sum(),
            normal,
            reach: self.reach.clone(),
        }
    }
}

/// Within a triangle, pixels move as the mean of its corners by their shares.
fn add_view(
    normal: &mut Normal,
    standing: &Standing<'_>,
    pose: &Pose,
    slopes: &Slopes,
    projection: &Projection,
    outcome: &Outcome,
) {
    let mut cells = &outcome.sums.cells[..];
    let mut fields = Vec::new();
    for sprite in outcome.subject.iter().rev() {
        let (before, own) = cells.split_at(cells.len().saturating_sub(sprite.triangles().len()));
        cells = before;
        let draw = pose.draws.iter().find(|draw| draw.mesh == sprite.mesh());
        let Some((draw, slopes)) = draw.zip(slopes.0.get(&sprite.mesh())) else {
            continue;
        };
        let points = Vec::from_iter(
            vertices(standing.scene(), pose, draw)
                .into_iter()
                .map(|world| projection.point(world)),
        );
        for (corners, cell) in sprite
            .triangles()
            .iter()
            .zip(own)
            .filter(|(_, cell)| cell[0] != 0 || cell[12] != 0)
        {
            let corners = corners.map(|corner| corner as usize);
            let shares = shares(corners.map(|corner| points[corner]), outcome.sums.origin);
            fields.clear();
            for (unknown, moves) in slopes {
                let moves: [DVec2; 3] = corners.map(|corner| projection.vector(moves[corner]));
                let along = |axis: usize| {
                    (0..3)
                        .map(|corner| shares[corner] * moves[corner][axis])
                        .sum()
                };
                if moves != [DVec2::ZERO; 3] {
                    fields.push((*unknown, Field([along(0), along(1)])));
                }
            }
            normal.add_cell(cell, &fields);
        }
    }
}
