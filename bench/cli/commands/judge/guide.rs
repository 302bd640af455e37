//! `rigfarm guide`.

use rigfarm_gate::guide;

use crate::console;
use crate::failure::{Exit, Failure, Outcome};

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  rigfarm guide\n  rigfarm guide A05\n  rigfarm guide A39_DEFORM_KEEPS_TRIANGLE_WINDING"
)]
pub struct Arguments {
    /// Rules, by name or number; with none, all are listed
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
        .map(|name| guide::entry(name))
        .collect::<Result<Vec<_>, _>>();
    let entries = entries.map_err(|error| {
        Failure::new(
            Exit::Usage,
            "unknown-rule",
            format_args!("{error} (`rigfarm guide` lists them)"),
        )
    })?;
    console::say(match entries.is_empty() {
        true if arguments.markdown => guide::table(),
        true => guide::index(),
        false => entries.join("\n"),
    })?;
    Ok(Exit::Done)
}
