//! Describing a rig or a project without drawing it.

use std::fmt;

use rigfarm_gltf::Model;
use rigfarm_open::{Candidate, ModelRig, OpenError, Options as Look, ProjectInventory};
use serde::Serialize;

use crate::error::Error;
use crate::project::Project;
use crate::rig::Rig;

/// What a rig holds, and what is wrong with it. It prints as a table, and serialises as `info --json` does.
#[derive(Debug, Serialize)]
#[serde(transparent)]
pub struct Inventory(Either<rigfarm_open::Inventory, rigfarm_gltf::Inventory>);

/// The posed bones and geometry of every frame. Frames are posed as it is serialised, so it can be streamed.
#[derive(Serialize)]
pub struct Sample {
    #[serde(flatten)]
    document: Either<rigfarm_open::Sample, rigfarm_gltf::Sample>,
    /// What is probably a mistake in the rig's file.
    #[serde(skip)]
    pub warnings: Vec<String>,
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
enum Either<S, G> {
    Spine(S),
    Gltf(G),
}

/// What to sample.
#[derive(Clone, Debug, Default)]
pub struct SampleOptions {
    /// How the rig is dressed and played.
    pub look: Look,
    /// The animation; `None` for the setup pose, or for what `look` plays.
    pub animation: Option<String>,
    /// Frames a second; `None` for the settings' rate, which is usually 12.
    pub fps: Option<f64>,
}

impl fmt::Display for Inventory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.0 {
            Either::Spine(inventory) => inventory.fmt(f),
            Either::Gltf(inventory) => inventory.fmt(f),
        }
    }
}

/// Lists what a rig holds. Missing or broken art is a diagnostic in the list, and not an error.
pub fn info(rig: &Rig, look: &Look) -> Result<Inventory, Error> {
    Ok(Inventory(match &rig.candidate {
        Candidate::Spine(spine) => Either::Spine(spine.inventory(&rig.complete(look)?)?),
        Candidate::Gltf(model) => Either::Gltf(own_model(model, look)?.inventory()),
    }))
}

/// Lists the rigs of a project, the art that each is drawn from, and what was passed over. No image is decoded.
pub fn info_project(project: &Project, look: &Look) -> Result<ProjectInventory, Error> {
    let found = project.search(None)?;
    if found.rigs.is_empty() {
        return Err(project.nothing_in(&found));
    }
    Ok(found.inventory(look))
}

/// Poses every frame of an animation.
pub fn sample(rig: &Rig, options: &SampleOptions) -> Result<Sample, Error> {
    let fps = options.fps.unwrap_or(rig.found.settings()?.rates[0]);
    if !(fps > 0.0 && fps.is_finite() && fps.recip().is_finite()) {
        return Err(Error::usage(format!("--fps is {fps}; it must be above 0")));
    }
    let look = rig.complete(&options.look)?;
    let animation = options.animation.as_deref();
    if animation.is_none() && look.playlist.play.is_none() && !look.playlist.overlays.is_empty() {
        return Err(Error::usage(
            "--overlay goes over something: give --animation or --play",
        ));
    }
    let (document, doubts) = match &rig.candidate {
        Candidate::Spine(spine) => {
            let sample = spine.sample(&look, animation, fps)?;
            let mut doubts = Vec::from_iter(spine.data().warnings.iter().map(ToString::to_string));
            doubts.extend(sample.warning());
            (Either::Spine(sample), doubts)
        }
        Candidate::Gltf(gltf) => {
            let model = own_model(gltf, &look)?;
            let wanted = animation.or(look.playlist.play.as_deref());
            let animation = wanted.map(|name| gltf.choose_animation(&model, name));
            let sample = model.sample(animation.transpose()?, fps);
            (
                Either::Gltf(sample.map_err(OpenError::from)?),
                model.warnings().to_vec(),
            )
        }
    };
    let mut warnings = rig.spec_warnings();
    warnings.extend(
        doubts
            .iter()
            .map(|doubt: &String| format!("{}: {doubt}", rig.path().display())),
    );
    Ok(Sample { document, warnings })
}

/// What is described is the file that was named, and not the body that it would be drawn on.
fn own_model(rig: &ModelRig, look: &Look) -> Result<Model, OpenError> {
    match rig.body {
        Some(_) => ModelRig::from(rig.own.clone()).arranged(look),
        None => rig.arranged(look),
    }
}
