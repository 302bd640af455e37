//! Whether a job is long enough to repay starting the cards.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

/// A job that has run this long is taken to go on, whatever was said of its size.
const LONG_RUN: Duration = Duration::from_secs(4);
/// Starting a card and trying it takes about half a second, and the end of a job waits for that.
const LONG_REST: Duration = Duration::from_secs(1);
/// The first calls say little of a job's pace.
const SETTLING: Duration = Duration::from_millis(100);

/// How much of a job has been done, and how fast.
pub(crate) struct Outlook {
    /// About how many frame pixels it has in all.
    pixels: u64,
    done: AtomicU64,
    /// When its first call came.
    started: OnceLock<Instant>,
}

impl Outlook {
    pub fn of(pixels: u64) -> Self {
        Self {
            pixels,
            done: AtomicU64::new(0),
            started: OnceLock::new(),
        }
    }

    /// Counts the pixels of one more call.
    pub fn is_long_after(&self, pixels: u64) -> bool {
        let done = self.done.fetch_add(pixels, Ordering::Relaxed) + pixels;
        let elapsed = self.started.get_or_init(Instant::now).elapsed();
        is_long(elapsed, done, self.pixels.saturating_sub(done))
    }

    /// A job that has run for long already.
    #[cfg(test)]
    pub fn long() -> Self {
        Self {
            started: Instant::now().checked_sub(LONG_RUN).unwrap().into(),
            ..Self::of(0)
        }
    }
}

fn is_long(elapsed: Duration, done: u64, left: u64) -> bool {
    let rest = elapsed.as_secs_f64() * left as f64 / done.max(1) as f64;
    elapsed >= LONG_RUN || elapsed >= SETTLING && rest >= LONG_REST.as_secs_f64()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_is_long_by_what_its_pace_leaves_or_by_how_long_it_has_run() {
        let after = |millis, done, left| is_long(Duration::from_millis(millis), done, left);
        assert!(after(125, 1, 9), "1.125 s are left");
        assert!(!after(125, 1, 7), "0.875 s are left");
        assert!(!after(10, 1, 1000), "its pace is not known yet");
        assert!(!after(3900, 9, 0) && after(4000, 9, 0));
    }
}
