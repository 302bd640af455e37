//! The fitted box holds what shows, and nothing else.

use std::fs;

use serde_json::{Value, json};

use super::hero::Hero;
use super::number;

/// Adds a slot on a bone of its own, in front of the rest.
fn add(rig: &mut Value, name: &str, bone: Value, slot: Value, attachment: Value) {
    let merged = |mut base: Value, more: Value| {
        base.as_object_mut()
            .unwrap()
            .extend(more.as_object().unwrap().clone());
        base
    };
    rig["bones"]
        .as_array_mut()
        .unwrap()
        .push(merged(json!({"name": name, "parent": "root"}), bone));
    rig["slots"].as_array_mut().unwrap().push(merged(
        json!({"name": name, "bone": name, "attachment": name}),
        slot,
    ));
    rig["skins"][0]["attachments"][name] = json!({name: attachment});
}

fn quad(path: &str, side: f64) -> Value {
    json!({"path": path, "width": side, "height": side})
}

fn add_clip(rig: &mut Value, [left, bottom, right, top]: [i32; 4], inverse: bool) {
    let vertices = [left, bottom, right, bottom, right, top, left, top];
    let clip = json!({"type": "clipping", "end": "sky", "vertexCount": 4, "vertices": vertices, "inverse": inverse});
    add(rig, "mask", json!({}), json!({}), clip);
}

fn viewport(hero: &Hero, rig: &str) -> Value {
    hero.run(&format!(
        "render {rig} --animation wave --fps 1 --max 64 --no-sheets --out box"
    ))
    .exits(0);
    hero.read("box/frames.json")["viewport"].clone()
}

/// Gives a variant the regions `clear`, and `dot`, whose 100 texels a side are transparent but for 2 by 2 in the middle.
fn add_clear_page(hero: &Hero, folder: &str) {
    let is_dot = |at: u32| (49..51).contains(&at);
    let page = image::RgbaImage::from_fn(100, 100, |x, y| {
        [200, 0, 0, 255 * u8::from(is_dot(x) && is_dot(y))].into()
    });
    page.save(hero.path(folder).join("clear.png")).unwrap();
    let atlas = hero.path(folder).join("hero.atlas");
    let regions = "\nclear.png\nsize:100,100\nclear\nbounds:2,2,20,20\ndot\nbounds:0,0,100,100\n";
    fs::write(&atlas, fs::read_to_string(&atlas).unwrap() + regions).unwrap();
}

#[test]
fn art_that_cannot_be_seen_leaves_the_box_as_it_is_without() {
    let hero = Hero::new();
    let plain = viewport(&hero, "rig");
    // The body's left edge and its foot, less a margin of 4% of the height, which ends at the raised head.
    let margin = number(&plain["height"]) * 0.04 / 1.08;
    assert!(
        (number(&plain["x"]) + 15.0 + margin).abs() < 1e-4
            && (number(&plain["y"]) + margin).abs() < 1e-4
    );

    let sky = quad("body", 2000.0);
    for (what, clip, bone, slot, attachment) in [
        (
            "alpha 0",
            None,
            json!({}),
            json!({"color": "ffffff00"}),
            &sky,
        ),
        (
            "alpha 1",
            None,
            json!({}),
            json!({"color": "ffffff01"}),
            &sky,
        ),
        (
            "added black",
            None,
            json!({}),
            json!({"color": "000000ff", "blend": "additive"}),
            &sky,
        ),
        (
            "scale 0",
            None,
            json!({"x": 900, "scaleX": 0, "rotation": 30}),
            json!({}),
            &sky,
        ),
        (
            "a speck",
            None,
            json!({"x": 900, "scaleX": 1e-5, "scaleY": 1e-5}),
            json!({}),
            &sky,
        ),
        (
            "clear texels",
            None,
            json!({}),
            json!({}),
            &quad("clear", 2000.0),
        ),
        (
            "clipped",
            Some(([-10, 10, 10, 20], false)),
            json!({}),
            json!({}),
            &sky,
        ),
        (
            "cut out",
            Some(([-1000, -1000, 1100, 1100], true)),
            json!({}),
            json!({}),
            &sky,
        ),
    ] {
        hero.variant("unseen", |rig| {
            clip.into_iter()
                .for_each(|(outline, inverse)| add_clip(rig, outline, inverse));
            add(rig, "sky", bone, slot, attachment.clone());
        });
        add_clear_page(&hero, "unseen");
        assert_eq!(viewport(&hero, "unseen"), plain, "{what}");
    }
}

#[test]
fn what_shows_of_large_art_is_in_the_box() {
    let hero = Hero::new();
    let right_edge = |rig| {
        let found = viewport(&hero, rig);
        number(&found["x"]) + number(&found["width"]) * 1.04 / 1.08
    };
    hero.variant("clipped", |rig| {
        add_clip(rig, [100, 10, 200, 20], false);
        add(rig, "sky", json!({}), json!({}), quad("body", 2000.0));
    });
    assert!((right_edge("clipped") - 200.0).abs() < 1e-3);

    // A texel is 20 units, and filtering spreads the dot half a texel.
    hero.variant("dot", |rig| {
        add(
            rig,
            "sky",
            json!({"x": 150}),
            json!({}),
            quad("dot", 2000.0),
        )
    });
    add_clear_page(&hero, "dot");
    assert!((right_edge("dot") - 180.0).abs() < 1e-3);
}

#[test]
fn loose_frames_are_fitted_by_what_the_candidate_shows() {
    let hero = Hero::new();
    hero.save(&hero.frames("rig --animation wave"), "loose/wave_#.png", 0);
    hero.variant("vast", |rig| {
        add(rig, "sky", json!({}), json!({}), quad("clear", 20000.0))
    });
    add_clear_page(&hero, "vast");
    let report = hero
        .run("check vast --frames loose --json -")
        .exits(0)
        .json();
    assert!(
        number(&report["animations"][0]["meanMae"]) < 2.0,
        "{}",
        report["animations"][0]["meanMae"]
    );
}

#[test]
fn regress_notices_clipped_art_that_comes_into_sight_outside_the_box() {
    let hero = Hero::new();
    let with_window = |outline| {
        hero.variant("assets", |rig| {
            add_clip(rig, outline, false);
            add(
                rig,
                "sky",
                json!({"x": 500}),
                json!({}),
                quad("body", 200.0),
            );
        });
    };
    with_window([-10, 10, 10, 20]);
    hero.run("regress assets --max 32 --baseline baseline --accept")
        .exits(0);
    with_window([490, 10, 510, 20]);
    assert!(
        hero.run("regress assets --max 32 --baseline baseline")
            .exits(1)
            .stdout
            .contains("\"sky\"")
    );
}
