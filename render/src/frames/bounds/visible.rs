//! How far the draws of a pose reach, leaving out what cannot be seen.

use std::ops::Range;
use std::sync::OnceLock;

use rigfarm_shot::{Affine, Blend, Draw, Mesh, Opacity, Pose, Scene, Shape, Space};

use super::extent::{Extent, Point};
use super::ink::{FAINTEST, Ink, Patch};
use super::polygon::{Outline, cropped, doubled_area, is_flat};
use crate::job::fits_scene;
use crate::{RenderError, View};

/// Art usually has a transparent rim, which belongs to its frame. Rims are cut off only if, with them, the ink would
/// span less than this share of the frame.
const LEAST_INKED: f64 = 2.0 / 3.0;
/// A draw thinner than this share of the pose's median draw has been scaled away: it is under a pixel thick until that
/// draw is 500 pixels long.
const THINNEST: f64 = 1.0 / 500.0;
/// Meshes whose texels would take the total past this count as fully inked. It is four of the largest pages.
const MOST_TEXELS: usize = 1 << 28;

/// How far some draws reach. Each holds the next.
#[derive(Clone, Copy, Debug)]
pub(super) struct Extents {
    /// Every vertex.
    vertices: Extent,
    /// The triangles of draws that show, as far as their clips let them.
    shown: Extent,
    /// The same, without their transparent rims.
    inked: Extent,
}

impl Extents {
    pub const EMPTY: Self = Self {
        vertices: Extent::EMPTY,
        shown: Extent::EMPTY,
        inked: Extent::EMPTY,
    };

    pub fn join(self, other: Self) -> Self {
        Self {
            vertices: self.vertices.join(other.vertices),
            shown: self.shown.join(other.shown),
            inked: self.inked.join(other.inked),
        }
    }

    pub fn has_ink(self) -> bool {
        self.inked.longer_side() > 0.0
    }

    /// The one to frame by. Where nothing shows, the vertices still give a box for the blank frames.
    pub fn framed(self) -> Extent {
        if !self.has_ink() {
            self.vertices
        } else if self.inked.longer_side() < LEAST_INKED * self.shown.longer_side() {
            self.inked
        } else {
            self.shown
        }
    }
}

/// A scene seen from one direction. A mesh's texels are read when it first matters. Threads may share it.
pub(super) struct Visibility<'a> {
    scene: &'a Scene,
    rotation: Option<Affine>,
    /// For each mesh whose texels are looked at: where they are, and their ink as it covers and as it lights.
    patches: Vec<Option<(Patch<'a>, [OnceLock<Ink>; 2])>>,
}

/// A pose with its vertices in view space.
pub(super) struct Placed<'a> {
    visibility: &'a Visibility<'a>,
    pose: &'a Pose,
    points: Vec<Point>,
    /// For each draw, its points and their extent.
    draws: Vec<(Range<usize>, Extent)>,
    outlines: Vec<Outline>,
    /// In world units; see [`THINNEST`].
    least_thickness: f64,
}

impl<'a> Visibility<'a> {
    pub fn new(scene: &'a Scene, view: View) -> Self {
        let mut texels = 0;
        let mut patches = Vec::with_capacity(scene.meshes.len());
        for mesh in &scene.meshes {
            let patch = mesh.page.map(|page| Patch::new(&scene.pages[page], mesh));
            texels = patch.as_ref().map_or(0, Patch::area).saturating_add(texels);
            patches.push(
                patch
                    .filter(|_| texels <= MOST_TEXELS)
                    .map(|patch| (patch, Default::default())),
            );
        }
        Self {
            scene,
            rotation: (view != View::FRONT).then(|| view.rotation()),
            patches,
        }
    }

    fn points<'p>(
        &'p self,
        pose: &'p Pose,
        mesh: usize,
        shape: Shape,
    ) -> impl Iterator<Item = Point> + 'p {
        pose.world_vertices(&self.scene.meshes[mesh], shape)
            .map(|point| {
                let [x, y, _] = self
                    .rotation
                    .map_or(point, |rotation| rotation.point(point));
                [x, y]
            })
    }

    pub fn place<'p>(&'p self, pose: &'p Pose) -> Result<Placed<'p>, RenderError> {
        if !fits_scene(self.scene, pose) {
            return Err(RenderError::PoseMismatch);
        }
        let mut points = Vec::new();
        let mut draws = Vec::with_capacity(pose.draws.len());
        for draw in &pose.draws {
            let start = points.len();
            points.extend(self.points(pose, draw.mesh, draw.shape));
            if !points[start..].iter().all(|[x, y]| (x + y).is_finite()) {
                return Err(RenderError::NotFinite {
                    part: self.scene.parts[draw.part].name.clone(),
                });
            }
            draws.push((
                start..points.len(),
                Extent::around(points[start..].iter().copied()),
            ));
        }
        let mut outlines = Vec::with_capacity(pose.clips.len());
        for clip in &pose.clips {
            outlines.push(Outline::new(
                self.points(pose, clip.mesh, clip.shape).collect(),
                clip.convex,
                clip.inverse,
            ));
        }
        let tinted = pose
            .draws
            .iter()
            .zip(&draws)
            .filter(|(draw, _)| draw.tint[3] > 0.0);
        let least_thickness = THINNEST
            * lower_median(
                tinted
                    .map(|(_, (_, extent))| extent.longer_side())
                    .collect(),
            );
        Ok(Placed {
            visibility: self,
            pose,
            points,
            draws,
            outlines,
            least_thickness,
        })
    }

    /// `None` if the draw's tint and texels together are too faint to see.
    fn ink(&self, draw: &Draw) -> Option<Ink> {
        let mesh = &self.scene.meshes[draw.mesh];
        let mut least = f64::from(FAINTEST) - 0.5;
        let [red, green, blue, mut strength] = draw.tint;
        if self.scene.space == Space::Solid {
            match mesh.opacity {
                Opacity::Cutoff(cutoff) if cutoff <= 0.0 => return Some(Ink::FULL),
                Opacity::Cutoff(cutoff) => least = f64::from(cutoff) * 255.0 - 1.0,
                Opacity::Blend => {}
                Opacity::Glow => return None,
            }
            strength *= mesh
                .colors
                .iter()
                .map(|color| f64::from(color[3]))
                .reduce(f64::max)
                .unwrap_or(1.0);
        }
        let only_light =
            matches!(draw.blend, Blend::Additive | Blend::Screen) && draw.dark == [0.0; 3];
        if only_light {
            strength *= red.max(green).max(blue);
        }
        if strength * 255.0 < least {
            return None;
        }
        let ink = match &self.patches[draw.mesh] {
            Some((patch, inks)) => {
                *inks[usize::from(only_light)].get_or_init(|| patch.ink(only_light))
            }
            None => Ink::FULL,
        };
        (ink.peak > 0 && strength * f64::from(ink.peak) >= least).then_some(ink)
    }
}

/// 0 if there are none.
fn lower_median(mut values: Vec<f64>) -> f64 {
    match values.len() {
        0 => 0.0,
        count => {
            *values
                .select_nth_unstable_by((count - 1) / 2, f64::total_cmp)
                .1
        }
    }
}

/// Whether a mesh's area, over its length, is more than `least`.
fn is_thicker(mesh: &Mesh, points: &[Point], length: f64, least: f64) -> bool {
    let mut area = 0.0;
    mesh.triangles.iter().any(|corners| {
        area += doubled_area(corners.map(|at| points[at as usize])).abs() / 2.0;
        area > least * length
    })
}

impl Placed<'_> {
    pub fn grow(&self, extents: &mut Extents) {
        (0..self.draws.len()).for_each(|draw| self.grow_by(draw, extents));
    }

    /// The parts that have ink outside `frame`.
    pub fn parts_outside(&self, frame: Extent) -> impl Iterator<Item = usize> + '_ {
        (0..self.draws.len()).filter_map(move |draw| {
            let mut extents = Extents {
                vertices: frame,
                shown: frame,
                inked: frame,
            };
            self.grow_by(draw, &mut extents);
            (extents.inked != frame).then_some(self.pose.draws[draw].part)
        })
    }

    /// Whatever lies inside the ink so far can change nothing, and most does, so it is passed over first.
    fn grow_by(&self, at: usize, extents: &mut Extents) {
        let (range, extent) = self.draws[at].clone();
        extents.vertices = extents.vertices.join(extent);
        if extents.inked.holds(extent) {
            return;
        }
        let draw = &self.pose.draws[at];
        let mesh = &self.visibility.scene.meshes[draw.mesh];
        let points = &self.points[range];
        if !is_thicker(mesh, points, extent.longer_side(), self.least_thickness) {
            return;
        }
        let Some(ink) = self.visibility.ink(draw) else {
            return;
        };
        let unclipped = |polygon: &[Point]| match draw.clip {
            Some(clip) => self.outlines[clip].passes(polygon),
            None => Extent::around(polygon.iter().copied()),
        };
        for corners in &mesh.triangles {
            let triangle = corners.map(|at| points[at as usize]);
            if extents.inked.holds(Extent::around(triangle)) || is_flat(triangle) {
                continue;
            }
            let shown = unclipped(&triangle);
            let inked = match ink.window {
                Some(window) if !extents.inked.holds(shown) => unclipped(&cropped(
                    triangle,
                    corners.map(|at| mesh.uvs[at as usize].map(f64::from)),
                    window,
                )),
                _ => shown,
            };
            extents.shown = extents.shown.join(shown);
            extents.inked = extents.inked.join(inked);
        }
    }
}
