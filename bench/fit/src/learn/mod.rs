//! Splitting postures into a setup pose, an offset for each take and the motion of each frame, with as few of each as
//! will do. It draws nothing: the clues stand in for the pictures.
//!
//! Each amount is a shared value plus a departure with some variance. Least squares finds all of them at once, and the
//! variances are then set from the departures, so that what is small shrinks to nothing.

mod departures;

use rayon::prelude::*;
use rigfarm_check::solving::{Normal, mean};

use self::departures::Departures;
use crate::footage::{Captures, Footage};
use crate::model::clue::System;
use crate::model::leeway::Leeway;
use crate::model::prior::Prior;
use crate::model::unknowns::{KNOBS, Knob};
use crate::search::capture::Capture;
use crate::search::refine::to_clues;

/// For each round: 0 prices a departure by its size, which has one best answer, and 1 by its logarithm, which leaves
/// the large ones unbiased.
const HARDNESS: [f64; 7] = [0.0, 0.0, 0.3, 0.6, 1.0, 1.0, 1.0];
const RELEARNING_ROUNDS: usize = 3;
/// What a moving track costs for each frame, and what a constant does, in loss units. Each must save four times that.
const TRACK_PRICE: f64 = 1.0;
const CONSTANT_PRICE: f64 = 5.0;
/// A track that an animator would seldom key costs more while it swings under this many px, or one frame that is
/// slightly wrong would start many.
const ODD_TRACK_PRICE: f64 = 6.0;
const SLIGHT_SWING_PX: f64 = 0.3;
/// The setup pose is this many times as likely to be off as one take is.
const SETUP_LEEWAY: f64 = 2.0;
/// Early rounds ask this share of its price, or a joint that is out of place would keep the tracks that make up for it.
const EARLY_SETUP_PRICE: f64 = 0.15;
/// A constant change of shape must be this large, as a logarithm and in px.
const LEAST_RESHAPING: f64 = 0.004;
const LEAST_RESHAPING_PX: f64 = 0.1;
/// A track that moves has its mean for nothing: the mean's variance is at least this many times the track's.
const FREE_MEAN: f64 = 25.0;
/// A departure that moves nothing this far, in px, is none.
const NEGLIGIBLE_PX: f64 = 0.004;
/// The cost of a step of 1 px, which keeps each round within reach of its slopes.
const DAMPING: f64 = 1e-3;
/// What a visible pixel has to lose, with room for the error of a first guess.
const STAKE: f64 = 20.0;
/// Frames whose equations are held at once.
const BATCH: usize = 8;

/// What the frames have in common. Each list has one entry for each unknown.
#[derive(Clone)]
pub struct Learned {
    pub setup: Vec<f64>,
    pub takes: Vec<Tracks>,
}

#[derive(Clone)]
pub struct Tracks {
    /// The middle of the take's amounts, with the setup's in it.
    pub centre: Vec<f64>,
    /// The root mean square of the departures from that; 0 for what stays still.
    pub swing: Vec<f64>,
    /// The farthest that a unit moves anything in any frame, in px.
    pub reach: Vec<f64>,
}

impl Tracks {
    /// Lets the tracks move that these amounts need.
    pub fn admit(&mut self, amounts: &[f64]) {
        for (unknown, swing) in self
            .swing
            .iter_mut()
            .enumerate()
            .filter(|(_, swing)| **swing == 0.0)
        {
            *swing = (amounts[unknown] - self.centre[unknown]).abs();
        }
    }
}

impl Learned {
    pub fn nothing(footage: &Footage<'_>) -> Self {
        let zeros = footage.unchanged().amounts;
        let tracks = Tracks {
            centre: zeros.clone(),
            swing: zeros.clone(),
            reach: zeros.clone(),
        };
        Self {
            setup: zeros,
            takes: vec![tracks; footage.takes.len()],
        }
    }

    fn clear(&mut self, unknown: usize) {
        self.setup[unknown] = 0.0;
        for tracks in &mut self.takes {
            tracks.centre[unknown] = 0.0;
            tracks.swing[unknown] = 0.0;
        }
    }

    /// What to expect of a frame that is yet to be searched, in which anything may move.
    pub fn open_prior(&self, leeway: &Leeway, take: usize) -> Prior {
        let Tracks { centre, swing, .. } = &self.takes[take];
        let spread = |at: usize| {
            leeway.setup[at]
                .max(leeway.motion[take][at])
                .max(1.5 * swing[at])
        };
        Prior {
            centre: centre.clone(),
            spread: (0..centre.len()).map(spread).collect(),
        }
    }

    /// What to expect of a frame that has been learned from.
    pub fn prior(&self, take: usize) -> Prior {
        let Tracks { centre, swing, .. } = &self.takes[take];
        Prior {
            centre: centre.clone(),
            spread: swing
                .iter()
                .map(|swing| swing / TRACK_PRICE.sqrt())
                .collect(),
        }
    }
}

struct Learning<'a> {
    footage: &'a Footage<'a>,
    leeway: &'a Leeway,
    /// The unknowns that move something, descending.
    free: Vec<usize>,
    /// For each unknown, its reach in any take.
    reach: Vec<f64>,
    /// The middles of the postures as they were found.
    first: Learned,
    learned: Learned,
    round: usize,
}

/// Also moves each capture's posture to where it agrees with what is returned.
pub fn learn(footage: &Footage<'_>, leeway: &Leeway, captures: &mut Captures) -> Learned {
    Learning::new(footage, leeway, captures).run(0, captures)
}

/// The same, going on from what has been learned. No track that was still starts to move.
pub fn relearn(
    footage: &Footage<'_>,
    leeway: &Leeway,
    learned: &Learned,
    captures: &mut Captures,
) -> Learned {
    let mut learning = Learning::new(footage, leeway, captures);
    learning.learned = learned.clone();
    learning.run(HARDNESS.len() - RELEARNING_ROUNDS, captures)
}

fn system(footage: &Footage<'_>, still: usize, capture: &Capture, free: &[usize]) -> System {
    let poser = footage.poser(still);
    let pose = poser.pose(&capture.posture);
    System::new(
        &poser,
        &pose,
        &poser.slopes(&capture.posture, &pose, free),
        &capture.clues,
        free,
    )
}

/// The stills of a take that have been captured.
fn captured<'c>(
    footage: &Footage<'_>,
    take: usize,
    captures: &'c Captures,
) -> Vec<(usize, &'c Capture)> {
    footage
        .stills_of(take)
        .filter_map(|still| Some((still, captures[still].as_ref()?)))
        .collect()
}

/// Makes each turn go the short way from the frame before.
fn unwind(captures: &mut [Option<Capture>], count: usize) {
    let mut last = vec![0.0; count];
    for capture in captures.iter_mut().flatten() {
        for (unknown, (amount, last)) in capture
            .posture
            .amounts
            .iter_mut()
            .zip(&mut last)
            .enumerate()
        {
            *amount = *last + Knob::of(unknown).difference(*amount, *last);
            *last = *amount;
        }
    }
}

impl<'a> Learning<'a> {
    fn new(footage: &'a Footage<'a>, leeway: &'a Leeway, captures: &mut Captures) -> Self {
        let mut learned = Learned::nothing(footage);
        let count = learned.setup.len();
        let mut reach = vec![0.0; count];
        for take in 0..footage.takes.len() {
            unwind(&mut captures[footage.stills_of(take)], count);
            let open = learned.open_prior(leeway, take).free(|_| true);
            let frames = captured(footage, take, captures);
            let reaches: Vec<_> = frames
                .par_iter()
                .map(|&(still, capture)| system(footage, still, capture, &open).reach)
                .collect();
            let tracks = &mut learned.takes[take];
            for (place, &unknown) in open.iter().enumerate() {
                tracks.reach[unknown] =
                    reaches.iter().map(|reach| reach[place]).fold(0.0, f64::max);
                reach[unknown] = tracks.reach[unknown].max(reach[unknown]);
                let amounts = || {
                    frames
                        .iter()
                        .map(|(_, capture)| capture.posture.amounts[unknown])
                };
                let centre = crate::median(amounts().collect()).unwrap_or(0.0);
                tracks.centre[unknown] = centre;
                tracks.swing[unknown] =
                    mean(amounts().map(|amount| (amount - centre) * (amount - centre))).sqrt();
            }
        }
        for unknown in 0..count {
            let seen = learned
                .takes
                .iter()
                .filter(|tracks| tracks.reach[unknown] > 0.0);
            learned.setup[unknown] =
                crate::median(seen.map(|tracks| tracks.centre[unknown]).collect()).unwrap_or(0.0);
        }
        let free = Vec::from_iter((0..count).rev().filter(|&unknown| reach[unknown] > 1e-6));
        (0..count)
            .filter(|&unknown| reach[unknown] <= 1e-6)
            .for_each(|unknown| learned.clear(unknown));
        Self {
            footage,
            leeway,
            free,
            reach,
            first: learned.clone(),
            learned,
            round: 0,
        }
    }

    fn run(mut self, first_round: usize, captures: &mut Captures) -> Learned {
        let movable = self.free.clone();
        for round in first_round..HARDNESS.len() {
            self.round = round;
            let is_alive = |&unknown: &usize| {
                let is_keyed = |take: usize| {
                    self.offset_variance(take, unknown) + self.track_variance(take, unknown) > 0.0
                };
                self.setup_variance(unknown) > 0.0 || (0..self.footage.takes.len()).any(is_keyed)
            };
            let (alive, dead): (Vec<usize>, Vec<usize>) =
                self.free.iter().copied().partition(is_alive);
            dead.into_iter()
                .for_each(|unknown| self.learned.clear(unknown));
            self.free = alive;
            self.find_centres(&self.weighed(captures));
            self.find_departures(captures);
        }
        self.free = movable;
        self.drop_negligible(captures);
        self.keep_setup_that_pays();
        self.learned
    }

    /// The variance that prices a departure of about this `size`, for an unknown of this `spread` and `reach`.
    fn variance(&self, size: f64, spread: f64, reach: f64, price: f64) -> f64 {
        let hardness = HARDNESS[self.round];
        // Early rounds give each departure some room to grow in.
        let room = if hardness < 0.5 {
            0.1 * spread * libm::pow(0.3, self.round as f64)
        } else {
            0.0
        };
        let size = libm::hypot(size, room);
        if spread == 0.0 || reach == 0.0 || (room == 0.0 && size * reach < NEGLIGIBLE_PX) {
            return 0.0;
        }
        libm::pow(size, 1.0 + hardness) * libm::pow(spread, 1.0 - hardness) / price
    }

    fn track_variance(&self, take: usize, unknown: usize) -> f64 {
        let tracks = &self.learned.takes[take];
        let is_slight = tracks.swing[unknown] * tracks.reach[unknown] < SLIGHT_SWING_PX;
        let is_odd = is_slight && !self.leeway.is_usual(take, unknown);
        let price = if is_odd { ODD_TRACK_PRICE } else { TRACK_PRICE };
        self.variance(
            tracks.swing[unknown],
            self.leeway.motion[take][unknown],
            tracks.reach[unknown],
            price,
        )
    }

    fn offset_variance(&self, take: usize, unknown: usize) -> f64 {
        let tracks = &self.learned.takes[take];
        let offset = tracks.centre[unknown] - self.learned.setup[unknown];
        if self.is_idle_reshaping(
            unknown,
            self.first.takes[take].centre[unknown] - self.first.setup[unknown],
        ) {
            return 0.0;
        }
        let spread = self.leeway.motion[take][unknown];
        let own = self.variance(offset, spread, tracks.reach[unknown], CONSTANT_PRICE);
        let of_track = self.variance(
            tracks.swing[unknown],
            spread,
            tracks.reach[unknown],
            CONSTANT_PRICE,
        );
        own.max(HARDNESS[self.round] * FREE_MEAN * of_track)
    }

    /// Whether an unknown changes a shape, and the frames as they were found barely ask for this `amount` of it. It is
    /// then held: a bone that grows while its children shrink changes no pixel, but makes their shifts look cheaper.
    fn is_idle_reshaping(&self, unknown: usize, amount: f64) -> bool {
        let is_slight = amount.abs() < LEAST_RESHAPING
            || amount.abs() * self.reach[unknown] < LEAST_RESHAPING_PX;
        is_slight && !Knob::of(unknown).is_rigid()
    }

    fn setup_variance(&self, unknown: usize) -> f64 {
        let is_camera = unknown < KNOBS && !self.footage.cameras.are_declared;
        if !is_camera && self.is_idle_reshaping(unknown, self.first.setup[unknown]) {
            return 0.0;
        }
        let spread = self.leeway.setup[unknown];
        let roaming = self
            .leeway
            .motion
            .iter()
            .map(|motion| motion[unknown])
            .fold(spread, f64::max);
        let spread = if spread > 0.0 {
            SETUP_LEEWAY * roaming
        } else {
            0.0
        };
        self.variance(
            self.learned.setup[unknown],
            spread,
            self.reach[unknown],
            CONSTANT_PRICE * HARDNESS[self.round].max(EARLY_SETUP_PRICE),
        )
    }

    fn each(&self, variance: impl Fn(usize) -> f64) -> Vec<f64> {
        self.free.iter().map(|&unknown| variance(unknown)).collect()
    }

    /// A clue's cost grows without end, but a part can lose no more than it gains. So a clue that the other frames
    /// overrule has less say in what they share.
    fn weighed(&self, captures: &Captures) -> Captures {
        let weigh = |(still, capture): (usize, &Option<Capture>)| {
            let mut capture = capture.clone()?;
            let mut shared = capture.posture.clone();
            let regions = KNOBS * self.footage.figure.unknowns.bones..;
            shared.amounts[regions.clone()].copy_from_slice(&self.learned.setup[regions]);
            let poser = self.footage.poser(still);
            let pose = poser.pose(&shared);
            for clue in &mut capture.clues {
                let visible = capture.matches[clue.part].map_or(0.0, |matched| matched.visible);
                let stakes =
                    clue.cost(&poser, &pose).max(0.0) / (clue.trust * STAKE * (1.0 + visible));
                clue.trust /= 1.0 + stakes * stakes;
            }
            Some(capture)
        };
        captures.par_iter().enumerate().map(weigh).collect()
    }

    /// The loss of a take in its centre, with each frame at its best.
    fn take_loss(&self, take: usize, captures: &Captures) -> Normal {
        let variances = self.each(|unknown| self.track_variance(take, unknown));
        let of_frame = |&(still, capture): &(usize, &Capture)| {
            let System { mut normal, reach } = system(self.footage, still, capture, &self.free);
            (0..reach.len())
                .for_each(|at| normal.add_spring(at, DAMPING * reach[at] * reach[at], 0.0));
            normal.measure_from_zero(&capture.posture.pick(&self.free));
            Departures::new(&normal, &variances).1
        };
        let places = Vec::from_iter(0..self.free.len());
        let mut loss = Normal::new(places.len());
        for batch in captured(self.footage, take, captures).chunks(BATCH) {
            let losses: Vec<_> = batch.par_iter().map(of_frame).collect();
            losses.iter().for_each(|one| loss.add_at(&places, one));
        }
        loss
    }

    fn find_centres(&mut self, captures: &Captures) {
        let places = Vec::from_iter(0..self.free.len());
        let mut loss = Normal::new(places.len());
        let mut offsets = Vec::new();
        for take in 0..self.footage.takes.len() {
            let variances = self.each(|unknown| self.offset_variance(take, unknown));
            let (departures, left) = Departures::new(&self.take_loss(take, captures), &variances);
            loss.add_at(&places, &left);
            offsets.push(departures);
        }
        let (departures, _) =
            Departures::new(&loss, &self.each(|unknown| self.setup_variance(unknown)));
        let setup = departures.values(&vec![0.0; places.len()]);
        let centres = Vec::from_iter(offsets.iter().map(|offset| offset.values(&setup)));
        if !centres.iter().flatten().all(|amount| amount.is_finite()) {
            return;
        }
        for (place, &unknown) in self.free.iter().enumerate() {
            self.learned.setup[unknown] = setup[place];
            self.learned
                .takes
                .iter_mut()
                .zip(&centres)
                .for_each(|(tracks, centre)| tracks.centre[unknown] = centre[place]);
        }
    }

    fn find_departures(&mut self, captures: &mut Captures) {
        for take in 0..self.footage.takes.len() {
            let centre = self.learned.takes[take].centre.clone();
            let spread = Vec::from_iter(
                (0..centre.len()).map(|unknown| self.track_variance(take, unknown).sqrt()),
            );
            let prior = Prior { centre, spread };
            let stills = self.footage.stills_of(take);
            captures[stills.clone()]
                .par_iter_mut()
                .zip(stills)
                .for_each(|(capture, still)| {
                    if let Some(Capture { posture, clues, .. }) = capture {
                        prior.hold_fixed(&mut posture.amounts);
                        *posture = to_clues(
                            &self.footage.poser(still),
                            &prior,
                            std::mem::take(posture),
                            clues,
                        );
                    }
                });
            let frames = captured(self.footage, take, captures);
            for (unknown, swing) in self.learned.takes[take].swing.iter_mut().enumerate() {
                let departures = frames
                    .iter()
                    .map(|(_, capture)| capture.posture.amounts[unknown] - prior.centre[unknown]);
                *swing = mean(departures.map(|departure| departure * departure)).sqrt();
            }
        }
    }

    fn drop_negligible(&mut self, captures: &mut Captures) {
        let Learned { setup, takes } = &mut self.learned;
        for &unknown in &self.free {
            let is_negligible = |size: f64| size.abs() * self.reach[unknown] < NEGLIGIBLE_PX;
            if is_negligible(setup[unknown]) {
                setup[unknown] = 0.0;
            }
            for tracks in takes
                .iter_mut()
                .filter(|tracks| is_negligible(tracks.swing[unknown]))
            {
                tracks.swing[unknown] = 0.0;
                if is_negligible(tracks.centre[unknown] - setup[unknown]) {
                    tracks.centre[unknown] = setup[unknown];
                }
            }
        }
        for (still, capture) in self.footage.stills.iter().zip(captures) {
            if let Some(capture) = capture {
                self.learned
                    .prior(still.take)
                    .hold_fixed(&mut capture.posture.amounts);
            }
        }
    }

    /// A pose that one take holds is that take's, even though the setup pose could hold it as cheaply.
    fn keep_setup_that_pays(&mut self) {
        let Learned { setup, takes } = &mut self.learned;
        let is_keyable = |&&unknown: &&usize| {
            self.leeway
                .motion
                .iter()
                .all(|motion| motion[unknown] > 0.0)
        };
        for &unknown in self.free.iter().filter(is_keyable) {
            let seen = Vec::from_iter(takes.iter().filter(|tracks| tracks.reach[unknown] > 0.0));
            let resting_at = |amount: f64| {
                let is_there = |tracks: &Tracks| {
                    (tracks.centre[unknown] - amount).abs() * tracks.reach[unknown] < 0.1
                };
                seen.iter()
                    .filter(|tracks| tracks.swing[unknown] == 0.0 && is_there(tracks))
                    .count()
            };
            let spared = resting_at(setup[unknown]);
            if spared < seen.len().min(2) || spared < resting_at(0.0) {
                setup[unknown] = 0.0;
                takes
                    .iter_mut()
                    .filter(|tracks| tracks.reach[unknown] == 0.0)
                    .for_each(|tracks| tracks.centre[unknown] = 0.0);
            }
        }
    }
}
