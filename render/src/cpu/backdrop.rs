//! What the probes of one context share: its layers, drawn once and split into planes of 16-bit levels.
//!
//! A plane is one flat array, so a vector may run on from one row into the next. What that spoils lies at the border,
//! where no sum reads.

use std::array::from_fn;
use std::sync::{Arc, PoisonError};

use fearless_simd::prelude::*;
use fearless_simd::{i16x16, i32x16, u16x32, u32x4, u32x16};

use super::Cpu;
use super::canvas::{Canvas, Planes};
use super::lanes::rescale;
use super::plane::Plane;
use crate::job::{BLOCK_SIDE, Block, Context, LOSS_TABLE};
use crate::rules::probe::{Surroundings, within};
use crate::{Rect, Rgba};

/// A backdrop is drawn this much wider than needed, since the next probe is usually a small step away.
const SLACK: i32 = 4;
/// Levels in one vector.
pub(super) const LANES: usize = 32;

/// The drawings that a context keeps for its next probe.
#[derive(Debug)]
pub(crate) struct Kept {
    whole: Arc<Surroundings>,
    backdrop: Arc<Backdrop>,
}

/// How a rectangle lies in its planes, with room around it for a stencil.
#[derive(Clone, Copy, Debug)]
pub(super) struct Layout {
    pub rect: Rect,
    pub width: usize,
    start: usize,
}

impl Layout {
    pub fn new(rect: Rect) -> Self {
        Self {
            rect,
            width: rect.width(),
            start: 2 * rect.width() + LANES,
        }
    }

    #[inline(always)]
    pub fn index(&self, x: i32, y: i32) -> usize {
        self.start + self.rect.index(x, y)
    }

    /// The rectangle's part of a plane.
    pub fn body(&self) -> std::ops::Range<usize> {
        self.start..self.start + self.rect.area()
    }

    /// The levels of a plane that are in use.
    pub fn length(&self) -> usize {
        self.rect.area() + 2 * self.start + LANES
    }

    /// A plane whose body the caller must write.
    pub fn plane(&self) -> Plane {
        Plane::new(self.length())
    }
}

/// Part of a context. Each array is by channel; signed levels wrap.
#[derive(Debug)]
pub(super) struct Backdrop {
    pub layout: Layout,
    pub beneath: [Plane; 4],
    pub above: [Plane; 4],
    pub through: [Plane; 4],
    /// The picture without the subject.
    pub without: [Plane; 3],
    /// 16 times the blurred difference between the reference and that.
    pub error: [Plane; 3],
    /// The loss of that error.
    pub loss: Plane,
}

#[inline(always)]
pub(super) fn levels<S: Simd>(simd: S, plane: &[u16], at: usize) -> u16x32<S> {
    u16x32::from_slice(simd, &plane[at..at + LANES])
}

/// Sixteen signed levels.
#[inline(always)]
pub(super) fn signed<S: Simd>(simd: S, plane: &[u16], at: usize) -> i16x16<S> {
    fearless_simd::u16x16::from_slice(simd, &plane[at..at + 16]).bitcast()
}

#[inline(always)]
pub(super) fn widen<S: Simd>(values: i16x16<S>) -> i32x16<S> {
    let (low, high) = values.widen();
    low.combine(high)
}

/// One channel of a layer over a colour.
#[inline(always)]
pub(super) fn over<S: Simd>(color: u16x32<S>, through: u16x32<S>, beneath: u16x32<S>) -> u16x32<S> {
    (color + rescale(through * beneath)).min(255)
}

/// One pass of the binomial blur, between values `step` apart.
#[inline(always)]
pub(super) fn smooth<S: Simd>(simd: S, layout: &Layout, from: &[u16], to: &mut [u16], step: usize) {
    let mut at = layout.body().start;
    let end = layout.body().end;
    while at < end {
        let sum = levels(simd, from, at - step)
            + levels(simd, from, at + step)
            + (levels(simd, from, at) << 1);
        sum.store_slice(&mut to[at..at + LANES]);
        at += LANES;
    }
}

/// A blurred sum in quarter levels.
#[inline(always)]
pub(super) fn quarters<S: Simd>(sum: i16x16<S>) -> i32x16<S> {
    widen((sum + 2) >> 2)
}

#[inline(always)]
pub(super) fn dot<S: Simd>(a: &[i32x16<S>; 3], b: &[i32x16<S>; 3]) -> i32x16<S> {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The place in the loss table of each colour, in quarter levels. Lanes that are out of its range get its last.
#[inline(always)]
pub(super) fn loss_indices<S: Simd>(table: &[u32], color: &[i32x16<S>; 3]) -> u32x16<S> {
    let levels: u32x16<S> = (dot(color, color).bitcast::<u32x16<S>>() + 8) >> 4;
    levels
        .min((levels + 63 * rigfarm_shaders::FINE_LOSS_ENTRIES) >> 6)
        .min(table.len() as u32 - 1)
}

/// The loss table's entry for each colour.
#[inline(always)]
pub(super) fn look_up<S: Simd>(table: &[u32], color: &[i32x16<S>; 3]) -> i32x16<S> {
    let indices = loss_indices(table, color);
    // Through memory, which is quicker than taking the vector apart.
    let mut entries = std::hint::black_box(indices.to_array());
    for lane in 0..16 {
        entries[lane] = table[entries[lane] as usize];
    }
    u32x16::load_array(indices.simd, entries).bitcast()
}

/// Splits the pixels of `layout.rect`, which lie `stride` apart by rows, into channels.
#[inline(always)]
pub(super) fn split<S: Simd>(
    simd: S,
    layout: &Layout,
    pixels: &[Rgba],
    stride: usize,
) -> [Plane; 4] {
    let mut planes: [Plane; 4] = from_fn(|_| layout.plane());
    let (rows, width) = if stride == layout.width {
        (1, layout.rect.area())
    } else {
        (layout.rect.height(), layout.width)
    };
    for row in 0..rows {
        for run in 0..width.div_ceil(LANES) {
            let rest = &pixels[row * stride + run * LANES..];
            let mut last = [[0; 4]; LANES];
            let whole = rest.first_chunk::<LANES>().unwrap_or_else(|| {
                last[..rest.len()].copy_from_slice(rest);
                &last
            });
            let [first, second]: [[u16; LANES]; 2] = bytemuck::cast(*whole);
            let halves = [
                u16x32::load_array(simd, first),
                u16x32::load_array(simd, second),
            ];
            store_channels(
                halves,
                &mut planes,
                layout.start + row * width + run * LANES,
            );
        }
    }
    planes
}

/// The same for one plane of a canvas, whose rectangle is the layout's.
#[inline(always)]
pub(super) fn split_blocks<S: Simd>(
    simd: S,
    layout: &Layout,
    canvas: &Canvas,
    blocks: &[Block],
) -> [Plane; 4] {
    const RUN: usize = LANES / BLOCK_SIDE;
    let mut planes: [Plane; 4] = from_fn(|_| layout.plane());
    let height = layout.rect.height();
    let bands = canvas.entries.chunks(canvas.grid.across);
    for (top, entries) in (0..height).step_by(BLOCK_SIDE).zip(bands) {
        // From the right, since the last run of a row spills into the start of the next.
        for (run, entries) in entries.chunks(RUN).enumerate().rev() {
            let own: [&Block; RUN] = from_fn(|at| &blocks[*entries.get(at).unwrap_or(&0) as usize]);
            for line in 0..BLOCK_SIDE.min(height - top) {
                let halves = [lines(simd, &own[..4], line), lines(simd, &own[4..], line)];
                let at = layout.start + (top + line) * layout.width + run * LANES;
                store_channels(halves, &mut planes, at);
            }
        }
    }
    planes
}

/// One line of four blocks that lie side by side.
#[inline(always)]
fn lines<S: Simd>(simd: S, blocks: &[&Block], line: usize) -> u16x32<S> {
    let a = u32x4::load_array(simd, blocks[0].0.as_chunks().0[line]);
    let b = u32x4::load_array(simd, blocks[1].0.as_chunks().0[line]);
    let c = u32x4::load_array(simd, blocks[2].0.as_chunks().0[line]);
    let d = u32x4::load_array(simd, blocks[3].0.as_chunks().0[line]);
    a.combine(b).combine(c.combine(d)).bitcast()
}

/// Each vector has 16 pixels.
#[inline(always)]
fn store_channels<S: Simd>([first, second]: [u16x32<S>; 2], planes: &mut [Plane; 4], at: usize) {
    let (red_green, blue_alpha) = first.deinterleave(second);
    (red_green & 255).store_slice(&mut planes[0][at..at + LANES]);
    (red_green >> 8).store_slice(&mut planes[1][at..at + LANES]);
    (blue_alpha & 255).store_slice(&mut planes[2][at..at + LANES]);
    (blue_alpha >> 8).store_slice(&mut planes[3][at..at + LANES]);
}

impl Backdrop {
    #[inline(always)]
    fn new<S: Simd>(simd: S, whole: &Surroundings, rect: Rect) -> Self {
        let layout = Layout::new(rect);
        let first = whole.rect.index(rect.left, rect.top);
        let stride = whole.rect.width();
        let mut planes: [[Plane; 4]; 4] = Default::default();
        for (planes, pixels) in
            planes
                .iter_mut()
                .zip([&whole.beneath, &whole.above, &whole.through, &whole.wanted])
        {
            *planes = split(simd, &layout, &pixels[first..], stride);
        }
        let [beneath, above, through, [red, green, blue, mut loss]] = planes;
        let mut without: [Plane; 3] = from_fn(|_| layout.plane());
        let mut error = [red, green, blue];
        for c in 0..3 {
            for at in layout.body().step_by(LANES) {
                let picture = over(
                    levels(simd, &above[c], at),
                    levels(simd, &through[c], at),
                    levels(simd, &beneath[c], at),
                );
                picture.store_slice(&mut without[c][at..at + LANES]);
                (levels(simd, &error[c], at) - picture).store_slice(&mut error[c][at..at + LANES]);
            }
            smooth(simd, &layout, &error[c], &mut loss, 1);
            smooth(simd, &layout, &loss, &mut error[c], layout.width);
        }
        let table = &LOSS_TABLE[..];
        for at in layout.body().step_by(16) {
            let [r, g, b] = [
                signed(simd, &error[0], at),
                signed(simd, &error[1], at),
                signed(simd, &error[2], at),
            ];
            // No error has no loss, and most of a picture is usually right.
            if (r | g | b).simd_eq(0).all_true() {
                loss[at..at + 16].fill(0);
                continue;
            }
            let (low, high) = look_up(table, &[quarters(r), quarters(g), quarters(b)])
                .bitcast::<u32x16<S>>()
                .split();
            low.narrow(high).store_slice(&mut loss[at..at + 16]);
        }
        Self {
            layout,
            beneath,
            above,
            through,
            without,
            error,
            loss,
        }
    }
}

impl Cpu {
    /// A context's drawings, which hold `rect`. The backdrop is not much wider than it.
    pub(super) fn backdrop(
        &self,
        context: &Context,
        rect: Rect,
    ) -> (Arc<Surroundings>, Arc<Backdrop>) {
        let mut kept = context.drawn.lock().unwrap_or_else(PoisonError::into_inner);
        let whole = match &*kept {
            Some(Kept { whole, backdrop })
                if backdrop.layout.rect.meet(rect) == rect
                    && backdrop.layout.width <= rect.grown(2 * SLACK).width() =>
            {
                return (whole.clone(), backdrop.clone());
            }
            Some(Kept { whole, .. }) if whole.rect.meet(rect) == rect => whole.clone(),
            _ => Arc::new(self.surroundings(context, rect.grown(SLACK))),
        };
        let near = rect.grown(SLACK).meet(whole.rect);
        let backdrop = Arc::new(dispatch!(self.level, simd => Backdrop::new(simd, &whole, near)));
        *kept = Some(Kept {
            whole: whole.clone(),
            backdrop: backdrop.clone(),
        });
        (whole, backdrop)
    }

    fn surroundings(&self, context: &Context, rect: Rect) -> Surroundings {
        let reference = &context.reference;
        let plain = Planes {
            stamps: true,
            ..Planes::default()
        };
        let beneath = Vec::from_iter(within(&context.beneath, rect));
        let above = Vec::from_iter(within(&context.above, rect));
        let beneath = self.drawn(&beneath, rect, reference.background(), plain, |canvas| {
            canvas.rows(&canvas.color)
        });
        let (mut above, mut through) = self.drawn(
            &above,
            rect,
            [0; 4],
            Planes {
                through: true,
                ..plain
            },
            |canvas| (canvas.rows(&canvas.color), canvas.rows(&canvas.through)),
        );
        let mut wanted = reference.pixels(rect);
        if reference.rect().meet(rect) != rect {
            for (at, _) in rect
                .pixels()
                .enumerate()
                .filter(|&(_, (x, y))| !reference.rect().contains(x, y))
            {
                (above[at], through[at], wanted[at]) = Default::default();
            }
        }
        Surroundings {
            rect,
            beneath,
            above,
            through,
            wanted,
        }
    }
}
