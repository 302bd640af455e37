//! A file that is read after a like one gives just what it gives alone.

use std::sync::Arc;

use rigfarm_spine::{Precedent, SkeletonData};
use serde_json::{Value, json};

fn original() -> Value {
    let path = "/../gate/tests/gate/everything.json";
    let text = std::fs::read(env!("CARGO_MANIFEST_DIR").to_owned() + path).unwrap();
    serde_json::from_slice(&text).unwrap()
}

fn precedent(text: &str) -> (Arc<SkeletonData>, Precedent) {
    let (data, precedent) = SkeletonData::from_bytes_like(text.as_bytes(), "a", None).unwrap();
    (data, precedent.unwrap())
}

#[track_caller]
fn read_after(precedent: &Precedent, text: &str) -> Option<Arc<SkeletonData>> {
    let alone = SkeletonData::from_bytes(text.as_bytes(), "b");
    let after = SkeletonData::from_bytes_like(text.as_bytes(), "b", Some(precedent));
    let after = after.map(|(data, _)| data);
    assert_eq!(format!("{after:?}"), format!("{alone:?}"), "{text}");
    after.ok()
}

/// The JSON pointer of every value.
fn pointers(value: &Value, above: &str) -> Vec<String> {
    let members = value.as_object().into_iter().flatten();
    let members = members.map(|(key, member)| (key.clone(), member));
    let items = value.as_array().into_iter().flatten().enumerate();
    let below = members.chain(items.map(|(index, item)| (index.to_string(), item)));
    let below = below.flat_map(|(key, one)| pointers(one, &format!("{above}/{key}")));
    below.chain([above.to_owned()]).collect()
}

/// Each change of one value: another number or name, or a list that is shorter or in another order.
fn changes(value: &Value) -> Vec<Value> {
    match value {
        Value::Number(number) => vec![json!(number.as_f64().unwrap() + 1.0)],
        Value::String(text) if text.starts_with("4.") => vec![json!("4.2"), json!("3.8")],
        Value::String(text) => vec![json!(format!("{text}2"))],
        Value::Array(items) if !items.is_empty() => {
            let mut swapped = items.clone();
            swapped.swap(items.len().saturating_sub(2), items.len() - 1);
            vec![json!(items[1..]), json!(swapped)]
        }
        Value::Object(members) => vec![
            members.clone().into_iter().skip(1).collect(),
            members.clone().into_iter().rev().collect(),
        ],
        _ => Vec::new(),
    }
}

#[test]
fn no_change_of_one_value_is_lost_on_what_is_lent() {
    let original = original();
    let (first, precedent) = precedent(&original.to_string());
    let mut outcomes = [0; 3];
    for pointer in pointers(&original, "") {
        for change in changes(original.pointer(&pointer).unwrap()) {
            let mut changed = original.clone();
            *changed.pointer_mut(&pointer).unwrap() = change;
            let is_lent = |data: Arc<SkeletonData>| {
                let mut pairs = data.animations.iter().zip(&first.animations);
                pairs.any(|(a, b)| Arc::ptr_eq(a, b))
            };
            let outcome = read_after(&precedent, &changed.to_string()).map(is_lent);
            outcomes[outcome.map_or(0, |is_lent| 1 + usize::from(is_lent))] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count >= 20), "{outcomes:?}");
}

#[test]
fn damaged_and_unusual_text_gets_the_same_answer() {
    let text = original().to_string();
    let (_, precedent) = precedent(&text);
    let marks = text.match_indices(['{', '}', ']', ':', ',']).step_by(5);
    let ends = [(0, "{"), (text.len() - 2, "}"), (text.len() - 1, "}")];
    for (at, _) in marks.chain(ends) {
        for put in ["", ",", "\u{a0}"] {
            read_after(&precedent, &[&text[..at], put, &text[at + 1..]].concat());
            read_after(&precedent, &[&text[..at], put, &text[at..]].concat());
        }
    }
    let body = text.strip_suffix('}').unwrap();
    for tail in [
        r#","skins":[]}"#,
        r#","animations":{}}"#,
        r#","sk\u0069ns":[]}"#,
        r#","other":1}"#,
        ",}",
        "} x",
        "}\0",
    ] {
        read_after(&precedent, &[body, tail].concat());
    }
    assert!(read_after(&precedent, &format!("\u{feff} {text}\r\n")).is_some());
}

#[test]
fn a_changed_animation_alone_is_read_again() {
    let mut json = original();
    let (first, precedent) = precedent(&json.to_string());
    json["bones"][1]["rotation"] = json!(12.5);
    json["animations"]["idle"]["color"] = json!("ff0000ff");
    let second = read_after(&precedent, &json.to_string()).unwrap();
    for (a, b) in first.animations.iter().zip(&second.animations) {
        assert_eq!(Arc::ptr_eq(a, b), a.name != "idle", "{}", a.name);
    }
}

#[test]
fn a_file_with_a_warning_lends_nothing() {
    let mut json = original();
    json["animations"]["idle"]["path"] = json!({ "ride": { "postion": [{}] } });
    let (data, precedent) =
        SkeletonData::from_bytes_like(json.to_string().as_bytes(), "a", None).unwrap();
    assert!(data.warnings.len() == 1 && precedent.is_none());
}
