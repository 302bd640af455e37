//! The command reference, `docs/commands.md`, made from the parser's own definitions.

use clap::{Arg, Command, CommandFactory};

use crate::cli::console;
use crate::cli::exit::{EXIT_CODES, Exit, Outcome};

const OPENING: &str = "\
# Commands

<!-- Made by `rigfarm commands > docs/commands.md`. Edit the help in bench/cli, not this page. -->

A *candidate* is a build folder, a Spine `.json` or `.skel`, or a `.glb` or `.gltf`. `--json -` is stdout. Progress,
warnings and errors go to stderr, in colour only on a terminal and without `NO_COLOR`.
";

/// The arguments under one heading of a command's help.
#[derive(PartialEq)]
struct Group {
    heading: Option<String>,
    table: String,
}

pub fn run() -> Outcome {
    let mut root = crate::cli::Arguments::command().disable_help_subcommand(true);
    root.build();
    let commands: Vec<&Command> = root
        .get_subcommands()
        .filter(|command| !command.is_hide_set())
        .collect();
    let mut page = format!("{OPENING}\n```\n{EXIT_CODES}\n```\n\n| Command | Does |\n|---|---|\n");
    for command in &commands {
        page += &format!(
            "| [`{0}`](#{0}) | {1} |\n",
            command.get_name(),
            cell(command.get_about())
        );
    }
    let mut shown = Vec::new();
    page.extend(commands.iter().map(|command| section(command, &mut shown)));
    console::say(page)?;
    Ok(Exit::Done)
}

/// A headed group that is in `shown`, with the command that showed it, becomes a link.
fn section<'a>(command: &'a Command, shown: &mut Vec<(&'a str, Group)>) -> String {
    let name = command.get_name();
    let usage = command.clone().render_usage().to_string();
    let notes = command
        .get_after_help()
        .map(|notes| format!("\n\n{notes}"))
        .unwrap_or_default();
    let mut text = format!(
        "\n## {name}\n\n{}.\n\n```\n{usage}{notes}\n```\n",
        cell(command.get_about())
    );
    for group in groups(command) {
        let earlier = shown.iter().find(|(_, earlier)| *earlier == group);
        text += &match (&group.heading, earlier) {
            (Some(heading), Some((other, _))) => {
                format!("\n{heading}: as for [`{other}`](#{other}).\n")
            }
            (heading, _) => {
                format!(
                    "\n| {} | Meaning |\n|---|---|\n{}",
                    heading.as_deref().unwrap_or("Argument"),
                    group.table
                )
            }
        };
        shown.push((name, group));
    }
    text
}

fn groups(command: &Command) -> Vec<Group> {
    let mut groups: Vec<Group> = Vec::new();
    let mut arguments: Vec<&Arg> = command
        .get_arguments()
        .filter(|argument| !argument.is_hide_set() && argument.get_id() != "help")
        .collect();
    arguments.sort_by_key(|argument| {
        (
            argument.get_help_heading().is_some(),
            !argument.is_positional(),
        )
    });
    for argument in arguments {
        let heading = argument.get_help_heading().map(str::to_owned);
        match groups.iter_mut().find(|group| group.heading == heading) {
            Some(group) => group.table += &row(argument),
            None => groups.push(Group {
                heading,
                table: row(argument),
            }),
        }
    }
    groups
}

fn row(argument: &Arg) -> String {
    let mut meaning = cell(argument.get_long_help().or(argument.get_help()));
    if argument.get_action().takes_values() {
        for value in argument
            .get_possible_values()
            .iter()
            .filter(|value| !value.is_hide_set())
        {
            meaning += &format!("<br>`{}` {}", value.get_name(), cell(value.get_help()));
        }
        for default in argument.get_default_values() {
            meaning += &format!("<br>Default: `{}`", default.display());
        }
    }
    if let Some(variable) = argument.get_env() {
        meaning += &format!("<br>Variable: `{}`", variable.display());
    }
    format!(
        "| `{}` | {} |\n",
        argument.to_string().replace('|', "\\|"),
        meaning.trim_end()
    )
}

/// Help text on one line, safe in a table.
fn cell(text: Option<&impl ToString>) -> String {
    let text = text.map(ToString::to_string).unwrap_or_default();
    let text = text
        .split_whitespace()
        .collect::<Vec<_>>()
        .join(" ")
        .replace('|', "\\|");
    let is_code = [false, true].into_iter().cycle();
    let escape = |part: &str| part.replace('<', "&lt;").replace('*', "\\*");
    let parts = text
        .split('`')
        .zip(is_code)
        .map(|(part, is_code)| if is_code { part.into() } else { escape(part) });
    parts.collect::<Vec<String>>().join("`")
}
