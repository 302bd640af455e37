//! How a segment between two keys spends its time.

use schemars::JsonSchema;
use serde::Deserialize;

/// The ease of the segment that arrives at a key.
#[derive(Clone, Copy, Debug, Default, Deserialize, JsonSchema, PartialEq, Eq)]
#[serde(rename_all = "camelCase")]
pub enum Ease {
    /// Fastest half-way.
    #[default]
    InOut,
    /// Fastest at 18%: a launch or a reaction.
    Out,
    /// Fastest at 4%: an impact.
    Snap,
    /// Fastest at 67%: a wind-up.
    In,
    /// Fastest at 82%: into contact.
    Hit,
    /// Fastest half-way, with longer slow ends.
    Soft,
    /// One speed.
    Linear,
    /// Stays, then jumps at the end.
    Hold,
    /// Passes the target by a tenth, and comes back.
    Overshoot,
}

impl Ease {
    /// The share of the way covered when a share `t` of the time has passed. Exactly 0 and 1 at the ends.
    pub fn at(self, t: f64) -> f64 {
        if t <= 0.0 || t >= 1.0 {
            return t.clamp(0.0, 1.0);
        }
        match self {
            Self::InOut => t * t * (3.0 - 2.0 * t),
            Self::Out => peaked(t, 0.18, 2.0),
            Self::Snap => peaked(t, 0.04, 3.0),
            Self::In => peaked(t, 0.67, 2.0),
            Self::Hit => peaked(t, 0.82, 3.0),
            Self::Soft => t * t * t * (10.0 - t * (15.0 - 6.0 * t)),
            Self::Linear => t,
            Self::Hold => 0.0,
            Self::Overshoot => 1.0 + (t - 1.0) * (t - 1.0) * (2.7 * (t - 1.0) + 1.7),
        }
    }
}

/// Two power curves that start and end at rest, and meet at `peak` with `top` times the mean speed.
fn peaked(t: f64, peak: f64, top: f64) -> f64 {
    if t < peak {
        peak * libm::pow(t / peak, top)
    } else {
        1.0 - (1.0 - peak) * libm::pow((1.0 - t) / (1.0 - peak), top)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pose::first_greatest;

    fn steps(ease: Ease) -> impl Iterator<Item = f64> {
        (0..1000).map(move |step| {
            ease.at(f64::from(step + 1) / 1000.0) - ease.at(f64::from(step) / 1000.0)
        })
    }

    #[test]
    fn speed_peaks_where_each_ease_says_and_never_reverses() {
        let peaks = [
            (Ease::InOut, 500),
            (Ease::Out, 180),
            (Ease::Snap, 40),
            (Ease::In, 670),
            (Ease::Hit, 820),
        ];
        for (ease, peak) in peaks
            .into_iter()
            .chain([(Ease::Soft, 500), (Ease::Hold, 999)])
        {
            assert!(
                first_greatest(steps(ease)).0.abs_diff(peak) <= 1,
                "{ease:?}"
            );
            assert!(steps(ease).all(|step| step >= 0.0), "{ease:?}");
        }
    }

    #[test]
    fn overshoot_passes_the_target_by_a_tenth() {
        let highest =
            first_greatest((0..=100).map(|step| Ease::Overshoot.at(f64::from(step) / 100.0))).1;
        assert!((highest - 1.1).abs() < 0.002, "{highest}");
    }
}
