//! An index of pictures that lie beside the page.

use serde::{Serialize, Serializer};

use crate::Finding;
use crate::document::{Document, Pictures, relative_url};

/// A page that shows the sheets of many rigs.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Gallery {
    /// The heading.
    pub title: String,
    /// Labels and values shown under the heading.
    pub facts: Vec<(String, String)>,
    /// What concerns the whole folder.
    pub findings: Vec<Finding>,
    /// The rigs.
    pub exhibits: Vec<Exhibit>,
}

/// One rig in a [`Gallery`].
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Exhibit {
    /// Its name.
    pub name: String,
    /// Its warnings, or why it could not be drawn.
    pub findings: Vec<Finding>,
    /// Its animations.
    pub sheets: Vec<Sheet>,
}

/// One picture in a [`Gallery`]. Paths start at the page's folder, with `/` between their parts.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Sheet {
    /// What it shows.
    pub caption: String,
    /// Its path.
    #[serde(serialize_with = "as_url")]
    pub picture: String,
    /// The label and path of each related file.
    #[serde(serialize_with = "as_links")]
    pub links: Vec<(String, String)>,
}

fn as_url<S: Serializer>(path: &str, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&relative_url(path))
}

fn as_links<S: Serializer>(links: &[(String, String)], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(
        links
            .iter()
            .map(|(label, path)| (label, relative_url(path))),
    )
}

impl Gallery {
    /// The whole page.
    pub fn html(&self) -> String {
        let mut document = Document::new(&self.title);
        document.embed("data", self);
        document.finish(&Pictures::default(), &[include_str!("web/gallery.js")])
    }
}
