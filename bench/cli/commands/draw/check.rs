//! `rigfarm check`

use std::path::{Path, PathBuf};
use std::time::Instant;

use rigfarm_check::{
    Blending, CandidateFiles, CheckError, Lengths, Options, Scope, TextureFrom, Thresholds,
};
use rigfarm_farm::{open_references, skin_in_names};
use rigfarm_open::{Candidate, Opened, PageCache};
use rigfarm_render::RenderError;
use rigfarm_shot::Shot;

use super::{parse_box, parse_fps};
use crate::backend_args::BackendArgs;
use crate::console::{is_stdout, publish, say};
use crate::failure::{Exit, Failure, Outcome};
use crate::subject_args::SubjectArgs;

const EXAMPLES: &str = "\
Examples:
  rigfarm check hero.json --frames reference-frames --out pictures
  rigfarm check --rig rig.json --motion motion.json --frames reference-frames --gate --json report.json";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A frame set or one set of it, a folder of numbered pictures, or an animated GIF, PNG or WebP
    #[arg(long, value_name = "PATH")]
    frames: PathBuf,
    /// Write the report as JSON; - is stdout
    #[arg(long, value_name = "FILE")]
    json: Option<PathBuf>,
    /// Write pictures here: reference, candidate, difference and drift arrows
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// List and picture every frame, not only the worst of a long set
    #[arg(long)]
    all_frames: bool,
    /// Play this animation against every set
    #[arg(long = "as", value_name = "NAME")]
    play_as: Option<String>,
    /// The rate of frames that have no frames.json [default: from their names, delays or number]
    #[arg(long, value_parser = parse_fps)]
    fps: Option<f64>,
    /// Measure in this world box, and fit none
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = parse_box)]
    viewport: Option<[f64; 4]>,
    /// Whether sets may be framed apart
    #[arg(long, value_enum, default_value = "per-shot")]
    framing: Framing,
    /// How blend modes are drawn
    #[arg(long, value_enum, default_value = "auto")]
    blend: Blend,
    /// Also draw with this atlas's texels, to tell error in the art from error in the rig
    #[arg(long, value_name = "ATLAS")]
    texture_from: Option<PathBuf>,
    #[command(flatten)]
    gate: GateArgs,
    #[command(flatten)]
    subject: SubjectArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Framing {
    /// A set that suits its declared box keeps it; without frames.json each is fitted alone
    PerShot,
    /// One box for all
    Shared,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Blend {
    /// As Spine does
    Spine,
    /// All as normal, as rigc does
    Normal,
    /// Whichever the frames record, or else match better
    Auto,
}

const GATE: &str = "Gate";

#[derive(clap::Args)]
struct GateArgs {
    /// Exit 1 unless the report meets every clause of the gate. Without it there is no pass mark
    #[arg(long, help_heading = GATE)]
    gate: bool,
    /// G2: the largest drift [default: 6]
    #[arg(long, value_name = "PX", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_drift: Option<f64>,
    /// G2: how often in a set a slot may match nothing near it [default: 0]
    #[arg(long, value_name = "N", requires = "gate", help_heading = GATE)]
    max_unplaced: Option<usize>,
    /// G3: frames in a set where one side moves and the other holds [default: 0]
    #[arg(long, value_name = "N", requires = "gate", help_heading = GATE)]
    max_disagreements: Option<usize>,
    /// G3: the candidate's ink over the reference's ink [default: 1.5]
    #[arg(long, value_name = "RATIO", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_overdraw: Option<f64>,
    /// G7: a sheet's worst tile MAE over its mean [default: 3.5]
    #[arg(long, value_name = "RATIO", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_tile_ratio: Option<f64>,
    /// G8: how much of a frame's ink may differ once the allowed drift is undone [default: 1]
    #[arg(long, value_name = "PERCENT", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_unexplained: Option<f64>,
    /// Also limit each set's mean MAE
    #[arg(long, value_name = "LEVELS", requires = "gate", value_parser = parse_limit, help_heading = GATE)]
    max_mae: Option<f64>,
}

fn parse_limit(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|limit: &f64| limit.is_finite() && *limit >= 0.0)
        .ok_or_else(|| "expected a number, 0 or more".into())
}

impl GateArgs {
    fn thresholds(&self) -> Option<Thresholds> {
        let usual = Thresholds::default();
        self.gate.then(|| Thresholds {
            max_drift: self.max_drift.unwrap_or(usual.max_drift),
            max_unplaced: self.max_unplaced.unwrap_or(usual.max_unplaced),
            max_disagreements: self.max_disagreements.unwrap_or(usual.max_disagreements),
            max_overdraw: self.max_overdraw.unwrap_or(usual.max_overdraw),
            max_tile_ratio: self.max_tile_ratio.unwrap_or(usual.max_tile_ratio),
            max_unexplained: self
                .max_unexplained
                .map_or(usual.max_unexplained, |percent| percent / 100.0),
            max_mae: self.max_mae,
        })
    }
}

impl Args {
    pub fn run(mut self) -> Outcome {
        let started = Instant::now();
        self.backend.start_threads();
        let references = open_references(&self.frames, self.fps).map_err(failure)?;
        self.out
            .iter()
            .try_for_each(|out| refuse_overlap(out, &references.folder().root))?;
        let candidate = self.subject.read()?;
        let look = &mut self.subject.candidate.look;
        let named_skin = if look.skin.is_none() {
            skin_in_names(&references, &candidate).map_err(failure)?
        } else {
            None
        };
        look.skin = look.skin.take().or(named_skin.clone());
        let opened = self.subject.open(&candidate)?;
        let references = references
            .timed(
                [opened.shot.clone()],
                self.play_as.as_deref(),
                Lengths::UnderTest,
            )
            .map_err(failure)?;
        let (texture_shot, texture_from) = self.retextured(&candidate)?.unzip();
        let chosen = self.backend.open(references.pixels())?;
        let blame = |error| blame(error, &opened);
        let mut report = rigfarm_check::check(
            &*chosen.backend,
            &opened.shot,
            &references,
            &self.options(texture_shot),
        )
        .map_err(blame)?;
        report.notes.extend(
            named_skin.map(|skin| format!("the skin {skin:?} is taken from the frames' names")),
        );
        let atlas = opened.files.get(1).filter(|_| {
            matches!(candidate, Candidate::Spine(_)) && opened.path == candidate.path()
        });
        report.candidate = CandidateFiles {
            skeleton: opened.path.display().to_string(),
            atlas: atlas.map(|file| file.path.display().to_string()),
        };
        report.frames_dir = self.frames.display().to_string();
        report.texture_from = texture_from;
        report.gate = self
            .gate
            .thresholds()
            .map(|thresholds| rigfarm_check::judge(&report, &thresholds));
        if let Some(out) = &self.out {
            rigfarm_check::write_pictures(
                &*chosen.backend,
                &opened.shot,
                &references,
                &report,
                self.all_frames,
                out,
            )
            .map_err(blame)?;
        }
        publish(report.text(self.all_frames), self.json.as_deref(), &report)?;
        if let Some(out) = self
            .out
            .as_ref()
            .filter(|_| !is_stdout(self.json.as_deref()))
        {
            say(format_args!(
                "\nrigfarm: wrote pictures; start with {}",
                out.join("worst.png").display()
            ))?;
        }
        self.backend.report_timings(&chosen, started);
        Ok(Exit::from_verdict(
            report.gate.is_none_or(|verdict| verdict.passed),
        ))
    }

    fn options(&self, texture_from: Option<Shot>) -> Options {
        Options {
            play_as: self.play_as.clone(),
            skin: self.subject.candidate.look.skin.clone(),
            viewport: self.viewport,
            scope: match self.framing {
                Framing::PerShot => Scope::PerShot,
                Framing::Shared => Scope::Shared,
            },
            blend: match self.blend {
                Blend::Spine => Some(Blending::Spine),
                Blend::Normal => Some(Blending::Normal),
                Blend::Auto => None,
            },
            texture_from,
            thresholds: self.gate.thresholds().unwrap_or_default(),
        }
    }

    fn retextured(&self, candidate: &Candidate) -> Result<Option<(Shot, TextureFrom)>, Failure> {
        let Some(atlas) = &self.texture_from else {
            return Ok(None);
        };
        let Candidate::Spine(rig) = candidate else {
            return Err(Failure::usage("--texture-from is for Spine candidates"));
        };
        let other = rig.retextured(
            atlas,
            &self.subject.candidate.look.options(),
            &PageCache::default(),
        )?;
        let scales = other.scales;
        let candidate_scales = other.own_scales;
        let unmatched = other.unmatched;
        Ok(Some((
            other.shot,
            TextureFrom {
                atlas: atlas.display().to_string(),
                scales,
                candidate_scales,
                unmatched,
            },
        )))
    }
}

/// Pictures among the references would be taken for frames, or take their place.
fn refuse_overlap(out: &Path, frames: &Path) -> Result<(), Failure> {
    match (out.canonicalize(), frames.canonicalize()) {
        (Ok(real_out), Ok(real_frames)) if real_frames.starts_with(&real_out) => {
            Err(Failure::usage(format_args!(
                "--out {} is or holds the frames; choose another folder",
                out.display()
            )))
        }
        _ => Ok(()),
    }
}

fn failure(error: CheckError) -> Failure {
    Failure::new(error.fault().into(), error.code(), error)
}

/// Names the candidate in an error that is its fault.
fn blame(error: CheckError, opened: &Opened) -> Failure {
    let failure = Failure::new(error.fault().into(), error.code(), &error);
    match error {
        CheckError::CandidateBlank if !opened.skins.is_empty() => Failure {
            message: format!("{error}; choose a --skin from {:?}", opened.skins),
            ..failure
        }
        .in_file(&opened.path),
        CheckError::CandidateBlank
        | CheckError::AnimationMissing { .. }
        | CheckError::Render(RenderError::InFrame { .. }) => failure.in_file(&opened.path),
        _ => failure,
    }
}
