//! One state of a rig, by the content of all that it is drawn from.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::store::FileName;
use crate::digest::{Digest, Fields};

/// The files of a rig as it was accepted.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub(crate) enum Version {
    /// A Spine skeleton.
    #[serde(rename_all = "camelCase")]
    Spine {
        /// The export, or the JSON that specs compiled to.
        skeleton: FileName,
        /// The art of all its skins.
        art: StoredArt,
        /// The art of each skin that takes some region from elsewhere.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        art_by_skin: BTreeMap<String, StoredArt>,
        /// Whether pages are premultiplied, if the settings said.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        pma: Option<bool>,
    },
    /// A glTF model.
    Gltf {
        /// The `.glb` or `.gltf`.
        model: FileName,
        /// Its buffers and images, by their paths from its folder.
        #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
        files: BTreeMap<String, FileName>,
        /// The model that its animations play on, if that is another.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        body: Option<StoredModel>,
        /// With a body: the name of its own file, which an animation that has none goes by.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        name: Option<String>,
        /// The scene, if the settings chose one.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        scene: Option<String>,
    },
}

/// One glTF file.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct StoredModel {
    /// The `.glb` or `.gltf`.
    pub model: FileName,
    /// Its buffers and images, by their paths from its folder.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub files: BTreeMap<String, FileName>,
}

/// The regions that a skeleton shows.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct StoredArt {
    /// An atlas that names its pages as they are stored.
    pub atlas: FileName,
    /// Those pages.
    pub pages: Vec<FileName>,
}

impl Version {
    pub fn id(&self) -> Digest {
        Fields::default().add_json(self).finish()
    }

    pub fn files(&self) -> Vec<FileName> {
        match self {
            Self::Spine {
                skeleton,
                art,
                art_by_skin,
                pma: _,
            } => {
                let mut files = vec![*skeleton];
                for art in art_by_skin.values().chain([art]) {
                    files.push(art.atlas);
                    files.extend(&art.pages);
                }
                files
            }
            Self::Gltf {
                model, files, body, ..
            } => {
                let lent = body
                    .iter()
                    .flat_map(|body| body.files.values().chain([&body.model]));
                files.values().chain([model]).chain(lent).copied().collect()
            }
        }
    }
}
