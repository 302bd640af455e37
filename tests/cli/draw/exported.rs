//! References in the formats, and under the names, that people export them in.

use std::fs;

use image::codecs::gif::GifEncoder;
use image::{Delay, Frame};
use serde_json::json;

use super::hero::Hero;
use super::number;

#[test]
fn rigfarms_own_exports_pass_against_their_rig_and_fail_another() {
    let hero = Hero::new();
    hero.variant("wrong", |rig| {
        rig["animations"]["wave"]["bones"]["arm"]["rotate"][1]["value"] = json!(-10)
    });
    for (flags, set, fps) in [
        ("--once", "wave", 12),
        ("--fps 25 --background transparent", "wave@25fps", 25),
    ] {
        hero.run(&format!(
            "render rig --animation wave --max 96 --gif --apng {flags} --out out"
        ))
        .exits(0);
        for format in ["gif", "apng"] {
            // Renamed, so that only the delays tell the rate.
            fs::copy(
                hero.path(&format!("out/{set}/{set}.{format}")),
                hero.path(&format!("wave.{format}")),
            )
            .unwrap();
            let report = hero.passes(&format!("rig --frames wave.{format}"));
            let set = &report["animations"][0];
            assert_eq!(number(&set["fps"]), f64::from(fps));
            assert_eq!(set["compared"], fps + i32::from(flags == "--once"));
            hero.run(&format!("check wrong --frames wave.{format} --gate"))
                .exits(1);
        }
    }
    fs::rename(hero.path("wave.apng"), hero.place("one/wave_1.png")).unwrap();
    assert_eq!(
        hero.passes("rig --frames one")["animations"][0]["compared"],
        25
    );
    assert!(
        hero.run("check wrong --frames one --gate")
            .exits(1)
            .stdout
            .contains("FAIL")
    );
}

#[test]
fn another_encoders_files_in_a_folder_are_a_set_each() {
    let hero = Hero::new();
    for name in ["wave.gif", "wave-lossy.webp"] {
        fs::copy(
            hero.path("rig").join(name),
            hero.place(&format!("both/{name}")),
        )
        .unwrap();
    }
    let report = hero
        .run("check rig --frames both --gate --json -")
        .exits(0)
        .json();
    for set in [0, 1].map(|at| &report["animations"][at]) {
        assert_eq!(
            (
                &set["candidateAnimation"],
                number(&set["fps"]),
                &set["compared"]
            ),
            (&json!("wave"), 12.0, &json!(13))
        );
    }
    hero.run("batch rig --frames both --out ranked").exits(0);
    assert_eq!(hero.rows("ranked")[0]["frames"], 26);
}

#[test]
fn rounded_and_merged_delays_give_the_rate_that_they_came_from() {
    let hero = Hero::new();
    hero.variant("pausing", |rig| {
        let keys = [(0.0, -30), (0.25, 60), (0.75, 60), (1.0, 10)]
            .map(|(time, value)| json!({"time": time, "value": value}));
        rig["animations"]["wave"]["bones"]["arm"]["rotate"] = json!(keys);
    });
    for (fps, delay) in [(24, 40), (30, 30), (60, 20)] {
        let pictures = hero.frames(&format!("pausing --animation wave --fps {fps}"));
        let pictures: Vec<_> = pictures
            .iter()
            .map(|path| image::open(path).unwrap().into_rgba8())
            .collect();
        let merged = pictures.chunk_by(|a, b| a == b).map(|equal| {
            Frame::from_parts(
                equal[0].clone(),
                0,
                0,
                Delay::from_numer_denom_ms(delay * equal.len() as u32, 1),
            )
        });
        let file = fs::File::create(hero.path("wave.gif")).unwrap();
        // At higher speeds the encoder samples so few pixels that the black eye comes out green.
        GifEncoder::new_with_speed(file, 1)
            .encode_frames(merged)
            .unwrap();
        let report = hero
            .run("check pausing --frames wave.gif --gate --json -")
            .exits(0)
            .json();
        let set = &report["animations"][0];
        assert_eq!(
            (number(&set["fps"]), &set["compared"]),
            (f64::from(fps), &json!(fps + 1))
        );
    }
}

#[test]
fn numbered_pictures_are_read_under_ordinary_names() {
    let hero = Hero::new();
    let frames = hero.frames("rig --animation wave");
    for (pattern, first, animation) in [
        ("a/wave.#.png", 1001, "wave"),
        ("b/WAVE_#.PNG", 0, "wave"),
        ("c/wave (#).png", 1, "wave"),
        ("d/wave_#@2x.png", 0, "wave"),
        ("e/hero-moves/run_#.png", 0, "moves/run"),
        ("f/wave/#.webp", 1, "wave"),
        ("g/#_hero wave.jpg", 0, "wave"),
    ] {
        hero.save(&frames, pattern, first);
        let report = hero
            .run(&format!(
                "check rig --frames {} --gate --json -",
                &pattern[..1]
            ))
            .exits(0)
            .json();
        let set = &report["animations"][0];
        assert_eq!(
            (&set["candidateAnimation"], &set["compared"]),
            (&json!(animation), &json!(13)),
            "{pattern}"
        );
    }
    assert_eq!(
        hero.passes("rig --frames drawn/frames.json")["animations"][0]["meanMae"],
        0.0
    );
}

#[test]
fn a_skin_in_the_names_is_worn_by_every_command_unless_another_is_given() {
    let hero = Hero::new();
    hero.save(
        &hero.frames("rig --animation wave --skin gold"),
        "gold/hero-gold-wave_#.png",
        0,
    );
    assert_eq!(hero.passes("rig --frames gold")["skin"], "gold");
    assert_eq!(
        hero.run("check rig --frames gold --skin default --json -")
            .exits(0)
            .json()["skin"],
        "default"
    );

    hero.run("batch rig --frames gold --out named").exits(0);
    hero.run("batch rig --frames gold --skin gold --out given")
        .exits(0);
    assert_eq!(hero.rows("named"), hero.rows("given"));

    let ladder = "spec = \"rigfarm-ladder/1\"\nname = \"own\"\n[[rung]]\nname = \"hero\"\nframes = \"gold\"\n";
    fs::write(hero.path("ladder.toml"), ladder).unwrap();
    let bench = hero
        .run("bench hero --ladder . --candidate rig --json -")
        .json();
    assert_eq!(
        (&bench["check"]["skin"], &bench["check"]["gate"]["passed"]),
        (&json!("gold"), &json!(true))
    );

    hero.save(
        &hero.frames("rig --animation wave"),
        "gold/hero-wave_#.png",
        0,
    );
    hero.refuses("check rig --frames gold", 1, "named for the skin \"gold\"");
}

#[test]
fn an_animation_too_large_to_decode_is_refused_by_its_headers() {
    let hero = Hero::new();
    let file = fs::File::create(hero.path("wave.gif")).unwrap();
    let mut encoder = gif::Encoder::new(file, 8000, 8000, &[0, 0, 0, 255, 255, 255]).unwrap();
    let dot = gif::Frame {
        width: 1,
        height: 1,
        delay: 8,
        buffer: vec![1].into(),
        ..gif::Frame::default()
    };
    (0..1000).for_each(|_| encoder.write_frame(&dot).unwrap());
    drop(encoder);
    hero.refuses("check rig --frames wave.gif", 1, "1000 frames of 8000x8000");
}
