//! Holding each animation of a rig, in one skin, against what was accepted of it.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rigfarm_open::Opened;
use rigfarm_render::RASTER_RULES;

use super::baseline::record::Entry;
use super::case::Case;
use super::film::Projector;
use super::history::History;
use super::judged::{Judged, Subject};
use super::legacy::signature::Signer;
use super::loaded::LoadedRig;
use super::outcome::{PICTURED_PIXELS, Row, Status};
use super::plan::Plan;
use super::visit::Visit;
use crate::digest::Digest;
use crate::error::{ErrorRow, FarmError};
use crate::evidence::Evidence;

pub(super) const DRAWS_NOTHING: &str = "it draws nothing";
/// Warnings that a rig has only because a regression run also draws its default skin alone.
const IDLE_WARNINGS: [&str; 2] = ["no-skin-chosen", "nothing-visible"];

/// A rig that could be read, beside its history.
pub(super) struct Examination<'a> {
    pub visit: &'a Visit<'a>,
    pub current: &'a LoadedRig,
    pub history: &'a History,
    pub plan: &'a Plan,
    /// For the key of each case that was accepted, the place of its entry.
    pub entries: BTreeMap<String, usize>,
}

/// One case, and what it is held against.
#[derive(Clone, Copy)]
pub(super) struct Sitter<'a> {
    pub case: &'a Case,
    /// Its place among the plan's looks.
    pub look: usize,
    /// The accepted entry, and its place.
    pub entry: Option<(usize, &'a Entry)>,
}

/// Cases with the same key share what they were drawn from: the version, the skin and the bits of the crossfade.
type OldLook<'a> = (Digest, Option<&'a str>, Option<u64>);

impl<'a> Examination<'a> {
    pub fn entry(&self, case: &Case) -> Option<(usize, &'a Entry)> {
        let at = *self.entries.get(&case.key())?;
        Some((at, &self.history.record.entries[at]))
    }

    pub fn open(&self, look: usize) -> Result<Result<Opened, ErrorRow>, FarmError> {
        let look = &self.plan.looks[look];
        let context = self.visit.context;
        context.contained(|| {
            self.current
                .open(look.skin.as_deref(), &look.playlist, &context.pages)
        })
    }

    pub fn projector<'p>(&self, opened: &'p Opened) -> Projector<'p>
    where
        'a: 'p,
    {
        Projector::new(
            self.visit.backend,
            &opened.shot,
            self.visit.settings.background,
        )
    }

    /// The results of one look, or why it cannot be opened. It is not opened if all of it is as it was accepted.
    pub fn look(
        &self,
        look: usize,
        warnings: &mut BTreeSet<ErrorRow>,
    ) -> Result<Result<Vec<Judged<'a>>, ErrorRow>, FarmError> {
        let sitters = self.plan.looks[look].cases.iter().map(|case| Sitter {
            case,
            look,
            entry: self.entry(case),
        });
        let (settled, pending): (Vec<_>, Vec<_>) =
            sitters.partition(|sitter| self.is_settled(sitter));
        let mut judged = Vec::from_iter(settled.iter().map(|sitter| self.unchanged(sitter)));
        if pending.is_empty() {
            return Ok(Ok(judged));
        }
        let opened = match self.open(look)? {
            Ok(opened) => opened,
            Err(error) => return Ok(Err(error)),
        };
        for warning in opened
            .warnings
            .iter()
            .filter(|warning| !IDLE_WARNINGS.contains(&warning.code))
        {
            warnings.insert(self.visit.context.remark(warning.code, &warning.message));
        }

        let projector = self.projector(&opened);
        let mut by_old_look = BTreeMap::<OldLook<'_>, Vec<_>>::new();
        let mut others = Vec::new();
        for sitter in pending {
            match sitter
                .entry
                .and_then(|(_, entry)| Some((entry.version?, entry)))
            {
                Some((version, entry)) => {
                    let key = (
                        version,
                        entry.case.skin.as_deref(),
                        entry.mix.map(f64::to_bits),
                    );
                    by_old_look.entry(key).or_default().push((sitter, entry));
                }
                None => others.push(sitter),
            }
        }
        judged.extend(self.without_versions(&others, &opened, &projector)?);
        for ((version, ..), sitters) in by_old_look {
            judged.extend(self.against_version(version, &sitters, &projector)?);
        }
        Ok(Ok(judged))
    }

    fn is_settled(&self, sitter: &Sitter<'_>) -> bool {
        let id = self.current.id;
        let is_as_accepted = |(_, entry): (usize, &Entry)| {
            entry.version == Some(id) && entry.mix == self.mix(sitter) && !self.must_verify(entry)
        };
        self.history.record.version == Some(id)
            && !self.history.damage.contains_key(&id)
            && sitter.entry.is_some_and(is_as_accepted)
    }

    pub fn must_verify(&self, entry: &Entry) -> bool {
        self.visit.context.request.redraw || entry.rules != RASTER_RULES
    }

    pub fn mix(&self, sitter: &Sitter<'_>) -> Option<f64> {
        self.plan.looks[sitter.look].mix()
    }

    pub fn judged(&self, sitter: &Sitter<'a>, status: Status, message: &str) -> Judged<'a> {
        let subject = Subject::Animation {
            case: sitter.case,
            look: sitter.look,
            entry: sitter.entry.map(|(at, _)| at),
            filmed: None,
        };
        Judged::new(
            Row::new(&self.visit.rig.name, sitter.case, status, message),
            subject,
        )
    }

    pub fn unchanged(&self, sitter: &Sitter<'a>) -> Judged<'a> {
        let entry = sitter.entry.map(|(_, entry)| entry);
        let is_blank = !self.history.is_plain && entry.is_some_and(|entry| entry.drawn.is_none());
        let mut judged = self.judged(
            sitter,
            Status::Unchanged,
            if is_blank { DRAWS_NOTHING } else { "" },
        );
        judged
            .row
            .warnings
            .extend(entry.into_iter().flat_map(|entry| entry.warnings.clone()));
        judged
    }

    /// Turns what is the rig's fault into the case's result.
    pub fn contained(
        &self,
        case: &Case,
        work: impl FnOnce() -> Result<Judged<'a>, FarmError>,
    ) -> Result<Judged<'a>, FarmError> {
        Ok(self.visit.context.contained(work)?.unwrap_or_else(|error| {
            let mut row = Row::new(&self.visit.rig.name, case, Status::Error, "");
            row.fail(error);
            Judged::new(row, Subject::Error(None))
        }))
    }

    /// Those that are new, or of which only pixels were accepted.
    fn without_versions(
        &self,
        sitters: &[Sitter<'a>],
        opened: &Opened,
        projector: &Projector<'_>,
    ) -> Result<Vec<Judged<'a>>, FarmError> {
        let unframed = sitters
            .iter()
            .filter(|sitter| sitter.entry.is_none_or(|(_, entry)| entry.drawn.is_none()));
        projector.fit_ahead(unframed.map(|sitter| sitter.case));
        let signer = Signer::new(opened);
        let judge = |sitter: &Sitter<'a>| {
            self.contained(sitter.case, || match sitter.entry {
                Some((_, entry)) => self.against_pixels(sitter, entry, projector, &signer),
                None => self.new_animation(sitter, projector),
            })
        };
        sitters.par_iter().map(judge).collect()
    }

    fn new_animation(
        &self,
        sitter: &Sitter<'a>,
        projector: &Projector<'_>,
    ) -> Result<Judged<'a>, FarmError> {
        let entry = self.film(sitter, projector)?;
        let mut judged = self.judged(sitter, Status::New, self.novelty(sitter.case));
        judged.row.warnings.clone_from(&entry.warnings);
        match entry.viewport()? {
            None => judged.row.message += &format!(", and {DRAWS_NOTHING}"),
            Some(viewport) => self.visit.context.picture(&judged.row, |plays| {
                let pixels = if plays { PICTURED_PIXELS } else { 1 };
                let take = projector.take(sitter.case, viewport)?;
                Evidence::of_take(&projector.renderer, &take, "new", pixels).map(Some)
            })?,
        }
        if let Subject::Animation { filmed, .. } = &mut judged.subject {
            *filmed = Some(entry.into());
        }
        Ok(judged)
    }

    fn novelty(&self, case: &Case) -> &'static str {
        let accepted = || self.history.record.entries.iter().map(|entry| &entry.case);
        if self.visit.rig.past.is_none() {
            "the rig is new"
        } else if accepted().next().is_none() {
            "it could not be drawn before"
        } else if accepted().all(|old| old.skin != case.skin) {
            "the skin is new"
        } else if accepted().all(|old| old.animation != case.animation) {
            "the animation is new"
        } else {
            "the settings now ask for it"
        }
    }
}
