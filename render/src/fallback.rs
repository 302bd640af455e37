//! A card with the CPU behind it, for `auto`.

use std::sync::{Arc, OnceLock};

use crate::job::{Frame, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Backend, BackendInfo, Cpu, Image, RenderError};

/// Who is told when a card is given up.
pub(crate) type Warn = Arc<dyn Fn(&str) + Send + Sync>;

/// Does a call again on the CPU if the card cannot do it. Both are exact, so the caller sees no difference.
pub(crate) struct Fallback {
    card: Arc<dyn Backend>,
    cpu: Cpu,
    warn: Warn,
    /// Set once the card has failed. It gets no more work.
    failed: OnceLock<()>,
    /// Set once a frame was too large for the card. It still gets the other calls.
    outgrown: OnceLock<()>,
}

impl Fallback {
    pub fn new(card: Arc<dyn Backend>, warn: impl Fn(&str) + Send + Sync + 'static) -> Self {
        Self {
            card,
            cpu: Cpu::default(),
            warn: Arc::new(warn),
            failed: OnceLock::new(),
            outgrown: OnceLock::new(),
        }
    }

    fn run<T>(
        &self,
        call: impl Fn(&dyn Backend) -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        if self.failed.get().is_none() {
            match call(&*self.card) {
                Err(RenderError::Device(reason)) => {
                    self.failed
                        .get_or_init(|| self.say(&format!("failed: {reason}")));
                }
                Err(RenderError::OverAdapterLimit(what)) => {
                    self.outgrown.get_or_init(|| {
                        self.say(&format!("cannot bind the {what} of some frames"))
                    });
                }
                outcome => return outcome,
            }
        }
        call(&self.cpu)
    }

    fn say(&self, trouble: &str) {
        let card = self.card.info().device;
        (self.warn)(&format!(
            "the GPU {card} {trouble}; the CPU does that work instead, with the same results"
        ));
    }
}

impl Backend for Fallback {
    fn info(&self) -> BackendInfo {
        let card = self.card.info();
        let cpu = self.cpu.info();
        if self.failed.get().is_some() {
            BackendInfo {
                device: format!("{}, after {} failed", cpu.device, card.device),
                ..cpu
            }
        } else if self.outgrown.get().is_some() {
            BackendInfo {
                device: format!("{}, and the CPU for frames too large for it", card.device),
                ..card
            }
        } else {
            card
        }
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.run(|backend| backend.draw(frames))
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        self.run(|backend| backend.score(jobs))
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        self.run(|backend| backend.stats(jobs))
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        self.run(|backend| backend.probe(probes))
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicUsize, Ordering};

    use super::*;
    use crate::self_test::{SceneSpec, thorough};

    /// A card that answers every call with one error.
    struct Broken {
        error: fn() -> RenderError,
        calls: AtomicUsize,
    }

    impl Broken {
        fn new(error: fn() -> RenderError) -> Arc<Self> {
            Arc::new(Self {
                error,
                calls: AtomicUsize::new(0),
            })
        }

        fn refuse<T>(&self) -> Result<T, RenderError> {
            self.calls.fetch_add(1, Ordering::Relaxed);
            Err((self.error)())
        }
    }

    impl Backend for Broken {
        fn info(&self) -> BackendInfo {
            BackendInfo {
                name: "gpu",
                device: "Broken".into(),
                exact: true,
                batch_frames: 256,
            }
        }

        fn draw(&self, _: &[Frame]) -> Result<Vec<Image>, RenderError> {
            self.refuse()
        }

        fn score(&self, _: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
            self.refuse()
        }

        fn stats(&self, _: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
            self.refuse()
        }

        fn probe(&self, _: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
            self.refuse()
        }
    }

    #[test]
    fn a_failed_card_is_dropped_and_named_once() {
        static WARNINGS: AtomicUsize = AtomicUsize::new(0);
        let card = Broken::new(|| RenderError::Device("it was lost".into()));
        let backend = Fallback::new(card.clone(), |text| {
            assert!(text.contains("Broken failed: it was lost"), "{text}");
            WARNINGS.fetch_add(1, Ordering::Relaxed);
        });
        assert_eq!(backend.info(), card.info());
        thorough(&backend, [SceneSpec::default()]).unwrap();
        assert_eq!(card.calls.load(Ordering::Relaxed), 1);
        assert_eq!(WARNINGS.load(Ordering::Relaxed), 1);
        assert_eq!(backend.info().name, "cpu");
        assert!(backend.info().device.ends_with("after Broken failed"));
    }

    #[test]
    fn a_card_that_is_too_small_for_one_call_is_offered_the_next() {
        let card = Broken::new(|| RenderError::OverAdapterLimit("pages"));
        let backend = Fallback::new(card.clone(), |_| {});
        thorough(&backend, [SceneSpec::default()]).unwrap();
        assert_eq!(card.calls.load(Ordering::Relaxed), 4);
        assert!(backend.info().device.contains("the CPU"));
    }

    #[test]
    fn a_bad_request_is_not_held_against_the_card() {
        let card = Broken::new(|| RenderError::BadRequest("sizes differ".into()));
        let backend = Fallback::new(card.clone(), |text| panic!("{text}"));
        assert!(matches!(backend.draw(&[]), Err(RenderError::BadRequest(_))));
        assert_eq!(backend.info(), card.info());
    }
}
