//! The images that attachments show: loose PNGs, or the regions of an atlas that is given.

mod given;
mod pack;
mod pages;

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::HashMap;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;

use given::GivenAtlas;
use glam::{DVec2, UVec2};
use image::{GrayImage, ImageReader, RgbaImage};
use indexmap::IndexMap;
pub use pack::Packing;
pub(crate) use pages::Sheets;
pub use pages::{Page, Placement};
use rigfarm_files::{Fence, FileError, did_you_mean, find_file, resolve, work};

use crate::BuildError;
use crate::read::{Name, Problems};

/// The longest side of an image or a page, in pixels.
pub(crate) const MAX_SIDE: u32 = 16_384;
/// Missing images that get a near spelling, which costs a pass over their folder.
const MOST_HINTS: usize = 32;

/// An image file. Its pixels are decoded when first asked for.
pub(crate) struct ImageFile {
    path: PathBuf,
    bytes: Arc<[u8]>,
    size: [u32; 2],
    pixels: OnceCell<Result<RgbaImage, String>>,
}

impl ImageFile {
    fn open(path: &Path, fence: &Fence, hints: &Cell<usize>) -> Result<Self, String> {
        let unread = |error| match error {
            FileError::Refused(refusal) => refusal.to_string(),
            _ if hints.replace(hints.get() + 1) >= MOST_HINTS => error.to_string(),
            _ => format!("{error}{}", near_files(path)),
        };
        let bytes: Arc<[u8]> = fence.read_bytes(path).map_err(unread)?.into();
        let (width, height) = decoder(&bytes, path)?
            .into_dimensions()
            .map_err(|error| not_an_image(path, error))?;
        if !(1..=MAX_SIDE).contains(&width) || !(1..=MAX_SIDE).contains(&height) {
            return Err(format!(
                "{} is {width} x {height}; a side must be from 1 to {MAX_SIDE}",
                path.display()
            ));
        }
        fence
            .spend(work::IMAGE_PIXELS, u64::from(width) * u64::from(height))
            .map_err(unread)?;
        Ok(Self {
            path: path.to_owned(),
            bytes,
            size: [width, height],
            pixels: OnceCell::new(),
        })
    }

    pub fn pixels(&self) -> Result<&RgbaImage, String> {
        let decode = || {
            Ok(decoder(&self.bytes, &self.path)?
                .decode()
                .map_err(|error| not_an_image(&self.path, error))?
                .into_rgba8())
        };
        self.pixels
            .get_or_init(decode)
            .as_ref()
            .map_err(String::clone)
    }
}

fn decoder<'a>(bytes: &'a [u8], path: &Path) -> Result<ImageReader<Cursor<&'a [u8]>>, String> {
    ImageReader::new(Cursor::new(bytes))
        .with_guessed_format()
        .map_err(|error| not_an_image(path, error))
}

fn not_an_image(path: &Path, error: impl std::fmt::Display) -> String {
    format!("{} is not a readable PNG: {error}", path.display())
}

/// The names in the folder that holds `path`.
fn siblings(path: &Path) -> Vec<String> {
    let entries = Path::new(".")
        .join(path)
        .parent()
        .and_then(|folder| folder.read_dir().ok());
    let mut names: Vec<_> = entries
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().into_string().ok())
        .collect();
    names.sort();
    names
}

fn near_files(path: &Path) -> String {
    // The extension that they all share would make every short name seem near.
    let stem = |name: &str| without_extension(name).to_owned();
    let wanted = stem(&path.file_name().unwrap_or_default().to_string_lossy());
    let names = siblings(path);
    let near = rigfarm_files::nearest(&wanted, names.iter().map(|name| without_extension(name)));
    let files: Vec<String> = names
        .iter()
        .filter(|name| near.contains(&without_extension(name)))
        .map(|name| format!("{name:?}"))
        .collect();
    if files.is_empty() || path.exists() {
        String::new()
    } else {
        format!("; did you mean {}?", files.join(" or "))
    }
}

fn without_extension(file: &str) -> &str {
    let is_image = |extension: &str| {
        ["png", "webp", "jpg", "jpeg"]
            .iter()
            .any(|known| known.eq_ignore_ascii_case(extension))
    };
    file.rsplit_once('.')
        .filter(|(_, extension)| is_image(extension))
        .map_or(file, |(stem, _)| stem)
}

/// One region, as an attachment sees it.
#[derive(Clone)]
pub(crate) struct Art {
    pub region: String,
    /// In the skeleton's units, before any trimming or scaling down.
    pub size: DVec2,
    /// The side of one texel in those units; `None` if its atlas cannot say how it was scaled.
    pub texel: Option<f64>,
    file: Option<Rc<ImageFile>>,
}

impl Art {
    /// Whether a stated width (axis 0) or height is within a texel of its own, as far as is known.
    pub fn admits(&self, axis: usize, stated: f64) -> bool {
        self.texel
            .is_none_or(|texel| (stated - self.size[axis]).abs() <= texel * 1.0001)
    }
}

/// The regions that one compile used.
#[derive(Default)]
pub(crate) struct Regions {
    /// In order of first use.
    loose: IndexMap<String, Rc<ImageFile>>,
    /// Named with no image of their own, which some other attachment must bring.
    borrowed: Vec<Name>,
    /// Taken on trust.
    assumed: indexmap::IndexSet<String>,
}

impl Regions {
    pub fn check_borrowed(&self, problems: &Problems) {
        for name in self
            .borrowed
            .iter()
            .filter(|name| !self.loose.contains_key(name.as_str()))
        {
            let near = did_you_mean(name, self.loose.keys().map(String::as_str));
            let remedy =
                "give it an \"image\", or pass --atlas-in: A08_REGION_NAMES_MATCH_ATTACHMENTS";
            problems.art(
                name.at,
                format!("no image makes the region {name} ({remedy}){near}"),
            );
        }
    }
}

enum Origin {
    Loose,
    Given(GivenAtlas),
    /// Every region is taken to exist, at whatever size is stated.
    Assumed,
}

/// Finds and keeps images, for any number of compiles.
pub(crate) struct Library {
    origin: Origin,
    pub fence: Fence,
    /// How many missing images have asked for a near spelling.
    hints: Cell<usize>,
    files: RefCell<HashMap<PathBuf, Result<Rc<ImageFile>, String>>>,
}

impl Library {
    pub fn open(atlas: Option<&Path>, fence: &Fence) -> Result<Self, BuildError> {
        let given = atlas
            .map(|path| GivenAtlas::open(path, fence))
            .transpose()?;
        Ok(Self {
            origin: given.map_or(Origin::Loose, Origin::Given),
            fence: fence.clone(),
            hints: Cell::default(),
            files: RefCell::default(),
        })
    }

    /// The regions of an atlas whose pages lie beside `path`.
    pub fn of_atlas(text: &str, path: &Path) -> Result<Self, BuildError> {
        Ok(Self {
            origin: Origin::Given(GivenAtlas::parse(text.to_owned(), path)?),
            ..Self::assumed()
        })
    }

    /// A region of a given atlas.
    pub fn given(&self, name: &str) -> Option<Art> {
        let Origin::Given(atlas) = &self.origin else {
            return None;
        };
        Some(atlas.measured(name, atlas.find(name)?))
    }

    /// For judging specs whose art is not at hand.
    pub fn assumed() -> Self {
        Self {
            origin: Origin::Assumed,
            fence: Fence::default(),
            hints: Cell::default(),
            files: RefCell::default(),
        }
    }

    /// The file that a spec names, in whichever letter case and Unicode form it was saved.
    pub fn locate(&self, folder: &Path, image: &str) -> PathBuf {
        let stated = folder.join(image.replace('\\', "/"));
        // A search lists folders, so an unvetted candidate gets one only where it may read.
        if stated.exists() || self.fence.admit(&stated).is_err() || self.fence.verdict().is_err() {
            return stated;
        }
        find_file(Path::new(""), &stated.to_string_lossy())
    }

    pub fn image(&self, path: &Path) -> Result<Rc<ImageFile>, String> {
        let open = || ImageFile::open(path, &self.fence, &self.hints).map(Rc::new);
        self.files
            .borrow_mut()
            .entry(path.to_owned())
            .or_insert_with(open)
            .clone()
    }

    /// Every image that has been asked for, and the pages of a given atlas, sorted.
    pub fn image_files(&self) -> Vec<PathBuf> {
        let mut paths: Vec<PathBuf> = self.files.borrow().keys().cloned().collect();
        if let Origin::Given(given) = &self.origin {
            paths.extend((0..given.atlas.pages.len()).map(|page| given.page_path(page)));
        }
        paths.sort();
        paths
    }

    /// The region that an `image` makes: its base name, or with its folders if `path` or the given atlas has it so.
    pub fn region_name(&self, image: &str, path: Option<&str>) -> String {
        let whole = without_extension(image).replace('\\', "/");
        let base = whole.rsplit('/').next().unwrap_or_default();
        match (&self.origin, path) {
            (Origin::Given(_), Some(path)) => path,
            (_, Some(path)) if whole == path || whole.ends_with(&format!("/{path}")) => path,
            (Origin::Given(atlas), None)
                if atlas.find(base).is_none() && atlas.find(&whole).is_some() =>
            {
                &whole
            }
            _ => base,
        }
        .to_owned()
    }

    /// A region's name in the Unicode form that a given atlas has it in.
    pub fn spelling(&self, region: String) -> String {
        match &self.origin {
            Origin::Given(atlas) => atlas
                .find(&region)
                .map_or(region, |found| found.name.trim().to_owned()),
            _ => region,
        }
    }

    pub fn has(&self, image: &str, folder: &Path) -> bool {
        match &self.origin {
            Origin::Given(atlas) => atlas.find(&self.region_name(image, None)).is_some(),
            _ => self.locate(folder, image).exists(),
        }
    }

    /// The size of a PNG, if loose images are what is used.
    pub fn loose_size(&self, path: &Path) -> Option<DVec2> {
        matches!(self.origin, Origin::Loose)
            .then(|| self.image(path).ok())
            .flatten()
            .map(|file| UVec2::from(file.size).as_dvec2())
    }

    /// The art of a region, for which a loose `file` may be named. `None` if it is refused, or not known yet.
    pub fn find(
        &self,
        used: &mut Regions,
        region: &Name,
        file: Option<&Path>,
        problems: &Problems,
    ) -> Option<Art> {
        let refuse = |reason: String| problems.art(region.at, reason);
        match (&self.origin, file) {
            (Origin::Given(atlas), _) => return atlas.art(region).map_err(refuse).ok(),
            (Origin::Assumed, _) => drop(used.assumed.insert(region.text.clone())),
            (Origin::Loose, None) => used.borrowed.push(region.clone()),
            (Origin::Loose, Some(path)) => {
                let file = self.image(path).map_err(refuse).ok()?;
                if !pages::is_atlas_name(region) {
                    refuse(format!(
                        "an atlas cannot hold the name {region}: it has a colon, or space at an end"
                    ));
                }
                let first = used
                    .loose
                    .entry(region.text.clone())
                    .or_insert_with(|| file.clone());
                if !Rc::ptr_eq(first, &file) && resolve(&first.path) != resolve(path) {
                    let remedy = "rename one, or give each a \"path\" that includes its folder";
                    refuse(format!(
                        "{} and {} both make the region {region}; {remedy}",
                        first.path.display(),
                        path.display()
                    ));
                }
                return Some(Art {
                    region: region.text.clone(),
                    size: UVec2::from(file.size).as_dvec2(),
                    texel: Some(1.0),
                    file: Some(file),
                });
            }
        }
        None
    }

    /// The art's alpha, one pixel to each unit of `size`.
    pub fn alpha(&self, art: &Art, size: DVec2) -> Result<GrayImage, String> {
        let [width, height] = size
            .to_array()
            .map(|side| side.round().clamp(1.0, f64::from(MAX_SIDE)) as u32);
        let centre = |x: u32, y: u32| {
            [
                (f64::from(x) + 0.5) / f64::from(width),
                (f64::from(y) + 0.5) / f64::from(height),
            ]
        };
        match (&art.file, &self.origin) {
            (Some(file), _) => {
                let pixels = file.pixels()?;
                let texels = pixels.as_raw();
                let across = pixels.width() as usize;
                Ok(GrayImage::from_fn(width, height, |x, y| {
                    let [u, v] = centre(x, y);
                    [
                        texels[4
                            * ((v * art.size[1]) as usize * across + (u * art.size[0]) as usize)
                            + 3],
                    ]
                    .into()
                }))
            }
            (None, Origin::Given(atlas)) => {
                let region = atlas
                    .find(&art.region)
                    .ok_or("the atlas has no such region")?;
                let page = self.image(&atlas.page_path(region.page))?;
                let pixels = page.pixels()?;
                Ok(GrayImage::from_fn(width, height, |x, y| {
                    [given::alpha_at(region, pixels, centre(x, y))].into()
                }))
            }
            _ => Err("the art is not at hand".into()),
        }
    }
}
