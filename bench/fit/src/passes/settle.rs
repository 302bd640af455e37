//! From a posture for each frame to a setup pose and few tracks: learning from the clues, and polishing on the pixels,
//! in turn.

use rigfarm_check::solving::mean;

use super::Passes;
use crate::FitError;
use crate::footage::Captures;
use crate::learn::{learn, relearn};
use crate::model::unknowns::Knob;
use crate::search::capture::{Capture, polish};

/// The nudges of a polish, in px: for the last steps, and for a posture that has been moved.
pub const FINEST_NUDGE: f64 = 0.1;
const NEAR: &[f64] = &[FINEST_NUDGE];
const MOVED: &[f64] = &[0.25, FINEST_NUDGE];
const SIMPLIFYING_ROUNDS: usize = 2;
/// The pictures count for this much while a simpler rig is sought, which is then tried on them in full.
const SIMPLIFYING_TRUST: f64 = 0.15;
/// A part plainly shows with this many pixels.
const PLAINLY_SHOWN: f64 = 60.0;
/// What a simpler posture may add to a frame's loss, and more for each pixel: about a tenth of a level of MAE.
const SIMPLER_WORTH: f64 = 10.0;
const SIMPLER_WORTH_A_PIXEL: f64 = 0.002;
/// Learning is done again if it leaves this many times the MAE: it has moved parts farther than their clues hold.
const OVERREACHED: f64 = 1.5;
/// A rise in the mean MAE that no eye sees.
const ROUNDING_MAE: f64 = 0.2;
/// What fewer tracks may add to the MAE of a frame.
const MOST_SACRIFICED: f64 = 1.5;
/// From this MAE on, a part is plainly out of place, and one frame is worth tracks of its own.
const WORTH_KEYS_MAE: f64 = 2.0;

/// What a polish may change.
#[derive(Clone, Copy)]
enum Free {
    All,
    /// The tracks that were learned, and every bone's turn and shift.
    Bones,
    /// The tracks that were learned.
    Tracks,
}

fn mean_mae(captures: &Captures) -> f64 {
    mean(captures.iter().flatten().map(|capture| capture.mae))
}

impl Passes<'_, '_> {
    /// Learns the setup pose and the tracks, and fits each frame to its pixels with only those tracks free.
    pub fn settle(&mut self) -> Result<(), FitError> {
        let job = self.footage.job;
        job.progress.begin("keying", SIMPLIFYING_ROUNDS + 2);
        self.steady()?;
        self.captures = self.polished(&self.captures, NEAR, Free::All)?;
        let mut is_simplifying = true;
        for _ in 0..SIMPLIFYING_ROUNDS {
            is_simplifying = is_simplifying && !job.is_interrupted() && self.simplify()?;
            job.progress.step();
        }
        let unbound = self.captures.clone();
        self.learn_tracks()?;
        if mean_mae(&self.captures) > OVERREACHED * mean_mae(&unbound) && !job.is_interrupted() {
            self.captures = self.polished(&self.captures, MOVED, Free::Bones)?;
            self.keep_better(unbound.clone(), 0.0)?;
            self.learn_tracks()?;
        }
        job.progress.step();
        self.prune_tracks()?;
        self.keep_better(unbound, WORTH_KEYS_MAE)?;
        job.progress.step();
        Ok(())
    }

    fn learn_tracks(&mut self) -> Result<(), FitError> {
        self.learned = learn(self.footage, self.leeway, &mut self.captures);
        self.captures = self.polished(&self.captures, NEAR, Free::Tracks)?;
        Ok(())
    }

    /// Learns again to drop more tracks, unless that overreaches.
    fn prune_tracks(&mut self) -> Result<(), FitError> {
        let before = (self.learned.clone(), self.captures.clone());
        self.learned = relearn(self.footage, self.leeway, &self.learned, &mut self.captures);
        self.captures = self.polished(&self.captures, NEAR, Free::Tracks)?;
        if mean_mae(&self.captures) > OVERREACHED * mean_mae(&before.1) + ROUNDING_MAE {
            (self.learned, self.captures) = before;
        }
        Ok(())
    }

    /// A part that barely shows fits in many places, and each would need keys. So this learns from the parts that
    /// plainly show, and keeps where that leaves the others in each frame that it draws as well. Returns whether it
    /// did in most.
    fn simplify(&mut self) -> Result<bool, FitError> {
        let mut plain = self.captures.clone();
        for Capture { clues, matches, .. } in plain.iter_mut().flatten() {
            for clue in clues {
                let visible = matches[clue.part].map_or(0.0, |matched| matched.visible);
                let shown = libm::pow(visible / PLAINLY_SHOWN, 4.0);
                clue.trust *= SIMPLIFYING_TRUST * shown.clamp(1e-5, 1.0);
            }
        }
        self.learned = learn(self.footage, self.leeway, &mut plain);
        let plain = self.polished(&plain, MOVED, Free::All)?;
        let mut taken = 0;
        let owns = self.captures.iter_mut().flatten();
        for (own, other) in owns.zip(plain.into_iter().flatten()) {
            let pixels: f64 = own.matches.iter().flatten().map(|one| one.visible).sum();
            if other.loss < own.loss + SIMPLER_WORTH + SIMPLER_WORTH_A_PIXEL * pixels {
                *own = other;
                taken += 1;
            }
        }
        Ok(2 * taken > self.captures.len())
    }

    /// Goes back to a frame's `earlier` capture where that drew it much better, and frees the tracks that this needs.
    /// That costs keys, so a frame with under the `least` MAE is left.
    fn keep_better(&mut self, mut earlier: Captures, least: f64) -> Result<(), FitError> {
        for (earlier, own) in earlier.iter_mut().zip(&self.captures) {
            let own = own.as_ref().map_or(0.0, |own| own.mae);
            earlier.take_if(|earlier| own <= least.max(earlier.mae + MOST_SACRIFICED));
        }
        let polished = self.polished(&earlier, MOVED, Free::Bones)?;
        for (still, other) in polished.into_iter().enumerate() {
            if let (Some(own), Some(other)) = (&mut self.captures[still], other)
                && other.mae < own.mae - MOST_SACRIFICED / 2.0
            {
                self.learned.takes[self.footage.stills[still].take].admit(&other.posture.amounts);
                *own = other;
            }
        }
        Ok(())
    }

    fn polished(
        &self,
        captures: &Captures,
        nudges: &[f64],
        free: Free,
    ) -> Result<Captures, FitError> {
        let prior = |take: usize| match free {
            Free::All => self.learned.open_prior(self.leeway, take),
            Free::Bones => {
                let mut prior = self.learned.prior(take);
                let spreads = prior.spread.iter_mut().zip(&self.leeway.motion[take]);
                for (_, (spread, &usual)) in spreads
                    .enumerate()
                    .filter(|(unknown, _)| Knob::of(*unknown).is_rigid())
                {
                    *spread = spread.max(usual);
                }
                prior
            }
            Free::Tracks => self.learned.prior(take),
        };
        let priors = Vec::from_iter((0..self.footage.takes.len()).map(prior));
        let job = |(still, capture): (usize, &Option<Capture>)| {
            let prior = &priors[self.footage.stills[still].take];
            let mut posture = capture.as_ref()?.posture.clone();
            prior.hold_fixed(&mut posture.amounts);
            Some((still, (prior, posture)))
        };
        let jobs = Vec::from_iter(captures.iter().enumerate().filter_map(job));
        let found = self.footage.study(&jobs, async |study, (prior, posture)| {
            polish(study, prior, posture.clone(), nudges).await
        })?;
        let mut polished = vec![None; captures.len()];
        for ((still, _), capture) in jobs.iter().zip(found) {
            polished[*still] = Some(capture);
        }
        Ok(polished)
    }
}
