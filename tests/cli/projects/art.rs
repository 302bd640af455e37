//! A skeleton's art is found by what it holds. Each source has its own colour, so the picture shows which was taken.

use serde_json::json;

use super::{BLUE, GREEN, Game, RED, skeleton};

const BODY: [&str; 2] = ["head", "arm"];

fn hero() -> Game {
    let game = Game::new();
    game.write("assets/spine/hero.json", skeleton(&BODY));
    game
}

const HERO: &str = "assets/spine/hero.json";

#[test]
fn the_nearest_atlas_with_every_region_is_taken_from_anywhere_in_the_project() {
    let game = hero();
    game.atlas("assets/spine/ui", &["button", "head"], RED)
        .atlas("assets/old/deep/pack", &BODY, BLUE)
        .atlas("assets/textures/pack", &BODY, GREEN);
    assert_eq!(game.colours(HERO), [GREEN; 2]);
    game.atlas("assets/spine/other", &BODY, RED);
    assert_eq!(game.colours(HERO), [RED; 2]);
}

#[test]
fn a_true_tie_names_the_atlases_and_each_remedy_works() {
    let game = hero();
    game.atlas("assets/spine/summer", &BODY, RED)
        .atlas("assets/spine/winter", &BODY, BLUE);
    for line in [
        "render assets/spine/hero.json",
        "regress assets --baseline baseline",
    ] {
        let ran = game.run(line);
        let said = format!("{}{}", ran.stdout, ran.stderr);
        assert!(
            ran.code != 0 && said.contains(r#""summer.atlas", "winter.atlas""#),
            "{said}"
        );
    }
    assert_eq!(
        game.colours(&format!("{HERO} --atlas assets/spine/summer.atlas")),
        [RED; 2]
    );
    game.write("assets/rigfarm.toml", "atlas = 'winter.atlas'");
    assert_eq!(game.colours(HERO), [BLUE; 2]);
    game.run("regress assets --baseline baseline --accept")
        .exits(0);
}

#[test]
fn several_atlases_make_up_one_skeleton() {
    let game = hero();
    game.atlas("assets/spine/heads", &["head"], RED)
        .atlas("assets/spine/limbs", &["arm"], BLUE);
    assert_eq!(game.colours(HERO), [RED, BLUE]);
    game.atlas("spare/limbs", &["arm"], GREEN);
    let named = format!("{HERO} --atlas assets/spine/heads.atlas --atlas spare/limbs.atlas");
    assert_eq!(game.colours(&named), [RED, GREEN]);
}

#[test]
fn another_rigs_atlas_does_not_fill_a_gap() {
    let game = hero();
    game.atlas("assets/spine/hero", &["head"], RED)
        .write("assets/spine/orc.json", skeleton(&["arm", "club"]))
        .atlas("assets/spine/orc", &["arm", "club"], GREEN);
    let ran = game.run(&format!("render {HERO}")).exits(1);
    assert!(
        ran.stderr.contains("missing-region") && ran.stderr.contains("\"arm\""),
        "{ran:?}"
    );
}

#[test]
fn a_namesake_that_lacks_regions_is_not_passed_over_in_silence() {
    let game = hero();
    game.atlas("assets/spine/hero", &["head"], RED)
        .atlas("assets/pack", &BODY, GREEN);
    assert_eq!(game.colours(HERO), [GREEN; 2]);
    let ran = game.run(&format!("render {HERO}")).exits(0);
    assert!(
        ran.stderr.contains("hero.atlas lacks 1 of the 2 regions"),
        "{ran:?}"
    );
}

#[test]
fn only_the_regions_of_the_skins_worn_are_needed() {
    let mut rig = skeleton(&BODY);
    let gold = json!({"name": "gold", "attachments": {"arm": {"arm": {"path": "gold-arm", "x": 10, "width": 10, "height": 10}}}});
    rig["skins"].as_array_mut().unwrap().push(gold);
    let game = Game::new();
    game.write("hero.json", rig).atlas("hero", &BODY, RED);
    assert_eq!(game.colours("hero.json"), [RED; 2]);
    game.run("render hero.json --skin gold").exits(1);
    game.atlas("gold", &["gold-arm"], BLUE);
    assert_eq!(game.colours("hero.json --skin gold"), [RED, BLUE]);
}

#[test]
fn loose_images_are_drawn_in_any_case_and_unicode_form() {
    for folder in ["assets/spine", "assets/spine/images", "assets/art/hero"] {
        let game = Game::new();
        game.write(HERO, skeleton(&["t\u{ea}te", "limbs/arm"]))
            .image(&format!("{folder}/te\u{302}te.png"), RED)
            .image(&format!("{folder}/Limbs/ARM.PNG"), BLUE);
        assert_eq!(game.colours(HERO), [RED, BLUE], "{folder}");
    }
}

#[test]
fn a_loose_image_draws_as_it_does_from_an_atlas() {
    let game = Game::new();
    game.write("packed/hero.json", skeleton(&["head"]))
        .atlas("packed/head", &["head"], RED);
    let chequer = image::RgbaImage::from_fn(10, 10, |x, y| {
        image::Rgba([RED, BLUE][(x + y) as usize % 2])
    });
    chequer.save(game.at("packed/head.png")).unwrap();
    game.run("render packed/hero.json --out atlas").exits(0);
    game.run("render packed/hero.json --atlas packed --out loose")
        .exits(0);
    assert!(game.picture("atlas/walk/f0001.png") == game.picture("loose/walk/f0001.png"));
}

#[test]
fn defolds_list_names_images_from_the_top_of_the_game() {
    let game = Game::new();
    let list = "images {\n  image: \"/art/a/head.png\"\n}\nimages {\n  image: \"/art/b/arm.png\"\n}\nmargin: 0\n";
    game.write("game/game.project", "")
        .write("game/main/hero/hero.spinejson", skeleton(&BODY))
        .write("game/main/hero/hero.atlas", list)
        .image("game/art/a/head.png", GREEN)
        .image("game/art/b/arm.png", BLUE);
    assert_eq!(game.colours("game/main/hero/hero.spinejson"), [GREEN, BLUE]);
}

#[test]
fn a_candidate_of_a_batch_borrows_no_art_from_another() {
    let game = Game::new();
    game.write("all/a/hero.json", skeleton(&BODY))
        .atlas("all/a/pack", &BODY, RED)
        .write("all/b/thief.json", skeleton(&BODY));
    game.run("render all/a --max 32 --out frames").exits(0);
    let ran = game.run("batch all --frames frames --out out").exits(1);
    let rows = std::fs::read_to_string(game.at("out/results.jsonl")).unwrap();
    assert!(
        rows.lines().last().unwrap().contains("no-atlas"),
        "{rows}{ran:?}"
    );
}
