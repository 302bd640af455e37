//! The rigfarm ladder, embedded so that an installed binary has it: eight rungs, a full character and a 3D figure, each
//! with its art, specs, brief, attempts and reference frames or their digests.
//!
//! Internal to rigfarm: use the `rigfarm` crate.

use std::path::{Path, PathBuf};
use std::{fs, io};

/// The file that describes the ladder.
pub const DESCRIPTION: &str = "ladder.toml";

/// Every file of the ladder: its path, with `/` between the parts, and its bytes.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/files.rs"));

/// Writes every file beneath `folder`, and returns the path of the [`DESCRIPTION`].
pub fn unpack(folder: &Path) -> io::Result<PathBuf> {
    for (name, bytes) in FILES {
        let path = folder.join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder))?;
        fs::write(path, bytes)?;
    }
    Ok(folder.join(DESCRIPTION))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_ladder_is_under_8_mb() {
        assert!(FILES.iter().map(|(_, bytes)| bytes.len()).sum::<usize>() < 8_000_000);
    }

    #[test]
    fn every_image_has_its_drawing_and_every_drawing_its_image() {
        let stems = |folder: &str, ending: &str| -> Vec<_> {
            let mut stems: Vec<_> = FILES
                .iter()
                .filter_map(|(name, _)| name.strip_suffix(ending)?.split_once(folder))
                .collect();
            stems.sort_unstable();
            stems
        };
        assert!(stems("/art/", ".svg").contains(&("fox", "head")));
        assert_eq!(stems("/art/", ".svg"), stems("/images/", ".png"));
    }
}
