//! Whether frames that do not say were drawn with their blend modes, or with all of them as normal, as rigc does.
//!
//! The nearer picture need not be the right one: over a backdrop that the candidate lacks, a glow is nearer when it is
//! drawn as normal. So only close matches count. These few pictures are drawn on the CPU whatever the back end.

use rigfarm_render::{Cpu, Frame, Rect, Reference, Rgba, Sprite};
use rigfarm_shot::{Blend, Draw};

use super::Framed;
use crate::session::{FrameSet, Session, spread};
use crate::{Blending, CheckError};

/// Frames that are looked at.
const SAMPLES: usize = 6;
/// A part that is fainter than this looks much the same either way.
const LEAST_ALPHA: f64 = 0.1;
/// A pixel with this squared error counts as half a match: 2 levels a channel, by which renderers round apart.
const HALF_MATCH: f64 = 12.0;

/// Sets the way that matches more pixels. It is Spine's if neither does.
pub(super) fn settle(
    session: &mut Session<'_>,
    frame_sets: &[FrameSet<'_>],
    framings: &[Framed],
) -> Result<(), CheckError> {
    let is_blended = |draw: &Draw| draw.blend != Blend::Normal && draw.tint[3] > LEAST_ALPHA;
    let mut blended = Vec::new();
    for (frame_set, framed) in frame_sets.iter().zip(framings) {
        let mut poses = session.poses(frame_set, 0.0)?;
        for (position, file) in frame_set.files.frames.iter().enumerate() {
            if poses.at(file.0).draws.iter().any(is_blended) {
                blended.push((frame_set, framed, position));
            }
        }
    }
    let picks = spread(blended.len(), SAMPLES);
    let picks = Vec::from_iter(picks.into_iter().map(|at| blended[at]));
    let mut lead = 0.0;
    for of_one_set in picks.chunk_by(|a, b| a.0.set == b.0.set) {
        let (frame_set, framed, _) = of_one_set[0];
        let camera = frame_set.camera(framed.viewport);
        let positions = Vec::from_iter(of_one_set.iter().map(|pick| pick.2));
        for sample in session.samples(frame_set, &positions)? {
            let frames = [Blending::Normal, Blending::Spine].map(|blending| {
                session.set_blending(blending);
                session.renderer.frame(&sample.pose, &camera)
            });
            if let [Ok(normal), Ok(spine)] = &frames {
                lead += lead_of_normal(normal, spine, &sample.reference).unwrap_or(0.0);
            }
        }
    }
    session.set_blending(match lead > 0.0 {
        true => Blending::Normal,
        false => Blending::Spine,
    });
    Ok(())
}

/// How many more pixels the first frame matches. `None` if no blended part is in the picture.
fn lead_of_normal(normal: &Frame, spine: &Frame, reference: &Reference) -> Option<f64> {
    let sprites = spine.sprites.iter();
    let blended = sprites.filter(|sprite| sprite.blend() != Blend::Normal);
    let area = blended.map(Sprite::bounds).reduce(Rect::join)?;
    let area = area.meet(spine.rect());
    let normal = Cpu::default().picture(&normal.zoomed(area, 1)?);
    let spine = Cpu::default().picture(&spine.zoomed(area, 1)?);
    let pairs = normal.pixels().iter().zip(spine.pixels());
    let pixels = pairs.zip(reference.pixels(area));
    let telling = pixels.filter(|((normal, spine), _)| normal != spine);
    let lead = |((&normal, &spine), wanted)| matched(normal, wanted) - matched(spine, wanted);
    Some(telling.map(lead).sum())
}

/// 1 for equal colours, and soon next to 0.
fn matched(colour: Rgba, wanted: Rgba) -> f64 {
    let squared = |channel: usize| u32::from(colour[channel].abs_diff(wanted[channel])).pow(2);
    HALF_MATCH / (HALF_MATCH + f64::from(squared(0) + squared(1) + squared(2)))
}
