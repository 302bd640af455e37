//! What stands in for the `gpu` and `raster` back ends in a build without the `gpu` feature.
//!
//! Callers compile unchanged. No adapter is ever found, so none of these types has a value.

#![allow(
    missing_docs,
    reason = "each item is documented where the feature is on"
)]

use crate::job::{Frame, FrameStats, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::{Backend, BackendInfo, GpuTuning, Image, RenderError};

#[derive(Clone, Debug)]
enum Never {}

#[derive(Clone, Debug)]
pub struct Adapter(Never);

#[derive(Debug)]
pub struct Gpu(Never);

#[derive(Debug)]
pub struct Raster(Never);

impl Adapter {
    pub const WHY_NONE: &str = "rigfarm was built without its `gpu` feature";
    pub const HOW_TO_GET_ONE: &str = "\
This rigfarm was built without its `gpu` feature, and looks for none. To use a GPU, build it with `--features gpu`.";

    pub fn all() -> Vec<Self> {
        Vec::new()
    }

    pub fn name(&self) -> &str {
        match self.0 {}
    }

    pub fn api(&self) -> &'static str {
        match self.0 {}
    }

    pub fn driver(&self) -> String {
        match self.0 {}
    }

    pub fn is_software(&self) -> bool {
        match self.0 {}
    }

    pub fn is_discrete(&self) -> bool {
        match self.0 {}
    }

    pub fn bus(&self) -> &str {
        match self.0 {}
    }

    pub fn describe(&self) -> String {
        match self.0 {}
    }

    pub fn open(&self, _: GpuTuning) -> Result<Gpu, RenderError> {
        match self.0 {}
    }
}

impl Gpu {
    #[doc(hidden)]
    pub fn destroy(&self) {
        match self.0 {}
    }

    pub(crate) fn test_as_spare(&self) -> Result<(), RenderError> {
        match self.0 {}
    }
}

impl Raster {
    pub fn open(adapter: &Adapter, _msaa: bool) -> Result<Self, RenderError> {
        match adapter.0 {}
    }
}

macro_rules! absent_backend {
    ($name:ident) => {
        impl Backend for $name {
            fn info(&self) -> BackendInfo {
                match self.0 {}
            }

            fn draw(&self, _: &[Frame]) -> Result<Vec<Image>, RenderError> {
                match self.0 {}
            }

            fn score(&self, _: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
                match self.0 {}
            }

            fn stats(&self, _: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
                match self.0 {}
            }

            fn probe(&self, _: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
                match self.0 {}
            }
        }
    };
}

absent_backend!(Gpu);
absent_backend!(Raster);

#[cfg(test)]
mod tests {
    use crate::{Choice, GpuTuning};

    #[test]
    fn auto_is_the_cpu_and_a_gpu_is_refused_with_the_reason() {
        let open = |choice: Choice| choice.open(u64::MAX, Some("0"), GpuTuning::default(), |_| {});
        let auto = open(Choice::Auto).unwrap();
        assert_eq!(auto.backend.info().name, "cpu");
        for choice in [Choice::Gpu, Choice::Raster { msaa: false }] {
            let error = open(choice).err().unwrap();
            assert_eq!(error.code(), "no-adapter");
            assert!(error.to_string().contains("`gpu` feature"));
        }
    }
}
