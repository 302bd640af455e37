//! `rigfarm validate`.

use std::path::{Path, PathBuf};

use rigfarm_files::read_text;
use rigfarm_gate::{Input, PageFolder, Profile, Status, read_as_written};
use rigfarm_open::{atlas_for, rig_file};
use rigfarm_rig::{Inputs, declarations};

use crate::candidate_args::CandidatePath;
use crate::console;
use crate::failure::{Exit, Failure, Outcome};

const SPECS: &str = "Specs, to hold the files to what they declare";

#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  rigfarm validate spine/
  rigfarm validate hero.json --atlas art.atlas --json report.json
  rigfarm validate spine/ --rig rig.json --motion motion.json --profile rig-play")]
pub struct Arguments {
    #[command(flatten)]
    named: CandidatePath,
    /// The atlas, if it is not the evident one beside the skeleton
    #[arg(long, value_name = "FILE")]
    atlas: Option<PathBuf>,
    /// The rulebook: spine (validity) or rig-play (also renderer policy and the rig's invariants)
    #[arg(long, value_name = "NAME", default_value_t)]
    profile: Profile,
    /// Write the verdicts as JSON; - is stdout
    #[arg(long, visible_alias = "report", value_name = "FILE")]
    json: Option<PathBuf>,
    /// The rig spec
    #[arg(long, value_name = "FILE", requires = "motion", help_heading = SPECS)]
    rig: Option<PathBuf>,
    /// The motion spec
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = SPECS)]
    motion: Option<PathBuf>,
    /// The cut manifest
    #[arg(long, value_name = "FILE", requires = "rig", help_heading = SPECS)]
    manifest: Option<PathBuf>,
    /// Take the specs, and the candidate if none is named, from this entry of --cuts
    #[arg(long, value_name = "NAME", requires = "cuts", conflicts_with = "rig", help_heading = SPECS)]
    cut: Option<String>,
    /// A cuts.json
    #[arg(long, value_name = "FILE", requires = "cut", help_heading = SPECS)]
    cuts: Option<PathBuf>,
    /// The folder of the rig's images, in place of the one that it names
    #[arg(long, value_name = "DIR", help_heading = SPECS)]
    images: Option<PathBuf>,
    /// The atlas that the rig took its regions from
    #[arg(long, value_name = "ATLAS", help_heading = SPECS)]
    atlas_in: Option<PathBuf>,
    /// The folder that the specs were built into, as another way to name the candidate
    #[arg(long, value_name = "DIR", conflicts_with_all = ["candidate", "candidate_path"], help_heading = SPECS)]
    out: Option<PathBuf>,
}

impl Arguments {
    /// The specs if any were named, and the folder that they are built into if that is known.
    fn specs(&self) -> Result<(Option<Inputs>, Option<PathBuf>), Failure> {
        let cut = self
            .cuts
            .as_ref()
            .zip(self.cut.as_ref())
            .map(|(cuts, name)| Inputs::from_cuts(cuts, name));
        let (listed, out) = cut.transpose()?.unzip();
        let pair = self.rig.as_ref().zip(self.motion.as_ref());
        let named = pair.map(|(rig, motion)| Inputs {
            manifest: self.manifest.clone(),
            ..Inputs::new(rig, motion)
        });
        let inputs = listed.or(named).map(|inputs| Inputs {
            images: self.images.clone(),
            atlas: self.atlas_in.clone(),
            ..inputs
        });
        Ok((inputs, self.out.clone().or(out)))
    }
}

pub fn run(arguments: &Arguments) -> Outcome {
    let (inputs, out) = arguments.specs()?;
    let path = rig_file(
        arguments
            .named
            .given()
            .or(out.as_deref())
            .map_or_else(|| arguments.named.path(), Ok)?,
    )?;
    let skeleton = read_as_written(&path)?;
    let atlas_path = arguments.atlas.clone().map_or_else(|| atlas_for(&path), Ok);
    let atlas = atlas_path.as_deref().map_or(Ok(String::new()), read_text)?;
    let pages = PageFolder(
        atlas_path
            .as_deref()
            .ok()
            .and_then(Path::parent)
            .map(Path::to_owned)
            .unwrap_or_default(),
    );
    let facts = inputs.as_ref().map(declarations).transpose()?;

    let input = Input {
        profile: arguments.profile,
        facts: facts.as_ref(),
        ..Input::new(&skeleton, &atlas, &pages)
    };
    let report = rigfarm_gate::run(&input);
    // Only a skeleton that draws nothing can do without an atlas.
    if report.stats.region_attachments + report.stats.mesh_attachments > 0 {
        atlas_path?;
    }
    let verdict = if report.green {
        "green".to_owned()
    } else {
        format!("{} assertion(s) failed", report.count(Status::Fail))
    };
    console::publish(
        format_args!("{report}rigfarm: {verdict}"),
        arguments.json.as_deref(),
        &report,
    )?;
    Ok(Exit::from_verdict(report.green))
}
