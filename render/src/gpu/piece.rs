//! Cutting a job into bands of rows that fit the adapter's limits.

use std::ops::{Add, Range};
use std::sync::Arc;

use rigfarm_shaders as shaders;
use rigfarm_shaders::{CONTRAST_PLANES, LISTS_START, PLANE_CLIP, SUMMARY_TRIANGLES, VERTEX_WORDS};

use super::jobs::Job;
use crate::job::{BLOCK_SIDE, CELL_SUMS, LOSS_TABLE, Mask, Probe, Reference, Sprite, StatsJob};
use crate::rules::layer::Tags;
use crate::{Rect, RenderError, Rgba};

/// Mesa 22 ends an invocation's loops after 65,535 iterations, and one triangle may loop over every tile.
const MAX_CANVAS_TILES: usize = 32_768;
/// The work list is dispatched in at most 65,535 rows.
const MAX_BATCH_TILES: usize = 65_535 * shaders::GROUPS_ACROSS as usize;
/// Batches stay this small, in words, so that several overlap and none runs long enough to be taken for hung.
const BATCH_WORDS: usize = 1 << 24;
/// Texel buffers that a shader can read.
pub(super) const BANKS: usize = 4;
/// Words of the largest record with its table entries.
const RECORD_WORDS: usize = 32;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// A power of two.
    pub binding_words: usize,
    pub pass_summaries: usize,
    pub tile: [usize; 2],
}

/// The most words of each buffer that some work can take.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    inputs: usize,
    scratch: usize,
    bins: usize,
    tiles: usize,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            inputs: self.inputs + other.inputs,
            scratch: self.scratch + other.scratch,
            bins: self.bins + other.bins,
            tiles: self.tiles + other.tiles,
        }
    }
}

impl Cost {
    fn fits(self, words: usize) -> bool {
        let fixed = LOSS_TABLE.len() + RECORD_WORDS;
        (self.inputs + fixed)
            .max(self.scratch)
            .max(self.bins + RECORD_WORDS)
            <= words
            && self.tiles <= MAX_BATCH_TILES
    }

    pub fn suits(self, limits: &Limits) -> bool {
        self.fits(limits.binding_words.min(BATCH_WORDS))
    }
}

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
    pub triangles: usize,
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
        let triangles = entries
            .iter()
            .map(|entry| entry.sprite.triangles().len())
            .sum();
        Self {
            entries,
            rect,
            background,
            tags,
            planes,
            triangles,
        }
    }

    pub fn summaries(&self) -> usize {
        self.triangles.div_ceil(SUMMARY_TRIANGLES as usize)
    }

    pub fn tile_words(&self) -> usize {
        1 + self.summaries() + self.triangles.div_ceil(32)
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

    fn cost(&self, limits: &Limits) -> Cost {
        let tiles = self.tiles(limits);
        let own = Cost {
            inputs: RECORD_WORDS,
            scratch: self.plane_count(limits) * self.rect.area()
                + self.triangles * shaders::SOLID_TRIANGLE_WORDS as usize,
            bins: tiles * (self.tile_words() + 2),
            tiles,
        };
        let sprite_cost = |DrawItem { sprite, .. }: &DrawItem<'_>| {
            let vertices = sprite.vertex_count();
            let links = sprite.geometry.links.len();
            let inputs = RECORD_WORDS
                + 4 * vertices
                + 8 * links
                + 3 * sprite.triangles().len()
                + 21 * sprite.matrices.len();
            Cost {
                inputs,
                scratch: vertices * VERTEX_WORDS as usize,
                ..Cost::default()
            }
        };
        self.entries.iter().map(sprite_cost).fold(own, Cost::add)
    }
}

/// Some rows of blocks of a reference.
#[derive(Clone)]
pub(super) struct Slice<'a> {
    pub reference: &'a Reference,
    pub rows: Range<usize>,
    /// The stored blocks that those rows use.
    pub blocks: Range<usize>,
}

impl<'a> Slice<'a> {
    /// The whole reference if it is small enough to stay on the device, else the rows of `rect`.
    fn new(reference: &'a Reference, rect: Rect, limits: &Limits) -> Self {
        let stored = &*reference.0;
        let whole = Self {
            reference,
            rows: 0..stored.rect.height().div_ceil(BLOCK_SIDE),
            blocks: 1..stored.blocks.len(),
        };
        if whole.words() <= limits.binding_words / 2 {
            return whole;
        }
        let inside = rect.meet(stored.rect);
        let rows = inside.top as usize / BLOCK_SIDE..(inside.bottom as usize).div_ceil(BLOCK_SIDE);
        let part = Self { rows, ..whole };
        let mut used = part
            .index()
            .iter()
            .filter(|&&block| block != 0)
            .map(|&block| block as usize);
        let blocks = used
            .next()
            .map_or(1..1, |first| first..used.next_back().unwrap_or(first) + 1);
        Self { blocks, ..part }
    }

    pub fn index(&self) -> &'a [u32] {
        let stored = &*self.reference.0;
        &stored.index
            [self.rows.start * stored.blocks_across()..self.rows.end * stored.blocks_across()]
    }

    pub fn pixels(&self) -> &'a [u32] {
        bytemuck::cast_slice(&self.reference.0.blocks[self.blocks.clone()])
    }

    pub fn words(&self) -> usize {
        self.index().len() + self.pixels().len()
    }

    pub fn key(&self) -> SliceKey {
        (self.reference.0.id, self.rows.clone())
    }
}

pub(super) type SliceKey = (u64, Range<usize>);

/// What is done with a piece's canvases once they are drawn.
#[derive(Clone, Copy)]
pub(super) enum Task<'a> {
    /// Read the first one back.
    Draw,
    /// Score the first one while drawing it.
    Score,
    /// The candidate, then the other frame if there is one.
    FrameStats(&'a StatsJob<'a>),
    /// The subject, the layers beneath, and those above.
    Probe(&'a Probe),
}

/// One band of one job.
pub(super) struct Piece<'a> {
    /// The pixels that it answers for.
    pub band: Rect,
    pub task: Task<'a>,
    pub canvases: Vec<Canvas<'a>>,
    pub slice: Option<Slice<'a>>,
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
        let mut piece = Self {
            band,
            task,
            canvases,
            slice,
            cost: Cost::default(),
        };
        let contrast = if let Task::Probe(_) = task {
            CONTRAST_PLANES as usize * rect.area()
        } else {
            0
        };
        let own = Cost {
            inputs: 2 * RECORD_WORDS,
            scratch: contrast,
            bins: piece.result_words(limits),
            tiles: 0,
        };
        piece.cost = piece
            .canvases
            .iter()
            .map(|canvas| canvas.cost(limits))
            .fold(own, Cost::add);
        piece
    }

    pub fn result_words(&self, limits: &Limits) -> usize {
        let band = self.band;
        match self.task {
            Task::Draw => 0,
            Task::Score => 4 * self.canvases[0].tile_rows(limits),
            Task::FrameStats(job) => {
                LISTS_START as usize
                    + band.width()
                    + band.height()
                    + usize::from(job.want_map) * band.area()
            }
            Task::Probe(probe) => {
                LISTS_START as usize + 2 * CELL_SUMS * probe.cell_count() + probe.offset_count()
            }
        }
    }

    pub fn sprites(&self) -> impl Iterator<Item = &'a Sprite> + '_ {
        self.canvases
            .iter()
            .flat_map(|canvas| &canvas.entries)
            .map(|entry| entry.sprite)
    }

    fn is_bindable(&self, limits: &Limits) -> bool {
        self.cost.fits(limits.binding_words)
            && self.canvases[0].tiles(limits) <= MAX_CANVAS_TILES
            && self
                .slice
                .as_ref()
                .is_none_or(|slice| slice.words() <= limits.binding_words)
    }
}

/// Halves a job's rows until each band suits a batch.
pub(super) fn cut<'a>(job: &'a impl Job, limits: &Limits) -> Result<Vec<Piece<'a>>, RenderError> {
    let mut bands = Vec::from_iter(Some(job.area()).filter(|area| !area.is_empty()));
    let mut pieces = Vec::new();
    while let Some(band) = bands.pop() {
        let piece = job.piece(band, limits);
        // A mesh too large for an ordinary batch would be so in any band; thin ones only repeat its cost.
        if piece.is_bindable(limits) && (piece.cost.suits(limits) || band.height() <= 64) {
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
