//! The package's dicts of options, as the library's. `_native.pyi` has the same shapes.

use std::path::PathBuf;
use std::sync::Arc;

use pyo3::prelude::*;
use rigfarm::{Backend, Edits, Error, Fault, Measures, Playlist, Source, Thresholds};

use crate::job::{Inbox, is_forked};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Machine {
    backend: String,
    adapter: Option<String>,
    threads: Option<usize>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Look {
    atlas: Vec<PathBuf>,
    skin: Option<String>,
    slot: Vec<String>,
    hide: Vec<String>,
    play: Option<String>,
    mix: f64,
    overlay: Vec<String>,
    pma: Option<bool>,
    clips: Vec<PathBuf>,
    scene: Option<String>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Specs {
    rig: Option<PathBuf>,
    motion: Option<PathBuf>,
    rig_text: Option<String>,
    motion_text: Option<String>,
    manifest: Option<PathBuf>,
    images: Option<PathBuf>,
    atlas: Option<PathBuf>,
}

/// Where a rig is.
#[derive(FromPyObject)]
pub enum Place {
    Path(PathBuf),
    Specs(Specs),
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Holding {
    look: Look,
    machine: Machine,
    measures: String,
    fit: bool,
    play_as: Option<String>,
    fps: Option<f64>,
    allow: Vec<PathBuf>,
    config: Option<PathBuf>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Gate {
    max_drift: Option<f64>,
    max_unplaced: Option<usize>,
    max_disagreements: Option<usize>,
    max_overdraw: Option<f64>,
    max_tile_ratio: Option<f64>,
    /// In percent, as on the command line.
    max_unexplained: Option<f64>,
    max_mae: Option<f64>,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Fitting {
    animation: Vec<String>,
    bone: Vec<String>,
    only: Vec<String>,
    tolerance: Option<f64>,
    /// Whether the caller keeps what is written, so that the best so far is worth writing after a Ctrl-C.
    pub is_kept: bool,
}

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Drawing {
    look: Look,
    animation: Vec<String>,
    fps: Option<f64>,
    size: Option<u32>,
    viewport: Option<[f64; 4]>,
    viewport_from: Option<PathBuf>,
    view: Vec<String>,
    background: Option<String>,
    supersample: u32,
    warm_up: Option<String>,
}

/// The value that a word stands for.
fn choose<T: Copy>(argument: &str, word: &str, choices: &[(&str, T)]) -> Result<T, Error> {
    let chosen = choices.iter().find(|(name, _)| *name == word);
    chosen.map(|&(_, value)| value).ok_or_else(|| {
        let names = Vec::from_iter(choices.iter().map(|(name, _)| *name)).join(", ");
        Error::usage(format!("{argument} is {word:?}; it must be one of {names}"))
    })
}

impl Machine {
    pub fn open(self, inbox: &Arc<Inbox>) -> Result<rigfarm::Machine, Error> {
        let backends = [
            ("auto", Backend::Auto),
            ("cpu", Backend::Cpu),
            ("gpu", Backend::Gpu),
            ("oracle", Backend::Oracle),
        ];
        let backend = match choose("backend", &self.backend, &backends)? {
            Backend::Auto if is_forked() && self.adapter.is_none() => Backend::Cpu,
            Backend::Auto | Backend::Gpu if is_forked() => {
                let problem = "a graphics driver does not survive a fork, and this process was forked from one that had \
                    used rigfarm; start it with multiprocessing.get_context(\"spawn\"), or give backend=\"cpu\"";
                return Err(Error::new(Fault::Usage, "forked", problem));
            }
            backend => backend,
        };
        Ok(rigfarm::Machine {
            backend,
            adapter: self.adapter,
            threads: self.threads,
            listener: Some(inbox.clone()),
            ..Default::default()
        })
    }
}

impl From<Look> for rigfarm::Look {
    fn from(look: Look) -> Self {
        Self {
            atlases: look.atlas,
            skin: look.skin,
            slots: look.slot,
            hide: look.hide,
            playlist: Playlist {
                play: look.play,
                mix: look.mix,
                overlays: look.overlay,
            },
            pma: look.pma,
            clips: look.clips,
            scene: look.scene,
        }
    }
}

impl From<Place> for Source {
    fn from(place: Place) -> Self {
        match place {
            Place::Path(path) => Self::Path(path),
            Place::Specs(specs) => Self::Specs(rigfarm::Specs {
                rig: specs.rig.unwrap_or_default(),
                motion: specs.motion,
                rig_text: specs.rig_text,
                motion_text: specs.motion_text,
                manifest: specs.manifest,
                images: specs.images,
                atlas: specs.atlas,
            }),
        }
    }
}

impl Holding {
    pub fn options(self, inbox: &Arc<Inbox>) -> Result<rigfarm::ReferenceOptions, Error> {
        let quick = if self.fit {
            Measures::FittedMae
        } else {
            Measures::Mae
        };
        let measures = [("mae", quick), ("all", Measures::All)];
        Ok(rigfarm::ReferenceOptions {
            look: self.look.into(),
            measures: choose("measures", &self.measures, &measures)?,
            play_as: self.play_as,
            fps: self.fps,
            allow: self.allow,
            settings: self.config,
            machine: self.machine.open(inbox)?,
        })
    }
}

impl From<Gate> for Thresholds {
    fn from(gate: Gate) -> Self {
        let usual = Self::default();
        let share = gate.max_unexplained.map(|percent| percent / 100.0);
        Self {
            max_drift: gate.max_drift.unwrap_or(usual.max_drift),
            max_unplaced: gate.max_unplaced.unwrap_or(usual.max_unplaced),
            max_disagreements: gate.max_disagreements.unwrap_or(usual.max_disagreements),
            max_overdraw: gate.max_overdraw.unwrap_or(usual.max_overdraw),
            max_tile_ratio: gate.max_tile_ratio.unwrap_or(usual.max_tile_ratio),
            max_unexplained: share.unwrap_or(usual.max_unexplained),
            max_mae: gate.max_mae,
        }
    }
}

impl Fitting {
    pub fn options(self) -> Result<rigfarm::FitOptions, Error> {
        let kinds = ["setup", "keys", "attachments", "colours", "order"];
        for kind in &self.only {
            choose("only", kind, &kinds.map(|name| (name, ())))?;
        }
        let [setup, keys, attachments, colours, order] =
            kinds.map(|name| self.only.iter().any(|kind| kind == name));
        let edits = Edits {
            setup,
            keys,
            attachments,
            colours,
            order,
        };
        let usual = rigfarm::FitOptions::default();
        Ok(rigfarm::FitOptions {
            animations: self.animation,
            bones: self.bone,
            edits: Some(edits).filter(|_| !self.only.is_empty()),
            tolerance: self.tolerance.unwrap_or(usual.tolerance),
            ..usual
        })
    }
}

impl Drawing {
    pub fn options(self, machine: rigfarm::Machine) -> Result<rigfarm::RenderOptions, Error> {
        let viewport = match (self.viewport, self.viewport_from) {
            (None, None) => rigfarm::Viewport::Fitted,
            (Some(world), None) => rigfarm::Viewport::World(world),
            (None, Some(frames)) => rigfarm::Viewport::Of(frames),
            _ => return Err(Error::usage("give viewport or viewport_from, not both")),
        };
        let views = self.view.iter().map(|view| view.parse());
        let background = self.background.as_deref().map(rigfarm::parse_background);
        let warm_up = self.warm_up.as_deref().map(str::parse);
        Ok(rigfarm::RenderOptions {
            look: self.look.into(),
            animations: self.animation,
            fps: self.fps,
            size: self.size,
            viewport,
            views: views.collect::<Result<_, _>>().map_err(Error::usage)?,
            background: background.transpose().map_err(Error::usage)?,
            supersample: self.supersample,
            warm_up: warm_up.transpose().map_err(Error::usage)?,
            machine,
            ..Default::default()
        })
    }
}
