//! Moving bones from code, after the animations and before the constraints.

use bevy::math::{Affine3A, DVec2};
use bevy::prelude::*;
use rigfarm_runtime::{Physics, RuntimeError};
use rigfarm_spine::{BoneId, Local};

use crate::Posed;

/// One change to a bone, over what the animations give it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Steer {
    /// Puts it at a point of the game's world. Use it on an IK target.
    MoveTo(Vec2),
    /// Turns it towards a point of the game's world.
    PointAt(Vec2),
    /// Moves it by this much, in its parent's space.
    Shift(Vec2),
    /// Turns it anticlockwise by these degrees.
    Turn(f32),
    /// Multiplies its scale.
    Scale(Vec2),
}

/// The changes that are made to a rig's bones on every frame, in the order in which they were first set.
#[derive(Component, Clone, Debug, Default)]
pub struct Steering {
    steers: Vec<(String, Steer)>,
    /// Names that the rig lacks, and that have been reported.
    unknown: Vec<String>,
}

impl Steering {
    /// Steers a bone until it is released. This replaces the bone's earlier steer of the same kind.
    pub fn set(&mut self, bone: &str, steer: Steer) -> &mut Self {
        let kind = std::mem::discriminant(&steer);
        let mut steers = self.steers.iter_mut();
        match steers.find(|(name, earlier)| name == bone && std::mem::discriminant(earlier) == kind)
        {
            Some((_, earlier)) => *earlier = steer,
            None => self.steers.push((bone.to_owned(), steer)),
        }
        self
    }

    /// Leaves a bone to the animations again.
    pub fn release(&mut self, bone: &str) -> &mut Self {
        self.steers.retain(|(name, _)| name != bone);
        self
    }

    /// Edits the skeleton, and gives each bone's pose from before, latest last. A bone that the rig lacks is reported once.
    pub(crate) fn apply(
        &mut self,
        posed: &mut Posed,
        local_from_world: &Affine3A,
        mut report: impl FnMut(RuntimeError),
    ) -> Vec<(BoneId, Local)> {
        let mut before = Vec::new();
        for (name, steer) in &self.steers {
            match posed.rig().bone(name) {
                Ok(bone) => {
                    before.push((bone, *posed.skeleton.local(bone)));
                    steer.apply(posed, bone, local_from_world);
                }
                Err(_) if self.unknown.contains(name) => {}
                Err(error) => {
                    self.unknown.push(name.clone());
                    report(error);
                }
            }
        }
        before
    }
}

impl Steer {
    fn apply(self, posed: &mut Posed, bone: BoneId, local_from_world: &Affine3A) {
        let mut local = *posed.skeleton.local(bone);
        match self {
            Self::MoveTo(point) => {
                if let Some(point) = in_parent(posed, bone, point, local_from_world) {
                    local.x = point.x;
                    local.y = point.y;
                }
            }
            Self::PointAt(point) => {
                if let Some(point) = in_parent(posed, bone, point, local_from_world) {
                    let ahead = (point - DVec2::new(local.x, local.y)) * local.scale_x.signum();
                    local.rotation = ahead.to_angle().to_degrees() - local.shear_x;
                }
            }
            Self::Shift(by) => {
                local.x += f64::from(by.x);
                local.y += f64::from(by.y);
            }
            Self::Turn(degrees) => local.rotation += f64::from(degrees),
            Self::Scale(by) => {
                local.scale_x *= f64::from(by.x);
                local.scale_y *= f64::from(by.y);
            }
        }
        *posed.skeleton.local_mut(bone) = local;
    }
}

/// A point of the game's world in the space of a bone's parent, as this frame's animations and earlier steers leave it.
fn in_parent(
    posed: &mut Posed,
    bone: BoneId,
    point: Vec2,
    local_from_world: &Affine3A,
) -> Option<DVec2> {
    let point = local_from_world.transform_point3(point.extend(0.0));
    let point = point.truncate().as_dvec2() + posed.travel;
    posed.skeleton.update(0.0, Physics::Pose);
    let point = posed.skeleton.position_for(bone, point.into())?;
    Some(point.into())
}
