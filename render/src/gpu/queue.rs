//! One queue for a device, which gathers the parcels of all threads into large submissions.
//!
//! One thread submits, and another waits for the answers, so that the device has its next submission before it ends one.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender, SyncSender};
use std::sync::{Arc, Condvar, Mutex, PoisonError};
use std::thread::{Builder, JoinHandle};
use std::time::{Duration, Instant};

use foldhash::HashSet;

use super::cost::{Cost, Limits};
use super::device::Device;
use super::parcel::Parcel;
use super::submission::{Growing, Submission, Workspace};
use crate::{RenderError, locked};

/// So many frames or probes fill any card, and more would only keep their callers waiting.
const AMPLE_PIECES: usize = 2560;
/// An idle device waits this long after one call for the next. A caller may be busy for long, or wait for another's lock.
const LINGER: Duration = Duration::from_millis(50);
/// Submissions that have been sent and not yet read. A fast card ends one sooner than this queue's threads get a busy core.
const IN_FLIGHT: usize = 4;

/// The words that a parcel gave.
pub(super) struct Answer {
    pub words: Vec<u32>,
    /// See [`rigfarm_shaders::Variant::bank_shift`].
    pub bank_shift: u32,
}

pub(super) type Reply = Result<Answer, RenderError>;

struct Order {
    parcel: Parcel,
    reply: Sender<Reply>,
    /// Its caller has no more parcels, and now waits.
    is_last: bool,
    is_urgent: bool,
}

#[derive(Default)]
struct State {
    orders: VecDeque<Order>,
    latest: Option<Instant>,
    /// Threads that have said that they keep calling.
    callers: usize,
    in_flight: usize,
    /// Read-back buffers that are not in use.
    spare: Vec<Growing>,
    is_rehearsal: bool,
    is_closed: bool,
}

struct Shared {
    state: Mutex<State>,
    changed: Condvar,
    device: Arc<Device>,
}

struct Sent {
    submission: Submission,
    readback: Growing,
    replies: Vec<Sender<Reply>>,
}

pub(super) struct Queue {
    shared: Arc<Shared>,
    threads: Vec<JoinHandle<()>>,
}

impl State {
    /// How many of the first orders go in one submission.
    fn fitting(&self, limits: &Limits) -> usize {
        let mut total = Cost::default();
        let mut answers = 0;
        let mut pages = HashSet::default();
        let mut held = HashSet::default();
        let fits = |Order { parcel, .. }: &&Order| {
            let new_pages = parcel.pages.iter().filter(|(key, _)| pages.insert(**key));
            let texels = new_pages.map(|(_, page)| page.item.texels().len()).sum();
            let new_held = parcel
                .held
                .iter()
                .filter(|(key, _)| held.insert((*key).clone()));
            let resident = new_held.map(|(_, one)| one.item.words()).sum();
            total = total
                + Cost {
                    texels,
                    resident,
                    ..parcel.cost
                };
            answers += parcel.answer_words();
            total.suits_a_submission(limits) && answers <= limits.usual_words()
        };
        self.orders.iter().take_while(fits).count().max(1)
    }

    /// Whether waiting for more orders would gain nothing.
    fn is_ripe(&self, limits: &Limits) -> bool {
        let orders = || self.orders.iter();
        let total = orders().fold(Cost::default(), |sum, order| sum + order.parcel.cost);
        let unshared = Cost {
            texels: 0,
            resident: 0,
            ..total
        };
        orders().filter(|order| order.is_last).count() >= self.callers.max(1)
            || orders().any(|order| order.is_urgent)
            || total.pieces >= AMPLE_PIECES
            || !unshared.suits_a_submission(limits)
    }
}

impl Shared {
    fn change(&self, change: impl FnOnce(&mut State)) {
        change(&mut locked(&self.state));
        self.changed.notify_one();
    }

    /// Waits for the orders of the next submission. `None` once the queue is closed.
    fn gather(&self) -> Option<Vec<Order>> {
        let limits = &self.device.limits;
        let mut state = locked(&self.state);
        while !state.is_closed {
            let quiet = state
                .latest
                .map_or(Duration::ZERO, |latest| latest.elapsed());
            let may_linger = !state.orders.is_empty() && state.in_flight == 0;
            let is_due = may_linger && quiet >= LINGER;
            if is_due || state.in_flight < IN_FLIGHT && state.is_ripe(limits) {
                let count = state.fitting(limits);
                state.in_flight += 1;
                return Some(state.orders.drain(..count).collect());
            }
            state = if may_linger {
                let woken = self.changed.wait_timeout(state, LINGER - quiet);
                woken.unwrap_or_else(PoisonError::into_inner).0
            } else {
                self.changed
                    .wait(state)
                    .unwrap_or_else(PoisonError::into_inner)
            };
        }
        None
    }

    fn submit_all(&self, to_reader: &SyncSender<Sent>) {
        let device = &*self.device;
        let mut workspace = Workspace::new(device);
        while let Some(orders) = self.gather() {
            let (mut parcels, replies): (Vec<_>, Vec<_>) = orders
                .into_iter()
                .map(|order| (order.parcel, order.reply))
                .unzip();
            let mut readback = locked(&self.state).spare.pop().unwrap_or_default();
            let is_rehearsal = locked(&self.state).is_rehearsal;
            let health = &device.connection.health;
            match health
                .guard(|| workspace.submit(device, &mut parcels, &mut readback, is_rehearsal))
            {
                // The reader outlives this thread.
                Ok(submission) => drop(to_reader.send(Sent {
                    submission,
                    readback,
                    replies,
                })),
                Err(error) => self.refuse(replies, error),
            }
        }
    }

    fn read_all(&self, from_submitter: Receiver<Sent>) {
        for Sent {
            submission,
            readback,
            replies,
        } in from_submitter
        {
            let bank_shift = submission.bank_shift;
            let health = &self.device.connection.health;
            match health.guard(|| submission.read(&self.device)) {
                Ok(answers) => {
                    for (reply, words) in replies.into_iter().zip(answers) {
                        // Nobody listens if another parcel of the call has failed.
                        drop(reply.send(Ok(Answer { words, bank_shift })));
                    }
                    self.change(|state| {
                        state.in_flight -= 1;
                        state.spare.push(readback);
                        state.latest = Some(Instant::now());
                    });
                }
                Err(error) => self.refuse(replies, error),
            }
        }
    }

    /// A parcel that is too large goes alone, and any other failure is the device's. The callers after the first learn of
    /// that when their channels close.
    fn refuse(&self, replies: Vec<Sender<Reply>>, error: RenderError) {
        drop(replies.first().map(|first| first.send(Err(error))));
        self.change(|state| state.in_flight -= 1);
    }
}

impl Queue {
    pub fn start(device: Arc<Device>) -> Result<Self, RenderError> {
        let mut queue = Self {
            shared: Arc::new(Shared {
                state: Mutex::default(),
                changed: Condvar::new(),
                device,
            }),
            threads: Vec::new(),
        };
        let (to_reader, from_submitter) = mpsc::sync_channel(IN_FLIGHT);
        queue.spawn("gpu-submit", move |shared| shared.submit_all(&to_reader))?;
        queue.spawn("gpu-read", move |shared| shared.read_all(from_submitter))?;
        Ok(queue)
    }

    fn spawn(
        &mut self,
        name: &str,
        work: impl FnOnce(&Shared) + Send + 'static,
    ) -> Result<(), RenderError> {
        let shared = self.shared.clone();
        let thread = Builder::new()
            .name(name.into())
            .spawn(move || work(&shared));
        let refused =
            |error| RenderError::NoAdapter(format!("cannot start a thread for it: {error}"));
        self.threads.push(thread.map_err(refused)?);
        Ok(())
    }

    /// The last parcel of a call tells the queue that its caller waits. An urgent one waits for no other.
    pub fn order(&self, parcel: Parcel, is_last: bool, is_urgent: bool) -> Receiver<Reply> {
        let (reply, replied) = mpsc::channel();
        self.shared.change(|state| {
            state.orders.push_back(Order {
                parcel,
                reply,
                is_last,
                is_urgent,
            });
            state.latest = Some(Instant::now());
        });
        replied
    }

    pub fn add_callers(&self, change: isize) {
        self.shared
            .change(|state| state.callers = state.callers.saturating_add_signed(change));
    }

    /// From now on all is uploaded, but no stage runs.
    pub fn rehearse(&self) {
        self.shared.change(|state| state.is_rehearsal = true);
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.shared.change(|state| state.is_closed = true);
        self.threads
            .drain(..)
            .for_each(|thread| drop(thread.join()));
    }
}
