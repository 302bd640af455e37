//! Drawing candidates into a page, all through one camera so that they can be compared.

mod ballot;
mod preview;

use std::sync::atomic::{AtomicUsize, Ordering};

use rigfarm_open::Opened;
use rigfarm_page::Picture;
use rigfarm_render::frames::{
    Bounds, Plan, Renderer, Take, contrasting_background, non_finite_warnings,
};
use rigfarm_render::{Backend, Image, RenderError, Rgba, Style, View, Viewport};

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
    /// Where 3D models are seen from, if that is not left to the page. A ballot takes the first.
    pub views: Vec<View>,
    /// A premultiplied colour; `None` for the grey that the candidates show against.
    pub background: Option<Rgba>,
    /// Each pixel is the mean of this many samples a side.
    pub supersample: u32,
    /// Fit each candidate to the frame by itself, as rigs built at different scales need.
    pub frame_each: bool,
}

/// A candidate in one skin, and how far it reaches.
struct Staged {
    opened: Opened,
    view: View,
    bounds: Bounds,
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

    fn stage(&self, opened: Opened, view: View) -> Result<Staged, ExportError> {
        let bounds =
            Bounds::new(&opened.whole, view).map_err(|error| ExportError::about(&opened, error))?;
        Ok(Staged {
            opened,
            view,
            bounds,
        })
    }

    /// Each candidate's take of an animation, all through one camera. `None` is the pose of rigs without animations.
    fn takes(
        &self,
        candidates: &[&Staged],
        animation: Option<&str>,
    ) -> Result<Vec<Take>, ExportError> {
        let mut boxes = Vec::new();
        for Staged { opened, bounds, .. } in candidates {
            let index = animation.and_then(|name| opened.shot.find_animation(name));
            boxes.push(
                bounds
                    .close(index, self.longest)
                    .map_err(|error| ExportError::about(opened, error))?,
            );
        }
        let mut takes = Vec::new();
        for (Staged { opened, view, .. }, &own) in candidates.iter().zip(&boxes) {
            let plan = Plan {
                animations: animation.into_iter().map(str::to_owned).collect(),
                fps: self.fps,
                longest: self.longest,
                viewport: Some(self.framing(own, &boxes)?),
                views: vec![*view],
            };
            let planned = plan
                .takes(&opened.shot)
                .map_err(|error| ExportError::about(opened, error))?;
            takes.extend(planned.into_iter().next());
        }
        Ok(takes)
    }

    /// One background for them all, so that they can be compared.
    fn style(&self, candidates: &[&Staged], takes: &[Take]) -> Result<Style, RenderError> {
        let usual = Style::default();
        let shots = candidates.iter().map(|one| &one.opened.shot);
        let background = match self.background {
            Some(given) => given,
            None => contrasting_background(&Vec::from_iter(shots.zip(takes)), usual)?,
        };
        Ok(Style {
            background,
            ..usual
        })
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
    /// The first frames of an animation in each candidate. What is doubtful about them is added to `warnings`.
    fn draw_all(
        &self,
        candidates: &[&Staged],
        animation: Option<&str>,
        most_frames: usize,
        warnings: &mut Vec<String>,
    ) -> Result<Vec<Vec<Picture>>, ExportError> {
        let mut takes = self.showing.takes(candidates, animation)?;
        let style = self.showing.style(candidates, &takes)?;
        for take in &mut takes {
            take.sampled = take.sampled.min(most_frames);
        }
        let mut all = Vec::new();
        for (Staged { opened, .. }, take) in candidates.iter().zip(&takes) {
            let doubts = non_finite_warnings(&opened.shot, &[(take.animation, take.fps)]);
            warnings.extend(
                doubts
                    .iter()
                    .map(|doubt| format!("{}: {doubt}", opened.path.display())),
            );
            all.push(self.draw(opened, take, style)?);
        }
        Ok(all)
    }

    fn draw(
        &self,
        opened: &Opened,
        take: &Take,
        style: Style,
    ) -> Result<Vec<Picture>, ExportError> {
        let mut renderer = Renderer::new(self.backend, &opened.shot, style);
        renderer.supersample = self.showing.supersample;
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
        renderer
            .draw(take, &Vec::from_iter(0..take.sampled), store)
            .map_err(|error| ExportError::about(opened, error))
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

/// The name of the animation that a user means, or what they wrote if there is none.
fn meant<'a>(wanted: &'a str, names: &[&'a str]) -> &'a str {
    rigfarm_shot::by_name_or_index(wanted, names.iter().copied()).map_or(wanted, |at| names[at])
}
