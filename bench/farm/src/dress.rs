//! Which skin a candidate wears when it is held against reference frames.

use rigfarm_check::References;
use rigfarm_open::{Candidate, FoundRig, Options};

use crate::error::FarmError;

/// Completes `look` from the settings and the frames. Also says whether the skin was taken from the frames' names, as
/// `gold` is from `hero-gold-wave_00.png`.
pub fn dress_for(
    frames: &References,
    rig: &FoundRig,
    candidate: &Candidate,
    look: &Options,
) -> Result<(Options, bool), FarmError> {
    let mut options = rig.complete(look, candidate)?;
    let (Candidate::Spine(spine), None) = (candidate, &look.skin) else {
        return Ok((options, false));
    };
    let animations = Vec::from_iter(spine.data().animations.iter().map(|one| one.name.as_str()));
    let named = frames.named_skin(spine.path(), &animations, &spine.skins())?;
    // The settings choose a skin only where the frames do not say that they show another.
    if frames.folder().sidecar.is_some() {
        options
            .skin
            .take_if(|skin| frames.recorded_skin() != Some(skin));
    }
    let is_named = named.is_some();
    options.skin = named.or(options.skin);
    Ok((options, is_named))
}
