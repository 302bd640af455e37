//! Measuring a rig against reference frames.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rigfarm_check::{
    Blending, CandidateFiles, CheckError, Lengths, References, Report, Scope, TextureFrom,
    Thresholds,
};
use rigfarm_farm::ladder::open_references;
use rigfarm_farm::{check_page, dress_for};
use rigfarm_open::{Candidate, Opened, Options as Look, Role};
use rigfarm_render::frames::non_finite_warnings;
use rigfarm_render::{Backend, Cpu, RenderError};
use rigfarm_shot::Shot;

use crate::bounds;
use crate::error::Error;
use crate::machine::{Machine, Session};
use crate::rig::Rig;

/// How a rig is held against frames.
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// How a Spine rig is dressed and played.
    pub look: Look,
    /// The limits of the verdict; `None` for figures and findings alone.
    pub gate: Option<Thresholds>,
    /// Play this animation against every set.
    pub play_as: Option<String>,
    /// The rate of frames that have no `frames.json`, in place of what their names, delays or number say.
    pub fps: Option<f64>,
    /// Measure in this world box, `[x, y, width, height]`, and fit none.
    pub viewport: Option<[f64; 4]>,
    /// Whether sets may be framed apart.
    pub framing: Scope,
    /// How blend modes are drawn; `None` takes whichever way the frames were.
    pub blend: Option<Blending>,
    /// Also draw with this atlas's texels, to tell error in the art from error in the rig.
    pub texture_from: Option<PathBuf>,
    /// A folder for a page that plays the reference beside the rig, and for pictures of their difference and drift.
    pub pictures: Option<PathBuf>,
    /// Picture every frame, not only the worst of a long set.
    pub all_frames: bool,
    /// What it runs on.
    pub machine: Machine,
}

/// The findings, the figures and the verdict. It dereferences to the document that `check --json` writes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct CheckReport {
    /// That document.
    pub report: Report,
    /// What is probably a mistake in the rig's files.
    pub warnings: Vec<String>,
    shot: Shot,
    references: Arc<References>,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            gate: Some(Thresholds::default()),
            play_as: None,
            fps: None,
            viewport: None,
            framing: Scope::default(),
            blend: None,
            texture_from: None,
            pictures: None,
            all_frames: false,
            machine: Machine::default(),
        }
    }
}

impl CheckReport {
    /// Whether the verdict holds, or none was asked for.
    pub fn passed(&self) -> bool {
        self.report
            .gate
            .as_ref()
            .is_none_or(|verdict| verdict.passed)
    }

    /// Draws the page that plays the reference beside the rig, as one HTML file.
    pub fn page(&self) -> Result<String, Error> {
        Ok(check_page(
            &Cpu::default(),
            &self.shot,
            &self.references,
            &self.report,
        )?)
    }
}

impl Deref for CheckReport {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.report
    }
}

/// Compares a rig with `frames`: a frame set, a folder of numbered pictures, or an animated GIF, PNG or WebP.
pub fn check(
    rig: &Rig,
    frames: impl AsRef<Path>,
    options: &CheckOptions,
) -> Result<CheckReport, Error> {
    let frames = frames.as_ref();
    bounds::require("fps", options.fps, bounds::FPS)?;
    options.machine.run(|session| {
        let references = open_references(frames, options.fps)?;
        if let Some(out) = &options.pictures {
            refuse_overlap(out, &references.folder().root)?;
        }
        let checking = Checking::dress(rig, &references, options, session)?;
        let play_as = options.play_as.as_deref();
        let references = references.timed([checking.shot()], play_as, Lengths::UnderTest)?;
        let chosen = session.open_for_search()?;
        let report = checking.run(&*chosen.backend, Arc::new(references), frames)?;
        session.finish(&chosen);
        Ok(report)
    })
}

/// A rig that is dressed for its frames.
pub(crate) struct Checking<'a> {
    rig: &'a Rig,
    options: &'a CheckOptions,
    session: &'a Session<'a>,
    look: Look,
    is_skin_in_names: bool,
    opened: Opened,
    warnings: Vec<String>,
}

impl<'a> Checking<'a> {
    pub fn dress(
        rig: &'a Rig,
        references: &References,
        options: &'a CheckOptions,
        session: &'a Session<'a>,
    ) -> Result<Self, Error> {
        options.gate.iter().try_for_each(bounds::require_limits)?;
        let (look, is_skin_in_names) =
            dress_for(references, &rig.found, &rig.candidate, &options.look)?;
        let (opened, warnings) = rig.dress(&look, session)?;
        Ok(Self {
            rig,
            options,
            session,
            look,
            is_skin_in_names,
            opened,
            warnings,
        })
    }

    pub fn shot(&self) -> Shot {
        self.opened.shot.clone()
    }

    /// `references` have been timed, and were `named` so.
    pub fn run(
        self,
        backend: &dyn Backend,
        references: Arc<References>,
        named: &Path,
    ) -> Result<CheckReport, Error> {
        let Self {
            rig,
            options,
            look,
            opened,
            mut warnings,
            ..
        } = self;
        let retextured = options
            .texture_from
            .as_ref()
            .map(|atlas| retexture(rig, atlas, &look));
        let (texture_shot, texture_from) = retextured.transpose()?.unzip();
        let measuring = options.measuring(&look, texture_shot);
        let mut report = rigfarm_check::check(backend, &opened.shot, &references, &measuring)
            .map_err(|error| blame(error, &opened))?;
        if let Some(skin) = look.skin.filter(|_| self.is_skin_in_names) {
            report
                .notes
                .push(format!("the skin {skin:?} is taken from the frames' names"));
        }
        warnings.extend(rig.warn_of(&lost_parts(&opened.shot, &report), self.session));
        report.candidate = files_of(rig, &opened);
        report.frames_dir = named.display().to_string();
        report.texture_from = texture_from;
        report.gate = options
            .gate
            .as_ref()
            .map(|thresholds| rigfarm_check::judge(&report, thresholds));

        if let Some(out) = &options.pictures {
            let page = check_page(backend, &opened.shot, &references, &report)
                .map_err(|error| blame(error, &opened))?;
            rigfarm_check::write_pictures(
                backend,
                &opened.shot,
                &references,
                &report,
                options.all_frames,
                &page,
                out,
            )
            .map_err(|error| blame(error, &opened))?;
        }
        Ok(CheckReport {
            report,
            warnings,
            shot: opened.shot,
            references,
        })
    }
}

impl CheckOptions {
    fn measuring(&self, look: &Look, texture_from: Option<Shot>) -> rigfarm_check::Options {
        rigfarm_check::Options {
            play_as: self.play_as.clone(),
            skin: look.skin.clone(),
            viewport: self.viewport,
            scope: self.framing,
            blend: self.blend,
            texture_from,
            thresholds: self.gate.unwrap_or_default(),
        }
    }
}

/// Of the animations that were compared, those with frames that are not finite.
fn lost_parts(shot: &Shot, report: &Report) -> Vec<String> {
    let played = report.animations.iter().filter_map(|set| {
        let animation = shot.find_animation(set.candidate_animation.as_ref()?)?;
        Some((Some(animation), set.fps))
    });
    non_finite_warnings(shot, &Vec::from_iter(played))
}

fn retexture(rig: &Rig, atlas: &Path, look: &Look) -> Result<(Shot, TextureFrom), Error> {
    let Candidate::Spine(spine) = &rig.candidate else {
        return Err(Error::usage("--texture-from is for Spine candidates"));
    };
    let other = spine.retextured(atlas, look, &rig.pages)?;
    let record = TextureFrom {
        atlas: atlas.display().to_string(),
        scales: other.scales,
        candidate_scales: other.own_scales,
        unmatched: other.unmatched,
    };
    Ok((other.shot, record))
}

fn files_of(rig: &Rig, opened: &Opened) -> CandidateFiles {
    // The atlas of specs exists only in memory.
    let is_export = matches!(&rig.candidate, Candidate::Spine(spine) if spine.specs().is_none());
    let atlas = opened.files_as(Role::Atlas).next().filter(|_| is_export);
    CandidateFiles {
        skeleton: opened.path.display().to_string(),
        atlas: atlas.map(|file| file.path.display().to_string()),
    }
}

/// Pictures among the references would be taken for frames, or take their place.
fn refuse_overlap(out: &Path, frames: &Path) -> Result<(), Error> {
    match (out.canonicalize(), frames.canonicalize()) {
        (Ok(real_out), Ok(real_frames)) if real_frames.starts_with(&real_out) => {
            Err(Error::usage(format!(
                "--out {} is or holds the frames; choose another folder",
                out.display()
            )))
        }
        _ => Ok(()),
    }
}

/// Names the candidate in an error that is its fault.
fn blame(error: CheckError, opened: &Opened) -> Error {
    match error {
        CheckError::CandidateBlank if !opened.skins.is_empty() => {
            let message = format!("{error}; choose a --skin from {:?}", opened.skins);
            Error::new(error.fault(), error.code(), message).in_file(&opened.path)
        }
        CheckError::CandidateBlank
        | CheckError::AnimationMissing { .. }
        | CheckError::Render(RenderError::InFrame { .. }) => {
            Error::from(error).in_file(&opened.path)
        }
        _ => error.into(),
    }
}
