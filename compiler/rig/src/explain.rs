//! The compiled rig as a table, for someone who cannot see it.

use std::fmt::Write;

use rigfarm_gate::StageBounds;
use serde_json::Value;

use crate::build::Draft;
use crate::compile::{Built, Holds, MIXES, Property, Target};
use crate::emit::Object;
use crate::mesh_summary::mesh_summary;
use crate::read::Name;
use crate::{BuildError, Inputs, Problem};

/// A longer list of numbers is given by its length.
const MAX_LISTED: usize = 28;

/// What [`explain`] has to say.
#[derive(Clone, Debug)]
pub struct Explanation {
    /// The stage, bones, slots, attachments, constraints and every key.
    pub text: String,
    /// What compiles, but perhaps not as meant.
    pub warnings: Vec<Problem>,
}

/// Describes what the specs compile to. It does not run the gate, so it also serves when that is red.
pub fn explain(inputs: &Inputs) -> Result<Explanation, BuildError> {
    let Draft {
        specs,
        compiled,
        warnings,
        ..
    } = Draft::open(inputs)?;
    let skeleton = &compiled.skeleton;
    let cut = specs.motion.cut.as_deref().unwrap_or("none");
    let mut text = format!("rig {}  cut {cut}\n", specs.rig.name.text);
    let _ = match compiled.facts.stage {
        Some(StageBounds {
            x,
            y,
            width,
            height,
        }) => writeln!(text, "stage  x={x} y={y} width={width} height={height}"),
        None => writeln!(text, "stage  none"),
    };
    let rows = |key: &str| {
        skeleton[key]
            .as_array()
            .into_iter()
            .flatten()
            .map(|row| [plain(&row["name"]), fields(row, "name")])
    };
    let placed = |([name, local], [x, y, rotation]): ([String; 2], &[f64; 3])| {
        [
            name,
            format!("world ({x:.2}, {y:.2}) {rotation:.2}°"),
            local,
        ]
    };
    table(
        &mut text,
        "bones, at setup before constraints",
        rows("bones").zip(&compiled.bone_places).map(placed),
    );
    table(&mut text, "slots, from back to front", rows("slots"));
    let attachment = |(way, built): ([&Name; 3], &Built)| {
        [
            way.map(|name| name.as_str()).join(" / "),
            fields(&built.json.clone().into(), ""),
        ]
    };
    table(
        &mut text,
        "attachments, by skin / slot / placeholder",
        compiled.skins.iter().map(attachment),
    );
    table(
        &mut text,
        "constraints, in the order they run",
        rows("constraints"),
    );
    let events = skeleton["events"].as_object().into_iter().flatten();
    table(
        &mut text,
        "events",
        events.map(|(name, event)| [name.clone(), fields(event, "")]),
    );
    let mesh_blocks = mesh_summary(&compiled.skins, true);
    if !mesh_blocks.is_empty() {
        let _ = write!(text, "\n{mesh_blocks}");
    }
    for (name, animation) in skeleton["animations"].as_object().into_iter().flatten() {
        let spec = specs.motion.animations.get(name.as_str());
        let looping = if spec.is_some_and(|spec| spec.looping == Some(true)) {
            "  loop"
        } else {
            ""
        };
        let _ = writeln!(
            text,
            "\nanimation {name}  duration={}{looping}",
            spec.map_or(0.0, |spec| spec.duration)
        );
        timelines(&mut text, &[], animation);
        let computed: Vec<_> = compiled
            .computed
            .iter()
            .filter(|computed| computed.animation == *name)
            .collect();
        for block in computed.chunk_by(|a, b| a.heading == b.heading) {
            let _ = writeln!(text, "  {}", block[0].heading);
            block
                .iter()
                .for_each(|computed| text.extend(["    ", &computed.line, "\n"]));
        }
    }
    Ok(Explanation { text, warnings })
}

fn table<const N: usize>(text: &mut String, title: &str, rows: impl Iterator<Item = [String; N]>) {
    let rows: Vec<_> = rows.collect();
    // Formatting cannot pad without bound, and nobody reads a wider column.
    let width = |column: usize| {
        rows.iter()
            .map(|row| row[column].chars().count())
            .max()
            .unwrap_or(0)
            .min(60)
    };
    let widths: [usize; N] = std::array::from_fn(width);
    if !rows.is_empty() {
        let _ = writeln!(text, "\n{title}");
    }
    for row in &rows {
        let cells: Vec<String> = row
            .iter()
            .zip(widths)
            .map(|(cell, width)| format!("{cell:width$}"))
            .collect();
        let _ = writeln!(text, "  {}", cells.join("  ").trim_end());
    }
}

/// Every list of keys under `value`, which lies at `way` in its animation.
fn timelines(text: &mut String, way: &[&str], value: &Value) {
    for (name, member) in value.as_object().into_iter().flatten() {
        timelines(text, &[way, &[name]].concat(), member);
    }
    let Some(keys) = value.as_array() else { return };
    if way == ["drawOrderFolder"] {
        return keys.iter().for_each(|folder| {
            timelines(text, &[way[0], &plain(&folder["slots"])], &folder["keys"])
        });
    }
    let _ = writeln!(text, "  {}", way.join(" "));
    for key in keys {
        let key = unstated(way)
            .join(Object(key.as_object().cloned().unwrap_or_default()))
            .into();
        let line = format!(
            "    t={}  {}",
            Value::get(&key, "time").map_or("0".into(), plain),
            fields(&key, "time")
        );
        text.extend([line.trim_end(), "\n"]);
    }
}

/// What a runtime takes for the values that a key of this timeline leaves out.
fn unstated(way: &[&str]) -> Object {
    let all = |names: &[&str], value: f64| {
        names
            .iter()
            .fold(Object::new(), |object, name| object.put(name, value))
    };
    let target = Target::ALL
        .into_iter()
        .find(|target| target.words().1 == way[0]);
    match (
        way,
        target
            .and_then(|target| Property::find(target, way.last()?))
            .map(|property| property.holds),
    ) {
        (_, Some(Holds::Numbers(names, default))) => all(names, default),
        (_, Some(Holds::Placeholder)) => Object::new().put("name", Value::Null),
        (["ik", _], _) => Object::new()
            .put("mix", 1)
            .put("softness", 0)
            .put("bendPositive", true),
        (["transform", _], _) => all(&MIXES, 1.0),
        (["attachments", .., "sequence"], _) => Object::new().put("mode", "hold").put("index", 0),
        (["attachments", ..], _) => Object::new().put("offset", 0).put("vertices", "none"),
        (["drawOrder" | "drawOrderFolder", ..], _) => Object::new().put("offsets", "none"),
        _ => Object::new(),
    }
}

/// `key=value` for each member but `except`.
fn fields(object: &Value, except: &str) -> String {
    let members = object
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| *key != except);
    members
        .map(|(key, value)| format!("{key}={}", plain(value)))
        .collect::<Vec<_>>()
        .join(" ")
}

fn plain(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Number(number) if number.is_f64() => {
            (number.as_f64().unwrap_or_default() as f32 + 0.0).to_string()
        }
        Value::Array(items) if items.len() > MAX_LISTED && items[0].is_number() => {
            format!("({} numbers)", items.len())
        }
        Value::Array(items) => format!(
            "[{}]",
            items.iter().map(plain).collect::<Vec<_>>().join(", ")
        ),
        Value::Object(_) => format!("{{{}}}", fields(value, "")),
        _ => value.to_string(),
    }
}
