//! One rig of a regression run: all its results.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_open::{FoundRig, Settings};
use rigfarm_render::Backend;

use super::animation::Examination;
use super::baseline::packed::PackedRig;
use super::baseline::record::AcceptedRig;
use super::case::Case;
use super::context::Context;
use super::fold::Fold;
use super::history::{History, files_digest, has_skin};
use super::judged::{Judged, Subject};
use super::loaded::LoadedRig;
use super::outcome::{Row, Status};
use super::plan::{Look, Plan, excludes};
use super::prepare::RigPair;
use super::prune::NOT_ASKED_FOR;
use crate::digest::Digest;
use crate::error::{ErrorRow, FarmError};

pub(super) struct Visit<'a> {
    pub rig: &'a RigPair,
    pub settings: Settings,
    pub context: &'a Context<'a>,
    pub backend: &'a dyn Backend,
}

/// What a visit found and did.
#[derive(Default)]
pub(super) struct Visited {
    pub rows: Vec<Row>,
    pub folds: Vec<Fold>,
    /// How many results `exclude` leaves out.
    pub excluded: usize,
    /// The results that a pattern names, other than a bare `--accept`.
    pub singled_out: BTreeSet<String>,
    /// If the run changes the baseline: what that is to hold of the rig.
    pub record: Option<PackedRig>,
}

impl Visit<'_> {
    pub fn run(&self) -> Result<Visited, FarmError> {
        let context = self.context;
        let mut history = History::of(self.rig.past.as_ref(), &self.settings, context)?;
        let Some(found) = &self.rig.found else {
            let judged = self.gone(&history.record);
            self.picture_missing(&judged, &history, None)?;
            return self.conclude(judged, &history.record, None);
        };
        let read = context.contained(|| {
            let current = LoadedRig::read(found, &self.settings, &context.page_names)?;
            history.compare(&current, context)?;
            Ok(current)
        })?;
        let current = match read {
            Ok(current) => current,
            Err(error) => return self.unreadable(found, error, &history.record),
        };
        let plan = Plan::new(&current.candidate, &self.settings);
        let plan = plan.without(context.exclusions, &self.rig.name_in_project());
        let examination = Examination {
            visit: self,
            current: &current,
            entries: history.entries_of(&plan),
            history: &history,
            plan: &plan,
        };
        let (judged, warnings) = examination.all()?;
        self.picture_missing(&judged, &history, Some(&current))?;
        let mut visited =
            self.conclude(judged, &history.record, Some((&examination, &warnings)))?;
        for row in &mut visited.rows {
            row.warnings.splice(0..0, warnings.iter().cloned());
        }
        visited.folds = Fold::take_from(&mut visited.rows);
        visited.excluded = plan.excluded.len();
        Ok(visited)
    }

    fn gone(&self, record: &AcceptedRig) -> Vec<Judged<'static>> {
        const GONE: &str = "the rig is gone";
        let mut judged = Vec::new();
        for (at, entry) in record.entries.iter().enumerate() {
            let row = Row::new(&self.rig.name, &entry.case, Status::Missing, GONE);
            judged.push(Judged::new(row, Subject::Missing(at)));
        }
        for known in &record.errors {
            let row = Row::named(&self.rig.name, known.name.clone(), Status::Missing, GONE);
            judged.push(Judged::new(row, Subject::Mended));
        }
        judged
    }

    /// What could not be looked for is not known to be missing or mended.
    fn unreadable(
        &self,
        found: &FoundRig,
        error: ErrorRow,
        record: &AcceptedRig,
    ) -> Result<Visited, FarmError> {
        let row = Row::of_error(&self.rig.name, self.rig.name.clone(), error);
        let mut judged = Judged::new(row, Subject::Error(Some(files_digest(found))));
        recognise(&mut judged, record, None);
        self.conclude(vec![judged], record, None)
    }

    pub fn is_excluded(&self, case: &Case) -> bool {
        let exclusions = self.context.exclusions.iter();
        exclusions
            .clone()
            .any(|pattern| excludes(pattern, case, &self.rig.name_in_project()))
    }
}

impl<'a> Examination<'a> {
    /// Every result of a rig that could be read, and the warnings that concern them all.
    fn all(&self) -> Result<(Vec<Judged<'a>>, Vec<ErrorRow>), FarmError> {
        let record = &self.history.record;
        let mut warnings = BTreeSet::new();
        if record.version == Some(self.current.id) {
            warnings.extend(record.warnings.iter().cloned());
        }
        let mut judged = Vec::<Judged<'a>>::new();
        let mut broken = Vec::new();
        for (at, look) in self.plan.looks.iter().enumerate() {
            match self.look(at, &mut warnings)? {
                Ok(results) => judged.extend(results),
                Err(error) => {
                    if judged
                        .iter()
                        .all(|one| one.row.error.as_ref() != Some(&error))
                    {
                        judged.push(self.broken(look, error));
                    }
                    broken.push(look);
                }
            }
        }
        judged.extend(self.missing(&broken));
        judged.extend(self.rig_row(&judged)?);
        judged
            .iter_mut()
            .for_each(|one| recognise(one, record, Some(self.current.id)));
        self.add_mended(&mut judged);
        Ok((judged, warnings.into_iter().collect()))
    }

    /// The error of a skin or a transition that cannot be opened.
    fn broken(&self, look: &Look, error: ErrorRow) -> Judged<'a> {
        let rig = &self.visit.rig.name;
        let skin = look.skin.as_deref();
        let name = match (skin, &look.playlist.play) {
            (None, None) => rig.clone(),
            (Some(skin), None) => format!("{rig}:{skin}"),
            (_, Some(steps)) => format!("{rig}:{}:{steps}", skin.unwrap_or("default")),
        };
        let mut row = Row::of_error(rig, name, error);
        row.skin.clone_from(&look.skin);
        row.animation.clone_from(&look.playlist.play);
        Judged::new(row, Subject::Error(None))
    }

    fn missing(&self, broken: &[&Look]) -> Vec<Judged<'a>> {
        let paired = BTreeSet::from_iter(self.entries.values());
        let animations = self.current.candidate.animations();
        let mut judged = Vec::new();
        for (at, entry) in self.history.record.entries.iter().enumerate() {
            let case = &entry.case;
            let is_hidden = broken
                .iter()
                .any(|look| look.skin == case.skin && look.playlist.play.is_none());
            if paired.contains(&at) || is_hidden || self.visit.is_excluded(case) {
                continue;
            }
            let reason = match &case.animation {
                _ if !has_skin(&self.current.candidate, case) => "the skin is gone",
                Some(name) if entry.mix.is_none() && !animations.contains(name) => {
                    "the animation is gone"
                }
                None if !animations.is_empty() => "the rig now has animations",
                _ => NOT_ASKED_FOR,
            };
            let row = Row::new(&self.visit.rig.name, case, Status::Missing, reason);
            judged.push(Judged::new(row, Subject::Missing(at)));
        }
        judged
    }

    /// A known error that no longer happens is a change too.
    fn add_mended(&self, judged: &mut Vec<Judged<'a>>) {
        const MENDED: &str = "its known error no longer happens";
        let record = &self.history.record;
        let rig = &self.visit.rig.name;
        let places = BTreeMap::from_iter(
            judged
                .iter()
                .enumerate()
                .map(|(at, one)| (one.row.name.clone(), at)),
        );
        for known in &record.errors {
            let name = record.name_under(rig, known);
            match places.get(&name).map(|&at| &mut judged[at].row) {
                Some(row) if row.status == Status::Unchanged && row.error.is_none() => {
                    row.status = Status::Changed;
                    row.message = MENDED.into();
                }
                Some(_) => {}
                None => judged.push(Judged::new(
                    Row::named(rig, name, Status::Changed, MENDED),
                    Subject::Mended,
                )),
            }
        }
    }
}

/// Passes an error that is just as it was accepted. `version` is the rig's, if it can be read.
fn recognise(judged: &mut Judged<'_>, record: &AcceptedRig, version: Option<Digest>) {
    let row = &mut judged.row;
    let (Subject::Error(files), Some(error)) = (&judged.subject, &row.error) else {
        return;
    };
    let mut known = record.errors.iter();
    let Some(known) = known.find(|known| record.name_under(&row.rig, known) == row.name) else {
        return;
    };
    // Of the same rig, another release or system may word the same error otherwise.
    let is_same_rig = known.files == *files && (files.is_some() || version == record.version);
    let remark = if known.error.code != error.code || (!is_same_rig && known.error != *error) {
        "this is not the known error"
    } else if known.files != *files {
        "the error is known, but the rig's files have changed"
    } else {
        row.status = Status::Unchanged;
        "known error"
    };
    row.message = format!("{remark}: {}", error.message);
}
