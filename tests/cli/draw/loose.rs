//! What `fit --images` makes of images that look alike, and of images that take turns.

use std::fs;

use serde_json::{Value, json};

use super::{Fixture, list, number};

const SIDE: u32 = 32;
const WALL: u32 = 96;
const FRAMES: usize = 7;

/// Where `near` is in a frame. `far` is opposite, so each lands just where the other was.
fn near_x(frame: usize) -> f64 {
    if frame % 2 == 1 { 30.0 } else { -30.0 }
}

fn skeleton() -> Value {
    let hops = |side: f64| {
        let key = |at| json!({"time": at as f64 / 12.0, "x": side * near_x(at), "y": 3 * at});
        json!({"translate": Vec::from_iter((0..FRAMES).map(key))})
    };
    let region = json!({"width": SIDE, "height": SIDE});
    json!({
        "skeleton": {"spine": "4.3.0"},
        "bones": [
            {"name": "root"},
            {"name": "near", "parent": "root"},
            {"name": "far", "parent": "root"},
            {"name": "hand", "parent": "root", "y": 70},
        ],
        "slots": [
            {"name": "near", "bone": "near", "attachment": "near"},
            {"name": "far", "bone": "far", "attachment": "far"},
            {"name": "hand", "bone": "hand", "attachment": "open"},
        ],
        "skins": [{"name": "default", "attachments": {
            "near": {"near": region},
            "far": {"far": region},
            "hand": {"open": region, "fist": region},
        }}],
        "animations": {"juggle": {
            "bones": {
                "near": hops(1.0),
                "far": hops(-1.0),
                "hand": {"translate": [{"x": -75}, {"time": 0.5, "x": 75}]},
            },
            "slots": {"hand": {"attachment": [{"time": 0.3, "name": "fist"}]}},
        }},
    })
}

impl Fixture {
    /// With a skeleton's `images`, and its frames in `frames`. `flags` are for drawing those.
    fn with_loose_art(skeleton: &Value, flags: &str) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        fs::create_dir(fixture.path("images")).unwrap();
        let paint = |name: &str, side: u32, color: fn(u8, u8) -> [u8; 3]| {
            let texel = |x, y| image::Rgb(color(x as u8, y as u8));
            let path = fixture.path(&format!("images/{name}.png"));
            image::RgbImage::from_fn(side, side, texel)
                .save(path)
                .unwrap();
        };
        paint("near", SIDE, |x, y| [40 + 6 * x, 40 + 6 * y, 60]);
        paint("far", SIDE, |x, y| [40 + 6 * x, 40 + 6 * y, 75]);
        paint("open", SIDE, |x, y| [30, 200 - 4 * x, 100 + 4 * y]);
        paint("fist", SIDE, |x, y| [200 - 4 * y, 30, 100 + 4 * x]);
        paint("wall", WALL, |x, y| [x / 2, y / 2, 0]);
        fs::write(fixture.path("answer.json"), skeleton.to_string()).unwrap();
        fixture
            .run(&format!(
                "render answer.json --max 160 --out frames {flags}"
            ))
            .exits(0);
        fixture
    }
}

#[test]
fn lookalikes_that_trade_places_do_not_swap_and_a_hand_that_closes_on_the_move_is_one_slot() {
    let fixture = Fixture::with_loose_art(&skeleton(), "");
    fixture
        .run("fit --images images --frames frames --out fitted")
        .exits(0);

    let sampled = fixture.run("sample fitted/skeleton.json --animation juggle");
    let sampled = sampled.exits(0).json();
    assert_eq!(list(&sampled["frames"]).len(), FRAMES);
    for (at, frame) in list(&sampled["frames"]).iter().enumerate() {
        let x = number(&frame["bones"]["near"][4]);
        assert!((x - near_x(at)).abs() < 1.0, "frame {at}: {x}");
    }
    let fitted = fixture.read("fitted/skeleton.json");
    assert_eq!(list(&fitted["slots"]).len(), 3);
    let hand = fitted["skins"][0]["attachments"]["open"]
        .as_object()
        .unwrap();
    assert_eq!(Vec::from_iter(hand.keys()), ["open", "fist"]);
}

/// `near` lies on a wall, and `open` and `fist` cover over half of it.
fn layered() -> Value {
    let names = ["wall", "near", "open", "fist"];
    let places = [[0, 0], [0, 0], [-20, 12], [20, 14]];
    let bone =
        |(name, [x, y]): (&str, [i32; 2])| json!({"name": name, "parent": "root", "x": x, "y": y});
    let bones = [json!({"name": "root"})]
        .into_iter()
        .chain(names.into_iter().zip(places).map(bone));
    let region = |name: &'static str| {
        let side = if name == "wall" { WALL } else { SIDE };
        (name, json!({name: {"width": side, "height": side}}))
    };
    json!({
        "skeleton": {"spine": "4.3.0"},
        "bones": Vec::from_iter(bones),
        "slots": names.map(|name| json!({"name": name, "bone": name, "attachment": name})),
        "skins": [{"name": "default", "attachments": Value::from_iter(names.map(region))}, {"name": "gold"}],
        "animations": {"sway": {"bones": {"near": {"rotate": [{}, {"time": 0.25, "value": 20}]}}}},
    })
}

#[test]
fn an_image_between_a_backdrop_and_others_is_found_and_the_rig_takes_the_frames_skin() {
    let fixture = Fixture::with_loose_art(&layered(), "--skin gold");
    fixture
        .run("fit --images images --frames frames --out fitted")
        .exits(0);
    assert_eq!(
        fixture.read("fitted/fit.json")["unseenImages"],
        json!(["far"])
    );
    fixture
        .run("check fitted --frames frames --skin gold --gate --max-mae 1")
        .exits(0);
}
