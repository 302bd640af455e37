//! Every rule, grouped by subject.

mod atlas;
mod budget;
mod constraints;
mod file;
mod folds;
mod footprints;
mod generated;
mod geometry;
mod keys;
mod layout;
mod sequences;
mod sliders;
mod stepping;
mod stroke;
mod tints;

use crate::Rule;

/// The current rules, in the order of their numbers.
pub static RULES: [Rule; 50] = [
    file::A00,
    file::A01,
    file::A02,
    geometry::A03,
    geometry::A04,
    keys::A05,
    atlas::A06,
    atlas::A07,
    atlas::A08,
    file::A09,
    stepping::A10,
    budget::A12,
    budget::A13,
    budget::A14,
    budget::A15,
    file::A16,
    atlas::A17,
    file::A18,
    atlas::A19,
    geometry::A20,
    generated::A21,
    geometry::A22,
    constraints::A23,
    stroke::A24,
    layout::A25,
    file::A26,
    generated::A28,
    stroke::A29,
    stroke::A30,
    keys::A31,
    keys::A32,
    geometry::A33,
    keys::A34,
    keys::A35,
    constraints::A36,
    sliders::A37,
    file::A38,
    folds::A39,
    sliders::A40,
    sliders::A42,
    tints::A43,
    geometry::A44,
    tints::A45,
    sequences::A46,
    constraints::A47,
    constraints::A48,
    footprints::A49,
    layout::A50,
    layout::A51,
    geometry::A52,
];

/// Numbers that older reports may name and that are not used again, each with what became of its rule.
pub static RETIRED: [(&str, &str); 3] = [
    (
        "A11",
        "It forbade clipping attachments, which are now drawn.",
    ),
    (
        "A27",
        "It made a region's name equal its page's file name, which no packed atlas does.",
    ),
    (
        "A41",
        "It refused physics that the editor drops on import. A23 covers that.",
    ),
];

/// The rule with this name or number, such as `A05_CURVE_ARRAY_LENGTH` or `a05`, in any letter case.
pub fn find_rule(name: &str) -> Option<&'static Rule> {
    RULES.iter().find(|rule| {
        [rule.name, &rule.name[..3], &rule.name[4..]]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(name))
    })
}
