//! Opens a candidate: a build folder, a Spine `.json` or `.skel`, or a `.glb` or `.gltf`.
//!
//! [`open`] goes from a path to a [`Shot`] in one step. To draw one file in several skins, or to ask what it holds,
//! read a [`Candidate`] first. A file's kind is told from its content, whatever it is called.
//!
//! ```no_run
//! use rigfarm_open::{Options, PageCache, open};
//!
//! let options = Options { skin: Some("body+hat".into()), ..Options::default() };
//! let opened = open("hero.skel".as_ref(), &options, &PageCache::default())?;
//! println!("{} animations", opened.shot.source().animations().len());
//! # Ok::<(), rigfarm_open::OpenError>(())
//! ```

mod error;
mod gltf;
mod inputs;
mod inventory;
mod locate;
mod pages;
mod retexture;
mod sample;
mod spine;

use std::path::{Path, PathBuf};

use rigfarm_files::Fence;
use rigfarm_gltf::{Model, is_gltf};
pub use rigfarm_runtime::Playlist;
use rigfarm_shot::Shot;
pub use rigfarm_spine::Warning;

pub use crate::error::OpenError;
pub use crate::inputs::input_files;
pub use crate::inventory::Inventory;
pub use crate::locate::{atlas_for, has_rig_name, is_other_json, is_rig_file, rig_file, rigs_in};
pub use crate::pages::PageCache;
pub use crate::retexture::Retextured;
pub use crate::sample::{MAX_SAMPLE_FRAMES, Sample};
pub use crate::spine::SpineRig;

/// How to dress and play a Spine candidate. A glTF model takes none of these.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Options {
    /// The atlas, if it is not the evident one beside the skeleton.
    pub atlas: Option<PathBuf>,
    /// A skin, or several as `a+b`.
    pub skin: Option<String>,
    /// Comma-separated lists of the only slots to draw; all of them if there is none.
    pub slots: Vec<String>,
    /// Comma-separated lists of slots to leave out.
    pub hide: Vec<String>,
    /// Transitions and overlays.
    pub playlist: Playlist,
    /// Whether pages are premultiplied, whatever the atlas says.
    pub pma: Option<bool>,
}

impl Options {
    /// Fails if any option is set, since none has a meaning for the glTF model at `path`.
    pub fn refuse_for_gltf(&self, path: &Path) -> Result<(), OpenError> {
        let given = [
            ("--atlas", self.atlas.is_some()),
            ("--skin", self.skin.is_some()),
            ("--slot", !self.slots.is_empty()),
            ("--hide", !self.hide.is_empty()),
            ("--play", self.playlist.play.is_some()),
            ("--overlay", !self.playlist.overlays.is_empty()),
            ("--pma", self.pma.is_some()),
        ];
        given
            .into_iter()
            .find(|&(_, is_given)| is_given)
            .map_or(Ok(()), |(flag, _)| {
                Err(OpenError::SpineOnly(path.to_owned(), flag))
            })
    }
}

/// A file that was read.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InputFile {
    /// Where it is.
    pub path: PathBuf,
    /// In bytes.
    pub size: usize,
    /// The BLAKE3 hash of its content.
    pub hash: [u8; 32],
}

impl InputFile {
    fn new(path: &Path, bytes: &[u8]) -> Self {
        Self {
            path: path.to_owned(),
            size: bytes.len(),
            hash: blake3::hash(bytes).into(),
        }
    }

    /// The hash in hexadecimal.
    pub fn hex(&self) -> String {
        blake3::Hash::from(self.hash).to_string()
    }
}

/// A candidate that is ready to draw.
#[derive(Clone, Debug)]
pub struct Opened {
    /// What to draw.
    pub shot: Shot,
    /// The same with no slot left out, for framing: hiding a slot must not move the others.
    pub whole: Shot,
    /// The parts that `shot` leaves out, in setup order.
    pub hidden: Vec<usize>,
    /// The skeleton's or model's own file, also where a folder was named.
    pub path: PathBuf,
    /// The skins that could be chosen, without `default`.
    pub skins: Vec<String>,
    /// The skeleton, its atlas and the pages shown; or the model, its buffers and its images.
    pub files: Vec<InputFile>,
    /// What is probably a mistake. The messages do not name the candidate.
    pub warnings: Vec<Warning>,
}

/// A rig that has been read, with no image decoded yet.
#[derive(Clone, Debug)]
pub enum Candidate {
    /// A Spine skeleton.
    Spine(SpineRig),
    /// A glTF model, and its file.
    Gltf(Model, InputFile),
}

impl Candidate {
    /// Reads a file, or the rig in a folder.
    pub fn read(path: &Path) -> Result<Self, OpenError> {
        Self::read_within(path, &Fence::default())
    }

    /// As [`Self::read`], with every file of it read, now and later, through a fence that also limits its work.
    pub fn read_within(path: &Path, fence: &Fence) -> Result<Self, OpenError> {
        let path = rig_file(path)?;
        let bytes = fence.read_bytes(&path)?;
        let is_called = |extension: &str| {
            path.extension()
                .is_some_and(|own| own.eq_ignore_ascii_case(extension))
        };
        let gltf = || {
            Ok(Self::Gltf(
                Model::parse_within(&bytes, &path, fence)?,
                InputFile::new(&path, &bytes),
            ))
        };
        let not_spine = match SpineRig::parse(&bytes, &path) {
            _ if bytes.starts_with(b"glTF") => return gltf(),
            Ok(rig) => return Ok(Self::Spine(rig.within(fence)?)),
            Err(error) => error,
        };
        let what = if is_gltf(&bytes) || is_called("glb") || is_called("gltf") {
            return gltf();
        } else if is_called("spine") {
            "it is a Spine editor project. Exports of 3.8 to 4.3 are read: in the editor choose Export, then JSON or \
             Binary, with a packed atlas"
        } else if is_called("atlas") || is_called("png") {
            "it is an atlas or a page; name the skeleton's .json or .skel"
        } else {
            return Err(not_spine);
        };
        Err(OpenError::NotCandidate(path, what))
    }

    /// The skeleton's or model's own file.
    pub fn path(&self) -> &Path {
        match self {
            Self::Spine(rig) => rig.path(),
            Self::Gltf(_, file) => &file.path,
        }
    }

    /// The skins that can be chosen, without `default`.
    pub fn skins(&self) -> Vec<String> {
        match self {
            Self::Spine(rig) => rig.skins(),
            Self::Gltf(..) => Vec::new(),
        }
    }

    /// Reads its images and makes it ready to draw.
    pub fn open(&self, options: &Options, pages: &PageCache) -> Result<Opened, OpenError> {
        let (opened, fence) = match self {
            Self::Spine(rig) => (rig.open(options, pages)?, &rig.fence),
            Self::Gltf(model, file) => (gltf::open(model, file, options)?, model.fence()),
        };
        if fence.is_open() {
            return Ok(opened);
        }
        Ok(Opened {
            shot: opened.shot.unvetted(),
            whole: opened.whole.unvetted(),
            ..opened
        })
    }
}

/// Reads a candidate and makes it ready to draw.
pub fn open(path: &Path, options: &Options, pages: &PageCache) -> Result<Opened, OpenError> {
    Candidate::read(path)?.open(options, pages)
}

/// Makes a skeleton and an atlas that exist only in memory ready to draw. The atlas's pages lie in `images`.
pub fn open_text(
    skeleton: &str,
    atlas: &str,
    images: &Path,
    options: &Options,
    pages: &PageCache,
) -> Result<Opened, OpenError> {
    SpineRig::from_text(skeleton, atlas, images)?.open(options, pages)
}
