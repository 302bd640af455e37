//! The skin stage alone, for the render pipeline.

use rigfarm_shaders::{Stage, VERTEX_WORDS};
use wgpu::BufferUsages as Usage;

use super::device::{UNIFORM_WORDS, buffer};
use super::material::Features;
use super::parcel::Packer;
use super::piece::{Canvas, DrawItem};
use super::plan::Plan;
use super::submission::dispatch;
use super::{Gpu, Recording};
use crate::job::Sprite;
use crate::{Rect, RenderError};

impl Gpu {
    /// Encodes the skinning of sprites, and returns the buffer that will hold their vertices, in order.
    pub(crate) fn skin(
        &self,
        sprites: &[&Sprite],
        recording: &mut Recording<'_>,
    ) -> Result<wgpu::Buffer, RenderError> {
        let device = &*self.device;
        let connection = self.connection();
        let features = Features::default().and(sprites.iter().copied());
        let items = sprites.iter().map(|&sprite| DrawItem {
            sprite,
            is_fan: false,
            clip: 0,
        });
        let canvas = Canvas::of_items(items.collect(), Rect::default());
        let mut packer = Packer::new(&device.limits, features);
        packer.add_vertices(&canvas);
        let mut parcel = packer.parcel;
        let plan = Plan::new(std::slice::from_mut(&mut parcel), &device.limits);
        let mut meshes = Vec::new();
        for mesh in parcel.held.values() {
            let offset = meshes.len() as u32 / 4;
            mesh.pointers
                .iter()
                .for_each(|&at| parcel.inputs[at] = offset);
            meshes.extend(mesh.item.upload().parts.concat());
        }
        let words = VERTEX_WORDS as usize * canvas.vertices.max(1);
        if words.max(plan.input_words()).max(meshes.len() / 4) > device.limits.binding_words {
            return Err(RenderError::OverAdapterLimit("vertices"));
        }
        let vertices = buffer(&connection.device, words, Usage::STORAGE | Usage::VERTEX);
        let Some((Stage::Skin, uniform)) = plan.dispatches.first() else {
            return Ok(vertices);
        };
        let filled = |bytes: &[u8], usage: Usage| {
            let words = UNIFORM_WORDS.max(bytes.len() / 4);
            let filled = buffer(&connection.device, words, usage | Usage::COPY_DST);
            connection.queue.write_buffer(&filled, 0, bytes);
            filled
        };
        let uniforms = filled(bytemuck::bytes_of(uniform), Usage::UNIFORM);
        let inputs = buffer(
            &connection.device,
            plan.input_words(),
            Usage::STORAGE | Usage::COPY_DST,
        );
        plan.upload(&[parcel], &connection.queue, &inputs);
        let meshes = filled(&meshes, Usage::STORAGE);
        let no_bins = buffer(&connection.device, 1, Usage::STORAGE);
        let bindings = device.bind(&uniforms, &[&inputs, &vertices, &no_bins, &meshes]);
        recording.compute(&Default::default(), |pass| {
            pass.set_pipeline(&device.pipeline(Stage::Skin, features.variant(device, 0)));
            pass.set_bind_group(0, &bindings, &[0]);
            dispatch(pass, uniform.invocations);
        });
        Ok(vertices)
    }
}
