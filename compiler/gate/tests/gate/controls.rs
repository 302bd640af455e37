//! Every rule is seen to pass, to let borderline data through, and to skip when it has nothing to measure.

use std::collections::BTreeMap;

use rigfarm_gate::{Generator, Input, Kind, Profile, RULES, Report, Status};
use serde_json::json;

use crate::case::{Case, Edit, FLAG, png};
use crate::mutants::{DEFORM, fold};

fn numbers(report: &Report, status: Status) -> Vec<&str> {
    report
        .assertions
        .iter()
        .filter(|row| row.status == status)
        .map(|row| &row.name[..3])
        .collect()
}

fn judge_text(skeleton: &str, profile: Profile) -> Report {
    rigfarm_gate::run(&Input {
        profile,
        ..Input::new(skeleton, "", &BTreeMap::<String, Vec<u8>>::new())
    })
}

#[test]
fn every_rule_passes_on_a_clean_case() {
    let strict = Case::clean().report();
    assert!(strict.green, "{strict}");
    assert_eq!(
        (strict.count(Status::Pass), numbers(&strict, Status::Skip)),
        (49, vec!["A43"]),
        "{strict}"
    );

    let tinted = Case::clean()
        .tint()
        .with(|case| case.profile = Profile::Spine)
        .report();
    assert_eq!(
        (tinted.count(Status::Pass), tinted.count(Status::Prof)),
        (36, 14),
        "{tinted}"
    );
}

fn mute_ik(case: &mut Case) -> &mut Case {
    case.set("/constraints/2/mix", json!(0))
        .remove("/animations/lean/ik")
}

#[rustfmt::skip]
const TOLERATED: &[(&str, Status, Edit)] = &[
    ("A06", Status::Pass, |c| c.edit_atlas("false", "true").with(|c| c.profile = Profile::Spine)),
    ("A07", Status::Pass, |c| c.with(|c| c.atlas = c.atlas.replace("\nbounds", "\r\n\tbounds"))),
    ("A09", Status::Pass, |c| c.declare(|f| f.durations[0].1 = 1.0 + 1.0 / 60.0)),
    ("A09", Status::Pass, |c| c.set("/animations/idle/bones/aim/translate/1/time", json!(32.1)).declare(|f| f.durations[0].1 = 32.1)),
    ("A15", Status::Skip, |c| c.set("/animations/idle/bones/tail", json!({"rotate": [{}]})).declare(|f| f.idle_drives_meshes = true)),
    ("A16", Status::Pass, |c| c.set("/skeleton/spine", json!("4.3.75-beta"))),
    ("A16", Status::Pass, |c| c.set("/skeleton/spine", json!("4.3"))),
    ("A19", Status::Pass, |c| c
        .with(|c| c.atlas += "\nplate.png\nsize: 100, 100\nplate\nbounds: 0, 0, 100, 100\n")
        .with(|c| drop(c.pages.insert("plate.png".into(), png(100, 100, 255))))),
    ("A21", Status::Pass, |c| c
        .declare(|f| (f.generated_meshes[0].generator, f.generated_meshes[0].soft_bone) = (Generator::Grid, Some("tail".into())))),
    ("A23", Status::Pass, |c| c.set("/constraints/5/strength", json!(0)).set("/constraints/5/damping", json!(1))),
    // The mix is above 0 only inside a Bezier span.
    ("A23", Status::Pass, |c| c
        .set("/constraints/5/mix", json!(0))
        .set("/animations/work/physics/wag", json!({"mix": [{"value": 0, "curve": [0.3, 1, 0.6, 1]}, {"time": 1, "value": 0}]}))),
    ("A29", Status::Pass, |c| c.set("/animations/work/bones/mass/translatey/1/value", json!(30))),
    ("A35", Status::Pass, |c| c.set_in(DEFORM, "1", json!({"time": 1, "offset": 3, "vertices": [1, 1, 1]}))),
    ("A38", Status::Pass, |c| c.set("/bones/-", json!({"name": "plume", "parent": "hat", "skin": true})).set("/skins/1/bones", json!(["plume"]))),
    ("A39", Status::Pass, |c| c.set("/bones/1/scaleX", json!(-1))),
    ("A39", Status::Pass, |c| fold(c).set("/animations/work/slots/flag/attachment/-", json!({"time": 0.5}))),
    ("A39", Status::Pass, |c| fold(c).set("/animations/work/slots/flag/alpha", json!([{"time": 0.5}]))),
    ("A39", Status::Skip, |c| fold(c).declare(|f| f.deform_may_fold.push("flag".into()))),
    ("A40", Status::Skip, |c| c.remove("/constraints/1/additive").set("/animations/idle/slider", json!({"nod": {"mix": [{}]}}))),
    ("A40", Status::Pass, |c| c
        .remove("/constraints/1/additive")
        .set("/constraints/0/skin", json!(true)).set("/skins/0/slider", json!(["lean"]))
        .set("/constraints/1/skin", json!(true)).set("/skins/1/slider", json!(["nod"]))),
    ("A47", Status::Pass, |c| c.set("/constraints/2/mix", json!(0))),
    ("A47", Status::Skip, |c| mute_ik(c).declare(|f| f.consumer_driven_mix.push(("ik".into(), "reach".into())))),
    ("A47", Status::Skip, |c| mute_ik(c).set("/skeleton/hash", json!("from the editor")).with(|c| c.facts = None)),
    // The flag draws only the upper left half of its rectangle.
    ("A49", Status::Pass, |c| c.edit_atlas("24, 0, 8, 8", "20, 4, 4, 4")),
    ("A51", Status::Pass, |c| c.set("/bones/12/rotation", json!(184))),
    ("A52", Status::Pass, |c| c.set_in(FLAG, "vertices", json!([2, 5, 10, 8, 0.5, 1, 0, 8, 0.5, 1, 1, 0, 0, 1, 1, 1, 8, 8, 1]))),
];

#[test]
fn borderline_data_gets_through() {
    for (index, (number, status, edit)) in TOLERATED.iter().enumerate() {
        let mut case = Case::clean();
        edit(&mut case);
        assert_eq!(
            case.row(number).status,
            *status,
            "control {index}\n{}",
            case.report()
        );
        assert!(case.report().green, "control {index}\n{}", case.report());
    }
}

#[test]
fn a_rule_with_no_subject_skips_and_only_a_prohibition_passes() {
    let report = judge_text(r#"{"skeleton": {"spine": "4.3"}}"#, Profile::RigPlay);
    assert_eq!(
        numbers(&report, Status::Pass),
        ["A00", "A01", "A02", "A12", "A16"],
        "{report}"
    );
    assert_eq!(report.count(Status::Skip), 45);
    assert!(
        report
            .assertions
            .iter()
            .all(|row| row.status == Status::Pass || !row.messages[0].is_empty())
    );
}

#[test]
fn text_that_does_not_load_fails_once_and_is_never_passed() {
    for text in ["", "{\"bones\": [", "[]"] {
        let report = judge_text(text, Profile::Spine);
        assert_eq!(
            (numbers(&report, Status::Fail), report.count(Status::Pass)),
            (vec!["A00"], 0),
            "{report}"
        );
    }
}

#[test]
fn the_profile_is_decided_before_the_subject() {
    let report = Case::clean()
        .with(|case| (case.facts, case.profile) = (None, Profile::Spine))
        .report();
    for (rule, row) in RULES.iter().zip(&report.assertions) {
        assert_eq!(
            row.status == Status::Prof,
            rule.kind != Kind::Validity,
            "{row}"
        );
    }
}

#[test]
fn a_rule_counts_once_and_lists_a_bounded_number_of_faults() {
    let mut case = Case::clean();
    for index in 0..100 {
        case.set(
            "/bones/-",
            json!({"name": format!("old{index}"), "parent": "root", "transform": "noScale"}),
        );
    }
    let report = case.report();
    assert_eq!(numbers(&report, Status::Fail), ["A02"]);
    assert_eq!(case.row("A02").messages[20..], ["and 80 more"]);
    let summary = "50 assertions: 49 measured (48 passed, 1 failed), 1 skipped, 0 not in profile \"rig-play\"";
    assert!(report.to_string().contains(summary), "{report}");
}
