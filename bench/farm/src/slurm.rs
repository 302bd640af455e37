//! Running a job's shards as a Slurm job array, followed by a job that merges them.
//!
//! Slurm does all the scheduling. Its exit codes are not trusted: a killed task is not requeued, and a cancelled job
//! looks like a success. What counts is which shards were published, and the verdict is the merged report's.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rigfarm_files::{FileError, OutputKind, write_output};

use crate::job::Job;
use crate::progress::Progress;
use crate::shard_file::{Heading, files_in};
use crate::summary::{SUMMARY_FILE, Summary, counted};
use crate::{FarmError, MAX_SHARDS};

/// Holds the scripts, the logs and a folder for each shard, inside the output folder.
const WORK_FOLDER: &str = "slurm";
/// The most shards that are chosen unasked. Slurm's default bound on an array's indices is 1,000.
const MOST_BY_DEFAULT: usize = 64;
/// Cores that a task with a GPU asks for: the host poses every frame that the card draws. Few nodes have fewer for each card.
const CORES_A_CARD: usize = 4;
/// The options that rigfarm sets itself.
const RESERVED: [&str; 8] = [
    "--array",
    "-a",
    "--wait",
    "-W",
    "--wrap",
    "--chdir",
    "-D",
    "--test-only",
];
/// The starts of the options that ask for GPUs, which the merge does not need.
const FOR_GPUS: [&str; 6] = [
    "--gres",
    "--gpu",
    "-G",
    "--cpus-per-gpu",
    "--mem-per-gpu",
    "--ntasks-per-gpu",
];

/// How to run a job on a Slurm cluster. The nodes must see the same files at the same paths.
#[derive(Clone, Debug, Default)]
pub struct Cluster {
    /// The `rigfarm` binary, as an absolute path.
    pub program: PathBuf,
    /// Its arguments for a task, with the subcommand first. `--slurm-task I/N` is put after that.
    pub arguments: Vec<OsString>,
    /// How many shards to make; by default, enough that each is worth a task.
    pub shards: Option<usize>,
    /// How many tasks may run at once.
    pub at_once: Option<usize>,
    /// How many times lost shards are submitted again.
    pub retries: usize,
    /// Options for `sbatch`, each one word, such as `--gres=gpu:1`.
    pub options: Vec<String>,
}

impl Cluster {
    /// Where the task with this index, from 1, writes its shard.
    pub fn task_folder(out: &Path, index: usize) -> PathBuf {
        out.join(WORK_FOLDER).join(index.to_string())
    }

    /// Submits the job, waits for it, and returns the merged verdict. It lists any shards that were lost every time.
    pub fn run(
        &self,
        job: &Job,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<Summary, FarmError> {
        self.validate(job)?;
        let (rigs_a_task, fewest) = match (job, self.wants_gpus()) {
            (Job::Batch(_), false) => (200, 2),
            (Job::Regress(_), false) => (8, 2),
            // Some seconds of a card's work, beside the one that it takes to start.
            (Job::Batch(_), true) => (10_000, 1),
            (Job::Regress(_), true) => (200, 1),
        };
        let usual = job
            .rig_count()
            .div_ceil(rigs_a_task)
            .clamp(fewest, MOST_BY_DEFAULT);
        let count = self
            .shards
            .unwrap_or(usual.min(job.rig_count()))
            .clamp(1, MAX_SHARDS);
        let out = std::path::absolute(out)
            .map_err(|error| FileError::Unwritable(out.to_owned(), error))?;
        let work = out.join(WORK_FOLDER);
        // The merge writes them, once the cluster has done its work.
        drop(job.begin_reports(&out)?);
        self.write_scripts(&out, count)?;
        // An earlier run's shards go, and its journals stay: each task decides for itself what is still true.
        let folders = work.read_dir().into_iter().flatten().flatten();
        for path in folders
            .flat_map(|folder| files_in(&folder.path()))
            .filter(|path| Heading::read(path).is_ok())
        {
            remove(&path)?;
        }
        let id = job.id();
        let is_published = |index: &usize| {
            let headings = files_in(&Self::task_folder(&out, *index))
                .into_iter()
                .flat_map(|path| Heading::read(&path));
            headings
                .map(|file| file.label)
                .any(|label| label.id == id && label.shard.count() == count)
        };
        let mut lost: Vec<usize> = (1..=count).collect();
        for round in 0..=self.retries {
            if Summary::read(&out).is_some() {
                remove(&out.join(SUMMARY_FILE))?;
            }
            self.submit(&work, &lost, round, progress)?;
            lost = (1..=count).filter(|index| !is_published(index)).collect();
            let is_final = lost.is_empty() || round == self.retries;
            let is_current = |summary: &Summary| summary.id == id && summary.missing_shards == lost;
            if let Some(summary) =
                Summary::read(&out).filter(|summary| is_final && is_current(summary))
            {
                return Ok(summary);
            }
        }
        let what = if lost.is_empty() {
            "the merge wrote no report".into()
        } else {
            format!("shards {} are missing", ranges(&lost))
        };
        let tries = counted(self.retries + 1, "submission");
        Err(FarmError::Slurm(format!(
            "{what} after {tries}; the logs are in {}",
            work.display()
        )))
    }

    fn wants_gpus(&self) -> bool {
        let is_request = |option: &String| match option.strip_prefix("--gres") {
            Some(list) => list
                .split(['=', ','])
                .any(|one| one.trim_start_matches("gres/").starts_with("gpu")),
            None => option.starts_with("--gpus") || option.starts_with("-G"),
        };
        self.options.iter().any(is_request)
    }

    /// Slurm refuses a count of cores for each task beside one for each GPU.
    fn default_cores(&self) -> Option<String> {
        let sets_cores = |option: &String| {
            ["--cpus-per-", "-c", "--exclusive"]
                .iter()
                .any(|start| option.starts_with(start))
        };
        let is_open = self.wants_gpus() && !self.options.iter().any(sets_cores);
        is_open.then(|| format!("--cpus-per-task={CORES_A_CARD}"))
    }

    fn validate(&self, job: &Job) -> Result<(), FarmError> {
        if job.changes_baseline() {
            return Err(Job::one_writer());
        }
        for option in &self.options {
            let name = if option.starts_with("--") {
                option.split('=').next()
            } else {
                option.get(..2)
            };
            if !option.starts_with('-') {
                let hint = "give each option as one word, such as --sbatch=--partition=gpu";
                return Err(FarmError::Request(format!(
                    "{option:?} is not an option of sbatch; {hint}"
                )));
            } else if let Some(name) = name.filter(|name| RESERVED.contains(name)) {
                return Err(FarmError::Request(format!(
                    "sbatch's {name} cannot be passed on: rigfarm decides that itself"
                )));
            }
        }
        Ok(())
    }

    fn write_scripts(&self, out: &Path, count: usize) -> Result<(), FarmError> {
        let here =
            std::env::current_dir().map_err(|error| FileError::Unreadable(".".into(), error))?;
        // Candidates keep the names that they were typed with, so tasks start where the command did.
        let start = [
            b"#!/bin/sh\ncd ",
            &quoted(&here)[..],
            b" || exit 3\nexec ",
            &quoted(&self.program),
        ]
        .concat();
        let mut words: Vec<Vec<u8>> = self.arguments.iter().map(quoted).collect();
        words.insert(
            words.len().min(1),
            format!("--slurm-task \"$SLURM_ARRAY_TASK_ID/{count}\"").into(),
        );
        let work = out.join(WORK_FOLDER);
        write_output(
            &work.join("task.sh"),
            OutputKind::Script,
            &[&start[..], b" ", &words.join(&b' '), b"\n"].concat(),
        )?;
        let merge = [
            &start[..],
            b" merge ",
            &quoted(&work),
            b" --out ",
            &quoted(out),
            b"\n",
        ]
        .concat();
        Ok(write_output(
            &work.join("merge.sh"),
            OutputKind::Script,
            &merge,
        )?)
    }

    /// Submits the shards and a merge, and returns when the merge has ended, however it ended.
    fn submit(
        &self,
        work: &Path,
        shards: &[usize],
        round: usize,
        progress: &dyn Progress,
    ) -> Result<(), FarmError> {
        let mut merge = sbatch(work, "merge", "%j");
        merge.args(
            self.options
                .iter()
                .filter(|option| !FOR_GPUS.iter().any(|start| option.starts_with(start))),
        );
        let mut array = None;
        if !shards.is_empty() {
            let throttle = self
                .at_once
                .map_or(String::new(), |tasks| format!("%{tasks}"));
            let mut tasks = sbatch(work, "task", "%A_%a");
            tasks
                .args(self.default_cores())
                .args(&self.options)
                .arg(format!("--array={}{throttle}", ranges(shards)))
                .arg(work.join("task.sh"));
            let id = job_id(&mut tasks)?;
            let verb = if round == 0 {
                "submitted"
            } else {
                "resubmitted lost"
            };
            progress.note(&format!(
                "{verb} shards {} as job {id}; the logs are in {}",
                ranges(shards),
                work.display()
            ));
            // `afterok` would wait for ever on a task that failed once.
            merge.arg(format!("--dependency=afterany:{id}"));
            array = Some(id);
        }
        job_id(merge.arg("--wait").arg(work.join("merge.sh")))
            .map(drop)
            .map_err(|error| match array {
                Some(id) => FarmError::Slurm(format!("{error}; job {id} goes on without a merge")),
                None => error,
            })
    }
}

fn remove(path: &Path) -> Result<(), FileError> {
    std::fs::remove_file(path).map_err(|error| FileError::Unwritable(path.to_owned(), error))
}

/// The user's options come after these, and so override them.
fn sbatch(work: &Path, role: &str, log_pattern: &str) -> Command {
    let mut command = Command::new("sbatch");
    command
        .args(["--parsable", "--requeue", "--open-mode=append"])
        .arg(format!("--job-name=rigfarm-{role}"));
    // The log is named from the job's folder, since Slurm would expand a `%` in a whole path.
    command
        .arg("--chdir")
        .arg(work)
        .arg(format!("--output={role}-{log_pattern}.log"));
    command
}

/// Runs `sbatch`. A job that was accepted has an id, whatever its exit code turns out to be.
fn job_id(command: &mut Command) -> Result<u64, FarmError> {
    let output = command.stdin(Stdio::null()).output().map_err(|error| {
        FarmError::Slurm(format!(
            "cannot run sbatch: {error}; --slurm needs Slurm's commands on the PATH"
        ))
    })?;
    let id = String::from_utf8_lossy(&output.stdout)
        .lines()
        .find_map(|line| line.split(';').next()?.trim().parse().ok());
    id.ok_or_else(|| {
        FarmError::Slurm(format!(
            "sbatch refused the job: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        ))
    })
}

/// One word for `sh`, in which nothing is special.
fn quoted(word: impl AsRef<OsStr>) -> Vec<u8> {
    let pieces: Vec<&[u8]> = word
        .as_ref()
        .as_encoded_bytes()
        .split(|&byte| byte == b'\'')
        .collect();
    [b"'", &pieces.join(&br"'\''"[..])[..], b"'"].concat()
}

/// `1-3,7` for ascending numbers.
fn ranges(numbers: &[usize]) -> String {
    let text = |run: &[usize]| match run {
        [first, .., last] => format!("{first}-{last}"),
        _ => run.iter().map(usize::to_string).collect(),
    };
    numbers
        .chunk_by(|a, b| a + 1 == *b)
        .map(text)
        .collect::<Vec<_>>()
        .join(",")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lost_shards_are_listed_as_sbatch_reads_them() {
        assert_eq!(ranges(&[1, 2, 3, 7, 9, 10]), "1-3,7,9-10");
    }

    #[test]
    fn a_quote_in_a_name_stays_text() {
        assert_eq!(quoted("it's $5"), br"'it'\''s $5'");
    }
}
