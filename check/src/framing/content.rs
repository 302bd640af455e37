//! rigc's content boxes, and the least-squares fit between the candidate's and the reference's.

use rigfarm_render::{BACKGROUND_TOLERANCE, FrameStats, Rect, Reference};

use crate::CheckError;
use crate::report::{ContentBox, ContentFit};
use crate::session::{FrameSet, Session, mean};

/// Half the upper quartile of the ink's contrast, over about eight of the compared frames.
pub(crate) fn edge_level(
    session: &Session<'_>,
    frame_sets: &[FrameSet<'_>],
) -> Result<u8, CheckError> {
    let all: Vec<(usize, usize)> = frame_sets
        .iter()
        .flat_map(|frame_set| (0..frame_set.compared).map(|position| (frame_set.set, position)))
        .collect();
    let mut counts = [0u64; 256];
    for &(set, position) in all.iter().step_by(all.len().div_ceil(8).max(1)) {
        let reference = session.references.load(set, position)?;
        reference
            .pixels(reference.bounds())
            .iter()
            .for_each(|pixel| counts[usize::from(pixel[3])] += 1);
    }
    counts[..=usize::from(BACKGROUND_TOLERANCE)].fill(0);
    let total = counts.iter().sum::<u64>();
    let mut reached = 0;
    let quartile = counts.iter().position(|count| {
        reached += count;
        4 * reached >= 3 * total
    });
    Ok((quartile.unwrap_or(0) as u8 / 2).max(BACKGROUND_TOLERANCE))
}

/// The contrast that passes the edge level, summed by column and by row.
pub(crate) struct Profile {
    area: Rect,
    columns: Vec<u32>,
    rows: Vec<u32>,
}

impl Profile {
    pub fn of_candidate(stats: &FrameStats) -> Self {
        Self {
            area: stats.area,
            columns: stats.columns.clone(),
            rows: stats.rows.clone(),
        }
    }

    pub fn of_reference(reference: &Reference, level: u8) -> Self {
        let area = reference.bounds();
        let mut columns = vec![0; area.width()];
        let mut rows = vec![0; area.height()];
        for (line, row) in reference
            .pixels(area)
            .chunks(area.width().max(1))
            .zip(&mut rows)
        {
            for (&pixel, column) in line.iter().zip(&mut columns) {
                let contrast = u32::from_le_bytes(pixel) >> 24;
                let contrast = if contrast > u32::from(level) {
                    contrast
                } else {
                    0
                };
                *row += contrast;
                *column += contrast;
            }
        }
        Self {
            area,
            columns,
            rows,
        }
    }

    pub fn content_box(&self) -> Option<ContentBox> {
        let (left, right) = span(&self.columns, self.area.left)?;
        let (top, bottom) = span(&self.rows, self.area.top)?;
        Some(ContentBox {
            left,
            top,
            right,
            bottom,
        })
    }

    /// The total contrast, and its sums times x and y.
    pub fn moments(&self) -> glam::DVec3 {
        let moment = |lines: &[u32], first: i32| {
            (first..)
                .zip(lines)
                .map(|(at, &mass)| (f64::from(at) + 0.5) * f64::from(mass))
                .sum()
        };
        glam::DVec3::new(
            self.rows.iter().copied().map(f64::from).sum(),
            moment(&self.columns, self.area.left),
            moment(&self.rows, self.area.top),
        )
    }
}

/// The two ends of the content. A faint outermost line counts in proportion to its inward neighbour.
fn span(lines: &[u32], first: i32) -> Option<(f64, f64)> {
    let low = lines.iter().position(|&mass| mass > 0)?;
    let high = lines.iter().rposition(|&mass| mass > 0)?;
    let inset = |outer: usize, inner: usize| match lines.get(inner) {
        Some(&mass) if mass > 0 => {
            (1.0 - f64::from(lines[outer]) / f64::from(mass)).clamp(0.0, 1.0)
        }
        _ => 0.0,
    };
    let place = |line: usize| f64::from(first) + line as f64;
    Some((
        place(low) + inset(low, low + 1),
        place(high + 1) - inset(high, high.wrapping_sub(1)),
    ))
}

impl ContentBox {
    pub(crate) fn width(&self) -> f64 {
        self.right - self.left
    }

    pub(crate) fn height(&self) -> f64 {
        self.bottom - self.top
    }

    fn join(self, other: Self) -> Self {
        Self {
            left: self.left.min(other.left),
            top: self.top.min(other.top),
            right: self.right.max(other.right),
            bottom: self.bottom.max(other.bottom),
        }
    }
}

impl ContentFit {
    /// Fits candidate boxes to reference boxes; `None` without any.
    pub(crate) fn of(pairs: &[(ContentBox, ContentBox)]) -> Option<Self> {
        let (candidate, reference) = pairs
            .iter()
            .copied()
            .reduce(|a, b| (a.0.join(b.0), a.1.join(b.1)))?;
        let across: Vec<(f64, f64)> = pairs
            .iter()
            .flat_map(|(c, r)| [(c.left, r.left), (c.right, r.right)])
            .collect();
        let down: Vec<(f64, f64)> = pairs
            .iter()
            .flat_map(|(c, r)| [(c.top, r.top), (c.bottom, r.bottom)])
            .collect();
        let middle = |edges: &[(f64, f64)]| {
            (
                mean(edges.iter().map(|edge| edge.0)),
                mean(edges.iter().map(|edge| edge.1)),
            )
        };
        let x = middle(&across);
        let y = middle(&down);
        let centred: Vec<(f64, f64)> = across
            .iter()
            .map(|e| (e.0 - x.0, e.1 - x.1))
            .chain(down.iter().map(|e| (e.0 - y.0, e.1 - y.1)))
            .collect();
        let spread: f64 = centred.iter().map(|(from, _)| from * from).sum();
        let scale = if spread == 0.0 {
            1.0
        } else {
            centred.iter().map(|(from, to)| from * to).sum::<f64>() / spread
        };
        let aspect_error = (candidate.width() / candidate.height())
            / (reference.width() / reference.height())
            - 1.0;
        Some(Self {
            candidate,
            reference,
            frames: pairs.len(),
            scale,
            dx: x.1 - scale * x.0,
            dy: y.1 - scale * y.0,
            rms: mean(
                centred
                    .iter()
                    .map(|(from, to)| scale * from - to)
                    .map(|miss| miss * miss),
            )
            .sqrt(),
            residual_width: scale * candidate.width() - reference.width(),
            residual_height: scale * candidate.height() - reference.height(),
            aspect_error: if aspect_error.is_finite() {
                aspect_error
            } else {
                0.0
            },
        })
    }

    /// The farthest that it moves a corner of the candidate's box, in px.
    pub(crate) fn distance(&self) -> f64 {
        let farthest = |low: f64, high: f64, shift: f64| {
            [low, high]
                .map(|at| ((self.scale - 1.0) * at + shift).abs())
                .into_iter()
                .fold(0.0, f64::max)
        };
        let ContentBox {
            left,
            top,
            right,
            bottom,
        } = self.candidate;
        libm::hypot(
            farthest(left, right, self.dx),
            farthest(top, bottom, self.dy),
        )
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_faint_outer_line_is_counted_in_part() {
        assert_eq!(span(&[0, 25, 100, 100, 50, 0], 10), Some((11.75, 14.5)));
        assert_eq!(span(&[0, 0], 0), None);
    }

    #[test]
    fn a_scaled_and_moved_box_is_fitted_exactly() {
        let candidate = ContentBox {
            left: 10.0,
            top: 20.0,
            right: 30.0,
            bottom: 60.0,
        };
        let fit = ContentFit::of(&[(
            candidate,
            ContentBox {
                left: 23.0,
                top: 36.0,
                right: 63.0,
                bottom: 116.0,
            },
        )])
        .unwrap();
        assert_eq!(
            (fit.scale, fit.dx, fit.dy, fit.rms, fit.aspect_error),
            (2.0, 3.0, -4.0, 0.0, 0.0)
        );
        assert_eq!(fit.distance(), 65.0);
    }
}
