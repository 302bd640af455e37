//! The pictures of an animated file. Each depends on those before it, so all are decoded once and put on disk.

use std::path::Path;

use rigfarm_files::FileError;

use super::folder::refuse;
use super::picture_file::PictureFile;
use crate::{Reference, RenderError, Rgba, Shelved, SpillFile};

#[derive(Debug)]
pub(super) struct Animated {
    shelf: SpillFile,
    pictures: Vec<Shelved>,
    /// How long each picture shows, in milliseconds; empty if the file gives no picture any time.
    pub delays: Vec<f64>,
}

fn no_room(error: std::io::Error) -> RenderError {
    FileError::Unwritable(std::env::temp_dir(), error).into()
}

impl Animated {
    pub fn decode(file: &PictureFile, path: &Path, background: Rgba) -> Result<Self, RenderError> {
        let shelf = tempfile::tempfile()
            .and_then(SpillFile::new)
            .map_err(no_room)?;
        let mut timed = Vec::new();
        for picture in file.pictures().map_err(|problem| refuse(path, problem))? {
            let mut picture = picture.map_err(|problem| refuse(path, problem))?;
            picture.image.flatten(background);
            timed.push((
                shelf
                    .put(&Reference::new(&picture.image, background))
                    .map_err(no_room)?,
                picture.delay,
            ));
        }
        if timed.len() < file.count {
            return Err(refuse(
                path,
                format!(
                    "it promises {} frames, and holds {}",
                    file.count,
                    timed.len()
                ),
            ));
        }
        let Some(shortest) = timed
            .iter()
            .map(|&(_, delay)| delay)
            .filter(|&delay| delay > 0.0)
            .reduce(f64::min)
        else {
            return Ok(Self {
                shelf,
                pictures: timed.into_iter().map(|(picture, _)| picture).collect(),
                delays: vec![],
            });
        };
        // Among timed pictures, one without a delay is a step towards the next. The last always shows.
        if let Some((_, last)) = timed.last_mut().filter(|(_, delay)| *delay == 0.0) {
            *last = shortest;
        }
        let (pictures, delays) = timed.into_iter().filter(|&(_, delay)| delay > 0.0).unzip();
        Ok(Self {
            shelf,
            pictures,
            delays,
        })
    }

    pub fn count(&self) -> usize {
        self.pictures.len()
    }

    pub fn picture(&self, index: usize) -> Result<Reference, RenderError> {
        self.shelf.get(&self.pictures[index]).map_err(no_room)
    }
}
