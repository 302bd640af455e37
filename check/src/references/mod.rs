//! The frames that candidates are measured against.

mod naming;
mod rate;

use std::path::Path;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;
use rigfarm_files::did_you_mean;
use rigfarm_render::frames::{FrameFolder, SetFiles};
use rigfarm_render::{Backend, Reference, Shelved, SpillFile};
use rigfarm_shot::Shot;

pub use self::rate::Lengths;
use crate::CheckError;

/// Kept frames beyond this many bytes go to a temporary file, so that memory does not grow with their number.
const MEMORY_BYTES: usize = 4 << 20;
/// 512 frames at the usual size, which take at most 128 MB.
const FEW_PIXELS: u64 = 1 << 25;

/// A folder of reference frames. Frames are decoded as they are needed, so memory stays flat unless they are
/// [kept](Self::kept).
#[derive(Debug)]
pub struct References {
    folder: FrameFolder,
    /// For each set and frame; empty if frames are not kept.
    kept: Vec<Vec<Kept>>,
    /// Bytes of kept frames that may still go in memory.
    room: AtomicUsize,
    /// `None` if no temporary file can be made.
    shelf: OnceLock<Option<SpillFile>>,
}

/// A frame that has been decoded is in one place or both.
#[derive(Debug, Default)]
struct Kept {
    in_memory: OnceLock<Reference>,
    shelved: OnceLock<Shelved>,
}

impl References {
    /// Opens whatever [`FrameFolder::open`] does. `fps` is for frames without a sidecar.
    pub fn open(path: &Path, fps: Option<f64>) -> Result<Self, CheckError> {
        Ok(Self::of(FrameFolder::open(path, fps)?))
    }

    /// One still picture.
    pub fn of_picture(path: &Path) -> Result<Self, CheckError> {
        Ok(Self::of(FrameFolder::of_picture(path)?))
    }

    fn of(folder: FrameFolder) -> Self {
        Self {
            folder,
            kept: Vec::new(),
            room: MEMORY_BYTES.into(),
            shelf: OnceLock::new(),
        }
    }

    /// Only some of the sets.
    #[must_use]
    pub fn only(&self, sets: &[usize]) -> Self {
        let mut folder = self.folder.clone();
        folder.sets = sets.iter().map(|&set| folder.sets[set].clone()).collect();
        self.with_folder(folder)
    }

    /// Other frames, kept if these are.
    fn with_folder(&self, folder: FrameFolder) -> Self {
        if self.kept.is_empty() {
            Self::of(folder)
        } else {
            Self::of(folder).kept()
        }
    }

    /// The one of a rig's skins that frames without a sidecar are named for. `rig` is the skeleton's file.
    ///
    /// # Errors
    /// If the sets are named for different skins.
    pub fn named_skin(
        &self,
        rig: &Path,
        animations: &[&str],
        skins: &[String],
    ) -> Result<Option<String>, CheckError> {
        if self.folder.sidecar.is_some() {
            return Ok(None);
        }
        let file_name = rig.file_name().unwrap_or_default().to_string_lossy();
        naming::guess_skin(
            &self.folder,
            file_name.split('.').next().unwrap_or_default(),
            animations,
            skins,
        )
    }

    /// Decodes each frame once and keeps it, on the host and on any GPU, for measuring many candidates.
    pub fn kept(self) -> Self {
        let kept = self
            .folder
            .sets
            .iter()
            .map(|set| set.frames.iter().map(|_| Kept::default()).collect())
            .collect();
        Self { kept, ..self }
    }

    /// The same frames kept in memory, if they are few and not kept yet. One check reads each up to four times.
    pub(crate) fn kept_if_few(&self) -> Option<Self> {
        (self.kept.is_empty() && self.pixels() <= FEW_PIXELS).then(|| Self {
            room: usize::MAX.into(),
            ..Self::of(self.folder.clone()).kept()
        })
    }

    /// A device holds its copy of a frame only while the host does, so for one, every kept frame stays in memory.
    pub(crate) fn serve(&self, backend: &dyn Backend) {
        if backend.info().batch_frames > 1 {
            self.room.store(usize::MAX, Ordering::Relaxed);
        }
    }

    /// Decodes every frame, so that a bad one is found before any candidate is blamed for it.
    pub fn verify(&self) -> Result<(), CheckError> {
        let every = |set: usize| Vec::from_iter(0..self.folder.sets[set].frames.len());
        (0..self.folder.sets.len()).try_for_each(|set| {
            every(set)
                .chunks(16)
                .try_for_each(|some| self.load_all(set, some).map(drop))
        })
    }

    /// The files.
    pub fn folder(&self) -> &FrameFolder {
        &self.folder
    }

    /// The skin that `frames.json` says they were drawn with.
    pub fn recorded_skin(&self) -> Option<&str> {
        self.folder.sidecar.as_ref()?.skin.as_deref()
    }

    /// Fails if they record another skin than the one that a candidate wears.
    pub fn admit_skin(&self, worn: Option<&str>) -> Result<(), CheckError> {
        match self.recorded_skin() {
            Some(recorded) if worn != Some(recorded) => Err(CheckError::SkinMismatch {
                recorded: recorded.into(),
            }),
            _ => Ok(()),
        }
    }

    /// Pixels in all the frames.
    pub fn pixels(&self) -> u64 {
        self.folder
            .sets
            .iter()
            .map(|set| (set.frames.len() * set.rect.area()) as u64)
            .sum()
    }

    /// The frame at a position in a set's list of files.
    pub fn load(&self, set: usize, position: usize) -> Result<Reference, CheckError> {
        let files = &self.folder.sets[set];
        let decode = || self.folder.read_frame(files, position);
        let Some(kept) = self.kept.get(set).map(|frames| &frames[position]) else {
            return Ok(decode()?);
        };
        if let Some(reference) = kept.in_memory.get() {
            return Ok(reference.clone());
        }
        let shelf = || {
            self.shelf
                .get_or_init(|| tempfile::tempfile().and_then(SpillFile::new).ok())
                .as_ref()
        };
        let reference = kept
            .shelved
            .get()
            .and_then(|place| shelf()?.get(place).ok())
            .map_or_else(decode, Ok)?;
        let take_room = |room: usize| room.checked_sub(reference.bytes());
        if self
            .room
            .fetch_update(Ordering::Relaxed, Ordering::Relaxed, take_room)
            .is_err()
        {
            let shelve = || Some(kept.shelved.set(shelf()?.put(&reference).ok()?));
            if kept.shelved.get().is_some() || shelve().is_some() {
                return Ok(reference);
            }
        }
        Ok(kept.in_memory.get_or_init(|| reference).clone())
    }

    /// Several frames, decoded on all cores. If several are bad, the error is the first one's.
    pub(crate) fn load_all(
        &self,
        set: usize,
        positions: &[usize],
    ) -> Result<Vec<Reference>, CheckError> {
        let is_decoded =
            |kept: &Kept| kept.in_memory.get().is_some() || kept.shelved.get().is_some();
        if self.kept.get(set).is_some_and(|kept| {
            positions
                .iter()
                .all(|&position| is_decoded(&kept[position]))
        }) {
            return positions
                .iter()
                .map(|&position| self.load(set, position))
                .collect();
        }
        positions
            .par_iter()
            .map(|&position| self.load(set, position))
            .collect::<Vec<_>>()
            .into_iter()
            .collect()
    }
}

/// The rig's animation for a set; `None` for the setup pose.
pub fn find_animation(
    folder: &FrameFolder,
    set: &SetFiles,
    shot: &Shot,
    play_as: Option<&str>,
) -> Result<Option<usize>, CheckError> {
    let Some(wanted) = play_as.or(set.animation.as_deref()) else {
        return Ok(None);
    };
    let names: Vec<&str> = shot
        .source()
        .animations()
        .iter()
        .map(|one| one.name.as_str())
        .collect();
    let is_guess = folder.sidecar.is_none() && play_as.is_none();
    let found = if is_guess {
        naming::guess_animation(folder, set, &names)
    } else if play_as.is_some() {
        shot.choose_animation(wanted)
    } else {
        shot.find_animation(wanted)
    };
    if found.is_some() || (is_guess && names.is_empty()) {
        return Ok(found);
    }
    let near = did_you_mean(wanted, names.iter().copied());
    let hint = if near.is_empty() && play_as.is_none() {
        "; --as NAME plays another".into()
    } else {
        near
    };
    Err(CheckError::AnimationMissing {
        wanted: wanted.into(),
        offered: names.into_iter().map(Into::into).collect(),
        hint,
    })
}
