//! `rigfarm schema`.

use std::path::Path;

use schemars::Schema;

use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigfarm schema\n  rigfarm schema rig > rig.schema.json")]
pub struct Arguments {
    /// The document; with none, all are listed
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    match &arguments.name {
        Some(name) => console::write_json(Path::new("-"), &rigfarm::schema(name)?)?,
        None => console::say(String::from_iter(
            rigfarm::schemas()
                .iter()
                .map(|(name, schema)| index_line(name, schema)),
        ))?,
    }
    Ok(Exit::Done)
}

/// The name, and the first sentence of what the schema says of itself.
fn index_line(name: &str, schema: &Schema) -> String {
    let about = ["description", "title"]
        .iter()
        .find_map(|key| schema.get(*key)?.as_str())
        .unwrap_or_default();
    let about = about.replace('\n', " ");
    format!(
        "{name:<14} {}\n",
        about
            .split(". ")
            .next()
            .unwrap_or_default()
            .trim_end_matches('.')
    )
}
