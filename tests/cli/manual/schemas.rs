//! `rigfarm schema`, against the documents that the commands write.

use serde_json::Value;

use super::{ask, page, scratch_checkout};
use crate::run::rigfarm;

#[test]
fn every_listed_name_gives_a_schema_and_is_in_the_manual() {
    let index = ask("schema").exits(0).stdout;
    let names: Vec<&str> = index
        .lines()
        .map(|line| line.split(' ').next().unwrap())
        .collect();
    assert!(
        names.len() >= 25 && names.is_sorted_by(|a, b| a < b),
        "{names:?}"
    );
    let formats = page("docs/formats.md");
    for name in names {
        assert!(
            ask(&format!("schema {name}")).exits(0).json()["$schema"].is_string(),
            "{name}"
        );
        assert!(
            formats.contains(&format!("| `{name}` |")),
            "docs/formats.md lacks {name}"
        );
    }
}

#[test]
fn an_unknown_name_is_offered_the_near_one() {
    let stderr = ask("schema moton").exits(2).stderr;
    assert!(
        stderr.starts_with("error[unknown-schema]") && stderr.contains("\"motion\""),
        "{stderr}"
    );
}

/// Follows references, members and items, and asserts that each object has the keys that its schema says.
fn assert_keys_agree(root: &Value, schema: &Value, value: &Value, at: &str) {
    if let Some(pointer) = schema["$ref"].as_str() {
        return assert_keys_agree(root, root.pointer(&pointer[1..]).unwrap(), value, at);
    }
    for item in value.as_array().into_iter().flatten() {
        assert_keys_agree(root, &schema["items"], item, at);
    }
    let (Some(members), Some(properties)) = (value.as_object(), schema["properties"].as_object())
    else {
        return;
    };
    for key in schema["required"].as_array().into_iter().flatten() {
        assert!(
            members.contains_key(key.as_str().unwrap()),
            "{at} lacks {key}"
        );
    }
    let is_closed = ["oneOf", "anyOf", "allOf", "additionalProperties"]
        .iter()
        .all(|key| schema.get(key).is_none());
    for (key, member) in members {
        match properties.get(key) {
            Some(property) => assert_keys_agree(root, property, member, &format!("{at}.{key}")),
            None => assert!(!is_closed, "the schema of {at} lacks {key}"),
        }
    }
}

#[test]
fn written_documents_have_the_keys_of_their_schemas_and_the_tags_in_the_manual() {
    let folder = scratch_checkout();
    let formats = page("docs/formats.md");
    let specs =
        "--rig reference/1-chick/flawed/rig.json --motion reference/1-chick/flawed/motion.json";
    for (name, line, file) in [
        (
            "gate",
            &*format!("build {specs} --out built --report out.json"),
            "out.json",
        ),
        ("info", "info built --json out.json", "out.json"),
        (
            "diff",
            "diff built/skeleton.json built/skeleton.json --json out.json",
            "out.json",
        ),
        ("frames", "render built --out frames", "frames/frames.json"),
        (
            "check",
            "check built --frames reference/1-chick/frames --json out.json",
            "out.json",
        ),
        (
            "fit",
            "fit built --frames reference/1-chick/frames --out fitted",
            "fitted/fit.json",
        ),
        (
            "pose",
            "chainfit built --frame reference/1-chick/frames/hop/f0002.png --out out.json",
            "out.json",
        ),
        (
            "summary",
            "batch built --frames frames --out ranked --allow reference",
            "ranked/summary.json",
        ),
        (
            "batch",
            "batch built --frames frames --out ranked --allow reference",
            "ranked/results.jsonl",
        ),
    ] {
        rigfarm(folder.path(), line.split(' ')).exits(0);
        let document: Value =
            serde_json::from_slice(&std::fs::read(folder.path().join(file)).unwrap()).unwrap();
        let schema = ask(&format!("schema {name}")).json();
        assert_keys_agree(&schema, &schema, &document, name);
        let row = format!("| `{name}` | `{}` |", document["spec"].as_str().unwrap());
        assert!(formats.contains(&row), "docs/formats.md lacks {row}");
    }
}
