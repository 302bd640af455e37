//! Textures: their pages, and how a vertex's UV finds its place on one.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_files::work;
use rigfarm_shot::{Alpha, Filter, Filters, MAX_PAGE_SIDE, Page, PageError};

use crate::container::Container;
use crate::document::{TextureTransform, TextureUse};
use crate::error::{Problem, entry, within};
use crate::ktx2::{self, Ktx2};
use crate::limits;

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;
const NEAREST: u32 = 9728;

#[derive(Clone, Copy)]
pub struct Texture {
    pub page: usize,
    pub filters: Filters,
    pub mapping: Mapping,
}

/// From a vertex to a place on the page.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Mapping {
    /// The `n` of the `TEXCOORD_n` that it reads.
    pub uv_set: usize,
    pub repeat: [bool; 2],
    mirrored: [bool; 2],
    rows: [[f64; 3]; 2],
}

impl Mapping {
    pub fn place(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        self.rows
            .map(|row| (row[0] * f64::from(u) + row[1] * f64::from(v) + row[2]) as f32)
    }

    fn new(used: &TextureUse, wraps: [Option<u32>; 2]) -> Self {
        let TextureTransform {
            offset: [x, y],
            rotation,
            scale,
            ..
        } = used.extensions.transform;
        let [width, height] = scale.unwrap_or([1.0; 2]);
        let (sin, cos) = libm::sincos(rotation);
        let rows = [
            [cos * width, sin * height, x],
            [-sin * width, cos * height, y],
        ];
        let mirrored = wraps.map(|wrap| wrap == Some(MIRRORED_REPEAT));
        let halved = |axis: usize| rows[axis].map(|entry| entry / 2.0);
        Self {
            uv_set: used.uv_set(),
            repeat: wraps.map(|wrap| wrap != Some(CLAMP_TO_EDGE)),
            mirrored,
            rows: [0, 1].map(|axis| {
                if mirrored[axis] {
                    halved(axis)
                } else {
                    rows[axis]
                }
            }),
        }
    }
}

/// Decodes each image that a drawn material uses, once.
pub struct Palette<'a> {
    pub container: &'a Container,
    pub pages: Vec<Arc<Page>>,
    /// By image, whether alpha is ignored, and which axes are mirrored.
    known: BTreeMap<(usize, bool, [bool; 2]), Arc<Page>>,
    /// The page of each material's emission, once it is made.
    pub glows: BTreeMap<(usize, [bool; 2]), Texture>,
    texels: usize,
}

impl<'a> Palette<'a> {
    pub fn new(container: &'a Container) -> Self {
        Self {
            container,
            pages: Vec::new(),
            known: BTreeMap::new(),
            glows: BTreeMap::new(),
            texels: 0,
        }
    }

    /// The index of a page in the scene, which it joins if it is not there yet.
    pub fn add(&mut self, page: Arc<Page>) -> usize {
        let known = self.pages.iter().position(|own| Arc::ptr_eq(own, &page));
        known.unwrap_or_else(|| {
            self.pages.push(page);
            self.pages.len() - 1
        })
    }

    /// Counts texels that are about to be made.
    pub fn spend(&mut self, texels: u64) -> Result<(), Problem> {
        self.container.fence.spend(work::IMAGE_PIXELS, texels)?;
        // A page that is too large is refused by its size, which says more.
        self.texels += texels.min(u64::from(MAX_PAGE_SIDE).pow(2)) as usize;
        within("or more texels", self.texels, limits::TEXELS)
    }

    /// A texture with its page, which is not yet one of the scene's. `None` if it has no image that is read.
    pub fn texture(
        &mut self,
        used: &TextureUse,
        ignores_alpha: bool,
        user: &str,
    ) -> Result<Option<(Texture, Arc<Page>)>, Problem> {
        let document = &self.container.document;
        let texture = entry(&document.textures, used.index, "textures", user)?;
        let object = format!("textures[{}]", used.index);
        let Some(image) = texture.image() else {
            return Ok(None);
        };
        let sampler = texture
            .sampler
            .map(|at| entry(&document.samplers, at, "samplers", &object))
            .transpose()?;
        let wraps = sampler.map_or([None; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]);
        let texture = Texture {
            page: 0,
            filters: Filters {
                minify: filter(sampler.and_then(|sampler| sampler.min_filter)),
                magnify: filter(sampler.and_then(|sampler| sampler.mag_filter)),
            },
            mapping: Mapping::new(used, wraps),
        };
        let key = (image, ignores_alpha, texture.mapping.mirrored);
        if !self.known.contains_key(&key) {
            let page = self.load(image, ignores_alpha, texture.mapping.mirrored, &object)?;
            self.known.insert(key, Arc::new(page));
        }
        Ok(Some((texture, Arc::clone(&self.known[&key]))))
    }

    fn load(
        &mut self,
        image: usize,
        ignores_alpha: bool,
        mirrored: [bool; 2],
        user: &str,
    ) -> Result<Page, Problem> {
        let alpha = if ignores_alpha {
            Alpha::Ignored
        } else {
            Alpha::Straight
        };
        let refuse = |why: String| Problem::invalid(format!("images[{image}]"), why);
        let bytes = self.container.image(image, user)?;
        let copies = 1 << mirrored.iter().filter(|&&axis| axis).count();
        let page = if bytes.starts_with(ktx2::MAGIC) {
            let packed = Ktx2::open(&bytes).map_err(refuse)?;
            self.spend(packed.pixels().saturating_mul(copies))?;
            packed.page(alpha).map_err(refuse)?
        } else {
            self.spend(Page::declared_pixels(&bytes).saturating_mul(copies))?;
            Page::decode(&bytes, alpha).map_err(|error| refuse(error.to_string()))?
        };
        reflect(page, mirrored).map_err(|error| refuse(error.to_string()))
    }
}

/// Every mipmap filter takes a mean of texels when art is shrunk, so it counts as linear.
fn filter(code: Option<u32>) -> Filter {
    if code == Some(NEAREST) {
        Filter::Nearest
    } else {
        Filter::Linear
    }
}

/// A mirrored repeat is a plain repeat of the page beside its reflection.
fn reflect(page: Page, mirrored: [bool; 2]) -> Result<Page, PageError> {
    if mirrored == [false; 2] {
        return Ok(page);
    }
    let there_and_back =
        |side: u32, back: bool| (0..side).chain((0..if back { side } else { 0 }).rev());
    let width = page.width() << u32::from(mirrored[0]);
    let height = page.height() << u32::from(mirrored[1]);
    if width.max(height) > MAX_PAGE_SIDE {
        return Err(PageError::Size(width, height));
    }
    let texels = there_and_back(page.height(), mirrored[1])
        .flat_map(|y| there_and_back(page.width(), mirrored[0]).map(move |x| (x, y)))
        .map(|(x, y)| page.texels()[(y * page.width() + x) as usize]);
    Page::new(width, height, texels.collect(), Alpha::Premultiplied)
}
