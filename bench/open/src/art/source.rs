//! One place that may hold a skeleton's regions.

use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, decode_text};

use super::defold::ImageList;
use super::joined::Art;
use super::loose;
use crate::error::OpenError;
use crate::file::{InputFile, Role};

#[derive(Debug)]
pub(super) enum Source {
    Atlas(Art),
    List(ImageList),
    /// A folder of loose images.
    Folder(PathBuf),
}

impl Source {
    /// Reads a Spine atlas or a Defold one.
    pub fn read(path: &Path, fence: &Fence) -> Result<Self, OpenError> {
        let bytes = fence.read_bytes(path)?;
        let list = decode_text(&bytes)
            .filter(|text| text.contains('{'))
            .and_then(|text| ImageList::parse(&text, InputFile::new(path, Role::Atlas, &bytes)));
        list.map_or_else(
            || Art::parse(&bytes, path).map(Self::Atlas),
            |list| Ok(Self::List(list)),
        )
    }

    pub fn path(&self) -> &Path {
        match self {
            Self::Atlas(art) => &art.path,
            Self::List(list) => &list.file.path,
            Self::Folder(folder) => folder,
        }
    }

    /// The size of its file.
    pub fn bytes(&self) -> usize {
        match self {
            Self::Atlas(art) => art.files.iter().map(|file| file.size).sum(),
            Self::List(list) => list.file.size,
            Self::Folder(_) => 0,
        }
    }

    /// Those of the regions that it has, in their order.
    pub fn held<'a>(&self, regions: &[&'a str]) -> Vec<&'a str> {
        let images = match self {
            Self::Atlas(art) => {
                let known = art.atlas.by_name();
                return regions
                    .iter()
                    .copied()
                    .filter(|&region| known.get(region).is_some())
                    .collect();
            }
            Self::List(list) => list.images(regions),
            Self::Folder(folder) => loose::images_in(folder, regions),
        };
        images.into_iter().map(|(region, _)| region).collect()
    }

    /// Its art. Of loose images, only those of these regions are looked at.
    pub fn art(&self, regions: &[&str], fence: &Fence) -> Result<Art, OpenError> {
        match self {
            Self::Atlas(art) => Ok(art.clone()),
            Self::List(list) => {
                let art = loose::art_of(&list.images(regions), self.path(), fence)?;
                Ok(Art {
                    files: vec![list.file.clone()],
                    ..art
                })
            }
            Self::Folder(folder) => {
                loose::art_of(&loose::images_in(folder, regions), folder, fence)
            }
        }
    }
}

/// The art in atlases, or folders of loose images, that the user named.
pub(crate) fn named_art(
    paths: &[PathBuf],
    regions: &[&str],
    fence: &Fence,
) -> Result<Art, OpenError> {
    let mut parts = Vec::new();
    for path in paths {
        let source = if path.is_dir() {
            Source::Folder(path.clone())
        } else {
            Source::read(path, fence)?
        };
        parts.push(source.art(regions, fence)?);
    }
    Ok(Art::join(parts))
}
