//! Which pixels of which blocks a triangle covers, and the planes across those blocks.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use super::lanes::bits;
use crate::Rect;
use crate::rules::setup::{Edge, Plane, Triangle};

const LANE_X: [i32; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
const LANE_Y: [i32; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];
/// Edge values are cut to ±this at a block's corner. A run of blocks adds under 2^30, so their signs survive.
const EDGE_LIMIT: i64 = 1 << 30;
const RUN_BLOCKS: usize = 8;
/// If no edge spans this far on either axis (1,024 px in Q8), edge values fit 32 bits all over the triangle's box.
const SHORT_EDGE: i32 = 1 << 18;
/// In a box wider than this many blocks it pays to work out where each row starts and ends.
const NARROW_BLOCKS: usize = 10;
/// Hits are handed over this many at a time at most. It is more than the blocks in a row of any canvas.
pub(super) const MOST_HITS: usize = 4096;

/// `dx·x + dy·y` for each lane of a block.
#[inline(always)]
fn ramp<S: Simd>(simd: S, dx: i32, dy: i32) -> i32x16<S> {
    i32x16::load_array(simd, LANE_X) * dx + i32x16::load_array(simd, LANE_Y) * dy
}

/// A block that a triangle covers some of.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C, align(8))]
pub(super) struct Hit {
    pub column: u16,
    pub row: u16,
    /// One bit a pixel.
    pub covered: u16,
}

/// The 4×4 blocks of a canvas, counted by rows from its top-left corner.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Grid {
    pub rect: Rect,
    pub across: usize,
}

impl Grid {
    pub fn new(rect: Rect) -> Self {
        Self {
            rect,
            across: rect.width().div_ceil(4),
        }
    }

    pub fn positions(&self) -> usize {
        self.across * self.rect.height().div_ceil(4)
    }

    #[inline(always)]
    pub fn position(&self, hit: Hit) -> usize {
        usize::from(hit.row) * self.across + usize::from(hit.column)
    }

    /// The top-left pixel of a block.
    #[inline(always)]
    pub fn corner(&self, column: usize, row: usize) -> (i32, i32) {
        (
            self.rect.left + 4 * column as i32,
            self.rect.top + 4 * row as i32,
        )
    }

    /// The columns and rows of the blocks that a part of the canvas touches.
    #[inline(always)]
    pub fn span(&self, part: Rect) -> (Range<usize>, Range<usize>) {
        let span = |from: i32, to: i32, start: i32| {
            ((from - start) >> 2) as usize..((to - start + 3) >> 2) as usize
        };
        (
            span(part.left, part.right, self.rect.left),
            span(part.top, part.bottom, self.rect.top),
        )
    }
}

/// One bit for each pixel of the block at `(x, y)` that lies in `rect`.
#[inline]
pub(super) fn pixels_in(rect: Rect, (x, y): (i32, i32)) -> u16 {
    let below = |end: i32, bits: i32| ((1u32 << (bits * end.clamp(0, 4))) - 1) as u16;
    let columns = below(rect.right - x, 1) & !below(rect.left - x, 1);
    (columns * 0x1111) & below(rect.bottom - y, 4) & !below(rect.top - y, 4)
}

/// The rows of blocks of a triangle's box that are still to be walked.
pub(super) struct Walk<'t> {
    grid: Grid,
    triangle: &'t Triangle,
    columns: Range<usize>,
    rows: Range<usize>,
}

impl<'t> Walk<'t> {
    #[inline(always)]
    pub fn new(triangle: &'t Triangle, grid: Grid) -> Self {
        let (columns, rows) = grid.span(triangle.bounds);
        Self {
            grid,
            triangle,
            columns,
            rows,
        }
    }

    #[inline(always)]
    pub fn is_done(&self) -> bool {
        self.rows.is_empty()
    }

    /// Walks on, and lists the blocks with a covered pixel whose bit in `hidden` is clear. No branch depends on a block.
    #[inline(always)]
    pub fn advance<'a, S: Simd>(
        &mut self,
        simd: S,
        hidden: &[u16],
        hits: &'a mut [Hit; MOST_HITS],
    ) -> &'a mut [Hit] {
        let mut list = Listing {
            hidden,
            hits,
            count: 0,
        };
        if self.triangle.span() < SHORT_EDGE && self.columns.len() <= NARROW_BLOCKS {
            self.walk_box(simd, &mut list);
        } else {
            let rows = self.rows.clone();
            (self.rows.start, list.count) = walk_rows(
                simd,
                self.triangle,
                self.grid,
                [self.columns.clone(), rows],
                hidden,
                list.hits,
            );
        }
        &mut list.hits[..list.count]
    }

    /// One loop for the whole box, so that its length is guessed wrong only once.
    #[inline(always)]
    fn walk_box<S: Simd>(&mut self, simd: S, list: &mut Listing<'_, '_>) {
        let Range { start: first, end } = self.columns;
        let (x, y) = self.grid.corner(first, self.rows.start);
        let [e0, e1, e2] = self.triangle.edges_from(x, y);
        let mut values = [
            lanes(simd, e0, e0.c as i32),
            lanes(simd, e1, e1.c as i32),
            lanes(simd, e2, e2.c as i32),
        ];
        // What the edges' values and the block's position gain: to the right, and to the start of the next row.
        let back = (end - first - 1) as i32;
        let right = |edge: Edge| 4 * edge.a as i32;
        let down = |edge: Edge| 4 * (edge.b as i32 - back * edge.a as i32);
        let moves = [
            [right(e0), right(e1), right(e2), 1],
            [down(e0), down(e1), down(e2), self.grid.across as i32 - back],
        ];
        let mut column = first;
        let mut row = self.rows.start;
        let mut position = row * self.grid.across + column;
        while row < self.rows.end {
            list.note(values, column, row, position);
            let wraps = column + 1 == end;
            let [a, b, c, blocks] = &moves[usize::from(wraps)];
            values = [values[0] + *a, values[1] + *b, values[2] + *c];
            position += *blocks as usize;
            column = select_unpredictable(wraps, first, column + 1);
            row += usize::from(wraps);
        }
        self.rows.start = row;
    }
}

/// An edge's values on a block, given that at its corner.
#[inline(always)]
fn lanes<S: Simd>(simd: S, edge: Edge, corner: i32) -> i32x16<S> {
    ramp(simd, edge.a as i32, edge.b as i32) + corner
}

/// Walks some rows of a large triangle, each only where it may be covered. Returns the next row, and the count of hits.
/// It is kept apart, or every small triangle would pay for its set-up.
#[inline(never)]
fn walk_rows<S: Simd>(
    simd: S,
    triangle: &Triangle,
    grid: Grid,
    [columns, mut rows]: [Range<usize>; 2],
    hidden: &[u16],
    hits: &mut [Hit; MOST_HITS],
) -> (usize, usize) {
    simd.vectorize(
        #[inline(always)]
        move || {
            let mut list = Listing {
                hidden,
                hits,
                count: 0,
            };
            let edges @ [e0, e1, e2] = triangle.edges();
            let reciprocals = [-1.0 / e0.a as f64, -1.0 / e1.a as f64, -1.0 / e2.a as f64];
            let longest_run = if triangle.span() < SHORT_EDGE {
                columns.len()
            } else {
                RUN_BLOCKS
            };
            while list.count + columns.len() <= MOST_HITS
                && let Some(row) = rows.next()
            {
                let mut covered = columns_of(edges, reciprocals, grid.corner(0, row), &columns);
                while covered.start < covered.end {
                    let run = covered.start..covered.end.min(covered.start + longest_run);
                    let (x, y) = grid.corner(run.start, row);
                    let mut values = [
                        lanes(simd, e0, limited(e0, x, y)),
                        lanes(simd, e1, limited(e1, x, y)),
                        lanes(simd, e2, limited(e2, x, y)),
                    ];
                    covered.start = run.end;
                    for column in run {
                        list.note(values, column, row, row * grid.across + column);
                        values = [
                            values[0] + 4 * e0.a as i32,
                            values[1] + 4 * e1.a as i32,
                            values[2] + 4 * e2.a as i32,
                        ];
                    }
                }
            }
            (rows.start, list.count)
        },
    )
}

/// Blocks of the row that starts at (x, y) that include all that are covered. Rounding here can only let in a block too many.
#[inline(always)]
fn columns_of(
    edges: [Edge; 3],
    reciprocals: [f64; 3],
    (x, y): (i32, i32),
    columns: &Range<usize>,
) -> Range<usize> {
    let mut first = 4.0 * columns.start as f64;
    let mut last = 4.0 * columns.end as f64 - 1.0;
    for index in [0, 1, 2] {
        let edge = edges[index];
        let crossing = (edge.at(x, y) + 3 * edge.b.max(0)) as f64 * reciprocals[index];
        first = if edge.a > 0 && crossing > first {
            crossing
        } else {
            first
        };
        last = if edge.a < 0 && crossing < last {
            crossing
        } else {
            last
        };
    }
    (first as i32 / 4) as usize..((last + 4.5) as i32 / 4).max(0) as usize
}

#[inline(always)]
fn limited(edge: Edge, x: i32, y: i32) -> i32 {
    edge.at(x, y).clamp(-EDGE_LIMIT, EDGE_LIMIT) as i32
}

struct Listing<'a, 'b> {
    hidden: &'b [u16],
    hits: &'a mut [Hit; MOST_HITS],
    count: usize,
}

impl Listing<'_, '_> {
    /// Lists a block if the edges' values on it leave a pixel showing.
    #[inline(always)]
    fn note<S: Simd>(
        &mut self,
        [first, second, third]: [i32x16<S>; 3],
        column: usize,
        row: usize,
        position: usize,
    ) {
        let covered = !(bits((first | second | third).simd_lt(0)) | self.hidden[position]);
        self.hits[self.count % MOST_HITS] = Hit {
            column: column as u16,
            row: row as u16,
            covered,
        };
        self.count += usize::from(covered != 0);
    }
}

/// Keeps only the pixels whose bit in `shown` is set, and the hits that still have some.
#[inline(always)]
pub(super) fn clip<'a>(hits: &'a mut [Hit], grid: Grid, shown: &[u16]) -> &'a mut [Hit] {
    let mut count = 0;
    for at in 0..hits.len() {
        hits[count] = Hit {
            covered: hits[at].covered & shown[grid.position(hits[at])],
            ..hits[at]
        };
        count += usize::from(hits[count].covered != 0);
    }
    &mut hits[..count]
}

/// A plane over the lanes of a block: bits 16 to 47 and bits 0 to 15 are summed apart.
#[derive(Clone, Copy)]
pub(super) struct BlockPlane<S: Simd> {
    /// By block column and row.
    corners: Plane,
    high: i32x16<S>,
    low: i32x16<S>,
}

impl<S: Simd> BlockPlane<S> {
    #[inline(always)]
    pub fn new(simd: S, plane: Plane, grid: Grid) -> Self {
        Self {
            corners: Plane {
                dx: plane.dx << 2,
                dy: plane.dy << 2,
                origin: plane.wide_at(grid.rect.left, grid.rect.top),
            },
            high: ramp(simd, (plane.dx >> 16) as i32, (plane.dy >> 16) as i32),
            low: ramp(simd, plane.dx as i32 & 0xFFFF, plane.dy as i32 & 0xFFFF),
        }
    }

    #[inline(always)]
    pub fn at(&self, hit: Hit) -> i32x16<S> {
        let corner = self.corners.wide_at(hit.column.into(), hit.row.into());
        self.high + (corner >> 16) as i32 + ((self.low + (corner as i32 & 0xFFFF)) >> 16)
    }
}
