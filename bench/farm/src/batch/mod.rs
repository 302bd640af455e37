//! Ranking any number of candidates against one set of reference frames.

mod candidates;
mod journal;
mod measure;
mod ranking;
mod report;
mod scorer;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rigfarm_check::{self as check, CheckError, Lengths, References};
use rigfarm_files::{Fence, Permissions, read_bytes};
use rigfarm_open::{Finder, FoundRig, Opened, Options, slashed};
use rigfarm_render::frames::FrameFolder;
use rigfarm_render::{Backend, Cpu, RenderError};

use self::candidates::Candidates;
use self::journal::Journal;
use self::measure::gist;
pub(crate) use self::ranking::Ranking;
use self::ranking::{Detail, Diagnosis, Figures, Row, is_glimpsed};
pub(crate) use self::report::Line;
pub use self::scorer::{Entrant, Scorer};
use crate::backends::{BackendPool, FEW_WAITING};
use crate::digest::{Digest, Fields, versioned};
use crate::error::{ErrorRow, FarmError, contained};
use crate::evidence::{EncodedReferences, Evidence};
use crate::ladder::open_references;
use crate::permit::{allow_asked, allow_named, forbid_folders, forbid_pictures};
use crate::progress::Progress;
use crate::shard::Shard;
use crate::shared_pages::SharedPages;
use crate::typed::{flag, path_word};
use crate::witness::witness;

/// Pixels of each side that go on the page, over all the best candidates: 1,000 frames at the usual size.
const PICTURED_PIXELS: usize = 1000 * 256 * 256;
/// The same for each candidate that is pictured without a check: 32 frames.
const GLIMPSED_PIXELS: usize = 32 * 256 * 256;

/// Rises when the same files would get other figures, so that none of the old are resumed or merged with them.
const FIGURES_VERSION: &str = "batch/2";

/// What to measure of every candidate.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Measures {
    /// The score and the mean error, in the reference's own viewport.
    #[default]
    Mae,
    /// The same, after fitting the framing.
    FittedMae,
    /// The full check.
    All,
}

impl Measures {
    /// How many candidates may be open while they wait for cards. Quick ones that share their pages cost little.
    fn room(self, pages: &SharedPages) -> usize {
        if self == Self::Mae && pages.are_shared() {
            usize::MAX
        } else {
            FEW_WAITING
        }
    }
}

/// What a batch is asked to do.
#[derive(Clone, Debug, Default)]
pub struct BatchRequest {
    /// Candidates, and folders to search for them.
    pub paths: Vec<PathBuf>,
    /// Folders that candidates may read, beside those of `paths` and of the atlas.
    pub allow: Vec<PathBuf>,
    /// The settings, in place of the nearest `rigfarm.toml`.
    pub settings: Option<PathBuf>,
    /// The reference frames.
    pub frames: PathBuf,
    /// Their rate, if they have no `frames.json`.
    pub fps: Option<f64>,
    /// What to measure of every candidate.
    pub measures: Measures,
    /// How many of the best get the full check, and pictures.
    pub top: usize,
    /// How candidates are dressed and played. The skin defaults to the one that the frames record.
    pub look: Options,
    /// Play this animation against every set.
    pub play_as: Option<String>,
}

/// A batch that has found its candidates.
pub struct Batch {
    request: BatchRequest,
    references: References,
    options: check::Options,
    /// What each candidate is read through.
    fence: Fence,
    /// Sorted by name.
    pub(crate) candidates: Vec<(String, FoundRig)>,
    /// What the search for them passed over.
    notes: Vec<String>,
    /// A hash of all that a candidate's figures depend on, apart from its own files and the measures.
    setting: Digest,
}

impl BatchRequest {
    /// The words of the command that checks one of its candidates, without the candidate.
    fn check_command(&self) -> Vec<String> {
        let Options { playlist, .. } = &self.look;
        let path = |name, path: &PathBuf| flag(name, Some(path_word(path, &name.to_uppercase())));
        let is_played = playlist.play.is_some() || !playlist.overlays.is_empty();
        let mut flags = vec![
            path("frames", &self.frames),
            self.settings.as_ref().and_then(|file| path("config", file)),
            flag("fps", self.fps),
            flag("as", self.play_as.as_ref()),
            flag("skin", self.look.skin.as_ref()),
            flag("scene", self.look.scene.as_ref()),
            flag("pma", self.look.pma),
            flag("play", playlist.play.as_ref()),
            flag("mix", is_played.then_some(playlist.mix)),
        ];
        flags.extend(self.look.atlases.iter().map(|atlas| path("atlas", atlas)));
        flags.extend(self.look.clips.iter().map(|clips| path("clips", clips)));
        for (name, lists) in [
            ("slot", &self.look.slots),
            ("hide", &self.look.hide),
            ("overlay", &playlist.overlays),
        ] {
            flags.extend(lists.iter().map(|list| flag(name, Some(list))));
        }
        let start = ["rigfarm", "check", "--gate", "--out=rigfarm-out/check"].map(str::to_owned);
        start
            .into_iter()
            .chain(flags.into_iter().flatten())
            .collect()
    }

    /// Finds the candidates and lists the reference frames. `out` is not searched.
    pub fn prepare(mut self, out: &Path) -> Result<Batch, FarmError> {
        let references = open_references(&self.frames, self.fps)?.kept();
        let options = self.settle_skin(&references)?;
        let Options {
            skin,
            slots,
            hide,
            playlist,
            pma,
            scene,
            ..
        } = &self.look;
        let look = (
            skin,
            slots,
            hide,
            &playlist.play,
            playlist.mix,
            &playlist.overlays,
            pma,
            scene,
            &self.play_as,
        );
        let mut forbidden = Permissions::default();
        forbid_pictures(&mut forbidden, references.folder())?;
        let named = self.paths.iter().map(PathBuf::as_path);
        let fence = self.fence(forbidden, named, references.folder())?;
        let finder = Finder {
            settings: self.settings.clone(),
            avoided: vec![out.to_owned()],
            fence: fence.clone(),
            ..Finder::default()
        };
        let Candidates {
            named: candidates,
            notes,
        } = candidates::find(&self.paths, &finder, &self.look)?;
        let pages = SharedPages::default();
        let shots = candidates::sample(&candidates, |(_, rig)| {
            let (candidate, options) = candidates::read(rig, &self.look, &references)?;
            pages.open(&candidate, &options)
        });
        let references = references.timed(shots, self.play_as.as_deref(), Lengths::UnderTest)?;
        let setting = versioned(FIGURES_VERSION)
            .add(frames_digest(references.folder())?)
            .add_json(&look)
            .finish();
        references.verify()?;
        Ok(Batch {
            request: self,
            references,
            options,
            fence,
            candidates,
            notes,
            setting,
        })
    }

    /// Takes the skin that the frames record if none is named, and gives the options that candidates are measured with.
    fn settle_skin(&mut self, references: &References) -> Result<check::Options, FarmError> {
        let recorded = references.recorded_skin().map(Into::into);
        self.look.skin = self.look.skin.take().or(recorded);
        references.admit_skin(self.look.skin.as_deref())?;
        Ok(check::Options {
            play_as: self.play_as.clone(),
            skin: self.look.skin.clone(),
            ..Default::default()
        })
    }

    /// What the candidates that were `named` are read through. `permissions` forbids the pictures of `frames`.
    fn fence<'a>(
        &self,
        mut permissions: Permissions,
        named: impl IntoIterator<Item = &'a Path>,
        frames: &FrameFolder,
    ) -> Result<Fence, FarmError> {
        allow_named(&mut permissions, named);
        // Before the rest are allowed, so that only where candidates lie can keep a folder of frames open.
        forbid_folders(&mut permissions, frames, &self.frames);
        allow_named(
            &mut permissions,
            self.look.atlases.iter().map(PathBuf::as_path),
        );
        allow_asked(&mut permissions, &self.allow)?;
        Ok(Fence::new(permissions))
    }
}

/// A hash of the frames and of all that is known about them, wherever they lie.
fn frames_digest(folder: &FrameFolder) -> Result<Digest, FarmError> {
    let mut fields = Fields::default();
    fields.add_json(&folder.sidecar).add(folder.background);
    for set in &folder.sets {
        fields.add_json(&(
            &set.dir,
            &set.animation,
            set.folders.get(1..),
            set.fps,
            set.sampled,
        ));
        for (index, path) in set.files() {
            fields.add_json(&index).add(read_bytes(path)?);
        }
    }
    Ok(fields.finish())
}

/// One shard of a batch, under way.
struct Scoring<'a> {
    batch: &'a Batch,
    /// The batch's setting, and the back end's name if its figures are its own.
    setting: Digest,
    pages: SharedPages,
    encoded: EncodedReferences,
    journal: Journal,
    reused: AtomicUsize,
}

impl Batch {
    pub(crate) fn pixels(&self) -> u64 {
        self.references
            .pixels()
            .saturating_mul(self.candidates.len() as u64)
    }

    pub(crate) fn id(&self) -> Digest {
        let names: Digest = self.candidates.iter().map(|(name, _)| name).collect();
        let BatchRequest {
            measures,
            top,
            look,
            allow,
            ..
        } = &self.request;
        let allowed: Digest = allow.iter().map(|folder| slashed(folder)).collect();
        let lent = look.atlases.iter().chain(&look.clips);
        let lent = Vec::from_iter(lent.map(|path| slashed(path)));
        Fields::default()
            .add(self.setting)
            .add(names)
            .add(allowed)
            .add_json(&(*measures as u8, top, lent))
            .finish()
    }

    pub(crate) fn witness(&self) -> Digest {
        let rigs = Vec::from_iter(self.candidates.iter().map(|(_, rig)| rig));
        witness(&rigs, &self.request.look, &self.fence)
    }

    /// Also says how many candidates had their figures from the journal.
    pub(crate) fn run(
        &self,
        backends: &BackendPool,
        shard: Shard,
        out: &Path,
        progress: &dyn Progress,
    ) -> Result<(Ranking, usize), FarmError> {
        let scoring = Scoring {
            batch: self,
            setting: Fields::default()
                .add(self.setting)
                .add(backends.inexact().unwrap_or_default())
                .finish(),
            pages: SharedPages::default(),
            encoded: EncodedReferences::default(),
            journal: Journal::open(out, shard)?,
            reused: AtomicUsize::new(0),
        };
        let share = Vec::from_iter(shard.share(&self.candidates));
        progress.begin("candidates", share.len());
        let room = || self.request.measures.room(&scoring.pages);
        let mut scored = backends.map_with_room(&share, &room, |backend, &(name, rig)| {
            let (key, outcome) = match scoring.open(rig)? {
                Ok((opened, files)) => scoring.score(backend, &opened, files)?,
                Err(error) => (Digest::default(), Err(error)),
            };
            progress.step();
            Ok((
                Row {
                    candidate: name.clone(),
                    outcome,
                },
                rig,
                key,
            ))
        })?;
        scored.sort_unstable_by(|a, b| a.0.by_rank(&b.0));
        let ranked = scored.partition_point(|(row, ..)| row.outcome.is_ok());
        let glimpsed = (0..ranked).filter(|&rank| is_glimpsed(rank, ranked));
        let glimpsed = Vec::from_iter(glimpsed.map(|rank| &scored[rank]));
        let glimpses = glimpsed
            .into_par_iter()
            .map(|(row, rig, _)| Ok((row.clone(), scoring.glimpse(rig)?)));
        let glimpses = glimpses.collect::<Result<_, FarmError>>()?;
        let best = &scored[..ranked.min(self.request.top)];
        progress.begin("full checks", best.len());
        let examined = backends.map(best, |backend, (row, rig, _)| {
            let (key, detail) = scoring.examine(backend, rig)?;
            progress.step();
            Ok((key, (row.clone(), detail)))
        })?;
        let (details, best): (Vec<Digest>, Vec<_>) = examined.into_iter().unzip();
        scoring.journal.keep_only(
            scored
                .iter()
                .filter_map(|(row, _, key)| Some((*key, row.outcome.as_ref().ok()?))),
            &details,
        )?;
        let folder = self.references.folder();
        let rows = scored.into_iter().map(|(row, ..)| row).collect();
        let measures = match self.request.measures {
            Measures::Mae => "pixel error, in the reference's viewport",
            Measures::FittedMae => "pixel error, with the framing fitted",
            Measures::All => "the full check",
        };
        let facts = vec![
            ("Reference".into(), slashed(&self.request.frames)),
            ("Measures".into(), measures.into()),
        ];
        let mut notes = [&folder.notes[..], &self.notes].concat();
        notes.extend(backends.inexact().map(|name| {
            format!("the {name} back end is not exact: other machines may give other figures")
        }));
        Ok((
            Ranking {
                facts,
                notes,
                top: self.request.top,
                rows,
                best,
                glimpses,
                command: self.request.check_command(),
            },
            scoring.reused.into_inner(),
        ))
    }
}

impl Scoring<'_> {
    /// The candidate, and a hash of all its files and the setting.
    fn open(&self, rig: &FoundRig) -> Result<Result<(Opened, Digest), ErrorRow>, FarmError> {
        contained(|| {
            let (candidate, options) =
                candidates::read(rig, &self.batch.request.look, &self.batch.references)?;
            let opened = self.pages.open(&candidate, &options)?;
            let files: Digest = opened.files.iter().map(|file| file.hash).collect();
            let settings = rig.settings()?;
            let look = (&options.skin, settings.pma, settings.scene);
            let key = Fields::default()
                .add(self.setting)
                .add(files)
                .add_json(&look)
                .finish();
            Ok((opened, key))
        })
    }

    fn score(
        &self,
        backend: &dyn Backend,
        opened: &Opened,
        files: Digest,
    ) -> Result<(Digest, Result<Figures, ErrorRow>), FarmError> {
        let Batch {
            references,
            options,
            request,
            ..
        } = self.batch;
        let key = Fields::default()
            .add(files)
            .add([request.measures as u8])
            .finish();
        if let Some(figures) = self.journal.recall(key) {
            self.reused.fetch_add(1, Ordering::Relaxed);
            return Ok((key, Ok(figures)));
        }
        let outcome = measured(|| {
            measure::figures(backend, &opened.shot, references, options, request.measures)
        })?;
        outcome
            .iter()
            .try_for_each(|figures| self.journal.record(key, figures))?;
        Ok((key, outcome))
    }

    /// Pictures of a candidate that has been scored. If it can no longer be, it goes without.
    ///
    /// They are drawn on the CPU, since so few frames do not repay a card's round trips.
    fn glimpse(&self, rig: &FoundRig) -> Result<Vec<Evidence>, FarmError> {
        let Batch {
            references,
            options,
            request,
            ..
        } = self.batch;
        let Ok((opened, _)) = self.open(rig)? else {
            return Ok(Vec::new());
        };
        let fit = request.measures != Measures::Mae;
        let sets = measured(|| {
            check::glimpse(
                &Cpu::default(),
                &opened.shot,
                references,
                options,
                fit,
                GLIMPSED_PIXELS,
            )
        })?;
        let sets = sets.into_iter().flatten();
        Ok(sets
            .map(|set| Evidence::of_glimpse(set, &self.encoded))
            .collect())
    }

    /// The full check of one of the best, with pictures, and its key in the journal.
    fn examine(
        &self,
        backend: &dyn Backend,
        rig: &FoundRig,
    ) -> Result<(Digest, Detail), FarmError> {
        let Batch {
            references,
            options,
            request,
            ..
        } = self.batch;
        let failed = |error: ErrorRow| {
            let diagnosis = Diagnosis {
                finding: Some(error.message.clone()),
                ..Diagnosis::default()
            };
            (
                Digest::default(),
                Detail {
                    diagnosis,
                    findings: vec![error.message],
                    evidence: Vec::new(),
                },
            )
        };
        let (opened, files) = match self.open(rig)? {
            Ok(opened) => opened,
            Err(error) => return Ok(failed(error)),
        };
        let pixels = PICTURED_PIXELS / request.top;
        let key = Fields::default().add(files).add_json(&pixels).finish();
        if let Some(detail) = self.journal.recall_detail(key) {
            return Ok((key, detail));
        }
        let outcome = measured(|| {
            let report = check::check(backend, &opened.shot, references, options)?;
            let evidence = Evidence::of_report(backend, &opened.shot, references, &report, pixels)?;
            let findings = report
                .findings
                .iter()
                .map(|finding| finding.message.clone())
                .collect();
            Ok(Detail {
                diagnosis: gist(&report),
                findings,
                evidence,
            })
        })?;
        outcome
            .iter()
            .try_for_each(|detail| self.journal.record_detail(key, detail))?;
        Ok(outcome.map_or_else(failed, |detail| (key, detail)))
    }
}

/// As [`contained`], but a reference frame that cannot be read is no candidate's fault, and stops the run.
fn measured<T>(
    work: impl FnOnce() -> Result<T, CheckError>,
) -> Result<Result<T, ErrorRow>, FarmError> {
    let outcome = contained(|| match work() {
        Err(error @ CheckError::Render(RenderError::BadFrames { .. } | RenderError::File(_))) => {
            Ok(Err(error))
        }
        other => Ok(Ok(other?)),
    })?;
    outcome.map_or_else(|error| Ok(Err(error)), |inner| Ok(Ok(inner?)))
}
