//! What a picture says of one part: how the loss grows as the part leaves its place. It is a quadratic in the matrices
//! that carry the part, which its pixels follow linearly, so it holds however those matrices come about.

use glam::{DAffine2, DMat3, DVec2, DVec3};
use rigfarm_check::solving::{CellSums, Normal, shares};
use rigfarm_render::{Cells, Sprite};
use rigfarm_shot::{Draw, Pose, Shape};

use super::figure::Level;
use super::ink::outer;
use super::poser::{Poser, Rows, Slopes, apply};

/// A bone that has less of a vertex than this is not taken to reach it.
const SLIGHT_WEIGHT: f64 = 0.2;

#[derive(Clone, Debug)]
pub struct Clue {
    pub part: usize,
    pub mesh: usize,
    anchors: Vec<Anchor>,
    /// For each pair of anchors, by rows: the curvature along x and x, x and y, and y and y.
    curvature: Vec<[DMat3; 3]>,
    /// A factor on all of it.
    pub trust: f64,
}

/// One matrix that carries a part: a bone's, or for a region that and its placement.
#[derive(Clone, Debug)]
struct Anchor {
    bone: usize,
    /// The matrix when the clue was taken.
    at: Rows,
    slope: Rows,
    /// The box about what it carries, in its own space.
    low: DVec2,
    high: DVec2,
}

/// A vertex as a sum over anchors, each with a point of its space times its weight.
type Ties = Vec<(usize, DVec3)>;

impl Clue {
    /// A clue that holds a draw's vertices where they are, at this cost for a move of 1 px.
    pub fn pin(poser: &Poser<'_>, pose: &Pose, draw: &Draw, weight: f64) -> Self {
        Self::pin_with_ties(poser, pose, draw, weight).0
    }

    fn pin_with_ties(
        poser: &Poser<'_>,
        pose: &Pose,
        draw: &Draw,
        weight: f64,
    ) -> (Self, Vec<Ties>) {
        let mesh = &poser.figure.scene().meshes[draw.mesh];
        let is_region = poser.figure.unknowns.subject_of(draw.mesh).is_some();
        let shape = if is_region { Shape::Rest } else { draw.shape };
        let mut anchors: Vec<Anchor> = Vec::new();
        let mut vertices = vec![Ties::new(); mesh.vertex_count()];
        for (vertex, ties) in vertices.iter_mut().enumerate() {
            for at in mesh.influence_range(vertex) {
                let bone = mesh.influences[at].bone as usize;
                let share = f64::from(mesh.influences[at].weight);
                let point = DVec2::from_slice(&pose.shaped_position(mesh, shape, at));
                let anchor = anchors
                    .iter()
                    .position(|anchor| anchor.bone == bone)
                    .unwrap_or_else(|| {
                        let at = matrix(poser, pose, draw, bone);
                        anchors.push(Anchor {
                            bone,
                            at,
                            slope: Rows::default(),
                            low: DVec2::ZERO,
                            high: DVec2::ZERO,
                        });
                        anchors.len() - 1
                    });
                if share > SLIGHT_WEIGHT {
                    anchors[anchor].low = anchors[anchor].low.min(point);
                    anchors[anchor].high = anchors[anchor].high.max(point);
                }
                ties.push((anchor, point.extend(1.0) * share));
            }
        }
        let count = anchors.len();
        let mut curvature = vec![[DMat3::ZERO; 3]; count * count];
        for ties in &vertices {
            for &(row, first) in ties {
                for &(column, second) in ties {
                    let moment = outer(first, second) * (weight / vertices.len() as f64);
                    curvature[row * count + column][0] += moment;
                    curvature[row * count + column][2] += moment;
                }
            }
        }
        (
            Self {
                part: draw.part,
                mesh: draw.mesh,
                anchors,
                curvature,
                trust: 1.0,
            },
            vertices,
        )
    }

    /// How the sums of a sprite's step must be grouped for [`Self::measured`].
    pub fn cells(sprite: &Sprite) -> Cells {
        if sprite.bones().len() > 1 {
            Cells::Triangles
        } else {
            Cells::One
        }
    }

    /// The clue in a sprite's sums, on top of a pin of this `weight`. The sums come by cell, with the pixel that they
    /// count from and the level that they were taken at.
    pub fn of_cells(
        poser: &Poser<'_>,
        pose: &Pose,
        draw: &Draw,
        measured: (&Sprite, Vec<Option<CellSums>>, [i32; 2], Level),
        weight: f64,
    ) -> Self {
        let (sprite, cells, origin, level) = measured;
        let (mut clue, vertices) = Self::pin_with_ties(poser, pose, draw, weight);
        let shrink = level.shrink();
        if Self::cells(sprite) == Cells::One {
            let corner = (DVec2::from(origin.map(f64::from)) + 0.5) * shrink;
            let to_pixels =
                DMat3::from_cols(corner.extend(1.0), DVec3::X * shrink, DVec3::Y * shrink);
            let [x, y] = clue
                .anchors
                .first()
                .map(|anchor| anchor.at)
                .unwrap_or_default();
            let basis = DMat3::from_cols(x, y, DVec3::Z).transpose().inverse() * to_pixels / shrink;
            if let Some(Some(cell)) = cells.first().filter(|_| basis.is_finite()) {
                clue.add_cell(cell, &[(0, basis)]);
            }
            return clue;
        }
        let points = poser.points(pose, draw);
        let mut bases: Vec<(usize, DMat3)> = Vec::new();
        for (triangle, cell) in sprite.triangles().iter().zip(&cells) {
            let Some(cell) = cell else { continue };
            let corners = triangle.map(|corner| corner as usize);
            let shares = shares(corners.map(|corner| points[corner] / shrink), origin);
            bases.clear();
            for (corner, share) in corners.into_iter().zip(shares) {
                for &(anchor, point) in &vertices[corner] {
                    let basis = outer(point, share) / shrink;
                    match bases.iter_mut().find(|known| known.0 == anchor) {
                        Some(known) => known.1 += basis,
                        None => bases.push((anchor, basis)),
                    }
                }
            }
            clue.add_cell(cell, &bases);
        }
        clue
    }

    /// A basis takes a pixel's 1, x and y to the point of an anchor's space that it shows.
    fn add_cell(&mut self, sums: &CellSums, bases: &[(usize, DMat3)]) {
        let count = self.anchors.len();
        for &(row, basis) in bases {
            let halves = sums.curvature.map(|moments| basis * moments);
            for axis in 0..2 {
                self.anchors[row].slope[axis] += basis * sums.slope[axis];
            }
            for &(column, other) in bases {
                for (sum, half) in self.curvature[row * count + column].iter_mut().zip(halves) {
                    *sum += half * other.transpose();
                }
            }
        }
    }

    pub fn trusted(self, trust: f64) -> Self {
        Self { trust, ..self }
    }

    /// The same clue for a place that is moved by a map of the pixels.
    pub fn moved(mut self, map: DAffine2) -> Self {
        let [x, y] = [0, 1].map(|axis| DMat3::from(map).row(axis));
        for anchor in &mut self.anchors {
            let [across, down] = anchor.at;
            anchor.at = [x, y].map(|row| across * row.x + down * row.y + DVec3::Z * row.z);
        }
        self
    }

    /// The pixels of two opposite corners of the part, and of a third.
    pub fn corners(&self) -> [DVec2; 3] {
        self.anchors
            .first()
            .map_or([DVec2::ZERO; 3], |&Anchor { at, low, high, .. }| {
                [low, high, low.with_x(high.x)].map(|corner| apply(&at, corner.extend(1.0)))
            })
    }

    /// The curvature times a change of each anchor.
    fn times(&self, row: usize, change: impl Fn(usize) -> Rows) -> Rows {
        let count = self.anchors.len();
        let mut product = Rows::default();
        for (column, [xx, xy, yy]) in self.curvature[row * count..][..count].iter().enumerate() {
            if xx.z_axis.z == 0.0 {
                continue;
            }
            let [x, y] = change(column);
            if [x, y] != Rows::default() {
                product[0] += *xx * x + *xy * y;
                product[1] += *xy * x + *yy * y;
            }
        }
        product
    }

    fn draw_in<'p>(&self, pose: &'p Pose) -> Option<&'p Draw> {
        pose.draws.iter().find(|draw| draw.mesh == self.mesh)
    }

    /// How far each anchor is from where it was.
    fn misses(&self, poser: &Poser<'_>, pose: &Pose, draw: &Draw) -> Vec<Rows> {
        let miss = |anchor: &Anchor| {
            let now = matrix(poser, pose, draw, anchor.bone);
            [now[0] - anchor.at[0], now[1] - anchor.at[1]]
        };
        self.anchors.iter().map(miss).collect()
    }

    /// How much higher the loss is in a pose than when the clue was taken.
    pub fn cost(&self, poser: &Poser<'_>, pose: &Pose) -> f64 {
        let Some(draw) = self.draw_in(pose) else {
            return 0.0;
        };
        let misses = self.misses(poser, pose, draw);
        let of_anchor = |(at, anchor): (usize, &Anchor)| {
            dot(&misses[at], &self.times(at, |other| misses[other]))
                + 2.0 * dot(&misses[at], &anchor.slope)
        };
        self.trust * self.anchors.iter().enumerate().map(of_anchor).sum::<f64>()
    }
}

fn dot(a: &Rows, b: &Rows) -> f64 {
    a[0].dot(b[0]) + a[1].dot(b[1])
}

fn matrix(poser: &Poser<'_>, pose: &Pose, draw: &Draw, bone: usize) -> Rows {
    let placement = placement(poser, pose, draw).transpose();
    poser.rows(&pose.bones[bone]).map(|row| placement * row)
}

fn placement(poser: &Poser<'_>, pose: &Pose, draw: &Draw) -> DMat3 {
    let subject = poser.figure.unknowns.subject_of(draw.mesh);
    subject.map_or(DMat3::IDENTITY, |_| poser.placement(pose, draw))
}

/// The loss of a step of some unknowns, by some clues.
pub struct System {
    pub normal: Normal,
    /// For each unknown, the farthest that a unit of it moves a part, in px.
    pub reach: Vec<f64>,
}

impl System {
    /// `free` descends, so that children come before their parents.
    pub fn new(
        poser: &Poser<'_>,
        pose: &Pose,
        slopes: &Slopes,
        clues: &[Clue],
        free: &[usize],
    ) -> Self {
        let mut places = vec![None; poser.figure.unknowns.count()];
        free.iter()
            .enumerate()
            .for_each(|(place, &unknown)| places[unknown] = Some(place));
        let mut system = Self {
            normal: Normal::new(free.len()),
            reach: vec![0.0; free.len()],
        };
        for clue in clues {
            if let Some(draw) = clue.draw_in(pose) {
                let columns = columns(poser, pose, slopes, clue, draw, &places);
                system.add(clue, &clue.misses(poser, pose, draw), &columns);
            }
        }
        system
    }

    fn add(&mut self, clue: &Clue, misses: &[Rows], columns: &[(usize, Vec<Rows>)]) {
        let mut pulls = Vec::with_capacity(columns.len());
        for (at, anchor) in clue.anchors.iter().enumerate() {
            let pull = clue.times(at, |other| misses[other]);
            let pull = [0, 1].map(|axis| (pull[axis] + anchor.slope[axis]) * clue.trust);
            pulls.clear();
            pulls.extend(columns.iter().map(|(_, moves)| {
                clue.times(at, |other| moves[other])
                    .map(|row| row * clue.trust)
            }));
            let Anchor { low, high, .. } = *anchor;
            let corners = [low, high, low.with_x(high.x), high.with_x(low.x)];
            for (first, (row, moves)) in columns.iter().enumerate() {
                let own = &moves[at];
                if *own == Rows::default() {
                    continue;
                }
                self.normal.gradient[*row] += dot(own, &pull);
                for ((column, _), pull) in columns.iter().zip(&pulls).skip(first) {
                    self.normal.add(*row, *column, dot(own, pull));
                }
                let squares = corners.map(|corner| apply(own, corner.extend(1.0)).length_squared());
                self.reach[*row] =
                    self.reach[*row].max(squares.into_iter().fold(0.0, f64::max).sqrt());
            }
        }
    }
}

/// For each free unknown that moves a clue's part, by its place: how it changes each anchor.
fn columns(
    poser: &Poser<'_>,
    pose: &Pose,
    slopes: &Slopes,
    clue: &Clue,
    draw: &Draw,
    places: &[Option<usize>],
) -> Vec<(usize, Vec<Rows>)> {
    let placement = placement(poser, pose, draw).transpose();
    let mut moves = Vec::new();
    for (at, anchor) in clue.anchors.iter().enumerate() {
        let rows = poser.rows(&pose.bones[anchor.bone]);
        let by_bones = slopes.bones[anchor.bone]
            .iter()
            .map(|(unknown, slope)| (*unknown, slope.map(|row| placement * row)));
        let in_bone = slopes.regions[clue.part]
            .iter()
            .map(|(unknown, slope)| (*unknown, rows.map(|row| slope.transpose() * row)));
        moves.extend(
            by_bones
                .chain(in_bone)
                .filter_map(|(unknown, slope)| Some((places[unknown]?, at, slope))),
        );
    }
    moves.sort_by_key(|one| one.0);
    let column = |own: &[(usize, usize, Rows)]| {
        let mut by_anchor = vec![Rows::default(); clue.anchors.len()];
        own.iter().for_each(|&(_, at, slope)| by_anchor[at] = slope);
        (own[0].0, by_anchor)
    };
    moves.chunk_by(|a, b| a.0 == b.0).map(column).collect()
}
