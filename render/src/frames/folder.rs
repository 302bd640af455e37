//! Opening reference frames. Nothing is read but `frames.json` and picture files inside their folder.

use std::path::{Path, PathBuf};

use rigfarm_files::{FileError, read_bytes};

use super::file_names::split_extension;
use super::picture_file::PictureFile;
use super::write::SHEET_NAME;
use super::{Rate, SIDECAR_NAME, SetFiles, SetRecord, Sidecar, frame_name, loose};
use crate::{Image, Reference, RenderError, Rgba, Style};

/// A folder of frames. Only animated files have been decoded.
#[derive(Clone, Debug)]
pub struct FrameFolder {
    /// The folder that holds the sidecar, or the folder or file given if there is none.
    pub root: PathBuf,
    /// The sidecar, if there is one.
    pub sidecar: Option<Sidecar>,
    /// The opaque colour of empty pixels. Transparent frames are laid over it.
    pub background: Rgba,
    /// The sets chosen.
    pub sets: Vec<SetFiles>,
    /// What had to be assumed.
    pub notes: Vec<String>,
    /// The root with its links followed.
    pub(super) fence: PathBuf,
}

pub(super) fn refuse(path: &Path, problem: impl Into<String>) -> RenderError {
    RenderError::BadFrames {
        path: path.to_owned(),
        problem: problem.into(),
    }
}

fn resolve(path: &Path) -> Result<PathBuf, FileError> {
    path.canonicalize()
        .map_err(|error| FileError::Unreadable(path.to_owned(), error))
}

/// The names in a folder, sorted.
pub(super) fn list(folder: &Path) -> Result<Vec<String>, FileError> {
    let entries = folder
        .read_dir()
        .map_err(|error| FileError::Unreadable(folder.to_owned(), error))?;
    let mut names: Vec<String> = entries
        .flatten()
        .filter_map(|entry| entry.file_name().into_string().ok())
        .collect();
    names.sort();
    Ok(names)
}

impl FrameFolder {
    /// Opens a frame set or its `frames.json`, one set of it, an animated file, or a folder of those or of numbered
    /// pictures. `fps` is for frames without a sidecar.
    ///
    /// # Errors
    /// Also if the reference is not whole.
    pub fn open(path: &Path, fps: Option<f64>) -> Result<Self, RenderError> {
        resolve(path)?;
        let root = Self::root_for(path);
        let mut opened = Self::empty(root)?;
        if !root.is_dir() {
            loose::take_file(&mut opened, fps)?;
        } else if root.join(SIDECAR_NAME).exists() {
            opened.adopt(opened.read_sidecar()?, None, fps)?;
        } else if let Some((mut parent, sidecar, dir)) = opened.listed_by_parent()? {
            parent.adopt(sidecar, Some(&dir), fps)?;
            opened = parent;
        } else {
            loose::discover(&mut opened, fps)?;
        }
        if opened.sets.is_empty() {
            let wanted = "frames.json, numbered pictures such as walk_01.png, or an animated GIF, PNG or WebP";
            return Err(refuse(
                path,
                format!("there are no frames here: expected {wanted}"),
            ));
        }
        Ok(opened)
    }

    /// One still picture, as a set of one frame.
    pub fn of_picture(path: &Path) -> Result<Self, RenderError> {
        if path.is_dir() {
            return Err(refuse(path, "it is a folder; give one picture"));
        }
        let mut opened = Self::empty(path)?;
        loose::take_picture(&mut opened)?;
        Ok(opened)
    }

    fn empty(root: &Path) -> Result<Self, RenderError> {
        Ok(Self {
            root: root.to_owned(),
            sidecar: None,
            background: Style::default().background,
            sets: Vec::new(),
            notes: Vec::new(),
            fence: resolve(root)?,
        })
    }

    /// The folder of a `frames.json`; any other path as it is.
    pub fn root_for(path: &Path) -> &Path {
        match path
            .parent()
            .filter(|_| path.ends_with(SIDECAR_NAME) && !path.is_dir())
        {
            Some(parent) if parent.as_os_str().is_empty() => Path::new("."),
            parent => parent.unwrap_or(path),
        }
    }

    fn read_sidecar(&self) -> Result<Sidecar, RenderError> {
        let path = self.root.join(SIDECAR_NAME);
        self.guard(&path, |name| name == SIDECAR_NAME)?;
        Sidecar::read(&path)
    }

    fn listed_by_parent(&self) -> Result<Option<(Self, Sidecar, String)>, RenderError> {
        let (Some(fence), Some(dir)) = (
            self.fence.parent(),
            self.fence.file_name().and_then(|name| name.to_str()),
        ) else {
            return Ok(None);
        };
        if !fence.join(SIDECAR_NAME).exists() {
            return Ok(None);
        }
        let typed = self
            .root
            .parent()
            .filter(|typed| typed.canonicalize().is_ok_and(|real| real == fence));
        let parent = Self {
            root: typed.unwrap_or(fence).to_owned(),
            fence: fence.to_owned(),
            ..self.clone()
        };
        let sidecar = parent.read_sidecar()?;
        Ok(sidecar
            .sets
            .iter()
            .any(|set| set.dir == dir)
            .then(|| (parent, sidecar, dir.to_owned())))
    }

    fn adopt(
        &mut self,
        sidecar: Sidecar,
        only: Option<&str>,
        fps: Option<f64>,
    ) -> Result<(), RenderError> {
        let path = self.root.join(SIDECAR_NAME);
        if sidecar.slots.is_some() || sidecar.hidden.is_some() {
            return Err(refuse(
                &path,
                "these frames were drawn with --slot or --hide, so they are not a whole reference",
            ));
        }
        if sidecar.warm_up.is_some() {
            return Err(refuse(
                &path,
                "these frames were drawn with --warm-up, but a candidate's physics starts from rest",
            ));
        }
        if let Some(factor) = sidecar.supersample {
            self.notes.push(format!(
                "the frames were supersampled {factor} times, so even their own rig differs at its edges"
            ));
        }
        for set in sidecar
            .sets
            .iter()
            .filter(|set| only.is_none_or(|dir| dir == set.dir))
        {
            if let Some(fps) = fps.filter(|&fps| fps != set.fps) {
                let dir = &set.dir;
                let recorded = set.fps;
                return Err(RenderError::BadRequest(format!(
                    "--fps is {fps}, but {} has {dir:?} at {recorded}",
                    path.display()
                )));
            }
            self.sets.push(self.listed_set(&sidecar, set)?);
        }
        let mut background = Image::filled(1, 1, crate::premultiply(sidecar.background));
        if !background.is_opaque() {
            self.notes
                .push("the frames are transparent, and are compared over grey 232".into());
        }
        background.flatten(self.background);
        self.background = background.pixels()[0];
        self.sidecar = Some(sidecar);
        Ok(())
    }

    fn listed_set(&self, sidecar: &Sidecar, set: &SetRecord) -> Result<SetFiles, RenderError> {
        let folder = self.root.join(&set.dir);
        let names = match resolve(&folder) {
            Ok(real) if real.starts_with(&self.fence) => list(&folder)?,
            Ok(_) => return Err(refuse(&folder, "this set lies outside the frames folder")),
            Err(_) => Vec::new(),
        };
        let frames = names
            .iter()
            .filter_map(|name| Some((frame_index(name)?, folder.join(name))));
        let viewport = set.viewport.unwrap_or(sidecar.viewport);
        let files = SetFiles {
            dir: set.dir.clone(),
            animation: set.animation.clone(),
            folders: Vec::new(),
            fps: set.fps,
            rate: Rate::Known,
            sampled: set.sampled,
            rect: viewport.rect(),
            viewport: Some(viewport),
            view: set.view.unwrap_or_default(),
            frames: in_order(frames.collect())?,
            sheet: names
                .iter()
                .any(|name| name == SHEET_NAME)
                .then(|| folder.join(SHEET_NAME)),
            lossy: false,
            animated: None,
        };
        match shortfall(sidecar, set, &files) {
            Some(lack) => Err(refuse(
                &self.root.join(SIDECAR_NAME),
                format!(
                    "the reference is not whole: {lack}; restore what is missing, or draw the frames again"
                ),
            )),
            None => Ok(files),
        }
    }

    /// Refuses a file that, with links followed, is outside the root or has another kind of name.
    fn guard(&self, path: &Path, is_allowed: impl Fn(&str) -> bool) -> Result<(), RenderError> {
        let real = resolve(path)?;
        let is_inside = real.starts_with(&self.fence);
        if real == self.fence
            || (is_inside
                && real
                    .file_name()
                    .and_then(|name| name.to_str())
                    .is_some_and(is_allowed))
        {
            return Ok(());
        }
        Err(refuse(
            path,
            "it leads to something other than a picture or frames.json inside the frames folder",
        ))
    }

    /// Reads a picture file of this folder, as far as its headers.
    pub(super) fn read_picture(&self, path: &Path) -> Result<PictureFile, RenderError> {
        self.guard(path, |name| split_extension(name).is_some())?;
        PictureFile::new(read_bytes(path)?).map_err(|problem| refuse(path, problem))
    }

    /// Decodes a still picture of this folder, laid over the background.
    pub fn read_image(&self, path: &Path) -> Result<Image, RenderError> {
        let mut image = self
            .read_picture(path)?
            .still()
            .map_err(|problem| refuse(path, problem))?;
        image.flatten(self.background);
        Ok(image)
    }

    /// Decodes the frame at a position in a set's list, which must have the set's size.
    pub fn read_frame(&self, set: &SetFiles, position: usize) -> Result<Reference, RenderError> {
        if let Some((animated, shown)) = &set.animated {
            return animated.picture(shown[position]);
        }
        let path = &set.frames[position].1;
        let image = self.read_image(path)?;
        if image.rect() != set.rect {
            let found = image.rect();
            let expected = set.rect;
            let sizes = format!(
                "{}x{}, but its set is {}x{}",
                found.right, found.bottom, expected.right, expected.bottom
            );
            return Err(refuse(path, format!("the frame is {sizes}")));
        }
        Ok(Reference::new(&image, self.background))
    }
}

/// 7 for `f0007.png`.
fn frame_index(name: &str) -> Option<usize> {
    let (stem, extension) = name.strip_prefix('f')?.rsplit_once('.')?;
    let is_frame =
        extension.eq_ignore_ascii_case("png") && stem.bytes().all(|byte| byte.is_ascii_digit());
    stem.parse()
        .ok()
        .filter(|&index| is_frame && index < super::MAX_FRAMES)
}

/// What a sidecar promises of a set and is not on disk, in words.
fn shortfall(sidecar: &Sidecar, set: &SetRecord, files: &SetFiles) -> Option<String> {
    let dir = &set.dir;
    let strided: Vec<usize> = set.stored_indices(sidecar.range).collect();
    let is_absent = |index: &&usize| {
        files
            .frames
            .binary_search_by_key(*index, |frame| frame.0)
            .is_err()
    };
    let found = files
        .frames
        .iter()
        .filter(|frame| frame.0 < set.sampled)
        .count();
    // A count that the stride does not give is a choice of frames made by hand, and only the count is promised.
    let promised = if set.written == 0 {
        strided.len().max(1)
    } else {
        set.written
    };
    let absent = strided
        .iter()
        .find(is_absent)
        .filter(|_| promised == strided.len());
    if absent.is_some() || found < promised {
        let first = absent
            .map(|&index| format!(", and lacks {dir}/{}", frame_name(index)))
            .unwrap_or_default();
        return Some(format!(
            "set {dir:?} has {found} of its {promised} frames on disk{first}"
        ));
    }
    (set.sheet == Some(true) && found < set.sampled && files.sheet.is_none()).then(|| {
        format!(
            "set {dir:?} lacks {dir}/{SHEET_NAME}, which shows the frames between those on disk"
        )
    })
}

/// Sorts frames by index, and refuses two files with one index.
pub(super) fn in_order(
    mut frames: Vec<(usize, PathBuf)>,
) -> Result<Vec<(usize, PathBuf)>, RenderError> {
    frames.sort();
    match frames.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        Some([(index, first), (_, second)]) => Err(refuse(
            second,
            format!("it and {} are both frame {index}", first.display()),
        )),
        _ => Ok(frames),
    }
}
