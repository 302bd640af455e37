//! The parts that fit exactly in a box, which they do not do by chance.

use std::collections::BTreeMap;

use rigfarm_render::Camera;

use crate::session::{Sample, Session};
use crate::track::{Fit, are_many_right, fits};
use crate::{CheckError, limits, lockstep};

/// By sample and part, for those that show plainly.
#[derive(Default)]
pub(super) struct PartFits(BTreeMap<(usize, usize), Fit>);

impl PartFits {
    pub fn of(
        session: &Session<'_>,
        samples: &[Sample],
        camera: &Camera,
    ) -> Result<Self, CheckError> {
        let shot = session.renderer.shot;
        let jobs = Vec::from_iter(session.frames(samples, camera)?.into_iter().zip(samples));
        jobs.iter()
            .try_for_each(|(frame, _)| limits::admit(shot, frame))?;
        let all = lockstep::run(
            session.renderer.backend,
            &jobs,
            async |(frame, sample), port| fits(frame, &sample.reference, shot.scene(), port).await,
        )?;
        let entries = all.into_iter().enumerate().flat_map(|(sample, own)| {
            own.into_iter()
                .map(move |(part, fit)| ((sample, part), fit))
        });
        Ok(Self(entries.collect()))
    }

    fn exact(&self) -> impl Iterator<Item = (&(usize, usize), &Fit)> {
        self.0.iter().filter(|(_, fit)| fit.is_exact(fit.visible))
    }

    /// A third of the parts, or half the ink, are exact: the box is right, and the rest are wrong.
    pub fn is_decisive(&self) -> bool {
        let count = self.exact().count();
        let exact_ink: f64 = self.exact().map(|(_, fit)| fit.visible).sum();
        let ink: f64 = self.0.values().map(|fit| fit.visible).sum();
        count > 0 && (are_many_right(count, self.0.len()) || 2.0 * exact_ink >= ink)
    }

    /// Whether at least so many that are exact here are plainly off in another box, over all the samples.
    pub fn are_spoilt_in(
        &self,
        least: usize,
        other: impl FnOnce() -> Result<Self, CheckError>,
    ) -> Result<bool, CheckError> {
        if self.exact().count() < least {
            return Ok(false);
        }
        let other = other()?;
        let there = self.exact().filter_map(|(key, _)| other.0.get(key));
        Ok(there.filter(|fit| !fit.is_clean()).count() >= least)
    }
}
