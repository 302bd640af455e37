//! `rigfarm.toml` in a regression run.

use std::fs;

use serde_json::json;

use super::{REGRESS, accepted, open_names, row, rows_of};
use crate::run::in_checkout;

#[test]
fn settings_choose_rates_skins_transitions_and_views() {
    let config = "exclude = 'drafts'\n[[rig]]\nmatch = 'a'\nfps = [12, 30]\nskins = 'large'\n\
                  transitions = 'nod,wave'";
    let farm = accepted(&["a", "drafts"], config);
    fs::copy(
        in_checkout("reference/figure/figure.glb"),
        farm.path("assets/figure.glb"),
    )
    .unwrap();
    farm.write(
        "assets/rigfarm.toml",
        format!("size = 96\n{config}\n[[rig]]\nmatch = 'figure'\nfps = 0.5\nsize = 16\nviews = ['front', 'side']"),
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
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
fn a_setting_that_names_nothing_is_an_error() {
    let farm = accepted(&["a"], "");
    farm.model("assets/model");
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    for (settings, problem) in [
        (
            "[[rig]]\nmatch = 'nobody'",
            "table for \"nobody\" matches no rig",
        ),
        (
            "[[rig]]\nmatch = 'model'\nskins = 'red'",
            "`skins` in the [[rig]] table for \"model\" is for Spine",
        ),
        (
            "[[rig]]\nmatch = 'a'\nviews = 'side'",
            "`views` in the [[rig]] table for \"a\" is for glTF",
        ),
        (
            "exclude = 'wvae'",
            "\"wvae\" in `exclude` matches no file, skin or animation",
        ),
        ("skins = ['default', 'large', 'lage']", "no skin \"lage\""),
    ] {
        farm.write("assets/rigfarm.toml", format!("size = 96\n{settings}"));
        let log = farm.run(&format!("{REGRESS} --accept")).exits(1).stdout;
        assert!(
            log.contains(problem) && log.contains("2 rigs: 1 error, 5 unchanged"),
            "{log}"
        );
    }
}

#[test]
fn an_excluded_animation_is_counted_and_not_compared() {
    let farm = accepted(&["a"], "");
    farm.write("assets/rigfarm.toml", "size = 96\nexclude = 'a/*:wave'");
    farm.puppet("assets/a", |rig| {
        rig["animations"]["wave"]["bones"]["arm"]["rotate"][1]["value"] = json!(80)
    });
    assert!(
        farm.run(REGRESS)
            .exits(0)
            .stdout
            .contains("2 unchanged, 2 excluded")
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm.write("assets/rigfarm.toml", "size = 96");
    farm.run(REGRESS).exits(1);
    assert_eq!(
        open_names(&farm),
        [
            "a/puppet.json:default:wave@96px",
            "a/puppet.json:large:wave@96px"
        ]
    );
}

#[test]
fn a_transition_changes_with_its_animations_and_its_crossfade() {
    let settings = "skins = 'default'\ntransitions = 'nod,wave'";
    let farm = accepted(&["a"], settings);
    farm.write(
        "assets/rigfarm.toml",
        format!("size = 96\nmix = 0.05\n{settings}"),
    );
    farm.run(REGRESS).exits(1);
    assert!(
        row(&farm, "a/puppet.json:default:nod,wave")["message"]
            .to_string()
            .contains("from 0.2 to 0.05 s")
    );
    farm.run(&format!("{REGRESS} --accept")).exits(0);
    farm.puppet("assets/a", |rig| {
        rig["animations"]["wave"]["bones"]["arm"]["rotate"][1]["value"] = json!(80)
    });
    farm.run(REGRESS).exits(1);
    assert_eq!(
        open_names(&farm),
        [
            "a/puppet.json:default:nod,wave@96px",
            "a/puppet.json:default:wave@96px"
        ]
    );
}
