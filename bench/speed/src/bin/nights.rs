//! What a night of `regress` costs, when nothing has changed and when much has.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use clap::Parser;
use rigfarm_speed::Outcome;
use rigfarm_speed::process::{Cost, median, run, run_to};
use rigfarm_speed::table::{HEADING, Target, report};
use serde_json::{Value, json};

/// Bytes of a GLB before its JSON, and before its buffer after that.
const GLB_HEADER: usize = 20;
const CHUNK_HEADER: usize = 8;

#[derive(Parser)]
struct Args {
    /// The release build of rigfarm
    rigfarm: PathBuf,
    /// A game's folder of assets
    assets: PathBuf,
    /// A GLB with many clips, whose rotation keys are floats
    model: PathBuf,
    /// The node of it to turn
    bone: String,
}

struct Nights {
    args: Args,
    scratch: tempfile::TempDir,
}

fn main() -> Outcome<()> {
    let nights = Nights {
        args: Args::parse(),
        scratch: tempfile::tempdir()?,
    };
    println!("{HEADING}");
    // A child's peak is never below that of this process, which grows when it edits the model.
    nights.scaled("1")?;
    nights.scaled("1000")?;
    nights.unchanged()?;
    nights.turned()
}

fn compare(work: &str, [measured, base]: [f64; 2], most: f64) {
    report(
        work,
        &format!("{measured:.2} / {base:.2}"),
        measured / base,
        "×",
        Target::AtMost(most),
    );
}

impl Nights {
    /// `name` tells the baselines apart.
    fn regress(&self, assets: &Path, name: &str, flags: &[&str]) -> Command {
        let mut command = Command::new(&self.args.rigfarm);
        command
            .arg("regress")
            .arg(assets)
            .args(["--backend", "cpu"])
            .args(flags);
        command
            .arg("--baseline")
            .arg(self.scratch.path().join(format!("{name}-baseline")));
        command.arg("--out").arg(self.scratch.path().join("out"));
        command
    }

    fn unchanged(&self) -> Outcome<()> {
        let regress = |flags| run(&mut self.regress(&self.args.assets, "game", flags));
        regress(&["--accept"])?;
        let night = median(5, || regress(&[]))?;
        let redrawn = median(5, || regress(&["--redraw"]))?;
        compare(
            "an unchanged night against `--redraw` (CPU seconds)",
            [night.cpu, redrawn.cpu],
            0.1,
        );
        Ok(())
    }

    fn turned(&self) -> Outcome<()> {
        let assets = self.scratch.path().join("model");
        fs::create_dir(&assets)?;
        let original = fs::read(&self.args.model)?;
        let write = |clips| -> Outcome<()> {
            Ok(fs::write(
                assets.join("model.glb"),
                turn(&original, &self.args.bone, clips)?,
            )?)
        };
        write(0)?;
        run(&mut self.regress(&assets, "model", &["--accept"]))?;
        let night = |clips| -> Outcome<Cost> {
            write(clips)?;
            median(3, || run_to(1, &mut self.regress(&assets, "model", &[])))
        };
        let redrawn = median(3, || {
            run(&mut self.regress(&assets, "model", &["--redraw"]))
        })?;
        let all = night(usize::MAX)?;
        let work = "a bone turned in every clip, against `--redraw` (CPU seconds)";
        compare(work, [all.cpu, redrawn.cpu], 5.0);
        let one = night(1)?.cpu;
        println!(
            "| the same, against one clip turned | {:.2} / {one:.2} | {:.1}× | | |",
            all.cpu,
            all.cpu / one
        );
        Ok(())
    }

    /// Every copy has other bytes, so that nothing is shared between them.
    fn scaled(&self, skins: &str) -> Outcome<()> {
        let peaks = |copies: usize| -> Outcome<[f64; 2]> {
            let name = format!("copies-{copies}-{skins}");
            let assets = self.scratch.path().join(&name);
            for copy in 0..copies {
                copy_padded(&self.args.assets, &assets.join(copy.to_string()), copy)?;
            }
            let accept =
                run(&mut self.regress(&assets, &name, &["--max-skins", skins, "--accept"]))?;
            let night = run(&mut self.regress(&assets, &name, &["--max-skins", skins]))?;
            Ok([accept.peak, night.peak])
        };
        let few = peaks(2)?;
        let many = peaks(20)?;
        for (at, run) in ["`--accept`", "an unchanged night"].iter().enumerate() {
            let work = format!("{run}, ten times the rigs, at most {skins} skin(s) (peak MB)");
            compare(&work, [many[at], few[at]], 1.25);
        }
        Ok(())
    }
}

/// Copies a folder, adding spaces to the end of each skeleton and page, where no reader looks.
fn copy_padded(from: &Path, to: &Path, spaces: usize) -> Outcome<()> {
    fs::create_dir_all(to)?;
    for entry in from.read_dir()? {
        let path = entry?.path();
        let copy = to.join(path.file_name().ok_or("no name")?);
        if path.is_dir() {
            copy_padded(&path, &copy, spaces)?;
            continue;
        }
        let mut bytes = fs::read(&path)?;
        if path
            .extension()
            .is_some_and(|ending| ending == "json" || ending == "png")
        {
            bytes.extend(std::iter::repeat_n(b' ', spaces));
        }
        fs::write(copy, bytes)?;
    }
    Ok(())
}

/// A GLB in whose first so many clips every rotation key of a node is turned by 20° about its z.
fn turn(glb: &[u8], bone: &str, clips: usize) -> Outcome<Vec<u8>> {
    let json_end = GLB_HEADER + u32::from_le_bytes(glb[12..16].try_into()?) as usize;
    let mut model: Value = serde_json::from_slice(&glb[GLB_HEADER..json_end])?;
    let mut buffer = glb[json_end + CHUNK_HEADER..].to_vec();
    let list = |value: &Value| value.as_array().cloned().unwrap_or_default();
    let number = |value: &Value| value.as_u64().unwrap_or(0) as usize;
    let node = list(&model["nodes"])
        .iter()
        .position(|node| node["name"] == bone)
        .ok_or("no such node")?;
    let target = json!({"node": node, "path": "rotation"});
    for (at, clip) in list(&model["animations"]).iter().enumerate().take(clips) {
        let channel = list(&clip["channels"])
            .into_iter()
            .find(|channel| channel["target"] == target);
        let sampler = number(&channel.ok_or("a clip does not turn the node")?["sampler"]);
        let accessor = model["accessors"][number(&clip["samplers"][sampler]["output"])].clone();
        let view = &model["bufferViews"][number(&accessor["bufferView"])];
        let start = number(&view["byteOffset"]) + number(&accessor["byteOffset"]);
        let keys = turned_keys(&buffer[start..][..16 * number(&accessor["count"])]);
        // Clips may share keys, so the turned ones get an accessor of their own.
        let mut push = |name: &str, item| {
            let items = model[name].as_array_mut().ok_or("no such list")?;
            items.push(item);
            Outcome::Ok(items.len() - 1)
        };
        let view = push(
            "bufferViews",
            json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": keys.len()}),
        )?;
        let own = json!({"bufferView": view, "componentType": 5126, "count": accessor["count"], "type": "VEC4"});
        let output = push("accessors", own)?;
        model["animations"][at]["samplers"][sampler]["output"] = output.into();
        buffer.extend(keys);
    }
    model["buffers"][0]["byteLength"] = buffer.len().into();
    let mut text = serde_json::to_vec(&model)?;
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let length = word(GLB_HEADER + text.len() + CHUNK_HEADER + buffer.len());
    Ok([
        b"glTF",
        &word(2)[..],
        &length,
        &word(text.len()),
        b"JSON",
        &text,
        &word(buffer.len()),
        b"BIN\0",
        &buffer,
    ]
    .concat())
}

fn turned_keys(bytes: &[u8]) -> Vec<u8> {
    let (sin, cos) = libm::sincosf(10f32.to_radians());
    let numbers = Vec::from_iter(
        bytes
            .as_chunks()
            .0
            .iter()
            .map(|word| f32::from_le_bytes(*word)),
    );
    let turn = |&[x, y, z, w]: &[f32; 4]| {
        [
            x * cos + y * sin,
            y * cos - x * sin,
            z * cos + w * sin,
            w * cos - z * sin,
        ]
    };
    numbers
        .as_chunks()
        .0
        .iter()
        .flat_map(turn)
        .flat_map(f32::to_le_bytes)
        .collect()
}
