//! Frames a second on a scene that is built in, so that any machine can be timed with no files.

use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use crate::{
    Backend, Camera, Cpu, Frame, FrameBuilder, Oracle, Reference, RenderError, Score, ScoreJob,
    Style, Viewport,
};
use rigfarm_shot::{Affine, Alpha, Bone, Draw, Influence, Mesh, Page, Part, Pose, Scene};
use schemars::JsonSchema;
use serde::Serialize;

const SIZES: [u32; 2] = [256, 1024];
const POSES: usize = 8;
/// The figure is a spiral of discs, about as heavy as a game character: 40 parts and 720 triangles.
const PARTS: usize = 40;
/// Cells along each side of a part's mesh.
const CELLS: u32 = 3;
/// Texels along each side of a part's image; the page holds 4×4 of them.
const IMAGE: u32 = 256;
/// Calls are doubled in size until one takes this long, or holds [`MOST_FRAMES`].
const LONG_CALL: Duration = Duration::from_millis(100);
const MOST_FRAMES: usize = 4096;
const MEASURING: Duration = Duration::from_millis(700);

/// How fast one back end draws and scores frames that are already posed.
#[derive(Clone, Copy, Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Rate {
    /// Pixels on each side of a frame.
    pub size: u32,
    /// By the wall clock, with every thread at work.
    pub frames_per_second: f64,
}

impl fmt::Display for Rate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:.0} frames a second at {} px",
            self.frames_per_second, self.size
        )
    }
}

/// The frames of one size, each with the next one's picture and the oracle's score against it.
#[derive(Debug)]
pub struct Benchmark {
    frames: Vec<Frame>,
    references: Vec<Reference>,
    expected: Vec<Score>,
}

impl Benchmark {
    /// One at 256 px and one at 1024.
    pub fn all() -> Result<Vec<Self>, RenderError> {
        let builder = FrameBuilder::of_scene(Arc::new(scene()?));
        let benchmark = |size| {
            let camera = Camera::from(Viewport::of_box([-1.0, -1.0, 2.0, 2.0], size)?);
            let frames = (0..POSES)
                .map(|time| builder.frame(&pose(time), &camera, Style::default()))
                .collect::<Result<Vec<_>, _>>()?;
            let images = Cpu::default().draw(&frames)?;
            let references = (0..POSES)
                .map(|at| Reference::new(&images[(at + 1) % POSES], Style::default().background))
                .collect();
            let benchmark = Self {
                frames,
                references,
                expected: Vec::new(),
            };
            Ok(Self {
                expected: Oracle.score(&benchmark.jobs(POSES))?,
                ..benchmark
            })
        };
        SIZES.into_iter().map(benchmark).collect()
    }

    fn jobs(&self, count: usize) -> Vec<ScoreJob<'_>> {
        self.frames
            .iter()
            .zip(&self.references)
            .map(|(frame, reference)| ScoreJob { frame, reference })
            .cycle()
            .take(count)
            .collect()
    }

    /// Takes about a second. Fails if any score is not the oracle's.
    pub fn time(&self, backend: &dyn Backend) -> Result<Rate, RenderError> {
        let size = self.frames[0].rect().width() as u32;
        let call = |count: usize| {
            let jobs = self.jobs(count);
            let started = Instant::now();
            let exact = backend
                .score(&jobs)?
                .iter()
                .eq(self.expected.iter().cycle().take(count));
            let differs =
                || RenderError::Device(format!("its scores at {size} px differ from the oracle's"));
            exact.then(|| started.elapsed()).ok_or_else(differs)
        };
        // The first call builds pipelines and uploads the page.
        let mut count = POSES;
        call(count)?;
        while count < MOST_FRAMES && call(count)? < LONG_CALL {
            count *= 2;
        }
        let started = Instant::now();
        let on_one_thread = |_: rayon::BroadcastContext<'_>| {
            let mut frames = 0;
            while frames == 0 || started.elapsed() < MEASURING {
                frames += call(count).map(|_| count)?;
            }
            Ok(frames)
        };
        let frames = rayon::broadcast(on_one_thread)
            .into_iter()
            .sum::<Result<usize, RenderError>>()?;
        Ok(Rate {
            size,
            frames_per_second: (frames as f64 / started.elapsed().as_secs_f64()).round(),
        })
    }
}

fn scene() -> Result<Scene, RenderError> {
    let texel = |index: u32| {
        let x = index % (4 * IMAGE);
        let y = index / (4 * IMAGE);
        let squared =
            (x % IMAGE).abs_diff(IMAGE / 2).pow(2) + (y % IMAGE).abs_diff(IMAGE / 2).pow(2);
        [
            x as u8,
            y as u8,
            ((x ^ y) >> 2) as u8,
            (15_000u32.saturating_sub(squared) / 4).min(255) as u8,
        ]
    };
    let page = Page::new(
        4 * IMAGE,
        4 * IMAGE,
        (0..16 * IMAGE * IMAGE).map(texel).collect(),
        Alpha::Straight,
    );
    Ok(Scene {
        pages: vec![Arc::new(
            page.map_err(|error| RenderError::BadRequest(error.to_string()))?,
        )],
        meshes: (0..PARTS as u32).map(mesh).collect(),
        bones: vec![Bone::default(); PARTS + 1],
        parts: vec![Part::default(); PARTS],
        ..Scene::default()
    })
}

/// A grid that hangs between two bones.
fn mesh(part: u32) -> Mesh {
    let side = CELLS + 1;
    let mut mesh = Mesh {
        page: Some(0),
        starts: vec![0],
        ..Mesh::default()
    };
    for vertex in 0..side * side {
        let [u, v] = [vertex % side, vertex / side].map(|step| step as f32 / CELLS as f32);
        let position = [0.3 * f64::from(u - 0.5), 0.3 * f64::from(v - 0.5), 0.0];
        mesh.influences
            .extend(
                [(part, 1.0 - u / 4.0), (part + 1, u / 4.0)].map(|(bone, weight)| Influence {
                    bone,
                    weight,
                    position,
                }),
            );
        mesh.starts.push(mesh.influences.len() as u32);
        mesh.uvs.push([
            ((part % 4) as f32 + u) / 4.0,
            ((part / 4 % 4) as f32 + v) / 4.0,
        ]);
        if vertex % side < CELLS && vertex / side < CELLS {
            mesh.triangles.extend([
                [vertex, vertex + 1, vertex + side],
                [vertex + side, vertex + 1, vertex + side + 1],
            ]);
        }
    }
    mesh
}

fn pose(time: usize) -> Pose {
    let bone = |index: usize| {
        let reach = 0.1 + 0.012 * index as f64;
        let (sin, cos) = libm::sincos(0.4 * index as f64 + 0.05 * time as f64);
        Affine::flat([cos, -sin, sin, cos, reach * cos, reach * sin])
    };
    Pose {
        bones: (0..=PARTS).map(bone).collect(),
        draws: (0..PARTS).map(|part| Draw::new(part, part)).collect(),
        ..Pose::default()
    }
}
