//! Drawing every frame of a rig, or of all the rigs in a project.

use std::path::{Path, PathBuf};

use rigfarm_check::Blending;
use rigfarm_export::{
    Film, FolderJob, Formats, INDEX_NAME, Job, Prepared, Rendered, WarmUp, Written,
};
use rigfarm_farm::Progress;
use rigfarm_open::{Candidate, Options as Look, PassedOver, Settings};
use rigfarm_render::frames::{Plan, SIDECAR_NAME, SheetStyle, Sidecar};
use rigfarm_render::{Backend, RenderError, Rgba, Style, View};

use crate::bounds;
use crate::error::Error;
use crate::machine::{Machine, Session};
use crate::project::Project;
use crate::rig::Rig;

/// A guess at the frames of one rig, for choosing a back end before a project's rigs are read.
const USUAL_FRAMES: u64 = 200;

/// What to draw, and which files to make of it. What is `None` or empty is taken from the settings, or else is usual.
#[derive(Clone, Debug)]
pub struct RenderOptions {
    /// How the rig is dressed and played.
    pub look: Look,
    /// The only animations to draw; all of them if there is none.
    pub animations: Vec<String>,
    /// Frames a second; usually 12.
    pub fps: Option<f64>,
    /// Pixels on the frame's longer side; usually 256.
    pub size: Option<u32>,
    /// The part of the world to show.
    pub viewport: Viewport,
    /// Where a 3D model is seen from; usually the front, or in a project three-quarter.
    pub views: Vec<View>,
    /// The first and last frame to write.
    pub range: Option<[usize; 2]>,
    /// Of the numbered frames, only every so many are written. Sheets and exports hold them all.
    pub stride: usize,
    /// A premultiplied colour; usually a light grey, or in a project the grey that each rig shows against.
    pub background: Option<Rgba>,
    /// Each pixel is the mean of this many samples a side.
    pub supersample: u32,
    /// What physics does before frame 0.
    pub warm_up: Option<WarmUp>,
    /// How blend modes are drawn.
    pub blend: Blending,
    /// The contact sheets; `None` for none.
    pub sheet: Option<SheetStyle>,
    /// The files to make beside the frames.
    pub formats: Formats,
    /// What it runs on.
    pub machine: Machine,
}

/// The part of the world that frames show.
#[derive(Clone, Debug, Default, PartialEq)]
pub enum Viewport {
    /// The box that holds every pose.
    #[default]
    Fitted,
    /// `[x, y, width, height]` in world units.
    World([f64; 4]),
    /// The box and the frame size of this frame set.
    Of(PathBuf),
}

/// What was drawn of one rig.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderReport {
    /// The content of its `frames.json`.
    pub frames: Sidecar,
    /// The exports, and last `frames.json`.
    pub written: Vec<PathBuf>,
    /// What is probably a mistake.
    pub warnings: Vec<String>,
}

/// What was drawn of a project.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ProjectRenderReport {
    /// In order of path. A rig that has none of the animations asked for is among `passed_over`.
    pub rigs: Vec<RenderedRig>,
    /// What looked like a rig or an atlas, and was not drawn.
    pub passed_over: Vec<PassedOver>,
    /// The page that shows every sheet.
    pub index: PathBuf,
}

/// One rig of a project.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct RenderedRig {
    /// Its path from the project's folder.
    pub name: String,
    /// The folder of its frames.
    pub out: PathBuf,
    /// What was drawn, or why nothing was.
    pub result: Result<RenderReport, Error>,
}

impl Default for RenderOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            animations: Vec::new(),
            fps: None,
            size: None,
            viewport: Viewport::Fitted,
            views: Vec::new(),
            range: None,
            stride: 1,
            background: None,
            supersample: 1,
            warm_up: None,
            blend: Blending::Spine,
            sheet: Some(SheetStyle::default()),
            formats: Formats::default(),
            machine: Machine::default(),
        }
    }
}

/// Draws a rig's frames and contact sheets into `out`. Only what an earlier render wrote there is replaced.
pub fn render(
    rig: &Rig,
    out: impl AsRef<Path>,
    options: &RenderOptions,
) -> Result<RenderReport, Error> {
    let out = out.as_ref();
    let (written, warnings) = options.on_rig(rig, |prepared, backend, session| {
        let written = prepared.write(backend, out)?;
        if options.warm_up.is_some() && written.sidecar.warm_up.is_none() {
            session.note("the rig has no physics, so --warm-up changes nothing");
        }
        Ok(written)
    })?;
    Ok(RenderReport::new(written, out, warnings))
}

/// Draws the frames that [`render`] would write, into memory: a film for each animation and view, 4 GiB at most. The
/// options `stride`, `sheet` and `formats` are for files, and do nothing here.
pub fn draw(rig: &Rig, options: &RenderOptions) -> Result<Vec<Film>, Error> {
    let (films, _) = options.on_rig(rig, |prepared, backend, _| Ok(prepared.films(backend)?))?;
    Ok(films)
}

/// Draws every rig of a project, each into a folder under `out`, and writes an index page. A rig that is refused stops
/// no other.
pub fn render_project(
    project: &Project,
    out: impl AsRef<Path>,
    options: &RenderOptions,
) -> Result<ProjectRenderReport, Error> {
    let out = out.as_ref();
    options.require_bounds()?;
    options.machine.run(|session| {
        let found = project.search(Some(out))?;
        if found.rigs.is_empty() {
            return Err(project.nothing_in(&found));
        }
        let usual = options.job(&found.settings()?.for_rig(""))?;
        let side = u64::from(usual.plan.longest) * u64::from(options.supersample);
        let chosen = session.open(
            (found.rigs.len() as u64 * USUAL_FRAMES).saturating_mul(side.saturating_pow(2)),
        )?;
        let passed_over = found.passed_over(&options.look);
        let mut report = ProjectRenderReport {
            rigs: Vec::new(),
            passed_over: passed_over.clone(),
            index: out.join(INDEX_NAME),
        };
        let job = FolderJob {
            project: &found,
            passed_over: &passed_over,
            options: &options.look,
            job_for: &|settings| Ok(options.index_job(settings)?),
        };
        session.begin("rigs", found.rigs.len());
        job.write(&*chosen.backend, out, &mut |rendered| {
            rendered
                .warnings
                .iter()
                .for_each(|warning| session.warn(&format!("{}: {warning}", rendered.name)));
            report.add(rendered, out);
            session.step();
        })?;
        session.finish(&chosen);
        Ok(report)
    })
}

impl RenderOptions {
    /// Frames a rig and has `work` draw it. Also gives the warnings.
    fn on_rig<T: Send>(
        &self,
        rig: &Rig,
        work: impl FnOnce(&Prepared<'_>, &dyn Backend, &Session<'_>) -> Result<T, Error> + Send,
    ) -> Result<(T, Vec<String>), Error> {
        self.require_bounds()?;
        self.machine.run(|session| {
            let look = rig.complete(&self.look)?;
            let (opened, mut warnings) = rig.dress(&look, session)?;
            let mut job = self.job(&rig.found.settings()?)?;
            if matches!(rig.candidate, Candidate::Spine(_)) {
                // The settings' views are for a project's 3D models.
                job.plan.views.clone_from(&self.views);
            }
            let prepared = job.prepare(&rig.candidate, &look, opened)?;
            warnings.extend(rig.warn_of(&prepared.warnings, session));
            let chosen = session.open(prepared.pixels())?;
            let drawn = work(&prepared, &*chosen.backend, session)?;
            session.finish(&chosen);
            Ok((drawn, warnings))
        })
    }

    fn require_bounds(&self) -> Result<(), Error> {
        let sides = 1.0..=f64::from(rigfarm_render::MAX_FRAME_SIDE);
        bounds::require("size", self.size.map(f64::from), sides)?;
        bounds::require("fps", self.fps, bounds::FPS)?;
        let supersample = Some(self.supersample.into());
        bounds::require("supersample", supersample, bounds::SUPERSAMPLE)
    }

    /// The job for one rig of a project, whose sheets are there to be looked at.
    fn index_job(&self, settings: &Settings) -> Result<Job, RenderError> {
        let mut job = self.job(settings)?;
        if self.views.is_empty() && settings.views.is_empty() {
            job.plan.views = vec![View::THREE_QUARTER];
        }
        Ok(Job {
            frames_closely: true,
            chooses_background: self.background.or(settings.background).is_none(),
            ..job
        })
    }

    fn job(&self, settings: &Settings) -> Result<Job, RenderError> {
        let longest = self.size.unwrap_or(settings.sizes[0]);
        let viewport = match &self.viewport {
            Viewport::Fitted => None,
            Viewport::World(world) => Some(rigfarm_render::Viewport::of_box(*world, longest)?),
            Viewport::Of(path) if path.is_dir() => {
                Some(Sidecar::read(&path.join(SIDECAR_NAME))?.viewport)
            }
            Viewport::Of(path) => Some(Sidecar::read(path)?.viewport),
        };
        let views = match (&self.views[..], &settings.views[..]) {
            ([], [View::FRONT]) => Vec::new(),
            ([], views) | (views, _) => views.to_vec(),
        };
        let usual = Style::default();
        Ok(Job {
            plan: Plan {
                animations: self.animations.clone(),
                fps: self.fps.unwrap_or(settings.rates[0]),
                longest,
                viewport,
                views,
            },
            style: Style {
                background: self
                    .background
                    .or(settings.background)
                    .unwrap_or(usual.background),
                normal_blend: self.blend == Blending::Normal,
                ..usual
            },
            frames_closely: false,
            chooses_background: false,
            supersample: self.supersample,
            range: self.range,
            stride: self.stride,
            sheet: self.sheet,
            warm_up: self.warm_up,
            formats: self.formats,
        })
    }
}

impl RenderReport {
    fn new(written: Written, out: &Path, warnings: Vec<String>) -> Self {
        let names = written
            .exports
            .iter()
            .map(String::as_str)
            .chain([SIDECAR_NAME]);
        Self {
            written: names.map(|name| out.join(name)).collect(),
            frames: written.sidecar,
            warnings,
        }
    }
}

impl ProjectRenderReport {
    /// Whether every rig was drawn.
    pub fn passed(&self) -> bool {
        self.rigs.iter().all(|rig| rig.result.is_ok())
    }

    fn add(&mut self, rendered: Rendered, out: &Path) {
        let Rendered {
            name,
            dir,
            warnings,
            result,
        } = rendered;
        let out = out.join(dir);
        let result = match result {
            Ok(Some(written)) => Ok(RenderReport::new(written, &out, warnings)),
            Ok(None) => {
                let reason = "it has none of the animations asked for".into();
                return self.passed_over.push(PassedOver { path: name, reason });
            }
            Err(error) => Err(error.into()),
        };
        self.rigs.push(RenderedRig { name, out, result });
    }
}
