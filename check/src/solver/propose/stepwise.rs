//! Which few suspects account for the landmarks' misses: forward stepwise regression on their slopes.

use glam::DVec2;

use crate::ranking::leaders;
use crate::solver::landmarks::Survey;
use crate::solver::term::Term;

/// Suspects in one proposal, at most.
const MOST_CHOSEN: usize = 160;
/// An unknown must remove this share of the squared misses that were there at first...
const LEAST_SHARE: f64 = 0.0002;
/// ...this share of those that are left...
const LEAST_SHARE_LEFT: f64 = 0.012;
/// ...and this many weighted px²: a part of 100 px that is 0.2 px off.
const LEAST_SQUARES: f64 = 0.4;
/// A slope that keeps less than this share of its square, once the chosen ones are taken out of it, is one of them.
const INDEPENDENT: f64 = 1e-4;
/// A later suspect must be better by this factor. Bones come before slots, and parents before children.
const TIE: f64 = 1.002;

/// Rows that share their amounts: all for a constant, and one moment's for a key.
#[derive(Default)]
struct Block {
    misses: Vec<f64>,
    /// For each unknown, less what the chosen ones can do.
    slopes: Vec<Vec<f64>>,
    /// The squares of those as they first were.
    squares: Vec<f64>,
}

pub(super) struct Regression<'a> {
    suspects: &'a [Term],
    blocks: Vec<Block>,
    is_keyed: bool,
}

fn dot(a: &[f64], b: &[f64]) -> f64 {
    let lanes = a.as_chunks::<2>().0.iter().zip(b.as_chunks::<2>().0);
    lanes
        .map(|(a, b)| DVec2::from(*a) * DVec2::from(*b))
        .sum::<DVec2>()
        .element_sum()
}

/// Takes out of `values` what lies along `slope`, whose square is given.
fn take_out(values: &mut [f64], slope: &[f64], square: f64) {
    let along = dot(values, slope) / square;
    if along != 0.0 {
        values
            .iter_mut()
            .zip(slope)
            .for_each(|(value, slope)| *value -= along * slope);
    }
}

impl Block {
    /// What some unknowns together would remove of the squared misses.
    fn gain(&self, unknowns: std::ops::Range<usize>) -> f64 {
        let mut gain = 0.0;
        let mut earlier: Option<(usize, f64, f64)> = None;
        for at in unknowns {
            let slope = &self.slopes[at];
            let mut square = dot(slope, slope);
            let mut along = dot(slope, &self.misses);
            // No suspect has more than two.
            if let Some((other, other_square, other_along)) = earlier {
                let shared = dot(slope, &self.slopes[other]);
                square -= shared * shared / other_square;
                along -= shared * other_along / other_square;
            }
            if square > INDEPENDENT * self.squares[at] + 1e-12 {
                gain += along * along / square;
                earlier = Some((at, square, along));
            }
        }
        gain
    }

    fn choose(&mut self, unknown: usize) {
        let slope = self.slopes[unknown].clone();
        let square = dot(&slope, &slope);
        if square > INDEPENDENT * self.squares[unknown] + 1e-12 {
            self.slopes
                .iter_mut()
                .chain([&mut self.misses])
                .for_each(|values| take_out(values, &slope, square));
        }
    }
}

impl<'a> Regression<'a> {
    /// `linearised` has, for each survey, its misses and their slopes for each unknown of the suspects.
    pub fn new(
        surveys: &[Survey<'_>],
        linearised: &[(Vec<DVec2>, Vec<Vec<DVec2>>)],
        suspects: &'a [Term],
        is_keyed: bool,
    ) -> Self {
        let mut blocks = Vec::<Block>::new();
        for (survey, (misses, columns)) in surveys.iter().zip(linearised) {
            if is_keyed || blocks.is_empty() {
                let marks = surveys.iter().map(|survey| survey.marks.len());
                let rows = 2 * if is_keyed { misses.len() } else { marks.sum() };
                blocks.push(Block {
                    slopes: columns.iter().map(|_| Vec::with_capacity(rows)).collect(),
                    ..Block::default()
                });
            }
            let last = blocks.len() - 1;
            let Block {
                misses: rows,
                slopes,
                ..
            } = &mut blocks[last];
            let roots = Vec::from_iter(survey.marks.iter().map(|mark| mark.weight.sqrt()));
            for (rows, values) in slopes.iter_mut().zip(columns).chain([(rows, misses)]) {
                rows.extend(
                    values
                        .iter()
                        .zip(&roots)
                        .flat_map(|(value, root)| (value * root).to_array()),
                );
            }
        }
        for block in &mut blocks {
            block.squares = block.slopes.iter().map(|slope| dot(slope, slope)).collect();
        }
        Self {
            suspects,
            blocks,
            is_keyed,
        }
    }

    fn left(&self) -> f64 {
        self.blocks
            .iter()
            .map(|block| dot(&block.misses, &block.misses))
            .sum()
    }

    fn unknowns_of(&self) -> impl Iterator<Item = std::ops::Range<usize>> + 'a {
        self.suspects.iter().scan(0, |next, suspect| {
            *next += suspect.knobs.len();
            Some(*next - suspect.knobs.len()..*next)
        })
    }

    /// For each suspect, what it would remove of the squared misses, marked down for a second unknown.
    fn gains(&self) -> Vec<f64> {
        let gain = |(suspect, unknowns): (&Term, std::ops::Range<usize>)| {
            if self.is_keyed && !suspect.can_be_keyed() {
                return 0.0;
            }
            let gain: f64 = self
                .blocks
                .iter()
                .map(|block| block.gain(unknowns.clone()))
                .sum();
            gain / (unknowns.len() as f64).sqrt().sqrt()
        };
        self.suspects
            .iter()
            .zip(self.unknowns_of())
            .map(gain)
            .collect()
    }

    /// The suspects that do something alone, best first, and those that do best together.
    pub fn choose(mut self) -> (Vec<usize>, Vec<usize>) {
        let floor = (LEAST_SHARE * self.left()).max(LEAST_SQUARES);
        let mut gains = self.gains();
        let singles = Vec::from_iter(leaders(gains.iter().copied().enumerate(), floor));
        let mut chosen = Vec::new();
        while chosen.len() < MOST_CHOSEN {
            let best = (0..gains.len()).reduce(|best, at| {
                if gains[at] > TIE * gains[best] {
                    at
                } else {
                    best
                }
            });
            let Some(best) =
                best.filter(|&best| gains[best] > floor.max(LEAST_SHARE_LEFT * self.left()))
            else {
                break;
            };
            chosen.push(best);
            for unknown in self.unknowns_of().nth(best).unwrap_or_default() {
                self.blocks
                    .iter_mut()
                    .for_each(|block| block.choose(unknown));
            }
            gains = self.gains();
        }
        (singles, chosen)
    }
}
