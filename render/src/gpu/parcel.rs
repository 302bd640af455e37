//! Packing pieces into a parcel: the inputs of some work, with offsets that count from its own start.
//!
//! Each thread packs its own. The queue then joins the parcels of all threads, and moves their offsets.

use std::mem::offset_of;
use std::ops::Range;
use std::sync::Arc;

use bytemuck::Pod;
use foldhash::HashMap;
use rigfarm_shaders::{self as shaders, GROUP, NONE, RUN, Stage};
use rigfarm_shot::Page;
use smallvec::SmallVec;

use super::cost::{Cost, Limits};
use super::listing::{Listing, field_records};
use super::material::{Coat, Features, is_deep};
use super::piece::{Canvas, DrawItem, Piece, Task, chunks};
use super::resident::{Held, HeldKey, Slice};
use crate::Rect;
use crate::job::{Cells, Geometry, Locals, Probe, Sprite, StatsJob, Want};
use crate::rules::layer::Tags;

/// Where a piece's answer lies among a parcel's.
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
    /// How often it is dispatched.
    pub passes: u32,
}

/// What an offset counts in.
#[derive(Clone, Copy, Debug)]
pub(super) enum Space {
    Inputs,
    Planes,
    Results,
    Masks,
    Vertices,
    Triangles,
}

/// Something kept on the device, and the input words that must be told where it is.
pub(super) struct Wanted<T> {
    pub item: T,
    pub pointers: SmallVec<[usize; 2]>,
}

#[derive(Default)]
pub(super) struct Parcel {
    pub features: Features,
    /// What it takes, exactly.
    pub cost: Cost,
    pub inputs: Vec<u32>,
    /// The input words that are offsets.
    pub offsets: Vec<(usize, Space)>,
    /// By stage.
    pub tables: [Table; Stage::ALL.len()],
    /// Whether the planes are read back, rather than the results.
    pub reads_planes: bool,
    pub pages: HashMap<[u8; 32], Wanted<Arc<Page>>>,
    pub held: HashMap<HeldKey, Wanted<Held>>,
}

impl Parcel {
    pub fn answer_words(&self) -> usize {
        if self.reads_planes {
            self.cost.planes
        } else {
            self.cost.results
        }
    }
}

/// A parcel that is being filled.
pub(super) struct Packer<'a> {
    limits: &'a Limits,
    pub parcel: Parcel,
    /// What is already in the inputs, by its address. Each is kept alive, so that no address is reused.
    materials: HashMap<(*const Geometry, Coat), (u32, Arc<Geometry>)>,
    shapes: HashMap<*const Locals, (u32, Arc<Locals>)>,
}

/// A canvas in the parcel: its record, and its first plane.
struct Added {
    record: u32,
    planes: u32,
}

/// What a canvas does beside being drawn. Each is the field of [`shaders::Canvas`] that has its name.
#[derive(Clone, Copy)]
struct Role {
    reference: u32,
    results: u32,
    bounds: u32,
    margin: u32,
}

impl<'a> Packer<'a> {
    pub fn new(limits: &'a Limits, features: Features) -> Self {
        Self {
            limits,
            parcel: Parcel {
                features,
                ..Parcel::default()
            },
            materials: HashMap::default(),
            shapes: HashMap::default(),
        }
    }

    /// An empty parcel takes any piece.
    pub fn has_room(&self, piece: &Piece<'_>) -> bool {
        let pages = piece.canvases.iter().flat_map(|canvas| &canvas.pages);
        let new = pages.filter(|page| !self.parcel.pages.contains_key(page.digest()));
        let more = Cost {
            texels: new.map(|page| page.texels().len()).sum(),
            ..piece.cost
        };
        self.parcel.inputs.is_empty() || (self.parcel.cost + more).suits_a_parcel(self.limits)
    }

    /// Makes room for so many times what it holds, since growing copies it all.
    pub fn expect(&mut self, times: usize) {
        let Parcel { inputs, held, .. } = &mut self.parcel;
        inputs.reserve((inputs.len() * times).min(self.limits.usual_words()));
        held.reserve(2 * times);
    }

    /// Appends values to the inputs, and returns their offset.
    fn push<T: Pod>(&mut self, values: &[T]) -> u32 {
        let inputs = &mut self.parcel.inputs;
        let offset = inputs.len() as u32;
        inputs.extend_from_slice(bytemuck::cast_slice(values));
        offset
    }

    /// The same for a record whose fields at these bytes are offsets, or `NONE`.
    fn push_record<T: Pod>(&mut self, record: T, offsets: &[(usize, Space)]) -> u32 {
        let start = self.push(&[record]);
        for &(byte, space) in offsets {
            let word = start as usize + byte / 4;
            if self.parcel.inputs[word] != NONE {
                self.parcel.offsets.push((word, space));
            }
        }
        start
    }

    fn schedule(&mut self, stage: Stage, record: u32, invocations: usize, passes: usize) {
        let table = &mut self.parcel.tables[stage as usize];
        table.passes = table.passes.max(passes as u32);
        if invocations > 0 {
            table.entries.push([table.invocations, record]);
            table.invocations += invocations as u32;
        }
    }

    fn take_planes(&mut self, words: usize) -> u32 {
        let start = self.parcel.cost.planes;
        self.parcel.cost.planes += words;
        start as u32
    }

    fn take_masks(&mut self, words: usize) -> u32 {
        let start = self.parcel.cost.masks;
        self.parcel.cost.masks += words;
        start as u32
    }

    pub fn add(&mut self, piece: Piece<'_>) -> Placed {
        let before = self.parcel.cost;
        let results = before.results as u32;
        let reference = piece.slice.map_or(NONE, |slice| self.add_slice(slice));
        let scored = match piece.task {
            Task::Score => reference,
            _ => NONE,
        };
        let bounds = match piece.task.bounds_words() {
            0 => NONE,
            words => self.take_masks(words),
        };
        let mut canvases = Vec::new();
        for (index, canvas) in piece.canvases.iter().enumerate() {
            let margin = match piece.task {
                Task::Probe(probe) if index > 0 => (shaders::STENCIL + probe.margin()) as u32,
                _ => NONE,
            };
            let role = Role {
                reference: scored,
                results,
                bounds,
                margin,
            };
            canvases.push(self.add_canvas(canvas, role));
        }
        match piece.task {
            Task::Draw => self.parcel.reads_planes = true,
            Task::Score => {}
            Task::Digest => self.add_digest(piece.band, &canvases[0], results),
            Task::FrameStats(job) => self.add_stats(job, piece.band, &canvases, reference, results),
            Task::Probe(probe) => self.add_probe(probe, piece.band, &canvases, reference, results),
        }
        let Parcel {
            cost,
            inputs,
            tables,
            ..
        } = &mut self.parcel;
        let entries = tables.iter().map(|table| table.entries.len());
        cost.inputs = inputs.len() + 2 * entries.sum::<usize>();
        cost.results += piece.cost.results;
        cost.work += piece.cost.work;
        cost.pieces += 1;
        Placed {
            band: piece.band,
            words: match piece.task {
                Task::Draw => before.planes..before.planes + piece.band.area(),
                _ => before.results..cost.results,
            },
        }
    }

    /// Notes that an input word must be told where something resident is.
    fn hold(&mut self, item: Held, pointer: usize) {
        let Parcel { held, cost, .. } = &mut self.parcel;
        let wanted = held.entry(item.key()).or_insert_with(|| {
            cost.resident += item.words();
            Wanted {
                item,
                pointers: SmallVec::new(),
            }
        });
        wanted.pointers.push(pointer);
    }

    fn add_slice(&mut self, slice: Slice) -> u32 {
        let record = self.push(&[slice.record()]);
        let pointer = record as usize + offset_of!(shaders::Reference, index) / 4;
        self.hold(Held::Slice(slice), pointer);
        record
    }

    fn add_canvas(&mut self, canvas: &Canvas<'_>, role: Role) -> Added {
        use shaders::Canvas as Record;
        let rect = canvas.rect;
        let plane_count = canvas.plane_count(self.limits);
        let planes = self.take_planes(plane_count * rect.area());
        let draws = self.add_draws(canvas);
        let before = self.parcel.cost;
        let record = Record {
            left: rect.left,
            top: rect.top,
            width: rect.width() as u32,
            height: rect.height() as u32,
            background: u32::from_le_bytes(canvas.background),
            base: 0,
            draws,
            draw_count: canvas.entries.len() as u32,
            first_vertex: before.vertices as u32,
            first_triangle: before.triangles as u32,
            summaries: canvas.summaries() as u32,
            tile_words: canvas.tile_words() as u32,
            tiles: before.masks as u32,
            planes,
            plane_count: plane_count as u32,
            reference: role.reference,
            results: role.results,
            bounds: role.bounds,
            margin: role.margin,
        };
        let offsets = [
            (offset_of!(Record, bounds), Space::Masks),
            (offset_of!(Record, base), Space::Inputs),
            (offset_of!(Record, draws), Space::Inputs),
            (offset_of!(Record, first_vertex), Space::Vertices),
            (offset_of!(Record, first_triangle), Space::Triangles),
            (offset_of!(Record, tiles), Space::Masks),
            (offset_of!(Record, planes), Space::Planes),
            (offset_of!(Record, reference), Space::Inputs),
            (offset_of!(Record, results), Space::Results),
        ];
        let record = self.push_record(record, &offsets);
        let tiles = canvas.tiles(self.limits);
        let cost = &mut self.parcel.cost;
        cost.vertices += canvas.vertices;
        cost.triangles += canvas.triangles;
        cost.is_solid = self.parcel.features.solid;
        cost.masks += tiles * canvas.tile_words();
        cost.tiles += tiles;
        let fine_passes = canvas.summaries().div_ceil(self.limits.pass_summaries);
        self.schedule(Stage::Skin, record, canvas.vertices, 1);
        self.schedule(Stage::Setup, record, canvas.triangles, 1);
        self.schedule(Stage::List, record, tiles.div_ceil(RUN as usize), 1);
        self.schedule(Stage::Fine, record, 0, fine_passes);
        Added { record, planes }
    }

    /// Adds a canvas that is only to be skinned.
    pub fn add_vertices(&mut self, canvas: &Canvas<'_>) {
        let role = Role {
            reference: NONE,
            results: NONE,
            bounds: NONE,
            margin: NONE,
        };
        self.add_canvas(canvas, role);
    }

    /// Returns the offset of the first.
    fn add_draws(&mut self, canvas: &Canvas<'_>) -> u32 {
        let mut draws = Vec::with_capacity(canvas.entries.len());
        let mut first_vertex = 0;
        let mut first_triangle = 0;
        let mut painted = 0;
        for &item in &canvas.entries {
            let DrawItem { sprite, is_fan, .. } = item;
            let tag = match canvas.tags {
                Tags::Parts => 1 + sprite.part as u32,
                Tags::Triangles => 1 + painted,
            };
            let is_deep = is_deep(sprite);
            draws.push(shaders::Draw {
                first_vertex,
                first_triangle,
                material: self.add_material(sprite, Coat::new(item, is_deep, tag, canvas.tags)),
                matrices: self.add_matrices(sprite, is_deep),
                shape: self.add_shape(sprite),
            });
            first_vertex += sprite.vertex_count() as u32;
            first_triangle += sprite.triangles().len() as u32;
            painted += if is_fan {
                0
            } else {
                sprite.tagged_triangles() as u32
            };
        }
        self.push(&draws)
    }

    fn add_matrices(&mut self, sprite: &Sprite, is_deep: bool) -> u32 {
        let start = self.parcel.inputs.len() as u32;
        if is_deep {
            self.push(&sprite.matrices[..]);
            self.push(&sprite.normal_matrices);
        } else {
            for &[[a, b, _, x], [c, d, _, y], _] in &sprite.matrices {
                let words: [u32; 6] = bytemuck::cast([a, b, x, c, d, y]);
                self.parcel.inputs.extend(words);
            }
        }
        start
    }

    fn add_material(&mut self, sprite: &Sprite, coat: Coat) -> u32 {
        let geometry = &sprite.geometry;
        let key = (Arc::as_ptr(geometry), coat);
        if let Some(&(record, _)) = self.materials.get(&key) {
            return record;
        }
        let record = self.push(&[coat.on(geometry)]);
        let word = |byte: usize| record as usize + byte / 4;
        self.hold(
            Held::Mesh(geometry.clone()),
            word(offset_of!(shaders::Material, mesh)),
        );
        let Parcel { pages, cost, .. } = &mut self.parcel;
        let page = pages.entry(*geometry.page.digest()).or_insert_with(|| {
            cost.texels += geometry.page.texels().len();
            Wanted {
                item: geometry.page.clone(),
                pointers: SmallVec::new(),
            }
        });
        page.pointers
            .push(word(offset_of!(shaders::Material, page)));
        self.materials.insert(key, (record, geometry.clone()));
        record
    }

    fn add_shape(&mut self, sprite: &Sprite) -> u32 {
        let Some(locals) = &sprite.shaped else {
            return NONE;
        };
        let key = Arc::as_ptr(locals);
        if let Some(&(offset, _)) = self.shapes.get(&key) {
            return offset;
        }
        let offset = self.push(&locals.positions);
        self.push(&locals.normals);
        self.shapes.insert(key, (offset, locals.clone()));
        offset
    }

    fn add_digest(&mut self, rect: Rect, canvas: &Added, results: u32) {
        use shaders::Digest as Record;
        let chunks = chunks(rect);
        let record = Record {
            canvas: canvas.record,
            chunks: chunks as u32,
            chains: self.take_planes(chunks * shaders::CHAIN_WORDS as usize),
            results,
        };
        let offsets = [
            (offset_of!(Record, canvas), Space::Inputs),
            (offset_of!(Record, chains), Space::Planes),
            (offset_of!(Record, results), Space::Results),
        ];
        let record = self.push_record(record, &offsets);
        let levels = chunks.next_power_of_two().ilog2() as usize;
        self.schedule(Stage::Hash, record, chunks, 1);
        self.schedule(Stage::Merge, record, chunks / 2, levels);
    }

    fn add_stats(
        &mut self,
        job: &StatsJob<'_>,
        band: Rect,
        canvases: &[Added],
        reference: u32,
        results: u32,
    ) {
        use shaders::FrameStats as Record;
        let ink = job.pair.reference.bounds();
        let record = Record {
            canvas: canvases[0].record,
            other: canvases.get(1).map_or(NONE, |other| other.record),
            reference,
            ink_left: ink.left,
            ink_top: ink.top,
            ink_right: ink.right,
            ink_bottom: ink.bottom,
            edge_level: job.edge_level.into(),
            hole_left: job.hole.left,
            hole_top: job.hole.top,
            hole_right: job.hole.right,
            hole_bottom: job.hole.bottom,
            drawn_is_ink: job.drawn_is_ink.into(),
            results,
        };
        let offsets = [
            (offset_of!(Record, canvas), Space::Inputs),
            (offset_of!(Record, other), Space::Inputs),
            (offset_of!(Record, reference), Space::Inputs),
            (offset_of!(Record, results), Space::Results),
        ];
        let record = self.push_record(record, &offsets);
        self.schedule(Stage::Stats, record, whole_groups(runs(band)), 1);
    }

    fn add_probe(
        &mut self,
        probe: &Probe,
        band: Rect,
        canvases: &[Added],
        reference: u32,
        results: u32,
    ) {
        use shaders::Probe as Record;
        let rect = band.grown(probe.margin());
        let [origin_x, origin_y] = probe.origin();
        let mut job = Record {
            subject: canvases[0].record,
            beneath: canvases[1].planes,
            background: u32::from_le_bytes(probe.context.reference.background()),
            above: canvases[2].planes,
            contrast: self.take_planes(shaders::CONTRAST_PLANES as usize * rect.area()),
            reference,
            margin: probe.margin() as u32,
            origin_x,
            origin_y,
            by_triangle: (probe.cells() == Some(Cells::Triangles)).into(),
            patches: NONE,
            fields: NONE,
            results,
            ..Default::default()
        };
        let listing = Listing::of(probe, band);
        if let Some(patches) = &probe.patches {
            job.patches = self.push(patches);
        }
        if let Listing::Normal(flow, _) = listing {
            let fields = field_records(probe, flow);
            job.fields = self.push(&fields);
            job.field_count = fields.len() as u32;
            job.cells = self.take_masks(Listing::Cells.words(probe));
        }
        match probe.want {
            Want::Gain | Want::Totals => job.want = shaders::WANT_TOTALS,
            Want::Step(_) => job.want = shaders::WANT_STEP,
            Want::Coverage(_) => job.want = shaders::WANT_COVERAGE,
            Want::Color => job.want = shaders::WANT_COLOR,
            Want::Sweep(sweep) => {
                job.peaks_only = matches!(listing, Listing::Peaks(_)).into();
                job.reach = sweep.reach.into();
                job.spacing = sweep.spacing.into();
                job.stride = sweep.stride.into();
            }
        }
        let offsets = [
            (offset_of!(Record, subject), Space::Inputs),
            (offset_of!(Record, beneath), Space::Planes),
            (offset_of!(Record, above), Space::Planes),
            (offset_of!(Record, contrast), Space::Planes),
            (offset_of!(Record, patches), Space::Inputs),
            (offset_of!(Record, fields), Space::Inputs),
            (offset_of!(Record, cells), Space::Masks),
            (offset_of!(Record, reference), Space::Inputs),
            (offset_of!(Record, results), Space::Results),
        ];
        let record = self.push_record(job, &offsets);
        self.schedule(Stage::Contrast, record, runs(rect.grown(-1)), 1);
        match probe.want {
            Want::Sweep(_) => self.schedule(Stage::Sweep, record, probe.offset_count(), 1),
            _ => self.schedule(Stage::Probe, record, whole_groups(runs(band)), 1),
        }
        let fields = whole_groups(job.field_count as usize);
        self.schedule(Stage::Project, record, fields, 1);
    }
}

fn runs(rect: Rect) -> usize {
    rect.width() * rect.height().div_ceil(RUN as usize)
}

/// A workgroup that gathers sums must work on one record.
fn whole_groups(invocations: usize) -> usize {
    invocations.next_multiple_of(GROUP as usize)
}
