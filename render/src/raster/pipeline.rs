//! A render pipeline for each way of drawing, built when it is first needed.

use std::sync::Mutex;

use rigfarm_shot::{Blend, Filter, Filters};
use wgpu::{BlendFactor, CompareFunction, StencilOperation};

use super::script::Corner;
use crate::gpu::{Breadcrumbs, Connection};
use crate::job::Paint;
use crate::locked;

pub(super) const COLOR: wgpu::TextureFormat = wgpu::TextureFormat::Rgba8Unorm;
pub(super) const DEPTH_STENCIL: wgpu::TextureFormat = wgpu::TextureFormat::Depth24PlusStencil8;

/// The stencil is 0 outside the clip.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stencil {
    Ignore,
    /// Flip it, and paint nothing.
    Toggle,
    Inside,
    Outside,
}

/// What a pipeline fixes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct State {
    blend: Blend,
    stencil: Stencil,
    solid: bool,
    cull_back: bool,
    mirrored: bool,
    writes_depth: bool,
}

impl State {
    pub fn new(Paint { blend, surface, .. }: Paint, stencil: Stencil) -> Self {
        Self {
            blend,
            stencil,
            solid: surface.is_some(),
            cull_back: surface.is_some_and(|surface| surface.cull_back),
            mirrored: surface.is_some_and(|surface| surface.mirrored),
            writes_depth: surface.is_some_and(|surface| surface.cutoff.is_some()),
        }
    }

    pub fn needs_depth_stencil(self) -> bool {
        self.solid || self.stencil != Stencil::Ignore
    }

    fn target(self) -> wgpu::ColorTargetState {
        let sum = |src_factor, dst_factor| wgpu::BlendComponent {
            src_factor,
            dst_factor,
            operation: wgpu::BlendOperation::Add,
        };
        let over = sum(BlendFactor::One, BlendFactor::OneMinusSrcAlpha);
        let add = sum(BlendFactor::One, BlendFactor::One);
        let (color, alpha) = match self.blend {
            Blend::Normal => (over, over),
            Blend::Additive => (add, add),
            Blend::Multiply => (sum(BlendFactor::Dst, BlendFactor::OneMinusSrcAlpha), over),
            Blend::Screen => (sum(BlendFactor::One, BlendFactor::OneMinusSrc), over),
        };
        let write_mask = if self.stencil == Stencil::Toggle {
            wgpu::ColorWrites::empty()
        } else {
            wgpu::ColorWrites::ALL
        };
        wgpu::ColorTargetState {
            format: COLOR,
            blend: Some(wgpu::BlendState { color, alpha }),
            write_mask,
        }
    }

    fn depth_stencil(self) -> wgpu::DepthStencilState {
        let (compare, pass_op) = match self.stencil {
            Stencil::Ignore => (CompareFunction::Always, StencilOperation::Keep),
            Stencil::Toggle => (CompareFunction::Always, StencilOperation::Invert),
            Stencil::Inside => (CompareFunction::NotEqual, StencilOperation::Keep),
            Stencil::Outside => (CompareFunction::Equal, StencilOperation::Keep),
        };
        let face = wgpu::StencilFaceState {
            compare,
            pass_op,
            // A toggle cannot fail. But Vulkan wants a reference for every stencil test, and wgpu sets it only if one reads it.
            fail_op: match self.stencil {
                Stencil::Toggle => StencilOperation::Replace,
                _ => StencilOperation::Keep,
            },
            ..wgpu::StencilFaceState::IGNORE
        };
        wgpu::DepthStencilState {
            format: DEPTH_STENCIL,
            depth_write_enabled: Some(self.writes_depth),
            depth_compare: Some(if self.solid {
                CompareFunction::Less
            } else {
                CompareFunction::Always
            }),
            stencil: wgpu::StencilState {
                front: face,
                back: face,
                read_mask: 1,
                write_mask: 1,
            },
            bias: Default::default(),
        }
    }
}

#[derive(Debug)]
pub(super) struct Pipelines {
    module: wgpu::ShaderModule,
    page_layout: wgpu::BindGroupLayout,
    samples: u32,
    /// Ends a pass without a depth and stencil buffer, and a pass with one.
    markers: [wgpu::RenderPipeline; 2],
    built: Mutex<Vec<((State, bool), wgpu::RenderPipeline)>>,
}

/// The pipeline that shows the breadcrumbs that a pass has run. It changes no attachment.
fn marker(
    device: &wgpu::Device,
    crumbs: &Breadcrumbs,
    samples: u32,
    tested: bool,
) -> wgpu::RenderPipeline {
    let target = wgpu::ColorTargetState {
        format: COLOR,
        blend: None,
        write_mask: wgpu::ColorWrites::empty(),
    };
    device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
        label: None,
        layout: Some(&crumbs.layout),
        vertex: wgpu::VertexState {
            module: &crumbs.module,
            entry_point: Some("cover"),
            compilation_options: Default::default(),
            buffers: &[],
        },
        primitive: Default::default(),
        depth_stencil: tested.then(|| wgpu::DepthStencilState {
            format: DEPTH_STENCIL,
            depth_write_enabled: Some(false),
            depth_compare: Some(CompareFunction::Always),
            stencil: Default::default(),
            bias: Default::default(),
        }),
        multisample: wgpu::MultisampleState {
            count: samples,
            ..Default::default()
        },
        fragment: Some(wgpu::FragmentState {
            module: &crumbs.module,
            entry_point: Some("mark_draws"),
            compilation_options: Default::default(),
            targets: &[Some(target)],
        }),
        multiview_mask: None,
        cache: None,
    })
}

impl Pipelines {
    pub fn new(Connection { device, crumbs, .. }: &Connection, samples: u32) -> Self {
        let source = wgpu::ShaderSource::Wgsl(rigfarm_shaders::raster_source().into());
        let entry = |binding, ty| wgpu::BindGroupLayoutEntry {
            binding,
            visibility: wgpu::ShaderStages::FRAGMENT,
            ty,
            count: None,
        };
        let texture = wgpu::BindingType::Texture {
            sample_type: wgpu::TextureSampleType::Float { filterable: true },
            view_dimension: wgpu::TextureViewDimension::D2,
            multisampled: false,
        };
        let entries = [
            entry(0, texture),
            entry(
                1,
                wgpu::BindingType::Sampler(wgpu::SamplerBindingType::Filtering),
            ),
        ];
        Self {
            module: device.create_shader_module(wgpu::ShaderModuleDescriptor {
                label: None,
                source,
            }),
            page_layout: device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
                label: None,
                entries: &entries,
            }),
            samples,
            markers: [false, true].map(|tested| marker(device, crumbs, samples, tested)),
            built: Mutex::default(),
        }
    }

    /// What [`crate::gpu::Recording::render`] ends a pass with.
    pub fn marker(&self, tested: bool) -> &wgpu::RenderPipeline {
        &self.markers[usize::from(tested)]
    }

    /// A page with its sampler.
    pub fn bind(
        &self,
        device: &wgpu::Device,
        page: &wgpu::Texture,
        repeat: [bool; 2],
        filters: Filters,
    ) -> wgpu::BindGroup {
        let [address_mode_u, address_mode_v] = repeat.map(|repeat| {
            if repeat {
                wgpu::AddressMode::Repeat
            } else {
                wgpu::AddressMode::ClampToEdge
            }
        });
        let [mag_filter, min_filter] =
            [filters.magnify, filters.minify].map(|filter| match filter {
                Filter::Linear => wgpu::FilterMode::Linear,
                Filter::Nearest => wgpu::FilterMode::Nearest,
            });
        let sampler = wgpu::SamplerDescriptor {
            address_mode_u,
            address_mode_v,
            mag_filter,
            min_filter,
            ..Default::default()
        };
        let view = page.create_view(&Default::default());
        let sampler = device.create_sampler(&sampler);
        let entries = [
            wgpu::BindGroupEntry {
                binding: 0,
                resource: wgpu::BindingResource::TextureView(&view),
            },
            wgpu::BindGroupEntry {
                binding: 1,
                resource: wgpu::BindingResource::Sampler(&sampler),
            },
        ];
        device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &self.page_layout,
            entries: &entries,
        })
    }

    /// `tested` says whether the pass has a depth and stencil buffer.
    pub fn get(&self, device: &wgpu::Device, state: State, tested: bool) -> wgpu::RenderPipeline {
        let mut built = locked(&self.built);
        if let Some((_, pipeline)) = built.iter().find(|(key, _)| *key == (state, tested)) {
            return pipeline.clone();
        }
        let pipeline = self.build(device, state, tested);
        built.push(((state, tested), pipeline.clone()));
        pipeline
    }

    fn build(&self, device: &wgpu::Device, state: State, tested: bool) -> wgpu::RenderPipeline {
        let stream = |bytes: usize, attributes| {
            Some(wgpu::VertexBufferLayout {
                array_stride: bytes as u64,
                step_mode: wgpu::VertexStepMode::Vertex,
                attributes,
            })
        };
        let skinned = wgpu::vertex_attr_array![0 => Sint32x4];
        let corner =
            wgpu::vertex_attr_array![1 => Float32x4, 2 => Unorm8x4, 3 => Unorm8x4, 4 => Unorm8x4];
        let (vertex, fragment) = if state.solid {
            ("solid_vertex", "solid_fragment")
        } else {
            ("flat_vertex", "flat_fragment")
        };
        let layout = wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&self.page_layout)],
            immediate_size: 0,
        };
        device.create_render_pipeline(&wgpu::RenderPipelineDescriptor {
            label: None,
            layout: Some(&device.create_pipeline_layout(&layout)),
            vertex: wgpu::VertexState {
                module: &self.module,
                entry_point: Some(vertex),
                compilation_options: Default::default(),
                buffers: &[
                    stream(4 * rigfarm_shaders::VERTEX_WORDS as usize, &skinned[..]),
                    stream(size_of::<Corner>(), &corner[..]),
                ],
            },
            primitive: wgpu::PrimitiveState {
                front_face: if state.mirrored {
                    wgpu::FrontFace::Cw
                } else {
                    wgpu::FrontFace::Ccw
                },
                cull_mode: state.cull_back.then_some(wgpu::Face::Back),
                ..Default::default()
            },
            depth_stencil: tested.then(|| state.depth_stencil()),
            multisample: wgpu::MultisampleState {
                count: self.samples,
                ..Default::default()
            },
            fragment: Some(wgpu::FragmentState {
                module: &self.module,
                entry_point: Some(fragment),
                compilation_options: Default::default(),
                targets: &[Some(state.target())],
            }),
            multiview_mask: None,
            cache: None,
        })
    }
}
