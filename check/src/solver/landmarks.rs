//! Points of meshes whose places in the reference are known. Fitting to them needs no drawing, and reaches any distance.

use glam::{DVec2, DVec3};
use rigfarm_shot::{Blend, Draw, Pose, Scene};

use super::amounts::{self, Objective};
use super::moment::Moment;
use super::slopes::{Change, NUDGE, Projection, nudged_poses, vertices};
use super::standing::Standing;
use super::term::{Term, edits_in, unknowns};
use crate::descent::{Evaluation, Pace};
use crate::normal::Normal;
use crate::session::spread;
use crate::track::Tracked;

/// A drift this uncertain, in px, counts half.
const HALF_WEIGHT_UNCERTAINTY: f64 = 0.08;
/// Landmarks of one moment, about, at most: each takes 256 bytes for every unknown tried. The largest parts are kept.
const MOST_MARKS: usize = 1536;
/// A miss counts by its square up to this many px, and by its length beyond: the tracker is sometimes wrong.
const NEAR_PX: f64 = 1.0;
/// A part is seen if it is uppermost in this many pixels, or blends with what is. It then gets this many points at most.
const SEEN_PX: usize = 3;
const MOST_POINTS: usize = 7;

#[derive(Clone)]
pub(super) struct Landmark {
    pub part: usize,
    pub mesh: usize,
    /// Three vertices, each with its share of the point.
    corners: [(usize, f64); 3],
    /// In px of the first view.
    pub target: DVec2,
    pub weight: f64,
}

/// The landmarks of one moment.
pub(super) struct Survey<'a> {
    pub moment: &'a Moment<'a>,
    pub marks: Vec<Landmark>,
}

impl<'a> Survey<'a> {
    pub fn new(moment: &'a Moment<'a>) -> Self {
        Self {
            moment,
            marks: Vec::new(),
        }
    }

    /// Of where the tracker finds the parts.
    pub fn of_tracked(standing: &Standing<'a>, parts: &[Tracked]) -> Self {
        let mut parts = Vec::from_iter(parts);
        if parts.iter().map(|part| part.marks.len()).sum::<usize>() > MOST_MARKS {
            parts.sort_by(|a, b| b.visible.total_cmp(&a.visible));
        }
        let mut survey = Self::new(standing.moment);
        for part in parts {
            let Some(motion) = part.motion.ok().filter(|_| survey.marks.len() < MOST_MARKS) else {
                continue;
            };
            let doubt = motion.uncertainty / HALF_WEIGHT_UNCERTAINTY;
            // The square root keeps one large part from outvoting all the small ones.
            let weight = part.visible.sqrt() / (1.0 + doubt * doubt);
            let marks = part.marks.iter();
            let spots =
                marks.map(|mark| (mark.point, mark.point + mark.shift, weight * mark.share));
            survey.add(&standing.pose, part.part, spots);
        }
        survey
    }

    /// Some points of each part, where it is seen, to be kept where they are.
    pub fn of_seen(standing: &Standing<'a>) -> Self {
        let mut survey = Self::new(standing.moment);
        let projection = survey.projection();
        let heat = &standing.sights[0].heat;
        let mut seen = heat.pixels_by_owner(standing.scene().parts.len());
        let draws = &standing.pose.draws;
        let is_blended = draws.iter().any(|draw| draw.blend != Blend::Normal);
        for draw in draws {
            let mut points = std::mem::take(&mut seen[draw.part]);
            if points.len() < SEEN_PX {
                // What lies under a glow is not uppermost anywhere.
                let corners = vertices(standing.scene(), &standing.pose, draw).into_iter();
                points = Vec::from_iter(
                    corners
                        .filter(|_| is_blended)
                        .map(|world| projection.point(world)),
                );
            }
            let some = spread(points.len(), MOST_POINTS)
                .into_iter()
                .map(|at| points[at]);
            survey.add(
                &standing.pose,
                draw.part,
                some.map(|point| (point, point, 1.0)),
            );
        }
        survey
    }

    /// Adds points of a part: where each is in `pose`, where it should be, and its weight.
    pub fn add(
        &mut self,
        pose: &Pose,
        part: usize,
        spots: impl Iterator<Item = (DVec2, DVec2, f64)>,
    ) {
        let Some(draw) = pose.draws.iter().find(|draw| draw.part == part) else {
            return;
        };
        let projection = self.projection();
        let scene = self.scene();
        let points = Vec::from_iter(
            vertices(scene, pose, draw)
                .into_iter()
                .map(|world| projection.point(world)),
        );
        for (point, target, weight) in spots {
            let triangles = scene.meshes[draw.mesh].triangles.iter();
            let holders = triangles.filter_map(|corners| {
                let corners = corners.map(|corner| corner as usize);
                Some((
                    corners,
                    corner_shares(corners.map(|corner| points[corner]), point)?,
                ))
            });
            if let Some((corners, shares)) =
                holders.max_by(|a, b| a.1.min_element().total_cmp(&b.1.min_element()))
            {
                let corners = std::array::from_fn(|at| (corners[at], shares[at]));
                self.marks.push(Landmark {
                    part,
                    mesh: draw.mesh,
                    corners,
                    target,
                    weight,
                });
            }
        }
    }

    pub fn scene(&self) -> &'a Scene {
        self.moment.renderer.shot.scene()
    }

    fn projection(&self) -> Projection {
        Projection::new(&self.moment.views[0].camera.projection())
    }

    /// For each landmark, its place in a pose less its target; none if the pose does not show it.
    pub fn misses(&self, pose: &Pose) -> Vec<DVec2> {
        let mut misses = vec![DVec2::ZERO; self.marks.len()];
        self.find_misses(pose, |_| true, &mut misses);
        misses
    }

    /// Replaces the misses on the draws that are `wanted`.
    fn find_misses(&self, pose: &Pose, wanted: impl Fn(&Draw) -> bool, mut misses: &mut [DVec2]) {
        let projection = self.projection();
        let scene = self.scene();
        for own in self.marks.chunk_by(|a, b| a.mesh == b.mesh) {
            let misses = misses.split_off_mut(..own.len()).unwrap_or_default();
            let draw = pose.draws.iter().find(|draw| draw.mesh == own[0].mesh);
            if draw.is_some_and(|draw| !wanted(draw)) {
                continue;
            }
            let miss = |mark: &Landmark| {
                let shape = draw?.shape;
                let share = |&(vertex, share): &(usize, f64)| {
                    DVec3::from(pose.world_vertex(&scene.meshes[mark.mesh], shape, vertex)) * share
                };
                Some(projection.point(mark.corners.iter().map(share).sum()) - mark.target)
                    .filter(|miss| miss.is_finite())
            };
            for (mark, found) in own.iter().zip(misses) {
                *found = miss(mark).unwrap_or_default();
            }
        }
    }

    /// The misses with all the terms, and for each unknown of the `free` ones, how each miss changes with a unit of it.
    pub fn linearised(&self, kept: &[Term], free: &[Term]) -> (Vec<DVec2>, Vec<Vec<DVec2>>) {
        let pose = self
            .moment
            .pose(&edits_in(kept.iter().chain(free), self.moment.number));
        let misses = self.misses(&pose);
        let column = |nudged: Pose| {
            let change = Change::new(self.scene(), &pose, &nudged);
            let mut moved = misses.clone();
            self.find_misses(&nudged, |draw| change.moves(draw), &mut moved);
            let pairs = moved.into_iter().zip(&misses);
            pairs.map(|(moved, miss)| (moved - miss) / NUDGE).collect()
        };
        let columns = nudged_poses(self.moment, kept, free).map(column).collect();
        (misses, columns)
    }

    /// What some misses cost, in weighted px².
    pub fn cost(&self, misses: &[DVec2]) -> f64 {
        let cost = |(mark, miss): (&Landmark, &DVec2)| {
            2.0 * mark.weight * NEAR_PX * NEAR_PX * (softened(*miss) - 1.0)
        };
        self.marks.iter().zip(misses).map(cost).sum()
    }
}

fn softened(miss: DVec2) -> f64 {
    (1.0 + miss.length_squared() / (NEAR_PX * NEAR_PX)).sqrt()
}

/// `None` for a triangle with no area.
fn corner_shares([a, b, c]: [DVec2; 3], point: DVec2) -> Option<DVec3> {
    let area = (b - a).perp_dot(c - a);
    let shares = [(b, c), (c, a), (a, b)].map(|(p, q)| (p - point).perp_dot(q - point) / area);
    (area.abs() > 1e-6).then(|| DVec3::from(shares))
}

struct Landmarks<'a> {
    surveys: &'a [&'a Survey<'a>],
    kept: &'a [Term],
}

impl Objective for Landmarks<'_> {
    const PACE: Pace = Pace::LANDMARKS;

    async fn evaluate(&mut self, terms: &[Term]) -> Evaluation {
        let count = unknowns(terms).len();
        let mut evaluation = Evaluation {
            normal: Normal::new(count),
            reach: vec![0.0; count],
            ..Evaluation::default()
        };
        let mut slopes = Vec::new();
        for survey in self.surveys {
            let (misses, columns) = survey.linearised(self.kept, terms);
            evaluation.gain -= survey.cost(&misses);
            for (at, (mark, &miss)) in survey.marks.iter().zip(&misses).enumerate() {
                slopes.clear();
                slopes.extend(
                    columns
                        .iter()
                        .map(|column| column[at])
                        .enumerate()
                        .filter(|(_, slope)| slope.length_squared() > 1e-14),
                );
                evaluation
                    .normal
                    .add_penalty(mark.weight / softened(miss), miss, &slopes);
                for &(unknown, slope) in &slopes {
                    evaluation.reach[unknown] = evaluation.reach[unknown].max(slope.length());
                }
            }
        }
        evaluation
    }
}

/// Fits `free` terms beside some that are `kept` as they are. It gives them, and what the misses then cost.
pub(super) async fn fit(
    surveys: &[&Survey<'_>],
    kept: &[Term],
    free: Vec<Term>,
) -> (Vec<Term>, f64) {
    let (terms, gain) = amounts::fit(&mut Landmarks { surveys, kept }, free).await;
    (terms, -gain)
}
