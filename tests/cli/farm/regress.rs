//! `regress`

use std::fs;

use serde_json::{Value, json};

use super::rigs::Farm;
use crate::run::in_checkout;

const REGRESS: &str = "regress assets --baseline baseline --out out";

/// Puppets of these names, accepted.
fn accepted(names: &[&str], config: &str) -> Farm {
    let farm = Farm::new();
    names
        .iter()
        .for_each(|name| farm.puppet(&format!("assets/{name}"), |_| {}));
    farm.write("assets/rigfarm.toml", format!("size = 96\n{config}"));
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm
}

/// The rows whose names start so.
fn rows_of(farm: &Farm, start: &str) -> Vec<Value> {
    farm.rows("out")
        .into_iter()
        .filter(|row| row["name"].as_str().unwrap().starts_with(start))
        .collect()
}

fn statuses(farm: &Farm, start: &str) -> Vec<String> {
    rows_of(farm, start)
        .iter()
        .map(|row| row["status"].as_str().unwrap().to_owned())
        .collect()
}

fn nudge(rig: &mut Value) {
    rig["bones"][1]["x"] = json!(41);
}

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
    farm.puppet("assets/new", |_| {});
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
    assert_eq!(
        wave("stray")["causes"],
        json!([cause("added", &["far"]), cause("outside", &["far"])])
    );
    assert_eq!(
        [
            wave("cut")["message"].clone(),
            wave("gone")["message"].clone()
        ],
        ["the animation is gone", "the rig is gone"]
    );
    assert_eq!(wave("new")["message"], "the rig is new");
    assert_eq!(statuses(&farm, "cut"), ["missing", "unchanged"]);
    assert_eq!(statuses(&farm, "broken"), ["error"]);
    assert_eq!(statuses(&farm, "same"), ["unchanged"; 2]);
    assert_eq!(
        statuses(&farm, "reordered"),
        ["unchanged"; 2],
        "the parts do not overlap, so no pixel changes"
    );

    // The arm moved one unit, and the baseline's viewport says how many pixels that is. Drift is held to 0.25 px.
    let scale = farm.json("baseline/baseline.json")["entries"][0]["drawn"]["viewport"]["scale"]
        .as_f64()
        .unwrap();
    assert!(
        (wave("moved")["worstDrift"].as_f64().unwrap() - scale).abs() < 0.25,
        "{}",
        wave("moved")
    );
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
            .contains("moved/puppet.json:default:wave@96px: slot \"hand\" moved by up to"),
        "{}",
        ran.stdout
    );
    assert!(
        farm.read("out/summary.md")
            .contains("| missing | cut/puppet.json |  | wave |  | the animation is gone |")
    );
    assert!(
        farm.read("out/junit.xml")
            .contains(r#"failures="16" errors="1""#),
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

#[test]
fn accepting_takes_what_is_named_keeps_the_viewport_and_prunes_only_when_asked() {
    let farm = accepted(&["a", "b", "c"], "");
    let viewport =
        || farm.json("baseline/baseline.json")["entries"][1]["drawn"]["viewport"].clone();
    let first_viewport = viewport();
    let files = farm.tree("baseline").len();
    farm.puppet("assets/a", nudge);
    farm.puppet("assets/b", nudge);
    fs::remove_dir_all(farm.path("assets/c")).unwrap();

    let before = farm.tree("baseline");
    assert!(
        farm.run(&format!("{REGRESS} --accept a --accept wvae"))
            .exits(2)
            .stderr
            .contains("did you mean \"wave\"")
    );
    assert!(farm.tree("baseline") == before);

    farm.run(&format!("{REGRESS} --accept a/*:wave")).exits(0);
    farm.run(REGRESS).exits(1);
    assert_eq!(
        statuses(&farm, "a/"),
        ["changed", "changed", "unchanged", "unchanged"]
    );
    assert_eq!(statuses(&farm, "b/"), ["changed"; 4]);

    assert!(
        farm.run(&format!("{REGRESS} --accept"))
            .exits(0)
            .stdout
            .contains("--prune")
    );
    assert_eq!(
        (viewport(), farm.tree("baseline").len()),
        (first_viewport.clone(), files)
    );
    farm.run(REGRESS).exits(1);
    assert_eq!(statuses(&farm, "c/"), ["missing"; 4]);
    farm.run(&format!("{REGRESS} --prune")).exits(0);
    farm.run(REGRESS).exits(0);
    assert_eq!(farm.path("baseline/frames").read_dir().unwrap().count(), 2);

    farm.puppet("assets/a", |rig| rig["bones"][1]["x"] = json!(90));
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        viewport()["width"].as_f64() > first_viewport["width"].as_f64(),
        "a rig that outgrows its box gets a new one"
    );
    farm.run(REGRESS).exits(0);
}

#[test]
fn an_accept_that_fails_half_way_leaves_the_old_baseline_whole() {
    let farm = accepted(&["a"], "");
    let before = farm.tree("baseline");
    farm.puppet("assets/a", nudge);
    farm.puppet("assets/z", |_| {});
    farm.write(
        "baseline/frames/z_puppet.json",
        "a file where a folder must go",
    );
    farm.run(&format!("{REGRESS} --accept --threads 1"))
        .exits(3);
    fs::remove_file(farm.path("baseline/frames/z_puppet.json")).unwrap();
    assert!(
        farm.tree("baseline").len() > before.len(),
        "the first rig's frames were written"
    );

    farm.puppet("assets/a", |_| {});
    fs::remove_dir_all(farm.path("assets/z")).unwrap();
    farm.run(REGRESS).exits(0);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(
        farm.tree("baseline") == before,
        "the next accept clears away what was left"
    );
}

#[test]
fn settings_choose_rates_skins_transitions_and_views() {
    let config = "exclude = 'drafts'\nviews = ['front', 'side']\n[[rig]]\nmatch = 'a'\nfps = [12, 30]\nskins = 'large'\n\
                  transitions = 'nod,wave'\n[[rig]]\nmatch = 'nobody'";
    let farm = accepted(&["a", "drafts"], config);
    fs::copy(
        in_checkout("reference/figure/figure.glb"),
        farm.path("assets/figure.glb"),
    )
    .unwrap();
    farm.write(
        "assets/rigfarm.toml",
        format!("size = 96\n{config}\n[[rig]]\nmatch = 'figure'\nfps = 0.5\nsize = 16"),
    );
    assert!(
        farm.run(&format!("{REGRESS} --accept"))
            .exits(0)
            .stdout
            .contains("\"nobody\" matches no rig")
    );
    let names = |start| {
        rows_of(&farm, start)
            .iter()
            .map(|row| row["name"].as_str().unwrap().to_owned())
            .collect::<Vec<_>>()
    };
    let takes = [
        "nod,wave@30fps",
        "nod,wave",
        "nod@30fps",
        "nod",
        "wave@30fps",
        "wave",
    ];
    assert_eq!(
        names("a/"),
        takes.map(|take| format!("a/puppet.json:large:{take}@96px"))
    );
    assert_eq!(
        2 * names("figure")
            .iter()
            .filter(|name| name.ends_with("@side"))
            .count(),
        names("figure").len()
    );
    assert!(names("drafts").is_empty() && !names("figure").is_empty());
    farm.run(REGRESS).exits(0);

    farm.write("assets/rigfarm.toml", "\u{feff}sise = 96\r\n");
    assert!(
        farm.run(REGRESS)
            .exits(2)
            .stderr
            .contains("did you mean \"size\"")
    );
}

#[test]
fn a_tolerance_passes_small_changes_of_its_own_kind() {
    let farm = accepted(&["moved", "tinted"], "skins = 'default'");
    farm.puppet("assets/moved", nudge);
    farm.puppet("assets/tinted", |rig| {
        rig["slots"][1]["color"] = json!("f5f5f5ff")
    });
    for (tolerance, moved, tinted) in [
        ("drift = 2", "unchanged", "changed"),
        ("drift = 0.5, mae = 99", "changed", "unchanged"),
        ("mae = 0.01", "changed", "changed"),
    ] {
        farm.write(
            "assets/rigfarm.toml",
            format!("size = 96\nskins = 'default'\ntolerance = {{ {tolerance} }}"),
        );
        farm.run(REGRESS).exits(1);
        assert_eq!(
            [statuses(&farm, "moved"), statuses(&farm, "tinted")],
            [[moved; 2], [tinted; 2]],
            "{tolerance}"
        );
    }
}

#[test]
fn nothing_to_measure_is_not_a_pass() {
    let farm = Farm::new();
    farm.write("assets/readme.txt", "");
    farm.run(&format!("{REGRESS} --accept")).exits(2);
    farm.puppet("assets/a", |rig| rig["skins"][0]["attachments"] = json!({}));
    assert!(
        farm.run(REGRESS)
            .exits(1)
            .stdout
            .contains("no baseline yet")
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm.run(REGRESS).exits(0);
    assert_eq!(
        rows_of(&farm, "a/puppet.json:default")[0]["message"],
        "it draws nothing"
    );

    farm.puppet("assets/a", |_| {});
    farm.run(REGRESS).exits(1);
    assert_eq!(
        rows_of(&farm, "a/puppet.json:default")[0]["message"],
        "it drew nothing before"
    );

    let before = farm.tree("baseline");
    farm.puppet("assets/a", |rig| rig["skins"] = json!([]));
    assert!(
        farm.run(&format!("{REGRESS} --accept --prune"))
            .exits(1)
            .stdout
            .contains("nothing is drawn in any skin")
    );
    assert!(farm.tree("baseline") == before);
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

/// Asserts that a prune is refused for this reason, and that the baseline stays as it is.
#[track_caller]
fn assert_prune_refused(farm: &Farm, flags: &str, reason: &str) {
    let before = farm.tree("baseline");
    let ran = farm.run(&format!("{REGRESS} {flags}")).exits(2);
    assert!(ran.stderr.contains(reason), "{ran:?}");
    assert!(farm.tree("baseline") == before);
}

#[test]
fn assets_that_are_not_mounted_are_not_pruned() {
    let farm = accepted(&["a", "drive/b", "drive/c"], "");
    fs::remove_dir_all(farm.path("assets/drive")).unwrap();
    farm.write("assets/drive/.gitkeep", "");
    assert_prune_refused(&farm, "--prune", "is empty");
    assert_prune_refused(&farm, "--accept --prune", "is empty");
    assert!(
        farm.run(&format!("{REGRESS} --accept b --prune"))
            .exits(0)
            .stdout
            .contains("4 pruned")
    );
    #[cfg(unix)]
    {
        fs::remove_dir_all(farm.path("assets/drive")).unwrap();
        std::os::unix::fs::symlink("nowhere", farm.path("assets/drive")).unwrap();
        assert_prune_refused(&farm, "--prune", "cannot be opened");
    }
    fs::remove_dir_all(farm.path("assets/drive")).unwrap();
    assert!(
        farm.run(&format!("{REGRESS} --prune"))
            .exits(0)
            .stdout
            .contains("4 pruned")
    );

    fs::remove_dir_all(farm.path("assets/a")).unwrap();
    assert_prune_refused(&farm, "--prune", "there is no rig under assets");
    farm.puppet("assets/other", |_| {});
    farm.write("assets/broken.skel", "");
    assert_prune_refused(&farm, "--prune", "it would empty baseline");
    fs::remove_dir_all(farm.path("assets")).unwrap();
    assert_prune_refused(&farm, "--prune", "cannot read assets");
}

#[test]
fn what_one_runs_flags_hide_is_not_pruned() {
    let farm = accepted(&["a", "b"], "");
    assert_prune_refused(&farm, "--prune --fps 30", "it would empty baseline");
    assert_prune_refused(&farm, "--prune --max-skins 0", "--max-skins hides it");
    farm.write(
        "assets/rigfarm.toml",
        "size = 96\n[[rig]]\nmatch = 'b'\nfps = 6",
    );
    assert_prune_refused(&farm, "--prune", "b/puppet.json is still there");
    assert!(
        farm.run(&format!("{REGRESS} --accept --prune"))
            .exits(0)
            .stdout
            .contains("4 accepted, 4 pruned")
    );
    farm.write(
        "assets/rigfarm.toml",
        "size = 96\nmax-skins = 0\nexclude = 'b'",
    );
    assert!(
        farm.run(&format!("{REGRESS} --prune"))
            .exits(0)
            .stdout
            .contains("6 pruned")
    );
}

#[test]
fn a_rig_in_error_keeps_its_frames_through_accept_and_prune() {
    let farm = accepted(&["pointer", "pageless", "atlasless", "linked", "fine"], "");
    let before = farm.tree("baseline");
    farm.write(
        "assets/pointer/puppet.json",
        "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 9\n",
    );
    fs::remove_file(farm.path("assets/pageless/puppet.png")).unwrap();
    fs::remove_file(farm.path("assets/atlasless/puppet.atlas")).unwrap();
    #[cfg(unix)]
    {
        fs::remove_file(farm.path("assets/linked/puppet.json")).unwrap();
        std::os::unix::fs::symlink("nowhere", farm.path("assets/linked/puppet.json")).unwrap();
    }
    farm.run(&format!("{REGRESS} --accept --prune")).exits(1);
    assert!(farm.tree("baseline") == before);
}

#[test]
fn accepting_clears_away_only_the_frames_that_it_stored() {
    let farm = accepted(&["a"], "skins = 'default'");
    let index = farm.json("baseline/baseline.json");
    let folder = format!(
        "baseline/{}/wave@96px",
        index["entries"][1]["drawn"]["folder"].as_str().unwrap()
    );
    let theirs = ["f0001.png", "f0099.png"].map(|name| farm.path(&format!("{folder}/{name}")));
    theirs
        .iter()
        .for_each(|path| _ = fs::copy(farm.path("assets/a/puppet.png"), path).unwrap());
    farm.puppet("assets/a", nudge);
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    assert!(theirs.iter().all(|path| path.exists()));
    assert_eq!(farm.tree(&folder).len(), 2);
}
