//! What is a change, and what is said of it.

use std::fs;

use serde_json::{Value, json};

use super::{REGRESS, accepted, entries, nudge, open_names, row, rows_of, statuses};
use crate::farm::rigs::{Farm, squares};

#[test]
fn each_change_is_reported_as_what_it_is() {
    let names = [
        "moved",
        "tinted",
        "faded",
        "painted",
        "cut",
        "gone",
        "longer",
        "reordered",
        "stray",
        "broken",
        "same",
    ];
    let farm = accepted(&names, "skins = 'default'");
    farm.run(&format!("{REGRESS} --backend oracle")).exits(0);
    let before = farm.tree("baseline");

    farm.puppet("assets/moved", nudge);
    farm.puppet("assets/tinted", |rig| {
        rig["slots"][1]["color"] = json!("f5f5f5ff")
    });
    farm.puppet("assets/faded", |rig| {
        rig["slots"][0]["color"] = json!("fffffffa")
    });
    farm.paint("assets/painted", 90);
    farm.puppet("assets/cut", |rig| {
        drop(rig["animations"].as_object_mut().unwrap().remove("wave"))
    });
    fs::remove_dir_all(farm.path("assets/gone")).unwrap();
    farm.puppet("assets/longer", |rig| {
        rig["animations"]["wave"]["bones"]["root"] = json!({"rotate": [{"time": 0.5}]})
    });
    farm.puppet("assets/reordered", |rig| {
        rig["slots"].as_array_mut().unwrap().reverse()
    });
    farm.puppet("assets/stray", |rig| {
        rig["slots"]
            .as_array_mut()
            .unwrap()
            .push(json!({"name": "far", "bone": "root", "attachment": "hand"}));
        rig["skins"][0]["attachments"]["far"] =
            json!({"hand": {"x": 500, "width": 9, "height": 9}});
    });
    farm.write("assets/broken/puppet.json", "{}");
    farm.write("assets/new/squares.json", squares(0));
    farm.write(
        "assets/new/squares.atlas",
        "../same/puppet.png\nsize: 64, 32\nwhite\nbounds: 0, 0, 4, 4\n",
    );
    let ran = farm.run(REGRESS).exits(1);

    let wave = |name: &str| rows_of(&farm, &format!("{name}/puppet.json:default:wave")).remove(0);
    let cause = |kind, slots: &[&str]| json!({"kind": kind, "slots": slots});
    assert_eq!(wave("moved")["causes"], json!([cause("moved", &["hand"])]));
    assert_eq!(wave("tinted")["causes"], json!([cause("tint", &["hand"])]));
    assert_eq!(wave("faded")["causes"], json!([cause("tint", &["body"])]));
    assert_eq!(
        wave("painted")["causes"],
        json!([{"kind": "page", "slots": ["hand"], "pages": ["puppet.png"]}])
    );
    assert_eq!(wave("longer")["causes"], json!([cause("length", &[])]));
    assert_eq!(wave("stray")["causes"], json!([cause("added", &["far"])]));
    assert_eq!(
        [
            wave("cut")["message"].clone(),
            wave("gone")["message"].clone()
        ],
        ["the animation is gone", "the rig is gone"]
    );
    assert_eq!(row(&farm, "new/")["message"], "the rig is new");
    assert_eq!(statuses(&farm, "cut"), ["missing", "unchanged"]);
    assert_eq!(statuses(&farm, "broken"), ["error"]);
    assert_eq!(statuses(&farm, "same"), ["unchanged"; 2]);
    assert_eq!(
        statuses(&farm, "reordered"),
        ["changed", "unchanged", "unchanged"],
        "the parts do not overlap, so only the rig's own result changes"
    );

    // The arm moved one unit, and the accepted box says how many pixels that is.
    let scale = 96.0 / entries(&farm)[0]["drawn"]["box"][2].as_f64().unwrap();
    for (figure, expected) in [("worstDistance", 1.0), ("worstDrift", scale)] {
        assert!(
            (wave("moved")[figure].as_f64().unwrap() - expected).abs() < 1e-6,
            "{}",
            wave("moved")
        );
    }
    assert_eq!(wave("moved")["bone"], "arm");
    let mut order = statuses(&farm, "");
    order.dedup();
    assert_eq!(order, ["error", "changed", "missing", "new", "unchanged"]);
    assert!(
        rows_of(&farm, "")
            .iter()
            .filter_map(|row| row["worstMae"].as_f64())
            .is_sorted_by(|a, b| a >= b)
    );

    assert!(
        ran.stdout
            .contains("moved/puppet.json:rig: bone \"arm\": x 40 → 41 in the setup pose; slot \"hand\" moved by up to"),
        "{}",
        ran.stdout
    );
    assert!(
        farm.read("out/summary.md")
            .contains("| missing | cut/puppet.json |  | wave |  | the animation is gone |")
    );
    assert!(
        farm.read("out/junit.xml")
            .contains(r#"failures="21" errors="1""#),
        "{}",
        farm.read("out/junit.xml")
    );
    assert!(farm.read("out/index.html").contains("data:image/png"));
    assert!(
        farm.tree("baseline") == before,
        "only --accept and --prune may write there"
    );

    let whole = ["results.jsonl", "junit.xml", "summary.md", "index.html"]
        .map(|file| (file, farm.read(&format!("out/{file}"))));
    (1..=3).for_each(|index| {
        drop(farm.run(&format!(
            "regress assets --baseline baseline --out shards --shard {index}/3"
        )))
    });
    farm.run("merge shards --out merged").exits(1);
    whole
        .iter()
        .for_each(|(file, text)| assert!(farm.read(&format!("merged/{file}")) == *text, "{file}"));
    fs::remove_file(farm.path("shards/shard-3-of-3.json")).unwrap();
    farm.run("merge shards --out merged").exits(3);
    assert!(farm.read("merged/junit.xml").contains("shard 3 is missing"));
}

fn with_hit_box(rig: &mut Value) {
    rig["slots"]
        .as_array_mut()
        .unwrap()
        .push(json!({"name": "hurt", "bone": "root", "attachment": "hurt"}));
    let hurt = json!({"type": "boundingbox", "vertexCount": 3, "vertices": [0, 0, 9, 0, 0, 9]});
    rig["skins"][0]["attachments"]["hurt"] = json!({"hurt": hurt});
    rig["events"] = json!({"step": {}});
    rig["animations"]["wave"]["events"] = json!([{"time": 0.1, "name": "step"}]);
}

#[test]
fn what_no_frame_shows_marks_only_its_own_result() {
    let farm = accepted(&["a"], "skins = 'default'");
    farm.puppet("assets/a", with_hit_box);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    type Edit = fn(&mut Value);
    let edits: [(Edit, &str, &str); 4] = [
        (
            |rig| rig["animations"]["wave"]["events"][0]["time"] = json!(0.2),
            "default:wave@96px",
            "step",
        ),
        (
            |rig| rig["skins"][0]["attachments"]["hurt"]["hurt"]["vertices"][2] = json!(20),
            "rig",
            "hurt",
        ),
        (
            |rig| {
                rig["bones"]
                    .as_array_mut()
                    .unwrap()
                    .push(json!({"name": "socket", "parent": "arm"}))
            },
            "rig",
            "socket",
        ),
        // The settings do not draw this skin.
        (
            |rig| rig["skins"][1]["attachments"]["hand"]["hand"]["x"] = json!(3),
            "rig",
            "hand",
        ),
    ];
    for (edit, result, object) in edits {
        farm.puppet("assets/a", |rig| {
            with_hit_box(rig);
            edit(rig);
        });
        farm.run(REGRESS).exits(1);
        let name = format!("a/puppet.json:{result}");
        assert_eq!(row(&farm, &name)["changes"][0]["object"]["name"], object);
        assert_eq!(open_names(&farm), [name]);
    }
}

#[test]
fn a_part_that_vanishes_between_two_frames_is_drawn_there() {
    let farm = accepted(&["a"], "skins = 'default'");
    farm.puppet("assets/a", |rig| {
        let keys = json!([{"time": 0.02}, {"time": 0.05, "name": "body"}]);
        rig["animations"]["wave"]["slots"] = json!({"body": {"attachment": keys}});
    });
    farm.run(REGRESS).exits(1);
    assert_eq!(open_names(&farm), ["a/puppet.json:default:wave@96px"]);
    let wave = row(&farm, "a/puppet.json:default:wave");
    assert_eq!(
        wave["causes"],
        json!([{"kind": "removed", "slots": ["body"]}])
    );
    assert!(
        (0.02..0.05).contains(&(wave["worstTime"].as_f64().unwrap() + 1e-6)),
        "{wave}"
    );
    assert!(wave["worstMae"].as_f64() > Some(20.0), "{wave}");
}

#[test]
fn a_move_along_the_line_of_sight_is_measured_and_shown_from_the_side() {
    let farm = Farm::new();
    farm.model("assets");
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    let mut model = farm.json("assets/quad.gltf");
    model["nodes"][0]["translation"] = json!([0, 0, 5]);
    model["nodes"][0]["rotation"] = json!([0, 0.1, 0, 0.99498744]);
    farm.write("assets/quad.gltf", model);
    farm.run(REGRESS).exits(1);
    let rig = row(&farm, "quad.gltf:rig");
    assert!(
        (rig["worstDistance"].as_f64().unwrap() - 5.0).abs() < 1e-6,
        "{rig}"
    );
    assert_eq!(rig["view"]["yaw"], 90.0);
}

#[test]
fn a_lossless_repack_is_no_change_and_one_texel_is() {
    let farm = accepted(&["a"], "");
    let old = image::open(farm.path("assets/a/puppet.png"))
        .unwrap()
        .into_rgba8();
    let cut = |x| image::imageops::crop_imm(&old, x, 2, 28, 28).to_image();
    let mut page = image::RgbaImage::new(50, 90);
    image::imageops::replace(&mut page, &image::imageops::rotate270(&cut(2)), 11, 53);
    image::imageops::replace(&mut page, &cut(34), 5, 7);
    page.save(farm.path("assets/a/other.png")).unwrap();
    let regions = "hand\nbounds: 5, 7, 28, 28\nbody\nbounds: 11, 53, 28, 28\nrotate: 90\n";
    farm.write(
        "assets/a/puppet.atlas",
        format!("other.png\nsize: 50, 90\n{regions}"),
    );
    farm.run(REGRESS).exits(0);
    farm.run(&format!("{REGRESS} --redraw")).exits(0);

    page.get_pixel_mut(20, 60).0[0] ^= 1;
    page.save(farm.path("assets/a/other.png")).unwrap();
    farm.run(REGRESS).exits(1);
    let change = &row(&farm, "a/puppet.json:rig")["changes"][0];
    assert_eq!(
        (&change["object"]["name"], &change["share"]["differing"]),
        (&json!("body"), &json!(1))
    );
}

#[test]
fn other_art_on_a_page_of_unstated_alpha_is_no_change() {
    let farm = Farm::new();
    farm.puppet("assets", |rig| rig["skeleton"]["spine"] = json!("3.8.99"));
    let mut page = image::RgbaImage::from_pixel(64, 32, image::Rgba([30, 20, 10, 40]));
    page.save(farm.path("assets/puppet.png")).unwrap();
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    // Outside both regions. The page no longer looks premultiplied.
    page.put_pixel(0, 0, image::Rgba([255, 255, 255, 40]));
    page.save(farm.path("assets/puppet.png")).unwrap();
    farm.run(REGRESS).exits(0);
}

#[test]
fn diff_lists_the_same_changes() {
    let farm = accepted(&["a"], "skins = 'default'");
    farm.puppet("before", |_| {});
    farm.puppet("assets/a", nudge);
    farm.paint("assets/a", 90);
    farm.run(REGRESS).exits(1);
    let diff = farm.run("diff assets/a before --json -").exits(0).json();
    assert_eq!(diff["changes"], row(&farm, "a/puppet.json:rig")["changes"]);
    assert_eq!(diff["changes"].as_array().unwrap().len(), 2);
    assert_eq!(diff["sections"][0]["ratio"], 1.0);

    farm.model("old");
    farm.model("new");
    assert!(
        farm.run("diff new old")
            .exits(0)
            .stdout
            .contains("no change that a game could notice")
    );
    let mut model = farm.json("new/quad.gltf");
    model["materials"][0]["emissiveFactor"] = json!([1, 0, 0]);
    farm.write("new/quad.gltf", model);
    assert!(
        farm.run("diff new old")
            .exits(0)
            .stdout
            .contains("emissiveFactor [0, 0, 0] → [1, 0, 0]")
    );
}

#[test]
fn warnings_reach_the_log_the_results_and_the_page_even_when_nothing_is_drawn() {
    let farm = Farm::new();
    farm.puppet("assets", |_| {});
    farm.write(
        "assets/puppet.atlas",
        farm.read("assets/puppet.atlas").replace("64, 32", "66, 32"),
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    let log = farm.run(REGRESS).exits(0).stdout;
    for text in [
        log,
        farm.read("out/results.jsonl"),
        farm.read("out/index.html"),
    ] {
        assert!(text.contains("is 64x32, but puppet.atlas says 66x32"));
    }
}

#[test]
fn results_are_the_same_bytes_however_the_folders_are_named() {
    let farm = accepted(&["a", "b", "c"], "");
    farm.write("assets/a/puppet.json", "{");
    fs::remove_file(farm.path("assets/b/puppet.png")).unwrap();
    farm.puppet("assets/c", nudge);
    let reports = || {
        ["results.jsonl", "junit.xml", "summary.md", "index.html"]
            .map(|file| farm.read(&format!("out/{file}")))
    };
    farm.run(REGRESS).exits(1);
    let relative = reports();
    let [assets, baseline] =
        ["assets", "baseline"].map(|name| farm.path(name).display().to_string());
    crate::run::rigfarm(
        &farm.path(""),
        ["regress", &assets, "--baseline", &baseline, "--out", "out"],
    )
    .exits(1);
    assert!(reports() == relative);
}

#[test]
fn a_rig_that_draws_nothing_is_compared_all_the_same() {
    let farm = Farm::new();
    farm.write("assets/readme.txt", "");
    farm.run(&format!("{REGRESS} --accept")).exits(2);
    farm.puppet("assets/a", |rig| rig["skins"] = json!([]));
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("no baseline yet")
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm.run(REGRESS).exits(0);
    assert_eq!(
        row(&farm, "a/puppet.json:default:nod")["message"],
        "it draws nothing"
    );

    farm.puppet("assets/a", |_| {});
    farm.run(REGRESS).exits(1);
    assert_eq!(
        row(&farm, "a/puppet.json:default:nod")["causes"][0]["kind"],
        "blank"
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm.puppet("assets/a", |rig| rig["skins"][0]["attachments"] = json!({}));
    farm.run(REGRESS).exits(1);
    assert_eq!(
        row(&farm, "a/puppet.json:default:nod")["causes"][0]["kind"],
        "blank"
    );
}

#[test]
fn a_back_end_that_is_not_exact_is_refused() {
    use rigfarm_render::*;

    struct Rough;
    impl Backend for Rough {
        fn info(&self) -> BackendInfo {
            BackendInfo {
                name: "rough",
                exact: false,
                ..Oracle.info()
            }
        }
        fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
            Oracle.draw(frames)
        }
        fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
            Oracle.score(jobs)
        }
        fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
            Oracle.stats(jobs)
        }
        fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
            Oracle.probe(probes)
        }
    }
    let farm = accepted(&["a"], "");
    let request = rigfarm_farm::RegressRequest {
        assets: farm.path("assets"),
        baseline: farm.path("baseline"),
        ..Default::default()
    };
    let out = farm.path("out");
    let backends = rigfarm_farm::BackendPool::of(std::sync::Arc::new(Rough));
    assert_eq!(
        rigfarm_farm::Job::from(request.prepare(&out).unwrap())
            .run(&backends, None, &out, &())
            .unwrap_err()
            .code(),
        "inexact-backend"
    );
}
