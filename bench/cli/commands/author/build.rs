//! `rigfarm build`

use std::path::PathBuf;

use rigfarm::report::RuleStatus;
use rigfarm::{BuildOptions, Error, Fault, Packing, Placement, Profile};

use crate::cli::candidate_args::CandidatePath;
use crate::cli::console::{is_stdout, publish, say_wrote, warn};
use crate::cli::exit::{Exit, Outcome};
use crate::cli::spec_args::SpecArgs;

const EXAMPLES: &str = "\
Examples:
  rigfarm build specs/ --out spine
  rigfarm build --rig rig.json --motion motion.json --out spine
  rigfarm build --cut hero --cuts cuts.json --pack --page-size 1024";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    named: CandidatePath,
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
    fn placement(&self) -> Result<Placement, Error> {
        if self.pack_shape == Some(PackShape::Polygon) {
            return Err(Error::usage(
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
        let options = BuildOptions {
            profile: self.profile,
            placement: self.placement()?,
        };
        let source = self.specs.source(&self.named)?;
        let out = self.out.or(self.specs.named()?.1).unwrap_or_default();
        let json = self.json.as_deref();
        let report = rigfarm::build(source, out, &options)?;
        report.warnings.iter().for_each(warn);
        publish(
            format_args!("{}{}", report.meshes, report.gate),
            json,
            &report.gate,
        )?;
        if !report.passed() {
            let message = format!(
                "{} assertion(s) failed — nothing written",
                report.gate.count(RuleStatus::Fail)
            );
            return Err(Error::new(Fault::Content, "gate-failed", message));
        }
        if !is_stdout(json) {
            say_wrote(&report.written)?;
        }
        Ok(Exit::Done)
    }
}
