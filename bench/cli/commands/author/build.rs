//! `rigfarm build`

use std::path::PathBuf;

use rigfarm_gate::{Profile, Status};
use rigfarm_rig::{BuildError, Options, Packing, Placement};

use super::spec_args::SpecArgs;
use crate::console::{is_stdout, publish, say, warn};
use crate::failure::{Exit, Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  rigfarm build --rig rig.json --motion motion.json --out spine
  rigfarm build --cut hero --cuts cuts.json --pack --page-size 1024";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    specs: SpecArgs,
    /// The folder for skeleton.json and skeleton.atlas
    #[arg(long, value_name = "DIR", required_unless_present = "cut")]
    out: Option<PathBuf>,
    /// The gate's rulebook: spine, or rig-play to add renderer policy and the rig's invariants
    #[arg(long, default_value = "spine")]
    profile: Profile,
    /// Write the gate's verdicts as JSON, green or red; - is stdout
    #[arg(long = "report", visible_alias = "json", value_name = "FILE")]
    json: Option<PathBuf>,
    /// Copy the page images into the output folder
    #[arg(long)]
    copy_images: bool,
    /// Pack the images onto shared pages in the output folder
    #[arg(long, conflicts_with_all = ["atlas_in", "copy_images"])]
    pack: bool,
    /// The longest side of a packed page [default: 2048]
    #[arg(long, value_name = "PIXELS", requires = "pack", value_parser = clap::value_parser!(u32).range(1..=16_384))]
    page_size: Option<u32>,
    /// The gutter about each packed region [default: 2]
    #[arg(long, value_name = "PIXELS", requires = "pack")]
    padding: Option<u32>,
    /// The sides of a packed page [default: pot]
    #[arg(long, requires = "pack")]
    page_edges: Option<PageEdges>,
    /// What a packed region takes up [default: rect]
    #[arg(long, requires = "pack")]
    pack_shape: Option<PackShape>,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PageEdges {
    /// Powers of two
    Pot,
    /// As short as they can be
    Free,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum PackShape {
    /// Its rectangle
    Rect,
    #[value(hide = true)]
    Polygon,
}

impl Args {
    fn placement(&self) -> Result<Placement, Failure> {
        if self.pack_shape == Some(PackShape::Polygon) {
            return Err(Failure::usage(
                "polygon packing is not supported; use --pack-shape rect",
            ));
        }
        let usual = Packing::default();
        Ok(match (self.pack, self.copy_images) {
            (true, _) => Placement::Packed(Packing {
                page_size: self.page_size.unwrap_or(usual.page_size),
                padding: self.padding.unwrap_or(usual.padding),
                power_of_two: self.page_edges != Some(PageEdges::Free),
            }),
            (false, true) => Placement::Copied,
            (false, false) => Placement::Linked,
        })
    }

    pub fn run(self) -> Outcome {
        let placement = self.placement()?;
        let (inputs, listed_out) = self.specs.resolve()?;
        let options = Options {
            profile: self.profile,
            out: self.out.or(listed_out),
            placement,
        };
        let json = self.json.as_deref();
        let built = match rigfarm_rig::build(&inputs, &options) {
            Err(BuildError::Gate(report)) => {
                publish(&report, json, &report)?;
                let message = format!(
                    "{} assertion(s) failed — nothing written",
                    report.count(Status::Fail)
                );
                return Err(Failure::new(Exit::Refused, "gate-failed", message));
            }
            other => other?,
        };
        built.warnings().iter().for_each(warn);
        let written = built.write()?;
        publish(
            format_args!("{}{}", built.mesh_summary(), built.report()),
            json,
            built.report(),
        )?;
        if !is_stdout(json) {
            written
                .iter()
                .try_for_each(|path| say(format_args!("rigfarm: wrote {}", path.display())))?;
        }
        Ok(Exit::Done)
    }
}
