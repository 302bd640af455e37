//! Carrying the difference between two specs over to a third, which says the same as the first in its own way.

use serde_json::Value;

use super::json::members;

/// What names an item of a list: a bone or a slot by its name, a track by what it keys.
fn identity(item: &Value) -> Option<[&Value; 4]> {
    let identity = ["name", "bone", "slot", "property"].map(|key| &item[key]);
    let is_keyed = item.get("t").is_some();
    match identity {
        _ if is_keyed => None,
        [name @ Value::String(_), ..] => Some([name; 4]),
        [.., Value::String(_)] => Some(identity),
        _ => None,
    }
}

/// Makes in `own` each change that leads from `before` to `after`.
pub(super) fn merge(own: &mut Value, before: &Value, after: &Value) {
    if before == after {
        return;
    }
    let are_named = |items: &[Value]| items.iter().all(|item| identity(item).is_some());
    match (&mut *own, before, after) {
        (Value::Object(own), Value::Object(_), Value::Object(now)) => {
            own.retain(|key, _| now.contains_key(key) || before.get(key).is_none());
            for (key, value) in members(after).filter(|(key, value)| before[key] != **value) {
                merge(own.entry(key).or_insert(Value::Null), &before[key], value);
            }
        }
        (Value::Array(own), Value::Array(before), Value::Array(after))
            if are_named(before) && are_named(after) =>
        {
            merge_items(own, before, after);
        }
        _ => own.clone_from(after),
    }
}

fn merge_items(own: &mut Vec<Value>, before: &[Value], after: &[Value]) {
    let place = |items: &[Value], item: &Value| {
        items
            .iter()
            .position(|other| identity(other) == identity(item))
    };
    own.retain(|item| place(after, item).is_some() || place(before, item).is_none());
    for item in after {
        let old = place(before, item).map_or(&Value::Null, |at| &before[at]);
        match place(own, item) {
            Some(at) => merge(&mut own[at], old, item),
            None if old != item => own.push(item.clone()),
            None => {}
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn only_what_changed_is_carried_over() {
        let track =
            |bone: &str, keys: Value| json!({"bone": bone, "property": "rotate", "keys": keys});
        let eased = json!([{"t": 0, "ease": "sway"}]);
        let mut own = json!({"note": "mine", "bones": [{"name": "a", "x": 1, "y": 2}], "tracks": [track("a", eased.clone()), track("b", eased.clone())]});
        let plain = json!([{"t": 0}]);
        let before = json!({"bones": [{"name": "a", "x": 1, "y": 2}], "tracks": [track("a", plain.clone()), track("b", plain.clone())]});
        let after = json!({"bones": [{"name": "a", "y": 5}], "tracks": [track("c", plain.clone()), track("a", plain.clone())]});
        merge(&mut own, &before, &after);
        assert_eq!(
            own,
            json!({"note": "mine", "bones": [{"name": "a", "y": 5}], "tracks": [track("a", eased), track("c", plain)]})
        );
    }
}
