//! Deciding which estimates can be trusted.

use std::sync::Arc;

use glam::DVec2;
use rigfarm_render::{Probe, ProbeSums, Sprite, Want};

use super::census::{Footprint, Mark};
use super::climb::Fit;
use super::seeds::seeds;
use super::subject::{Warp, is_still};
use super::{CORNERS, Hold, PLAIN_GAIN, Piece, Tracker, Trust};
use crate::plane_map::PlaneMap;

/// Warps whose drifts are farther apart than this, in px, are different answers.
const APART_PX: f64 = 2.0;
/// The largest uncertainty of a drift that is reported, in px.
const MAX_UNCERTAINTY: f64 = 0.3;
/// The largest for a part that is over [`STRAY_PX`] both from where it was and from where its relatives would put it.
const STRAY_UNCERTAINTY: f64 = 0.12;
const STRAY_PX: f64 = 3.0;
/// A drift under this, in px, is slight if turn and growth add no more across what shows of the part.
const SLIGHT_PX: f64 = 0.3;
/// The share by which the move of any vertex counts. One in a clear corner may go twice as far as the art does.
const HIDDEN_TRAVEL: f64 = 0.5;

/// Why a part has no drift.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Blank {
    Covered,
    PoorMatch,
    LookAlike,
    Hiding,
    Featureless,
}

impl Blank {
    /// A stable code, and the reason in words.
    pub fn describe(self) -> (&'static str, &'static str) {
        match self {
            Self::Covered => ("covered", "less than a pixel of it shows in the candidate"),
            Self::PoorMatch => ("poor-match", "no place in the reference matches it well"),
            Self::LookAlike => (
                "look-alike",
                "another place in the reference matches nearly as well",
            ),
            Self::Hiding => ("hiding", "its best place is mostly behind other parts"),
            Self::Featureless => (
                "featureless",
                "what shows of it is too flat or too small to place",
            ),
        }
    }
}

/// Reference minus candidate.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Motion {
    /// In px, y down.
    pub drift: DVec2,
    /// Turn and growth, as a complex factor.
    pub factor: DVec2,
    /// In px; 0 for a part that fits exactly where it is, or where the solver's edits put it.
    pub uncertainty: f64,
}

/// What was found out about one part.
#[derive(Clone, Debug)]
pub(crate) struct Tracked {
    pub part: usize,
    pub footprint: Footprint,
    /// Pixels that show in the candidate, and their middle.
    pub visible: f64,
    pub centre: DVec2,
    pub motion: Result<Motion, Blank>,
    /// From the candidate's pixels to the reference's.
    pub affine: PlaneMap,
    /// At its best place.
    pub fit: Fit,
    /// It cannot be placed, and does not match where it is.
    pub misfit: bool,
    /// Some of its pixels prove that it has the right art in the right place, however the rest fit.
    pub is_pinned: bool,
    /// It was found far from where it is, and from where its relatives would put it.
    pub is_alone: bool,
    /// Where it was found; where the candidate has it if it was not.
    pub sprites: Vec<Arc<Sprite>>,
    /// What takes it there: one map for all its bones, or one for each.
    warp: Warp,
    /// How far this moves it, in px; see [`travel`].
    travel: f64,
    /// The farthest that what shows of it then lies from where the hints put it, in px.
    pub off_hint: f64,
    /// Empty if it is blank.
    pub marks: Vec<Mark>,
}

impl Tracked {
    /// Whether it shows, and no place matches it.
    pub fn is_unmatched(&self) -> bool {
        let blank = self.motion.err();
        blank == Some(Blank::Hiding)
            || blank == Some(Blank::PoorMatch) && is_hopeless(&self.sprites[0], &self.fit)
    }

    pub fn is_moved(&self) -> bool {
        !is_still(&self.warp)
    }

    /// Whether it is right where the candidate has it.
    pub fn is_in_place(&self) -> bool {
        self.is_pinned || !self.is_moved() && self.fit.is_exact(self.visible)
    }

    /// Takes back a drift or a misfit that the rest of the picture does not bear out.
    pub fn withdraw(&mut self) {
        self.motion = self.motion.and(Err(Blank::LookAlike));
        self.misfit = false;
        self.marks.clear();
    }

    /// One of its sprites, moved towards where it was found, but by no more than `limit` px where it shows.
    pub fn moved_at_most(&self, sprite: &Sprite, limit: f64) -> Option<Sprite> {
        let share = if self.travel > limit {
            limit / self.travel
        } else {
            1.0
        };
        sprite.moved(|bone| {
            self.warp[bone.min(self.warp.len() - 1)]
                .partly(share)
                .rows()
        })
    }
}

impl Tracker<'_> {
    pub(super) async fn attribute(&self, identical: bool) -> Vec<Tracked> {
        let is_unmoved = |piece: &Piece| {
            let settled = is_still(&piece.warp) && piece.is_exact() && piece.rivals.is_empty();
            identical || (settled && !piece.disturbed)
        };
        let tests = |(own, piece): (usize, &Piece)| {
            let is_solved = self.skeleton.is_certain_of(piece)
                || piece.hold == Hold::Pinned
                    && !is_misfit(piece, Some(Blank::PoorMatch), piece.fit)
                || piece.is_confirmed && piece.is_exact() && piece.is_witness();
            let is_known = piece.census.visible < 1.0 || is_unmoved(piece) || is_solved;
            if is_known {
                Vec::new()
            } else {
                self.tests(own)
            }
        };
        let tests = Vec::from_iter(self.pieces.iter().enumerate().map(tests));
        let counts = Vec::from_iter(tests.iter().map(Vec::len));
        let probes = tests.into_iter().flatten().collect();
        let mut sums = self.port.probe(probes).await.into_iter();
        let mut all = Vec::with_capacity(self.pieces.len());
        for (own, piece) in self.pieces.iter().enumerate() {
            let unmoved = Motion {
                drift: DVec2::ZERO,
                factor: DVec2::X,
                uncertainty: 0.0,
            };
            let sums = Vec::from_iter(sums.by_ref().take(counts[own]));
            let (motion, fit) = match () {
                () if !sums.is_empty() => self.judge(own, &sums),
                () if piece.census.visible < 1.0 && !self.shows_through(piece) => {
                    (Err(Blank::Covered), piece.fit)
                }
                () if is_unmoved(piece) => (Ok(unmoved), piece.fit),
                () => {
                    let (drift, factor) = piece.census.motion(&piece.subject, &piece.warp);
                    let motion = Motion {
                        drift,
                        factor,
                        ..unmoved
                    };
                    (
                        Ok(motion),
                        Fit {
                            gain: piece.fit.own,
                            ..piece.fit
                        },
                    )
                }
            };
            let trusted =
                motion.is_ok() || matches!(motion, Err(Blank::Covered | Blank::Featureless));
            let placed = trusted || piece.is_likely_at(&fit);
            let warp = if placed {
                piece.warp.clone()
            } else {
                piece.subject.still()
            };
            all.push(Tracked {
                part: piece.subject.part,
                footprint: piece.census.footprint,
                visible: piece.census.visible,
                centre: piece.census.centre,
                motion,
                affine: piece.census.affine(&piece.subject, &warp),
                fit,
                is_pinned: piece.hold == Hold::Pinned,
                is_alone: motion.is_ok_and(|motion| self.is_alone(own, motion.drift)),
                misfit: is_misfit(piece, motion.err(), fit),
                sprites: if placed {
                    &piece.sprites
                } else {
                    &piece.subject.sprites
                }
                .clone(),
                travel: travel(piece, &warp),
                off_hint: self.skeleton.hinted(&piece.subject).map_or(0.0, |hinted| {
                    piece.census.travel(&piece.subject, &hinted, &warp)
                }),
                warp,
                marks: if motion.is_ok() {
                    piece.census.marks(&piece.subject, &piece.warp)
                } else {
                    Vec::new()
                },
            });
        }
        all
    }

    /// Whether a covered part still changes the picture, as it does beneath a glow, and the edits say where it is.
    fn shows_through(&self, piece: &Piece) -> bool {
        self.skeleton.hints.is_solved() && piece.fit.own > PLAIN_GAIN && !is_still(&piece.warp)
    }

    /// Whether a drift is far both from none and from what the part's surest relatives suggest.
    fn is_alone(&self, own: usize, drift: DVec2) -> bool {
        if drift.length() <= STRAY_PX {
            return false;
        }
        let Piece {
            subject, census, ..
        } = &self.pieces[own];
        let guesses = seeds(self.skeleton, &self.pieces, own, |other| {
            !other.is_in_doubt()
        });
        guesses
            .first()
            .is_none_or(|guess| census.motion(subject, guess).0.distance(drift) > STRAY_PX)
    }

    /// One edit that explains the frame draws on all frames, so it places what a part's own pixels cannot.
    fn is_vouched(&self, own: usize) -> bool {
        let piece = &self.pieces[own];
        piece.is_confirmed && self.skeleton.hints.trust >= Trust::Near && !is_still(&piece.warp)
    }

    /// Probes of an estimate among the final ones of all the others, and then of its rivals.
    fn tests(&self, own: usize) -> Vec<Probe> {
        let piece = &self.pieces[own];
        let Piece {
            subject,
            census,
            warp,
            ..
        } = piece;
        let drift = piece.drift();
        let mut rivals: Vec<Warp> = Vec::new();
        for rival in [subject.still()].iter().chain(piece.rivals.iter().rev()) {
            let is_apart = census.motion(subject, rival).0.distance(drift) > APART_PX;
            if is_apart
                && rivals.len() < 5
                && rivals
                    .iter()
                    .all(|known| subject.distance(known, rival) > 1.0)
            {
                rivals.push(rival.clone());
            }
        }
        let climber = self.climber(own);
        let is_lost = piece.fit.is_lost() && (self.is_brief || !piece.disturbed);
        // Only the uncertainty needs the sums of a step.
        let want = match self.is_vouched(own) || is_lost {
            true => Want::Totals,
            false => Want::Step(subject.cells),
        };
        let mut probes = vec![climber.probe(warp, want)];
        probes.extend(
            rivals
                .iter()
                .map(|rival| climber.probe(rival, Want::Totals)),
        );
        probes
    }

    /// Judges an estimate by the sums of its [`Self::tests`].
    fn judge(&self, own: usize, sums: &[ProbeSums]) -> (Result<Motion, Blank>, Fit) {
        let Piece {
            subject,
            census,
            warp,
            ..
        } = &self.pieces[own];
        let (drift, factor) = census.motion(subject, warp);
        let fit = Fit::of(&sums[0]);
        let uncertainty =
            census.standard_error(subject, warp, &sums[0]) * (fit.loss + 0.05).min(1.0).sqrt();
        let is_rivalled = sums[1..]
            .iter()
            .any(|rival| fit.is_rivalled_by(&Fit::of(rival)));
        let is_stray = uncertainty > STRAY_UNCERTAINTY && self.is_alone(own, drift);
        let is_slight = drift.length() < SLIGHT_PX
            && factor.distance(DVec2::X) * census.visible.sqrt() < SLIGHT_PX;
        let motion = match () {
            () if is_still(warp)
                && fit.loss < 0.02
                && fit.gain > 0.85 * fit.own
                && !is_rivalled =>
            {
                Ok(Motion {
                    drift,
                    factor,
                    uncertainty: 0.0,
                })
            }
            () if fit.is_hiding(census.visible) => Err(Blank::Hiding),
            () if fit.own < 0.5 => Err(Blank::Featureless),
            () if !fit.is_good() => Err(Blank::PoorMatch),
            () if is_rivalled => Err(Blank::LookAlike),
            () if self.is_vouched(own) => Ok(Motion {
                drift,
                factor,
                uncertainty: 0.0,
            }),
            () if uncertainty >= MAX_UNCERTAINTY || is_stray => Err(Blank::Featureless),
            // A slight move that is within two standard errors of none is the reference's rounding.
            () if drift.length() < 2.0 * uncertainty && is_slight => Ok(Motion {
                drift: DVec2::ZERO,
                factor: DVec2::X,
                uncertainty,
            }),
            () => Ok(Motion {
                drift,
                factor,
                uncertainty,
            }),
        };
        (motion, fit)
    }
}

/// The farthest that a warp moves what shows of a part, in px. What is hidden may come into sight, so it counts too.
fn travel(
    Piece {
        subject, census, ..
    }: &Piece,
    warp: &Warp,
) -> f64 {
    let still = subject.still();
    let shown = census.travel(subject, &still, warp);
    shown.max(HIDDEN_TRAVEL * subject.distance(&still, warp))
}

/// The mean loss of pixels that are about three levels out, as quantising a model leaves them. A part whose twin lies
/// just behind it gains the picture nothing, and would else be called unplaced for that little.
const ROUNDING_LOSS: f64 = 0.1;

/// Whether a fit is too poor for steps to mend. A mesh that is half right may yet be bent into place.
pub(super) fn is_hopeless(sprite: &Sprite, fit: &Fit) -> bool {
    fit.is_lost() || !fit.is_good() && sprite.vertex_count() <= CORNERS
}

/// A part large enough to judge, which either matches nowhere or matches only by hiding.
fn is_misfit(piece: &Piece, blank: Option<Blank>, fit: Fit) -> bool {
    piece.census.visible >= 16.0
        && (blank == Some(Blank::Hiding)
            || blank == Some(Blank::PoorMatch)
                && fit.gain < 0.5 * fit.own
                && fit.loss > ROUNDING_LOSS)
}
