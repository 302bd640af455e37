//! One candidate, read once and shared by all the rules.

use rigfarm_runtime::missing_regions;
use rigfarm_spine::{Atlas, SkeletonData, SpineError};
use serde_json::Value;

use crate::document::{Document, Json};
use crate::page_image::PageImage;
use crate::posing::Loaded;
use crate::skip::Skip;
use crate::{Input, SpecFacts, Stats};

pub(crate) struct Subject<'a> {
    pub input: &'a Input<'a>,
    document: Option<Document<'a>>,
    atlas: Result<Atlas, SpineError>,
    images: Vec<PageImage>,
    loaded: Result<Loaded, String>,
}

impl<'a> Subject<'a> {
    /// `root` is the skeleton's text as JSON, if it is JSON.
    pub fn new(input: &'a Input<'a>, root: Option<&'a Value>) -> Self {
        let atlas = Atlas::parse(input.emitted.atlas, "atlas");
        let data = SkeletonData::from_json(input.emitted.skeleton, "skeleton")
            .map_err(|error| error.to_string());
        Self {
            input,
            document: root.filter(|root| root.is_object()).map(Document::new),
            images: atlas
                .iter()
                .flat_map(|atlas| &atlas.pages)
                .map(|page| PageImage::read(input, &page.name))
                .collect(),
            atlas,
            loaded: data.and_then(|data| Loaded::new(data).map_err(|error| error.to_string())),
        }
    }

    /// Why a runtime could not load it; empty if it could.
    pub fn load_errors(&self) -> Vec<String> {
        match (&self.loaded, &self.atlas) {
            (Ok(_), Ok(_)) if self.document.is_none() => {
                vec!["the skeleton is not a plain JSON object".to_owned()]
            }
            (Ok(loaded), Ok(atlas)) => missing_regions(loaded.data(), atlas)
                .take(1)
                .map(|error| error.to_string())
                .collect(),
            (loaded, atlas) => loaded
                .as_ref()
                .err()
                .cloned()
                .into_iter()
                .chain(atlas.as_ref().err().map(ToString::to_string))
                .collect(),
        }
    }

    pub fn document(&self) -> Result<&Document<'a>, Skip> {
        self.document
            .as_ref()
            .ok_or(Skip::Because("the skeleton is not a JSON object".into()))
    }

    pub fn atlas(&self) -> Result<&Atlas, Skip> {
        self.atlas
            .as_ref()
            .map_err(|_| Skip::Because("the atlas did not load".into()))
    }

    /// One for each of the atlas's pages.
    pub fn page_images(&self) -> &[PageImage] {
        &self.images
    }

    pub fn loaded(&self) -> Result<&Loaded, Skip> {
        self.loaded
            .as_ref()
            .map_err(|_| Skip::Because("the skeleton did not load".into()))
    }

    pub fn facts(&self) -> Result<&'a SpecFacts, Skip> {
        self.input.facts.ok_or(Skip::Because("no rig spec".into()))
    }

    pub fn stats(&self) -> Stats {
        let mut stats = Stats {
            rig: self.input.facts.map(|facts| facts.rig_name.clone()),
            ..Stats::default()
        };
        if let Ok(atlas) = &self.atlas {
            stats.pages = atlas.pages.len();
            stats.regions = atlas.regions.len();
        }
        let Some(document) = &self.document else {
            return stats;
        };
        Stats {
            bones: document.bones.all.len(),
            slots: document.slots.all.len(),
            animations: document.animation_names().count(),
            version: document.root["skeleton"].text("spine").map(str::to_owned),
            region_attachments: document.attachments_of("region").count(),
            mesh_attachments: document
                .attachments
                .iter()
                .filter(|attachment| attachment.is_mesh())
                .count(),
            physics_constraints: document.constraints_of("physics").count(),
            ..stats
        }
    }
}
