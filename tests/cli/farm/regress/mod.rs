//! `regress`

mod accepting;
mod changes;
mod damage;
mod pairing;
mod pruning;
mod settings;
mod tolerance;

use serde_json::{Value, json};

use super::rigs::Farm;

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

/// The one row whose name starts so.
#[track_caller]
fn row(farm: &Farm, start: &str) -> Value {
    let mut rows = rows_of(farm, start);
    assert_eq!(rows.len(), 1, "{start}: {:?}", open_names(farm));
    rows.remove(0)
}

/// The names of the rows that are not unchanged, sorted.
fn open_names(farm: &Farm) -> Vec<String> {
    let rows = farm
        .rows("out")
        .into_iter()
        .filter(|row| row["status"] != "unchanged");
    let mut names = Vec::from_iter(rows.map(|row| row["name"].as_str().unwrap().to_owned()));
    names.sort();
    names
}

/// The stored entries of the first rig.
fn entries(farm: &Farm) -> Value {
    farm.json("baseline/baseline.json")["rigs"][0]["entries"].take()
}
