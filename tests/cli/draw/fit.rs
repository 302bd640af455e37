//! `fit`, `pose` and `chainfit` give back what the frames were drawn from.

use std::fs;

use serde_json::{Value, json};

use super::{Fixture, add, attachment, list, named, number};
use crate::run::{copy, in_checkout};

impl Fixture {
    /// With every frame of the walk, which the gate needs.
    fn walking() -> Self {
        let fixture = Self::new();
        fixture
            .run("render fox --animation walk --no-sheets --out frames")
            .exits(0);
        fixture
    }

    /// The report on a fit of a changed fox, which must pass. The result is in `fitted`.
    fn fit(&self, flags: &str, change: impl FnOnce(&mut Value)) -> Value {
        self.change(change);
        let line = format!("fit fox/changed.json --frames frames --out fitted --json - {flags}");
        self.run(&line).exits(0).json()
    }

    /// With a rung's images and frames in `tasks`, and its attempts in `rung`.
    fn with_rung(name: &str) -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        copy(
            &in_checkout(&format!("reference/{name}")),
            &fixture.path("rung"),
        );
        fixture
            .run(&format!("ladder --rung {name} --export tasks"))
            .exits(0);
        fixture
    }

    /// With a 4.2 rig in `old`, whose springs swing otherwise in 4.3, and one of its animations in `frames`.
    fn with_older_springs() -> Self {
        let fixture = Self(tempfile::tempdir().unwrap());
        copy(&in_checkout("tests/synthetic/4.2"), &fixture.path("old"));
        fixture
            .run("render old/physics.json --animation shake --fps 4 --max 128 --out frames")
            .exits(0);
        fixture
    }

    fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }
}

fn worst_mae(report: &Value) -> f64 {
    let frames = list(&report["animations"])
        .iter()
        .flat_map(|one| list(&one["frames"]));
    frames
        .map(|frame| number(&frame["maeAfter"]))
        .fold(0.0, f64::max)
}

fn turn_arm(fox: &mut Value) {
    add(&mut named(&mut fox["bones"], "arm-far")["rotation"], 25.0);
}

#[test]
fn a_right_rig_comes_back_unchanged() {
    let fixture = Fixture::walking();
    assert_eq!(fixture.fit("", |_| {})["changed"], false);
    let [before, after] =
        ["fox", "fitted"].map(|folder| fixture.read(&format!("{folder}/skeleton.json")));
    for section in ["bones", "slots", "skins", "animations"] {
        assert_eq!(before[section], after[section], "{section}");
    }
    // Constraints are written with their defaults, so they are compared by what they do.
    let [before, after] = ["fox", "fitted"].map(|folder| {
        fixture
            .run(&format!("sample {folder}/skeleton.json --animation walk"))
            .exits(0)
            .json()
    });
    assert!(before["frames"] == after["frames"]);
}

#[test]
fn a_right_rig_that_plays_otherwise_in_4_3_keeps_its_own_version() {
    let fixture = Fixture::with_older_springs();
    for kind in ["json", "skel"] {
        let line = format!("fit old/physics.{kind} --frames frames --out fitted --json -");
        let report = fixture.run(&line).exits(0).json();
        assert_eq!(report["changed"], false);
        assert!(number(&report["animations"][0]["maeBefore"]) < 0.01);
        let written = fixture.bytes(&format!("fitted/skeleton.{kind}"));
        assert!(written == fixture.bytes(&format!("old/physics.{kind}")));
        assert!(!fixture.path("fitted/rig.json").exists());
        fixture
            .run("check fitted --frames frames --gate --max-mae 0.01")
            .exits(0);
    }
}

#[test]
fn a_wrong_older_rig_is_translated_only_if_that_draws_better() {
    let fixture = Fixture::with_older_springs();
    let mae = |rig: &str| {
        let line = format!("check {rig} --frames frames --json -");
        number(&fixture.run(&line).exits(0).json()["animations"][0]["meanMae"])
    };
    for (moved, is_changed) in [(0.5, false), (40.0, true)] {
        let mut rig = fixture.read("old/physics.json");
        for name in ["xy", "shear", "limit"]
            .iter()
            .take(if is_changed { 3 } else { 1 })
        {
            add(&mut named(&mut rig["bones"], name)["x"], moved);
        }
        fs::write(fixture.path("old/wrong.json"), rig.to_string()).unwrap();
        let line = "fit old/wrong.json --frames frames --out fitted --json -";
        let report = fixture.run(line).json();
        let [before, after] = ["old/wrong.json", "fitted"].map(mae);
        assert_eq!(report["changed"], is_changed);
        assert_eq!(fixture.path("fitted/rig.json").exists(), is_changed);
        assert!(before > 0.1 && after <= before, "{before} to {after}");
        assert!((number(&report["animations"][0]["maeBefore"]) - before).abs() < 0.01);
    }
}

#[test]
fn an_image_that_is_drawn_larger_than_its_own_size_stays_so() {
    let fixture = Fixture::new();
    fixture.change(|fox| add(&mut attachment(fox, "satchel")["width"], 30.0));
    fixture
        .run("render fox/changed.json --animation walk --no-sheets --out frames")
        .exits(0);
    fixture
        .run("fit fox/changed.json --frames frames --out fitted")
        .exits(0);
    fixture.run("build --rig fitted/rig.json --motion fitted/motion.json --atlas-in fitted/skeleton.atlas --out again").exits(0);
    fixture
        .run("check again --frames frames --gate --max-mae 0.01")
        .exits(0);
}

#[test]
fn pages_keep_the_alpha_that_the_settings_or_a_flag_give_them() {
    for (setting, flag) in [("pma = true", ""), ("", "--pma")] {
        let fixture = Fixture::new();
        fs::write(fixture.path("fox/rigfarm.toml"), setting).unwrap();
        let line = format!("render fox --animation walk --no-sheets --out frames {flag}");
        fixture.run(&line).exits(0);
        let report = fixture.fit(flag, |_| {});
        assert!(
            report["changed"] == false && worst_mae(&report) == 0.0,
            "{report}"
        );
        fixture
            .run("check fitted/skeleton.json --frames frames --gate --max-mae 0")
            .exits(0);
    }
}

#[test]
fn loose_images_take_no_pma_flag() {
    let fixture = Fixture::with_rung("2-clock");
    let line = "fit --images tasks/2-clock/images --frames tasks/2-clock/frames --out fitted --pma";
    let refusal = fixture.run(line).exits(2).stderr;
    assert!(
        refusal.contains("--pma") && !fixture.path("fitted").exists(),
        "{refusal}"
    );
}

#[test]
fn faults_of_the_setup_pose_are_mended_there_and_the_keys_are_left() {
    let fixture = Fixture::walking();
    let report = fixture.fit("", |fox| {
        turn_arm(fox);
        add(&mut attachment(fox, "satchel")["y"], 9.0);
    });
    assert!(worst_mae(&report) < 0.2, "{report}");
    let [mut right, mut fitted] =
        ["fox", "fitted"].map(|folder| fixture.read(&format!("{folder}/skeleton.json")));
    let [wanted, found] = [&mut right, &mut fitted]
        .map(|fox| number(&named(&mut fox["bones"], "arm-far")["rotation"]));
    assert!((found - wanted).abs() < 0.2, "{found} for {wanted}");
    assert_eq!(right["animations"], fitted["animations"]);
    // The specs build the same skeleton from the atlas beside them.
    fixture.run("build --rig fitted/rig.json --motion fitted/motion.json --atlas-in fitted/skeleton.atlas --out again").exits(0);
    assert_eq!(
        fixture.read("again/skeleton.json")["bones"],
        fitted["bones"]
    );
}

#[test]
fn a_knee_that_is_off_its_thighs_axis_is_put_back_without_scaling_the_thigh() {
    let fixture = Fixture::walking();
    let report = fixture.fit("", |fox| {
        add(&mut named(&mut fox["bones"], "shin-near")["y"], 9.0)
    });
    assert!(worst_mae(&report) < 0.2, "{report}");
    let [mut right, mut fitted] =
        ["fox", "fitted"].map(|folder| fixture.read(&format!("{folder}/skeleton.json")));
    let [wanted, found] = [&mut right, &mut fitted].map(|fox| {
        named(&mut fox["bones"], "shin-near")["y"]
            .as_f64()
            .unwrap_or(0.0)
    });
    assert!((found - wanted).abs() < 0.2, "{found} for {wanted}");
    assert_eq!(
        named(&mut right["bones"], "thigh-near"),
        named(&mut fitted["bones"], "thigh-near")
    );
    assert_eq!(right["animations"], fitted["animations"]);
}

#[test]
fn a_missing_animation_is_recovered_through_ik_and_springs() {
    let fixture = Fixture::walking();
    let report = fixture.fit("", |fox| fox["animations"] = json!({}));
    let walk = &report["animations"][0];
    assert!(
        walk["animation"] == "walk" && number(&walk["maeBefore"]) > 10.0,
        "{report}"
    );
    assert!(number(&walk["maeAfter"]) < 1.0, "{report}");
    fixture
        .run("check fitted --frames frames --gate --max-mae 1")
        .exits(0);
}

#[test]
fn an_attachment_a_colour_and_the_order_are_recovered() {
    let fixture = Fixture::walking();
    let report = fixture.fit("", |fox| {
        named(&mut fox["slots"], "eyes")["attachment"] = "eyes-shut".into();
        named(&mut fox["slots"], "scarf")["color"] = "8080ffff".into();
        let slots = fox["slots"].as_array_mut().unwrap();
        let satchel = slots
            .iter()
            .position(|slot| slot["name"] == "satchel")
            .unwrap();
        slots.swap(satchel, satchel - 1);
    });
    assert!(worst_mae(&report) < 0.3, "{report}");
    let mut fitted = fixture.read("fitted/skeleton.json");
    assert_eq!(
        named(&mut fitted["slots"], "eyes")["attachment"],
        "eyes-open"
    );
}

#[test]
fn flags_limit_what_changes_and_a_result_that_fails_exits_1() {
    let fixture = Fixture::walking();
    fixture.fit("--only keys", turn_arm);
    assert_eq!(
        fixture.read("fitted/skeleton.json")["bones"],
        fixture.read("fox/changed.json")["bones"]
    );

    let line = "fit fox/changed.json --frames frames --out limited --bone head --json -";
    let report = fixture.run(line).exits(1).json();
    let frame = &report["animations"][0]["frames"][0];
    assert!(
        frame["explained"] == false && list(&frame["wrongSlots"]).contains(&json!("letter")),
        "{report}"
    );
    assert!(number(&frame["maeAfter"]) <= number(&frame["maeBefore"]));
}

#[test]
fn what_cannot_be_fitted_is_refused_by_name() {
    let fixture = Fixture::walking();
    copy(
        &in_checkout("reference/figure/rung/flawed.glb"),
        &fixture.path("figure.glb"),
    );
    fs::create_dir(fixture.path("empty")).unwrap();
    for (line, message) in [
        ("figure.glb --out fitted", "fit is for 2D rigs"),
        ("fox --out fox", "holds the input"),
        ("fox --out frames", "holds the input or the frames"),
        ("fox --out fitted --bone haed", "did you mean \"head\""),
        ("fox --out fitted --animation wlak", "did you mean \"walk\""),
        ("fox --out fitted --tolerance 0", "over 0 px"),
        ("--images empty --out fitted", "not a folder with PNG"),
    ] {
        let stderr = fixture
            .run(&format!("fit --frames frames {line}"))
            .exits(2)
            .stderr;
        assert!(stderr.contains(message), "{line}: {stderr}");
        assert!(!fixture.path("fitted/fit.json").exists());
    }
}

#[test]
fn an_export_that_specs_cannot_hold_is_refused_in_its_own_name() {
    let fixture = Fixture::with_older_springs();
    fixture
        .run("render old/slots.json --fps 1 --max 32 --out slots")
        .exits(0);
    let line = "fit old/slots.json --frames slots --out fitted";
    let refusal = fixture.run(line).exits(1).stderr;
    assert!(
        refusal.contains("slots.json: fit writes specs"),
        "{refusal}"
    );
    assert!(
        refusal.contains("skins.linked") && !refusal.contains("rig.json"),
        "{refusal}"
    );
}

#[test]
fn the_authors_specs_keep_their_eases_and_are_the_same_on_any_back_end() {
    let fixture = Fixture::with_rung("2-clock");
    let fit = |out: &str, flags: &str| {
        fixture
            .run(&format!(
                "fit rung/flawed --frames tasks/2-clock/frames --out {out} {flags}"
            ))
            .exits(0)
    };
    fit("one", "--backend cpu --threads 1");
    fit("many", "--backend cpu --threads 5");
    fit("oracle", "--backend oracle");
    for file in ["rig.json", "motion.json", "fit.json"] {
        let [one, many, oracle] =
            ["one", "many", "oracle"].map(|out| fixture.bytes(&format!("{out}/{file}")));
        assert!(one == many && one == oracle, "{file}");
    }
    assert_eq!(
        fixture.bytes("one/motion.json"),
        fixture.bytes("rung/flawed/motion.json")
    );
    let mut rig = fixture.read("one/rig.json");
    let pivot = named(&mut rig["bones"], "pendulum")["x"]
        .as_f64()
        .unwrap_or(0.0);
    assert!(pivot.abs() < 0.1, "{pivot}");
}

#[test]
fn loose_images_make_rigs_that_pass_the_first_rungs() {
    let fixture = Fixture::with_rung("2-clock");
    fixture.run("ladder --rung 1,2 --export tasks").exits(0);
    copy(
        &in_checkout("reference/fox/images/letter.png"),
        &fixture.path("tasks/2-clock/images/letter.png"),
    );
    for rung in ["1-chick", "2-clock"] {
        fixture.run(&format!("fit --images tasks/{rung}/images --frames tasks/{rung}/frames --out attempts/{rung}")).exits(0);
    }
    fixture
        .run("ladder --rung 1,2 --candidates attempts")
        .exits(0);
    assert_eq!(
        fixture.read("attempts/2-clock/fit.json")["unseenImages"],
        json!(["letter"])
    );
    let mut clock = fixture.read("attempts/2-clock/skeleton.json");
    assert_eq!(
        clock["skins"][0]["attachments"]["doors"]
            .as_object()
            .unwrap()
            .len(),
        2
    );
    assert_eq!(named(&mut clock["bones"], "hand")["parent"], "case");
    // The answer has the hand's pivot at y = 240 − 14.
    let y = number(&named(&mut clock["bones"], "hand")["y"])
        + number(&named(&mut clock["bones"], "case")["y"]);
    assert!((y - 226.0).abs() < 0.5, "{y}");
}

#[test]
fn an_image_that_shows_three_times_gets_three_bones_that_keep_their_places() {
    let fixture = Fixture::with_rung("7-digger");
    fixture
        .run("fit --images tasks/7-digger/images --frames tasks/7-digger/frames --out fitted")
        .exits(0);
    let sampled = fixture.run("sample fitted/skeleton.json --animation dig");
    let sampled = sampled.exits(0).json();
    let left_to_right = |frame: &Value| {
        let mut wheels = ["wheel", "wheel-2", "wheel-3"];
        let x = |name: &str| number(&frame["bones"][name][4]);
        wheels.sort_by(|a, b| x(a).total_cmp(&x(b)));
        wheels
    };
    let orders = Vec::from_iter(list(&sampled["frames"]).iter().map(left_to_right));
    assert_eq!(orders, [orders[0]; 25]);
}

#[test]
fn antialiased_frames_without_a_sidecar_will_do() {
    let fixture = Fixture::with_rung("1-chick");
    fixture
        .run("render rung/answer --supersample 3 --no-sheets --out frames")
        .exits(0);
    fs::remove_file(fixture.path("frames/frames.json")).unwrap();
    let report = fixture
        .run("fit rung/flawed --frames frames --out fitted --json -")
        .exits(0)
        .json();
    assert!(worst_mae(&report) < 1.0, "{report}");
    fixture
        .run("check fitted --frames tasks/1-chick/frames --gate")
        .exits(0);
}

#[test]
fn an_animation_at_the_wrong_speed_is_stretched() {
    let fixture = Fixture::with_rung("2-clock");
    let mut motion = fixture.read("rung/answer/motion.json");
    let tick = &mut motion["animations"]["tick"];
    tick["duration"] = 3.into();
    for track in tick["tracks"].as_array_mut().unwrap() {
        for key in track["keys"].as_array_mut().unwrap() {
            key["t"] = (1.5 * number(&key["t"])).into();
        }
    }
    fs::write(fixture.path("rung/answer/motion.json"), motion.to_string()).unwrap();
    let line = "fit rung/answer --frames tasks/2-clock/frames --out fitted --json -";
    let tick = &fixture.run(line).exits(0).json()["animations"][0];
    assert!(
        number(&tick["maeAfter"]) < 0.1 && tick["keysAfter"] == tick["keysBefore"],
        "{tick}"
    );
}

#[test]
fn an_interrupted_fit_still_writes_a_rig_that_is_no_worse() {
    let fixture = Fixture::walking();
    fixture.change(turn_arm);
    let options = rigfarm::FitOptions {
        interrupt: std::sync::Arc::new(true.into()),
        ..Default::default()
    };
    let rig = rigfarm::Rig::open(fixture.path("fox/changed.json")).unwrap();
    let report = rigfarm::fit(
        &rig,
        fixture.path("frames"),
        fixture.path("fitted"),
        &options,
    )
    .unwrap();
    assert!(
        report.interrupted && report.animations[0].mae_after <= report.animations[0].mae_before
    );
    fixture.run("validate fitted").exits(0);
}

#[test]
fn pose_and_chainfit_find_the_clocks_hand() {
    let fixture = Fixture::with_rung("2-clock");
    let frame = "--frame tasks/2-clock/frames/tick/f0007.png --out -";
    let viewport = &fixture.read("tasks/2-clock/frames/frames.json")["viewport"];
    let scale = number(&viewport["scale"]);
    // A quarter turn clockwise about (0, 226), with the image's middle 15 from there.
    let x = (15.0 - number(&viewport["x"])) * scale;
    let y = (number(&viewport["y"]) + number(&viewport["height"]) - 226.0) * scale;
    let part = |report: &Value, name: &str| {
        list(&report["parts"])
            .iter()
            .find(|part| part["part"] == name)
            .unwrap()
            .clone()
    };

    let loose = fixture
        .run(&format!("pose --images rung/images {frame}"))
        .exits(0)
        .json();
    let rigged = fixture
        .run(&format!("chainfit rung/answer {frame}"))
        .exits(0)
        .json();
    for report in [&loose, &rigged] {
        let found = &part(report, "hand")["placement"];
        for (field, wanted, slack) in [
            ("x", x, 0.1),
            ("y", y, 0.1),
            ("rotationDeg", 90.0, 0.5),
            ("scale", scale, 0.005),
        ] {
            assert!(
                (number(&found[field]) - wanted).abs() < slack,
                "{field} is {wanted}: {found}"
            );
        }
    }
    assert_eq!(part(&loose, "bird")["refusal"]["reason"], "no-match");
    assert!(
        (number(&part(&rigged, "hand")["hingeDeg"]) + 90.0).abs() < 0.5,
        "{rigged}"
    );
}

#[test]
fn a_mesh_that_is_bent_far_out_of_place_is_bent_back() {
    let fixture = Fixture::with_rung("6-jellyfish");
    let mut motion = fixture.read("rung/answer/motion.json");
    let tracks = motion["animations"]["drift"]["tracks"].as_array_mut();
    for track in tracks
        .unwrap()
        .iter_mut()
        .filter(|one| one["bone"] == "left-2")
    {
        for key in track["keys"].as_array_mut().unwrap() {
            add(&mut key["v"][0], -75.0);
        }
    }
    fs::write(fixture.path("rung/answer/motion.json"), motion.to_string()).unwrap();
    let line = "fit rung/answer --frames tasks/6-jellyfish/frames --out fitted --json -";
    let report = fixture.run(line).exits(0).json();
    assert!(
        number(&report["animations"][0]["maeBefore"]) > 5.0,
        "{report}"
    );
    assert!(worst_mae(&report) < 1.0, "{report}");
}
