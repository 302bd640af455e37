//! The rules as a manual: one entry, an index, or a Markdown table.

use std::fmt::Write;

use rigfarm_files::nearest;

use crate::{RETIRED, RULES, Rule, find_rule};

/// A name that is no rule's.
#[derive(Debug, thiserror::Error)]
#[error("there is no rule {name:?}{hint}")]
pub struct UnknownRule {
    name: String,
    hint: String,
}

/// What a rule holds, why, and what to change; or what became of it, if it is retired.
pub fn entry(name: &str) -> Result<String, UnknownRule> {
    let number = name.split('_').next().unwrap_or(name);
    if let Some(rule) = find_rule(name).or_else(|| find_rule(number)) {
        return Ok(rule.to_string());
    }
    match RETIRED
        .iter()
        .find(|retired| retired.0.eq_ignore_ascii_case(number))
    {
        Some((number, fate)) => Ok(format!("{number} is retired. {fate}\n")),
        None => {
            let near = |rule: &&Rule| !nearest(name, [rule.name, &rule.name[4..]]).is_empty();
            let hint = RULES
                .iter()
                .find(near)
                .map(|rule| format!("; did you mean {}?", rule.name));
            Err(UnknownRule {
                name: name.to_owned(),
                hint: hint.unwrap_or_default(),
            })
        }
    }
}

/// One line a rule.
pub fn index() -> String {
    RULES
        .iter()
        .map(|rule| format!("{:<10} {}\n", rule.kind.to_string(), rule.name))
        .collect()
}

/// Every rule as a row of a Markdown table.
pub fn table() -> String {
    let mut table =
        "| Rule | Kind | Holds | Why | Remedy | Skips when |\n|---|---|---|---|---|---|\n"
            .to_owned();
    for Rule {
        name,
        kind,
        holds,
        reason,
        remedy,
        skips,
        ..
    } in &RULES
    {
        // Writing to a string cannot fail.
        let _ = writeln!(
            table,
            "| `{name}` | {kind} | {holds} | {reason} | {remedy} | {skips} |"
        );
    }
    table
}
