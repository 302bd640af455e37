//! Finding one piece: sweeps over angles and offsets at a coarse level, then a funnel that refines the best few.

use std::f64::consts::TAU;
use std::sync::Arc;

use glam::DVec2;
use rigfarm_render::{Context, LOSS_UNIT, Probe, Rect, Sweep, Want};

use super::piece::Piece;
use super::residue::Residue;
use super::study::{Match, Study};
use crate::model::figure::Level;

/// From one angle of a sweep to the next, a piece's ends move this far, in the level's px.
const TIP_STEP_PX: f64 = 2.4;
const FEWEST_ANGLES: f64 = 12.0;
const MOST_ANGLES: f64 = 40.0;
/// Pixels of a piece that a sweep compares.
const SAMPLES: f64 = 56.0;
/// The kernel takes 32 offsets at a time, so a sweep's side is at most 63.
const LONGEST_REACH: f64 = 31.0;
/// A search of more offsets than this, for each angle, takes every other one.
const DENSE_OFFSETS: f64 = 24.0 * 24.0;
/// The peaks that are drawn whole, those of them that are refined, and those that go on to each finer level.
const PEAKS: usize = 24;
const REFINED: usize = 5;
const FINALISTS: usize = 2;
/// Gauss-Newton steps at each level.
const STEPS: usize = 7;
/// A piece that gains under this share of what the best does at its level goes no further.
const HOPELESS: f64 = 0.6;

/// Where a piece's joint is expected.
#[derive(Clone, Copy, Debug)]
pub struct Expectation {
    pub joint: DVec2,
    /// In px.
    pub spread: f64,
}

impl Expectation {
    /// How far from there the joint is looked for, in px.
    pub fn radius(&self) -> f64 {
        2.5 * self.spread + 3.0
    }

    /// What a joint elsewhere costs a piece of this area. It grows with the area, as gains by chance do.
    fn cost(&self, joint: DVec2, area: f64) -> f64 {
        let spreads = joint.distance(self.joint) / (2.0 * self.spread + 1.0);
        (4.0 + 0.08 * area.min(400.0)) * libm::log1p(spreads * spreads)
    }
}

/// A piece, and how well it does at the finest level.
#[derive(Clone)]
pub struct Found {
    pub piece: Piece,
    pub matched: Match,
}

/// The search for one part, between what is beneath it and what is above.
pub struct Locator<'a> {
    pub study: &'a Study<'a>,
    /// By level.
    pub contexts: Vec<Arc<Context>>,
    pub expected: Expectation,
}

pub fn square(centre: DVec2, radius: f64) -> Rect {
    let low = (centre - radius)
        .floor()
        .clamp(DVec2::splat(-1e6), DVec2::splat(1e6));
    let high = (centre + radius)
        .ceil()
        .clamp(DVec2::splat(-1e6), DVec2::splat(1e6));
    Rect {
        left: low.x as i32,
        top: low.y as i32,
        right: high.x as i32,
        bottom: high.y as i32,
    }
}

impl Locator<'_> {
    /// A piece's gain less its costs, in the loss units of the whole-size frame.
    pub fn merit(&self, piece: &Piece, gain: f64, level: Level) -> f64 {
        let saved = (gain - piece.strain(level)) * level.shrink() * level.shrink();
        saved
            - self
                .expected
                .cost(piece.joint(), piece.template.outline.area)
    }

    /// Its merit, less what a loose image draws wrongly: on ink that nothing explains yet, a wrong one gains too.
    pub fn worth(&self, Found { piece, matched }: &Found, level: Level) -> f64 {
        let is_loose = self.study.figure().is_loose[piece.part()];
        let wrong = if is_loose {
            (matched.own - matched.gain).max(0.0)
        } else {
            0.0
        };
        self.merit(piece, matched.gain - wrong, level)
    }

    /// The likeliest places of a piece at every angle, with its joint within `radius` px of where it is expected. With
    /// a residue, only places that cover something wrong are tried.
    pub async fn sweep(
        &self,
        piece: &Piece,
        radius: f64,
        residue: Option<&Residue>,
    ) -> Vec<(f64, Piece)> {
        let level = piece.search_level();
        let shrink = level.shrink();
        let size = libm::exp(piece.amounts[3]);
        let outline = piece.template.outline;
        let angles = (TAU * size * outline.radius / shrink / TIP_STEP_PX)
            .clamp(FEWEST_ANGLES, MOST_ANGLES)
            .round();
        let stride = ((outline.area / SAMPLES).sqrt() * size / shrink)
            .round()
            .max(1.0);
        let frame = self.study.reference(Level::SMOOTH).rect();
        let mut tried = Vec::new();
        let mut probes = Vec::new();
        for step in 0..angles as usize {
            let turned = piece.at(DVec2::ZERO, TAU * step as f64 / angles);
            let mut window = square(self.expected.joint - turned.joint(), radius).meet(frame);
            if let Some(residue) = residue {
                let wrong = residue.within(window.grown((size * outline.radius) as i32));
                window = window.meet(wrong.grown((0.5 * size * outline.radius) as i32));
                if wrong.is_empty() {
                    continue;
                }
            }
            for (centre, offsets) in tiles(window, shrink, stride) {
                let piece = turned.at(centre, turned.amounts[2]);
                if let Some(sprite) = piece.sprite(level) {
                    probes.push(Probe::new(
                        &self.contexts[level.0],
                        vec![sprite],
                        Want::Sweep(offsets),
                    ));
                    tried.push((piece, offsets));
                }
            }
        }
        let mut peaks = Vec::new();
        for ((piece, offsets), sums) in tried.iter().zip(self.study.port.probe(probes).await) {
            for at in highest_two(&sums.sweep, offsets.side()) {
                let shift = DVec2::from(offsets.offset(at).map(f64::from)) * shrink;
                let peak = piece.at(piece.centre() + shift, piece.amounts[2]);
                let gain = sums.sweep[at] as f64 / LOSS_UNIT as f64 * stride * stride;
                peaks.push((self.merit(&peak, gain, level), peak));
            }
        }
        peaks
    }

    /// The best few of some peaks, refined to the finest level. The `sure` pieces skip the first cut.
    pub async fn funnel(&self, mut peaks: Vec<(f64, Piece)>, sure: Vec<Piece>) -> Vec<Found> {
        peaks.sort_by(|a, b| b.0.total_cmp(&a.0));
        peaks.truncate(PEAKS);
        let pieces = Vec::from_iter(peaks.into_iter().map(|peak| peak.1));
        let Some(coarsest) = pieces.iter().chain(&sure).map(Piece::search_level).min() else {
            return Vec::new();
        };
        let matches = self.matches(&pieces, coarsest).await;
        let drawn = pieces
            .into_iter()
            .zip(matches)
            .map(|(piece, matched)| Found { piece, matched });
        let mut found = self.best(drawn.collect(), coarsest, REFINED, 2.5);
        found.extend(sure.into_iter().map(|piece| Found {
            piece,
            matched: Match::default(),
        }));
        for level in coarsest.down_to(self.study.finest) {
            let mut refined = Vec::new();
            for one in found {
                refined.push(self.refine(one.piece, level).await);
            }
            let count = if level == coarsest {
                FINALISTS + 1
            } else {
                FINALISTS
            };
            found = self.best(refined, level, count, 0.7);
            let least = HOPELESS * found[0].matched.gain;
            let mut is_first = true;
            found.retain(|one| std::mem::take(&mut is_first) || one.matched.gain >= least);
        }
        found
    }

    pub async fn refine(&self, piece: Piece, level: Level) -> Found {
        let (piece, matched) = piece
            .refined(self.study, &self.contexts[level.0], level, STEPS)
            .await;
        Found { piece, matched }
    }

    pub async fn matches(&self, pieces: &[Piece], level: Level) -> Vec<Match> {
        let sprites = Vec::from_iter(pieces.iter().map(|piece| piece.sprite(level)));
        let probe = |sprite: &Option<_>| {
            Probe::new(
                &self.contexts[level.0],
                Vec::from_iter(sprite.clone()),
                Want::Totals,
            )
        };
        let sums = self
            .study
            .port
            .probe(sprites.iter().map(probe).collect())
            .await;
        let matched = |(sprite, sums): (&Option<Arc<_>>, _)| {
            sprite.as_ref().map(|sprite| Match::new(&sums, sprite))
        };
        sprites
            .iter()
            .zip(sums)
            .map(|one| matched(one).unwrap_or_default())
            .collect()
    }

    /// At most `count`, best first, and no two within `apart` of the level's px.
    pub fn best(&self, found: Vec<Found>, level: Level, count: usize, apart: f64) -> Vec<Found> {
        let mut ranked =
            Vec::from_iter(found.into_iter().map(|one| (self.worth(&one, level), one)));
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        let mut kept: Vec<Found> = Vec::new();
        for (_, one) in ranked {
            if kept.len() < count
                && !kept
                    .iter()
                    .any(|known| known.piece.is_near(&one.piece, apart * level.shrink()))
            {
                kept.push(one);
            }
        }
        kept
    }
}

/// Sweeps that cover a window, each with its middle in the whole-size frame.
fn tiles(window: Rect, shrink: f64, stride: f64) -> Vec<(DVec2, Sweep)> {
    if window.is_empty() {
        return Vec::new();
    }
    let corner = DVec2::new(window.left.into(), window.top.into());
    let size = DVec2::new(window.width() as f64, window.height() as f64);
    let spacing = if size.element_product() > DENSE_OFFSETS * shrink * shrink {
        2.0
    } else {
        1.0
    };
    let counts = (size / (shrink * spacing * 2.0 * LONGEST_REACH)).ceil();
    let tile = size / counts;
    let offsets = Sweep {
        reach: (tile.max_element() / (2.0 * shrink * spacing)).ceil() as u8,
        spacing: spacing as u8,
        stride: stride as u16,
        peaks_only: false,
    };
    let places = Rect::sized(counts.x as u32, counts.y as u32).pixels();
    places
        .map(|(x, y)| {
            (
                corner + tile * (DVec2::new(x.into(), y.into()) + 0.5),
                offsets,
            )
        })
        .collect()
}

/// The highest entry of a square grid, and the highest that is not within two of it.
fn highest_two(gains: &[i64], side: usize) -> impl Iterator<Item = usize> {
    // The middle wins a tie, as where a piece is hidden at many offsets.
    let rank = |&at: &usize| {
        (
            gains[at],
            std::cmp::Reverse((at % side).abs_diff(side / 2) + (at / side).abs_diff(side / 2)),
        )
    };
    let highest = |is_allowed: &dyn Fn(usize) -> bool| {
        let mut best: Option<usize> = None;
        for at in 0..gains.len() {
            if best.is_none_or(|best| gains[at] >= gains[best] && rank(&at) > rank(&best))
                && is_allowed(at)
            {
                best = Some(at);
            }
        }
        best
    };
    let first = highest(&|_| true);
    let is_apart = |at: usize, first: usize| {
        (at % side)
            .abs_diff(first % side)
            .max((at / side).abs_diff(first / side))
            > 2
    };
    first
        .into_iter()
        .chain(first.and_then(|first| highest(&|at| is_apart(at, first))))
}
