//! What stays on a device beside pages: meshes, which are shared by hash, and references.

use std::ops::Range;
use std::sync::Arc;

use rigfarm_shaders::{self as shaders, NONE};

use super::cost::Limits;
use super::pool::Upload;
use crate::Rect;
use crate::job::{BLOCK_SIDE, Geometry, Reference};

#[derive(Clone)]
pub(super) enum Held {
    Mesh(Arc<Geometry>),
    Slice(Slice),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum HeldKey {
    Mesh([u8; 32]),
    Slice(u64, Range<usize>),
}

impl Held {
    pub fn key(&self) -> HeldKey {
        match self {
            Self::Mesh(geometry) => HeldKey::Mesh(*geometry.digest()),
            Self::Slice(slice) => HeldKey::Slice(slice.reference.0.id, slice.rows.clone()),
        }
    }

    pub fn words(&self) -> usize {
        match self {
            Self::Mesh(geometry) => geometry.words(),
            Self::Slice(slice) => slice.words(),
        }
    }

    pub fn upload(&self) -> Upload<'_, HeldKey> {
        let (parts, owner) = match self {
            Self::Mesh(geometry) => (geometry.lists().to_vec(), Arc::downgrade(geometry) as _),
            Self::Slice(slice) => (
                [slice.index(), slice.pixels()]
                    .map(bytemuck::cast_slice)
                    .to_vec(),
                Arc::downgrade(&slice.reference.0) as _,
            ),
        };
        Upload {
            key: self.key(),
            parts,
            owner,
        }
    }
}

/// The mesh's part of a material: where each of [`Geometry::lists`] lies.
pub(super) fn mesh_record(geometry: &Geometry) -> shaders::Material {
    let mut end = 0;
    let [links, uvs, colors, corners, rest, ..] = geometry.lists().map(|list| {
        end += list.len() as u32 / 4;
        end
    });
    shaders::Material {
        links,
        uvs,
        colors: if geometry.colors.is_empty() {
            NONE
        } else {
            colors
        },
        corners,
        rest,
        link_count: geometry.links.len() as u32,
        bones: geometry.bones.len() as u32,
        page_width: geometry.page.width(),
        page_height: geometry.page.height(),
        ..Default::default()
    }
}

/// Some rows of blocks of a reference.
#[derive(Clone)]
pub(super) struct Slice {
    reference: Reference,
    rows: Range<usize>,
    /// The stored blocks that those rows use.
    blocks: Range<usize>,
}

impl Slice {
    /// The whole reference if it is small enough to stay on the device, else the rows of `rect`.
    pub fn new(reference: &Reference, rect: Rect, limits: &Limits) -> Self {
        let stored = &*reference.0;
        let whole = Self {
            reference: reference.clone(),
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

    fn index(&self) -> &[u32] {
        let stored = &*self.reference.0;
        &stored.index
            [self.rows.start * stored.blocks_across()..self.rows.end * stored.blocks_across()]
    }

    fn pixels(&self) -> &[u32] {
        bytemuck::cast_slice(&self.reference.0.blocks[self.blocks.clone()])
    }

    pub fn words(&self) -> usize {
        self.index().len() + self.pixels().len()
    }

    pub fn record(&self) -> shaders::Reference {
        let stored = &*self.reference.0;
        shaders::Reference {
            width: stored.rect.width() as u32,
            height: stored.rect.height() as u32,
            blank: stored.blocks[0].0[0],
            first_row: self.rows.start as u32,
            index_length: self.index().len() as u32,
            first_block: self.blocks.start as u32,
            index: NONE,
        }
    }
}
