//! The atlas text, and the page images that it names.

use std::borrow::Cow;
use std::fmt::Write;
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::{ImageFormat, RgbaImage};
use rigfarm_files::{Fence, portable_name, resolve};

use super::given::GivenAtlas;
use super::{Library, MAX_SIDE, Origin, Packing, Regions, without_extension};
use crate::BuildError;
use crate::load::way_between;

/// Where a build's page images are.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Placement {
    /// Where they already lie; the atlas names the way to them from the output folder.
    #[default]
    Linked,
    /// Copied into the output folder.
    Copied,
    /// Packed onto shared pages in the output folder.
    Packed(Packing),
}

/// One image of a build's atlas.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Page {
    /// What the atlas calls it: its path from the output folder.
    pub name: String,
    /// The image file.
    pub bytes: Arc<[u8]>,
    /// Whether the build writes it, rather than finding it there.
    pub is_written: bool,
}

/// An atlas and its images.
#[derive(Default)]
pub(crate) struct Sheets {
    pub atlas: String,
    pub pages: Vec<Page>,
    /// For each page that could not be read, its name and why.
    missing: Vec<(String, String)>,
}

impl rigfarm_gate::Pages for Sheets {
    fn read(&self, name: &str) -> Result<Cow<'_, [u8]>, String> {
        let reason = || {
            self.missing
                .iter()
                .find(|(page, _)| page == name)
                .map(|(_, reason)| reason.clone())
        };
        let page = self.pages.iter().find(|page| page.name == name);
        page.map(|page| Cow::Borrowed(&*page.bytes))
            .ok_or_else(|| reason().unwrap_or_else(|| "no such page".into()))
    }
}

/// Whether a line of an atlas can hold the name: with a colon it would be a setting.
pub(super) fn is_atlas_name(name: &str) -> bool {
    !name.is_empty() && name.trim() == name && !name.contains([':', '\n', '\r'])
}

impl Sheets {
    pub fn new(
        library: &Library,
        regions: &Regions,
        placement: Placement,
        out: &Path,
    ) -> Result<Self, BuildError> {
        let mut sheets = Self::default();
        match (&library.origin, placement) {
            (Origin::Given(_), Placement::Packed(_)) => {
                return Err(BuildError::Request(
                    "an atlas that is given cannot be packed again".into(),
                ));
            }
            (Origin::Given(atlas), _) => sheets.add_given(atlas, &library.fence, placement, out)?,
            (Origin::Loose, Placement::Packed(packing)) => sheets
                .add_packed(regions, packing)
                .map_err(BuildError::Pages)?,
            (Origin::Loose, _) => {
                for (region, file) in &regions.loose {
                    let name =
                        sheets.add_file(&file.path, Ok(file.bytes.clone()), placement, out)?;
                    sheets.open_page(&name, file.size);
                    sheets.add_region(region, [0, 0], file.size);
                }
            }
            (Origin::Assumed, _) if regions.assumed.is_empty() => {}
            (Origin::Assumed, _) => {
                sheets
                    .add_drawn(&RgbaImage::new(1, 1))
                    .map_err(BuildError::Pages)?;
                regions
                    .assumed
                    .iter()
                    .for_each(|region| sheets.add_region(region, [0, 0], [1, 1]));
            }
        }
        Ok(sheets)
    }

    fn open_page(&mut self, name: &str, [width, height]: [u32; 2]) {
        let gap = if self.atlas.is_empty() { "" } else { "\n" };
        let _ = writeln!(
            self.atlas,
            "{gap}{name}\nsize: {width}, {height}\nfilter: Linear, Linear\npma: false"
        );
    }

    fn add_region(&mut self, name: &str, [x, y]: [u32; 2], [width, height]: [u32; 2]) {
        let size = format!("{width}, {height}");
        let _ = writeln!(
            self.atlas,
            "{name}\nbounds: {x}, {y}, {size}\noffsets: 0, 0, {size}\nrotate: 0"
        );
    }

    /// Takes an existing file as a page, and returns its name.
    fn add_file(
        &mut self,
        path: &Path,
        bytes: Result<Arc<[u8]>, String>,
        placement: Placement,
        out: &Path,
    ) -> Result<String, BuildError> {
        let file = path.file_name().unwrap_or_default().to_string_lossy();
        let way = way_between(out, path.parent().unwrap_or(Path::new("")));
        let is_written = placement == Placement::Copied && !way.is_empty();
        let name = if is_written {
            self.free_name(&file)
        } else {
            format!("{way}{file}")
        };
        if !is_atlas_name(&name) {
            let remedy = "move the images, or pass --copy-images";
            return Err(BuildError::Pages(format!(
                "an atlas cannot hold the page name {name:?}; {remedy}"
            )));
        }
        match bytes {
            Ok(bytes) => self.pages.push(Page {
                name: name.clone(),
                bytes,
                is_written,
            }),
            Err(reason) => self.missing.push((name.clone(), reason)),
        }
        Ok(name)
    }

    /// A portable file name that no page has yet.
    fn free_name(&self, file: &str) -> String {
        let taken: Vec<String> = self
            .pages
            .iter()
            .map(|page| without_extension(&page.name).to_owned())
            .collect();
        let stem = without_extension(file);
        portable_name(stem, &taken) + &file[stem.len()..]
    }

    fn add_given(
        &mut self,
        given: &GivenAtlas,
        fence: &Fence,
        placement: Placement,
        out: &Path,
    ) -> Result<(), BuildError> {
        let add = |page: usize| {
            let path = given.page_path(page);
            let bytes = fence
                .read_bytes(&path)
                .map(Arc::from)
                .map_err(|error| error.to_string());
            self.add_file(&path, bytes, placement, out)
        };
        let names: Vec<String> = (0..given.atlas.pages.len())
            .map(add)
            .collect::<Result<_, _>>()?;
        self.atlas = given.text_with(&names);
        Ok(())
    }

    fn add_drawn(&mut self, image: &RgbaImage) -> Result<(), String> {
        let mut png = Cursor::new(Vec::new());
        image
            .write_to(&mut png, ImageFormat::Png)
            .map_err(|error| error.to_string())?;
        let number = if self.pages.is_empty() {
            String::new()
        } else {
            (self.pages.len() + 1).to_string()
        };
        let name = format!("skeleton{number}.png");
        self.open_page(&name, image.dimensions().into());
        self.pages.push(Page {
            name,
            bytes: png.into_inner().into(),
            is_written: true,
        });
        Ok(())
    }

    fn add_packed(&mut self, regions: &Regions, packing: Packing) -> Result<(), String> {
        if !(1..=MAX_SIDE).contains(&packing.page_size) {
            return Err(format!(
                "the page size is {}; it must be from 1 to {MAX_SIDE}",
                packing.page_size
            ));
        }
        let padding = packing.padding;
        let longest = packing.longest_side();
        let padded =
            |size: [u32; 2]| size.map(|side| side.saturating_add(padding.saturating_mul(2)));
        let sizes: Vec<_> = regions
            .loose
            .values()
            .map(|file| padded(file.size))
            .collect();
        if let Some((name, [width, height])) = regions
            .loose
            .keys()
            .zip(&sizes)
            .find(|(_, size)| size[0].max(size[1]) > longest)
        {
            let found = format!("the region {name:?} is {width} x {height} with its padding");
            return Err(format!(
                "{found}; it must fit a page of {longest} x {longest}: raise --page-size"
            ));
        }
        for mut layout in packing.arrange(&sizes) {
            layout.corners.sort_unstable();
            let mut page = RgbaImage::new(layout.size[0], layout.size[1]);
            for &(index, [left, top]) in &layout.corners {
                let part = regions.loose[index].pixels()?;
                let [width, height] = sizes[index];
                for (x, y) in (0..height).flat_map(|y| (0..width).map(move |x| (x, y))) {
                    let inside = |at: u32, side: u32| at.saturating_sub(padding).min(side - 1);
                    page.put_pixel(
                        left + x,
                        top + y,
                        *part.get_pixel(inside(x, part.width()), inside(y, part.height())),
                    );
                }
            }
            self.add_drawn(&page)?;
            for (index, corner) in layout.corners {
                if let Some((name, file)) = regions.loose.get_index(index) {
                    self.add_region(name, corner.map(|edge| edge + padding), file.size);
                }
            }
        }
        Ok(())
    }
}

impl Regions {
    /// The one folder in which the editor would find every loose image by its region's name.
    pub fn parts_folder(&self) -> Option<PathBuf> {
        let mut folders = self
            .loose
            .iter()
            .map(|(region, file)| file.path.ancestors().nth(region.split('/').count()));
        let first = folders.next()??;
        folders
            .all(|other| {
                other.is_some_and(|other| other == first || resolve(other) == resolve(first))
            })
            .then(|| first.to_owned())
    }
}
