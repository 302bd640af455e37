//! A baseline: one index of digests, and a folder of frames for each animation.
//!
//! ```text
//! <baseline>/baseline.json
//! <baseline>/frames/<rig>/<skin>/<animation>.<hash>/frames.json, slots.json, <animation>/f0000.png …
//! ```
//!
//! A folder is named after its content, and so never changes. Accepting adds folders, swaps the index by one rename, and
//! only then removes what the old index named. A crash at any point leaves one whole baseline.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Component, Path, PathBuf};

use rayon::prelude::*;
use rigfarm_files::{FileError, portable_name, read_bytes, read_text, write_whole};
use rigfarm_render::frames::{Keep, Renderer, SIDECAR_NAME, Sidecar, Take, stage_frame_set};
use rigfarm_render::{Image, RASTER_RULES, Viewport};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::case::Case;
use super::signature::Signature;
use crate::FarmError;
use crate::digest::{Digest, Fields};

const INDEX_FILE: &str = "baseline.json";
const FRAMES_FOLDER: &str = "frames";
pub(super) const SIGNATURE_FILE: &str = "slots.json";
/// Locked by the one writer. It lists the folders that a writer has begun or given up, so that the next can clear them.
const LEDGER_FILE: &str = ".accepting";
/// Begins the name of a file that a killed writer had yet to rename.
const STAGED_PREFIX: &str = ".rigfarm-";

spec_tag!(BaselineSpec, "rigfarm-baseline/1");

/// `baseline.json`: all that an unchanged run needs to read.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) struct Index {
    /// The format.
    spec: BaselineSpec,
    /// The version of the raster rules that it was last accepted under.
    pub raster_rules: u32,
    /// What was accepted, sorted by name.
    pub entries: Vec<AcceptedCase>,
}

/// One accepted animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct AcceptedCase {
    /// What was drawn.
    pub case: Case,
    /// Its frames; `null` if it draws nothing.
    pub drawn: Option<Drawn>,
}

/// The frames of an accepted animation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Drawn {
    /// A hash of every pixel of every frame.
    pub digest: Digest,
    /// How many frames there are.
    pub frames: usize,
    /// The box that they show. Later runs draw the same box.
    pub viewport: Viewport,
    /// The slots that reach out of that box.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub outside: Vec<String>,
    /// The frame set, as a path from the baseline's folder.
    pub folder: String,
}

impl Index {
    /// The index in a baseline's folder; `None` if it has none yet.
    pub fn read(root: &Path) -> Result<Option<Self>, FarmError> {
        let path = root.join(INDEX_FILE);
        if root.is_file() {
            return Err(FarmError::Baseline(
                root.to_owned(),
                "a baseline is a folder, and this is a file".into(),
            ));
        } else if path.symlink_metadata().is_err() {
            return Ok(None);
        }
        let refuse = |problem| {
            FarmError::Baseline(
                path.clone(),
                format!("{problem}; restore it, or remove it and accept again"),
            )
        };
        Self::parse(&read_text(&path)?).map(Some).map_err(refuse)
    }

    fn parse(text: &str) -> Result<Self, String> {
        let index: Self = serde_json::from_str(text).map_err(|error| error.to_string())?;
        let mut keys = BTreeSet::new();
        for AcceptedCase { case, drawn } in &index.entries {
            if !keys.insert(case.key()) {
                return Err(format!("{case} is listed twice"));
            }
            let Some(Drawn {
                viewport, folder, ..
            }) = drawn
            else {
                continue;
            };
            viewport
                .validated()
                .map_err(|error| format!("{case}: {error}"))?;
            if !is_set_folder(folder) {
                return Err(format!(
                    "{case} has the folder {folder:?}, which is not one of {FRAMES_FOLDER}/"
                ));
            }
        }
        Ok(index)
    }

    /// One entry a line, so that version control shows and merges changes by animation.
    fn to_text(&self) -> String {
        let line = |entry| serde_json::to_string(entry).unwrap_or_default();
        let entries = self
            .entries
            .iter()
            .map(line)
            .collect::<Vec<_>>()
            .join(",\n");
        let spec = serde_json::json!(self.spec);
        let rules = self.raster_rules;
        format!("{{\"spec\": {spec}, \"rasterRules\": {rules}, \"entries\": [\n{entries}\n]}}\n")
    }

    fn folders(&self) -> impl Iterator<Item = &str> {
        self.entries
            .iter()
            .filter_map(|entry| Some(entry.drawn.as_ref()?.folder.as_str()))
    }
}

fn is_set_folder(folder: &str) -> bool {
    let parts = || Path::new(folder).components();
    parts().count() == 4
        && Path::new(folder).starts_with(FRAMES_FOLDER)
        && parts().all(|part| matches!(part, Component::Normal(_)))
}

/// The one process that may change a baseline.
pub(super) struct Writer {
    root: PathBuf,
    ledger: File,
}

impl Writer {
    /// Waits for any other writer to finish.
    pub fn begin(root: &Path) -> Result<Self, FileError> {
        let open = || {
            fs::create_dir_all(root)?;
            let ledger = File::options()
                .read(true)
                .append(true)
                .create(true)
                .open(root.join(LEDGER_FILE))?;
            // Some network file systems have no locks.
            ledger.lock().or_else(|error| {
                if error.kind() == io::ErrorKind::Unsupported {
                    Ok(())
                } else {
                    Err(error)
                }
            })?;
            Ok(Self {
                root: root.to_owned(),
                ledger,
            })
        };
        open().map_err(|error| FileError::Unwritable(root.to_owned(), error))
    }

    /// Draws a take into a folder of its own, which is no part of the baseline until [`Self::commit`], and names it.
    pub fn store(
        &self,
        case: &Case,
        renderer: &Renderer<'_>,
        take: &Take,
        digest: Digest,
        signature: &Signature,
    ) -> Result<String, FarmError> {
        let hash = Fields::default()
            .add(case.key())
            .add(digest)
            .add_json(&take.camera.viewport)
            .add_json(signature)
            .finish();
        let [rig, skin, name] =
            [&case.rig, case.skin_name(), &case.take_name()].map(|name| portable_name(name, &[]));
        let folder = format!(
            "{FRAMES_FOLDER}/{rig}/{skin}/{name}.{}",
            &hash.to_string()[..12]
        );
        self.list(&folder)?;
        // By rename, since the folder may be one that the index names already.
        let write =
            |name: &str, bytes: &[u8]| write_whole(&self.root.join(&folder).join(name), bytes);
        write(
            SIGNATURE_FILE,
            &serde_json::to_vec(signature).unwrap_or_default(),
        )?;
        let keep = Keep {
            sheet: None,
            skin: case.skin.clone(),
            ..Keep::default()
        };
        stage_frame_set(
            renderer,
            std::slice::from_ref(take),
            &keep,
            &|name, content| {
                let mut bytes = Vec::new();
                content
                    .read_to_end(&mut bytes)
                    .map_err(|error| FileError::Unwritable(self.root.join(&folder), error))?;
                Ok(write(name, &bytes)?)
            },
        )?;
        Ok(folder)
    }

    fn list(&self, folder: &str) -> Result<(), FileError> {
        (&self.ledger)
            .write_all(format!("\n{folder}\n").as_bytes())
            .map_err(|error| self.unwritable(LEDGER_FILE, error))
    }

    fn unwritable(&self, name: &str, error: io::Error) -> FileError {
        FileError::Unwritable(self.root.join(name), error)
    }

    /// Sets or removes entries, all at once, and clears away the frames that no entry needs.
    pub fn commit(
        self,
        changes: impl IntoIterator<Item = (Case, Option<AcceptedCase>)>,
    ) -> Result<(), FarmError> {
        let old = Index::read(&self.root)?;
        let mut entries: BTreeMap<String, AcceptedCase> = old
            .iter()
            .flat_map(|old| &old.entries)
            .map(|entry| (entry.case.key(), entry.clone()))
            .collect();
        for (case, entry) in changes {
            match entry {
                Some(entry) => entries.insert(case.key(), entry),
                None => entries.remove(&case.key()),
            };
        }
        let new = Index {
            spec: BaselineSpec::Current,
            raster_rules: RASTER_RULES,
            entries: entries.into_values().collect(),
        };
        let needed: BTreeSet<&str> = new.folders().collect();
        old.iter()
            .flat_map(Index::folders)
            .filter(|folder| !needed.contains(folder))
            .try_for_each(|folder| self.list(folder))?;
        if old
            .as_ref()
            .map_or(!new.entries.is_empty(), |old| *old != new)
        {
            self.swap_index(&new)
                .map_err(|error| self.unwritable(INDEX_FILE, error))?;
        }
        Ok(self
            .sweep(&needed)
            .map_err(|error| self.unwritable(LEDGER_FILE, error))?)
    }

    fn swap_index(&self, index: &Index) -> io::Result<()> {
        let staged = self.root.join(format!(".{INDEX_FILE}.new"));
        let mut file = File::create(&staged)?;
        file.write_all(index.to_text().as_bytes())?;
        // Else a power cut could keep the rename and lose the text.
        file.sync_all()?;
        fs::rename(staged, self.root.join(INDEX_FILE))
    }

    fn sweep(&self, needed: &BTreeSet<&str>) -> io::Result<()> {
        let mut ledger = &self.ledger;
        let mut listed = Vec::new();
        io::Seek::rewind(&mut ledger)?;
        ledger.read_to_end(&mut listed)?;
        let text = String::from_utf8_lossy(&listed);
        // Letter case is ignored, as some file systems ignore it.
        let needed: BTreeSet<String> = needed.iter().map(|folder| folder.to_lowercase()).collect();
        for folder in text
            .lines()
            .filter(|folder| is_set_folder(folder) && !needed.contains(&folder.to_lowercase()))
        {
            remove_frame_set(&self.root.join(folder));
            // Only an empty folder goes.
            Path::new(folder)
                .ancestors()
                .take(4)
                .for_each(|folder| drop(fs::remove_dir(self.root.join(folder))));
        }
        ledger.set_len(0)
    }
}

/// Removes the files that [`Writer::store`] wrote, and no others. One that stays costs only its space.
fn remove_frame_set(folder: &Path) {
    let sidecar = Sidecar::read(&folder.join(SIDECAR_NAME)).ok();
    for entry in folder.read_dir().into_iter().flatten().flatten() {
        let name = entry.file_name().to_string_lossy().into_owned();
        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // The sidecar is written last. Without it, all that can be known is that an accept was cut short here.
            let digests = sidecar.as_ref().map(|sidecar| digests_of(sidecar, &name));
            remove_frames(&entry.path(), digests);
        } else if [SIDECAR_NAME, SIGNATURE_FILE].contains(&&*name)
            || name.starts_with(STAGED_PREFIX)
        {
            drop(fs::remove_file(entry.path()));
        }
    }
}

fn digests_of<'a>(sidecar: &'a Sidecar, dir: &str) -> &'a [String] {
    sidecar
        .sets
        .iter()
        .find(|set| set.dir == dir)
        .map_or(&[], |set| &set.digests)
}

/// Removes an animation's frames, except any that `digests` shows to have been added or painted over.
fn remove_frames(folder: &Path, digests: Option<&[String]>) {
    let entries: Vec<_> = folder.read_dir().into_iter().flatten().flatten().collect();
    entries.par_iter().for_each(|entry| {
        let name = entry.file_name().to_string_lossy().into_owned();
        let is_own = match (frame_index(&name), digests) {
            (Some(index), Some(digests)) => digests
                .get(index)
                .is_some_and(|digest| !differs(&entry.path(), digest)),
            (Some(_), None) => true,
            (None, _) => name.starts_with(STAGED_PREFIX),
        };
        if is_own {
            drop(fs::remove_file(entry.path()));
        }
    });
    drop(fs::remove_dir(folder));
}

fn frame_index(name: &str) -> Option<usize> {
    name.strip_prefix('f')?.strip_suffix(".png")?.parse().ok()
}

/// Whether a file is a picture with other pixels. A Git LFS pointer or a damaged file is nobody's work.
fn differs(path: &Path, digest: &str) -> bool {
    let image = read_bytes(path)
        .ok()
        .and_then(|bytes| Image::from_png(&bytes).ok());
    image.is_some_and(|image| image.digest() != digest)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// As the first version of rigfarm writes it. Every later version must read it.
    const STORED: &str = r#"{"spec": "rigfarm-baseline/1", "rasterRules": 1, "entries": [
{"case":{"rig":"a/hero.json","skin":null,"animation":"walk","fps":12.0,"size":256},"drawn":null},
{"case":{"rig":"b.glb","skin":null,"animation":null,"fps":30.0,"size":64,"view":{"yaw":90.0,"pitch":0.0}},"drawn":{"digest":"00112233445566778899aabbccddeeff","frames":1,"viewport":{"x":-1.5,"y":0.0,"width":4.0,"height":2.0,"scale":16.0,"pixelWidth":64,"pixelHeight":32},"outside":["tail"],"folder":"frames/b.glb/default/setup.0123456789ab"}}
]}
"#;

    #[test]
    fn a_stored_index_opens_whole() {
        let index = Index::parse(STORED).unwrap();
        assert_eq!(
            index.entries[1].case.to_string(),
            "b.glb:default:setup@30fps@64px@side"
        );
        assert_eq!(index.to_text(), STORED);
    }

    #[test]
    fn a_damaged_index_is_refused() {
        assert!((0..STORED.trim_end().len()).all(|end| Index::parse(&STORED[..end]).is_err()));
        let first = STORED.lines().nth(1).unwrap();
        for (from, to, expected) in [
            ("baseline/1", "baseline/2", "rigfarm-baseline/1"),
            ("frames/b.glb", "frames/..", "not one of frames/"),
            ("\"pixelWidth\":64", "\"pixelWidth\":0", "1 to 8192"),
            ("00112233", "", "32 hexadecimal digits"),
            (first, &first.repeat(2), "listed twice"),
        ] {
            let problem = Index::parse(&STORED.replace(from, to)).unwrap_err();
            assert!(problem.contains(expected), "{problem}");
        }
    }
}
