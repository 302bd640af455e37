//! Sparing the rigs of a run the reading of what they have in common.

use std::path::Path;
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_runtime::Rig;
use rigfarm_spine::{Precedent, SkeletonData};

use crate::error::OpenError;

/// The last skeleton that was unlike the one before, which lends to those that follow. Clones share it.
#[derive(Clone, Debug, Default)]
pub struct Precedents(Arc<Mutex<Option<Arc<Lender>>>>);

#[derive(Debug)]
struct Lender {
    precedent: Precedent,
    rig: Arc<Rig>,
}

impl Precedents {
    /// The result is the same whatever was read before.
    pub(crate) fn read(&self, bytes: &[u8], path: &Path) -> Result<Arc<Rig>, OpenError> {
        let latest = || self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let lender = latest().clone();
        let precedent = lender.as_ref().map(|lender| &lender.precedent);
        let name = path.display().to_string();
        let (data, successor) = SkeletonData::from_bytes_like(bytes, &name, precedent)?;
        let rig = Rig::like(data, lender.as_ref().map(|lender| &*lender.rig))
            .map_err(|error| OpenError::Runtime(path.to_owned(), error))?;
        if let Some(precedent) = successor {
            let rig = Arc::clone(&rig);
            *latest() = Some(Arc::new(Lender { precedent, rig }));
        }
        Ok(rig)
    }
}
