//! Running one batch, and reading its answer.

use std::sync::Arc;

use rigfarm_shaders::{self as shaders, Dispatch, GROUP, GROUPS_ACROSS, Stage};
use wgpu::BufferUsages as Usage;

use super::batch::Batch;
use super::connection::{Commands, Connection, PROOF_WORDS, Pending};
use super::device::{Device, buffer, locked};
use super::piece::BANKS;
use super::pool::Upload;
use crate::RenderError;
use crate::job::LOSS_TABLE;

/// Words between dynamic uniform offsets: 256 bytes suits every adapter.
pub(super) const UNIFORM_WORDS: usize = 64;
const STAGES: [Stage; 7] = [
    Stage::Skin,
    Stage::Setup,
    Stage::Fine,
    Stage::Stats,
    Stage::Contrast,
    Stage::Probe,
    Stage::Sweep,
];
/// Two 64-bit ticks for each stage.
const TICK_WORDS: usize = 4 * STAGES.len();

/// A buffer that is replaced by a larger one when need be.
#[derive(Debug, Default)]
struct Growing(Option<wgpu::Buffer>);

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

/// The buffers of one submission.
#[derive(Debug, Default)]
pub(super) struct Workspace {
    uniforms: Growing,
    inputs: Growing,
    scratch: Growing,
    bins: Growing,
    indirect: Growing,
    ticks: Growing,
    readback: Growing,
}

pub(super) struct Submission<'a> {
    device: &'a Device,
    workspace: Workspace,
    pending: Pending,
    words: usize,
    stages: Vec<Stage>,
}

/// Where things lie in the scratch and the bins, and the dispatches to make.
struct Plan {
    dispatches: Vec<(Stage, Dispatch)>,
    work: usize,
    scratch_words: usize,
    bin_words: usize,
}

fn plan(batch: &mut Batch<'_>, pass_summaries: usize) -> Plan {
    let triangle_words = if batch.solid {
        shaders::SOLID_TRIANGLE_WORDS
    } else {
        shaders::FLAT_TRIANGLE_WORDS
    };
    let vertices = batch.plane_words as u32;
    let triangles = vertices + shaders::VERTEX_WORDS * batch.table(Stage::Skin).invocations;
    let scratch_words =
        (triangles + triangle_words * batch.table(Stage::Setup).invocations) as usize;
    let work = batch.result_words;
    let masks = work + shaders::WORK_HEADER as usize + 2 * batch.tiles;
    let losses = if batch.table(Stage::Contrast).invocations > 0 {
        batch.push(&LOSS_TABLE)
    } else {
        0
    };
    let work_start = work as u32;
    let pass_summaries = pass_summaries as u32;
    let common = Dispatch {
        pass_summaries,
        vertices,
        triangles,
        work: work_start,
        masks: masks as u32,
        losses,
        ..Dispatch::default()
    };
    let mut dispatches = Vec::new();
    for stage in STAGES {
        let table = std::mem::take(batch.table(stage));
        if stage == Stage::Fine {
            dispatches.extend((0..batch.fine_passes as u32).map(|fine_pass| {
                (
                    stage,
                    Dispatch {
                        fine_pass,
                        ..common
                    },
                )
            }));
        } else if table.invocations > 0 {
            let entries = table.entries.len() as u32;
            let invocations = table.invocations;
            dispatches.push((
                stage,
                Dispatch {
                    table: batch.push(&table.entries),
                    entries,
                    invocations,
                    ..common
                },
            ));
        }
    }
    Plan {
        dispatches,
        work,
        scratch_words,
        bin_words: masks + batch.mask_words,
    }
}

impl Device {
    /// Uploads what the batch reads that is not there yet, and gives the reference buffer followed by the texel banks.
    fn make_resident(&self, batch: &mut Batch<'_>) -> Result<Vec<wgpu::Buffer>, RenderError> {
        let Connection { device, queue, .. } = &self.connection;
        let Batch {
            pages,
            slices,
            inputs,
            ..
        } = batch;
        let mut point =
            |pointers: &[usize], offset: u32| pointers.iter().for_each(|&at| inputs[at] = offset);

        let uploads: Vec<_> = slices
            .values()
            .map(|slice| &slice.item)
            .map(|slice| Upload {
                key: slice.key(),
                parts: [slice.index(), slice.pixels()].map(bytemuck::cast_slice),
                owner: Arc::downgrade(&slice.reference.0) as _,
            })
            .collect();
        let mut pool = locked(&self.references);
        let offsets = pool
            .place(device, queue, &uploads)
            .ok_or(RenderError::OverAdapterLimit("references"))?;
        slices
            .values()
            .zip(offsets)
            .for_each(|(slice, offset)| point(&slice.pointers, offset));
        let mut buffers = pool.banks.clone();
        drop(pool);

        let uploads: Vec<_> = pages
            .values()
            .map(|page| page.item)
            .map(|page| Upload {
                key: *page.digest(),
                parts: [page.texels().as_flattened(), &[]],
                owner: Arc::downgrade(page) as _,
            })
            .collect();
        let mut pool = locked(&self.texels);
        let offsets = pool
            .place(device, queue, &uploads)
            .ok_or(RenderError::OverAdapterLimit("pages"))?;
        pages
            .values()
            .zip(offsets)
            .for_each(|(page, offset)| point(&page.pointers, offset));
        buffers.extend(pool.banks.iter().cloned());
        Ok(buffers)
    }

    pub fn bind(&self, uniforms: &wgpu::Buffer, storage: &[&wgpu::Buffer]) -> wgpu::BindGroup {
        let size = wgpu::BufferSize::new(4 * UNIFORM_WORDS as u64);
        let uniform = wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: uniforms,
            offset: 0,
            size,
        });
        // Banks that are not in use repeat the last one.
        let buffers = storage
            .iter()
            .chain(storage.last().into_iter().cycle())
            .take(4 + BANKS);
        let resources = [uniform]
            .into_iter()
            .chain(buffers.map(|buffer| buffer.as_entire_binding()));
        let entries: Vec<_> = (0..)
            .zip(resources)
            .map(|(binding, resource)| wgpu::BindGroupEntry { binding, resource })
            .collect();
        self.connection
            .device
            .create_bind_group(&wgpu::BindGroupDescriptor {
                label: None,
                layout: &self.layout,
                entries: &entries,
            })
    }

    /// Without `dispatch`, all is uploaded but no stage runs.
    pub fn submit(&self, batch: Batch<'_>, dispatch: bool) -> Result<Submission<'_>, RenderError> {
        self.connection
            .health
            .guard(|| self.encode_and_submit(batch, dispatch))
    }

    fn encode_and_submit(
        &self,
        mut batch: Batch<'_>,
        dispatch: bool,
    ) -> Result<Submission<'_>, RenderError> {
        let Connection { device, queue, .. } = &self.connection;
        let resident = self.make_resident(&mut batch)?;
        let plan = plan(&mut batch, self.limits.pass_summaries);
        let bank_shift = if resident.len() > 2 {
            self.limits.binding_words.ilog2()
        } else {
            0
        };
        let variant = batch.variant(bank_shift);
        let words = (if batch.reads_planes {
            batch.plane_words
        } else {
            batch.result_words
        })
        .next_multiple_of(2);

        let mut space = locked(&self.idle).pop().unwrap_or_default();
        let worked_on = Usage::STORAGE | Usage::COPY_DST | Usage::COPY_SRC;
        let uniforms = space.uniforms.at_least(
            self,
            UNIFORM_WORDS * plan.dispatches.len(),
            Usage::UNIFORM | Usage::COPY_DST,
        );
        let inputs =
            space
                .inputs
                .at_least(self, batch.inputs.len(), Usage::STORAGE | Usage::COPY_DST);
        let scratch =
            space
                .scratch
                .at_least(self, plan.scratch_words.next_multiple_of(2), worked_on);
        let bins = space.bins.at_least(self, plan.bin_words, worked_on);
        let indirect = space
            .indirect
            .at_least(self, 3, Usage::INDIRECT | Usage::COPY_DST);
        let readback = space.readback.at_least(
            self,
            words + TICK_WORDS + PROOF_WORDS,
            Usage::MAP_READ | Usage::COPY_DST,
        );
        let mut uniform_words = vec![[0u32; UNIFORM_WORDS]; plan.dispatches.len()];
        for (words, (_, dispatch)) in uniform_words.iter_mut().zip(&plan.dispatches) {
            words[..size_of::<Dispatch>() / 4].copy_from_slice(bytemuck::cast_slice(&[*dispatch]));
        }
        queue.write_buffer(
            &uniforms,
            0,
            bytemuck::cast_slice(uniform_words.as_flattened()),
        );
        queue.write_buffer(&inputs, 0, bytemuck::cast_slice(&batch.inputs));
        let storage: Vec<&wgpu::Buffer> = [&inputs, &scratch, &bins]
            .into_iter()
            .chain(&resident)
            .collect();
        let bindings = self.bind(&uniforms, &storage);

        let mut stages: Vec<Stage> = plan.dispatches.iter().map(|&(stage, _)| stage).collect();
        stages.dedup();
        stages.retain(|_| dispatch);
        let queries = (self.timed && !stages.is_empty()).then(|| {
            let count = 2 * stages.len() as u32;
            device.create_query_set(&wgpu::QuerySetDescriptor {
                label: None,
                ty: wgpu::QueryType::Timestamp,
                count,
            })
        });
        let mut recording = self.connection.record();
        if dispatch {
            recording.copy(|encoder| {
                encoder.clear_buffer(&bins, 0, Some(4 * plan.bin_words as u64));
                encoder.clear_buffer(&scratch, 0, Some(4 * batch.plane_words as u64));
            });
        }
        for (number, &stage) in (0..).zip(&stages) {
            if stage == Stage::Fine {
                recording.copy(|encoder| {
                    encoder.copy_buffer_to_buffer(&bins, 4 * plan.work as u64, &indirect, 0, 12)
                });
            }
            let timestamp_writes =
                queries
                    .as_ref()
                    .map(|query_set| wgpu::ComputePassTimestampWrites {
                        query_set,
                        beginning_of_pass_write_index: Some(2 * number),
                        end_of_pass_write_index: Some(2 * number + 1),
                    });
            recording.compute(
                &wgpu::ComputePassDescriptor {
                    label: None,
                    timestamp_writes,
                },
                |pass| {
                    pass.set_pipeline(&self.pipeline(stage, variant));
                    for (slot, (_, dispatch)) in plan
                        .dispatches
                        .iter()
                        .enumerate()
                        .filter(|(_, one)| one.0 == stage)
                    {
                        pass.set_bind_group(0, &bindings, &[(4 * UNIFORM_WORDS * slot) as u32]);
                        let groups = dispatch.invocations.div_ceil(GROUP);
                        match stage {
                            Stage::Fine => pass.dispatch_workgroups_indirect(&indirect, 0),
                            _ => pass.dispatch_workgroups(
                                groups.min(GROUPS_ACROSS),
                                groups.div_ceil(GROUPS_ACROSS),
                                1,
                            ),
                        }
                    }
                },
            );
        }
        let commands =
            recording.into_commands(readback, words + TICK_WORDS, |encoder, readback| {
                // First, because wgpu may start a new command buffer here, and the answer must share one with its proof.
                if let Some(queries) = &queries {
                    let ticks = space.ticks.at_least(
                        self,
                        TICK_WORDS,
                        Usage::QUERY_RESOLVE | Usage::COPY_SRC,
                    );
                    encoder.resolve_query_set(queries, 0..2 * stages.len() as u32, &ticks, 0);
                    encoder.copy_buffer_to_buffer(
                        &ticks,
                        0,
                        readback,
                        4 * words as u64,
                        4 * TICK_WORDS as u64,
                    );
                }
                let answer = if batch.reads_planes { &scratch } else { &bins };
                encoder.copy_buffer_to_buffer(answer, 0, readback, 0, 4 * words as u64);
            });
        let pending = self.enqueue(commands)?;
        Ok(Submission {
            device: self,
            workspace: space,
            pending,
            words,
            stages,
        })
    }

    /// Keeps uploads to the pools out meanwhile. wgpu first plans to zero what is unwritten in a bound buffer, and only
    /// then collects the pending writes: one that another thread makes in between runs first, and is wiped.
    fn enqueue(&self, commands: Commands) -> Result<Pending, RenderError> {
        let _no_uploads = (locked(&self.references), locked(&self.texels));
        self.connection.submit(commands)
    }
}

impl Submission<'_> {
    /// Waits for the batch, and shows `visit` its words, but only if the device is sound after it has finished.
    pub fn read(self, visit: impl FnOnce(&[u32])) -> Result<(), RenderError> {
        let device = self.device;
        device.connection.read(self.pending, |words| {
            let (answer, ticks) = words.split_at(self.words);
            visit(answer);
            let mut times = locked(&device.times);
            for (stage, &[start, _, end, _]) in self
                .stages
                .iter()
                .zip(ticks.as_chunks().0)
                .filter(|_| device.timed)
            {
                // A stage takes far less than 2^32 ticks, so the low words are enough.
                let seconds = f64::from(end.wrapping_sub(start))
                    * f64::from(device.connection.queue.get_timestamp_period())
                    * 1e-9;
                let name = format!("{stage:?}").to_lowercase();
                match times.0.iter_mut().find(|(known, _)| *known == name) {
                    Some((_, total)) => *total += seconds,
                    None => times.0.push((name, seconds)),
                }
            }
        })?;
        locked(&device.idle).push(self.workspace);
        Ok(())
    }
}
