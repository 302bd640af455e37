//! Finding the body that a file of clips belongs to.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use rigfarm_files::read_bytes;
use rigfarm_gltf::{Model, Outline};

use crate::art::ArtIndex;
use crate::names::{folder_of, has_model_name, rig_stem};

/// The share of the clips' joints that a body must have. A distant body that has nearly all beats a near one that
/// lacks the fingers, say.
const SHARES: [f64; 2] = [0.9, 0.5];

/// A project's models, each read only when some clips have found no nearer body.
#[derive(Debug, Default)]
pub(crate) struct BodyIndex {
    models: OnceLock<Vec<PathBuf>>,
    /// `None` for a file that has no mesh, or cannot be read: its own row says so.
    outlines: Mutex<HashMap<PathBuf, Option<Arc<Outline>>>>,
}

impl BodyIndex {
    /// The nearest bodies that have the joints of `clips`. There are several only if nothing tells them apart.
    pub fn nearest(&self, clips: &Model, project: &ArtIndex) -> Vec<PathBuf> {
        let mut rings = BTreeMap::<usize, Vec<&PathBuf>>::new();
        let own = project.root.way_to(clips.path());
        for path in self.models(project) {
            let way = path.strip_prefix(&project.root.path).unwrap_or(path);
            let ring = rings.entry(steps_between(folder_of(&own), folder_of(way)));
            ring.or_default().push(path);
        }
        let suited = |least: f64, ring: &[&PathBuf]| {
            let rated = ring.iter().filter_map(|&path| {
                let share = self.outline(path)?.share_of(clips);
                let rating = (share, shared_start(path, clips.path()));
                (share >= least).then(|| (rating, path.clone()))
            });
            best(rated.collect())
        };
        let mut tries = SHARES
            .into_iter()
            .flat_map(|least| rings.values().map(move |ring| (least, ring)));
        let found = tries.find_map(|(least, ring)| suited(least, ring));
        found.unwrap_or_default()
    }

    fn models(&self, project: &ArtIndex) -> &[PathBuf] {
        self.models.get_or_init(|| {
            let mut models = Vec::new();
            project.each_folder(&mut |_, files| {
                models.extend(files.iter().filter(|file| has_model_name(file)).cloned());
            });
            models
        })
    }

    fn outline(&self, path: &Path) -> Option<Arc<Outline>> {
        let read = || {
            let outline = Outline::of_body(&read_bytes(path).ok()?, path);
            outline.ok().flatten().map(Arc::new)
        };
        let mut known = self.outlines.lock().unwrap_or_else(PoisonError::into_inner);
        known.entry(path.to_owned()).or_insert_with(read).clone()
    }
}

/// Those with the highest rating; `None` if there is none.
fn best(rated: Vec<((f64, usize), PathBuf)>) -> Option<Vec<PathBuf>> {
    let ratings = rated.iter().map(|(rating, _)| *rating);
    let top = ratings.reduce(|a, b| if b > a { b } else { a })?;
    let chosen = rated.into_iter().filter(|(rating, _)| *rating == top);
    Some(chosen.map(|(_, path)| path).collect())
}

/// Folders up and then down, between two ways from the top.
fn steps_between(from: &Path, to: &Path) -> usize {
    let pairs = from.components().zip(to.components());
    let common = pairs.take_while(|(a, b)| a == b).count();
    from.components().count() + to.components().count() - 2 * common
}

/// The length of a body's name if the clips' name starts with it, as `hero@run` does with `hero`; else 0.
fn shared_start(body: &Path, clips: &Path) -> usize {
    let [body, clips] = [body, clips].map(|path| rig_stem(path).to_lowercase());
    if clips.starts_with(&body) {
        body.len()
    } else {
        0
    }
}
