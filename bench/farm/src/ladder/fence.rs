//! What the attempts that are handed in at a ladder may read.

use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, Permissions};
use rigfarm_open::{Finder, specs_at};
use rigfarm_render::frames::FrameFolder;

use super::{Ladder, Rung, Source};
use crate::permit::{allow_asked, forbid_folders, forbid_pictures};

/// Attempts that nobody has vetted.
#[derive(Clone, Debug)]
pub struct Submissions {
    /// Holds the attempts, each named after its rung.
    pub folder: PathBuf,
    /// Other folders that they may read.
    pub allow: Vec<PathBuf>,
}

impl Ladder {
    /// An attempt at `rung` may read the folders named and the rung's art, and no rung's frames or answer.
    pub(super) fn fence(
        &self,
        submissions: &Submissions,
        rung: &Rung,
        frames: &FrameFolder,
    ) -> Result<Fence, FileError> {
        let mut permissions = Permissions::default();
        permissions.allow(&submissions.folder);
        rung.art
            .iter()
            .for_each(|art| permissions.allow(&self.folder.join(art)));
        forbid_pictures(&mut permissions, frames)?;
        forbid_folders(&mut permissions, frames, &frames.root);
        // Frames that were redrawn have no sheets, but the author has seen those of the ladder.
        for stored in rung.frames.iter().map(|stored| self.folder.join(stored)) {
            for set in frames.sets.iter().filter(|_| stored != frames.root) {
                let entries = stored
                    .join(&set.dir)
                    .read_dir()
                    .into_iter()
                    .flatten()
                    .flatten();
                let mut pictures = entries
                    .map(|entry| entry.path())
                    .filter(|path| path.is_file());
                pictures.try_for_each(|picture| permissions.forbid_frame(&picture))?;
            }
        }
        for any in &self.description.rungs {
            // Where `ladder --export` puts a copy.
            permissions.forbid(&submissions.folder.join(&any.name).join("frames"));
            any.frames
                .iter()
                .for_each(|stored| permissions.forbid_if_apart(&self.folder.join(stored)));
            for answer in any
                .skeleton
                .iter()
                .flat_map(|source| source_files(&self.folder, source))
            {
                permissions.forbid(&answer);
            }
        }
        allow_asked(&mut permissions, &submissions.allow)?;
        Ok(Fence::new(permissions))
    }
}

/// A rig's own files, without its art.
fn source_files(folder: &Path, source: &Source) -> Vec<PathBuf> {
    match source {
        Source::Specs { rig, motion } => vec![folder.join(rig), folder.join(motion)],
        Source::Path(path) => {
            let Ok(rig) = Finder::default().rig(&folder.join(path)) else {
                return Vec::new();
            };
            specs_at(&rig.path).map_or(vec![rig.path], |inputs| {
                inputs.spec_files().cloned().collect()
            })
        }
    }
}
