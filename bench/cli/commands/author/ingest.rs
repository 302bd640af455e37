//! `rigfarm ingest`

use std::path::PathBuf;

use rigfarm::{Error, Fault, IngestOptions, StageBounds};

use crate::cli::console::{say, say_wrote};
use crate::cli::exit::{Exit, Outcome};

const EXAMPLE: &str = "\
Example:
  rigfarm ingest hero.json --out specs --art none
  rigfarm build --rig specs/rig.json --motion specs/motion.json --atlas-in hero.atlas --out spine";

#[derive(clap::Args)]
#[command(after_help = EXAMPLE)]
pub struct Args {
    /// A Spine export of any version, JSON or binary, or the folder of one
    skeleton: PathBuf,
    /// The folder for rig.json, motion.json and findings.json
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The rig's name [default: the export's file name]
    #[arg(long)]
    name: Option<String>,
    /// How the specs refer to the art
    #[arg(long, default_value = "loose")]
    art: Art,
    /// The folder of the loose images [default: the one that the export names]
    #[arg(long, value_name = "DIR")]
    images: Option<PathBuf>,
    /// The stage [default: the export's bounds]
    #[arg(long, value_name = "X,Y,W,H", value_parser = parse_stage, allow_hyphen_values = true)]
    stage: Option<StageBounds>,
    /// Read the stage from this slot's bounding box
    #[arg(long, value_name = "SLOT", conflicts_with = "stage")]
    stage_box: Option<String>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Art {
    /// As one PNG for each region
    Loose,
    /// By size only, for `build --atlas-in`
    None,
}

fn parse_stage(text: &str) -> Result<StageBounds, &'static str> {
    let numbers: Option<Vec<f64>> = text
        .split(',')
        .map(|part| part.trim().parse().ok().filter(|it: &f64| it.is_finite()))
        .collect();
    match numbers.as_deref() {
        Some(&[x, y, width, height]) if width > 0.0 && height > 0.0 => Ok(StageBounds {
            x,
            y,
            width,
            height,
        }),
        _ => Err("it must be four numbers, x,y,width,height, the last two above 0"),
    }
}

impl Args {
    pub fn run(self) -> Outcome {
        let Self {
            skeleton,
            out,
            name,
            art,
            images,
            stage,
            stage_box,
        } = self;
        let options = IngestOptions {
            out,
            name,
            sizes_only: art == Art::None,
            images,
            stage,
            stage_box,
        };
        let report = rigfarm::ingest(&skeleton, &options)?;
        report
            .findings
            .findings
            .iter()
            .try_for_each(|finding| say(format_args!("  {finding}")))?;
        say_wrote(&report.written)?;
        if !report.passed() {
            let message = "the specs do not give the export back; each BLOCK line says why";
            return Err(Error::new(Fault::Content, "ingest-blocked", message));
        }
        Ok(Exit::Done)
    }
}
