//! Digests, each rule, and the ledger's file.

use std::fs;
use std::path::Path;

use rigfarm_page::vote::{Ballot, Contents, Recording, VoteRecord, record};
use serde_json::{Value, json};

// Worked out with `sha256sum` from the definitions.
const DIGESTS: [&str; 2] = [
    "sha256:cb2c9025efdc7984f2f538318dadfe4c02b889be7b17a8b8dda6c9a3aa0b62d4",
    "sha256:ab9fd71efe6b133db6fa6b0cafd183545dc8233c4d802353790370cc374ee743",
];
const ID: &str = "7ef768c8a0567606";

/// As the first version of rigfarm writes a line. Every later version must read it.
const STORED_LINE: &str = r#"{"spec":"rigc-vote/1","seq":1,"ballot":"0123456789abcdef","at":"2026-01-02T03:04:05.000Z","animation":null,"choice":"tie","winner":null,"reasonCode":"unsure","reason":"","coverage":[{"label":"A","digest":"sha256:0"}],"attempt":1,"rigc":"rigfarm 0.1.0"}"#;

fn ballot() -> Ballot {
    let contents = |skeleton: &str| Contents {
        source: "</script>".into(),
        skeleton: skeleton.into(),
        atlas: "atlas".into(),
        pages: vec![("a.png".into(), "a".into()), ("Z.png".into(), "z".into())],
    };
    Ballot::new(
        &[contents("one"), contents("two")],
        Some("walk".into()),
        None,
    )
    .unwrap()
}

fn result() -> Value {
    json!({
        "spec": "rigc-vote/1", "ballot": ID, "animation": "walk",
        "candidates": [{"label": "A", "digest": DIGESTS[0]}, {"label": "B", "digest": DIGESTS[1]}],
        "choice": "B", "reasonCode": "preferred", "reason": "two\nlines", "at": "2026-01-02T03:04:05.000Z", "player": "any",
    })
}

fn broken(result: &Value, ballot: &Ballot, ledger: &Path) -> Vec<&'static str> {
    let Recording { rulings, entry } = record(&result.to_string(), ballot, ledger, false).unwrap();
    let broken: Vec<_> = rulings
        .iter()
        .filter(|ruling| ruling.problem.is_some())
        .map(|ruling| &ruling.rule[..3])
        .collect();
    assert_eq!(
        (entry.is_some(), rulings.len()),
        (broken.is_empty(), if broken == ["V00"] { 1 } else { 7 })
    );
    broken
}

#[test]
fn digests_and_the_id_follow_their_definitions_and_survive_the_page() {
    let ballot = ballot();
    let folder = tempfile::tempdir().unwrap();
    assert_eq!(
        (
            &*ballot.ballot,
            [0, 1].map(|index| &*ballot.candidates[index].digest)
        ),
        (ID, DIGESTS)
    );
    fs::write(folder.path().join("page"), ballot.html(Vec::new(), 12.0)).unwrap();
    assert_eq!(Ballot::read(&folder.path().join("page")).unwrap(), ballot);
    assert_eq!(
        Ballot::new(&vec![Contents::default(); 5], None, None)
            .unwrap_err()
            .code(),
        "usage"
    );
}

#[test]
fn each_rule_fires_alone_and_leaves_no_ledger() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = folder.path().join("votes.jsonl");
    for (pointer, value, expected) in [
        ("", json!([]), &["V00"][..]),
        ("/spec", json!("rigc-vote/2"), &["V00"]),
        ("/reason", json!(null), &["V00"]),
        ("/candidates", json!("AB"), &["V00"]),
        ("/ballot", json!("0000000000000000"), &["V01"]),
        ("/candidates/0/digest", json!(DIGESTS[1]), &["V02"]),
        ("/candidates/1/label", json!("C"), &["V02"]),
        ("/candidates", json!([]), &["V02"]),
        ("/choice", json!("C"), &["V04"]),
        ("/choice", json!("tie"), &["V05"]),
        ("/reasonCode", json!("unsure"), &["V05"]),
    ] {
        let mut result = result();
        *result.pointer_mut(pointer).unwrap() = value;
        assert_eq!(broken(&result, &ballot(), &ledger), expected, "{pointer}");
    }
    assert_eq!(
        broken(
            &result(),
            &Ballot {
                animation: None,
                ..ballot()
            },
            &ledger
        ),
        ["V03"]
    );
    assert!(!ledger.exists());
    assert!(broken(&result(), &ballot(), &ledger).is_empty());
    assert_eq!(
        broken(
            &result(),
            &Ballot {
                animation: None,
                ..ballot()
            },
            &ledger
        ),
        ["V03", "V06"]
    );
}

#[test]
fn a_ledger_as_an_editor_left_it_is_only_added_to() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = folder.path().join("votes.jsonl");
    assert_eq!(
        serde_json::to_string(&serde_json::from_str::<VoteRecord>(STORED_LINE).unwrap()).unwrap(),
        STORED_LINE
    );
    let before = format!("\u{feff}{STORED_LINE}\r\n\r\n{STORED_LINE}");
    fs::write(&ledger, &before).unwrap();
    assert!(broken(&result(), &ballot(), &ledger).is_empty());
    let after = fs::read_to_string(&ledger).unwrap();
    let added: VoteRecord = serde_json::from_str(after.lines().nth(3).unwrap()).unwrap();
    assert!(after.starts_with(&before) && after.ends_with("}\n"));
    assert_eq!(
        (added.seq, added.attempt, added.winner.as_deref()),
        (4, 1, Some(DIGESTS[1]))
    );
}

#[test]
fn another_kind_of_file_is_never_appended_to() {
    let folder = tempfile::tempdir().unwrap();
    let ledger = folder.path().join("notes");
    for text in [
        format!("{STORED_LINE}\n{}", &STORED_LINE[..50]),
        format!("\n{}", result()),
    ] {
        fs::write(&ledger, &text).unwrap();
        let error = record(&result().to_string(), &ballot(), &ledger, true).unwrap_err();
        assert!(error.to_string().contains("line 2:"), "{error}");
        assert_eq!(fs::read_to_string(&ledger).unwrap(), text);
    }
}
