//! Finding the rigs of both sides, and which stands for which.

use std::collections::BTreeMap;
use std::path::Path;

use rigfarm_open::{
    Finder, FoundRig, Options, PassedOver, Pattern, Project, RIG_KINDS, Settings, SettingsFile,
};

use super::baseline::index::INDEX_FILE;
use super::baseline::opening::{Baseline, Stored};
use super::history::Past;
use super::paths::{RelativePaths, folder_name};
use super::prune::is_deleted;
use super::renames::pair_renamed;
use super::request::RegressRequest;
use crate::digest::{Digest, versioned};
use crate::error::FarmError;

/// Frame pixels of a usual rig, for choosing a back end before anything has been read.
const PIXELS_A_RIG: u64 = 200 * 256 * 256;

/// A regression run that has found its rigs and read its baseline's index.
pub struct Regress {
    pub(super) request: RegressRequest,
    pub(super) config: SettingsFile,
    /// Every rig that the assets or the baseline have, by name.
    pub(crate) rigs: Vec<RigPair>,
    /// `None` for a plain folder.
    pub(super) stored: Option<Stored>,
    pub(super) paths: RelativePaths,
    /// Patterns for the skins and animations to leave out.
    pub(super) exclusions: Vec<Pattern>,
    /// Those of them that name no file either.
    pub(super) unmet_exclusions: Vec<Pattern>,
    /// A sentence for each other setting that names nothing.
    pub(super) idle_settings: Vec<String>,
    pub(super) notes: Vec<String>,
}

/// One rig, as it is and as it was.
pub(crate) struct RigPair {
    /// Its path from the asset folder; its last one, if it is gone.
    pub name: String,
    pub found: Option<FoundRig>,
    pub past: Option<Past>,
}

impl RigPair {
    /// What patterns in the settings are held against.
    pub fn name_in_project(&self) -> String {
        self.found
            .as_ref()
            .map_or(self.name.clone(), FoundRig::name_in_project)
    }

    pub fn settings(&self, config: &SettingsFile) -> Settings {
        config.for_rig(&self.name_in_project())
    }
}

impl RegressRequest {
    /// Finds the rigs, and reads the settings and the baseline's index. `out` is not searched.
    pub fn prepare(self, out: &Path) -> Result<Regress, FarmError> {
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
        let mut notes = PassedOver::notes(&project.passed_over(&Options::default()));
        if project.rigs.is_empty() && !self.accept.is_empty() {
            return Err(self.no_rig(&notes));
        }

        let (pasts, stored) = match Baseline::open(&self, out)? {
            Baseline::Plain(earlier) => (plain_rigs(&earlier, &project), None),
            Baseline::Stored(stored) => {
                notes.extend(self.note_on(&stored));
                let records = stored.index.iter().flat_map(|index| &index.rigs);
                (records.cloned().map(Past::Stored).collect(), Some(stored))
            }
        };
        let mut rigs = pair_by_name(&project, pasts);
        if rigs.is_empty() {
            return Err(self.no_rig(&notes));
        }
        self.require_some_rig(&rigs)?;
        pair_renamed(&mut rigs, &config, &self)?;
        let baseline_as = if stored.is_some() { "baseline/" } else { "" };
        Ok(Regress {
            paths: RelativePaths::new(&self.assets, &self.baseline, baseline_as),
            exclusions: project.other_exclusions()?,
            unmet_exclusions: project.exclusions_of_no_file().to_vec(),
            idle_settings: project.idle_settings()?,
            request: self,
            config,
            rigs,
            stored,
            notes,
        })
    }

    fn no_rig(&self, notes: &[String]) -> FarmError {
        let problem = format!(
            "there is no rig under {}: no {RIG_KINDS}",
            self.assets.display()
        );
        FarmError::NothingSelected([&[problem], notes].concat().join("; "))
    }

    fn note_on(&self, stored: &Stored) -> Option<String> {
        match (&stored.index, &stored.damage) {
            (_, Some(problem)) => Some(format!(
                "{INDEX_FILE} was damaged, and is made afresh: {problem}"
            )),
            (None, _) if self.accept.is_empty() => Some(format!(
                "{} holds no baseline yet; --accept makes one",
                folder_name(&self.baseline)
            )),
            _ => None,
        }
    }
}

/// Those that the settings of `now` do not exclude.
fn plain_rigs(earlier: &Project, now: &Project) -> Vec<Past> {
    let mut pasts = Vec::new();
    for found in &earlier.rigs {
        let name = earlier.name_of(&found.path);
        if !now.rig_at(now.folder.join(&name)).is_excluded() {
            pasts.push(Past::Plain(name, found.clone()));
        }
    }
    pasts
}

/// Sorted by name.
fn pair_by_name(project: &Project, pasts: Vec<Past>) -> Vec<RigPair> {
    let mut rigs = BTreeMap::new();
    for found in &project.rigs {
        rigs.insert(project.name_of(&found.path), (Some(found.clone()), None));
    }
    for past in pasts {
        // A rig that is no longer recognised, but is still there, gets to say what is wrong with it.
        let unrecognised = || {
            let rig = project.rig_at(project.folder.join(past.name()));
            (!is_deleted(&rig.path) && !rig.is_excluded()).then_some(rig)
        };
        let sides = rigs
            .entry(past.name().to_owned())
            .or_insert_with(|| (unrecognised(), None));
        sides.1 = Some(past);
    }
    let pairs = rigs
        .into_iter()
        .map(|(name, (found, past))| RigPair { name, found, past });
    pairs.collect()
}

impl Regress {
    /// An accepted rig is seldom drawn again, unless the run asks for that.
    pub(crate) fn pixels(&self) -> u64 {
        let of_rig = |rig: &RigPair| match rig.past.as_ref().map(Past::record) {
            None => PIXELS_A_RIG,
            Some(Some(record)) if self.request.redraw || !record.folders.is_empty() => {
                record.pixels
            }
            Some(_) => 0,
        };
        self.rigs.iter().map(of_rig).fold(0, u64::saturating_add)
    }

    pub(crate) fn id(&self) -> Digest {
        let mut fields = versioned("regress");
        fields.add_json(&self.config).add_json(&self.request.redraw);
        for RigPair { name, found, past } in &self.rigs {
            let record = past.as_ref().and_then(Past::record);
            fields.add_json(&(name, found.is_some(), past.as_ref().map(Past::name)));
            fields.add(record.map_or(&[][..], |record| &record.packed));
        }
        fields.finish()
    }

    pub(crate) fn witness(&self) -> Digest {
        let mut rigs = Vec::new();
        for rig in &self.rigs {
            rigs.extend(&rig.found);
            if let Some(Past::Plain(_, found)) = &rig.past {
                rigs.push(found);
            }
        }
        crate::witness::witness(&rigs, &Options::default(), &rigfarm_files::Fence::default())
    }

    pub(crate) fn changes_baseline(&self) -> bool {
        self.request.changes_baseline()
    }
}
