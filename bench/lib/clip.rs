//! Compiling 3D clip specs onto a body.

use std::path::{Path, PathBuf};

use rigfarm_clip::{ClipError, Compiler, Library, Report, SpecFile};
use rigfarm_files::{OutputKind, claim_output, write_output};
use rigfarm_gltf::Model;

use crate::clip_sheet;
use crate::error::{Error, Fault};
use crate::machine::Machine;

/// What clips are made from, and what is written.
#[derive(Clone, Debug, Default)]
pub struct ClipOptions {
    /// glTF files of clips on the UAL skeleton, from which poses and joint ranges are read.
    pub library: Vec<PathBuf>,
    /// The body to bake onto, in place of the first library file's.
    pub model: Option<PathBuf>,
    /// Where to write the body with every clip; `None` only validates.
    pub out: Option<PathBuf>,
    /// Where to draw contact sheets: a folder, or one `.png` of them all.
    pub sheets: Option<PathBuf>,
    /// What it runs on.
    pub machine: Machine,
}

/// The verdict on some clips.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ClipReport {
    /// The document that `clip --json` writes.
    pub report: Report,
    /// The sheets, if any were drawn.
    pub sheets: Option<PathBuf>,
    /// The model, if it was written.
    pub written: Option<PathBuf>,
    /// Each thing that a clip fails on.
    pub faults: Vec<Error>,
    /// Why no model can be made, if none can.
    pub refusal: Option<Error>,
}

/// Compiles and validates clip specs, or folders of them. The model is written only if no clip fails.
pub fn clip(specs: &[impl AsRef<Path>], options: &ClipOptions) -> Result<ClipReport, Error> {
    let (named, libraries) = sort_out(specs, &options.library);
    options.machine.run(|session| {
        let specs = spec_files(&named)?
            .iter()
            .map(|path| SpecFile::open(path))
            .collect::<Result<Vec<_>, _>>()?;
        let library = Library::open(&libraries)?;
        let body = options
            .model
            .as_deref()
            .map(Model::open)
            .transpose()
            .map_err(ClipError::from)?;
        let batch = Compiler::new(&library, body.as_ref())?.compile(&specs);
        let glb = batch.to_glb();
        let model = options.out.as_ref().zip(glb.as_ref().ok());
        // Before the sheets, so that a refusal changes nothing.
        if let Some((path, _)) = model {
            claim_output(path, OutputKind::Model)?;
        }
        let sheets = options
            .sheets
            .clone()
            .filter(|_| !batch.storyboards().is_empty());
        if let Some(path) = &sheets {
            let chosen = session.open(clip_sheet::pixels(batch.storyboards()))?;
            clip_sheet::write(path, batch.storyboards(), &*chosen.backend)?;
            session.finish(&chosen);
        }
        if let Some((path, bytes)) = model {
            write_output(path, OutputKind::Model, bytes)?;
        }
        Ok(ClipReport {
            report: batch.report().clone(),
            sheets,
            written: model.map(|(path, _)| path.clone()),
            faults: faults(batch.report()),
            refusal: glb.err().map(Error::from),
        })
    })
}

/// The poses and clips that a library offers, as a table.
pub fn clip_library(library: &[PathBuf]) -> Result<String, Error> {
    let (_, libraries) = sort_out(&[] as &[&Path], library);
    Ok(listing(&Library::open(&libraries)?))
}

/// The specs and the libraries. `--library` takes every word after it, but a spec is never a library.
fn sort_out(specs: &[impl AsRef<Path>], library: &[PathBuf]) -> (Vec<PathBuf>, Vec<PathBuf>) {
    let (strays, libraries): (Vec<PathBuf>, _) =
        library.iter().cloned().partition(|path| is_spec(path));
    let specs = specs.iter().map(|path| path.as_ref().to_owned());
    (specs.chain(strays).collect(), libraries)
}

fn faults(report: &Report) -> Vec<Error> {
    let mut faults = Vec::new();
    for clip in &report.clips {
        let whose = clip
            .metrics
            .as_ref()
            .map_or(String::new(), |_| format!("{}: {}: ", clip.file, clip.name));
        for (fail, code) in clip.fails.iter().zip(&clip.codes) {
            faults.push(Error::new(Fault::Content, code, format!("{whose}{fail}")));
        }
    }
    faults
}

fn is_spec(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc")
    })
}

/// The files named, with each folder replaced by its specs in order of name.
fn spec_files(named: &[PathBuf]) -> Result<Vec<PathBuf>, Error> {
    let mut files = Vec::new();
    for path in named {
        let Ok(entries) = path.read_dir() else {
            files.push(path.clone());
            continue;
        };
        let shown = entries
            .flatten()
            .filter(|entry| !entry.file_name().as_encoded_bytes().starts_with(b"."));
        let mut found: Vec<PathBuf> = shown
            .map(|entry| entry.path())
            .filter(|path| is_spec(path))
            .collect();
        if found.is_empty() {
            return Err(Error::usage(format!(
                "{} holds no .json spec",
                path.display()
            )));
        }
        found.sort();
        files.append(&mut found);
    }
    if files.is_empty() {
        Err(Error::usage(
            "name at least one clip spec, before the flags",
        ))
    } else {
        Ok(files)
    }
}

fn listing(library: &Library) -> String {
    let poses = library.poses();
    let found = poses
        .iter()
        .filter_map(|pose| Some((pose, pose.pelvis_height?)));
    let rows: Vec<String> = found
        .map(|(pose, y)| format!("  {:20} {:28} pelvis {y:.3} m\n", pose.name, pose.source))
        .collect();
    let clips: Vec<String> = library
        .clips()
        .map(|(name, last)| format!("  {name:28} frames 0-{last}\n"))
        .collect();
    format!(
        "poses: {} of the {} named ones\n{}clips: {}\n{}",
        rows.len(),
        poses.len(),
        rows.concat(),
        clips.len(),
        clips.concat()
    )
}
