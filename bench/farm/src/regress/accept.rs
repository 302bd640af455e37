//! What `--accept` and `--prune` make of one rig's results.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;
use rigfarm_open::Candidate;
use rigfarm_render::RASTER_RULES;
use rigfarm_render::frames::non_finite_warnings;

use super::animation::{Examination, Sitter};
use super::baseline::packed::PackedRig;
use super::baseline::record::{AcceptedRig, Entry, KnownError};
use super::case::Case;
use super::film::{Film, Projector};
use super::judged::{Judged, Subject};
use super::outcome::{NOT_FINITE, Status};
use super::selection::Chosen;
use super::visit::{Visit, Visited};
use crate::error::{ErrorRow, FarmError};

impl Visit<'_> {
    /// Marks the results that are accepted or pruned, and works out what the baseline is then to hold.
    ///
    /// `examined` is the rig and its warnings, if it could be read.
    pub fn conclude<'a>(
        &self,
        mut judged: Vec<Judged<'a>>,
        old: &AcceptedRig,
        examined: Option<(&Examination<'a>, &[ErrorRow])>,
    ) -> Result<Visited, FarmError> {
        let mut visited = Visited::default();
        if self.context.request.changes_baseline() {
            let names = Vec::from_iter(judged.iter().map(|one| one.row.name.clone()));
            let chosen = self.context.selection.among(&self.rig.name, &names);
            for one in &mut judged {
                one.row.accepted = self.takes(one, &chosen, old);
            }
            let record = self.revised(&mut judged, &chosen, old, examined)?;
            visited.record = record.as_ref().map(PackedRig::new);
            visited.singled_out = chosen.singled_out;
        }
        visited.rows = judged.into_iter().map(|one| one.row).collect();
        visited.rows.shrink_to_fit();
        Ok(visited)
    }

    fn takes(&self, judged: &Judged<'_>, chosen: &Chosen, old: &AcceptedRig) -> bool {
        let request = self.context.request;
        let name = &judged.row.name;
        match (judged.row.status, &judged.subject) {
            (Status::Unchanged, _) => judged.is_tolerated && chosen.has(name),
            (Status::Missing, _) => {
                request.prune && (request.accept.is_empty() || chosen.has(name))
            }
            // A rig that once worked is not given up by a pattern that was meant for its changes.
            (_, Subject::Error(_)) if !old.entries.is_empty() => {
                chosen.has(name) && self.context.selection.spells_out(name)
            }
            (_, Subject::Error(_)) => chosen.singles_out(name),
            _ => chosen.has(name),
        }
    }

    fn revised<'a>(
        &self,
        judged: &mut [Judged<'a>],
        chosen: &Chosen,
        old: &AcceptedRig,
        examined: Option<(&Examination<'a>, &[ErrorRow])>,
    ) -> Result<Option<AcceptedRig>, FarmError> {
        let request = self.context.request;
        let mut entries = BTreeMap::from_iter(old.entries.iter().cloned().enumerate());
        if examined.is_some()
            && request.prune
            && (request.accept.is_empty() || request.accepts_everything())
        {
            entries.retain(|_, entry| !self.is_excluded(&entry.case));
        }
        for one in judged.iter().filter(|one| one.row.accepted) {
            if let Subject::Missing(at) = one.subject {
                entries.remove(&at);
            }
        }
        let mut record = AcceptedRig {
            entries: Vec::new(),
            ..old.clone()
        };
        let is_touched = !chosen.is_empty() || entries.len() < old.entries.len();
        let examined = examined.filter(|_| is_touched);
        if let Some((examination, warnings)) = examined {
            for (replaced, entry) in examination.renewed(judged)? {
                replaced.and_then(|at| entries.remove(&at));
                record.entries.push(entry);
            }
            let current = examination.current;
            record.versions.insert(current.id, current.version.clone());
            let mut rig_rows = judged
                .iter()
                .filter(|one| matches!(one.subject, Subject::Rig));
            if rig_rows.all(|one| one.row.accepted) {
                record.rig.clone_from(&self.rig.name);
                record.version = Some(current.id);
                record.warnings = warnings.to_vec();
            }
        }
        if self.rig.past.is_none()
            || (self.rig.found.is_some() && old.entries.is_empty() && is_touched)
        {
            record.rig.clone_from(&self.rig.name);
        }
        record.entries.extend(entries.into_values());
        record.errors = self.known_errors(judged, old, &record.rig);
        let record = record.tidied();
        if let (Some(record), Some((examination, _))) = (&record, examined)
            && record.versions.contains_key(&examination.current.id)
        {
            examination.current.keep(&self.context.store)?;
        }
        Ok(record)
    }

    /// `stored_as` is the name that the baseline will have the rig by.
    fn known_errors(
        &self,
        judged: &[Judged<'_>],
        old: &AcceptedRig,
        stored_as: &str,
    ) -> Vec<KnownError> {
        let rig = &self.rig.name;
        let accepted = || judged.iter().filter(|one| one.row.accepted);
        let replaced = BTreeSet::from_iter(accepted().map(|one| &one.row.name));
        let kept = old
            .errors
            .iter()
            .filter(|known| !replaced.contains(&old.name_under(rig, known)));
        let kept = kept.map(|known| KnownError {
            name: old.name_under(stored_as, known),
            ..known.clone()
        });
        let added = accepted().filter_map(|one| match one.subject {
            Subject::Error(files) => Some(KnownError {
                name: format!("{stored_as}{}", one.row.name.strip_prefix(rig)?),
                error: one.row.error.clone()?,
                files,
            }),
            _ => None,
        });
        kept.chain(added).collect()
    }
}

impl<'a> Examination<'a> {
    /// The new entries, each with the place of the one that it replaces.
    ///
    /// What has not changed moves on to the present version too, so that the baseline can let the old one go.
    fn renewed(&self, judged: &mut [Judged<'a>]) -> Result<Vec<(Option<usize>, Entry)>, FarmError> {
        let mut renewed = Vec::new();
        let mut unfilmed = BTreeMap::<usize, Vec<_>>::new();
        for one in judged {
            let Subject::Animation {
                case,
                look,
                entry,
                filmed,
            } = &mut one.subject
            else {
                continue;
            };
            let sitter = Sitter {
                case,
                look: *look,
                entry: entry.map(|at| (at, &self.history.record.entries[at])),
            };
            let is_behind = sitter.entry.is_some_and(|(_, old)| {
                old.version != Some(self.current.id) || old.rules != RASTER_RULES
            });
            let is_same = one.row.status == Status::Unchanged && !one.is_tolerated;
            match filmed.take() {
                _ if !(one.row.accepted || (is_same && is_behind)) => {}
                Some(filmed) => renewed.push((*entry, *filmed)),
                None => unfilmed
                    .entry(*look)
                    .or_default()
                    .push((sitter, &mut one.row)),
            }
        }
        for (look, sitters) in unfilmed {
            let opened = self.open(look)?;
            let projector = opened.as_ref().map(|opened| self.projector(opened));
            let filmed = sitters.par_iter().map(|(sitter, _)| match &projector {
                Ok(projector) => self
                    .visit
                    .context
                    .contained(|| self.film(sitter, projector)),
                Err(error) => Ok(Err(ErrorRow::clone(error))),
            });
            let filmed = filmed.collect::<Result<Vec<_>, _>>()?;
            for ((sitter, row), filmed) in sitters.into_iter().zip(filmed) {
                match filmed {
                    Ok(entry) => renewed.push((sitter.entry.map(|(at, _)| at), entry)),
                    Err(error) => row.fail(error),
                }
            }
        }
        Ok(renewed)
    }

    /// A case's entry at the present version. Its viewport stays for as long as that holds it.
    pub fn film(&self, sitter: &Sitter<'_>, projector: &Projector<'_>) -> Result<Entry, FarmError> {
        let case = sitter.case;
        let old = sitter.entry.map(|(_, entry)| entry);
        let viewport = old.map(Entry::viewport).transpose()?.flatten();
        let mut film = projector.film(case, viewport, RASTER_RULES)?;
        let drawn = old.and_then(|entry| entry.drawn.as_ref());
        if film
            .as_ref()
            .zip(drawn)
            .is_some_and(|(film, drawn)| !film.strays(drawn).is_empty())
        {
            film = projector.film(case, None, RASTER_RULES)?;
        }
        Ok(Entry {
            case: case.clone(),
            version: Some(self.current.id),
            pixels_only: false,
            mix: self.mix(sitter),
            warnings: self.doubts(case, projector)?,
            rules: RASTER_RULES,
            drawn: film.and_then(Film::drawn),
        })
    }

    /// The warnings that concern one animation.
    pub fn doubts(
        &self,
        case: &Case,
        projector: &Projector<'_>,
    ) -> Result<Vec<ErrorRow>, FarmError> {
        // A glTF model with a number that is not finite is refused when it is read.
        if matches!(self.current.candidate, Candidate::Gltf(..)) {
            return Ok(Vec::new());
        }
        let warnings =
            non_finite_warnings(projector.shot(), &[(projector.animation(case)?, case.fps)]);
        Ok(warnings
            .iter()
            .map(|text| self.visit.context.remark(NOT_FINITE, text))
            .collect())
    }
}
