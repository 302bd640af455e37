//! From a rig in a folder to the files that a baseline would keep of it.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use rigfarm_files::{Fence, read_bytes};
use rigfarm_open::{Art, Candidate, ModelFile, ModelRig, ShownArt, SpineRig, atlas_text, slashed};

use super::store::{FileName, Store};
use super::version::{StoredArt, StoredModel, Version};
use crate::error::FarmError;

/// Pages whose hashes are remembered at a time. Those that rigs share come up again long before that many others do.
const REMEMBERED: usize = 4096;

/// The stored names of pages, so that one which many rigs share is hashed once.
#[derive(Default)]
pub(crate) struct PageNames(Mutex<HashMap<PathBuf, FileName>>);

impl PageNames {
    fn of(&self, path: &Path) -> Result<FileName, FarmError> {
        let known = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(&name) = known().get(path) {
            return Ok(name);
        }
        let name = FileName::plain(&read_bytes(path)?);
        let mut known = known();
        if known.len() >= REMEMBERED {
            known.clear();
        }
        known.insert(path.to_owned(), name);
        Ok(name)
    }
}

enum Source {
    Bytes(Vec<u8>),
    File(PathBuf),
}

/// Where the content of each of a version's files can be had.
#[derive(Default)]
pub(crate) struct Sources(BTreeMap<FileName, Source>);

/// A rig's present state.
pub(crate) struct Capture {
    pub version: Version,
    pub sources: Sources,
    pub art: ShownArt,
}

/// `skins` are those that will be drawn; `None` is the default skin alone.
pub(crate) fn capture(
    candidate: &Candidate,
    pma: Option<bool>,
    skins: &[Option<String>],
    names: &PageNames,
) -> Result<Capture, FarmError> {
    let mut sources = Sources::default();
    let (version, art) = match candidate {
        Candidate::Spine(rig) => {
            let art = ShownArt::find(rig, skins)?;
            (sources.take_spine(rig, &art, pma, names)?, art)
        }
        Candidate::Gltf(rig) => (sources.take_gltf(rig)?, ShownArt::default()),
    };
    Ok(Capture {
        version,
        sources,
        art,
    })
}

impl Sources {
    /// Stores each of the version's files that is absent or damaged.
    pub fn keep(&self, version: &Version, store: &Store) -> Result<(), FarmError> {
        let needed = version.files();
        for (&name, source) in &self.0 {
            if !needed.contains(&name) || store.verify(name).is_ok() {
                continue;
            }
            match source {
                Source::Bytes(content) => store.write(name, content)?,
                Source::File(path) => {
                    let content = read_bytes(path)?;
                    if !name.names(&content) {
                        return Err(FarmError::Request(format!(
                            "{} changed while it was being accepted; run the command again",
                            path.display()
                        )));
                    }
                    store.write(name, &content)?;
                }
            }
        }
        Ok(())
    }

    fn take_file(&mut self, path: &Path) -> Result<FileName, FarmError> {
        let name = FileName::packed(&read_bytes(path)?);
        self.0.insert(name, Source::File(path.to_owned()));
        Ok(name)
    }

    fn take_bytes(&mut self, bytes: Vec<u8>) -> FileName {
        let name = FileName::packed(&bytes);
        self.0.insert(name, Source::Bytes(bytes));
        name
    }

    fn take_gltf(&mut self, rig: &ModelRig) -> Result<Version, FarmError> {
        let StoredModel { model, files } = self.take_model(&rig.own)?;
        let body = rig.body.as_ref().map(|body| self.take_model(body));
        let name = rig.own.file.path.file_name().filter(|_| body.is_some());
        Ok(Version::Gltf {
            model,
            files,
            body: body.transpose()?,
            name: name.map(|name| name.to_string_lossy().into_owned()),
            scene: rig.scene.clone(),
        })
    }

    fn take_model(
        &mut self,
        ModelFile { model, file }: &ModelFile,
    ) -> Result<StoredModel, FarmError> {
        let folder = file.path.parent().unwrap_or(Path::new(""));
        let mut files = BTreeMap::new();
        for path in model.external_files() {
            let way = slashed(path.strip_prefix(folder).unwrap_or(&path));
            files.insert(way, self.take_file(&path)?);
        }
        let model = self.take_file(&file.path)?;
        Ok(StoredModel { model, files })
    }

    fn take_spine(
        &mut self,
        rig: &SpineRig,
        art: &ShownArt,
        pma: Option<bool>,
        names: &PageNames,
    ) -> Result<Version, FarmError> {
        let mut art_by_skin = BTreeMap::new();
        for (skin, own) in &art.by_skin {
            art_by_skin.insert(skin.clone(), self.take_art(own, names)?);
        }
        Ok(Version::Spine {
            skeleton: self.take_bytes(rig.bytes().to_owned()),
            art: self.take_art(&art.whole, names)?,
            art_by_skin,
            pma,
        })
    }

    fn take_art(&mut self, art: &Art, names: &PageNames) -> Result<StoredArt, FarmError> {
        let mut atlas = art.atlas.clone();
        let mut pages = Vec::new();
        for page in &mut atlas.pages {
            let path = art.page_path(page, &Fence::default())?;
            let name = names.of(&path)?;
            self.0.insert(name, Source::File(path));
            page.name = name.to_string();
            pages.push(name);
        }
        Ok(StoredArt {
            atlas: self.take_bytes(atlas_text(&atlas).into_bytes()),
            pages,
        })
    }
}
