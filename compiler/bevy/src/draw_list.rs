//! A posed rig as triangles in its entity's space, in runs that share a page and a blend mode.

use std::ops::Range;

use bevy::camera::primitives::Aabb;
use bevy::prelude::*;
use bytemuck::{Pod, Zeroable};
use rigfarm_shot::{Blend, Clip, Draw, Pose, convex_hull};

use crate::posing::Attempt;
use crate::{Posed, Tint};

/// Half the side of the cross that marks a rig which cannot be shown, and half the width of its bars, in its units.
const MARKER_REACH: f32 = 40.0;
const MARKER_BAR: f32 = 5.0;
const MARKER_RED: [u8; 4] = [230, 30, 30, 255];

/// `rig.wgsl` reads the same fields.
#[derive(Clone, Copy, Default, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Vertex {
    /// Set when it is extracted.
    pub world: [f32; 3],
    pub local: [f32; 2],
    pub uv: [f32; 2],
    /// The colours that white and black texels take, premultiplied.
    pub light: [u8; 4],
    pub dark: [u8; 4],
    /// The first corner of its clip, how many there are, and 1 if what lies outside shows. All 0 without a clip.
    pub clip: [u32; 3],
}

#[derive(Clone)]
pub(crate) struct Run {
    pub image: AssetId<Image>,
    pub blend: Blend,
    pub indices: Range<u32>,
}

#[derive(Component, Default)]
pub(crate) struct DrawList {
    pub vertices: Vec<Vertex>,
    pub indices: Vec<u32>,
    pub runs: Vec<Run>,
    /// Of every clip, one outline after another.
    pub corners: Vec<[f32; 2]>,
    /// Kept for their memory.
    pose: Pose,
    clips: Vec<[u32; 3]>,
}

fn premultiplied([red, green, blue]: [f64; 3], alpha: f64) -> [u8; 4] {
    let alpha = alpha.clamp(0.0, 1.0);
    [red, green, blue, 1.0].map(|level| (level.clamp(0.0, 1.0) * alpha * 255.0).round() as u8)
}

impl DrawList {
    fn clear(&mut self) {
        self.vertices.clear();
        self.indices.clear();
        self.runs.clear();
        self.corners.clear();
        self.clips.clear();
    }

    fn add_rig(&mut self, posed: &Posed, tint: Srgba) {
        let mut pose = std::mem::take(&mut self.pose);
        posed.meshes.drawable.draw(&posed.skeleton, &mut pose);
        pose.leave_out_non_finite(&posed.meshes.scene);
        for clip in &pose.clips {
            self.add_clip(posed, &pose, clip);
        }
        for draw in &pose.draws {
            self.add_draw(posed, &pose, draw, tint.to_f32_array().map(f64::from));
        }
        self.pose = pose;
    }

    fn add_clip(&mut self, posed: &Posed, pose: &Pose, clip: &Clip) {
        let first = self.corners.len();
        let outline = pose.world_vertices(&posed.meshes.scene.meshes[clip.mesh], clip.shape);
        let outline = outline.map(|[x, y, _]| [x, y]);
        let corner = |point| posed.local(point).to_array();
        if clip.convex || clip.inverse {
            let points = Vec::from_iter(outline);
            let hull = convex_hull(&points).into_iter();
            self.corners
                .extend(hull.map(|at| corner(points[at as usize])));
        } else {
            self.corners.extend(outline.map(corner));
        }
        // An outline with no corners must still count as a clip.
        if self.corners.len() == first {
            self.corners.push([0.0; 2]);
        }
        let count = self.corners.len() - first;
        self.clips
            .push([first as u32, count as u32, clip.inverse.into()]);
    }

    fn add_draw(&mut self, posed: &Posed, pose: &Pose, draw: &Draw, tint: [f64; 4]) {
        let mesh = &posed.meshes.scene.meshes[draw.mesh];
        let alpha = draw.tint[3] * tint[3];
        let Some(page) = mesh.page.filter(|_| alpha > 0.0) else {
            return;
        };
        let painted = Vertex {
            light: premultiplied(std::array::from_fn(|at| draw.tint[at] * tint[at]), alpha),
            dark: premultiplied(std::array::from_fn(|at| draw.dark[at] * tint[at]), alpha),
            clip: draw.clip.map_or([0; 3], |clip| self.clips[clip]),
            ..default()
        };
        let points = pose.world_vertices(mesh, draw.shape).zip(&mesh.uvs);
        let vertices = points.map(|([x, y, _], &uv)| Vertex {
            local: posed.local([x, y]).into(),
            uv,
            ..painted
        });
        let image = posed.meshes.images[page].id();
        self.add_mesh(vertices, mesh.triangles.as_flattened(), image, draw.blend);
    }

    fn add_marker(&mut self) {
        for along in [Vec2::ONE, Vec2::new(1.0, -1.0)] {
            let end = along * MARKER_REACH;
            let side = along.perp() * MARKER_BAR;
            let bar = [end + side, end - side, -end - side, -end + side].map(|corner| Vertex {
                local: corner.into(),
                light: MARKER_RED,
                ..default()
            });
            // Bevy's default image is white.
            self.add_mesh(bar, &[0, 1, 2, 2, 3, 0], default(), Blend::Normal);
        }
    }

    fn add_mesh(
        &mut self,
        vertices: impl IntoIterator<Item = Vertex>,
        indices: &[u32],
        image: AssetId<Image>,
        blend: Blend,
    ) {
        let first_vertex = self.vertices.len() as u32;
        let start = self.indices.len() as u32;
        self.vertices.extend(vertices);
        self.indices
            .extend(indices.iter().map(|at| first_vertex + at));
        let end = self.indices.len() as u32;
        match self.runs.last_mut() {
            Some(run) if run.image == image && run.blend == blend => run.indices.end = end,
            _ => self.runs.push(Run {
                image,
                blend,
                indices: start..end,
            }),
        }
    }

    fn bounds(&self) -> Aabb {
        let points = self
            .vertices
            .iter()
            .map(|one| Vec2::from(one.local).extend(0.0));
        Aabb::enclosing(points).unwrap_or_default()
    }
}

type Filling<'a> = (
    &'a Attempt,
    Option<&'a Posed>,
    &'a Tint,
    &'a mut DrawList,
    &'a mut Aabb,
);

pub(crate) fn fill(mut rigs: Query<Filling>) {
    rigs.par_iter_mut().for_each(|parts| {
        let (attempt, posed, tint, mut list, mut bounds) = parts;
        list.clear();
        if attempt.is_marked {
            list.add_marker();
        } else if let Some(posed) = posed {
            list.add_rig(posed, tint.0.to_srgba());
        }
        bounds.set_if_neq(list.bounds());
    });
}
