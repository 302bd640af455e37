//! Frames that are too large for the full check, whose cost grows faster than their size.
//!
//! Each part is tracked among all the others, so the time goes as the square of their number. Each bone above a part is
//! a suspect for its drift, so the solver's work grows with the depth of the tree.

use std::collections::BTreeSet;

use rigfarm_files::work::Limit;
use rigfarm_render::{Camera, Frame, RenderError, Sprite};
use rigfarm_shot::{Shot, Space};

use crate::CheckError;
use crate::session::{FrameSet, Session};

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

/// Fails if any frame of a set, or any tile of its sheet, has too many parts to track.
pub(crate) fn admit_set(
    session: &Session<'_>,
    frame_set: &FrameSet<'_>,
    camera: &Camera,
) -> Result<(), CheckError> {
    let files = frame_set.files;
    let tiles = 0..files.sheet.as_ref().map_or(0, |_| files.sampled);
    let stored = files.frames.iter().map(|frame| frame.0);
    let mut poses = session.poses(frame_set, 0.0)?;
    for index in BTreeSet::from_iter(tiles.chain(stored)) {
        // A pose that cannot be drawn is reported when it is measured.
        if let Ok(frame) = session.renderer.frame(poses.at(index), camera) {
            admit(session.renderer.shot, &frame)?;
        }
    }
    Ok(())
}

/// The same for one frame.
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
