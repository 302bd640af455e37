//! Judging a warp, and improving it by Gauss-Newton steps.

use std::sync::Arc;

use rigfarm_render::{Cells, Context, LOSS_UNIT, Probe, ProbeSums, Want};

use super::subject::{Subject, UNKNOWNS, Warp, is_still, step_about};
use crate::descent::{Evaluation, Objective, Pace, descend};
use crate::lockstep::Port;
use crate::normal::Normal;

/// The cost of moving a vertex by 1 px in a noisy match.
const DAMPING: f64 = 0.015;
/// The most that one step turns, in radians, or adds to the logarithm of a scale.
const LONGEST_TURN: f64 = 0.5;
/// A climb ends at a step that gains under this share of what is left to gain, plus so many loss units in a noisy match.
const SLIGHT_RISE: f64 = 0.002;
const LEAST_RISE: f64 = 0.02;
/// Steps of a climb in a brief round, at most. One that finds a match takes fewer.
const BRIEF_STEPS: usize = 8;
/// There a part that has not moved takes no step that promises under this share of what staying is worth.
const LEAST_PROMISE: f64 = 0.25;
/// It has reached a known peak once no vertex is this far from there, in px.
const KNOWN_PX: f64 = 0.6;
/// A step that moves no vertex this far, in px, is not worth trying, unless the match is very clean.
const SETTLED_PX: f64 = 0.02;

/// Fewer bad pixels than this are an edge's rounding.
const SPECK_PX: f64 = 3.0;
/// A clean match has a mean loss under this, which is about two levels...
const CLEAN_LOSS: f64 = 0.05;
/// ...and falls short of an exact one by under so many loss units, plus this share.
const UNGAINED: f64 = 1.5;
const UNGAINED_SHARE: f64 = 0.03;
/// A part is pale if its pixels differ from what they cover by a mean loss under this, which is about 13 levels.
const PALE_LOSS: f64 = 1.0;

/// Not moving is worth at most this much loss, and a tenth of what is wrong.
pub(super) const STILLNESS: f64 = 3.0;

/// How well a subject matches, in loss units and pixels.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Fit {
    /// How much better the picture is with the subject than without.
    pub gain: f64,
    /// The gain if it were exactly right.
    pub own: f64,
    pub visible: f64,
    /// The mean loss where it shows.
    pub loss: f64,
    /// The share of its visible pixels whose loss is over 1.
    pub bad: f64,
}

impl Fit {
    pub fn of(sums: &ProbeSums) -> Self {
        let (unit, visible) = (LOSS_UNIT as f64, sums.visible.max(1) as f64);
        Self {
            gain: sums.gain as f64 / unit,
            own: sums.own as f64 / unit,
            visible: sums.visible as f64 / 255.0,
            loss: sums.misfit as f64 / unit / visible,
            bad: sums.bad as f64 / visible,
        }
    }

    /// Whether nothing is left to improve, for a subject that showed `visible` pixels in the candidate.
    pub fn is_exact(&self, visible: f64) -> bool {
        // A pale part costs little wherever it is, so its loss is also held against its own contrast. A large
        // one hides a wrong tip in any mean.
        self.loss < 0.02
            && self.total_loss() < 0.004 * self.own
            && !self.has_speck()
            && self.gain > 0.9 * self.own
            && self.visible >= 0.5 * visible
    }

    /// Whether no other place could gain much, however little of it shows.
    pub fn is_clean(&self) -> bool {
        let is_slight = self.loss < CLEAN_LOSS && !self.has_speck();
        is_slight && self.own - self.gain < UNGAINED + UNGAINED_SHARE * self.own
    }

    pub fn has_speck(&self) -> bool {
        self.bad * self.visible >= SPECK_PX
    }

    pub fn is_pale(&self) -> bool {
        self.own < PALE_LOSS * self.visible
    }

    pub fn total_loss(&self) -> f64 {
        self.loss * self.visible
    }

    /// What not moving is worth. A move has to remove a good part of what is wrong, or it is fitting noise.
    pub fn stillness(&self) -> f64 {
        let wrong = self.total_loss();
        (0.3 + 0.5 * wrong).min(STILLNESS + 0.1 * wrong)
    }

    /// 1 for a noisy match, and down to 0.1 for a clean one, whose pixels deserve more trust than any assumption.
    pub fn noise(&self) -> f64 {
        (self.loss / 0.1).clamp(0.1, 1.0)
    }

    /// Whether another place matches so nearly as well that noise could account for the difference.
    pub fn is_rivalled_by(&self, rival: &Self) -> bool {
        rival.gain >= 0.8 * self.gain && self.gain - rival.gain < 0.7 * self.total_loss() + 0.5
    }

    /// Whether it explains so little that the subject is plainly elsewhere, or has other art.
    pub fn is_lost(&self) -> bool {
        self.gain < 0.6 * self.own
    }

    /// Whether little shows of a subject that showed `visible` pixels in the candidate.
    pub fn is_hiding(&self, visible: f64) -> bool {
        self.visible < 0.3 * visible
    }

    /// Whether it explains most of what it draws.
    pub fn is_good(&self) -> bool {
        self.gain > 0.8 * self.own
    }
}

/// A warp that has been tried.
#[derive(Clone, Debug)]
pub(super) struct Trial {
    pub warp: Warp,
    pub fit: Fit,
    /// The gain less the strain.
    pub score: f64,
    pub sums: ProbeSums,
}

/// One subject among the others' latest estimates.
pub(super) struct Climber<'a> {
    pub subject: &'a Subject,
    pub context: Arc<Context>,
    pub port: &'a Port,
    /// How much assumptions count against pixels; see [`Fit::noise`].
    pub noise: f64,
    /// All bones of a mesh move alike, so it needs no sums for each triangle.
    pub is_rigid: bool,
    /// The round is brief: a climb that is long only creeps over other art.
    pub is_brief: bool,
}

impl Climber<'_> {
    /// A warp that throws the subject out of range draws nothing.
    pub fn probe(&self, warp: &Warp, want: Want) -> Probe {
        let sprites = self.subject.sprites_at(warp).unwrap_or_default();
        match (&self.subject.patches, want) {
            (Some(patches), Want::Step(Cells::Triangles)) => {
                Probe::by_patches(&self.context, sprites, &patches.numbers)
            }
            _ => Probe::new(&self.context, sprites, want),
        }
    }

    async fn try_with(&self, warps: Vec<Warp>, want: Want) -> Vec<Trial> {
        let sums = self
            .port
            .probe(warps.iter().map(|warp| self.probe(warp, want)).collect())
            .await;
        let trial = |(warp, sums): (Warp, ProbeSums)| {
            let fit = Fit::of(&sums);
            Trial {
                score: fit.gain - self.noise * self.subject.strain(&warp),
                warp,
                fit,
                sums,
            }
        };
        warps.into_iter().zip(sums).map(trial).collect()
    }

    /// Scores warps.
    pub async fn judge(&self, warps: Vec<Warp>) -> Vec<Trial> {
        self.try_with(warps, Want::Totals).await
    }

    /// Scores a warp, with the sums for a step from it.
    pub async fn examine(&self, warp: Warp) -> Trial {
        let want = Want::Step(if self.is_rigid {
            Cells::One
        } else {
            self.subject.cells
        });
        self.try_with(vec![warp], want).await.remove(0)
    }

    /// Steps uphill from an examined trial. It gives up once it comes near a peak that is already `known`.
    pub async fn climb(&self, start: Trial, known: &[Trial]) -> Trial {
        self.ascend(start, known, self.is_rigid.then_some(UNKNOWNS))
            .await
    }

    /// The same from a warp.
    pub async fn climb_from(&self, start: Warp, known: &[Trial]) -> Trial {
        self.climb(self.examine(start).await, known).await
    }

    /// The same for a rigid subject, which may also be skewed.
    pub async fn stretch(&self, start: Trial) -> Trial {
        self.ascend(start, &[], Some(UNKNOWNS + 2)).await
    }

    /// `shared` is the count of unknowns that all bones share, unless each has its own.
    async fn ascend(&self, start: Trial, known: &[Trial], shared: Option<usize>) -> Trial {
        let pace = Pace {
            settled_px: SETTLED_PX * (10.0 * self.noise).clamp(0.25, 1.0),
            damping: DAMPING * self.noise,
            most_steps: match self.is_brief {
                true => BRIEF_STEPS,
                false => Pace::PIXELS.most_steps,
            },
            ..Pace::PIXELS
        };
        let mut ascent = Ascent {
            climber: self,
            start: start.warp.clone(),
            best: start,
            known,
            reach: shared.map_or_else(
                || self.subject.reach(),
                |count| self.subject.reach_as_one(count),
            ),
            is_shared: shared.is_some(),
        };
        let none = vec![0.0; ascent.reach.len()];
        descend(&mut ascent, none, pace).await;
        ascent.best
    }
}

/// An objective over what is added to each unknown of a warp.
struct Ascent<'a> {
    climber: &'a Climber<'a>,
    start: Warp,
    best: Trial,
    known: &'a [Trial],
    reach: Vec<f64>,
    is_shared: bool,
}

impl Objective for Ascent<'_> {
    fn longest_step(&self, unknown: usize) -> f64 {
        let is_shift = unknown < 2 || !self.is_shared && unknown % UNKNOWNS < 2;
        if is_shift {
            f64::INFINITY
        } else {
            LONGEST_TURN
        }
    }

    async fn evaluate(&mut self, amounts: &[f64], to_beat: f64) -> Evaluation {
        let Climber { subject, noise, .. } = *self.climber;
        if to_beat.is_finite() {
            let warp = match self.is_shared {
                true => {
                    let step = step_about(self.start[0].apply(subject.centres[0]), amounts);
                    self.start.iter().map(|map| map.then(step)).collect()
                }
                false => subject.stepped(&self.start, amounts),
            };
            let trial = self.climber.examine(warp).await;
            if trial.score <= to_beat {
                return Evaluation::of(trial.score);
            }
            self.best = trial;
        }
        let Trial {
            warp,
            fit,
            score,
            sums,
        } = &self.best;
        let is_known =
            |peak: &Trial| peak.score >= *score && subject.distance(&peak.warp, warp) < KNOWN_PX;
        let least_rise = SLIGHT_RISE * (fit.own - fit.gain) + LEAST_RISE * noise;
        if score - to_beat < least_rise || self.known.iter().any(is_known) {
            return Evaluation::of(*score);
        }
        let is_idle = self.climber.is_brief && is_still(warp) && !fit.is_lost();
        Evaluation {
            gain: *score,
            normal: match self.is_shared {
                true => Normal::of_affine([sums], warp[0].apply(subject.centres[0]), amounts.len()),
                false => subject.normal(warp, sums, noise),
            },
            reach: self.reach.clone(),
            least_rise: f64::from(is_idle) * LEAST_PROMISE * fit.stillness(),
        }
    }
}
