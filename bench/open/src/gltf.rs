//! A glTF model with its buffers and images, the body that its clips play on, and the clips that others lend it.

use std::path::{Path, PathBuf};

use rigfarm_files::Fence;
use rigfarm_gltf::{Model, Step, Take};
use rigfarm_runtime::{Playlist, RuntimeError, split_names};
use rigfarm_shot::by_name_or_index;
use rigfarm_spine::Warning;

use crate::error::OpenError;
use crate::file::{InputFile, Role};
use crate::names::has_model_name;
use crate::opened::Opened;
use crate::options::Options;
use crate::walk::{Met, Walk};

/// One glTF file that has been read.
#[derive(Clone, Debug)]
pub struct ModelFile {
    /// What it holds.
    pub model: Model,
    /// Where it is, and its hash.
    pub file: InputFile,
}

/// A glTF file as a rig.
#[derive(Clone, Debug)]
pub struct ModelRig {
    /// The file that it goes by.
    pub own: ModelFile,
    /// The file whose meshes play its clips, if that is another.
    pub body: Option<ModelFile>,
    /// The scene that the settings choose, as they name it.
    pub scene: Option<String>,
    model: Model,
    /// What is doubtful in the choice of a body.
    doubt: Option<String>,
}

impl ModelFile {
    /// Reads a model whose other files lie beside `path`.
    pub fn parse(bytes: &[u8], path: &Path, fence: &Fence) -> Result<Self, OpenError> {
        Ok(Self {
            model: Model::parse_within(bytes, path, fence)?,
            file: InputFile::new(path, Role::Rig, bytes),
        })
    }

    pub(crate) fn read(path: &Path, fence: &Fence) -> Result<Self, OpenError> {
        Self::parse(&fence.read_bytes(path)?, path, fence)
    }

    /// It, and then its buffers and images.
    fn files(&self, role: Role) -> Result<Vec<InputFile>, OpenError> {
        let fence = self.model.fence().renewed();
        let mut files = vec![InputFile {
            role,
            ..self.file.clone()
        }];
        for path in self.model.external_files() {
            files.push(InputFile::new(&path, Role::Art, &fence.read_bytes(&path)?));
        }
        Ok(files)
    }
}

impl From<ModelFile> for ModelRig {
    fn from(own: ModelFile) -> Self {
        Self {
            model: own.model.clone(),
            own,
            body: None,
            scene: None,
            doubt: None,
        }
    }
}

impl ModelRig {
    /// What is drawn: its own model, or its body with its animations.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Its animations, on another file's meshes.
    pub fn on_body(self, body: ModelFile) -> Result<Self, OpenError> {
        require_joints(&body.model, &self.own.model)?;
        let unanimated = body.model.with_animations(Vec::new());
        Ok(Self {
            model: unanimated.with_clips(std::slice::from_ref(&self.own.model)),
            body: Some(body),
            ..self
        })
    }

    pub(crate) fn with_doubt(self, doubt: Option<String>) -> Self {
        Self { doubt, ..self }
    }

    /// It, in a scene that is named or numbered.
    pub fn in_scene(self, scene: Option<String>) -> Result<Self, OpenError> {
        Ok(Self {
            model: self.staged(scene.as_deref())?,
            scene,
            ..self
        })
    }

    /// Its model in the scene, with the clips and the takes, that `options` ask for. No image is read.
    pub fn arranged(&self, options: &Options) -> Result<Model, OpenError> {
        self.arrange(options).map(|(model, _)| model)
    }

    /// The index of the animation that a user means, among those that an [arranged](Self::arranged) model plays.
    pub fn choose_animation(&self, model: &Model, wanted: &str) -> Result<usize, OpenError> {
        let playable = model.playable();
        let names = playable.iter().map(|one| one.name.as_str());
        by_name_or_index(wanted, names.clone())
            .ok_or_else(|| self.refusal(RuntimeError::unknown("animation", wanted, names)))
    }

    /// Decodes the textures, and makes it ready to draw.
    pub(crate) fn open(&self, options: &Options) -> Result<Opened, OpenError> {
        let (model, lenders) = self.arrange(options)?;
        let only = self.piece_names(&model, &options.slots)?;
        let hide = self.piece_names(&model, &options.hide)?;
        let dressed = model.dressed(&only, &hide)?;
        let mut files = self.own.files(Role::Rig)?;
        for other in self.body.iter().chain(&lenders) {
            files.extend(other.files(Role::Art)?);
        }
        let mut warnings = self.warnings(&model);
        warnings.extend(dressed.whole.scene().meshes.is_empty().then(|| Warning {
            code: "nothing-visible",
            message: "nothing is visible: the scene has no triangles".into(),
        }));
        Ok(Opened {
            shot: dressed.shot,
            whole: dressed.whole,
            hidden: dressed.hidden,
            path: self.own.file.path.clone(),
            skins: Vec::new(),
            files,
            warnings,
        })
    }

    /// What is probably a mistake in it, as `model` arranges it.
    pub(crate) fn warnings(&self, model: &Model) -> Vec<Warning> {
        let warning = |code, message: &str| Warning {
            code,
            message: message.to_owned(),
        };
        let mended = model
            .warnings()
            .iter()
            .map(|text| warning("gltf-mended", text));
        let doubt = self
            .doubt
            .iter()
            .map(|text| warning("several-bodies", text));
        let bare = model.is_bare().then(|| {
            let text = "it has no mesh, so its skeleton is drawn; name a body for it in rigfarm.toml, as body = \"PATH \
                        FROM THIS FILE\", or draw the body with --clips";
            warning("no-body", text)
        });
        mended.chain(doubt).chain(bare).collect()
    }

    /// Also gives the files that lent clips.
    fn arrange(&self, options: &Options) -> Result<(Model, Vec<ModelFile>), OpenError> {
        options.refuse_for_gltf(&self.own.file.path)?;
        let mut lenders = Vec::new();
        for path in &options.clips {
            lenders.extend(self.lenders_at(path)?);
        }
        let clips = Vec::from_iter(lenders.iter().map(|one| one.model.clone()));
        let mut model = self.staged(options.scene.as_deref())?.with_clips(&clips);
        if options.playlist.play.is_some() || !options.playlist.overlays.is_empty() {
            let takes = takes(&options.playlist, &model).map_err(|error| self.refusal(error))?;
            model = model.with_takes(takes);
        }
        Ok((model, lenders))
    }

    fn staged(&self, scene: Option<&str>) -> Result<Model, OpenError> {
        let Some(wanted) = scene else {
            return Ok(self.model.clone());
        };
        let scenes = self.model.scenes();
        let names = scenes.iter().map(String::as_str);
        let index = by_name_or_index(wanted, names.clone())
            .ok_or_else(|| self.refusal(RuntimeError::unknown("scene", wanted, names)))?;
        Ok(self.model.in_scene(index)?)
    }

    /// A file that was named, or those under a folder whose animations move this model.
    fn lenders_at(&self, path: &Path) -> Result<Vec<ModelFile>, OpenError> {
        let read = |path: &Path| ModelFile::read(path, &Fence::default());
        if !path.is_dir() {
            let lender = read(path)?;
            require_joints(&self.model, &lender.model)?;
            return Ok(vec![lender]);
        }
        let own = self.own.file.path.canonicalize().ok();
        let mut lenders = Vec::new();
        for file in models_under(path)? {
            if file.canonicalize().ok() != own {
                lenders.push(read(&file)?);
            }
        }
        lenders.retain(|lender| self.model.can_play(&lender.model));
        if lenders.is_empty() {
            return Err(no_clips(&self.model, path));
        }
        Ok(lenders)
    }

    fn piece_names(&self, model: &Model, lists: &[String]) -> Result<Vec<String>, OpenError> {
        let known = model.piece_names();
        let find = |name: &str| match known.contains(&name) {
            true => Ok(name.to_owned()),
            false => Err(RuntimeError::unknown(
                "node or mesh",
                name,
                known.iter().copied(),
            )),
        };
        let lists = lists.iter().map(|list| split_names(list, ',', find));
        let lists = lists.collect::<Result<Vec<_>, _>>();
        Ok(lists.map_err(|error| self.refusal(error))?.concat())
    }

    fn refusal(&self, error: RuntimeError) -> OpenError {
        OpenError::Runtime(self.own.file.path.clone(), error)
    }
}

fn require_joints(body: &Model, clips: &Model) -> Result<(), OpenError> {
    match body.can_play(clips) {
        true => Ok(()),
        false => Err(no_clips(body, clips.path())),
    }
}

fn no_clips(body: &Model, clips: &Path) -> OpenError {
    OpenError::NoClips {
        clips: clips.to_owned(),
        body: body.path().to_owned(),
    }
}

fn models_under(folder: &Path) -> Result<Vec<PathBuf>, OpenError> {
    let mut models = Vec::new();
    Walk::default().under(folder, usize::MAX, &mut |met| {
        if let Met::Folder(_, files) = met {
            models.extend(files.iter().filter(|file| has_model_name(file)).cloned());
        }
    })?;
    Ok(models)
}

fn takes(playlist: &Playlist, model: &Model) -> Result<Vec<Take>, RuntimeError> {
    let animations = model.animations().iter();
    let timed = Vec::from_iter(animations.map(|one| (one.name.as_str(), one.duration())));
    let steps = |cues: Vec<(rigfarm_runtime::Cue, f64)>| {
        let mut start = 0.0;
        let step = |(cue, delay): (rigfarm_runtime::Cue, f64)| {
            start += delay;
            Step {
                animation: cue.animation.map(|id| id.0),
                start,
                fade: cue.fade,
                looping: cue.looping,
                weight: cue.weight,
                additive: cue.additive,
            }
        };
        cues.into_iter().map(step).collect()
    };
    let take = |take: rigfarm_runtime::Take| Take {
        name: take.name,
        duration: take.duration,
        tracks: take.tracks.into_iter().map(steps).collect(),
    };
    Ok(playlist.takes_from(&timed)?.into_iter().map(take).collect())
}
