//! `batch` and `merge`

use std::fs;

use serde_json::json;

use super::rigs::{Farm, STEP, ranked_name, squares};
use crate::run::in_checkout;

const BATCH: &str = "batch tries --frames frames";

#[test]
fn candidates_come_back_in_their_known_order_with_their_known_error() {
    let farm = Farm::with_ranked(12);
    farm.write("tries/twin.json", squares(STEP));
    farm.run(&format!("{BATCH} --out out")).exits(0);
    let mut rows = farm.rows("out");
    assert_eq!(
        rows.remove(2)["candidate"],
        "tries/twin.json",
        "ties go by name"
    );
    assert_eq!(rows.len(), 12);
    for (rank, row) in rows.iter().enumerate() {
        assert_eq!(
            (&row["candidate"], &row["status"]),
            (&json!(ranked_name(rank)), &json!("ok"))
        );
        assert!(
            (row["meanMae"].as_f64().unwrap() - (rank * STEP) as f64 / 303.0).abs() < 1e-12,
            "{row}"
        );
    }
    assert!(
        farm.read("out/results.csv")
            .lines()
            .nth(1)
            .unwrap()
            .starts_with("1,tries/050.json,ok,0.0,0.0,2,still,")
    );
    assert!(farm.read("out/index.html").contains("tries/twin.json"));
}

#[test]
fn each_broken_candidate_is_one_error_row() {
    let farm = Farm::with_ranked(3);
    farm.write("tries/cut.json", &squares(0).to_string()[..90]);
    farm.write("tries/garbage.json", "the model apologises");
    farm.write(
        "tries/idle.json",
        squares(0).to_string().replace("still", "stil"),
    );
    farm.write("tries/notes.json", json!({"seed": 7}));
    farm.run(&format!("{BATCH} =absent --out out")).exits(1);
    let rows = farm.rows("out");
    let errors: Vec<_> = rows[3..]
        .iter()
        .map(|row| row["candidate"].as_str().unwrap())
        .collect();
    assert_eq!(
        errors,
        [
            "=absent",
            "tries/cut.json",
            "tries/garbage.json",
            "tries/idle.json"
        ]
    );
    assert!(
        rows[3..]
            .iter()
            .all(|row| row["status"] == "error" && row["meanMae"].is_null())
    );
    assert_eq!(rows[6]["error"]["code"], "animation-missing");
    assert!(
        farm.read("out/results.csv").contains(",'=absent,error,"),
        "a spreadsheet must not run a name"
    );
}

#[test]
fn nothing_to_rank_and_a_damaged_reference_stop_the_run() {
    let farm = Farm::with_ranked(2);
    assert!(
        farm.run("batch frames --frames frames --out out")
            .exits(2)
            .stderr
            .contains("no candidate under frames")
    );
    farm.run("batch absent --frames frames --out out").exits(2);
    farm.write("frames/still/f0001.png", "not a picture");
    assert!(
        farm.run(&format!("{BATCH} --out out"))
            .exits(1)
            .stderr
            .contains("f0001.png")
    );
    assert!(!farm.path("out/results.jsonl").exists());
}

#[test]
fn any_split_and_any_back_end_give_the_same_bytes() {
    let farm = Farm::with_ranked(5);
    farm.write("tries/garbage.json", "?");
    for (options, count) in [("--top 2", 3), ("--measures all", 2), ("--fit", 8)] {
        farm.run(&format!("{BATCH} --out whole {options} --backend cpu"))
            .exits(1);
        for index in 1..=count {
            let ran = farm
                .run(&format!("{BATCH} --out of-{count}/{index} {options} --shard {index}/{count} --backend oracle"));
            assert!(ran.code <= 1, "{ran:?}");
        }
        farm.run(&format!("merge of-{count} of-{count}/1 --out merged"))
            .exits(1);
        for file in ["results.jsonl", "results.csv", "index.html"] {
            assert!(
                farm.read(&format!("merged/{file}")) == farm.read(&format!("whole/{file}")),
                "{file} with {options}"
            );
        }
        let checked = farm
            .rows("merged")
            .iter()
            .filter(|row| row["worstDrift"].is_number())
            .count();
        assert_eq!(
            checked,
            [("--top 2", 2), ("--measures all", 5), ("--fit", 0)]
                .iter()
                .find(|one| one.0 == options)
                .unwrap()
                .1
        );
    }
}

#[test]
fn a_merge_names_missing_shards_and_those_of_another_run() {
    let farm = Farm::with_ranked(6);
    let shard = |index: usize, options: &str| {
        farm.run(&format!(
            "{BATCH} --out s{index} --shard {index}/3{options}"
        ))
        .exits(0)
    };
    let merge = || farm.run("merge s1 s2 s3 --out out");
    assert!(merge().exits(3).stderr.contains("every shard is missing"));
    (1..=3).for_each(|index| drop(shard(index, "")));
    merge().exits(0);

    farm.write(
        "s2/shard-2-of-3.json",
        &farm.read("s2/shard-2-of-3.json")[..200],
    );
    assert!(merge().exits(3).stderr.contains("shard 2 is missing"));
    assert!(
        !farm.path("out/results.jsonl").exists(),
        "the last merge's results must not pass for this one's"
    );
    assert_eq!(
        (
            farm.read("out/incomplete.jsonl").lines().count(),
            &farm.json("out/summary.json")["passes"]
        ),
        (4, &json!(false))
    );

    shard(2, " --fit");
    assert!(merge().exits(3).stderr.contains("from another run"));
    farm.run(&format!("{BATCH} --out s2 --shard 2/4")).exits(0);
    assert!(merge().exits(3).stderr.contains("it is shard 2/4"));
    (0..6).for_each(|rank| farm.write(&ranked_name(rank), squares(rank)));
    shard(2, "");
    assert!(merge().exits(3).stderr.contains("the rigs were changed"));
}

#[test]
fn a_second_run_redoes_only_what_changed() {
    let farm = Farm::with_ranked(8);
    let reused = || {
        farm.run(&format!("{BATCH} --out out")).exits(0);
        farm.json("out/summary.json")["run"]["reused"]
            .as_u64()
            .unwrap()
    };
    assert_eq!((reused(), reused()), (0, 8));
    let whole = farm.read("out/results.jsonl");

    // As a kill leaves it: three lines and part of a fourth.
    let journal = "out/.rigfarm-resume/1-of-1/journal";
    let text = farm.read(journal);
    farm.write(
        journal,
        &text[..text.match_indices('\n').nth(2).unwrap().0 + 20],
    );
    assert_eq!((reused(), farm.read("out/results.jsonl")), (3, whole));

    farm.write(&ranked_name(0), squares(9000));
    assert_eq!(
        (reused(), &farm.rows("out")[7]["candidate"]),
        (7, &json!(ranked_name(0)))
    );
    image::RgbaImage::from_pixel(4, 4, image::Rgba([9, 9, 9, 255]))
        .save(farm.path("tries/white.png"))
        .unwrap();
    assert_eq!(reused(), 0, "the page that they share has changed");
    farm.run(&format!(
        "render {} --viewport 0,0,16,16 --max 16 --out frames",
        ranked_name(3)
    ))
    .exits(0);
    assert_eq!(
        (reused(), &farm.rows("out")[0]["candidate"]),
        (0, &json!(ranked_name(3)))
    );
}

#[test]
fn builds_and_spec_pairs_are_candidates() {
    let farm = Farm::new();
    for name in ["images", "answer", "flawed"] {
        fs::create_dir_all(farm.path(&format!("tries/{name}"))).unwrap();
        for file in in_checkout("reference/1-chick")
            .join(name)
            .read_dir()
            .unwrap()
            .flatten()
        {
            fs::copy(
                file.path(),
                farm.path(&format!("tries/{name}")).join(file.file_name()),
            )
            .unwrap();
        }
    }
    farm.run("build --rig tries/answer/rig.json --motion tries/answer/motion.json --out built")
        .exits(0);
    farm.run("render built --max 48 --out frames").exits(0);
    farm.run("batch ./built/ tries --frames frames --out out")
        .exits(0);
    let rows = farm.rows("out");
    let ranking: Vec<_> = rows
        .iter()
        .map(|row| (row["candidate"].as_str().unwrap(), row["meanMae"] == 0.0))
        .collect();
    assert_eq!(
        ranking,
        [
            ("./built/", true),
            ("tries/answer", true),
            ("tries/flawed", false)
        ]
    );
}

#[test]
fn a_backdrop_that_changes_no_pixel_changes_no_score() {
    let farm = Farm::with_ranked(2);
    let mut veiled = squares(2 * STEP);
    let veil = json!({"name": "veil", "bone": "root", "attachment": "white", "color": "e8e8e8ff"});
    veiled["slots"].as_array_mut().unwrap().insert(0, veil);
    veiled["skins"][0]["attachments"]["veil"] = json!({"white": {"width": 99, "height": 99}});
    farm.write("tries/veiled.json", veiled);
    farm.run(&format!("{BATCH} --out out")).exits(0);
    let last = &farm.rows("out")[2];
    assert_eq!(last["candidate"], "tries/veiled.json");
    // The ink is 101 px, and with the veil the union is the whole frame of 256.
    assert!(
        (last["score"].as_f64().unwrap() - (2 * STEP) as f64 / 3.0 / 101.0).abs() < 1e-12,
        "{last}"
    );
    assert!(
        (last["meanMae"].as_f64().unwrap() - (2 * STEP) as f64 / 3.0 / 256.0).abs() < 1e-12,
        "{last}"
    );
}

#[test]
fn a_short_animation_is_ranked_on_every_frame_and_a_long_one_loses_a_tie() {
    let farm = Farm::with_ranked(1);
    let fading = |levels, keys| {
        let mut rig = squares(levels);
        rig["animations"]["still"] = json!({"slots": {"large": {"alpha": keys}}});
        rig
    };
    let [shown, hidden] = [
        json!({"value": 1, "curve": "stepped"}),
        json!({"time": 0.24, "value": 0}),
    ];
    farm.write("tries/right.json", fading(0, json!([shown, hidden])));
    farm.write("tries/near.json", fading(1, json!([shown, hidden])));
    farm.write("tries/frozen.json", fading(0, json!([shown])));
    farm.write(
        "tries/long.json",
        fading(0, json!([shown, hidden, {"time": 1, "value": 0}])),
    );
    fs::remove_file(farm.path(&ranked_name(0))).unwrap();
    farm.run("render tries/right.json --viewport 0,0,16,16 --max 16 --out frames")
        .exits(0);
    let said = farm.run(&format!("{BATCH} --out out")).exits(0);
    assert!((said.stdout + &said.stderr).contains("the length of tries/long.json is 9 frames out"));
    let rows = farm.rows("out");
    let order: Vec<_> = rows
        .iter()
        .map(|row| row["candidate"].as_str().unwrap())
        .collect();
    assert_eq!(
        order,
        [
            "tries/right.json",
            "tries/long.json",
            "tries/near.json",
            "tries/frozen.json"
        ]
    );
    // In the last of four frames, 100 px are white where the reference has grey 232.
    assert_eq!(
        (&rows[3]["frames"], &rows[3]["lengthError"]),
        (&json!(4), &json!(3))
    );
    assert!(
        (rows[3]["score"].as_f64().unwrap() - 100.0 * 23.0 / (3.0 * 101.0 + 1.0)).abs() < 1e-12,
        "{}",
        rows[3]
    );
}
