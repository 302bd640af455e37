//! One rate for all the candidates of a batch, where the frames record none.

use rigfarm_check::{Lengths, References};
use rigfarm_files::Fence;

use super::BatchRequest;
use crate::FarmError;
use crate::error::contained;
use crate::subject::{SharedPages, Subject};

impl BatchRequest {
    /// Settles the rate by a sample of the whole list of candidates, so that every shard settles on the same.
    pub(super) fn time(
        &self,
        frames: &References,
        candidates: &[(String, Subject)],
        fence: &Fence,
    ) -> Result<References, FarmError> {
        let pages = SharedPages::default();
        // In this order the first few are spread evenly over the list, however many are taken.
        let mut order = Vec::from_iter(0..candidates.len());
        order.sort_unstable_by_key(|at| at.reverse_bits());
        let shots = order.into_iter().filter_map(|at| {
            let opened = contained(|| {
                let (candidate, options) = candidates[at].1.read_within(&self.look, fence)?;
                pages.open(&candidate, &options)
            });
            // A candidate that cannot be opened has no say, and gets its row of error later.
            Some(opened.ok()?.ok()?.shot)
        });
        Ok(frames.timed(shots, self.play_as.as_deref(), Lengths::UnderTest)?)
    }
}
