//! A baseline that is not as it was stored.

use std::fs;

use super::{REGRESS, accepted, entries, nudge, open_names, row};

#[test]
fn each_damaged_file_is_reported_and_accepting_repairs_it() {
    let farm = accepted(&["a"], "");
    let whole = farm.tree("baseline");
    for (path, bytes) in whole.iter().filter(|(_, bytes)| !bytes.is_empty()) {
        let file = farm.path("baseline").join(path);
        for damaged in [Some(&bytes[..bytes.len() / 2]), Some(b""), None] {
            match damaged {
                Some(bytes) => fs::write(&file, bytes).unwrap(),
                None => fs::remove_file(&file).unwrap(),
            }
            let ran = farm.run(REGRESS).exits(if path.ends_with("baseline.json") {
                2
            } else {
                1
            });
            assert!(
                (ran.stdout + &ran.stderr).contains("the baseline is damaged"),
                "{path:?}"
            );
            farm.run(&format!("{REGRESS} --accept")).exits(0);
            assert!(farm.tree("baseline") == whole, "{path:?}");
        }
    }
}

#[test]
fn an_index_of_another_program_or_a_later_release_is_never_replaced() {
    let farm = accepted(&["a"], "");
    let later = farm
        .read("baseline/baseline.json")
        .replace("baseline/2", "baseline/3");
    farm.write("baseline/baseline.json", &later);
    assert!(
        farm.run(&format!("{REGRESS} --accept"))
            .exits(2)
            .stderr
            .contains("a later rigfarm")
    );
    assert_eq!(farm.read("baseline/baseline.json"), later);

    farm.write("theirs/baseline.json", "[1]");
    farm.run("regress assets --baseline theirs --accept")
        .exits(2);
    assert_eq!(
        farm.tree("theirs"),
        [("baseline.json".into(), b"[1]".to_vec())]
    );
}

#[test]
fn only_a_redraw_verifies_the_digests() {
    let farm = accepted(&["a"], "skins = 'default'");
    let index = farm.read("baseline/baseline.json");
    let digest = entries(&farm)[0]["drawn"]["digest"].take();
    farm.write(
        "baseline/baseline.json",
        index.replace(digest.as_str().unwrap(), &"0".repeat(32)),
    );
    farm.run(REGRESS).exits(0);
    farm.run("baseline-frames baseline --out frames").exits(2);
    farm.run(&format!("{REGRESS} --redraw")).exits(1);
    assert_eq!(open_names(&farm), ["a/puppet.json:default:nod@96px"]);
    assert!(
        row(&farm, "a/puppet.json:default:nod")["message"]
            .to_string()
            .contains("not drawn as its digest says")
    );
    farm.run(&format!("{REGRESS} --redraw --accept")).exits(0);
    assert_eq!(farm.read("baseline/baseline.json"), index);
}

#[test]
fn an_accept_that_fails_half_way_leaves_the_old_baseline_whole() {
    let farm = accepted(&["a"], "");
    let before = farm.tree("baseline");
    farm.puppet("assets/a", nudge);
    // A folder where the new index must be staged.
    fs::create_dir(farm.path("baseline/.baseline.json.new")).unwrap();
    farm.run(&format!("{REGRESS} --accept")).exits(3);
    fs::remove_dir(farm.path("baseline/.baseline.json.new")).unwrap();
    assert!(
        farm.tree("baseline").len() > before.len(),
        "the new skeleton was stored"
    );

    farm.puppet("assets/a", |_| {});
    farm.run(&format!("{REGRESS} --redraw")).exits(0);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        farm.tree("baseline") == before,
        "the next accept clears away what was left"
    );
}

#[test]
fn accepting_clears_away_only_the_files_that_it_stored() {
    let farm = accepted(&["a"], "");
    farm.write("baseline/files/notes.txt", "mine");
    farm.puppet("assets/a", nudge);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert_eq!(farm.read("baseline/files/notes.txt"), "mine");
}
