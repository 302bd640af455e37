//! Sending some parcels to the device as one submission, and reading their answers.

use std::ops::Range;
use std::sync::Arc;

use foldhash::HashMap;
use rigfarm_shaders::{Dispatch, GROUP, GROUPS_ACROSS, Stage, Variant};
use wgpu::BufferUsages as Usage;

use super::Recording;
use super::connection::{PROOF_WORDS, Pending};
use super::cost::BANKS;
use super::device::{Device, UNIFORM_WORDS, buffer};
use super::material::Features;
use super::parcel::Parcel;
use super::plan::{Plan, Wave};
use super::pool::{Pool, Upload};
use super::resident::HeldKey;
use crate::{RenderError, locked};

/// The start and the end of a pass, as 64-bit ticks.
const TICK_WORDS: usize = 4;

/// A buffer that is replaced by a larger one when need be.
#[derive(Default)]
pub(super) struct Growing(Option<wgpu::Buffer>);

impl Growing {
    fn at_least(&mut self, device: &Device, words: usize, usage: Usage) -> wgpu::Buffer {
        self.0.take_if(|held| held.size() < 4 * words as u64);
        let size = words
            .max(1 << 10)
            .next_power_of_two()
            .min(device.limits.binding_words)
            .max(words);
        self.0
            .get_or_insert_with(|| buffer(&device.connection.device, size, usage))
            .clone()
    }
}

/// The device's memory. Submissions run in order, so they all use the same.
pub(super) struct Workspace {
    texels: Pool<[u8; 32]>,
    resident: Pool<HeldKey>,
    uniforms: Growing,
    inputs: Growing,
    scratch: Growing,
    bins: Growing,
    indirect: Growing,
    ticks: Growing,
}

/// What the waves of one submission work with.
struct Bound<'a> {
    device: &'a Device,
    plan: &'a Plan,
    bindings: wgpu::BindGroup,
    scratch: wgpu::Buffer,
    bins: wgpu::Buffer,
    indirect: wgpu::Buffer,
    bank_shift: u32,
    queries: Option<wgpu::QuerySet>,
    /// The stage of each pass that has been timed.
    timed: Vec<Stage>,
}

pub(super) struct Submission {
    pending: Pending,
    answers: Vec<Range<usize>>,
    timed: Vec<Stage>,
    /// See [`Variant::bank_shift`].
    pub bank_shift: u32,
}

impl Features {
    pub fn variant(self, device: &Device, bank_shift: u32) -> Variant {
        Variant {
            tile: device.limits.tile.map(|side| side as u32),
            solid: self.solid,
            repeats: self.repeats,
            nearest: self.nearest,
            bank_shift,
        }
    }
}

/// Folds a dispatch into rows.
pub(super) fn dispatch(pass: &mut wgpu::ComputePass<'_>, invocations: u32) {
    let groups = invocations.div_ceil(GROUP);
    pass.dispatch_workgroups(groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS), 1);
}

impl Workspace {
    pub fn new(device: &Device) -> Self {
        let words = device.limits.binding_words;
        Self {
            texels: Pool::new("pages", words, BANKS),
            resident: Pool::new("meshes and reference", words, 1),
            uniforms: Growing::default(),
            inputs: Growing::default(),
            scratch: Growing::default(),
            bins: Growing::default(),
            indirect: Growing::default(),
            ticks: Growing::default(),
        }
    }

    /// Uploads what the parcels read that is not there yet, and tells their inputs where it all is.
    fn make_resident(
        &mut self,
        device: &Device,
        recording: &mut Recording<'_>,
        parcels: &mut [Parcel],
    ) -> Result<(), RenderError> {
        let pages = HashMap::from_iter(parcels.iter().flat_map(|parcel| &parcel.pages));
        let pages = Vec::from_iter(pages.into_iter().map(|(&key, page)| Upload {
            key,
            parts: vec![page.item.texels().as_flattened()],
            owner: Arc::downgrade(&page.item) as _,
        }));
        // Only pages can be refused, and so they come before anything is recorded.
        self.texels.place(&device.connection, recording, &pages)?;
        let held = HashMap::from_iter(parcels.iter().flat_map(|parcel| &parcel.held));
        let held = Vec::from_iter(held.into_values().map(|one| one.item.upload()));
        self.resident.place(&device.connection, recording, &held)?;
        for parcel in parcels {
            let pages = parcel.pages.iter();
            let pages = pages.map(|(key, page)| (&page.pointers, self.texels.offset(key)));
            let held = parcel.held.iter();
            let held = held.map(|(key, one)| (&one.pointers, self.resident.offset(key)));
            for (pointers, offset) in pages.chain(held) {
                pointers.iter().for_each(|&at| parcel.inputs[at] = offset);
            }
        }
        Ok(())
    }

    fn bind<'a>(&mut self, device: &'a Device, plan: &'a Plan, parcels: &[Parcel]) -> Bound<'a> {
        let mut uniform_words = vec![[0u32; UNIFORM_WORDS]; plan.dispatches.len()];
        for (words, (_, dispatch)) in uniform_words.iter_mut().zip(&plan.dispatches) {
            words[..size_of::<Dispatch>() / 4].copy_from_slice(bytemuck::cast_slice(&[*dispatch]));
        }
        let queue = &device.connection.queue;
        let uniform_words = uniform_words.as_flattened();
        let uniforms = self.uniforms.at_least(
            device,
            uniform_words.len(),
            Usage::UNIFORM | Usage::COPY_DST,
        );
        queue.write_buffer(&uniforms, 0, bytemuck::cast_slice(uniform_words));
        let inputs =
            self.inputs
                .at_least(device, plan.input_words(), Usage::STORAGE | Usage::COPY_DST);
        plan.upload(parcels, queue, &inputs);
        let worked_on = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        let most = |words: fn(&Wave) -> usize| plan.waves.iter().map(words).max().unwrap_or(0);
        let scratch = self
            .scratch
            .at_least(device, most(|wave| wave.cost.scratch()), worked_on);
        let bins = self
            .bins
            .at_least(device, most(|wave| wave.cost.bins()), worked_on);
        let kept = self.resident.banks.iter().chain(&self.texels.banks);
        let storage = Vec::from_iter([&inputs, &scratch, &bins].into_iter().chain(kept));
        let queries = wgpu::QuerySetDescriptor {
            label: None,
            ty: wgpu::QueryType::Timestamp,
            count: 2 * plan.dispatches.len() as u32,
        };
        let is_timed = device.timed && (1..=wgpu::QUERY_SET_MAX_QUERIES).contains(&queries.count);
        Bound {
            bindings: device.bind(&uniforms, &storage),
            indirect: self
                .indirect
                .at_least(device, 3, Usage::INDIRECT | Usage::COPY_DST),
            bank_shift: match self.texels.banks.len() {
                1 => 0,
                _ => device.limits.binding_words.ilog2(),
            },
            queries: is_timed.then(|| device.connection.device.create_query_set(&queries)),
            timed: Vec::new(),
            device,
            plan,
            scratch,
            bins,
        }
    }

    /// In a rehearsal all is uploaded, but no stage runs.
    pub fn submit(
        &mut self,
        device: &Device,
        parcels: &mut [Parcel],
        readback: &mut Growing,
        is_rehearsal: bool,
    ) -> Result<Submission, RenderError> {
        let plan = Plan::new(parcels, &device.limits);
        let mut recording = device.connection.record();
        self.make_resident(device, &mut recording, parcels)?;
        let mut bound = self.bind(device, &plan, parcels);
        let ticks_start = plan.answer_words().next_multiple_of(2);
        let readback = readback.at_least(
            device,
            ticks_start + TICK_WORDS * plan.dispatches.len() + PROOF_WORDS,
            Usage::MAP_READ | Usage::COPY_DST,
        );
        for wave in plan.waves.iter().filter(|_| !is_rehearsal) {
            bound.record(wave, &mut recording, &readback);
        }
        let tick_words = TICK_WORDS * bound.timed.len();
        let commands =
            recording.into_commands(readback, ticks_start + tick_words, |encoder, readback| {
                if let Some(queries) = bound.queries.as_ref().filter(|_| tick_words > 0) {
                    let ticks = self.ticks.at_least(
                        device,
                        tick_words,
                        Usage::QUERY_RESOLVE | Usage::COPY_SRC,
                    );
                    encoder.resolve_query_set(queries, 0..2 * bound.timed.len() as u32, &ticks, 0);
                    encoder.copy_buffer_to_buffer(
                        &ticks,
                        0,
                        readback,
                        4 * ticks_start as u64,
                        4 * tick_words as u64,
                    );
                }
            });
        Ok(Submission {
            pending: device.connection.submit(commands)?,
            answers: plan.answers.clone(),
            timed: bound.timed,
            bank_shift: bound.bank_shift,
        })
    }
}

impl Bound<'_> {
    fn record(&mut self, wave: &Wave, recording: &mut Recording<'_>, readback: &wgpu::Buffer) {
        let bytes = |words: usize| 4 * words as u64;
        recording.copy(|encoder| {
            encoder.clear_buffer(&self.bins, 0, Some(bytes(wave.cost.bins())));
            encoder.clear_buffer(&self.scratch, 0, Some(bytes(wave.cost.planes)));
        });
        let slots = Vec::from_iter(wave.dispatches.clone());
        let plan = self.plan;
        for slots in slots.chunk_by(|&a, &b| plan.dispatches[a].0 == plan.dispatches[b].0) {
            let stage = plan.dispatches[slots[0]].0;
            if stage == Stage::Fine {
                let list = bytes(wave.cost.results);
                recording.copy(|encoder| {
                    encoder.copy_buffer_to_buffer(&self.bins, list, &self.indirect, 0, 12)
                });
            }
            self.record_stage(stage, wave.features, slots, recording);
        }
        let answer = if wave.reads_planes {
            &self.scratch
        } else {
            &self.bins
        };
        let to = bytes(wave.answer.start);
        recording.copy(|encoder| {
            encoder.copy_buffer_to_buffer(answer, 0, readback, to, bytes(wave.answer.len()))
        });
    }

    fn record_stage(
        &mut self,
        stage: Stage,
        features: Features,
        slots: &[usize],
        recording: &mut Recording<'_>,
    ) {
        let query = 2 * self.timed.len() as u32;
        self.timed.extend(self.queries.as_ref().map(|_| stage));
        let timestamps = |query_set| wgpu::ComputePassTimestampWrites {
            query_set,
            beginning_of_pass_write_index: Some(query),
            end_of_pass_write_index: Some(query + 1),
        };
        let descriptor = wgpu::ComputePassDescriptor {
            label: None,
            timestamp_writes: self.queries.as_ref().map(timestamps),
        };
        let variant = features.variant(self.device, self.bank_shift);
        recording.compute(&descriptor, |pass| {
            pass.set_pipeline(&self.device.pipeline(stage, variant));
            for &slot in slots {
                pass.set_bind_group(0, &self.bindings, &[(4 * UNIFORM_WORDS * slot) as u32]);
                match stage {
                    Stage::Fine => pass.dispatch_workgroups_indirect(&self.indirect, 0),
                    _ => dispatch(pass, self.plan.dispatches[slot].1.invocations),
                }
            }
        });
    }
}

impl Submission {
    /// Waits for it, and gives each parcel's answer, but only if the device is sound after it has finished.
    pub fn read(self, device: &Device) -> Result<Vec<Vec<u32>>, RenderError> {
        let mut answers = Vec::new();
        device.connection.read(self.pending, |words| {
            answers.extend(self.answers.into_iter().map(|own| words[own].to_vec()));
            let ticks = &words[words.len() - TICK_WORDS * self.timed.len()..];
            let period = f64::from(device.connection.queue.get_timestamp_period()) * 1e-9;
            let mut times = locked(&device.times);
            for (stage, &[start, _, end, _]) in self.timed.iter().zip(ticks.as_chunks().0) {
                // A stage takes far less than 2^32 ticks, so the low words are enough.
                let seconds = f64::from(end.wrapping_sub(start)) * period;
                let name = format!("{stage:?}").to_lowercase();
                match times.0.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, total)) => *total += seconds,
                    None => times.0.push((name, seconds)),
                }
            }
        })?;
        Ok(answers)
    }
}
