//! Ladders: graded tasks, each "make these frames from this art", and the verdict on attempts at them.

use std::path::{Path, PathBuf};

use rigfarm_farm::BackendPool;
use rigfarm_farm::ladder::{self, Bench, LadderReport, Rung, Submissions};
use rigfarm_gate::Profile;

use crate::error::Error;
use crate::machine::Machine;
use crate::source::{Source, Specs};

/// A ladder of rungs.
#[derive(Debug)]
pub struct Ladder(ladder::Ladder);

/// Which rungs a job takes, and whose attempts.
#[derive(Clone, Debug, Default)]
pub struct LadderOptions {
    /// By name or number; all of them if there is none.
    pub rungs: Vec<String>,
    /// A folder of attempts that nobody has vetted, each named after its rung, in place of the ladder's own.
    pub candidates: Option<PathBuf>,
    /// Folders that those may read, beside their own and their rung's art.
    pub allow: Vec<PathBuf>,
    /// What it runs on.
    pub machine: Machine,
}

/// How one attempt is judged.
#[derive(Clone, Debug, Default)]
pub struct BenchOptions {
    /// The attempt's atlases, in place of those that a search finds.
    pub atlases: Vec<PathBuf>,
    /// Frames to check against, in place of the rung's.
    pub frames: Option<PathBuf>,
    /// Their rate, if they have no `frames.json`.
    pub fps: Option<f64>,
    /// The gate's rulebook.
    pub profile: Profile,
    /// What it runs on.
    pub machine: Machine,
}

impl Ladder {
    /// rigfarm's own ladder.
    pub fn built_in() -> Result<Self, Error> {
        Ok(Self(ladder::Ladder::built_in()?))
    }

    /// Reads a `ladder.toml`, or the one in a folder.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        Ok(Self(ladder::Ladder::read(path.as_ref())?))
    }

    /// Judges an attempt or two at each rung, and writes `ladder.json` and `index.html` into `out`.
    pub fn judge(
        &self,
        out: impl AsRef<Path>,
        options: &LadderOptions,
    ) -> Result<LadderReport, Error> {
        let out = out.as_ref();
        let submissions = options.candidates.clone().map(|folder| Submissions {
            folder,
            allow: options.allow.clone(),
        });
        self.on_rungs(options, |backends, rungs| {
            Ok(self.0.climb(backends, rungs, submissions.as_ref(), out)?)
        })
    }

    /// Writes the briefs, art and frames, but no answers, into a folder. Returns how many rungs it holds.
    pub fn export(&self, out: impl AsRef<Path>, options: &LadderOptions) -> Result<usize, Error> {
        let out = out.as_ref();
        self.on_rungs(options, |backends, rungs| {
            self.0.export(backends, rungs, out)?;
            Ok(rungs.len())
        })
    }

    /// Draws the ladder's digests, sheets and frames from its skeletons. Returns the folders that it wrote.
    pub fn record(&self, options: &LadderOptions) -> Result<Vec<PathBuf>, Error> {
        self.on_rungs(options, |backends, rungs| {
            Ok(self.0.record(backends, rungs)?)
        })
    }

    /// Judges one attempt at one rung: the gate, the diff, the check and the verdict.
    pub fn bench(
        &self,
        rung: &str,
        attempt: impl Into<Source>,
        options: &BenchOptions,
    ) -> Result<Bench, Error> {
        let attempt = match attempt.into() {
            Source::Specs(Specs {
                rig,
                motion: Some(motion),
                rig_text: None,
                motion_text: None,
                manifest: None,
                images: None,
                atlas: None,
            }) => ladder::Source::Specs { rig, motion },
            Source::Specs(_) => {
                return Err(Error::usage(
                    "an attempt is a path, or a rig spec with a motion spec",
                ));
            }
            Source::Path(path) => ladder::Source::Path(path),
        };
        let judging = ladder::BenchOptions {
            atlases: options.atlases.clone(),
            frames: options.frames.clone(),
            fps: options.fps,
            profile: options.profile,
            ..Default::default()
        };
        options.machine.run(|session| {
            let rung = self.0.rung(rung)?;
            let chosen = session.open_for_search()?;
            let bench = self.0.bench(&*chosen.backend, rung, &attempt, &judging)?;
            session.finish(&chosen);
            Ok(bench)
        })
    }

    fn on_rungs<T: Send>(
        &self,
        options: &LadderOptions,
        job: impl FnOnce(&BackendPool, &[&Rung]) -> Result<T, Error> + Send,
    ) -> Result<T, Error> {
        options.machine.run(|session| {
            let rungs = self.0.select(&options.rungs)?;
            let chosen = session.open_for_search()?;
            let result = job(&BackendPool::of(chosen.backend.clone()), &rungs)?;
            session.finish(&chosen);
            Ok(result)
        })
    }
}
