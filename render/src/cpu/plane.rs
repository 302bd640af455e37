//! Planes of 16-bit levels. A probe makes a dozen, so each thread reuses them and does not clear what will be written.

use std::cell::RefCell;
use std::ops::{Deref, DerefMut};

/// A thread keeps this many planes at most, of this many levels each: 12 MB in all.
const MOST_IDLE: usize = 48;
const LONGEST_IDLE: usize = 1 << 17;

thread_local! {
    static IDLE: RefCell<Vec<Vec<u16>>> = const { RefCell::new(Vec::new()) };
}

/// One channel of a rectangle, with its border.
#[derive(Debug, Default)]
pub(super) struct Plane(Vec<u16>);

impl Plane {
    /// It has `length` levels or more, with any values. The caller must write all that a sum will read.
    pub fn new(length: usize) -> Self {
        let levels = IDLE.with_borrow_mut(Vec::pop).unwrap_or_default();
        Self(if levels.len() < length {
            vec![0; length]
        } else {
            levels
        })
    }
}

impl Drop for Plane {
    fn drop(&mut self) {
        if (1..=LONGEST_IDLE).contains(&self.0.len()) {
            // This fails only while the thread ends, and then the plane is freed.
            let _ = IDLE.try_with(|idle| {
                let mut idle = idle.borrow_mut();
                if idle.len() < MOST_IDLE {
                    idle.push(std::mem::take(&mut self.0));
                }
            });
        }
    }
}

impl Deref for Plane {
    type Target = [u16];

    #[inline(always)]
    fn deref(&self) -> &[u16] {
        &self.0
    }
}

impl DerefMut for Plane {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut [u16] {
        &mut self.0
    }
}
