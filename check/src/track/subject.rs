//! One part of one frame, and the unknowns that move it: a similarity for each of its bones.

use std::sync::Arc;

use glam::{DVec2, DVec3};
use rigfarm_render::{Cells, ProbeSums, Rect, Sprite};
use rigfarm_shot::{Scene, Space};

use super::patches::Patches;
use super::tie::{self, Tie};
use crate::normal::{Field, Normal};
use crate::plane_map::{PlaneMap, corners};

/// The cost of a bone's `(scale − 1)²`.
const SCALE_STIFFNESS: f64 = 300.0;
/// The cost of `wᵢ·wⱼ·gap²`, where two bones of a vertex would put it `gap` px apart.
const SKIN_STIFFNESS: f64 = 0.05;
/// A mesh with more bones than this moves as one piece.
const MAX_BONES: usize = 48;
/// A turn is damped as if it moved something at least this far from its centre, in px.
const LEAST_LEVER_PX: f64 = 8.0;
/// Unknowns of each bone: shift in x and y, growth, and turn.
pub(super) const UNKNOWNS: usize = 4;

/// A similarity for each of a subject's bones.
pub(super) type Warp = Vec<PlaneMap>;

#[derive(Debug)]
pub(super) struct Subject {
    pub part: usize,
    pub sprites: Vec<Arc<Sprite>>,
    /// The scene bone behind each similarity.
    pub bones: Vec<usize>,
    /// A rigid subject has one made-up triangle, since any triangle carries its motion exactly.
    pub vertices: Vec<Vec<Tie>>,
    pub triangles: Vec<[u32; 3]>,
    pub cells: Cells,
    /// The candidate's own vertex positions.
    pub rest: Vec<DVec2>,
    /// The middle of each bone's vertices.
    pub centres: Vec<DVec2>,
    /// If a step gathers its sums by these, and not by triangles.
    pub patches: Option<Patches>,
}

pub(super) fn bounds(sprites: &[Arc<Sprite>]) -> Rect {
    sprites
        .iter()
        .map(|sprite| sprite.bounds())
        .fold(Rect::default(), Rect::join)
}

/// For each corner, the coefficients of 1, x and y that give its share of a pixel counted from `origin`.
pub fn shares(corners: [DVec2; 3], origin: [i32; 2]) -> [DVec3; 3] {
    let [a, b, c] = corners.map(|corner| corner - DVec2::from(origin.map(f64::from)) - 0.5);
    let area = (b - a).perp_dot(c - a);
    // A sliver's shares would grow without bound on the pixels just outside it.
    if area.abs()
        < 0.25
            * [a - b, b - c, c - a]
                .map(DVec2::length)
                .into_iter()
                .fold(1e-9, f64::max)
    {
        return [DVec3::X / 3.0; 3];
    }
    [(b, c), (c, a), (a, b)].map(|(p, q)| DVec3::new(p.perp_dot(q), p.y - q.y, q.x - p.x) / area)
}

impl Subject {
    /// Whether each bone of a sprite can have its own unknowns. A solid part is always rigid.
    pub fn can_bend(scene: &Scene, sprite: &Sprite) -> bool {
        scene.space == Space::Flat && (2..=MAX_BONES).contains(&sprite.bones().len())
    }

    /// `may_bend` is false for a mesh whose bones are known to move alike.
    pub fn new(scene: &Scene, sprites: Vec<Arc<Sprite>>, may_bend: bool) -> Self {
        let part = sprites[0].part();
        let (bones, vertices, triangles, cells) = match &sprites[..] {
            [mesh] if may_bend && Self::can_bend(scene, mesh) => {
                let ties = |vertex| {
                    mesh.anchors(vertex).map(|one| Tie {
                        bone: one.bone,
                        weight: one.weight,
                        point: DVec2::new(one.point[0], one.point[1]),
                    })
                };
                let vertices = (0..mesh.vertex_count())
                    .map(|vertex| ties(vertex).collect())
                    .collect();
                (
                    mesh.bones().to_vec(),
                    vertices,
                    mesh.triangles().to_vec(),
                    Cells::Triangles,
                )
            }
            _ => {
                let [low, high] = corners(bounds(&sprites));
                let middle = low.midpoint(high);
                let reach = (high - low).max_element().max(2.0) / 2.0;
                let corner = |x, y| {
                    vec![Tie {
                        bone: 0,
                        weight: 1.0,
                        point: middle + DVec2::new(x, y) * reach,
                    }]
                };
                let only = match sprites[0].bones() {
                    [only] => *only,
                    [first, ..] if !may_bend && scene.space == Space::Flat => *first,
                    _ => scene.parts[part].bone,
                };
                (
                    vec![only],
                    vec![corner(1.0, 0.0), corner(-0.5, 0.9), corner(-0.5, -0.9)],
                    vec![[0, 1, 2]],
                    Cells::One,
                )
            }
        };
        let mut subject = Self {
            part,
            sprites,
            bones,
            vertices,
            triangles,
            cells,
            rest: Vec::new(),
            centres: Vec::new(),
            patches: None,
        };
        subject.rest = subject.positions(&subject.still());
        let mut sums = vec![(DVec2::ZERO, 0.0); subject.bones.len()];
        for tie in subject.vertices.iter().flatten() {
            let weight = tie.weight.abs() + 1e-9;
            sums[tie.bone] = (
                sums[tie.bone].0 + tie.point * weight,
                sums[tie.bone].1 + weight,
            );
        }
        subject.centres = sums.into_iter().map(|(sum, weight)| sum / weight).collect();
        subject
    }

    pub fn uniform(&self, map: PlaneMap) -> Warp {
        vec![map; self.bones.len()]
    }

    pub fn still(&self) -> Warp {
        self.uniform(PlaneMap::IDENTITY)
    }

    /// `None` if the warp throws it out of range.
    pub fn sprites_at(&self, warp: &[PlaneMap]) -> Option<Vec<Arc<Sprite>>> {
        if is_still(warp) {
            return Some(self.sprites.clone());
        }
        let map = |bone: usize| warp[if self.cells == Cells::One { 0 } else { bone }].rows();
        self.sprites
            .iter()
            .map(|sprite| sprite.moved(map).map(Arc::new))
            .collect()
    }

    pub fn positions(&self, warp: &[PlaneMap]) -> Vec<DVec2> {
        let vertices = self.vertices.iter();
        vertices.map(|ties| tie::moved(ties, warp)).collect()
    }

    /// For each triangle.
    pub fn corner_ties(&self) -> impl Iterator<Item = [&[Tie]; 3]> {
        let triangles = self.triangles.iter();
        triangles.map(|corners| corners.map(|at| &self.vertices[at as usize][..]))
    }

    /// The farthest that a vertex lies between two warps.
    pub fn distance(&self, a: &[PlaneMap], b: &[PlaneMap]) -> f64 {
        let apart = |ties: &Vec<Tie>| {
            ties.iter()
                .map(|tie| {
                    (a[tie.bone].apply(tie.point) - b[tie.bone].apply(tie.point)) * tie.weight
                })
                .sum::<DVec2>()
        };
        self.vertices
            .iter()
            .map(|ties| apart(ties).length_squared())
            .fold(0.0, f64::max)
            .sqrt()
    }

    /// Each pair of bones on a vertex: the stiffness between them, the bones, and the vertex.
    fn springs(&self) -> impl Iterator<Item = (f64, [usize; 2], DVec2)> {
        self.vertices
            .iter()
            .zip(&self.rest)
            .flat_map(|(ties, &point)| {
                let later = move |(at, a): (usize, &Tie)| {
                    let (weight, bone) = (a.weight, a.bone);
                    ties[at + 1..].iter().map(move |b| {
                        (
                            SKIN_STIFFNESS * (weight * b.weight).abs(),
                            [bone, b.bone],
                            point,
                        )
                    })
                };
                ties.iter().enumerate().flat_map(later)
            })
    }

    /// What a warp costs for scaling bones and for pulling them apart, in loss units.
    pub fn strain(&self, warp: &[PlaneMap]) -> f64 {
        let scaling: f64 = warp
            .iter()
            .map(|map| map.factor.length() - 1.0)
            .map(|excess| SCALE_STIFFNESS * excess * excess)
            .sum();
        scaling
            + self
                .springs()
                .map(|(weight, [a, b], point)| {
                    weight * warp[a].apply(point).distance_squared(warp[b].apply(point))
                })
                .sum::<f64>()
    }

    /// How a point that a bone has put at `point` moves with that bone's unknowns, times `weight`.
    pub fn slopes(
        &self,
        warp: &[PlaneMap],
        bone: usize,
        point: DVec2,
        weight: f64,
    ) -> [(usize, DVec2); UNKNOWNS] {
        let lever = warp[bone].turn(point - self.centres[bone]);
        let mut unknown = UNKNOWNS * bone;
        [DVec2::X, DVec2::Y, lever, lever.perp()].map(|slope| {
            unknown += 1;
            (unknown - 1, slope * weight)
        })
    }

    /// The normal equations at a warp, from the sums of a step there. The strain is included, times `noise`.
    pub fn normal(&self, warp: &[PlaneMap], sums: &ProbeSums, noise: f64) -> Normal {
        let mut normal = Normal::new(UNKNOWNS * self.bones.len());
        let triangles = match &self.patches {
            Some(patches) => patches.corner_ties(),
            None => self.corner_ties().collect(),
        };
        let mut fields: Vec<(usize, Field)> = Vec::new();
        for (corners, cell) in triangles
            .iter()
            .zip(&sums.cells)
            .filter(|(_, cell)| cell[0] != 0 || cell[12] != 0)
        {
            fields.clear();
            for (&corner, share) in corners.iter().zip(shares(
                corners.map(|ties| tie::moved(ties, warp)),
                sums.origin,
            )) {
                for tie in corner {
                    let slopes = self.slopes(warp, tie.bone, tie.point, tie.weight);
                    let start = fields
                        .iter()
                        .position(|field| field.0 == slopes[0].0)
                        .unwrap_or_else(|| {
                            fields.extend(slopes.map(|(unknown, _)| (unknown, Field::default())));
                            fields.len() - UNKNOWNS
                        });
                    for ((_, Field([u, v])), (_, slope)) in fields[start..].iter_mut().zip(slopes) {
                        (*u, *v) = (*u + share * slope.x, *v + share * slope.y);
                    }
                }
            }
            normal.add_cell(cell, &fields);
        }
        for (bone, map) in warp.iter().enumerate() {
            let scale = map.factor.length();
            normal.add_penalty(
                noise * SCALE_STIFFNESS,
                DVec2::X * (scale - 1.0),
                &[(UNKNOWNS * bone + 2, DVec2::X * scale)],
            );
        }
        for (weight, [a, b], point) in self.springs() {
            let slopes = [
                self.slopes(warp, a, point, 1.0),
                self.slopes(warp, b, point, -1.0),
            ];
            normal.add_penalty(
                noise * weight,
                warp[a].apply(point) - warp[b].apply(point),
                slopes.as_flattened(),
            );
        }
        normal
    }

    /// A warp with some amounts added to each bone's unknowns.
    pub fn stepped(&self, warp: &[PlaneMap], amounts: &[f64]) -> Warp {
        let advance = |((map, &centre), own): ((&PlaneMap, &DVec2), &[f64])| {
            map.then(step_about(map.apply(centre), own))
        };
        let bones = warp.iter().zip(&self.centres);
        bones.zip(amounts.chunks(UNKNOWNS)).map(advance).collect()
    }

    /// For each bone's unknowns, the farthest that a unit moves a vertex, in px.
    pub fn reach(&self) -> Vec<f64> {
        let mut levers = vec![LEAST_LEVER_PX; self.bones.len()];
        for tie in self.vertices.iter().flatten() {
            let lever = tie.point.distance(self.centres[tie.bone]) * tie.weight.abs();
            levers[tie.bone] = lever.max(levers[tie.bone]);
        }
        Vec::from_iter(levers.iter().flat_map(|&lever| [1.0, 1.0, lever, lever]))
    }

    /// The same for so many unknowns that move all bones alike, about the first one's centre.
    pub fn reach_as_one(&self, unknowns: usize) -> Vec<f64> {
        let levers = self.rest.iter().map(|at| at.distance(self.centres[0]));
        let mut reach = vec![levers.fold(LEAST_LEVER_PX, f64::max); unknowns];
        reach[..2].fill(1.0);
        reach
    }
}

/// The amounts are a shift, a growth and a turn, and then perhaps the two parts of a skew.
pub(super) fn step_about(centre: DVec2, amounts: &[f64]) -> PlaneMap {
    let pair = |at: usize| {
        amounts
            .get(at..at + 2)
            .map_or(DVec2::ZERO, DVec2::from_slice)
    };
    PlaneMap::skewing(centre, pair(4)).then(PlaneMap::about(centre, pair(2), pair(0)))
}

pub(super) fn is_still(warp: &[PlaneMap]) -> bool {
    warp.iter().all(|&map| map == PlaneMap::IDENTITY)
}

/// Added to the diagonal, so that an unknown which the pixels say nothing about stays put.
pub(super) fn damping(unknown: usize) -> f64 {
    if unknown % UNKNOWNS < 2 { 0.05 } else { 10.0 }
}
