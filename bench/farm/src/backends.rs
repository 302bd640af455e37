//! The back ends and threads of one machine, and handing rigs out among them.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread::Scope;

use rigfarm_render::{Attendance, Backend, BackendInfo, Chosen, Stoppable};

use crate::FarmError;

/// Rigs that may be open while their threads wait for cards, beside one for each core. Each may have pages of its own.
pub(crate) const FEW_WAITING: usize = 10;
/// As much as a main thread has on Linux, since a rig is loaded and measured on one thread.
const STACK_BYTES: usize = 8 << 20;

/// The back ends that share a run. All of them give the same bits, so it does not matter which takes a rig.
pub struct BackendPool {
    /// Each with the number of rigs that it has taken.
    backends: Vec<(Arc<dyn Backend>, AtomicUsize)>,
    /// Why an adapter was left out.
    notes: Vec<String>,
}

impl BackendPool {
    /// One back end alone.
    pub fn of(backend: Arc<dyn Backend>) -> Self {
        Self {
            backends: vec![(backend, AtomicUsize::new(0))],
            notes: Vec::new(),
        }
    }

    /// Adds another back end.
    pub fn with(mut self, backend: Arc<dyn Backend>) -> Self {
        self.backends.push((backend, AtomicUsize::new(0)));
        self
    }

    /// The back end chosen and, under `gpu`, every other card that passes the self-test.
    pub fn with_every_adapter(chosen: &Chosen) -> Self {
        let mut backends = Self::of(chosen.backend.clone());
        for spare in chosen.open_spares() {
            match spare {
                Ok(backend) => backends = backends.with(backend),
                Err(note) => backends.notes.push(note),
            }
        }
        backends
    }

    /// The same back ends, which refuse work once `stop` is set.
    #[must_use]
    pub fn until(&self, stop: Option<&Arc<AtomicBool>>) -> Self {
        let backends = self.backends.iter();
        let backends = backends.map(|(backend, _)| Stoppable::wrap(backend.clone(), stop));
        Self {
            backends: backends.map(|one| (one, AtomicUsize::new(0))).collect(),
            notes: self.notes.clone(),
        }
    }

    /// Why any adapter was left out.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// What the first back end is.
    pub(crate) fn info(&self) -> BackendInfo {
        self.backends[0].0.info()
    }

    /// Each device, and how much it did if there are several.
    pub fn shares(&self) -> Vec<String> {
        let shares = |(backend, rigs): &(Arc<dyn Backend>, AtomicUsize)| {
            let mut lines = backend.shares();
            if self.backends.len() > 1 {
                lines[0] += &format!(", {} rigs", rigs.load(Ordering::Relaxed));
            }
            lines
        };
        self.backends.iter().flat_map(shares).collect()
    }

    /// The name of a back end that is not exact, if there is one.
    pub(crate) fn inexact(&self) -> Option<&'static str> {
        let mut infos = self.backends.iter().map(|one| one.0.info());
        infos.find(|info| !info.exact).map(|info| info.name)
    }

    /// Works on each item, and returns the results in order. Every thread takes the next item when it is free, so only
    /// a few are open at a time, and a faster device takes more. The first error stops them all.
    pub(crate) fn map<I: Sync, T: Send>(
        &self,
        items: &[I],
        work: impl Fn(&dyn Backend, &I) -> Result<T, FarmError> + Sync,
    ) -> Result<Vec<T>, FarmError> {
        self.map_with_room(items, &|| FEW_WAITING, work)
    }

    /// The same, where `room` says how many items may wait for cards now.
    pub(crate) fn map_with_room<I: Sync, T: Send>(
        &self,
        items: &[I],
        room: &(dyn Fn() -> usize + Sync),
        work: impl Fn(&dyn Backend, &I) -> Result<T, FarmError> + Sync,
    ) -> Result<Vec<T>, FarmError> {
        let results = Mutex::new(Ok(items.iter().map(|_| None).collect::<Vec<Option<T>>>()));
        let work_on = |backend: &dyn Backend, at: usize| {
            let outcome = work(backend, &items[at]);
            let mut results = results.lock().unwrap_or_else(PoisonError::into_inner);
            match (&mut *results, outcome) {
                (Ok(all), Ok(one)) => all[at] = Some(one),
                (Ok(_), Err(error)) => *results = Err(error),
                (Err(_), _) => {}
            }
            results.is_ok()
        };
        let crew = Crew {
            pool: self,
            count: items.len(),
            cores: rayon::current_num_threads(),
            room,
            work_on: &work_on,
            next: AtomicUsize::new(0),
            hired: AtomicUsize::new(0),
        };
        std::thread::scope(|scope| rayon::broadcast(|context| crew.work(scope, context.index())));
        let results = results
            .into_inner()
            .unwrap_or_else(PoisonError::into_inner)?;
        Ok(results.into_iter().map_while(|one| one).collect())
    }
}

/// The threads that go through one list.
struct Crew<'a> {
    pool: &'a BackendPool,
    count: usize,
    cores: usize,
    room: &'a (dyn Fn() -> usize + Sync),
    /// Does one item, and says whether to go on.
    work_on: &'a (dyn Fn(&dyn Backend, usize) -> bool + Sync),
    next: AtomicUsize,
    /// Threads beyond one for each core.
    hired: AtomicUsize,
}

impl Crew<'_> {
    /// A thread that waits for a card leaves its core idle, so cards need more threads than there are cores. Under `auto`
    /// that is known only once a card has joined in.
    fn wanted(&self) -> usize {
        let waiting = self
            .pool
            .backends
            .iter()
            .map(|one| one.0.info().waiting_callers);
        let waiting = waiting.sum::<usize>().min((self.room)());
        waiting.min(self.count.saturating_sub(self.cores))
    }

    fn work<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        let (backend, taken) = &self.pool.backends[number % self.pool.backends.len()];
        // A lone item has all threads to itself.
        let _attending = (self.count > 1).then(|| Attendance::of(&**backend));
        loop {
            let wanted = self.wanted();
            let at = match number < self.cores + wanted {
                true => self.next.fetch_add(1, Ordering::Relaxed),
                false => self.count,
            };
            if at >= self.count {
                return;
            }
            for extra in self.hired.fetch_max(wanted, Ordering::Relaxed)..wanted {
                self.hire(scope, self.cores + extra);
            }
            taken.fetch_add(1, Ordering::Relaxed);
            if !(self.work_on)(&**backend, at) {
                return;
            }
        }
    }

    /// In a pool of its own, or its parallel loops would wait for the busy threads. The run can do without it.
    fn hire<'s>(&'s self, scope: &'s Scope<'s, '_>, number: usize) {
        let work = move || {
            let builder = rayon::ThreadPoolBuilder::new().num_threads(1);
            if let Ok(pool) = builder.stack_size(STACK_BYTES).build() {
                pool.install(|| self.work(scope, number));
            }
        };
        drop(std::thread::Builder::new().spawn_scoped(scope, work));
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
