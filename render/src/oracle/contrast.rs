//! What a subject changes at one pixel, before any blur.

use std::array::from_fn;

use super::fine::multiply;
use crate::Rgba;
use crate::rules::layer::Layer;
use crate::rules::probe::Surroundings;

/// Signed levels of red, green and blue.
pub(crate) type Color = [i32; 3];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Contrast {
    /// The reference minus the picture without the subject.
    pub error: Color,
    /// The picture with the subject minus the picture without it.
    pub supplied: Color,
    /// The picture with the subject taken from the next pixel, minus that with it taken from the one before.
    pub gradient: [Color; 2],
}

/// One channel of a layer over a colour.
#[inline(always)]
pub(crate) fn over(color: u8, through: u8, beneath: u8) -> u8 {
    color.saturating_add(multiply(through, beneath))
}

/// The picture at index `at` of the surroundings, with a subject of this colour and transmission.
#[inline(always)]
pub(crate) fn predict(around: &Surroundings, at: usize, color: Rgba, through: Rgba) -> Color {
    let beneath = around.beneath[at];
    let above = around.above[at];
    let above_through = around.through[at];
    from_fn(|c| {
        i32::from(over(
            above[c],
            above_through[c],
            over(color[c], through[c], beneath[c]),
        ))
    })
}

#[inline(always)]
pub(crate) fn minus(a: Color, b: Color) -> Color {
    [a[0] - b[0], a[1] - b[1], a[2] - b[2]]
}

#[inline(always)]
pub(crate) fn wanted(around: &Surroundings, at: usize) -> Color {
    from_fn(|c| i32::from(around.wanted[at][c]))
}

/// The four neighbours of (x, y) must be in the subject's layer.
pub(crate) fn contrast(around: &Surroundings, subject: &Layer, x: i32, y: i32) -> Contrast {
    let at = around.rect.index(x, y);
    let with = |dx: i32, dy: i32| {
        let from = subject.rect.index(x + dx, y + dy);
        predict(around, at, subject.color[from], subject.through[from])
    };
    let without = predict(around, at, [0; 4], [255; 4]);
    Contrast {
        error: minus(wanted(around, at), without),
        supplied: minus(with(0, 0), without),
        gradient: [
            minus(with(1, 0), with(-1, 0)),
            minus(with(0, 1), with(0, -1)),
        ],
    }
}
