//! No value in the wrong place makes the gate or the diff panic.

use serde_json::{Value, json};

use crate::case::Case;

fn pointers(value: &Value, at: &str, all: &mut Vec<String>) {
    let children: Vec<(String, &Value)> = match value {
        Value::Object(members) => members
            .iter()
            .map(|(key, child)| (key.clone(), child))
            .collect(),
        Value::Array(items) => items
            .iter()
            .enumerate()
            .map(|(index, child)| (index.to_string(), child))
            .collect(),
        _ => Vec::new(),
    };
    for (key, child) in children {
        let pointer = format!("{at}/{key}");
        pointers(child, &pointer, all);
        all.push(pointer);
    }
}

#[test]
fn any_value_anywhere_gets_fifty_verdicts_and_equals_itself() {
    let strays = [
        json!(null),
        json!(-1),
        json!(0),
        json!(0.5),
        json!(1e19),
        json!("body"),
        json!([]),
        json!({}),
    ];
    let mut clean = Case::clean();
    let mut all = Vec::new();
    pointers(&clean.tint().skeleton, "", &mut all);
    for (index, pointer) in all.iter().enumerate() {
        for stray in [index, index + 3].map(|at| &strays[at % strays.len()]) {
            let mut case = clean.clone();
            assert_eq!(
                case.set(pointer, stray.clone()).report().assertions.len(),
                50
            );
            let text = case.skeleton.to_string();
            let diff = rigfarm_gate::diff::compare(&text, &text, &[]).unwrap();
            assert!(
                diff.measures().all(|measure| measure.ratio == 1.0),
                "{pointer} = {stray}\n{diff}"
            );
        }
    }
}
