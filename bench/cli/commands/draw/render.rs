//! `rigfarm render`

use std::path::{Path, PathBuf};
use std::time::Instant;

use rigfarm_export::{Formats, INDEX_NAME, Job, Rendered, WarmUp, Written, find_rigs};
use rigfarm_open::rig_file;
use rigfarm_render::frames::{Plan, SIDECAR_NAME, SheetStyle, Sidecar};
use rigfarm_render::{MAX_FRAME_SIDE, RenderError, Rgba, Style, View, Viewport};

use super::{parse_box, parse_fps};
use crate::backend_args::BackendArgs;
use crate::commands::present::picture_args::{parse_background, style_on};
use crate::console::{self, say};
use crate::failure::{Exit, Failure, Outcome};
use crate::subject_args::SubjectArgs;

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
/// A guess at the frames of one rig, for choosing a back end before a folder's rigs are read.
const USUAL_FRAMES: u64 = 200;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, group = clap::ArgGroup::new("film").multiple(true))]
pub struct Args {
    /// The folder for the frame set. Only files that an earlier render wrote are replaced
    #[arg(long, value_name = "DIR", default_value = "render")]
    out: PathBuf,
    /// Draw every rig in the folder and below it, with an index page. Assumed for a folder that is not one candidate
    #[arg(long, conflicts_with_all = ["rig", "atlas"])]
    all: bool,
    /// Draw only this animation; may be repeated
    #[arg(long, value_name = "NAME")]
    animation: Vec<String>,
    /// Frames a second
    #[arg(long, default_value = "12", value_parser = parse_fps)]
    fps: f64,
    /// Pixels on the frame's longer side
    #[arg(long, value_name = "PIXELS", default_value = "256", value_parser = clap::value_parser!(u32).range(16..=i64::from(MAX_FRAME_SIDE)))]
    max: u32,
    /// The world box to show, in place of the one that holds every pose
    #[arg(long, value_name = "X,Y,W,H", allow_hyphen_values = true, value_parser = parse_box)]
    viewport: Option<[f64; 4]>,
    /// Take the box and the frame size from this frame set
    #[arg(long, value_name = "DIR", conflicts_with_all = ["viewport", "max"])]
    viewport_from: Option<PathBuf>,
    /// Where a 3D model is seen from: front, side, back, top or YAW:PITCH in degrees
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

    /// transparent, white, black, or RRGGBB in hex [default: e8e8e8]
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
    subject: SubjectArgs,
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
        Some(rigfarm_render::frames::MAX_FRAMES)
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
        self.backend.start_threads();
        let path = self.subject.candidate.named.given();
        let look = &self.subject.candidate.look;
        let is_many =
            |folder: &&Path| self.all || (look.atlas.is_none() && rig_file(folder).is_err());
        let found = path
            .filter(|path| path.is_dir())
            .filter(is_many)
            .map(|folder| (folder, find_rigs(folder)));
        match found {
            Some((folder, rigs)) if !rigs.is_empty() => self.render_folder(folder, &rigs),
            None if self.all => Err(Failure::usage("--all takes a folder of rigs")),
            _ => self.render_one(),
        }
    }

    fn render_one(&self) -> Outcome {
        let started = Instant::now();
        let candidate = self.subject.read()?;
        let opened = self.subject.open(&candidate)?;
        let job = self.job()?;
        let prepared = job.prepare(&candidate, &self.subject.candidate.look.options(), opened)?;
        let chosen = self.backend.open(prepared.pixels())?;
        let Written { sidecar, exports } = prepared.write(&*chosen.backend, &self.out)?;
        self.backend.report_timings(&chosen, started);
        if self.warm_up.is_some() && sidecar.warm_up.is_none() {
            console::note("the rig has no physics, so --warm-up changes nothing");
        }
        let width = sidecar
            .sets
            .iter()
            .map(|set| set.dir.chars().count())
            .max()
            .unwrap_or(0);
        for set in &sidecar.sets {
            let Viewport {
                pixel_width,
                pixel_height,
                ..
            } = set.viewport.unwrap_or(sidecar.viewport);
            say(format_args!(
                "{:width$}  {:4} frame(s) of {pixel_width}x{pixel_height} at {} fps",
                set.dir, set.written, set.fps
            ))?;
        }
        for name in exports.iter().map(String::as_str).chain([SIDECAR_NAME]) {
            say(format_args!(
                "rigfarm: wrote {}",
                self.out.join(name).display()
            ))?;
        }
        Ok(Exit::Done)
    }

    fn render_folder(&self, folder: &Path, rigs: &[PathBuf]) -> Outcome {
        let started = Instant::now();
        let job = self.job()?;
        let chosen = self.backend.open(
            rigs.len() as u64 * USUAL_FRAMES * u64::from(self.max * self.supersample).pow(2),
        )?;
        let mut failed = 0;
        let mut said = Ok(());
        let mut report = |Rendered {
                              name,
                              dir,
                              warnings,
                              result,
                          }: &Rendered| {
            warnings
                .iter()
                .for_each(|warning| console::warn(format_args!("{name}: {warning}")));
            match result {
                Ok(Some(written)) if said.is_ok() => {
                    said = say(format_args!(
                        "{name}: {} set(s) in {}",
                        written.sidecar.sets.len(),
                        self.out.join(dir).display()
                    ));
                }
                Ok(_) => {}
                Err(error) => {
                    failed += 1;
                    console::report(&Failure::new(Exit::Refused, error.code(), error));
                }
            }
        };
        let options = self.subject.candidate.look.options();
        job.write_folder(
            (folder, rigs),
            &options,
            &*chosen.backend,
            &self.out,
            &mut report,
        )?;
        said?;
        self.backend.report_timings(&chosen, started);
        let failures = if failed > 0 {
            format!("; {failed} of {} rigs could not be drawn", rigs.len())
        } else {
            String::new()
        };
        say(format_args!(
            "rigfarm: wrote {}{failures}",
            self.out.join(INDEX_NAME).display()
        ))?;
        Ok(Exit::from_verdict(failed == 0))
    }

    fn job(&self) -> Result<Job, RenderError> {
        let recorded = |path: &PathBuf| {
            Sidecar::read(&if path.is_dir() {
                path.join(SIDECAR_NAME)
            } else {
                path.clone()
            })
        };
        let given = self.viewport.map(|world| Viewport::of_box(world, self.max));
        let viewport = given
            .or_else(|| {
                self.viewport_from
                    .as_ref()
                    .map(|path| Ok(recorded(path)?.viewport))
            })
            .transpose()?;
        let sheet = SheetStyle {
            columns: self.columns.into(),
            tile: self.tile,
            labels: !self.no_labels,
        };
        Ok(Job {
            plan: Plan {
                animations: self.animation.clone(),
                fps: self.fps,
                longest: self.max,
                viewport,
                views: self.view.clone(),
            },
            style: Style {
                normal_blend: self.blend == Blending::Normal,
                ..style_on(self.background)
            },
            supersample: self.supersample,
            range: self.range,
            stride: self.stride as usize,
            sheet: (!self.no_sheets).then_some(sheet),
            warm_up: self.warm_up,
            formats: Formats {
                gif: self.gif,
                apng: self.apng,
                sprites: self.sprites.then_some(self.sprite_page),
                once: self.once,
            },
        })
    }
}
