//! The JSON Schema of every document that rigfarm reads or writes.

use rigfarm_files::did_you_mean;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema, schema_for};

use crate::doctor::DoctorReport;
use crate::error::{Error, Fault};

/// The schema of one document, such as `rig` or `check`.
pub fn schema(name: &str) -> Result<Schema, Error> {
    let mut all = schemas();
    let Some(at) = all.iter().position(|(known, _)| *known == name) else {
        let near = did_you_mean(name, all.iter().map(|(known, _)| *known));
        let message = format!("no document is called {name:?}{near} (`rigfarm schema` lists them)");
        return Err(Error::new(Fault::Usage, "unknown-schema", message));
    };
    Ok(all.swap_remove(at).1)
}

/// The schema of every document, in order of name.
pub fn schemas() -> Vec<(&'static str, Schema)> {
    let mut all = vec![
        ("frames", schema_for!(rigfarm_render::frames::Sidecar)),
        ("clip", rigfarm_clip::SpecFile::schema()),
        ("check", written::<rigfarm_check::Report>()),
        ("clip-report", written::<rigfarm_clip::Report>()),
        ("fit", written::<crate::FitReport>()),
        ("pose", written::<crate::PoseReport>()),
        ("gate", written::<rigfarm_gate::Report>()),
        ("diff", written::<crate::DiffReport>()),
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
        ("doctor", written::<DoctorReport>()),
        ("project", written::<rigfarm_open::ProjectInventory>()),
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
