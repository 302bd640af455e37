//! A skeleton equals itself, and each single edit moves exactly the measures it should.

use rigfarm_gate::diff::{Diff, compare};
use serde_json::json;

use crate::case::{BODY, Case, Edit, FLAG};

fn against_clean(candidate: &str, pairs: &[(String, String)]) -> Diff {
    compare(candidate, &Case::clean().skeleton.to_string(), pairs).unwrap()
}

fn edited(edit: Edit) -> Diff {
    against_clean(&edit(&mut Case::clean()).skeleton.to_string(), &[])
}

fn moved(diff: &Diff) -> String {
    diff.measures()
        .filter(|measure| measure.ratio != 1.0)
        .map(|measure| &*measure.id)
        .collect::<Vec<_>>()
        .join(" ")
}

fn fraction(diff: &Diff, id: &str) -> (f64, f64) {
    diff.measure(id)
        .map(|measure| (measure.matched, measure.total))
        .unwrap()
}

#[test]
fn a_skeleton_equals_itself_on_every_measure() {
    let diff = edited(|case| case);
    assert_eq!(moved(&diff), "");
    assert!(diff.measures().all(|measure| measure.total > 0.0), "{diff}");
    assert!(diff.sections.iter().all(|section| section.ratio == 1.0));
}

#[test]
fn nothing_to_compare_is_said() {
    let diff = compare(r#"{"bones": []}"#, r#"{"bones": []}"#, &[]).unwrap();
    let names = diff.measure("events.names").unwrap();
    assert_eq!(
        (names.ratio, names.total, names.note.as_deref()),
        (1.0, 0.0, Some("neither side has any"))
    );
    assert_eq!(moved(&diff), "");
}

const MORE_KEYS: &str = "animations.key_density animations.keys_per_timeline";

#[rustfmt::skip]
const EDITS: &[(&[&str], Edit)] = &[
    (&[], |c| c.set("/bones/1/y", json!(99)).set("/animations/nod/bones/body/rotate/1/value", json!(45))),
    (&[], |c| c.set("/slots/3/blend", json!("Normal")).set("/events/step/float", json!(0))),
    (&["skeleton.bounds_box"], |c| c.set("/skeleton/x", json!(-49))),
    (&["skeleton.bounds_present skeleton.bounds_box"], |c| c.remove("/skeleton/width")),
    (&["bones.order"], |c| c.swap("/bones", 9, 10)),
    (&["bones.length_present"], |c| c.remove("/bones/1/length")),
    (&["bones.inherit_present"], |c| c.set("/bones/2/inherit", json!("noScale"))),
    (&["bones.parent_by_name bones.depth_histogram bones.degree_sequence bones.agnostic.depth_histogram",
       "bones.agnostic.degree_sequence bones.agnostic.shape_histogram bones.agnostic.order_shape",
       "slots.agnostic.bone_binding_shape slots.agnostic.order_shape"], |c| c.set("/bones/10/parent", json!("rider"))),
    (&["slots.order slots.agnostic.attachment_types_by_position slots.agnostic.order_shape"], |c| c.swap("/slots", 0, 1)),
    (&["slots.order"], |c| c.swap("/slots", 4, 5)),
    (&["slots.bone slots.agnostic.bone_binding_shape slots.agnostic.order_shape"], |c| c.set("/slots/3/bone", json!("arm"))),
    (&["slots.attachment slots.agnostic.attachment_types_by_position slots.agnostic.order_shape"], |c| c.remove("/slots/3/attachment")),
    (&["slots.blend"], |c| c.set("/slots/3/blend", json!("additive"))),
    (&["slots.color_present"], |c| c.set("/slots/3/color", json!("ff0000ff"))),
    (&["attachments.region_size"], |c| c.set_in(BODY, "width", json!(9))),
    (&["attachments.refs"], |c| c.set_in(BODY, "path", json!("tail"))),
    (&["attachments.refs"], |c| c.set("/skins/0/attachments/mask/mask/end", json!("tail"))),
    (&["attachments.mesh_triangles"], |c| c.set_in(FLAG, "triangles", json!([0, 1, 2, 2, 1, 0]))),
    (&["attachments.mesh_vertices"], |c| c.set_in(FLAG, "uvs", json!(vec![0; 8])).set_in(FLAG, "vertices", json!(vec![0; 8]))),
    (&["attachments.mesh_weighted"], |c| c.set_in(FLAG, "vertices", json!(vec![1; 15]))),
    (&["attachments.mesh_hull"], |c| c.set_in(FLAG, "hull", json!(0))),
    (&["attachments.mesh_edges"], |c| c.set_in(FLAG, "edges", json!([0, 2]))),
    (&["attachments.skin_members"], |c| c.remove("/skins/1/bones")),
    (&["attachments.skins attachments.names attachments.refs attachments.skin_members"], |c| c.set("/skins/1/name", json!("gala"))),
    (&["attachments.count attachments.names attachments.type_counts attachments.refs"], |c| c.remove("/skins/1/attachments")),
    (&["constraints.order"], |c| c.swap("/constraints", 2, 3)),
    (&["constraints.refs"], |c| c.set("/constraints/2/target", json!("dial"))),
    (&["constraints.refs"], |c| c.set("/constraints/0/property", json!("y"))),
    (&["constraints.refs"], |c| c.set("/constraints/3/properties/x/to", json!({"y": {}}))),
    (&["constraints.type_counts constraints.type_by_name"], |c| c.set("/constraints/5/type", json!("slider"))),
    (&["constraints.count constraints.names constraints.type_counts constraints.type_by_name constraints.refs",
       "constraints.order"], |c| c.remove("/constraints/5")),
    (&["animations.duration animations.key_density"], |c| c.set("/animations/nod/bones/body/rotate/1/time", json!(1.02))),
    (&["animations.key_density"], |c| c.set("/animations/nod/bones/body/rotate/1/time", json!(1.01))),
    (&["animations.curve_kinds"], |c| c.set("/animations/nod/bones/body/rotate/0/curve", json!("stepped"))),
    (&["animations.key_counts animations.curve_kinds", MORE_KEYS], |c| c.remove("/animations/nod/bones/body/rotate/0")),
    (&["animations.timeline_kinds animations.key_counts"], |c| c.set("/animations/nod/bones/body", json!({"shearx": [{}, {"time": 1}]}))),
    (&["animations.targets"], |c| c.set("/animations/nod/bones", json!({"arm": {"rotate": [{}, {"time": 1}]}}))),
    (&["animations.keyed_names"], |c| c.set("/animations/work/events/0/name", json!("clang"))),
    (&["animations.keyed_names"], |c| c.set("/animations/work/slots/flag/attachment/0/name", json!("pennant"))),
    (&["animations.key_counts animations.curve_kinds animations.event_keys animations.keyed_names", MORE_KEYS],
        |c| c.remove("/animations/work/events/0")),
    (&["animations.timeline_kinds animations.key_counts animations.curve_kinds animations.draw_order",
       "animations.targets animations.keyed_names", MORE_KEYS], |c| c.remove("/animations/work/drawOrder")),
    (&["animations.timeline_kinds animations.key_counts animations.curve_kinds animations.deform animations.targets",
       MORE_KEYS], |c| c.remove("/animations/work/attachments/default/flag")),
    (&["events.payloads"], |c| c.set("/events/step/int", json!(2))),
    (&["events.names events.payloads"], |c| c.set("/events/more", json!({}))),
];

#[test]
fn each_edit_moves_only_its_own_measures_whichever_side_it_is_on() {
    for (index, (expected, edit)) in EDITS.iter().enumerate() {
        assert_eq!(moved(&edited(*edit)), expected.join(" "), "edit {index}");
        let texts =
            [Case::clean(), edit(&mut Case::clean()).clone()].map(|case| case.skeleton.to_string());
        assert_eq!(
            moved(&compare(&texts[0], &texts[1], &[]).unwrap()),
            expected.join(" "),
            "edit {index}, reversed"
        );
    }
}

#[test]
fn the_forms_count_as_defined() {
    let diff = edited(|case| {
        case.set("/bones/12/name", json!("cap"))
            .set("/bones/-", json!({"name": "new", "parent": "root"}))
    });
    assert_eq!(fraction(&diff, "bones.count"), (13.0, 14.0));
    assert_eq!(fraction(&diff, "bones.names"), (12.0, 15.0));
    assert_eq!(fraction(&diff, "bones.parent_by_name"), (12.0, 14.0));
    assert_eq!(fraction(&diff, "bones.depth_histogram"), (13.0, 14.0));
    assert_eq!(
        diff.measure("bones.names").unwrap().note.as_deref(),
        Some(r#"missing "hat"; extra "cap", "new""#)
    );
    // Swapping the ends of seven leaves the five between them in order.
    assert_eq!(
        fraction(&edited(|case| case.swap("/slots", 0, 6)), "slots.order"),
        (5.0, 7.0)
    );
    let bones = &diff.sections[0];
    assert_eq!(
        bones.ratio,
        bones
            .measures
            .iter()
            .map(|measure| measure.ratio)
            .sum::<f64>()
            / 8.0
    );
}

#[test]
fn another_vocabulary_leaves_the_name_agnostic_figures_whole() {
    let mut text = Case::clean().skeleton.to_string();
    for name in ["root", "body", "arm", "hand", "tail", "work"] {
        text = text.replace(&format!("\"{name}\""), &format!("\"my-{name}\""));
    }
    let diff = against_clean(&text, &[("my-work".into(), "work".into())]);
    for section in diff
        .sections
        .iter()
        .filter(|section| ["bones", "slots", "animations"].contains(&&*section.name))
    {
        assert!(section.ratio < 0.9, "{diff}");
        assert_eq!(section.name_agnostic.as_ref().unwrap().ratio, 1.0, "{diff}");
    }
}

#[test]
fn lone_animations_are_paired_and_a_wrong_pairing_is_refused() {
    let lone = |name: &str| {
        json!({"bones": [], "animations": {name: {"events": [{"time": 1}]}}}).to_string()
    };
    assert_eq!(
        fraction(
            &compare(&lone("a"), &lone("b"), &[]).unwrap(),
            "animations.agnostic.duration"
        ),
        (1.0, 1.0)
    );
    let error = compare(
        &lone("walk"),
        &lone("run"),
        &[("wlak".into(), "run".into())],
    )
    .unwrap_err();
    assert_eq!(
        error.to_string(),
        r#"the candidate has no animation "wlak"; did you mean "walk"?"#
    );
    assert_eq!(
        compare("{}", &lone("a"), &[]).unwrap_err().code(),
        "diff-not-a-skeleton"
    );
}
