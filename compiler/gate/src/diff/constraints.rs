//! Constraints of all five types.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::Value;

use super::measure::Measures;
use super::{Section, Sides};
use crate::document::Json;

fn kind(constraint: &Value) -> &str {
    constraint.text("type").unwrap_or_default()
}

/// Everything that a constraint names, each with the key that names it.
fn references(constraint: &Value) -> impl Iterator<Item = [&str; 2]> {
    let single = ["bone", "target", "source", "slot", "animation", "property"];
    let mappings = constraint["properties"].members();
    (single
        .into_iter()
        .filter_map(|key| Some([key, constraint.text(key)?])))
    .chain(constraint.names("bones").map(|bone| ["bones", bone]))
    .chain(
        mappings.flat_map(|(from, mapping)| mapping["to"].members().map(move |(to, _)| [from, to])),
    )
}

/// Constraints of different types may share a name, so a name stands for the facts of them all.
fn by_name<'a, F: IntoIterator<Item: Ord>>(
    constraints: &'a [Value],
    facts: impl Fn(&'a Value) -> F,
) -> BTreeMap<&'a str, BTreeSet<F::Item>> {
    let mut named = BTreeMap::<_, BTreeSet<_>>::new();
    constraints.iter().for_each(|constraint| {
        named
            .entry(constraint.name())
            .or_default()
            .extend(facts(constraint))
    });
    named
}

pub(super) fn section(sides: Sides) -> Section {
    let lists = sides.map(|side| side.constraints);
    let names = || lists.map(|list| list.iter().map(Json::name));
    let mut named = Measures::new("constraints");
    named.count("count", "how many constraints", lists.map(<[_]>::len));
    named.set("names", "constraint names", names());
    named.tally(
        "type_counts",
        "constraints of each type",
        lists.map(|list| list.iter().map(kind)),
    );
    named.agree(
        "type_by_name",
        "each constraint's type",
        lists.map(|list| by_name(list, |at| [kind(at)])),
    );
    named.agree(
        "refs",
        "what each constraint reads and moves",
        lists.map(|list| by_name(list, references)),
    );
    named.order("order", "the update order", names());
    named.section()
}
