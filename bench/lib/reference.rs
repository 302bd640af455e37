//! Reference frames that stay ready, for a program that tries many rigs against them.

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use rigfarm_check::Thresholds;
use rigfarm_farm::{BackendPool, BatchRequest, Entrant, Measures, Scorer};
use rigfarm_open::{Options as Look, PageCache};
use rigfarm_render::Chosen;

use crate::batch::RankedCandidate;
use crate::bounds;
use crate::check::{CheckOptions, CheckReport, Checking};
use crate::error::{Error, Fault};
use crate::fit::{FitOptions, FitReport, fit, fit_images};
use crate::machine::{Machine, Session};
use crate::rig::Rig;
use crate::source::{Source, Specs};

/// How candidates are held against a [`Reference`].
#[derive(Clone, Debug, Default)]
pub struct ReferenceOptions {
    /// How candidates are dressed and played. The skin defaults to the one that the frames record.
    pub look: Look,
    /// What a score measures.
    pub measures: Measures,
    /// Play this animation against every set.
    pub play_as: Option<String>,
    /// The rate of frames that have no `frames.json`.
    pub fps: Option<f64>,
    /// Folders that candidates may read, beside their own.
    pub allow: Vec<PathBuf>,
    /// The settings file, in place of the nearest `rigfarm.toml`.
    pub settings: Option<PathBuf>,
    /// What it runs on.
    pub machine: Machine,
}

/// A candidate for a [`Reference`]. A path or [`Specs`] is unvetted, and limited as in [`batch`](crate::batch()). An open
/// [`Rig`] is trusted.
#[derive(Clone, Debug)]
pub struct Candidate(Entrant);

/// Frames that are decoded once, on a back end that is opened once. Clones share both, on any thread.
#[derive(Clone)]
pub struct Reference {
    held: Arc<Held>,
    machine: Machine,
}

struct Held {
    scorer: Scorer,
    chosen: Chosen,
    backends: BackendPool,
}

impl From<Source> for Candidate {
    fn from(source: Source) -> Self {
        Self(match source {
            Source::Path(path) => Entrant::Path(path),
            Source::Specs(specs) => Entrant::Specs(Box::new(specs.inputs())),
        })
    }
}

impl From<Specs> for Candidate {
    fn from(specs: Specs) -> Self {
        Source::from(specs).into()
    }
}

impl From<&Rig> for Candidate {
    fn from(rig: &Rig) -> Self {
        Self(Entrant::Read(
            rig.found.clone(),
            Box::new(rig.candidate.clone()),
        ))
    }
}

impl From<PathBuf> for Candidate {
    fn from(path: PathBuf) -> Self {
        Self(Entrant::Path(path))
    }
}

impl From<&Path> for Candidate {
    fn from(path: &Path) -> Self {
        path.to_owned().into()
    }
}

impl From<&str> for Candidate {
    fn from(path: &str) -> Self {
        Path::new(path).into()
    }
}

impl fmt::Debug for Reference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let frames = &self.held.scorer.request().frames;
        f.debug_tuple("Reference").field(frames).finish()
    }
}

impl Reference {
    /// Decodes `frames`, in any form that [`check`](crate::check()) takes.
    pub fn open(frames: impl AsRef<Path>, options: &ReferenceOptions) -> Result<Self, Error> {
        bounds::require("fps", options.fps, bounds::FPS)?;
        let request = BatchRequest {
            allow: options.allow.clone(),
            settings: options.settings.clone(),
            frames: frames.as_ref().to_owned(),
            fps: options.fps,
            measures: options.measures,
            look: options.look.clone(),
            play_as: options.play_as.clone(),
            ..BatchRequest::default()
        };
        // Each call wraps the back end in its own flag.
        let lasting = Machine {
            stop: None,
            ..options.machine.clone()
        };
        let held = lasting.run(|session| {
            let scorer = Scorer::open(request)?;
            let chosen = session.open(scorer.frames().pixels())?;
            let backends = session.with_every_adapter(&chosen);
            Ok(Held {
                scorer,
                chosen,
                backends,
            })
        })?;
        Ok(Self {
            held: Arc::new(held),
            machine: options.machine.clone(),
        })
    }

    /// The same frames, for calls that end with the error `stopped` once `stop` is set.
    #[must_use]
    pub fn until(&self, stop: Arc<AtomicBool>) -> Self {
        let mut reference = self.clone();
        reference.machine.stop = Some(stop);
        reference
    }

    /// One candidate's figures, which are those that `batch` gives it.
    pub fn score(&self, candidate: impl Into<Candidate>) -> Result<RankedCandidate, Error> {
        let Candidate(entrant) = candidate.into();
        self.machine.run(|session| {
            let backend = session.stoppable(&self.held.chosen.backend);
            ranked(self.held.scorer.score(&*backend, &entrant)?)
        })
    }

    /// Scores candidates on all cores and cards. The rows keep their order, and a candidate that cannot be scored has
    /// its error in its row.
    pub fn score_many(
        &self,
        candidates: impl IntoIterator<Item = impl Into<Candidate>>,
    ) -> Result<Vec<RankedCandidate>, Error> {
        let entrants = Vec::from_iter(candidates.into_iter().map(|one| one.into().0));
        self.machine
            .run(|session| self.score_all(&entrants, session))
    }

    /// The same for every rig under a folder, in order of name.
    pub fn score_folder(&self, folder: impl AsRef<Path>) -> Result<Vec<RankedCandidate>, Error> {
        let folder = folder.as_ref();
        self.machine
            .run(|session| self.score_all(&self.held.scorer.search(folder)?, session))
    }

    /// The full check of one candidate. `gate` has the limits of the verdict, if one is wanted.
    pub fn check(
        &self,
        candidate: impl Into<Candidate>,
        gate: Option<Thresholds>,
    ) -> Result<CheckReport, Error> {
        let Held { scorer, chosen, .. } = &*self.held;
        let request = scorer.request();
        let options = CheckOptions {
            look: request.look.clone(),
            play_as: request.play_as.clone(),
            gate,
            ..CheckOptions::default()
        };
        let candidate = candidate.into();
        self.machine.run(|session| {
            let rig = self.read(&candidate)?;
            let checking = Checking::dress(&rig, scorer.frames(), &options, session)?;
            let frames = scorer.timed([checking.shot()].into_iter())?;
            checking.run(
                &*session.stoppable(&chosen.backend),
                frames,
                &request.frames,
            )
        })
    }

    /// As [`fit`](crate::fit()). The look, the rate and the machine are this reference's, not those of `options`.
    pub fn fit(
        &self,
        candidate: impl Into<Candidate>,
        out: impl AsRef<Path>,
        options: &FitOptions,
    ) -> Result<FitReport, Error> {
        let options = self.fit_options(options)?;
        let rig = self.read(&candidate.into())?;
        fit(&rig, &self.held.scorer.request().frames, out, &options)
    }

    /// As [`fit_images`](crate::fit_images()), likewise.
    pub fn fit_images(
        &self,
        images: impl AsRef<Path>,
        out: impl AsRef<Path>,
        options: &FitOptions,
    ) -> Result<FitReport, Error> {
        let options = self.fit_options(options)?;
        fit_images(images, &self.held.scorer.request().frames, out, &options)
    }

    fn fit_options(&self, options: &FitOptions) -> Result<FitOptions, Error> {
        let request = self.held.scorer.request();
        if request.play_as.is_some() {
            return Err(Error::usage(
                "fit gives each set of frames its own animation, so it takes no --as",
            ));
        }
        Ok(FitOptions {
            look: request.look.clone(),
            fps: request.fps,
            machine: self.machine.clone(),
            ..options.clone()
        })
    }

    fn read(&self, Candidate(entrant): &Candidate) -> Result<Rig, Error> {
        let (found, candidate) = self.held.scorer.read(entrant)?;
        Ok(Rig {
            found,
            candidate,
            pages: PageCache::default(),
        })
    }

    fn score_all(
        &self,
        entrants: &[Entrant],
        session: &Session<'_>,
    ) -> Result<Vec<RankedCandidate>, Error> {
        let backends = self.held.backends.until(session.machine.stop.as_ref());
        let lines = self.held.scorer.score_many(&backends, entrants)?;
        lines.map(ranked).collect()
    }
}

fn ranked(line: serde_json::Value) -> Result<RankedCandidate, Error> {
    serde_json::from_value(line).map_err(|error| Error::new(Fault::Machine, "internal", error))
}
