//! Fitting a rig, or loose images, to reference frames.

use std::fmt::Write;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use rigfarm_check::{CheckError, Glimpse, Lengths, References, Thresholds, Verdict, glimpse};
use rigfarm_farm::dress_for;
use rigfarm_farm::ladder::open_references;
use rigfarm_farm::{PAGE_FILE, PIXELS_OF_ONE_RIG, fit_page};
use rigfarm_files::{OutputFolder, printable, resolve};
use rigfarm_fit::{AnimationFit, Edits, Fitted, Job, Wardrobe};
use rigfarm_open::{Art, Candidate, Options as Look, atlas_text, rig_stem};
use rigfarm_render::Backend;
use rigfarm_rig::{BuildError, Revised, Revision, lost_in_translation, revise};
use rigfarm_spine::Format;
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::{Error, Fault};
use crate::machine::{Machine, Session};
use crate::rig::Rig;

const RESPELT: &str =
    "the changes could not be made in the specs as they were written, so they are written afresh";
const BINARY_FILE: &str = "skeleton.skel";
const REPORT_FILE: &str = "fit.json";
const REPORT_TAG: &str = "rigfarm-fit/1";
/// Unexplained frames that the text lists for one animation.
const LISTED_FRAMES: usize = 12;

/// What a fit may change, and how it runs.
#[derive(Clone, Debug)]
pub struct FitOptions {
    /// The skin and the art. A playlist and hidden slots are refused.
    pub look: Look,
    /// The animations to fit; all that have frames if it is empty.
    pub animations: Vec<String>,
    /// The bones that may change, with their slots; all if it is empty.
    pub bones: Vec<String>,
    /// The kinds of change. `None` is all, but without the setup pose if `animations` names some: the others share it.
    pub edits: Option<Edits>,
    /// How far dropping a key may move a vertex that plainly shows, in px.
    pub tolerance: f64,
    /// The rate of frames that have no `frames.json`, in place of what their names, delays or number say.
    pub fps: Option<f64>,
    /// The limits of the verdict on the result.
    pub gate: Thresholds,
    /// Set this from another thread to stop searching. What has been found is still keyed and written.
    pub interrupt: Arc<AtomicBool>,
    /// What it runs on.
    pub machine: Machine,
}

/// How well a fit draws the frames: the document `fit.json`.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
#[non_exhaustive]
pub struct FitReport {
    /// `rigfarm-fit/1`.
    pub spec: &'static str,
    /// Whether the result differs from the input. It does not if nothing better was found.
    pub changed: bool,
    /// Whether the search was cut short.
    pub interrupted: bool,
    /// Each set of frames, before and after.
    pub animations: Vec<AnimationFit>,
    /// Loose images that no frame shows. They are not in the rig.
    pub unseen_images: Vec<String>,
    /// What else there is to know.
    pub notes: Vec<String>,
    /// The verdict of `check --gate` on the result.
    pub gate: Verdict,
}

impl Default for FitOptions {
    fn default() -> Self {
        Self {
            look: Look::default(),
            animations: Vec::new(),
            bones: Vec::new(),
            edits: None,
            tolerance: rigfarm_fit::Options::default().tolerance,
            fps: None,
            gate: Thresholds::default(),
            interrupt: Arc::default(),
            machine: Machine::default(),
        }
    }
}

/// Corrects a Spine rig's setup pose and keys until it draws `frames`, and gives it the animations that it lacks. The
/// specs, the export, its pages and the report are written to the folder `out`.
pub fn fit(
    rig: &Rig,
    frames: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &FitOptions,
) -> Result<FitReport, Error> {
    let Candidate::Spine(spine) = &rig.candidate else {
        return Err(Error::usage(
            "fit is for 2D rigs, not glTF models; `check` says which joints and keys to change",
        )
        .in_file(rig.path()));
    };
    let frames = frames.as_ref();
    let out = out.as_ref();
    options.machine.run(|session| {
        let references = open_references(frames, options.fps)?;
        let (look, _) = dress_for(&references, &rig.found, &rig.candidate, &options.look)?;
        references.admit_skin(look.skin.as_deref())?;
        let (opened, _) = rig.dress(&look, session)?;
        let references = references.timed([opened.shot.clone()], None, Lengths::UnderTest)?;
        let art = spine.whole_art(&look)?;
        spine.admit_pages(&art)?;
        let art = spine.with_alpha_stated(&art, &look)?;
        let look = Look {
            atlases: Vec::new(),
            ..look
        };
        let wardrobe = Wardrobe::new(spine.path(), art.clone(), look.clone());
        let input = resolve(spine.path());
        let run = Run {
            options,
            session,
            references,
            look,
            out,
        };
        run.finish(input.parent().unwrap_or(&input), |job| {
            let unchanged = Revision {
                skeleton: spine.data(),
                name: &rig_stem(spine.path()),
                specs: spine.specs().map(|(inputs, _)| (inputs, &**spine.data())),
                images: None,
                atlas: &atlas_text(&art.atlas),
                pages: &art.folder,
                out,
            };
            if unchanged.specs.is_none() {
                // An export that specs cannot hold is refused before the search, and not after it.
                revise(&unchanged).map_err(|error| unfit_for_specs(error).in_file(spine.path()))?;
            }
            let loss = lost_in_translation(spine.data())?;
            let original = loss.as_ref().map(|_| &opened.shot);
            let fitted = rigfarm_fit::mend(job, &wardrobe, spine.data(), original)?;
            let revised = revise(&Revision {
                skeleton: &fitted.data,
                ..unchanged
            })?;
            let translated = loss.map(|loss| match fitted.is_original {
                true => format!("the export keeps its version and gets no specs, since they would differ in {loss}"),
                false => format!("the fit starts from a translation that differs, in {loss}"),
            });
            let respelt = revised.is_respelt.then(|| RESPELT.into());
            Ok(Outcome {
                changed: !fitted.is_original && (original.is_some() || fitted.data != **spine.data()),
                original: fitted.is_original.then(|| spine.bytes().to_vec()),
                fitted,
                revised,
                notes: translated.into_iter().chain(respelt).collect(),
            })
        })
    })
}

/// The specs were never written, so a problem is named without its place in them.
fn unfit_for_specs(error: BuildError) -> Error {
    let BuildError::Spec(problems) = &error else {
        return error.into();
    };
    let lines = problems
        .iter()
        .map(|one| format!("\n  {}: {}", one.object, one.message));
    let message = format!(
        "fit writes specs, and they cannot hold this export:{}",
        String::from_iter(lines)
    );
    Error::new(Fault::Content, error.code(), message)
}

/// Makes a rig, with its animations, from the loose images in and below the folder `images`. It writes what [`fit`] does.
pub fn fit_images(
    images: impl AsRef<Path>,
    frames: impl AsRef<Path>,
    out: impl AsRef<Path>,
    options: &FitOptions,
) -> Result<FitReport, Error> {
    let images = images.as_ref();
    let frames = frames.as_ref();
    let out = out.as_ref();
    let Look {
        skin, atlases, pma, ..
    } = &options.look;
    if pma.is_some() || skin.is_some() || !atlases.is_empty() || options.edits.is_some() {
        return Err(Error::usage(
            "--pma, --skin, --atlas and --only are for a rig that exists; loose images make all of one",
        ));
    }
    options.machine.run(|session| {
        let references =
            open_references(frames, options.fps)?.timed([], None, Lengths::UnderTest)?;
        let look = Look {
            atlases: vec![images.to_owned()],
            ..options.look.clone()
        };
        let wardrobe = Wardrobe::new(images, Art::default(), look.clone());
        let options = &FitOptions {
            edits: Some(Edits::ALL),
            ..options.clone()
        };
        let run = Run {
            options,
            session,
            look: Look {
                skin: references.recorded_skin().map(Into::into),
                ..options.look.clone()
            },
            references,
            out,
        };
        run.finish(&resolve(images), |job| {
            let fitted = rigfarm_fit::assemble(job, &wardrobe, images)?;
            let art = wardrobe.rig(&fitted.data)?.whole_art(&look)?;
            let revised = revise(&Revision {
                skeleton: &fitted.data,
                name: "figure",
                specs: None,
                images: Some(images),
                atlas: &atlas_text(&art.atlas),
                pages: &art.folder,
                out,
            })?;
            Ok(Outcome {
                changed: true,
                original: None,
                fitted,
                revised,
                notes: Vec::new(),
            })
        })
    })
}

/// What a fit gives, before it is judged.
struct Outcome {
    changed: bool,
    /// The input's file, if that is the result.
    original: Option<Vec<u8>>,
    fitted: Fitted,
    revised: Revised,
    notes: Vec<String>,
}

/// What both kinds of fit share.
struct Run<'a> {
    options: &'a FitOptions,
    session: &'a Session<'a>,
    references: References,
    look: Look,
    out: &'a Path,
}

impl Run<'_> {
    /// Runs a fit, judges the result, and writes it. `input` is the folder of what it starts from.
    fn finish(
        &self,
        input: &Path,
        fit: impl FnOnce(Job<'_>) -> Result<Outcome, Error>,
    ) -> Result<FitReport, Error> {
        let Self {
            options,
            session,
            references,
            ..
        } = self;
        self.refuse_misuse(input)?;
        let folder = OutputFolder::begin(self.out, "fit")?;
        let chosen = session.open_for_search()?;
        let usual = Edits {
            setup: options.animations.is_empty(),
            ..Edits::ALL
        };
        let limits = rigfarm_fit::Options {
            animations: options.animations.clone(),
            bones: options.bones.clone(),
            edits: options.edits.unwrap_or(usual),
            tolerance: options.tolerance,
        };
        let backend = &*chosen.backend;
        let Outcome {
            changed,
            original,
            fitted,
            revised,
            notes,
        } = fit(Job {
            backend,
            references,
            options: &limits,
            progress: *session,
            interrupt: &options.interrupt,
        })?;
        let (gate, sets) = self.judge(backend, &fitted)?;
        let report = FitReport {
            spec: REPORT_TAG,
            changed,
            interrupted: options.interrupt.load(Ordering::Relaxed),
            gate,
            animations: fitted.animations,
            unseen_images: fitted.unseen,
            notes,
        };
        let export = match (&original, fitted.data.format) {
            (Some(_), Format::Binary) => BINARY_FILE,
            _ => rigfarm_rig::SKELETON_FILE,
        };
        let folder = match original {
            Some(bytes) => {
                let folder = revised.write_art(folder)?;
                folder.write(export, &bytes)?;
                folder
            }
            None => revised.write(folder)?,
        };
        let json = serde_json::to_string_pretty(&report).unwrap_or_default() + "\n";
        folder.write(REPORT_FILE, json.as_bytes())?;
        let page = fit_page(export, &report.gate, report.notes.clone(), sets);
        folder.write(PAGE_FILE, page.as_bytes())?;
        folder.commit(REPORT_FILE)?;
        session.finish(&chosen);
        Ok(report)
    }

    fn refuse_misuse(&self, input: &Path) -> Result<(), Error> {
        let Look {
            slots,
            hide,
            playlist,
            ..
        } = &self.look;
        if !slots.is_empty() || !hide.is_empty() || *playlist != Default::default() {
            return Err(Error::usage(
                "fit draws whole animations, one at a time; it takes no --slot, --hide, --play or --overlay",
            ));
        }
        if !(self.options.tolerance > 0.0 && self.options.tolerance.is_finite()) {
            return Err(Error::usage("the tolerance must be over 0 px"));
        }
        let out = resolve(self.out);
        if out == input || resolve(&self.references.folder().root).starts_with(&out) {
            return Err(Error::usage(format!(
                "--out {} holds the input or the frames, which fit never changes; choose another folder",
                self.out.display()
            )));
        }
        Ok(())
    }

    /// The verdict on the sets that were fitted, and their pictures.
    fn judge(
        &self,
        backend: &dyn Backend,
        fitted: &Fitted,
    ) -> Result<(Verdict, Vec<Glimpse>), Error> {
        let thresholds = self.options.gate;
        let measuring = rigfarm_check::Options {
            skin: self.look.skin.clone(),
            thresholds,
            ..Default::default()
        };
        let references = self.references.only(&fitted.sets);
        let report = rigfarm_check::check(backend, &fitted.shot, &references, &measuring)?;
        let verdict = rigfarm_check::judge(&report, &thresholds);
        let sets = glimpse(
            backend,
            &fitted.shot,
            &references,
            &measuring,
            true,
            PIXELS_OF_ONE_RIG,
        );
        // A rig that draws nothing has a verdict, and no picture.
        let sets = match sets {
            Err(CheckError::CandidateBlank) => Vec::new(),
            sets => sets?,
        };
        Ok((verdict, sets))
    }
}

impl FitReport {
    /// Whether the result meets the gate.
    pub fn passed(&self) -> bool {
        self.gate.passed
    }

    /// The report as a person reads it.
    pub fn text(&self) -> String {
        let mut text = String::new();
        let name = |fit: &AnimationFit| {
            printable(fit.animation.as_deref().unwrap_or("(setup pose)")).to_string()
        };
        let width = self
            .animations
            .iter()
            .map(|fit| name(fit).chars().count())
            .fold("animation".len(), usize::max);
        _ = writeln!(
            text,
            "{:width$}  frames  explained  MAE before   after  keys before  after",
            "animation"
        );
        for fit in &self.animations {
            let AnimationFit {
                mae_before,
                mae_after,
                keys_before,
                keys_after,
                frames,
                ..
            } = fit;
            let explained = frames.iter().filter(|frame| frame.explained).count();
            _ = writeln!(
                text,
                "{:width$}  {:6}  {explained:9}  {mae_before:10.2}  {mae_after:6.2}  {keys_before:11}  {keys_after:5}",
                name(fit),
                frames.len()
            );
        }
        for fit in &self.animations {
            _ = write!(text, "{}", unexplained(&name(fit), fit));
        }
        if !self.unseen_images.is_empty() {
            _ = writeln!(
                text,
                "never seen, so not in the rig: {}",
                printable(&self.unseen_images.join(", "))
            );
        }
        let unchanged =
            (!self.changed).then_some("nothing better was found, so the rig is unchanged");
        let interrupted = self
            .interrupted
            .then_some("interrupted: this is the best so far");
        for note in self
            .notes
            .iter()
            .map(String::as_str)
            .chain(unchanged)
            .chain(interrupted)
        {
            _ = writeln!(text, "note: {note}");
        }
        format!("{text}\n{}", self.gate)
    }
}

/// A line for the frames of an animation that are not explained, if there are any.
fn unexplained(name: &str, fit: &AnimationFit) -> String {
    let frames = Vec::from_iter(fit.frames.iter().filter(|frame| !frame.explained));
    if frames.is_empty() {
        return String::new();
    }
    let mut numbers = Vec::from_iter(
        frames
            .iter()
            .take(LISTED_FRAMES)
            .map(|frame| frame.index.to_string()),
    );
    numbers.extend(
        (frames.len() > LISTED_FRAMES)
            .then(|| format!("and {} more", frames.len() - LISTED_FRAMES)),
    );
    let slots = std::collections::BTreeSet::from_iter(
        frames
            .iter()
            .flat_map(|frame| &frame.wrong_slots)
            .map(String::as_str),
    );
    let slots = Vec::from_iter(slots).join(", ");
    let wrong = if slots.is_empty() {
        slots
    } else {
        format!("; wrong there: {}", printable(&slots))
    };
    format!(
        "not explained in {name}: frames {}{wrong}\n",
        numbers.join(", ")
    )
}
