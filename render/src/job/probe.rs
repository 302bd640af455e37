//! Trying one part of a picture in a new place: the kernel behind framing and drift.
//!
//! A [`Context`] holds the rest of the picture. With `W` the picture without the subject, `P` the picture with it and
//! `B` a 3×3 binomial blur, the error to explain is `e = B(reference − W)`, the subject supplies `d = B(P − W)`, and
//! `r = e − d` is left. A colour `v` costs `ρ(v) = ln(1 + |v|²/100)`, `|v|²` being the mean square over RGB.

use std::sync::{Arc, LazyLock, Mutex};

use rigfarm_shaders::{FINE_LOSS_ENTRIES as FINE_ENTRIES, STENCIL};
use rigfarm_shot::Blend;

use super::{Flow, Reference, Sprite, Sweep};
use crate::Rect;
use crate::cpu::Kept;

/// A loss `ρ` of 1, in the units of [`ProbeSums`].
pub const LOSS_UNIT: i64 = rigfarm_shaders::LOSS_UNIT as i64;
/// Sums kept for each cell; see [`ProbeSums::cells`].
pub const CELL_SUMS: usize = 24;

/// Index into [`LOSS_TABLE`] for a sum over RGB of squared quarter levels.
#[inline(always)]
pub(crate) fn loss_index(square: u32) -> u32 {
    let levels = (square + 8) >> 4;
    levels.min((levels + 63 * FINE_ENTRIES) >> 6)
}

/// `ρ` in units of 1/1024 in the low half, and the step weight `100/(100 + |v|²)` in units of 1/256 in the high half.
pub(crate) static LOSS_TABLE: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let entry = |index: u32| {
        let levels = if index < FINE_ENTRIES {
            index
        } else {
            ((index - FINE_ENTRIES) << 6) + FINE_ENTRIES + 32
        };
        let ratio = 1.0 + f64::from(levels) / 300.0;
        (libm::log(ratio) * LOSS_UNIT as f64 + 0.5) as u32 | ((256.0 / ratio + 0.5) as u32) << 16
    };
    (0..=loss_index(3 * 1020 * 1020)).map(entry).collect()
});

/// The picture around a subject, and the reference that it should match.
#[derive(Debug)]
pub struct Context {
    pub(crate) beneath: Vec<Arc<Sprite>>,
    pub(crate) above: Vec<Arc<Sprite>>,
    /// Drawn before the subject, so that it shows only where it is nearer than they are.
    pub(crate) occluders: Vec<Arc<Sprite>>,
    pub(crate) reference: Reference,
    /// The `cpu` back end keeps what it has drawn here, for the next probe.
    pub(crate) drawn: Mutex<Option<Kept>>,
}

impl Context {
    /// `beneath` and `above` are back to front, and are drawn on the reference's background.
    pub fn new(
        beneath: Vec<Arc<Sprite>>,
        above: Vec<Arc<Sprite>>,
        reference: Reference,
    ) -> Arc<Self> {
        Arc::new(Self {
            beneath,
            above,
            occluders: Vec::new(),
            reference,
            drawn: Mutex::new(None),
        })
    }

    /// The rest of a solid scene. What is opaque hides the subject by depth, and what blends lies over it.
    pub fn solid(others: impl IntoIterator<Item = Arc<Sprite>>, reference: Reference) -> Arc<Self> {
        let mut beneath = Vec::new();
        let mut above = Vec::new();
        let mut occluders = Vec::new();
        for sprite in others {
            let twin = sprite
                .twin
                .get_or_init(|| sprite.to_occluder().map(Arc::new))
                .clone();
            // A glow belongs to its surface, so the subject hides both or neither.
            if twin.is_some() || sprite.blend() == Blend::Screen {
                &mut beneath
            } else {
                &mut above
            }
            .push(sprite);
            occluders.extend(twin);
        }
        // Or a blended surface would show through what is in front of it.
        if !above.is_empty() {
            above.splice(..0, occluders.iter().cloned());
        }
        Arc::new(Self {
            beneath,
            above,
            occluders,
            reference,
            drawn: Mutex::new(None),
        })
    }
}

/// How a subject's pixels are grouped for [`ProbeSums::cells`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cells {
    /// All together: enough for a subject that moves rigidly.
    One,
    /// By the triangle that drew last, counted through the subject's sprites. A pixel just outside takes the highest
    /// triangle within one pixel, or else within two.
    Triangles,
}

/// Which sums a probe gathers, beside the totals that all do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Want {
    /// Only the gain; the other totals are 0.
    Gain,
    /// Only the totals.
    Totals,
    /// The normal equations of a Gauss-Newton step.
    Step(Cells),
    /// Where the subject shows.
    Coverage(Cells),
    /// How its colours bear on the error.
    Color,
    /// The gain of the subject at each of many offsets, judged on a few samples. No totals are gathered.
    Sweep(Sweep),
}

/// One subject in one place.
#[derive(Clone, Debug)]
pub struct Probe {
    pub(crate) context: Arc<Context>,
    pub(crate) subject: Vec<Arc<Sprite>>,
    pub(crate) want: Want,
    /// Holds [`Self::area`], and takes no skinning.
    pub(crate) loose_area: Rect,
    /// With a step by triangles, the unknowns that its cells are projected on.
    pub(crate) flow: Option<Arc<Flow>>,
    /// Or for each triangle, the patch that its cell is added to.
    pub(crate) patches: Option<Vec<u32>>,
}

impl Probe {
    /// The subject's sprites are back to front.
    pub fn new(context: &Arc<Context>, subject: Vec<Arc<Sprite>>, mut want: Want) -> Self {
        let frame = context.reference.rect();
        let loose = subject.iter().map(|sprite| sprite.reach().unwrap_or(frame));
        if let Want::Sweep(sweep) = &mut want {
            *sweep = sweep.bounded();
        }
        Self {
            context: context.clone(),
            loose_area: affected(loose, frame),
            subject,
            want,
            flow: None,
            patches: None,
        }
    }

    /// The pixels of the frame that the subject can affect. This skins it; a device finds the same from its own skinning.
    pub(crate) fn area(&self) -> Rect {
        let exact = self.subject.iter().map(|sprite| sprite.bounds());
        affected(exact, self.context.reference.rect())
    }

    /// A step in the unknowns of a flow. Its sums have [`ProbeSums::normal`], and no cells.
    pub fn along(context: &Arc<Context>, subject: Vec<Arc<Sprite>>, flow: Arc<Flow>) -> Self {
        Self {
            flow: Some(flow),
            ..Self::new(context, subject, Want::Step(Cells::Triangles))
        }
    }

    /// A step with one cell for each *patch* of the subject. `patches` gives each triangle's, and those past its end are in patch 0.
    pub fn by_patches(context: &Arc<Context>, subject: Vec<Arc<Sprite>>, patches: &[u8]) -> Self {
        let mut probe = Self::new(context, subject, Want::Step(Cells::Triangles));
        let mut patches = Vec::from_iter(patches.iter().copied().map(u32::from));
        patches.resize(probe.cell_count(), 0);
        probe.patches = Some(patches);
        probe
    }

    /// Its sums with their cells given up for normal equations, or for those of its patches.
    pub(crate) fn projected(&self, mut sums: ProbeSums) -> ProbeSums {
        if let Some(flow) = &self.flow {
            self.project(flow, &std::mem::take(&mut sums.cells), &mut sums.normal);
        }
        if let Some(patches) = &self.patches {
            let joined = bytemuck::zeroed_vec(self.patch_count());
            let cells = std::mem::replace(&mut sums.cells, joined);
            for (&patch, cell) in patches.iter().zip(cells) {
                for (total, sum) in sums.cells[patch as usize].iter_mut().zip(cell) {
                    *total = total.wrapping_add(sum);
                }
            }
        }
        sums
    }

    /// Its sums with only the peaks of a sweep, if that is asked.
    pub(crate) fn thinned(&self, mut sums: ProbeSums) -> ProbeSums {
        if let Some(sweep) = self.sweep_for_peaks() {
            sweep.keep_peaks(&mut sums.sweep);
        }
        sums
    }

    pub(crate) fn sweep_for_peaks(&self) -> Option<Sweep> {
        match self.want {
            Want::Sweep(sweep) if sweep.peaks_only => Some(sweep),
            _ => None,
        }
    }

    pub(crate) fn patch_count(&self) -> usize {
        let last = self.patches.iter().flatten().max();
        last.map_or(0, |&last| last as usize + 1)
    }

    /// How far beyond the summed pixels the pictures must be drawn.
    pub(crate) fn margin(&self) -> i32 {
        STENCIL
            + if let Want::Sweep(sweep) = self.want {
                sweep.radius()
            } else {
                0
            }
    }

    pub(crate) fn cells(&self) -> Option<Cells> {
        match self.want {
            Want::Step(cells) | Want::Coverage(cells) => Some(cells),
            Want::Gain | Want::Totals | Want::Color | Want::Sweep(_) => None,
        }
    }

    pub(crate) fn cell_count(&self) -> usize {
        self.cells().map_or(0, |cells| match cells {
            Cells::One => 1,
            Cells::Triangles => self
                .subject
                .iter()
                .map(|sprite| sprite.triangles().len())
                .sum(),
        })
    }

    pub(crate) fn offset_count(&self) -> usize {
        if let Want::Sweep(sweep) = self.want {
            sweep.side().pow(2)
        } else {
            0
        }
    }

    pub(crate) fn origin(&self) -> [i32; 2] {
        [
            (self.loose_area.left + self.loose_area.right) / 2,
            (self.loose_area.top + self.loose_area.bottom) / 2,
        ]
    }

    pub(crate) fn normal_length(&self) -> usize {
        let unknowns = self.flow.as_ref().map_or(0, |flow| flow.unknowns);
        Flow::row_start(unknowns)
    }

    /// All zero, with lists of the right length, and with cells even if it has a flow.
    pub(crate) fn empty_result(&self) -> ProbeSums {
        ProbeSums {
            origin: self.origin(),
            cells: bytemuck::zeroed_vec(self.cell_count()),
            normal: vec![0; self.normal_length()],
            flow_unit: self.flow_unit(),
            sweep: vec![0; self.offset_count()],
            ..ProbeSums::default()
        }
    }
}

/// The pixels of a frame whose sums take input from within some bounds.
fn affected(bounds: impl Iterator<Item = Rect>, frame: Rect) -> Rect {
    let joined = bounds.fold(Rect::default(), Rect::join);
    let area = joined.grown(STENCIL).meet(frame);
    if area.is_empty() {
        Rect::default()
    } else {
        area
    }
}

/// What a [`Probe`] found. Losses are in [`LOSS_UNIT`]s. A pixel's *visibility* `v`, 0 to 255, is the subject's alpha
/// times what the layers above let through.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ProbeSums {
    /// `Σ ρ(e) − ρ(r)`: how much better the picture matches with the subject than without.
    pub gain: i64,
    /// `Σ ρ(d)`: the gain if the subject were exactly right.
    pub own: i64,
    /// `Σ v`.
    pub visible: i64,
    /// `Σ v·ρ(r)`.
    pub misfit: i64,
    /// `Σ v` over the pixels with `ρ(r) > 1`.
    pub bad: i64,
    /// The pixel from which `x` and `y` are counted in `cells`.
    pub origin: [i32; 2],
    /// For each cell, three quantities times 1, x, y, x², xy and y², then two more times 1, x and y.
    ///
    /// In a step they are `w·gx·gx`, `w·gx·gy`, `w·gy·gy`, `w·gx·r` and `w·gy·r`, summed over RGB, where `g` is the
    /// gradient of `d`, `w = 100/(100 + |r|²)`, and colours are in quarter levels. Moving the subject by δ adds `g·δ`
    /// to `r`. In a coverage probe the first is `v`, and the others are 0.
    pub cells: Vec<[i64; CELL_SUMS]>,
    /// With a flow, a row for each unknown `k`: `Σ w·jₖ·r`, and then `Σ w·jₖ·jₗ` for `l` from 0 to `k`. Here `jₖ` is `g`
    /// times how that unknown moves the pixel.
    pub normal: Vec<i64>,
    /// A move of 1 px in those.
    pub flow_unit: i32,
    /// In a coverage probe, the subject's alpha times 1, x and y.
    pub alpha: [i64; 3],
    /// In a coverage probe, the box of the pixels where the subject has alpha.
    pub ink: Rect,
    /// In a colour probe, `Σ c·(reference − P)` and `Σ c²` over the pixels with `v ≥ 128`, unblurred. For the first three
    /// pairs `c` is the subject's red, green or blue as it shows; for the last it is `P − W`, summed over RGB.
    pub color: [[i64; 2]; 4],
    /// In a sweep, the gain at each offset, by rows.
    pub sweep: Vec<i64>,
}
