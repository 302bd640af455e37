//! Finding the amounts with which an edit best matches some frames. Every guess is judged by drawing it.

use std::sync::Arc;

use rigfarm_render::{Context, LOSS_UNIT, Probe, Sprite, Want};

use super::edit::{Amounts, Edit, NOTHING, Patient};
use crate::diagnosis::motion::Kind;
use crate::diagnosis::suspects::Suspect;
use crate::lockstep::Port;

/// Steps are measured by the most that they move a vertex, in px. For a tint, this much of its logarithm is one.
const TINT_A_PX: f64 = 0.08;
/// Each px costs this share of the gain, so that of edits that look alike the smallest is found.
const THRIFT: f64 = 1e-4;
const MOST_STEPS: usize = 24;
/// A first scan of shifts covers this many spacings of this many px each way.
const GRID: i32 = 3;
const SPACING_PX: f64 = 4.0;
/// And one of turns this many of this many radians: 24° in all.
const TURNS: i32 = 6;
const TURN: f64 = 0.07;

/// One edit of one frame, with all that it leaves alone drawn once.
#[derive(Clone)]
pub(super) struct Bench<'a> {
    patient: &'a Patient<'a>,
    edit: Edit,
    context: Arc<Context>,
    /// How many layers at the back and at the front are in the context.
    kept: [usize; 2],
    /// The amounts that come to about a pixel each.
    units: Amounts,
    /// The gain of the layers between, unedited.
    unedited: f64,
}

impl<'a> Bench<'a> {
    pub async fn new(patient: &'a Patient<'a>, edit: Edit, port: &Port) -> Self {
        let (before, mut units) = (patient.layers.concat(), [TINT_A_PX; 6]);
        let mut telling = [-0.05; 6];
        if let Edit::Move(suspect, _) = edit {
            let axes = patient.hinge(suspect).0;
            let [x, y] = [axes.x_axis, axes.y_axis].map(|axis| {
                1.0 / axis
                    .length()
                    .max(0.1 * axes.determinant().abs().sqrt())
                    .max(1e-6)
            });
            let turned = patient.disturbance(edit, &[0.0, 0.0, 0.0, 0.05, 0.0, 0.0]);
            let radius = turned
                .iter()
                .map(|corner| corner.1 / 0.05)
                .fold(8.0, f64::max);
            (units, telling[0], telling[1]) = (
                [x, y, 1.0 / radius, 1.0 / radius, 1.0 / radius, 1.0 / radius],
                x,
                y,
            );
        }
        let after = patient.edited(edit, &telling);
        let is_same = |(before, after): &(&Arc<_>, &Arc<_>)| Arc::ptr_eq(before, after);
        let back = before.iter().zip(&after).take_while(is_same).count();
        let front = before[back..]
            .iter()
            .rev()
            .zip(after[back..].iter().rev())
            .take_while(is_same)
            .count();
        let (beneath, above) = (
            before[..back].to_vec(),
            before[before.len() - front..].to_vec(),
        );
        let context = Context::new(beneath, above, patient.job.reference.clone());
        let mut bench = Self {
            patient,
            edit,
            context,
            kept: [back, front],
            units,
            unedited: 0.0,
        };
        bench.unedited = port.probe(vec![bench.probe(&before)]).await[0].gain as f64;
        bench
    }

    fn probe(&self, sprites: &[Arc<Sprite>]) -> Probe {
        Probe::new(
            &self.context,
            sprites[self.kept[0]..sprites.len() - self.kept[1]].to_vec(),
            Want::Totals,
        )
    }

    /// Whether a move moves anything in this frame.
    pub fn applies(&self) -> bool {
        self.kept[0] + self.kept[1] < self.patient.layers.len()
    }

    /// About the most that some amounts move a vertex, in px.
    pub fn size(&self, amounts: &Amounts) -> f64 {
        amounts
            .iter()
            .zip(self.units)
            .map(|(amount, unit)| (amount / unit).abs())
            .fold(0.0, f64::max)
    }

    /// Guesses that are near enough together for steps from the best to reach the truth.
    pub fn scan(&self) -> Vec<Amounts> {
        let only = |unknown: usize, amount: f64| {
            std::array::from_fn(|at| if at == unknown { amount } else { 0.0 })
        };
        match self.edit {
            Edit::Move(_, Kind::Shift) => {
                let grid = (-GRID..=GRID).flat_map(|x| (-GRID..=GRID).map(move |y| (x, y)));
                let shift = |(x, y): (i32, i32)| {
                    let [x, y] = [f64::from(x) * self.units[0], f64::from(y) * self.units[1]];
                    [x * SPACING_PX, y * SPACING_PX, 0.0, 0.0, 0.0, 0.0]
                };
                grid.filter(|(x, y)| x * x + y * y <= GRID * GRID + 1)
                    .map(shift)
                    .collect()
            }
            Edit::Move(_, Kind::Turn) => (-TURNS..=TURNS)
                .map(|step| only(3, TURN * f64::from(step)))
                .collect(),
            Edit::Move(_, Kind::Scale) => [-0.2, -0.1, 0.0, 0.1, 0.2]
                .map(|growth| only(2, growth))
                .into(),
            Edit::Move(Suspect::Part(_), Kind::Stretch) => [-0.17, -0.09, 0.09, 0.17]
                .into_iter()
                .flat_map(|skew| [only(4, skew), only(5, skew)])
                .collect(),
            _ => vec![NOTHING],
        }
    }
}

/// Amounts, and the loss that they remove from the frames.
#[derive(Clone, Copy, Debug)]
pub(super) struct Peak {
    pub amounts: Amounts,
    pub gain: f64,
}

/// The best of some guesses, for all the benches together. They are of one edit.
pub(super) async fn best_of(benches: &[Bench<'_>], guesses: &[Amounts], port: &Port) -> Peak {
    let probes = guesses.iter().flat_map(|amounts| {
        benches
            .iter()
            .map(|bench| bench.probe(&bench.patient.edited(bench.edit, amounts)))
    });
    let sums = port.probe(probes.collect()).await;
    let peaks = guesses
        .iter()
        .zip(sums.chunks(benches.len().max(1)))
        .map(|(&amounts, sums)| {
            let gains = sums
                .iter()
                .zip(benches)
                .map(|(sums, bench)| sums.gain as f64 - bench.unedited);
            let gain = gains.sum::<f64>() / LOSS_UNIT as f64;
            Peak {
                amounts,
                gain: gain - THRIFT * gain.abs() * benches[0].size(&amounts),
            }
        });
    peaks
        .reduce(|best, peak| if peak.gain > best.gain { peak } else { best })
        .unwrap_or(Peak {
            amounts: guesses.first().copied().unwrap_or(NOTHING),
            gain: if benches.is_empty() {
                0.0
            } else {
                f64::NEG_INFINITY
            },
        })
}

/// Steps along one unknown at a time for as long as that helps, halving the step from `longest` to `shortest` px.
pub(super) async fn descend(
    benches: &[Bench<'_>],
    mut best: Peak,
    [longest, shortest]: [f64; 2],
    port: &Port,
) -> Peak {
    let Some(lead) = benches.first() else {
        return best;
    };
    let mut length = longest;
    for _ in 0..MOST_STEPS {
        if length < shortest {
            break;
        }
        let before = best.gain;
        for &unknown in lead.edit.unknowns() {
            let guesses = [length, -length].map(|step| {
                let mut amounts = best.amounts;
                amounts[unknown] += step * lead.units[unknown];
                amounts
            });
            let guesses: Vec<Amounts> = guesses
                .into_iter()
                .filter(|amounts| lead.edit.allows(amounts))
                .collect();
            best = std::cmp::max_by(best_of(benches, &guesses, port).await, best, |a, b| {
                a.gain.total_cmp(&b.gain)
            });
        }
        if best.gain - before <= 0.002 * best.gain.abs() {
            length /= 2.0;
        }
    }
    best
}
