//! Path constraints.

use glam::DVec2;
use rigfarm_spine::{
    AttachmentKind, BoneId, PathAttachment, PathConstraint, PositionMode, RotateMode, SpacingMode,
};

use super::Solver;
use crate::math::{EPSILON, PI, RADIANS, angle, bezier, turn, unit, wrap};
use crate::state::Settings;

/// Chords that measure each curve of a constant-speed path, and that measure again the curve a bone lands on.
const ROUGH_CHORDS: usize = 4;
const FINE_CHORDS: usize = 10;

/// Buffers kept between frames.
#[derive(Clone, Debug, Default)]
pub struct Scratch {
    spline: Spline,
    /// Each bone's world length before the constraint.
    lengths: Vec<f64>,
    /// The distance from each bone's stop to the next.
    gaps: Vec<f64>,
    /// A position and a direction for each bone, and in the chain modes for the last one's tip.
    stops: Vec<(DVec2, f64)>,
}

/// A posed path of at least one curve.
#[derive(Clone, Debug, Default)]
struct Spline {
    /// In-handle, knot and out-handle in turn.
    points: Vec<DVec2>,
    /// The length up to the end of each curve.
    ends: Vec<f64>,
    closed: bool,
    constant_speed: bool,
}

/// Where the search for the last stop ended. On an open path it never goes back.
#[derive(Default)]
struct Cursor {
    curve: usize,
    /// The curve that `chords` measures.
    measured: Option<usize>,
    chords: [f64; FINE_CHORDS],
    chord: usize,
}

/// The length up to the end of each of `N` chords.
fn chord_ends<const N: usize>(curve: &[DVec2; 4]) -> [f64; N] {
    let mut last = curve[0];
    let mut total = 0.0;
    std::array::from_fn(|index| {
        let point = bezier(curve, (index + 1) as f64 / N as f64);
        total += point.distance(std::mem::replace(&mut last, point));
        total
    })
}

/// Moves `index` on to the first of `ends` that `distance` does not pass, and gives the fraction of that interval.
fn advance(index: &mut usize, ends: &[f64], distance: f64) -> f64 {
    while *index + 1 < ends.len() && distance > ends[*index] {
        *index += 1;
    }
    let start = index.checked_sub(1).map_or(0.0, |before| ends[before]);
    (distance - start) / (ends[*index] - start)
}

impl Spline {
    fn curve(&self, index: usize) -> [DVec2; 4] {
        std::array::from_fn(|corner| self.points[(3 * index + 1 + corner) % self.points.len()])
    }

    /// Measures the curves through `points`. False if there are none.
    fn measure(&mut self, shape: &PathAttachment) -> bool {
        self.closed = shape.closed;
        self.constant_speed = shape.constant_speed;
        self.ends.clear();
        for index in 0..(self.points.len() / 3).saturating_sub(usize::from(!shape.closed)) {
            let measured =
                || self.total() + chord_ends::<ROUGH_CHORDS>(&self.curve(index))[ROUGH_CHORDS - 1];
            self.ends.push(if shape.constant_speed {
                measured()
            } else {
                shape.lengths[index]
            });
        }
        !self.ends.is_empty()
    }

    fn total(&self) -> f64 {
        self.ends.last().copied().unwrap_or(0.0)
    }

    /// The point and direction at a distance. An open path goes on in a straight line at both ends.
    fn stop(&self, mut distance: f64, cursor: &mut Cursor, restarts_chords: bool) -> (DVec2, f64) {
        let total = self.total();
        let beyond =
            |from: DVec2, direction: f64, by: f64| (from + unit(direction) * by, direction);
        if self.closed {
            distance %= total;
            distance += if distance < 0.0 { total } else { 0.0 };
            cursor.curve = 0;
            cursor.chord = if restarts_chords { 0 } else { cursor.chord };
        } else if distance < 0.0 {
            let [knot, handle, ..] = self.curve(0);
            return beyond(knot, angle(handle - knot), distance);
        } else if distance > total {
            let [.., handle, knot] = self.curve(self.ends.len() - 1);
            return beyond(knot, angle(knot - handle), distance - total);
        }
        let mut s = advance(&mut cursor.curve, &self.ends, distance);
        let curve @ [p0, p1, p2, p3] = self.curve(cursor.curve);
        if self.constant_speed {
            if cursor.measured.replace(cursor.curve) != Some(cursor.curve) {
                cursor.chords = chord_ends(&curve);
                cursor.chord = 0;
            }
            let fraction = advance(
                &mut cursor.chord,
                &cursor.chords,
                s * cursor.chords[FINE_CHORDS - 1],
            );
            s = (cursor.chord as f64 + fraction) / FINE_CHORDS as f64;
        }
        let s = if s.is_nan() { 0.0 } else { s };
        let slope = (p1 - p0) * ((1.0 - s) * (1.0 - s))
            + (p2 - p1) * (2.0 * s * (1.0 - s))
            + (p3 - p2) * (s * s);
        (
            bezier(&curve, s),
            angle(if s < 0.001 { p1 - p0 } else { slope }),
        )
    }
}

impl Solver<'_> {
    pub(super) fn path(&mut self, path: &PathConstraint, settings: &Settings) {
        let [position, spacing, rotate, x, y, ..] = settings.values;
        let mixes = [rotate, x, y].map(|mix| {
            if self.rules.negative_mixes {
                mix
            } else {
                mix.max(0.0)
            }
        });
        let shown = self.world.pose.slots[path.slot]
            .attachment
            .map(|id| &self.data.attachments[id].kind);
        let Some(AttachmentKind::Path(shape)) =
            shown.filter(|_| mixes != [0.0; 3] && !path.bones.is_empty())
        else {
            return;
        };
        let mut scratch = std::mem::take(&mut self.world.path);
        scratch.spline.points.clear();
        self.world
            .each_vertex(self.data, path.slot, &shape.vertices, |point| {
                scratch.spline.points.push(point)
            });
        if scratch.spline.measure(shape) {
            self.find_gaps(path, spacing, &mut scratch);
            let unit = if path.position_mode == PositionMode::Percent {
                scratch.spline.total()
            } else {
                1.0
            };
            let mut distance = position * unit;
            let mut cursor = Cursor::default();
            scratch.stops.clear();
            for gap in std::iter::once(&0.0).chain(&scratch.gaps) {
                distance += gap;
                scratch.stops.push(scratch.spline.stop(
                    distance,
                    &mut cursor,
                    self.rules.tidy_paths,
                ));
            }
            self.place_bones(path, mixes, &scratch);
        }
        self.world.path = scratch;
    }

    fn find_gaps(
        &self,
        path: &PathConstraint,
        spacing: f64,
        Scratch {
            spline,
            lengths,
            gaps,
            ..
        }: &mut Scratch,
    ) {
        let setup_length = |bone: BoneId| self.data.bones[bone].length;
        lengths.clear();
        lengths.extend(
            path.bones
                .iter()
                .map(|&bone| setup_length(bone) * self.world.bones[bone].matrix2.x_axis.length()),
        );
        let count = path.bones.len() - usize::from(path.rotate_mode == RotateMode::Tangent);
        let bones = path
            .bones
            .iter()
            .map(|&bone| setup_length(bone))
            .zip(lengths.iter().copied())
            .take(count);
        let sum: f64 = bones
            .clone()
            .filter(|&(setup, _)| setup >= EPSILON)
            .map(|(_, world)| world)
            .sum();
        let share = if sum > 0.0 {
            spacing * spline.total() / sum
        } else {
            spline.total() / (count + 1) as f64
        };
        gaps.clear();
        gaps.extend(bones.map(
            |(setup, world)| match (path.spacing_mode, setup < EPSILON) {
                (_, true) if !self.rules.short_bones_take_room => 0.0,
                (SpacingMode::Percent, _) => spacing * spline.total(),
                (SpacingMode::Proportional, is_short) => {
                    share * if is_short { spacing } else { world }
                }
                (_, true) => spacing,
                (SpacingMode::Fixed, false) => spacing * world / setup,
                (SpacingMode::Length, false) if self.rules.tidy_paths => {
                    (setup + spacing).max(0.0) * world / setup
                }
                (SpacingMode::Length, false) => (setup + spacing) * world / setup,
            },
        ));
    }

    fn place_bones(
        &mut self,
        path: &PathConstraint,
        [mix_rotate, mix_x, mix_y]: [f64; 3],
        scratch: &Scratch,
    ) {
        let is_upright = self.world.bones[self.data.slots[path.slot].bone]
            .matrix2
            .determinant()
            > 0.0;
        let offset = path.rotation * if is_upright { RADIANS } else { -RADIANS };
        let mut cursor = scratch.stops[0].0;
        for (index, &bone) in path.bones.iter().enumerate() {
            self.begin_world_edit(bone);
            let length = self.data.bones[bone].length;
            let world_length = scratch.lengths[index];
            let transform = &mut self.world.bones[bone];
            transform.translation += (cursor - transform.translation) * DVec2::new(mix_x, mix_y);
            let (next, next_direction) = scratch.stops.get(index + 1).copied().unwrap_or_default();
            let stride = next - std::mem::replace(&mut cursor, next);
            if path.rotate_mode == RotateMode::ChainScale
                && length >= EPSILON
                && world_length != 0.0
            {
                transform.matrix2.x_axis *=
                    (stride.length() / world_length - 1.0) * mix_rotate + 1.0;
            }
            if mix_rotate > 0.0 {
                let aim = match path.rotate_mode {
                    RotateMode::Tangent => scratch.stops[index].1,
                    _ if scratch.gaps[index] == 0.0 => next_direction,
                    _ => angle(stride),
                };
                let by = aim - angle(transform.matrix2.x_axis);
                if path.rotate_mode == RotateMode::Chain && path.rotation == 0.0 {
                    cursor +=
                        (unit(by).rotate(transform.matrix2.x_axis) * length - stride) * mix_rotate;
                }
                turn(&mut transform.matrix2, wrap(by + offset, PI) * mix_rotate);
            }
            self.end_world_edit(bone);
        }
    }
}
