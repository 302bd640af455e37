//! The few moments that edits are chosen on.

use std::collections::BTreeSet;

use rigfarm_shot::Space;

use super::MANY_PARTS;
use super::mend::Mended;
use super::moment::Moment;
use super::standing::Standing;
use super::timetable::{Correction, Timetable};
use crate::CheckError;
use crate::ranking::{ranked, worst};
use crate::session::spread;

/// The moments are cut into this many runs. Each gives two samples: its middle and its worst.
const FLAT_RUNS: usize = 4;
/// A solid moment has several views, and each costs more.
const SOLID_RUNS: usize = 2;
/// Animations whose first frames are looked at for an edit that swings springs.
const FIRST_FRAMES: usize = 2;
/// Moments that join the samples for a new choice, at most.
const NEW_SAMPLES: usize = 2;
/// One moment is far hotter than another at this many times its heat...
const OUTLIER: f64 = 3.0;
/// ...and this much more, which is some twenty pixels that are plainly wrong.
const OUTLIER_HEAT: f64 = 300.0;
/// One that is left so beside all the samples joins them, if it has kept this share of its own heat.
const OUTLIER_SHARE: f64 = 0.3;
/// Where there is no heat, error tells moments apart: a slight tint has only that.
const ERROR_WEIGHT: f64 = 1e-3;

pub(super) struct Samples<'a> {
    pub timetable: &'a Timetable<'a>,
    pub numbers: BTreeSet<usize>,
    /// For every moment, before any edit; 0 if it is identical to the reference.
    pub heats: Vec<f64>,
}

pub(super) fn is_far_hotter(heat: f64, other: f64) -> bool {
    heat > OUTLIER * other + OUTLIER_HEAT
}

impl<'a> Samples<'a> {
    pub fn new(timetable: &'a Timetable<'a>) -> Result<Self, CheckError> {
        let heats = timetable.each(&Correction::default(), async |moment, _| {
            let standing = Standing::new(moment, []);
            standing.heat() + ERROR_WEIGHT * standing.error()
        })?;
        let scene = timetable.scene();
        let runs = match scene.space {
            Space::Solid => SOLID_RUNS,
            Space::Flat if scene.parts.len() > MANY_PARTS => 1,
            Space::Flat => FLAT_RUNS,
        };
        let all = Vec::from_iter(0..heats.len());
        let hottest = all
            .chunks(heats.len().div_ceil(runs))
            .filter_map(|run| worst(run, |&&moment| heats[moment]));
        let numbers = hottest.copied().chain(spread(heats.len(), runs)).collect();
        Ok(Self {
            timetable,
            numbers,
            heats,
        })
    }

    pub fn moments(&self, felt: &Correction) -> Result<Vec<Moment<'a>>, CheckError> {
        self.timetable
            .moments(&Vec::from_iter(self.numbers.iter().copied()), felt)
    }

    /// The hottest first frames of animations. None if one of them is right, which speaks against the setup pose.
    pub fn at_rest(&self) -> Result<Vec<Moment<'a>>, CheckError> {
        let entries = &self.timetable.entries;
        let firsts = (0..entries.len()).filter(|&at| entries[at].index == 0);
        let mut numbers = ranked(firsts, |&at| self.heats[at]);
        numbers.truncate(FIRST_FRAMES);
        numbers.sort_unstable();
        if numbers.iter().any(|&at| self.heats[at] == 0.0) {
            numbers.clear();
        }
        self.timetable.moments(&numbers, &Correction::default())
    }

    /// Takes in the moments that some edits leave far worse than the samples. False if there are none.
    pub fn add_outliers(&mut self, moments: &[Mended]) -> bool {
        let sampled = self.numbers.iter().map(|&sample| moments[sample].heat);
        let hottest = sampled.fold(0.0, f64::max);
        let is_outlier = |&at: &usize| {
            let left = moments[at].heat;
            let is_unmended = left > OUTLIER_SHARE * self.heats[at] && moments[at].is_stained();
            is_far_hotter(left, hottest) && (is_unmended || is_far_hotter(left, self.heats[at]))
        };
        let outliers = ranked((0..moments.len()).filter(is_outlier), |&at| {
            moments[at].heat
        });
        self.numbers.extend(outliers.iter().take(NEW_SAMPLES));
        !outliers.is_empty()
    }
}
