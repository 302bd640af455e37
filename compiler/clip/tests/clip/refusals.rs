//! Specs and libraries that are refused, and specs as people type them.

use rigfarm_clip::{Compiler, Library, SpecFile};
use rigfarm_gltf::Model;
use serde_json::json;

use crate::played::{LIBRARY, compile, spec};

#[track_caller]
fn refusal(spec: SpecFile) -> String {
    let batch = compile(spec);
    assert!(!batch.report().ok && batch.to_glb().is_err());
    batch
        .refusals()
        .first()
        .unwrap_or_else(|| panic!("{}", batch.report()))
        .to_string()
}

#[test]
fn a_wrong_bone_or_word_is_refused_with_what_to_use() {
    let cases = [
        (
            json!({"upperarm_r": {"twist": 30}}),
            "put the twist on lowerarm_r or hand_r",
        ),
        (
            json!({"legs": {"twist": 30}}),
            "put the twist on calf_l or foot_l",
        ),
        (json!({"index_01_l": {"twist": 30}}), "use hands"),
        (json!({"root": {"yaw": 30}}), "use pelvis"),
        (json!({"spine_01": {"fwd": 5}}), "use spine_02 and spine_03"),
        (json!({"LeftForeArm": {"bend": 5}}), "use lowerarm_l"),
        (
            json!({"lowerarm": {"bend": 5}}),
            "use lowerarm_l or lowerarm_r",
        ),
        (
            json!({"uperarm_r": {"fwd": 5}}),
            "did you mean \"upperarm_r\"",
        ),
        (json!({"fingers_l": {"bend": 5}}), "only for a mask"),
        (json!({"Head": {"out": 5}}), "use left or lean"),
        (json!({"Head": {"yaww": 5}}), "did you mean \"yaw\""),
        (json!({"Head": {"aim": [0, 0, 0]}}), "must be a direction"),
        (json!({"Head": {"yaw": 1e9}}), "from -720 to 720"),
    ];
    for (set, advice) in cases {
        let message = refusal(spec(json!({"keys": [{"f": 0, "set": set}]})));
        assert!(
            message.contains("keys[0].set") && message.contains(advice),
            "{message}"
        );
    }
}

#[test]
fn a_wrong_pose_clip_or_shape_is_refused_with_what_to_use() {
    let cases = [
        (json!({"base": "gaurd"}), "did you mean \"guard\""),
        (json!({"base": "Walk_Loop"}), "write \"Walk_Loop@0\""),
        (
            json!({"base": "sword_idle"}),
            "no clip \"Sword_Idle\"; add the file",
        ),
        (json!({"base": "Punch_Jab@99"}), "use 0 to 21, first, last"),
        (
            json!({"base": {"clip": "Wlak_Loop"}}),
            "did you mean \"Walk_Loop\"",
        ),
        (json!({"base": "@prev"}), "there is none"),
        (
            json!({"poses": {"a": {"from": "b"}, "b": {"from": "~a"}}}),
            "a from b from a",
        ),
        (
            json!({"keys": [{"f": 3, "ease": "inout"}]}),
            "did you mean \"inOut\"",
        ),
        (
            json!({"keys": [{"f": 3}, {"f": 3}]}),
            "two keys of one layer are at frame 3",
        ),
        (json!({"hands": {"l": "fsit"}}), "did you mean \"fist\""),
        (json!({"lookLok": true}), "did you mean \"lookLock\""),
        (json!({"name": null}), "needs a \"name\""),
        (json!({"duration": null}), "needs a \"duration\""),
        (json!({"frames": 20}), "duration gives 31 frames"),
        (json!({"duration": 1e9}), "to 600"),
        (
            json!({"duration": 600, "variants": [{"suffix": "_Slow", "timeScale": 0}]}),
            "from 0.01 to 100",
        ),
        (
            json!({"duration": 600, "variants": [{"suffix": "_Slow", "timeScale": 2}]}),
            "the limit is 18000",
        ),
        (
            json!({"variants": vec![json!({"suffix": "_A"}); 256]}),
            "257 clips; the limit is 256",
        ),
        (
            json!({"duration": 600, "variants": vec![json!({"suffix": "_A"}); 3]}),
            "the limit for one spec is 60000",
        ),
        (
            json!({"variants": [{"suffix": ""}]}),
            "already makes a clip named \"Test\"",
        ),
        (json!({"plant": {"l": [[9, 3]]}}), "must run forwards"),
        (json!({"travel": "auto"}), "no foot pushes"),
    ];
    for (fields, advice) in cases {
        let message = refusal(spec(fields));
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn a_refusal_gives_the_line_and_column() {
    let cases = [
        ("{\"name\": \"é\",\n  \"duraton\": 1}", "a.json:2:3:"),
        (
            "{\"name\": \"A\", \"keys\": [{\"f\": 0, \"set\": {\"Head\": {},\n   \"Haed\": {}}}]}",
            "a.json:2:4:",
        ),
        (
            "{\"name\": \"A\", \"duration\": 1,\n \"base\": \"idel\"}",
            "a.json:2:10:",
        ),
        (
            "{\"name\": \"A\",\n\"name\": \"B\"}",
            "a.json:2:1: the key \"name\" is given twice",
        ),
        ("{\"name\": \"A\",\n\"keys\": [}", "a.json:2:"),
        ("[]", "a.json:1:1: a spec is one JSON object"),
    ];
    for (text, start) in cases {
        let message = refusal(SpecFile::new("a.json", text));
        assert!(message.starts_with(start), "{message}");
    }
}

#[test]
fn comments_trailing_commas_remarks_and_a_code_fence_change_nothing() {
    let typed = "// a test\r\n{\"$schema\": \"x\", \"name\": \"Test\", /* why */ \"duration\": 1.0, \"base\": \"idle\",}\r\n";
    for text in [typed.to_owned(), format!("\n```json\n{typed}```\n")] {
        assert!(
            compile(SpecFile::new("a.json", text)).to_glb().unwrap()
                == compile(spec(json!({}))).to_glb().unwrap()
        );
    }
}

#[test]
fn one_refused_spec_does_not_hide_the_others() {
    let compiler = Compiler::new(&LIBRARY, None).unwrap();
    let batch = compiler.compile(&[SpecFile::new("dir/bad.json", ""), spec(json!({}))]);
    let verdicts: Vec<_> = batch
        .report()
        .clips
        .iter()
        .map(|clip| (&*clip.name, clip.ok))
        .collect();
    assert_eq!(verdicts, [("bad", false), ("Test", true)]);
    assert_eq!(
        compiler.compile(&[]).to_glb().unwrap_err().code(),
        "clip-none"
    );
}

#[test]
fn a_body_without_the_joints_is_refused_by_the_first_missing_one() {
    let text = br#"{"asset": {"version": "2.0"}, "nodes": [{"name": "DEF-pelvis"}]}"#;
    let error = Library::new(&[Model::parse(text, "fox.gltf".as_ref()).unwrap()])
        .unwrap_err()
        .to_string();
    assert!(
        error.starts_with("fox.gltf: it has no joint \"pelvis\"") && error.contains("DEF-pelvis"),
        "{error}"
    );
}

#[test]
fn the_schema_describes_keys_and_bones_as_they_are_written() {
    let schema = SpecFile::schema().to_value();
    assert_eq!(schema["$defs"]["Key"]["required"], json!(["f"]));
    assert_eq!(
        schema["$defs"]["Words"]["additionalProperties"],
        json!(false)
    );
    assert_eq!(schema["$defs"]["Drag"]["type"], json!("object"));
}
