//! What an author is given: briefs, art and frames, and no answers.

use std::path::Path;

use rigfarm_files::{FileError, OutputFolder, read_bytes};
use rigfarm_open::PageCache;
use rigfarm_reference::DESCRIPTION;
use rigfarm_render::frames::SIDECAR_NAME;
use walkdir::WalkDir;

use super::{Description, Ladder, Rung};
use crate::{BackendPool, FarmError};
use rigfarm_open::slashed;

const INSTRUCTIONS: &str = "\
# The ladder

Each folder is one task: make a rig that draws the pictures in `frames/` from the art in `images/`. `brief.md` says what
happens. Write `rig.json` and `motion.json` beside it, with `\"images\": \"images\"`, or put a Spine 4.3 export or a glTF model there.

    rigfarm check --rig RUNG/rig.json --motion RUNG/motion.json --frames RUNG/frames --gate
    rigfarm ladder --ladder . --candidates .

The first compares one attempt with its frames and says what to change. The second judges them all by their pictures.
Whoever holds the answers runs `rigfarm ladder --candidates` on this folder, which also compares the animations' names
and lengths and the numbers of slots and attachments.
";

impl Ladder {
    /// Writes each rung's brief, images and whole frame set to `out`, with a `ladder.toml` that names no skeleton.
    pub fn export(
        &self,
        backends: &BackendPool,
        rungs: &[&Rung],
        out: &Path,
    ) -> Result<(), FarmError> {
        let output = OutputFolder::begin(out, "ladder-export")?
            .with_editable(|name| rung_of_frame(name).is_none());
        let pages = PageCache::default();
        let exported: Vec<&str> = rungs.iter().map(|rung| rung.name.as_str()).collect();
        let rungs = backends.map(rungs, |backend, rung| {
            let name = &rung.name;
            let frames = self.frames(backend, rung, self.answer(rung, &pages)?.as_ref(), true)?;
            copy_pictures(&frames.folder, &format!("{name}/frames"), &output)?;
            rung.art.iter().try_for_each(|art| {
                copy_pictures(&self.folder.join(art), &format!("{name}/images"), &output)
            })?;
            if let Some(brief) = &rung.brief {
                output.write(
                    &format!("{name}/brief.md"),
                    &read_bytes(&self.folder.join(brief))?,
                )?;
            }
            Ok(Rung {
                name: name.clone(),
                brings: rung.brings.clone(),
                brief: rung
                    .brief
                    .as_ref()
                    .map(|_| format!("{name}/brief.md").into()),
                art: rung.art.as_ref().map(|_| format!("{name}/images").into()),
                skin: rung.skin.clone(),
                frames: Some(format!("{name}/frames").into()),
                fps: rung.fps,
                ..Rung::default()
            })
        })?;
        // Its paths were made from text, so it cannot fail to serialise.
        let description = toml::to_string(&Description {
            rungs,
            ..self.description.clone()
        })
        .unwrap_or_default();
        output.write("README.md", INSTRUCTIONS.as_bytes())?;
        output.write(DESCRIPTION, description.as_bytes())?;
        // An author's rig may use any art of an earlier export. Only frames that would mix with the new ones go.
        Ok(output.commit_keeping(DESCRIPTION, |name| {
            rung_of_frame(name).is_none_or(|rung| !exported.contains(&rung))
        })?)
    }
}

/// The rung whose frame set holds an exported file, if one does.
fn rung_of_frame(name: &str) -> Option<&str> {
    let (rung, within) = name.split_once('/')?;
    within.starts_with("frames/").then_some(rung)
}

/// Copies one file, or a folder's images, atlases, licences and `frames.json`. Anything else that lies among them could be an answer.
fn copy_pictures(from: &Path, to: &str, output: &OutputFolder) -> Result<(), FileError> {
    for entry in WalkDir::new(from).sort_by_file_name() {
        let entry = entry.map_err(|error| FileError::Unreadable(from.to_owned(), error.into()))?;
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let is_picture = [".png", ".apng", ".gif", ".jpg", ".jpeg", ".webp", ".atlas"]
            .iter()
            .any(|ending| name.ends_with(ending));
        if entry.path().is_file()
            && (entry.depth() == 0
                || is_picture
                || name == SIDECAR_NAME
                || name.starts_with("licen"))
        {
            let within = entry
                .path()
                .strip_prefix(from)
                .ok()
                .filter(|_| entry.depth() > 0)
                .unwrap_or(entry.file_name().as_ref());
            output.write(
                &format!("{to}/{}", slashed(within)),
                &read_bytes(entry.path())?,
            )?;
        }
    }
    Ok(())
}
