//! Cutting a job into bands of rows that fit the adapter's limits.

use std::ptr;
use std::sync::Arc;

use rigfarm_shaders::{
    self as shaders, CONTRAST_PLANES, MAXIMA, PLANE_CLIP, PROBE_SUMS, STATS_SUMS, SUMMARY_TRIANGLES,
};
use rigfarm_shot::Page;
use smallvec::SmallVec;

use super::cost::{Cost, Limits, RECORD_WORDS};
use super::jobs::Job;
use super::listing::Listing;
use super::resident::Slice;
use crate::job::{Mask, Probe, Reference, Sprite, StatsJob, Want};
use crate::rules::layer::Tags;
use crate::{Rect, RenderError, Rgba};

/// Mesa 22 ends an invocation's loops after 65,535 iterations, and one of the setup stage may make as many as there are tiles.
const MAX_CANVAS_TILES: usize = 32_768;
/// In pixels painted: setting up a triangle, projecting a field, measuring a pixel, and trying one sample of a sweep at one offset.
const TRIANGLE_WORK: usize = 24;
const FIELD_WORK: usize = 24;
const MEASURING_WORK: usize = 2;
const SAMPLE_WORK: usize = 4;

/// One sprite of a canvas, or the fan that must come before it.
#[derive(Clone, Copy)]
pub(super) struct DrawItem<'a> {
    pub sprite: &'a Sprite,
    pub is_fan: bool,
    /// From 1; 0 for none.
    pub clip: u32,
}

pub(super) struct Canvas<'a> {
    pub entries: Vec<DrawItem<'a>>,
    pub rect: Rect,
    pub background: Rgba,
    pub tags: Tags,
    /// How many planes the job reads.
    planes: u32,
    pub vertices: usize,
    pub triangles: usize,
    /// One for each run of entries that have the same.
    pub pages: SmallVec<[&'a Page; 2]>,
}

impl<'a> Canvas<'a> {
    pub fn new(
        sprites: impl Iterator<Item = &'a Sprite>,
        rect: Rect,
        background: Rgba,
        tags: Tags,
        planes: u32,
    ) -> Self {
        let mut entries = Vec::with_capacity(sprites.size_hint().0);
        let mut filled: Option<&Arc<Mask>> = None;
        let mut clips: u32 = 0;
        for sprite in sprites {
            if let Some(mask) = sprite
                .mask
                .as_ref()
                .filter(|mask| !filled.is_some_and(|last| Arc::ptr_eq(last, mask)))
            {
                filled = Some(mask);
                clips += 1;
                entries.push(DrawItem {
                    sprite: &mask.fan,
                    is_fan: true,
                    clip: clips,
                });
            }
            entries.push(DrawItem {
                sprite,
                is_fan: false,
                clip: if sprite.mask.is_some() { clips } else { 0 },
            });
        }
        Self {
            background,
            tags,
            planes,
            ..Self::of_items(entries, rect)
        }
    }

    /// A canvas that keeps no pixel.
    pub fn of_items(entries: Vec<DrawItem<'a>>, rect: Rect) -> Self {
        let mut canvas = Self {
            entries: Vec::new(),
            rect,
            background: [0; 4],
            tags: Tags::Parts,
            planes: 0,
            vertices: 0,
            triangles: 0,
            pages: SmallVec::new(),
        };
        for DrawItem { sprite, .. } in &entries {
            canvas.vertices += sprite.vertex_count();
            canvas.triangles += sprite.triangles().len();
            let page = &*sprite.geometry.page;
            if !canvas.pages.last().is_some_and(|&last| ptr::eq(last, page)) {
                canvas.pages.push(page);
            }
        }
        Self { entries, ..canvas }
    }

    pub fn summaries(&self) -> usize {
        self.triangles.div_ceil(SUMMARY_TRIANGLES as usize)
    }

    pub fn tile_words(&self) -> usize {
        self.summaries() + self.triangles.div_ceil(32)
    }

    pub fn tile_rows(&self, limits: &Limits) -> usize {
        self.rect.height().div_ceil(limits.tile[1])
    }

    pub fn tiles(&self, limits: &Limits) -> usize {
        self.rect.width().div_ceil(limits.tile[0]) * self.tile_rows(limits)
    }

    /// A canvas that takes several passes keeps everything between them.
    pub fn plane_count(&self, limits: &Limits) -> usize {
        (if self.summaries() > limits.pass_summaries {
            PLANE_CLIP + 1
        } else {
            self.planes
        }) as usize
    }

    /// Its inputs and meshes are counted as if it shared none.
    fn cost(&self, limits: &Limits) -> Cost {
        let tiles = self.tiles(limits);
        let mut cost = Cost {
            inputs: RECORD_WORDS,
            planes: self.plane_count(limits) * self.rect.area(),
            masks: tiles * self.tile_words(),
            vertices: self.vertices,
            triangles: self.triangles,
            tiles,
            work: TRIANGLE_WORK * self.triangles,
            ..Cost::default()
        };
        for DrawItem { sprite, .. } in &self.entries {
            let links = sprite.geometry.links.len();
            let shape = if sprite.is_at_rest() { 0 } else { 6 * links };
            cost.inputs += RECORD_WORDS + shape + 21 * sprite.matrices.len();
            cost.resident += sprite.geometry.words();
            cost.work += sprite.loose_bounds(self.rect).area();
            cost.is_solid |= sprite.paint.surface.is_some();
        }
        cost
    }
}

/// The leaves of a picture's digest: its size comes before its pixels.
pub(super) fn chunks(rect: Rect) -> usize {
    (2 + rect.area()).div_ceil(shaders::CHUNK_WORDS as usize)
}

/// What is done with a piece's canvases once they are drawn.
#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    /// Read the first one back.
    Draw,
    /// Score the first one while drawing it.
    Score,
    /// Hash the first one, which is a whole frame.
    Digest,
    /// The candidate, then the other frame if there is one.
    FrameStats(&'a StatsJob<'a>),
    /// The subject, the layers beneath, and those above.
    Probe(&'a Probe),
}

impl Task<'_> {
    /// Words of the bounds that the device finds for it.
    pub fn bounds_words(self) -> usize {
        match self {
            Self::Draw | Self::Score | Self::Digest => 0,
            Self::FrameStats(_) | Self::Probe(_) => shaders::BOUNDS_WORDS as usize,
        }
    }
}

/// One band of one job.
pub(super) struct Piece<'a> {
    /// The pixels that it answers for.
    pub band: Rect,
    pub task: Task<'a>,
    pub canvases: Vec<Canvas<'a>>,
    pub slice: Option<Slice>,
    pub cost: Cost,
}

impl<'a> Piece<'a> {
    pub fn new(
        band: Rect,
        task: Task<'a>,
        canvases: Vec<Canvas<'a>>,
        reference: Option<&'a Reference>,
        limits: &Limits,
    ) -> Self {
        let rect = canvases[0].rect;
        let slice = reference.map(|reference| Slice::new(reference, rect, limits));
        let mut cost = Cost {
            inputs: 2 * RECORD_WORDS,
            resident: slice.as_ref().map_or(0, Slice::words),
            masks: task.bounds_words(),
            work: MEASURING_WORK * rect.area(),
            ..Cost::default()
        };
        match task {
            Task::Draw => {}
            Task::Score => {
                let sums = canvases[0]
                    .tile_rows(limits)
                    .div_ceil(shaders::SCORE_TILE_ROWS as usize);
                cost.results = sums * shaders::SCORE_WORDS as usize;
                cost.work = 0;
            }
            Task::Digest => {
                cost.results = shaders::DIGEST_WORDS as usize;
                cost.planes = chunks(rect) * shaders::CHAIN_WORDS as usize;
            }
            Task::FrameStats(_) => {
                cost.results = (2 * STATS_SUMS + MAXIMA) as usize + band.width() + band.height();
            }
            Task::Probe(probe) => {
                let listing = Listing::of(probe, band);
                cost.results = (2 * PROBE_SUMS + MAXIMA) as usize + listing.words(probe);
                if let Listing::Normal(_, fields) = listing {
                    cost.inputs += fields * shaders::FIELD_WORDS as usize;
                    cost.masks += Listing::Cells.words(probe);
                    cost.work += FIELD_WORK * fields;
                }
                cost.inputs += probe.patches.as_ref().map_or(0, Vec::len);
                cost.planes = CONTRAST_PLANES as usize * rect.area();
                if let Want::Sweep(sweep) = probe.want {
                    cost.work += SAMPLE_WORK * sweep.most_samples(band) * probe.offset_count();
                }
            }
        }
        Self {
            cost: canvases
                .iter()
                .fold(cost, |sum, canvas| sum + canvas.cost(limits)),
            band,
            task,
            canvases,
            slice,
        }
    }

    fn is_bindable(&self, limits: &Limits) -> bool {
        self.cost.is_bindable(limits) && self.canvases[0].tiles(limits) <= MAX_CANVAS_TILES
    }

    pub fn suits_a_parcel(&self, limits: &Limits) -> bool {
        self.is_bindable(limits) && self.cost.suits_a_parcel(limits)
    }
}

/// Halves a job's rows until each band suits a parcel, which `is_solid` if any job of the call is.
pub(super) fn cut<'a>(
    job: &'a impl Job,
    is_solid: bool,
    limits: &Limits,
) -> Result<Vec<Piece<'a>>, RenderError> {
    let mut bands = Vec::from_iter(Some(job.area()).filter(|area| !area.is_empty()));
    let mut pieces = Vec::new();
    while let Some(band) = bands.pop() {
        let mut piece = job.piece(band, limits);
        piece.cost.is_solid |= is_solid;
        // A mesh too large for an ordinary parcel would be so in any band; thin ones only repeat its cost.
        if piece.suits_a_parcel(limits) || piece.is_bindable(limits) && band.height() <= 64 {
            pieces.push(piece);
        } else if band.height() > 1 {
            let middle = band.top + band.height() as i32 / 2;
            bands.extend([
                Rect {
                    top: middle,
                    ..band
                },
                Rect {
                    bottom: middle,
                    ..band
                },
            ]);
        } else {
            return Err(RenderError::OverAdapterLimit("triangles"));
        }
    }
    Ok(pieces)
}
