//! Random scenes: slivers, vertices on pixel centres and far off screen, every blend mode, clips and depth.

use std::array::from_fn;
use std::sync::Arc;

use rigfarm_shot::{
    Affine, Alpha, Blend, Bone, Clip, Cull, Draw, Filter, Filters, Influence, Mesh, Opacity, Page,
    Part, Pose, Scene, Shape, Space,
};

use crate::job::{Frame, FrameBuilder, Style};
use crate::{Camera, RenderError, Viewport};

const BONES: usize = 4;
const CLIPS: usize = 2;

/// What a random scene is made of. One recipe always gives the same frames.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SceneSpec {
    /// Seeds everything.
    pub seed: u64,
    /// The frame's width and height.
    pub size: [u32; 2],
    /// How many meshes are drawn.
    pub meshes: usize,
    /// Triangles in each.
    pub triangles: usize,
    /// The longest side of a page.
    pub page_side: u32,
    /// With depth and light.
    pub solid: bool,
}

impl Default for SceneSpec {
    fn default() -> Self {
        Self {
            seed: 0,
            size: [61, 46],
            meshes: 10,
            triangles: 6,
            page_side: 24,
            solid: false,
        }
    }
}

/// SplitMix64.
struct Random(u64);

impl Random {
    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9E37_79B9_7F4A_7C15);
        let mixed = (self.0 ^ (self.0 >> 30)).wrapping_mul(0xBF58_476D_1CE4_E5B9);
        let mixed = (mixed ^ (mixed >> 27)).wrapping_mul(0x94D0_49BB_1331_11EB);
        mixed ^ (mixed >> 31)
    }

    fn below(&mut self, end: usize) -> usize {
        (self.bits() % end.max(1) as u64) as usize
    }

    fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * (self.bits() >> 11) as f64 / (1u64 << 53) as f64
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[self.below(N)]
    }
}

impl SceneSpec {
    /// A small scene that has depth, pages that repeat and nearest filters only as asked.
    pub fn using(solid: bool, repeats: bool, nearest: bool) -> Self {
        Self {
            seed: u64::from(repeats) + 2 * u64::from(!nearest),
            solid,
            ..Self::default()
        }
    }

    /// Three frames of the scene, a little apart.
    pub fn frames(&self) -> Result<Vec<Frame>, RenderError> {
        let random = &mut Random(self.seed);
        let [width, height] = self.size.map(f64::from);
        let camera = Camera::from(Viewport::of_box(
            [0.0, 0.0, width, height],
            self.size[0].max(self.size[1]),
        )?);
        let scene = Scene {
            space: if self.solid {
                Space::Solid
            } else {
                Space::Flat
            },
            pages: [self.page_side, self.page_side, 1]
                .iter()
                .filter_map(|&side| page(random, side))
                .collect(),
            meshes: (0..CLIPS + self.meshes)
                .map(|index| self.mesh(random, index < CLIPS))
                .collect(),
            bones: vec![Bone::default(); BONES],
            parts: vec![Part::default(); self.meshes],
        };
        let mut pose = Pose::default();
        pose.clips = (0..CLIPS)
            .map(|mesh| Clip {
                part: 0,
                mesh,
                shape: Shape::Rest,
                convex: random.one_in(3),
                inverse: random.one_in(3),
            })
            .collect();
        pose.draws = (0..self.meshes)
            .map(|part| draw(random, part, &scene, &mut pose.shapes))
            .collect();
        let builder = FrameBuilder::of_scene(Arc::new(scene));
        let style = Style {
            background: random.pick([[232, 232, 232, 255], [0; 4], [10, 90, 200, 255]]),
            ..Style::default()
        };
        let frame = |_| {
            let mut wobble = || random.between(-0.05, 0.05);
            let mut bone = || {
                Affine(from_fn(|row| {
                    from_fn(|column| {
                        f64::from(row == column) + wobble() * if column == 3 { 40.0 } else { 1.0 }
                    })
                }))
            };
            // Bone 0 stays put, so that its vertices stay on pixel centres.
            pose.bones = (0..BONES)
                .map(|index| if index == 0 { Affine::IDENTITY } else { bone() })
                .collect();
            builder.frame(&pose, &camera, style)
        };
        (0..3).map(frame).collect()
    }

    /// A GPU has a leaner shader for scenes with no nearest filter too.
    fn filters(&self, random: &Random) -> Filters {
        if self.seed % 4 >= 2 {
            return Filters::LINEAR;
        }
        // A stream of its own, so that a seed gives the same geometry with any filters.
        let mut random = Random(!random.0);
        Filters {
            minify: random.pick([Filter::Linear, Filter::Nearest]),
            magnify: random.pick([Filter::Linear, Filter::Nearest]),
        }
    }

    fn mesh(&self, random: &mut Random, is_clip: bool) -> Mesh {
        let size = self.size.map(f64::from);
        let centre = size.map(|side| random.between(0.0, side));
        let reach = if is_clip {
            0.7
        } else {
            random.pick([0.05, 0.2, 0.5])
        };
        let weighted = random.one_in(2);
        let lit = self.solid && !random.one_in(4);
        let vertices = if is_clip { 7 } else { self.triangles + 2 };
        let mut mesh = Mesh {
            starts: vec![0],
            ..Mesh::default()
        };
        let mut point = [0.0; 3];
        for _ in 0..vertices {
            let near = [0, 1].map(|axis| centre[axis] + random.between(-reach, reach) * size[axis]);
            let [x, y] = match random.below(12) {
                0 => [
                    point[0] + random.between(-0.02, 0.02),
                    point[1] + random.between(-0.02, 0.02),
                ],
                1 if self.triangles < 100 => [
                    random.between(-25_000.0, 25_000.0),
                    random.between(-25_000.0, 25_000.0),
                ],
                2..=5 => near.map(|value| value.floor() + 0.5),
                _ => near,
            };
            point = [
                x,
                y,
                if self.solid {
                    random.pick([0.0, 1.0]) * random.between(-30.0, 30.0)
                } else {
                    0.0
                },
            ];
            let share = random.between(0.0, 1.0) as f32;
            for weight in if weighted {
                vec![share, 1.0 - share]
            } else {
                vec![1.0]
            } {
                let bone = if weighted {
                    random.below(BONES) as u32
                } else {
                    0
                };
                mesh.influences.push(Influence {
                    bone,
                    weight,
                    position: point,
                });
                mesh.normals
                    .extend(lit.then(|| from_fn(|_| random.between(-1.0, 1.0) as f32)));
            }
            mesh.starts.push(mesh.influences.len() as u32);
        }
        if is_clip {
            return mesh;
        }
        let colored = self.solid && random.one_in(2);
        let cutoff = Opacity::Cutoff(random.between(0.0, 1.0) as f32);
        Mesh {
            page: random.pick([Some(0), Some(0), Some(1), Some(1), Some(2), None]),
            uvs: (0..vertices)
                .map(|_| from_fn(|_| random.between(-0.3, 1.3) as f32))
                .collect(),
            // A GPU has a leaner shader for scenes in which no page repeats, so half the seeds have none.
            repeat: from_fn(|_| random.one_in(6) && self.seed % 2 == 1),
            filters: self.filters(random),
            triangles: (0..self.triangles as u32)
                .map(|first| [first, first + 1, first + 2])
                .collect(),
            colors: (0..vertices)
                .filter(|_| colored)
                .map(|_| from_fn(|_| random.between(0.3, 1.1) as f32))
                .collect(),
            cull: random.pick([Cull::None, Cull::Back]),
            opacity: random.pick([Opacity::Blend, Opacity::Cutoff(0.0), cutoff]),
            ..mesh
        }
    }
}

/// Stripes of transparent, opaque and any alpha. Some pages claim to be premultiplied and are not.
fn page(random: &mut Random, longest: u32) -> Option<Arc<Page>> {
    let width = longest;
    let height = longest - random.below(longest as usize / 2) as u32;
    let alpha = random.pick([Alpha::Straight, Alpha::Straight, Alpha::Premultiplied]);
    let texel = |index: u32| {
        let [r, g, b, a] = (random.bits() as u32).to_le_bytes();
        [[r, g, b, a], [r, g, b, 255], [0; 4]][(index / width / 4 % 3) as usize]
    };
    Page::new(
        width,
        height,
        (0..width * height).map(texel).collect(),
        alpha,
    )
    .ok()
    .map(Arc::new)
}

fn draw(random: &mut Random, part: usize, scene: &Scene, shapes: &mut Vec<f64>) -> Draw {
    let mut draw = Draw::new(part, CLIPS + part);
    if random.one_in(4) {
        draw.shape = Shape::Deformed(shapes.len());
        shapes.extend(
            (0..2 * scene.meshes[draw.mesh].influences.len()).map(|_| random.between(-3.0, 3.0)),
        );
    }
    if random.one_in(2) {
        draw.tint = from_fn(|_| random.between(0.1, 1.1));
    }
    if random.one_in(4) {
        draw.dark = from_fn(|_| random.between(0.0, 1.0));
    }
    draw.blend = random.pick([
        Blend::Normal,
        Blend::Normal,
        Blend::Additive,
        Blend::Multiply,
        Blend::Screen,
    ]);
    draw.clip = random.pick([None, None, None, Some(0), Some(1)]);
    draw.mirrored = random.one_in(3);
    draw
}
