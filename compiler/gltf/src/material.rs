//! Materials, reduced to a tint, a page and what alpha means.

use std::collections::BTreeMap;
use std::sync::Arc;

use rigfarm_files::work;
use rigfarm_shot::{Alpha, Cull, Filter, Filters, Opacity, Page};

use crate::container::Container;
use crate::document::{AlphaMode, BaseColor, Material, TextureTransform, TextureUse};
use crate::error::{Problem, entry, within};
use crate::limits;

const CLAMP_TO_EDGE: u32 = 33071;
const MIRRORED_REPEAT: u32 = 33648;
const NEAREST: u32 = 9728;

fn base_color(material: &Material) -> &BaseColor {
    material
        .extensions
        .specular_glossiness
        .as_ref()
        .unwrap_or(&material.pbr_metallic_roughness)
}

/// The `n` of the `TEXCOORD_n` that the base colour texture reads.
pub fn uv_set(material: &Material) -> Option<usize> {
    let texture = base_color(material).texture.as_ref()?;
    Some(
        texture
            .extensions
            .transform
            .tex_coord
            .unwrap_or(texture.tex_coord),
    )
}

/// How a primitive looks.
pub struct Look {
    pub tint: [f64; 4],
    pub texture: Option<Texture>,
    pub opacity: Opacity,
    pub cull: Cull,
    pub lit: bool,
    ignores_alpha: bool,
}

pub struct Texture {
    pub page: usize,
    pub repeat: [bool; 2],
    pub filters: Filters,
    /// The rows of the map from a vertex's UV to the page.
    map: [[f64; 3]; 2],
}

impl Texture {
    pub fn place(&self, [u, v]: [f32; 2]) -> [f32; 2] {
        self.map
            .map(|row| (row[0] * f64::from(u) + row[1] * f64::from(v) + row[2]) as f32)
    }
}

impl Look {
    /// glTF's factors and vertex colours are linear, while pages and frames are sRGB.
    pub fn encode(&self, linear: [f64; 4]) -> [f64; 4] {
        let [r, g, b, a] = linear.map(|x| x.clamp(0.0, 1.0));
        let srgb = |x: f64| match x {
            1.0 => 1.0,
            ..=0.003_130_8 => 12.92 * x,
            _ => 1.055 * libm::pow(x, 1.0 / 2.4) - 0.055,
        };
        [
            srgb(r),
            srgb(g),
            srgb(b),
            if self.ignores_alpha { 1.0 } else { a },
        ]
    }
}

/// Decodes each image that a drawn material uses, once.
pub struct Palette<'a> {
    container: &'a Container,
    pub pages: Vec<Arc<Page>>,
    /// By image, whether alpha is ignored, and which axes are mirrored.
    known: BTreeMap<(usize, bool, [bool; 2]), usize>,
    texels: usize,
}

impl<'a> Palette<'a> {
    pub fn new(container: &'a Container) -> Self {
        Self {
            container,
            pages: Vec::new(),
            known: BTreeMap::new(),
            texels: 0,
        }
    }

    pub fn look(&mut self, index: Option<usize>, has_uvs: bool) -> Result<Look, Problem> {
        let plain = Material::default();
        let container = self.container;
        let material = index.map_or(&plain, |index| &container.document.materials[index]);
        let base = base_color(material);
        let ignores_alpha = material.alpha_mode == AlphaMode::Opaque;
        let texture = match (index, &base.texture) {
            (Some(index), Some(used)) if has_uvs => {
                self.texture(used, ignores_alpha, &format!("materials[{index}]"))?
            }
            _ => None,
        };
        let opacity = match material.alpha_mode {
            AlphaMode::Opaque => Opacity::Cutoff(0.0),
            AlphaMode::Mask => Opacity::Cutoff(material.alpha_cutoff.unwrap_or(0.5).max(0.0)),
            AlphaMode::Blend => Opacity::Blend,
        };
        let cull = if material.double_sided {
            Cull::None
        } else {
            Cull::Back
        };
        let lit = material.extensions.unlit.is_none();
        let look = Look {
            tint: [1.0; 4],
            texture,
            opacity,
            cull,
            lit,
            ignores_alpha,
        };
        Ok(Look {
            tint: look.encode(base.factor.unwrap_or([1.0; 4])),
            ..look
        })
    }

    fn texture(
        &mut self,
        used: &TextureUse,
        ignores_alpha: bool,
        user: &str,
    ) -> Result<Option<Texture>, Problem> {
        let document = &self.container.document;
        let texture = entry(&document.textures, used.index, "textures", user)?;
        let object = format!("textures[{}]", used.index);
        let Some(image) = texture
            .source
            .or_else(|| texture.extensions.webp.as_ref()?.source)
        else {
            return Ok(None);
        };
        let sampler = texture
            .sampler
            .map(|at| entry(&document.samplers, at, "samplers", &object))
            .transpose()?;
        let wraps = sampler.map_or([None; 2], |sampler| [sampler.wrap_s, sampler.wrap_t]);
        let mirrored = wraps.map(|wrap| wrap == Some(MIRRORED_REPEAT));
        let page = match self.known.get(&(image, ignores_alpha, mirrored)) {
            Some(&page) => page,
            None => self.load(image, ignores_alpha, mirrored, &object)?,
        };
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
        let map = [0, 1]
            .map(|axis| rows[axis].map(|entry| if mirrored[axis] { entry / 2.0 } else { entry }));
        Ok(Some(Texture {
            page,
            repeat: wraps.map(|wrap| wrap != Some(CLAMP_TO_EDGE)),
            filters: Filters {
                minify: filter(sampler.and_then(|sampler| sampler.min_filter)),
                magnify: filter(sampler.and_then(|sampler| sampler.mag_filter)),
            },
            map,
        }))
    }

    fn load(
        &mut self,
        image: usize,
        ignores_alpha: bool,
        mirrored: [bool; 2],
        user: &str,
    ) -> Result<usize, Problem> {
        let alpha = if ignores_alpha {
            Alpha::Ignored
        } else {
            Alpha::Straight
        };
        let bytes = self.container.image(image, user)?;
        let copies = 1 << mirrored.iter().filter(|&&axis| axis).count();
        self.container.fence.spend(
            work::IMAGE_PIXELS,
            Page::declared_pixels(&bytes).saturating_mul(copies),
        )?;
        let page = Page::decode(&bytes, alpha)
            .and_then(|page| reflect(page, mirrored))
            .map_err(|error| Problem::invalid(format!("images[{image}]"), error))?;
        self.texels += page.texels().len();
        within("or more texels", self.texels, limits::TEXELS)?;
        self.known
            .insert((image, ignores_alpha, mirrored), self.pages.len());
        self.pages.push(Arc::new(page));
        Ok(self.pages.len() - 1)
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
fn reflect(page: Page, mirrored: [bool; 2]) -> Result<Page, rigfarm_shot::PageError> {
    if mirrored == [false; 2] {
        return Ok(page);
    }
    let there_and_back =
        |side: u32, back: bool| (0..side).chain((0..if back { side } else { 0 }).rev());
    let width = page.width() << u32::from(mirrored[0]);
    let height = page.height() << u32::from(mirrored[1]);
    if width.max(height) > rigfarm_shot::MAX_PAGE_SIDE {
        return Err(rigfarm_shot::PageError::Size(width, height));
    }
    let texels = there_and_back(page.height(), mirrored[1])
        .flat_map(|y| there_and_back(page.width(), mirrored[0]).map(move |x| (x, y)))
        .map(|(x, y)| page.texels()[(y * page.width() + x) as usize]);
    Page::new(width, height, texels.collect(), Alpha::Premultiplied)
}
