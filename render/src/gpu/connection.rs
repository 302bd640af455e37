//! Sending work to a device that may fail, and waiting for it. No wait is endless, and no answer is taken unproven.
//!
//! Submitting and polling go through wgpu-core, which returns the loss of a device where `Device::poll` panics.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use wgpu::wgc::device::WaitIdleError;
use wgpu::wgt::PollType;

use super::breadcrumbs::{Breadcrumbs, Recording};
use super::health::Health;
use super::locked;
use crate::RenderError;

/// Words that a read-back buffer needs after the answer, for the breadcrumbs' count.
pub(crate) const PROOF_WORDS: usize = 1;

/// A card that finishes no submission for this long has hung. Systems reset a busy card after 2 to 10 s, and a run
/// should fail within a minute, even after a [`SHORT_PATIENCE`] spent on a second card.
const CARD_PATIENCE: Duration = Duration::from_secs(30);
/// A software driver shares the cores with everything else, so one heavy frame can take it minutes.
const SOFTWARE_PATIENCE: Duration = Duration::from_secs(30 * 60);
/// For waits that it does no harm to give up: on a device that is closing, or that the run can do without.
pub(crate) const SHORT_PATIENCE: Duration = Duration::from_secs(10);
/// One wait. Patience is counted in these and not on a clock, so that a suspended process is not taken for a hang.
const WAIT: Duration = Duration::from_secs(2);
/// One wait for a callback that another thread's poll is running.
const CALLBACK_WAIT: Duration = Duration::from_millis(1);

/// An open device and its queue. Its owners drop it last, since whoever holds the last handle waits for the driver.
#[derive(Debug)]
pub(crate) struct Connection {
    pub device: wgpu::Device,
    pub queue: wgpu::Queue,
    pub health: Health,
    pub crumbs: Breadcrumbs,
    /// The breadcrumbs' count once all that was submitted has run.
    count: Mutex<u32>,
    /// Submissions that have finished. A thread far down the queue tells by it that the device is at work.
    finished: Arc<AtomicU64>,
    patience: Mutex<Duration>,
    /// Dropped last.
    _closer: Closer,
}

/// Finished commands, and where their answer will be.
pub(crate) struct Commands {
    buffer: wgpu::CommandBuffer,
    steps: u32,
    readback: wgpu::Buffer,
    words: usize,
}

/// A submission that has yet to be read.
pub(crate) struct Pending {
    index: u64,
    count: u32,
    readback: wgpu::Buffer,
    words: usize,
    mapped: mpsc::Receiver<Result<(), wgpu::BufferAsyncError>>,
}

impl Recording<'_> {
    /// Ends with the copies of `last`. The answer is the first `words` of `readback`, and [`PROOF_WORDS`] follow it.
    pub fn into_commands(
        self,
        readback: wgpu::Buffer,
        words: usize,
        last: impl FnOnce(&mut wgpu::CommandEncoder, &wgpu::Buffer),
    ) -> Commands {
        let (buffer, steps) = self.finish(&readback, words, |encoder| last(encoder, &readback));
        Commands {
            buffer,
            steps,
            readback,
            words,
        }
    }
}

impl Connection {
    /// Opens a device with all the limits that the adapter offers.
    pub fn open(adapter: &wgpu::Adapter, features: wgpu::Features) -> Result<Self, RenderError> {
        let descriptor = wgpu::DeviceDescriptor {
            required_features: features,
            required_limits: adapter.limits(),
            ..Default::default()
        };
        let (device, queue) = pollster::block_on(adapter.request_device(&descriptor))
            .map_err(|error| RenderError::NoAdapter(error.to_string()))?;
        let health = Health::watching(&device);
        let closer = Closer {
            handles: Some((device.clone(), queue.clone())),
            health: health.clone(),
        };
        let mut stages = wgpu::ShaderStages::COMPUTE;
        let flags = adapter.get_downlevel_capabilities().flags;
        stages.set(
            wgpu::ShaderStages::FRAGMENT,
            flags.contains(wgpu::DownlevelFlags::FRAGMENT_WRITABLE_STORAGE),
        );
        let crumbs = health.guard(|| Ok(Breadcrumbs::new(&device, &queue, stages)))?;
        let is_software = adapter.get_info().device_type == wgpu::DeviceType::Cpu;
        Ok(Self {
            count: Mutex::new(crumbs.start),
            finished: Arc::default(),
            patience: Mutex::new(if is_software {
                SOFTWARE_PATIENCE
            } else {
                CARD_PATIENCE
            }),
            _closer: closer,
            device,
            queue,
            health,
            crumbs,
        })
    }

    /// Sets how long the device may finish nothing before it counts as hung, and returns what that was.
    pub fn replace_patience(&self, patience: Duration) -> Duration {
        std::mem::replace(&mut locked(&self.patience), patience)
    }

    pub fn record(&self) -> Recording<'_> {
        Recording::new(&self.device, &self.crumbs)
    }

    pub fn submit(&self, commands: Commands) -> Result<Pending, RenderError> {
        let Commands {
            buffer,
            steps,
            readback,
            words,
        } = commands;
        let refused = || self.health.fail("a submission was refused");
        let (queue, buffer) = self
            .queue
            .as_core()
            .zip(buffer.as_core())
            .ok_or_else(refused)?;

        let mut total = locked(&self.count);
        self.crumbs.mark_uploads(&self.queue);
        self.health.check()?;
        let index = queue.submit(&[buffer]).ok_or_else(refused)?;
        let count = total.wrapping_add(steps);
        *total = count;
        drop(total);

        let (sender, mapped) = mpsc::channel();
        let finished = self.finished.clone();
        readback.map_async(wgpu::MapMode::Read, ..mapped_bytes(words), move |outcome| {
            finished.fetch_add(1, Ordering::Relaxed);
            // Nobody listens if the call has failed meanwhile.
            let _ = sender.send(outcome);
        });
        Ok(Pending {
            index,
            count,
            readback,
            words,
            mapped,
        })
    }

    /// Waits for a submission, and shows `visit` its answer, but only if it and all before it have run in full.
    pub fn read(&self, pending: Pending, visit: impl FnOnce(&[u32])) -> Result<(), RenderError> {
        self.health.guard(|| self.wait(&pending))?;
        let view = pending
            .readback
            .get_mapped_range(..mapped_bytes(pending.words));
        let view = view.map_err(|error| self.health.fail(error))?;
        let (answer, proof) = bytemuck::cast_slice::<u8, u32>(&view).split_at(pending.words);
        if proof != [pending.count] {
            return Err(self
                .health
                .fail("it reported success for work that it did not do"));
        }
        visit(answer);
        drop(view);
        pending.readback.unmap();
        self.health.check()
    }

    /// Returns once the read-back buffer is mapped.
    fn wait(&self, pending: &Pending) -> Result<(), RenderError> {
        let device = self
            .device
            .as_core()
            .ok_or_else(|| self.health.fail("it cannot be polled"))?;
        let patience = *locked(&self.patience);
        let mut poll = PollType::Wait {
            submission_index: Some(pending.index),
            timeout: Some(WAIT),
        };
        let mut stalled = Duration::ZERO;
        while stalled < patience {
            let finished = self.finished.load(Ordering::Relaxed);
            let polled = device.poll(poll.clone());
            self.health.check()?;
            match polled {
                Err(WaitIdleError::Timeout) => stalled += WAIT,
                Err(error) => return Err(self.health.fail(error)),
                Ok(_) => match pending.mapped.recv_timeout(CALLBACK_WAIT) {
                    Ok(outcome) => return outcome.map_err(|error| self.health.fail(error)),
                    Err(RecvTimeoutError::Disconnected) => {
                        return Err(self.health.fail("an answer was lost"));
                    }
                    Err(RecvTimeoutError::Timeout) => {
                        poll = PollType::Poll;
                        stalled += CALLBACK_WAIT;
                    }
                },
            }
            if self.finished.load(Ordering::Relaxed) != finished {
                stalled = Duration::ZERO;
            }
        }
        Err(self.health.hang(format!(
            "it has hung: it finished nothing in {} s",
            patience.as_secs()
        )))
    }
}

fn mapped_bytes(words: usize) -> u64 {
    4 * (words + PROOF_WORDS) as u64
}

/// Holds the last handles of a device. Dropping a queue waits for it to be idle, with no time-out.
#[derive(Debug)]
struct Closer {
    handles: Option<(wgpu::Device, wgpu::Queue)>,
    health: Health,
}

impl Drop for Closer {
    fn drop(&mut self) {
        let handles = self.handles.take();
        if self.health.has_hung() {
            // The system frees the device when the process ends.
            std::mem::forget(handles);
            return;
        }
        let (running, ended) = mpsc::channel::<()>();
        let close = move || {
            drop(handles);
            drop(running);
        };
        // A thread that cannot be started drops `close`, and so the handles, here.
        drop(std::thread::Builder::new().spawn(close));
        let _ = ended.recv_timeout(SHORT_PATIENCE);
    }
}
