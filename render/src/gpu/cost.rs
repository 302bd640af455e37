//! What work takes of a device, and how much of it goes together.
//!
//! A *wave* is one run of the stages, and is bounded by the scratch. A *submission* is some waves that use that scratch in
//! turn, and is bounded by its inputs, its answers and its running time.

use std::ops::Add;

use rigfarm_shaders::{self as shaders, VERTEX_WORDS};

use crate::job::LOSS_TABLE;

/// Texel buffers that a shader can read.
pub(super) const BANKS: usize = 4;
/// Words of the largest record with its table entries.
pub(super) const RECORD_WORDS: usize = 32;
/// The work list is dispatched in at most 65,535 rows.
const MOST_TILES: usize = 65_535 * shaders::GROUPS_ACROSS as usize;
/// No buffer of a parcel or a submission grows past this many words, unless one piece needs it.
const USUAL_WORDS: usize = 1 << 24;
/// The scratch of a card with its own memory does. A dense model would else have too few tiles in a wave to fill it.
const ROOMY_WORDS: usize = 1 << 26;
/// The work of one submission, in pixels painted. Windows resets a card that is busy with one for 2 s. A weak integrated
/// card that paints 5·10⁸ pixels a second takes a quarter of that.
const MOST_WORK: usize = 1 << 28;

#[derive(Clone, Copy, Debug)]
pub(super) struct Limits {
    /// A power of two.
    pub binding_words: usize,
    pub pass_summaries: usize,
    pub tile: [usize; 2],
    pub is_discrete: bool,
}

/// Sizes are in words.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    pub inputs: usize,
    pub planes: usize,
    pub results: usize,
    pub masks: usize,
    /// Of meshes and references, and of pages.
    pub resident: usize,
    pub texels: usize,
    pub vertices: usize,
    pub triangles: usize,
    /// Whether triangles carry depth and colour.
    pub is_solid: bool,
    pub tiles: usize,
    pub pieces: usize,
    /// An estimate of its running time, in pixels painted.
    pub work: usize,
}

impl Add for Cost {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            inputs: self.inputs + other.inputs,
            planes: self.planes + other.planes,
            results: self.results + other.results,
            masks: self.masks + other.masks,
            resident: self.resident + other.resident,
            texels: self.texels + other.texels,
            vertices: self.vertices + other.vertices,
            triangles: self.triangles + other.triangles,
            is_solid: self.is_solid || other.is_solid,
            tiles: self.tiles + other.tiles,
            pieces: self.pieces + other.pieces,
            work: self.work + other.work,
        }
    }
}

impl Cost {
    /// The scratch holds planes, then vertices, then triangles.
    pub fn triangles_start(self) -> usize {
        self.planes + self.vertices * VERTEX_WORDS as usize
    }

    pub fn scratch(self) -> usize {
        let words = match self.is_solid {
            true => shaders::SOLID_TRIANGLE_WORDS,
            false => shaders::FLAT_TRIANGLE_WORDS,
        };
        self.triangles_start() + self.triangles * words as usize
    }

    /// The bins hold results, then the work list, then masks and the cells that are not read back.
    pub fn masks_start(self) -> usize {
        self.results + shaders::WORK_HEADER as usize + 2 * self.tiles
    }

    pub fn bins(self) -> usize {
        self.masks_start() + self.masks
    }

    fn fits_inputs(self, words: usize, limits: &Limits) -> bool {
        self.inputs + LOSS_TABLE.len() <= words && self.resident <= limits.binding_words
    }

    /// Whether one wave can hold it in buffers of this size.
    pub fn fits_scratch(self, words: usize) -> bool {
        self.scratch().max(self.bins()) <= words && self.tiles <= MOST_TILES
    }

    /// Whether the adapter can do it at all, its pages apart.
    pub fn is_bindable(self, limits: &Limits) -> bool {
        self.fits_inputs(limits.binding_words, limits) && self.fits_scratch(limits.binding_words)
    }

    pub fn suits_a_submission(self, limits: &Limits) -> bool {
        self.fits_inputs(limits.usual_words(), limits)
            && self.texels <= BANKS * limits.binding_words
            && self.work <= MOST_WORK
    }

    pub fn suits_a_parcel(self, limits: &Limits) -> bool {
        self.suits_a_submission(limits) && self.fits_scratch(limits.usual_words())
    }
}

impl Limits {
    pub fn usual_words(&self) -> usize {
        self.binding_words.min(USUAL_WORDS)
    }

    /// The scratch that the parcels of one wave may take together.
    pub fn wave_words(&self) -> usize {
        match self.is_discrete {
            true => self.binding_words.min(ROOMY_WORDS),
            false => self.usual_words(),
        }
    }
}
