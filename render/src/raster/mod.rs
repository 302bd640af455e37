//! The render-pipeline back end: compute skinning, then the adapter's own rasteriser, sampler and blender.
//!
//! It shows what a game engine would draw. Its pixels are close to the oracle's, but differ from driver to driver.

mod pipeline;
mod script;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, Weak};

use rayon::prelude::*;
use rigfarm_shot::{Filters, Page};
use wgpu::{BufferUsages, TextureUsages};

use crate::gpu::{Commands, Connection, PROOF_WORDS, Recording, buffer};
use crate::job::{Frame, FrameStats, Geometry, Probe, ProbeSums, Score, ScoreJob, StatsJob};
use crate::oracle::stats::stats;
use crate::rules::layer::Layer;
use crate::{Adapter, Backend, BackendInfo, Cpu, Gpu, GpuTuning, Image, Rect, RenderError, locked};
use pipeline::{COLOR, DEPTH_STENCIL, Pipelines};
use script::{Call, Script};

/// A submission holds no more pixels and influences than this, unless one frame does.
const BATCH_PIXELS: usize = 1 << 23;
const BATCH_LINKS: usize = 1 << 20;

/// A page's digest, whether it repeats along each axis, and its filters.
type PageKey = ([u8; 32], [bool; 2], Filters);

/// The back end that draws as a game engine does. It is not exact.
///
/// Scores and stats passes compare its pictures on the host, and take which part drew each pixel from [`Cpu`]. Probes are
/// handed to [`Cpu`] whole.
#[derive(Debug)]
pub struct Raster {
    samples: u32,
    pipelines: Pipelines,
    pages: Mutex<HashMap<PageKey, (Weak<Page>, wgpu::BindGroup)>>,
    /// Dropped last.
    gpu: Gpu,
}

/// What frames of one size are drawn on.
struct Target {
    color: wgpu::Texture,
    color_view: wgpu::TextureView,
    multisampled: Option<wgpu::TextureView>,
    depth_stencil: wgpu::TextureView,
}

/// Words between the rows of a frame that is read back.
fn row_words(rect: Rect) -> usize {
    rect.width()
        .next_multiple_of(wgpu::COPY_BYTES_PER_ROW_ALIGNMENT as usize / 4)
}

fn extent(width: usize, height: usize) -> wgpu::Extent3d {
    wgpu::Extent3d {
        width: width as u32,
        height: height as u32,
        depth_or_array_layers: 1,
    }
}

impl Raster {
    /// Opens an adapter. With `msaa`, each pixel takes four samples of coverage.
    pub fn open(adapter: &Adapter, msaa: bool) -> Result<Self, RenderError> {
        let gpu = adapter.open(GpuTuning::default())?;
        let samples = if msaa { 4 } else { 1 };
        let pipelines = Pipelines::new(gpu.connection(), samples);
        Ok(Self {
            gpu,
            samples,
            pipelines,
            pages: Mutex::default(),
        })
    }

    fn texture(
        &self,
        size: wgpu::Extent3d,
        format: wgpu::TextureFormat,
        samples: u32,
        usage: TextureUsages,
    ) -> wgpu::Texture {
        self.gpu
            .connection()
            .device
            .create_texture(&wgpu::TextureDescriptor {
                label: None,
                size,
                mip_level_count: 1,
                sample_count: samples,
                dimension: wgpu::TextureDimension::D2,
                format,
                usage,
                view_formats: &[],
                texture_binding_view_dimension: None,
            })
    }

    fn target(&self, rect: Rect) -> Target {
        let size = extent(rect.width(), rect.height());
        let attachment = TextureUsages::RENDER_ATTACHMENT;
        let view = |format| {
            self.texture(size, format, self.samples, attachment)
                .create_view(&Default::default())
        };
        let color = self.texture(size, COLOR, 1, attachment | TextureUsages::COPY_SRC);
        let color_view = color.create_view(&Default::default());
        Target {
            color,
            color_view,
            multisampled: (self.samples > 1).then(|| view(COLOR)),
            depth_stencil: view(DEPTH_STENCIL),
        }
    }

    /// Uploads a page on its first use, and drops those that no rig holds any more.
    fn page(&self, Geometry { page, repeat, .. }: &Geometry, filters: Filters) -> wgpu::BindGroup {
        let Connection { device, queue, .. } = self.gpu.connection();
        let key = (*page.digest(), *repeat, filters);
        let mut pages = locked(&self.pages);
        if let Some((_, bound)) = pages.get(&key) {
            return bound.clone();
        }
        pages.retain(|_, (owner, _)| owner.strong_count() > 0);
        let size = extent(page.width() as usize, page.height() as usize);
        let texture = self.texture(
            size,
            COLOR,
            1,
            TextureUsages::TEXTURE_BINDING | TextureUsages::COPY_DST,
        );
        let layout = wgpu::TexelCopyBufferLayout {
            offset: 0,
            bytes_per_row: Some(4 * size.width),
            rows_per_image: None,
        };
        queue.write_texture(
            texture.as_image_copy(),
            page.texels().as_flattened(),
            layout,
            size,
        );
        let bound = self.pipelines.bind(device, &texture, *repeat, filters);
        pages.insert(key, (Arc::downgrade(page), bound.clone()));
        bound
    }

    /// Not `create_buffer_init`, which panics when the device is lost or full.
    fn filled(&self, contents: &[u8], usage: BufferUsages) -> wgpu::Buffer {
        let Connection { device, queue, .. } = self.gpu.connection();
        let filled = buffer(
            device,
            (contents.len() / 4).max(1),
            usage | BufferUsages::COPY_DST,
        );
        queue.write_buffer(&filled, 0, contents);
        filled
    }

    /// The commands that draw frames of one size and copy them out.
    fn record(&self, frames: &[&Frame], script: &Script<'_>) -> Result<Commands, RenderError> {
        let connection = self.gpu.connection();
        let rect = frames[0].rect;
        let target = self.target(rect);
        let mut recording = connection.record();
        let skinned = self.gpu.skin(&script.sprites, &mut recording)?;
        let corners = self.filled(bytemuck::cast_slice(&script.corners), BufferUsages::VERTEX);
        let indices = self.filled(bytemuck::cast_slice(&script.indices), BufferUsages::INDEX);
        let frame_words = row_words(rect) * rect.height();
        let words = frame_words * frames.len();
        let readback = buffer(
            &connection.device,
            words + PROOF_WORDS,
            BufferUsages::MAP_READ | BufferUsages::COPY_DST,
        );
        connection.health.check()?;
        for (number, (frame, calls)) in frames.iter().zip(&script.calls).enumerate() {
            self.encode(
                &mut recording,
                &target,
                frame,
                calls,
                [&skinned, &corners, &indices],
            );
            let layout = wgpu::TexelCopyBufferLayout {
                offset: 4 * (number * frame_words) as u64,
                bytes_per_row: Some(4 * row_words(rect) as u32),
                rows_per_image: None,
            };
            let destination = wgpu::TexelCopyBufferInfo {
                buffer: &readback,
                layout,
            };
            let source = target.color.as_image_copy();
            recording.copy(|encoder| {
                encoder.copy_texture_to_buffer(source, destination, target.color.size())
            });
        }
        Ok(recording.into_commands(readback, words, |_, _| {}))
    }

    /// Draws frames of one size in one submission.
    fn draw_batch(&self, frames: &[&Frame]) -> Result<Vec<Image>, RenderError> {
        let connection = self.gpu.connection();
        let script = Script::new(frames);
        let pending = connection
            .health
            .guard(|| connection.submit(self.record(frames, &script)?))?;
        let rect = frames[0].rect;
        let frame_words = row_words(rect) * rect.height();
        let mut images = Vec::with_capacity(frames.len());
        connection.read(pending, |words| {
            images.extend(words.chunks(frame_words).map(|words| {
                let mut image = Image::filled(rect.width() as u32, rect.height() as u32, [0; 4]);
                for (row, words) in image
                    .pixels_mut()
                    .chunks_mut(rect.width())
                    .zip(words.chunks(row_words(rect)))
                {
                    row.copy_from_slice(bytemuck::cast_slice(&words[..rect.width()]));
                }
                image
            }));
        })?;
        Ok(images)
    }

    fn encode(
        &self,
        recording: &mut Recording<'_>,
        target: &Target,
        frame: &Frame,
        calls: &[Call<'_>],
        buffers: [&wgpu::Buffer; 3],
    ) {
        let [r, g, b, a] = frame.background.map(|level| f64::from(level) / 255.0);
        let tested = calls.iter().any(|call| call.state.needs_depth_stencil());
        let descriptor = wgpu::RenderPassDescriptor {
            color_attachments: &[Some(wgpu::RenderPassColorAttachment {
                view: target.multisampled.as_ref().unwrap_or(&target.color_view),
                depth_slice: None,
                resolve_target: target.multisampled.as_ref().map(|_| &target.color_view),
                ops: wgpu::Operations {
                    load: wgpu::LoadOp::Clear(wgpu::Color { r, g, b, a }),
                    store: wgpu::StoreOp::Store,
                },
            })],
            depth_stencil_attachment: tested.then_some(wgpu::RenderPassDepthStencilAttachment {
                view: &target.depth_stencil,
                depth_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(1.0),
                    store: wgpu::StoreOp::Discard,
                }),
                stencil_ops: Some(wgpu::Operations {
                    load: wgpu::LoadOp::Clear(0),
                    store: wgpu::StoreOp::Discard,
                }),
            }),
            ..Default::default()
        };
        let [skinned, corners, indices] = buffers;
        recording.render(&descriptor, self.pipelines.marker(tested), |pass| {
            pass.set_vertex_buffer(0, skinned.slice(..));
            pass.set_vertex_buffer(1, corners.slice(..));
            pass.set_index_buffer(indices.slice(..), wgpu::IndexFormat::Uint32);
            pass.set_stencil_reference(0);
            for call in calls {
                pass.set_pipeline(&self.pipelines.get(
                    &self.gpu.connection().device,
                    call.state,
                    tested,
                ));
                pass.set_bind_group(0, &self.page(call.geometry, call.filters), &[]);
                pass.draw_indexed(call.indices.clone(), 0, 0..1);
            }
        });
    }

    fn draw_all(&self, frames: &[&Frame]) -> Result<Vec<Image>, RenderError> {
        let links = |frame: &&Frame| {
            frame
                .sprites
                .iter()
                .map(|sprite| sprite.geometry.links.len())
                .sum::<usize>()
        };
        let mut images = Vec::with_capacity(frames.len());
        for alike in frames.chunk_by(|a, b| a.rect == b.rect) {
            let most_links = alike.iter().map(links).fold(1, usize::max);
            let together = (BATCH_PIXELS / (row_words(alike[0].rect) * alike[0].rect.height()))
                .min(BATCH_LINKS / most_links);
            for batch in alike.chunks(together.max(1)) {
                images.extend(self.draw_batch(batch)?);
            }
        }
        Ok(images)
    }

    fn stats_batch(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        jobs.iter().try_for_each(StatsJob::validate)?;
        let own = self.draw_all(&Vec::from_iter(jobs.iter().map(|job| job.pair.frame)))?;
        let mut others = self
            .draw_all(&Vec::from_iter(jobs.iter().filter_map(|job| job.other)))?
            .into_iter();
        let others: Vec<Option<Image>> = jobs
            .iter()
            .map(|job| job.other.and_then(|_| others.next()))
            .collect();
        let compare = |((job, own), other): ((&StatsJob<'_>, &Image), &Option<Image>)| {
            stats(job, |frame, rect| {
                let image = other
                    .as_ref()
                    .filter(|_| !std::ptr::eq(frame, job.pair.frame))
                    .unwrap_or(own);
                let color = image.cropped(rect).pixels().to_vec();
                Layer {
                    rect,
                    color,
                    through: Vec::new(),
                    tag: Cpu::default().owners(frame, rect),
                }
            })
        };
        Ok(jobs
            .par_iter()
            .zip(&own)
            .zip(&others)
            .map(compare)
            .collect())
    }
}

impl Backend for Raster {
    fn info(&self) -> BackendInfo {
        let device = self.gpu.info().device + if self.samples > 1 { ", 4x MSAA" } else { "" };
        BackendInfo {
            name: "raster",
            device,
            exact: false,
            batch_frames: 64,
            step_frames: 64,
            waiting_callers: 4,
        }
    }

    fn draw(&self, frames: &[Frame]) -> Result<Vec<Image>, RenderError> {
        self.draw_all(&Vec::from_iter(frames))
    }

    fn score(&self, jobs: &[ScoreJob<'_>]) -> Result<Vec<Score>, RenderError> {
        let jobs = Vec::from_iter(
            jobs.iter()
                .map(|job| StatsJob::new(job.frame, job.reference)),
        );
        Ok(self
            .stats(&jobs)?
            .into_iter()
            .map(|stats| stats.score)
            .collect())
    }

    fn stats(&self, jobs: &[StatsJob<'_>]) -> Result<Vec<FrameStats>, RenderError> {
        let largest = jobs
            .iter()
            .map(|job| job.pair.frame.rect.area())
            .fold(1, usize::max);
        let mut stats_jobs = Vec::with_capacity(jobs.len());
        for jobs in jobs.chunks((BATCH_PIXELS / largest).max(1)) {
            stats_jobs.extend(self.stats_batch(jobs)?);
        }
        Ok(stats_jobs)
    }

    fn probe(&self, probes: &[Probe]) -> Result<Vec<ProbeSums>, RenderError> {
        Cpu::default().probe(probes)
    }
}
