//! Parts that are proven to be in place, though they do not fit.
//!
//! Beside other art, or over a part that the rig lacks, a part gains by moving to cover the fault. But its shading then
//! still matches the reference in many pixels, as it would not a tenth of a pixel away. So each shaded pixel votes on
//! every move that would change it: against the move if the pixel is right, and for it if it is wrong.

use glam::{DMat2, DVec2, DVec3, IVec3};
use rigfarm_render::{CELL_SUMS, Cells, Cpu, Frame, Image, ProbeSums, Rect, Rgba};
use rigfarm_shot::Space;

use super::attribute::is_hopeless;
use super::subject::{Subject, bounds, is_still, shares};
use super::{FAINT_PX, Hold, Piece, Tracker};
use crate::normal::STEP_UNIT;

/// A part is drawn this far off on each side, in px.
const NUDGE_PX: f64 = 0.25;
/// A pixel is shaded if that changes it on both sides by this many levels, summed over RGB. A hard edge changes on one.
const SHADED_LEVELS: i32 = 4;
/// It is right if it is out by at most this share of that change.
const RIGHT_SHARE: f64 = 0.25;
/// What a wrong pixel's vote counts. Other faults make pixels wrong, but little makes them right.
const WRONG_VOTE: f64 = -0.25;
/// A shift in any direction must lose by so many votes.
const LEAST_LEAD: f64 = 1.0;
/// No turn, growth or bend may win by more than so many, plus this share of all. A bone may show only where it is covered.
const SLACK: f64 = 1.0;
const SLACK_SHARE: f64 = 0.01;

/// A shaded pixel.
struct Vote {
    pixel: [i32; 2],
    /// A shift `δ` of 1 px gets `δᵀ·against·δ` votes against it.
    against: DMat2,
}

impl Tracker<'_> {
    /// Holds the pieces that no look could place better. Where no part fits exactly, no pixel is likely to.
    pub(super) fn hold_fast(&mut self, frame: &Frame) {
        let fits = |piece: &Piece| !piece.is_faint() && piece.is_exact();
        if self.skeleton.scene.space == Space::Solid || !self.pieces.iter().any(fits) {
            return;
        }
        for own in 0..self.pieces.len() {
            let piece = &self.pieces[own];
            let sprite = &piece.sprites[0];
            let is_unplaceable = self.skeleton.other_art.unplaceable.contains(&sprite.mesh());
            let shows_still = is_still(&piece.warp) && piece.fit.visible >= FAINT_PX;
            self.pieces[own].hold = match () {
                () if !self.is_open(own) || piece.is_exact() => Hold::Free,
                () if shows_still && self.is_proven(own, frame) => Hold::Pinned,
                () if is_unplaceable && is_hopeless(sprite, &piece.fit) => Hold::GivenUp,
                () => Hold::Free,
            };
        }
    }

    /// Whether a piece's votes are against every move of it, and of each of its bones.
    fn is_proven(&self, own: usize, frame: &Frame) -> bool {
        let votes = self.votes(own, frame).unwrap_or_default();
        let against_shifts: DMat2 = votes.iter().map(|vote| vote.against).sum();
        let lead = against_shifts - DMat2::IDENTITY * LEAST_LEAD;
        if lead.x_axis.x <= 0.0 || lead.determinant() <= 0.0 {
            return false;
        }
        let subject = Subject::new(self.skeleton.scene, self.pieces[own].sprites.clone(), true);
        let mut against = subject.normal(&subject.still(), &as_step(&subject, &votes), 0.0);
        let slack = SLACK + SLACK_SHARE * votes.len() as f64;
        for (unknown, reach) in subject.reach().into_iter().enumerate() {
            against.add(unknown, unknown, slack * reach * reach);
        }
        let factor = against.factor(|_| 0.0);
        factor.0.iter().all(|row| row.diagonal > 0.0)
    }

    /// By rows. `None` if the piece is out of the frame, or of range.
    fn votes(&self, own: usize, frame: &Frame) -> Option<Vec<Vote>> {
        let area = bounds(&self.pieces[own].sprites).meet(frame.rect());
        let pictures = self.nudged(own, frame, area)?;
        let vote = |((x, y), wanted): ((i32, i32), Rgba)| {
            let [still, left, right, up, down] =
                std::array::from_fn(|way| rgb(pictures[way].pixels()[area.index(x, y)]));
            let by_x = steady_change(left, still, right);
            let by_y = steady_change(up, still, down);
            let change = Some(size(by_x).max(size(by_y))).filter(|&by| by >= SHADED_LEVELS)?;
            let is_right = f64::from(size(rgb(wanted) - still)) <= RIGHT_SHARE * f64::from(change);
            let weight = if is_right { 1.0 } else { WRONG_VOTE };
            let rise = f64::from(size(by_y)).copysign(by_x.dot(by_y).into());
            let across = DVec2::new(size(by_x).into(), rise).normalize();
            Some(Vote {
                pixel: [x, y],
                against: DMat2::from_cols(across * across.x, across * across.y) * weight,
            })
        };
        let pixels = area.pixels().zip(self.reference.pixels(area));
        Some(pixels.filter_map(vote).collect())
    }

    /// An area of the picture as it is, and with one piece a little to the left, right, top and bottom.
    fn nudged(&self, own: usize, frame: &Frame, area: Rect) -> Option<Vec<Image>> {
        let sprite = &*self.pieces[own].sprites[0];
        let all = self.pieces.iter().map(|piece| &*piece.sprites[0]);
        let near = all.filter(|other| other.bounds().touches(area));
        let mut sprites = Vec::from_iter(near.cloned());
        let depth = sprites
            .iter()
            .position(|other| other.part() == sprite.part())?;
        let picture = |way: DVec2| {
            let by = way * NUDGE_PX;
            sprites[depth] = sprite.moved(|_| [[1.0, 0.0, by.x], [0.0, 1.0, by.y]])?;
            let window = frame.with_sprites(sprites.clone()).zoomed(area, 1)?;
            Some(Cpu::default().picture(&window))
        };
        let ways = [DVec2::ZERO, -DVec2::X, DVec2::X, -DVec2::Y, DVec2::Y];
        ways.into_iter().map(picture).collect()
    }
}

fn rgb([r, g, b, _]: Rgba) -> IVec3 {
    IVec3::new(r.into(), g.into(), b.into())
}

fn size(change: IVec3) -> i32 {
    change.abs().element_sum()
}

/// For each channel, the lesser of two successive changes; 0 if they go opposite ways.
fn steady_change(first: IVec3, second: IVec3, third: IVec3) -> IVec3 {
    let early = second - first;
    let late = third - second;
    early.min(late).max(IVec3::ZERO) + early.max(late).min(IVec3::ZERO)
}

/// The sums of a step whose curvature is the votes. There must be some.
fn as_step(subject: &Subject, votes: &[Vote]) -> ProbeSums {
    let origin = votes[0].pixel;
    let place = |vote: &Vote| {
        let [x, y] = [0, 1].map(|axis| f64::from(vote.pixel[axis] - origin[axis]));
        DVec3::new(1.0, x, y)
    };
    let cell = |corners: &[u32; 3]| {
        if subject.cells == Cells::One {
            return moments(votes.iter().map(|vote| (place(vote), vote.against)));
        }
        let corners = corners.map(|at| subject.rest[at as usize]);
        let above =
            |corner: DVec2| votes.partition_point(|vote| f64::from(vote.pixel[1]) + 0.5 < corner.y);
        let mut rows = corners.map(above);
        rows.sort_unstable();
        let shares = shares(corners, origin);
        let is_sliver = shares[0] == shares[1];
        let holds = |at: DVec3| !is_sliver && shares.iter().all(|share| share.dot(at) >= 0.0);
        let near = votes[rows[0]..rows[2]].iter();
        moments(
            near.map(|vote| (place(vote), vote.against))
                .filter(|vote| holds(vote.0)),
        )
    };
    ProbeSums {
        origin,
        cells: subject.triangles.iter().map(cell).collect(),
        ..ProbeSums::default()
    }
}

/// One cell, from votes at some 1, x and y.
fn moments(votes: impl Iterator<Item = (DVec3, DMat2)>) -> [i64; CELL_SUMS] {
    let mut cell = [0; CELL_SUMS];
    for (place, against) in votes {
        let [_, x, y] = place.to_array().map(|term| term as i64);
        let [xx, xy, _, yy] = against.to_cols_array();
        for (sums, quantity) in cell.chunks_mut(6).zip([xx, xy, yy]) {
            for (sum, monomial) in sums.iter_mut().zip([1, x, y, x * x, x * y, y * y]) {
                *sum += (quantity * STEP_UNIT) as i64 * monomial;
            }
        }
    }
    cell
}
