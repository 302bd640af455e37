//! Saying what changed in an animation whose digest differs from its baseline's, and by how much.

use std::path::Path;

use rigfarm_check::{self as check, Finding, FindingCode, References, Report};
use rigfarm_render::Viewport;
use rigfarm_render::frames::{Renderer, Take};

use super::baseline::{Drawn, SIGNATURE_FILE};
use super::case::Case;
use super::outcome::{Difference, Row, Status};
use super::signature::{Cause, Kind, Signature, Signer};
use super::visit::PICTURED_PIXELS;
use crate::FarmError;
use crate::error::contained;
use crate::evidence::Evidence;
use rigfarm_open::Tolerance;

/// Slots that a sentence names for one cause.
const NAMED: usize = 3;

/// Draws the pictures of a result.
type Draw<'a> = &'a dyn Fn() -> Result<Evidence, FarmError>;

/// An animation that differs from what was accepted.
pub(super) struct Changed<'a> {
    pub renderer: &'a Renderer<'a>,
    pub signer: &'a Signer<'a>,
    pub take: &'a Take,
    pub case: &'a Case,
    pub old: &'a Drawn,
    /// The accepted frame set.
    pub folder: &'a Path,
    /// Slots that reach out of the viewport, and did not.
    pub strays: Vec<String>,
}

impl Changed<'_> {
    /// Fills in the row, and offers its pictures.
    pub fn diagnose(
        &self,
        row: &mut Row,
        tolerance: Tolerance,
        offer: impl Fn(&Row, Draw<'_>) -> Result<(), FarmError>,
    ) -> Result<(), FarmError> {
        let signature = Signature::read(&self.folder.join(SIGNATURE_FILE));
        row.causes = self.causes(signature.as_ref().ok().and_then(Option::as_ref))?;
        let backend = self.renderer.backend;
        let shot = self.renderer.shot;
        let compared = contained(|| {
            signature?;
            let references = References::open(self.folder, None)?;
            // Pinned, or a rig that moved as a whole would be framed afresh and pass for unmoved.
            let Viewport {
                x,
                y,
                width,
                height,
                ..
            } = self.old.viewport;
            let options = check::Options {
                skin: self.case.skin.clone(),
                viewport: Some([x, y, width, height]),
                ..Default::default()
            };
            Ok((
                check::check(backend, shot, &references, &options)?,
                references,
            ))
        })?;
        let (report, references) = match compared {
            Ok(compared) => compared,
            Err(trouble) => {
                row.message = format!(
                    "{}; it cannot be measured against the baseline's frames: {}",
                    self.sentence(row),
                    trouble.message
                );
                return Ok(());
            }
        };
        row.difference = difference(&report);
        row.causes
            .iter_mut()
            .for_each(|cause| put_worst_first(cause, &report));
        row.message = self.sentence(row);
        if is_tolerated(row, tolerance) {
            row.status = Status::Unchanged;
            row.message = format!("within the tolerance: {}", row.message);
            return Ok(());
        }
        offer(row, &|| {
            let evidence =
                Evidence::of_report(backend, shot, &references, &report, PICTURED_PIXELS)?;
            Ok(evidence
                .into_iter()
                .next()
                .unwrap_or_default()
                .labelled(["baseline", "now"]))
        })
    }

    fn causes(&self, signature: Option<&Signature>) -> Result<Vec<Cause>, FarmError> {
        let mut causes = Vec::from_iter(
            (self.take.sampled != self.old.frames).then(|| Cause::new(Kind::Length, Vec::new())),
        );
        // A shorter animation has no frames to hold against the rest of the signature.
        if let Some(old) = signature.filter(|_| self.take.sampled >= self.old.frames) {
            causes.extend(
                self.signer
                    .sign(self.take, self.old.frames)?
                    .causes_since(old),
            );
        }
        causes.extend(
            (!self.strays.is_empty()).then(|| Cause::new(Kind::Outside, self.strays.clone())),
        );
        Ok(causes)
    }

    fn sentence(&self, row: &Row) -> String {
        let drift = row
            .difference
            .as_ref()
            .map(|one| one.worst_drift)
            .filter(|&drift| drift >= 0.005);
        let phrase = |cause: &Cause| {
            let slots = listed("slot", &cause.slots);
            match cause.kind {
                Kind::Length => format!(
                    "it has {} frames, and had {}",
                    self.take.sampled, self.old.frames
                ),
                Kind::Blank => "it draws nothing".into(),
                Kind::Added => format!("{slots} appeared"),
                Kind::Removed => format!("{slots} disappeared"),
                Kind::Attachment => format!("the attachment of {slots} changed"),
                Kind::Moved => {
                    let far = drift.map(|drift| format!(" by up to {drift:.2} px"));
                    let bone = row
                        .difference
                        .as_ref()
                        .and_then(|one| one.bone.as_ref())
                        .map(|bone| format!(", with bone {bone:?}"));
                    format!(
                        "{slots} moved{}{}",
                        far.unwrap_or_default(),
                        bone.unwrap_or_default()
                    )
                }
                Kind::Tint => format!("the tint of {slots} changed"),
                Kind::Page if cause.slots.is_empty() => {
                    format!("{} changed", listed("page", &cause.pages))
                }
                Kind::Page => format!("{} changed under {slots}", listed("page", &cause.pages)),
                Kind::Region => format!("the atlas region of {slots} changed"),
                Kind::Clip => format!("the clipping of {slots} changed"),
                Kind::Order => format!("the draw order of {slots} changed"),
                Kind::Outside => format!("{slots} left the baseline's viewport"),
            }
        };
        let phrases: Vec<String> = row.causes.iter().map(phrase).collect();
        let found = row.difference.as_ref().and_then(|one| one.findings.first());
        let what = if phrases.is_empty() {
            found.map_or("the pixels differ", String::as_str).to_owned()
        } else {
            phrases.join("; ")
        };
        let measure = row
            .difference
            .as_ref()
            .map(|one| format!(" (MAE {:.3} at frame {})", one.worst_mae, one.worst_frame));
        what + &measure.unwrap_or_default()
    }
}

/// `slot "a"`, or `slots "a", "b", "c" and 2 more`.
fn listed(noun: &str, names: &[String]) -> String {
    let quoted: Vec<String> = names
        .iter()
        .take(NAMED)
        .map(|name| format!("{name:?}"))
        .collect();
    let more = if names.len() > NAMED {
        format!(" and {} more", names.len() - NAMED)
    } else {
        String::new()
    };
    format!(
        "{noun}{} {}{more}",
        if names.len() == 1 { "" } else { "s" },
        quoted.join(", ")
    )
}

fn difference(report: &Report) -> Option<Difference> {
    let set = report.animations.first().filter(|set| set.compared > 0)?;
    let is_of_bone =
        |finding: &&Finding| matches!(finding.code, FindingCode::BoneSetup | FindingCode::BoneKey);
    Some(Difference {
        mean_mae: set.mean_mae,
        worst_mae: set.worst_mae,
        worst_frame: usize::try_from(set.worst_mae_frame).unwrap_or(0),
        worst_drift: set.worst_drift,
        worst_drift_slot: set.worst_drift_slot.clone(),
        bone: report
            .findings
            .iter()
            .find(is_of_bone)
            .and_then(|finding| finding.bone.clone()),
        findings: report
            .findings
            .iter()
            .map(|finding| finding.message.clone())
            .collect(),
    })
}

/// The slots that the check names come first, and then those that drift the farthest.
fn put_worst_first(cause: &mut Cause, report: &Report) {
    cause.slots.sort_by_cached_key(|name| {
        let named = report
            .findings
            .iter()
            .position(|finding| finding.slot.as_ref() == Some(name));
        let sightings = report
            .animations
            .iter()
            .flat_map(|set| &set.frames)
            .flat_map(|frame| &frame.slots);
        let drift = sightings
            .filter(|slot| slot.slot == *name)
            .filter_map(|slot| slot.drift)
            .fold(0.0, f64::max);
        (
            named.unwrap_or(usize::MAX),
            std::cmp::Reverse(drift.to_bits()),
        )
    });
}

fn is_tolerated(row: &Row, Tolerance { mae, drift }: Tolerance) -> bool {
    let Some(difference) = &row.difference else {
        return false;
    };
    let kinds = || row.causes.iter().map(|cause| cause.kind);
    // What was not compared cannot be within a tolerance.
    let is_all_compared = kinds().all(|kind| !matches!(kind, Kind::Length | Kind::Outside));
    // Nor is a move that the check could not follow.
    let is_followed_move = kinds().eq([Kind::Moved]) && difference.worst_drift > 0.0;
    is_all_compared
        && mae.map_or(drift.is_some() && is_followed_move, |limit| {
            difference.worst_mae <= limit
        })
        && drift.is_none_or(|limit| difference.worst_drift <= limit)
}
