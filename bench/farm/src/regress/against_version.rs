//! Holding animations against the version of the rig that they were accepted at.

use std::sync::OnceLock;

use rayon::prelude::*;
use rigfarm_render::RenderError;

use super::animation::{Examination, Sitter};
use super::baseline::record::Entry;
use super::effect::concern::Concern;
use super::effect::measure::{Effect, Pair};
use super::effect::tolerance::{InSight, is_set, is_slight};
use super::film::Projector;
use super::judged::Judged;
use super::outcome::{PICTURED_FRAMES, Status};
use crate::digest::Digest;
use crate::error::{ErrorRow, FarmError};

/// Changes that a result lists, if one in an earlier skin lists them all.
const CHANGES_REPEATED: usize = 20;
/// The worst so many of one skin can be played on the page. The others get a few stills.
const PLAYED: usize = 8;
const STILLS: usize = 3;

/// A case that may differ from its entry, or whose digest must be verified.
struct Suspect<'a> {
    sitter: Sitter<'a>,
    entry: &'a Entry,
    concern: Concern<'a>,
    /// The old crossfade and the new, if they differ.
    remixed: Option<(f64, f64)>,
}

impl Suspect<'_> {
    fn may_differ(&self) -> bool {
        !self.concern.is_empty() || self.remixed.is_some()
    }
}

impl<'a> Examination<'a> {
    /// The cases were all accepted at this version, in one look.
    pub fn against_version(
        &self,
        version: Digest,
        sitters: &[(Sitter<'a>, &'a Entry)],
        new: &Projector<'_>,
    ) -> Result<Vec<Judged<'a>>, FarmError> {
        if let Some(damage) = self.history.damage.get(&version) {
            return Ok(sitters
                .iter()
                .map(|(sitter, _)| self.damaged(sitter, damage))
                .collect());
        }
        let earlier = self.history.earlier.get(&version);
        let mut judged = Vec::new();
        let mut suspects = Vec::new();
        for &(sitter, entry) in sitters {
            let concern = earlier.map_or_else(Concern::default, |earlier| {
                Concern::new(
                    &earlier.comparison,
                    sitter.case,
                    entry.mix.is_some(),
                    &self.current.candidate,
                )
            });
            let remixed = entry
                .mix
                .zip(self.mix(&sitter))
                .filter(|(old, new)| old != new);
            let suspect = Suspect {
                sitter,
                entry,
                concern,
                remixed,
            };
            match suspect.may_differ() || self.must_verify(entry) {
                true => suspects.push(suspect),
                false => judged.push(self.unchanged(&sitter)),
            }
        }
        let Some(Suspect { entry, .. }) = suspects.first() else {
            return Ok(judged);
        };

        let context = self.visit.context;
        let old_rig = earlier.map_or(self.current, |earlier| &earlier.rig);
        match context.contained(|| {
            old_rig.open(
                entry.case.skin.as_deref(),
                &entry.playlist(),
                &context.pages,
            )
        })? {
            Ok(opened) => {
                judged.extend(self.draw_both(&suspects, &self.projector(&opened), new)?)
            }
            Err(_) => judged.extend(suspects.iter().map(|suspect| {
                let mut one = self.judged(&suspect.sitter, Status::Changed, "");
                one.row
                    .describe(&suspect.concern, "it could not be drawn before");
                one
            })),
        }
        Ok(judged)
    }

    fn damaged(&self, sitter: &Sitter<'a>, damage: &ErrorRow) -> Judged<'a> {
        let mut judged = self.judged(sitter, Status::Error, "");
        judged.row.fail(damage.clone());
        judged
    }

    fn draw_both(
        &self,
        suspects: &[Suspect<'a>],
        old: &Projector<'_>,
        new: &Projector<'_>,
    ) -> Result<Vec<Judged<'a>>, FarmError> {
        let unframed = suspects
            .iter()
            .filter(|suspect| suspect.entry.drawn.is_none());
        old.fit_ahead(unframed.map(|suspect| &suspect.entry.case));
        let pair = OnceLock::new();
        let pair = || pair.get_or_init(|| Pair::new(old, new, self.current));
        let judge = |suspect: &Suspect<'a>| {
            let mut effect = None;
            let judged = self.contained(suspect.sitter.case, || {
                let mut judged = self.unchanged(&suspect.sitter);
                if suspect.may_differ() {
                    judged =
                        self.weigh(suspect, effect.insert(measure(suspect, pair())?), pair())?;
                }
                if self.must_verify(suspect.entry) && !is_drawn_as_accepted(suspect.entry, old)? {
                    judged.row.mark_redrawn_otherwise();
                }
                Ok(judged)
            })?;
            Ok((judged, effect))
        };
        let mut results = suspects
            .par_iter()
            .map(|suspect| judge(suspect).map(|(judged, effect)| (judged, effect, suspect)))
            .collect::<Result<Vec<_>, FarmError>>()?;

        results.sort_by(|a, b| a.0.row.by_rank(&b.0.row));
        // In order, so that no picture is drawn only to be crowded out.
        let ranked = results.iter().enumerate().par_bridge();
        ranked.try_for_each(|(rank, (judged, effect, suspect))| {
            let frames = if rank < PLAYED {
                PICTURED_FRAMES
            } else {
                STILLS
            };
            let draw = |plays: bool| {
                let frames = if plays { frames } else { 1 };
                effect.as_ref().map_or(Ok(None), |effect| {
                    pair().evidence(effect, &suspect.concern, suspect.sitter.case, frames)
                })
            };
            self.visit
                .context
                .picture(&judged.row, |plays| Ok(draw(plays)?))
        })?;
        Ok(results.into_iter().map(|(judged, ..)| judged).collect())
    }

    /// Its own changes mark it whatever their effect. Those of the rig mark it only if they show.
    fn weigh(
        &self,
        suspect: &Suspect<'a>,
        effect: &Effect<'_>,
        pair: &Pair<'_>,
    ) -> Result<Judged<'a>, FarmError> {
        let Suspect {
            sitter,
            concern,
            remixed,
            ..
        } = suspect;
        if concern.own.is_empty()
            && !effect.shows()
            && effect.causes.is_empty()
            && remixed.is_none()
        {
            return Ok(self.unchanged(sitter));
        }
        let mut judged = self.judged(sitter, Status::Changed, "");
        let row = &mut judged.row;
        row.describe(concern, &effect.sentence());
        row.causes.clone_from(&effect.causes);
        row.difference = Some(effect.difference.clone().into());
        row.warnings = self.doubts(sitter.case, pair.new)?;
        if let Some((old, new)) = remixed {
            row.add_phrase(&format!("the crossfade went from {old} to {new} s"));
        }
        if sitter.look > 0 {
            row.list_at_most(CHANGES_REPEATED);
        }

        let tolerance = self.visit.settings.tolerance;
        if is_set(tolerance) {
            let in_sight = InSight::new(effect, pair.scene(), &self.current.candidate);
            let is_excused = |change: &&_| is_slight(change, tolerance) && in_sight.has(change);
            judged.is_tolerated = effect.is_within(tolerance) && concern.own.iter().all(is_excused);
            judged.in_sight = concern
                .inherited
                .iter()
                .copied()
                .filter(is_excused)
                .collect();
        }
        if judged.is_tolerated {
            judged.row.tolerate();
        }
        Ok(judged)
    }
}

fn measure<'p>(suspect: &Suspect<'_>, pair: &Pair<'p>) -> Result<Effect<'p>, RenderError> {
    let Suspect {
        sitter,
        entry,
        concern,
        ..
    } = suspect;
    let viewport = pair.scale_box(Some(entry), &entry.case, sitter.case)?;
    pair.measure([&entry.case, sitter.case], concern, viewport)
}

fn is_drawn_as_accepted(entry: &Entry, accepted: &Projector<'_>) -> Result<bool, RenderError> {
    let film = accepted.film(&entry.case, entry.viewport()?, entry.rules)?;
    Ok(film.and_then(|film| film.digest) == entry.drawn.as_ref().map(|drawn| drawn.digest))
}
