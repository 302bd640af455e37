//! A clip's contact sheet: front over side at each frame shown, and last the paths of the hands and feet.

use std::path::Path;

use rayon::prelude::*;
use rigfarm_clip::{FPS, Storyboard};
use rigfarm_files::{OutputFolder, OutputKind, portable_name, write_output};
use rigfarm_render::{
    Backend, Camera, Font, FrameBuilder, Image, Pen, RenderError, Rgba, Style, View, Viewport,
};
use rigfarm_shot::{Playback, Pose, Shot};

use crate::error::Error;

/// The longer side of a tile, and the width at which a sheet starts a new row, in pixels.
const TILE_SIDE: u32 = 230;
const SHEET_WIDTH: u32 = 1600;
/// Tiles are drawn this many times larger, and shrunk.
const SUPERSAMPLE: u32 = 2;
const GAP: u32 = 4;
const LINE: u32 = 18;
/// A longer clip shows only every few of its frames.
const MAX_COLUMNS: usize = 120;
/// The most clips in one picture.
const MAX_STACKED: usize = 64;

const PAPER: Rgba = [255; 4];
const INK: Rgba = [20, 20, 20, 255];
const FAINT: Rgba = [140, 140, 140, 255];
/// Left hand, right hand, left foot and right foot.
const PATHS: [(&str, Rgba); 4] = [
    ("L hand", [240, 100, 0, 255]),
    ("R hand", [20, 90, 240, 255]),
    ("L foot", [170, 20, 50, 255]),
    ("R foot", [0, 140, 110, 255]),
];

/// At most how many pixels the sheets of these clips draw.
pub fn pixels(clips: &[Storyboard]) -> u64 {
    let columns: usize = clips
        .iter()
        .map(|clip| clip.frames.len().min(MAX_COLUMNS) + 1)
        .sum();
    2 * columns as u64 * u64::from(TILE_SIDE * SUPERSAMPLE).pow(2)
}

/// Writes one picture of all the clips if `path` ends in `.png`, and else a folder with a picture of each.
pub fn write(path: &Path, clips: &[Storyboard], backend: &dyn Backend) -> Result<(), Error> {
    let draw = |clip| draw(clip, backend);
    if path
        .extension()
        .is_some_and(|ending| ending.eq_ignore_ascii_case("png"))
    {
        if clips.len() > MAX_STACKED {
            let message = format!(
                "one picture holds {MAX_STACKED} clips, not {}; give --sheet a folder",
                clips.len()
            );
            return Err(Error::usage(message));
        }
        let sheets = clips.par_iter().map(draw).collect::<Result<Vec<_>, _>>()?;
        return Ok(write_output(
            path,
            OutputKind::Picture,
            &stacked(&sheets).to_png(),
        )?);
    }
    let mut stems = Vec::new();
    for clip in clips {
        stems.push(portable_name(&clip.name, &stems));
    }
    let folder = OutputFolder::begin(path, "sheets")?;
    let stage =
        |(clip, stem)| Ok::<_, Error>(folder.write(&format!("{stem}.png"), &draw(clip)?.to_png())?);
    clips.par_iter().zip(&stems).try_for_each(stage)?;
    Ok(folder.commit(&format!("{}.png", stems.last().map_or("", String::as_str)))?)
}

fn draw(clip: &Storyboard, backend: &dyn Backend) -> Result<Image, Error> {
    let shot = clip.shot()?;
    let shown: Vec<_> = clip
        .frames
        .iter()
        .step_by(clip.frames.len().div_ceil(MAX_COLUMNS))
        .collect();
    let poses: Vec<Pose> = shown
        .iter()
        .map(|&&(frame, _)| pose_at(&shot, frame))
        .collect();
    let undrawable = |error: RenderError| {
        Error::new(
            error.fault(),
            error.code(),
            format!("{}: {error}", clip.name),
        )
    };
    let (side, side_name) = busier_side(clip);
    let tile_renderer =
        TileRenderer::new(&shot, &poses, clip, side, backend).map_err(undrawable)?;
    let mut columns = Vec::new();
    for (pose, &&(frame, is_key)) in poses.iter().zip(&shown) {
        let (label, color) = if is_key {
            (format!("f{frame} key"), INK)
        } else {
            (format!("f{frame}"), FAINT)
        };
        columns.push(column(
            &label,
            color,
            tile_renderer.tiles(pose, &[]).map_err(undrawable)?,
        ));
    }
    let middle = pose_at(&shot, clip.paths.len() / 2);
    columns.push(column(
        "paths",
        INK,
        tile_renderer
            .tiles(&middle, &clip.paths)
            .map_err(undrawable)?,
    ));
    Ok(page(clip, side_name, &columns))
}

/// The side to show, and its name: the right, unless the body would hide a left hand and foot that do clearly more.
fn busier_side(clip: &Storyboard) -> (View, &'static str) {
    let step = |from: [f64; 3], to: [f64; 3]| {
        let [x, y, z] = [0, 1, 2].map(|axis| to[axis] - from[axis]);
        (x * x + y * y + z * z).sqrt()
    };
    let travel = |limb: usize| {
        clip.paths
            .windows(2)
            .map(|pair| step(pair[0][limb], pair[1][limb]))
            .sum::<f64>()
    };
    let left = travel(0) + travel(2);
    let right = travel(1) + travel(3);
    // A quarter and 10 cm more, so that the even clips of one set all face the same way.
    if left > 1.25 * right + 0.1 {
        (View::LEFT, "left")
    } else {
        (View::RIGHT, "right")
    }
}

fn pose_at(shot: &Shot, frame: usize) -> Pose {
    let mut pose = Pose::default();
    shot.source()
        .play(Playback {
            animation: Some(0),
            fps: FPS,
            offset: frame as f64 / FPS,
        })
        .next_into(&mut pose);
    pose
}

/// Draws every tile of one clip at one scale.
struct TileRenderer<'a> {
    stage: FrameBuilder,
    backend: &'a dyn Backend,
    cameras: Vec<Camera>,
}

impl<'a> TileRenderer<'a> {
    fn new(
        shot: &Shot,
        poses: &[Pose],
        clip: &Storyboard,
        side: View,
        backend: &'a dyn Backend,
    ) -> Result<Self, RenderError> {
        let meshes = &shot.scene().meshes;
        let draws = poses
            .iter()
            .flat_map(|pose| pose.draws.iter().map(move |draw| (pose, draw)));
        let surface =
            draws.flat_map(|(pose, draw)| pose.world_vertices(&meshes[draw.mesh], draw.shape));
        let grow = |(low, high): ([f64; 3], [f64; 3]), point: [f64; 3]| {
            (
                [0, 1, 2].map(|axis| low[axis].min(point[axis])),
                [0, 1, 2].map(|axis| high[axis].max(point[axis])),
            )
        };
        // The origin is in the box, so that the floor shows.
        let (low, high) = surface
            .chain(clip.paths.iter().flatten().copied())
            .fold(([0.0; 3], [0.0; 3]), grow);
        let [across, up, deep] = [0, 1, 2].map(|axis| high[axis] - low[axis]);
        let margin = across.max(up).max(deep) / 25.0;
        let width = across.max(deep).max(up / 2.0) + 2.0 * margin;
        let height = up + 2.0 * margin;
        let camera = |view: View| {
            let [middle, ..] = view
                .rotation()
                .point([0, 1, 2].map(|axis| low[axis].midpoint(high[axis])));
            let area = [middle - width / 2.0, low[1] - margin, width, height];
            Ok(Camera {
                viewport: Viewport::of_box(area, TILE_SIDE * SUPERSAMPLE)?,
                view,
            })
        };
        let cameras = [View::FRONT, side]
            .into_iter()
            .map(camera)
            .collect::<Result<_, RenderError>>()?;
        Ok(Self {
            stage: FrameBuilder::new(shot),
            backend,
            cameras,
        })
    }

    /// A pose from each view, on the floor line; paled under any paths.
    fn tiles(&self, pose: &Pose, paths: &[[[f64; 3]; 4]]) -> Result<Vec<Image>, RenderError> {
        let frames = self
            .cameras
            .iter()
            .map(|camera| self.stage.frame(pose, camera, Style::default()));
        let images = self.backend.draw(&frames.collect::<Result<Vec<_>, _>>()?)?;
        let finish = |(mut image, camera): (Image, &Camera)| {
            let projection = camera.projection();
            let pixel = |point: [f64; 3]| [0, 1].map(|axis| projection.point(point)[axis] as i32);
            if !paths.is_empty() {
                image
                    .pixels_mut()
                    .as_flattened_mut()
                    .iter_mut()
                    .for_each(|channel| *channel = 170 + *channel / 3);
            }
            let floor = pixel([0.0; 3])[1];
            let right = image.width() as i32;
            Pen::new(&mut image, FAINT).line([0, floor], [right, floor], SUPERSAMPLE);
            for (limb, (_, color)) in PATHS.into_iter().enumerate() {
                let mut pen = Pen::new(&mut image, color);
                for step in paths.windows(2) {
                    let from = pixel(step[0][limb]);
                    let [x, y] = pixel(step[1][limb]);
                    pen.line(from, [x, y], SUPERSAMPLE);
                    pen.line([x - 2, y], [x + 2, y], 5);
                }
            }
            image.shrunk(SUPERSAMPLE)
        };
        Ok(images.into_iter().zip(&self.cameras).map(finish).collect())
    }
}

fn column(label: &str, color: Rgba, mut tiles: Vec<Image>) -> Image {
    let mut heading = Image::filled(tiles[0].width(), LINE, PAPER);
    Pen::new(&mut heading, color).text(label, [2, 4], Font::Large);
    tiles.insert(0, heading);
    stacked(&tiles)
}

fn stacked(images: &[Image]) -> Image {
    let width = images.iter().map(Image::width).max().unwrap_or(0);
    let mut whole = Image::filled(
        width,
        images.iter().map(|image| image.height() + GAP).sum(),
        PAPER,
    );
    images.iter().fold(0, |top, image| {
        whole.paste(image, 0, top);
        top + (image.height() + GAP) as i32
    });
    whole
}

/// The name, the key to the paths and the intent, over even rows of columns.
fn page(clip: &Storyboard, side_name: &str, columns: &[Image]) -> Image {
    let step = columns[0].width() + GAP;
    let height = columns[0].height();
    let rows = columns.len().div_ceil((SHEET_WIDTH / step) as usize);
    let across = columns.len().div_ceil(rows);
    let width = (across as u32 * step + GAP).max(SHEET_WIDTH / 2);
    let letter = Font::Large.cell()[0];
    let seconds = (clip.paths.len() - 1) as f64 / FPS;
    let title = format!(
        "{}  {seconds:.2} s  front over {side_name} side ",
        clip.name
    );
    let mut lines = Font::Large.wrap(
        clip.intent.as_deref().unwrap_or_default(),
        (width - 2 * GAP) as i32,
    );
    lines.truncate(4);
    let top = LINE * (1 + lines.len() as u32) + GAP;
    let mut page = Image::filled(width, top + rows as u32 * height, PAPER);
    [(title.as_str(), INK)]
        .into_iter()
        .chain(PATHS)
        .fold(GAP as i32, |left, (text, color)| {
            Pen::new(&mut page, color).text(text, [left, GAP as i32], Font::Large);
            left + letter * (text.chars().count() as i32 + 1)
        });
    for (row, line) in (1..).zip(&lines) {
        Pen::new(&mut page, INK).text(line, [GAP as i32, (GAP + LINE * row) as i32], Font::Large);
    }
    for (index, column) in columns.iter().enumerate() {
        page.paste(
            column,
            (GAP + (index % across) as u32 * step) as i32,
            (top + (index / across) as u32 * height) as i32,
        );
    }
    page
}
