//! An open device, and its pipelines.

use std::collections::HashMap;
use std::sync::Mutex;

use rigfarm_shaders::{Dispatch, Stage, Variant};

use super::connection::Connection;
use super::cost::{BANKS, Limits};
use crate::{RenderError, StageTimes, locked};

/// Words between dynamic uniform offsets: 256 bytes suits every adapter.
pub(super) const UNIFORM_WORDS: usize = 64;
/// The uniform, the inputs, the scratch, the bins, what is resident, and the texel banks.
const BINDINGS: u32 = 5 + BANKS as u32;

#[derive(Debug)]
pub(super) struct Device {
    pub limits: Limits,
    pub layout: wgpu::BindGroupLayout,
    pub timed: bool,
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
