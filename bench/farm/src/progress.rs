//! Telling whoever waits how a run is going.

/// Told of a run's progress, from any thread.
pub trait Progress: Sync {
    /// A stage of `total` steps starts.
    fn begin(&self, _stage: &'static str, _total: usize) {}
    /// One step is done.
    fn step(&self) {}
    /// Something happened that whoever waits should know.
    fn note(&self, _text: &str) {}
}

/// Tells nobody.
impl Progress for () {}
