//! Where in a mesh its art has ink, to tell how large a part is and how finely it must be searched for.

use glam::{DMat3, DVec2, DVec3};
use rigfarm_shot::{Mesh, Page};

/// Texels that are read of one mesh, about.
const SAMPLES: f64 = 512.0;

/// For each triangle, the mean of alpha times the products of the corners' shares.
#[derive(Debug)]
pub struct Ink(Vec<DMat3>);

/// The ink of a posed mesh, in px.
#[derive(Clone, Copy, Debug)]
pub struct Outline {
    pub centre: DVec2,
    pub area: f64,
    /// Half the sides of a rectangle that is spread as the ink is: the longer, and the shorter.
    pub radius: f64,
    pub half_width: f64,
}

pub fn outer(a: DVec3, b: DVec3) -> DMat3 {
    DMat3::from_cols(a * b.x, a * b.y, a * b.z)
}

pub fn area([a, b, c]: [DVec2; 3]) -> f64 {
    (b - a).perp_dot(c - a).abs() / 2.0
}

/// A triangle's corners on its page, in texels.
pub fn texel_corners(mesh: &Mesh, page: &Page, triangle: [u32; 3]) -> [DVec2; 3] {
    let size = DVec2::new(page.width().into(), page.height().into());
    triangle.map(|corner| DVec2::from(mesh.uvs[corner as usize].map(f64::from)) * size)
}

impl Ink {
    pub fn new(mesh: &Mesh, page: &Page) -> Self {
        let side = (2.0 * SAMPLES / mesh.triangles.len() as f64).sqrt().ceil() as usize;
        let moments = |&triangle: &[u32; 3]| {
            let [a, b, c] = texel_corners(mesh, page, triangle);
            let lattice =
                (0..side).flat_map(|row| (0..side - row).map(move |column| (row, column)));
            let mut sum = DMat3::ZERO;
            for (row, column) in lattice {
                let [s, t] = [row, column].map(|step| (step as f64 + 1.0 / 3.0) / side as f64);
                let shares = DVec3::new(1.0 - s - t, s, t);
                sum += outer(shares, shares) * alpha(page, a * shares.x + b * s + c * t);
            }
            sum / (side * (side + 1) / 2) as f64
        };
        Self(mesh.triangles.iter().map(moments).collect())
    }

    /// `None` if it has under a pixel of ink.
    pub fn outline(&self, mesh: &Mesh, points: &[DVec2]) -> Option<Outline> {
        let mut sum = DMat3::ZERO;
        for (triangle, moments) in mesh.triangles.iter().zip(&self.0) {
            let corners = triangle.map(|corner| points[corner as usize]);
            let [a, b, c] = corners.map(|corner| corner.extend(1.0));
            let columns = DMat3::from_cols(a, b, c);
            sum += columns * *moments * columns.transpose() * area(corners);
        }
        let area = sum.z_axis.z;
        let centre = sum.z_axis.truncate() / area;
        let xx = sum.x_axis.x / area - centre.x * centre.x;
        let yy = sum.y_axis.y / area - centre.y * centre.y;
        let xy = sum.x_axis.y / area - centre.x * centre.y;
        let gap = DVec2::new((xx - yy) / 2.0, xy).length();
        let half_side = |variance: f64| (3.0 * variance).max(0.25).sqrt();
        (area >= 1.0 && sum.is_finite()).then(|| Outline {
            centre,
            area,
            radius: half_side((xx + yy) / 2.0 + gap),
            half_width: half_side((xx + yy) / 2.0 - gap),
        })
    }
}

fn alpha(page: &Page, texel: DVec2) -> f64 {
    let column = (texel.x as u32).min(page.width() - 1);
    let row = (texel.y as u32).min(page.height() - 1);
    f64::from(page.texels()[(row * page.width() + column) as usize][3]) / 255.0
}
