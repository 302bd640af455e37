//! Describes any JSON, following the indices that glTF's conventions give a meaning to.

use std::rc::Rc;
use std::sync::Arc;

use rigfarm_gltf::GltfError;
use serde_json::Value;

use super::{Describer, defaults, index, numbers};
use crate::Nature;
use crate::description::{Datum, Item};
use crate::list::List;
use crate::number::{Gauge, Meaning};
use crate::texels::{EncodedImage, shown_bytes};

/// The fields of a material that pictures show, besides its colour.
const DRAWN: [&str; 8] = [
    "alphaCutoff",
    "alphaMode",
    "baseColorTexture",
    "diffuseTexture",
    "doubleSided",
    "emissiveTexture",
    "KHR_materials_emissive_strength",
    "KHR_materials_unlit",
];

fn nature_of(path: &str) -> Nature {
    let has = |names: &[&str]| path.split('.').any(|step| names.contains(&step));
    if has(&["extras"]) {
        Nature::Unseen
    } else if has(&["baseColorFactor", "diffuseFactor", "emissiveFactor"]) {
        Nature::Colour
    } else {
        Nature::Structure.if_drawn(has(&DRAWN))
    }
}

impl Describer<'_> {
    /// Adds every field of an object but those in `known`. Their names start with `prefix`.
    pub(super) fn add_fields(
        &mut self,
        item: &mut Item,
        prefix: &str,
        object: &Value,
        known: &[&str],
    ) {
        for (key, value) in object.as_object().into_iter().flatten() {
            if known.contains(&key.as_str()) {
                continue;
            }
            let path = format!("{prefix}{key}");
            if key == "extras" {
                add_extras(item, path, value);
            } else {
                self.add_field(item, path, key, value);
            }
        }
    }

    fn add_field(&mut self, item: &mut Item, path: String, key: &str, value: &Value) {
        let nature = nature_of(&path);
        let prefix = format!("{path}.");
        match (key, value, index(value)) {
            ("material", _, Some(at)) => item.link(path, self.materials.get(at)),
            ("mesh", _, Some(at)) => item.link(path, self.meshes.get(at)),
            ("node", _, Some(at)) => item.link(path, self.nodes.get(at)),
            ("source", _, Some(at)) if path.contains("Texture.") => self.add_image(item, &path, at),
            ("bufferView", _, Some(at)) => {
                let view = self.contents.view(at);
                item.exact(path, nature, self.readable(view).map(shown_bytes));
            }
            ("attributes", Value::Object(attributes), _) => {
                for (name, accessor) in attributes {
                    let list = self.list(accessor, "elements");
                    item.add(format!("{prefix}{name}"), nature, list);
                }
            }
            // A texture that names a texture is not followed, since it could be itself.
            (_, Value::Object(fields), _)
                if key.ends_with("Texture")
                    && fields.contains_key("index")
                    && !path.contains("Texture.") =>
            {
                let texture = defaults::texture(self.json, key, value);
                self.add_fields(item, &prefix, &texture, &["index", "name", "sampler"]);
            }
            (_, Value::Object(_), _) => {
                // An extension may say something just by being there.
                if path.rsplit('.').nth(1) == Some("extensions") && !key.contains("_texture_") {
                    item.exact(path, nature, "used");
                }
                self.add_fields(item, &prefix, value, &[]);
            }
            (_, Value::Array(elements), _) if elements.iter().any(Value::is_object) => {
                for (at, element) in elements.iter().enumerate() {
                    self.add_field(item, format!("{path}[{at}]"), "", element);
                }
            }
            _ => match numbers(value).or_else(|| Some(vec![value.as_f64()?])) {
                Some(values) if nature == Nature::Colour => {
                    item.numbers(
                        path,
                        nature,
                        Gauge::EXACT.meaning(Meaning::Alpha(3)).of(&values),
                    );
                }
                // An `f32` cannot tell all large integers apart.
                Some(values)
                    if values
                        .iter()
                        .all(|value| value.abs() < f64::from(1 << f32::MANTISSA_DIGITS)) =>
                {
                    item.numbers(path, nature, Gauge::EXACT.of(&values));
                }
                _ => item.exact(path, nature, value.clone()),
            },
        }
    }

    pub(super) fn add_image(&mut self, item: &mut Item, path: &str, at: usize) {
        if !self.images.contains_key(&at) {
            let bytes = self.contents.image(at);
            let image = self
                .readable(bytes)
                .map(|bytes| Rc::new(EncodedImage::new(bytes.into_owned())));
            self.images.insert(at, image);
        }
        let nature = Nature::Colour.if_drawn(nature_of(path) != Nature::Unseen);
        let datum = self.images[&at]
            .clone()
            .map_or_else(|| Datum::Exact("unreadable".into()), Datum::Image);
        item.add(path.to_owned(), nature, datum);
        let layout = ["bufferView", "mimeType", "name", "uri"];
        // No index is followed from here, since one could lead back to the image.
        let own = self.json["images"][at].as_object().into_iter().flatten();
        for (key, value) in own.filter(|(key, _)| !layout.contains(&key.as_str())) {
            add_extras(item, format!("{path}.{key}"), value);
        }
    }

    /// The width and numbers of the accessor that a value names.
    pub(super) fn accessor(&mut self, value: &Value) -> Option<(usize, Arc<[f32]>)> {
        let numbers = self.contents.accessor(index(value)?);
        self.readable(numbers)
    }

    pub(super) fn list(&mut self, accessor: &Value, unit: &'static str) -> Datum {
        match self.accessor(accessor) {
            Some((width, values)) => Datum::List(List {
                unit,
                width,
                values,
                gauge: Gauge::EXACT,
            }),
            None => Datum::Exact(accessor.clone()),
        }
    }

    /// Notes what cannot be read. Drawing may have no need of it, so the model opened all the same.
    fn readable<T>(&mut self, read: Result<T, GltfError>) -> Option<T> {
        let folder = self
            .model
            .path()
            .parent()
            .map(|folder| folder.join("").display().to_string());
        // The note is the same for both sides, and names no folder of this machine.
        let note = |error: GltfError| error.to_string().replace(&folder.unwrap_or_default(), "");
        read.map_err(|error| {
            self.not_compared
                .push(format!("a part was not compared: {}", note(error)))
        })
        .ok()
    }
}

/// Adds an application's own data, in which nothing is taken for an index.
pub fn add_extras(item: &mut Item, path: String, value: &Value) {
    match value {
        Value::Object(fields) => {
            for (key, value) in fields {
                // Quoted, so that no two paths are alike.
                let step = if key.contains(['.', '"']) {
                    format!("{key:?}")
                } else {
                    key.clone()
                };
                add_extras(item, format!("{path}.{step}"), value);
            }
        }
        _ => item.exact(path, Nature::Unseen, value.clone()),
    }
}
