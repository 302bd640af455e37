//! Sprite sheets: an animation's frames in a grid of equal cells, with an index in the "JSON hash" layout that 2D game
//! engines load.

use std::collections::BTreeMap;

use rigfarm_render::frames::Poses;
use rigfarm_render::{Image, Rect, RenderError};
use schemars::JsonSchema;
use serde::Serialize;

use super::{FrameRun, Sink, at_least_a_pixel, bounds, unencodable};

/// Pixels of background between cells, so that filtering does not bleed.
const GUTTER: usize = 2;

/// The index of one page of a sprite sheet. Pixels count from the top left.
#[derive(Serialize, JsonSchema)]
pub(crate) struct SpriteIndex {
    /// `rigfarm-sprites/1`.
    spec: &'static str,
    /// The frames on this page, named `<set>/f0000`.
    frames: BTreeMap<String, Sprite>,
    /// The names of all the animation's frames in order, whichever page they are on.
    animations: BTreeMap<String, Vec<String>>,
    meta: Meta,
}

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Sprite {
    /// Its cell on the page.
    frame: Area,
    /// Never true.
    rotated: bool,
    /// Whether clear margins were cut away.
    trimmed: bool,
    /// Where the cell lies in the whole frame.
    sprite_source_size: Area,
    /// The whole frame.
    source_size: Size,
    /// The rig's origin, as shares of the whole frame's width and height.
    anchor: Anchor,
    /// In milliseconds.
    duration: f64,
}

#[derive(Serialize, JsonSchema)]
struct Meta {
    /// The page's file.
    image: String,
    /// The page's size.
    size: Size,
    /// Always 1.
    scale: u32,
    /// Frames a second.
    fps: f64,
    /// In the first page's index, the indexes of the other pages.
    #[serde(skip_serializing_if = "Vec::is_empty", default)]
    related_multi_packs: Vec<String>,
}

#[derive(Serialize, JsonSchema)]
struct Area {
    x: i32,
    y: i32,
    w: usize,
    h: usize,
}

#[derive(Serialize, JsonSchema)]
struct Size {
    w: usize,
    h: usize,
}

#[derive(Serialize, JsonSchema)]
struct Anchor {
    x: f64,
    y: f64,
}

impl From<Rect> for Area {
    fn from(rect: Rect) -> Self {
        Self {
            x: rect.left,
            y: rect.top,
            w: rect.width(),
            h: rect.height(),
        }
    }
}

impl From<Rect> for Size {
    fn from(rect: Rect) -> Self {
        Self {
            w: rect.width(),
            h: rect.height(),
        }
    }
}

/// Writes `sprites.png` and `sprites.json`, then `sprites-2.png` and so on, none over `side` pixels a side.
pub(super) fn write(run: &FrameRun<'_>, side: u32, sink: Sink<'_>) -> Result<(), RenderError> {
    let kept = kept_rect(run)?;
    let pitch = [kept.width() + GUTTER, kept.height() + GUTTER];
    let [across, down] = pitch.map(|pitch| (side as usize + GUTTER) / pitch);
    if across * down == 0 {
        let width = kept.width();
        let height = kept.height();
        return Err(RenderError::BadRequest(format!(
            "a sprite of {width}x{height} does not fit a page of {side}; raise --sprite-page"
        )));
    }
    let stem = |page: usize| {
        if page == 0 {
            "sprites".to_owned()
        } else {
            format!("sprites-{}", page + 1)
        }
    };
    let name = |frame: &usize| format!("{}/f{frame:04}", run.take.dir);
    let played = Poses::new(run.renderer.shot, run.take.animation, run.take.fps, 0.0)?.name();
    let pages = run.frames.chunks(across * down);
    let later: Vec<String> = (1..pages.len())
        .map(|page| format!("{}.json", stem(page)))
        .collect();
    for (page, frames) in pages.enumerate() {
        // As near a square as the limit allows.
        let square = (frames.len() * pitch[1] / pitch[0]).isqrt() + 1;
        let columns = square
            .clamp(frames.len().div_ceil(down), across)
            .min(frames.len());
        let cell = |place: usize| {
            let left = ((place % columns) * pitch[0]) as i32;
            let top = ((place / columns) * pitch[1]) as i32;
            Rect {
                left,
                top,
                right: left + kept.width() as i32,
                bottom: top + kept.height() as i32,
            }
        };
        let whole = cell(0).join(cell(frames.len().next_multiple_of(columns) - 1));
        let mut sheet = Image::filled(
            whole.width() as u32,
            whole.height() as u32,
            run.renderer.style.background,
        );
        let mut cells = (0..frames.len()).map(cell);
        FrameRun {
            frames: frames.to_vec(),
            ..*run
        }
        .each(
            |image| image.cropped(kept),
            |sprite| {
                if let Some(cell) = cells.next() {
                    sheet.paste(&sprite, cell.left, cell.top);
                }
                Ok(())
            },
        )?;
        let image = format!("{}.png", stem(page));
        sink(&image, &sheet.to_small_png())?;
        let related_multi_packs = if page == 0 { later.clone() } else { Vec::new() };
        let index = SpriteIndex {
            spec: "rigfarm-sprites/1",
            frames: frames
                .iter()
                .enumerate()
                .map(|(place, frame)| (name(frame), sprite(run, cell(place), kept)))
                .collect(),
            animations: [(played.to_owned(), run.frames.iter().map(name).collect())].into(),
            meta: Meta {
                image,
                size: whole.into(),
                scale: 1,
                fps: run.take.fps,
                related_multi_packs,
            },
        };
        let text = serde_json::to_string_pretty(&index).map_err(unencodable)? + "\n";
        sink(&format!("{}.json", stem(page)), text.as_bytes())?;
    }
    Ok(())
}

/// The part of the frame that is stored: on a clear ground, only what some frame draws in.
fn kept_rect(run: &FrameRun<'_>) -> Result<Rect, RenderError> {
    if run.renderer.style.background[3] != 0 {
        return Ok(run.rect());
    }
    let mut inked = Rect::default();
    run.each(
        |image| bounds(image.rect(), |at| image.pixels()[at][3] != 0),
        |rect| {
            inked = inked.join(rect);
            Ok(())
        },
    )?;
    Ok(at_least_a_pixel(inked))
}

fn sprite(run: &FrameRun<'_>, cell: Rect, kept: Rect) -> Sprite {
    let whole = run.rect();
    let [x, y, _] = run.take.camera.projection().point([0.0; 3]);
    Sprite {
        frame: cell.into(),
        rotated: false,
        trimmed: kept != whole,
        sprite_source_size: kept.into(),
        source_size: whole.into(),
        anchor: Anchor {
            x: x / whole.width() as f64,
            y: y / whole.height() as f64,
        },
        duration: 1000.0 / run.take.fps,
    }
}
