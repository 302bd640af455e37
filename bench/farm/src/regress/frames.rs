//! Drawing a baseline's accepted animations again, as frame sets that `check` reads.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use rigfarm_files::{OutputFolder, portable_name};
use rigfarm_open::{PageCache, Pattern};
use rigfarm_render::Backend;
use rigfarm_render::frames::{Keep, SIDECAR_NAME, stage_frame_set};

use super::baseline::index::Index;
use super::baseline::packed::PackedRig;
use super::baseline::record::{AcceptedRig, Entry};
use super::baseline::store::Store;
use super::baseline::writer::lock_for_reading;
use super::film::Projector;
use super::loaded::{IDLE_PAGE_BYTES, LoadedRig};
use super::selection::Selection;
use crate::digest::Digest;
use crate::error::FarmError;
use crate::progress::Progress;

/// Lists the frame sets, and is written last.
const LIST_FILE: &str = "sets.txt";

/// The frame sets of a baseline.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct BaselineFrames {
    /// Those that were written, one for each rig and skin.
    pub written: Vec<PathBuf>,
    /// Those that a `rigfarm-baseline/1` folder holds already. It has no rigs to draw others from.
    pub stored: Vec<PathBuf>,
}

/// Entries with the same key share a frame set: the skin, the transition, the version and the raster rules.
type SetKey<'a> = (Option<&'a str>, Option<&'a str>, Digest, u32);

struct FrameWriter<'a> {
    backend: &'a dyn Backend,
    store: Store,
    pages: PageCache,
    output: OutputFolder,
}

/// Writes the frames of each result that one of `only` names, or of them all, and verifies their digests.
pub fn write_baseline_frames(
    baseline: &Path,
    only: &[Pattern],
    out: &Path,
    backend: &dyn Backend,
    progress: &dyn Progress,
) -> Result<BaselineFrames, FarmError> {
    if !backend.info().exact {
        return Err(FarmError::Inexact(backend.info().name));
    }
    let _reading = lock_for_reading(baseline);
    let absent = || {
        FarmError::Baseline(
            baseline.to_owned(),
            "it holds no baseline; `regress --accept` makes one".into(),
        )
    };
    let index = Index::read(baseline)?
        .into_index(baseline)?
        .ok_or_else(absent)?;
    let records = index
        .rigs
        .iter()
        .map(PackedRig::unpack)
        .collect::<Result<Vec<_>, _>>()?;
    let rigs = Vec::from_iter(records.iter().map(|rig| rig.rig.as_str()));
    let names = records.iter().map(|rig| {
        let names = rig.entries.iter().map(|entry| entry.case.name(&rig.rig));
        (rig.rig.as_str(), Vec::from_iter(names))
    });
    let selection = Selection::new(only, &rigs);
    selection.require_each_used(names.clone())?;

    let writer = FrameWriter {
        backend,
        store: Store::new(baseline),
        pages: PageCache::keeping(IDLE_PAGE_BYTES),
        output: OutputFolder::begin(out, "baseline-frames")?,
    };
    let mut frames = BaselineFrames::default();
    let mut folders = Vec::new();
    let mut sets = Vec::new();
    progress.begin("rigs", index.rigs.len());
    for (rig, (_, names)) in records.iter().zip(names) {
        let chosen = selection.among(&rig.rig, &names);
        let entries = rig
            .entries
            .iter()
            .zip(names)
            .filter(|(_, name)| only.is_empty() || chosen.has(name));
        let entries = Vec::from_iter(entries.map(|(entry, _)| entry));
        frames.stored.extend(
            entries
                .iter()
                .filter_map(|entry| Some(baseline.join(entry.folder()?))),
        );
        let folder = portable_name(&rig.rig, &folders);
        sets.extend(writer.rig(rig, &entries, &folder)?);
        folders.push(folder);
        progress.step();
    }
    frames.written = sets.iter().map(|set| out.join(set)).collect();
    let list = sets.iter().flat_map(|set| [set, "\n"]);
    writer
        .output
        .write(LIST_FILE, String::from_iter(list).as_bytes())?;
    writer.output.commit(LIST_FILE)?;
    Ok(frames)
}

impl FrameWriter<'_> {
    /// Gives the paths of the frame sets within the output folder.
    fn rig(
        &self,
        record: &AcceptedRig,
        entries: &[&Entry],
        folder: &str,
    ) -> Result<Vec<String>, FarmError> {
        let mut groups = BTreeMap::<SetKey<'_>, Vec<&Entry>>::new();
        for entry in entries.iter().filter(|entry| entry.drawn.is_some()) {
            let transition = entry.mix.and(entry.case.animation.as_deref());
            if let Some(version) = entry.version {
                let key = (entry.case.skin.as_deref(), transition, version, entry.rules);
                groups.entry(key).or_default().push(entry);
            }
        }
        let mut skins = Vec::new();
        for ((skin, _, version, _), entries) in groups {
            let rig = LoadedRig::restore(&record.versions[&version], &self.store)?;
            let skin = portable_name(skin.unwrap_or("default"), &skins);
            self.frame_set(&rig, &record.rig, &entries, &format!("{folder}/{skin}"))?;
            skins.push(skin);
        }
        Ok(skins
            .iter()
            .map(|skin| format!("{folder}/{skin}"))
            .collect())
    }

    /// `entries` have one [`SetKey`].
    fn frame_set(
        &self,
        rig: &LoadedRig,
        name: &str,
        entries: &[&Entry],
        folder: &str,
    ) -> Result<(), FarmError> {
        let first = entries[0];
        let opened = rig.open(first.case.skin.as_deref(), &first.playlist(), &self.pages)?;
        let projector = Projector::new(self.backend, &opened.shot, None);
        let mut dirs = vec![SIDECAR_NAME.to_owned()];
        let mut takes = Vec::new();
        for entry in entries {
            let viewport = entry
                .viewport()?
                .ok_or(rigfarm_render::RenderError::NothingToDraw)?;
            let mut take = projector.take(&entry.case, viewport)?;
            take.dir = portable_name(&entry.case.take_name(), &dirs);
            dirs.push(take.dir.clone());
            takes.push(take);
        }
        let keep = Keep {
            skin: first.case.skin.clone(),
            sheet: None,
            ..Keep::default()
        };
        let sidecar = stage_frame_set(
            &projector.by_rules(first.rules),
            &takes,
            &keep,
            &|file, content| Ok(self.output.copy(&format!("{folder}/{file}"), content)?),
        )?;
        for (entry, take) in entries.iter().zip(&takes) {
            let set = sidecar.sets.iter().find(|set| set.dir == take.dir);
            if set.map(|set| Digest::from_iter(&set.digests))
                != entry.drawn.as_ref().map(|drawn| drawn.digest)
            {
                let name = entry.case.name(name);
                return Err(FarmError::Damaged(format!(
                    "{name} is not drawn as its digest says"
                )));
            }
        }
        Ok(())
    }
}
