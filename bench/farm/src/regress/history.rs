//! What the baseline has of one rig, and how the rig differs from each version in it.

use std::collections::{BTreeMap, BTreeSet};

use rigfarm_compare::{Action, Comparison, Kind};
use rigfarm_open::{Candidate, FoundRig, Options, Settings};
use rigfarm_render::RASTER_RULES;

use super::baseline::packed::PackedRig;
use super::baseline::record::{AcceptedRig, Entry, KnownError};
use super::baseline::restore::verify;
use super::case::Case;
use super::context::Context;
use super::loaded::LoadedRig;
use super::plan::Plan;
use crate::digest::Digest;
use crate::error::{ErrorRow, FarmError, contained};

/// A rig of the baseline.
pub(crate) enum Past {
    Stored(PackedRig),
    /// One in a plain folder, with its name.
    Plain(String, FoundRig),
}

impl Past {
    pub fn name(&self) -> &str {
        match self {
            Self::Stored(record) => &record.rig,
            Self::Plain(name, _) => name,
        }
    }

    pub fn record(&self) -> Option<&PackedRig> {
        match self {
            Self::Stored(record) => Some(record),
            Self::Plain(..) => None,
        }
    }
}

/// An accepted version that is not the present one.
pub(crate) struct Earlier {
    pub rig: LoadedRig,
    /// From it to the present one.
    pub comparison: Comparison,
}

#[derive(Default)]
pub(crate) struct History {
    /// For a rig in a plain folder: an entry for each of its cases, with no frames.
    pub record: AcceptedRig,
    pub is_plain: bool,
    pub earlier: BTreeMap<Digest, Earlier>,
    /// The versions whose files are not as they were stored.
    pub damage: BTreeMap<Digest, ErrorRow>,
    /// The rig in a plain folder, until it has been compared.
    plain: Option<LoadedRig>,
}

impl History {
    /// `settings` say what would be drawn of a rig in a plain folder.
    pub fn of(
        past: Option<&Past>,
        settings: &Settings,
        context: &Context<'_>,
    ) -> Result<Self, FarmError> {
        if let Some(Past::Plain(name, found)) = past {
            return Self::plain(name, found, settings, context);
        }
        Ok(Self {
            record: past
                .and_then(Past::record)
                .map(PackedRig::unpack)
                .transpose()?
                .unwrap_or_default(),
            ..Self::default()
        })
    }

    fn plain(
        name: &str,
        found: &FoundRig,
        settings: &Settings,
        context: &Context<'_>,
    ) -> Result<Self, FarmError> {
        let mut history = Self {
            is_plain: true,
            ..Self::default()
        };
        history.record.rig = name.to_owned();
        let read = context.contained(|| LoadedRig::read(found, settings, &context.page_names))?;
        let rig = match read {
            Ok(rig) => rig,
            Err(error) => {
                // Nothing can be accepted into a plain folder, so what is broken there is known.
                history.record.errors.push(KnownError {
                    name: name.to_owned(),
                    error,
                    files: Some(files_digest(found)),
                });
                return Ok(history);
            }
        };
        for look in Plan::new(&rig.candidate, settings).looks {
            let mix = look.mix();
            let cases = look
                .cases
                .into_iter()
                .filter(|case| has_skin(&rig.candidate, case));
            history.record.entries.extend(cases.map(|case| Entry {
                case,
                version: Some(rig.id),
                pixels_only: false,
                mix,
                warnings: Vec::new(),
                rules: RASTER_RULES,
                drawn: None,
            }));
        }
        history.record.version = Some(rig.id);
        history.plain = Some(rig);
        Ok(history)
    }

    /// Compares each version with the present one, and notes those that are damaged.
    pub fn compare(&mut self, current: &LoadedRig, context: &Context<'_>) -> Result<(), FarmError> {
        let Context { store, pages, .. } = context;
        let mut rigs = Vec::from_iter(self.plain.take());
        for (&id, version) in &self.record.versions {
            let restored = context.contained(|| match id == current.id {
                true => verify(version, store).map(|()| None),
                false => LoadedRig::restore(version, store).map(Some),
            })?;
            match restored {
                Ok(rig) => rigs.extend(rig),
                Err(error) => _ = self.damage.insert(id, error),
            }
        }
        for rig in rigs.into_iter().filter(|rig| rig.id != current.id) {
            let comparison = rig.compare(current, pages)?;
            self.earlier.insert(rig.id, Earlier { rig, comparison });
        }
        Ok(())
    }

    /// An accepted version, if it has been read and is not the present one.
    pub fn loaded(&self, id: Digest) -> Option<&LoadedRig> {
        let earlier = self.earlier.get(&id).map(|earlier| &earlier.rig);
        earlier.or(self.plain.as_ref())
    }

    /// For the key of each case that was accepted, under this name or an earlier one, the index of its entry.
    pub fn entries_of(&self, plan: &Plan) -> BTreeMap<String, usize> {
        let keys = BTreeSet::from_iter(plan.cases().map(Case::key));
        let mut found = BTreeMap::new();
        let mut others = Vec::new();
        for (at, entry) in self.record.entries.iter().enumerate() {
            let key = entry.case.key();
            match keys.contains(&key) {
                true => _ = found.insert(key, at),
                false => others.push((at, entry)),
            }
        }
        for (at, entry) in others {
            let earlier = entry.version.and_then(|id| self.earlier.get(&id));
            let key = earlier.map(|earlier| renamed(&entry.case, &earlier.comparison).key());
            if let Some(key) = key.filter(|key| keys.contains(key)) {
                found.entry(key).or_insert(at);
            }
        }
        found
    }
}

/// A hash of those of a rig's files that can be found and read, whatever line ends a checkout gave them.
pub(crate) fn files_digest(found: &FoundRig) -> Digest {
    let paths = contained(|| Ok(found.input_files(&Options::default())));
    let contents = paths.into_iter().flatten().flatten().filter_map(|path| {
        let mut bytes = rigfarm_files::read_bytes(&path).ok()?;
        bytes.retain(|&byte| byte != b'\r');
        Some(bytes)
    });
    contents.collect()
}

pub(crate) fn has_skin(candidate: &Candidate, case: &Case) -> bool {
    match (candidate, &case.skin) {
        (_, None) => true,
        (Candidate::Spine(rig), Some(skin)) => rig.has_skin(skin),
        (Candidate::Gltf(..), Some(_)) => false,
    }
}

/// An earlier case, under the names that its skin and its animation have now.
fn renamed(case: &Case, comparison: &Comparison) -> Case {
    let mut case = case.clone();
    let mut pairs = comparison.animations.iter();
    if let Some(pair) = pairs.find(|pair| pair.old == case.animation && pair.old.is_some()) {
        case.animation = pair.new.clone().or(case.animation);
    }
    let rename = comparison.changes.iter().find(|change| {
        change.object.kind == Kind::Skin
            && change.action == Action::Renamed
            && change.old.as_str() == Some(case.skin_name())
    });
    if let Some(change) = rename {
        case.skin = Some(change.object.name.clone());
    }
    case
}
