//! One atlas that stands for all of a skeleton's art.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use rigfarm_files::{Fence, FileError, decode_text};
use rigfarm_spine::{Atlas, AtlasPage, AtlasRegion, Warning};

use crate::error::OpenError;
use crate::file::{InputFile, Role};
use crate::names::{Missing, find_file, folder_of, slashed};

/// A skeleton's art as one atlas. Several atlases are joined, and a loose image is a page with one region.
#[derive(Clone, Debug, Default)]
pub struct Art {
    /// The pages and regions. The first region of a name wins.
    pub atlas: Atlas,
    /// The folder that the pages' names start from.
    pub folder: PathBuf,
    /// The atlases, or Defold's lists, that it was made from.
    pub files: Vec<InputFile>,
    /// What messages call it: its first atlas, or the folder of its images.
    pub path: PathBuf,
    /// What is doubtful about taking it.
    pub(crate) warnings: Vec<Warning>,
    /// The file as it was read, if the art is one atlas.
    pub(crate) verbatim: Option<Vec<u8>>,
}

impl Art {
    /// An atlas whose pages' names start from `folder`.
    pub fn new(atlas: Atlas, folder: &Path) -> Self {
        Self {
            atlas,
            folder: folder.to_owned(),
            path: folder.to_owned(),
            ..Self::default()
        }
    }

    /// Reads a Spine atlas whose pages lie beside `path`.
    pub fn parse(bytes: &[u8], path: &Path) -> Result<Self, OpenError> {
        let text = decode_text(bytes).ok_or_else(|| FileError::NotText(path.to_owned()))?;
        let atlas = Atlas::parse(&text, &path.display().to_string())?;
        Ok(Self {
            files: vec![InputFile::new(path, Role::Atlas, bytes)],
            path: path.to_owned(),
            verbatim: Some(bytes.to_owned()),
            ..Self::new(atlas, folder_of(path))
        })
    }

    /// The art of all the parts. Where two have a region, the earlier's is taken.
    pub(crate) fn join(mut parts: Vec<Self>) -> Self {
        if parts.len() < 2 {
            return parts.pop().unwrap_or_default();
        }
        let folder = common_folder(parts.iter().map(|part| &*part.folder));
        let mut all = Self {
            path: parts[0].path.clone(),
            ..Self::new(Atlas::default(), &folder)
        };
        for part in parts {
            let first_page = all.atlas.pages.len();
            let way = part.folder.strip_prefix(&folder).unwrap_or(&part.folder);
            for region in part.atlas.regions {
                all.atlas.regions.push(AtlasRegion {
                    page: first_page + region.page,
                    ..region
                });
            }
            for page in part.atlas.pages {
                let name = slashed(&way.join(&page.name));
                all.atlas.pages.push(AtlasPage { name, ..page });
            }
            all.files.extend(part.files);
        }
        all
    }

    /// The file of one of its pages, which need not be spelt quite as the atlas spells it.
    pub fn page_path(&self, page: &AtlasPage, fence: &Fence) -> Result<PathBuf, OpenError> {
        find_file(&self.folder, &page.name).map_err(|Missing { path, hint }| {
            match fence.admit(&path) {
                Ok(()) => OpenError::MissingPage {
                    atlas: self.path.clone(),
                    page: page.name.clone(),
                    hint,
                },
                // The hint lists a folder's files, which is not for a candidate that may not look there.
                Err(refusal) => FileError::from(refusal).into(),
            }
        })
    }

    /// An atlas file that holds it: the very one that was read, if there was just one.
    pub fn to_bytes(&self) -> Vec<u8> {
        self.verbatim
            .clone()
            .unwrap_or_else(|| atlas_text(&self.atlas).into_bytes())
    }
}

/// The longest path that all of them start with.
pub(super) fn common_folder<'a>(folders: impl IntoIterator<Item = &'a Path>) -> PathBuf {
    let shared = folders.into_iter().reduce(|shared, folder| {
        shared
            .ancestors()
            .find(|above| folder.starts_with(above))
            .unwrap_or(Path::new(""))
    });
    shared.map(Path::to_owned).unwrap_or_default()
}

/// An atlas in the text form of Spine 4.
pub fn atlas_text(atlas: &Atlas) -> String {
    let mut blocks: Vec<String> = atlas.pages.iter().map(page_text).collect();
    for region in &atlas.regions {
        if let Some(block) = blocks.get_mut(region.page) {
            block.push_str(&region_text(region));
        }
    }
    blocks.join("\n")
}

fn page_text(page: &AtlasPage) -> String {
    let repeat = match page.repeat {
        [false, false] => None,
        [true, false] => Some("x"),
        [false, true] => Some("y"),
        [true, true] => Some("xy"),
    };
    let fields = [
        (
            "size",
            page.size
                .map(|[width, height]| format!("{width}, {height}")),
        ),
        (
            "filter",
            page.filter.as_ref().map(|filter| filter.join(", ")),
        ),
        ("repeat", repeat.map(str::to_owned)),
        ("pma", page.pma.map(|pma| pma.to_string())),
        ("scale", page.scale.map(|scale| scale.to_string())),
    ];
    block(&page.name, &fields)
}

fn region_text(region: &AtlasRegion) -> String {
    let fields = [
        ("bounds", Some(four_numbers(region.position, region.size))),
        (
            "offsets",
            Some(four_numbers(region.offset, region.original)),
        ),
        (
            "rotate",
            (region.degrees != 0).then(|| region.degrees.to_string()),
        ),
        ("index", region.index.map(|index| index.to_string())),
    ];
    block(&region.name, &fields)
}

fn four_numbers([x, y]: [i32; 2], [width, height]: [i32; 2]) -> String {
    format!("{x}, {y}, {width}, {height}")
}

fn block(name: &str, fields: &[(&str, Option<String>)]) -> String {
    let mut text = format!("{name}\n");
    for (key, value) in fields {
        if let Some(value) = value {
            // Writing to a string cannot fail.
            _ = writeln!(text, "{key}: {value}");
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn joined_atlases_keep_every_field_and_their_own_pages() {
        let body = "p.png\nsize:8,4\nfilter:Nearest,Linear\nrepeat:x\npma:true\nscale:0.5\n\
                    arm\nbounds:1,2,3,4\noffsets:5,6,17,18\nrotate:90\nindex:2\n";
        let body = Art::parse(body.as_bytes(), "game/body/a.atlas".as_ref()).unwrap();
        let hats = Art::parse(
            b"p.png\nsize:2,2\nhat\nbounds:0,0,2,2\n",
            "game/hats/b.atlas".as_ref(),
        )
        .unwrap();
        let all = Art::join(vec![body.clone(), hats]);
        assert_eq!(all.folder, Path::new("game"));
        assert_eq!(all.atlas.regions[0], body.atlas.regions[0]);
        assert_eq!(
            all.atlas.pages[all.atlas.regions[1].page].name,
            "hats/p.png"
        );
        assert_eq!(
            Art::parse(&all.to_bytes(), &all.path).unwrap().atlas,
            all.atlas
        );
    }
}
