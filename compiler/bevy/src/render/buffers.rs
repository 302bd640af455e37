//! The triangles of every visible rig, in one pair of buffers.

use std::collections::HashMap;
use std::ops::Range;

use bevy::prelude::*;
use bevy::render::Extract;
use bevy::render::render_asset::RenderAssets;
use bevy::render::render_resource::{
    BindGroup, BindGroupEntries, BufferUsages, Extent3d, PipelineCache, RawBufferVec,
    TexelCopyBufferLayout, Texture, TextureDescriptor, TextureDimension, TextureFormat,
    TextureUsages,
};
use bevy::render::renderer::{RenderDevice, RenderQueue};
use bevy::render::sync_world::MainEntityHashMap;
use bevy::render::texture::GpuImage;

use super::pipeline::RigPipelines;
use crate::draw_list::{DrawList, Run, Vertex};

/// Clip corners in a row of their texture. It is a texture because WebGL 2 has no storage buffers.
const CORNERS_A_ROW: usize = 1024;

pub(super) struct ExtractedRig {
    pub z: f32,
    pub runs: Range<usize>,
}

#[derive(Resource)]
pub(super) struct RigBuffers {
    pub rigs: MainEntityHashMap<ExtractedRig>,
    pub runs: Vec<Run>,
    pub vertices: RawBufferVec<Vertex>,
    pub indices: RawBufferVec<u32>,
    /// Each with the clips' corners.
    pub pages: HashMap<AssetId<Image>, BindGroup>,
    corners: Vec<[f32; 2]>,
    corner_texture: Option<Texture>,
}

impl Default for RigBuffers {
    fn default() -> Self {
        Self {
            rigs: default(),
            runs: Vec::new(),
            vertices: RawBufferVec::new(BufferUsages::VERTEX),
            indices: RawBufferVec::new(BufferUsages::INDEX),
            pages: HashMap::new(),
            corners: Vec::new(),
            corner_texture: None,
        }
    }
}

impl RigBuffers {
    fn add(&mut self, list: &DrawList, transform: &GlobalTransform) -> ExtractedRig {
        let first_vertex = self.vertices.len() as u32;
        let first_index = self.indices.len() as u32;
        let first_corner = self.corners.len() as u32;
        let first_run = self.runs.len();
        self.vertices.extend(list.vertices.iter().map(|vertex| {
            let world = transform.transform_point(Vec2::from(vertex.local).extend(0.0));
            let [first, count, inverse] = vertex.clip;
            Vertex {
                world: world.into(),
                clip: [first_corner + first, count, inverse],
                ..*vertex
            }
        }));
        self.indices
            .extend(list.indices.iter().map(|at| first_vertex + at));
        self.corners.extend(&list.corners);
        self.runs.extend(list.runs.iter().map(|run| Run {
            indices: first_index + run.indices.start..first_index + run.indices.end,
            ..*run
        }));
        ExtractedRig {
            z: transform.translation().z,
            runs: first_run..self.runs.len(),
        }
    }

    fn upload_corners(&mut self, device: &RenderDevice, queue: &RenderQueue) -> &Texture {
        let rows = self.corners.len().div_ceil(CORNERS_A_ROW).max(1);
        self.corners.resize(rows * CORNERS_A_ROW, [0.0; 2]);
        let size = Extent3d {
            width: CORNERS_A_ROW as u32,
            height: rows as u32,
            depth_or_array_layers: 1,
        };
        self.corner_texture
            .take_if(|texture| texture.height() < size.height);
        let texture = self.corner_texture.get_or_insert_with(|| {
            device.create_texture(&TextureDescriptor {
                label: Some("rig clip corners"),
                size,
                mip_level_count: 1,
                sample_count: 1,
                dimension: TextureDimension::D2,
                format: TextureFormat::Rg32Float,
                usage: TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
                view_formats: &[],
            })
        });
        let layout = TexelCopyBufferLayout {
            bytes_per_row: Some((CORNERS_A_ROW * size_of::<[f32; 2]>()) as u32),
            ..default()
        };
        let bytes = bytemuck::cast_slice(&self.corners);
        queue.write_texture(texture.as_image_copy(), bytes, layout, size);
        texture
    }
}

pub(super) fn extract(
    mut buffers: ResMut<RigBuffers>,
    rigs: Extract<Query<(Entity, &ViewVisibility, &GlobalTransform, &DrawList)>>,
) {
    buffers.rigs.clear();
    buffers.runs.clear();
    buffers.vertices.clear();
    buffers.indices.clear();
    buffers.corners.clear();
    for (entity, visibility, transform, list) in &rigs {
        if visibility.get() {
            let extracted = buffers.add(list, transform);
            buffers.rigs.insert(entity.into(), extracted);
        }
    }
}

pub(super) fn upload(
    buffers: ResMut<RigBuffers>,
    pipelines: Res<RigPipelines>,
    cache: Res<PipelineCache>,
    images: Res<RenderAssets<GpuImage>>,
    device: Res<RenderDevice>,
    queue: Res<RenderQueue>,
) {
    let buffers = buffers.into_inner();
    buffers.pages.clear();
    if buffers.runs.is_empty() {
        return;
    }
    buffers.vertices.write_buffer(&device, &queue);
    buffers.indices.write_buffer(&device, &queue);
    let corners = buffers.upload_corners(&device, &queue);
    let corners = corners.create_view(&default());
    let layout = cache.get_bind_group_layout(pipelines.page_layout());
    for run in &buffers.runs {
        if let Some(page) = images.get(run.image) {
            buffers.pages.entry(run.image).or_insert_with(|| {
                let entries = (&page.texture_view, &page.sampler, &corners);
                device.create_bind_group(
                    "rig page",
                    &layout,
                    &BindGroupEntries::sequential(entries),
                )
            });
        }
    }
}
