//! One rig's frame set, with its exports.

use std::path::Path;

use rayon::prelude::*;
use rigfarm_files::OutputFolder;
use rigfarm_open::{Candidate, Opened, Options};
use rigfarm_render::frames::{
    Bounds, Keep, Plan, Poses, Renderer, SIDECAR_NAME, SheetStyle, Sidecar, Take,
    contrasting_background, non_finite_warnings, stage_frame_set,
};
use rigfarm_render::{Backend, RenderError, Style};

use crate::formats::FrameRun;
use crate::{ExportError, Formats, WarmUp};

/// What to draw of a rig, and which files to make of it.
#[derive(Clone, Debug, PartialEq)]
pub struct Job {
    /// The animations, their rate and their framing.
    pub plan: Plan,
    /// The background and the blending.
    pub style: Style,
    /// Give an animation that would be small in the rig's box one of its own.
    pub frames_closely: bool,
    /// Change the background if the art does not show against it.
    pub chooses_background: bool,
    /// Each pixel is the mean of this many samples a side.
    pub supersample: u32,
    /// The first and last frame to write. Animations that end before the first are left out.
    pub range: Option<[usize; 2]>,
    /// Of the numbered frames, only every so many are written. Sheets and exports hold them all.
    pub stride: usize,
    /// The contact sheets; `None` for none.
    pub sheet: Option<SheetStyle>,
    /// What physics does before frame 0.
    pub warm_up: Option<WarmUp>,
    /// The files to make beside the frames.
    pub formats: Formats,
}

impl Default for Job {
    fn default() -> Self {
        Self {
            plan: Plan::default(),
            style: Style::default(),
            frames_closely: false,
            chooses_background: false,
            supersample: 1,
            range: None,
            stride: 1,
            sheet: Some(SheetStyle::default()),
            warm_up: None,
            formats: Formats::default(),
        }
    }
}

/// A [`Job`] that has been framed for one rig.
#[derive(Debug)]
pub struct Prepared<'a> {
    job: &'a Job,
    opened: Opened,
    takes: Vec<Take>,
    style: Style,
    keep: Keep,
    /// What framing it showed to be doubtful. These do not name the rig.
    pub warnings: Vec<String>,
}

/// What a [`Job`] wrote for one rig.
#[derive(Clone, Debug, PartialEq)]
pub struct Written {
    /// The frame set's description.
    pub sidecar: Sidecar,
    /// The path of each export from the frame set's folder, with `/` between its parts.
    pub exports: Vec<String>,
}

/// The frames of one animation from one view, in memory.
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub struct Film {
    /// The name of the folder that `render` would write them to.
    pub name: String,
    /// How many frames there are.
    pub frames: usize,
    /// Rows in each.
    pub height: usize,
    /// Pixels in a row.
    pub width: usize,
    /// RGBA bytes as the PNG files would hold them, not premultiplied: frame after frame, by rows from the top.
    pub pixels: Vec<u8>,
}

/// The most bytes of frames that are drawn into memory. More is surely a mistake, and would end the caller's process.
const MOST_FILM_BYTES: u64 = 4 << 30;
/// Frames that are drawn before they are copied into a film.
const FILM_STEP: usize = 64;

impl Job {
    /// Frames a rig. `opened` is `candidate` as `options` open it.
    pub fn prepare(
        &self,
        candidate: &Candidate,
        options: &Options,
        mut opened: Opened,
    ) -> Result<Prepared<'_>, ExportError> {
        self.formats.allow(self.plan.fps)?;
        let warmed = self.warm_up.map_or(Ok(false), |warm_up| {
            warm_up.apply(candidate, options, &mut opened)
        })?;
        let mut is_blank = self.plan.viewport.is_none();
        let fit = |bounds: &Bounds, animation| {
            is_blank &= bounds.is_blank();
            bounds.close(
                Option::filter(animation, |_| self.frames_closely),
                self.plan.longest,
            )
        };
        let mut takes = self
            .plan
            .fitted_takes(&opened.whole, fit)
            .map_err(|error| ExportError::about(&opened, error))?;
        // One that is blank for want of a skin is refused, with the skins to choose from.
        let may_be_blank =
            is_blank && (options.skin.is_some() || candidate.whole_skins().is_empty());
        let longest = takes.iter().map(|take| take.sampled).max().unwrap_or(1);
        let [first, _] = self.range.unwrap_or_default();
        takes.retain(|take| take.sampled > first);
        if takes.is_empty() {
            let problem = format!(
                "the range starts at frame {first}, but the last frame is {}",
                longest - 1
            );
            return Err(ExportError::about(
                &opened,
                RenderError::BadRequest(problem),
            ));
        }
        let names = |hidden: bool| {
            let parts = opened.shot.scene().parts.iter().enumerate();
            parts
                .filter(|(index, _)| opened.hidden.contains(index) == hidden)
                .map(|(_, part)| part.name.clone())
                .collect()
        };
        let keep = Keep {
            stride: self.stride,
            range: self.range,
            sheet: self.sheet,
            skin: options.skin.clone(),
            slots: (!options.slots.is_empty()).then(|| names(false)),
            hidden: (!options.hide.is_empty()).then(|| names(true)),
            warm_up: self
                .warm_up
                .filter(|_| warmed)
                .map(|warm_up| warm_up.to_string()),
            may_be_blank,
            ..Keep::default()
        };
        let played = Vec::from_iter(takes.iter().map(|take| (take.animation, take.fps)));
        let mut warnings = non_finite_warnings(&opened.shot, &played);
        let is_known = opened
            .warnings
            .iter()
            .any(|warning| warning.code == "nothing-visible");
        if may_be_blank && !is_known {
            warnings.push("nothing is visible: its images are transparent, or never shown".into());
        }
        let style = self.style_for(&opened, &takes)?;
        Ok(Prepared {
            job: self,
            opened,
            takes,
            style,
            keep,
            warnings,
        })
    }

    fn style_for(&self, opened: &Opened, takes: &[Take]) -> Result<Style, ExportError> {
        if !self.chooses_background {
            return Ok(self.style);
        }
        let takes = Vec::from_iter(takes.iter().map(|take| (&opened.shot, take)));
        let background = contrasting_background(&takes, self.style)
            .map_err(|error| ExportError::about(opened, error))?;
        Ok(Style {
            background,
            ..self.style
        })
    }
}

impl Prepared<'_> {
    /// About how many pixels it draws, for choosing a back end.
    pub fn pixels(&self) -> u64 {
        let frames = self
            .takes
            .iter()
            .map(|take| (take.sampled * take.camera.viewport.rect().area()) as u64);
        frames
            .sum::<u64>()
            .saturating_mul(u64::from(self.job.supersample).pow(2))
    }

    /// Draws the frames of the range into memory, and makes no file.
    pub fn films(&self, backend: &dyn Backend) -> Result<Vec<Film>, ExportError> {
        let bytes = |take: &Take| {
            4 * take.camera.viewport.rect().area() as u64 * self.range_of(take).len() as u64
        };
        let total: u64 = self.takes.iter().map(bytes).sum();
        if total > MOST_FILM_BYTES {
            let problem = format!(
                "the frames would take {} MiB of memory, and the limit is {}; draw fewer or smaller ones",
                total >> 20,
                MOST_FILM_BYTES >> 20
            );
            return Err(RenderError::BadRequest(problem).into());
        }
        let renderer = self.renderer(backend);
        let films = self.takes.iter().map(|take| self.film(&renderer, take));
        let films: Result<_, _> = films.collect();
        films.map_err(|error| ExportError::about(&self.opened, error))
    }

    fn film(&self, renderer: &Renderer<'_>, take: &Take) -> Result<Film, RenderError> {
        let rect = take.camera.viewport.rect();
        let indices = self.range_of(take);
        let mut poses = Poses::new(renderer.shot, take.animation, take.fps, 0.0)?;
        let mut pixels = Vec::with_capacity(4 * rect.area() * indices.len());
        for some in indices.chunks(FILM_STEP) {
            let images =
                renderer.draw_poses(&mut poses, &take.camera, some, |_, image| Ok(image))?;
            for image in images {
                pixels.extend_from_slice(&image.to_straight());
            }
        }
        Ok(Film {
            name: take.dir.clone(),
            frames: indices.len(),
            height: rect.height(),
            width: rect.width(),
            pixels,
        })
    }

    /// The frames of a take that were asked for.
    fn range_of(&self, take: &Take) -> Vec<usize> {
        let [first, last] = self.job.range.unwrap_or([0, usize::MAX]);
        (first..=last.min(take.sampled - 1)).collect()
    }

    fn renderer<'a>(&'a self, backend: &'a dyn Backend) -> Renderer<'a> {
        let mut renderer = Renderer::new(backend, &self.opened.shot, self.style);
        renderer.supersample = self.job.supersample;
        renderer
    }

    /// Writes everything into a folder, replacing what an earlier run wrote there and nothing else.
    pub fn write(&self, backend: &dyn Backend, folder: &Path) -> Result<Written, ExportError> {
        let renderer = self.renderer(backend);
        let output = OutputFolder::begin(folder, "frames")?;
        let written = self
            .stage(&renderer, &output)
            .map_err(|error| ExportError::about(&self.opened, error))?;
        output.commit(SIDECAR_NAME)?;
        Ok(written)
    }

    fn stage(
        &self,
        renderer: &Renderer<'_>,
        output: &OutputFolder,
    ) -> Result<Written, RenderError> {
        let sidecar = stage_frame_set(renderer, &self.takes, &self.keep, &|name, content| {
            Ok(output.copy(name, content)?)
        })?;
        let was_looped =
            self.keep.warm_up.is_some() && matches!(self.job.warm_up, Some(WarmUp::Loops(_)));
        let comes_round = was_looped && self.job.range.is_none();
        let export = |take: &Take| {
            let run = FrameRun {
                renderer,
                take,
                frames: self.range_of(take),
                comes_round,
            };
            let mut paths = Vec::new();
            self.job.formats.write(&run, &mut |name, bytes| {
                let path = format!("{}/{name}", take.dir);
                output.write(&path, bytes)?;
                paths.push(path);
                Ok(())
            })?;
            Ok(paths)
        };
        let exports: Vec<Result<Vec<String>, RenderError>> =
            self.takes.par_iter().map(export).collect();
        Ok(Written {
            sidecar,
            exports: exports.into_iter().collect::<Result<Vec<_>, _>>()?.concat(),
        })
    }
}
