//! The images of a Spine skeleton, wherever they are packed.

use std::sync::Arc;

use rigfarm_compare::{Art, Comparison, Nature, Rig, compare};
use rigfarm_shot::{Alpha, Page};
use rigfarm_spine::Atlas;
use serde_json::json;

use crate::skeleton::{hero, load};
use crate::{assert_same, only, sentences};

const PLAIN: &str = "filter: Linear, Linear\nbody\nbounds: 0, 0, 4, 2\narm\nbounds: 0, 2, 4, 4";
/// A letter is a colour, and a dot is clear. The arm's mesh covers the upper left half of its image.
const PAGE: [&str; 6] = [".abc", ".def", "ghi.", "jk..", "l...", "...."];

struct Packed {
    atlas: Atlas,
    pages: [Arc<Page>; 1],
}

fn packed(entries: &str, rows: &[&str]) -> Packed {
    let texel = |letter: u8| {
        if letter == b'.' {
            [0; 4]
        } else {
            [letter, 0, 0, 255]
        }
    };
    let texels = rows.concat().bytes().map(texel).collect();
    let page = Page::new(
        rows[0].len() as u32,
        rows.len() as u32,
        texels,
        Alpha::Straight,
    )
    .unwrap();
    Packed {
        atlas: Atlas::parse(&format!("page.png\n{entries}\n"), "hero.atlas").unwrap(),
        pages: [page.into()],
    }
}

fn repacked(entries: &str, rows: &[&str]) -> Comparison {
    let data = load(&hero());
    let sides = [packed(PLAIN, &PAGE), packed(entries, rows)];
    let [old, new] = sides
        .each_ref()
        .map(|Packed { atlas, pages }| Rig::Spine(&data, Some(Art { atlas, pages })));
    let comparison = compare(old, new);
    assert_eq!(comparison.not_compared, [""; 0]);
    comparison
}

#[test]
fn other_places_on_a_page_of_another_size_are_no_change() {
    let entries = "filter: Linear, Linear\narm\nbounds: 0, 0, 4, 4\nbody\nbounds: 5, 1, 4, 2\nstranger\nbounds: 5, 3, 4, 1";
    assert_same(repacked(
        entries,
        &["ghi......", "jk....abc", "l.....def", ".....zzzz"],
    ));
}

#[test]
fn a_turned_region_is_no_change() {
    // Turned counter-clockwise, the top row runs up the left side.
    let entries = "filter: Linear, Linear\nbody\nbounds: 0, 0, 4, 2\nrotate: 90\narm\nbounds: 2, 0, 4, 4\nrotate: 90";
    let turned = ["cf....", "bei...", "adhk..", "..gjl."];
    assert_same(repacked(entries, &turned));
    assert_eq!(
        repacked(&entries.replace("rotate: 90", "rotate: false"), &turned)
            .changes
            .len(),
        2
    );
}

#[test]
fn trimmed_white_space_is_no_change() {
    let entries = "filter: Linear, Linear\nbody\nbounds: 0, 0, 3, 2\noffsets: 1, 0, 4, 2\narm\nbounds: 0, 2, 4, 4";
    assert_same(repacked(
        entries,
        &["abcz", "defz", "ghi.", "jk..", "l...", "...."],
    ));
}

#[test]
fn a_neighbour_packed_where_a_mesh_does_not_reach_is_no_change() {
    assert_same(repacked(
        PLAIN,
        &[".abc", ".def", "ghi.", "jk..", "l...", "...z"],
    ));
}

#[test]
fn one_texel_is_a_change_of_its_region() {
    let change = only(repacked(
        PLAIN,
        &[".abc", ".dff", "ghi.", "jk..", "l...", "...."],
    ));
    assert_eq!(
        change.to_string(),
        r#"region "body": texels at [2, 1]: [101, 0, 0, 255] → [102, 0, 0, 255] (1 of 8 texels)"#
    );
    assert_eq!(change.nature, Nature::Colour);
    let of_mesh = only(repacked(
        PLAIN,
        &[".abc", ".def", "ghi.", "jz..", "l...", "...."],
    ));
    assert_eq!(
        (&*of_mesh.object.name, &of_mesh.new["at"]),
        ("arm", &json!([1, 1]))
    );
}

#[test]
fn an_image_that_is_wiped_is_not_gradual() {
    let change = only(repacked(
        PLAIN,
        &["....", "....", "ghi.", "jk..", "l...", "...."],
    ));
    assert_eq!(change.nature, Nature::Structure);
}

#[test]
fn a_filter_is_a_change_of_each_region_on_its_page() {
    let comparison = repacked(&PLAIN.replace("Linear, Linear", "Linear, Nearest"), &PAGE);
    let sentence = |name: &str| {
        format!(r#"region "{name}": filter ["linear", "linear"] → ["linear", "nearest"]"#)
    };
    assert_eq!(sentences(&comparison), ["arm", "body"].map(sentence));
    assert_eq!(comparison.changes[0].nature, Nature::Structure);
}

#[test]
fn a_region_may_leave_the_atlas_or_change_its_size() {
    let gone = only(repacked(&PLAIN.replace("body", "torso"), &PAGE));
    assert_eq!(gone.to_string(), r#"region "body" was removed"#);
    let cut = only(repacked(&PLAIN.replace("0, 0, 4, 2", "0, 0, 3, 2"), &PAGE));
    assert_eq!(cut.to_string(), r#"region "body": size [4, 2] → [3, 2]"#);
}
