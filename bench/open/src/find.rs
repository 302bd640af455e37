//! The one way to find rigs: all those of a folder, or the one that a path stands for.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;
use rigfarm_files::{Fence, FileError};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::art::ArtIndex;
use crate::classify::{FileKind, classify};
use crate::error::OpenError;
use crate::found::{FoundRig, Surroundings};
use crate::names::{BUILT, RIG_SPEC, Stem, entries, file_name, folder_of, has_model_name, slashed};
use crate::options::Options;
use crate::pattern::Pattern;
use crate::precedents::Precedents;
use crate::root::{Root, SETTINGS_FILE};
use crate::settings::SettingsFile;
use crate::walk::{Met, Walk};

/// Skeletons that are read side by side to see which atlases they use, at most.
const MOST_READ_TOGETHER: usize = 1024;

/// Files that one line of a report names. It counts the rest.
const NAMED_IN_A_NOTE: usize = 20;

/// How to look for rigs.
#[derive(Clone, Debug, Default)]
pub struct Finder {
    /// The settings, in place of the nearest `rigfarm.toml`.
    pub settings: Option<PathBuf>,
    /// Folders not to enter, such as the run's own output.
    pub avoided: Vec<PathBuf>,
    /// What the rigs are read through. Behind a fence, any `.json` that does not parse counts as a broken rig.
    pub fence: Fence,
    /// What the rigs that it finds lend to each other.
    pub precedents: Precedents,
}

/// The rigs in a folder and all below it.
#[derive(Clone, Debug)]
pub struct Project {
    /// The folder that was named.
    pub folder: PathBuf,
    /// Sorted by path.
    pub rigs: Vec<FoundRig>,
    /// What looked like a rig and is not one of them.
    skipped: Vec<PassedOver>,
    /// The atlases that bear no rig's name.
    stray_atlases: Vec<PathBuf>,
    /// Each rig that the settings exclude: its path from the top of the project, and whether it is a glTF model.
    excluded: Vec<(String, bool)>,
    /// The patterns of `exclude` that no file has matched.
    unmet: Vec<Pattern>,
    surroundings: Arc<Surroundings>,
}

/// A file that looked like a rig or an atlas, and plays no part in a run.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, JsonSchema)]
pub struct PassedOver {
    /// Its path from the folder that was searched.
    pub path: String,
    /// Why.
    pub reason: String,
}

impl PassedOver {
    /// A line for each reason, which counts the files and names the first of them.
    pub fn notes(all: &[Self]) -> Vec<String> {
        let mut by_reason = std::collections::BTreeMap::<&str, Vec<&str>>::new();
        for one in all {
            by_reason.entry(&one.reason).or_default().push(&one.path);
        }
        by_reason
            .into_iter()
            .map(|(reason, paths)| note(reason, &paths))
            .collect()
    }
}

fn note(reason: &str, paths: &[&str]) -> String {
    let named = paths[..paths.len().min(NAMED_IN_A_NOTE)].join(", ");
    let more = match paths.len().saturating_sub(NAMED_IN_A_NOTE) {
        0 => String::new(),
        more => format!(" and {more} more, which `rigfarm info` lists"),
    };
    let noun = if paths.len() == 1 { "file" } else { "files" };
    format!(
        "passed over {} {noun} ({reason}): {named}{more}",
        paths.len()
    )
}

impl Finder {
    /// Every rig under a folder.
    pub fn project(&self, folder: &Path) -> Result<Project, OpenError> {
        let surroundings = self.surroundings(folder, Root::at);
        // An unvetted candidate's own settings cost it its row, and stop no other.
        if self.fence.is_open() {
            surroundings.settings()?;
        }
        let mut project = Project {
            folder: folder.to_owned(),
            rigs: Vec::new(),
            skipped: Vec::new(),
            stray_atlases: Vec::new(),
            excluded: Vec::new(),
            unmet: surroundings
                .settings()
                .map_or(Vec::new(), SettingsFile::exclusions),
            surroundings,
        };
        self.walk()
            .under(folder, usize::MAX, &mut |met| match met {
                Met::Folder(folder, files) => project.take_in(folder, files, &self.fence),
                // It gets a row that says why it is closed.
                Met::Closed(path) => project.rigs.push(project.rig_at(path)),
            })?;
        project.rigs.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(project)
    }

    /// The rig that a path stands for: a file; or in a folder its build, its specs or its only rig.
    pub fn rig(&self, path: &Path) -> Result<FoundRig, OpenError> {
        self.fence.admit(path).map_err(FileError::from)?;
        if !path.is_dir() {
            return Ok(self.file(path));
        }
        let mut rigs = rigs_directly_in(path, &self.fence);
        if rigs.is_empty() {
            rigs = self
                .project(path)?
                .rigs
                .into_iter()
                .map(|rig| rig.path)
                .collect();
        }
        if let Some(rig) = evident_rig(path, &rigs) {
            return Ok(self.file(rig));
        }
        if rigs.is_empty() {
            return Err(OpenError::NoRig(path.to_owned()));
        }
        let names = rigs
            .iter()
            .map(|rig| slashed(rig.strip_prefix(path).unwrap_or(rig)));
        Err(OpenError::SeveralRigs(path.to_owned(), names.collect()))
    }

    /// A file that was named as a rig. Nothing of it is read yet.
    pub fn file(&self, path: &Path) -> FoundRig {
        FoundRig::new(
            path.to_owned(),
            self.surroundings(folder_of(path), Root::around),
        )
    }

    fn walk(&self) -> Walk {
        Walk::new(&self.avoided, &self.fence)
    }

    /// `unmarked` gives the project's top where there is no settings file to mark it.
    fn surroundings(&self, folder: &Path, unmarked: fn(&Path) -> Root) -> Arc<Surroundings> {
        let marked = Root::with_settings(folder).filter(|_| self.settings.is_none());
        let own = marked.as_ref().map(|root| root.path.join(SETTINGS_FILE));
        let own = own.filter(|path| !path.is_symlink() || self.fence.admit(path).is_ok());
        let root = marked.unwrap_or_else(|| unmarked(folder));
        let settings = self.settings.clone().or(own).map(|path| {
            let read = SettingsFile::read(&path);
            (path, read)
        });
        Arc::new(Surroundings::new(
            ArtIndex::new(root, self.walk()),
            settings,
            self,
        ))
    }
}

/// The files directly in a folder that are rigs, sorted.
pub fn rigs_directly_in(folder: &Path, fence: &Fence) -> Vec<PathBuf> {
    let mut files = entries(folder);
    files.retain(|path| !path.is_dir() && classify(path, fence) == FileKind::Rig);
    files
}

/// A folder's build, else its specs, else its one rig, which may have been exported in several forms.
fn evident_rig<'a>(folder: &Path, rigs: &'a [PathBuf]) -> Option<&'a PathBuf> {
    let called = |name: &str| rigs.iter().find(|rig| **rig == folder.join(name));
    if let Some(rig) = called(BUILT).or_else(|| called(RIG_SPEC)) {
        return Some(rig);
    }
    let identity = |rig: &PathBuf| {
        (
            rig.parent().map(Path::to_owned),
            Stem::of_rig(rig).map(|stem| stem.text),
        )
    };
    let first = identity(rigs.first()?);
    let preferred = rigs.iter().min_by_key(|rig| Stem::of_rig(rig));
    preferred.filter(|_| rigs.iter().all(|rig| identity(rig) == first))
}

impl Project {
    /// The settings, which are the defaults if there is no file of them.
    pub fn settings(&self) -> Result<&SettingsFile, OpenError> {
        self.surroundings.settings()
    }

    /// A sentence for each table or key of the settings that names nothing. With only part of the project searched,
    /// there is none.
    pub fn idle_settings(&self) -> Result<Vec<String>, OpenError> {
        if self.is_partial() {
            return Ok(Vec::new());
        }
        let rigs = self
            .rigs
            .iter()
            .map(|rig| (rig.name_in_project(), has_model_name(&rig.path)));
        let rigs = Vec::from_iter(rigs.chain(self.excluded.iter().cloned()));
        Ok(self.settings()?.idle(&rigs))
    }

    /// The patterns of `exclude` that name no rig, and so may name skins or animations.
    pub fn other_exclusions(&self) -> Result<Vec<Pattern>, OpenError> {
        let mut patterns = self.settings()?.exclusions();
        patterns.retain(|pattern| !self.excluded.iter().any(|(name, _)| pattern.matches(name)));
        Ok(patterns)
    }

    /// Those that name no file of any kind. With only part of the project searched, there is none.
    pub fn exclusions_of_no_file(&self) -> &[Pattern] {
        if self.is_partial() { &[] } else { &self.unmet }
    }

    fn is_partial(&self) -> bool {
        self.surroundings.art.root.reaches_above()
    }

    /// A rig of this project, whether or not the search took the file for one.
    pub fn rig_at(&self, path: PathBuf) -> FoundRig {
        FoundRig::new(path, Arc::clone(&self.surroundings))
    }

    /// A file's path from the folder, with `/` between its parts.
    pub fn name_of(&self, path: &Path) -> String {
        slashed(path.strip_prefix(&self.folder).unwrap_or(path))
    }

    /// The rig that the folder itself stands for: its build or its specs, or the one rig that lies directly in it, if
    /// there is none below.
    pub fn sole_rig(&self) -> Option<&Path> {
        let paths = Vec::from_iter(self.rigs.iter().map(|rig| rig.path.clone()));
        let evident =
            evident_rig(&self.folder, &paths).filter(|rig| folder_of(rig) == self.folder)?;
        self.rigs
            .iter()
            .map(|rig| &*rig.path)
            .find(|path| path == evident)
    }

    /// What looked like a rig or an atlas and plays no part, sorted. Skeletons are read only while some atlas bears no
    /// rig's name and is not yet known to be used. `options` are the run's.
    pub fn passed_over(&self, options: &Options) -> Vec<PassedOver> {
        let mut unused = self.stray_atlases.clone();
        let mut unread = &self.rigs[..];
        // Often the first rig settles it, so the rounds start small.
        let mut round = 1;
        while !unused.is_empty() && !unread.is_empty() {
            let (rigs, later) = unread.split_at(round.min(unread.len()));
            let used = rigs
                .par_iter()
                .flat_map_iter(|rig| rig.atlas_files(options));
            for used in used.collect::<BTreeSet<_>>() {
                let real = used.canonicalize().ok();
                unused.retain(|atlas| {
                    atlas.file_name() != used.file_name() || atlas.canonicalize().ok() != real
                });
            }
            unread = later;
            round = (4 * round).min(MOST_READ_TOGETHER);
        }
        let unused = unused
            .iter()
            .map(|atlas| self.pass_over(atlas, "no rig is drawn from this atlas"));
        let mut all: Vec<PassedOver> = self.skipped.iter().cloned().chain(unused).collect();
        all.sort();
        all
    }

    fn pass_over(&self, path: &Path, reason: &str) -> PassedOver {
        PassedOver {
            path: self.name_of(path),
            reason: reason.to_owned(),
        }
    }

    /// Sorts one folder's files.
    fn take_in(&mut self, folder: &Path, files: &[PathBuf], fence: &Fence) {
        let root = &self.surroundings.art.root;
        let is_met = |pattern: &Pattern| {
            files
                .iter()
                .any(|file| pattern.matches(&slashed(&root.way_to(file))))
        };
        self.unmet.retain(|pattern| !is_met(pattern));
        let kinds = Vec::from_iter(files.iter().map(|file| classify(file, fence)));
        let suspects_json = !fence.is_open() || kinds.contains(&FileKind::Atlas);
        let mut rigs = Vec::new();
        let mut atlases = Vec::new();
        for (file, kind) in files.iter().zip(kinds) {
            match kind {
                FileKind::Rig => rigs.push(file.clone()),
                FileKind::BrokenJson if suspects_json => rigs.push(file.clone()),
                FileKind::BrokenJson => {
                    self.skipped.push(
                        self.pass_over(file, "it is not valid JSON, and no atlas lies beside it"),
                    );
                }
                FileKind::Atlas => atlases.push(file.clone()),
                FileKind::Unsupported(reason) => self.skipped.push(self.pass_over(file, reason)),
                FileKind::Other => {}
            }
        }
        if rigs.is_empty()
            && atlases
                .iter()
                .any(|atlas| file_name(atlas) == rigfarm_rig::ATLAS_FILE)
        {
            // A build that has lost its skeleton.
            rigs.push(folder.join(BUILT));
        }
        self.take_in_atlases(&atlases, &rigs);
        let is_alone = rigs.len() == 1;
        for path in rigs {
            let mut rig = self.rig_at(path);
            rig.is_whole_folder =
                is_alone && (rig.path.ends_with(BUILT) || rig.path.ends_with(RIG_SPEC));
            if rig.is_excluded() {
                self.excluded
                    .push((rig.name_in_project(), has_model_name(&rig.path)));
                self.skipped
                    .push(self.pass_over(&rig.path, "the settings exclude it"));
            } else {
                self.rigs.push(rig);
            }
        }
    }

    fn take_in_atlases(&mut self, atlases: &[PathBuf], rigs: &[PathBuf]) {
        let stems: HashSet<String> = rigs
            .iter()
            .filter_map(|rig| Some(Stem::of_rig(rig)?.text))
            .collect();
        for atlas in atlases {
            let has_namesake = Stem::of_atlas(atlas).is_some_and(|stem| stems.contains(&stem.text));
            if !has_namesake && !self.rig_at(atlas.clone()).is_excluded() {
                self.stray_atlases.push(atlas.clone());
            }
        }
    }
}
