//! Holding every animation of a folder of rigs against an accepted baseline.

mod baseline;
mod case;
mod config;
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

use rigfarm_render::RASTER_RULES;

pub(crate) use self::baseline::Index;
use self::baseline::{AcceptedCase, Writer};
pub use self::case::Pattern;
use self::config::CONFIG_FILE;
pub(crate) use self::config::Config;
use self::outcome::Status;
pub(crate) use self::outcome::{Outcome, Row};
pub(crate) use self::report::CI_FILES;
pub(crate) use self::signature::Signature;
use self::visit::Visit;
use crate::digest::Digest;
use crate::find::Search;
use crate::job::{Job, Progress, versioned};
use crate::shard::Shard;
use crate::subject::{SharedPages, Subject, slashed};
use crate::{BackendPool, FarmError};

/// Frame pixels of a usual rig, for choosing a back end before anything has been read.
const PIXELS_A_RIG: u64 = 200 * 256 * 256;

/// What a regression run is asked to do.
#[derive(Clone, Debug, Default)]
pub struct RegressRequest {
    /// The folder of rigs.
    pub assets: PathBuf,
    /// The baseline's folder, which need not exist yet.
    pub baseline: PathBuf,
    /// The settings, if they are not the asset folder's own `rigfarm.toml`.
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
    config: Config,
    /// Every rig that the assets or the baseline have, by name.
    pub(crate) rigs: Vec<(String, Option<Subject>)>,
    /// The baseline, by rig.
    accepted: BTreeMap<String, Vec<AcceptedCase>>,
    notes: Vec<String>,
}

impl RegressRequest {
    /// Finds the rigs, and reads the settings and the baseline's index. `out` is not searched.
    pub fn prepare(self, out: &Path) -> Result<Job, FarmError> {
        if self.assets.is_file() {
            return Err(FarmError::Request(format!(
                "{} is a file; name the folder of rigs",
                self.assets.display()
            )));
        }
        let own = Some(self.assets.join(CONFIG_FILE)).filter(|path| path.exists());
        let config = self
            .config
            .clone()
            .or(own)
            .map_or(Ok(Config::default()), |path| Config::read(&path))?;
        let config = config.overridden(self.fps, self.size, self.max_skins)?;
        let exclusions = config.exclusions();
        let mut rigs = BTreeMap::new();
        for subject in Search::new([&*self.baseline, out], false).under(&self.assets)? {
            let name = slashed(
                subject
                    .path
                    .strip_prefix(&self.assets)
                    .unwrap_or(&subject.path),
            );
            if !exclusions.iter().any(|pattern| pattern.matches(&name)) {
                rigs.insert(name, Some(subject));
            }
        }
        let index = Index::read(&self.baseline)?;
        if rigs.is_empty()
            && index
                .as_ref()
                .is_none_or(|index| index.entries.is_empty() || !self.accept.is_empty())
        {
            let wanted = "Spine .json or .skel, .glb or .gltf, or rig.json with motion.json";
            return Err(FarmError::NothingSelected(format!(
                "there is no rig under {}: no {wanted}",
                self.assets.display()
            )));
        }
        let is_unused = |text: &&str| {
            let pattern = Pattern::new(text);
            !rigs.keys().any(|name| pattern.matches(name))
        };
        let mut notes: Vec<String> = config
            .matches()
            .filter(is_unused)
            .map(|text| format!("the [[rig]] table for {text:?} matches no rig"))
            .collect();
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
            let is_there = |path: &PathBuf| {
                !prune::is_deleted(path) && !exclusions.iter().any(|pattern| pattern.matches(name))
            };
            rigs.entry(name.clone()).or_insert_with(|| {
                Some(self.assets.join(name))
                    .filter(is_there)
                    .map(Subject::new)
            });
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
        Ok(Job::Regress(Box::new(Regress {
            request: self,
            config,
            rigs: rigs.into_iter().collect(),
            accepted,
            notes,
        })))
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
        let mut rigs = Vec::new();
        for (name, subject) in &self.rigs {
            let Some(subject) = subject else { continue };
            rigs.push((
                subject,
                self.config
                    .for_rig(name)
                    .atlas
                    .map(|atlas| subject.path.with_file_name(atlas)),
            ));
        }
        crate::witness::witness(&rigs, &rigfarm_files::Fence::default())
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
                settings: self.config.for_rig(name),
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
                .try_for_each(|pattern| pattern.require_among(names()));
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
