//! Each pixel's error and owner, over the blocks where either picture differs from the background.

use fearless_simd::prelude::*;
use fearless_simd::u32x16;

use super::Cpu;
use super::canvas::Canvas;
use super::lanes::{delta, load};
use super::score::score;
use crate::error_map::{LIGHTER, OWNER_SHIFT};
use crate::job::{Frame, Reference};
use crate::rules::layer::Tags;
use crate::{ErrorMap, Image, Rect};

impl Cpu {
    pub(crate) fn error_map(
        &self,
        frame: &Frame,
        reference: &Reference,
        wants_picture: bool,
    ) -> (ErrorMap, Option<Image>) {
        let area = frame.bounds().join(reference.bounds());
        if area.is_empty() || frame.rect != reference.rect() {
            return Default::default();
        }
        self.drawn_frame(frame, Some(Tags::Parts), |canvas| {
            let map = dispatch!(self.level, simd => error_map(simd, canvas, reference, area));
            let picture = (wants_picture && map.score.frame_delta > 0).then(|| canvas.to_image());
            (map, picture)
        })
    }
}

#[inline(always)]
fn error_map<S: Simd>(simd: S, canvas: &Canvas, reference: &Reference, area: Rect) -> ErrorMap {
    let mut map = ErrorMap {
        area,
        entries: vec![0; area.area()],
        score: score(simd, canvas, reference),
    };
    let stored = &*reference.0;
    let grid = canvas.grid;
    let zero = u32x16::splat(simd, 0);
    let (columns, rows) = grid.span(area);
    for row in rows {
        for column in columns.clone() {
            let position = row * grid.across + column;
            let entry = canvas.entries[position] as usize;
            let block = stored.index[position] as usize;
            if entry | block == 0 {
                continue;
            }
            let color = load(simd, &canvas.color[entry]);
            let wanted = load(simd, &stored.blocks[block]);
            let error = delta(color, wanted);
            let lighter = delta(color, zero)
                .simd_gt(delta(wanted, zero))
                .select(u32x16::splat(simd, LIGHTER), zero);
            let entries = (load(simd, &canvas.tag[entry]) << OWNER_SHIFT) | lighter | error;
            let corner = grid.corner(column, row);
            write_block(&mut map.entries, area, corner, &entries.to_array());
        }
    }
    map
}

#[inline(always)]
fn write_block(map: &mut [u32], area: Rect, (left, top): (i32, i32), block: &[u32; 16]) {
    let square = Rect {
        left,
        top,
        right: left + 4,
        bottom: top + 4,
    };
    let inside = square.meet(area);
    if inside == square {
        for (y, run) in square.rows().zip(block.as_chunks::<4>().0) {
            map[area.index(left, y)..][..4].copy_from_slice(run);
        }
    } else {
        inside
            .pixels()
            .for_each(|(x, y)| map[area.index(x, y)] = block[square.index(x, y)]);
    }
}
