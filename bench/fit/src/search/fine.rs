//! The last tenths of a pixel. Art that is drawn small changes within a pixel in ways that a probe's slopes, which
//! compare neighbouring pixels, cannot see. So here each part is drawn again, moved by a fraction of a pixel.
//!
//! These pictures are small and many, so the CPU draws them whatever the back end.

use glam::{DMat3, DVec2, DVec3};
use rigfarm_check::solving::{CellSums, shares};
use rigfarm_render::{Cpu, Frame, Rect, Rgba, Sprite};
use rigfarm_shot::Pose;

use super::study::{HIDDEN_WEIGHT, Study};
use crate::model::clue::Clue;
use crate::model::ink::outer;

/// A pixel's loss is `ln(1 + |error|²/LEVELS)`, as a probe's is.
const LEVELS: f64 = 300.0;
/// A pixel that is this far outside every triangle, in shares of one, belongs to none.
const FRINGE: f64 = 0.5;

fn draw(frame: &Frame, area: Rect) -> Option<Vec<Rgba>> {
    let image = Cpu::default().picture(&frame.zoomed(area, 1)?);
    Some(image.pixels().to_vec())
}

fn difference(a: Rgba, b: Rgba) -> DVec3 {
    DVec3::from_array(
        [0, 1, 2].map(|channel| f64::from(i16::from(a[channel]) - i16::from(b[channel]))),
    )
}

/// A pose as it is drawn, against the reference.
pub struct Closeup {
    frame: Frame,
    area: Rect,
    /// For each pixel of `area`: the picture, and that less the reference.
    drawn: Vec<Rgba>,
    errors: Vec<DVec3>,
    emphasis: f64,
}

impl Closeup {
    pub fn new(study: &Study<'_>, pose: &Pose) -> Self {
        let frame = study.frame(pose, study.finest);
        let reference = study.reference(study.finest);
        let area = frame
            .bounds()
            .grown(1)
            .join(reference.bounds())
            .meet(frame.rect());
        let drawn = draw(&frame, area).unwrap_or_else(|| vec![reference.background(); area.area()]);
        let errors = drawn
            .iter()
            .copied()
            .zip(reference.pixels(area))
            .map(|(drawn, wanted)| difference(drawn, wanted));
        Self {
            frame,
            area,
            errors: errors.collect(),
            emphasis: study.emphasis(),
            drawn,
        }
    }

    pub fn loss(&self) -> f64 {
        let squares = self.errors.iter().map(|error| error.length_squared());
        // One logarithm does for many pixels, whose product stays far within range.
        let factors = Vec::from_iter(
            squares
                .filter(|&square| square > 0.0)
                .map(|square| 1.0 + square / LEVELS),
        );
        let logarithms = factors
            .chunks(64)
            .map(|factors| libm::log(factors.iter().product()));
        self.emphasis * logarithms.sum::<f64>()
    }

    /// Each part's clue, from moving it `nudge` px right and down.
    pub fn clues(&self, study: &Study<'_>, pose: &Pose, nudge: f64) -> Vec<Clue> {
        let clue = |(at, sprite): (usize, &Sprite)| {
            let draw = pose.draws.iter().find(|draw| draw.part == sprite.part())?;
            let area = sprite.bounds().grown(1).meet(self.area);
            let points = study.poser.points(pose, draw);
            let cells = self.cells(at, area, &points, nudge).unwrap_or_default();
            Some(Clue::of_cells(
                &study.poser,
                pose,
                draw,
                (sprite, cells, [area.left, area.top], study.finest),
                HIDDEN_WEIGHT,
            ))
        };
        self.frame
            .sprites
            .iter()
            .enumerate()
            .filter_map(clue)
            .collect()
    }

    /// The sums of one sprite, whose vertices lie at `points`, grouped as [`Clue::cells`] says.
    fn cells(
        &self,
        subject: usize,
        area: Rect,
        points: &[DVec2],
        nudge: f64,
    ) -> Option<Vec<Option<CellSums>>> {
        let sprite = &self.frame.sprites[subject];
        let moved = |shift: DVec2| {
            let moved = sprite.moved(|_| [[1.0, 0.0, shift.x], [0.0, 1.0, shift.y]])?;
            let all = self
                .frame
                .sprites
                .iter()
                .enumerate()
                .map(|(at, other)| if at == subject { &moved } else { other });
            draw(
                &self.frame.with_sprites(
                    all.filter(|one| one.bounds().touches(area))
                        .cloned()
                        .collect(),
                ),
                area,
            )
        };
        let right = moved(DVec2::X * nudge)?;
        let down = moved(DVec2::Y * nudge)?;
        let owners = (sprite.bones().len() > 1).then(|| owners(sprite, points, area));
        let mut cells = Vec::from_iter(
            (0..owners.as_ref().map_or(1, |_| sprite.triangles().len())).map(|_| None),
        );
        for (at, (x, y)) in area.pixels().enumerate() {
            let own = self.drawn[self.area.index(x, y)];
            if right[at] == own && down[at] == own {
                continue;
            }
            let Some(cell) = owners.as_ref().map_or(Some(0), |owners| owners[at].1) else {
                continue;
            };
            let [across, along] = [right[at], down[at]].map(|moved| difference(moved, own) / nudge);
            let error = self.errors[self.area.index(x, y)];
            let weight = self.emphasis / (LEVELS + error.length_squared());
            let monomials = DVec3::new(1.0, (x - area.left).into(), (y - area.top).into());
            let moments = outer(monomials, monomials) * weight;
            let sums = cells[cell].get_or_insert(CellSums {
                curvature: [DMat3::ZERO; 3],
                slope: [DVec3::ZERO; 2],
            });
            for (sum, product) in sums.curvature.iter_mut().zip([
                across.dot(across),
                across.dot(along),
                along.dot(along),
            ]) {
                *sum += moments * product;
            }
            for (sum, slope) in sums.slope.iter_mut().zip([across, along]) {
                *sum += monomials * (weight * slope.dot(error));
            }
        }
        Some(cells)
    }
}

/// For each pixel of an area: the last triangle that it lies in, or else the nearest, with its least share of that.
fn owners(sprite: &Sprite, points: &[DVec2], area: Rect) -> Vec<(f64, Option<usize>)> {
    let mut owners = vec![(-FRINGE, None); area.area()];
    for (triangle, corners) in sprite.triangles().iter().enumerate() {
        let corners = corners.map(|corner| points[corner as usize]);
        let shares = shares(corners, [area.left, area.top]);
        let bounds = corners
            .iter()
            .map(|corner| Rect::pixel(corner.x as i32, corner.y as i32))
            .fold(Rect::default(), Rect::join);
        for (x, y) in bounds.grown(1).meet(area).pixels() {
            let monomials = DVec3::new(1.0, (x - area.left).into(), (y - area.top).into());
            let least = shares
                .iter()
                .map(|share| share.dot(monomials))
                .fold(0.0, f64::min);
            let owner = &mut owners[area.index(x, y)];
            if least >= owner.0 {
                *owner = (least, Some(triangle));
            }
        }
    }
    owners
}
