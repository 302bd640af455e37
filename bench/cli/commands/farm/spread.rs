//! Where a batch or a regress runs: here, here as one shard, or on a Slurm cluster.

use rigfarm::{Cluster, Error, Fault, MAX_SHARDS, Shard, Spread};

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
    pub fn spread(self) -> Result<Spread, Error> {
        Ok(match (self.slurm_task, self.shard) {
            (Some(task), _) => Spread::SlurmTask(task),
            (None, Some(shard)) => Spread::Shard(shard),
            (None, None) if self.slurm => Spread::Slurm(self.cluster()?),
            (None, None) => Spread::Here,
        })
    }

    fn cluster(self) -> Result<Cluster, Error> {
        let lost = || {
            Error::new(
                Fault::Machine,
                "slurm-failed",
                "cannot find rigfarm's own file",
            )
        };
        let invocation = crate::cli::INVOCATION.get().ok_or_else(lost)?;
        Ok(Cluster {
            program: invocation.program.clone().ok_or_else(lost)?,
            arguments: invocation.words.iter().skip(1).cloned().collect(),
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
