//! `rigfarm guide`.

use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rigfarm guide\n  rigfarm guide A05\n  rigfarm guide A39_DEFORM_KEEPS_TRIANGLE_WINDING\n  rigfarm guide sheet"
)]
pub struct Arguments {
    /// Rules, by name or number; with none, all are listed. `sheet` gives a checklist for judging a 3D clip
    #[arg(value_name = "RULE")]
    rules: Vec<String>,
    /// Print every rule as a Markdown table
    #[arg(long, conflicts_with = "rules")]
    markdown: bool,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let entries = arguments
        .rules
        .iter()
        .map(|name| rigfarm::guide(name))
        .collect::<Result<Vec<_>, _>>()?;
    console::say(match entries.is_empty() {
        true if arguments.markdown => rigfarm::guide_table(),
        true => rigfarm::guide_index(),
        false => entries.join("\n"),
    })?;
    Ok(Exit::Done)
}
