//! Taking the doubtful parts off a posture, and putting them back one by one, the surest first. Each that is placed
//! covers or explains its pixels for the rest, and pulls the bones along, which narrows the search for its neighbours.

mod look;

use std::sync::Arc;

use glam::DVec3;
use rigfarm_render::{Rect, Sprite};

use super::locate::{Expectation, Found, square};
use super::looks::{PRICE, order_of, reorders_for};
use super::piece::Piece;
use super::refine::{free, to_pins};
use super::residue::Residue;
use super::study::{Match, Study};
use crate::model::figure::Level;
use crate::model::poser::apply;
use crate::model::prior::Prior;
use crate::model::unknowns::{Knob, Posture};

/// How far a part is looked for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Breadth {
    /// Only about where the rig has it.
    Here,
    /// At every angle, wherever the bones above it can reach.
    Near,
    /// Wherever the frame is wrong.
    Wide,
}

/// In turn: the most doubt that a part is placed with, and how far it is looked for. The last stage places all.
const STAGES: [(f64, Breadth); 6] = [
    (0.15, Breadth::Here),
    (0.25, Breadth::Near),
    (0.4, Breadth::Near),
    (0.4, Breadth::Wide),
    (0.6, Breadth::Near),
    (f64::INFINITY, Breadth::Near),
];
/// A part that is placed before the last stage must explain this share of what it draws.
const LEAST_EXPLAINED: f64 = 0.45;
/// A part that is found this many radians from how the rig has it is the other way round.
const REVERSED: f64 = 2.6;
/// The cost of moving a part 1 px from where it was found, for each visible pixel, and at most.
const PIN_WEIGHT: f64 = 0.3;
const FIRMEST_PIN: f64 = 40.0;
/// Pins that cost more than this are reached by turns and shifts first, or the bones would shrink on the way.
const FAR_PINS: f64 = 400.0;

/// Where in the draw order a part is tried.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Depth {
    Own,
    Front,
    Back,
    /// Just in front of this part.
    Over(usize),
}

struct Placed {
    piece: Piece,
    weight: f64,
    /// By level.
    sprites: Vec<Option<Arc<Sprite>>>,
}

/// A part that is yet to be placed.
struct Pending {
    part: usize,
    /// The mesh that it showed, or that the rig has it show. Without one it is placed only if that is sure.
    usual: Option<usize>,
    /// Each of its attachments, where the rig has it now.
    predicted: Vec<Piece>,
    expected: Expectation,
    /// Whether `predicted` has been tried.
    is_tried: bool,
    /// The last search: its middle and radius, and the stage at which it was made.
    searched: Option<(Expectation, f64, usize)>,
    /// Whether a part has been placed within reach since then, and over its finds since they were judged.
    is_outdated: bool,
    are_finds_stale: bool,
    /// With their merits, best first.
    finds: Vec<(f64, Depth, Found)>,
}

struct Growth<'a> {
    study: &'a Study<'a>,
    prior: &'a Prior,
    posture: Posture,
    /// All parts, back to front.
    order: Vec<usize>,
    /// By part.
    placed: Vec<Option<Placed>>,
    pending: Vec<Pending>,
    /// The bones of parts that have just been placed the other way round.
    reversed: Vec<usize>,
    /// What the placed parts leave wrong.
    residue: Option<Residue>,
    /// What of that was wrong before any was lifted.
    goals: Residue,
}

/// The posture with the `lifted` parts placed anew. It comes with each part's match, and with what it leaves wrong.
pub async fn regrow(
    study: &Study<'_>,
    prior: &Prior,
    (posture, matches, wrong): (&Posture, &[Option<Match>], &Residue),
    lifted: &[usize],
    widest: Breadth,
) -> Posture {
    let mut growth = Growth::new(study, prior, posture, matches, lifted);
    for (stage, &(most_doubt, breadth)) in STAGES
        .iter()
        .enumerate()
        .filter(|(_, stage)| stage.1 <= widest || stage.1 == Breadth::Near)
    {
        loop {
            growth.look(stage, breadth.min(widest), wrong).await;
            let has_placed = growth.place(most_doubt).await;
            if has_placed || stage == 0 {
                growth.follow().await;
            }
            if !has_placed {
                break;
            }
        }
    }
    growth.finish().await
}

impl Placed {
    fn new(piece: Piece, matched: &Match) -> Self {
        let sure = PIN_WEIGHT * (matched.visible - matched.bad);
        Self {
            weight: sure.clamp(0.05, FIRMEST_PIN),
            sprites: (0..=Level::COARSEST.0)
                .map(|level| piece.sprite(Level(level)))
                .collect(),
            piece,
        }
    }
}

impl<'a> Growth<'a> {
    fn new(
        study: &'a Study<'a>,
        prior: &'a Prior,
        posture: &Posture,
        matches: &[Option<Match>],
        lifted: &[usize],
    ) -> Self {
        let pose = study.poser.pose(posture);
        let own = study.poser.pose_with(&[]);
        let mut placed = Vec::from_iter(matches.iter().map(|_| None));
        for draw in pose
            .draws
            .iter()
            .filter(|draw| !lifted.contains(&draw.part))
        {
            let matched = matches[draw.part].unwrap_or_default();
            placed[draw.part] =
                Piece::new(study, &pose, draw).map(|piece| Placed::new(piece, &matched));
        }
        let pending = |&part: &usize| {
            let shown = [&own, &pose].into_iter().flat_map(|pose| &pose.draws);
            let usual = shown
                .filter(|draw| draw.part == part && draw.tint[3] > 0.0)
                .map(|draw| draw.mesh)
                .next();
            let joint = study
                .poser
                .joint(&pose, study.figure().scene().parts[part].bone);
            Pending {
                part,
                usual: usual.filter(|_| !study.figure().is_loose[part]),
                predicted: Vec::new(),
                expected: Expectation {
                    joint,
                    spread: study.size(),
                },
                is_tried: false,
                searched: None,
                is_outdated: false,
                are_finds_stale: false,
                finds: Vec::new(),
            }
        };
        let mut growth = Self {
            study,
            prior,
            posture: posture.clone(),
            order: order_of(&study.poser, &posture.looks.reorders),
            placed,
            pending: lifted.iter().map(pending).collect(),
            reversed: Vec::new(),
            residue: None,
            goals: Residue::default(),
        };
        growth.predict();
        growth
    }

    /// Takes each pending part's attachments from the posture as it is now.
    fn predict(&mut self) {
        let study = self.study;
        let parts = &study.figure().scene().parts;
        let meshes = |pending: &Pending| match study.edits.attachments {
            true => parts[pending.part]
                .choices
                .iter()
                .map(|choice| choice.mesh)
                .collect(),
            false => Vec::from_iter(pending.usual),
        };
        let meshes: Vec<Vec<usize>> = self.pending.iter().map(meshes).collect();
        let mut predicted = vec![Vec::new(); meshes.len()];
        let mut posture = self.posture.clone();
        for choice in 0..meshes.iter().map(Vec::len).max().unwrap_or(0) {
            let shown = self
                .pending
                .iter()
                .zip(&meshes)
                .map(|(pending, own)| (pending.part, own.get(choice).copied()));
            posture.looks.shown.extend(shown);
            let pose = study.poser.pose(&posture);
            for (pending, pieces) in self.pending.iter().zip(&mut predicted) {
                let draw = pose.draws.iter().find(|draw| draw.part == pending.part);
                pieces.extend(draw.and_then(|draw| Piece::new(study, &pose, draw)));
            }
        }
        for (pending, pieces) in self.pending.iter_mut().zip(predicted) {
            pending.is_tried &= pieces
                .iter()
                .zip(&pending.predicted)
                .all(|(new, old)| new.is_near(old, 0.7));
            if !pending.is_tried {
                pending.predicted = pieces;
            }
        }
    }

    /// Where in the order a part goes, at some depth.
    fn index_of(&self, part: usize, depth: Depth) -> usize {
        let index = |part: usize| self.order.iter().position(|&other| other == part);
        match depth {
            Depth::Own => index(part).unwrap_or(0),
            Depth::Front => self.order.len(),
            Depth::Back => 0,
            Depth::Over(backdrop) => index(backdrop).map_or(0, |at| at + 1),
        }
    }

    fn sprites(&self, parts: &[usize], level: Level) -> Vec<Arc<Sprite>> {
        parts
            .iter()
            .filter_map(|&part| self.placed[part].as_ref()?.sprites[level.0].clone())
            .collect()
    }

    /// Places the parts whose best finds are sure enough, or in the last stage the one that gains most.
    async fn place(&mut self, most_doubt: f64) -> bool {
        let is_last = most_doubt.is_infinite();
        let rank = |pending: &Pending| {
            let (merit, _, Found { matched, .. }) = pending.finds.first()?;
            let is_sure = matched.doubt() < most_doubt
                && matched.gain > LEAST_EXPLAINED * matched.own
                && *merit > 0.0;
            match is_last {
                true => pending.usual.map(|_| -merit),
                false => is_sure.then_some(matched.doubt()),
            }
        };
        let mut ready = Vec::from_iter(
            self.pending
                .iter()
                .filter_map(|pending| Some((rank(pending)?, pending.part))),
        );
        ready.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut has_placed = false;
        for (_, part) in ready {
            let Some(at) = self.pending.iter().position(|pending| pending.part == part) else {
                continue;
            };
            let (_, depth, found) = self.pending[at].finds[0].clone();
            if self.pending[at].are_finds_stale {
                // Another part may have taken the same pixels.
                let now = self
                    .locator(&self.pending[at], depth)
                    .matches(std::slice::from_ref(&found.piece), self.study.finest)
                    .await[0];
                if is_last || now.gain < 0.8 * found.matched.gain {
                    continue;
                }
            }
            let predicted = self.pending.remove(at).predicted;
            self.put(found, depth, &predicted);
            has_placed = true;
            if is_last
                && self.placed[part]
                    .as_ref()
                    .is_some_and(|placed| placed.weight > 1.0)
            {
                break;
            }
        }
        has_placed
    }

    fn put(&mut self, Found { piece, matched }: Found, depth: Depth, predicted: &[Piece]) {
        let part = piece.part();
        if self.study.edits.attachments && matched.gain < -PRICE - 0.3 * matched.own {
            self.posture.looks.shown.insert(part, None);
            return;
        }
        self.posture.looks.shown.insert(part, Some(piece.mesh()));
        if depth != Depth::Own {
            self.order.retain(|&other| other != part);
            self.order.insert(self.index_of(part, depth), part);
        }
        let way = |piece: &Piece| piece.pin(1.0).corners()[1] - piece.pin(1.0).corners()[0];
        if predicted.iter().any(|own| {
            own.mesh() == piece.mesh() && way(own).angle_to(way(&piece)).abs() > REVERSED
        }) {
            self.reversed
                .push(self.study.figure().scene().parts[part].bone);
        }
        let bounds = piece.bounds();
        for pending in &mut self.pending {
            let reach = pending.predicted.first().map_or(0.0, |own| {
                own.centre().distance(own.joint()) + own.template.outline.radius
            });
            let window: Rect = square(pending.expected.joint, pending.expected.radius() + reach);
            pending.is_outdated |= window.touches(bounds);
            pending.are_finds_stale |= pending
                .finds
                .iter()
                .any(|one| one.2.piece.bounds().touches(bounds));
        }
        self.placed[part] = Some(Placed::new(piece, &matched));
        self.residue = None;
    }

    /// Poses the rig so that the placed parts are where they were found, and expects the others where that leaves them.
    async fn follow(&mut self) {
        let poser = &self.study.poser;
        let pins = Vec::from_iter(
            self.placed
                .iter()
                .flatten()
                .map(|placed| placed.piece.pin(placed.weight)),
        );
        let mut posture = std::mem::take(&mut self.posture);
        self.turn_halfway(&mut posture);
        let pose = poser.pose(&posture);
        if pins.iter().map(|pin| pin.cost(poser, &pose)).sum::<f64>() > FAR_PINS {
            let rigid = free(poser, self.prior, &posture, true);
            posture = to_pins(poser, self.prior, posture, &pins, &rigid).await.0;
        }
        let all = self
            .prior
            .free(|unknown| poser.figure.unknowns.is_of_bone(unknown));
        let (posture, fitted) = to_pins(poser, self.prior, posture, &pins, &all).await;
        self.posture = posture;
        if self.pending.is_empty() {
            return;
        }
        let pose = poser.pose(&self.posture);
        let slopes = poser.slopes(&self.posture, &pose, &all);
        let factor = fitted.normal.factor(|_| 1e-12);
        for pending in &mut self.pending {
            let bone = poser.figure.scene().parts[pending.part].bone;
            let variance = |axis: usize| {
                let mut moves = vec![0.0; all.len()];
                for (unknown, slope) in &slopes.bones[bone] {
                    moves[all.partition_point(|other| other > unknown)] =
                        apply(slope, DVec3::Z)[axis];
                }
                factor
                    .whiten(moves)
                    .iter()
                    .map(|value| value * value)
                    .sum::<f64>()
            };
            let spread = variance(0)
                .max(variance(1))
                .sqrt()
                .min(self.study.size().max(1.0) * 4.0);
            pending.expected = Expectation {
                joint: poser.joint(&pose, bone),
                spread,
            };
        }
        self.predict();
    }

    /// Half a turn from its pin, a part has no slope to follow. So the bone of one that was found about there is turned.
    fn turn_halfway(&mut self, posture: &mut Posture) {
        let mut bones = std::mem::take(&mut self.reversed);
        bones.sort();
        bones.dedup();
        for unknown in bones
            .into_iter()
            .map(|bone| Knob::Turn.at(bone))
            .filter(|&unknown| self.prior.spread[unknown] > 0.0)
        {
            posture.amounts[unknown] += 180.0;
        }
    }

    async fn finish(mut self) -> Posture {
        for pending in std::mem::take(&mut self.pending)
            .iter()
            .filter(|pending| pending.usual.is_none())
        {
            self.posture.looks.shown.insert(pending.part, None);
        }
        if self.order != order_of(&self.study.poser, &self.posture.looks.reorders) {
            self.posture.looks.reorders = reorders_for(&self.study.poser, &self.order);
        }
        self.posture
    }
}
