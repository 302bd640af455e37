//! Specs as people type and save them.

use serde_json::Value;

use super::project::{CASES, Project};

#[test]
fn every_fault_is_reported_once_with_its_place_and_near_spelling() {
    let project = Project::new();
    for (file, old, new) in [
        (
            "rig",
            r#""name": "lead", "parent""#,
            r#""nmae": "lead", "parent""#,
        ),
        ("rig", r#""x": 100}"#, r#""x": "100"}"#),
        (
            "rig",
            r#""parent": "thigh", "x": 50"#,
            r#""parent": "thigh", "x": 50, "x": 51"#,
        ),
        (
            "rig",
            r#"{"image": "tile.png"}"#,
            r#"{"image": "tiel.png"}"#,
        ),
        ("rig", r#""target": "foot""#, r#""target": "fóot""#),
        ("motion", r#""bone": "load""#, r#""bone": "laod""#),
        ("motion", r#""ease": "swing""#, r#""ease": "swign""#),
    ] {
        project.replace(&format!("constraints/{file}.json"), old, new);
    }
    let ran = project.build("constraints", "").exits(1);
    let expected = [
        ("error[spec-refused]: 7 error(s)", ""),
        (
            "rig.json:8:6: bones[1].nmae: unknown key \"nmae\"; did you mean \"name\"?",
            "",
        ),
        (
            "rig.json:9:47: bones[2].x: found the string \"100\"; it must be a number",
            "",
        ),
        ("rig.json:11:50: bones[4].x: \"x\" is stated twice", ""),
        (
            "rig.json:28:32: skins.default.cart.tile.image: cannot read",
            "did you mean \"tile.png\"?",
        ),
        (
            "rig.json:33:73: constraints[1].target: there is no bone named \"fóot\"; did you mean \"foot\"",
            "",
        ),
        (
            "motion.json:21:16: animations.lift.tracks[0].bone: there is no bone named \"laod\"; did you mean \"load\"",
            "",
        ),
        (
            "motion.json:33:82: animations.turn.tracks[3].keys[0].ease:",
            "did you mean \"swing\"?",
        ),
    ];
    assert_eq!(ran.stderr.lines().count(), expected.len(), "{}", ran.stderr);
    for (line, (start, end)) in ran.stderr.lines().zip(expected) {
        assert!(
            line.contains(start) && line.ends_with(end),
            "{line}\nlacks {start}"
        );
    }
    assert!(!project.path("out").exists());
}

#[test]
fn a_value_that_cannot_be_read_has_no_echo_in_the_other_file() {
    for (case, old, new) in [
        ("constraints", r#""type": "ik""#, r#""type": "IK""#),
        ("slots", r#""count": 3"#, r#""count": "3""#),
        (
            "meshes",
            r#""kind": "grid", "cols""#,
            r#""kind": "gird", "cols""#,
        ),
    ] {
        let project = Project::new();
        project.replace(&format!("{case}/rig.json"), old, new);
        let ran = project.build(case, "").exits(1);
        assert!(ran.stderr.contains(": 1 error(s)"), "{}", ran.stderr);
    }
}

#[test]
fn comments_trailing_commas_and_any_encoding_change_nothing() {
    let project = Project::new();
    let clean = project.skeleton("slots");
    let text = project.text("slots/rig.json");
    let typed = text
        .replace("\"bones\": [\n", "/* a */ \"bones\": [ // b\n")
        .replace("true}\n", "true,},\n");
    let utf16 = format!("\u{feff}{text}")
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let windows = format!("\u{feff}\n{text}\n")
        .replace('\n', "\r\n")
        .replace("../images", "..\\\\images");
    for bytes in [typed.into_bytes(), utf16, windows.into_bytes()] {
        project.write("slots/rig.json", bytes);
        assert_eq!(project.skeleton("slots"), clean);
    }
}

#[test]
fn a_file_of_another_kind_gets_one_message() {
    let project = Project::new();
    for (text, message) in [
        (String::new(), "rig.json:1:1: the file is empty"),
        (
            "{\n  \"a\": 1\n  \"b\": 2}".into(),
            "rig.json:2:9: not JSON",
        ),
        ("[".repeat(100_000), "not JSON"),
        ("[]".into(), "it must be an object"),
        (
            project.text("slots/motion.json"),
            "found \"rigc-motion/1\"; it must be \"rigc-rig/1\"",
        ),
        (r#"{"skeleton": {"spine": "4.3"}}"#.into(), "rigfarm ingest"),
    ] {
        project.write("slots/rig.json", text);
        let ran = project.build("slots", "").exits(1);
        assert!(
            ran.stderr.contains("1 error(s)") && ran.stderr.contains(message),
            "{}",
            ran.stderr
        );
    }
}

/// A JSON pointer to every value under `value`.
fn pointers(value: &Value, way: String, all: &mut Vec<String>) {
    match value {
        Value::Array(items) => items
            .iter()
            .enumerate()
            .for_each(|(index, item)| pointers(item, format!("{way}/{index}"), all)),
        Value::Object(members) => members
            .iter()
            .for_each(|(key, item)| pointers(item, format!("{way}/{key}"), all)),
        _ => {}
    }
    all.push(way);
}

#[test]
fn no_odd_value_anywhere_makes_the_compiler_panic() {
    let project = Project::new();
    let odd = [
        "0",
        "-1",
        "2147483647",
        "3e38",
        "1e-40",
        "\"\"",
        "\"root\"",
        "[]",
        "{}",
        "null",
        "true",
    ];
    let mut tried = 0;
    let mut refused = 0;
    for case in CASES {
        let (inputs, _) = rigfarm_rig::Inputs::from_cuts(&project.path("cuts.json"), case).unwrap();
        for path in inputs.spec_files() {
            let file = path.to_str().unwrap();
            let mut all = Vec::new();
            let sound = project.json(file);
            pointers(&sound, String::new(), &mut all);
            for pointer in all {
                let mut spec = sound.clone();
                *spec.pointer_mut(&pointer).unwrap() =
                    serde_json::from_str(odd[tried % odd.len()]).unwrap();
                project.write(file, spec.to_string());
                let result = rigfarm_rig::explain(&inputs);
                assert!(
                    result
                        .as_ref()
                        .err()
                        .is_none_or(|error| error.code() == "spec-refused"),
                    "{file} {pointer}"
                );
                tried += 1;
                refused += usize::from(result.is_err());
            }
            project.write(file, sound.to_string());
        }
    }
    assert!(tried > 1000 && refused > tried / 2, "{refused} of {tried}");
}

#[test]
fn schemas_are_closed_and_refer_only_to_their_own_definitions() {
    let schemas = rigfarm_rig::schemas();
    assert_eq!(
        schemas.iter().map(|(name, _)| *name).collect::<Vec<_>>(),
        ["rig", "motion", "manifest", "cuts", "findings"]
    );
    for (name, schema) in &schemas {
        let schema = schema.as_value();
        let mut all = Vec::new();
        pointers(schema, String::new(), &mut all);
        for pointer in all.iter().filter(|pointer| pointer.ends_with("/$ref")) {
            let target = schema.pointer(pointer).unwrap().as_str().unwrap();
            assert!(schema.pointer(&target[1..]).is_some(), "{name}: {target}");
        }
    }
    let bone = &schemas[0].1.as_value()["$defs"]["Bone"];
    assert_eq!(
        (&bone["required"], &bone["additionalProperties"]),
        (&serde_json::json!(["name"]), &Value::Bool(false))
    );
}
