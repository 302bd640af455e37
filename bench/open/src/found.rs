//! A rig that has been found and not yet read, with what its project says of it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_files::{Fence, FileError};
use rigfarm_gltf::Model;
use rigfarm_rig::Inputs;

use crate::art::{Art, ArtIndex};
use crate::bodies::BodyIndex;
use crate::candidate::Candidate;
use crate::error::{OpenError, quoted};
use crate::find::Finder;
use crate::gltf::{ModelFile, ModelRig};
use crate::names::{file_name, has_model_name, slashed};
use crate::options::Options;
use crate::precedents::Precedents;
use crate::settings::{Settings, SettingsFile};
use crate::specs::specs_at;

/// What the rigs of one project share.
#[derive(Debug)]
pub(crate) struct Surroundings {
    pub art: Arc<ArtIndex>,
    bodies: BodyIndex,
    /// The settings, or the file and why it is refused.
    settings: Result<SettingsFile, (PathBuf, String)>,
    fence: Fence,
    precedents: Precedents,
}

impl Surroundings {
    pub fn new(
        art: ArtIndex,
        settings: Option<(PathBuf, Result<SettingsFile, String>)>,
        finder: &Finder,
    ) -> Self {
        let settings = match settings {
            Some((path, read)) => read.map_err(|problem| (path, problem)),
            None => Ok(SettingsFile::default()),
        };
        Self {
            art: Arc::new(art),
            bodies: BodyIndex::default(),
            settings,
            fence: finder.fence.clone(),
            precedents: finder.precedents.clone(),
        }
    }

    pub fn settings(&self) -> Result<&SettingsFile, OpenError> {
        self.settings
            .as_ref()
            .map_err(|(path, problem)| OpenError::Settings(path.clone(), problem.clone()))
    }
}

/// A rig that has been found, and not yet read.
#[derive(Clone, Debug)]
pub struct FoundRig {
    /// Its export, model or rig spec.
    pub path: PathBuf,
    /// Whether it goes by the name of its folder, as a build does.
    pub(crate) is_whole_folder: bool,
    surroundings: Arc<Surroundings>,
}

impl FoundRig {
    pub(crate) fn new(mut path: PathBuf, surroundings: Arc<Surroundings>) -> Self {
        path.shrink_to_fit();
        Self {
            path,
            is_whole_folder: false,
            surroundings,
        }
    }

    /// Another file of the same folder.
    pub fn beside(&self, path: &Path) -> Self {
        Self::new(path.to_owned(), Arc::clone(&self.surroundings))
    }

    /// The path that a user would name it by: a build's folder, or else its file.
    pub fn shown(&self) -> &Path {
        self.path
            .parent()
            .filter(|_| self.is_whole_folder)
            .unwrap_or(&self.path)
    }

    /// What patterns in the settings are held against: its path from the top of the project.
    pub fn name_in_project(&self) -> String {
        slashed(&self.surroundings.art.root.way_to(&self.path))
    }

    /// Whether the settings leave it out of a run over its folder.
    pub fn is_excluded(&self) -> bool {
        self.surroundings
            .settings
            .as_ref()
            .is_ok_and(|settings| settings.excludes(&self.name_in_project()))
    }

    /// What the settings say of it.
    pub fn settings(&self) -> Result<Settings, OpenError> {
        Ok(self
            .surroundings
            .settings()?
            .for_rig(&self.name_in_project()))
    }

    /// Its specs, if it is a rig spec.
    pub fn specs(&self) -> Result<Option<Inputs>, FileError> {
        let fence = self.surroundings.fence.renewed();
        fence.admit(&self.path)?;
        Ok(specs_at(&self.path).map(|inputs| Inputs { fence, ..inputs }))
    }

    /// Reads it as the settings ask, and gives a file of clips its body. Specs are compiled and gated in memory.
    pub fn read(&self) -> Result<Candidate, OpenError> {
        let settings = self.settings()?;
        Ok(match self.read_as_it_is()? {
            Candidate::Spine(rig) => {
                Candidate::Spine(rig.with_settings(self.atlases_of(&settings), settings.pma))
            }
            Candidate::Gltf(rig) => {
                let rig = self.embodied(*rig, &settings)?;
                rig.in_scene(settings.scene)?.into()
            }
        })
    }

    /// On the body that the settings name; or, if it has only clips, on the nearest that has their joints.
    fn embodied(&self, rig: ModelRig, settings: &Settings) -> Result<ModelRig, OpenError> {
        let Surroundings {
            art, bodies, fence, ..
        } = &*self.surroundings;
        let own = &rig.own.model;
        let choices = match &settings.body {
            Some(_) if own.animations().is_empty() => Vec::new(),
            Some(body) => vec![self.path.with_file_name(body)],
            // Candidates that nobody has vetted lend nothing to each other.
            None if own.is_clips_only() && fence.is_open() => bodies.nearest(own, art),
            None => Vec::new(),
        };
        let is_other = |body: &&PathBuf| body.canonicalize().ok() != self.path.canonicalize().ok();
        let Some(body) = choices.first().filter(is_other) else {
            return Ok(rig);
        };
        let doubt = (choices.len() > 1).then(|| {
            let names = Vec::from_iter(choices.iter().map(|path| file_name(path)));
            format!(
                "its clips suit each of {}, and play on the first; choose in rigfarm.toml, as body = \"PATH FROM \
                 THIS FILE\"",
                quoted(&names)
            )
        });
        let body = ModelFile::read(body, own.fence())?;
        Ok(rig.on_body(body)?.with_doubt(doubt))
    }

    fn read_as_it_is(&self) -> Result<Candidate, OpenError> {
        if let Some(inputs) = self.specs()? {
            return Candidate::compile(&inputs);
        }
        if self.path.is_dir() {
            self.path
                .read_dir()
                .map_err(|error| FileError::Unreadable(self.path.clone(), error))?;
            return Err(OpenError::NoRig(self.path.clone()));
        }
        Candidate::read_file(
            &self.path,
            &self.surroundings.fence.renewed(),
            &self.surroundings.art,
            &self.surroundings.precedents,
        )
    }

    /// Dresses it in the first skin that the settings list, if `options` name none.
    pub fn complete(&self, options: &Options, candidate: &Candidate) -> Result<Options, OpenError> {
        let listed = self.listed_skins(candidate)?.into_iter().next();
        let skin = options
            .skin
            .clone()
            .or(listed.filter(|skin| skin != "default"));
        Ok(Options {
            skin,
            ..options.clone()
        })
    }

    /// The skins that the settings list and it has. A list for all rigs may name others.
    pub fn listed_skins(&self, candidate: &Candidate) -> Result<Vec<String>, OpenError> {
        let mut skins = self.settings()?.skins.unwrap_or_default();
        skins.retain(|skin| candidate.has_skin(skin));
        Ok(skins)
    }

    /// The atlases that the settings give it.
    pub(crate) fn atlases_of(&self, settings: &Settings) -> Vec<PathBuf> {
        settings
            .atlases
            .iter()
            .map(|atlas| self.path.with_file_name(atlas))
            .collect()
    }

    /// Every file that it could be drawn from in any skin, found without decoding an image. A file that cannot be read
    /// names no other.
    pub fn input_files(&self, options: &Options) -> Vec<PathBuf> {
        let fence = self.surroundings.fence.renewed();
        let is_given_atlases =
            !options.atlases.is_empty() || self.settings().is_ok_and(|own| !own.atlases.is_empty());
        let mut files = match self.specs() {
            Ok(Some(inputs)) if !is_given_atlases => return rigfarm_rig::input_files(&inputs),
            Ok(Some(inputs)) => rigfarm_rig::input_files(&inputs),
            Ok(None) => vec![self.path.clone()],
            Err(_) => return Vec::new(),
        };
        if has_model_name(&self.path) {
            let bytes = fence.read_bytes(&self.path).unwrap_or_default();
            files.extend(Model::files_named(&bytes, &self.path).unwrap_or_default());
            if let Some(body) = self.body() {
                files.extend(body.model.external_files());
                files.push(body.file.path);
            }
            return files;
        }
        for art in self.arts(options) {
            files.extend(
                art.atlas
                    .pages
                    .iter()
                    .filter_map(|page| art.page_path(page, &fence).ok()),
            );
            files.extend(art.files.iter().map(|file| file.path.clone()));
        }
        files
    }

    fn body(&self) -> Option<ModelFile> {
        match self.read().ok()? {
            Candidate::Gltf(rig) => rig.body,
            Candidate::Spine(_) => None,
        }
    }

    /// The atlases that it is drawn from in any skin.
    pub(crate) fn atlas_files(&self, options: &Options) -> Vec<PathBuf> {
        if has_model_name(&self.path) || !matches!(self.specs(), Ok(None)) {
            return options.atlases.clone();
        }
        let files = self
            .arts(options)
            .into_iter()
            .flat_map(|art| art.files.clone());
        files.map(|file| file.path).collect()
    }

    fn arts(&self, options: &Options) -> Vec<Arc<Art>> {
        let Ok(Candidate::Spine(rig)) = self.read() else {
            return Vec::new();
        };
        rig.art_by_skin(options)
            .into_iter()
            .filter_map(|(_, art)| art.ok())
            .collect()
    }
}
