//! How far things moved between two Shots, by their geometry.

mod twins;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use glam::DVec3;
use rigfarm_shot::{Draw, Mesh, Playback, Pose, Shape, Shot, frame_count};
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use twins::{Shortcut, Twin, twins};

/// Frames a second that are looked at: the rate that animators key at.
const FPS: f64 = 30.0;
/// The most frames in an animation, which is 20 s at that rate. A longer one is played at a lower rate.
const MOST_FRAMES: f64 = 600.0;
/// Measures between two Shots. Make one for a pair of Shots, and use it for all their animations, from any thread.
///
/// A flat rig is measured at every vertex and time. Of a solid mesh that only its bones move, the outermost vertices
/// find the worst time, and every vertex is measured then.
pub struct Ruler<'a> {
    shots: [&'a Shot; 2],
    /// The old and new index of each bone that both have.
    bones: Vec<[usize; 2]>,
    /// By old mesh: the new one whose vertices correspond.
    twins: Vec<Option<Twin>>,
}

/// Both sides at one time.
struct Instant {
    time: f64,
    poses: [Pose; 2],
}

/// The instant at which one mesh has moved farthest so far.
struct Worst {
    distance: f64,
    instant: Rc<Instant>,
    draws: [Draw; 2],
}

/// What has been found so far in one animation.
#[derive(Default)]
struct Findings<'a> {
    /// By old mesh.
    meshes: BTreeMap<usize, Worst>,
    bone: Option<Move>,
    unmatched: BTreeSet<&'a str>,
}

/// How far things moved in one animation, or in the setup pose.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Movement {
    /// Each part that moved, at its farthest vertex; the farthest part first.
    pub parts: Vec<Move>,
    /// The bone or node whose origin moved farthest, whether or not anything is drawn on it.
    pub bone: Option<Move>,
    /// Parts that at some time only one side draws, or that the sides draw with meshes whose vertices do not
    /// correspond. They have no distance at those times.
    pub unmatched: Vec<String>,
}

/// The farthest that one part or bone is from where it was.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Move {
    /// The part's or bone's name.
    pub name: String,
    /// In world units; above 0.
    pub distance: f64,
    /// When, in seconds.
    pub time: f64,
    /// From the old place to the new, in world space. Its length is `distance`.
    pub shift: [f64; 3],
}

impl<'a> Ruler<'a> {
    /// Pairs the Shots' bones, parts and meshes by name.
    pub fn new(old: &'a Shot, new: &'a Shot) -> Self {
        let new_bones: HashMap<&str, usize> = new
            .scene()
            .bones
            .iter()
            .map(|bone| &*bone.name)
            .zip(0..)
            .collect();
        let partners: Vec<Option<usize>> = old
            .scene()
            .bones
            .iter()
            .map(|bone| new_bones.get(&*bone.name).copied())
            .collect();
        Self {
            shots: [old, new],
            twins: twins(old, new, &partners),
            bones: partners
                .iter()
                .enumerate()
                .filter_map(|(old, &new)| Some([old, new?]))
                .collect(),
        }
    }

    /// Measures an animation, given by its index in the old Shot and in the new; `None` is the setup pose.
    ///
    /// It looks at `times`, which are the changes' [`Place::times`](crate::Place::times), and at frames from the
    /// start to the end, played in order so that physics runs.
    pub fn measure(&self, animations: [Option<usize>; 2], times: &[f64]) -> Movement {
        let length = |side: usize| {
            Some(
                self.shots[side]
                    .source()
                    .animations()
                    .get(animations[side]?)?
                    .duration,
            )
        };
        let duration = [0, 1].into_iter().filter_map(length).fold(0.0, f64::max);
        let fps = FPS.min(MOST_FRAMES / duration);
        let frames = frame_count(duration, fps);
        let mut findings = Findings::default();
        let mut play = |offset: f64, frames: usize| {
            let mut streams = [0, 1].map(|side| {
                let animation = animations[side];
                self.shots[side].source().play(Playback {
                    animation,
                    fps,
                    offset,
                })
            });
            for frame in 0..frames {
                let mut poses = [Pose::default(), Pose::default()];
                streams
                    .iter_mut()
                    .zip(&mut poses)
                    .for_each(|(stream, pose)| stream.next_into(pose));
                let time = (offset + frame as f64 / fps).min(duration);
                self.look(&Rc::new(Instant { time, poses }), &mut findings);
            }
        };
        play(0.0, frames);
        let is_on_frame = |time: f64| ((time * fps).round() / fps) as f32 == time as f32;
        for &time in times
            .iter()
            .chain([&duration])
            .filter(|&&time| !is_on_frame(time))
        {
            play(time, 1);
        }
        self.conclude(findings)
    }

    fn look(&self, instant: &Rc<Instant>, findings: &mut Findings<'a>) {
        let [old, new] = &instant.poses;
        for &[before, now] in &self.bones {
            let shift = DVec3::from(new.bones[now].point([0.0; 3]))
                - DVec3::from(old.bones[before].point([0.0; 3]));
            if shift.length() > findings.bone.as_ref().map_or(0.0, |worst| worst.distance) {
                findings.bone = Some(Move::new(
                    &self.shots[1].scene().bones[now].name,
                    shift,
                    instant.time,
                ));
            }
        }
        let mut unpaired = vec![None; self.shots[1].scene().meshes.len()];
        for &draw in &new.draws {
            unpaired[draw.mesh] = Some(draw);
        }
        for &draw in &old.draws {
            let twin = self.twins[draw.mesh].as_ref();
            let Some((twin, now)) = twin.and_then(|twin| Some((twin, unpaired[twin.mesh].take()?)))
            else {
                findings.unmatched.insert(self.part_name(0, draw));
                continue;
            };
            let draws = [draw, now];
            let shift = match twin
                .shortcut
                .as_ref()
                .filter(|_| self.is_shaped_alike(instant, draws))
            {
                Some(Shortcut { bones, .. })
                    if bones.iter().all(|&[i, j]| old.bones[i] == new.bones[j]) =>
                {
                    continue;
                }
                Some(Shortcut { probes, .. }) => {
                    self.farthest(instant, draws, probes.iter().copied())
                }
                None => self.farthest(instant, draws, 0..self.mesh(0, draw).vertex_count()),
            };
            let distance = shift.length();
            if findings
                .meshes
                .get(&draw.mesh)
                .is_none_or(|worst| distance > worst.distance)
            {
                let instant = Rc::clone(instant);
                findings.meshes.insert(
                    draw.mesh,
                    Worst {
                        distance,
                        instant,
                        draws,
                    },
                );
            }
        }
        findings.unmatched.extend(
            unpaired
                .into_iter()
                .flatten()
                .map(|draw| self.part_name(1, draw)),
        );
    }

    fn conclude(&self, findings: Findings<'a>) -> Movement {
        let mut parts = Vec::new();
        for Worst { instant, draws, .. } in findings.meshes.into_values() {
            let shift = self.farthest(&instant, draws, 0..self.mesh(0, draws[0]).vertex_count());
            if shift.length() > 0.0 {
                parts.push(Move::new(self.part_name(1, draws[1]), shift, instant.time));
            }
        }
        parts.sort_by(|a, b| b.distance.total_cmp(&a.distance));
        let mut named = BTreeSet::new();
        parts.retain(|part| named.insert(part.name.clone()));
        Movement {
            parts,
            bone: findings.bone,
            unmatched: findings.unmatched.into_iter().map(str::to_owned).collect(),
        }
    }

    fn mesh(&self, side: usize, draw: Draw) -> &'a Mesh {
        &self.shots[side].scene().meshes[draw.mesh]
    }

    fn part_name(&self, side: usize, draw: Draw) -> &'a str {
        &self.shots[side].scene().parts[draw.part].name
    }

    fn is_shaped_alike(&self, instant: &Instant, draws: [Draw; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| match draws[side].shape {
            Shape::Rest => Some(&[][..]),
            Shape::Morphed(start) => instant.poses[side]
                .shapes
                .get(start..start + self.mesh(side, draws[side]).morphs.len()),
            Shape::Deformed(_) => None,
        });
        old.is_some() && old == new
    }

    /// The longest shift among some vertices of a mesh.
    fn farthest(
        &self,
        instant: &Instant,
        draws: [Draw; 2],
        vertices: impl Iterator<Item = usize>,
    ) -> DVec3 {
        let place = |side: usize, vertex| {
            world_vertex(
                &instant.poses[side],
                self.mesh(side, draws[side]),
                draws[side].shape,
                vertex,
            )
        };
        let shifts = vertices.map(|vertex| place(1, vertex) - place(0, vertex));
        shifts.fold(DVec3::ZERO, |most, shift| {
            if shift.length_squared() > most.length_squared() {
                shift
            } else {
                most
            }
        })
    }
}

impl Move {
    fn new(name: &str, shift: DVec3, time: f64) -> Self {
        Self {
            name: name.to_owned(),
            distance: shift.length(),
            time,
            shift: shift.to_array(),
        }
    }
}

fn world_vertex(pose: &Pose, mesh: &Mesh, shape: Shape, vertex: usize) -> DVec3 {
    let share = |at: usize| {
        let influence = &mesh.influences[at];
        let place =
            pose.bones[influence.bone as usize].point(pose.shaped_position(mesh, shape, at));
        DVec3::from(place) * f64::from(influence.weight)
    };
    mesh.influence_range(vertex).map(share).sum()
}
