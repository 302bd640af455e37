//! The commands and flags of rigc that rigfarm lacks. They are refused by name, and never offered.

use clap::error::{ContextKind, ContextValue};

use rigfarm::{Error, Fault};

/// Each with the nearest thing that there is.
const UNBUILT: [(&str, &str); 9] = [
    (
        "inspect",
        "`rigfarm info` lists a rig, and `rigfarm preview` shows it",
    ),
    (
        "repack",
        "use `rigfarm ingest`, then `rigfarm build --pack`",
    ),
    (
        "bonedist",
        "`rigfarm sample` prints the bones of every frame",
    ),
    (
        "skills",
        "`rigfarm guide` explains the gate's rules, and `rigfarm schema` gives the formats",
    ),
    ("--bones", "`rigfarm check` names the bone that is wrong"),
    (
        "--all-bones",
        "`rigfarm check` names the bone that is wrong",
    ),
    (
        "--geometry",
        "`rigfarm sample` prints the geometry of every frame",
    ),
    (
        "--folds",
        "`rigfarm guide A39` describes the rule that finds folds",
    ),
    (
        "--environment",
        "physics takes its wind and gravity from the rig",
    ),
];

/// The refusal, if what the parser did not know is one of rigc's.
pub fn refusal(error: &clap::Error) -> Option<Error> {
    let unknown = error
        .get(ContextKind::InvalidSubcommand)
        .or_else(|| error.get(ContextKind::InvalidArg));
    let Some(ContextValue::String(unknown)) = unknown else {
        return None;
    };
    let (name, instead) = UNBUILT.iter().find(|(name, _)| name == unknown)?;
    Some(Error::new(
        Fault::Usage,
        "not-built",
        format_args!("rigfarm does not have rigc's `{name}`; {instead}"),
    ))
}
