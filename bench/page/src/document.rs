//! The HTML around every page. All that a user named travels as JSON, and scripts place it as text, never as markup.

use std::collections::HashMap;
use std::fmt::Write;

use base64::Engine;
use serde::Serialize;

use crate::{Arrow, Clip, Finding, Mark, Picture, Plot, Tone};

/// The browser itself keeps the page off the network. `file:` is needed because local files have no origin.
const POLICY: &str = "default-src 'none'; img-src data: file: 'self'; style-src 'unsafe-inline'; \
                      script-src 'unsafe-inline'; base-uri 'none'; form-action 'none'";

/// The viewer, as ES modules in the order of their imports.
const VIEWER: [&str; 5] = [
    include_str!("web/dom.js"),
    include_str!("web/marks.js"),
    include_str!("web/stage.js"),
    include_str!("web/plot.js"),
    include_str!("web/viewer.js"),
];

/// The distinct pictures of a page, numbered in the order that they were first met.
#[derive(Default)]
pub(crate) struct Pictures<'a> {
    numbers: HashMap<&'a Picture, usize>,
    in_order: Vec<&'a Picture>,
}

/// A [`Clip`] with its pictures replaced by their numbers.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct StoredClip<'a> {
    name: &'a str,
    skin: Option<&'a str>,
    view: Option<&'a str>,
    tone: Tone,
    fps: f64,
    sides: Vec<StoredSide<'a>>,
    frame_numbers: &'a [usize],
    start: usize,
    arrows: &'a [Arrow],
    #[serde(skip_serializing_if = "<[_]>::is_empty")]
    marks: &'a [Mark],
    plots: &'a [Plot],
    findings: &'a [Finding],
}

#[derive(Serialize)]
struct StoredSide<'a> {
    label: &'a str,
    frames: Vec<usize>,
}

impl<'a> Pictures<'a> {
    pub(crate) fn store(&mut self, picture: &'a Picture) -> usize {
        *self.numbers.entry(picture).or_insert_with(|| {
            self.in_order.push(picture);
            self.in_order.len() - 1
        })
    }

    pub(crate) fn store_clips(&mut self, clips: &'a [Clip]) -> Vec<StoredClip<'a>> {
        clips.iter().map(|clip| self.store_clip(clip)).collect()
    }

    fn store_clip(&mut self, clip: &'a Clip) -> StoredClip<'a> {
        let sides = clip.sides.iter().map(|side| StoredSide {
            label: &side.label,
            frames: side
                .frames
                .iter()
                .map(|picture| self.store(picture))
                .collect(),
        });
        StoredClip {
            name: &clip.name,
            skin: clip.skin.as_deref(),
            view: clip.view.as_deref(),
            tone: clip.tone,
            fps: clip.fps,
            sides: sides.collect(),
            frame_numbers: &clip.frame_numbers,
            start: clip.start,
            arrows: &clip.arrows,
            marks: &clip.marks,
            plots: &clip.plots,
            findings: &clip.findings,
        }
    }
}

/// A page being written.
pub(crate) struct Document(String);

impl Document {
    pub(crate) fn new(title: &str) -> Self {
        let title = title.replace('&', "&amp;").replace('<', "&lt;");
        let style = include_str!("web/page.css");
        Self(format!(
            "<!doctype html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n\
             <meta http-equiv=\"Content-Security-Policy\" content=\"{POLICY}\">\n\
             <meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n\
             <link rel=\"icon\" href=\"data:,\">\n<title>{title}</title>\n<style>\n{style}</style>\n</head>\n<body>\n\
             <noscript>This page needs JavaScript. It needs no network.</noscript>\n"
        ))
    }

    /// Adds a block of JSON. No `<` is left in it, so nothing in it can end the block.
    pub(crate) fn embed(&mut self, id: &str, value: &impl Serialize) {
        let json = serde_json::to_string(value).unwrap_or_default();
        self.0.push_str(&opening_tag(id));
        // It can be megabytes long, so it is escaped as it is copied.
        for (at, run) in json.split('<').enumerate() {
            self.0.push_str(if at == 0 { "" } else { "\\u003c" });
            self.0.push_str(run);
        }
        self.0.push_str("</script>\n");
    }

    /// Adds the pictures, the viewer and the page's own `modules`.
    pub(crate) fn finish(mut self, pictures: &Pictures, modules: &[&str]) -> String {
        self.0
            .push_str("<script type=\"text/plain\" id=\"pictures\">");
        for picture in &pictures.in_order {
            match picture {
                Picture::Png(bytes) => {
                    self.0.push_str("data:image/png;base64,");
                    base64::engine::general_purpose::STANDARD.encode_string(bytes, &mut self.0);
                }
                Picture::Path(path) => self.0.push_str(&relative_url(path)),
            }
            self.0.push('\n');
        }
        // Browsers refuse to import from a local file, so the modules are joined into one.
        self.0.push_str("</script>\n<script type=\"module\">\n");
        let lines = VIEWER
            .iter()
            .chain(modules)
            .flat_map(|module| module.lines());
        for line in lines.filter(|line| !line.starts_with("import ")) {
            self.0.push_str(line);
            self.0.push('\n');
        }
        self.0 + "</script>\n</body>\n</html>\n"
    }
}

pub(crate) fn opening_tag(id: &str) -> String {
    format!("<script type=\"application/json\" id=\"{id}\">")
}

/// A path as a URL that can name no scheme and no host.
pub(crate) fn relative_url(path: &str) -> String {
    let mut url = String::from("./");
    for byte in path.bytes() {
        if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) {
            url.push(char::from(byte));
        } else {
            let _ = write!(url, "%{byte:02X}");
        }
    }
    url
}
