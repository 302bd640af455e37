//! Labels and lines on pictures that people look at.

use std::convert::Infallible;

use embedded_graphics::mono_font::{MonoFont, MonoTextStyle, iso_8859_1};
use embedded_graphics::pixelcolor::BinaryColor;
use embedded_graphics::prelude::*;
use embedded_graphics::primitives::{Line, PrimitiveStyle};
use embedded_graphics::text::{Baseline, Text};

use crate::{Image, Rgba};

/// A bitmap font for Latin-1. Other characters show as `?`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Font {
    /// 5×7 glyphs, 6 px apart: the labels of a contact sheet.
    Small,
    /// 7×13 glyphs.
    Large,
}

impl Font {
    fn face(self) -> MonoFont<'static> {
        match self {
            Self::Small => MonoFont {
                character_spacing: 1,
                ..iso_8859_1::FONT_5X7
            },
            Self::Large => iso_8859_1::FONT_7X13,
        }
    }

    /// The width and height of one character's cell.
    pub fn cell(self) -> [i32; 2] {
        let face = self.face();
        [
            face.character_size.width + face.character_spacing,
            face.character_size.height,
        ]
        .map(|side| side as i32)
    }

    /// Breaks text into lines of at most `width` px: between words, and within one that is too long by itself.
    pub fn wrap(self, text: &str, width: i32) -> Vec<String> {
        let columns = (width / self.cell()[0]).max(1) as usize;
        let mut lines: Vec<String> = Vec::new();
        for word in text.split_whitespace() {
            let letters: Vec<char> = word.chars().collect();
            match lines
                .last_mut()
                .filter(|line| line.chars().count() + letters.len() < columns)
            {
                Some(line) => line.extend([' '].iter().chain(&letters)),
                None => lines.extend(letters.chunks(columns).map(String::from_iter)),
            }
        }
        lines
    }
}

/// Draws on a picture in one colour. What falls outside is dropped.
#[derive(Debug)]
pub struct Pen<'a> {
    ink: Ink<'a>,
}

#[derive(Debug)]
struct Ink<'a>(&'a mut Image, Rgba);

impl<'a> Pen<'a> {
    /// Takes up a pen.
    pub fn new(image: &'a mut Image, color: Rgba) -> Self {
        Self {
            ink: Ink(image, color),
        }
    }

    /// Writes text with its top-left corner at (x, y).
    pub fn text(&mut self, text: &str, [x, y]: [i32; 2], font: Font) {
        let face = font.face();
        let style = MonoTextStyle::new(&face, BinaryColor::On);
        let Ok(_) =
            Text::with_baseline(text, Point::new(x, y), style, Baseline::Top).draw(&mut self.ink);
    }

    /// Draws a line. Ends more than 16,000 px from the corner are brought in to that.
    pub fn line(&mut self, from: [i32; 2], to: [i32; 2], width: u32) {
        let point = |end: [i32; 2]| Point::from(end.map(|value| value.clamp(-16_000, 16_000)));
        let style = PrimitiveStyle::with_stroke(BinaryColor::On, width);
        let Ok(()) = Line::new(point(from), point(to))
            .into_styled(style)
            .draw(&mut self.ink);
    }
}

impl OriginDimensions for Ink<'_> {
    fn size(&self) -> Size {
        Size::new(self.0.width(), self.0.height())
    }
}

impl DrawTarget for Ink<'_> {
    type Color = BinaryColor;
    type Error = Infallible;

    fn draw_iter<I: IntoIterator<Item = Pixel<BinaryColor>>>(
        &mut self,
        pixels: I,
    ) -> Result<(), Infallible> {
        pixels
            .into_iter()
            .for_each(|Pixel(at, _)| self.0.set(at.x, at.y, self.1));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_wraps_between_words_and_splits_only_a_word_too_long_for_a_line() {
        let lines = Font::Large.wrap("an été\nis  unforgettable to me", 7 * 6 + 3);
        assert_eq!(lines, ["an été", "is", "unforg", "ettabl", "e to", "me"]);
    }
}
