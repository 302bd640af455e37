//! Gauss-Newton fits of a whole posture: to the reference's pixels, or to places that parts were found at.

use rigfarm_check::solving::{Evaluation, Objective, Pace, descend};
use rigfarm_shot::Pose;

use super::fine::Closeup;
use super::study::Study;
use crate::model::clue::{Clue, System};
use crate::model::figure::Level;
use crate::model::poser::{Poser, Slopes};
use crate::model::prior::Prior;
use crate::model::unknowns::{KNOBS, Knob, Posture};

/// Slopes are found again once an amount has moved something this far, in px.
const STALE_PX: f64 = 2.0;
/// A fit to the finest level goes on to steps this small, in px: fine art changes with a tenth of a pixel.
const FINEST_PX: f64 = 0.004;
/// A fit to pins ends at steps this small, in px, and its damping is slight beside theirs.
const PINNED_PX: f64 = 0.05;
const PINNED_DAMPING: f64 = 1e-3;
/// It takes this many steps at most, since a fit to the pixels follows.
const PINNED_STEPS: usize = 6;
/// For each level of MAE, the factor on the prior in a fit to pixels and in one to their fractions, and the most that it
/// reaches. Wrong pixels far outweigh a plain prior, and would be hidden by pulling the skeleton apart.
const FIRMNESS: f64 = 3.0;
const FINE_FIRMNESS: f64 = 8.0;
const FIRMEST: f64 = 30.0;

/// What a posture is fitted to.
enum Goal<'a> {
    Pixels(&'a Study<'a>, Level),
    /// With the nudge, in px.
    FinePixels(&'a Study<'a>, f64),
    Pins(&'a [Clue]),
}

struct Fitting<'a> {
    poser: &'a Poser<'a>,
    goal: Goal<'a>,
    prior: &'a Prior,
    /// A factor on the prior's cost.
    firmness: f64,
    free: &'a [usize],
    posture: Posture,
    /// The slopes, with the amounts that they were found at and each one's reach.
    sloped: Option<(Slopes, Vec<f64>, Vec<f64>)>,
}

impl Fitting<'_> {
    fn system(&mut self, amounts: &[f64], pose: &Pose, clues: &[Clue]) -> System {
        let is_fresh = |(_, then, reach): &(Slopes, Vec<f64>, Vec<f64>)| {
            (0..amounts.len()).all(|at| (amounts[at] - then[at]).abs() * reach[at] < STALE_PX)
        };
        let (slopes, then, _) = self.sloped.take().filter(is_fresh).unwrap_or_else(|| {
            (
                self.poser.slopes(&self.posture, pose, self.free),
                amounts.to_vec(),
                Vec::new(),
            )
        });
        let mut system = System::new(self.poser, pose, &slopes, clues, self.free);
        self.prior.add_to(
            &mut system.normal,
            self.free,
            &self.posture.amounts,
            self.firmness,
        );
        self.sloped = Some((slopes, then, system.reach.clone()));
        system
    }

    async fn run(mut self, pace: Pace) -> (Posture, Evaluation) {
        let start = self.posture.pick(self.free);
        let (amounts, best) = descend(&mut self, start, pace).await;
        self.posture.put(self.free, &amounts);
        (self.posture, best)
    }
}

impl Objective for Fitting<'_> {
    fn longest_step(&self, unknown: usize) -> f64 {
        Knob::of(self.free[unknown]).longest_step()
    }

    async fn evaluate(&mut self, amounts: &[f64], to_beat: f64) -> Evaluation {
        self.posture.put(self.free, amounts);
        let pose = self.poser.pose(&self.posture);
        let mut closeup = None;
        let saved = match self.goal {
            Goal::FinePixels(study, _) => -closeup.insert(Closeup::new(study, &pose)).loss(),
            Goal::Pixels(study, level) => study.gains(std::slice::from_ref(&pose), level).await[0],
            Goal::Pins(pins) => -pins
                .iter()
                .map(|pin| pin.cost(self.poser, &pose))
                .sum::<f64>(),
        };
        let gain = saved - self.firmness * self.prior.cost(self.free, &self.posture.amounts);
        if gain <= to_beat {
            return Evaluation {
                gain,
                ..Evaluation::default()
            };
        }
        let System { normal, reach } = match self.goal {
            Goal::Pixels(study, level) => {
                let clues =
                    Vec::from_iter(study.clues(&pose, level).await.into_iter().map(|one| one.0));
                self.system(amounts, &pose, &clues)
            }
            Goal::FinePixels(study, nudge) => {
                let clues = closeup.map(|closeup| closeup.clues(study, &pose, nudge));
                self.system(amounts, &pose, &clues.unwrap_or_default())
            }
            Goal::Pins(pins) => self.system(amounts, &pose, pins),
        };
        Evaluation {
            gain,
            normal,
            reach,
            least_rise: 0.0,
        }
    }
}

/// The unknowns of bones, and of the regions that a posture shows. `is_rigid` leaves out all that change a shape.
pub fn free(poser: &Poser<'_>, prior: &Prior, posture: &Posture, is_rigid: bool) -> Vec<usize> {
    let unknowns = &poser.figure.unknowns;
    let shown = Vec::from_iter(
        poser
            .pose(posture)
            .draws
            .iter()
            .filter_map(|draw| unknowns.subject_of(draw.mesh)),
    );
    prior.free(|unknown| match unknowns.is_of_bone(unknown) {
        true => !is_rigid || Knob::of(unknown).is_rigid(),
        false => !is_rigid && shown.contains(&(unknown / KNOBS)),
    })
}

/// The factor on the prior in a fit from a posture. A coarse level has fewer pixels to outweigh it.
async fn firmness(study: &Study<'_>, posture: &Posture, by_mae: f64, level: Level) -> f64 {
    let whole = (by_mae * study.mae(posture).await).min(FIRMEST);
    (whole / (level.shrink() * level.shrink() * study.emphasis())).max(1.0)
}

/// The best posture near one, by the pixels of a level. Shapes are held at coarse levels, where a part that is out of
/// place would gain by shrinking.
pub async fn to_pixels(
    study: &Study<'_>,
    prior: &Prior,
    posture: Posture,
    level: Level,
    most_steps: usize,
) -> Posture {
    let shrink = level.shrink();
    let pace = Pace {
        most_steps,
        longest_step_px: Pace::PIXELS.longest_step_px * shrink,
        settled_px: 0.1 * shrink,
        damping: Pace::PIXELS.damping / (shrink * shrink),
        is_understated: true,
    };
    let free = free(&study.poser, prior, &posture, level > Level::SMOOTH);
    let firmness = firmness(study, &posture, FIRMNESS, level).await;
    let goal = Goal::Pixels(study, level);
    Fitting {
        poser: &study.poser,
        goal,
        prior,
        firmness,
        free: &free,
        posture,
        sloped: None,
    }
    .run(pace)
    .await
    .0
}

/// The posture that takes parts to their pins with these unknowns, and how the loss grows about it.
pub async fn to_pins(
    poser: &Poser<'_>,
    prior: &Prior,
    posture: Posture,
    pins: &[Clue],
    free: &[usize],
) -> (Posture, Evaluation) {
    let pace = Pace {
        most_steps: PINNED_STEPS,
        settled_px: PINNED_PX,
        damping: PINNED_DAMPING,
        ..Pace::LANDMARKS
    };
    Fitting {
        poser,
        goal: Goal::Pins(pins),
        prior,
        firmness: 1.0,
        free,
        posture,
        sloped: None,
    }
    .run(pace)
    .await
}

/// A few steps toward the posture that clues speak for.
pub fn to_clues(poser: &Poser<'_>, prior: &Prior, posture: Posture, clues: &[Clue]) -> Posture {
    let pace = Pace {
        most_steps: 3,
        settled_px: FINEST_PX / 2.0,
        damping: 0.1 * PINNED_DAMPING,
        ..Pace::LANDMARKS
    };
    let free = &prior.free(|_| true);
    pollster::block_on(
        Fitting {
            poser,
            goal: Goal::Pins(clues),
            prior,
            firmness: 1.0,
            free,
            posture,
            sloped: None,
        }
        .run(pace),
    )
    .0
}

/// The best posture within a fraction of a pixel of one, by slopes that are taken over `nudge` px.
pub async fn to_fine_pixels(
    study: &Study<'_>,
    prior: &Prior,
    posture: Posture,
    nudge: f64,
    most_steps: usize,
) -> Posture {
    let pace = Pace {
        most_steps,
        longest_step_px: 2.0,
        settled_px: 0.1 * nudge * nudge + FINEST_PX,
        is_understated: false,
        ..Pace::PIXELS
    };
    let free = &free(&study.poser, prior, &posture, false);
    let goal = Goal::FinePixels(study, nudge);
    let firmness = firmness(study, &posture, FINE_FIRMNESS, Level::EXACT).await;
    Fitting {
        poser: &study.poser,
        goal,
        prior,
        firmness,
        free,
        posture,
        sloped: None,
    }
    .run(pace)
    .await
    .0
}
