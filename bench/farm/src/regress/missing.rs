//! Pictures of what the baseline has and the assets do not, so that a reviewer sees what pruning would lose.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry as Slot;

use super::baseline::record::Entry;
use super::film::Projector;
use super::history::History;
use super::judged::{Judged, Subject};
use super::loaded::LoadedRig;
use super::outcome::PICTURED_PIXELS;
use super::visit::Visit;
use crate::digest::Digest;
use crate::error::FarmError;
use crate::evidence::Evidence;

impl Visit<'_> {
    /// `current` is the rig as it now is, if it is there.
    pub fn picture_missing(
        &self,
        judged: &[Judged<'_>],
        history: &History,
        current: Option<&LoadedRig>,
    ) -> Result<(), FarmError> {
        let mut restored = BTreeMap::new();
        for one in judged {
            let Subject::Missing(at) = one.subject else {
                continue;
            };
            let entry = &history.record.entries[at];
            let Some(id) = entry.version else {
                continue;
            };
            let draw = |plays| {
                let rig = match history.loaded(id).or(current.filter(|rig| rig.id == id)) {
                    Some(rig) => rig,
                    None => self.restore(id, history, &mut restored)?,
                };
                self.accepted_frames(rig, entry, plays)
            };
            // The result stands without its picture.
            drop(
                self.context
                    .contained(|| self.context.picture(&one.row, draw))?,
            );
        }
        Ok(())
    }

    fn restore<'r>(
        &self,
        id: Digest,
        history: &History,
        restored: &'r mut BTreeMap<Digest, LoadedRig>,
    ) -> Result<&'r LoadedRig, FarmError> {
        Ok(match restored.entry(id) {
            Slot::Occupied(rig) => rig.into_mut(),
            Slot::Vacant(slot) => {
                let version = history.record.versions.get(&id);
                let version =
                    version.ok_or_else(|| FarmError::Damaged("a version is not listed".into()))?;
                slot.insert(LoadedRig::restore(version, &self.context.store)?)
            }
        })
    }

    fn accepted_frames(
        &self,
        rig: &LoadedRig,
        entry: &Entry,
        plays: bool,
    ) -> Result<Option<Evidence>, FarmError> {
        let case = &entry.case;
        let opened = rig.open(case.skin.as_deref(), &entry.playlist(), &self.context.pages)?;
        let projector = Projector::new(self.backend, &opened.shot, self.settings.background);
        let viewport = match entry.viewport()? {
            None => projector.fitted(case)?,
            accepted => accepted,
        };
        let Some(viewport) = viewport else {
            return Ok(None);
        };
        let pixels = if plays { PICTURED_PIXELS } else { 1 };
        let take = projector.take(case, viewport)?;
        Evidence::of_take(&projector.renderer, &take, "baseline", pixels).map(Some)
    }
}
