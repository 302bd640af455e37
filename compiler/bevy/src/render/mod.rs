//! Drawing rigs in Bevy's transparent 2D phase. A rig is one item there, so nothing can sort between its slots.

mod buffers;
mod pipeline;

use bevy::core_pipeline::core_2d::Transparent2d;
use bevy::ecs::query::ROQueryItem;
use bevy::ecs::system::SystemParamItem;
use bevy::ecs::system::lifetimeless::{Read, SRes};
use bevy::math::FloatOrd;
use bevy::prelude::*;
use bevy::render::render_phase::{
    AddRenderCommand, DrawFunctions, PhaseItemExtraIndex, RenderCommand, RenderCommandResult,
    TrackedRenderPass, ViewSortedRenderPhases,
};
use bevy::render::render_resource::{CachedRenderPipelineId, IndexFormat, PipelineCache};
use bevy::render::sync_world::MainEntity;
use bevy::render::view::{ExtractedView, RenderVisibleEntities};
use bevy::render::{GpuResourceAppExt, Render, RenderApp, RenderStartup, RenderSystems};
use bevy::sprite_render::{
    Mesh2dPipelineKey, SetMesh2dViewBindGroup, ViewKeyCache, init_mesh_2d_pipeline,
};
use rigfarm_shot::Blend;

use self::buffers::RigBuffers;
use self::pipeline::{BLENDS, RigPipelines};
use crate::SpineRig;

const OTHER_BLENDING: &str =
    "a rig's blend modes look as they do in Spine only to a camera with CompositingSpace::Srgb";

type DrawRig = (SetMesh2dViewBindGroup<0>, DrawRuns);

struct DrawRuns;

/// One for each of [`BLENDS`]. All are made at once, so that a blend mode's first frame is not missed.
#[derive(Component)]
struct ViewPipelines([CachedRenderPipelineId; BLENDS.len()]);

pub(crate) fn plugin(app: &mut App) {
    if app.get_sub_app(RenderApp).is_none() {
        return;
    }
    bevy::asset::embedded_asset!(app, "rig.wgsl");
    app.sub_app_mut(RenderApp)
        .init_gpu_resource::<RigBuffers>()
        .add_render_command::<Transparent2d, DrawRig>()
        .add_systems(RenderStartup, pipeline::start.after(init_mesh_2d_pipeline))
        .add_systems(ExtractSchedule, buffers::extract)
        .add_systems(Render, queue.in_set(RenderSystems::Queue))
        .add_systems(
            Render,
            buffers::upload.in_set(RenderSystems::PrepareBindGroups),
        );
}

#[expect(clippy::too_many_arguments, reason = "a system names all that it uses")]
fn queue(
    mut commands: Commands,
    mut phases: ResMut<ViewSortedRenderPhases<Transparent2d>>,
    mut pipelines: ResMut<RigPipelines>,
    views: Query<(Entity, &MainEntity, &ExtractedView, &RenderVisibleEntities)>,
    view_keys: Res<ViewKeyCache>,
    cache: Res<PipelineCache>,
    draw_functions: Res<DrawFunctions<Transparent2d>>,
    buffers: Res<RigBuffers>,
) {
    let draw_function = draw_functions.read().id::<DrawRig>();
    for (entity, camera, view, visible) in &views {
        let phase = phases.get_mut(&view.retained_view_entity);
        let Some((phase, &key)) = phase.zip(view_keys.get(camera)) else {
            continue;
        };
        let ids = pipelines.for_view(&cache, key);
        commands.entity(entity).insert(ViewPipelines(ids));
        let visible = visible.get::<SpineRig>().into_iter();
        for (_, &rig) in visible.flat_map(|class| class.iter_visible()) {
            let Some(extracted) = buffers.rigs.get(&rig) else {
                continue;
            };
            let runs = &buffers.runs[extracted.runs.clone()];
            let is_encoded = key.contains(Mesh2dPipelineKey::SRGB_COMPOSITING);
            if !is_encoded && runs.iter().any(|run| run.blend != Blend::Normal) {
                warn_once!("{OTHER_BLENDING}");
            }
            phase.add_transient(Transparent2d {
                sort_key: FloatOrd(extracted.z),
                entity: (Entity::PLACEHOLDER, rig),
                pipeline: ids[0],
                draw_function,
                batch_range: 0..1,
                extracted_index: usize::MAX,
                extra_index: PhaseItemExtraIndex::None,
                indexed: true,
            });
        }
    }
}

impl RenderCommand<Transparent2d> for DrawRuns {
    type Param = (SRes<RigBuffers>, SRes<PipelineCache>);
    type ViewQuery = Read<ViewPipelines>;
    type ItemQuery = ();

    fn render<'w>(
        item: &Transparent2d,
        pipelines: ROQueryItem<'w, '_, Self::ViewQuery>,
        _: Option<()>,
        (buffers, cache): SystemParamItem<'w, '_, Self::Param>,
        pass: &mut TrackedRenderPass<'w>,
    ) -> RenderCommandResult {
        let drawn = draw(
            item,
            pipelines,
            buffers.into_inner(),
            cache.into_inner(),
            pass,
        );
        drawn.map_or(RenderCommandResult::Skip, |()| RenderCommandResult::Success)
    }
}

/// `None` while a pipeline or a page is not yet on the device.
fn draw<'w>(
    item: &Transparent2d,
    pipelines: &ViewPipelines,
    buffers: &'w RigBuffers,
    cache: &'w PipelineCache,
    pass: &mut TrackedRenderPass<'w>,
) -> Option<()> {
    pass.set_vertex_buffer(0, buffers.vertices.buffer()?.slice(..));
    pass.set_index_buffer(buffers.indices.buffer()?.slice(..), IndexFormat::Uint32);
    for run in &buffers.runs[buffers.rigs.get(&item.entity.1)?.runs.clone()] {
        let blend = BLENDS.iter().position(|&blend| blend == run.blend)?;
        pass.set_render_pipeline(cache.get_render_pipeline(pipelines.0[blend])?);
        pass.set_bind_group(1, buffers.pages.get(&run.image)?, &[]);
        pass.draw_indexed(run.indices.clone(), 0, 0..1);
    }
    Some(())
}
