//! Looking for the parts that are yet to be placed, as far as each stage allows.

use std::sync::Arc;

use super::{Breadth, Depth, Growth, Pending, STAGES};
use crate::model::figure::Level;
use crate::search::locate::{Found, Locator, square};
use crate::search::looks::PRICE;
use crate::search::piece::Piece;
use crate::search::residue::Residue;

/// An attachment that is not expected is swept for only if this share of its area is wrong.
const LEAST_WRONG: f64 = 0.3;
/// A part is moved by more than its own size only with less doubt than this.
const STRAY_DOUBT: f64 = 0.35;
/// The same for an image that could be anywhere, and may lie under others that are yet to be placed.
const LOOSE_DOUBT: f64 = 0.6;
/// A search that is not wide goes at most this share of the figure's size from where a joint is expected.
const NEAR: f64 = 0.2;
/// In the first search, parts wait for a narrower window if theirs is over this many of their level's px in radius. So
/// they do in a wide one, once others are placed: those lead to a small part sooner than a sweep of the whole figure.
const PATIENT_RADIUS: f64 = 40.0;

impl<'a> Growth<'a> {
    pub(super) fn locator(&self, pending: &Pending, depth: Depth) -> Locator<'a> {
        let (beneath, above) = self.order.split_at(self.index_of(pending.part, depth));
        let context = |level| {
            self.study.context(
                &self.sprites(beneath, level),
                &self.sprites(above, level),
                level,
            )
        };
        let contexts = (0..=Level::COARSEST.0).map(Level).map(context).collect();
        Locator {
            study: self.study,
            contexts,
            expected: pending.expected,
        }
    }

    /// Brings each pending part's finds up to date. A part moves only to where the posture was `wrong`.
    pub(super) async fn look(&mut self, stage: usize, breadth: Breadth, wrong: &Residue) {
        if self.residue.is_none() {
            let study = self.study;
            let sprites = self
                .sprites(&self.order, study.finest)
                .into_iter()
                .map(Arc::unwrap_or_clone);
            let blank = study.frame(&rigfarm_shot::Pose::default(), study.finest);
            let residue = Residue::new(study, &blank.with_sprites(sprites.collect()));
            self.goals = residue.shared_with(wrong);
            self.residue = Some(residue);
        }
        let mut all = std::mem::take(&mut self.pending);
        for pending in &mut all {
            self.look_for(pending, stage, breadth).await;
        }
        self.pending = all;
    }

    async fn look_for(&self, pending: &mut Pending, stage: usize, breadth: Breadth) {
        let Some(residue) = &self.residue else { return };
        let is_loose = self.study.figure().is_loose[pending.part];
        let is_last = STAGES[stage].0.is_infinite();
        let radius = self.radius(pending, stage, breadth);
        let mut depths = vec![Depth::Own];
        if is_loose && self.placed.iter().any(Option::is_some) {
            depths.extend([Depth::Front, Depth::Back]);
            depths.extend(residue.backdrop.map(Depth::Over));
        }
        let old = std::mem::take(&mut pending.finds);
        for &depth in &depths {
            let locator = self.locator(pending, depth);
            let finest = self.study.finest;
            let mut found = Vec::new();
            for (_, _, one) in old.iter().filter(|one| one.1 == depth) {
                found.push(match pending.are_finds_stale {
                    true => locator.refine(one.piece.clone(), finest).await,
                    false => one.clone(),
                });
            }
            let mut sure = Vec::new();
            if !pending.is_tried && depth == Depth::Own {
                let is_worth_trying = |piece: &&Piece| {
                    Some(piece.mesh()) == pending.usual
                        || !residue.within(piece.bounds()).is_empty()
                };
                sure.extend(pending.predicted.iter().filter(is_worth_trying).cloned());
                // A part that is nearly right may be led off at a coarse level by what is not yet placed.
                let matches = locator.matches(&sure, finest).await;
                let best = sure
                    .iter()
                    .zip(matches)
                    .max_by(|a, b| a.1.gain.total_cmp(&b.1.gain));
                if let Some((piece, _)) = best {
                    found.push(locator.refine(piece.clone(), finest).await);
                }
            }
            let is_plain = |one: &Found| one.matched.doubt() < STAGES[0].0;
            if pending.predicted.len() == 1 && found.iter().any(is_plain) {
                sure.clear();
            }
            let mut peaks = Vec::new();
            let is_swept_elsewhere = depth == Depth::Own && depths.len() > 1;
            let is_swept = !is_swept_elsewhere && !found.iter().any(is_plain);
            if let Some(radius) = radius.filter(|_| is_swept) {
                // A part that must be placed may have to be hidden, where nothing is wrong.
                let is_harmless = found.iter().any(|one| one.matched.gain > -PRICE);
                let must_hide = is_last && pending.usual.is_some() && !is_harmless;
                let wrong =
                    residue.area_within(square(pending.expected.joint, radius + self.study.size()));
                for piece in &pending.predicted {
                    if Some(piece.mesh()) == pending.usual
                        || wrong > LEAST_WRONG * piece.template.outline.area
                    {
                        peaks.extend(
                            locator
                                .sweep(piece, radius, (!must_hide).then_some(&self.goals))
                                .await,
                        );
                    }
                }
            }
            found.extend(locator.funnel(peaks, sure).await);
            // Far from where it is expected, a small part could be laid on any error.
            let is_likely = |Found { piece, matched }: &Found| {
                let is_near = pending
                    .predicted
                    .iter()
                    .any(|own| own.is_near(piece, own.template.outline.radius + 3.0));
                is_near
                    || matched.doubt() < if is_loose { LOOSE_DOUBT } else { STRAY_DOUBT }
                    || matched.gain < PRICE
            };
            found.retain(is_likely);
            for one in locator.best(found, finest, 3, 0.7) {
                let change = if Some(one.piece.mesh()) == pending.usual {
                    0.0
                } else {
                    PRICE
                };
                pending
                    .finds
                    .push((locator.worth(&one, finest) - change, depth, one));
            }
        }
        pending.finds.sort_by(|a, b| b.0.total_cmp(&a.0));
        pending.is_tried = true;
        pending.are_finds_stale = false;
        if let Some(radius) = radius {
            pending.searched = Some((pending.expected, radius, stage));
            pending.is_outdated = false;
        }
    }

    /// How far about its expected joint a part is to be swept for now, in px; `None` if that would find nothing new.
    fn radius(&self, pending: &Pending, stage: usize, breadth: Breadth) -> Option<f64> {
        let piece = pending.predicted.first()?;
        let is_loose = self.study.figure().is_loose[pending.part];
        let radius = match breadth {
            Breadth::Here => return None,
            Breadth::Wide if pending.usual.is_some() || is_loose => {
                f64::from(rigfarm_render::MAX_FRAME_SIDE)
            }
            _ if is_loose => pending.expected.radius(),
            _ => pending.expected.radius().min(NEAR * self.study.size()),
        };
        let frame = self.study.reference(Level::SMOOTH).rect();
        let wrong = self.goals.within(frame);
        let span = radius.min(wrong.width().max(wrong.height()) as f64 / 2.0);
        let is_led =
            breadth == Breadth::Wide && !is_loose && self.placed.iter().any(Option::is_some);
        if (stage == 1 || is_led) && span > PATIENT_RADIUS * piece.search_level().shrink() {
            return None;
        }
        let is_new = pending.searched.is_none_or(|(old, old_radius, old_stage)| {
            let is_covered =
                old.joint.distance(pending.expected.joint) + radius <= old_radius + 2.0;
            let is_narrower = radius < 0.4 * old_radius.min(self.study.size());
            !is_covered || is_narrower || (pending.is_outdated && old_stage != stage)
        });
        is_new.then_some(radius)
    }
}
