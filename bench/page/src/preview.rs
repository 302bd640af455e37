//! The viewer alone.

use serde_json::json;

use crate::document::{Document, Pictures};
use crate::{Clip, Finding};

/// A page that plays the animations of one candidate, or of several in step.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preview {
    /// The heading.
    pub title: String,
    /// Labels and values shown under the heading.
    pub facts: Vec<(String, String)>,
    /// Diagnostics, shown under the viewer.
    pub findings: Vec<Finding>,
    /// What can be played; the first starts at once.
    pub clips: Vec<Clip>,
}

impl Preview {
    /// The whole page.
    pub fn html(&self) -> String {
        let mut document = Document::new(&self.title);
        let mut pictures = Pictures::default();
        let clips = pictures.store_clips(&self.clips);
        document.embed(
            "data",
            &json!({"facts": self.facts, "findings": self.findings, "clips": clips}),
        );
        document.finish(&pictures, &[include_str!("web/preview.js")])
    }
}
