//! Scenes that are made by hand, a mesh at a time.

use std::sync::Arc;

use rigfarm_render::frames::Renderer;
use rigfarm_render::{
    Backend, Camera, Frame, FrameBuilder, Image, Oracle, RenderError, Rgba, Style, Viewport,
};
use rigfarm_shot::{
    Affine, Animation, Bone, Draw, Frames, Influence, Mesh, Part, Playback, Pose, PoseSource,
    Scene, Shot,
};

struct NoPoses;

impl PoseSource for NoPoses {
    fn animations(&self) -> &[Animation] {
        &[]
    }

    fn play(&self, _: Playback) -> Box<dyn Frames + '_> {
        unreachable!("these tests make their own poses")
    }
}

/// One unit a pixel. World y is up, so `mesh` flips its points to read as pixel coordinates.
pub struct Sketch {
    pub side: u32,
    pub style: Style,
    pub scene: Scene,
    pub pose: Pose,
}

impl Sketch {
    pub fn new(side: u32) -> Self {
        let scene = Scene {
            bones: vec![Bone::default()],
            ..Scene::default()
        };
        Self {
            side,
            style: Style::default(),
            scene,
            pose: Pose {
                bones: vec![Affine::IDENTITY],
                ..Pose::default()
            },
        }
    }

    pub fn mesh(&mut self, points: &[[f64; 3]], triangles: &[[u32; 3]]) -> usize {
        let influence = |&[x, y, z]: &[f64; 3]| Influence {
            bone: 0,
            weight: 1.0,
            position: [x, f64::from(self.side) - y, z],
        };
        let starts = (0..=points.len() as u32).collect();
        let influences = points.iter().map(influence).collect();
        self.scene.meshes.push(Mesh {
            starts,
            influences,
            triangles: triangles.to_vec(),
            ..Mesh::default()
        });
        self.scene.meshes.len() - 1
    }

    pub fn show(&mut self, mesh: usize, tint: [f64; 4]) -> &mut Draw {
        self.scene.parts.push(Part {
            name: format!("part-{mesh}"),
            ..Part::default()
        });
        self.pose.draws.push(Draw {
            tint,
            ..Draw::new(self.scene.parts.len() - 1, mesh)
        });
        self.pose.draws.last_mut().unwrap()
    }

    /// Counter-clockwise, as the eye sees it.
    pub fn square(
        &mut self,
        [left, top, right, bottom]: [f64; 4],
        z: f64,
        tint: [f64; 4],
    ) -> &mut Draw {
        let mesh = self.mesh(
            &[
                [left, bottom, z],
                [right, bottom, z],
                [right, top, z],
                [left, top, z],
            ],
            &[[0, 1, 2], [2, 3, 0]],
        );
        self.scene.meshes[mesh].uvs = vec![[0.0, 1.0], [1.0, 1.0], [1.0, 0.0], [0.0, 0.0]];
        self.show(mesh, tint)
    }

    pub fn frame(&self, background: Rgba) -> Result<Frame, RenderError> {
        let side = f64::from(self.side);
        let camera = Camera::from(Viewport::of_box([0.0, 0.0, side, side], self.side)?);
        let shot = Shot::new(self.scene.clone(), Arc::new(NoPoses)).unwrap();
        FrameBuilder::new(&shot).frame(
            &self.pose,
            &camera,
            Style {
                background,
                ..self.style
            },
        )
    }

    pub fn draw(&self, background: Rgba) -> Image {
        Oracle
            .draw(&[self.frame(background).unwrap()])
            .unwrap()
            .remove(0)
    }
}

/// A frame as it is stored, on a background that is not opaque.
pub fn stored(sketch: &Sketch, background: Rgba) -> Image {
    let shot = Shot::new(sketch.scene.clone(), Arc::new(NoPoses)).unwrap();
    let style = Style {
        background,
        ..sketch.style
    };
    let frames = [sketch.frame(background).unwrap()];
    let pictures = Renderer::new(&Oracle, &shot, style).pictures(&frames);
    Image::from_png(&pictures.unwrap()[0].to_png()).unwrap()
}
