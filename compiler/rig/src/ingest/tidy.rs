//! Respells what an export may hold and a spec may not, where it changes no frame.

use serde_json::Value;

use super::findings::Findings;
use super::json::{items, items_mut, members, members_mut, number_or, text};
use crate::emit::shortest;

/// `json` is in the shape of 4.3.
pub(super) fn tidy(json: &mut Value, findings: &mut Findings) {
    for constraint in items(&json["constraints"]).to_vec() {
        if let Some(reason) = why_idle(json, &constraint) {
            let kind = text(&constraint["type"]);
            let name = text(&constraint["name"]);
            findings.loss(
                &format!("{kind} constraint {name:?}"),
                format!("{reason}, and is left out with its keys"),
            );
            remove_constraint(json, kind, name);
        }
    }
    list_skin_members(json, findings);
    for (name, animation) in members_mut(json, "animations") {
        // Events alone may share a time.
        let groups = animation
            .as_object_mut()
            .into_iter()
            .flatten()
            .filter(|(group, _)| *group != "events");
        if groups.map(|(_, group)| separate_keys(group)).sum::<usize>() > 0 {
            findings.loss(
                &format!("animation {name:?}"),
                "keys that share a time are moved apart by the least step",
            );
        }
    }
}

/// Why a constraint never moves a bone, if that is so and a spec cannot declare it.
fn why_idle(json: &Value, constraint: &Value) -> Option<&'static str> {
    let kind = text(&constraint["type"]);
    let is_zero = |key: &str| number_or(&constraint[key], 0.0) == 0.0;
    if constraint["skin"] == true && !is_listed(json, kind, &constraint["name"]) {
        return Some("it never runs");
    }
    match kind {
        "physics"
            if ["x", "y", "rotate", "scaleX", "shearX"]
                .into_iter()
                .all(is_zero) =>
        {
            Some("it drives nothing")
        }
        "ik" | "transform" | "path" if items(&constraint["bones"]).is_empty() => {
            Some("it has no bones")
        }
        "path" if !has_path(json, text(&constraint["slot"])) => Some("its slot never shows a path"),
        "physics" | "slider" if is_muted(json, constraint, &["mix"]) => Some("its mix is always 0"),
        "path" if is_muted(json, constraint, &["mixRotate", "mixX", "mixY"]) => {
            Some("its mixes are always 0")
        }
        _ => None,
    }
}

fn is_listed(json: &Value, list: &str, name: &Value) -> bool {
    items(&json["skins"])
        .iter()
        .any(|skin| items(&skin[list]).contains(name))
}

fn has_path(json: &Value, slot: &str) -> bool {
    let mut held = items(&json["skins"])
        .iter()
        .flat_map(|skin| members(&skin["attachments"][slot]));
    held.any(|(_, attachment)| attachment["type"] == "path")
}

/// Whether these mixes are 0 at setup and no animation keys them.
fn is_muted(json: &Value, constraint: &Value, mixes: &[&str]) -> bool {
    let kind = text(&constraint["type"]);
    let name = text(&constraint["name"]);
    // The physics timeline with no name keys every constraint whose mix is global.
    let global = if constraint["mixGlobal"] == true {
        ""
    } else {
        name
    };
    let is_keyed = members(&json["animations"]).any(|(_, animation)| {
        [name, global]
            .iter()
            .any(|name| !items(&animation[kind][name]["mix"]).is_empty())
    });
    // `mixY` defaults to `mixX`, and the others to 1.
    !is_keyed
        && mixes
            .iter()
            .all(|&mix| number_or(&constraint[mix], if mix == "mixY" { 0.0 } else { 1.0 }) == 0.0)
}

fn remove_constraint(json: &mut Value, kind: &str, name: &str) {
    if let Some(Value::Array(constraints)) = json.get_mut("constraints") {
        constraints.retain(|constraint| constraint["type"] != kind || constraint["name"] != name);
    }
    for skin in items_mut(json, "skins") {
        if let Some(Value::Array(listed)) = skin.get_mut(kind) {
            listed.retain(|listed| listed != name);
        }
    }
    for (_, animation) in members_mut(json, "animations") {
        if let Some(Value::Object(timelines)) = animation.get_mut(kind) {
            timelines.shift_remove(name);
        }
    }
}

/// Makes each skin list just the members that need a skin, with the ancestors that its bones switch on.
fn list_skin_members(json: &mut Value, findings: &mut Findings) {
    let bones = items(&json["bones"]).to_vec();
    let constraints = items(&json["constraints"]).to_vec();
    let bone_named = |name: &Value| bones.iter().find(|bone| bone["name"] == *name);
    for skin in items_mut(json, "skins") {
        let before = skin.clone();
        if let Some(Value::Array(listed)) = skin.get_mut("bones") {
            for name in std::mem::take(listed) {
                let lineage =
                    std::iter::successors(bone_named(&name), |bone| bone_named(&bone["parent"]));
                for bone in lineage
                    .take(bones.len())
                    .filter(|bone| bone["skin"] == true)
                {
                    let is_stated_later =
                        bone["name"] != name && items(&before["bones"]).contains(&bone["name"]);
                    if !is_stated_later && !listed.contains(&bone["name"]) {
                        listed.push(bone["name"].clone());
                    }
                }
            }
        }
        for constraint in constraints
            .iter()
            .filter(|constraint| constraint["skin"] != true)
        {
            if let Some(Value::Array(listed)) = skin.get_mut(text(&constraint["type"])) {
                listed.retain(|name| *name != constraint["name"]);
            }
        }
        if ["bones", "ik", "transform", "path", "physics", "slider"]
            .iter()
            .any(|list| skin[list] != before[list])
        {
            findings.loss(
                &format!("skin {}", skin["name"]),
                "it now lists exactly the bones and constraints that it switches on",
            );
        }
    }
}

/// In every timeline under `value`, moves a key that shares the next one's time to just before it, or drops it if that
/// time is 0. Returns how many there were.
fn separate_keys(value: &mut Value) -> usize {
    let keys = match value {
        Value::Object(members) => return members.values_mut().map(separate_keys).sum(),
        Value::Array(folders) if folders.iter().any(|folder| folder["keys"].is_array()) => {
            return folders
                .iter_mut()
                .filter_map(|folder| folder.get_mut("keys"))
                .map(separate_keys)
                .sum();
        }
        Value::Array(keys) if keys.iter().all(Value::is_object) => keys,
        _ => return 0,
    };
    let time = |key: &Value| number_or(&key["time"], 0.0) as f32;
    let stated = Vec::from_iter(keys.iter().map(time));
    let mut count = 0;
    for index in (1..keys.len())
        .rev()
        .filter(|&index| stated[index - 1] == stated[index])
    {
        count += 1;
        if stated[index] > 0.0 {
            keys[index - 1]["time"] = shortest(time(&keys[index]).next_down().into()).into();
        } else {
            keys.remove(index - 1);
        }
    }
    count
}
