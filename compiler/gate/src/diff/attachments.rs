//! Skins and what they hold.

use std::collections::BTreeSet;

use serde_json::Value;

use super::measure::Measures;
use super::{Section, Sides};
use crate::document::{Attachment, CONSTRAINT_TYPES, Json};

/// Each side's meshes by address, with one fact about each.
fn meshes<'a, V>(
    sides: Sides<'_, 'a>,
    fact: impl Fn(&Attachment<'a>) -> V,
) -> [Vec<([&'a str; 3], V)>; 2] {
    sides.map(|side| {
        side.attachments_of("mesh")
            .map(|mesh| (mesh.address(), fact(mesh)))
            .collect()
    })
}

fn stated_size(region: &Attachment) -> Option<String> {
    Some(format!(
        "{}x{}",
        region.json["width"].as_f64()?,
        region.json["height"].as_f64()?
    ))
}

fn members(skin: &Value) -> BTreeSet<[&str; 2]> {
    let lists = CONSTRAINT_TYPES.into_iter().chain(["bones"]);
    lists
        .flat_map(|list| skin.names(list).map(move |name| [list, name]))
        .collect()
}

pub(super) fn section(sides: Sides) -> Section {
    let all = sides.map(|side| &side.attachments);
    let mut named = Measures::new("attachments");
    named.set("skins", "skin names", sides.map(|side| side.skins.names()));
    named.count("count", "how many attachments", all.map(Vec::len));
    named.set(
        "names",
        "skin/slot/placeholder names",
        all.map(|all| all.iter().map(|at| at.address().join("/"))),
    );
    named.tally(
        "type_counts",
        "attachments of each type",
        all.map(|all| all.iter().map(|at| at.kind)),
    );
    named.agree(
        "mesh_vertices",
        "each mesh's vertex count",
        meshes(sides, Attachment::vertex_count),
    );
    named.agree(
        "mesh_triangles",
        "each mesh's triangle count",
        meshes(sides, |at| at.json["triangles"].items().len()),
    );
    named.agree(
        "mesh_weighted",
        "whether each mesh is weighted",
        meshes(sides, Attachment::is_weighted),
    );
    named.agree(
        "mesh_hull",
        "each mesh's hull count",
        meshes(sides, |at| at.json["hull"].as_f64().unwrap_or(0.0)),
    );
    named.tally(
        "region_size",
        "regions of each size",
        sides.map(|side| side.attachments_of("region").map(stated_size)),
    );
    let refs = all.map(|all| {
        all.iter()
            .map(|at| (at.address(), (at.regions(), at.json.text("end"), at.link())))
    });
    named.agree(
        "refs",
        "each attachment's regions, clip end and link source",
        refs,
    );
    let skins = sides.map(|side| {
        side.skins
            .all
            .iter()
            .map(|skin| (skin.name(), members(skin)))
    });
    named.agree(
        "skin_members",
        "the bones and constraints that each skin activates",
        skins,
    );

    let mut reported = Measures::new("attachments");
    reported.agree(
        "mesh_edges",
        "whether each mesh states its edges",
        meshes(sides, |at| at.json.has("edges")),
    );
    Section {
        reported: Some(reported.reported()),
        ..named.section()
    }
}
