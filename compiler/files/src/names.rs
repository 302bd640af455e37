//! Users' names in messages and in file names.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

/// Bytes of a name kept in a file name, leaving room for suffixes under the usual limit of 255.
const MAX_NAME_BYTES: usize = 120;

/// A name in lower case and in Unicode's composed form (NFC). Names that fold alike are one file on macOS.
pub fn fold_name(name: &str) -> String {
    name.nfd().flat_map(char::to_lowercase).nfc().collect()
}

/// Follows a relative path as Windows or macOS would: either slash, any letter case and any Unicode form. An exact name
/// comes first, and one that matches nothing stays as it is.
pub fn find_file(folder: &Path, relative: &str) -> PathBuf {
    let relative = relative.replace('\\', "/");
    let mut path = folder.to_owned();
    for part in Path::new(&relative) {
        path.push(part);
        if !path.exists()
            && let Some(found) = namesake(&path)
        {
            path.set_file_name(found);
        }
    }
    path
}

/// The first entry of a path's folder whose name folds as the path's own does.
fn namesake(path: &Path) -> Option<std::ffi::OsString> {
    let wanted = fold_name(&path.file_name()?.to_string_lossy());
    let entries = Path::new(".").join(path.parent()?).read_dir().ok()?;
    entries
        .filter_map(|entry| Some(entry.ok()?.file_name()))
        .filter(|name| fold_name(&name.to_string_lossy()) == wanted)
        .min()
}

/// Up to three of `known` that `wanted` may be a misspelling of, nearest first.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    // Edit distance is quadratic, and nobody misspells a name this long.
    let fold = |name: &str| fold_name(&String::from_iter(name.chars().take(80)));
    let wanted = fold(wanted);
    let reach = (wanted.chars().count() / 3).max(2);
    let mut near: Vec<(usize, &str)> = known
        .into_iter()
        .filter_map(|name| {
            let folded = fold(name);
            let distance = strsim::osa_distance(&wanted, &folded);
            let nested = wanted.len().min(folded.len()) > 2
                && (folded.contains(&wanted) || wanted.contains(&folded));
            (distance <= reach || nested).then_some((distance, name))
        })
        .collect();
    near.sort_unstable();
    near.dedup();
    near.into_iter().take(3).map(|(_, name)| name).collect()
}

/// `; did you mean "a" or "b"?` for the end of a message, or nothing if no name is [`nearest`].
pub fn did_you_mean<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let quoted: Vec<String> = nearest(wanted, known)
        .iter()
        .map(|name| format!("{name:?}"))
        .collect();
    if quoted.is_empty() {
        String::new()
    } else {
        format!("; did you mean {}?", quoted.join(" or "))
    }
}

/// Text that is safe on a terminal: control characters other than newline and tab are escaped.
pub fn printable(text: &str) -> Cow<'_, str> {
    let unsafe_char = |c: char| c.is_control() && c != '\n' && c != '\t';
    if !text.contains(unsafe_char) {
        return Cow::Borrowed(text);
    }
    text.chars()
        .map(|c| {
            if unsafe_char(c) {
                c.escape_default().to_string()
            } else {
                c.to_string()
            }
        })
        .collect()
}

/// One path component for `name` that works on Linux, macOS and Windows, and that differs from all of `taken` even
/// where letter case is ignored. An ordinary name is unchanged.
pub fn portable_name(name: &str, taken: &[String]) -> String {
    let forbidden = |c: char| c.is_control() || r#"<>:"/\|?*"#.contains(c);
    let mut stem = String::new();
    for c in name.chars().map(|c| if forbidden(c) { '_' } else { c }) {
        if stem.len() < MAX_NAME_BYTES {
            stem.push(c);
        }
    }
    if stem.is_empty() || stem.starts_with(['.', ' ']) || is_device_name(&stem) {
        stem.insert(0, '_');
    }
    if stem.ends_with(['.', ' ']) {
        stem.push('_');
    }
    let mut candidate = stem.clone();
    let mut copy = 1;
    while taken
        .iter()
        .any(|other| other.to_lowercase() == candidate.to_lowercase())
    {
        copy += 1;
        candidate = format!("{stem}~{copy}");
    }
    candidate
}

/// Names that Windows keeps for devices, with any extension.
fn is_device_name(name: &str) -> bool {
    let stem = name
        .split('.')
        .next()
        .unwrap_or_default()
        .trim_end()
        .to_ascii_uppercase();
    match stem.as_bytes() {
        [b'C', b'O', b'M', digit] | [b'L', b'P', b'T', digit] => digit.is_ascii_digit(),
        other => matches!(other, b"CON" | b"PRN" | b"AUX" | b"NUL"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn near_spellings_come_first_and_far_ones_not_at_all() {
        assert_eq!(nearest("Wlak", ["idle", "walk", "portal"]), ["walk"]);
        assert_eq!(did_you_mean("zzzzzz", ["idle"]), "");
    }

    #[test]
    fn names_fold_across_case_and_unicode_forms_but_keep_their_accents() {
        assert_eq!(fold_name("E\u{301}P\u{c9}E.png"), "\u{e9}p\u{e9}e.png");
        assert_eq!(fold_name("\u{304b}\u{3099}"), "\u{304c}");
        assert_ne!(fold_name("\u{e9}"), fold_name("e"));
    }

    #[test]
    fn hostile_names_become_one_harmless_component() {
        for (name, expected) in [
            ("walk", "walk"),
            ("走る", "走る"),
            ("../a", "_.._a"),
            ("nul", "_nul"),
            ("a.", "a._"),
        ] {
            assert_eq!(portable_name(name, &[]), expected);
        }
        assert_eq!(portable_name("Walk", &["walk".into()]), "Walk~2");
    }

    #[test]
    fn escape_sequences_do_not_reach_the_terminal() {
        assert_eq!(printable("a\u{1b}[2J\n"), "a\\u{1b}[2J\n");
    }
}
