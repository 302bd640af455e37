//! The `segments` generator: square cells over the art, weighted by their distance to bones.

use std::collections::VecDeque;

use glam::{DVec2, FloatExt};
use image::GrayImage;
use indexmap::IndexSet;
use rigfarm_files::{Fence, work};

use super::geometry::distance_to_segment;
use super::mask::{Cell, Mask, STEPS};
use super::{Layout, Refusal, afford, require, require_vertices};
use crate::spec::{Falloff, Ramp, Reach, Segments};

/// Weighing a vertex against one link takes a distance and a power: about this many pixel visits.
const STEPS_A_LINK: usize = 16;

/// The stretch of the image that a bone runs along.
pub(crate) struct Link {
    pub bone: usize,
    /// Which entry of the generator's `bones` it came from.
    pub entry: usize,
    pub ends: [DVec2; 2],
}

/// `links` is not empty.
pub(crate) fn segments(
    spec: &Segments,
    alpha: &GrayImage,
    links: &[Link],
    fence: &Fence,
) -> Result<Layout, Refusal> {
    require(spec.cell >= 1, "cell", || {
        "found 0; it must be 1 or more".into()
    })?;
    check_rule(spec)?;
    let art = Mask::of_art(alpha, spec.alpha)?;
    let cell = spec.cell as i32;
    let mut cells = Mask::empty((art.width - 1) / cell + 1, (art.height - 1) / cell + 1);
    require_vertices(
        art.members()
            .filter(|pixel| cells.add(pixel.map(|value| value / cell)))
            .count(),
        "cell",
    )?;
    make_one_piece(&mut cells);

    let corners = |[x, y]: Cell| [[x, y], [x, y + 1], [x + 1, y + 1], [x + 1, y]];
    let mut lattice: Vec<Cell> = cells.members().flat_map(corners).collect();
    lattice.sort_by_key(|&[x, y]| (y, x));
    let nodes: IndexSet<Cell> = cells.outline().into_iter().chain(lattice).collect();
    require_vertices(nodes.len(), "cell")?;
    let mut triangles = Vec::new();
    for at in cells.members() {
        let [a, b, c, d] =
            corners(at).map(|corner| nodes.get_index_of(&corner).unwrap_or_default());
        triangles.extend(if (at[0] + at[1]) % 2 == 0 {
            [[a, b, c], [a, c, d]]
        } else {
            [[a, b, d], [b, c, d]]
        });
    }
    let clipped = |line: i32, size: i32| (f64::from(line) * f64::from(cell)).min(f64::from(size));
    let points: Vec<DVec2> = nodes
        .iter()
        .map(|&[x, y]| DVec2::new(clipped(x, art.width), clipped(y, art.height)))
        .collect();
    afford(
        fence,
        points
            .len()
            .saturating_mul(links.len())
            .saturating_mul(STEPS_A_LINK),
    )?;
    let mut weights = Vec::with_capacity(points.len());
    let mut made = 0;
    for &point in &points {
        let own = weigh(spec, links, point)?;
        made += own.len() as u64;
        weights.push(own);
        // The caller refuses an unvetted mesh with this many, so the rest need not take memory.
        if made > work::GENERATED_WEIGHTS.most && !fence.is_open() {
            break;
        }
    }
    Ok(Layout {
        points,
        triangles,
        weights,
    })
}

fn check_rule(spec: &Segments) -> Result<(), Refusal> {
    match (&spec.falloff, &spec.influence) {
        (
            Some(Falloff {
                radius,
                power,
                max_bones,
                min_weight,
                ..
            }),
            None,
        ) => {
            let holds =
                *radius > 0.0 && *power > 0.0 && *max_bones >= 1 && (0.0..1.0).contains(min_weight);
            require(holds, "falloff", || {
                r#""radius", "power" and "maxBones" must be above 0, and "minWeight" at least 0 and below 1"#.into()
            })
        }
        (None, Some(Reach { radius, max, .. })) => {
            require(*radius > 0.0 && *max >= 1, "influence", || {
                r#""radius" and "max" must be above 0"#.into()
            })
        }
        _ => Err(Refusal {
            key: "falloff",
            message: r#"state exactly one of "falloff" and "influence""#.into(),
        }),
    }
}

/// Adds cells until the outline is one simple loop.
fn make_one_piece(cells: &mut Mask) {
    loop {
        let before = cells.clone();
        join_islands(cells);
        for [x, y] in before.all() {
            if cells.is_pinched([x, y]) && !cells.add([x - 1, y - 1]) {
                cells.add([x, y - 1]);
            }
        }
        *cells = cells.filled();
        if *cells == before {
            return;
        }
    }
}

/// Joins each other island to the largest, from the nearest cell of that, along a row and then a column.
fn join_islands(cells: &mut Mask) {
    let mut reached = cells.largest_island();
    let mut queue: VecDeque<(Cell, Cell)> = reached.members().map(|cell| (cell, cell)).collect();
    let islands = cells.clone();
    while let Some((at, from)) = queue.pop_front() {
        for next in STEPS.map(|[dx, dy]| [at[0] + dx, at[1] + dy]) {
            if !reached.add(next) {
                continue;
            }
            if !islands.has(next) {
                queue.push_back((next, from));
                continue;
            }
            let span = |axis: usize| from[axis].min(next[axis])..=from[axis].max(next[axis]);
            for cell in span(0)
                .map(|x| [x, from[1]])
                .chain(span(1).map(|y| [next[0], y]))
            {
                cells.add(cell);
            }
            // The whole island is now joined, and is a place to start from.
            let mut island = vec![next];
            while let Some(cell) = island.pop() {
                queue.push_front((cell, cell));
                let beside = STEPS.map(|[dx, dy]| [cell[0] + dx, cell[1] + dy]);
                island.extend(
                    beside
                        .into_iter()
                        .filter(|&cell| islands.has(cell) && reached.add(cell)),
                );
            }
        }
    }
}

fn weigh(spec: &Segments, links: &[Link], point: DVec2) -> Result<Vec<(usize, f64)>, Refusal> {
    let mut near: Vec<(&Link, f64)> = links
        .iter()
        .map(|link| (link, distance_to_segment(point, link.ends[0], link.ends[1])))
        .collect();
    // Pull falls with distance, so this is strongest first, with ties as they were named.
    near.sort_by(|a, b| a.1.total_cmp(&b.1));
    let (nearest, least) = near[0];
    let mut pulls = Vec::<(usize, f64)>::new();
    let mut most = 0;
    let mut floor = 0.0;
    for (link, apart) in near {
        let pull = match (&spec.falloff, &spec.influence) {
            (Some(falloff), _) => {
                most = falloff.max_bones;
                floor = falloff.min_weight;
                // Relative to the nearest, so that a high power does not underflow.
                libm::pow(
                    (least + falloff.radius) / (apart + falloff.radius),
                    falloff.power,
                )
            }
            (_, Some(reach)) if reach.across || link.entry == nearest.entry => {
                most = reach.max;
                1.0 - if reach.shape == Ramp::Smooth {
                    apart.smoothstep(0.0, reach.radius)
                } else {
                    apart / reach.radius
                }
            }
            _ => 0.0,
        };
        if pull > 0.0 && pulls.len() < most && pulls.iter().all(|(bone, _)| *bone != link.bone) {
            pulls.push((link.bone, pull));
        }
    }
    normalise(&mut pulls);
    pulls.retain(|(_, share)| *share >= floor);
    normalise(&mut pulls);
    require(
        !pulls.is_empty(),
        if spec.falloff.is_some() {
            "falloff"
        } else {
            "influence"
        },
        || {
            format!(
                "no bone is left to hold the vertex at {point}, which is {least:.1} pixels from the nearest"
            )
        },
    )?;
    Ok(pulls)
}

fn normalise(pulls: &mut [(usize, f64)]) {
    let total: f64 = pulls.iter().map(|(_, pull)| pull).sum();
    pulls.iter_mut().for_each(|(_, pull)| *pull /= total);
}
