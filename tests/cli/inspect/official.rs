//! Poses of every version and format against those recorded from the oracle's runtimes.

use serde_json::Value;

use super::synthetic;
use crate::run::rigfarm;

/// Asserts that `found` has all that `wanted` has, with numbers as near as four recorded decimals allow.
fn assert_holds(found: &Value, wanted: &Value, at: &str) {
    match (found, wanted) {
        (Value::Number(a), Value::Number(b)) => {
            assert!(
                (a.as_f64().unwrap() - b.as_f64().unwrap()).abs() < 2e-4,
                "{at}: {a}, not {b}"
            )
        }
        (Value::Array(a), Value::Array(b)) if a.len() == b.len() => {
            a.iter()
                .zip(b)
                .enumerate()
                .for_each(|(index, (a, b))| assert_holds(a, b, &format!("{at}[{index}]")));
        }
        (_, Value::Object(fields)) => fields
            .iter()
            .for_each(|(key, b)| assert_holds(&found[key], b, &format!("{at}.{key}"))),
        _ => assert_eq!(found, wanted, "{at}"),
    }
}

#[test]
fn invented_skeletons_pose_as_the_official_runtimes_pose_them() {
    let recorded = std::fs::read_to_string(synthetic().join("official-poses.jsonl")).unwrap();
    assert_eq!(
        recorded.lines().count(),
        20,
        "five versions, two skeletons, two formats"
    );
    for line in recorded.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let file = case["file"].as_str().unwrap();
        let sample = rigfarm(
            &synthetic(),
            ["sample", file, "--animation", "one", "--skin", "other"],
        )
        .exits(0)
        .json();
        for frame in case["frames"].as_array().unwrap() {
            assert_holds(
                &sample["frames"][frame["index"].as_u64().unwrap() as usize],
                frame,
                file,
            );
        }
    }
}
