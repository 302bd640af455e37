//! A rig made ready to be searched with: its art at each level of a pyramid, and its size.

use std::sync::{Arc, OnceLock};

use glam::DVec2;
use image::RgbaImage;
use image::imageops::{FilterType, resize};
use rayon::prelude::*;
use rigfarm_render::{Camera, Frame, FrameBuilder, Style};
use rigfarm_shot::{
    Alpha, Animation, Filters, Frames, Page, Playback, Pose, PoseSource, Scene, Shape, Shot,
};

use super::ink::{Ink, Outline, area, texel_corners};
use super::unknowns::Unknowns;

/// Smoothed art keeps this many texels to a pixel. Filtering it down and sampling it then blur as a pixel's square does.
const TEXELS_A_PIXEL: f64 = 2.0;

/// A level of the pyramid. The first has the art as it is; the others have it smoothed, each at half the size before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Level(pub usize);

impl Level {
    pub const EXACT: Self = Self(0);
    pub const SMOOTH: Self = Self(1);
    /// 32 times smaller.
    pub const COARSEST: Self = Self(6);

    /// Pixels of the frame along one of its own.
    pub fn shrink(self) -> f64 {
        f64::from(1 << self.0.saturating_sub(1))
    }

    /// The coarsest that is shrunk no more than this.
    pub fn within(shrink: f64) -> Self {
        let levels = (Self::SMOOTH.0..=Self::COARSEST.0).map(Self);
        levels
            .rev()
            .find(|level| level.shrink() <= shrink)
            .unwrap_or(Self::SMOOTH)
    }

    /// This level and each finer one, down to the last.
    pub fn down_to(self, last: Self) -> impl Iterator<Item = Self> {
        (last.0..=self.0).rev().map(Self)
    }
}

pub struct Figure {
    pub shot: Shot,
    pub unknowns: Unknowns,
    pub style: Style,
    /// By level.
    builders: Vec<FrameBuilder>,
    /// By mesh.
    inks: Vec<OnceLock<Ink>>,
    /// By part: whether nothing is known of its place, in the frame or in the draw order.
    pub is_loose: Vec<bool>,
}

impl Figure {
    /// `scale` is the frames' pixels to a unit.
    pub fn new(shot: Shot, style: Style, scale: f64) -> Self {
        let scene = shot.scene();
        let densities = densities(scene, &shot.source().setup());
        let mut builders = vec![FrameBuilder::new(&shot)];
        let mut smooth = Scene::clone(scene);
        smooth
            .meshes
            .iter_mut()
            .for_each(|mesh| mesh.filters = Filters::LINEAR);
        for level in (Level::SMOOTH.0..=Level::COARSEST.0).map(Level) {
            let pages = smooth
                .pages
                .par_iter_mut()
                .zip(&scene.pages)
                .zip(&densities);
            pages.for_each(|((page, whole), density)| {
                let share = TEXELS_A_PIXEL * scale / (density * level.shrink());
                *page = shrunk(
                    page,
                    [whole.width(), whole.height()].map(|side| share * f64::from(side)),
                );
            });
            let smoothed = Shot::new(smooth.clone(), Arc::new(PosesOf(shot.clone())));
            builders.push(FrameBuilder::new(smoothed.as_ref().unwrap_or(&shot)));
        }
        Self {
            unknowns: Unknowns::new(scene),
            style,
            builders,
            inks: scene.meshes.iter().map(|_| OnceLock::new()).collect(),
            is_loose: vec![false; scene.parts.len()],
            shot,
        }
    }

    pub fn scene(&self) -> &Scene {
        self.shot.scene()
    }

    /// A pose that cannot be drawn shows nothing.
    pub fn frame(&self, pose: &Pose, camera: &Camera, level: Level) -> Frame {
        let builder = &self.builders[level.0];
        let frame = builder.frame(pose, camera, self.style).or_else(|_| {
            let mut finite = pose.clone();
            finite.leave_out_non_finite(self.scene());
            builder.frame(&finite, camera, self.style)
        });
        frame.unwrap_or_else(|_| Frame::blank(camera.viewport.rect(), self.style.background))
    }

    /// The ink of a mesh whose vertices lie at these pixels.
    pub fn outline(&self, mesh: usize, points: &[DVec2]) -> Option<Outline> {
        let own = &self.scene().meshes[mesh];
        let page = &self.scene().pages[own.page?];
        self.inks[mesh]
            .get_or_init(|| Ink::new(own, page))
            .outline(own, points)
    }
}

/// For each page, the texels to a unit that its middling mesh has in a pose.
fn densities(scene: &Scene, pose: &Pose) -> Vec<f64> {
    let mut by_page = vec![Vec::new(); scene.pages.len()];
    for mesh in &scene.meshes {
        let Some(page) = mesh.page else { continue };
        let points = Vec::from_iter(
            pose.world_vertices(mesh, Shape::Rest)
                .map(|point| DVec2::from_slice(&point)),
        );
        let triangles = mesh.triangles.iter();
        let units: f64 = triangles
            .clone()
            .map(|triangle| area(triangle.map(|at| points[at as usize])))
            .sum();
        let texels: f64 = triangles
            .map(|&triangle| area(texel_corners(mesh, &scene.pages[page], triangle)))
            .sum();
        by_page[page].extend(Some((texels / units).sqrt()).filter(|density| density.is_normal()));
    }
    by_page
        .into_iter()
        .map(|densities| crate::median(densities).unwrap_or(1.0))
        .collect()
}

/// The page at about this size, unless it is nearly as small already.
fn shrunk(page: &Arc<Page>, size: [f64; 2]) -> Arc<Page> {
    let [width, height] = size.map(|side| side.round().max(2.0) as u32);
    let texels = RgbaImage::from_raw(
        page.width(),
        page.height(),
        page.texels().as_flattened().into(),
    );
    let smaller = texels
        .filter(|_| size[0] < 0.85 * f64::from(page.width()))
        .and_then(|texels| {
            let texels = resize(&texels, width, height, FilterType::Triangle);
            Page::new(
                width,
                height,
                texels.pixels().map(|texel| texel.0).collect(),
                Alpha::Premultiplied,
            )
            .ok()
        });
    smaller.map_or_else(|| page.clone(), Arc::new)
}

struct PosesOf(Shot);

impl PoseSource for PosesOf {
    fn animations(&self) -> &[Animation] {
        self.0.source().animations()
    }

    fn play(&self, playback: Playback) -> Box<dyn Frames + '_> {
        self.0.source().play(playback)
    }
}
