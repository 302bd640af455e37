//! `rigfarm clip`

use std::path::{Path, PathBuf};

use rigfarm::ClipOptions;

use crate::cli::backend_args::BackendArgs;
use crate::cli::console;
use crate::cli::exit::{Exit, Outcome};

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
    pub fn run(self) -> Outcome {
        if self.schema {
            console::write_json(Path::new("-"), &rigfarm::schema("clip")?)?;
            return Ok(Exit::Done);
        }
        if self.list {
            console::say(rigfarm::clip_library(&self.library)?)?;
            return Ok(Exit::Done);
        }
        let options = ClipOptions {
            sheets: self
                .sheet
                .clone()
                .map(|given| given.unwrap_or_else(|| self.default_sheets())),
            library: self.library,
            model: self.model,
            out: self.out,
            machine: self.backend.machine()?,
        };
        let clips = rigfarm::clip(&self.specs, &options)?;
        let mut text = clips.report.to_string();
        text.extend(
            clips
                .sheets
                .map(|path| format!("sheets: {}\n", path.display())),
        );
        text.extend(
            clips
                .written
                .map(|path| format!("wrote {}\n", path.display())),
        );
        console::publish(text, self.json.as_deref(), &clips.report)?;
        // Whoever reads only stderr should still learn what to mend.
        clips.faults.iter().for_each(console::report);
        clips.refusal.map_or(Ok(Exit::Done), Err)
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
