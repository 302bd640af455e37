//! The generators that need no pixels: ring, ribbon and grid.

use glam::{DVec2, FloatExt};

use super::{Layout, Refusal, require, require_size, require_vertices};
use crate::spec::{Grid, Ring};

/// Four rings from the outside in: the window's edge, the hull, the inner ring and the centre. `controls` are bones and
/// their positions.
pub(crate) fn ring(
    spec: &Ring,
    slot_bone: usize,
    controls: &[(usize, DVec2)],
) -> Result<Layout, Refusal> {
    let Ring {
        ref hull,
        center,
        inner,
        size,
        ..
    } = *spec;
    check_ring(spec)?;
    let spokes = spokes(center, controls)?;
    let to_edge = |point: &DVec2| {
        let ray = *point - center;
        let room = |axis: usize| {
            if ray[axis] > 0.0 {
                size[axis] - center[axis]
            } else {
                center[axis]
            }
        };
        let reach = [0, 1].map(|axis| {
            if ray[axis] == 0.0 {
                f64::INFINITY
            } else {
                room(axis) / ray[axis].abs()
            }
        });
        center + ray * reach[0].min(reach[1])
    };
    let n = hull.len();
    let inside = hull.iter().map(|point| center + (*point - center) * inner);
    let points: Vec<DVec2> = hull
        .iter()
        .map(to_edge)
        .chain(hull.iter().copied())
        .chain(inside)
        .chain([center])
        .collect();
    let mut triangles = Vec::new();
    for (outer, next) in [(0, n), (n, 2 * n)] {
        for (i, j) in (0..n).map(|i| (i, (i + 1) % n)) {
            triangles.extend([
                [outer + i, outer + j, next + j],
                [outer + i, next + j, next + i],
            ]);
        }
    }
    triangles.extend((0..n).map(|i| [2 * n + i, 2 * n + (i + 1) % n, 3 * n]));

    let mut layout = Layout::pinned(points, triangles, slot_bone);
    for index in 2 * n..=3 * n {
        let ray = layout.points[index] - center;
        let side = spec.bias.as_ref().map_or(1.0, |bias| {
            let normal = DVec2::from_angle(bias.axis_deg.to_radians()).perp();
            ray.dot(normal).smoothstep(bias.ramp[0], bias.ramp[1])
        });
        let share = if index == 3 * n {
            side
        } else {
            (1.0 - inner.smoothstep(0.0, 1.0)) * side
        };
        let pulls = split_between(&spokes, ray.to_angle().to_degrees())
            .map(|(bone, part)| (bone, share * part));
        layout.weights[index] = [(slot_bone, 1.0 - share)]
            .into_iter()
            .chain(pulls)
            .collect();
    }
    Ok(layout)
}

fn check_ring(spec: &Ring) -> Result<(), Refusal> {
    let Ring {
        ref hull,
        center,
        inner,
        size,
        ..
    } = *spec;
    let within = |point: &DVec2| (0..2).all(|axis| (0.0..=size[axis]).contains(&point[axis]));
    require_size(size)?;
    require(hull.len() >= 6, "hull", || {
        format!("found {} points; a ring needs 6 or more", hull.len())
    })?;
    require_vertices(3 * hull.len() + 1, "hull")?;
    require(inner > 0.0 && inner < 1.0, "inner", || {
        format!("found {inner}; it must be above 0 and below 1")
    })?;
    if let Some(point) = hull.iter().find(|point| !within(point)) {
        let message = format!(
            "the point {point} is outside the {} x {} window",
            size[0], size[1]
        );
        return Err(Refusal {
            key: "hull",
            message,
        });
    }
    let rays = || {
        (0..hull.len()).map(|i| [hull[i], hull[(i + 1) % hull.len()]].map(|point| point - center))
    };
    let turns: Vec<f64> = rays()
        .map(|[a, b]| DVec2::new(a.dot(b), a.perp_dot(b)).to_angle().to_degrees())
        .collect();
    let total: f64 = turns.iter().sum();
    let one_way = turns
        .iter()
        .all(|turn| turn * total > 0.0 && turn.abs() < 180.0);
    require(
        one_way && (total.abs() - 360.0).abs() < 1.0,
        "center",
        || {
            format!(
                "the hull is not star-shaped about {center}: its points must go once around it, never turning back"
            )
        },
    )?;
    let ramp = spec.bias.as_ref().map_or([0.0, 1.0], |bias| bias.ramp);
    require(ramp[0] < ramp[1], "bias", || {
        format!("the ramp is {ramp:?}; it must ascend")
    })
}

/// The controls by their angle about the centre, from 0 to 360.
fn spokes(center: DVec2, controls: &[(usize, DVec2)]) -> Result<Vec<(usize, f64)>, Refusal> {
    require(!controls.is_empty(), "controls", || {
        "a ring needs at least one control bone".into()
    })?;
    let mut spokes: Vec<_> = controls
        .iter()
        .map(|&(bone, at)| {
            (
                bone,
                (at - center).to_angle().to_degrees().rem_euclid(360.0),
            )
        })
        .collect();
    spokes.sort_by(|a, b| a.1.total_cmp(&b.1));
    let off_center = controls.iter().all(|&(_, at)| at.distance(center) > 1e-6);
    let apart = spokes.windows(2).all(|pair| pair[1].1 - pair[0].1 > 1e-6);
    require(
        controls.len() == 1 || off_center && apart,
        "controls",
        || "several controls must each lie off the centre, in a direction of its own".into(),
    )?;
    Ok(spokes)
}

/// The two spokes either side of an angle, and their shares.
fn split_between(spokes: &[(usize, f64)], angle: f64) -> impl Iterator<Item = (usize, f64)> {
    let after = spokes.partition_point(|spoke| spoke.1 <= angle.rem_euclid(360.0));
    let from = spokes[(after + spokes.len() - 1) % spokes.len()];
    let to = spokes[after % spokes.len()];
    let arc = |angle: f64| (angle - from.1).rem_euclid(360.0);
    let far = if spokes.len() == 1 {
        0.0
    } else {
        (arc(angle) / arc(to.1)).smoothstep(0.0, 1.0)
    };
    [(from.0, 1.0 - far), (to.0, far)].into_iter()
}

/// A strip of `rows` rows, spread evenly over `knots`: the slot's bone, then the chain.
pub(crate) fn ribbon(size: DVec2, rows: usize, knots: &[usize]) -> Result<Layout, Refusal> {
    require_size(size)?;
    require(rows >= 3, "rows", || {
        format!("found {rows}; a ribbon needs 3 or more")
    })?;
    require_vertices(2 * rows, "rows")?;
    require(knots.len() >= 2, "chain", || {
        "a ribbon needs at least one bone in its chain".into()
    })?;
    let links = knots.len() - 1;
    let last = rows - 1;
    let right = |row: usize| 2 * rows - 1 - row;
    let vertices = (0..rows)
        .map(|row| (0.0, row))
        .chain((0..rows).rev().map(|row| (size[0], row)));
    let (points, weights) = vertices
        .map(|(x, row)| {
            let along = (links * row) as f64 / last as f64;
            let knot = (along as usize).min(links - 1);
            let beyond = along - knot as f64;
            (
                DVec2::new(x, size.y * row as f64 / last as f64),
                vec![(knots[knot], 1.0 - beyond), (knots[knot + 1], beyond)],
            )
        })
        .unzip();
    let triangles = (0..last).flat_map(|row| {
        [
            [row, row + 1, right(row + 1)],
            [row, right(row + 1), right(row)],
        ]
    });
    Ok(Layout {
        points,
        triangles: triangles.collect(),
        weights,
    })
}

/// A lattice: its rim clockwise from the top left, then its inside by rows.
pub(crate) fn grid(spec: &Grid, size: DVec2, slot_bone: usize) -> Result<Layout, Refusal> {
    let (us, vs) = match (&spec.us, &spec.vs, spec.cols, spec.rows) {
        (Some(us), Some(vs), None, None) => (stated_lines(us, "us")?, stated_lines(vs, "vs")?),
        (None, None, Some(cols), Some(rows)) => {
            (even_lines(cols, "cols")?, even_lines(rows, "rows")?)
        }
        _ => {
            let message = r#"a grid states either "us" and "vs", or "cols" and "rows""#.into();
            return Err(Refusal {
                key: "kind",
                message,
            });
        }
    };
    require_vertices(us.len() * vs.len(), "kind")?;
    let right = us.len() - 1;
    let bottom = vs.len() - 1;
    let rim = (0..right)
        .map(|x| [x, 0])
        .chain((0..bottom).map(|y| [right, y]));
    let rim = rim
        .chain((1..=right).rev().map(|x| [x, bottom]))
        .chain((1..=bottom).rev().map(|y| [0, y]));
    let nodes: Vec<[usize; 2]> = rim
        .chain((1..bottom).flat_map(|y| (1..right).map(move |x| [x, y])))
        .collect();
    let mut numbers = vec![vec![0; us.len()]; vs.len()];
    nodes
        .iter()
        .enumerate()
        .for_each(|(number, &[x, y])| numbers[y][x] = number);
    let mut triangles = Vec::new();
    for (top, below) in numbers.iter().zip(&numbers[1..]) {
        triangles.extend((0..right).flat_map(|x| {
            [
                [top[x], below[x], below[x + 1]],
                [top[x], below[x + 1], top[x + 1]],
            ]
        }));
    }
    Ok(Layout::pinned(
        nodes
            .iter()
            .map(|&[x, y]| DVec2::new(us[x], vs[y]) * size)
            .collect(),
        triangles,
        slot_bone,
    ))
}

fn stated_lines(lines: &[f64], key: &'static str) -> Result<Vec<f64>, Refusal> {
    let ascends =
        lines.is_sorted_by(|a, b| a < b) && lines.iter().all(|line| (0.0..=1.0).contains(line));
    require(lines.len() >= 2 && ascends, key, || {
        "it must hold 2 or more numbers, strictly ascending within 0 to 1".into()
    })?;
    Ok(lines.to_vec())
}

fn even_lines(count: usize, key: &'static str) -> Result<Vec<f64>, Refusal> {
    require(count >= 2, key, || {
        format!("found {count}; it counts lines, and must be 2 or more")
    })?;
    require_vertices(count, key)?;
    Ok((0..count)
        .map(|line| line as f64 / (count - 1) as f64)
        .collect())
}
