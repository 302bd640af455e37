//! The skin stage alone, for the render pipeline.

use rigfarm_shaders::{Dispatch, GROUP, GROUPS_ACROSS, Stage, VERTEX_WORDS};
use wgpu::BufferUsages as Usage;

use super::batch::Batch;
use super::device::buffer;
use super::submit::UNIFORM_WORDS;
use super::{Gpu, Recording};
use crate::RenderError;
use crate::job::Sprite;

impl Gpu {
    /// Encodes the skinning of sprites, and returns the buffer that will hold their vertices, in order.
    pub(crate) fn skin(
        &self,
        sprites: &[&Sprite],
        recording: &mut Recording<'_>,
    ) -> Result<wgpu::Buffer, RenderError> {
        let device = &self.device;
        let connection = self.connection();
        let mut batch = Batch::new(&device.limits);
        sprites.iter().for_each(|sprite| batch.add_vertices(sprite));
        let table = std::mem::take(batch.table(Stage::Skin));
        let entries = table.entries.len() as u32;
        let invocations = table.invocations;
        let dispatch = Dispatch {
            table: batch.push(&table.entries),
            entries,
            invocations,
            ..Dispatch::default()
        };
        let words = VERTEX_WORDS as usize * invocations.max(1) as usize;
        if words.max(batch.inputs.len()) > device.limits.binding_words {
            return Err(RenderError::OverAdapterLimit("vertices"));
        }
        let uniforms = buffer(
            &connection.device,
            UNIFORM_WORDS,
            Usage::UNIFORM | Usage::COPY_DST,
        );
        let inputs = buffer(
            &connection.device,
            batch.inputs.len().max(1),
            Usage::STORAGE | Usage::COPY_DST,
        );
        let vertices = buffer(&connection.device, words, Usage::STORAGE | Usage::VERTEX);
        let no_bins = buffer(&connection.device, 1, Usage::STORAGE);
        connection
            .queue
            .write_buffer(&uniforms, 0, bytemuck::bytes_of(&dispatch));
        connection
            .queue
            .write_buffer(&inputs, 0, bytemuck::cast_slice(&batch.inputs));
        let variant = batch.variant(0);
        let groups = invocations.div_ceil(GROUP);
        recording.compute(&Default::default(), |pass| {
            pass.set_pipeline(&device.pipeline(Stage::Skin, variant));
            pass.set_bind_group(
                0,
                &device.bind(&uniforms, &[&inputs, &vertices, &no_bins, &inputs]),
                &[0],
            );
            pass.dispatch_workgroups(groups.min(GROUPS_ACROSS), groups.div_ceil(GROUPS_ACROSS), 1);
        });
        Ok(vertices)
    }
}
