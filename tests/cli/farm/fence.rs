//! Which files a candidate of `batch` or `ladder --candidates` may read.

use std::fs;

use serde_json::{Value, json};

use super::rigs::{Farm, squares};
use crate::run::{copy, in_checkout};

const BATCH: &str = "batch tries --frames frames --out out";

/// A candidate in a folder of its own, whose one page has this name.
fn with_page(farm: &Farm, folder: &str, page: &str) {
    farm.write(&format!("{folder}/skeleton.json"), squares(0));
    farm.write(
        &format!("{folder}/skeleton.atlas"),
        format!("{page}\nsize: 4, 4\nwhite\nbounds: 0, 0, 4, 4\n"),
    );
}

/// A farm whose candidates' page also lies in `art`, outside their folder.
fn with_art_outside() -> Farm {
    let farm = Farm::with_ranked(1);
    fs::create_dir(farm.path("art")).unwrap();
    fs::copy(farm.path("tries/white.png"), farm.path("art/white.png")).unwrap();
    farm
}

fn attempt(farm: &Farm, command: &str, exit: i32) -> Value {
    farm.run(&format!("{command} --out report")).exits(exit);
    farm.json("report/ladder.json")["attempts"][0].clone()
}

#[test]
fn a_page_outside_the_named_folders_is_refused_and_the_advice_works() {
    let farm = with_art_outside();
    with_page(&farm, "tries/up", "../../art/white.png");
    with_page(&farm, "tries/windows", "..\\..\\ART\\white.png");
    with_page(&farm, "tries/sibling", "../white.png");
    farm.run(BATCH).exits(1);
    for name in ["tries/up", "tries/windows"] {
        let error = farm.error_of("out", name);
        assert_eq!(error["code"], "file-not-allowed");
        assert!(
            error["message"]
                .as_str()
                .unwrap()
                .ends_with("add --allow \"art\""),
            "{error}"
        );
    }
    assert_eq!(farm.error_of("out", "tries/sibling"), Value::Null);
    farm.run(&format!("{BATCH} --allow art")).exits(0);
    farm.run(BATCH).exits(1);
    assert!(
        farm.run(&format!("{BATCH} --allow atr"))
            .exits(2)
            .stderr
            .contains("atr")
    );
}

#[test]
fn a_refusal_tells_nothing_of_what_lies_outside() {
    let farm = with_art_outside();
    with_page(&farm, "tries/guess", "../../art/whit.png");
    farm.run(BATCH).exits(1);
    let error = farm.error_of("out", "tries/guess");
    assert_eq!(error["code"], "file-not-allowed");
    assert!(!error.to_string().contains("white.png"), "{error}");
}

#[test]
fn a_file_allows_its_own_folder_and_an_atlas_its_own() {
    let farm = with_art_outside();
    farm.run("batch tries/050.json --frames frames --out out")
        .exits(0);
    fs::rename(farm.path("tries/white.atlas"), farm.path("art/white.atlas")).unwrap();
    farm.run("batch tries/050.json --atlas art/white.atlas --frames frames --out out")
        .exits(0);
}

#[test]
fn no_flag_opens_the_frames_and_a_copy_of_one_is_no_page() {
    let farm = Farm::with_ranked(1);
    with_page(&farm, "tries/direct", "../../frames/still/f0000.png");
    with_page(&farm, "tries/copy", "mine.png");
    with_page(&farm, "tries/sheet", "mine.png");
    with_page(&farm, "tries/beside", "../../frames/other.png");
    fs::copy(
        farm.path("frames/still/f0001.png"),
        farm.path("tries/copy/mine.png"),
    )
    .unwrap();
    fs::copy(
        farm.path("frames/still/contact.png"),
        farm.path("tries/sheet/mine.png"),
    )
    .unwrap();
    fs::copy(farm.path("tries/white.png"), farm.path("frames/other.png")).unwrap();
    for (command, prefix) in [
        (BATCH, ""),
        (&format!("{BATCH} --allow frames --allow frames/still"), ""),
        ("batch tries --frames frames/still --out out --allow .", ""),
        ("batch . --frames frames --out out", "./"),
    ] {
        farm.run(command).exits(1);
        for name in ["direct", "copy", "sheet", "beside"] {
            let error = farm.error_of("out", &format!("{prefix}tries/{name}"));
            assert_eq!(error["code"], "file-of-reference", "{command}: {name}");
        }
        assert_eq!(farm.rows("out")[0]["meanMae"], 0.0);
    }
}

#[test]
fn candidates_may_share_a_folder_with_loose_frames() {
    let farm = Farm::with_ranked(1);
    for index in 0..2 {
        fs::copy(
            farm.path(&format!("frames/still/f000{index}.png")),
            farm.path(&format!("tries/still_{index}.png")),
        )
        .unwrap();
    }
    with_page(&farm, "tries/cheat", "../still_0.png");
    farm.run("batch tries --frames tries --fps 12 --out out")
        .exits(1);
    assert_eq!(farm.error_of("out", "tries/050.json"), Value::Null);
    assert_eq!(
        farm.error_of("out", "tries/cheat")["code"],
        "file-of-reference"
    );
}

#[test]
fn a_specs_art_and_a_models_files_are_fenced_too() {
    let farm = Farm::with_ranked(1);
    copy(
        &in_checkout("reference/2-clock/answer"),
        &farm.path("tries/clock"),
    );
    copy(
        &in_checkout("reference/2-clock/images"),
        &farm.path("images"),
    );
    farm.write(
        "tries/clock/rig.json",
        farm.read("tries/clock/rig.json")
            .replace("../images", "../../images"),
    );
    farm.model("model");
    for file in ["bin", "png"] {
        farm.model(&format!("tries/{file}"));
        let model = format!("tries/{file}/quad.gltf");
        farm.write(
            &model,
            farm.read(&model)
                .replace(&format!("quad.{file}"), &format!("../../model/quad.{file}")),
        );
    }
    let names = ["tries/clock", "tries/bin/quad.gltf", "tries/png/quad.gltf"];
    farm.run(BATCH).exits(1);
    names.iter().for_each(|name| {
        assert_eq!(
            farm.error_of("out", name)["code"],
            "file-not-allowed",
            "{name}"
        )
    });
    farm.run(&format!("{BATCH} --allow images --allow model"))
        .exits(1);
    names.iter().for_each(|name| {
        assert_eq!(
            farm.error_of("out", name)["code"],
            "animation-missing",
            "{name}"
        )
    });
}

#[cfg(unix)]
#[test]
fn links_are_followed_before_a_file_is_judged() {
    let farm = with_art_outside();
    let link = |target: &str, name: &str| {
        std::os::unix::fs::symlink(farm.path(target), farm.path(name)).unwrap()
    };
    with_page(&farm, "art/build", "../white.png");
    farm.write("art/secret.json", "{\"token\": 7");
    with_page(&farm, "tries/page", "mine.png");
    with_page(&farm, "tries/frame", "reference/still/f0000.png");
    link("art/white.png", "tries/page/mine.png");
    link("frames", "tries/frame/reference");
    link("art/build", "tries/folder");
    link("art/secret.json", "tries/skeleton-of-another.json");
    farm.run(BATCH).exits(1);
    assert_eq!(farm.rows("out").len(), 5);
    for name in [
        "tries/page",
        "tries/folder",
        "tries/skeleton-of-another.json",
    ] {
        assert_eq!(
            farm.error_of("out", name)["code"],
            "file-not-allowed",
            "{name}"
        );
    }
    assert_eq!(
        farm.error_of("out", "tries/frame")["code"],
        "file-of-reference"
    );
    farm.run(&format!("{BATCH} --allow art")).exits(1);
    assert_eq!(farm.error_of("out", "tries/folder"), Value::Null);
    assert_eq!(farm.error_of("out", "tries/page"), Value::Null);
}

#[cfg(unix)]
#[test]
fn links_that_fork_at_every_level_do_not_multiply_the_search() {
    let farm = Farm::with_ranked(1);
    for level in 0..30 {
        fs::create_dir_all(farm.path(&format!("tries/maze/{level}"))).unwrap();
        for name in ["left", "right"] {
            let link = farm.path(&format!("tries/maze/{level}/{name}"));
            std::os::unix::fs::symlink(format!("../{}", level + 1), link).unwrap();
        }
    }
    farm.run(BATCH).exits(0);
}

#[test]
fn an_attempt_at_a_rung_reads_its_art_and_neither_its_frames_nor_its_answer() {
    let farm = with_art_outside();
    with_page(&farm, "answer", "../art/white.png");
    let rung = "name = \"one\"\nart = \"art\"\nskeleton = \"answer\"\nmax = 32";
    farm.write(
        "ladder.toml",
        format!("spec = \"rigfarm-ladder/1\"\nname = \"mine\"\n[[rung]]\n{rung}\n"),
    );
    farm.run("ladder --ladder . --export tasks").exits(0);
    let climb = "ladder --ladder . --candidates tasks";
    for page in ["images/white.png", "../../art/white.png"] {
        with_page(&farm, "tasks/one", page);
        attempt(&farm, climb, 0);
    }

    with_page(&farm, "tasks/one", "../../tries/white.png");
    assert_eq!(
        attempt(&farm, climb, 1)["error"]["code"],
        "file-not-allowed"
    );
    attempt(&farm, &format!("{climb} --allow tries"), 0);

    fs::copy(
        farm.path("tasks/one/frames/still/f0000.png"),
        farm.path("tasks/one/mine.png"),
    )
    .unwrap();
    for page in [
        "frames/still/f0000.png",
        "frames/still/contact.png",
        "mine.png",
    ] {
        with_page(&farm, "tasks/one", page);
        for command in [
            climb,
            "ladder --ladder tasks --candidates tasks --allow tasks/one/frames",
        ] {
            assert_eq!(
                attempt(&farm, command, 1)["error"]["code"],
                json!("file-of-reference"),
                "{command}: {page}"
            );
        }
    }

    // The gate reads every page, drawn or not.
    with_page(&farm, "tasks/one", "images/white.png");
    farm.write(
        "tasks/one/skeleton.atlas",
        farm.read("tasks/one/skeleton.atlas") + "\n../../tries/white.png\n",
    );
    assert_eq!(
        attempt(&farm, climb, 1)["error"]["code"],
        "file-not-allowed"
    );

    #[cfg(unix)]
    {
        with_page(&farm, "tasks/one", "images/white.png");
        fs::remove_file(farm.path("tasks/one/skeleton.json")).unwrap();
        std::os::unix::fs::symlink(
            "../../answer/skeleton.json",
            farm.path("tasks/one/skeleton.json"),
        )
        .unwrap();
        assert_eq!(
            attempt(&farm, &format!("{climb} --allow ."), 1)["error"]["code"],
            "file-of-reference"
        );
    }
}
