//! Physics constraints: up to four damped springs on one bone.

use glam::{DAffine2, DVec2};
use rigfarm_spine::{self as spine, ConstraintId, ScaleYMode};

use super::Solver;
use crate::math::{TURN, angle, reduce, unit};
use crate::state::Settings;

/// Seconds that one update simulates at most, which bounds its work. Springs are long at rest by then.
const MAX_CATCH_UP: f64 = 600.0;

/// What a world update does with physics constraints.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Physics {
    /// Leaves them out.
    Off,
    /// Puts the springs to rest first: for the first frame, and after a jump in time.
    Reset,
    /// Simulates the time that has passed.
    Update,
    /// Applies the springs as they stand.
    Pose,
}

#[derive(Clone, Copy, Debug, Default)]
struct Spring {
    offset: f64,
    velocity: f64,
    /// The change of `offset` over the latest batch of steps.
    lag: f64,
}

impl Spring {
    /// The offset a fraction of the way back through the latest steps.
    fn at(&self, back: f64) -> f64 {
        self.offset - self.lag * back
    }

    fn step(&mut self, force: f64, model: &Model) {
        self.velocity += (force - self.offset * model.strength) * model.step_per_mass;
        self.offset += self.velocity * model.step;
        self.velocity *= model.damping;
    }
}

/// What one constraint keeps between frames.
#[derive(Clone, Copy, Debug, Default)]
pub struct Springs {
    position: [Spring; 2],
    /// In radians.
    angle: Spring,
    scale: Spring,
    /// Seconds not yet simulated.
    remaining: f64,
    /// The clock at the last update.
    clock: f64,
    /// The bone's origin at the last update, before and after this constraint moved it, and the way to its tip.
    unmoved: DVec2,
    moved: DVec2,
    tip: DVec2,
    is_new: bool,
}

/// One update's constants.
struct Model<'a> {
    data: &'a spine::Physics,
    length: f64,
    reference_scale: f64,
    skeleton_scale: DVec2,
    /// Seconds a step.
    step: f64,
    step_per_mass: f64,
    inertia: f64,
    strength: f64,
    /// What is left of a velocity after one step.
    damping: f64,
    /// Wind and gravity.
    force: DVec2,
    mix: f64,
    lags: bool,
}

impl Model<'_> {
    fn turns(&self) -> bool {
        self.data.rotate > 0.0 || self.data.shear_x > 0.0
    }

    fn scales(&self) -> bool {
        self.data.scale_x > 0.0
    }

    /// How far the present lies behind the latest step, as a fraction of a step.
    fn back(&self, springs: &Springs) -> f64 {
        if self.lags {
            (1.0 - springs.remaining / self.step).max(0.0)
        } else {
            0.0
        }
    }
}

impl Springs {
    pub fn at_rest(clock: f64) -> Self {
        Self {
            clock,
            is_new: true,
            ..Self::default()
        }
    }

    fn update(&mut self, model: &Model, clock: f64, bone: &mut DAffine2) {
        let elapsed = (clock - std::mem::replace(&mut self.clock, clock)).max(0.0);
        let back_before = model.back(self);
        self.remaining = (self.remaining + elapsed).min(MAX_CATCH_UP);
        if std::mem::take(&mut self.is_new) {
            self.unmoved = bone.translation;
            self.moved = bone.translation;
            return;
        }
        // Subtraction, not division: when a frame is a whole number of steps, rounding decides the count.
        let mut steps = 0;
        while self.remaining >= model.step {
            self.remaining -= model.step;
            steps += 1;
        }
        let bound = model.skeleton_scale.abs() * (model.data.limit * elapsed);
        let limited = |motion: DVec2| motion.min(bound).max(-bound);
        let push = limited((self.unmoved - bone.translation) * model.inertia);
        let force = model.force
            * model.skeleton_scale
            * DVec2::new(model.reference_scale, -model.reference_scale);
        for (axis, spring) in self.position.iter_mut().enumerate() {
            if [model.data.x, model.data.y][axis] > 0.0 {
                spring.offset += push[axis];
                let before = spring.offset;
                (0..steps).for_each(|_| spring.step(force[axis], model));
                spring.lag = if steps > 0 {
                    spring.offset - before
                } else {
                    spring.lag
                };
            }
        }
        self.unmoved = bone.translation;
        self.translate(model, bone);
        if model.turns() || model.scales() {
            self.swing(
                model,
                bone,
                limited(self.moved - bone.translation),
                back_before,
                steps,
            );
        }
        self.moved = bone.translation;
    }

    /// Updates the angle and scale springs, after the bone's origin has left its tip behind by `drag`.
    fn swing(&mut self, model: &Model, bone: &DAffine2, drag: DVec2, back: f64, steps: usize) {
        let heading = angle(bone.matrix2.x_axis);
        let gain = (model.data.rotate + model.data.shear_x) * model.mix;
        let mut length = model.length * bone.matrix2.x_axis.length();
        if model.turns() {
            self.angle.offset += model.inertia
                * reduce(
                    angle(drag + self.tip) - heading - self.angle.at(back) * gain,
                    TURN,
                );
        } else {
            length -= self.scale.lag * back;
        }
        let force = model.force;
        // Only stretching, wind and gravity read it.
        let mut direction = match model.scales() || force != DVec2::ZERO {
            true => unit(heading + self.angle.at(back) * gain),
            false => DVec2::X,
        };
        if model.scales() && length > 0.0 {
            self.scale.offset += model.inertia * drag.dot(direction) / length;
        }
        let before = [self.angle.offset, self.scale.offset];
        for step in 1..=steps {
            if model.scales() {
                self.scale
                    .step(force.x * direction.x - force.y * direction.y, model);
            }
            if model.turns() {
                let torque = -(force.x * direction.y + force.y * direction.x) * model.length
                    / model.reference_scale;
                self.angle.step(torque, model);
                if step < steps && force != DVec2::ZERO {
                    direction = unit(heading + self.angle.offset * gain);
                }
            }
            self.angle.lag = self.angle.offset - before[0];
            self.scale.lag = self.scale.offset - before[1];
        }
    }

    fn translate(&self, model: &Model, bone: &mut DAffine2) {
        let offset = DVec2::from(self.position.map(|spring| spring.at(model.back(self))));
        bone.translation += offset * model.mix * DVec2::new(model.data.x, model.data.y);
    }

    fn bend(&self, model: &Model, bone: &mut DAffine2) {
        let axes = &mut bone.matrix2;
        let back = model.back(self);
        if model.turns() {
            let by = self.angle.at(back) * model.mix;
            let rotate = model.data.rotate.max(0.0);
            let shear = model.data.shear_x.max(0.0);
            let turned = unit(by * rotate);
            let sheared = if shear == 0.0 {
                turned
            } else {
                unit(by * (rotate + shear))
            };
            axes.x_axis = sheared.rotate(axes.x_axis);
            axes.y_axis = turned.rotate(axes.y_axis);
        }
        if model.scales() {
            let factor = 1.0 + self.scale.at(back) * model.mix * model.data.scale_x;
            axes.x_axis *= factor;
            axes.y_axis *= match model.data.scale_y {
                ScaleYMode::None => 1.0,
                ScaleYMode::Uniform => factor,
                ScaleYMode::Volume if factor.abs() < 0.7 => 4.0 - 3.67347 * factor.abs(),
                ScaleYMode::Volume => 1.0 / factor.abs(),
            };
        }
    }
}

impl Solver<'_> {
    pub(super) fn physics(
        &mut self,
        id: ConstraintId,
        data: &spine::Physics,
        settings: &Settings,
        mode: Physics,
    ) {
        let [inertia, strength, damping, mass, wind, gravity, mix] = settings.values;
        if mix == 0.0 || mode == Physics::Off {
            return;
        }
        let step = 1.0 / data.fps;
        let model = Model {
            data,
            length: self.data.bones[data.bone].length,
            reference_scale: self.data.header.reference_scale,
            skeleton_scale: self.world.scale,
            step,
            step_per_mass: step / mass,
            inertia,
            strength,
            damping: libm::pow(damping, 60.0 * step),
            force: DVec2::new(wind, gravity),
            mix,
            lags: self.rules.physics_lags,
        };
        self.begin_world_edit(data.bone);
        let clock = self.world.clock;
        let springs = &mut self.world.springs[id];
        let bone = &mut self.world.bones[data.bone];
        if mode == Physics::Reset {
            *springs = Springs::at_rest(clock);
        }
        if mode == Physics::Pose {
            springs.translate(&model, bone);
            springs.bend(&model, bone);
        } else {
            springs.update(&model, clock, bone);
            springs.bend(&model, bone);
            springs.tip = bone.matrix2.x_axis * model.length;
        }
        self.end_world_edit(data.bone);
    }
}
