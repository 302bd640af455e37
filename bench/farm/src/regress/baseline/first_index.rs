//! Reading the index of `rigfarm-baseline/1`, which named frames and no rigs.

use std::collections::BTreeMap;

use rigfarm_render::Viewport;
use serde::Deserialize;

use super::record::{AcceptedRig, Drawn, Entry, bounds_of};
use crate::digest::Digest;
use crate::regress::case::Case;

/// `rigfarm-baseline/1`.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct FirstIndex {
    raster_rules: u32,
    entries: Vec<FirstEntry>,
}

#[derive(Deserialize)]
struct FirstEntry {
    case: FirstCase,
    drawn: Option<FirstDrawn>,
}

#[derive(Deserialize)]
struct FirstCase {
    rig: String,
    #[serde(flatten)]
    case: Case,
}

#[derive(Deserialize)]
struct FirstDrawn {
    digest: Digest,
    frames: usize,
    viewport: Viewport,
    #[serde(default)]
    outside: Vec<String>,
    folder: String,
}

impl FirstIndex {
    pub fn records(self) -> impl Iterator<Item = AcceptedRig> {
        let mut entries = BTreeMap::<String, Vec<Entry>>::new();
        for FirstEntry { case, drawn } in self.entries {
            entries.entry(case.rig).or_default().push(Entry {
                case: case.case,
                version: None,
                pixels_only: true,
                mix: None,
                warnings: Vec::new(),
                rules: self.raster_rules,
                drawn: drawn.map(|drawn| Drawn {
                    digest: drawn.digest,
                    frames: drawn.frames,
                    bounds: bounds_of(drawn.viewport),
                    outside: drawn.outside,
                    folder: Some(drawn.folder),
                }),
            });
        }
        entries.into_iter().map(|(rig, entries)| AcceptedRig {
            rig,
            entries,
            ..AcceptedRig::default()
        })
    }
}
