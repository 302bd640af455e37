//! Frames that are too large for the full check, whose cost grows faster than their size.
//!
//! Each part is tracked among all the others, so the time goes as the square of their number. Each bone above a part is
//! a suspect for its drift, so the solver's work grows with the depth of the tree.

use rigfarm_files::work::Limit;
use rigfarm_render::{Frame, RenderError, Sprite};
use rigfarm_shot::{Shot, Space};

use crate::CheckError;

/// So many take tens of seconds a frame if they are all out of place. A Spine character has under 200.
const PARTS: Limit = Limit {
    what: "parts",
    most: 1500,
};
/// Each is followed when a part's relatives and suspects are looked for.
const SUSPECTS: Limit = Limit {
    what: "bones above its parts, counted again for each",
    most: 1 << 17,
};

/// Fails if a frame's parts are too many to track.
pub(crate) fn admit(shot: &Shot, frame: &Frame) -> Result<(), CheckError> {
    let scene = shot.scene();
    let mut parts: Vec<usize> = frame.sprites.iter().map(Sprite::part).collect();
    parts.sort_unstable();
    parts.dedup();
    within(PARTS, parts.len())?;

    // A solid part is tracked as a whole, and a flat one by each of its bones.
    let skinning = frame
        .sprites
        .iter()
        .filter(|_| scene.space == Space::Flat)
        .flat_map(Sprite::bones)
        .copied();
    let mut suspects = 0;
    for bone in parts
        .iter()
        .map(|&part| scene.parts[part].bone)
        .chain(skinning)
    {
        suspects += scene.lineage(bone).count();
        within(SUSPECTS, suspects)?;
    }

    if shot.is_unvetted() {
        frame.check_overlap().map_err(RenderError::from)?;
    }
    Ok(())
}

fn within(limit: Limit, count: usize) -> Result<(), CheckError> {
    limit
        .check(count as u64)
        .map_err(|over| CheckError::TooLarge {
            limit,
            found: over.found,
        })
}
