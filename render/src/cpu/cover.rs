//! Which pixels of which blocks a triangle covers, and the planes across those blocks.

use std::hint::select_unpredictable;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x8, i32x16};

use super::lanes::bits;
use crate::Rect;
use crate::rules::setup::{Edge, Plane, Triangle};

const LANE_X: [i32; 16] = [0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3, 0, 1, 2, 3];
const LANE_Y: [i32; 16] = [0, 0, 0, 0, 1, 1, 1, 1, 2, 2, 2, 2, 3, 3, 3, 3];
/// Edge values are cut to ±this at a block's corner. A run of blocks adds under 2^30, so their signs survive.
const EDGE_LIMIT: i64 = 1 << 30;
const RUN_BLOCKS: usize = 8;
/// If no edge spans this far on either axis (1,024 px in Q8), edge values fit 32 bits all over the triangle's box.
const SHORT_EDGE: i64 = 1 << 18;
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
pub(super) struct Walk {
    grid: Grid,
    edges: [Edge; 3],
    columns: Range<usize>,
    rows: Range<usize>,
}

impl Walk {
    #[inline(always)]
    pub fn new(triangle: &Triangle, grid: Grid) -> Self {
        let (columns, rows) = grid.span(triangle.bounds);
        Self {
            grid,
            edges: triangle.edges(),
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
        let [e0, e1, e2] = self.edges;
        let ramps = [
            ramp(simd, e0.a as i32, e0.b as i32),
            ramp(simd, e1.a as i32, e1.b as i32),
            ramp(simd, e2.a as i32, e2.b as i32),
        ];
        let right = steps(simd, e0.a, e1.a, e2.a);
        let down = steps(simd, e0.b, e1.b, e2.b);
        let mut list = Listing {
            hidden,
            hits,
            count: 0,
            across: self.grid.across,
            step: right,
        };
        let short = (e0.a.abs() | e0.b.abs() | e1.a.abs() | e1.b.abs() | e2.a.abs() | e2.b.abs())
            < SHORT_EDGE;
        let first = self.columns.start;
        let end = self.columns.end;
        if short && end - first <= NARROW_BLOCKS {
            let (x, y) = self.grid.corner(first, self.rows.start);
            let mut values = [
                ramps[0] + e0.at(x, y) as i32,
                ramps[1] + e1.at(x, y) as i32,
                ramps[2] + e2.at(x, y) as i32,
            ];
            // One loop for the whole box, so that its length is guessed wrong only once.
            let back = (end - first - 1) as i32;
            let moves = [
                right,
                [
                    down[0] - right[0] * back,
                    down[1] - right[1] * back,
                    down[2] - right[2] * back,
                ],
            ];
            let mut column = first;
            let mut row = self.rows.start;
            while row < self.rows.end {
                list.note(values, column, row);
                let wraps = column + 1 == end;
                let [a, b, c] = &moves[usize::from(wraps)];
                values = [
                    values[0] + a.combine(*a),
                    values[1] + b.combine(*b),
                    values[2] + c.combine(*c),
                ];
                column = select_unpredictable(wraps, first, column + 1);
                row += usize::from(wraps);
            }
            self.rows.start = row;
        } else {
            let reciprocals = [-1.0 / e0.a as f64, -1.0 / e1.a as f64, -1.0 / e2.a as f64];
            while list.count + (end - first) <= MOST_HITS
                && let Some(row) = self.rows.next()
            {
                let mut columns = self.columns_of(row, reciprocals);
                while columns.start < columns.end {
                    let end = if short {
                        columns.end
                    } else {
                        columns.end.min(columns.start + RUN_BLOCKS)
                    };
                    let (x, y) = self.grid.corner(columns.start, row);
                    let values = [
                        ramps[0] + limited(e0, x, y),
                        ramps[1] + limited(e1, x, y),
                        ramps[2] + limited(e2, x, y),
                    ];
                    list.run(values, columns.start..end, row);
                    columns.start = end;
                }
            }
        }
        &mut list.hits[..list.count]
    }

    /// Blocks of a row that include all that are covered. Rounding here can only let in a block too many.
    #[inline(always)]
    fn columns_of(&self, row: usize, reciprocals: [f64; 3]) -> Range<usize> {
        let (x, y) = self.grid.corner(0, row);
        let mut first = 4.0 * self.columns.start as f64;
        let mut last = 4.0 * self.columns.end as f64 - 1.0;
        for index in [0, 1, 2] {
            let edge = self.edges[index];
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
}

#[inline(always)]
fn limited(edge: Edge, x: i32, y: i32) -> i32 {
    edge.at(x, y).clamp(-EDGE_LIMIT, EDGE_LIMIT) as i32
}

/// What three edges' values gain from one block to the next, given what they gain a pixel.
#[inline(always)]
fn steps<S: Simd>(simd: S, first: i64, second: i64, third: i64) -> [i32x8<S>; 3] {
    [
        i32x8::splat(simd, 4 * first as i32),
        i32x8::splat(simd, 4 * second as i32),
        i32x8::splat(simd, 4 * third as i32),
    ]
}

struct Listing<'a, 'b, S: Simd> {
    hidden: &'b [u16],
    hits: &'a mut [Hit; MOST_HITS],
    count: usize,
    across: usize,
    step: [i32x8<S>; 3],
}

impl<S: Simd> Listing<'_, '_, S> {
    /// Lists a block if the edges' values on it leave a pixel showing.
    #[inline(always)]
    fn note(&mut self, [first, second, third]: [i32x16<S>; 3], column: usize, row: usize) {
        let covered =
            !(bits((first | second | third).simd_lt(0)) | self.hidden[row * self.across + column]);
        self.hits[self.count % MOST_HITS] = Hit {
            column: column as u16,
            row: row as u16,
            covered,
        };
        self.count += usize::from(covered != 0);
    }

    /// `values` are the edges' values on the first block.
    #[inline(always)]
    fn run(&mut self, mut values: [i32x16<S>; 3], columns: Range<usize>, row: usize) {
        let [a, b, c] = self.step;
        for column in columns {
            self.note(values, column, row);
            values = [
                values[0] + a.combine(a),
                values[1] + b.combine(b),
                values[2] + c.combine(c),
            ];
        }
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
