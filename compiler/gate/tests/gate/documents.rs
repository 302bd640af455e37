//! The stored form of a report, and the names of the rules.

use rigfarm_gate::{Profile, RETIRED, RULES, Report, Status, find_rule};
use rigfarm_spine::SkeletonData;

use crate::case::Case;

#[test]
fn a_stored_report_is_still_read() {
    let stored = r#"{"spec": "build-report/1", "profile": "spine-html", "green": false,
        "assertions": [{"name": "A17_ATLAS_PAGE_FILES_EXIST", "status": "FAIL", "messages": ["page \"a.png\" is gone"]}],
        "stats": {"pages": 1, "regions": 1, "bones": 1, "slots": 1, "animations": 0, "version": "4.3.13",
                  "regionAttachments": 1, "meshAttachments": 0, "physicsConstraints": 0, "rig": null}}"#;
    let report: Report = serde_json::from_str(stored).unwrap();
    assert_eq!(
        (report.profile, report.count(Status::Fail)),
        (Profile::RigPlay, 1)
    );
}

#[test]
fn the_last_line_counts_what_was_judged() {
    let expected = "  ..    pages=1 regions=5 bones=13 slots=7 animations=4 version=4.3.13 regionAttachments=2 \
                    meshAttachments=3 physicsConstraints=1 rig=everything profile=rig-play";
    assert_eq!(
        Case::clean().report().to_string().lines().last(),
        Some(expected)
    );
}

#[test]
fn every_number_up_to_52_is_one_current_or_retired_rule() {
    assert!(RULES.is_sorted_by_key(|rule| rule.name));
    for number in (0..=52).map(|number| format!("A{number:02}")) {
        assert_ne!(
            find_rule(&number).is_some(),
            RETIRED.iter().any(|retired| retired.0 == number),
            "{number}"
        );
    }
    assert_eq!(
        find_rule("curve_array_length").unwrap().name,
        "A05_CURVE_ARRAY_LENGTH"
    );
}

#[test]
fn a_skeleton_that_is_written_out_loads_as_the_same_data() {
    let data = SkeletonData::from_json(include_str!("everything.json"), "").unwrap();
    let written = data.to_json().to_string();
    assert_eq!(SkeletonData::from_json(&written, "").unwrap(), data);
}
