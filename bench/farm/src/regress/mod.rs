//! Holding every animation of a folder of rigs against an accepted baseline.

mod baseline;
mod case;

mod diagnosis;
mod film;
mod outcome;
mod prune;
mod report;
mod signature;
mod visit;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rigfarm_open::{
    Finder, FoundRig, Options, PassedOver, Pattern, RIG_KINDS, SettingsFile, slashed,
};
use rigfarm_render::RASTER_RULES;

pub(crate) use self::baseline::Index;
use self::baseline::{AcceptedCase, Writer};

use self::outcome::Status;
pub(crate) use self::outcome::{Outcome, Row};
pub(crate) use self::report::CI_FILES;
pub(crate) use self::signature::Signature;
use self::visit::Visit;
use crate::backends::BackendPool;
use crate::digest::{Digest, versioned};
use crate::error::FarmError;
use crate::progress::Progress;
use crate::shard::Shard;
use crate::shared_pages::SharedPages;

/// Frame pixels of a usual rig, for choosing a back end before anything has been read.
const PIXELS_A_RIG: u64 = 200 * 256 * 256;

/// What a regression run is asked to do.
#[derive(Clone, Debug, Default)]
pub struct RegressRequest {
    /// The folder of rigs.
    pub assets: PathBuf,
    /// The baseline's folder, which need not exist yet.
    pub baseline: PathBuf,
    /// The settings, in place of the nearest `rigfarm.toml`.
    pub config: Option<PathBuf>,
    /// Frames a second, in place of the settings' rate for all rigs.
    pub fps: Option<f64>,
    /// Pixels on the frame's longer side, likewise.
    pub size: Option<u32>,
    /// How many skins of each rig to draw, `default` apart, likewise.
    pub max_skins: Option<usize>,
    /// Take the new and changed results that any of these match into the baseline.
    pub accept: Vec<Pattern>,
    /// Remove what is missing from the baseline: all of it, or with `accept` what that matches.
    pub prune: bool,
}

/// A regression run that has found its rigs and read its baseline's index.
pub struct Regress {
    request: RegressRequest,
    config: SettingsFile,
    /// Every rig that the assets or the baseline have, by name.
    pub(crate) rigs: Vec<(String, Option<FoundRig>)>,
    /// The baseline, by rig.
    accepted: BTreeMap<String, Vec<AcceptedCase>>,
    notes: Vec<String>,
}

impl RegressRequest {
    /// Finds the rigs, and reads the settings and the baseline's index. `out` is not searched.
    pub fn prepare(self, out: &Path) -> Result<Regress, FarmError> {
        if self.assets.is_file() {
            return Err(FarmError::Request(format!(
                "{} is a file; name the folder of rigs",
                self.assets.display()
            )));
        }
        let finder = Finder {
            settings: self.config.clone(),
            avoided: vec![self.baseline.clone(), out.to_owned()],
            ..Finder::default()
        };
        let project = finder.project(&self.assets)?;
        let config = project
            .settings()?
            .clone()
            .overridden(self.fps, self.size, self.max_skins);
        let config = config.map_err(FarmError::Request)?;
        let mut rigs = BTreeMap::from_iter(
            project
                .rigs
                .iter()
                .map(|rig| (project.name_of(&rig.path), Some(rig.clone()))),
        );
        let mut notes = PassedOver::notes(&project.passed_over(&Options::default()));
        let index = Index::read(&self.baseline)?;
        if rigs.is_empty()
            && index
                .as_ref()
                .is_none_or(|index| index.entries.is_empty() || !self.accept.is_empty())
        {
            let problem = format!(
                "there is no rig under {}: no {RIG_KINDS}",
                self.assets.display()
            );
            return Err(FarmError::NothingSelected(
                [vec![problem], notes].concat().join("; "),
            ));
        }
        notes.extend(
            project
                .idle_tables()?
                .into_iter()
                .map(|text| format!("the [[rig]] table for {text:?} matches no rig")),
        );
        match &index {
            None if self.accept.is_empty() => notes.push(format!("{} holds no baseline yet; --accept makes one", self.baseline.display())),
            Some(Index { raster_rules: rules, .. }) if *rules != RASTER_RULES => notes.push(format!(
                "the baseline was drawn by raster rules {rules}, and these are {RASTER_RULES}: pixels may differ where no rig does"
            )),
            _ => {}
        }
        let mut accepted = BTreeMap::<String, Vec<AcceptedCase>>::new();
        for entry in index.into_iter().flat_map(|index| index.entries) {
            // A rig that is no longer recognised, but is still there, gets to say what is wrong with it.
            let name = &entry.case.rig;
            let is_there = |rig: &FoundRig| !prune::is_deleted(&rig.path) && !rig.is_excluded();
            rigs.entry(name.clone())
                .or_insert_with(|| Some(project.rig_at(self.assets.join(name))).filter(is_there));
            accepted.entry(name.clone()).or_default().push(entry);
        }
        if self.prune && rigs.values().all(Option::is_none) {
            return Err(FarmError::Prune(format!(
                "there is no rig under {}, as when a drive is not mounted; name the folder of rigs, or to start \
                 afresh, delete {}",
                self.assets.display(),
                self.baseline.display()
            )));
        }
        for (name, entries) in accepted.iter().filter(|(name, _)| rigs[*name].is_none()) {
            self.require_mounted(name, entries)?;
        }
        Ok(Regress {
            request: self,
            config,
            rigs: rigs.into_iter().collect(),
            accepted,
            notes,
        })
    }

    fn accepts(&self, name: &str) -> bool {
        self.accept.iter().any(|pattern| pattern.matches(name))
    }

    fn prunes(&self, name: &str) -> bool {
        self.prune && (self.accept.is_empty() || self.accepts(name))
    }
}

impl Regress {
    pub(crate) fn pixels(&self) -> u64 {
        let drawn = self
            .accepted
            .values()
            .flatten()
            .filter_map(|entry| entry.drawn.as_ref());
        let known = drawn
            .map(|drawn| (drawn.frames as u64).saturating_mul(drawn.viewport.rect().area() as u64));
        known.fold(
            (self.rigs.len() - self.accepted.len()) as u64 * PIXELS_A_RIG,
            u64::saturating_add,
        )
    }

    pub(crate) fn id(&self) -> Digest {
        let names: Vec<_> = self
            .rigs
            .iter()
            .map(|(name, subject)| (name, subject.is_some()))
            .collect();
        versioned("regress")
            .add_json(&self.config)
            .add_json(&names)
            .add_json(&self.accepted)
            .finish()
    }

    pub(crate) fn witness(&self) -> Digest {
        let rigs = Vec::from_iter(self.rigs.iter().filter_map(|(_, rig)| rig.as_ref()));
        crate::witness::witness(&rigs, &Options::default(), &rigfarm_files::Fence::default())
    }

    pub(crate) fn changes_baseline(&self) -> bool {
        self.request.prune || !self.request.accept.is_empty()
    }

    pub(crate) fn run(
        &self,
        backends: &BackendPool,
        shard: Shard,
        progress: &dyn Progress,
    ) -> Result<Outcome, FarmError> {
        if let Some(name) = backends.inexact() {
            return Err(FarmError::Inexact(name));
        }
        let writer = self
            .changes_baseline()
            .then(|| Writer::begin(&self.request.baseline))
            .transpose()?;
        let rigs = Vec::from_iter(shard.share(&self.rigs));
        let pages = SharedPages::default();
        let gallery = Mutex::default();
        progress.begin("rigs", rigs.len());
        let visited = backends.map(&rigs, |backend, (name, subject)| {
            let visit = Visit {
                name,
                settings: self.config.for_rig(
                    &subject
                        .as_ref()
                        .map_or(name.clone(), FoundRig::name_in_project),
                ),
                accepted: self
                    .accepted
                    .get(name)
                    .into_iter()
                    .flatten()
                    .map(|entry| (entry.case.key(), entry))
                    .collect(),
                request: &self.request,
                backend,
                pages: &pages,
                writer: writer.as_ref(),
                gallery: &gallery,
            };
            visit.rig(subject.as_ref()).inspect(|_| progress.step())
        })?;
        let (rows, changes): (Vec<Row>, Vec<_>) = visited
            .into_iter()
            .flatten()
            .map(|one| (one.row, one.change))
            .unzip();
        if let Some(writer) = writer {
            let names = || rows.iter().map(|row| row.name.as_str());
            // A pattern that matches nothing is a mistake, and the others may have been meant to go with it.
            let chosen = self
                .request
                .accept
                .iter()
                .try_for_each(|pattern| pattern.require_among(names()))
                .map_err(FarmError::NothingSelected);
            let chosen = chosen.and_then(|()| self.request.require_intended(&rows, &self.accepted));
            writer.commit(changes.into_iter().flatten().filter(|_| chosen.is_ok()))?;
            chosen?;
        }
        let mut notes = self.notes.clone();
        let accepting = !self.request.accept.is_empty();
        if accepting
            && rows
                .iter()
                .any(|row| row.status == Status::Missing && row.is_open())
        {
            notes.push("what is missing stays in the baseline until --prune removes it".into());
        }
        let facts = [
            ("Assets", &self.request.assets),
            ("Baseline", &self.request.baseline),
        ];
        let facts = facts
            .map(|(label, path)| (label.to_owned(), slashed(path)))
            .into();
        Ok(Outcome {
            facts,
            notes,
            accepting,
            rows,
            gallery: gallery.into_inner().unwrap_or_else(PoisonError::into_inner),
        })
    }
}
