//! `rigfarm render`

use std::path::PathBuf;

use rigfarm::{
    Error, Formats, Input, MAX_FRAME_SIDE, MAX_FRAMES, PassedOver, Project, RenderOptions, Rgba,
    Rig, SheetStyle, Source, View, Viewport, WarmUp, parse_background,
};

use super::{parse_box, parse_fps};
use crate::cli::backend_args::BackendArgs;
use crate::cli::candidate_args::{CandidatePath, LookArgs};
use crate::cli::console::{self, say};
use crate::cli::exit::{Exit, Outcome};
use crate::cli::spec_args::SpecArgs;

const EXAMPLES: &str = "\
Examples:
  rigfarm render hero.json --out frames
  rigfarm render --rig rig.json --motion motion.json --animation walk --fps 24 --max 512
  rigfarm render figure.glb --view front,side
  rigfarm render hero.json --fps 25 --supersample 3 --background white --gif
  rigfarm render assets/ --out sheets";

const PICTURES: &str = "Pictures";
const SHEETS: &str = "Contact sheets";
const EXPORTS: &str = "Exports";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("film").multiple(true))]
pub struct Args {
    /// The folder for the frame set. Only files that an earlier render wrote are replaced
    #[arg(long, value_name = "DIR", default_value = "render")]
    out: PathBuf,
    /// Draw every rig in the folder and below it, with an index page. Assumed for a folder that is not one candidate
    #[arg(long, conflicts_with_all = ["rig", "cut"])]
    all: bool,
    /// Draw only this animation; may be repeated
    #[arg(long, value_name = "NAME")]
    animation: Vec<String>,
    /// Frames a second [default: the settings' first, or 12]
    #[arg(long, value_parser = parse_fps)]
    fps: Option<f64>,
    /// Pixels on the frame's longer side [default: the settings' first, or 256]
    #[arg(long, value_name = "PIXELS", value_parser = clap::value_parser!(u32).range(16..=i64::from(MAX_FRAME_SIDE)))]
    max: Option<u32>,
    /// The world box to show, in place of the one that holds every pose
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = parse_box)]
    viewport: Option<[f64; 4]>,
    /// Take the box and the frame size from this frame set
    #[arg(long, value_name = "DIR", conflicts_with_all = ["viewport", "max"])]
    viewport_from: Option<PathBuf>,
    /// Where a 3D model is seen from: front, back, left (or side), right, top, three-quarter or YAW:PITCH in degrees
    /// [default: front; for a folder, three-quarter]
    #[arg(
        long,
        value_name = "VIEW,...",
        value_delimiter = ',',
        allow_hyphen_values = true
    )]
    view: Vec<View>,
    /// Write and export only these frames, as in 4-10, 4- or 4; the contact sheet still shows all
    #[arg(long, value_name = "FIRST-LAST", value_parser = parse_range)]
    range: Option<[usize; 2]>,
    /// Write only every Nth frame, and the last; the contact sheet and exports still show all
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..))]
    stride: u32,

    /// transparent, white, black, or RRGGBB in hex [default: the settings', or e8e8e8]
    #[arg(long, value_name = "COLOUR", value_parser = parse_background, help_heading = PICTURES)]
    background: Option<Rgba>,
    /// Make each pixel the mean of N by N samples
    #[arg(long, value_name = "N", default_value = "1", value_parser = clap::value_parser!(u32).range(1..=8), help_heading = PICTURES)]
    supersample: u32,
    /// Run physics before frame 0: 2s holds the first pose for 2 seconds, 2x plays the animation round twice
    #[arg(long, value_name = "TIME", help_heading = PICTURES)]
    warm_up: Option<WarmUp>,
    /// How blend modes are drawn
    #[arg(long, value_enum, default_value = "spine", help_heading = PICTURES)]
    blend: Blending,

    /// Tiles in a row
    #[arg(long, value_name = "N", default_value = "8", value_parser = clap::value_parser!(u8).range(1..=64), help_heading = SHEETS)]
    columns: u8,
    /// Pixels on a tile's longer side
    #[arg(long, value_name = "PIXELS", default_value = "128", value_parser = clap::value_parser!(u32).range(16..=1000), help_heading = SHEETS)]
    tile: u32,
    /// Leave out the frame numbers
    #[arg(long, help_heading = SHEETS)]
    no_labels: bool,
    /// Write no contact sheets
    #[arg(long, conflicts_with_all = ["columns", "tile", "no_labels"], help_heading = SHEETS)]
    no_sheets: bool,

    /// Also write each animation as a GIF
    #[arg(long, group = "film", help_heading = EXPORTS)]
    gif: bool,
    /// Also write each animation as an animated PNG
    #[arg(long, group = "film", help_heading = EXPORTS)]
    apng: bool,
    /// Make those play once, in place of looping
    #[arg(long, requires = "film", help_heading = EXPORTS)]
    once: bool,
    /// Also write each animation as a sprite sheet with a JSON index
    #[arg(long, help_heading = EXPORTS)]
    sprites: bool,
    /// The most pixels on a side of a sprite sheet; further frames go on further pages
    #[arg(long, value_name = "PIXELS", default_value = "4096", requires = "sprites", value_parser = clap::value_parser!(u32).range(16..=16384), help_heading = EXPORTS)]
    sprite_page: u32,

    #[command(flatten)]
    named: CandidatePath,
    #[command(flatten)]
    look: LookArgs,
    #[command(flatten)]
    specs: SpecArgs,
    #[command(flatten)]
    backend: BackendArgs,
}

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Blending {
    /// As Spine does
    Spine,
    /// All as normal, as rigc does
    Normal,
}

/// An open end reaches past any animation.
fn parse_range(text: &str) -> Result<[usize; 2], String> {
    let (first, last) = text
        .split_once('-')
        .or_else(|| text.split_once(".."))
        .unwrap_or((text, text));
    let last = if last.is_empty() {
        Some(MAX_FRAMES)
    } else {
        last.parse().ok()
    };
    match (first.parse().ok(), last) {
        (Some(first), Some(last)) if first <= last => Ok([first, last]),
        _ => Err("expected frame numbers from 0, the lower first, as in 4-10, 4- or 4".into()),
    }
}

impl Args {
    pub fn run(self) -> Outcome {
        let opening = self.look.art.open_options();
        let (input, passed_over) = match self.specs.source(&self.named)? {
            Source::Path(path) if self.all && !path.is_dir() => {
                return Err(Error::usage("--all takes a folder of rigs"));
            }
            Source::Path(folder) if self.all => (
                Input::Project(Project::open_with(folder, &opening)?),
                Vec::new(),
            ),
            Source::Path(path) => Input::open(path, &opening)?,
            specs => (
                Input::Rig(Rig::open_with(specs, &opening)?.into()),
                Vec::new(),
            ),
        };
        match input {
            Input::Rig(rig) => self.render_rig(&rig, &passed_over),
            Input::Project(project) => self.render_project(&project),
        }
    }

    fn render_rig(&self, rig: &Rig, passed_over: &[PassedOver]) -> Outcome {
        let report = rigfarm::render(rig, &self.out, &self.options()?)?;
        console::note_passed_over(passed_over);
        let sets = &report.frames.sets;
        let width = sets
            .iter()
            .map(|set| set.dir.chars().count())
            .max()
            .unwrap_or(0);
        for set in sets {
            let viewport = set.viewport.unwrap_or(report.frames.viewport);
            say(format_args!(
                "{:width$}  {:4} frame(s) of {}x{} at {} fps",
                set.dir, set.written, viewport.pixel_width, viewport.pixel_height, set.fps
            ))?;
        }
        console::say_wrote(&report.written)?;
        Ok(Exit::Done)
    }

    fn render_project(&self, project: &Project) -> Outcome {
        let report = rigfarm::render_project(project, &self.out, &self.options()?)?;
        for rig in &report.rigs {
            match &rig.result {
                Ok(drawn) => say(format_args!(
                    "{}: {} set(s) in {}",
                    rig.name,
                    drawn.frames.sets.len(),
                    rig.out.display()
                ))?,
                Err(error) => console::report(error),
            }
        }
        PassedOver::notes(&report.passed_over)
            .iter()
            .try_for_each(|note| say(format_args!("note: {note}")))?;
        let failures = match report.rigs.iter().filter(|rig| rig.result.is_err()).count() {
            0 => String::new(),
            failed => format!(
                "; {failed} of {} rigs could not be drawn",
                report.rigs.len()
            ),
        };
        say(format_args!(
            "rigfarm: wrote {}{failures}",
            report.index.display()
        ))?;
        Ok(Exit::from_verdict(report.passed()))
    }

    fn options(&self) -> Result<RenderOptions, Error> {
        let recorded = self.viewport_from.clone().map(Viewport::Of);
        let sheet = SheetStyle {
            columns: self.columns.into(),
            tile: self.tile,
            labels: !self.no_labels,
        };
        Ok(RenderOptions {
            look: self.look.look()?,
            animations: self.animation.clone(),
            fps: self.fps,
            size: self.max,
            viewport: self
                .viewport
                .map(Viewport::World)
                .or(recorded)
                .unwrap_or_default(),
            views: self.view.clone(),
            range: self.range,
            stride: self.stride as usize,
            background: self.background,
            supersample: self.supersample,
            warm_up: self.warm_up,
            blend: match self.blend {
                Blending::Spine => rigfarm::Blending::Spine,
                Blending::Normal => rigfarm::Blending::Normal,
            },
            sheet: (!self.no_sheets).then_some(sheet),
            formats: Formats {
                gif: self.gif,
                apng: self.apng,
                sprites: self.sprites.then_some(self.sprite_page),
                once: self.once,
            },
            machine: self.backend.machine()?,
        })
    }
}
