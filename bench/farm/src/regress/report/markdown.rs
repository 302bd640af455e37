//! `summary.md`: what is not unchanged, for a CI summary or a pull request.

use std::fmt::Write;

use rigfarm_files::printable;

use super::log::Group;
use crate::regress::outcome::{Outcome, Status};
use crate::summary::{PAGE_FILE, Summary, one_line};

/// With messages cut to one line, this many stay under the 1 MiB that GitHub shows of a step's summary.
const MARKDOWN_ROWS: usize = 300;

impl Outcome {
    pub(super) fn markdown(&self, summary: &Summary) -> String {
        let verdict = if summary.passes { "passed" } else { "failed" };
        let mut text = format!("## rigfarm regress {verdict}\n\n{}\n\n", summary.headline);
        for note in summary.shortfall().iter().chain(&summary.notes) {
            let _ = writeln!(text, "> {}\n", markdown_text(note));
        }
        let listed = Group::all(
            self.rows
                .iter()
                .filter(|row| row.status != Status::Unchanged),
        );
        if !listed.is_empty() {
            text += "| Result | Rig | Skin | Animation | Worst MAE | What happened |\n|---|---|---|---|--:|---|\n";
        }
        for Group { row, others } in listed.iter().take(MARKDOWN_ROWS) {
            let skin = match (row.skin.as_deref(), others) {
                (skin, 0) => skin.unwrap_or("").to_owned(),
                (skin, _) => format!("{} (+{others})", skin.unwrap_or("default")),
            };
            let error = row
                .difference
                .as_ref()
                .map_or(String::new(), |one| format!("{:.3}", one.worst_mae));
            let [rig, skin, animation, message] = [
                &*row.rig,
                &skin,
                row.animation.as_deref().unwrap_or(""),
                &row.message,
            ]
            .map(markdown_text);
            let _ = writeln!(
                text,
                "| {} | {rig} | {skin} | {animation} | {error} | {message} |",
                row.state()
            );
        }
        if listed.len() > MARKDOWN_ROWS {
            let _ = writeln!(
                text,
                "\n… and {} more, in `{PAGE_FILE}`.",
                listed.len() - MARKDOWN_ROWS
            );
        }
        if let Some(command) = self.approval() {
            // An indented block shows any text as it is.
            let _ = writeln!(
                text,
                "\nTo approve some, tick them in `{PAGE_FILE}`. To approve all, run:\n\n    {}",
                printable(&command)
            );
        }
        text
    }
}

/// Text on one line that Markdown takes for neither markup nor HTML.
fn markdown_text(text: &str) -> String {
    let escape = |c: char| match c {
        '<' => "&lt;".to_owned(),
        '>' => "&gt;".to_owned(),
        '&' => "&amp;".to_owned(),
        '\\' | '`' | '*' | '_' | '[' | ']' | '|' | '~' | '$' => format!("\\{c}"),
        _ => c.to_string(),
    };
    printable(&one_line(text)).chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_stay_text() {
        assert_eq!(
            markdown_text("a|b\n<i>[x](y)\u{1b}"),
            r"a\|b &lt;i&gt;\[x\](y)\\u{1b}"
        );
    }
}
