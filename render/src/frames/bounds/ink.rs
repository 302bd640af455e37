//! Which of a mesh's texels show.

use std::ops::Range;

use rigfarm_shot::{Mesh, Page};

use super::extent::Extent;

/// Art that changes no pixel by this many levels of 255 is taken as unseen: one per cent is lost on any display.
pub(super) const FAINTEST: u8 = 3;
/// UVs are f32, so a region's edge may miss its texel's edge by this many texels.
const UV_SLACK: f64 = 0.01;

/// The texels under a mesh that are at least [`FAINTEST`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Ink {
    /// The strongest, 0 to 255.
    pub peak: u8,
    /// The UVs that hold them all, if those leave out any of the mesh.
    pub window: Option<Extent>,
}

/// The rectangle of a page that a mesh can sample.
pub(super) struct Patch<'a> {
    page: &'a Page,
    columns: Range<usize>,
    rows: Range<usize>,
    /// Whether the UVs stay on the page, so that each texel shows in one place.
    is_on_page: bool,
}

impl Ink {
    /// Of a mesh whose texels are not looked at.
    pub const FULL: Self = Self {
        peak: u8::MAX,
        window: None,
    };
}

/// The texels between two UVs, and at least one.
fn texel_range(low: f64, high: f64, side: u32) -> Range<usize> {
    let start = ((low * f64::from(side) + UV_SLACK) as usize).min(side as usize - 1);
    let end = (high * f64::from(side) - UV_SLACK).ceil() as usize;
    start..end.clamp(start + 1, side as usize)
}

impl<'a> Patch<'a> {
    pub fn new(page: &'a Page, mesh: &Mesh) -> Self {
        let whole_page = Extent {
            low: [0.0; 2],
            high: [1.0; 2],
        };
        let uvs = Extent::around(mesh.uvs.iter().map(|uv| uv.map(f64::from)));
        let is_on_page = whole_page.holds(uvs);
        let Extent { low, high } = if is_on_page { uvs } else { whole_page };
        let columns = texel_range(low[0], high[0], page.width());
        let rows = texel_range(low[1], high[1], page.height());
        Self {
            page,
            columns,
            rows,
            is_on_page,
        }
    }

    pub fn area(&self) -> usize {
        self.columns.len() * self.rows.len()
    }

    /// With `only_light`, black does not show, however opaque it is.
    pub fn ink(&self, only_light: bool) -> Ink {
        // A premultiplied texel with colour and no alpha adds light in any blend mode.
        let strength =
            |&[r, g, b, a]: &[u8; 4]| r.max(g).max(b).max(if only_light { 0 } else { a });
        let mut peak = 0;
        let mut inked = Extent::EMPTY;
        for y in self.rows.clone() {
            let row = &self.page.texels()[y * self.page.width() as usize..][self.columns.clone()];
            let Some(first) = row.iter().position(|texel| strength(texel) >= FAINTEST) else {
                continue;
            };
            let last = row
                .iter()
                .rposition(|texel| strength(texel) >= FAINTEST)
                .unwrap_or(first);
            if peak < u8::MAX {
                peak = row[first..=last].iter().map(strength).fold(peak, u8::max);
            }
            // Bilinear sampling spreads a texel half way into its neighbours.
            let [left, right] = [first, last].map(|x| (self.columns.start + x) as f64);
            inked = inked.join(Extent {
                low: [left - 0.5, y as f64 - 0.5],
                high: [right + 1.5, y as f64 + 1.5],
            });
        }
        let own = Extent {
            low: [self.columns.start as f64, self.rows.start as f64],
            high: [self.columns.end as f64, self.rows.end as f64],
        };
        let to_uv = |[x, y]: [f64; 2]| {
            [
                x / f64::from(self.page.width()),
                y / f64::from(self.page.height()),
            ]
        };
        let window = Extent {
            low: to_uv(inked.low),
            high: to_uv(inked.high),
        };
        Ink {
            peak,
            window: (self.is_on_page && !inked.holds(own)).then_some(window),
        }
    }
}
