//! Packing pieces into the input buffer of one submission.

use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use foldhash::{HashMap, HashMapExt};
use rigfarm_shaders::{self as shaders, NONE, RUN, Stage, Variant};
use rigfarm_shot::{Blend, Filter, Filters, Page};

use super::piece::{BANKS, Canvas, Cost, DrawItem, Limits, Piece, Slice, SliceKey, Task};
use crate::Rect;
use crate::job::{Cells, Geometry, Locals, Probe, Sprite, StatsJob, Want};
use crate::rules::layer::Tags;

/// Where a piece's answer lies among the words read back.
#[derive(Debug)]
pub(super) struct Placed {
    pub band: Rect,
    pub words: Range<usize>,
}

/// The records that a stage works on, and how many invocations they take.
#[derive(Debug, Default)]
pub(super) struct Table {
    /// First invocation and record offset.
    pub entries: Vec<[u32; 2]>,
    pub invocations: u32,
}

impl Table {
    fn add(&mut self, record: u32, invocations: usize) {
        if invocations > 0 {
            self.entries.push([self.invocations, record]);
            self.invocations += invocations as u32;
        }
    }
}

/// Something kept on the device, and the input words that must be told where it is.
pub(super) struct Resident<T> {
    pub item: T,
    pub pointers: Vec<usize>,
}

pub(super) struct Batch<'a> {
    limits: &'a Limits,
    cost: Cost,
    pub inputs: Vec<u32>,
    tables: [Table; 7],
    /// Words taken so far in the scratch's planes, the results and the masks.
    pub plane_words: usize,
    pub result_words: usize,
    pub mask_words: usize,
    pub tiles: usize,
    pub fine_passes: usize,
    pub solid: bool,
    repeats: bool,
    nearest: bool,
    /// Whether the planes are read back, rather than the results.
    pub reads_planes: bool,
    pub pages: HashMap<&'a [u8; 32], Resident<&'a Arc<Page>>>,
    pub slices: HashMap<SliceKey, Resident<Slice<'a>>>,
    texel_words: usize,
    slice_words: usize,
    /// What is already in the inputs, by its address: the batch borrows all of it, so no address is reused.
    meshes: HashMap<*const Geometry, u32>,
    locals: HashMap<*const Locals, [u32; 2]>,
}

impl<'a> Batch<'a> {
    pub fn new(limits: &'a Limits) -> Self {
        Self {
            limits,
            cost: Cost::default(),
            inputs: Vec::new(),
            tables: Default::default(),
            plane_words: 0,
            result_words: 0,
            mask_words: 0,
            tiles: 0,
            fine_passes: 0,
            solid: false,
            repeats: false,
            nearest: false,
            reads_planes: false,
            pages: HashMap::new(),
            slices: HashMap::new(),
            texel_words: 0,
            slice_words: 0,
            meshes: HashMap::new(),
            locals: HashMap::new(),
        }
    }

    pub fn table(&mut self, stage: Stage) -> &mut Table {
        &mut self.tables[stage as usize]
    }

    /// The plainest shaders that can draw what is packed.
    pub fn variant(&self, bank_shift: u32) -> Variant {
        Variant {
            tile: self.limits.tile.map(|side| side as u32),
            solid: self.solid,
            repeats: self.repeats,
            nearest: self.nearest,
            bank_shift,
        }
    }

    /// An empty batch takes any piece.
    pub fn has_room(&self, piece: &Piece<'a>) -> bool {
        let mut pages: Vec<&Page> = piece
            .sprites()
            .map(|sprite| &*sprite.geometry.page)
            .collect();
        pages.dedup_by(|a, b| std::ptr::eq(*a, *b));
        let new_texels: usize = pages
            .iter()
            .filter(|page| !self.pages.contains_key(page.digest()))
            .map(|page| page.texels().len())
            .sum();
        let new_slice = piece
            .slice
            .as_ref()
            .filter(|slice| !self.slices.contains_key(&slice.key()))
            .map_or(0, Slice::words);
        self.inputs.is_empty()
            || ((self.cost + piece.cost).suits(self.limits)
                && self.texel_words + new_texels <= BANKS * self.limits.binding_words
                && self.slice_words + new_slice <= self.limits.binding_words)
    }

    /// Appends values to the inputs, and returns their offset.
    pub fn push<T: Pod>(&mut self, values: &[T]) -> u32 {
        let offset = self.inputs.len() as u32;
        self.inputs.extend_from_slice(bytemuck::cast_slice(values));
        offset
    }

    pub fn add(&mut self, piece: Piece<'a>) -> Placed {
        self.cost = self.cost + piece.cost;
        let results = self.result_words..self.result_words + piece.result_words(self.limits);
        self.result_words = results.end;
        let first_result = results.start as u32;
        let first_plane = self.plane_words;
        let reference = piece.slice.map_or(NONE, |slice| self.add_slice(slice));
        let scored = if let Task::Score = piece.task {
            reference
        } else {
            NONE
        };
        let canvases: Vec<Added> = piece
            .canvases
            .iter()
            .map(|canvas| self.add_canvas(canvas, scored, first_result))
            .collect();
        match piece.task {
            Task::Draw => self.reads_planes = true,
            Task::Score => {}
            Task::FrameStats(job) => {
                self.add_stats(job, piece.band, &canvases, reference, first_result)
            }
            Task::Probe(probe) => {
                self.add_probe(probe, piece.band, &canvases, reference, first_result)
            }
        }
        let words = if self.reads_planes {
            first_plane..first_plane + piece.band.area()
        } else {
            results
        };
        Placed {
            band: piece.band,
            words,
        }
    }

    fn add_slice(&mut self, slice: Slice<'a>) -> u32 {
        let stored = &*slice.reference.0;
        let record = self.push(&[shaders::Reference {
            width: stored.rect.width() as u32,
            height: stored.rect.height() as u32,
            blank: stored.blocks[0].0[0],
            first_row: slice.rows.start as u32,
            index_length: slice.index().len() as u32,
            first_block: slice.blocks.start as u32,
            index: NONE,
        }]);
        let resident = self.slices.entry(slice.key()).or_insert_with(|| {
            self.slice_words += slice.words();
            Resident {
                item: slice,
                pointers: Vec::new(),
            }
        });
        resident.pointers.push(self.inputs.len() - 1);
        record
    }

    fn add_canvas(&mut self, canvas: &Canvas<'a>, reference: u32, results: u32) -> Added {
        let rect = canvas.rect;
        let tiles = canvas.tiles(self.limits);
        let plane_count = canvas.plane_count(self.limits);
        let planes = self.take_planes(plane_count, rect);
        let first_triangle = self.table(Stage::Setup).invocations;
        let record = self.push(&[shaders::Canvas {
            left: rect.left,
            top: rect.top,
            width: rect.width() as u32,
            height: rect.height() as u32,
            background: u32::from_le_bytes(canvas.background),
            first_triangle,
            summaries: canvas.summaries() as u32,
            tile_words: canvas.tile_words() as u32,
            tiles: self.mask_words as u32,
            planes,
            plane_count: plane_count as u32,
            reference,
            results,
        }]);
        self.mask_words += tiles * canvas.tile_words();
        self.tiles += tiles;
        self.fine_passes = self
            .fine_passes
            .max(canvas.summaries().div_ceil(self.limits.pass_summaries));
        let mut triangles = 0;
        for &entry in &canvas.entries {
            let tag = 1 + if canvas.tags == Tags::Parts {
                entry.sprite.part
            } else {
                triangles
            };
            self.add_draw(entry, record, tag as u32, canvas.tags);
            triangles += if entry.is_fan {
                0
            } else {
                entry.sprite.triangles().len()
            };
        }
        Added { record, planes }
    }

    /// Adds a sprite that is only to be skinned.
    pub fn add_vertices(&mut self, sprite: &'a Sprite) {
        self.add_draw(
            DrawItem {
                sprite,
                is_fan: false,
                clip: 0,
            },
            NONE,
            0,
            Tags::Parts,
        );
    }

    fn take_planes(&mut self, count: usize, rect: Rect) -> u32 {
        let start = self.plane_words as u32;
        self.plane_words += count * rect.area();
        start
    }

    fn add_draw(
        &mut self,
        DrawItem {
            sprite,
            is_fan,
            clip,
        }: DrawItem<'a>,
        canvas: u32,
        tag: u32,
        tags: Tags,
    ) {
        let mesh = self.add_mesh(&sprite.geometry);
        let [positions, normals] = self.add_locals(&sprite.locals);
        let matrices = self.push(&sprite.matrices);
        let normal_matrices = self.push(&sprite.normal_matrices);
        let first_vertex = self.table(Stage::Skin).invocations;
        let fan = if is_fan { shaders::DRAW_FAN } else { 0 };
        let record = self.push(&[shaders::Draw {
            canvas,
            mesh,
            positions,
            normals: if sprite.normal_matrices.is_empty() {
                NONE
            } else {
                normals
            },
            matrices,
            normal_matrices,
            first_vertex,
            tint: u32::from_le_bytes(sprite.paint.tint),
            dark: u32::from_le_bytes(sprite.paint.dark),
            flags: flags(sprite)
                | fan
                | if tags == Tags::Triangles {
                    shaders::DRAW_TAG_TRIANGLES
                } else {
                    0
                },
            cutoff: sprite
                .paint
                .surface
                .and_then(|surface| surface.cutoff)
                .map_or(0, u32::from),
            clip,
            tag,
        }]);
        self.solid |= sprite.paint.surface.is_some();
        self.repeats |= sprite.geometry.repeat != [false; 2];
        self.nearest |= sprite.paint.filters != Filters::LINEAR;
        self.table(Stage::Skin).add(record, sprite.vertex_count());
        self.table(Stage::Setup)
            .add(record, sprite.triangles().len());
    }

    fn add_mesh(&mut self, geometry: &'a Geometry) -> u32 {
        if let Some(&record) = self.meshes.get(&std::ptr::from_ref(geometry)) {
            return record;
        }
        let colors: Vec<u32> = geometry
            .colors
            .iter()
            .map(|&color| u32::from_le_bytes(color))
            .collect();
        let mesh = shaders::Mesh {
            starts: self.push(&geometry.starts),
            links: self.push(&geometry.links),
            uvs: self.push(&geometry.uvs),
            colors: if colors.is_empty() {
                NONE
            } else {
                self.push(&colors)
            },
            corners: self.push(&geometry.triangles),
            page_width: geometry.page.width(),
            page_height: geometry.page.height(),
            page: NONE,
        };
        let record = self.push(&[mesh]);
        let resident = self.pages.entry(geometry.page.digest()).or_insert_with(|| {
            self.texel_words += geometry.page.texels().len();
            Resident {
                item: &geometry.page,
                pointers: Vec::new(),
            }
        });
        resident.pointers.push(self.inputs.len() - 1);
        self.meshes.insert(geometry, record);
        record
    }

    fn add_locals(&mut self, locals: &'a Locals) -> [u32; 2] {
        if let Some(&offsets) = self.locals.get(&std::ptr::from_ref(locals)) {
            return offsets;
        }
        let offsets = [self.push(&locals.positions), self.push(&locals.normals)];
        self.locals.insert(locals, offsets);
        offsets
    }

    fn add_stats(
        &mut self,
        job: &StatsJob<'_>,
        band: Rect,
        canvases: &[Added],
        reference: u32,
        results: u32,
    ) {
        let record = self.push(&[shaders::FrameStats {
            canvas: canvases[0].record,
            other: canvases.get(1).map_or(NONE, |other| other.record),
            reference,
            edge_level: job.edge_level.into(),
            hole_left: job.hole.left,
            hole_top: job.hole.top,
            hole_right: job.hole.right,
            hole_bottom: job.hole.bottom,
            drawn_is_ink: job.drawn_is_ink.into(),
            want_map: job.want_map.into(),
            results,
        }]);
        self.table(Stage::Stats).add(record, runs(band));
    }

    fn add_probe(
        &mut self,
        probe: &Probe,
        band: Rect,
        canvases: &[Added],
        reference: u32,
        results: u32,
    ) {
        let rect = band.grown(probe.margin());
        let [origin_x, origin_y] = probe.origin();
        let mut job = shaders::Probe {
            subject: canvases[0].record,
            beneath: canvases[1].planes,
            background: u32::from_le_bytes(probe.context.reference.background()),
            above: canvases[2].planes,
            contrast: self.take_planes(shaders::CONTRAST_PLANES as usize, rect),
            reference,
            margin: probe.margin() as u32,
            origin_x,
            origin_y,
            by_triangle: (probe.cells() == Some(Cells::Triangles)).into(),
            results,
            ..Default::default()
        };
        match probe.want {
            Want::Totals => job.want = shaders::WANT_TOTALS,
            Want::Step(_) => job.want = shaders::WANT_STEP,
            Want::Coverage(_) => job.want = shaders::WANT_COVERAGE,
            Want::Sweep(sweep) => {
                let ([x, y], [columns, rows]) = sweep.lattice(band);
                job.reach = sweep.reach.into();
                job.spacing = sweep.spacing.into();
                job.stride = sweep.stride.into();
                job.sample_x = (x - rect.left) as u32;
                job.sample_y = (y - rect.top) as u32;
                job.sample_columns = columns as u32;
                job.samples = (columns * rows) as u32;
            }
        }
        let record = self.push(&[job]);
        self.table(Stage::Contrast)
            .add(record, runs(rect.grown(-1)));
        match probe.want {
            Want::Sweep(_) => self.table(Stage::Sweep).add(record, probe.offset_count()),
            _ => self.table(Stage::Probe).add(record, runs(band)),
        }
    }
}

/// A canvas in the batch: its record, and its first plane.
struct Added {
    record: u32,
    planes: u32,
}

fn runs(rect: Rect) -> usize {
    rect.width() * rect.height().div_ceil(RUN as usize)
}

fn flags(sprite: &Sprite) -> u32 {
    let surface = sprite.paint.surface;
    let mode = match sprite.paint.blend {
        Blend::Normal => shaders::BLEND_NORMAL,
        Blend::Additive => shaders::BLEND_ADDITIVE,
        Blend::Multiply => shaders::BLEND_MULTIPLY,
        Blend::Screen => shaders::BLEND_SCREEN,
    };
    [
        (
            sprite.mask.as_ref().is_some_and(|mask| mask.inverse),
            shaders::DRAW_INVERSE,
        ),
        (surface.is_some(), shaders::DRAW_SOLID),
        (
            surface.is_some_and(|surface| surface.cull_back),
            shaders::DRAW_CULL,
        ),
        (
            surface.is_some_and(|surface| surface.mirrored),
            shaders::DRAW_MIRRORED,
        ),
        (
            surface.is_some_and(|surface| surface.cutoff.is_some()),
            shaders::DRAW_CUTOFF,
        ),
        (sprite.is_occluder(), shaders::DRAW_OCCLUDER),
        (sprite.geometry.repeat[0], shaders::DRAW_REPEAT_U),
        (sprite.geometry.repeat[1], shaders::DRAW_REPEAT_V),
        (
            sprite.paint.filters.minify == Filter::Nearest,
            shaders::DRAW_NEAREST_MINIFIED,
        ),
        (
            sprite.paint.filters.magnify == Filter::Nearest,
            shaders::DRAW_NEAREST_MAGNIFIED,
        ),
    ]
    .into_iter()
    .fold(
        mode,
        |flags, (set, bit)| if set { flags | bit } else { flags },
    )
}
