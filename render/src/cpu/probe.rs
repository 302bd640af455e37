//! Probes on the CPU: the contrast and the blur over whole planes, then the sums, down strips of 16 columns.

use std::array::from_fn;

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x16, mask32x16, u16x32, u32x16};

use super::Cpu;
use super::backdrop::{
    Backdrop, LANES, Layout, dot, levels, look_up, loss_indices, over, quarters, signed, smooth,
    split_blocks, widen,
};
use super::canvas::{Canvas, Planes};
use super::coverage::{Subject, color, ink};
use super::losses;
use super::plane::Plane;
use super::sweep::sweep;
use crate::Rect;
use crate::job::{CELL_SUMS, Cells, LOSS_TABLE, LOSS_UNIT, Probe, ProbeSums, Want};
use crate::rules::layer::{Layer, Tags};
use crate::rules::probe::occluded_subject;

const LANE_X: [i32; 16] = [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15];
/// A lane's misfit grows by under 2^21 a row, so 16 lanes of this many rows fit 32 bits.
const ROWS_A_SUM: usize = 64;

impl Cpu {
    pub(super) fn probe_one(&self, probe: &Probe) -> ProbeSums {
        let mut sums = probe.empty_result();
        let area = probe.area();
        if area.is_empty() {
            return sums;
        }
        let needed = area.grown(probe.margin());
        let (around, backdrop) = self.backdrop(&probe.context, needed);
        let layout = Layout::new(Rect {
            top: needed.top,
            bottom: needed.bottom,
            ..backdrop.layout.rect
        });
        let tags = (probe.cells() == Some(Cells::Triangles)).then_some(Tags::Triangles);
        let sprites = Vec::from_iter(occluded_subject(probe, area));
        let wanted = Planes {
            tags,
            through: true,
            stamps: true,
        };
        if let Want::Sweep(offsets) = probe.want {
            let subject = self.drawn(&sprites, layout.rect, [0; 4], wanted, |canvas| Layer {
                rect: layout.rect,
                color: canvas.rows(&canvas.color),
                through: canvas.rows(&canvas.through),
                tag: Vec::new(),
            });
            sums.sweep =
                dispatch!(self.level, simd => sweep(simd, &offsets, area, &backdrop, &subject));
            return sums;
        }
        let (planes, tags) = self.drawn(&sprites, layout.rect, [0; 4], wanted, |canvas| {
            let planes = dispatch!(self.level, simd => Subject {
                layout,
                color: split_blocks(simd, &layout, canvas, &canvas.color),
                through: split_blocks(simd, &layout, canvas, &canvas.through),
            });
            (planes, tag_plane(&layout, canvas))
        });
        let is_coverage = matches!(probe.want, Want::Coverage(_));
        if is_coverage {
            sums.ink = dispatch!(self.level, simd => ink(simd, area, &planes));
        } else if probe.want == Want::Color {
            dispatch!(self.level, simd => color(simd, area, (&around, &backdrop), &planes, &mut sums));
        }
        let with_slopes = matches!(probe.want, Want::Step(_));
        let contrast =
            dispatch!(self.level, simd => Contrast::new(simd, &backdrop, planes, with_slopes));
        if probe.want == Want::Gain {
            sums.gain = dispatch!(self.level, simd => gain(simd, area, &backdrop, &contrast));
            return sums;
        }
        dispatch!(self.level, simd => gather(simd, probe, &backdrop, &contrast, &tags, &mut sums));
        // Alpha was gathered as each cell's fourth quantity.
        for cell in sums.cells.iter_mut().filter(|_| is_coverage) {
            for (total, own) in sums.alpha.iter_mut().zip(&mut cell[18..]) {
                *total += std::mem::take(own);
            }
        }
        sums
    }
}

/// A canvas's tags as they lie in a plane; empty if it has none.
fn tag_plane(layout: &Layout, canvas: &Canvas) -> Vec<u32> {
    if canvas.planes.tags.is_none() {
        return Vec::new();
    }
    let mut tags = vec![0; layout.length()];
    bytemuck::cast_slice_mut(&mut tags[layout.body()]).copy_from_slice(&canvas.rows(&canvas.tag));
    tags
}

/// What the subject changes, blurred from top to bottom but not yet from side to side. Each array is by channel.
struct Contrast {
    layout: Layout,
    /// Add this to an index here to get the same pixel of the backdrop.
    shift: usize,
    supplied: [Plane; 3],
    /// Along x and y; empty unless asked for.
    slopes: [[Plane; 3]; 2],
    /// 255 minus the subject's alpha.
    clear: Plane,
}

/// One channel of a pixel's surroundings, and of the subject.
struct Channel<'a, S: Simd> {
    beneath: u16x32<S>,
    above: u16x32<S>,
    above_through: u16x32<S>,
    color: &'a [u16],
    through: &'a [u16],
}

impl<S: Simd> Channel<'_, S> {
    /// The picture with the subject taken from index `at`.
    #[inline(always)]
    fn with(&self, at: usize) -> u16x32<S> {
        let simd = self.beneath.simd;
        over(
            self.above,
            self.above_through,
            over(
                levels(simd, self.color, at),
                levels(simd, self.through, at),
                self.beneath,
            ),
        )
    }
}

impl Contrast {
    #[inline(always)]
    fn new<S: Simd>(simd: S, backdrop: &Backdrop, subject: Subject, with_slopes: bool) -> Self {
        let Subject {
            layout,
            mut color,
            mut through,
        } = subject;
        let width = layout.width;
        let shift = backdrop.layout.index(layout.rect.left, layout.rect.top) - layout.body().start;
        let mut raw: [Plane; 3] = from_fn(|plane| {
            if plane == 0 || with_slopes {
                layout.plane()
            } else {
                Plane::default()
            }
        });
        let (mut supplied, mut slopes): ([Plane; 3], [[Plane; 3]; 2]) = Default::default();
        for c in 0..3 {
            for at in layout.body().step_by(LANES) {
                let channel = Channel {
                    beneath: levels(simd, &backdrop.beneath[c], at + shift),
                    above: levels(simd, &backdrop.above[c], at + shift),
                    above_through: levels(simd, &backdrop.through[c], at + shift),
                    color: &color[c],
                    through: &through[c],
                };
                (channel.with(at) - levels(simd, &backdrop.without[c], at + shift))
                    .store_slice(&mut raw[0][at..at + LANES]);
                if with_slopes {
                    (channel.with(at + 1) - channel.with(at - 1))
                        .store_slice(&mut raw[1][at..at + LANES]);
                    (channel.with(at + width) - channel.with(at - width))
                        .store_slice(&mut raw[2][at..at + LANES]);
                }
            }
            // This channel of the subject is done with, so its planes take the results.
            supplied[c] = std::mem::take(&mut color[c]);
            smooth(simd, &layout, &raw[0], &mut supplied[c], width);
            if with_slopes {
                slopes[0][c] = std::mem::take(&mut through[c]);
                slopes[1][c] = layout.plane();
                smooth(simd, &layout, &raw[1], &mut slopes[0][c], width);
                smooth(simd, &layout, &raw[2], &mut slopes[1][c], width);
            }
        }
        Self {
            layout,
            shift,
            supplied,
            slopes,
            clear: std::mem::take(&mut through[3]),
        }
    }
}

/// Finishes the blur of one plane.
#[inline(always)]
fn blurred<S: Simd>(simd: S, plane: &[u16], at: usize) -> i16x16<S> {
    let window = &plane[at - 1..at + 17];
    signed(simd, window, 0) + signed(simd, window, 2) + (signed(simd, window, 1) << 1)
}

/// The difference spans two pixels, so quarter levels a pixel are an eighth of the blurred sum.
#[inline(always)]
fn slope<S: Simd>(simd: S, [r, g, b]: &[Plane; 3], at: usize) -> [i32x16<S>; 3] {
    let [r, g, b] = [
        blurred(simd, r, at),
        blurred(simd, g, at),
        blurred(simd, b, at),
    ];
    [
        widen((r + 4) >> 3),
        widen((g + 4) >> 3),
        widen((b + 4) >> 3),
    ]
}

/// 1 more than each pixel's cell: its own tag, else the highest within one pixel, else within two; 0 for none.
#[inline(always)]
fn find_cells<S: Simd>(
    simd: S,
    tags: &[u32],
    at: usize,
    width: usize,
    active: mask32x16<S>,
) -> u32x16<S> {
    let mut cells = u32x16::from_slice(simd, &tags[at..at + 16]);
    for reach in [1, 2] {
        let untagged = cells.simd_eq(0) & active;
        let mut highest = cells;
        if untagged.all_false() {
            break;
        }
        for row in 0..2 * reach + 1 {
            let line = &tags[at + row * width - reach * width - reach..][..16 + 2 * reach];
            for step in 0..2 * reach + 1 {
                highest = highest.max(u32x16::from_slice(simd, &line[step..step + 16]));
            }
        }
        cells = untagged.select(highest, cells);
    }
    cells
}

/// The first of the totals of [`gather`], row by row.
#[inline(always)]
fn gain<S: Simd>(simd: S, area: Rect, backdrop: &Backdrop, contrast: &Contrast) -> i64 {
    let table = &LOSS_TABLE[..];
    let zero = i32x16::splat(simd, 0);
    let [red, green, blue] = &contrast.supplied;
    let mut indices = vec![[0; 16]; area.width().div_ceil(16)];
    let mut gain = 0;
    for y in area.rows() {
        let mut before = zero;
        let mut count = 0;
        for left in area.columns().step_by(16) {
            let at = contrast.layout.index(left, y);
            let behind = at + contrast.shift;
            let r = blurred(simd, red, at);
            let g = blurred(simd, green, at);
            let b = blurred(simd, blue, at);
            if (r | g | b).simd_eq(0).all_true() {
                continue;
            }
            let residual = [
                quarters(signed(simd, &backdrop.error[0], behind) - r),
                quarters(signed(simd, &backdrop.error[1], behind) - g),
                quarters(signed(simd, &backdrop.error[2], behind) - b),
            ];
            // The table's first entry is no loss.
            let inside = i32x16::load_array(simd, LANE_X).simd_lt(area.right - left);
            let own = inside.select(loss_indices(table, &residual), u32x16::splat(simd, 0));
            indices[count] = own.to_array();
            count += 1;
            before += inside.select(widen(signed(simd, &backdrop.loss, behind)), zero);
        }
        let after = losses::total(indices[..count].as_flattened().iter());
        gain += i64::from(before.reduce_sum()) - i64::from(after);
    }
    gain
}

#[inline(always)]
fn gather<S: Simd>(
    simd: S,
    probe: &Probe,
    backdrop: &Backdrop,
    contrast: &Contrast,
    tags: &[u32],
    sums: &mut ProbeSums,
) {
    let area = probe.area();
    let table = &LOSS_TABLE[..];
    let zero = i32x16::splat(simd, 0);
    let [origin_x, origin_y] = sums.origin;
    let [red, green, blue] = &contrast.supplied;
    for left in area.columns().step_by(16) {
        let mut strip = Strip::new(left - origin_x);
        let inside = i32x16::load_array(simd, LANE_X).simd_lt(area.right - left);
        for top in area.rows().step_by(ROWS_A_SUM) {
            let [mut gain, mut own, mut visibility, mut misfit, mut bad] = [zero; 5];
            for y in top..area.bottom.min(top + ROWS_A_SUM as i32) {
                let at = contrast.layout.index(left, y);
                let behind = contrast.layout.index(left, y) + contrast.shift;
                let [r, g, b] = [
                    blurred(simd, red, at),
                    blurred(simd, green, at),
                    blurred(simd, blue, at),
                ];
                let alpha = signed(simd, &contrast.clear, at) ^ 255;
                let mut gx = [zero; 3];
                let mut gy = [zero; 3];
                if let Want::Step(_) = probe.want {
                    gx = slope(simd, &contrast.slopes[0], at);
                    gy = slope(simd, &contrast.slopes[1], at);
                }
                let slopes = gx[0] | gx[1] | gx[2] | gy[0] | gy[1] | gy[2];
                if ((widen(r | g | b | alpha) | slopes).simd_ne(0) & inside).all_false() {
                    continue;
                }
                let residual = [
                    quarters(signed(simd, &backdrop.error[0], behind) - r),
                    quarters(signed(simd, &backdrop.error[1], behind) - g),
                    quarters(signed(simd, &backdrop.error[2], behind) - b),
                ];
                let entry = look_up(table, &residual);
                let loss = entry & 0xFFFF;
                let weight = entry >> 16;
                let biased = widen(alpha) * widen(signed(simd, &backdrop.through[3], behind)) + 128;
                let visible = (biased + (biased >> 8)) >> 8;
                gain += widen(signed(simd, &backdrop.loss, behind)) - loss;
                own += look_up(table, &[quarters(r), quarters(g), quarters(b)]) & 0xFFFF;
                visibility += visible;
                misfit += visible * loss;
                bad += loss.simd_gt(LOSS_UNIT as i32).select(visible, zero);
                let mut quantities = match probe.want {
                    Want::Step(_) => [
                        (weight * dot(&gx, &gx) + 128) >> 8,
                        (weight * dot(&gx, &gy) + 128) >> 8,
                        (weight * dot(&gy, &gy) + 128) >> 8,
                        (weight * dot(&gx, &residual) + 128) >> 8,
                        (weight * dot(&gy, &residual) + 128) >> 8,
                    ],
                    Want::Coverage(_) => [visible, zero, zero, widen(alpha), zero],
                    Want::Gain | Want::Totals | Want::Color | Want::Sweep(_) => continue,
                };
                let [q0, q1, q2, q3, q4] = quantities;
                let active = (q0 | q1 | q2 | q3 | q4).simd_ne(0) & inside;
                if !tags.is_empty() {
                    let cells = find_cells(simd, tags, at, contrast.layout.width, active);
                    let changed = (cells.simd_ne(u32x16::load_array(simd, strip.cells)) & active)
                        .to_bitmask();
                    strip.change_cells(changed as u16, &cells.to_array(), &mut sums.cells);
                }
                for quantity in &mut quantities {
                    *quantity = active.select(*quantity, zero);
                }
                strip.add(&quantities, y - origin_y);
            }
            let totals = [
                &mut sums.gain,
                &mut sums.own,
                &mut sums.visible,
                &mut sums.misfit,
                &mut sums.bad,
            ];
            for (total, lanes) in totals.into_iter().zip([gain, own, visibility, misfit, bad]) {
                *total += i64::from(inside.select(lanes, zero).reduce_sum());
            }
        }
        strip.change_cells(inside.to_bitmask() as u16, &[0; 16], &mut sums.cells);
    }
}

/// For each of 16 columns, its sums since its cell last changed: each quantity times 1, y and y².
struct Strip {
    left: i32,
    /// 1 more than each column's cell.
    cells: [u32; 16],
    moments: [[[i64; 16]; 3]; 5],
}

impl Strip {
    #[inline(always)]
    fn new(left: i32) -> Self {
        Self {
            left,
            cells: [1; 16],
            moments: [[[0; 16]; 3]; 5],
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, quantities: &[i32x16<S>; 5], y: i32) {
        let y_squared = i64::from(y.wrapping_mul(y));
        let y = i64::from(y);
        #[expect(
            clippy::needless_range_loop,
            reason = "it must be inlined whole in every profile"
        )]
        for index in 0..5 {
            let values = quantities[index].to_array();
            let [plain, by_y, by_yy] = &mut self.moments[index];
            for lane in 0..16 {
                let value = i64::from(values[lane]);
                plain[lane] = plain[lane].wrapping_add(value);
                by_y[lane] = by_y[lane].wrapping_add(value.wrapping_mul(y));
                if index < 3 {
                    by_yy[lane] = by_yy[lane].wrapping_add(value.wrapping_mul(y_squared));
                }
            }
        }
    }

    /// Hands the sums of some columns to their cells, and starts them afresh on others.
    #[inline(always)]
    fn change_cells(&mut self, mut lanes: u16, next: &[u32; 16], cells: &mut [[i64; CELL_SUMS]]) {
        let mut nowhere = [0; CELL_SUMS];
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % 16;
            lanes &= lanes - 1;
            let number = std::mem::replace(&mut self.cells[lane], next[lane]) as usize;
            let cell = cells
                .get_mut(number.wrapping_sub(1))
                .unwrap_or(&mut nowhere);
            let x = i64::from(self.left) + lane as i64;
            for index in 0..5 {
                let [plain, by_y, by_yy] = &mut self.moments[index];
                let sum = std::mem::take(&mut plain[lane]);
                let sum_y = std::mem::take(&mut by_y[lane]);
                let (start, count) = if index < 3 {
                    (6 * index, 6)
                } else {
                    (9 + 3 * index, 3)
                };
                let sum_x = sum.wrapping_mul(x);
                let terms = [
                    sum,
                    sum_x,
                    sum_y,
                    sum_x.wrapping_mul(x),
                    sum_y.wrapping_mul(x),
                    std::mem::take(&mut by_yy[lane]),
                ];
                for term in 0..count {
                    cell[start + term] = cell[start + term].wrapping_add(terms[term]);
                }
            }
        }
    }
}
