//! A reference that is not whole is refused.

use std::fs;

use super::hero::Hero;
use crate::run::{copy, in_checkout};

#[track_caller]
fn every_command_refuses(hero: &Hero, frames: &str, words: &str) {
    let ladder = format!(
        "spec = \"rigfarm-ladder/1\"\nname = \"own\"\n[[rung]]\nname = \"rig\"\nframes = \"{frames}\"\n"
    );
    fs::write(hero.path("ladder.toml"), ladder).unwrap();
    for command in [
        "check rig",
        "batch rig --out ranked",
        "bench 1 --candidate rig",
    ] {
        hero.refuses(&format!("{command} --frames {frames}"), 1, words);
    }
    hero.refuses("ladder --ladder . --candidates .", 1, "frames-refused");
}

#[test]
fn what_the_sidecar_promises_must_be_there() {
    let hero = Hero::new();
    for (flags, lost, words) in [
        (
            "",
            "wave/f0012.png",
            "has 12 of its 13 frames on disk, and lacks wave/f0012.png",
        ),
        (
            "--range 3-9 --stride 4",
            "wave/f0003.png",
            "has 3 of its 4 frames on disk, and lacks wave/f0003.png",
        ),
        ("--stride 999", "wave/contact.png", "lacks wave/contact.png"),
        ("", "idle", "set \"idle\" has 0 of its 13 frames"),
    ] {
        hero.run(&format!("render rig --max 48 {flags} --out frames"))
            .exits(0);
        hero.run("batch rig --frames frames --out ranked").exits(0);
        fs::rename(
            hero.path("frames").join(lost),
            hero.place(&format!("lost/{lost}")),
        )
        .unwrap();
        every_command_refuses(&hero, "frames", words);
        fs::remove_dir_all(hero.path("frames")).unwrap();
    }
}

#[test]
fn a_numbered_run_has_no_gap_and_no_animation_in_it() {
    let hero = Hero::new();
    let frames = hero.frames("rig --animation wave --apng");
    hero.save(&frames, "loose/wave_#.png", 1);
    hero.refuses(
        "check rig --frames loose/wave_01.png",
        1,
        "one frame of a numbered run",
    );
    fs::remove_file(hero.path("loose/wave_05.png")).unwrap();
    every_command_refuses(&hero, "loose", "number 5 is missing");
    fs::copy(
        hero.path("drawn/wave/wave.apng"),
        hero.path("loose/wave_05.png"),
    )
    .unwrap();
    hero.refuses(
        "check rig --frames loose",
        1,
        "wave_05.png: it is an animation of 12 frames",
    );
    hero.save(&frames[4..], "late/wave_#.png", 4);
    hero.refuses("check rig --frames late", 1, "numbers 0 to 3 are missing");
}

#[test]
fn a_file_that_is_cut_short_is_refused() {
    let hero = Hero::new();
    hero.save(
        &hero.frames("rig --animation wave --apng"),
        "jpeg/wave_#.jpg",
        0,
    );
    for (file, frames) in [
        ("rig/wave.gif", "rig/wave.gif"),
        ("rig/wave-lossy.webp", "rig/wave-lossy.webp"),
        ("drawn/wave/wave.apng", "drawn/wave/wave.apng"),
        ("jpeg/wave_07.jpg", "jpeg"),
    ] {
        let bytes = fs::read(hero.path(file)).unwrap();
        fs::write(hero.path(file), &bytes[..bytes.len() * 3 / 4]).unwrap();
        hero.refuses(&format!("check rig --frames {frames}"), 1, "not a whole");
    }
}

#[test]
fn a_rungs_digests_are_refused_with_a_command_that_draws_its_frames() {
    let hero = Hero::new();
    copy(&in_checkout("reference/2-clock"), &hero.path("clock"));
    let refusal = hero
        .run("check clock/answer --frames clock/frames")
        .exits(1)
        .stderr;
    let quoted: Vec<&str> = refusal.split('`').skip(1).step_by(2).collect();
    hero.run(quoted[0].strip_prefix("rigfarm ").unwrap())
        .exits(0);
    hero.run(&format!(
        "batch clock/answer --allow clock/images {} --out ranked",
        quoted[1]
    ))
    .exits(0);
    assert_eq!(hero.rows("ranked")[0]["meanMae"], 0.0);
}
