//! Text atlases, in the 4.x form and the older one.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Index;

use unicode_normalization::{UnicodeNormalization, is_nfc};

use crate::error::Result;
use crate::{ErrorKind, SpineError};

/// Named rectangles on image pages.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Atlas {
    /// In file order.
    pub pages: Vec<AtlasPage>,
    /// Those of all pages, in file order.
    pub regions: Vec<AtlasRegion>,
}

/// One image of an atlas.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AtlasPage {
    /// The image's path from the atlas, as written.
    pub name: String,
    /// The width and height that regions are measured against. Without it, the image's own are used.
    pub size: Option<[u32; 2]>,
    /// Whether colour is already multiplied by alpha. Atlases before 4.0 never say.
    pub pma: Option<bool>,
    /// The minification and magnification filters, as written.
    pub filter: Option<[String; 2]>,
    /// Whether u and v wrap.
    pub repeat: [bool; 2],
    /// The factor that images were resized by when packed. It affects nothing.
    pub scale: Option<f64>,
}

/// One packed image.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct AtlasRegion {
    /// What attachments call it, with any white space round it: a file's name may end in some.
    pub name: String,
    /// Index into [`Atlas::pages`].
    pub page: usize,
    /// The top left corner on the page, y downwards.
    pub position: [i32; 2],
    /// The trimmed image's width and height, before rotation.
    pub size: [i32; 2],
    /// Pixels trimmed from the left and from the bottom.
    pub offset: [i32; 2],
    /// The untrimmed image's width and height.
    pub original: [i32; 2],
    /// How far the image was turned counter-clockwise when packed. Only 90, 180 and 270 have an effect.
    pub degrees: i32,
    /// A frame number. It plays no part in finding a region.
    pub index: Option<i32>,
}

impl AtlasRegion {
    /// The width and height that it covers on the page.
    pub fn packed_size(&self) -> [i32; 2] {
        if matches!(self.degrees, 90 | 270) {
            [self.size[1], self.size[0]]
        } else {
            self.size
        }
    }

    /// The page pixel of a position in the trimmed, unrotated image, measured from its top left corner.
    pub fn page_position(&self, [i, j]: [f64; 2]) -> [f64; 2] {
        let [x, y] = self.position.map(f64::from);
        let [width, height] = self.size.map(f64::from);
        match self.degrees {
            90 => [x + j, y + width - i],
            180 => [x + width - i, y + height - j],
            270 => [x + height - j, y + i],
            _ => [x + i, y + j],
        }
    }

    /// The page pixel of a mesh's UV, which is a fraction of the untrimmed image.
    pub fn mesh_position(&self, [u, v]: [f64; 2]) -> [f64; 2] {
        let [left, bottom] = self.offset.map(f64::from);
        let [width, height] = self.original.map(f64::from);
        self.page_position([
            u * width - left,
            v * height - (height - bottom - f64::from(self.size[1])),
        ])
    }
}

impl Atlas {
    /// Whether a text is in the form that packers wrote before 4.0, which cannot say that its images were scaled.
    pub fn is_in_old_form(text: &str) -> bool {
        text.lines()
            .any(|line| line.trim_start().starts_with("xy:"))
    }

    /// Reads an atlas. `file` names it in errors.
    pub fn parse(text: &str, file: &str) -> Result<Self, SpineError> {
        let mut reader = Reader::default();
        let lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .flat_map(|line| line.split('\r'));
        let mut with_next = lines.clone().zip(lines.skip(1).chain([""])).enumerate();
        let read =
            with_next.try_for_each(|(index, (line, next))| reader.read_line(index + 1, line, next));
        read.and_then(|()| reader.finish())
            .map_err(|error| error.in_file(file))
    }

    /// The first region with this name, or else the first that has it in another Unicode form or with white space round it.
    pub fn find(&self, name: &str) -> Option<&AtlasRegion> {
        let exact = self.regions.iter().find(|region| region.name == name);
        exact.or_else(|| {
            let name = composed(name);
            self.regions.iter().find(|region| {
                composed(&region.name) == name || composed(region.name.trim()) == name
            })
        })
    }

    /// What [`Self::find`] gives for each name, for looking up many.
    pub fn by_name(&self) -> RegionIndex<'_> {
        let mut index = RegionIndex::default();
        for region in self.regions.iter().rev() {
            index.exact.insert(&region.name, region);
            index.composed.insert(composed(&region.name), region);
            index.composed.insert(composed(region.name.trim()), region);
        }
        index
    }
}

/// An atlas's regions by name.
#[derive(Clone, Debug, Default)]
pub struct RegionIndex<'a> {
    exact: HashMap<&'a str, &'a AtlasRegion>,
    composed: HashMap<Cow<'a, str>, &'a AtlasRegion>,
}

impl<'a> RegionIndex<'a> {
    /// As [`Atlas::find`].
    pub fn get(&self, name: &str) -> Option<&'a AtlasRegion> {
        self.exact
            .get(name)
            .or_else(|| self.composed.get(&*composed(name)))
            .copied()
    }

    /// Whether [`Self::get`] finds a region.
    pub fn contains_key(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    /// The names as the atlas spells them, in no order.
    pub fn keys(&self) -> impl Iterator<Item = &&'a str> {
        self.exact.keys()
    }

    /// Whether the atlas has no regions.
    pub fn is_empty(&self) -> bool {
        self.exact.is_empty()
    }
}

impl Index<&str> for RegionIndex<'_> {
    type Output = AtlasRegion;

    /// # Panics
    /// If there is no such region, as a map does.
    fn index(&self, name: &str) -> &AtlasRegion {
        self.get(name).expect("the atlas has the region")
    }
}

/// A name in Unicode's form NFC. A packer on macOS takes decomposed names from the files, while an editor composes what is typed.
fn composed(name: &str) -> Cow<'_, str> {
    if is_nfc(name) {
        Cow::Borrowed(name)
    } else {
        Cow::Owned(name.nfc().collect())
    }
}

/// What the next entry belongs to.
#[derive(Clone, Copy, Default, PartialEq)]
enum Open {
    #[default]
    Nothing,
    Page,
    Region,
}

#[derive(Default)]
struct Reader {
    atlas: Atlas,
    open: Open,
    /// The line that names the last region, while it still has no size.
    awaiting_size: Option<usize>,
}

fn malformed(line: usize, problem: impl Into<String>) -> SpineError {
    SpineError {
        line: Some(line),
        ..SpineError::new(ErrorKind::Atlas, problem)
    }
}

impl Reader {
    fn read_line(&mut self, number: usize, line: &str, next: &str) -> Result<()> {
        let entry = Field::split(number, line)
            .filter(|entry| self.open == Open::Nothing || !entry.is_region_name(next));
        let Some(entry) = entry else {
            return self.read_name(number, line);
        };
        match (
            self.open,
            self.atlas.pages.last_mut(),
            self.atlas.regions.last_mut(),
        ) {
            (Open::Page, Some(page), _) => entry
                .set_on_page(page)
                .map_err(|error| error.within("page", &page.name)),
            (Open::Region, _, Some(region)) => {
                if matches!(entry.key, "bounds" | "size") && self.awaiting_size.take().is_none() {
                    let problem = "it has a second size; is a name or a blank line missing above?";
                    return Err(malformed(number, problem).within("region", &region.name));
                }
                entry
                    .set_on_region(region)
                    .map_err(|error| error.within("region", &region.name))
            }
            (_, None, _) => Ok(()),
            _ => Err(malformed(
                number,
                format!(
                    "{:?} follows a blank line, where a page's name must",
                    entry.key
                ),
            )),
        }
    }

    fn read_name(&mut self, number: usize, name: &str) -> Result<()> {
        self.close_region()?;
        if name.trim().is_empty() {
            self.open = Open::Nothing;
        } else if self.open == Open::Nothing {
            self.atlas.pages.push(AtlasPage {
                name: name.trim().to_owned(),
                ..AtlasPage::default()
            });
            self.open = Open::Page;
        } else {
            let page = self.atlas.pages.len() - 1;
            self.atlas.regions.push(AtlasRegion {
                name: name.to_owned(),
                page,
                ..AtlasRegion::default()
            });
            self.open = Open::Region;
            self.awaiting_size = Some(number);
        }
        Ok(())
    }

    fn close_region(&mut self) -> Result<()> {
        let Some(region) = self.atlas.regions.last_mut() else {
            return Ok(());
        };
        if region.original == [0, 0] {
            region.original = region.size;
        }
        let no_size = |line| {
            malformed(line, "it has neither \"bounds\" nor \"size\"").within("region", &region.name)
        };
        self.awaiting_size.map_or(Ok(()), |line| Err(no_size(line)))
    }

    fn finish(mut self) -> Result<Atlas> {
        self.close_region().map(|()| self.atlas)
    }
}

/// A `key: value, value` line.
struct Field<'a> {
    line: usize,
    key: &'a str,
    value: &'a str,
}

const PAGE_KEYS: [&str; 6] = ["size", "format", "filter", "repeat", "pma", "scale"];
/// Those that no page has.
const REGION_KEYS: [&str; 7] = [
    "bounds", "offsets", "xy", "offset", "orig", "rotate", "index",
];

impl<'a> Field<'a> {
    fn split(line: usize, text: &'a str) -> Option<Self> {
        text.split_once(':').map(|(key, value)| Self {
            line,
            key: key.trim(),
            value: value.trim(),
        })
    }

    /// Whether this is rather a name with a colon in it: an unknown key with no number, and then a region's entry.
    fn is_region_name(&self, next: &str) -> bool {
        !REGION_KEYS.contains(&self.key)
            && !PAGE_KEYS.contains(&self.key)
            && !self
                .value
                .split(',')
                .all(|value| value.trim().parse::<f64>().is_ok())
            && Field::split(0, next).is_some_and(|next| REGION_KEYS.contains(&next.key))
    }

    fn refuse(&self, wanted: &str) -> SpineError {
        malformed(
            self.line,
            format!("{} is {:?}; it must be {wanted}", self.key, self.value),
        )
    }

    /// Exactly `N` integers. A writer may give them a fraction of zero.
    fn integers<const N: usize>(&self) -> Result<[i32; N]> {
        let integer = |text: &str| {
            text.trim()
                .parse::<f64>()
                .ok()
                .filter(|n| f64::from(*n as i32) == *n)
                .map(|n| n as i32)
        };
        let mut values = self.value.split(',').map(integer);
        let found: [_; N] = std::array::from_fn(|_| values.next().flatten());
        if found.contains(&None) || values.next().is_some() {
            return Err(self.refuse(&if N == 1 {
                "a whole number".to_owned()
            } else {
                format!("{N} whole numbers")
            }));
        }
        Ok(found.map(Option::unwrap_or_default))
    }

    fn size(&self, size: [i32; 2]) -> Result<[i32; 2]> {
        if size.iter().any(|&side| side < 0) {
            Err(self.refuse("a size, with no negative side"))
        } else {
            Ok(size)
        }
    }

    fn set_on_page(&self, page: &mut AtlasPage) -> Result<()> {
        match self.key {
            "size" => {
                page.size = Some(self.size(self.integers()?)?.map(i32::unsigned_abs))
                    .filter(|size| !size.contains(&0))
            }
            "pma" => {
                page.pma = Some(
                    self.value
                        .parse()
                        .map_err(|_| self.refuse("true or false"))?,
                )
            }
            "filter" => {
                let (small, large) = self
                    .value
                    .split_once(',')
                    .unwrap_or((self.value, self.value));
                page.filter = Some([small, large].map(|filter| filter.trim().to_owned()));
            }
            "repeat" => page.repeat = ['x', 'y'].map(|axis| self.value.contains(axis)),
            "scale" => {
                page.scale = self
                    .value
                    .parse()
                    .ok()
                    .filter(|scale: &f64| scale.is_finite())
            }
            key if REGION_KEYS.contains(&key) => {
                let problem = format!(
                    "{:?} belongs to a region; a blank line may come only before a page",
                    self.key
                );
                return Err(malformed(self.line, problem));
            }
            _ => {}
        }
        Ok(())
    }

    fn set_on_region(&self, region: &mut AtlasRegion) -> Result<()> {
        let pairs = || {
            self.integers()
                .and_then(|[x, y, width, height]| Ok(([x, y], self.size([width, height])?)))
        };
        match self.key {
            "bounds" => (region.position, region.size) = pairs()?,
            "offsets" => (region.offset, region.original) = pairs()?,
            "xy" => region.position = self.integers()?,
            "size" => region.size = self.size(self.integers()?)?,
            "offset" => region.offset = self.integers()?,
            "orig" => region.original = self.size(self.integers()?)?,
            "index" => region.index = Some(self.integers::<1>()?[0]).filter(|&index| index >= 0),
            "rotate" => {
                region.degrees = match self.value {
                    "true" => 90,
                    "false" => 0,
                    _ => self
                        .integers::<1>()
                        .map_err(|_| self.refuse("true, false or degrees"))?[0],
                }
            }
            "filter" | "pma" => {
                return Err(malformed(
                    self.line,
                    format!(
                        "{:?} belongs to a page; a blank line must come before one",
                        self.key
                    ),
                ));
            }
            _ => {}
        }
        Ok(())
    }
}
