//! How much work a skeleton can cause, worked out from its data before anything is posed.

use rigfarm_files::work::{self, OverLimit};

use crate::model::*;

/// Poses that the gate or the full check takes of each animation.
const POSES: u64 = 121;
/// Those that the gate takes again in each skin.
const POSES_A_SKIN: u64 = 7;
/// Seconds of physics between two of those poses, at most. Frames are seldom farther apart.
const SECONDS_A_POSE: f64 = 0.25;

impl SkeletonData {
    /// Fails if the skeleton, which must be valid, needs more work than an unvetted candidate may cause.
    pub fn check_workload(&self) -> Result<(), OverLimit> {
        work::BONES.check(self.bones.len() as u64)?;
        work::SLOTS.check(self.slots.len() as u64)?;
        work::CONSTRAINTS.check(self.constraints.len() as u64)?;
        work::ATTACHMENTS.check(self.attachments.iter().map(frame_count).sum())?;
        work::GEOMETRY.check(
            self.attachments
                .iter()
                .map(|one| frame_count(one) * geometry(one))
                .sum(),
        )?;
        let longest = self
            .animations
            .iter()
            .map(|animation| animation.duration())
            .fold(0.0, f64::max);
        work::SECONDS.check(longest.ceil() as u64)?;
        work::NAME_BYTES.check(self.names().map(String::len).max().unwrap_or(0) as u64)?;
        self.check_playing(0)
    }

    /// Fails if the gate, which also plays it in each skin, needs more work than an unvetted candidate may cause.
    pub fn check_gate_workload(&self) -> Result<(), OverLimit> {
        self.check_playing(self.skins.len() as u64)
    }

    fn check_playing(&self, skins: u64) -> Result<(), OverLimit> {
        let animation_steps = self.animation_steps();
        let solver_steps = self.solver_steps(&animation_steps);
        work::SOLVER_STEPS.check(solver_steps)?;
        let pose_steps = solver_steps + self.slots.len() as u64 + self.most_weights_shown();
        // Putting on a skin goes through every attachment.
        let dressing = skins.saturating_mul(pose_steps + self.attachments.len() as u64);
        let one_pose_of_each: u64 = animation_steps.iter().map(|steps| steps + pose_steps).sum();
        let playing = one_pose_of_each.saturating_mul(POSES + POSES_A_SKIN * skins);
        work::PLAYING_STEPS.check(playing.saturating_add(dressing))
    }

    fn names(&self) -> impl Iterator<Item = &String> {
        let bones = self.bones.iter().map(|bone| &bone.name);
        let slots = self.slots.iter().map(|slot| &slot.name);
        let constraints = self.constraints.iter().map(|constraint| &constraint.name);
        let skins = self.skins.iter().map(|skin| &skin.name);
        let animations = self.animations.iter().map(|animation| &animation.name);
        let attachments = self
            .attachments
            .iter()
            .flat_map(|one| [&one.name, &one.placeholder]);
        let regions = self
            .attachments
            .iter()
            .filter_map(Attachment::image)
            .map(|image| &image.path);
        bones
            .chain(slots)
            .chain(constraints)
            .chain(skins)
            .chain(animations)
            .chain(attachments)
            .chain(regions)
    }

    /// By animation: the values that applying it once writes.
    fn animation_steps(&self) -> Vec<u64> {
        // A timeline of a mesh also plays on each mesh that is linked to it.
        let mut players = vec![1; self.attachments.len()];
        for attachment in &self.attachments {
            if let AttachmentKind::Mesh(Mesh {
                link: Some(link), ..
            }) = attachment.kind
            {
                players[link.source] += 1;
            }
        }
        let steps = |timeline: &Timeline| match *timeline {
            Timeline::Deform { attachment, .. } => {
                players[attachment] * weights(&self.attachments[attachment])
            }
            Timeline::Sequence { attachment, .. } => players[attachment],
            Timeline::DrawOrder { .. } => self.slots.len() as u64,
            Timeline::Physics {
                constraint: None, ..
            }
            | Timeline::PhysicsReset {
                constraint: None, ..
            } => self.constraints.len() as u64,
            _ => 1,
        };
        self.animations
            .iter()
            .map(|animation| animation.timelines.iter().map(steps).sum())
            .collect()
    }

    /// Each bone is updated once, and again after each constraint that moves it or a bone above it.
    fn solver_steps(&self, animation_steps: &[u64]) -> u64 {
        let mut subtrees = vec![1; self.bones.len()];
        for (index, bone) in self.bones.iter().enumerate().rev() {
            if let Some(parent) = bone.parent {
                subtrees[parent] += subtrees[index];
            }
        }
        let mut path_weights = vec![0; self.slots.len()];
        for attachment in self
            .attachments
            .iter()
            .filter(|one| matches!(one.kind, AttachmentKind::Path(_)))
        {
            path_weights[attachment.slot] += weights(attachment);
        }
        let mut steps = self.bones.len() as u64;
        for constraint in &self.constraints {
            steps += constraint
                .kind
                .bones()
                .iter()
                .map(|&bone| subtrees[bone])
                .sum::<u64>();
            steps += match &constraint.kind {
                ConstraintKind::Ik(_) | ConstraintKind::Transform(_) => 1,
                ConstraintKind::Path(path) => path_weights[path.slot],
                ConstraintKind::Physics(physics) => (physics.fps * SECONDS_A_POSE).ceil() as u64,
                ConstraintKind::Slider(slider) => {
                    animation_steps[slider.animation]
                        + keyed_subtrees(&self.animations[slider.animation], &subtrees)
                }
            };
        }
        steps
    }

    /// With each slot showing its largest attachment.
    fn most_weights_shown(&self) -> u64 {
        let mut largest = vec![0; self.slots.len()];
        for attachment in &self.attachments {
            largest[attachment.slot] = weights(attachment).max(largest[attachment.slot]);
        }
        largest.iter().sum()
    }
}

/// The bones that must be updated again after a slider applies this animation.
fn keyed_subtrees(animation: &Animation, subtrees: &[u64]) -> u64 {
    let mut below = vec![0; subtrees.len()];
    for timeline in &animation.timelines {
        if let Timeline::Bone { bone, .. } | Timeline::Inherit { bone, .. } = *timeline {
            below[bone] = subtrees[bone];
        }
    }
    below.iter().sum()
}

fn frame_count(attachment: &Attachment) -> u64 {
    attachment.image().map_or(1, Image::frame_count) as u64
}

/// One for each bone of each vertex. A region has four corners.
fn weights(attachment: &Attachment) -> u64 {
    attachment.vertices().map_or(4, |vertices| {
        vertices.count().max(vertices.deform_len() / 2)
    }) as u64
}

fn geometry(attachment: &Attachment) -> u64 {
    let triangles = if let AttachmentKind::Mesh(mesh) = &attachment.kind {
        mesh.geometry.triangles.len()
    } else {
        0
    };
    triangles as u64 + weights(attachment)
}
