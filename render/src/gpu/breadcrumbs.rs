//! Proof that the device did all that it was sent.
//!
//! A driver can abort a command buffer and still signal its fence; on Metal, wgpu then reports success. One submission
//! is many command buffers: the uploads, each pass, and each run of copies between passes. Every one of them adds 1 to a
//! count that stays on the device, and the count is read back with every answer. A step that is missed is never made
//! up, so a right count vouches for all earlier submissions too, and for the pages and references that they uploaded.

use std::hash::{BuildHasher, RandomState};

use wgpu::BufferUsages as Usage;

use super::buffer;

/// Byte offsets in `Breadcrumbs` of `breadcrumbs.wgsl`.
const UPLOADS_MARK: u64 = 4;
const COPIES_MARK: u64 = 8;

/// The count on one device, and the shaders that advance it.
#[derive(Debug)]
pub(crate) struct Breadcrumbs {
    /// The count before any work. It is random, so that neither zeroed nor recycled memory passes for a count.
    pub start: u32,
    pub module: wgpu::ShaderModule,
    pub layout: wgpu::PipelineLayout,
    buffer: wgpu::Buffer,
    bindings: wgpu::BindGroup,
    counter: wgpu::ComputePipeline,
}

impl Breadcrumbs {
    pub fn new(device: &wgpu::Device, queue: &wgpu::Queue, visibility: wgpu::ShaderStages) -> Self {
        let start = RandomState::new().hash_one(()) as u32;
        let unmarked = [start, 1, 1, 1];
        let buffer = buffer(
            device,
            unmarked.len(),
            Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST,
        );
        queue.write_buffer(&buffer, 0, bytemuck::cast_slice(&unmarked));
        let ty = wgpu::BindingType::Buffer {
            ty: wgpu::BufferBindingType::Storage { read_only: false },
            has_dynamic_offset: false,
            min_binding_size: None,
        };
        let group_layout = device.create_bind_group_layout(&wgpu::BindGroupLayoutDescriptor {
            label: None,
            entries: &[wgpu::BindGroupLayoutEntry {
                binding: 0,
                visibility,
                ty,
                count: None,
            }],
        });
        let bindings = device.create_bind_group(&wgpu::BindGroupDescriptor {
            label: None,
            layout: &group_layout,
            entries: &[wgpu::BindGroupEntry {
                binding: 0,
                resource: buffer.as_entire_binding(),
            }],
        });
        let layout = device.create_pipeline_layout(&wgpu::PipelineLayoutDescriptor {
            label: None,
            bind_group_layouts: &[Some(&group_layout)],
            immediate_size: 0,
        });
        let source = wgpu::ShaderSource::Wgsl(rigfarm_shaders::BREADCRUMBS_SOURCE.into());
        let module = device.create_shader_module(wgpu::ShaderModuleDescriptor {
            label: None,
            source,
        });
        let counter = device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
            label: Some("Breadcrumbs"),
            layout: Some(&layout),
            module: &module,
            entry_point: Some("count"),
            compilation_options: Default::default(),
            cache: None,
        });
        Self {
            start,
            module,
            layout,
            buffer,
            bindings,
            counter,
        }
    }

    /// Marks the writes that the next submission will carry. wgpu keeps those of all threads in one command buffer.
    pub fn mark_uploads(&self, queue: &wgpu::Queue) {
        queue.write_buffer(&self.buffer, UPLOADS_MARK, &[0; 4]);
    }
}

/// The commands of one submission, and how far they will advance the count.
pub(crate) struct Recording<'a> {
    crumbs: &'a Breadcrumbs,
    encoder: wgpu::CommandEncoder,
    steps: u32,
    /// Marks that no pass has counted yet.
    uploads: bool,
    copies: bool,
    draws: bool,
}

impl<'a> Recording<'a> {
    pub(super) fn new(device: &wgpu::Device, crumbs: &'a Breadcrumbs) -> Self {
        let encoder = device.create_command_encoder(&Default::default());
        Self {
            crumbs,
            encoder,
            steps: 0,
            uploads: true,
            copies: false,
            draws: false,
        }
    }

    /// Records clears and copies.
    pub fn copy(&mut self, record: impl FnOnce(&mut wgpu::CommandEncoder)) {
        record(&mut self.encoder);
        self.encoder
            .clear_buffer(&self.crumbs.buffer, COPIES_MARK, Some(4));
        self.copies = true;
    }

    /// Records a compute pass.
    pub fn compute(
        &mut self,
        descriptor: &wgpu::ComputePassDescriptor<'_>,
        record: impl FnOnce(&mut wgpu::ComputePass<'_>),
    ) {
        let mut pass = self.encoder.begin_compute_pass(descriptor);
        record(&mut pass);
        pass.set_pipeline(&self.crumbs.counter);
        pass.set_bind_group(0, &self.crumbs.bindings, &[]);
        pass.dispatch_workgroups(1, 1, 1);
        let marks = [&mut self.uploads, &mut self.copies, &mut self.draws];
        self.steps += 1 + marks
            .into_iter()
            .map(|mark| u32::from(std::mem::take(mark)))
            .sum::<u32>();
    }

    /// Records a render pass. `marker` runs `cover` and `mark_draws` of [`Breadcrumbs::module`], and paints nothing.
    pub fn render(
        &mut self,
        descriptor: &wgpu::RenderPassDescriptor<'_>,
        marker: &wgpu::RenderPipeline,
        record: impl FnOnce(&mut wgpu::RenderPass<'_>),
    ) {
        self.count_marks();
        let mut pass = self.encoder.begin_render_pass(descriptor);
        record(&mut pass);
        pass.set_pipeline(marker);
        pass.set_bind_group(0, &self.crumbs.bindings, &[]);
        pass.set_scissor_rect(0, 0, 1, 1);
        pass.draw(0..3, 0..1);
        self.draws = true;
    }

    /// A mark holds one step, so it must be counted before another command buffer makes it again.
    fn count_marks(&mut self) {
        if self.uploads || self.copies || self.draws {
            self.compute(&Default::default(), |_| {});
        }
    }

    /// Ends with the copies of `last`, and a copy of the count to a word of `readback`. Also gives the steps taken.
    pub(super) fn finish(
        mut self,
        readback: &wgpu::Buffer,
        word: usize,
        last: impl FnOnce(&mut wgpu::CommandEncoder),
    ) -> (wgpu::CommandBuffer, u32) {
        self.count_marks();
        // These need no mark: if their command buffer is aborted, the count is not copied either.
        last(&mut self.encoder);
        self.encoder
            .copy_buffer_to_buffer(&self.crumbs.buffer, 0, readback, 4 * word as u64, 4);
        (self.encoder.finish(), self.steps)
    }
}
