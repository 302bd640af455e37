//! An open device: its pipelines and its pools.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use rigfarm_shaders::{Dispatch, Stage, Variant};

use super::connection::Connection;
use super::piece::{BANKS, Limits, SliceKey};
use super::pool::Pool;
use super::submit::Workspace;
use crate::{RenderError, StageTimes};

/// The uniform, the inputs, the scratch, the bins, the references, and the texel banks.
const BINDINGS: u32 = 5 + BANKS as u32;

#[derive(Debug)]
pub(super) struct Device {
    pub limits: Limits,
    pub layout: wgpu::BindGroupLayout,
    pub timed: bool,
    pub texels: Mutex<Pool<[u8; 32]>>,
    pub references: Mutex<Pool<SliceKey>>,
    /// Buffers of finished submissions, for the next.
    pub idle: Mutex<Vec<Workspace>>,
    pub times: Mutex<StageTimes>,
    pipelines: Mutex<HashMap<(Stage, Variant), wgpu::ComputePipeline>>,
    /// Dropped last.
    pub connection: Connection,
}

pub(crate) fn buffer(
    device: &wgpu::Device,
    words: usize,
    usage: wgpu::BufferUsages,
) -> wgpu::Buffer {
    device.create_buffer(&wgpu::BufferDescriptor {
        label: None,
        size: 4 * words as u64,
        usage,
        mapped_at_creation: false,
    })
}

/// A lock that a panic elsewhere cannot spoil: everything behind these is whole between statements.
pub(crate) fn locked<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl Device {
    pub fn open(
        adapter: &wgpu::Adapter,
        limits: Limits,
        timestamps: bool,
    ) -> Result<Self, RenderError> {
        let timed = timestamps && adapter.features().contains(wgpu::Features::TIMESTAMP_QUERY);
        let features = if timed {
            wgpu::Features::TIMESTAMP_QUERY
        } else {
            wgpu::Features::empty()
        };
        let connection = Connection::open(adapter, features)?;
        let entry = |binding: u32| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty: wgpu::BindingType::Buffer {
                ty: match binding {
                    0 => wgpu::BufferBindingType::Uniform,
                    _ => wgpu::BufferBindingType::Storage {
                        read_only: !matches!(binding, 2 | 3),
                    },
                },
                has_dynamic_offset: binding == 0,
                min_binding_size: wgpu::BufferSize::new(if binding == 0 {
                    size_of::<Dispatch>() as u64
                } else {
                    4
                }),
            },
            count: None,
        };
        let entries: Vec<_> = (0..BINDINGS).map(entry).collect();
        let layout = connection
            .device
            .create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            });
        connection.health.check()?;
        Ok(Self {
            texels: Mutex::new(Pool::new(limits.binding_words, BANKS)),
            references: Mutex::new(Pool::new(limits.binding_words, 1)),
            idle: Mutex::default(),
            times: Mutex::default(),
            pipelines: Mutex::default(),
            limits,
            layout,
            timed,
            connection,
        })
    }

    pub fn stage_times(&self) -> StageTimes {
        locked(&self.times).clone()
    }

    pub fn pipeline(&self, stage: Stage, mut variant: Variant) -> wgpu::ComputePipeline {
        // Stages that ignore a setting share one pipeline for all its values.
        variant.solid &= matches!(stage, Stage::Skin | Stage::Setup | Stage::Fine);
        variant.repeats &= stage == Stage::Fine;
        variant.nearest &= stage == Stage::Fine;
        variant.bank_shift *= u32::from(stage == Stage::Fine);
        let device = &self.connection.device;
        let build = || {
            let source = wgpu::ShaderSource::Wgsl(stage.source(variant).into());
            let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source,
            });
            let layout = wgpu::PipelineLayoutDescriptor {
                label: None,
                bind_group_layouts: &[Some(&self.layout)],
                immediate_size: 0,
            };
            device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(&format!("{stage:?}")),
                layout: Some(&device.create_pipeline_layout(&layout)),
                module: &module,
                entry_point: Some("main"),
                compilation_options: Default::default(),
                cache: None,
            })
        };
        locked(&self.pipelines)
            .entry((stage, variant))
            .or_insert_with(build)
            .clone()
    }
}
