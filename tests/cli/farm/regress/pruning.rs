//! `--prune`

use std::fs;

use super::{REGRESS, accepted};
use crate::farm::rigs::Farm;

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
    farm.model("assets/other");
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
fn a_rig_in_error_keeps_its_place_through_accept_and_prune() {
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
