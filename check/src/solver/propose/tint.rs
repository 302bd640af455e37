//! A slot's colour and alpha. The picture is linear in each, so one more drawing of it gives the best factors.
//!
//! These few small pictures are drawn on the CPU whatever the back end, as those of an antialiased reference are.

use std::collections::BTreeSet;

use rigfarm_render::Cpu;
use rigfarm_shot::Edit;

use crate::CheckError;
use crate::ranking::leaders;
use crate::solver::board::Board;
use crate::solver::pixels::Trial;
use crate::solver::standing::Standing;
use crate::solver::term::Term;

/// Slots tried, at most, and of those, the ones that are fitted in all moments.
const SCREENED: usize = 8;
const FITTED: usize = 2;
/// A factor nearer to 1 than this is rounding.
const LEAST_TINT: f64 = 0.015;
/// Less alpha than this share of a slot's own is a slot that should not be there.
const LEAST_ALPHA: f64 = 0.1;
/// A factor is tried at this value to find its slope.
const DIMMED: f64 = 0.5;
/// Squared levels added to each pixel's slope, since a nearly black channel says little about its factor.
const DARKNESS: f64 = 4.0;
/// Rounds of reweighting, and the residual in levels at which a pixel then counts half.
const REWEIGHTINGS: usize = 3;
const OUTLIER_LEVELS: f64 = 6.0;

/// For one pixel and each of red, green and blue: the reference less the picture, and the slope of the picture.
type Sample = [(f64, f64); 3];

pub(super) fn trials(board: &Board<'_>) -> Result<Vec<Trial>, CheckError> {
    let hottest = board.hottest_first()[0];
    let sight = &hottest.sights[0];
    // The error in a slot's box, weighed so that neither a speck nor a backdrop wins by its size.
    let boxes = sight.frame.sprites.iter().map(|sprite| {
        let area = sprite.bounds().meet(sight.frame.rect());
        let error = sight.heat.within(area).1;
        (sprite.part(), error / (area.area().max(1) as f64).sqrt())
    });
    let likeliest = leaders(boxes, 0.0).take(SCREENED);
    let parts = BTreeSet::from_iter(likeliest.chain(hottest.hot_parts().into_iter().take(FITTED)));
    let jobs = Vec::from_iter(
        parts
            .into_iter()
            .flat_map(|part| [(part, false), (part, true)]),
    );
    let screened = board.each(&jobs, async |&(part, is_alpha), _| {
        estimate(&[hottest], part, is_alpha)
    })?;
    let promises = screened
        .iter()
        .map(|found| found.map_or(0.0, |found| found.1));
    let mut proposals = Vec::new();
    for (part, is_alpha) in leaders(jobs.into_iter().zip(promises), 0.0).take(FITTED) {
        let moments = board
            .standings
            .iter()
            .map(|standing| Some(standing.moment.number));
        let terms = board.each(
            &Vec::from_iter([None].into_iter().chain(moments)),
            async |&moment, _| {
                Some(
                    Term::plain(estimate(&board.standings_of(moment), part, is_alpha)?.0)
                        .at(moment),
                )
            },
        )?;
        let (keys, constant) = terms
            .into_iter()
            .flatten()
            .partition(|term| term.moment.is_some());
        proposals.extend([constant, keys]);
    }
    board.fit(proposals)
}

/// The best factors for a slot's colour or for its alpha, and the squared levels that they promise to remove.
pub(in crate::solver) fn estimate(
    standings: &[&Standing<'_>],
    part: usize,
    is_alpha: bool,
) -> Option<(Edit, f64)> {
    let samples = Vec::from_iter(
        standings
            .iter()
            .filter_map(|standing| samples(standing, part, is_alpha))
            .flatten(),
    );
    let mut excess = [0.0; 3];
    for round in 0..=REWEIGHTINGS {
        let mut sums = [(0.0, 0.0); 3];
        for sample in &samples {
            let miss: f64 = sample
                .iter()
                .zip(excess)
                .map(|((gap, slope), excess)| square(gap - slope * excess))
                .sum();
            let weight = if round == 0 {
                1.0
            } else {
                1.0 / (1.0 + miss / (3.0 * OUTLIER_LEVELS * OUTLIER_LEVELS))
            };
            for (channel, (gap, slope)) in sample.iter().enumerate() {
                let (product, squares) = &mut sums[if is_alpha { 0 } else { channel }];
                *product += weight * gap * slope;
                *squares += weight * (slope * slope + DARKNESS);
            }
        }
        excess = std::array::from_fn(|channel| sums[if is_alpha { 0 } else { channel }])
            .map(|sum| sum.0 / sum.1.max(1.0));
    }
    let [red, green, blue] = excess.map(|excess| 1.0 + excess);
    let wanted = if is_alpha {
        [1.0, 1.0, 1.0, red]
    } else {
        [red, green, blue, 1.0]
    };
    let draws = standings
        .iter()
        .flat_map(|standing| &standing.pose.draws)
        .filter(|draw| draw.part == part);
    let factors: [f64; 4] = std::array::from_fn(|channel| {
        // Nothing is brighter than white, or more than opaque.
        let least = draws
            .clone()
            .map(|draw| draw.tint[channel])
            .fold(1.0, f64::min);
        let factor = wanted[channel].clamp(0.0, 1.0 / least.max(1.0 / 255.0));
        if (factor - 1.0).abs() < LEAST_TINT {
            1.0
        } else {
            factor
        }
    });
    let removed = |(channel, (gap, slope)): (usize, &(f64, f64))| {
        let excess = factors[if is_alpha { 3 } else { channel }] - 1.0;
        gap * gap - square(gap - slope * excess)
    };
    let promised: f64 = samples
        .iter()
        .flat_map(|sample| sample.iter().enumerate())
        .map(removed)
        .sum();
    (promised > 0.0 && factors[3] >= LEAST_ALPHA)
        .then_some((Edit::Tint { part, factors }, promised))
}

fn square(value: f64) -> f64 {
    value * value
}

/// One for each pixel that the slot's colour, or its alpha, has a say in.
fn samples(standing: &Standing<'_>, part: usize, is_alpha: bool) -> Option<Vec<Sample>> {
    let moment = standing.moment;
    let sight = &standing.sights[0];
    let area = sight.sprite_of(part)?.bounds().meet(sight.frame.rect());
    let factors = if is_alpha {
        [1.0, 1.0, 1.0, DIMMED]
    } else {
        [DIMMED, DIMMED, DIMMED, 1.0]
    };
    let dimmed = moment.pose(&standing.edits_and([Edit::Tint { part, factors }]));
    let dimmed = moment.frame(&dimmed, &moment.views[0].camera);
    let plain = Cpu::default().picture(&sight.frame.zoomed(area, 1)?);
    let dimmed = Cpu::default().picture(&dimmed.zoomed(area, 1)?);
    let pixels = sight
        .reference
        .pixels(area)
        .into_iter()
        .zip(plain.pixels().iter().zip(dimmed.pixels()));
    let sample = |(wanted, (plain, dimmed)): ([u8; 4], (&[u8; 4], &[u8; 4]))| {
        std::array::from_fn(|channel| {
            let [wanted, plain, dimmed] =
                [&wanted, plain, dimmed].map(|pixel| f64::from(pixel[channel]));
            (wanted - plain, (plain - dimmed) / (1.0 - DIMMED))
        })
    };
    Some(
        pixels
            .filter(|(_, (plain, dimmed))| plain != dimmed)
            .map(sample)
            .collect(),
    )
}
