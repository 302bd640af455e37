//! One look at one part: stepping from its estimate and its seeds, searching if need be, and keeping the best.

use super::climb::{Climber, Fit, STILLNESS, Trial};
use super::rounds::{FIRST_SEARCH_ROUND, ROUNDS};
use super::subject::{Warp, is_still};
use super::{FAINT_PX, Piece, Tracker, search, seeds};
use crate::lockstep::together;

/// Searches for one part, at most.
const MAX_SEARCHES: usize = 2;
/// A part is searched for if more than this share of it fits badly.
const BAD_SHARE: f64 = 0.2;
/// A part this large, in px, that matches nothing near it is looked for far away.
const DISTINCTIVE_PX: f64 = 100.0;
/// An exact match that gains this much, in loss units, is no chance.
const SURE_GAIN: f64 = 50.0;
/// Warps that put no vertex this far apart, in px, are the same guess.
const SAME_PX: f64 = 0.5;

struct Look<'a> {
    tracker: &'a Tracker<'a>,
    piece: &'a Piece,
    climber: Climber<'a>,
    seeds: Vec<Warp>,
    /// Those of them that have not been stepped from.
    fresh: Vec<Warp>,
    peaks: Vec<Trial>,
    searched: bool,
}

/// What one look found.
struct Seen {
    best: Trial,
    others: Vec<Trial>,
    /// The seeds that it stepped from.
    tried: Vec<Warp>,
    searched: bool,
}

impl Piece {
    /// Takes note of a look, and gives its best peak.
    fn remember(&mut self, seen: Seen) -> Trial {
        let best = seen.best;
        let is_rival = |peak: &Trial| peak.fit.gain > 0.5 * best.fit.gain && peak.warp != best.warp;
        let rivals = seen.others.into_iter().filter(is_rival);
        self.rivals.extend(rivals.map(|peak| peak.warp));
        self.tried.extend(seen.tried);
        self.searches += usize::from(seen.searched);
        // A cleaner match deserves another look, with less weight on assumptions. So does one that has ceased to fit.
        let has_changed = best.fit.noise() < 0.5 * self.fit.noise() || self.is_exact();
        self.disturbed = has_changed && !best.fit.is_exact(self.census.visible);
        best
    }

    fn has_tried(&self, warp: &Warp) -> bool {
        self.tried
            .iter()
            .any(|tried| self.subject.distance(tried, warp) <= SAME_PX)
    }

    /// Whether a fit is bad outright, or far worse than the `usual` loss of its frame, if that is given.
    fn is_lost(&self, fit: &Fit, usual: Option<f64>) -> bool {
        let stands_out = |usual: f64| {
            fit.bad > BAD_SHARE || fit.bad > BAD_SHARE / 5.0 && fit.loss > 5.0 * usual + 0.1
        };
        fit.is_lost() || fit.is_hiding(self.census.visible) || usual.is_some_and(stands_out)
    }

    /// A mesh can be right nearly everywhere and wrong at one end. That too is judged only beside a `usual` loss.
    fn is_bent(&self, fit: &Fit, usual: Option<f64>) -> bool {
        let stands_out = |usual: f64| fit.bad > BAD_SHARE / 10.0 * (usual / 0.05).min(1.0);
        self.subject.bones.len() > 1 && fit.bad * fit.visible > 8.0 && usual.is_some_and(stands_out)
    }
}

impl Tracker<'_> {
    /// Improves the estimates of some pieces.
    pub(super) async fn look(&mut self, turn: &[usize], round: usize) {
        let all = together(turn.iter().map(|&own| self.look_at(own, round))).await;
        self.take_note(turn, all);
    }

    /// Asks all pieces that fit or are hidden whether they still do, and whether a relative's place would do as well.
    pub(super) async fn glance(&mut self) {
        let is_settled = |&own: &usize| {
            let piece = &self.pieces[own];
            self.is_open(own) && (piece.is_exact() || piece.is_faint())
        };
        let settled = Vec::from_iter((0..self.pieces.len()).filter(is_settled));
        let all = together(settled.iter().map(|&own| self.glance_at(own))).await;
        self.take_note(&settled, all);
    }

    fn take_note(&mut self, turn: &[usize], all: Vec<Option<Seen>>) {
        let mut best = Vec::new();
        for (&own, seen) in turn.iter().zip(all) {
            best.push(seen.map(|seen| self.pieces[own].remember(seen)));
        }
        self.adopt(turn, best);
    }

    /// `None` if there is nothing new to go on.
    async fn look_at(&self, own: usize, round: usize) -> Option<Seen> {
        let piece = &self.pieces[own];
        let (seeds, fresh) = self.guesses(own);
        let may_search = (FIRST_SEARCH_ROUND..ROUNDS - 1).contains(&round)
            && piece.searches < MAX_SEARCHES
            && piece.census.visible >= FAINT_PX;
        let usual = (may_search && !self.is_brief).then(|| self.usual_loss());
        let wants_search =
            may_search && (piece.is_lost(&piece.fit, usual) || piece.is_bent(&piece.fit, usual));
        let is_due = !piece.is_faint() && (piece.disturbed || wants_search || round == 0);
        if !is_due && fresh.is_empty() {
            return None;
        }
        let mut look = Look::new(self, own, seeds, fresh);
        match piece.is_faint() {
            true => look.follow().await,
            false => look.explore(may_search, usual).await,
        }
        Some(look.seen())
    }

    async fn glance_at(&self, own: usize) -> Option<Seen> {
        let piece = &self.pieces[own];
        let (seeds, fresh) = self.guesses(own);
        if !piece.disturbed && fresh.is_empty() {
            return None;
        }
        let mut look = Look::new(self, own, seeds, fresh);
        if piece.is_faint() {
            look.follow().await;
        } else {
            let current = look.climber.judge(vec![piece.warp.clone()]).await.remove(0);
            look.hold(current).await;
        }
        Some(look.seen())
    }

    /// A piece's seeds, and those of them that are new. One that fits is offered only its nearest relative's place.
    fn guesses(&self, own: usize) -> (Vec<Warp>, Vec<Warp>) {
        if self.pieces.iter().all(|piece| is_still(&piece.warp)) {
            return Default::default();
        }
        let piece = &self.pieces[own];
        let seeds = seeds::seeds(self.skeleton, &self.pieces, own, |_| true);
        let is_fresh = |seed: &&Warp| {
            piece.subject.distance(seed, &piece.warp) > SAME_PX && !piece.has_tried(seed)
        };
        let offered = if piece.is_exact() { 1 } else { usize::MAX };
        let fresh = Vec::from_iter(seeds.iter().take(offered).filter(is_fresh).cloned());
        (seeds, fresh)
    }

    fn usual_loss(&self) -> f64 {
        let mut losses: Vec<f64> = self
            .pieces
            .iter()
            .filter(|piece| piece.fit.visible >= 16.0)
            .map(|piece| piece.fit.loss)
            .collect();
        losses.sort_by(f64::total_cmp);
        losses
            .get(losses.len().saturating_sub(1) / 2)
            .copied()
            .unwrap_or(0.0)
    }
}

impl<'a> Look<'a> {
    fn new(tracker: &'a Tracker<'a>, own: usize, seeds: Vec<Warp>, fresh: Vec<Warp>) -> Self {
        Self {
            tracker,
            piece: &tracker.pieces[own],
            climber: tracker.climber(own),
            seeds,
            fresh,
            peaks: Vec::new(),
            searched: false,
        }
    }

    /// There must be some peak.
    fn seen(mut self) -> Seen {
        Seen {
            best: self.peaks.swap_remove(self.best()),
            others: self.peaks,
            tried: self.fresh,
            searched: self.searched,
        }
    }

    fn likeliest(&self) -> Warp {
        let nearest = self.seeds.first().cloned();
        nearest.unwrap_or_else(|| self.piece.subject.still())
    }

    /// A hidden part follows its relatives, so that it stays hidden.
    async fn follow(&mut self) {
        let mut warps = vec![self.likeliest(), self.piece.warp.clone()];
        warps.dedup();
        self.peaks = self.climber.judge(warps).await;
        self.peaks[0].score += STILLNESS + 0.5;
    }

    /// A place that fits is held against a relative's, and against not moving. One that no longer does needs a full look.
    async fn hold(&mut self, current: Trial) {
        let Piece { subject, warp, .. } = self.piece;
        if current.fit.is_exact(self.piece.census.visible) {
            let still = subject.still();
            let is_nearly_still = !is_still(warp) && subject.distance(warp, &still) < 1.0;
            let others = self.fresh.first().cloned().into_iter();
            let others = others.chain(is_nearly_still.then_some(still));
            self.peaks = self.climber.judge(others.collect()).await;
        } else {
            self.fresh.clear();
        }
        self.peaks.push(current);
    }

    /// `usual` is the median loss of the frame's parts, unless the round is brief.
    async fn explore(&mut self, may_search: bool, usual: Option<f64>) {
        let piece = self.piece;
        let still = piece.subject.still();
        let current = self.climber.examine(piece.warp.clone()).await;
        if current.fit.is_exact(piece.census.visible) {
            return self.hold(current).await;
        }
        let known = is_still(&piece.warp).then(|| current.clone());
        self.peaks.push(self.climber.climb(current, &[]).await);
        let is_far = |warp: &Warp| piece.subject.distance(warp, &self.peaks[0].warp) > SAME_PX;
        let seeds = self.seeds.iter().filter(|seed| is_far(seed)).cloned();
        let unknown = known
            .is_none()
            .then(|| still.clone())
            .into_iter()
            .chain(seeds);
        let judged = self.climber.judge(unknown.collect()).await;
        let mut starts = Vec::from_iter(known.into_iter().chain(judged));
        let unmoved = starts[0].clone();
        starts.sort_by(|a, b| b.score.total_cmp(&a.score));
        // A seed is stepped from again only if it now beats the estimate outright.
        starts.retain(|start| {
            start.warp != piece.warp
                && is_far(&start.warp)
                && (start.score > self.peaks[0].score || self.fresh.contains(&start.warp))
        });
        self.climb_from(starts.into_iter().take(2).map(|start| start.warp).collect())
            .await;
        if may_search {
            let base = if piece.searches == 0 {
                self.likeliest()
            } else {
                still
            };
            self.search(usual, &base).await;
        }
        self.peaks.push(unmoved);
    }

    async fn search(&mut self, usual: Option<f64>, base: &Warp) {
        let (frame, census) = (self.tracker.reference.rect(), &self.piece.census);
        let spacing = (frame.width().max(frame.height()) / 200).clamp(2, 8) as u8;
        if self.piece.is_lost(&self.peaks[self.best()].fit, usual) {
            self.climb_from(
                search::sweep(&self.climber, census, base, search::NEAR, spacing).await,
            )
            .await;
            self.searched = true;
            let Fit { gain, own, .. } = self.peaks[self.best()].fit;
            if self.piece.searches > 0
                && census.footprint.pixels >= DISTINCTIVE_PX
                && gain < 0.5 * own
            {
                let near = self.peaks.len();
                self.climb_from(
                    search::sweep(
                        &self.climber,
                        census,
                        base,
                        search::FAR,
                        spacing + spacing / 2,
                    )
                    .await,
                )
                .await;
                // Among so many places, some match in part by chance.
                let far = self.peaks.split_off(near);
                self.peaks.extend(
                    far.into_iter().filter(|peak| {
                        peak.fit.is_good() && peak.fit.visible >= DISTINCTIVE_PX / 2.0
                    }),
                );
            }
        }
        let best = &self.peaks[self.best()];
        if self.piece.is_bent(&best.fit, usual) {
            self.climb_from(
                search::bend(&self.climber, self.tracker.skeleton, best, spacing).await,
            )
            .await;
            self.searched = true;
        }
    }

    /// Climbs from all starts at once, unless some peak is exact already.
    async fn climb_from(&mut self, starts: Vec<Warp>) {
        let visible = self.piece.census.visible;
        let is_final = |peak: &Trial| peak.fit.is_exact(visible) && peak.fit.gain > SURE_GAIN;
        if self.peaks.iter().any(is_final) {
            return;
        }
        let climb = |start| self.climber.climb_from(start, &self.peaks);
        let peaks = together(starts.into_iter().map(climb)).await;
        self.peaks.extend(peaks);
    }

    /// The peak to keep: its score counts, and so do nearness to a seed and not having moved.
    fn best(&self) -> usize {
        let Piece {
            subject, census, ..
        } = self.piece;
        let drift = |warp: &Warp| census.motion(subject, warp).0;
        let guesses: Vec<_> = self
            .seeds
            .iter()
            .map(drift)
            .chain([glam::DVec2::ZERO])
            .collect();
        let noise = self
            .peaks
            .iter()
            .map(|peak| peak.fit.noise())
            .fold(1.0, f64::min);
        let preference = |peak: &Trial| {
            let own = drift(&peak.warp);
            let nearest = guesses
                .iter()
                .map(|guess| guess.distance_squared(own))
                .fold(f64::INFINITY, f64::min);
            let stillness = f64::from(is_still(&peak.warp)) * peak.fit.stillness();
            peak.score - 3.0 * noise * libm::log(1.0 + nearest / 4.0) + stillness
        };
        let preferences: Vec<f64> = self.peaks.iter().map(preference).collect();
        (0..preferences.len())
            .max_by(|&a, &b| preferences[a].total_cmp(&preferences[b]))
            .unwrap_or(0)
    }
}
