//! Frames from another tool, with no `frames.json`: numbered pictures and animated files, in a folder and below it.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::animated::Animated;
use super::file_names::{Run, is_generic, runs, split_extension, split_rate, split_view};
use super::folder::{in_order, list, refuse};
use super::picture_file::PictureFile;
use super::timing::timings;
use super::write::SHEET_NAME;
use super::{FrameFolder, Rate, SIDECAR_NAME, SetFiles, Timing, USUAL_RATES, frame_name};
use crate::{Image, RenderError, Rgba};

/// How many folders down frames are looked for. The Spine editor makes one for each `/` in an animation's name.
const DEEPEST: usize = 4;
/// A run that starts at a multiple of this, or just after, was numbered so on purpose, as film frames are from 1001.
const ROUND_NUMBER: usize = 100;

/// A search for sets.
struct Search<'a> {
    opened: &'a mut FrameFolder,
    /// The rate that was given.
    fps: Option<f64>,
    /// The names of the folders from the given one down to the one being searched.
    folders: Vec<String>,
    /// Why the first unnumbered file that might have been an animation could not be read.
    unread: Option<RenderError>,
}

fn name_of(path: &Path) -> String {
    path.file_name()
        .unwrap_or_default()
        .to_string_lossy()
        .into_owned()
}

/// Adds the sets in and below the root.
pub(super) fn discover(opened: &mut FrameFolder, fps: Option<f64>) -> Result<(), RenderError> {
    let root = opened.root.clone();
    let mut search = Search {
        folders: vec![name_of(&opened.fence)],
        opened,
        fps,
        unread: None,
    };
    search.add_folder(&root)?;
    search
        .unread
        .filter(|_| search.opened.sets.is_empty())
        .map_or(Ok(()), Err)
}

/// Adds the one set of a root that is a file.
pub(super) fn take_file(opened: &mut FrameFolder, fps: Option<f64>) -> Result<(), RenderError> {
    let path = opened.root.clone();
    let folder = opened
        .fence
        .parent()
        .map(Path::to_owned)
        .unwrap_or_default();
    let file = opened.read_picture(&path)?;
    let name = name_of(&path);
    let mut search = Search {
        opened,
        fps,
        folders: vec![name_of(&folder)],
        unread: None,
    };
    if file.is_animated() {
        return search.add_animated(&path, &file);
    }
    let siblings = list(&folder)?;
    if runs(&siblings)
        .0
        .iter()
        .any(|run| run.files.len() > 1 && run.files.iter().any(|(_, own)| *own == name))
    {
        return Err(refuse(
            &path,
            "it is one frame of a numbered run; give its folder as --frames",
        ));
    }
    let still = search.first_frame(&path, &file, stem_of(&name))?;
    search.opened.sets.push(SetFiles {
        rate: Rate::Known,
        ..still
    });
    Ok(())
}

/// Adds the root, a file, as a picture of the setup pose, whatever lies beside it.
pub(super) fn take_picture(opened: &mut FrameFolder) -> Result<(), RenderError> {
    let path = opened.root.clone();
    let file = opened.read_picture(&path)?;
    if file.is_animated() {
        return Err(refuse(&path, "it is animated; give one still picture"));
    }
    let mut search = Search {
        opened,
        fps: None,
        folders: Vec::new(),
        unread: None,
    };
    let still = search.first_frame(&path, &file, stem_of(&name_of(&path)))?;
    search.opened.sets.push(SetFiles {
        animation: None,
        rate: Rate::Known,
        ..still
    });
    Ok(())
}

fn stem_of(name: &str) -> &str {
    name.rsplit_once('.').map_or(name, |(stem, _)| stem)
}

/// The text before the first `-`, which in the Spine editor's exports is the skeleton's name.
fn skeleton_of(name: &str) -> Option<&str> {
    name.split_once('-').map(|(skeleton, _)| skeleton)
}

impl Search<'_> {
    fn add_folder(&mut self, folder: &Path) -> Result<(), RenderError> {
        let names = list(folder)?;
        let (numbered, mut single) = runs(&names);
        let mut run_names = Vec::new();
        for run in &numbered {
            let first = folder.join(run.files[0].1);
            let file = self.opened.read_picture(&first)?;
            if file.is_animated() {
                single.extend(run.files.iter().map(|&(_, name)| name));
            } else {
                run_names.push(self.add_run(
                    folder,
                    run,
                    &file,
                    names.iter().any(|name| name == SHEET_NAME),
                )?);
            }
        }
        for name in single {
            self.add_single(&folder.join(name), &run_names)?;
        }
        let is_searched = |name: &&String| {
            let path = folder.join(name);
            !name.starts_with('.') && path.is_dir() && !path.join(SIDECAR_NAME).exists()
        };
        for name in names
            .iter()
            .filter(is_searched)
            .take(if self.folders.len() <= DEEPEST {
                usize::MAX
            } else {
                0
            })
        {
            // Beside frames, a folder holds more of them only if it is of the same export.
            let is_kin = skeleton_of(name)
                .is_some_and(|own| run_names.iter().any(|run| skeleton_of(run) == Some(own)));
            if run_names.is_empty()
                || is_kin
                || self.folders.len() > 1 && skeleton_of(&self.folders[1]).is_some()
            {
                self.folders.push(name.clone());
                self.add_folder(&folder.join(name))?;
                self.folders.pop();
            } else if list(&folder.join(name)).is_ok_and(|names| !runs(&names).0.is_empty()) {
                self.opened.notes.push(format!(
                    "the folder {name:?} is left out, since frames lie beside it"
                ));
            }
        }
        Ok(())
    }

    /// Adds a file that is in no run of stills, if it is an animation of its own.
    fn add_single(&mut self, path: &Path, run_names: &[String]) -> Result<(), RenderError> {
        let name = name_of(path);
        let stem = stem_of(&name);
        if run_names.iter().any(|run| run == stem) || (stem == "preview" && !run_names.is_empty()) {
            return Ok(());
        }
        let may_be_animated = [".gif", ".apng", ".webp"]
            .iter()
            .any(|ending| name.to_lowercase().ends_with(ending));
        match self.opened.read_picture(path) {
            Ok(file) if file.is_animated() => self.add_animated(path, &file)?,
            // An encoder may merge all the frames of an animation that holds still.
            Ok(file)
                if may_be_animated
                    && run_names.is_empty()
                    && !name.to_lowercase().ends_with(".webp") =>
            {
                let still = self.first_frame(path, &file, stem)?;
                self.opened.sets.push(SetFiles {
                    rate: Rate::Known,
                    ..still
                });
            }
            Ok(_) => {}
            Err(error) if may_be_animated => return Err(error),
            Err(error) => _ = self.unread.get_or_insert(error),
        }
        Ok(())
    }

    /// A set of a file's first frame alone. The first set's gives the background of all.
    fn first_frame(
        &mut self,
        path: &Path,
        file: &PictureFile,
        name: &str,
    ) -> Result<SetFiles, RenderError> {
        let image = first_picture(file).map_err(|problem| refuse(path, problem))?;
        if self.opened.sets.is_empty() {
            self.take_background(&image);
        }
        let own_folder = self.folders.last().map_or("", String::as_str);
        let name = if is_generic(&split_rate(name).0) && !own_folder.is_empty() {
            format!(
                "{own_folder}{}",
                split_rate(name)
                    .1
                    .map(|fps| format!("@{fps}fps"))
                    .unwrap_or_default()
            )
        } else {
            name.to_owned()
        };
        let (unrated, named_rate) = split_rate(&name);
        let (animation, view) = split_view(&unrated);
        let taken: Vec<String> = self.opened.sets.iter().map(|set| set.dir.clone()).collect();
        let fps = self.fps.or(named_rate);
        Ok(SetFiles {
            dir: rigfarm_files::portable_name(&name, &taken),
            animation: Some(animation.to_owned()),
            folders: self.folders.clone(),
            fps: fps.unwrap_or(USUAL_RATES[0]),
            rate: if fps.is_some() {
                Rate::Known
            } else {
                Rate::Unknown
            },
            sampled: 1,
            rect: image.rect(),
            viewport: None,
            view,
            frames: vec![(0, path.to_owned())],
            sheet: None,
            lossy: file.lossy,
            animated: None,
        })
    }

    fn take_background(&mut self, first: &Image) {
        let assumed = match border_color(first) {
            [r, g, b, 255] => {
                self.opened.background = [r, g, b, 255];
                format!("the background is taken as ({r}, {g}, {b}), from the first frame's border")
            }
            _ => "the frames are transparent, and are compared over grey 232".to_owned(),
        };
        self.opened
            .notes
            .insert(0, format!("there is no frames.json: {assumed}"));
    }

    /// Adds a set whose files carry no timing, at the rate in a folder's name if it has none of its own.
    fn add_untimed(&mut self, mut set: SetFiles) {
        let of_folder = self
            .folders
            .iter()
            .rev()
            .find_map(|folder| split_rate(folder).1);
        if let Some(fps) = of_folder.filter(|_| set.rate == Rate::Unknown) {
            set.set_fps(fps);
        }
        if set.sampled == 1 {
            set.rate = Rate::Known;
        }
        self.opened.sets.push(set);
    }

    /// Returns the set's name.
    fn add_run(
        &mut self,
        folder: &Path,
        run: &Run<'_>,
        first: &PictureFile,
        has_sheet: bool,
    ) -> Result<String, RenderError> {
        let (start, first_name) = run.files[0];
        let mut set = self.first_frame(&folder.join(first_name), first, &run.name())?;
        // rigc's own names carry the true index, and its sheet shows the frames that it did not write.
        let is_rigc = first_name == frame_name(start);
        set.sheet = (is_rigc && has_sheet).then(|| folder.join(SHEET_NAME));
        let origin = if !is_rigc && start % ROUND_NUMBER <= 1 {
            start
        } else {
            0
        };
        if origin > 0 {
            let dir = &set.dir;
            self.opened
                .notes
                .push(format!("{dir:?} is numbered from {origin}: its file {origin} is taken as the frame at time 0"));
        }
        set.frames = in_order(
            run.files
                .iter()
                .map(|&(number, name)| (number - origin, folder.join(name)))
                .collect(),
        )?;
        set.sampled = set.frames[set.frames.len() - 1].0.saturating_add(1);
        if set.sheet.is_none() || set.sampled > super::MAX_FRAMES {
            refuse_gap(&set.frames, origin)?;
        }
        set.lossy |= run
            .files
            .iter()
            .any(|(_, name)| extension_of(name) != extension_of(first_name));
        let name = set.dir.clone();
        self.add_untimed(set);
        Ok(name)
    }

    fn add_animated(&mut self, path: &Path, file: &PictureFile) -> Result<(), RenderError> {
        let mut set = self.first_frame(path, file, stem_of(&name_of(path)))?;
        let animated = Arc::new(Animated::decode(file, path, self.opened.background)?);
        let given = (set.rate == Rate::Known).then_some(set.fps);
        set.animated = Some((animated.clone(), Vec::new()));
        if animated.delays.is_empty() {
            let rate = set.rate.clone();
            set.set_timing(&Timing {
                fps: set.fps,
                holds: vec![1; animated.count()],
            });
            self.add_untimed(SetFiles { rate, ..set });
            return Ok(());
        }
        let readings = timings(&animated.delays, given);
        for reading in &readings {
            let too_long = |problem| refuse(path, format!("at {} fps, {problem}", reading.fps));
            file.check_length(reading.frames()).map_err(too_long)?;
        }
        set.set_timing(&readings[0]);
        if given.is_none() {
            set.rate = Rate::OneOf(readings);
        }
        self.opened.sets.push(set);
        Ok(())
    }
}

fn extension_of(name: &str) -> Option<usize> {
    split_extension(name).map(|(_, extension)| extension)
}

fn first_picture(file: &PictureFile) -> Result<Image, String> {
    file.check_limits()?;
    if !file.is_animated() {
        return file.still();
    }
    Ok(file.pictures()?.next().ok_or("it holds no picture")??.image)
}

/// `origin` is the number of the file at time 0.
fn refuse_gap(frames: &[(usize, PathBuf)], origin: usize) -> Result<(), RenderError> {
    let Some((missing, (index, path))) = frames
        .iter()
        .enumerate()
        .find(|(position, (index, _))| position != index)
    else {
        return Ok(());
    };
    let numbers = match index - missing {
        1 => format!("number {} is", missing + origin),
        _ => format!("numbers {} to {} are", missing + origin, index - 1 + origin),
    };
    Err(refuse(
        path,
        format!(
            "{numbers} missing before this frame, so the reference is not whole; export every frame, or, if none is \
             lost, number the files from 0 or 1 without a gap"
        ),
    ))
}

/// The commonest colour of the outermost pixels; transparent if any of them is not opaque.
fn border_color(image: &Image) -> Rgba {
    let rect = image.rect();
    let mut counts = std::collections::BTreeMap::<Rgba, usize>::new();
    for (x, y) in rect
        .pixels()
        .filter(|&(x, y)| !rect.grown(-1).contains(x, y))
    {
        *counts.entry(image.pixels()[rect.index(x, y)]).or_default() += 1;
    }
    let opaque = counts.keys().all(|color| color[3] == 255);
    counts
        .into_iter()
        .max_by_key(|&(_, count)| count)
        .filter(|_| opaque)
        .map_or([0; 4], |(color, _)| color)
}
