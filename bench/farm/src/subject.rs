//! One rig of a run, and opening it with pages that the whole run shares.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_files::{Fence, FileError, read_bytes};
use rigfarm_open::{Candidate, Opened, Options, PageCache, SpineRig};
use rigfarm_rig::{Inputs, Problem};

use crate::FarmError;

/// Compiles and gates specs in memory, and reads the result as a candidate. Also returns the compiler's warnings.
pub fn compile_specs(inputs: &Inputs) -> Result<(Candidate, Vec<Problem>), FarmError> {
    let built = rigfarm_rig::build(inputs, &Default::default())?;
    // With no output folder, the atlas names its pages from the rig's own.
    let folder = inputs.rig.parent().unwrap_or(Path::new(""));
    let rig = SpineRig::from_text(built.skeleton(), built.atlas(), folder)?
        .within(&inputs.fence.renewed())?;
    Ok((Candidate::Spine(rig), built.warnings().to_vec()))
}

/// The spec pair that a path stands for: `rig.json` or `hero.rig.json` with its `motion.json` or `hero.motion.json`,
/// or a folder that holds such a pair and no `skeleton.json`. A `manifest.json` beside them is taken too.
pub fn specs_at(path: &Path) -> Option<Inputs> {
    let rig = if path.is_dir() && !path.join("skeleton.json").exists() {
        path.join("rig.json")
    } else {
        path.into()
    };
    let motion = motion_for(&rig).or_else(|| {
        // A rig spec without its motion is refused for that, and not as a bad skeleton.
        let wanted = sibling(&rig, "motion.json")?;
        String::from_utf8_lossy(&read_bytes(&rig).ok()?)
            .contains("rigc-rig/")
            .then_some(wanted)
    })?;
    Some(Inputs {
        manifest: sibling(&rig, "manifest.json").filter(|path| path.is_file()),
        ..Inputs::new(rig, motion)
    })
}

/// Reads a build folder, an export, a model, or the spec pair that [`specs_at`] finds.
fn read_candidate(path: &Path, fence: &Fence) -> Result<Candidate, FarmError> {
    match specs_within(path, fence)? {
        Some(inputs) => Ok(compile_specs(&inputs)?.0),
        None => Ok(Candidate::read_within(path, fence)?),
    }
}

/// As [`specs_at`], for a path that the fence admits.
pub(crate) fn specs_within(path: &Path, fence: &Fence) -> Result<Option<Inputs>, FileError> {
    fence.admit(path)?;
    Ok(specs_at(path).map(|inputs| Inputs {
        fence: fence.clone(),
        ..inputs
    }))
}

pub(crate) fn motion_for(rig: &Path) -> Option<PathBuf> {
    sibling(rig, "motion.json").filter(|path| path.is_file())
}

fn sibling(rig: &Path, ending: &str) -> Option<PathBuf> {
    let stem = rig.file_name()?.to_str()?.strip_suffix("rig.json")?;
    Some(rig.with_file_name(format!("{stem}{ending}")))
}

/// A path as reports spell it, which is the same on every system.
pub(crate) fn slashed(path: &Path) -> String {
    path.to_string_lossy()
        .replace(std::path::MAIN_SEPARATOR, "/")
}

/// A rig that has been found, and not yet read.
#[derive(Clone, Debug)]
pub(crate) struct Subject {
    pub path: PathBuf,
    /// Its atlas, if the listing of its folder left no doubt.
    pub atlas: Option<Arc<Path>>,
    /// Whether it goes by the name of its folder, as a build does.
    pub is_whole_folder: bool,
}

impl Subject {
    pub fn new(mut path: PathBuf) -> Self {
        path.shrink_to_fit();
        Self {
            path,
            atlas: None,
            is_whole_folder: false,
        }
    }

    pub fn shown(&self) -> &Path {
        self.path
            .parent()
            .filter(|_| self.is_whole_folder)
            .unwrap_or(&self.path)
    }

    /// Reads it, and completes the options with the atlas that was found for it.
    pub fn read(&self, options: &Options) -> Result<(Candidate, Options), FarmError> {
        self.read_within(options, &Fence::default())
    }

    /// As [`Self::read`], for a candidate that nobody has vetted.
    pub fn read_within(
        &self,
        options: &Options,
        fence: &Fence,
    ) -> Result<(Candidate, Options), FarmError> {
        let candidate = read_candidate(&self.path, &fence.renewed())?;
        let is_export = matches!(&candidate, Candidate::Spine(rig) if rig.path() == self.path);
        let found = self
            .atlas
            .as_deref()
            .filter(|_| is_export)
            .map(Path::to_owned);
        Ok((
            candidate,
            Options {
                atlas: options.atlas.clone().or(found),
                ..options.clone()
            },
        ))
    }

    /// Every file that it could be drawn from. `atlas` is one that it is told to use.
    pub fn input_files(&self, atlas: Option<&Path>, fence: &Fence) -> Vec<PathBuf> {
        match specs_within(&self.path, fence) {
            Ok(Some(inputs)) => {
                let with_atlas =
                    atlas.map(|atlas| rigfarm_open::input_files(&self.path, Some(atlas), fence));
                [
                    rigfarm_rig::input_files(&inputs),
                    with_atlas.unwrap_or_default(),
                ]
                .concat()
            }
            Ok(None) => {
                rigfarm_open::input_files(&self.path, atlas.or(self.atlas.as_deref()), fence)
            }
            Err(_) => Vec::new(),
        }
    }
}

/// Rigs that may each bring new pages before the cache starts afresh.
const NEWCOMERS: usize = 64;

/// Pages by hash. Shared ones are decoded once, and those that every rig has its own of do not pile up.
#[derive(Default)]
pub(crate) struct SharedPages(Mutex<Generation>);

#[derive(Default)]
struct Generation {
    cache: PageCache,
    seen: HashSet<[u8; 32]>,
    newcomers: usize,
}

impl SharedPages {
    pub fn open(&self, candidate: &Candidate, options: &Options) -> Result<Opened, FarmError> {
        let lock = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let cache = lock().cache.clone();
        let opened = candidate.open(options, &cache)?;
        let mut generation = lock();
        let known = generation.seen.len();
        generation
            .seen
            .extend(page_files(&opened).iter().map(|file| file.hash));
        generation.newcomers += usize::from(generation.seen.len() > known);
        if generation.newcomers > NEWCOMERS {
            *generation = Generation::default();
        }
        Ok(opened)
    }
}

/// A Spine rig's page images, which come after its skeleton and its atlas.
pub(crate) fn page_files(opened: &Opened) -> &[rigfarm_open::InputFile] {
    opened.files.get(2..).unwrap_or_default()
}
