//! Judging a warp, and improving it by Gauss-Newton steps.

use std::sync::Arc;

use rigfarm_render::{Context, LOSS_UNIT, Probe, ProbeSums, Want};

use super::subject::{Subject, Warp, damping};
use crate::lockstep::Port;

const MAX_STEPS: usize = 10;
/// A step that moves no vertex this far, in px, is not worth trying, unless the match is very clean.
const SETTLED_PX: f64 = 0.02;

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
            && self.bad * self.visible < 3.0
            && self.gain > 0.9 * self.own
            && self.visible >= 0.5 * visible
    }

    /// Whether no other place could gain much, however little of it shows.
    pub fn is_clean(&self) -> bool {
        let has_no_speck = self.loss < 0.05 && self.bad * self.visible < 3.0;
        has_no_speck && self.own - self.gain < 1.5 + 0.03 * self.own
    }

    pub fn total_loss(&self) -> f64 {
        self.loss * self.visible
    }

    /// 1 for a noisy match, and down to 0.1 for a clean one, whose pixels deserve more trust than any assumption.
    pub fn noise(&self) -> f64 {
        (self.loss / 0.1).clamp(0.1, 1.0)
    }

    /// Whether another place matches so nearly as well that noise could account for the difference.
    pub fn is_rivalled_by(&self, rival: &Self) -> bool {
        rival.gain >= 0.8 * self.gain && self.gain - rival.gain < 0.7 * self.total_loss() + 0.5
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
}

impl Climber<'_> {
    /// A warp that throws the subject out of range draws nothing.
    pub fn probe(&self, warp: &Warp, want: Want) -> Probe {
        Probe::new(
            &self.context,
            self.subject.sprites_at(warp).unwrap_or_default(),
            want,
        )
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

    /// Scores warps, with the sums for a step from each.
    pub async fn examine(&self, warps: Vec<Warp>) -> Vec<Trial> {
        self.try_with(warps, Want::Step(self.subject.cells)).await
    }

    /// Steps uphill from an examined trial. It gives up once it comes near a peak that is already `known`.
    pub async fn climb(&self, mut best: Trial, known: &[Trial]) -> Trial {
        // Blurred differences understate slopes, so a full step falls short.
        let mut length = 1.5;
        for _ in 0..MAX_STEPS {
            if known.iter().any(|peak| {
                peak.score >= best.score && self.subject.distance(&peak.warp, &best.warp) < 0.6
            }) {
                break;
            }
            let step = self
                .subject
                .normal(&best.warp, &best.sums, self.noise)
                .step(|unknown| self.noise * damping(unknown));
            let mut improved = None;
            for attempt in [length, 0.6] {
                let warp = self.subject.stepped(&best.warp, &step, attempt);
                if self.subject.distance(&warp, &best.warp)
                    >= SETTLED_PX * (10.0 * self.noise).clamp(0.25, 1.0)
                {
                    improved = self
                        .examine(vec![warp])
                        .await
                        .pop()
                        .filter(|trial| trial.score > best.score);
                }
                length = 1.0;
                if improved.is_some() {
                    length = if attempt < 1.0 { 1.0 } else { attempt };
                    break;
                }
            }
            let Some(next) = improved else { break };
            // Far from the peak the robust weights shorten every step; near it they do not.
            length = if next.fit.loss > 0.3 {
                (length * 1.5).min(3.0)
            } else {
                1.0
            };
            let rise = next.score - best.score;
            best = next;
            if rise < 0.002 * (best.fit.own - best.fit.gain) + 0.02 * self.noise {
                break;
            }
        }
        best
    }
}
