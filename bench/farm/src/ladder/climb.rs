//! Judging attempts at many rungs, and writing the report.

use std::path::{Path, PathBuf};
use std::time::Instant;

use rigfarm_check::Run;
use rigfarm_files::{Fence, FileError, OutputFolder};
use rigfarm_open::{PageCache, is_refused_link, rigs_directly_in};
use rigfarm_page::Clip;
use rigfarm_render::Backend;

use super::bench::Task;
use super::report::CLIMB_SPEC;
use super::{Attempt, BenchOptions, Ladder, LadderReport, Role, Rung, Source, Status, Submissions};
use crate::error::contained;
use crate::evidence::clips;
use crate::{BackendPool, FarmError, PAGE_FILE};

/// The report's JSON in the output folder.
const JSON_FILE: &str = "ladder.json";
/// Pixels of pictures that the page gets for each side of an attempt that fails, and of one that passes.
const PIXELS_SHOWN: [usize; 2] = [700_000, 250_000];

/// One attempt to judge.
struct Job<'a> {
    task: &'a Task<'a>,
    role: Role,
    /// `None` if nothing was handed in.
    source: Option<Source>,
    /// What it is read through.
    fence: Fence,
}

impl Ladder {
    /// Judges the attempts that were handed in; or with none, the ladder's own
    /// faithful and flawed attempts. Writes `ladder.json` and `index.html` to `out`.
    pub fn climb(
        &self,
        backends: &BackendPool,
        rungs: &[&Rung],
        candidates: Option<&Submissions>,
        out: &Path,
    ) -> Result<LadderReport, FarmError> {
        let started = Instant::now();
        let pages = PageCache::default();
        if let Some(Submissions { folder, .. }) = candidates {
            folder
                .read_dir()
                .map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
        } else if rungs
            .iter()
            .all(|rung| rung.faithful.is_none() && rung.flawed.is_none())
        {
            return Err(FarmError::NothingSelected(
                "the ladder has no attempts of its own; name a folder with --candidates".into(),
            ));
        }
        let output = OutputFolder::begin(out, "ladder")?;
        output.reserve(&[PAGE_FILE, JSON_FILE])?;
        let tasks = backends.map(rungs, |backend, rung| {
            self.task(backend, rung, None, &pages)
        })?;
        let mut jobs = Vec::new();
        for task in &tasks {
            match candidates {
                Some(candidates) => jobs.push(self.submitted_job(task, candidates)?),
                None => jobs.extend(own_jobs(task)),
            }
        }
        // The top rungs take longest, so they start first.
        jobs.reverse();
        let folder = if candidates.is_some() {
            Path::new("")
        } else {
            &self.folder
        };
        let (mut attempts, mut clips): (Vec<_>, Vec<_>) = backends
            .map(&jobs, |backend, job| job.run(backend, folder, &pages))?
            .into_iter()
            .unzip();
        attempts.reverse();
        clips.reverse();

        let info = backends.info();
        let climb = LadderReport {
            spec: CLIMB_SPEC,
            ladder: self.description.name.clone(),
            passed: attempts.iter().all(|attempt| attempt.as_expected),
            attempts,
            run: Run {
                backend: info.name.into(),
                device: info.device,
                seconds: started.elapsed().as_secs_f64(),
            },
        };
        output.write(PAGE_FILE, climb.page(clips).html().as_bytes())?;
        // Nothing in the report can fail to serialise.
        output.write(
            JSON_FILE,
            (serde_json::to_string_pretty(&climb).unwrap_or_default() + "\n").as_bytes(),
        )?;
        output.commit(JSON_FILE)?;
        Ok(climb)
    }

    fn submitted_job<'a>(
        &self,
        task: &'a Task<'a>,
        candidates: &Submissions,
    ) -> Result<Job<'a>, FarmError> {
        let fence = self.fence(candidates, task.rung, task.references.folder())?;
        let source = attempt_at(&candidates.folder, &task.rung.name, &fence).map(Source::Path);
        Ok(Job {
            task,
            role: Role::Candidate,
            source,
            fence,
        })
    }
}

fn own_jobs<'a>(task: &'a Task<'a>) -> impl Iterator<Item = Job<'a>> {
    let Rung {
        faithful, flawed, ..
    } = task.rung;
    [(Role::Faithful, faithful), (Role::Flawed, flawed)]
        .into_iter()
        .filter(|(_, source)| source.is_some())
        .map(|(role, source)| Job {
            task,
            role,
            source: source.clone(),
            fence: Fence::default(),
        })
}

/// The attempt at a rung: a folder or a file with the rung's name. An exported folder that holds no rig yet is none.
fn attempt_at(candidates: &Path, rung: &str, fence: &Fence) -> Option<PathBuf> {
    let folder = candidates.join(rung);
    // What may not be looked into is handed in as it is, so that its row says why.
    if folder.is_dir() && fence.admit(&folder).is_err() {
        return Some(folder);
    }
    let entries = folder
        .read_dir()
        .into_iter()
        .flatten()
        .flatten()
        .map(|entry| entry.path());
    if let Some(link) = entries.filter(|path| is_refused_link(path, fence)).min() {
        return Some(link);
    }
    if !rigs_directly_in(&folder, fence).is_empty() {
        return Some(folder);
    }
    let files = [
        ".rig.json",
        ".json",
        ".spine-json",
        ".spinejson",
        ".skel",
        ".glb",
        ".gltf",
        ".vrm",
    ]
    .map(|ending| candidates.join(format!("{rung}{ending}")));
    files.into_iter().find(|file| file.is_file())
}

impl Job<'_> {
    fn run(
        &self,
        backend: &dyn Backend,
        folder: &Path,
        pages: &PageCache,
    ) -> Result<(Attempt, Vec<Clip>), FarmError> {
        let missing = Attempt::missing(self.task.rung, self.role);
        let Some(source) = &self.source else {
            return Ok((missing, Vec::new()));
        };
        let unjudged = Attempt {
            candidate: Some(source.label()),
            ..missing
        };
        let judged = contained(|| {
            let options = BenchOptions {
                fence: self.fence.clone(),
                ..BenchOptions::default()
            };
            let bench = self.task.judge(backend, folder, source, &options, pages)?;
            let pixels = PIXELS_SHOWN[usize::from(bench.passed)];
            let drawn = bench.shot.as_ref().zip(bench.check.as_ref());
            let clips = drawn
                .map(|(shot, report)| clips(backend, shot, &bench.references, report, pixels))
                .transpose()?;
            Ok((bench, clips.unwrap_or_default()))
        })?;
        Ok(match judged {
            Ok((bench, clips)) => (unjudged.judged(bench), clips),
            Err(trouble) => (
                Attempt {
                    status: Status::Error,
                    error: Some(trouble),
                    ..unjudged
                },
                Vec::new(),
            ),
        })
    }
}
