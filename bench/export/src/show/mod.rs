//! Drawing candidates into a page, all through one camera so that they can be compared.

mod ballot;
mod preview;

use std::sync::atomic::{AtomicUsize, Ordering};

use rigfarm_open::Opened;
use rigfarm_page::Picture;
use rigfarm_render::frames::{Plan, Renderer, fit_viewport};
use rigfarm_render::{Backend, Image, RenderError, Style, View, Viewport};

pub use self::ballot::BallotPage;
use crate::ExportError;

/// Bytes of PNG in one page. Browsers cannot hold a string of twice this.
const MOST_BYTES: usize = 256 << 20;

/// How candidates are drawn for a page.
#[derive(Clone, Debug, PartialEq)]
pub struct Showing {
    /// Frames a second.
    pub fps: f64,
    /// Pixels on the frame's longer side.
    pub longest: u32,
    /// Where a 3D model is seen from.
    pub view: View,
    /// The background and the blending.
    pub style: Style,
    /// Each pixel is the mean of this many samples a side.
    pub supersample: u32,
    /// Fit each candidate to the frame by itself, as rigs built at different scales need.
    pub frame_each: bool,
}

/// A page's pictures, as they are drawn.
struct PageRenderer<'a> {
    showing: &'a Showing,
    backend: &'a dyn Backend,
    bytes: AtomicUsize,
}

impl Showing {
    fn page_renderer<'a>(&'a self, backend: &'a dyn Backend) -> PageRenderer<'a> {
        PageRenderer {
            showing: self,
            backend,
            bytes: AtomicUsize::new(0),
        }
    }

    /// The box that holds every pose of a candidate.
    fn own_box(&self, opened: &Opened) -> Result<Viewport, ExportError> {
        fit_viewport(&opened.whole, self.view, self.longest)
            .map_err(|error| ExportError::about(opened, error))
    }

    /// The box to draw a candidate in, given its own and those of all.
    fn framing(&self, own: Viewport, all: &[Viewport]) -> Result<Viewport, RenderError> {
        if self.frame_each || all.iter().all(|other| *other == own) {
            return Ok(own);
        }
        let edges = |one: &Viewport| [one.x, one.y, one.x + one.width, one.y + one.height];
        let join = |a: [f64; 4], b: [f64; 4]| {
            [
                a[0].min(b[0]),
                a[1].min(b[1]),
                a[2].max(b[2]),
                a[3].max(b[3]),
            ]
        };
        let [left, bottom, right, top] = all.iter().map(edges).fold(edges(&own), join);
        Viewport::of_box([left, bottom, right - left, top - bottom], self.longest)
    }
}

impl PageRenderer<'_> {
    /// Every frame of an animation, or for `None` of a rig without animations.
    fn draw(
        &self,
        opened: &Opened,
        animation: Option<&str>,
        viewport: Viewport,
    ) -> Result<Vec<Picture>, ExportError> {
        let Showing {
            fps,
            longest,
            view,
            style,
            supersample,
            ..
        } = *self.showing;
        let animations = animation.into_iter().map(str::to_owned).collect();
        let plan = Plan {
            animations,
            fps,
            longest,
            viewport: Some(viewport),
            views: vec![view],
        };
        let mut renderer = Renderer::new(self.backend, &opened.shot, style);
        renderer.supersample = supersample;
        let store = |_, image: Image| {
            let png = image.to_small_png();
            if self.bytes.fetch_add(png.len(), Ordering::Relaxed) > MOST_BYTES {
                return Err(RenderError::BadRequest(format!(
                    "the page would hold over {} MiB of frames; lower --max or --fps, or choose an --animation or a --skin",
                    MOST_BYTES >> 20
                )));
            }
            Ok(Picture::Png(png))
        };
        let draw = || {
            let take = plan.takes(&opened.shot)?.swap_remove(0);
            renderer.draw(&take, &Vec::from_iter(0..take.sampled), store)
        };
        draw().map_err(|error| ExportError::about(opened, error))
    }
}

/// The names of the animations of any of `all`, in the order first met.
fn animation_names<'a>(all: impl IntoIterator<Item = &'a Opened>) -> Vec<&'a str> {
    let mut seen = std::collections::BTreeSet::new();
    let animations = all
        .into_iter()
        .flat_map(|opened| opened.shot.source().animations());
    animations
        .map(|animation| animation.name.as_str())
        .filter(|&name| seen.insert(name))
        .collect()
}
