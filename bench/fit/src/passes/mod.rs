//! The order in which frames are searched: a few from nothing, the rest from their neighbours, and then once more
//! those that a neighbour does better than.

mod settle;
mod steady;

use std::collections::BTreeSet;

use rigfarm_check::solving::spread;

pub use self::settle::FINEST_NUDGE;
use crate::FitError;
use crate::footage::{Captures, Footage};
use crate::learn::{Learned, learn};
use crate::model::leeway::Leeway;
use crate::model::unknowns::{Knob, Posture};
use crate::search::capture::{Capture, capture, judge};

/// One frame in about this many is searched from nothing.
const SEED_SPACING: usize = 8;
/// Rounds of second tries, and the tries of one frame, at most.
const RETRY_ROUNDS: usize = 6;
const MOST_RETRIES: usize = 2;
/// A frame is tried again from a neighbour whose MAE is under this share of its own.
const BETTER: f64 = 0.7;
/// The same holds for strain, with this much more, in loss units. A plainer posture may add this to the MAE.
const STRAINED: f64 = 15.0;
const PLAINER_WORTH: f64 = 0.3;
/// Postures from all over the footage that a second try may also start from.
const EXAMPLES: usize = 16;

pub struct Passes<'a, 'f> {
    pub footage: &'a mut Footage<'f>,
    pub leeway: &'a Leeway,
    pub captures: Captures,
    pub learned: Learned,
}

/// How well each of some postures, one for each still, draws its frame.
pub fn survey(
    footage: &Footage<'_>,
    postures: impl IntoIterator<Item = Posture>,
) -> Result<Vec<Capture>, FitError> {
    let jobs = Vec::from_iter(postures.into_iter().take(footage.stills.len()).enumerate());
    footage.study(&jobs, async |study, posture| {
        judge(study, posture.clone()).await
    })
}

impl<'a, 'f> Passes<'a, 'f> {
    pub fn new(footage: &'a mut Footage<'f>, leeway: &'a Leeway) -> Self {
        Self {
            captures: vec![None; footage.stills.len()],
            learned: Learned::nothing(footage),
            footage,
            leeway,
        }
    }

    /// Searches every frame, starting each from its own posture in `first` among others. Loose parts have no setup
    /// pose to learn.
    pub fn search(&mut self, first: &[Capture]) -> Result<(), FitError> {
        let is_loose = self.footage.figure.is_loose.contains(&true);
        self.footage.job.progress.begin("posing", first.len());
        let seeds = Vec::from_iter((0..self.footage.takes.len()).flat_map(|take| {
            let stills = self.footage.stills_of(take);
            spread(stills.len(), stills.len().div_ceil(SEED_SPACING))
                .into_iter()
                .map(move |at| stills.start + at)
        }));
        self.visit(&seeds, first)?;
        if self.footage.notice_antialiasing(&self.captures)? {
            self.footage.job.progress.begin("posing", first.len());
            self.visit(&seeds, first)?;
        }
        if !is_loose {
            self.learned = learn(self.footage, self.leeway, &mut self.captures.clone());
        }
        while !self.footage.job.is_interrupted() {
            let is_next = |&still: &usize| {
                self.captures[still].is_none() && !self.neighbours(still).is_empty()
            };
            let wave = Vec::from_iter((0..first.len()).filter(is_next));
            if wave.is_empty() {
                break;
            }
            self.visit(&wave, first)?;
        }
        if !is_loose {
            self.retry()?;
            self.relax()?;
        }
        // After an interrupt, a frame keeps its keys if it was right as it stood, and what an earlier search found.
        let unchanged = self.footage.unchanged();
        for (own, first) in self
            .captures
            .iter_mut()
            .zip(first)
            .filter(|(_, first)| !first.is_far_out() || first.posture != unchanged)
        {
            own.get_or_insert_with(|| first.clone());
        }
        Ok(())
    }

    fn neighbours(&self, still: usize) -> Vec<(isize, &Capture)> {
        let at = |steps: isize| Some((steps, self.at(still, steps)?));
        [-1, 1].into_iter().filter_map(at).collect()
    }

    fn at(&self, still: usize, steps: isize) -> Option<&Capture> {
        self.captures[self.footage.beside(still, steps)?].as_ref()
    }

    /// A neighbour's posture, and that carried on at the pace that it came with.
    fn starts_from(&self, still: usize, steps: isize) -> Vec<Posture> {
        let Some(near) = self.at(still, steps) else {
            return Vec::new();
        };
        let toward = |other: &Capture, share: f64| {
            let mut posture = near.posture.clone();
            for (unknown, (amount, &far)) in posture
                .amounts
                .iter_mut()
                .zip(&other.posture.amounts)
                .enumerate()
            {
                *amount += share * Knob::of(unknown).difference(far, *amount);
            }
            posture
        };
        let mut starts = vec![near.posture.clone()];
        starts.extend(self.at(still, 2 * steps).map(|far| toward(far, -0.8)));
        starts.extend(self.at(still, -steps).map(|other| toward(other, 0.5)));
        // Where the author's keys are wrong, the neighbour's pose is nearer than its correction.
        let shift = self
            .footage
            .own_motion(still, still.saturating_add_signed(steps));
        let moved = |start: &Posture| {
            let amounts = start
                .amounts
                .iter()
                .zip(&shift)
                .map(|(amount, shift)| amount + shift);
            Posture {
                amounts: amounts.collect(),
                looks: start.looks.clone(),
            }
        };
        if shift.iter().any(|&shift| shift != 0.0) {
            starts.push(moved(&near.posture));
        }
        starts
    }

    fn visit(&mut self, stills: &[usize], first: &[Capture]) -> Result<(), FitError> {
        let starts = |&still: &usize| {
            let centre = self.learned.takes[self.footage.stills[still].take]
                .centre
                .clone();
            let mut starts = vec![first[still].posture.clone(), Posture::with_amounts(centre)];
            starts.extend(
                [-1, 1]
                    .into_iter()
                    .flat_map(|steps| self.starts_from(still, steps)),
            );
            (still, starts)
        };
        let jobs = Vec::from_iter(stills.iter().map(starts));
        let found = self.run(jobs, true)?;
        found
            .into_iter()
            .for_each(|(still, capture)| self.captures[still] = Some(capture));
        Ok(())
    }

    fn retry(&mut self) -> Result<(), FitError> {
        // For each still, the MAE of each neighbour that it has been tried from.
        let mut tried: Vec<Vec<f64>> = vec![Vec::new(); self.captures.len()];
        for round in 0..RETRY_ROUNDS {
            let settled = Vec::from_iter(
                self.captures
                    .iter()
                    .flatten()
                    .filter(|one| !one.is_wanting()),
            );
            let examples = Vec::from_iter(
                spread(settled.len(), EXAMPLES)
                    .into_iter()
                    .map(|at| settled[at].posture.clone()),
            );
            let mut jobs = Vec::new();
            for (still, tried) in tried
                .iter_mut()
                .enumerate()
                .filter(|(_, tried)| tried.len() < MOST_RETRIES)
            {
                let Some(own) = self.captures[still].as_ref().filter(|own| own.is_wanting()) else {
                    continue;
                };
                let is_news = |(_, near): &(isize, &Capture)| {
                    near.mae < BETTER * own.mae && !tried.contains(&near.mae)
                };
                let best = self
                    .neighbours(still)
                    .into_iter()
                    .filter(is_news)
                    .min_by(|a, b| a.1.mae.total_cmp(&b.1.mae));
                if let Some((steps, near)) = best {
                    tried.push(near.mae);
                    jobs.push((still, self.starts_from(still, steps)));
                } else if round == 0 && !examples.is_empty() {
                    jobs.push((still, examples.clone()));
                }
            }
            let found = self.run(jobs, false)?;
            for (still, capture) in found {
                if self.captures[still]
                    .as_ref()
                    .is_none_or(|own| capture.mae < own.mae)
                {
                    self.captures[still] = Some(capture);
                }
            }
        }
        Ok(())
    }

    /// What a posture's shifts and changes of shape cost. Many postures draw one picture, and the plainest is meant.
    fn strain(&self, still: usize, capture: &Capture) -> f64 {
        let prior = self
            .learned
            .open_prior(self.leeway, self.footage.stills[still].take);
        prior.cost(
            &prior.free(|unknown| Knob::of(unknown) != Knob::Turn),
            &capture.posture.amounts,
        )
    }

    /// Tries each frame from a neighbour that is much less strained, and keeps the result if it draws as well.
    fn relax(&mut self) -> Result<(), FitError> {
        let mut tried = BTreeSet::new();
        for _ in 0..RETRY_ROUNDS {
            let strain = |(still, capture): (usize, &Option<Capture>)| {
                capture
                    .as_ref()
                    .map_or(f64::NAN, |one| self.strain(still, one))
            };
            let strains = Vec::from_iter(self.captures.iter().enumerate().map(strain));
            let mut jobs = Vec::new();
            for still in 0..strains.len() {
                let beside = |steps: isize| strains[still.saturating_add_signed(steps)];
                let sound = self
                    .neighbours(still)
                    .into_iter()
                    .filter(|(_, near)| !near.is_far_out());
                let plainest = sound
                    .map(|(steps, _)| steps)
                    .min_by(|&a, &b| beside(a).total_cmp(&beside(b)));
                if let Some(steps) = plainest
                    && beside(steps) + STRAINED < BETTER * strains[still]
                    && tried.insert(still)
                {
                    jobs.push((still, self.starts_from(still, steps)[..1].to_vec()));
                }
            }
            for (still, capture) in self.run(jobs, false)? {
                let is_as_good = self.captures[still]
                    .as_ref()
                    .is_some_and(|own| capture.mae < own.mae + PLAINER_WORTH);
                if is_as_good && self.strain(still, &capture) < strains[still] {
                    self.captures[still] = Some(capture);
                }
            }
        }
        Ok(())
    }

    /// Captures stills from their starts, until it is interrupted.
    fn run(
        &self,
        jobs: Vec<(usize, Vec<Posture>)>,
        is_first_visit: bool,
    ) -> Result<Vec<(usize, Capture)>, FitError> {
        let job = self.footage.job;
        let priors = Vec::from_iter(
            (0..self.footage.takes.len()).map(|take| self.learned.open_prior(self.leeway, take)),
        );
        let with_prior = |(still, starts): (usize, Vec<Posture>)| {
            let is_thorough = is_first_visit
                || self.captures[still]
                    .as_ref()
                    .is_none_or(Capture::is_far_out);
            (
                still,
                (
                    &priors[self.footage.stills[still].take],
                    starts,
                    is_thorough,
                ),
            )
        };
        let jobs = Vec::from_iter(jobs.into_iter().map(with_prior));
        let found = self
            .footage
            .study(&jobs, async |study, (prior, starts, is_thorough)| {
                if job.is_interrupted() {
                    return None;
                }
                let found = capture(study, prior, starts, *is_thorough).await;
                if is_first_visit {
                    job.progress.step();
                }
                Some(found)
            })?;
        Ok(jobs
            .iter()
            .zip(found)
            .filter_map(|(job, found)| Some((job.0, found?)))
            .collect())
    }
}
