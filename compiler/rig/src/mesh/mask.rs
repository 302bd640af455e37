//! Sets of square cells: their islands, holes and outline.

use image::GrayImage;

use super::{Refusal, require};

/// A cell's column and row, or the corner at its top left.
pub(super) type Cell = [i32; 2];

/// Right, down, left, up: each a right turn from the one before.
pub(super) const STEPS: [Cell; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];

#[derive(Clone, PartialEq)]
pub(super) struct Mask {
    pub width: i32,
    pub height: i32,
    cells: Vec<bool>,
}

impl Mask {
    pub fn empty(width: i32, height: i32) -> Self {
        Self {
            width,
            height,
            cells: vec![false; width as usize * height as usize],
        }
    }

    /// The pixels with at least that alpha; there must be one.
    pub fn of_art(alpha: &GrayImage, least: usize) -> Result<Self, Refusal> {
        require((1..=255).contains(&least), "alpha", || {
            format!("found {least}; it must be from 1 to 255")
        })?;
        let cells: Vec<bool> = alpha
            .as_raw()
            .iter()
            .map(|&value| usize::from(value) >= least)
            .collect();
        require(cells.contains(&true), "alpha", || {
            format!("no pixel of the image has an alpha of {least} or more")
        })?;
        Ok(Self {
            width: alpha.width() as i32,
            height: alpha.height() as i32,
            cells,
        })
    }

    pub fn index(&self, [x, y]: Cell) -> Option<usize> {
        let inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        inside.then(|| y as usize * self.width as usize + x as usize)
    }

    pub fn has(&self, cell: Cell) -> bool {
        self.index(cell).is_some_and(|index| self.cells[index])
    }

    /// Whether the cell was lacking, and within bounds.
    pub fn add(&mut self, cell: Cell) -> bool {
        self.index(cell)
            .is_some_and(|index| !std::mem::replace(&mut self.cells[index], true))
    }

    /// Every cell within bounds, by rows.
    pub fn all(&self) -> impl Iterator<Item = Cell> + use<> {
        let width = self.width;
        (0..self.height).flat_map(move |y| (0..width).map(move |x| [x, y]))
    }

    pub fn members(&self) -> impl Iterator<Item = Cell> {
        self.all()
            .zip(&self.cells)
            .filter_map(|(cell, &member)| member.then_some(cell))
    }

    /// Adds what side steps over `open` cells reach from `seeds`, and returns how many cells that was.
    fn flood(&mut self, mut seeds: Vec<Cell>, open: impl Fn(Cell) -> bool) -> usize {
        let mut count = 0;
        while let Some(cell) = seeds.pop() {
            if open(cell) && self.add(cell) {
                count += 1;
                seeds.extend(STEPS.map(|[dx, dy]| [cell[0] + dx, cell[1] + dy]));
            }
        }
        count
    }

    /// The largest set of cells joined by their sides; of equals, the first.
    pub fn largest_island(&self) -> Self {
        let mut seen = Self::empty(self.width, self.height);
        let mut largest = (0, [0, 0]);
        for cell in self.members() {
            let size = if seen.has(cell) {
                0
            } else {
                seen.flood(vec![cell], |cell| self.has(cell))
            };
            if size > largest.0 {
                largest = (size, cell);
            }
        }
        let mut island = Self::empty(self.width, self.height);
        island.flood(vec![largest.1], |cell| self.has(cell));
        island
    }

    /// With the cells that side steps cannot reach from outside.
    pub fn filled(&self) -> Self {
        let rim = self
            .all()
            .filter(|&[x, y]| x == 0 || y == 0 || x == self.width - 1 || y == self.height - 1);
        let mut outside = Self::empty(self.width, self.height);
        outside.flood(rim.collect(), |cell| !self.has(cell));
        outside.cells.iter_mut().for_each(|cell| *cell = !*cell);
        outside
    }

    /// The four cells about a corner. Heading along `STEPS[i]`, number i is ahead on the right.
    fn about(&self, [x, y]: Cell) -> [bool; 4] {
        [[x, y], [x - 1, y], [x - 1, y - 1], [x, y - 1]].map(|cell| self.has(cell))
    }

    /// Whether two cells meet at this corner only.
    pub fn is_pinched(&self, corner: Cell) -> bool {
        let [a, b, c, d] = self.about(corner);
        a == c && b == d && a != b
    }

    /// Every corner on the outer boundary of the first island, clockwise on screen from its first cell's top left.
    pub fn outline(&self) -> Vec<Cell> {
        let Some(start) = self.members().next() else {
            return Vec::new();
        };
        let mut corners = Vec::new();
        let mut at = start;
        let mut heading = 0;
        loop {
            corners.push(at);
            at = [at[0] + STEPS[heading][0], at[1] + STEPS[heading][1]];
            if at == start {
                return corners;
            }
            let about = self.about(at);
            let left = (heading + 3) % 4;
            heading = match (about[heading], about[left]) {
                (false, _) => (heading + 1) % 4,
                (true, true) => left,
                (true, false) => heading,
            };
        }
    }
}
