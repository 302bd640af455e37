//! Where a batch or a regress runs: here, here as one shard, or on a Slurm cluster.

use std::path::Path;
use std::time::Instant;

use indicatif::{ProgressBar, ProgressStyle};
use rigfarm_farm::{BackendPool, Cluster, Job, MAX_SHARDS, Progress, Shard};

use crate::backend_args::BackendArgs;
use crate::console;
use crate::failure::{Exit, Failure, Outcome};

#[derive(clap::Args)]
#[command(next_help_heading = "More than one machine")]
pub struct SpreadArgs {
    /// Do only share I of N, counted from 1; `rigfarm merge` joins them
    #[arg(long, value_name = "I/N", conflicts_with = "slurm")]
    shard: Option<Shard>,
    /// Submit the shards as a Slurm job array with a merge job, and wait for the verdict
    #[arg(long)]
    slurm: bool,
    /// How many shards to submit [default: by the number of rigs, at most 64]
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..=MAX_SHARDS as i64))]
    shards: Option<u32>,
    /// How many of them may run at once
    #[arg(long, value_name = "N", requires = "slurm", value_parser = clap::value_parser!(u32).range(1..))]
    at_once: Option<u32>,
    /// How many times lost shards are submitted again
    #[arg(long, value_name = "N", requires = "slurm", default_value = "2")]
    retries: u8,
    /// What each task needs, such as gpu:1
    #[arg(long, value_name = "LIST", requires = "slurm")]
    gres: Option<String>,
    /// Any option for sbatch, as in --sbatch=--partition=gpu; may be repeated
    #[arg(
        long,
        value_name = "OPTION",
        requires = "slurm",
        allow_hyphen_values = true
    )]
    sbatch: Vec<String>,
    /// Added to the command line in each task of a job array
    #[arg(long, hide = true, requires = "slurm")]
    slurm_task: Option<Shard>,
}

impl SpreadArgs {
    pub fn run(self, job: Job, out: &Path, backend: &BackendArgs, started: Instant) -> Outcome {
        if self.slurm && self.slurm_task.is_none() {
            return super::conclude(&self.cluster()?.run(&job, out, &Bar::new())?, out);
        }
        let out = self.slurm_task.map_or_else(
            || out.to_owned(),
            |task| Cluster::task_folder(out, task.index()),
        );
        let shard = self.slurm_task.or(self.shard);
        let chosen = backend.open(job.pixels(shard))?;
        let backends = if backend.adapter.is_some() {
            BackendPool::of(chosen.backend.clone())
        } else {
            BackendPool::with_every_adapter(&chosen)
        };
        backends.notes().iter().for_each(console::warn);
        let summary = job.run(&backends, shard, &out, &Bar::new())?;
        if summary.run.reused > 0 {
            console::note(format_args!(
                "{} result(s) were taken from an earlier run into this folder",
                summary.run.reused
            ));
        }
        backend.report_timings(&chosen, started);
        super::conclude(&summary, &out)
    }

    fn cluster(self) -> Result<Cluster, Failure> {
        let lost = |error| {
            Failure::new(
                Exit::Machine,
                "slurm-failed",
                format!("cannot find rigfarm's own file: {error}"),
            )
        };
        Ok(Cluster {
            program: std::env::current_exe().map_err(lost)?,
            arguments: std::env::args_os().skip(1).collect(),
            shards: self.shards.map(|count| count as usize),
            at_once: self.at_once.map(|count| count as usize),
            retries: self.retries.into(),
            options: self
                .gres
                .map(|list| format!("--gres={list}"))
                .into_iter()
                .chain(self.sbatch)
                .collect(),
        })
    }
}

/// Progress on stderr, drawn only on a terminal.
struct Bar(ProgressBar);

impl Bar {
    fn new() -> Self {
        let style = ProgressStyle::with_template(
            "{wide_bar} {human_pos}/{human_len} {msg}, {elapsed} so far, about {eta} left",
        );
        Self(
            ProgressBar::no_length()
                .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar())),
        )
    }
}

impl Progress for Bar {
    fn begin(&self, stage: &'static str, total: usize) {
        self.0.set_length(total as u64);
        self.0.set_message(stage);
        self.0.reset();
    }

    fn step(&self) {
        self.0.inc(1);
    }

    fn note(&self, text: &str) {
        console::note(text);
    }
}

impl Drop for Bar {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
