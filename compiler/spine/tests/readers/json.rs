use rigfarm_spine::limits::{MAX_BONES, MAX_JSON_OBJECTS};
use rigfarm_spine::*;

/// A skeleton with bones `root` and `arm` and slots `a` and `b`. `rest` starts on line 2.
fn read(version: &str, rest: &str) -> Result<SkeletonData, SpineError> {
    let head = r#""bones":[{"name":"root"},{"name":"arm","parent":"root"}],"slots":[{"name":"a","bone":"arm"},{"name":"b","bone":"arm"}]"#;
    SkeletonData::from_json(
        &format!("{{\"skeleton\":{{\"spine\":\"{version}\"}},{head},\n{rest}}}"),
        "s.json",
    )
}

fn attachments(body: &str) -> String {
    format!(r#""skins":[{{"name":"default","attachments":{{"a":{{{body}}}}}}}]"#)
}

fn animation(body: &str) -> String {
    format!(r#""animations":{{"go":{{{body}}}}}"#)
}

const TRIANGLE: &str = r#""type":"mesh","uvs":[0,0,1,0,0,1],"triangles":[0,1,2]"#;

#[test]
fn a_refusal_names_the_file_the_line_the_object_and_the_near_spelling() {
    let error = read("4.3", &animation("\"bones\":{\n\"arn\":{}}")).unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"s.json:3: animation "go", bone "arn": there is no bone "arn"; did you mean "arm"?"#
    );
    let error = read(
        "4.3",
        &animation(r#""bones":{"arm":{"rotate":[{"value":"9"}]}}"#),
    )
    .unwrap_err();
    assert_eq!(
        (error.line, &*error.object),
        (Some(2), "animations.go.bones.arm.rotate[0].value")
    );
}

#[test]
fn each_contradiction_is_refused() {
    let order = |offsets: &str| animation(&format!(r#""drawOrder":[{{"offsets":[{offsets}]}}]"#));
    let deform =
        r#""attachments":{"default":{"a":{"m":{"deform":[{"offset":5,"vertices":[1,2]}]}}}}"#;
    let mesh = |rest: &str| attachments(&format!(r#""m":{{{TRIANGLE},{rest}}}"#));
    for (rest, message) in [
        (
            mesh(r#""vertices":[0,0,1,0]"#),
            "has 4 numbers; 3 vertices need 6",
        ),
        (
            mesh(r#""vertices":[1,7,0,0,1,1,0,0,0,1,1,0,0,0,1]"#),
            "refers to bone 7",
        ),
        (
            mesh(r#""vertices":[0,0,1,0,0,1]"#).replace("1,2]", "1,3]"),
            "refers to vertex 3",
        ),
        (
            mesh(r#""vertices":[0,0,1,0,0,1]"#) + "," + &animation(deform),
            "2 numbers from offset 5; 6 fit",
        ),
        (attachments(r#""r":{"width":1}"#), r#"it has no "height""#),
        (
            attachments(r#""r":{"width":1,"height":1,"color":"red"}"#),
            "RRGGBB",
        ),
        (
            attachments(r#""r":{"width":1,"height":1,"sequence":{"count":99999}}"#),
            "the limit is 10000",
        ),
        (
            attachments(r#""l":{"type":"linkedmesh","source":"l"}"#),
            "it must be a mesh",
        ),
        (
            animation(r#""bones":{"arm":{"translate":[{"curve":[0,0,1,1]},{"time":1}]}}"#),
            "4 numbers; it needs 8",
        ),
        (
            animation(r#""bones":{"arm":{"rotat":[{}]}}"#),
            r#"did you mean "rotate""#,
        ),
        (
            r#""skins":[{"name":"a"},{"name":"a"}]"#.into(),
            "used twice",
        ),
        (order(r#"{"slot":"a","offset":2}"#), "there are 2 places"),
        (
            order(r#"{"slot":"a","offset":1},{"slot":"b","offset":0}"#),
            "two slots to one place",
        ),
        (
            order(r#"{"slot":"b","offset":-1},{"slot":"a","offset":1}"#),
            "setup order",
        ),
        (
            r#""constraints":[{"type":"ik","name":"k","target":"root"}]"#.to_owned(),
            "needs 1 or 2",
        ),
        (
            r#""constraints":[{"type":"physics","name":"p","bone":"arm","fps":1e9}]"#.to_owned(),
            "1 to 1000",
        ),
    ] {
        let error = read("4.3", &rest).unwrap_err();
        assert!(
            error.to_string().contains(message) && error.line == Some(2),
            "{error}"
        );
    }
}

#[test]
fn what_the_official_runtime_passes_over_is_reported() {
    let ik = r#"{"name":"k","bones":["arm"],"target":"root"}"#;
    for (version, rest, code) in [
        ("4.3", format!(r#""ik":[{ik}]"#), "other-version-key"),
        ("4.3", format!(r#""constraints":[{ik}]"#), "unknown-type"),
        (
            "4.2",
            format!(r#""ik":[{ik},{}]"#, ik.replace("\"k\"", "\"j\"")),
            "constraint-never-runs",
        ),
        (
            "4.2",
            animation(r#""bones":{"arm":{"rotat":[{}]}}"#),
            "unknown-timeline",
        ),
        (
            "4.2",
            animation(r#""bones":{"arm":{"rotate":[{"time":1},{}]}}"#),
            "keys-out-of-order",
        ),
        (
            "4.2",
            attachments(r#""c":{"type":"clipping","vertexCount":0,"vertices":[],"end":"z"}"#),
            "unknown-clip-end",
        ),
    ] {
        let codes: Vec<_> = read(version, &rest)
            .unwrap()
            .warnings
            .iter()
            .map(|warning| warning.code)
            .collect();
        assert_eq!(codes, [code]);
    }
}

#[test]
fn the_version_is_never_guessed() {
    for (text, code, message) in [
        (
            r#"{"skeleton":{"spine":"3.7.94"},"skins":{"default":{}}}"#,
            "spine-version",
            "3.7.94",
        ),
        (
            r#"{"skeleton":{"spine":"4.30.1"}}"#,
            "spine-version",
            "4.2 and 4.3 are read",
        ),
        (
            r#"{"bones":[{"name":"root"}]}"#,
            "spine-version",
            "declares no Spine version",
        ),
        (
            r#"{"name":"a package"}"#,
            "spine-not-skeleton",
            "not a Spine skeleton",
        ),
        (
            "{skeleton:{spine:4.1.24},bones:[{name:root}]}",
            "spine-syntax",
            "Minimal",
        ),
        (
            r#"{"skeleton":{"spine":"4.3"},"bones":[{"na"#,
            "spine-truncated",
            "ends here",
        ),
    ] {
        let error = SkeletonData::from_json(text, "s.json").unwrap_err();
        assert!(
            error.code() == code && error.to_string().contains(message),
            "{error}"
        );
    }
}

#[test]
fn older_constraints_are_put_in_evaluation_order() {
    let rest = r#""ik":[{"name":"late","order":1,"bones":["arm"],"target":"root"}],
        "transform":[{"name":"early","bones":["arm"],"target":"root","mixX":0.5}]"#;
    let data = read("4.2", rest).unwrap();
    assert_eq!(
        [&*data.constraints[0].name, &data.constraints[1].name],
        ["early", "late"]
    );
    let ConstraintKind::Transform(transform) = &data.constraints[0].kind else {
        panic!("not a transform")
    };
    assert_eq!(
        (transform.mixes, transform.mappings.len()),
        ([1.0, 0.5, 0.5, 1.0, 1.0, 1.0], 6)
    );
}

#[test]
fn a_curve_of_3_8_becomes_absolute_and_turns_the_short_way() {
    let keys = r#""bones":{"arm":{"rotate":[{"time":1,"angle":350,"curve":0.25,"c3":0.75,"c4":0.5},{"time":3,"angle":10}]}}"#;
    let data = read("3.8.99", &animation(keys)).unwrap();
    let curve = data.animations[0].timelines[0].curve().unwrap();
    assert_eq!(
        (&curve.values[..], curve.bezier(0)),
        (&[350.0, 370.0][..], Some(&[[1.5, 350.0, 2.5, 360.0]][..]))
    );
}

#[test]
fn limits_hold_and_deep_nesting_is_harmless() {
    let refuse = |rest: String| {
        SkeletonData::from_json(&format!(r#"{{"skeleton":{{"spine":"4.3"}},{rest}}}"#), "")
    };
    assert_eq!(
        refuse(format!(r#""bones":[{}{{}}]"#, "{},".repeat(MAX_BONES)))
            .unwrap_err()
            .code(),
        "spine-limit"
    );
    assert_eq!(
        refuse(format!(r#""x":[{}0]"#, "{},".repeat(MAX_JSON_OBJECTS)))
            .unwrap_err()
            .code(),
        "spine-limit"
    );
    assert!(
        refuse(format!(
            r#""x":{}{}"#,
            "[".repeat(100_000),
            "]".repeat(100_000)
        ))
        .is_ok()
    );
}

#[test]
fn a_model_edited_into_contradiction_fails_validation() {
    let mut data = read("4.3", r#""events":{}"#).unwrap();
    assert_eq!(data.validate(), Ok(()));
    data.bones[0].parent = Some(BoneId(1));
    assert_eq!(data.validate().unwrap_err().object, r#"bone "root""#);
}

/// As spine-core 4.3.13 plays it: `translate` keeps its place before `translatex`.
#[test]
fn a_repeated_key_keeps_its_first_place_and_takes_its_last_value() {
    let repeated = r#"{"skeleton":{"spine":"3.8","spine":"4.3.13"},
        "bones":[{"name":"gone"}],"bones":[{"name":"root","x":"a","\u0078":5}],
        "animations":{"a":{"bones":{"nobody":{}}},"b":{},"a":{"bones":{"root":{
            "translate":[{"x":1,"y":1}],"translatex":[{"value":20}],"translate":[{"x":9,"x":2,"y":3}]}}}}}"#;
    let clean = r#"{"skeleton":{"spine":"4.3.13"},"bones":[{"name":"root","x":5}],
        "animations":{"a":{"bones":{"root":{"translate":[{"x":2,"y":3}],"translatex":[{"value":20}]}}},"b":{}}}"#;
    let mut data = SkeletonData::from_json(repeated, "").unwrap();
    let warnings = std::mem::take(&mut data.warnings);
    assert_eq!(data, SkeletonData::from_json(clean, "").unwrap());
    assert_eq!(warnings.len(), 6);
    assert_eq!(
        warnings[0].message,
        r#"the key "bones" is repeated on line 2; its last value is used"#
    );
}

#[test]
fn a_fault_beside_a_repeated_key_is_refused_with_its_own_line() {
    for (fault, problem) in [
        (r#""arn":{}"#, "no bone"),
        (r#""root":{"rotate":[{"value":"x"}]}"#, "a number"),
    ] {
        let bones = format!("\"bones\":{{\"arm\":{{}},\"arm\":{{}},\n\n{fault}}}");
        let error = read("4.3", &animation(&bones)).unwrap_err();
        assert_eq!(error.line, Some(4), "{error}");
        assert!(error.problem.contains(problem), "{error}");
    }
}
