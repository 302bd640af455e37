//! A pipeline for each blend mode and kind of view.

use std::collections::HashMap;

use bevy::mesh::{
    MeshVertexBufferLayoutRef, MeshVertexBufferLayouts, PrimitiveTopology, VertexBufferLayout,
};
use bevy::prelude::*;
use bevy::render::render_resource::binding_types::{sampler, texture_2d};
use bevy::render::render_resource::{
    BindGroupLayoutDescriptor, BindGroupLayoutEntries, BlendComponent, BlendFactor, BlendOperation,
    BlendState, CachedRenderPipelineId, PipelineCache, SamplerBindingType, ShaderStages,
    SpecializedMeshPipeline, TextureSampleType, VertexFormat, VertexStepMode,
};
use bevy::sprite_render::{Mesh2dPipeline, Mesh2dPipelineKey};
use rigfarm_shot::Blend;

pub(super) const BLENDS: [Blend; 4] = [
    Blend::Normal,
    Blend::Additive,
    Blend::Multiply,
    Blend::Screen,
];

/// The fields of [`crate::draw_list::Vertex`].
const VERTEX: [VertexFormat; 6] = [
    VertexFormat::Float32x3,
    VertexFormat::Float32x2,
    VertexFormat::Float32x2,
    VertexFormat::Unorm8x4,
    VertexFormat::Unorm8x4,
    VertexFormat::Uint32x3,
];

#[derive(Resource)]
pub(super) struct RigPipelines {
    /// Bevy's own, which knows the formats, samples and tone mapping of a view.
    base: Mesh2dPipeline,
    no_attributes: MeshVertexBufferLayoutRef,
    page_layout: BindGroupLayoutDescriptor,
    shader: Handle<Shader>,
    made: HashMap<Mesh2dPipelineKey, [CachedRenderPipelineId; BLENDS.len()]>,
}

pub(super) fn start(mut commands: Commands, base: Res<Mesh2dPipeline>, server: Res<AssetServer>) {
    let entries = (
        texture_2d(TextureSampleType::Float { filterable: true }),
        sampler(SamplerBindingType::Filtering),
        texture_2d(TextureSampleType::Float { filterable: false }),
    );
    let entries = BindGroupLayoutEntries::sequential(ShaderStages::FRAGMENT, entries);
    let empty = Mesh::new(PrimitiveTopology::TriangleList, default());
    commands.insert_resource(RigPipelines {
        base: base.clone(),
        no_attributes: empty.get_mesh_vertex_buffer_layout(&mut MeshVertexBufferLayouts::default()),
        page_layout: BindGroupLayoutDescriptor::new("rig page", &entries),
        shader: bevy::asset::load_embedded_asset!(&*server, "rig.wgsl"),
        made: HashMap::new(),
    });
}

impl RigPipelines {
    pub fn page_layout(&self) -> &BindGroupLayoutDescriptor {
        &self.page_layout
    }

    pub fn for_view(
        &mut self,
        cache: &PipelineCache,
        view: Mesh2dPipelineKey,
    ) -> [CachedRenderPipelineId; BLENDS.len()] {
        let made = self.made.get(&view).copied();
        let ids = made.unwrap_or_else(|| BLENDS.map(|blend| self.make(cache, view, blend)));
        self.made.insert(view, ids);
        ids
    }

    fn make(
        &self,
        cache: &PipelineCache,
        view: Mesh2dPipelineKey,
        blend: Blend,
    ) -> CachedRenderPipelineId {
        let key = view | Mesh2dPipelineKey::BLEND_ALPHA;
        let Ok(mut pipeline) = self.base.specialize(key, &self.no_attributes) else {
            return CachedRenderPipelineId::INVALID;
        };
        pipeline.label = Some("rig".into());
        pipeline.layout = vec![self.base.view_layout.clone(), self.page_layout.clone()];
        pipeline.primitive.topology = PrimitiveTopology::TriangleList;
        pipeline.primitive.strip_index_format = None;
        pipeline.vertex.shader = self.shader.clone();
        pipeline.vertex.buffers = vec![VertexBufferLayout::from_vertex_formats(
            VertexStepMode::Vertex,
            VERTEX,
        )];
        if let Some(fragment) = &mut pipeline.fragment {
            fragment.shader = self.shader.clone();
            if view.msaa_samples() > 1 {
                fragment.shader_defs.push("SMOOTH_CLIP".into());
            }
            for target in fragment.targets.iter_mut().flatten() {
                target.blend = Some(blend_state(blend));
            }
        }
        cache.queue_render_pipeline(pipeline)
    }
}

/// For premultiplied colour.
fn blend_state(blend: Blend) -> BlendState {
    let sum = |src_factor, dst_factor| BlendComponent {
        src_factor,
        dst_factor,
        operation: BlendOperation::Add,
    };
    let color = match blend {
        Blend::Normal => BlendComponent::OVER,
        Blend::Additive => sum(BlendFactor::One, BlendFactor::One),
        Blend::Multiply => sum(BlendFactor::Dst, BlendFactor::OneMinusSrcAlpha),
        Blend::Screen => sum(BlendFactor::One, BlendFactor::OneMinusSrc),
    };
    let alpha = match blend {
        Blend::Additive => color,
        _ => BlendComponent::OVER,
    };
    BlendState { color, alpha }
}
