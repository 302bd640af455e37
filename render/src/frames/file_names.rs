//! What the names of loose frames say: which files are one run, their numbers, a rate and a view.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use crate::View;

/// The extensions of picture files. Of two files that differ only in this, the earlier is read.
const EXTENSIONS: [&str; 6] = ["png", "apng", "webp", "gif", "jpg", "jpeg"];
const SEPARATORS: [char; 5] = ['_', '-', '.', ' ', '@'];

/// A picture file's name without its extension, and that extension's place in [`EXTENSIONS`].
pub(super) fn split_extension(name: &str) -> Option<(&str, usize)> {
    let (stem, extension) = name.rsplit_once('.').filter(|_| !name.starts_with('.'))?;
    Some((
        stem,
        EXTENSIONS
            .iter()
            .position(|known| known.eq_ignore_ascii_case(extension))?,
    ))
}

/// Files whose names differ only in one number.
#[derive(Debug, PartialEq)]
pub(super) struct Run<'a> {
    /// What comes before the number.
    pub prefix: &'a str,
    suffix: &'a str,
    /// Number and name, ascending.
    pub files: Vec<(usize, &'a str)>,
}

impl Run<'_> {
    /// What the names have in common: `walk@2x` for `walk_01@2x.png`.
    pub fn name(&self) -> String {
        let prefix = self
            .prefix
            .trim_end_matches(['(', '[', '#'])
            .trim_end_matches(SEPARATORS);
        let name = format!("{prefix}{}", self.suffix.trim_start_matches([')', ']']));
        name.trim_start_matches(['_', '-', '.', ' ']).to_owned()
    }
}

/// Where the runs of digits are.
fn numbers(stem: &str) -> Vec<Range<usize>> {
    let mut found: Vec<Range<usize>> = Vec::new();
    for (at, _) in stem
        .bytes()
        .enumerate()
        .filter(|(_, byte)| byte.is_ascii_digit())
    {
        match found.last_mut() {
            Some(last) if last.end == at => last.end += 1,
            _ => found.push(at..at + 1),
        }
    }
    found
}

/// Among names that differ only in their numbers, which number counts the frames.
fn counter(stems: &[&str]) -> Option<usize> {
    let first = stems[0];
    let places = numbers(first);
    let is_last = |field: usize| {
        first[places[field].end..]
            .trim_start_matches([')', ']'])
            .is_empty()
    };
    // Not the 2 of `@2x`, the 24 of `24fps`, or a side of `64x64`.
    let is_measure = |field: usize| {
        let Range { start, end } = places[field];
        let is_height = field > 0 && &first[places[field - 1].end..start] == "x";
        is_height
            || ["x", "fps", "px"]
                .iter()
                .any(|unit| first[end..].to_lowercase().starts_with(unit))
    };
    let counts = |field: usize| {
        let values: BTreeSet<&str> = stems
            .iter()
            .map(|stem| &stem[numbers(stem).swap_remove(field)])
            .collect();
        values.len() > 1
            || (is_last(field) && values.iter().all(|value| value.parse() == Ok(0_usize)))
    };
    let mut fields = (0..places.len()).rev().filter(|&field| !is_measure(field));
    fields
        .clone()
        .find(|&field| counts(field))
        .or(fields.find(|&field| is_last(field)))
}

/// Sorts the picture files among `names` into numbered runs and single files.
pub(super) fn runs(names: &[String]) -> (Vec<Run<'_>>, Vec<&str>) {
    let mut by_stem = BTreeMap::<&str, (usize, &str)>::new();
    for name in names {
        let Some((stem, rank)) = split_extension(name) else {
            continue;
        };
        let best = by_stem.entry(stem).or_insert((rank, name));
        *best = (rank, name.as_str()).min(*best);
    }
    let mut alike = BTreeMap::<String, Vec<&str>>::new();
    for &stem in by_stem.keys() {
        let mut pattern = stem.to_owned();
        numbers(stem)
            .into_iter()
            .rev()
            .for_each(|place| pattern.replace_range(place, "0"));
        alike.entry(pattern).or_default().push(stem);
    }
    let mut numbered = BTreeMap::<(&str, &str), Vec<(usize, &str)>>::new();
    let mut single = Vec::new();
    for stems in alike.into_values() {
        let field = counter(&stems);
        for stem in stems {
            let name = by_stem[stem].1;
            let place = field.map(|field| numbers(stem).swap_remove(field));
            match place.and_then(|place| Some((stem[place.clone()].parse().ok()?, place))) {
                Some((number, place)) => {
                    numbered
                        .entry((&stem[..place.start], &stem[place.end..]))
                        .or_default()
                        .push((number, name));
                }
                None => single.push(name),
            }
        }
    }
    numbered
        .values_mut()
        .for_each(|files| files.sort_unstable());
    (
        numbered
            .into_iter()
            .map(|((prefix, suffix), files)| Run {
                prefix,
                suffix,
                files,
            })
            .collect(),
        single,
    )
}

/// `walk@24fps` or `walk_24fps` as `("walk", Some(24))`.
pub(super) fn split_rate(name: &str) -> (String, Option<f64>) {
    let found = name
        .to_ascii_lowercase()
        .rmatch_indices("fps")
        .find_map(|(unit, _)| {
            let head = name[..unit].trim_end_matches(' ');
            let digits = head[head
                .trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
                .len()..]
                .trim_matches('.');
            let fps = digits
                .parse()
                .ok()
                .filter(|fps: &f64| fps.is_finite() && *fps > 0.0)?;
            let before = head
                .trim_end_matches('.')
                .strip_suffix(digits)?
                .trim_end_matches(SEPARATORS);
            Some((
                format!("{before}{}", &name[unit + "fps".len()..]),
                Some(fps),
            ))
        });
    found.unwrap_or_else(|| (name.to_owned(), None))
}

/// `walk@side` as `("walk", View::SIDE)`.
pub(super) fn split_view(name: &str) -> (&str, View) {
    name.rsplit_once('@')
        .and_then(|(stem, view)| Some((stem, view.parse().ok()?)))
        .unwrap_or((name, View::FRONT))
}

/// Whether a run's name says nothing of what it shows, so that its folder's name must.
pub(super) fn is_generic(name: &str) -> bool {
    let bare = name.split('@').next().unwrap_or_default().to_lowercase();
    matches!(bare.as_str(), "" | "f" | "frame")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(names: &str) -> Vec<(String, Vec<usize>)> {
        let names: Vec<String> = names.split(',').map(str::to_owned).collect();
        runs(&names)
            .0
            .iter()
            .map(|run| (run.name(), run.files.iter().map(|file| file.0).collect()))
            .collect()
    }

    #[test]
    fn the_number_that_counts_is_found_wherever_it_stands() {
        for (names, name, numbers) in [
            ("wave (9).png,wave (10).png", "wave", [9, 10]),
            ("wave_00@2x.png,wave_01@2x.png", "wave@2x", [0, 1]),
            ("wave.1001.JPG,wave.1002.JPG", "wave", [1001, 1002]),
            ("0001_wave.png,0002_wave.png", "wave", [1, 2]),
            ("wave_1_v2.png,wave_2_v2.png", "wave_v2", [1, 2]),
            ("wave_0_64x64.webp,wave_1_64x64.webp", "wave_64x64", [0, 1]),
            (
                "波2_0.png,波2_0.jpg,波2_1.png,notes.txt,._波2_3.png",
                "波2",
                [0, 1],
            ),
        ] {
            assert_eq!(read(names), [(name.to_owned(), numbers.to_vec())]);
        }
        assert_eq!(
            read("hit1_0.png,hit2_0.png"),
            [("hit1".into(), vec![0]), ("hit2".into(), vec![0])]
        );
    }

    #[test]
    fn a_rate_is_read_and_taken_out_of_a_name() {
        for (name, rest, fps) in [
            ("walk@12.5fps", "walk", 12.5),
            ("walk.24FPS_hd", "walk_hd", 24.0),
            ("30 fps", "", 30.0),
        ] {
            assert_eq!(split_rate(name), (rest.to_owned(), Some(fps)));
        }
        assert_eq!(
            split_rate("fps-hands@0fps"),
            ("fps-hands@0fps".to_owned(), None)
        );
    }
}
