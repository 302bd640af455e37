//! What to run when a rung's `frames` folder is given as a reference, and holds only digests.

use std::path::Path;

use rigfarm_check::{CheckError, References};
use rigfarm_render::RenderError;

use rigfarm_files::read_text;
use rigfarm_reference::DESCRIPTION;
use rigfarm_render::frames::{FrameFolder, SIDECAR_NAME};

use super::{Ladder, Rung};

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

/// Where the advice has the frames written.
const EXPORT_FOLDER: &str = "ladder-frames";

/// `None` unless `path` is, or is a set of, the frames of a rung that can be redrawn.
fn export_advice(path: &Path) -> Option<String> {
    let given = FrameFolder::root_for(path).canonicalize().ok()?;
    let root = given
        .ancestors()
        .take(2)
        .find(|folder| folder.join(SIDECAR_NAME).is_file())?;
    let sidecar = read_text(&root.join(SIDECAR_NAME)).ok()?;
    let on_disk = root
        .ancestors()
        .find(|folder| folder.join(DESCRIPTION).is_file());
    let ladder = on_disk.map_or_else(Ladder::built_in, Ladder::read).ok()?;
    let records_these = |rung: &&Rung| {
        let own = rung
            .frames
            .as_ref()
            .filter(|_| rung.skeleton.is_some() && !rung.keep_frames);
        own.is_some_and(|own| {
            read_text(&ladder.folder.join(own).join(SIDECAR_NAME)).is_ok_and(|own| own == sidecar)
        })
    };
    let rung = &ladder.description.rungs.iter().find(records_these)?.name;
    let source = on_disk
        .map(|folder| format!(" --ladder {}", quoted(&folder.to_string_lossy())))
        .unwrap_or_default();
    let set = given
        .strip_prefix(root)
        .ok()
        .filter(|set| !set.as_os_str().is_empty());
    let set = set
        .map(|set| format!("/{}", set.display()))
        .unwrap_or_default();
    Some(format!(
        "rung {rung:?} stores digests of its frames, not the frames; draw them with `rigfarm ladder{source} --rung {} \
         --export {EXPORT_FOLDER}`, then give `--frames {}`",
        quoted(rung),
        quoted(&format!("{EXPORT_FOLDER}/{rung}/frames{set}")),
    ))
}

/// As one word of a shell command.
fn quoted(text: &str) -> String {
    let is_plain = text
        .chars()
        .all(|letter| letter.is_alphanumeric() || "/._-".contains(letter));
    if is_plain {
        text.to_owned()
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}
