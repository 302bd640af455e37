//! `rigfarm validate`.

use std::path::PathBuf;

use rigfarm::report::RuleStatus;
use rigfarm::{Profile, Source, ValidateOptions};

use crate::cli::candidate_args::{ArtArgs, CandidatePath};
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};
use crate::cli::spec_args::SpecArgs;

#[derive(clap::Args)]
#[command(after_help = "\
Given both a build and specs, it holds the build to what the specs declare.

Examples:
  rigfarm validate spine/
  rigfarm validate hero.json --atlas art.atlas --json report.json
  rigfarm validate spine/ --rig rig.json --motion motion.json --profile rig-play")]
pub struct Arguments {
    #[command(flatten)]
    named: CandidatePath,
    /// The rulebook: spine (validity) or rig-play (also renderer policy and the rig's invariants)
    #[arg(long, value_name = "NAME", default_value_t)]
    profile: Profile,
    /// Write the verdicts as JSON; - is stdout
    #[arg(long, visible_alias = "report", value_name = "FILE")]
    json: Option<PathBuf>,
    /// The folder that the specs were built into, as another way to name the candidate
    #[arg(long, value_name = "DIR", conflicts_with_all = ["candidate", "candidate_path"])]
    out: Option<PathBuf>,
    #[command(flatten)]
    art: ArtArgs,
    #[command(flatten)]
    specs: SpecArgs,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (built_from, cut_out) = arguments.specs.named()?;
    let build = arguments
        .named
        .given()
        .or(arguments.out.as_deref())
        .or(cut_out.as_deref());
    let source: Source = match build {
        Some(build) if built_from.is_some() || arguments.out.is_some() => build.into(),
        _ => arguments.specs.source(&arguments.named)?,
    };
    let options = ValidateOptions {
        profile: arguments.profile,
        atlases: arguments.art.atlas.clone(),
        built_from,
        settings: arguments.art.config.clone(),
    };
    let report = rigfarm::validate(source, &options)?;
    let verdict = match report.green {
        true => "green".to_owned(),
        false => format!("{} assertion(s) failed", report.count(RuleStatus::Fail)),
    };
    console::publish(
        format_args!("{report}rigfarm: {verdict}"),
        arguments.json.as_deref(),
        &report,
    )?;
    Ok(Exit::from_verdict(report.green))
}
