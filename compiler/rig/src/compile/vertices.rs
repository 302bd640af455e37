//! An attachment's vertices: plain or weighted, read from a spec and written as Spine's run of numbers.

use std::collections::BTreeMap;

use glam::DVec2;
use serde_json::Value;

use super::Context;
use super::bones::Bones;
use crate::emit::{number, numbers};
use crate::read::Place;
use crate::spec::{BoneIndexing, Weight};

/// One bone's hold on a vertex.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Influence {
    pub bone: usize,
    /// In that bone's space.
    pub position: DVec2,
    pub weight: f64,
}

#[derive(Clone, Debug)]
pub(crate) enum Vertices {
    /// In the space of the slot's bone.
    Plain(Vec<DVec2>),
    /// Influences in the order that the spec gave, which is the order of a deform key's pairs.
    Weighted(Vec<Vec<Influence>>),
}

/// The three keys with which a spec gives vertices.
pub(super) struct Stated<'a> {
    pub at: Place,
    pub vertices: Option<&'a [f64]>,
    pub weights: Option<&'a [Vec<Weight>]>,
    pub indexing: Option<BoneIndexing>,
}

impl Vertices {
    pub(super) fn read(cx: &Context, stated: &Stated, count: usize) -> Option<Self> {
        let at = stated.at;
        let problems = cx.problems;
        match (stated.vertices, stated.weights) {
            (Some(run), None) if run.len() == 2 * count => {
                return Some(Self::Plain(run.chunks(2).map(DVec2::from_slice).collect()));
            }
            (Some(run), None) if stated.indexing == Some(BoneIndexing::Raw) => {
                let read =
                    from_run(run, cx.bones.0.len()).filter(|vertices| vertices.len() == count);
                let required = format!(
                    "{count} vertices, each a count and then that many of bone index, x, y, weight"
                );
                problems.require(
                    read.is_some(),
                    at.key("vertices"),
                    "a run that does not fit",
                    required,
                );
                return read.map(Self::Weighted);
            }
            (Some(run), None) => {
                let required = format!("{} for {count} vertices", 2 * count);
                let hint =
                    r#"bind bones by name with "weights", or by index with "boneIndexing": "raw""#;
                problems.value(
                    at.key("vertices"),
                    format!(
                        "found {} numbers; it must be {required} ({hint})",
                        run.len()
                    ),
                );
            }
            (None, Some(weights)) => {
                return by_name(cx, at.key("weights"), weights, count).map(Self::Weighted);
            }
            (Some(_), Some(_)) => problems.conflict(
                at.key("weights"),
                r#"state "vertices" or "weights", not both"#,
            ),
            (None, None) => problems.missing(at, r#""vertices" or "weights" is required here"#),
        }
        None
    }

    pub fn len(&self) -> usize {
        match self {
            Self::Plain(points) => points.len(),
            Self::Weighted(vertices) => vertices.len(),
        }
    }

    /// How many pairs of a deform key each vertex has.
    pub fn pairs(&self) -> Vec<usize> {
        match self {
            Self::Plain(points) => vec![1; points.len()],
            Self::Weighted(vertices) => vertices.iter().map(Vec::len).collect(),
        }
    }

    /// The positions in the attachment's own space, if it has just one.
    pub fn own_points(&self) -> Option<Vec<DVec2>> {
        match self {
            Self::Plain(points) => Some(points.clone()),
            Self::Weighted(vertices) => {
                let bone = vertices.first()?.first()?.bone;
                let alone = |influences: &Vec<Influence>| match influences[..] {
                    [only] if only.bone == bone => Some(only.position),
                    _ => None,
                };
                vertices.iter().map(alone).collect()
            }
        }
    }

    pub(super) fn deform_points(&self, bones: &Bones) -> Vec<DVec2> {
        // Only weighted vertices lack a space of their own, and they do not use the slot's bone.
        self.own_points()
            .unwrap_or_else(|| self.world_points(bones, 0))
    }

    pub(super) fn world_points(&self, bones: &Bones, slot_bone: usize) -> Vec<DVec2> {
        let blend = |influences: &Vec<Influence>| {
            influences.iter().fold(DVec2::ZERO, |sum, influence| {
                sum + bones[influence.bone]
                    .world
                    .transform_point2(influence.position)
                    * influence.weight
            })
        };
        match self {
            Self::Plain(points) => points
                .iter()
                .map(|&point| bones[slot_bone].world.transform_point2(point))
                .collect(),
            Self::Weighted(vertices) => vertices.iter().map(blend).collect(),
        }
    }

    /// For each influence as emitted, its place among those stated; `None` if nothing moves.
    ///
    /// The editor keeps one list of bones for a mesh, and refuses vertices that no one list fits.
    pub fn reordering(&self) -> Option<Vec<usize>> {
        let Self::Weighted(vertices) = self else {
            return None;
        };
        if share_one_order(vertices) {
            return None;
        }
        let all = vertices
            .iter()
            .enumerate()
            .flat_map(|(vertex, all)| all.iter().map(move |one| (vertex, one.bone)));
        let mut order: Vec<_> = all.enumerate().collect();
        order.sort_by_key(|(_, key)| *key);
        Some(order.into_iter().map(|(stated, _)| stated).collect())
    }

    pub fn to_json(&self) -> Value {
        let vertices = match self {
            Self::Plain(points) => return numbers(points.iter().flat_map(DVec2::to_array)),
            Self::Weighted(vertices) => vertices,
        };
        let sorted = !share_one_order(vertices);
        let mut run = Vec::new();
        for mut influences in vertices.iter().cloned() {
            if sorted {
                influences.sort_by_key(|influence| influence.bone);
            }
            run.push(influences.len().into());
            for Influence {
                bone,
                position: DVec2 { x, y },
                weight,
            } in influences
            {
                run.extend([bone.into(), number(x), number(y), number(weight)]);
            }
        }
        Value::Array(run)
    }
}

fn by_name(
    cx: &Context,
    at: Place,
    weights: &[Vec<Weight>],
    count: usize,
) -> Option<Vec<Vec<Influence>>> {
    let found = format_args!("{} vertices", weights.len());
    let mut sound = cx
        .problems
        .require(weights.len() == count, at, found, count);
    let mut vertices = Vec::new();
    for (vertex, stated) in weights.iter().enumerate() {
        let bind = |one: &Weight| {
            Some(Influence {
                bone: cx.bone(&one.bone)?,
                position: DVec2::new(one.x, one.y),
                weight: one.weight,
            })
        };
        let influences: Vec<Influence> = stated.iter().filter_map(bind).collect();
        sound &= cx.problems.require(
            !stated.is_empty(),
            at,
            format_args!("no bone for vertex {vertex}"),
            "one or more",
        );
        sound &= influences.len() == stated.len();
        vertices.push(influences);
    }
    sound.then_some(vertices)
}

/// Reads Spine's run of weighted vertices, for a skeleton of `bones` bones.
pub(crate) fn from_run(mut run: &[f64], bones: usize) -> Option<Vec<Vec<Influence>>> {
    let whole = |value: f64| (value >= 0.0 && value.fract() == 0.0).then_some(value as usize);
    let mut vertices = Vec::new();
    while let [count, rest @ ..] = run {
        let count = whole(*count).filter(|&count| count > 0)?;
        let own;
        (own, run) = rest.split_at_checked(count.checked_mul(4)?)?;
        let bind = |&[bone, x, y, weight]: &[f64; 4]| {
            Some(Influence {
                bone: whole(bone).filter(|&bone| bone < bones)?,
                position: DVec2::new(x, y),
                weight,
            })
        };
        vertices.push(own.as_chunks().0.iter().map(bind).collect::<Option<_>>()?);
    }
    Some(vertices)
}

/// Whether "listed before" has no cycle.
fn share_one_order(vertices: &[Vec<Influence>]) -> bool {
    let mut followers = BTreeMap::<usize, Vec<usize>>::new();
    let mut waiting = BTreeMap::<usize, usize>::new();
    for pair in vertices.iter().flat_map(|influences| influences.windows(2)) {
        followers
            .entry(pair[0].bone)
            .or_default()
            .push(pair[1].bone);
        *waiting.entry(pair[1].bone).or_default() += 1;
    }
    let mut free: Vec<usize> = followers
        .keys()
        .copied()
        .filter(|bone| !waiting.contains_key(bone))
        .collect();
    while let Some(bone) = free.pop() {
        for follower in followers.remove(&bone).unwrap_or_default() {
            let count = waiting.entry(follower).or_default();
            *count -= 1;
            free.extend((*count == 0).then_some(follower));
        }
    }
    followers.is_empty()
}
