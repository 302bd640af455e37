//! `rigfarm clip`

use std::path::{Path, PathBuf};
use std::time::Instant;

use rigfarm_clip::{ClipError, Compiler, Library, SpecFile};
use rigfarm_files::{OutputKind, claim_output, write_output};
use rigfarm_gltf::Model;

use super::sheet;
use crate::backend_args::BackendArgs;
use crate::console;
use crate::failure::{Exit, Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  rigfarm clip wave.json --library figure.glb --out wave.glb --sheet sheets
  rigfarm clip specs/*.json --library UAL1_Standard.glb UAL2_Standard.glb --model hero.glb --out hero-clips.glb
  rigfarm clip --list --library UAL1_Standard.glb";

/// Compile 3D clip specs against a library of poses, validate them, and write a GLB if none fails
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Arguments {
    /// Clip specs, or folders of them
    #[arg(value_name = "SPEC")]
    specs: Vec<PathBuf>,
    /// glTF files of clips on the UAL skeleton; poses and joint ranges are read from them
    #[arg(long, value_name = "GLB", num_args = 1.., required_unless_present = "schema")]
    library: Vec<PathBuf>,
    /// The body to bake onto, with the same joints [default: the first library file's]
    #[arg(long, value_name = "GLB")]
    model: Option<PathBuf>,
    /// Where to write the body with every clip [default: only validate]
    #[arg(long, value_name = "F.glb")]
    out: Option<PathBuf>,
    /// Also write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Draw contact sheets, of failed clips too: a folder with a PNG for each clip, or one .png of them all
    /// [default: F-sheets, beside --out]
    #[arg(long, value_name = "PATH", num_args = 0..=1)]
    sheet: Option<Option<PathBuf>>,
    /// Print the poses and clips that the library offers
    #[arg(long, conflicts_with_all = ["specs", "model", "out", "json", "sheet"])]
    list: bool,
    /// Print the JSON Schema of a clip spec, for an editor
    #[arg(long, exclusive = true)]
    schema: bool,
    #[command(flatten)]
    backend: BackendArgs,
}

impl Arguments {
    pub fn run(mut self) -> Outcome {
        if self.schema {
            console::write_json(Path::new("-"), &SpecFile::schema())?;
            return Ok(Exit::Done);
        }
        let started = Instant::now();
        self.backend.start_threads();
        // --library takes every word after it, but a spec is never a library.
        self.specs
            .extend(self.library.extract_if(.., |path| is_spec(path)));
        if self.list {
            console::say(listing(&Library::open(&self.library)?))?;
            return Ok(Exit::Done);
        }
        let paths = spec_files(&self.specs)?;
        let sheets = self
            .sheet
            .clone()
            .map(|given| given.unwrap_or_else(|| self.default_sheets()));
        let specs = paths
            .iter()
            .map(|path| SpecFile::open(path))
            .collect::<Result<Vec<_>, _>>()?;
        let library = Library::open(&self.library)?;
        let body = self
            .model
            .as_deref()
            .map(Model::open)
            .transpose()
            .map_err(ClipError::from)?;
        let batch = Compiler::new(&library, body.as_ref())?.compile(&specs);

        let mut text = batch.report().to_string();
        let glb = batch.to_glb();
        // Before the sheets, so that a refusal changes nothing.
        if let (Some(path), Ok(_)) = (&self.out, &glb) {
            claim_output(path, OutputKind::Model)?;
        }
        if let Some(path) = sheets.filter(|_| !batch.storyboards().is_empty()) {
            let chosen = self.backend.open(sheet::pixels(batch.storyboards()))?;
            sheet::write(&path, batch.storyboards(), &*chosen.backend)?;
            self.backend.report_timings(&chosen, started);
            text += &format!("sheets: {}\n", path.display());
        }
        if let (Some(path), Ok(glb)) = (&self.out, &glb) {
            write_output(path, OutputKind::Model, glb)?;
            text += &format!("wrote {}\n", path.display());
        }
        console::publish(text, self.json.as_deref(), batch.report())?;
        // Whoever reads only stderr should still learn what to mend.
        for clip in &batch.report().clips {
            for (fail, code) in clip.fails.iter().zip(&clip.codes) {
                let whose = clip
                    .metrics
                    .as_ref()
                    .map_or(String::new(), |_| format!("{}: {}: ", clip.file, clip.name));
                console::report(&Failure::new(Exit::Refused, code, format!("{whose}{fail}")));
            }
        }
        Ok(glb.map(|_| Exit::Done)?)
    }

    fn default_sheets(&self) -> PathBuf {
        let beside = |out: &PathBuf| {
            let mut folder = out.with_extension("").into_os_string();
            folder.push("-sheets");
            folder.into()
        };
        self.out.as_ref().map_or_else(|| "sheets".into(), beside)
    }
}

fn is_spec(path: &Path) -> bool {
    path.extension().is_some_and(|ending| {
        ending.eq_ignore_ascii_case("json") || ending.eq_ignore_ascii_case("jsonc")
    })
}

/// The files named, with each folder replaced by its specs in order of name.
fn spec_files(named: &[PathBuf]) -> Result<Vec<PathBuf>, Failure> {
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
            return Err(Failure::usage(format!(
                "{} holds no .json spec",
                path.display()
            )));
        }
        found.sort();
        files.append(&mut found);
    }
    if files.is_empty() {
        Err(Failure::usage(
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

impl From<ClipError> for Failure {
    fn from(error: ClipError) -> Self {
        let is_usage = matches!(&error, ClipError::Gltf(error) if error.is_usage());
        Self::new(
            if is_usage { Exit::Usage } else { Exit::Refused },
            error.code(),
            &error,
        )
    }
}
