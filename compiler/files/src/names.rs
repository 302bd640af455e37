//! Users' names in messages and in file names.

use std::borrow::Cow;

/// Bytes of a name kept in a file name, leaving room for suffixes under the usual limit of 255.
const MAX_NAME_BYTES: usize = 120;

/// Up to three of `known` that `wanted` may be a misspelling of, nearest first.
pub fn nearest<'a>(wanted: &str, known: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    // Edit distance is quadratic, and nobody misspells a name this long.
    let fold = |name: &str| {
        name.chars()
            .take(80)
            .flat_map(char::to_lowercase)
            .collect::<String>()
    };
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
