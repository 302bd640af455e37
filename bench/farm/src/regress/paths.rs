//! Keeping this machine's paths out of the results, so that they are the same bytes wherever a run is made.

use std::path::{MAIN_SEPARATOR, Path};

use rigfarm_open::slashed;

/// Rewrites the paths in a message to start from the asset folder.
pub(crate) struct RelativePaths {
    /// A folder as messages spell it, whether that is absolute, and what stands for it. The longest comes first.
    folders: Vec<(String, bool, String)>,
}

impl RelativePaths {
    /// `baseline_as` stands for the baseline's folder, and ends in `/` unless it is empty.
    pub fn new(assets: &Path, baseline: &Path, baseline_as: &str) -> Self {
        let mut folders = Vec::new();
        for (folder, start) in [(assets, ""), (baseline, baseline_as)] {
            for spelling in [Ok(folder.to_owned()), folder.canonicalize()]
                .into_iter()
                .flatten()
            {
                let named = spelling
                    .ancestors()
                    .filter(|folder| folder.parent().is_some());
                for (up, folder) in named.enumerate() {
                    let text = folder.display().to_string();
                    let text = format!(
                        "{}{MAIN_SEPARATOR}",
                        text.trim_end_matches(['/', MAIN_SEPARATOR])
                    );
                    folders.push((
                        text,
                        folder.is_absolute(),
                        format!("{start}{}", "../".repeat(up)),
                    ));
                }
            }
        }
        folders.sort_by_key(|(text, ..)| std::cmp::Reverse(text.len()));
        Self { folders }
    }

    pub fn rewrite(&self, message: &str) -> String {
        let mut rewritten = String::new();
        let mut rest = message;
        let mut before = ' ';
        while let Some(next) = rest.chars().next() {
            // In quotes, what looks like a relative path may be the name of a region.
            let can_start = |is_absolute| {
                before.is_whitespace() || before == '(' || (is_absolute && before == '"')
            };
            let mut folders = self.folders.iter();
            match folders
                .find(|(text, is_absolute, _)| can_start(*is_absolute) && rest.starts_with(text))
            {
                Some((text, _, stand_in)) => {
                    rewritten += stand_in;
                    rest = &rest[text.len()..];
                    before = '/';
                }
                None => {
                    rewritten.push(next);
                    rest = &rest[next.len_utf8()..];
                    before = next;
                }
            }
        }
        rewritten
    }
}

/// A folder as it was named, or by its last part if that was in full.
pub(crate) fn folder_name(folder: &Path) -> String {
    let last = folder.file_name().filter(|_| folder.is_absolute());
    slashed(last.map_or(folder, Path::new))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_message_is_the_same_however_the_folder_was_named() {
        for game in ["/nowhere/my game", "my game", "../my game"] {
            let paths = RelativePaths::new(
                format!("{game}/art/").as_ref(),
                format!("{game}/kept").as_ref(),
                "baseline/",
            );
            let message = format!(
                "{game}/art/a.json: \"art/x\" is not in {game}/b.atlas ({game}/kept/files/0)"
            );
            assert_eq!(
                paths.rewrite(&message),
                "a.json: \"art/x\" is not in ../b.atlas (baseline/files/0)"
            );
        }
    }
}
