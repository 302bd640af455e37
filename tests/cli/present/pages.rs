//! `preview` and `vote`.

use std::fs;

use serde_json::{Value, json};

use super::{Desk, HOSTILE, put, skeleton};

#[test]
fn a_preview_pairs_animations_and_skins_by_name() {
    let desk = Desk::new();
    let mut other = skeleton(80.0);
    other["animations"][HOSTILE] = other["animations"]["go"].clone();
    other["animations"]["go"]["bones"]["arm"]["translate"][1]["x"] = json!(40);
    other["animations"][HOSTILE]["bones"]["arm"]["translate"][1]["x"] = json!(10);
    other["skins"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": HOSTILE}));
    put(&desk.at("b.json"), &other);
    desk.run("preview a.json b.json --max 48 --fps 12").exits(0);
    let clips = desk.embedded("preview.html", "data")["clips"]
        .as_array()
        .unwrap()
        .clone();
    let summary = |clip: &Value| {
        let counts = [0, 1].map(|side| clip["sides"][side]["frames"].as_array().unwrap().len());
        json!([clip["skin"], clip["name"], clip["tone"], counts])
    };
    let expected = json!([
        [null, "swing", "good", [13, 13]],
        [null, "go", "warn", [7, 7]],
        [null, HOSTILE, "warn", [0, 7]],
        [HOSTILE, "swing", "warn", [0, 13]],
    ]);
    assert_eq!(Value::from_iter(clips[..4].iter().map(summary)), expected);
    assert!(!desk.text("preview.html").contains("<!--"));
}

#[test]
fn mistaken_previews_are_refused_and_lose_nothing() {
    let desk = Desk::new();
    assert!(
        desk.run("preview a.json --animation swign")
            .exits(2)
            .stderr
            .contains("did you mean \"swing\"")
    );
    assert!(
        desk.run("preview a.json --skins red")
            .stderr
            .contains("\"red\"")
    );
    desk.run("preview").exits(2);
    desk.run("preview a.json --out b.json").exits(2);
    assert!(desk.json("b.json") == skeleton(90.0) && !desk.at("preview.html").exists());
}

/// Writes a ballot and a result for it.
fn vote(desk: &Desk, choice: &str, reason_code: &str) -> Value {
    desk.run("vote --candidate a.json --candidate b.json --max 32 --fps 4")
        .exits(0);
    let ballot = desk.embedded("ballot.html", "rigc-ballot-manifest");
    let candidates = ballot["candidates"]
        .as_array()
        .unwrap()
        .iter()
        .map(|one| json!({"label": one["label"], "digest": one["digest"]}));
    let result = json!({
        "spec": "rigc-vote/1", "ballot": ballot["ballot"], "candidates": Value::from_iter(candidates),
        "choice": choice, "reasonCode": reason_code, "reason": HOSTILE, "at": "2026-01-02T03:04:05Z",
    });
    fs::write(desk.at("vote.json"), result.to_string()).unwrap();
    ballot
}

#[test]
fn a_vote_is_recorded_once_unless_asked_again() {
    let desk = Desk::new();
    let ballot = vote(&desk, "B", "preferred");
    assert_eq!(
        (
            &ballot["animation"],
            &ballot["candidates"][1]["pages"][0]["name"]
        ),
        (&json!("swing"), &json!("shapes.png"))
    );
    assert!(
        desk.run("vote --record vote.json")
            .exits(0)
            .stdout
            .contains("B wins, which is b.json")
    );
    assert!(
        desk.run("vote --record vote.json")
            .exits(1)
            .stdout
            .contains("FAIL  V06_NOT_ALREADY_RECORDED")
    );
    let line = desk.json("votes.jsonl");
    assert_eq!(
        (&line["winner"], &line["reason"]),
        (&ballot["candidates"][1]["digest"], &json!(HOSTILE))
    );
    desk.run("vote --record vote.json --ballot a.json").exits(2);
    desk.run("vote --record missing.json").exits(2);
    desk.run("vote a.json").exits(2);
    assert!(
        desk.run("vote a.json a.json --max 16")
            .exits(0)
            .stderr
            .contains("byte for byte")
    );
    assert!(
        desk.run("vote a.json b.json --animation fly")
            .exits(2)
            .stderr
            .contains("a.json")
    );
}

#[test]
fn votes_recorded_at_once_all_survive() {
    let desk = Desk::new();
    vote(&desk, "tie", "unsure");
    let race = |line: &str| {
        std::thread::scope(|scope| {
            let runs: Vec<_> = (0..6)
                .map(|_| scope.spawn(|| desk.run(line).code))
                .collect();
            runs.into_iter()
                .filter_map(|run| run.join().ok())
                .filter(|&code| code == 0)
                .count()
        })
    };
    assert_eq!(
        (
            race("vote --record vote.json"),
            race("vote --record vote.json --again")
        ),
        (1, 6)
    );
    let lines: Vec<Value> = desk
        .text("votes.jsonl")
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let numbers = lines
        .iter()
        .map(|line| [&line["seq"], &line["attempt"]].map(|number| number.as_u64().unwrap()));
    assert_eq!(
        Vec::from_iter(numbers),
        Vec::from_iter((1..=7).map(|number| [number; 2]))
    );
}
