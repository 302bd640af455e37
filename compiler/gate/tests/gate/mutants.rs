//! Every rule is seen to fail: one edit for each of its clauses, with words that the message must hold.

use rigfarm_gate::{Generator, RULES, Status};
use serde_json::json;

use crate::case::{BODY, Case, Edit, FLAG, TAIL, png};

const TRACK: &str = "/skins/0/attachments/track/track";
const MASK: &str = "/skins/0/attachments/mask/mask";
const SPARK: &str = "/skins/0/attachments/spark/spark";
pub const DEFORM: &str = "/animations/work/attachments/default/flag/flag/deform";
const SEQUENCE: &str = "/animations/work/attachments/default/spark/spark/sequence/0";
const STROKE: &str = "/animations/work/bones/piston/translate";
const OFFSETS: &str = "/animations/work/drawOrder/0/offsets";

/// Carries the flag's second vertex across the opposite edge.
pub fn fold(case: &mut Case) -> &mut Case {
    case.set_in(DEFORM, "1/vertices", json!([0, 12]))
}

#[rustfmt::skip]
const MUTANTS: &[(&str, &str, Edit)] = &[
    ("A00", r#"did you mean "body"?"#, |c| c.set("/slots/3/bone", json!("bdoy"))),
    ("A00", "bounds", |c| c.edit_atlas("0, 0, 8, 8", "0, 0, eight, 8")),
    ("A00", r#""torso""#, |c| c.set_in(BODY, "path", json!("torso"))),
    ("A01", r#"top-level "physics""#, |c| c.set("/physics", json!([]))),
    ("A02", r#"bone "arm""#, |c| c.set("/bones/2/transform", json!("noScale"))),
    ("A03", "width is absent", |c| c.remove(&format!("{BODY}/width"))),
    ("A03", "height is 0", |c| c.set_in(BODY, "height", json!(0))),
    ("A04", "multiple of 3", |c| c.set_in(FLAG, "triangles/-", json!(0))),
    ("A04", "triangles[2] is 3", |c| c.set_in(FLAG, "triangles/2", json!(3))),
    ("A04", "holds 7 numbers", |c| c.set_in(FLAG, "vertices/-", json!(1))),
    ("A05", "holds 4 numbers; 2 channel(s) need 8", |c| c.set_in(STROKE, "0/curve", json!([0, 0, 1, 1]))),
    ("A05", "finite", |c| c.set_in(STROKE, "0/curve/3", json!(1e39))),
    ("A05", r#"curve is "smooth""#, |c| c.set_in(STROKE, "0/curve", json!("smooth"))),
    ("A05", "takes none", |c| c.set("/animations/work/events/0/curve", json!("stepped"))),
    ("A05", "no such timeline", |c| c.set("/animations/work/path/ride/postion", json!([{}]))),
    ("A06", "declares 64x8; its image is 40x8", |c| c.edit_atlas("40, 8", "64, 8")),
    ("A06", "declares no size", |c| c.edit_atlas("size: 40, 8\n", "")),
    ("A06", "not a readable", |c| c.with(|c| c.pages.get_mut("page.png").unwrap().truncate(50))),
    ("A06", "must lie inside", |c| c.edit_atlas("32, 0, 8, 8", "33, 0, 8, 8")),
    ("A06", "to (4, 9)", |c| c.edit_atlas("0, 0, 8, 8", "0, 0, 9, 4\nrotate: 90")),
    ("A06", "premultiplied", |c| c.edit_atlas("false", "true")),
    ("A06", "rotated by 90", |c| c.edit_atlas("tail\n", "tail\nrotate: 90\n")),
    ("A07", r#"line 4: the region name " body""#, |c| c.edit_atlas("body", " body")),
    ("A07", "starts with a blank", |c| c.edit_atlas("page", "\npage")),
    ("A07", "ends with a blank", |c| c.with(|c| c.atlas.push('\n'))),
    ("A07", "second blank", |c| c.edit_atlas("tail", "\n\nother.png\ntail")),
    ("A07", "inside a page", |c| c.edit_atlas("pma", "\npma")),
    ("A07", r#"page "spark2" has no region"#, |c| c.edit_atlas("spark2", "\nspark2")),
    ("A08", r#"no region "body "; did you mean "body"?"#, |c| c.set_in(BODY, "path", json!("body "))),
    ("A08", r#""spark3""#, |c| c.set_in(SPARK, "sequence/count", json!(3))),
    ("A09", "ends at 1 s; the motion spec declares 1.02", |c| c.declare(|f| f.durations[0].1 = 1.02)),
    ("A09", "declares 0.99999 s", |c| c.declare(|f| f.durations[0].1 = 0.99999)),
    ("A09", "not in the skeleton", |c| c.remove("/animations/idle")),
    ("A09", "not in the motion spec", |c| c.set("/animations/extra", json!({}))),
    ("A10", r#"setup pose: bone "piston""#, |c| c.set("/bones/6/scaleX", json!(1e30)).set("/bones/7/scaleX", json!(1e30))),
    ("A10", r#"animation "idle" at 0.5 s: bone "piston""#, |c| c
        .set("/bones/7/inherit", json!("noScale"))
        .set("/animations/idle/bones/axis", json!({"scale": [{"time": 0.5, "x": 0, "y": 0}]}))),
    ("A10", r#"skin "party""#, |c| c.set("/bones/12/scaleX", json!(3e38)).set("/bones/1/scaleX", json!(2))),
    ("A10", r#"slot "flag" has a vertex"#, |c| c.set_in(FLAG, "vertices/0", json!(3e38)).set("/bones/1/scaleX", json!(2))),
    ("A10", r#"inherit is "NOSCALE""#, |c| c.set("/bones/2/inherit", json!("NOSCALE"))),
    ("A12", "has a dark colour", Case::tint),
    ("A12", "keys a dark colour", |c| c.tint().remove("/slots/4/dark")),
    ("A13", "2 slots hold a mesh", |c| c.declare(|f| f.mesh_slots = Some(1))),
    ("A13", "has 4 triangles", |c| c.declare(|f| f.mesh_triangles = Some(3))),
    ("A14", "100x100 stage", |c| c.set_in(FLAG, "width", json!(100)).set_in(FLAG, "height", json!(100))),
    ("A15", r#"bone "tail""#, |c| c.set("/animations/idle/bones/tail", json!({"rotate": [{}]}))),
    ("A15", r#"bone "body""#, |c| c.set("/animations/idle/bones/body", json!({"rotate": [{}]}))),
    ("A15", "must be removed", |c| c.declare(|f| f.idle_drives_meshes = true)),
    ("A16", r#""4.2.43""#, |c| c.set("/skeleton/spine", json!("4.2.43"))),
    ("A16", r#""4.30""#, |c| c.set("/skeleton/spine", json!("4.30"))),
    ("A16", "is absent", |c| c.remove("/skeleton/spine")),
    ("A17", r#""page.png" is not on disk"#, |c| c.with(|c| c.pages.clear())),
    ("A18", "skeleton differ", |c| c.with(|c| c.second_compile_suffix = " ")),
    ("A19", r#""body" is opaque"#, |c| c.with(|c| drop(c.pages.insert("page.png".into(), png(40, 8, 255))))),
    ("A20", "sum to 0.9", |c| c.set_in(TAIL, "vertices/4", json!(0.9))),
    ("A20", "negative", |c| c.set_in(TAIL, "vertices/9", json!(-0.5)).set_in(TAIL, "vertices/13", json!(1.5))),
    ("A20", "bone index 13", |c| c.set_in(TAIL, "vertices/1", json!(13))),
    ("A20", "has no bone", |c| c.set_in(FLAG, "vertices", json!([0, 1, 1, 0, 0, 1, 1, 1, 8, 8, 1]))),
    ("A20", "at weight 0", |c| c.set_in(TAIL, "vertices/9", json!(0)).set_in(TAIL, "vertices/13", json!(1))),
    ("A20", "is unweighted", |c| c.set_in(TAIL, "vertices", json!(vec![0; 12]))),
    ("A20", "no vertex binds", |c| c.declare(|f| f.generated_meshes[0].bones.push("arm".into()))),
    ("A21", "rim vertex 0 weighs 0", |c| c.set_in(TAIL, "vertices/1", json!(5))),
    ("A21", "rim vertex 1 weighs 0.5", |c| c.declare(|f| f.generated_meshes[0].generator = Generator::Contour)),
    ("A21", "rim vertex 4", |c| c.set_in(TAIL, "hull", json!(3)).declare(|f| f.generated_meshes[0].generator = Generator::Ring)),
    ("A22", "uvs[3] is 1.01", |c| c.set_in(FLAG, "uvs/3", json!(1.01))),
    ("A22", "holds 7 numbers", |c| c.set_in(FLAG, "uvs/-", json!(0))),
    ("A23", "drives nothing", |c| c.remove("/constraints/5/rotate")),
    ("A23", "mass is 0", |c| c.set("/constraints/5/mass", json!(0))),
    ("A23", "damping is 1.5", |c| c.set("/constraints/5/damping", json!(1.5))),
    ("A23", "strength is -1", |c| c.set("/constraints/5/strength", json!(-1))),
    ("A23", "never above 0", |c| c.set("/constraints/5/mix", json!(0))),
    ("A23", "no length", |c| c.remove("/bones/5/length")),
    ("A23", "key at 0.5 s: mass is 0", |c| c.set("/animations/work/physics/wag", json!({"mass": [{"time": 0.5}]}))),
    ("A24", "y = 3", |c| c.set_in(STROKE, "1/y", json!(3))),
    ("A24", "must have no keys", |c| c.set("/animations/work/bones/axis", json!({"rotate": [{}]}))),
    ("A25", r#""aim" is beneath "body""#, |c| c.set("/bones/4/parent", json!("body"))),
    ("A25", "no bone", |c| c.declare(|f| f.detached[0].0 = "aimm".into())),
    ("A26", r#"slot 0 is "track"; in the rig spec it is "stage""#, |c| c.swap("/slots", 0, 1)),
    ("A28", "row 1", |c| c.set_in(TAIL, "vertices/9", json!(0.4)).set_in(TAIL, "vertices/13", json!(0.6))),
    ("A29", "travels 13.000", |c| c.set("/animations/work/bones/mass/translatey/1/value", json!(-3))),
    ("A30", "travels 11.000", |c| c.set_in(STROKE, "1/x", json!(11))),
    ("A30", "allows 10", |c| c.set_in(STROKE, "0/curve/3", json!(20))),
    ("A30", "may be scaled", |c| c.set("/animations/work/bones/piston/scalex", json!([{}]))),
    ("A31", r#"did you mean "tail"?"#, |c| c.set_in(OFFSETS, "0/slot", json!("tial"))),
    ("A31", "setup order", |c| c.swap(OFFSETS, 0, 1)),
    ("A31", "twice", |c| c.set_in(OFFSETS, "1/slot", json!("tail"))),
    ("A31", "from -4 to 2", |c| c.set_in(OFFSETS, "0/offset", json!(3))),
    ("A31", "another entry takes", |c| c.set_in(OFFSETS, "1/offset", json!(-1))),
    ("A31", r#"no slot "body" to move"#, |c| c.set("/animations/work/drawOrderFolder",
        json!([{"slots": ["tail", "flag"], "keys": [{"offsets": [{"slot": "body", "offset": 1}]}]}]))),
    ("A32", "not declared", |c| c.set("/animations/work/events/0/name", json!("stpe"))),
    ("A32", "must not decrease", |c| c.swap("/animations/work/events", 0, 1)),
    ("A32", "has no audio", |c| c.set("/animations/work/events/0/balance", json!(1))),
    ("A33", "vertexCount is absent", |c| c.remove(&format!("{MASK}/vertexCount"))),
    ("A33", "vertexCount is 4, but", |c| c.set_in(MASK, "vertexCount", json!(4))),
    ("A33", "bone index 99", |c| c.set_in(MASK, "vertices", json!([1, 99, 0, 0, 1, 1, 0, 9, 0, 1, 1, 0, 0, 9, 1]))),
    ("A33", "must be a slot", |c| c.set_in(MASK, "end", json!("bodies"))),
    ("A33", "multiple of 3", |c| c.set_in(TRACK, "vertexCount", json!(4)).set_in(TRACK, "vertices", json!(vec![0; 8]))),
    ("A33", "lengths[1] is 30", |c| c.set_in(TRACK, "lengths/1", json!(30))),
    ("A33", "lengths holds 0", |c| c.remove(&format!("{TRACK}/lengths"))),
    ("A34", "no ik constraint", |c| c.set("/animations/work/ik", json!({"copy": [{}]}))),
    ("A34", "has no keys", |c| c.set("/animations/work/path/ride/position", json!([]))),
    ("A34", "reaches no constraint", |c| c.remove("/constraints/5/windGlobal")),
    ("A35", "2 numbers from offset 5", |c| c.set_in(DEFORM, "1/offset", json!(5))),
    ("A35", "finite", |c| c.set_in(DEFORM, "1/vertices/0", json!(null))),
    ("A35", "has no keys", |c| c.set(DEFORM, json!([]))),
    ("A35", "no such attachment", |c| c.set("/animations/work/attachments/default/flag/flog", json!({"deform": [{}]}))),
    ("A35", "no vertices", |c| c.set("/animations/work/attachments/default/body", json!({"body": {"deform": [{}]}}))),
    ("A36", "holds no path", |c| c.set("/constraints/4/slot", json!("body"))),
    ("A36", "no bones", |c| c.set("/constraints/4/bones", json!([]))),
    ("A36", "ever above 0", |c| c.set("/constraints/4/mixRotate", json!(0)).set("/constraints/4/mixX", json!(0))),
    ("A37", "no timeline", |c| c.set("/animations/nod", json!({}))),
    ("A37", "lasts 0 s", |c| c.remove("/animations/nod/bones/body/rotate/1").set("/constraints/1/loop", json!(true))),
    ("A37", "scale is 0", |c| c.set("/constraints/0/scale", json!(0))),
    ("A37", "never above 0", |c| c.set("/constraints/0/mix", json!(0))),
    ("A38", "must have", |c| c.remove("/bones/12/skin")),
    ("A38", r#"ik "reach" has"#, |c| c.set("/constraints/2/skin", json!(true))),
    ("A39", "triangle 0", fold),
    ("A39", "triangle 0", |c| c.set_in(DEFORM, "0/curve", json!([0.3, 12, 0.6, 12]))),
    // A half turn keeps the winding at both keys, and an uneven one folds the triangle on the way.
    ("A39", "triangle 0", |c| c.set_in(DEFORM, "1", json!({"time": 1, "vertices": [0, 0, 0, 16, -32, 0]}))),
    ("A39", r#"slider "nod""#, |c| fold(c).set("/constraints/1/animation", json!("work"))),
    ("A40", "must be additive", |c| c.remove("/constraints/1/additive")),
    ("A40", "cannot add", |c| c.set("/animations/nod/ik", json!({"reach": [{}]}))),
    ("A42", "constraints[0]; it must come later", |c| c.swap("/constraints", 0, 2)),
    ("A42", r#"slider constraint "nod""#, |c| c.set("/animations/nod/slider", json!({"nod": {"time": [{}]}}))),
    ("A43", "six hex digits", |c| c.tint().set("/slots/4/dark", json!("2020"))),
    ("A43", "has no dark", |c| c.tint().remove("/slots/4/dark")),
    ("A43", "poses as", |c| c.tint().set("/animations/work/slots/tail/rgba", json!([{"color": "00ff00ff"}]))),
    ("A44", r#"states "uvs""#, |c| c.set("/skins/1/attachments/flag/pennant/uvs", json!([0, 0]))),
    ("A45", "share", |c| c.set("/animations/work/slots/body/rgba", json!([{"color": "00ff00ff"}]))),
    ("A45", "poses as", |c| c.set("/animations/work/slots/body/alpha/1/value", json!(1.5))),
    ("A46", "count is absent", |c| c.remove(&format!("{SPARK}/sequence/count"))),
    ("A46", "setup is 2", |c| c.set_in(SPARK, "sequence/setup", json!(2))),
    ("A46", "index is 2", |c| c.set_in(SEQUENCE, "index", json!(2))),
    ("A46", r#"did you mean "loop""#, |c| c.set_in(SEQUENCE, "mode", json!("Loop"))),
    ("A46", "delay is 0", |c| c.remove(&format!("{SEQUENCE}/delay"))),
    ("A46", "has no sequence", |c| c.set("/animations/work/attachments/default/body", json!({"body": {"sequence": [{}]}}))),
    ("A46", "shows frame", |c| c
        .set("/skins/0/attachments/flag/link", json!({"type": "linkedmesh", "source": "flag", "path": "spark", "sequence": {"count": 2}}))
        .set("/animations/work/slots/flag/attachment/0/name", json!("link"))
        .set("/animations/work/attachments/default/flag/link", json!({"sequence": [{"index": 1}]}))),
    ("A47", "mix is 0 at setup", |c| c.set("/constraints/2/mix", json!(0)).remove("/animations/lean/ik")),
    ("A47", "a parent and its child", |c| c.set("/constraints/2/bones", json!(["body", "hand"]))),
    ("A47", "has a live mix", |c| c.declare(|f| f.consumer_driven_mix.push(("ik".into(), "reach".into())))),
    ("A48", "drives nothing", |c| c.remove("/constraints/3/properties")),
    ("A48", "mix is 0 at setup", |c| c.set("/constraints/3/mixX", json!(0)).remove("/animations/work/transform")),
    ("A48", "mix is 0 at setup", |c| c
        .set("/constraints/3/properties", json!({"y": {"to": {"y": {}}}}))
        .remove("/animations/work/transform")),
    ("A49", r#""body" and "tail" overlap"#, |c| c.edit_atlas("8, 0, 8, 8", "7, 0, 8, 8")),
    ("A49", r#""flag" and "spark1" overlap"#, |c| c.edit_atlas("24, 0, 8, 8", "20, 3, 4, 4")),
    ("A50", "holds", |c| c.set("/skins/0/attachments/stage/stage/vertices/0", json!(-49))),
    ("A50", "is posed at", |c| c.set("/bones/0/x", json!(1))),
    ("A50", "must hold", |c| c.remove("/skins/0/attachments/stage")),
    ("A51", r#"bone "hat" is 6.00° off"#, |c| c.set("/bones/12/rotation", json!(6))),
    ("A51", "share one origin", |c| c.set("/bones/5/x", json!(0))),
    ("A52", "conflict", |c| c.set_in(TAIL, "vertices/6", json!(5)).set_in(TAIL, "vertices/10", json!(1))),
    ("A52", "twice", |c| c.set_in(TAIL, "vertices/10", json!(1))),
];

#[test]
fn every_mutant_fires_its_rule_by_name() {
    let mut survivors = String::new();
    for (number, words, edit) in MUTANTS {
        let report = edit(&mut Case::clean()).report();
        let row = report
            .assertions
            .iter()
            .find(|row| row.name.starts_with(number))
            .unwrap();
        if report.green
            || row.status != Status::Fail
            || !row.messages.iter().any(|message| message.contains(words))
        {
            survivors += &format!("expected {words:?} in\n{row}{}", report.assertions[0]);
        }
    }
    assert!(survivors.is_empty(), "{survivors}");
}

#[test]
fn every_rule_has_a_mutant() {
    for rule in &RULES {
        assert!(
            MUTANTS
                .iter()
                .any(|(number, ..)| rule.name.starts_with(number)),
            "{}",
            rule.name
        );
    }
}
