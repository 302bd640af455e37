//! Telling a rig that was renamed, moved or exported in another form from one that went and one that came.

use std::collections::HashMap;
use std::hash::Hash;
use std::path::Path;

use rayon::prelude::*;
use rigfarm_compare::Fingerprint;
use rigfarm_open::{SettingsFile, rig_stem};

use super::baseline::capture::PageNames;
use super::baseline::store::Store;
use super::history::Past;
use super::loaded::LoadedRig;
use super::prepare::RigPair;
use super::request::RegressRequest;
use crate::digest::Digest;
use crate::error::{FarmError, contained};

/// A rig that only one side has.
struct Single {
    /// Its place among all the rigs.
    at: usize,
    name: String,
    /// Its version and its names, if it can be read.
    traits: Option<(Digest, Fingerprint)>,
}

impl Single {
    fn version(&self) -> Option<Digest> {
        Some(self.traits.as_ref()?.0)
    }

    fn stem(&self) -> String {
        rig_stem(Path::new(&self.name))
    }

    fn likeness(&self, other: &Self) -> Option<f64> {
        Some(
            self.traits
                .as_ref()?
                .1
                .similarity(&other.traits.as_ref()?.1),
        )
    }
}

#[derive(Default)]
struct Pairing {
    gone: Vec<Single>,
    come: Vec<Single>,
    /// The places of the old rig and of the new.
    pairs: Vec<(usize, usize)>,
}

/// Gives each new rig the past of the gone one that it evidently is.
pub(super) fn pair_renamed(
    rigs: &mut Vec<RigPair>,
    config: &SettingsFile,
    request: &RegressRequest,
) -> Result<(), FarmError> {
    if rigs.iter().all(|rig| rig.found.is_some()) || rigs.iter().all(|rig| rig.past.is_some()) {
        return Ok(());
    }
    let store = Store::new(&request.baseline);
    let names = PageNames::default();
    let single = |(at, rig): (usize, &RigPair)| {
        let loaded = contained(|| load(rig, config, &store, &names))?
            .ok()
            .flatten();
        Ok(Single {
            at,
            name: rig.name.clone(),
            traits: loaded.map(|rig| (rig.id, rig.candidate.fingerprint())),
        })
    };
    let singles = |is_single: fn(&RigPair) -> bool| {
        let rigs = rigs
            .par_iter()
            .enumerate()
            .filter(|(_, rig)| is_single(rig));
        rigs.map(single).collect::<Result<Vec<_>, FarmError>>()
    };
    let mut pairing = Pairing {
        gone: singles(|rig| rig.found.is_none())?,
        come: singles(|rig| rig.past.is_none())?,
        ..Pairing::default()
    };
    pairing.by_key(|rig| Some((rig.version()?, rig.stem())));
    pairing.by_key(Single::version);
    pairing.by_key(|rig| Some(Path::new(&rig.name).with_file_name(rig.stem())));
    // Accepting a guess would replace a rig that may only be out of sight.
    pairing
        .gone
        .retain(|rig| request.unmounted_folder(&rig.name).is_none());
    pairing.by_likeness();
    for (gone, come) in pairing.pairs {
        rigs[come].past = rigs[gone].past.take();
    }
    rigs.retain(|rig| rig.found.is_some() || rig.past.is_some());
    Ok(())
}

/// The one side that a rig has. `None` if the baseline kept only its pixels or its error.
fn load(
    rig: &RigPair,
    config: &SettingsFile,
    store: &Store,
    names: &PageNames,
) -> Result<Option<LoadedRig>, FarmError> {
    match (&rig.found, &rig.past) {
        (Some(found), _) | (_, Some(Past::Plain(_, found))) => {
            LoadedRig::read(found, &rig.settings(config), names).map(Some)
        }
        (_, Some(Past::Stored(record))) => {
            let record = record.unpack()?;
            let version = record.version.and_then(|id| record.versions.get(&id));
            version
                .map(|version| LoadedRig::restore(version, store))
                .transpose()
        }
        (None, None) => Ok(None),
    }
}

impl Pairing {
    /// Pairs those with equal keys, in order of name.
    fn by_key<K: Hash + Eq>(&mut self, key: impl Fn(&Single) -> Option<K>) {
        let mut waiting = HashMap::<K, Vec<Single>>::new();
        let mut left = Vec::new();
        for rig in self.come.drain(..).rev() {
            match key(&rig) {
                Some(key) => waiting.entry(key).or_default().push(rig),
                None => left.push(rig),
            }
        }
        self.gone.retain(|rig| {
            let twin = key(rig).and_then(|key| waiting.get_mut(&key)?.pop());
            self.pairs
                .extend(twin.as_ref().map(|twin| (rig.at, twin.at)));
            twin.is_none()
        });
        self.come = left
            .into_iter()
            .chain(waiting.into_values().flatten())
            .collect();
        self.come.sort_by_key(|rig| rig.at);
    }

    /// Of rigs that are equally alike, one of the same file name is preferred, and then the first.
    fn by_likeness(&mut self) {
        for rig in &self.gone {
            let rank = |(at, other): (usize, &Single)| {
                let likeness = rig
                    .likeness(other)
                    .filter(|likeness| *likeness >= Fingerprint::SAME_RIG)?;
                Some((likeness, rig.stem() == other.stem(), at))
            };
            let ranked = self.come.iter().enumerate().rev().filter_map(rank);
            if let Some((.., at)) = ranked.max_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1))) {
                self.pairs.push((rig.at, self.come.remove(at).at));
            }
        }
    }
}
