//! `--slurm`, against a stand-in for `sbatch` that runs jobs at once. `tests/nightly/slurm.sh` uses the real one.

use std::fs;
use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use super::rigs::Farm;

/// Logs its options. It drops a task once for each line of `lose` that has its index, and always exits 0.
const SBATCH: &str = r#"#!/bin/sh
home=$(dirname "$0")
echo "$*" >>"$home/calls"
for script; do
  case $script in
    --gres=absent) echo "Invalid generic resource" >&2; exit 1 ;;
    --array=*) array=${script#--array=} ;;
  esac
done
echo "41;cluster"
cd /
[ -n "$array" ] || sh "$script" >/dev/null 2>&1
for range in $(echo "${array%\%*}" | tr , ' '); do
  for index in $(seq "${range%-*}" "${range#*-}"); do
    if grep -qx "$index" "$home/lose"; then
      awk -v lost="$index" '$0 != lost || seen++' "$home/lose" >"$home/rest" && mv "$home/rest" "$home/lose"
    else
      SLURM_ARRAY_TASK_ID=$index sh "$script" >/dev/null 2>&1
    fi
  done
done
exit 0
"#;

/// The exit code, and stderr.
fn submit(farm: &Farm, lose: &str, options: &[&str]) -> (i32, String) {
    farm.write("bin/sbatch", SBATCH);
    fs::set_permissions(farm.path("bin/sbatch"), fs::Permissions::from_mode(0o755)).unwrap();
    farm.write("bin/lose", lose);
    farm.write("bin/calls", "");
    let path = format!(
        "{}:{}",
        farm.path("bin").display(),
        std::env::var("PATH").unwrap()
    );
    let mut command = Command::new(env!("CARGO_BIN_EXE_rigfarm"));
    command.current_dir(farm.path("")).env("PATH", path).args([
        "batch",
        "tries",
        "it's $HOME",
        "--frames",
        "frames",
    ]);
    let output = command
        .args(["--out", "out", "--slurm", "--shards", "3"])
        .args(options)
        .output()
        .unwrap();
    (
        output.status.code().unwrap(),
        String::from_utf8(output.stderr).unwrap(),
    )
}

fn farm() -> Farm {
    let farm = Farm::with_ranked(7);
    farm.write("it's $HOME/bare.json", super::rigs::squares(5));
    for file in ["white.atlas", "white.png"] {
        fs::copy(
            farm.path("tries").join(file),
            farm.path("it's $HOME").join(file),
        )
        .unwrap();
    }
    farm
}

#[test]
fn a_lost_shard_is_resubmitted_and_the_results_are_those_of_one_process() {
    let farm = farm();
    let (code, stderr) = submit(
        &farm,
        "2\n",
        &[
            "--gres",
            "gpu:1",
            "--sbatch",
            "--partition=p",
            "--at-once",
            "2",
        ],
    );
    assert_eq!(code, 0, "{stderr}");
    crate::run::rigfarm(
        &farm.path(""),
        [
            "batch",
            "tries",
            "it's $HOME",
            "--frames",
            "frames",
            "--out",
            "whole",
        ],
    )
    .exits(0);
    assert_eq!(
        farm.read("out/results.jsonl"),
        farm.read("whole/results.jsonl")
    );
    let calls = farm.read("bin/calls");
    let [array, merge, again, _] = calls.lines().collect::<Vec<_>>()[..] else {
        panic!("{calls}")
    };
    assert!(
        array.contains("--cpus-per-task=4 --gres=gpu:1 --partition=p --array=1-3%2")
            && again.contains("--array=2%2"),
        "{calls}"
    );
    assert!(
        merge.contains("--partition=p --dependency=afterany:41 --wait")
            && !merge.contains("--gres"),
        "{calls}"
    );
}

#[test]
fn the_verdict_is_the_merged_reports_whatever_sbatch_exits_with() {
    let farm = farm();
    assert_eq!(submit(&farm, "", &[]).0, 0);
    let (code, stderr) = submit(&farm, "3\n3\n", &["--retries", "1"]);
    assert!(
        code == 3 && stderr.contains("shard 3 is missing"),
        "an earlier run's shard must not stand in: {stderr}"
    );
    farm.write("tries/garbage.json", "?");
    assert_eq!(submit(&farm, "", &[]).0, 1);
    let (code, stderr) = submit(&farm, "", &["--gres", "absent"]);
    assert!(
        code == 3 && stderr.contains("Invalid generic resource"),
        "{stderr}"
    );
    assert_eq!(submit(&farm, "", &["--sbatch=--array=1-9"]).0, 2);
}
