//! The loose images, by name and by where their ink lies.

use std::path::Path;

use glam::DVec2;
use rigfarm_files::read_bytes;
use rigfarm_open::{OpenError, is_image_name, slashed};
use rigfarm_shot::{Alpha, Page};
use walkdir::WalkDir;

use crate::FitError;

/// Each is searched for in every frame.
const MOST_PICTURES: usize = 200;

#[derive(Clone, Debug)]
pub struct Picture {
    /// Its path from the folder, without the extension.
    pub name: String,
    /// In texels, as is all below.
    pub size: DVec2,
    /// The middle of its ink, from its own middle and with y up.
    pub centre: DVec2,
    /// The sum of its alpha.
    pub area: f64,
}

impl Picture {
    /// Its name without the folders.
    pub fn stem(&self) -> &str {
        self.name
            .rsplit_once('/')
            .map_or(&self.name, |parts| parts.1)
    }

    /// Half the side of a square with as much ink.
    pub fn radius(&self) -> f64 {
        self.area.sqrt() / 2.0
    }
}

/// Largest first.
pub fn read(folder: &Path) -> Result<Vec<Picture>, FitError> {
    let refuse = |reason: String| FitError::Request(format!("{}: {reason}", folder.display()));
    let is_shown = |entry: &walkdir::DirEntry| {
        entry.depth() == 0 || !entry.file_name().as_encoded_bytes().starts_with(b".")
    };
    let mut paths = Vec::new();
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .filter_entry(is_shown)
    {
        let path = entry
            .map_err(|error| {
                refuse(
                    error
                        .io_error()
                        .map_or_else(|| error.to_string(), ToString::to_string),
                )
            })?
            .into_path();
        if path.is_file() && is_image_name(&path) {
            paths.push(path);
        }
        if paths.len() > MOST_PICTURES {
            return Err(refuse(format!(
                "it holds over {MOST_PICTURES} images; give the folder of one figure's parts"
            )));
        }
    }
    if paths.is_empty() || !folder.is_dir() {
        return Err(refuse(
            "it is not a folder with PNG, WebP or JPEG images".into(),
        ));
    }
    let mut pictures = paths
        .iter()
        .map(|path| picture(folder, path))
        .collect::<Result<Vec<_>, _>>()?;
    pictures.sort_by(|a, b| a.name.cmp(&b.name));
    pictures.dedup_by(|a, b| a.name == b.name);
    pictures.sort_by(|a, b| b.area.total_cmp(&a.area));
    Ok(pictures)
}

fn picture(folder: &Path, path: &Path) -> Result<Picture, OpenError> {
    let page = Page::decode(&read_bytes(path)?, Alpha::Straight)
        .map_err(|error| OpenError::Page(path.to_owned(), error))?;
    let size = DVec2::new(page.width().into(), page.height().into());
    let mut area = 0.0;
    let mut sum = DVec2::ZERO;
    for (row, texels) in page.texels().chunks(page.width() as usize).enumerate() {
        for (column, texel) in texels.iter().enumerate() {
            let alpha = f64::from(texel[3]) / 255.0;
            area += alpha;
            sum += alpha * (DVec2::new(column as f64, row as f64) + 0.5 - size / 2.0);
        }
    }
    let name = slashed(&path.strip_prefix(folder).unwrap_or(path).with_extension(""));
    Ok(Picture {
        name,
        size,
        centre: sum * DVec2::new(1.0, -1.0) / area.max(1.0),
        area,
    })
}
