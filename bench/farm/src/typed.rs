//! Commands that a report offers, written as a user would type them where the run was started.

use std::path::Path;

use rigfarm_open::slashed;

/// A path from the working folder. One that lies elsewhere is a fact of this machine, and becomes `placeholder`.
pub(crate) fn path_word(path: &Path, placeholder: &str) -> String {
    let here = std::env::current_dir().unwrap_or_default();
    match path.strip_prefix(here).unwrap_or(path) {
        way if way.is_absolute() => placeholder.to_owned(),
        way if way.as_os_str().is_empty() => ".".to_owned(),
        way => slashed(way),
    }
}

/// `--flag=value`, if there is a value.
pub(crate) fn flag(name: &str, value: Option<impl std::fmt::Display>) -> Option<String> {
    value.map(|value| format!("--{name}={value}"))
}

/// Words as a POSIX shell reads them back.
pub(crate) fn shell_line(words: &[String]) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "_./:@=+,-".contains(letter);
    let quoted = |word: &String| match word.chars().all(is_plain) {
        true => word.clone(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    };
    Vec::from_iter(words.iter().map(quoted)).join(" ")
}
