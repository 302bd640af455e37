//! `rigfarm ladder`.

use std::path::PathBuf;

use rigfarm::LadderOptions;

use super::LadderArgs;
use crate::cli::backend_args::BackendArgs;
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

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
    let ladder = arguments.source.read()?;
    let options = LadderOptions {
        rungs: arguments.rung.clone(),
        candidates: arguments.candidates.clone(),
        allow: arguments.allow.clone(),
        machine: arguments.backend.machine()?,
    };
    if let Some(folder) = &arguments.export {
        let rungs = ladder.export(folder, &options)?;
        let start = folder.join("README.md");
        console::say(format_args!(
            "rigfarm: wrote {rungs} rung(s); start with {}",
            start.display()
        ))?;
        return Ok(Exit::Done);
    }
    if arguments.record {
        console::say_wrote(&ladder.record(&options)?)?;
        return Ok(Exit::Done);
    }
    let report = ladder.judge(&arguments.out, &options)?;
    let page = arguments.out.join("index.html");
    console::publish(
        format_args!("{report}\nrigfarm: wrote {}", page.display()),
        arguments.json.as_deref(),
        &report,
    )?;
    Ok(Exit::from_verdict(report.passed))
}
