//! Holding an animation against stored frames.

use std::path::Path;

use rigfarm_check::{self as check, References, Report};
use rigfarm_render::frames::Renderer;

use super::frame_sets::SIGNATURE_FILE;
use super::signature::{Signature, Signer};
use crate::error::{FarmError, contained};
use crate::evidence::Evidence;
use crate::regress::animation::{Examination, Sitter};
use crate::regress::baseline::record::{Drawn, Entry};
use crate::regress::case::Case;
use crate::regress::cause::{Cause, Kind};
use crate::regress::effect::tolerance::holds;
use crate::regress::film::{Film, Projector};
use crate::regress::judged::Judged;
use crate::regress::outcome::{Difference, PICTURED_PIXELS, Row, Status};

impl<'a> Examination<'a> {
    /// Draws a case by the rules that it was accepted by, and compares the digests.
    pub(in crate::regress) fn against_pixels(
        &self,
        sitter: &Sitter<'a>,
        entry: &Entry,
        projector: &Projector<'_>,
        signer: &Signer<'_>,
    ) -> Result<Judged<'a>, FarmError> {
        let film = projector.film(sitter.case, entry.viewport()?, entry.rules)?;
        let strays = film
            .as_ref()
            .zip(entry.drawn.as_ref())
            .map(|(film, old)| film.strays(old));
        let has_strays = strays.is_some_and(|strays| !strays.is_empty());
        let film = film.filter(|film| film.digest.is_some() || has_strays);
        let mut judged = match (&film, &entry.drawn) {
            (None, None) => self.unchanged(sitter),
            (Some(film), Some(old)) if film.digest == Some(old.digest) && !has_strays => {
                self.unchanged(sitter)
            }
            (Some(film), Some(old)) => {
                let changed = Changed {
                    renderer: &projector.renderer,
                    signer,
                    film,
                    case: sitter.case,
                    old,
                    folder: &self
                        .visit
                        .context
                        .request
                        .baseline
                        .join(entry.folder().unwrap_or_default()),
                };
                self.pixels_changed(sitter, &changed)?
            }
            (film, _) => {
                let message = if film.is_some() {
                    "it drew nothing before"
                } else {
                    "it now draws nothing"
                };
                let mut judged = self.judged(sitter, Status::Changed, message);
                judged.row.causes.push(Cause::new(Kind::Blank, Vec::new()));
                judged
            }
        };
        judged.row.pixels_only = true;
        Ok(judged)
    }

    fn pixels_changed(
        &self,
        sitter: &Sitter<'a>,
        changed: &Changed<'_>,
    ) -> Result<Judged<'a>, FarmError> {
        let context = self.visit.context;
        let mut judged = self.judged(sitter, Status::Changed, "");
        let row = &mut judged.row;
        let checked = changed.describe(row)?;
        row.message = context.paths.rewrite(&row.message);
        let (Some(checked), Some(difference)) = (checked, &row.difference) else {
            return Ok(judged);
        };
        judged.is_tolerated = !row.causes.is_empty()
            && holds(&row.causes, difference, self.visit.settings.tolerance)
            && !checked.has_unexplained();
        if judged.is_tolerated {
            row.tolerate();
        }
        context.picture(row, |_| checked.evidence(changed.renderer).map(Some))?;
        Ok(judged)
    }
}

/// An animation whose pixels differ from those that were accepted.
struct Changed<'a> {
    pub renderer: &'a Renderer<'a>,
    pub signer: &'a Signer<'a>,
    pub film: &'a Film,
    pub case: &'a Case,
    pub old: &'a Drawn,
    /// The accepted frame set.
    pub folder: &'a Path,
}

/// The check against the stored frames.
struct Checked {
    report: Report,
    references: References,
}

impl Changed<'_> {
    /// Fills in the row's causes, figures and message. `None` if the frames cannot be read.
    pub fn describe(&self, row: &mut Row) -> Result<Option<Checked>, FarmError> {
        let signature = Signature::read(&self.folder.join(SIGNATURE_FILE));
        row.causes = self.causes(signature.as_ref().ok().and_then(Option::as_ref))?;
        let phrases = Vec::from_iter(row.causes.iter().map(Cause::phrase));
        row.message = match phrases.is_empty() {
            true => "the pixels differ".into(),
            false => phrases.join("; "),
        };
        let checked = contained(|| {
            signature?;
            self.check()
        })?;
        match &checked {
            Ok(checked) => row.difference = difference(&checked.report).map(Box::new),
            Err(error) => {
                row.message += "; it cannot be measured against the baseline's frames: ";
                row.message += &error.message;
            }
        }
        row.message
            .extend(row.difference.as_deref().map(Difference::figures));
        Ok(checked.ok())
    }

    fn check(&self) -> Result<Checked, FarmError> {
        let references = References::open(self.folder, None)?;
        let options = check::Options {
            skin: self.case.skin.clone(),
            // Pinned, or a rig that moved as a whole would be framed afresh and pass for unmoved.
            viewport: Some(self.old.bounds),
            ..Default::default()
        };
        let Renderer { backend, shot, .. } = self.renderer;
        let report = check::check(*backend, shot, &references, &options)?;
        Ok(Checked { report, references })
    }

    fn causes(&self, signature: Option<&Signature>) -> Result<Vec<Cause>, FarmError> {
        let take = &self.film.take;
        let mut causes = Vec::new();
        if take.sampled != self.old.frames {
            causes.push(Cause::new(Kind::Length, Vec::new()));
        }
        // A shorter animation has no frames to hold against the rest of the signature.
        if let Some(old) = signature.filter(|_| take.sampled >= self.old.frames) {
            causes.extend(self.signer.sign(take, self.old.frames)?.causes_since(old));
        }
        let strays = self.film.strays(self.old);
        if !strays.is_empty() {
            causes.push(Cause::new(Kind::Outside, strays));
        }
        Ok(causes)
    }
}

impl Checked {
    /// Whether the frames differ anywhere by more than a small move or a small change of colour explains.
    pub fn has_unexplained(&self) -> bool {
        let mut found = self
            .report
            .animations
            .iter()
            .filter_map(|set| set.unexplained);
        found.any(|unexplained| unexplained.pixels > 0)
    }

    pub fn evidence(&self, renderer: &Renderer<'_>) -> Result<Evidence, FarmError> {
        let Self { report, references } = self;
        let Renderer { backend, shot, .. } = renderer;
        let sets = Evidence::of_report(*backend, shot, references, report, PICTURED_PIXELS)?;
        let evidence = sets.into_iter().next().unwrap_or_default();
        Ok(Evidence {
            findings: Vec::new(),
            ..evidence.labelled(["baseline", "now"])
        })
    }
}

fn difference(report: &Report) -> Option<Difference> {
    let set = report.animations.first().filter(|set| set.compared > 0)?;
    Some(Difference {
        mean_mae: set.mean_mae,
        worst_mae: set.worst_mae,
        worst_frame: usize::try_from(set.worst_mae_frame).unwrap_or(0),
        worst_drift: set.worst_drift,
        worst_drift_slot: set.worst_drift_slot.clone(),
        ..Difference::default()
    })
}
