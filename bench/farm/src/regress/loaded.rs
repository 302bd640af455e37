//! One version of a rig, from a folder or from a baseline, ready to compare and to open.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_compare::Comparison;
use rigfarm_open::{
    Candidate, Compared, FoundRig, Opened, Options, PageCache, Playlist, Settings, ShownArt,
};
use rigfarm_shot::Page;
use tempfile::TempDir;

use super::baseline::capture::{PageNames, Sources, capture};
use super::baseline::restore::restore;
use super::baseline::store::Store;
use super::baseline::version::Version;
use super::plan;
use crate::digest::Digest;
use crate::error::FarmError;

/// A rig holds its own pages, so the cache need keep little more than the last rig's, which the next may share.
pub(crate) const IDLE_PAGE_BYTES: usize = 8 << 20;

pub(crate) struct LoadedRig {
    pub candidate: Candidate,
    pub version: Version,
    pub id: Digest,
    pub art: ShownArt,
    origin: Origin,
    /// Every page that it has been opened with, by digest, so that no skin decodes one again.
    held: Mutex<HashMap<[u8; 32], Arc<Page>>>,
}

enum Origin {
    Folder(Sources),
    Baseline { _scratch: Vec<TempDir> },
}

impl LoadedRig {
    /// Reads a rig and hashes its files. No image is decoded.
    ///
    /// `settings` say which skins are drawn. Those of the rig's own project say where its art is.
    pub fn read(
        found: &FoundRig,
        settings: &Settings,
        names: &PageNames,
    ) -> Result<Self, FarmError> {
        let candidate = found.read()?;
        let skins = plan::skins(&candidate, settings);
        let captured = capture(&candidate, found.settings()?.pma, &skins, names)?;
        Ok(Self {
            candidate,
            id: captured.version.id(),
            version: captured.version,
            art: captured.art,
            held: Mutex::default(),
            origin: Origin::Folder(captured.sources),
        })
    }

    pub fn restore(version: &Version, store: &Store) -> Result<Self, FarmError> {
        let restored = restore(version, store)?;
        Ok(Self {
            candidate: restored.candidate,
            id: version.id(),
            version: version.clone(),
            art: restored.art,
            held: Mutex::default(),
            origin: Origin::Baseline {
                _scratch: restored.scratch,
            },
        })
    }

    /// Stores each of its files that the baseline lacks, or holds damaged.
    pub fn keep(&self, store: &Store) -> Result<(), FarmError> {
        match &self.origin {
            Origin::Folder(sources) => sources.keep(&self.version, store),
            Origin::Baseline { .. } => Ok(()),
        }
    }

    /// `None` is the default skin alone.
    pub fn open(
        &self,
        skin: Option<&str>,
        playlist: &Playlist,
        pages: &PageCache,
    ) -> Result<Opened, FarmError> {
        let options = Options {
            skin: skin.map(str::to_owned),
            playlist: playlist.clone(),
            ..Options::default()
        };
        let opened = match (&self.origin, &self.candidate) {
            (Origin::Baseline { .. }, Candidate::Spine(rig)) => {
                let art = self.art.in_skin(skin.or(Some("default")));
                Candidate::Spine(rig.clone().with_art(art.clone())).open(&options, pages)?
            }
            _ => self.candidate.open(&options, pages)?,
        };
        let mut held = self.held.lock().unwrap_or_else(PoisonError::into_inner);
        held.extend(
            opened
                .shot
                .scene()
                .pages
                .iter()
                .map(|page| (*page.digest(), Arc::clone(page))),
        );
        Ok(opened)
    }

    /// Everything that differs in a later version.
    pub fn compare(&self, new: &Self, pages: &PageCache) -> Result<Comparison, FarmError> {
        let [old, new] = [self, new].map(|rig| Compared {
            candidate: &rig.candidate,
            art: Some(&rig.art),
        });
        Ok(old.compare(new, pages)?)
    }
}
