//! Every value of the invented skeletons, which use all of each version's format.

use std::path::PathBuf;

use rigfarm_compare::{Rig, compare};
use rigfarm_runtime::{RuntimeError, shot};
use rigfarm_shot::{Page, Playback, Pose};
use rigfarm_spine::{Atlas, SkeletonData, Timeline};
use serde_json::Value;

use crate::sentences;

fn invented(name: &str) -> Vec<u8> {
    let folder = PathBuf::from(env!("CARGO_MANIFEST_DIR")).join("../../tests/synthetic/invented");
    std::fs::read(folder.join(name)).unwrap()
}

fn load(name: &str) -> SkeletonData {
    SkeletonData::from_bytes(&invented(name), name).unwrap()
}

/// The oracle's encoder gives a key that states no volume a volume of 1, where JSON gives it the event's.
fn as_encoded(mut data: SkeletonData) -> SkeletonData {
    for timeline in data
        .animations
        .iter_mut()
        .flat_map(|one| &mut std::sync::Arc::make_mut(one).timelines)
    {
        let Timeline::Events { keys } = timeline else {
            continue;
        };
        for key in keys.iter_mut().map(|key| &mut key.value) {
            if key.payload.volume == data.events[key.event].payload.volume {
                key.payload.volume = 1.0;
            }
        }
    }
    data
}

#[test]
fn json_exported_again_as_binary_is_no_change() {
    for version in ["3.8", "4.0", "4.1", "4.2", "4.3"] {
        for number in 0..2 {
            let name = format!("{version}-{number}");
            let json = as_encoded(load(&format!("{name}.json")));
            let binary = load(&format!("{name}.skel"));
            for [old, new] in [[&json, &binary], [&binary, &json]] {
                let mut comparison = compare(Rig::Spine(old, None), Rig::Spine(new, None));
                // These runtimes really do play the two forms differently.
                comparison
                    .changes
                    .retain(|change| change.property.as_deref() != Some("mixShearY plays"));
                assert_eq!(sentences(&comparison), [""; 0], "{name}");
            }
        }
    }
}

/// The JSON pointer of each number, flag and colour, with another value for it.
fn edits(value: &Value, pointer: &str, found: &mut Vec<(String, Value)>) {
    let other = match value {
        Value::Object(fields) => {
            return fields
                .iter()
                .for_each(|(key, one)| edits(one, &format!("{pointer}/{key}"), found));
        }
        Value::Array(items) => {
            return items
                .iter()
                .zip(0..)
                .for_each(|(one, at)| edits(one, &format!("{pointer}/{at}"), found));
        }
        Value::Bool(flag) => (!flag).into(),
        Value::Number(number) => number.as_i64().map_or_else(
            || (number.as_f64().unwrap() + 0.01).into(),
            |whole| (whole + 1).into(),
        ),
        Value::String(text) if text.len() >= 6 && u32::from_str_radix(text, 16).is_ok() => {
            format!("01{}", &text[2..]).into()
        }
        _ => return,
    };
    found.push((pointer.to_owned(), other));
}

/// All that is drawn, in each skin, at ten frames a second.
fn drawn(data: &SkeletonData, atlas: &Atlas) -> Vec<String> {
    let mut frames = Vec::new();
    for skin in &data.skins {
        let shot = shot::<RuntimeError>(data.clone(), atlas, Some(&skin.name), |_| {
            Ok(Page::white().into())
        })
        .unwrap();
        frames.push(format!("{:?}", shot.scene().meshes));
        for animation in 0..data.animations.len() {
            let mut stream = shot.source().play(Playback {
                animation: Some(animation),
                fps: 10.0,
                offset: 0.0,
            });
            for _ in 0..10 {
                let mut pose = Pose::default();
                stream.next_into(&mut pose);
                frames.push(format!("{pose:?}"));
            }
        }
    }
    frames
}

/// The poser is the judge: it shares no code with the comparison.
#[test]
fn an_edit_is_either_found_in_its_own_animation_or_poses_the_same() {
    let atlas = Atlas::parse(
        &String::from_utf8(invented("invented.atlas")).unwrap(),
        "invented.atlas",
    )
    .unwrap();
    let mut found = 0;
    for name in ["3.8-0.json", "4.2-1.json", "4.3-1.json"] {
        let old = load(name);
        let before = drawn(&old, &atlas);
        let mut json: Value = serde_json::from_slice(&invented(name)).unwrap();
        let mut all = Vec::new();
        edits(&json, "", &mut all);
        for (pointer, other) in all {
            let original = std::mem::replace(json.pointer_mut(&pointer).unwrap(), other);
            let text = json.to_string();
            *json.pointer_mut(&pointer).unwrap() = original;
            let Ok(new) = SkeletonData::from_json(&text, name) else {
                continue;
            };
            let comparison = compare(Rig::Spine(&old, None), Rig::Spine(&new, None));
            if comparison.changes.is_empty() {
                assert!(
                    new == old || drawn(&new, &atlas) == before,
                    "{name}: {pointer} was missed"
                );
                continue;
            }
            found += 1;
            if let Some(rest) = pointer.strip_prefix("/animations/") {
                let mut marked = comparison
                    .changes
                    .iter()
                    .filter_map(|change| change.place.animation.as_deref());
                assert!(
                    marked.all(|one| rest.split('/').next() == Some(one)),
                    "{name}: {pointer}"
                );
            }
        }
    }
    assert!(found > 1500, "only {found} edits were found");
}
