//! Packed regions keep to their own texels.

use std::collections::BTreeMap;

use rigfarm_spine::AtlasRegion;

use super::atlas::rectangle;
use crate::document::{Attachment, Document, Json, as_index};
use crate::rule::{Kind, Rule};
use crate::skip::Skip;

/// An overlap thinner than this many texels is a touch: UVs are rounded on export.
const TOUCH: f64 = 1e-2;

/// A convex piece of what a region draws, in page texels.
type Piece = Vec<[f64; 2]>;

pub(super) const A49: Rule = Rule {
    name: "A49_PACKED_FOOTPRINTS_DO_NOT_OVERLAP",
    kind: Kind::Renderer,
    holds: "No two regions of a page overlap in what they draw: the hull of a region that only meshes use, and \
            otherwise its rectangle. They may touch.",
    reason: "Each would draw a piece of the other's art.",
    remedy: "Pack again. Do not move `bounds` by hand.",
    skips: "no page has two regions",
    check: |subject, faults| {
        let document = subject.document()?;
        let atlas = subject.atlas()?;
        let regions = atlas.by_name();
        let mut users = BTreeMap::<&str, Vec<&Attachment>>::new();
        for attachment in &document.attachments {
            for region in attachment
                .regions()
                .iter()
                .filter_map(|name| regions.get(name))
            {
                users.entry(&region.name).or_default().push(attachment);
            }
        }
        let drawn = |region: &AtlasRegion| {
            footprint(
                document,
                region,
                users.get(region.name.as_str()).map_or(&[], Vec::as_slice),
            )
        };
        let mut measured = false;
        for page in atlas
            .regions
            .chunk_by(|one, next| one.page == next.page)
            .filter(|page| page.len() > 1)
        {
            measured = true;
            for (index, one) in page.iter().enumerate() {
                for other in page[..index]
                    .iter()
                    .filter(|other| rectangles_overlap(one, other))
                {
                    let ours = drawn(one);
                    let theirs = drawn(other);
                    if ours
                        .iter()
                        .any(|piece| theirs.iter().any(|rival| overlap(piece, rival)))
                    {
                        let page = &atlas.pages[one.page].name;
                        faults.push(format!(
                            "regions {:?} and {:?} overlap on page {page:?}; they may at most touch",
                            other.name, one.name
                        ));
                    }
                }
            }
        }
        if measured {
            Ok(())
        } else {
            Err(Skip::NoSubject)
        }
    },
};

fn rectangles_overlap(one: &AtlasRegion, other: &AtlasRegion) -> bool {
    let one = rectangle(one);
    let other = rectangle(other);
    (0..2).all(|axis| one[axis] < other[axis + 2] && other[axis] < one[axis + 2])
}

fn footprint<'a>(
    document: &Document<'a>,
    region: &AtlasRegion,
    users: &[&Attachment<'a>],
) -> Vec<Piece> {
    if users.is_empty() || !users.iter().all(|user| user.is_mesh()) {
        let [left, top, right, bottom] = rectangle(region).map(|edge| edge as f64);
        return vec![vec![
            [left, top],
            [right, top],
            [right, bottom],
            [left, bottom],
        ]];
    }
    let mut pieces = Vec::new();
    for mesh in users.iter().filter_map(|user| document.geometry_of(user)) {
        let uvs = mesh.json.numbers("uvs");
        let triangles = mesh.json.numbers("triangles");
        let uvs = uvs.as_chunks::<2>().0;
        let corner = |&index: &f64| Some(region.mesh_position(uvs[as_index(index, uvs.len())?]));
        pieces.extend(
            triangles
                .as_chunks::<3>()
                .0
                .iter()
                .filter_map(|triangle| triangle.iter().map(corner).collect::<Option<Piece>>()),
        );
    }
    pieces
}

/// Two convex polygons overlap unless the normal of some edge separates them.
fn overlap(one: &Piece, other: &Piece) -> bool {
    let mut edges = [one, other]
        .into_iter()
        .flat_map(|piece| piece.iter().zip(piece.iter().cycle().skip(1)));
    edges.all(|(from, to)| {
        let normal = [from[1] - to[1], to[0] - from[0]];
        let span = |piece: &Piece| {
            let along = piece
                .iter()
                .map(|point| point[0] * normal[0] + point[1] * normal[1]);
            (
                along.clone().fold(f64::INFINITY, f64::min),
                along.fold(f64::NEG_INFINITY, f64::max),
            )
        };
        let ours = span(one);
        let theirs = span(other);
        ours.1.min(theirs.1) - ours.0.max(theirs.0) > TOUCH * libm::hypot(normal[0], normal[1])
    })
}
