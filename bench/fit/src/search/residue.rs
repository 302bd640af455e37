//! Where a frame still differs from its reference.

use rigfarm_render::{ErrorMap, Frame, Rect};

use super::study::Study;

/// A pixel is wrong if its three channels are this far out in all.
const WRONG_DELTA: u32 = 45;
/// The side of a cell, in px.
const CELL: i32 = 4;
/// A cell is hot with this many wrong pixels. Another renderer's edges give lines of them, which fill fewer.
const HOT_PIXELS: u8 = 5;

#[derive(Default)]
pub struct Residue {
    pub mae: f64,
    /// The part that shows at most of the wrong pixels, if one does: what is missing lies over it.
    pub backdrop: Option<usize>,
    /// The hot cells, in px.
    hot: Vec<Rect>,
}

fn is_wrong(entry: u32) -> bool {
    ErrorMap::delta(entry) > WRONG_DELTA
}

fn backdrop(map: &[u32], parts: usize) -> Option<usize> {
    let mut counts = vec![0; parts];
    let mut total = 0;
    for &entry in map.iter().filter(|&&entry| is_wrong(entry)) {
        total += 1;
        ErrorMap::owner(entry).inspect(|&part| counts[part] += 1);
    }
    counts.iter().position(|&count| 2 * count > total)
}

impl Residue {
    pub fn new(study: &Study<'_>, frame: &Frame) -> Self {
        let map = ErrorMap::new(frame, study.reference(study.finest));
        let area = map.area;
        let across = area.width().div_ceil(CELL as usize);
        let mut counts = vec![0; across * area.height().div_ceil(CELL as usize)];
        for (row, entries) in map.entries.chunks(area.width().max(1)).enumerate() {
            let cells = &mut counts[row / CELL as usize * across..];
            for (count, entries) in cells.iter_mut().zip(entries.chunks(CELL as usize)) {
                *count += entries.iter().filter(|&&entry| is_wrong(entry)).count() as u8;
            }
        }
        let cell = |at: usize| {
            let left = area.left + CELL * (at % across) as i32;
            let top = area.top + CELL * (at / across) as i32;
            Rect {
                left,
                top,
                right: left + CELL,
                bottom: top + CELL,
            }
        };
        let hot = (0..counts.len()).filter(|&at| counts[at] >= HOT_PIXELS);
        Self {
            mae: map.score.mae(),
            backdrop: backdrop(&map.entries, study.figure().scene().parts.len()),
            hot: hot.map(cell).collect(),
        }
    }

    /// The box about what is wrong within an area; empty if nothing is.
    pub fn within(&self, area: Rect) -> Rect {
        let cells = self.hot.iter().copied().filter(|cell| cell.touches(area));
        cells.fold(Rect::default(), Rect::join)
    }

    /// The area of the hot cells that touch another, in px².
    pub fn area_within(&self, area: Rect) -> f64 {
        self.hot.iter().filter(|cell| cell.touches(area)).count() as f64 * f64::from(CELL * CELL)
    }

    /// What is wrong here and near something that is wrong in another.
    pub fn shared_with(&self, other: &Self) -> Self {
        let is_shared = |cell: &Rect| other.hot.iter().any(|hot| hot.touches(cell.grown(CELL)));
        Self {
            hot: self.hot.iter().copied().filter(is_shared).collect(),
            ..*self
        }
    }

    /// Counts an area as wrong, if nothing in it is yet.
    pub fn include(&mut self, area: Rect) {
        if self.within(area).is_empty() {
            self.hot.push(area);
        }
    }

    pub fn is_clean(&self) -> bool {
        self.hot.is_empty()
    }
}
