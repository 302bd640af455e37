//! The input formats, as types. Their doc comments are the descriptions in the JSON Schemas.

mod attachment;
mod constraint;
mod generator;
mod manifest;
mod motion;
mod rig;
mod timeline;

pub(crate) use attachment::*;
pub(crate) use constraint::*;
pub(crate) use generator::*;
pub(crate) use manifest::*;
pub(crate) use motion::*;
pub(crate) use rig::*;
use schemars::Schema;
use serde_json::{Map, Value, json};
pub(crate) use timeline::*;

use crate::read::{Definitions, Named, Read, record_schema};

pub(crate) const RIG_TAG: &str = "rigc-rig/1";
pub(crate) const MOTION_TAG: &str = "rigc-motion/1";

/// The JSON Schemas of the compiler's inputs, by short name.
pub(crate) fn schemas() -> Vec<(&'static str, Schema)> {
    vec![
        (
            "rig",
            document(RIG_TAG, true, |definitions| {
                record_schema::<RigSpec>(definitions, None)
            }),
        ),
        (
            "motion",
            document(MOTION_TAG, true, |definitions| {
                record_schema::<MotionSpec>(definitions, None)
            }),
        ),
        (
            "manifest",
            document("Cut manifest", false, |definitions| {
                record_schema::<Manifest>(definitions, None)
            }),
        ),
        ("cuts", document("cuts.json", false, Named::<Cut>::schema)),
    ]
}

fn document(title: &str, is_tag: bool, body: impl Fn(&mut Definitions) -> Value) -> Schema {
    let mut definitions = Definitions::new();
    let mut body = body(&mut definitions);
    if is_tag {
        body["properties"]["spec"] = json!({"const": title});
    }
    let mut schema = Map::new();
    schema.insert(
        "$schema".into(),
        "https://json-schema.org/draft/2020-12/schema".into(),
    );
    schema.insert("title".into(), title.into());
    schema.append(body.as_object_mut().unwrap_or(&mut Map::new()));
    schema.insert("$defs".into(), definitions.into());
    schema.into()
}
