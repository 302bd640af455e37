//! `rigfarm schema`.

use std::path::Path;

use rigfarm_files::did_you_mean;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, schema_for};

use crate::commands::draw::Diagnosis;
use crate::console;
use crate::failure::{Exit, Failure, Outcome};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  rigfarm schema\n  rigfarm schema rig > rig.schema.json")]
pub struct Arguments {
    /// The document; with none, all are listed
    name: Option<String>,
}

pub fn run(arguments: &Arguments) -> Outcome {
    let all = all();
    match &arguments.name {
        None => console::say(
            all.iter()
                .map(|(name, schema)| index_line(name, schema))
                .collect::<String>(),
        )?,
        Some(wanted) => {
            let (_, schema) = all.iter().find(|(name, _)| name == wanted).ok_or_else(|| {
                let near = did_you_mean(wanted, all.iter().map(|(name, _)| *name));
                let message =
                    format!("no document is called {wanted:?}{near} (`rigfarm schema` lists them)");
                Failure::new(Exit::Usage, "unknown-schema", message)
            })?;
            console::write_json(Path::new("-"), schema)?;
        }
    }
    Ok(Exit::Done)
}

/// In order of name.
fn all() -> Vec<(&'static str, Schema)> {
    let mut all = vec![
        ("frames", schema_for!(rigfarm_render::frames::Sidecar)),
        ("clip", rigfarm_clip::SpecFile::schema()),
        ("check", written::<rigfarm_check::Report>()),
        ("clip-report", written::<rigfarm_clip::Report>()),
        ("gate", written::<rigfarm_gate::Report>()),
        ("diff", written::<rigfarm_gate::diff::Diff>()),
        ("info", written::<rigfarm_open::Inventory>()),
        ("sample", written::<rigfarm_open::Sample>()),
        ("info3d", written::<rigfarm_gltf::Inventory>()),
        ("sample3d", written::<rigfarm_gltf::Sample>()),
        ("ladder", schema_for!(rigfarm_farm::ladder::Description)),
        (
            "ladder-report",
            written::<rigfarm_farm::ladder::LadderReport>(),
        ),
        ("bench", written::<rigfarm_farm::ladder::Bench>()),
        ("doctor", written::<Diagnosis>()),
    ];
    let listed = [
        rigfarm_rig::schemas,
        rigfarm_farm::schemas,
        rigfarm_page::schemas,
        rigfarm_export::schemas,
    ];
    all.extend(listed.iter().flat_map(|schemas| schemas()));
    all.sort_by_key(|(name, _)| *name);
    all
}

/// The schema of a document that rigfarm only writes: a field that may be null is still always there.
fn written<T: JsonSchema>() -> Schema {
    SchemaSettings::default()
        .for_serialize()
        .into_generator()
        .into_root_schema_for::<T>()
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
