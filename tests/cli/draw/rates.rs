//! The rate of frames that record none.

use serde_json::json;

use super::hero::Hero;
use super::number;

#[test]
fn the_rate_follows_from_the_count_with_or_without_the_closing_frame() {
    let hero = Hero::new();
    for (fps, count) in [(30, 31), (30, 30), (12, 12)] {
        let frames = hero.frames(&format!("rig --animation wave --fps {fps}"));
        hero.save(&frames[..count], &format!("{count}/hero-wave_#.png"), 0);
        let report = hero.passes(&format!("rig --frames {count}"));
        assert_eq!(number(&report["animations"][0]["fps"]), f64::from(fps));
        assert!(
            report["notes"]
                .to_string()
                .contains(&format!("taken to be at {fps} fps"))
        );
    }
}

#[test]
fn another_rate_needs_a_flag_a_name_or_a_second_animation() {
    let hero = Hero::new();
    let frames = hero.frames("rig --animation wave --fps 24");
    hero.save(&frames, "loose/wave_#.png", 0);
    hero.refuses("check rig --frames loose", 2, "likely --fps 24,");
    hero.passes("rig --frames loose --fps 24");
    hero.save(&frames, "named@24fps/wave_#.png", 0);
    hero.passes("rig --frames named@24fps");
    hero.save(
        &hero.frames("rig --animation idle --fps 24"),
        "loose/idle_#.png",
        0,
    );
    assert_eq!(
        number(&hero.passes("rig --frames loose")["animations"][1]["fps"]),
        24.0
    );
}

#[test]
fn a_rig_of_the_wrong_length_does_not_pass_by_bending_the_rate() {
    let hero = Hero::new();
    hero.variant("frozen", |rig| {
        rig["animations"]["wave"]["bones"]["arm"]["rotate"] = json!([{"value": -30}])
    });
    hero.retimed("fast", 0.5);
    hero.retimed("slow", 2.0);
    for fps in [12, 30] {
        hero.save(
            &hero.frames(&format!("rig --animation wave --fps {fps}")),
            &format!("{fps}/wave_#.png"),
            0,
        );
        hero.run(&format!("check frozen --frames {fps} --gate"))
            .exits(1);
        hero.refuses(
            &format!("check fast --frames {fps} --gate"),
            2,
            "rate-unknown",
        );
        hero.refuses(
            &format!("check slow --frames {fps} --gate"),
            2,
            "rate-unknown",
        );
    }
}

#[test]
fn a_batch_has_one_rate_in_every_shard() {
    let hero = Hero::new();
    hero.save(
        &hero.frames("rig --animation wave --fps 30"),
        "loose/wave_#.png",
        0,
    );
    hero.retimed("all/a-fast", 0.5);
    hero.retimed("all/b-right", 1.0);
    hero.refuses(
        "batch all --frames loose --out split",
        2,
        "--fps 30 or --fps 60",
    );
    hero.retimed("all/c-right", 1.0);
    hero.run("batch all --frames loose --fps 30 --out given")
        .exits(0);
    for shard in 1..=3 {
        hero.run(&format!(
            "batch all --frames loose --shard {shard}/3 --out shards/{shard}"
        ))
        .exits(0);
    }
    hero.run("merge shards --out merged").exits(0);
    assert_eq!(hero.rows("merged"), hero.rows("given"));
    assert_eq!(hero.rows("merged")[2]["candidate"], "all/a-fast/hero.json");
}
