//! Odd rigs are played, and pictures that nobody gave flags for are worth looking at.

use base64::Engine;
use image::RgbaImage;
use serde_json::{Value, json};

use super::{BLUE, Game, RED, skeleton};

const LIGHT_GREY: [u8; 4] = [232, 232, 232, 255];

fn count(picture: &RgbaImage, colour: [u8; 4]) -> usize {
    picture.pixels().filter(|pixel| pixel.0 == colour).count()
}

impl Game {
    fn with(rig: &Value, colour: [u8; 4]) -> Self {
        let game = Self::new();
        game.write("assets/hero.json", rig)
            .atlas("assets/hero", &["head", "arm", "leg"], colour);
        game
    }

    /// The first frame of `walk` in a folder's index, in a preview and on a ballot.
    fn first_pictures(&self) -> [RgbaImage; 3] {
        self.run("render assets --all --max 64 --out index")
            .exits(0);
        let shown = ["preview assets", "vote assets assets"].map(|command| {
            let html = self
                .run(&format!("{command} --animation walk --max 64 --out -"))
                .exits(0)
                .stdout;
            // The start of every PNG, in Base64.
            let start = html.find("iVBORw0KGgo").unwrap();
            let text = html[start..].lines().next().unwrap();
            let png = base64::engine::general_purpose::STANDARD
                .decode(text)
                .unwrap();
            image::load_from_memory(&png).unwrap().into_rgba8()
        });
        let [preview, ballot] = shown;
        [self.picture("index/hero/walk/f0000.png"), preview, ballot]
    }
}

#[test]
fn a_frame_that_is_not_finite_loses_only_those_parts() {
    let mut rig = skeleton(&["head", "arm"]);
    // A spring with no mass divides by 0 as soon as it moves.
    rig["bones"] = json!([{"name": "root"}, {"name": "arm", "parent": "root"}]);
    rig["slots"][1]["bone"] = json!("arm");
    rig["constraints"] =
        json!([{"type": "physics", "name": "spring", "bone": "arm", "x": 1, "mass": 0}]);
    let game = Game::with(&rig, RED);
    let ran = game
        .run("render assets/hero.json --viewport=-5,-5,30,10 --max 30 --out frames")
        .exits(0);
    assert!(
        ran.stderr.contains(r#""walk" is not finite"#) && ran.stderr.contains(r#"without "arm""#),
        "{ran:?}"
    );
    assert_eq!(count(&game.picture("frames/walk/f0000.png"), RED), 200);
    assert_eq!(count(&game.picture("frames/walk/f0003.png"), RED), 100);

    let sample = game.run("sample assets --animation walk").exits(0);
    assert!(sample.stderr.contains("not finite"));
    let last = &sample.json()["frames"][3];
    assert!(last["bones"]["arm"].is_null() && last["draws"].as_array().unwrap().len() == 1);
    for line in [
        "check assets --frames frames --gate",
        "preview assets --max 32",
    ] {
        assert!(
            game.run(line).exits(0).stderr.contains("is not finite"),
            "{line}"
        );
    }

    // Losing a part is no way to pass.
    game.write("whole/hero.json", skeleton(&["head", "arm"]))
        .atlas("whole/hero", &["head", "arm"], RED);
    game.run("render whole --max 64 --out reference").exits(0);
    game.run("check assets --frames reference --gate").exits(1);
}

#[test]
fn a_rig_of_placeholders_or_hit_boxes_is_drawn_blank_with_a_warning() {
    let mut boxes = skeleton(&["head"]);
    boxes["skins"][0]["attachments"]["head"]["head"] =
        json!({"type": "boundingbox", "vertexCount": 3, "vertices": [0, 0, 9, 0, 0, 9]});
    for game in [
        Game::with(&boxes, RED),
        Game::with(&skeleton(&["head"]), [0; 4]),
    ] {
        for line in [
            "render assets/hero.json --out one",
            "render assets --all --out all",
            "preview assets",
        ] {
            let ran = game.run(&format!("{line} --max 32")).exits(0);
            assert!(ran.stderr.contains("nothing"), "{line}: {ran:?}");
        }
        let picture = game.picture("one/walk/f0000.png");
        assert_eq!(count(&picture, LIGHT_GREY), picture.pixels().len());
    }
}

/// `head` is a prop of the default skin. `hat` adds one slot to it, and `knight` two.
fn dressed_rig() -> Value {
    let mut rig = skeleton(&["head", "arm", "leg"]);
    let all = rig["skins"][0]["attachments"].take();
    rig["skins"] = json!([
        {"name": "default", "attachments": {"head": all["head"]}},
        {"name": "hat", "attachments": {"arm": all["arm"]}},
        {"name": "knight", "attachments": {"arm": all["arm"], "leg": all["leg"]}},
    ]);
    rig
}

#[test]
fn a_rig_whose_default_skin_is_a_prop_wears_its_fullest_skin() {
    let mut keyed = dressed_rig();
    for slot in [1, 2] {
        let name = keyed["slots"][slot]["attachment"].take();
        keyed["animations"]["walk"]["slots"][name.as_str().unwrap()] =
            json!({"attachment": [{"name": name}]});
    }
    for rig in [dressed_rig(), keyed] {
        for picture in Game::with(&rig, RED).first_pictures() {
            // Three squares and their stride of one, with margins.
            assert_eq!([picture.width(), picture.height()], [64, 20]);
        }
    }
}

#[test]
fn a_skin_named_for_a_folder_is_worn_by_the_rigs_that_have_it() {
    let game = Game::with(&dressed_rig(), RED);
    game.write("assets/crate.json", skeleton(&["head"]));
    game.run("render assets --skin hat --max 32 --out out")
        .exits(0);
    assert_eq!(game.json("out/hero/frames.json")["skin"], "hat");
    assert!(game.json("out/crate/frames.json")["skin"].is_null());
    assert!(
        game.run("render assets --skin knigt")
            .exits(2)
            .stderr
            .contains(r#"did you mean "knight""#)
    );
}

#[test]
fn a_small_animation_is_not_framed_by_a_large_one() {
    let mut rig = skeleton(&["head"]);
    rig["animations"]["zoom"] =
        json!({"bones": {"root": {"translate": [{}, {"time": 0.25, "x": 300}]}}});
    let game = Game::with(&rig, BLUE);
    for picture in game.first_pictures() {
        // The square is 10 of the 21.6 units that 64 px show.
        assert!(count(&picture, BLUE) >= 28 * 28);
    }
    game.run("check assets --frames index/hero --gate").exits(0);
    game.run("render assets/hero.json --max 64 --out one")
        .exits(0);
    assert!(count(&game.picture("one/walk/f0000.png"), BLUE) <= 4);
}

#[test]
fn white_and_additive_art_gets_a_dark_background_unless_one_is_set() {
    let plain = skeleton(&["head"]);
    let mut glow = plain.clone();
    glow["slots"][0]["blend"] = json!("additive");
    let corners = |game: &Game| {
        game.first_pictures()
            .map(|picture| picture.get_pixel(63, 0).0)
    };
    assert_eq!(corners(&Game::with(&plain, RED)), [LIGHT_GREY; 3]);
    for game in [Game::with(&plain, [255; 4]), Game::with(&glow, RED)] {
        assert!(corners(&game).iter().all(|corner| corner[0] < 64));
        game.write("assets/rigfarm.toml", "background = 'e8e8e8'");
        assert_eq!(corners(&game), [LIGHT_GREY; 3]);
    }
}
