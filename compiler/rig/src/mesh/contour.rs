//! The `contour` generator: a polygon just outside the art, cut into triangles.

use glam::{DVec2, IVec2};
use image::GrayImage;
use rigfarm_files::Fence;

use super::geometry::{area, distance_to_segment};
use super::mask::Mask;
use super::{Layout, Refusal, afford, require};
use crate::emit::round6;
use crate::spec::Contour;

/// The least share of the art's pixels that the mesh must cover.
const COVERAGE: f64 = 0.995;
/// A corner moves out by at most this many margins.
const MITRE_LIMIT: f64 = 4.0;
/// Clipping ears takes cubic time at worst.
const MAX_OUTLINE: usize = 2048;

/// The mesh, and how many pixels of art it leaves out.
pub(crate) fn contour(
    spec: &Contour,
    alpha: &GrayImage,
    slot_bone: usize,
    fence: &Fence,
) -> Result<(Layout, usize), Refusal> {
    let Contour {
        tolerance,
        margin,
        max_vertices,
        ..
    } = *spec;
    require(tolerance >= 0.0, "tolerance", || {
        format!("found {tolerance}; it must be 0 or more")
    })?;
    require(margin >= 0.0, "margin", || {
        format!("found {margin}; it must be 0 or more")
    })?;
    require(
        (3..=MAX_OUTLINE).contains(&max_vertices),
        "maxVertices",
        || format!("found {max_vertices}; it must be from 3 to {MAX_OUTLINE}"),
    )?;
    require(
        alpha.as_raw().iter().any(|&value| value < 255),
        "kind",
        || {
            "the image is opaque throughout, so it has no outline to trace; use a region or a grid"
                .into()
        },
    )?;
    let art = Mask::of_art(alpha, spec.alpha)?;
    let island = art.largest_island();
    let body = island.filled();
    let total = art.members().count();
    let stranded = art.members().filter(|&pixel| !body.has(pixel)).count();
    let is_covered = |missed: usize| (total - missed) as f64 >= COVERAGE * total as f64;
    require(is_covered(stranded), "kind", || {
        format!(
            "{stranded} of the art's {total} pixels are islands apart from the largest; split the image, or join them"
        )
    })?;
    let corners = island.outline();
    if let Some([x, y]) = corners.iter().find(|&&corner| island.is_pinched(corner)) {
        let message = format!(
            "the art pinches to a point at ({x}, {y}); fill a pixel there, or change \"alpha\""
        );
        return Err(Refusal {
            key: "alpha",
            message,
        });
    }
    let boundary = without_straights(
        corners
            .iter()
            .map(|corner| IVec2::from(*corner).as_dvec2())
            .collect(),
    );
    // At worst, simplifying measures each corner against each other.
    afford(fence, boundary.len().saturating_pow(2) / 2)?;
    let size = DVec2::new(alpha.width().into(), alpha.height().into());
    let points = without_straights(pushed_out(&simplified(&boundary, tolerance), margin, size));
    require(
        (3..=max_vertices).contains(&points.len()),
        "tolerance",
        || {
            format!(
                "the outline has {} vertices; it must have from 3 to \"maxVertices\", {max_vertices}",
                points.len()
            )
        },
    )?;
    afford(fence, points.len().pow(3) / 6)?;
    let triangles = Some(&points)
        .filter(|points| !crosses_itself(points))
        .and_then(|points| clip_ears(points));
    let triangles = triangles.ok_or_else(|| Refusal {
        key: "margin",
        message: "the outline crosses itself; lower \"margin\" or \"tolerance\"".into(),
    })?;

    let covered = pixels_within(&points, &art);
    let missed = art.members().filter(|&pixel| !covered.has(pixel)).count();
    require(is_covered(missed), "margin", || {
        let percent = 100.0 * (total - missed) as f64 / total as f64;
        format!(
            "the mesh covers {percent:.2}% of the art; it must cover 99.5%: raise \"margin\" or lower \"tolerance\""
        )
    })?;
    let reach = MITRE_LIMIT * margin + tolerance + 1.0;
    let is_near =
        |centre: DVec2| sides(&boundary).any(|[a, b]| distance_to_segment(centre, a, b) <= reach);
    let spill = || covered.members().filter(|&pixel| !body.has(pixel));
    afford(fence, spill().count().saturating_mul(boundary.len()) / 2)?;
    require(
        spill().all(|pixel| is_near(IVec2::from(pixel).as_dvec2() + 0.5)),
        "tolerance",
        || format!("the mesh reaches more than {reach} pixels past the art; lower \"tolerance\""),
    )?;
    Ok((Layout::pinned(points, triangles, slot_bone), missed))
}

fn sides(polygon: &[DVec2]) -> impl Iterator<Item = [DVec2; 2]> {
    polygon
        .iter()
        .zip(polygon.iter().cycle().skip(1))
        .map(|(a, b)| [*a, *b])
}

/// A vertex between its two neighbours.
fn corner<T: Copy>(polygon: &[T], index: usize) -> [T; 3] {
    [index + polygon.len() - 1, index, index + 1].map(|index| polygon[index % polygon.len()])
}

/// Drops points that repeat, and points in line with their neighbours.
fn without_straights(mut polygon: Vec<DVec2>) -> Vec<DVec2> {
    loop {
        let before = polygon.len();
        polygon.dedup();
        if polygon.len() > 1 && polygon.first() == polygon.last() {
            polygon.pop();
        }
        let bends = (0..polygon.len()).filter(|&index| area(corner(&polygon, index)).abs() > 1e-9);
        polygon = bends.map(|index| polygon[index]).collect();
        if polygon.len() == before {
            return polygon;
        }
    }
}

/// Douglas-Peucker, on the two arcs between the first point and the one farthest from it.
fn simplified(polygon: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let farthest = |range: std::ops::Range<usize>, measure: &dyn Fn(DVec2) -> f64| {
        range
            .map(|index| (index, measure(polygon[index])))
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
    };
    let far = farthest(0..polygon.len(), &|point| point.distance(polygon[0]))
        .map_or(0, |(index, _)| index);
    let mut kept = vec![0, far];
    let mut arcs = vec![(0, far), (far, polygon.len())];
    while let Some((from, to)) = arcs.pop() {
        let worst = farthest(from + 1..to, &|point| {
            distance_to_segment(point, polygon[from], polygon[to % polygon.len()])
        });
        if let Some((index, _)) = worst.filter(|(_, apart)| *apart > tolerance) {
            kept.push(index);
            arcs.extend([(from, index), (index, to)]);
        }
    }
    kept.sort_unstable();
    kept.into_iter().map(|index| polygon[index]).collect()
}

/// Moves each side out by `margin`, staying within the image.
fn pushed_out(polygon: &[DVec2], margin: f64, size: DVec2) -> Vec<DVec2> {
    let unit = |vector: DVec2| vector / vector.length().max(1e-12);
    let outward = |from: DVec2, to: DVec2| unit((from - to).perp());
    let moved = |[before, at, after]: [DVec2; 3]| {
        let normal = outward(before, at);
        let bisector = unit(normal.midpoint(outward(at, after)));
        let length = margin / bisector.dot(normal).max(1.0 / MITRE_LIMIT);
        (at + length * bisector)
            .clamp(DVec2::ZERO, size)
            .map(round6)
    };
    (0..polygon.len())
        .map(|index| moved(corner(polygon, index)))
        .collect()
}

fn crosses_itself(polygon: &[DVec2]) -> bool {
    let sides: Vec<[DVec2; 2]> = sides(polygon).collect();
    let straddles =
        |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| area([a, b, c]) * area([a, b, d]) < 0.0;
    let touches = |[a, b]: [DVec2; 2], ends: [DVec2; 2]| {
        ends.iter()
            .any(|&end| distance_to_segment(end, a, b) < 1e-9)
    };
    let meet = |one, other| {
        straddles(one, other) && straddles(other, one) || touches(one, other) || touches(other, one)
    };
    (0..sides.len())
        .any(|i| (i + 2..sides.len() - usize::from(i == 0)).any(|j| meet(sides[i], sides[j])))
}

/// Triangles of a polygon that runs clockwise on screen, always cutting off the first ear.
fn clip_ears(polygon: &[DVec2]) -> Option<Vec<[usize; 3]>> {
    let mut left: Vec<usize> = (0..polygon.len()).collect();
    let mut triangles = Vec::new();
    while left.len() >= 3 {
        let is_ear = |ear: [usize; 3]| {
            let [a, b, c] = ear.map(|vertex| polygon[vertex]);
            let holds = |point| {
                [[a, b], [b, c], [c, a]]
                    .iter()
                    .all(|&[from, to]| area([from, to, point]) >= -1e-9)
            };
            area([a, b, c]) > 1e-9
                && !left
                    .iter()
                    .any(|vertex| !ear.contains(vertex) && holds(polygon[*vertex]))
        };
        let index = (0..left.len()).find(|&index| is_ear(corner(&left, index)))?;
        triangles.push(corner(&left, index));
        left.remove(index);
    }
    Some(triangles)
}

/// The pixels, of an image as large as `like`, whose centres the polygon holds.
fn pixels_within(polygon: &[DVec2], like: &Mask) -> Mask {
    let mut within = Mask::empty(like.width, like.height);
    for y in 0..like.height {
        let row = f64::from(y) + 0.5;
        let crossing = sides(polygon).filter(|[a, b]| (a[1] <= row) != (b[1] <= row));
        let mut xs: Vec<f64> = crossing
            .map(|[a, b]| a.x + (row - a.y) / (b.y - a.y) * (b.x - a.x))
            .collect();
        xs.sort_by(f64::total_cmp);
        for [from, to] in xs.as_chunks().0 {
            for x in (from - 0.5).ceil() as i32..=(to - 0.5).floor() as i32 {
                within.add([x, y]);
            }
        }
    }
    within
}
