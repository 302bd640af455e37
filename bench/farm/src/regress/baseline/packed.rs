//! One rig's part of the index, compressed until the run comes to that rig.

use std::io::{self, Read, Write};

use flate2::Compression;
use flate2::read::DeflateDecoder;
use flate2::write::DeflateEncoder;
use serde::Deserialize;

use super::record::{AcceptedRig, Entry};
use super::store::FileName;
use super::version::Version;
use crate::error::FarmError;

#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(try_from = "AcceptedRig")]
pub(crate) struct PackedRig {
    /// Its path from the asset folder.
    pub rig: String,
    /// The stored files that it needs.
    pub files: Vec<FileName>,
    /// The frame sets that are left from `rigfarm-baseline/1`.
    pub folders: Vec<String>,
    /// Of all its frames.
    pub pixels: u64,
    /// Its lines of `baseline.json`, deflated.
    pub packed: Box<[u8]>,
}

impl TryFrom<AcceptedRig> for PackedRig {
    type Error = String;

    fn try_from(record: AcceptedRig) -> Result<Self, String> {
        let record = record.with_versions_filled_in();
        record.validate()?;
        Ok(Self::new(&record))
    }
}

impl PackedRig {
    pub fn new(record: &AcceptedRig) -> Self {
        let mut encoder = DeflateEncoder::new(Vec::new(), Compression::fast());
        // Writing to memory cannot fail.
        let packed = encoder
            .write_all(record.to_text().as_bytes())
            .and_then(|()| encoder.finish());
        let entries = || record.entries.iter();
        Self {
            rig: record.rig.clone(),
            files: record.versions.values().flat_map(Version::files).collect(),
            folders: entries()
                .filter_map(Entry::folder)
                .map(str::to_owned)
                .collect(),
            pixels: entries()
                .filter_map(Entry::pixels)
                .fold(0, u64::saturating_add),
            packed: packed.unwrap_or_default().into(),
        }
    }

    pub fn text(&self) -> io::Result<String> {
        let mut text = String::new();
        DeflateDecoder::new(&*self.packed).read_to_string(&mut text)?;
        Ok(text)
    }

    pub fn unpack(&self) -> Result<AcceptedRig, FarmError> {
        let record = self
            .text()
            .and_then(|text| Ok(serde_json::from_str::<AcceptedRig>(&text)?));
        let record = record.map_err(|error| FarmError::Defect(error.to_string()))?;
        Ok(record.with_versions_filled_in())
    }
}
