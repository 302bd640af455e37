//! Defold's `.atlas`, which packs nothing: it lists loose images from the top of the game's folder.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use rigfarm_files::fold_name;

use super::loose::LooseImage;
use crate::file::InputFile;
use crate::names::{find_file, folder_of};
use crate::root::Root;

/// The images that a Defold atlas lists.
#[derive(Debug)]
pub(super) struct ImageList {
    pub file: InputFile,
    /// Each image's path from the top, by every folded name that a region may have for it.
    images: HashMap<String, String>,
    /// The top of the game's folder.
    top: PathBuf,
}

impl ImageList {
    /// `None` if the text is not such a list.
    pub fn parse(text: &str, file: InputFile) -> Option<Self> {
        let fields = quoted_fields(text);
        let (_, first) = fields.iter().find(|(key, _)| *key == "image")?;
        let top = top_folder(folder_of(&file.path), first.trim_start_matches('/'));
        let renames = fields.iter().find(|(key, _)| *key == "rename_patterns");
        let renames = renames.map_or("", |(_, patterns)| patterns);
        let mut images = HashMap::new();
        let mut animation = None;
        for (key, value) in &fields {
            match *key {
                // An animation shows its first image under its own name.
                "id" => animation = Some(value.clone()),
                "image" => {
                    let path = value.trim_start_matches('/');
                    for name in animation.take().into_iter().chain(names_of(path, renames)) {
                        images
                            .entry(fold_name(&name))
                            .or_insert_with(|| path.to_owned());
                    }
                }
                _ => {}
            }
        }
        Some(Self { file, images, top })
    }

    /// The images of those regions that it lists, whether or not the files are there.
    pub fn images<'a>(&self, regions: &[&'a str]) -> Vec<LooseImage<'a>> {
        let listed = regions
            .iter()
            .filter_map(|&region| Some((region, self.images.get(&fold_name(region))?)));
        listed
            .map(|(region, path)| {
                (
                    region,
                    find_file(&self.top, path).unwrap_or_else(|_| self.top.join(path)),
                )
            })
            .collect()
    }
}

/// The folder above a list in which `game.project` or the list's first image is.
fn top_folder(folder: &Path, image: &str) -> PathBuf {
    Root::upwards(folder)
        .map(|root| root.path)
        .find(|top| top.join("game.project").exists() || find_file(top, image).is_ok())
        .unwrap_or_else(|| folder.to_owned())
}

/// `hat` as `renames` leaves it, then `hat`, `gold/hat` and so on for `gold/hat.png`.
fn names_of(path: &str, renames: &str) -> Vec<String> {
    let bare = path.rsplit_once('.').map_or(path, |(bare, _)| bare);
    let stem = bare.rsplit('/').next().unwrap_or(bare);
    let patterns = renames
        .split(',')
        .filter_map(|pattern| pattern.split_once('='));
    let renamed = patterns.fold(stem.to_owned(), |name, (from, to)| {
        name.replace(from.trim(), to.trim())
    });
    let tails = bare
        .rmatch_indices('/')
        .map(|(at, _)| &bare[at + 1..])
        .chain([bare]);
    [renamed]
        .into_iter()
        .chain(tails.map(str::to_owned))
        .collect()
}

/// Each `key: "value"` of the text, in order.
fn quoted_fields(text: &str) -> Vec<(&str, String)> {
    let pieces: Vec<&str> = text.split('"').collect();
    let mut fields = Vec::new();
    for pair in pieces
        .chunks_exact(2)
        .filter(|pair| pair[0].trim_end().ends_with(':'))
    {
        let words = pair[0].split(|c: char| !c.is_alphanumeric() && c != '_');
        fields.extend(
            words
                .rev()
                .find(|word| !word.is_empty())
                .map(|key| (key, unescaped(pair[1]))),
        );
    }
    fields
}

/// Defold writes each byte of a letter outside ASCII as a backslash and three octal digits.
fn unescaped(value: &str) -> String {
    let mut pieces = value.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for piece in pieces {
        let code = piece
            .get(..3)
            .and_then(|digits| u8::from_str_radix(digits, 8).ok());
        bytes.extend(code);
        bytes.extend(piece.bytes().skip(if code.is_some() { 3 } else { 0 }));
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
