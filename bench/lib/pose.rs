//! Where each part lies in one picture.

use std::fmt::Write;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use rigfarm_check::References;
use rigfarm_files::printable;
use rigfarm_fit::{FitError, Job, PartPlace, Placement, Wardrobe};
use rigfarm_open::{Art, Candidate, Options as Look};
use schemars::JsonSchema;
use serde::Serialize;

use crate::error::Error;
use crate::machine::Machine;
use crate::rig::Rig;

const REPORT_TAG: &str = "rigfarm-pose/1";

/// How a picture is searched.
#[derive(Clone, Debug, Default)]
pub struct PoseOptions {
    /// A rig's skin and art.
    pub look: Look,
    /// What it runs on.
    pub machine: Machine,
}

/// Where each part lies in a picture.
#[derive(Clone, Debug, Serialize, JsonSchema)]
#[non_exhaustive]
pub struct PoseReport {
    /// `rigfarm-pose/1`.
    pub spec: &'static str,
    /// Each image by name, or each slot from back to front.
    pub parts: Vec<PartPlace>,
}

/// Finds each loose image in and below the folder `images` in one picture.
pub fn pose(
    images: impl AsRef<Path>,
    picture: impl AsRef<Path>,
    options: &PoseOptions,
) -> Result<PoseReport, Error> {
    let images = images.as_ref();
    let look = Look {
        atlases: vec![images.to_owned()],
        ..Look::default()
    };
    let wardrobe = Wardrobe::new(images, Art::default(), look);
    place(picture.as_ref(), options, |job| {
        rigfarm_fit::place_images(job, &wardrobe, images)
    })
}

/// Poses a Spine rig as one picture shows it, and says how each slot's bone is turned from the setup pose.
pub fn chainfit(
    rig: &Rig,
    picture: impl AsRef<Path>,
    options: &PoseOptions,
) -> Result<PoseReport, Error> {
    let Candidate::Spine(spine) = &rig.candidate else {
        return Err(Error::usage("chainfit is for 2D rigs, not glTF models").in_file(rig.path()));
    };
    let look = rig.complete(&options.look)?;
    let art = spine.with_alpha_stated(&*spine.art(&look)?, &look)?;
    let wardrobe = Wardrobe::new(
        spine.path(),
        art,
        Look {
            atlases: Vec::new(),
            ..look
        },
    );
    place(picture.as_ref(), options, |job| {
        rigfarm_fit::place_rig(job, &wardrobe, spine.data())
    })
}

fn place(
    picture: &Path,
    options: &PoseOptions,
    search: impl FnOnce(Job<'_>) -> Result<Vec<PartPlace>, FitError> + Send,
) -> Result<PoseReport, Error> {
    options.machine.run(|session| {
        let references = &References::of_picture(picture)?;
        let chosen = session.open_for_search()?;
        let job = Job {
            backend: &*chosen.backend,
            references,
            options: &rigfarm_fit::Options::default(),
            progress: &(),
            interrupt: &AtomicBool::new(false),
        };
        let parts = search(job)?;
        session.finish(&chosen);
        Ok(PoseReport {
            spec: REPORT_TAG,
            parts,
        })
    })
}

impl PoseReport {
    /// The report as a person reads it.
    pub fn text(&self) -> String {
        let width = self
            .parts
            .iter()
            .map(|place| place.part.chars().count())
            .fold("part".len(), usize::max);
        let has_hinges = self.parts.iter().any(|place| place.hinge.is_some());
        let mut text = format!(
            "{:width$}         x         y  clockwise   scale  residual  visible",
            "part"
        );
        text += if has_hinges { "    hinge" } else { "" };
        for place in &self.parts {
            _ = write!(text, "\n{:width$}", printable(&place.part));
            if let Some(Placement {
                x,
                y,
                rotation_deg,
                scale,
                residual,
                visible_share,
                ..
            }) = &place.placement
            {
                let percent = 100.0 * visible_share;
                _ = write!(
                    text,
                    "  {x:8.2}  {y:8.2}  {rotation_deg:8.2}°  {scale:6.3}  {residual:8.3}  {percent:6.0}%"
                );
                place
                    .hinge
                    .iter()
                    .for_each(|hinge| _ = write!(text, "  {:6.1}°", hinge.hinge_deg));
            }
            place
                .refusal
                .iter()
                .for_each(|refusal| _ = write!(text, "  {}: {}", refusal.reason, refusal.detail));
        }
        text
    }
}
