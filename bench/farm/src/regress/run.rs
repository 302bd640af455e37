//! Visiting every rig of a regression run, and putting what was accepted into the baseline.

use std::collections::BTreeSet;
use std::sync::PoisonError;

use rigfarm_open::{PageCache, Pattern, SETTINGS_FILE};

use super::baseline::index::Index;
use super::baseline::opening::Stored;
use super::baseline::packed::PackedRig;
use super::baseline::store::Store;
use super::context::Context;
use super::loaded::IDLE_PAGE_BYTES;
use super::outcome::{Outcome, Row, unfolded};
use super::paths::folder_name;
use super::plan::{Plan, excludes};
use super::prepare::Regress;
use super::selection::Selection;
use super::visit::{Visit, Visited};
use crate::backends::BackendPool;
use crate::error::{FarmError, contained};
use crate::progress::Progress;
use crate::shard::Shard;

impl Regress {
    pub(crate) fn run(
        &self,
        backends: &BackendPool,
        shard: Shard,
        progress: &dyn Progress,
    ) -> Result<Outcome, FarmError> {
        if let Some(name) = backends.inexact() {
            return Err(FarmError::Inexact(name));
        }
        let names = Vec::from_iter(self.rigs.iter().map(|rig| rig.name.as_str()));
        let context = Context {
            request: &self.request,
            paths: &self.paths,
            exclusions: &self.exclusions,
            selection: Selection::new(&self.request.accept, &names),
            store: Store::new(&self.request.baseline),
            pages: PageCache::keeping(IDLE_PAGE_BYTES),
            page_names: Default::default(),
            gallery: Default::default(),
        };
        let rigs = Vec::from_iter(shard.share(&self.rigs));
        progress.begin("rigs", rigs.len());
        let mut visited = backends.map(&rigs, |backend, rig| {
            let visit = Visit {
                rig,
                settings: rig.settings(&self.config),
                context: &context,
                backend,
            };
            visit.run().inspect(|_| progress.step())
        })?;
        if let Some(stored) = &self.stored {
            self.commit(stored, &mut visited, &context)?;
        }

        let excluded = visited.iter().map(|rig| rig.excluded).sum();
        let folds = Vec::from_iter(
            visited
                .iter_mut()
                .flat_map(|rig| std::mem::take(&mut rig.folds)),
        );
        let mut rows = Vec::from_iter(visited.into_iter().flat_map(|rig| rig.rows));
        if shard.index() == 1 {
            let faults = self.settings_faults()?;
            let errors = faults
                .iter()
                .map(|fault| context.remark("setting-names-nothing", fault));
            rows.extend(
                errors.map(|error| Row::of_error(SETTINGS_FILE, SETTINGS_FILE.into(), error)),
            );
        }
        let facts = [
            ("Assets", &self.request.assets),
            ("Baseline", &self.request.baseline),
        ];
        Ok(Outcome {
            facts: facts
                .map(|(label, folder)| (label.to_owned(), folder_name(folder)))
                .into(),
            notes: self
                .notes
                .iter()
                .map(|note| self.paths.rewrite(note))
                .collect(),
            command: match self.stored {
                Some(_) => self.request.command(),
                None => Vec::new(),
            },
            accepting: !self.request.accept.is_empty(),
            excluded,
            rows,
            folds,
            gallery: context
                .gallery
                .into_inner()
                .unwrap_or_else(PoisonError::into_inner),
        })
    }

    /// Changes nothing unless all that was asked for can be done.
    fn commit(
        &self,
        stored: &Stored,
        visited: &mut [Visited],
        context: &Context<'_>,
    ) -> Result<(), FarmError> {
        let Some(writer) = &stored.writer else {
            return Ok(());
        };
        let old = stored.index.as_ref();
        if let Err(refusal) = self.require_meant(visited, context) {
            if stored.damage.is_none() {
                // This clears away the files that were stored in vain.
                writer.commit(old, &old.cloned().unwrap_or(Index::new(Vec::new())))?;
            }
            return Err(refusal);
        }
        let mut records: Vec<PackedRig> = visited
            .iter_mut()
            .filter_map(|rig| rig.record.take())
            .collect();
        records.sort_by(|a, b| a.rig.cmp(&b.rig));
        Ok(writer.commit(old, &Index::new(records))?)
    }

    fn require_meant(&self, visited: &[Visited], context: &Context<'_>) -> Result<(), FarmError> {
        let names = self.rigs.iter().zip(visited).map(|(rig, visited)| {
            let names =
                unfolded(visited.rows.iter(), visited.folds.iter()).map(|row| row.name.clone());
            (rig.name.as_str(), names.collect())
        });
        // A pattern that matches nothing is a mistake, and the others may have been meant to go with it.
        context.selection.require_each_used(names)?;
        self.request.require_intended(&self.rigs, visited)
    }

    /// A sentence for each setting that names nothing.
    fn settings_faults(&self) -> Result<Vec<String>, FarmError> {
        let mut unmet = Vec::from_iter(&self.unmet_exclusions);
        for rig in &self.rigs {
            let Some(found) = rig.found.as_ref().filter(|_| !unmet.is_empty()) else {
                continue;
            };
            let Ok(candidate) = contained(|| Ok(found.read()?))? else {
                continue;
            };
            let plan = Plan::new(&candidate, &rig.settings(&self.config));
            let name = rig.name_in_project();
            unmet.retain(|pattern| !plan.cases().any(|case| excludes(pattern, case, &name)));
        }
        let unmet = BTreeSet::from_iter(unmet.into_iter().map(Pattern::text));
        let unmet = unmet
            .iter()
            .map(|text| format!("{text:?} in `exclude` matches no file, skin or animation"));
        Ok(self.idle_settings.iter().cloned().chain(unmet).collect())
    }
}
