//! The order in which the Spine editor lists names. Data in another order is renumbered when the editor imports it.

use std::cmp::Ordering;

use crate::read::{Name, Problems};

/// A name, or one folder of it, as the editor compares it.
struct Folded {
    /// A character, or `'0'` with the length and digits of a number.
    tokens: Vec<(char, usize, String)>,
    /// Leading zeros of each number.
    zeros: Vec<usize>,
    spaces: usize,
}

fn fold(name: &str) -> Folded {
    let plain = |c: char| match c {
        '\u{3000}' => ' ',
        '０'..='９' => char::from(b'0' + (c as u32 - '０' as u32) as u8),
        _ if c.to_uppercase().len() == 1 => c.to_uppercase().next().unwrap_or(c),
        _ => c,
    };
    let mut folded = Folded {
        tokens: Vec::new(),
        zeros: Vec::new(),
        spaces: 0,
    };
    let mut rest = name.chars().map(plain).peekable();
    while let Some(c) = rest.next() {
        if c == ' ' {
            folded.spaces += 1;
        } else if c.is_ascii_digit() {
            let run: String = [c]
                .into_iter()
                .chain(std::iter::from_fn(|| rest.next_if(char::is_ascii_digit)))
                .collect();
            let digits = run.trim_start_matches('0');
            folded.zeros.push(run.len() - digits.len());
            folded.tokens.push(('0', digits.len(), digits.into()));
        } else {
            folded.tokens.push((c, 0, String::new()));
        }
    }
    folded
}

/// The order of two names in one folder, and why the editor's is not known if it is not.
fn compare_siblings(a: &Folded, b: &Folded) -> (Ordering, Option<&'static str>) {
    if let Some((a, b)) = a.tokens.iter().zip(&b.tokens).find(|(a, b)| a != b) {
        let odd_space = a.0.is_whitespace() || b.0.is_whitespace();
        return (
            a.cmp(b),
            odd_space.then_some("they differ first in white space other than a space"),
        );
    }
    let order = a.tokens.len().cmp(&b.tokens.len());
    let differs = |way| a.zeros.iter().zip(&b.zeros).any(|(a, b)| a.cmp(b) == way);
    let crossed = order.is_eq() && differs(Ordering::Less) && differs(Ordering::Greater);
    let order = order
        .then(a.zeros.cmp(&b.zeros))
        .then(a.spaces.cmp(&b.spaces));
    (
        order,
        crossed.then_some("they differ only in leading zeros, and each has more somewhere"),
    )
}

type Parts<'a> = Vec<(&'a str, Folded)>;

fn compare(a: &Parts, b: &Parts) -> (Ordering, Option<&'static str>) {
    let mut doubt = None;
    for (level, ((a_text, a_part), (b_text, b_part))) in a.iter().zip(b).enumerate() {
        let a_is_folder = level + 1 < a.len();
        let b_is_folder = level + 1 < b.len();
        if a_is_folder != b_is_folder {
            // At the root names come before folders; within a folder, after them.
            return (
                if a_is_folder == (level == 0) {
                    Ordering::Greater
                } else {
                    Ordering::Less
                },
                doubt,
            );
        }
        let (order, reason) = compare_siblings(a_part, b_part);
        if order.is_ne() {
            return (order, doubt.or(reason));
        }
        if a_is_folder && a_text != b_text {
            doubt = Some("their folders differ only in letter case or spacing");
        }
    }
    (Ordering::Equal, doubt)
}

/// Sorts as the editor does, ties staying as declared, and refuses neighbours whose order it leaves open.
pub(crate) fn editor_order<'a, T>(
    items: impl IntoIterator<Item = (&'a Name, T)>,
    problems: &Problems,
) -> Vec<(&'a Name, T)> {
    let parts = |name: &'a Name| {
        name.text
            .split('/')
            .map(|part| (part, fold(part)))
            .collect::<Parts>()
    };
    let mut keyed: Vec<_> = items
        .into_iter()
        .map(|item| (parts(item.0), item))
        .collect();
    keyed.sort_by(|a, b| compare(&a.0, &b.0).0);
    for pair in keyed.windows(2) {
        if let (_, Some(reason)) = compare(&pair[0].0, &pair[1].0) {
            let a = pair[0].1.0;
            let b = pair[1].1.0;
            problems.conflict(
                b.at,
                format!("the editor's order for {a} and {b} is not known: {reason}; rename one"),
            );
        }
    }
    keyed.into_iter().map(|(_, item)| item).collect()
}

/// Moves names that are plain integers to the front, where a JavaScript runtime puts such keys when it reads them.
pub(crate) fn integers_first<T>(items: &mut [(&Name, T)]) {
    let integer = |name: &Name| {
        name.parse::<u32>()
            .ok()
            .filter(|number| number.to_string() == name.text)
    };
    items.sort_by_key(|(name, _)| integer(name).unwrap_or(u32::MAX));
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::read::Place;

    fn sorted(names: &[&str]) -> (Vec<String>, usize) {
        let names: Vec<Name> = names
            .iter()
            .map(|name| Name::new(*name, Place::default()))
            .collect();
        let problems = Problems::default();
        let sorted = editor_order(names.iter().map(|name| (name, ())), &problems);
        (
            sorted.iter().map(|(name, ())| name.text.clone()).collect(),
            problems.count(),
        )
    }

    #[test]
    fn names_sort_as_in_the_editor() {
        let order = [
            "a2", "a 2", "a02", "A3", "a１０", "ab", "a_", "z", "b/c/x", "b/a", "c/a",
        ];
        let mut shuffled = order;
        shuffled.reverse();
        assert_eq!(sorted(&shuffled), (order.map(String::from).to_vec(), 0));
        assert_eq!(sorted(&["b", "B", "a"]).0, ["a", "b", "B"]);
    }

    #[test]
    fn an_order_that_is_not_known_is_refused() {
        for pair in [["x01y1", "x1y01"], ["a\tb", "a-b"], ["Dir/a", "dir/b"]] {
            assert_eq!(sorted(&pair).1, 1, "{pair:?}");
        }
    }
}
