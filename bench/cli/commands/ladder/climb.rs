//! `rigfarm ladder`.

use std::path::PathBuf;
use std::time::Instant;

use rigfarm_farm::ladder::Submissions;
use rigfarm_farm::{BackendPool, PAGE_FILE};

use super::{LadderArgs, PIXELS_AN_ATTEMPT};
use crate::backend_args::BackendArgs;
use crate::console;
use crate::failure::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rigfarm ladder                       the built-in attempts get the right verdicts
  rigfarm ladder --export tasks        briefs, art and frames for an author
  rigfarm ladder --candidates tasks    judge what the author wrote there")]
pub struct Arguments {
    /// Judge the attempts in this folder, each a folder or file named after its rung
    #[arg(long, value_name = "DIR")]
    candidates: Option<PathBuf>,
    /// Let those attempts read this folder too, beside their own and their rung's art; may be repeated
    #[arg(long, value_name = "DIR", requires = "candidates")]
    allow: Vec<PathBuf>,
    /// Write the briefs, art and frames, but no answers, to this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["candidates", "out", "json"])]
    export: Option<PathBuf>,
    /// Draw the digests, sheets and frames of your own ladder from its skeletons
    #[arg(long, requires = "ladder", conflicts_with_all = ["candidates", "export", "out", "json"])]
    record: bool,
    /// Take only these rungs, by name or number
    #[arg(long, value_name = "A,B", value_delimiter = ',')]
    rung: Vec<String>,
    #[command(flatten)]
    source: LadderArgs,
    /// The folder for index.html and ladder.json
    #[arg(long, value_name = "DIR", default_value = "rigfarm-out/ladder")]
    out: PathBuf,
    /// Also write the JSON here; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    #[command(flatten)]
    backend: BackendArgs,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let started = Instant::now();
    let ladder = arguments.source.read()?;
    let rungs = ladder.select(&arguments.rung)?;
    let chosen = arguments
        .backend
        .open(2 * PIXELS_AN_ATTEMPT * rungs.len() as u64)?;
    let backends = BackendPool::of(chosen.backend.clone());
    let mut holds = true;
    if let Some(folder) = &arguments.export {
        ladder.export(&backends, &rungs, folder)?;
        console::say(format_args!(
            "rigfarm: wrote {} rung(s); start with {}",
            rungs.len(),
            folder.join("README.md").display()
        ))?;
    } else if arguments.record {
        ladder
            .record(&backends, &rungs)?
            .iter()
            .try_for_each(|folder| {
                console::say(format_args!("rigfarm: wrote {}", folder.display()))
            })?;
    } else {
        let submissions = arguments.candidates.clone().map(|folder| Submissions {
            folder,
            allow: arguments.allow.clone(),
        });
        let climb = ladder.climb(&backends, &rungs, submissions.as_ref(), &arguments.out)?;
        let page = arguments.out.join(PAGE_FILE);
        console::publish(
            format_args!("{climb}\nrigfarm: wrote {}", page.display()),
            arguments.json.as_deref(),
            &climb,
        )?;
        holds = climb.passed;
    }
    arguments.backend.report_timings(&chosen, started);
    Ok(Exit::from_verdict(holds))
}
