//! Opening reference frames for a command, and reading a candidate's skin out of their names.

use std::path::Path;

use rigfarm_check::{CheckError, References};
use rigfarm_open::Candidate;
use rigfarm_render::RenderError;

use crate::ladder::export_advice;

/// As [`References::open`]. If the frames are those of a ladder that stores only their digests, the error says how to
/// get them.
pub fn open_references(path: &Path, fps: Option<f64>) -> Result<References, CheckError> {
    References::open(path, fps).map_err(|error| {
        let is_refused = matches!(error, CheckError::Render(RenderError::BadFrames { .. }));
        let advice = is_refused.then(|| export_advice(path)).flatten();
        advice.map_or(error, |problem| {
            RenderError::BadFrames {
                path: path.to_owned(),
                problem,
            }
            .into()
        })
    })
}

/// The candidate's skin that frames without a `frames.json` are named for, as `hero-gold-wave_00.png` is for `gold`.
pub fn skin_in_names(
    references: &References,
    candidate: &Candidate,
) -> Result<Option<String>, CheckError> {
    let Candidate::Spine(rig) = candidate else {
        return Ok(None);
    };
    let animations: Vec<&str> = rig
        .data()
        .animations
        .iter()
        .map(|animation| animation.name.as_str())
        .collect();
    references.named_skin(rig.path(), &animations, &rig.skins())
}
