//! Mesh geometry, in a part's pixels with y down. Nothing here knows of files, names or Spine.

mod bands;
mod ceiling;
mod contour;
mod geometry;
mod mask;
mod outline;
mod segments;
mod sheet;

pub(crate) use bands::{grid, ribbon, ring};
pub(crate) use ceiling::turn_ceiling;
pub(crate) use contour::contour;
pub(crate) use geometry::area;
use glam::DVec2;
pub(crate) use outline::{edges, hull};
use rigfarm_files::{Fence, work};
pub(crate) use segments::{Link, segments};
pub(crate) use sheet::Sheet;

/// Runtimes number a mesh's vertices in 16 bits.
pub(crate) const MAX_VERTICES: usize = 65_535;

/// A generator's mesh.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    /// The outline first, in walking order.
    pub points: Vec<DVec2>,
    /// All wound one way.
    pub triangles: Vec<[usize; 3]>,
    /// For each point, bone indices and their weights. Some may be 0.
    pub weights: Vec<Vec<(usize, f64)>>,
}

impl Layout {
    fn pinned(points: Vec<DVec2>, triangles: Vec<[usize; 3]>, bone: usize) -> Self {
        Self {
            weights: vec![vec![(bone, 1.0)]; points.len()],
            points,
            triangles,
        }
    }
}

/// Why there is no mesh, and the generator's key to change.
#[derive(Debug)]
pub(crate) struct Refusal {
    pub key: &'static str,
    pub message: String,
}

fn require(
    holds: bool,
    key: &'static str,
    message: impl FnOnce() -> String,
) -> Result<(), Refusal> {
    if holds {
        Ok(())
    } else {
        Err(Refusal {
            key,
            message: message(),
        })
    }
}

/// Counts steps that are about to be taken.
fn afford(fence: &Fence, steps: usize) -> Result<(), Refusal> {
    fence
        .spend(work::GENERATOR_STEPS, steps as u64)
        .map_err(|error| Refusal {
            key: "kind",
            message: error.to_string(),
        })
}

fn require_size(size: DVec2) -> Result<(), Refusal> {
    require(size[0] > 0.0 && size[1] > 0.0, "size", || {
        format!("found {size}; both must be above 0")
    })
}

fn require_vertices(count: usize, key: &'static str) -> Result<(), Refusal> {
    require(count <= MAX_VERTICES, key, || {
        format!("this makes {count} vertices; the limit is {MAX_VERTICES}")
    })
}
