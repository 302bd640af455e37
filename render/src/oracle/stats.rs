//! Every whole-frame sum, from drawn pictures.

use super::compare::{delta, largest_step};
use crate::Rect;
use crate::job::{BACKGROUND_TOLERANCE, Frame, FrameStats, Pairing, StatsJob};
use crate::rules::layer::Layer;

/// `draw` draws one rectangle of a frame, tagged by part.
pub(crate) fn stats(job: &StatsJob<'_>, draw: impl Fn(&Frame, Rect) -> Layer) -> FrameStats {
    let mut stats = job.empty_result();
    let area = stats.area;
    let background = job.pair.frame.background;
    let layer = draw(job.pair.frame, area);
    let other = job.other.map(|frame| draw(frame, area));
    for y in area.rows() {
        for x in area.columns().filter(|&x| !job.hole.contains(x, y)) {
            let at = area.index(x, y);
            let color = layer.color[at];
            let wanted = job.pair.reference.pixel(x, y);
            let error = delta(color, wanted);
            let from_background = largest_step(color, background);
            let drawn = if job.drawn_is_ink {
                from_background > BACKGROUND_TOLERANCE
            } else {
                layer.tag[at] != 0
            };
            let ink = wanted[3] > BACKGROUND_TOLERANCE;
            stats.score.add_pixel(error, drawn, ink);
            stats.ink_delta += if ink { u64::from(error) } else { 0 };
            if from_background > job.edge_level {
                stats.columns[(x - area.left) as usize] += u32::from(from_background);
                stats.rows[(y - area.top) as usize] += u32::from(from_background);
            }
            let Some(other) = other.as_ref().map(|other| other.color[at]) else {
                continue;
            };
            add(&mut stats.to_other, delta(color, other), drawn, ink);
            add(
                &mut stats.other_to_reference,
                delta(other, wanted),
                drawn,
                ink,
            );
            let change = largest_step(color, other);
            stats.changed_pixels += u64::from(change > BACKGROUND_TOLERANCE);
            stats.largest_change = stats.largest_change.max(change);
        }
    }
    stats
}

#[inline]
fn add(pairing: &mut Pairing, delta: u32, drawn: bool, ink: bool) {
    let delta = u64::from(delta);
    pairing.frame += delta;
    pairing.union += if drawn || ink { delta } else { 0 };
    pairing.ink += if ink { delta } else { 0 };
}
