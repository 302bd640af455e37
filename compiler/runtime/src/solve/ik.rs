//! Inverse kinematics for one bone and for two.

use glam::{DMat2, DVec2};
use rigfarm_spine::{BoneId, Ik, IkFlags, Inherit, Local, ScaleYMode};

use super::Solver;
use crate::math::{DEGREES, PI, angle, sign, unit, wrap, wrap_upwards};
use crate::rules::LocalSync;
use crate::state::Settings;

/// What an IK constraint asks for on this frame.
#[derive(Clone, Copy)]
struct Goal {
    /// In world space.
    target: DVec2,
    mix: f64,
    softness: f64,
    flags: IkFlags,
    scale_y: ScaleYMode,
}

impl Goal {
    /// Stretches a bone towards `ratio` times its length.
    fn stretch(&self, local: &mut Local, ratio: f64) {
        let factor = (ratio - 1.0) * self.mix + 1.0;
        local.scale_x *= factor;
        match self.scale_y {
            ScaleYMode::None => {}
            ScaleYMode::Uniform => local.scale_y *= factor,
            ScaleYMode::Volume => {
                local.scale_y /= if factor < 0.7 {
                    0.25 + 0.642857 * factor
                } else {
                    factor
                }
            }
        }
    }
}

/// The half turn that points a mirrored bone the right way.
fn flip(scale_x: f64) -> f64 {
    if scale_x < 0.0 { 180.0 } else { 0.0 }
}

impl Solver<'_> {
    pub(super) fn ik(&mut self, ik: &Ik, settings: &Settings) {
        let [mix, softness, ..] = settings.values;
        let target = self.world.bones[ik.target].translation;
        let goal = Goal {
            target,
            mix,
            softness,
            flags: settings.flags,
            scale_y: ik.scale_y,
        };
        match ik.bones[..] {
            // 3.8 has scheduled neither bone's last update, so it solves even at mix 0.
            _ if mix == 0.0 && self.rules.local_sync != LocalSync::Forgetful => {}
            [bone] => self.aim(bone, goal),
            [parent, child] if self.rules.ik_pair_scales_y => self.reach(parent, child, goal),
            [parent, child] => self.reach(
                parent,
                child,
                Goal {
                    scale_y: ScaleYMode::None,
                    ..goal
                },
            ),
            _ => {}
        }
    }

    /// Turns a bone by `mix` of the short way to `degrees`.
    fn turn_towards(&self, local: &mut Local, degrees: f64, mix: f64) {
        let change = degrees - local.rotation;
        local.rotation += mix
            * if self.rules.ik_wraps_upwards {
                wrap_upwards(change)
            } else {
                wrap(change, 180.0)
            };
    }

    /// `None` for a matrix too flat to invert.
    fn guarded_inverse(&self, matrix: DMat2) -> Option<DMat2> {
        (!self.rules.ik_guards || matrix.determinant().abs() > self.rules.ik_epsilon)
            .then(|| matrix.inverse())
    }

    fn aim(&mut self, bone: BoneId, goal: Goal) {
        self.begin_local_edit(bone);
        let mut local = self.world.pose.bones[bone];
        let parent = self.parent_transform(bone);
        let scale = self.world.scale;
        let mut frame = parent.matrix2;
        let mut turned = 0.0;
        if local.inherit == Inherit::NoRotationOrReflection {
            let x_axis = frame.x_axis / scale;
            let floor = if self.rules.ik_guards {
                self.rules.ik_epsilon
            } else {
                0.0
            };
            frame.y_axis = x_axis.perp()
                * scale
                * (frame.determinant().abs() / frame.x_axis.length_squared().max(floor));
            turned = angle(x_axis) * DEGREES;
        }
        let in_world = goal.target - self.world.bones[bone].translation;
        let aim = match (local.inherit, self.guarded_inverse(frame)) {
            (Inherit::OnlyTranslation, _) if self.rules.ik_guards => in_world * scale.map(sign),
            (Inherit::OnlyTranslation, _) => in_world,
            (_, Some(inverse)) => {
                inverse * (goal.target - parent.translation) - DVec2::new(local.x, local.y)
            }
            (_, None) => DVec2::ZERO,
        };
        let degrees = angle(aim) * DEGREES + turned - local.shear_x + flip(local.scale_x);
        self.turn_towards(&mut local, degrees, goal.mix);
        let is_unscaled = matches!(
            local.inherit,
            Inherit::NoScale | Inherit::NoScaleOrReflection
        );
        let length = self.data.bones[bone].length * local.scale_x;
        let distance = if is_unscaled { in_world } else { aim }.length();
        if length > self.rules.ik_epsilon
            && ((goal.flags.compress && distance < length)
                || (goal.flags.stretch && distance > length))
        {
            goal.stretch(&mut local, distance / length);
        }
        self.world.pose.bones[bone] = local;
        self.end_local_edit(bone);
    }

    fn reach(&mut self, parent: BoneId, child: BoneId, goal: Goal) {
        let inherits = |bone: BoneId| self.world.pose.bones[bone].inherit == Inherit::Normal;
        if self.rules.ik_needs_normal_inherit && !(inherits(parent) && inherits(child)) {
            return;
        }
        self.begin_local_edit(parent);
        self.begin_local_edit(child);
        let mut upper = self.world.pose.bones[parent];
        let mut lower = self.world.pose.bones[child];
        let scale = DVec2::new(upper.scale_x, upper.scale_y).abs();
        let is_uniform = (scale.x - scale.y).abs() <= self.rules.ik_epsilon;
        if !is_uniform || (goal.flags.stretch && self.rules.ik_stretch_straightens) {
            lower.y = 0.0;
        }
        // The work is done in the grandparent's space, from the parent's origin.
        let grandparent = self.parent_transform(parent);
        let inverse = self
            .guarded_inverse(grandparent.matrix2)
            .unwrap_or(DMat2::ZERO);
        let near = |point: DVec2| {
            inverse * (point - grandparent.translation) - DVec2::new(upper.x, upper.y)
        };
        let joint = DVec2::new(lower.x, lower.y);
        let limb = Limb {
            upper: near(self.world.bones[parent].transform_point2(joint)).length(),
            lower: scale * (lower.scale_x.abs() * self.data.bones[child].length),
            bend: if goal.flags.bend_positive { 1.0 } else { -1.0 },
        };
        if limb.upper < self.rules.ik_epsilon {
            let flags = IkFlags {
                compress: false,
                ..goal.flags
            };
            self.aim(
                parent,
                Goal {
                    flags,
                    scale_y: ScaleYMode::None,
                    ..goal
                },
            );
            self.world.pose.bones[child] = Local {
                rotation: 0.0,
                ..lower
            };
            return self.end_local_edit(child);
        }
        let target = limb.soften(
            near(goal.target),
            goal.softness * scale.x * (lower.scale_x.abs() + 1.0) / 2.0,
        );
        let handedness = if (upper.scale_x < 0.0) != (upper.scale_y < 0.0) {
            -1.0
        } else {
            1.0
        };
        let flips = [upper.scale_x, lower.scale_x].map(flip);
        let offset = handedness * angle(joint);
        let [shoulder, elbow] = if is_uniform {
            limb.on_circle(target)
        } else {
            limb.on_ellipse(target, scale)
        };
        if is_uniform && goal.flags.stretch && limb.cosine(target) > 1.0 {
            goal.stretch(&mut upper, target.length() / (limb.upper + limb.lower.x));
        }
        self.turn_towards(
            &mut upper,
            (shoulder - offset) * DEGREES + flips[0],
            goal.mix,
        );
        let degrees = handedness * ((elbow + offset) * DEGREES - lower.shear_x) + flips[1];
        self.turn_towards(&mut lower, degrees, goal.mix);
        if self.rules.ik_clears_shear {
            upper.shear_x = 0.0;
            upper.shear_y = 0.0;
        }
        for (bone, local) in [(parent, upper), (child, lower)] {
            self.world.pose.bones[bone] = local;
            self.end_local_edit(bone);
        }
    }
}

/// Two bones from the origin. Its solutions are the parent's angle and then the child's, in radians.
struct Limb {
    /// From the parent's origin to the child's.
    upper: f64,
    /// The child's length along and across the parent, whose scale may make them differ.
    lower: DVec2,
    /// 1 or −1.
    bend: f64,
}

impl Limb {
    /// Pulls the target in as it nears full reach.
    fn soften(&self, target: DVec2, softness: f64) -> DVec2 {
        let distance = target.length();
        let excess = distance - self.upper - self.lower.x + softness;
        if softness == 0.0 || excess <= 0.0 {
            return target;
        }
        let left = (excess / (2.0 * softness)).min(1.0) - 1.0;
        target - target * ((excess - softness * (1.0 - left * left)) / distance)
    }

    fn cosine(&self, target: DVec2) -> f64 {
        (target.length_squared() - self.upper * self.upper - self.lower.x * self.lower.x)
            / (2.0 * self.upper * self.lower.x)
    }

    fn on_circle(&self, target: DVec2) -> [f64; 2] {
        let cosine = self.cosine(target).clamp(-1.0, 1.0);
        let elbow = self.bend * libm::acos(cosine);
        let tip = DVec2::new(
            self.upper + self.lower.x * cosine,
            self.lower.x * libm::sin(elbow),
        );
        [
            angle(DVec2::new(tip.dot(target), tip.perp_dot(target))),
            elbow,
        ]
    }

    fn on_ellipse(&self, target: DVec2, scale: DVec2) -> [f64; 2] {
        let [aa, bb] = (self.lower * self.lower).to_array();
        let length = self.upper;
        let squared = target.length_squared();
        // The tip's distance along the parent is the smaller root of a quadratic.
        let c2 = bb - aa;
        let c1 = -2.0 * bb * length;
        let c0 = bb * length * length + aa * squared - aa * bb;
        let q = -(c1 + (c1 * c1 - 4.0 * c2 * c0).sqrt().copysign(c1)) / 2.0;
        let along = if (q / c2).abs() < (c0 / q).abs() {
            q / c2
        } else {
            c0 / q
        };
        if along * along <= squared {
            let across = self.bend * (squared - along * along).sqrt();
            return [
                angle(target) - libm::atan2(across, along),
                libm::atan2(across / scale.y, (along - length) / scale.x),
            ];
        }
        // Out of reach: take the ellipse's nearest or farthest point.
        let mut near = (PI, DVec2::new(length - self.lower.x, 0.0));
        let mut far = (0.0, DVec2::new(length + self.lower.x, 0.0));
        let extreme = libm::acos(self.lower.x * length / (bb - aa));
        let tip = unit(extreme) * self.lower + DVec2::new(length, 0.0);
        if tip.length_squared() < near.1.length_squared() {
            near = (extreme, tip);
        }
        if tip.length_squared() > far.1.length_squared() {
            far = (extreme, tip);
        }
        let (elbow, tip) = if squared <= (near.1.length_squared() + far.1.length_squared()) / 2.0 {
            near
        } else {
            far
        };
        [
            angle(target) - libm::atan2(self.bend * tip.y, tip.x),
            self.bend * elbow,
        ]
    }
}
