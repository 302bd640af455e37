//! Materials, reduced to a tint, a page and what alpha means; and the same again for the light that they give off.

use std::collections::BTreeSet;
use std::sync::Arc;

use rigfarm_shot::{Alpha, Cull, Filters, Opacity, Page};

use crate::document::{AlphaMode, BaseColor, Document, Material, TextureUse};
use crate::error::Problem;
use crate::mesh::Primitive;
use crate::palette::{Mapping, Palette, Texture};

impl Material {
    fn base_color(&self) -> &BaseColor {
        let older = self.extensions.specular_glossiness.as_ref();
        older.unwrap_or(&self.pbr_metallic_roughness)
    }

    /// Linear RGB; `None` if it gives off no light.
    fn emission(&self) -> Option<[f64; 3]> {
        let strength = self.extensions.emissive_strength.as_ref();
        let strength = strength.and_then(|one| one.emissive_strength);
        let light = self.emissive_factor.map(|x| x * strength.unwrap_or(1.0));
        let is_lit = self.extensions.unlit.is_none();
        (is_lit && light.iter().any(|&x| x > 0.0)).then_some(light)
    }

    /// The textures that are drawn.
    pub(crate) fn textures(&self) -> impl Iterator<Item = &TextureUse> {
        let emissive = self.emission().and(self.emissive_texture.as_ref());
        self.base_color().texture.iter().chain(emissive)
    }
}

/// A sentence for each drawn texture that has an image only in a format that is not read.
pub fn unread_textures(document: &Document) -> impl Iterator<Item = String> {
    let used = document.materials.iter().flat_map(Material::textures);
    let is_unread = |&index: &usize| {
        let texture = document.textures.get(index);
        texture.is_some_and(|texture| texture.image().is_none())
    };
    let unread = BTreeSet::from_iter(used.map(|used| used.index).filter(is_unread));
    unread.into_iter().map(|index| {
        format!("textures[{index}] has no PNG, JPEG, WebP or KTX2 image, so it is left out")
    })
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

    /// How much of the surface there is, 0 to 255, at a texel of this alpha.
    fn presence(&self, alpha: u8) -> u8 {
        let alpha = f64::from(alpha) * self.tint[3];
        match self.opacity {
            Opacity::Cutoff(cutoff) if alpha >= f64::from(cutoff) * 255.0 => 255,
            Opacity::Cutoff(_) => 0,
            _ => alpha.round() as u8,
        }
    }
}

impl Palette<'_> {
    /// The look of a primitive's surface, and of its emission if it has any.
    pub fn looks(&mut self, primitive: &Primitive) -> Result<(Look, Option<Look>), Problem> {
        let plain = Material::default();
        let materials = &self.container.document.materials;
        let material = primitive.material.map_or(&plain, |index| &materials[index]);
        let ignores_alpha = material.alpha_mode == AlphaMode::Opaque;
        let base = material.base_color();
        let texture = self.texture_on(primitive, base.texture.as_ref(), ignores_alpha)?;
        let mut look = Look {
            tint: [1.0; 4],
            texture: texture.map(|(texture, page)| Texture {
                page: self.add(page),
                ..texture
            }),
            opacity: match material.alpha_mode {
                AlphaMode::Opaque => Opacity::Cutoff(0.0),
                AlphaMode::Mask => Opacity::Cutoff(material.alpha_cutoff.unwrap_or(0.5).max(0.0)),
                AlphaMode::Blend => Opacity::Blend,
            },
            cull: if material.double_sided {
                Cull::None
            } else {
                Cull::Back
            },
            lit: material.extensions.unlit.is_none(),
            ignores_alpha,
        };
        look.tint = look.encode(base.factor.unwrap_or([1.0; 4]));
        let glow = self.glow(primitive, material, &look)?;
        Ok((look, glow))
    }

    fn texture_on(
        &mut self,
        primitive: &Primitive,
        used: Option<&TextureUse>,
        ignores_alpha: bool,
    ) -> Result<Option<(Texture, Arc<Page>)>, Problem> {
        let used = used.filter(|used| primitive.uvs.contains_key(&used.uv_set()));
        match used.zip(primitive.material) {
            Some((used, index)) => {
                self.texture(used, ignores_alpha, &format!("materials[{index}]"))
            }
            None => Ok(None),
        }
    }

    fn glow(
        &mut self,
        primitive: &Primitive,
        material: &Material,
        surface: &Look,
    ) -> Result<Option<Look>, Problem> {
        let Some(([r, g, b], index)) = material.emission().zip(primitive.material) else {
            return Ok(None);
        };
        let light = self.texture_on(primitive, material.emissive_texture.as_ref(), true)?;
        // Its factor is usually white, and would alone light the whole surface.
        if light.is_none() && material.emissive_texture.is_some() {
            return Ok(None);
        }
        let key = (index, [light.is_some(), surface.texture.is_some()]);
        if !self.glows.contains_key(&key) {
            let texture = self.glow_texture(light, surface)?;
            self.glows.insert(key, texture);
        }
        Ok(Some(Look {
            tint: surface.encode([r, g, b, 1.0]),
            texture: Some(self.glows[&key]),
            opacity: Opacity::Glow,
            lit: false,
            ..*surface
        }))
    }

    /// The emissive texels, or white, wherever the surface is. They have no alpha, as light hides nothing.
    ///
    /// The surface's own alpha counts only if its texture lies on the mesh as the emissive one does.
    fn glow_texture(
        &mut self,
        light: Option<(Texture, Arc<Page>)>,
        surface: &Look,
    ) -> Result<Texture, Problem> {
        let stencil = surface.texture.filter(|own| {
            let is_aligned = light
                .as_ref()
                .is_none_or(|(light, _)| light.mapping == own.mapping);
            is_aligned && !surface.ignores_alpha
        });
        let white = Arc::new(Page::white());
        let alphas = stencil.map_or_else(
            || Arc::clone(&white),
            |own| Arc::clone(&self.pages[own.page]),
        );
        let everywhere = Texture {
            page: 0,
            filters: Filters::LINEAR,
            mapping: Mapping::default(),
        };
        let (texture, colors) = light.unwrap_or((stencil.unwrap_or(everywhere), white));
        let width = colors.width().max(alphas.width());
        let height = colors.height().max(alphas.height());
        self.spend(u64::from(width) * u64::from(height))?;
        let texel = |page: &Page, x: u32, y: u32| {
            let row = y * page.height() / height;
            page.texels()[(row * page.width() + x * page.width() / width) as usize]
        };
        let lit = |(x, y): (u32, u32)| {
            let presence = u32::from(surface.presence(texel(&alphas, x, y)[3]));
            let [r, g, b, _] =
                texel(&colors, x, y).map(|c| ((u32::from(c) * presence + 127) / 255) as u8);
            [r, g, b, 0]
        };
        let places = (0..height).flat_map(|y| (0..width).map(move |x| (x, y)));
        let page = Page::new(
            width,
            height,
            places.map(lit).collect(),
            Alpha::Premultiplied,
        );
        let page = page.map_err(|error| Problem::invalid("images", error))?;
        Ok(Texture {
            page: self.add(Arc::new(page)),
            ..texture
        })
    }
}
