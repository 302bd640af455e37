//! Whether a device has failed.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};

use crate::RenderError;

/// The first failure of a device. After one, nothing that it returns is trusted.
#[derive(Clone, Debug, Default)]
pub(crate) struct Health {
    failure: Arc<OnceLock<String>>,
    hung: Arc<AtomicBool>,
}

impl Health {
    /// Takes in a device's errors, on which wgpu would otherwise panic, and its loss.
    pub fn watching(device: &wgpu::Device) -> Self {
        let health = Self::default();
        let on_error = health.clone();
        device.on_uncaptured_error(Arc::new(move |error: wgpu::Error| match error {
            wgpu::Error::OutOfMemory { .. } => drop(on_error.fail("it ran out of memory")),
            _ => drop(on_error.fail(error)),
        }));
        let on_loss = health.clone();
        device.set_device_lost_callback(move |_, cause| {
            drop(on_loss.fail(format!("the device was lost ({cause})")))
        });
        health
    }

    pub fn check(&self) -> Result<(), RenderError> {
        self.failure
            .get()
            .map_or(Ok(()), |failure| Err(RenderError::Device(failure.clone())))
    }

    pub fn fail(&self, reason: impl ToString) -> RenderError {
        RenderError::Device(self.failure.get_or_init(|| reason.to_string()).clone())
    }

    /// As [`Self::fail`], for a device that must not be waited for again.
    pub fn hang(&self, reason: impl ToString) -> RenderError {
        self.hung.store(true, Ordering::Relaxed);
        self.fail(reason)
    }

    pub fn has_hung(&self) -> bool {
        self.hung.load(Ordering::Relaxed)
    }

    /// Runs calls to wgpu, which unwraps a few of the driver's errors. A panic that got out would be blamed on a rig.
    pub fn guard<T>(
        &self,
        calls: impl FnOnce() -> Result<T, RenderError>,
    ) -> Result<T, RenderError> {
        self.check()?;
        catch_unwind(AssertUnwindSafe(calls))
            .unwrap_or_else(|_| Err(self.fail("a call to its driver panicked")))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_fails_the_device_for_good() {
        let health = Health::default();
        assert_eq!(health.guard(|| Ok(7)).unwrap(), 7);
        assert!(matches!(
            health.guard::<()>(|| panic!("unwrapped")),
            Err(RenderError::Device(_))
        ));
        assert!(matches!(
            health.guard(|| Ok(7)),
            Err(RenderError::Device(_))
        ));
    }
}
