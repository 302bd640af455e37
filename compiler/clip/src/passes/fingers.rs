//! Hand shapes: the spec's throughout, and over that each key's.

use crate::cues::{CueTrack, shapes_of};
use crate::joints::Side;
use crate::library::Library;
use crate::pose::{Pose, turn_toward};
use crate::spec::Spec;

pub fn shape(frames: &mut [Pose], spec: &Spec, tracks: &[CueTrack], library: &Library) {
    for (side, shape) in Side::BOTH.into_iter().zip(shapes_of(spec.hands.as_ref())) {
        if let Some(shaped) = shape.map(|shape| library.hands(shape)) {
            for pose in frames.iter_mut() {
                pose.rotations[side.fingers()].copy_from_slice(&shaped.rotations[side.fingers()]);
            }
        }
        for track in tracks {
            follow(frames, track, side, library);
        }
    }
}

/// A key without a shape has the fingers that lie below.
fn follow(frames: &mut [Pose], track: &CueTrack, side: Side, library: &Library) {
    let shapes = track.cues.iter().map(|cues| cues.shapes[side as usize]);
    let shaped = Vec::from_iter(shapes.map(|shape| shape.map(|shape| library.hands(shape))));
    for (frame, pose) in frames.iter_mut().enumerate() {
        for joint in side.fingers() {
            let (from, to, share) = track.timing.between(joint, frame);
            let [from, to] =
                [from, to].map(|key| shaped[key].as_ref().unwrap_or(pose).rotations[joint]);
            pose.rotations[joint] = turn_toward(from, to, share);
        }
    }
}
