//! Rig and motion specs as a candidate.

use std::path::{Path, PathBuf};

use rigfarm_files::read_text;
use rigfarm_rig::Inputs;

use crate::names::RIG_SPEC;

/// The specs that a file stands for: `rig.json` or `hero.rig.json`, with any `motion.json` or `hero.motion.json` and
/// `manifest.json` beside it.
pub fn specs_at(rig: &Path) -> Option<Inputs> {
    let motion = sibling(rig, RIG_SPEC, "motion.json")?;
    let motion = motion.is_file().then_some(motion);
    if motion.is_none() && !read_text(rig).ok()?.contains("rigc-rig/") {
        return None;
    }
    Some(Inputs {
        rig: rig.to_owned(),
        motion,
        manifest: sibling(rig, RIG_SPEC, "manifest.json").filter(|path| path.is_file()),
        ..Inputs::default()
    })
}

/// The file beside `path` whose name ends in `other`, where that of `path` ends in `own`.
pub(crate) fn sibling(path: &Path, own: &str, other: &str) -> Option<PathBuf> {
    let stem = path.file_name()?.to_str()?.strip_suffix(own)?;
    Some(path.with_file_name(format!("{stem}{other}")))
}
