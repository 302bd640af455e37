//! The sums of a probe, from the blurred contrast of each pixel.

use std::array::from_fn;

use super::contrast::{Color, Contrast, contrast, minus, predict, wanted};
use super::fine::{self, multiply};
use super::sweep::sweep;
use crate::job::{
    CELL_SUMS, Cells, Context, LOSS_TABLE, LOSS_UNIT, Probe, ProbeSums, Sprite, Want, loss_index,
};
use crate::rules::layer::{Layer, Tags};
use crate::rules::probe::{Surroundings, blur, occluded_subject, within};
use crate::{Rect, Rgba};

impl Surroundings {
    /// `draw` draws sprites in `rect` on a background.
    fn new(
        context: &Context,
        rect: Rect,
        draw: impl Fn(&mut dyn Iterator<Item = &Sprite>, Rgba) -> Layer,
    ) -> Self {
        let beneath = draw(
            &mut within(&context.beneath, rect),
            context.reference.background(),
        )
        .color;
        let Layer {
            color: mut above,
            mut through,
            ..
        } = draw(&mut within(&context.above, rect), [0; 4]);
        let frame = context.reference.rect();
        let mut wanted = Vec::with_capacity(rect.area());
        for y in rect.rows() {
            for x in rect.columns() {
                if frame.contains(x, y) {
                    wanted.push(context.reference.pixel(x, y));
                } else {
                    above[wanted.len()] = [0; 4];
                    through[wanted.len()] = [0; 4];
                    wanted.push([0; 4]);
                }
            }
        }
        Self {
            rect,
            beneath,
            above,
            through,
            wanted,
        }
    }
}

pub(crate) fn probe(probe: &Probe) -> ProbeSums {
    let mut sums = probe.empty_result();
    let area = probe.area();
    let canvas = area.grown(probe.margin());
    let draw = |sprites: &mut dyn Iterator<Item = &Sprite>, background| {
        fine::draw(sprites, canvas, background, Tags::Triangles)
    };
    let around = Surroundings::new(&probe.context, canvas, draw);
    let subject = draw(&mut occluded_subject(probe, area), [0; 4]);
    let inner = canvas.grown(-1);
    let contrasts: Vec<Contrast> = inner
        .pixels()
        .map(|(x, y)| contrast(&around, &subject, x, y))
        .collect();
    let blurred = |x, y, pick: fn(&Contrast) -> Color| {
        blur(|dx, dy| pick(&contrasts[inner.index(x + dx, y + dy)]))
    };
    if let Want::Sweep(offsets) = probe.want {
        sums.sweep = sweep(&offsets, area, &around, &subject, |x, y| {
            quarters(blurred(x, y, |one| one.error))
        });
        return sums;
    }
    for (x, y) in area.pixels() {
        let error = blurred(x, y, |one| one.error);
        let supplied = blurred(x, y, |one| one.supplied);
        let residual = quarters(minus(error, supplied));
        let (residual_loss, weight) = loss(residual);
        let at = canvas.index(x, y);
        let alpha = 255 - subject.through[at][3];
        let visible = i32::from(multiply(alpha, around.through[at][3]));
        sums.gain += i64::from(loss(quarters(error)).0 - residual_loss);
        if probe.want == Want::Gain {
            continue;
        }
        sums.own += i64::from(loss(quarters(supplied)).0);
        sums.visible += i64::from(visible);
        sums.misfit += i64::from(visible * residual_loss);
        sums.bad += if i64::from(residual_loss) > LOSS_UNIT {
            i64::from(visible)
        } else {
            0
        };
        let (cells, quantities) = match probe.want {
            Want::Step(cells) => {
                // The difference spans two pixels, so quarter levels a pixel are an eighth of the blurred sum.
                let slope = |pick| blurred(x, y, pick).map(|value| (value + 4) >> 3);
                let gx = slope(|one| one.gradient[0]);
                let gy = slope(|one| one.gradient[1]);
                let products = [
                    dot(gx, gx),
                    dot(gx, gy),
                    dot(gy, gy),
                    dot(gx, residual),
                    dot(gy, residual),
                ];
                (cells, products.map(|product| (weight * product + 128) >> 8))
            }
            Want::Coverage(cells) => {
                if alpha > 0 {
                    sums.ink = sums.ink.join(Rect::pixel(x, y));
                }
                let factors = [1, x - sums.origin[0], y - sums.origin[1]];
                for (sum, factor) in sums.alpha.iter_mut().zip(factors) {
                    *sum += i64::from(alpha) * i64::from(factor);
                }
                (cells, [visible, 0, 0, 0, 0])
            }
            Want::Color => {
                add_color(&mut sums, &around, &subject, x, y);
                continue;
            }
            Want::Gain | Want::Totals | Want::Sweep(_) => continue,
        };
        if let Some(cell) = cell_at(cells, &subject, x, y) {
            add_moments(
                &mut sums.cells[cell],
                quantities,
                x - sums.origin[0],
                y - sums.origin[1],
            );
        }
    }
    sums
}

/// A blurred sum in quarter levels.
#[inline(always)]
pub(crate) fn quarters(sum: Color) -> Color {
    sum.map(|value| (value + 2) >> 2)
}

#[inline(always)]
pub(crate) fn dot(a: Color, b: Color) -> i32 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

/// The loss and the step weight of a colour in quarter levels.
#[inline(always)]
pub(crate) fn loss(color: Color) -> (i32, i32) {
    let entry = LOSS_TABLE[loss_index(dot(color, color) as u32) as usize] as i32;
    (entry & 0xFFFF, entry >> 16)
}

#[inline]
pub(crate) fn cell_at(cells: Cells, subject: &Layer, x: i32, y: i32) -> Option<usize> {
    let highest = |reach: i32| {
        let square = Rect::pixel(x, y).grown(reach);
        let row = |y| {
            subject.tag[subject.rect.index(square.left, y)..][..square.width()]
                .iter()
                .copied()
        };
        square
            .rows()
            .flat_map(row)
            .max()
            .and_then(|tag| (tag as usize).checked_sub(1))
    };
    if cells == Cells::One {
        Some(0)
    } else {
        (0..=2).find_map(highest)
    }
}

fn add_moments(cell: &mut [i64; CELL_SUMS], quantities: [i32; 5], x: i32, y: i32) {
    let x = i64::from(x);
    let y = i64::from(y);
    let monomials = [1, x, y, x * x, x * y, y * y];
    let terms = quantities
        .iter()
        .zip([6, 6, 6, 3, 3])
        .flat_map(|(&quantity, count)| {
            monomials[..count]
                .iter()
                .map(move |monomial| i64::from(quantity) * monomial)
        });
    cell.iter_mut()
        .zip(terms)
        .for_each(|(sum, term)| *sum = sum.wrapping_add(term));
}

/// Adds one pixel to the colour sums.
#[inline]
fn add_color(sums: &mut ProbeSums, around: &Surroundings, subject: &Layer, x: i32, y: i32) {
    let at = around.rect.index(x, y);
    let from = subject.rect.index(x, y);
    let color = subject.color[from];
    let through = subject.through[from];
    let above = around.through[at];
    if multiply(255 - through[3], above[3]) < 128 {
        return;
    }
    let picture = predict(around, at, color, through);
    let left_over = minus(wanted(around, at), picture);
    let supplied = minus(picture, predict(around, at, [0; 4], [255; 4]));
    let shown: Color = from_fn(|c| i32::from(multiply(color[c], above[c])));
    let pair = |c: usize| [shown[c] * left_over[c], shown[c] * shown[c]];
    let terms = [
        pair(0),
        pair(1),
        pair(2),
        [dot(supplied, left_over), dot(supplied, supplied)],
    ];
    sums.color
        .as_flattened_mut()
        .iter_mut()
        .zip(terms.as_flattened())
        .for_each(|(sum, &term)| *sum += i64::from(term));
}
