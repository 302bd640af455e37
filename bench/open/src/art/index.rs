//! The atlases and images of a project, each listed or read only when some skeleton needs it.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rigfarm_files::{Fence, fold_name, work};

use super::name_match::NameMatch;
use super::source::Source;
use crate::classify::{FileKind, classify};
use crate::error::OpenError;
use crate::names::{Stem, entries};
use crate::root::Root;
use crate::walk::{Met, Walk};

/// Files and folders that are looked at in a project that reaches above what was named: about a second's work.
const MOST_ENTRIES: usize = 300_000;
/// Atlases, and folders' listings, that are remembered at a time, so that memory stays flat over any number of rigs.
const REMEMBERED: usize = 512;

/// A folder's atlases, and the rigs that lie beside them.
#[derive(Debug, Default)]
pub(super) struct AtlasFolder {
    pub path: PathBuf,
    pub atlases: Vec<PathBuf>,
    /// The files that may be rigs. Telling opens each, so it is put off until someone asks.
    suspects: Vec<PathBuf>,
    rigs: OnceLock<Vec<String>>,
    /// For each atlas, whether it is named after one of those.
    claims: Vec<OnceLock<bool>>,
    fence: Fence,
}

impl AtlasFolder {
    fn new(path: &Path, files: &[PathBuf], fence: &Fence) -> Self {
        let atlases: Vec<PathBuf> = files
            .iter()
            .filter(|file| Stem::of_atlas(file).is_some())
            .cloned()
            .collect();
        let suspects = files
            .iter()
            .filter(|file| !atlases.is_empty() && Stem::of_rig(file).is_some());
        Self {
            path: path.to_owned(),
            suspects: suspects.cloned().collect(),
            claims: vec![OnceLock::new(); atlases.len()],
            atlases,
            rigs: OnceLock::new(),
            fence: fence.clone(),
        }
    }

    /// The folded stem of each rig, sorted.
    pub fn rigs(&self) -> &[String] {
        self.rigs.get_or_init(|| {
            let rigs = self.suspects.iter();
            let rigs = rigs.filter(|file| classify(file, &self.fence) == FileKind::Rig);
            let mut stems = Vec::from_iter(rigs.filter_map(|rig| Some(Stem::of_rig(rig)?.text)));
            stems.sort();
            stems
        })
    }

    /// Whether one of its atlases, by index, is named after any of its rigs. Each of thousands of rigs may ask.
    pub fn is_claimed(&self, atlas: usize) -> bool {
        let claims = |rig: &String| NameMatch::of(&self.atlases[atlas], rig).is_related();
        *self.claims[atlas].get_or_init(|| self.rigs().iter().any(claims))
    }
}

#[derive(Debug, Default)]
pub(crate) struct ArtIndex {
    pub root: Root,
    walk: Walk,
    listings: Mutex<HashMap<PathBuf, Arc<AtlasFolder>>>,
    sources: Mutex<HashMap<PathBuf, Arc<Source>>>,
    folders: OnceLock<Vec<AtlasFolder>>,
    /// By folded stem.
    images: OnceLock<HashMap<String, Vec<PathBuf>>>,
}

impl ArtIndex {
    pub fn new(root: Root, walk: Walk) -> Self {
        Self {
            root,
            walk,
            ..Self::default()
        }
    }

    pub(super) fn folder(&self, path: &Path) -> Arc<AtlasFolder> {
        let mut listings = self.listings.lock().unwrap_or_else(PoisonError::into_inner);
        if listings.len() >= REMEMBERED {
            listings.clear();
        }
        let list = || Arc::new(AtlasFolder::new(path, &entries(path), &self.walk.fence));
        Arc::clone(listings.entry(path.to_owned()).or_insert_with(list))
    }

    /// Every folder that has atlases to lend. Candidates that nobody has vetted lend none to each other.
    pub(super) fn folders(&self) -> &[AtlasFolder] {
        self.folders.get_or_init(|| {
            let fence = &self.walk.fence;
            let mut folders = Vec::new();
            self.each_folder(&mut |path, files| {
                let folder = AtlasFolder::new(path, files, fence);
                let lends =
                    fence.is_open() || (folder.rigs().is_empty() && fence.admit(path).is_ok());
                if lends && !folder.atlases.is_empty() {
                    folders.push(folder);
                }
            });
            folders
        })
    }

    /// The folders from which a region's name leads to an image, as `gold/hat` leads to `gold/hat.png`.
    pub(super) fn folders_with_image(&self, region: &str) -> Vec<PathBuf> {
        let images = self.images.get_or_init(|| {
            let mut images = HashMap::<String, Vec<PathBuf>>::new();
            self.each_folder(&mut |folder, files| {
                for stem in files.iter().filter_map(|file| Stem::of_image(file)) {
                    images.entry(stem.text).or_default().push(folder.to_owned());
                }
            });
            images
        });
        let mut parts = region.rsplit(['/', '\\']);
        let name = fold_name(parts.next().unwrap_or_default());
        let depth = parts.count();
        let folders = images.get(&name).into_iter().flatten();
        let tops = folders.filter_map(|folder| folder.ancestors().nth(depth));
        tops.filter(|top| top.starts_with(&self.root.path))
            .map(Path::to_owned)
            .collect()
    }

    /// Reads an atlas. The candidate is charged for it even if it is remembered, so that its limits fall the same way
    /// in every run.
    pub(super) fn source(&self, path: &Path, fence: &Fence) -> Result<Arc<Source>, OpenError> {
        fence.spend(work::FILES, 1)?;
        let remembered = || self.sources.lock().unwrap_or_else(PoisonError::into_inner);
        let known = remembered().get(path).cloned();
        let source = match known {
            Some(source) => source,
            None => Arc::new(Source::read(path, &fence.renewed())?),
        };
        fence.spend(work::BYTES, source.bytes() as u64)?;
        let mut sources = remembered();
        if sources.len() >= REMEMBERED {
            sources.clear();
        }
        sources.insert(path.to_owned(), Arc::clone(&source));
        Ok(source)
    }

    pub(crate) fn each_folder(&self, visit: &mut dyn FnMut(&Path, &[PathBuf])) {
        let budget = if self.root.reaches_above() {
            MOST_ENTRIES
        } else {
            usize::MAX
        };
        // A project that cannot be listed has no art to offer.
        _ = self.walk.under(&self.root.path, budget, &mut |met| {
            if let Met::Folder(folder, files) = met {
                visit(folder, files);
            }
        });
    }
}
