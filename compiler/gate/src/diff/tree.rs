//! Bones and slots, by name and by shape.

use serde_json::Value;

use super::measure::Measures;
use super::{Section, Sides};
use crate::document::{Document, Json};

/// A bone's depth and its number of children.
type Shape = (usize, usize);

fn shapes(side: &Document) -> Vec<Shape> {
    let mut shapes: Vec<Shape> = Vec::new();
    for (index, bone) in side.bones.all.iter().enumerate() {
        let parent = bone
            .text("parent")
            .and_then(|name| side.bones.index(name))
            .filter(|&parent| parent < index);
        shapes.push((parent.map_or(0, |parent| shapes[parent].0 + 1), 0));
        if let Some(parent) = parent {
            shapes[parent].1 += 1;
        }
    }
    shapes
}

/// Each side's objects by name, with one fact about each.
fn by_name<'a, V>(
    lists: [&'a [Value]; 2],
    fact: impl Fn(&'a Value) -> V,
) -> [Vec<(&'a str, V)>; 2] {
    lists.map(|list| list.iter().map(|item| (item.name(), fact(item))).collect())
}

pub(super) fn bones(sides: Sides) -> Section {
    let lists = sides.map(|side| side.bones.all);
    let shapes = sides.map(shapes);
    let shapes = shapes.each_ref();
    let count =
        |measures: &mut Measures| measures.count("count", "how many bones", lists.map(<[_]>::len));
    let depth_and_degree = |measures: &mut Measures| {
        measures.tally(
            "depth_histogram",
            "bones at each depth",
            shapes.map(|all| all.iter().map(|at| at.0)),
        );
        measures.tally(
            "degree_sequence",
            "bones with each number of children",
            shapes.map(|all| all.iter().map(|at| at.1)),
        );
    };

    let mut named = Measures::new("bones");
    count(&mut named);
    named.set("names", "bone names", sides.map(|side| side.bones.names()));
    named.agree(
        "parent_by_name",
        "each bone's parent",
        by_name(lists, |bone| bone.text("parent")),
    );
    named.order(
        "order",
        "the order of the bones",
        sides.map(|side| side.bones.names()),
    );
    named.agree(
        "length_present",
        "whether each bone states a length",
        by_name(lists, |bone| bone.has("length")),
    );
    named.agree(
        "inherit_present",
        "whether each bone states an inherit mode",
        by_name(lists, |bone| bone.has("inherit")),
    );
    depth_and_degree(&mut named);

    let mut agnostic = Measures::new("bones.agnostic");
    count(&mut agnostic);
    depth_and_degree(&mut agnostic);
    agnostic.tally(
        "shape_histogram",
        "bones of each depth and number of children",
        shapes,
    );
    agnostic.order("order_shape", "the order of those shapes", shapes);
    Section {
        name_agnostic: Some(agnostic.mean()),
        ..named.section()
    }
}

/// For each slot, the type of its setup attachment and the shape of its bone.
fn slot_shapes<'a>(side: &Document<'a>) -> Vec<(&'a str, Option<Shape>)> {
    let shapes = shapes(side);
    let describe = |slot: &Value| {
        let kind = slot.text("attachment").map_or("none", |placeholder| {
            let held = side
                .skins
                .names()
                .find_map(|skin| side.attachment(skin, slot.name(), placeholder));
            held.map_or("absent", |attachment| attachment.kind)
        });
        (
            kind,
            slot.text("bone")
                .and_then(|bone| side.bones.index(bone))
                .map(|bone| shapes[bone]),
        )
    };
    side.slots.all.iter().map(describe).collect()
}

pub(super) fn slots(sides: Sides) -> Section {
    let lists = sides.map(|side| side.slots.all);
    let count =
        |measures: &mut Measures| measures.count("count", "how many slots", lists.map(<[_]>::len));

    let mut named = Measures::new("slots");
    count(&mut named);
    named.set("names", "slot names", sides.map(|side| side.slots.names()));
    named.order(
        "order",
        "the setup draw order",
        sides.map(|side| side.slots.names()),
    );
    named.agree(
        "bone",
        "each slot's bone",
        by_name(lists, |slot| slot.text("bone")),
    );
    named.agree(
        "attachment",
        "each slot's setup attachment",
        by_name(lists, |slot| slot.text("attachment")),
    );
    let blend = |slot: &Value| slot.text("blend").unwrap_or("normal").to_ascii_lowercase();
    named.agree("blend", "each slot's blend mode", by_name(lists, blend));
    named.agree(
        "color_present",
        "whether each slot states a colour",
        by_name(lists, |slot| slot.has("color")),
    );

    let shapes = sides.map(slot_shapes);
    let shapes = shapes.each_ref();
    let mut agnostic = Measures::new("slots.agnostic");
    count(&mut agnostic);
    let types = shapes.map(|all| all.iter().map(|at| at.0).enumerate());
    agnostic.tally(
        "attachment_types_by_position",
        "the attachment type at each place in the draw order",
        types,
    );
    agnostic.tally(
        "bone_binding_shape",
        "slots on bones of each shape",
        shapes.map(|all| all.iter().map(|at| at.1)),
    );
    agnostic.order(
        "order_shape",
        "the order of attachment types and bone shapes",
        shapes,
    );
    Section {
        name_agnostic: Some(agnostic.mean()),
        ..named.section()
    }
}
