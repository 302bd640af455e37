//! Bounded reads, and text as editors save it.

use std::borrow::Cow;
use std::path::Path;

use crate::{FileError, MAX_FILE_BYTES, decode_text};

/// A Git LFS pointer is shorter than this many bytes, by its specification.
const LFS_POINTER_BYTES: usize = 1024;

/// Reads a regular file of at most [`MAX_FILE_BYTES`] that is not a Git LFS pointer.
pub fn read_bytes(path: &Path) -> Result<Vec<u8>, FileError> {
    let unreadable = |error| FileError::Unreadable(path.to_owned(), error);
    let facts = path.metadata().map_err(unreadable)?;
    if !facts.is_file() {
        return Err(FileError::NotRegular(path.to_owned()));
    }
    if facts.len() > MAX_FILE_BYTES {
        return Err(FileError::TooLarge(path.to_owned(), facts.len()));
    }
    crate::run::note_input(path, &facts);
    let bytes = std::fs::read(path).map_err(unreadable)?;
    if is_lfs_pointer(&bytes) {
        return Err(FileError::LfsPointer(path.to_owned()));
    }
    Ok(bytes)
}

/// Whether this is the stub that Git leaves in place of a file that LFS has not fetched.
pub fn is_lfs_pointer(bytes: &[u8]) -> bool {
    bytes.len() < LFS_POINTER_BYTES
        && decode_text(bytes).is_some_and(|text| {
            text.trim_start()
                .starts_with("version https://git-lfs.github.com/")
        })
}

/// Reads a file as [`read_bytes`] does, and decodes it with [`decode_text`].
pub fn read_text(path: &Path) -> Result<String, FileError> {
    into_text(&read_bytes(path)?, path)
}

pub(crate) fn into_text(bytes: &[u8], path: &Path) -> Result<String, FileError> {
    decode_text(bytes)
        .map(Cow::into_owned)
        .ok_or_else(|| FileError::NotText(path.to_owned()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_pointer_is_known_however_it_was_saved_and_a_text_about_one_is_not() {
        let pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 1234\n";
        let wide: Vec<u8> = format!("\u{feff}{pointer}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect();
        assert!(is_lfs_pointer(pointer.as_bytes()));
        assert!(is_lfs_pointer(
            format!("\u{feff}\r\n{}", pointer.replace('\n', "\r\n")).as_bytes()
        ));
        assert!(is_lfs_pointer(&wide));
        assert!(!is_lfs_pointer(
            format!("A pointer reads:\n{pointer}").as_bytes()
        ));
        assert!(!is_lfs_pointer(pointer.repeat(20).as_bytes()));
    }

    #[test]
    fn folders_and_huge_files_are_refused_unread() {
        let folder = tempfile::tempdir().unwrap();
        assert!(matches!(
            read_bytes(folder.path()),
            Err(FileError::NotRegular(_))
        ));
        let huge = folder.path().join("huge");
        std::fs::File::create(&huge)
            .unwrap()
            .set_len(MAX_FILE_BYTES + 1)
            .unwrap();
        assert!(matches!(read_bytes(&huge), Err(FileError::TooLarge(..))));
    }
}
