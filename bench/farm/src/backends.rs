//! The back ends and threads of one machine, and handing rigs out among them.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use rigfarm_render::{Backend, Chosen};

use crate::FarmError;

/// Rigs in flight on each GPU. While one is drawn, the others are loaded, posed or read back.
const RIGS_A_GPU: usize = 4;

/// The back ends that share a run. All of them give the same bits, so it does not matter which takes a rig.
#[derive(Clone)]
pub struct BackendPool {
    backends: Vec<Arc<dyn Backend>>,
    /// Why an adapter was left out.
    notes: Vec<String>,
}

impl BackendPool {
    /// One back end alone.
    pub fn of(backend: Arc<dyn Backend>) -> Self {
        Self {
            backends: vec![backend],
            notes: Vec::new(),
        }
    }

    /// Adds another back end.
    pub fn with(mut self, backend: Arc<dyn Backend>) -> Self {
        self.backends.push(backend);
        self
    }

    /// The back end chosen and, if that is a hardware GPU, every other that passes the self-test.
    pub fn with_every_adapter(chosen: &Chosen) -> Self {
        let mut backends = Self::of(chosen.backend.clone());
        for spare in chosen.open_spares() {
            match spare {
                Ok(backend) => backends.backends.push(backend),
                Err(note) => backends.notes.push(note),
            }
        }
        backends
    }

    /// Why any adapter was left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Each back end, with its device.
    pub(crate) fn describe(&self) -> Vec<String> {
        self.backends
            .iter()
            .map(|one| one.info())
            .map(|info| format!("{}: {}", info.name, info.device))
            .collect()
    }

    /// The name of a back end that is not exact, if there is one.
    pub(crate) fn inexact(&self) -> Option<&'static str> {
        self.backends
            .iter()
            .map(|one| one.info())
            .find(|info| !info.exact)
            .map(|info| info.name)
    }

    /// Works on each item, and returns the results in order. Every thread takes the next item when it is free, so only
    /// a few are open at a time, and a faster device takes more. The first error stops them all.
    pub(crate) fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&dyn Backend, &I) -> Result<T, FarmError> + Sync,
    ) -> Result<Vec<T>, FarmError> {
        let next = AtomicUsize::new(0);
        let results = Mutex::new(Ok(items.iter().map(|_| None).collect::<Vec<Option<T>>>()));
        let worker = |context: rayon::BroadcastContext<'_>| {
            let backend = &*self.backends[context.index() % self.backends.len()];
            loop {
                let at = next.fetch_add(1, Ordering::Relaxed);
                let Some(item) = items.get(at) else { return };
                let outcome = work(backend, item);
                let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
                match (&mut *results, outcome) {
                    (Ok(all), Ok(one)) => all[at] = Some(one),
                    (Ok(_), Err(error)) => *results = Err(error),
                    (Err(_), _) => return,
                }
            }
        };
        // A thread that waits for a GPU leaves its core idle, so those need more threads than there are cores.
        let waiting = RIGS_A_GPU
            * self
                .backends
                .iter()
                .filter(|one| one.info().batch_frames > 1)
                .count();
        let threads = rayon::current_num_threads() + waiting;
        match (waiting > 0).then(|| rayon::ThreadPoolBuilder::new().num_threads(threads).build()) {
            Some(Ok(pool)) => pool.broadcast(worker),
            _ => rayon::broadcast(worker),
        };
        Ok(results
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)?
            .into_iter()
            .map_while(|one| one)
            .collect())
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Condvar;
    use std::time::Duration;

    use rigfarm_render::{Cpu, Oracle};

    use super::*;

    #[test]
    fn every_back_end_takes_a_share_and_results_keep_their_order() {
        let backends = BackendPool::of(Arc::new(Cpu::default())).with(Arc::new(Oracle));
        let seen = Mutex::new(std::collections::BTreeSet::new());
        let changed = Condvar::new();
        let work = |backend: &dyn Backend, item: &usize| {
            let mut seen = seen.lock().unwrap();
            seen.insert(backend.info().name);
            changed.notify_all();
            drop(changed.wait_timeout_while(seen, Duration::from_secs(10), |seen| seen.len() < 2));
            Ok(item * 2)
        };
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(2)
            .build()
            .unwrap();
        assert_eq!(
            pool.install(|| backends.map(&[1, 2, 3], work)).unwrap(),
            [2, 4, 6]
        );
        assert_eq!(
            Vec::from_iter(seen.into_inner().unwrap()),
            ["cpu", "oracle"]
        );
    }

    #[test]
    fn an_error_stops_the_rest() {
        let started = AtomicUsize::new(0);
        let outcome = BackendPool::of(Arc::new(Oracle)).map(&[(); 10_000], |_, ()| {
            started.fetch_add(1, Ordering::Relaxed);
            Err::<(), _>(FarmError::Slurm("lost".into()))
        });
        assert!(outcome.is_err() && started.into_inner() <= 2 * rayon::current_num_threads());
    }
}
