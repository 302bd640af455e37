//! The gate's verdict under default settings: wrong rigs fail, and faithful ones pass.

use std::fs;

use serde_json::{Value, json};

use crate::run::{Ran, in_checkout, rigfarm};

/// A folder with a skeleton in `rig`, and its frames in `frames`.
struct Task(tempfile::TempDir);

impl Task {
    /// The answer of a rung, drawn with some flags of `render`.
    fn of_rung(rung: &str, flags: &str) -> Self {
        let task = Self(tempfile::tempdir().unwrap());
        let [rig, motion] = ["rig", "motion"]
            .map(|spec| in_checkout(&format!("reference/{rung}/answer/{spec}.json")));
        let specs = [
            "--rig",
            rig.to_str().unwrap(),
            "--motion",
            motion.to_str().unwrap(),
        ];
        rigfarm(
            task.0.path(),
            ["build", "--out", "rig", "--copy-images"]
                .into_iter()
                .chain(specs),
        )
        .exits(0);
        task.run(&format!("render rig --out frames {flags}"))
            .exits(0);
        task
    }

    /// Flat squares, given as name, colour, x, y and side, in a frame of 128 px with a pixel to each unit.
    fn of_squares(squares: &[(&str, &str, f64, f64, f64)]) -> Self {
        let task = Self(tempfile::tempdir().unwrap());
        let mut skeleton =
            json!({"skeleton": {"spine": "4.3.0"}, "bones": [{"name": "root"}], "slots": []});
        let mut attachments = json!({});
        for &(name, color, x, y, side) in squares {
            list(&mut skeleton["slots"])
                .push(json!({"name": name, "bone": "root", "attachment": "white", "color": color}));
            attachments[name] = json!({"white": {"x": x, "y": y, "width": side, "height": side}});
        }
        skeleton["skins"] = json!([{"name": "default", "attachments": attachments}]);
        skeleton["animations"] = json!({"still": {"bones": {"root": {"rotate": [{"time": 0.5}]}}}});
        let rig = task.0.path().join("rig");
        fs::create_dir(&rig).unwrap();
        fs::write(rig.join("skeleton.json"), skeleton.to_string()).unwrap();
        fs::write(
            rig.join("skeleton.atlas"),
            "white.png\nsize: 4, 4\nwhite\nbounds: 0, 0, 4, 4\n",
        )
        .unwrap();
        image::RgbaImage::from_pixel(4, 4, image::Rgba([255; 4]))
            .save(rig.join("white.png"))
            .unwrap();
        task.run("render rig --viewport 0,0,128,128 --max 128 --out frames")
            .exits(0);
        task
    }

    fn run(&self, line: &str) -> Ran {
        rigfarm(self.0.path(), line.split_whitespace())
    }

    /// Writes the skeleton with a change, as `rig/changed.json`.
    fn change(&self, change: impl FnOnce(&mut Value)) {
        let rig = self.0.path().join("rig");
        let mut skeleton =
            serde_json::from_slice(&fs::read(rig.join("skeleton.json")).unwrap()).unwrap();
        change(&mut skeleton);
        fs::write(rig.join("changed.json"), skeleton.to_string()).unwrap();
    }

    /// The report on the skeleton with a change. Its exit code agrees with its verdict.
    fn judge(&self, change: impl FnOnce(&mut Value)) -> Value {
        self.change(change);
        let ran = self.run("check rig/changed.json --frames frames --gate --json -");
        let report = ran.json();
        ran.exits(i32::from(!failed(&report).is_empty()));
        report
    }
}

fn list(value: &mut Value) -> &mut Vec<Value> {
    value.as_array_mut().unwrap()
}

fn failed(report: &Value) -> Vec<&str> {
    let clauses = report["gate"]["clauses"].as_array().unwrap().iter();
    let failed =
        clauses.filter(|clause| clause["outcome"] == "FAIL" || clause["outcome"] == "HOLE");
    failed
        .map(|clause| clause["clause"].as_str().unwrap())
        .collect()
}

#[track_caller]
fn assert_passes(report: &Value) {
    assert!(failed(report).is_empty(), "{:#}", report["gate"]["clauses"]);
}

#[track_caller]
fn assert_unexplained(report: &Value, fault: &str) {
    assert!(
        failed(report).contains(&"G8"),
        "{fault}: {:#}",
        report["gate"]["clauses"]
    );
}

fn slot<'a>(skeleton: &'a mut Value, name: &str) -> &'a mut Value {
    list(&mut skeleton["slots"])
        .iter_mut()
        .find(|one| one["name"] == name)
        .unwrap()
}

fn attachment<'a>(skeleton: &'a mut Value, slot: &str, name: &str) -> &'a mut Value {
    &mut skeleton["skins"][0]["attachments"][slot][name]
}

fn hide(skeleton: &mut Value, name: &str) {
    slot(skeleton, name)["color"] = json!("ffffff00");
}

fn add(field: &mut Value, amount: f64) {
    *field = (field.as_f64().unwrap_or(0.0) + amount).into();
}

const BODY: (&str, &str, f64, f64, f64) = ("body", "2040c0ff", 40.0, 40.0, 50.0);
const HEAD: (&str, &str, f64, f64, f64) = ("head", "c02020ff", 100.0, 100.0, 20.0);
const FOX_WALK: &str = "--animation walk --fps 3";

#[test]
fn a_missing_part_is_unexplained_to_the_pixel() {
    let report = Task::of_squares(&[BODY, HEAD]).judge(|rig| hide(rig, "head"));
    assert_eq!(failed(&report), ["G8"]);
    // The ink is 2,900 px, of which an eighth of the frame counts.
    let expected = json!({"frame": 0, "pixels": 400, "share": 400.0 / 2048.0, "largestPatch": [90, 18, 20, 20]});
    assert_eq!(report["animations"][0]["unexplained"], expected);
}

#[test]
fn a_missing_part_counts_against_a_backdrop_that_fills_the_frame() {
    let sky = ("sky", "80c0ffff", 64.0, 64.0, 200.0);
    let bird = ("bird", "202020ff", 100.0, 100.0, 8.0);
    assert_eq!(
        failed(&Task::of_squares(&[sky, BODY, bird]).judge(|rig| hide(rig, "bird"))),
        ["G8"]
    );
}

#[test]
fn the_allowed_drift_is_undone_and_no_more() {
    let task = Task::of_squares(&[BODY, HEAD]);
    let report = task.judge(|rig| add(&mut attachment(rig, "head", "white")["x"], 5.0));
    assert_passes(&report);
    assert!(report["animations"][0]["unexplained"].is_null());

    // Its middle stays where it is, so it has no drift, but each side is 12 px out.
    let task = Task::of_squares(&[
        ("head", "c02020ff", 110.0, 110.0, 20.0),
        ("body", "2040c0ff", 50.0, 50.0, 70.0),
    ]);
    let report = task.judge(|rig| {
        *attachment(rig, "body", "white") = json!({"x": 50, "y": 50, "width": 94, "height": 94})
    });
    assert_unexplained(&report, "a part a third too large");
}

#[test]
fn a_part_that_is_far_off_behind_another_fails() {
    let report = Task::of_squares(&[HEAD, BODY]).judge(|rig| {
        let head = attachment(rig, "head", "white");
        head["x"] = json!(40);
        head["y"] = json!(40);
    });
    assert_eq!(report["findings"][0]["slot"], "head");
    assert_unexplained(&report, "a hidden part");
}

/// What shows of the strap is at its joint, and so hardly moves.
#[test]
fn a_part_that_is_turned_nearly_out_of_sight_fails() {
    let strap = |rig: &mut Value, degrees: f64| {
        let bone =
            json!({"name": "strap", "parent": "head", "x": 60, "y": -110, "rotation": degrees});
        list(&mut rig["bones"]).push(bone);
        list(&mut rig["slots"]).insert(
            0,
            json!({"name": "strap", "bone": "strap", "attachment": "satchel"}),
        );
        rig["skins"][0]["attachments"]["strap"] =
            json!({"satchel": {"x": -55, "width": 130, "height": 45}});
    };
    let task = Task::of_rung("fox", FOX_WALK);
    task.change(|rig| strap(rig, -15.0));
    task.run(&format!("render rig/changed.json --out frames {FOX_WALK}"))
        .exits(0);
    let report = task.judge(|rig| strap(rig, -90.0));
    assert_eq!(failed(&report), ["G8"]);
}

#[test]
fn the_limit_on_what_is_unexplained_can_be_set() {
    let task = Task::of_squares(&[BODY, HEAD]);
    task.change(|rig| hide(rig, "head"));
    let check = |percent| {
        task.run(&format!(
            "check rig/changed.json --frames frames --gate --max-unexplained {percent}"
        ))
    };
    assert!(
        check(19)
            .exits(1)
            .stdout
            .contains("FAIL G8 \"still\": 400 px (19.5%) are unexplained in frame 0")
    );
    check(20).exits(0);
}

#[test]
fn each_kind_of_wrong_fox_fails() {
    type Fault = fn(&mut Value);
    let faults: [(&str, Fault); 7] = [
        ("no head", |fox| hide(fox, "head")),
        ("no body", |fox| hide(fox, "coat")),
        ("an extra part", |fox| {
            list(&mut fox["slots"])
                .push(json!({"name": "hat", "bone": "head", "attachment": "satchel"}));
            fox["skins"][0]["attachments"]["hat"] =
                fox["skins"][0]["attachments"]["satchel"].clone();
        }),
        ("swapped art", |fox| {
            attachment(fox, "satchel", "satchel")["path"] = json!("letter")
        }),
        ("a tint", |fox| {
            slot(fox, "satchel")["color"] = json!("ffb0b0ff")
        }),
        ("the tail in front", |fox| {
            list(&mut fox["slots"])[1..].rotate_left(1)
        }),
        ("a mirror image", |fox| {
            fox["bones"][0]["scaleX"] = json!(-1)
        }),
    ];
    let task = Task::of_rung("fox", FOX_WALK);
    for (fault, change) in faults {
        assert_unexplained(&task.judge(change), fault);
    }
}

#[test]
fn fine_art_in_place_of_other_fine_art_fails() {
    let task = Task::of_squares(&[BODY, ("head", "ffffffff", 100.0, 100.0, 16.0)]);
    let rig = task.0.path().join("rig");
    // Stripes and checks of one pixel: each lies within the other's envelope, and both blur to the same colour.
    let art = image::RgbaImage::from_fn(32, 16, |x, y| {
        let is_red = (y + if x < 16 { 0 } else { x }) % 2 == 0;
        image::Rgba([200 * u8::from(is_red), 0, 200 * u8::from(!is_red), 255])
    });
    art.save(rig.join("fine.png")).unwrap();
    let atlas = fs::read_to_string(rig.join("skeleton.atlas")).unwrap();
    let page =
        "fine.png\nsize: 32, 16\nstripes\nbounds: 0, 0, 16, 16\nchecks\nbounds: 16, 0, 16, 16\n";
    fs::write(rig.join("skeleton.atlas"), format!("{atlas}\n{page}")).unwrap();
    let showing = |name: &'static str| {
        move |rig: &mut Value| {
            let square = attachment(rig, "head", "white").clone();
            rig["skins"][0]["attachments"]["head"] = json!({"stripes": square, "checks": square});
            slot(rig, "head")["attachment"] = json!(name);
        }
    };
    task.change(showing("stripes"));
    task.run("render rig/changed.json --viewport 0,0,128,128 --max 128 --out frames")
        .exits(0);

    let report = task.judge(showing("checks"));
    assert_unexplained(&report, "checks for stripes");
    // They differ in every other column.
    assert_eq!(report["animations"][0]["unexplained"]["pixels"], 8 * 16);
}

#[test]
fn a_lost_deform_or_sequence_fails() {
    for (rung, animation) in [("6-jellyfish", "drift"), ("5-porthole", "swim")] {
        let lose = |rig: &mut Value| {
            drop(
                rig["animations"][animation]
                    .as_object_mut()
                    .unwrap()
                    .remove("attachments")
                    .unwrap(),
            )
        };
        assert_unexplained(&Task::of_rung(rung, "--fps 4").judge(lose), rung);
    }
}

#[test]
fn a_clock_that_is_only_its_pendulum_fails_the_ladder() {
    let task = Task::of_rung("2-clock", "--fps 1");
    task.change(|clock| {
        ["weight", "case", "hand", "bird"]
            .into_iter()
            .for_each(|name| hide(clock, name))
    });
    assert!(
        task.run("bench 2 rig/changed.json")
            .exits(1)
            .stdout
            .contains("G8")
    );
}

#[test]
fn a_part_that_is_missing_only_between_the_stored_frames_fails() {
    let task = Task::of_rung("fox", "--animation walk --stride 12");
    let report = task.judge(|fox| {
        let blink = json!([{"name": "satchel"}, {"time": 0.4, "name": null}, {"time": 0.9, "name": "satchel"}]);
        fox["animations"]["walk"]["slots"]["satchel"] = json!({"attachment": blink});
    });
    assert!(report["animations"][0]["unexplained"].is_null());
    assert_unexplained(&report, "a tile");
}

#[test]
fn a_faithful_fox_passes_against_sharp_and_antialiased_frames() {
    for flags in ["", "--supersample 4"] {
        let task = Task::of_rung("fox", &format!("{FOX_WALK} {flags}"));
        assert_passes(&task.judge(|_| {}));
        assert_passes(&task.judge(|fox| {
            for (at, bone) in list(&mut fox["bones"]).iter_mut().enumerate().skip(1) {
                add(&mut bone["rotation"], if at % 2 == 0 { 0.8 } else { -0.6 });
            }
        }));
        assert_unexplained(&task.judge(|fox| hide(fox, "satchel")), flags);
    }
}

#[test]
fn slow_motion_agrees_with_its_own_antialiased_frames() {
    let task = Task::of_squares(&[BODY]);
    let creep = |rig: &mut Value| {
        rig["animations"]["still"] =
            json!({"bones": {"root": {"translate": [{}, {"time": 0.5, "x": 1.5}]}}});
    };
    task.change(creep);
    task.run(
        "render rig/changed.json --viewport 0,0,128,128 --max 128 --supersample 4 --out frames",
    )
    .exits(0);
    // The square moves a quarter of a pixel a frame: in each for the reference, and in one of four without antialiasing.
    let report = task.judge(creep);
    assert!(report["animations"][0]["changeDisagreements"].as_u64() >= Some(4));
    assert_passes(&report);
    assert_eq!(failed(&task.judge(|_| {})), ["G3"]);
}

#[test]
fn art_too_pale_to_be_ink_is_not_overdraw() {
    let cloud = ("cloud", "eeeeeeff", 50.0, 50.0, 80.0);
    let task = Task::of_squares(&[cloud, HEAD]);
    let report = task.judge(|rig| add(&mut attachment(rig, "head", "white")["x"], 1.0));
    assert_eq!(
        report["animations"][0]["drawnRatio"],
        (80.0 * 80.0 + 400.0) / 400.0
    );
    assert_passes(&report);
    assert!(
        failed(&task.judge(|rig| slot(rig, "cloud")["color"] = json!("ffffffff"))).contains(&"G3")
    );
}

#[test]
fn a_length_that_is_over_a_frame_out_fails_either_way() {
    let task = Task::of_squares(&[BODY]);
    for (frames_out, failures) in [
        (-6, &["G4"][..]),
        (-2, &["G4"]),
        (-1, &[]),
        (1, &[]),
        (2, &["G4"]),
    ] {
        let seconds = f64::from(6 + frames_out) / 12.0;
        let report = task.judge(|rig| {
            rig["animations"]["still"]["bones"]["root"]["rotate"][0]["time"] = json!(seconds)
        });
        assert_eq!(failed(&report), failures, "{frames_out} frames out");
        assert_eq!(report["animations"][0]["compared"], 7);
    }
}
