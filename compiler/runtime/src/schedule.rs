//! The order in which bones and constraints are updated. A bone may come several times.

use rigfarm_spine::{
    AttachmentKind, BoneId, ConstraintId, ConstraintKind, Ik, PathConstraint, SkinId, Transform,
    Vertices,
};

use crate::Rig;
use crate::rules::LocalSync;

/// One entry of the schedule. It is small, because a long chain under many constraints makes millions.
#[derive(Clone, Copy, Debug)]
pub enum Step {
    Bone(u16),
    Constraint(u16),
}

const _: () = assert!(
    rigfarm_spine::limits::MAX_BONES <= 1 << 16
        && rigfarm_spine::limits::MAX_CONSTRAINTS <= 1 << 16
);

pub fn schedule(
    rig: &Rig,
    skins: &[SkinId],
    active: &[bool],
    active_constraints: &[bool],
) -> Vec<Step> {
    let data = &*rig.data;
    let mut builder = Builder {
        rig,
        skins,
        active,
        current: vec![false; active.len()],
        steps: Vec::new(),
    };
    for id in (0..data.constraints.len())
        .map(ConstraintId)
        .filter(|&id| active_constraints[id])
    {
        match &data.constraints[id].kind {
            ConstraintKind::Ik(ik) => builder.ik(id, ik),
            ConstraintKind::Transform(transform) => builder.transform(id, transform),
            ConstraintKind::Path(path) => builder.path(id, path),
            ConstraintKind::Physics(physics) => {
                builder.need(physics.bone);
                builder.run(id, &[physics.bone], true);
            }
            ConstraintKind::Slider(slider) => {
                slider
                    .driver
                    .filter(|driver| !driver.local)
                    .inspect(|driver| builder.need(driver.bone));
                builder.run(id, &rig.keyed_bones(slider.animation), false);
            }
        }
    }
    (0..data.bones.len()).for_each(|bone| builder.need(BoneId(bone)));
    builder.steps
}

struct Builder<'a> {
    rig: &'a Rig,
    skins: &'a [SkinId],
    active: &'a [bool],
    /// The bones whose world transform the steps so far leave up to date.
    current: Vec<bool>,
    steps: Vec<Step>,
}

impl Builder<'_> {
    /// Schedules a bone after its ancestors, unless it is current.
    fn need(&mut self, bone: BoneId) {
        let first = self.steps.len();
        let mut next = Some(bone);
        while let Some(bone) = next.filter(|&bone| self.active[bone] && !self.current[bone]) {
            self.current[bone] = true;
            self.steps.push(Step::Bone(bone.0 as u16));
            next = self.rig.data.bones[bone].parent;
        }
        self.steps[first..].reverse();
    }

    /// Schedules a constraint. The descendants of its bones are then out of date.
    fn run(&mut self, constraint: ConstraintId, bones: &[BoneId], leaves_current: bool) {
        self.steps.push(Step::Constraint(constraint.0 as u16));
        let mut pending = bones.to_vec();
        while let Some(bone) = pending.pop() {
            for &child in &self.rig.children[bone] {
                if self.active[child] && std::mem::take(&mut self.current[child]) {
                    pending.push(child);
                }
            }
        }
        bones
            .iter()
            .for_each(|&bone| self.current[bone] = leaves_current);
    }

    fn ik(&mut self, id: ConstraintId, ik: &Ik) {
        let local_sync = self.rig.rules.local_sync;
        self.need(ik.target);
        self.need(ik.bones[0]);
        if local_sync == LocalSync::Eager {
            ik.bones[1..].iter().for_each(|&child| self.need(child));
        }
        if local_sync == LocalSync::Lazy {
            self.run(id, &ik.bones[..1], false)
        } else {
            self.run(id, &ik.bones, true)
        }
    }

    fn transform(&mut self, id: ConstraintId, transform: &Transform) {
        let local_sync = self.rig.rules.local_sync;
        if !(local_sync == LocalSync::Lazy && transform.local_source) {
            self.need(transform.source);
        }
        for &bone in &transform.bones {
            if transform.local_target && local_sync != LocalSync::Lazy {
                self.rig.data.bones[bone]
                    .parent
                    .inspect(|&parent| self.need(parent));
            }
            if !transform.local_target || local_sync == LocalSync::Eager {
                self.need(bone);
            }
        }
        self.run(
            id,
            &transform.bones,
            !(local_sync == LocalSync::Lazy && transform.local_target),
        );
    }

    fn path(&mut self, id: ConstraintId, path: &PathConstraint) {
        let data = &*self.rig.data;
        let others = if self.rig.rules.local_sync == LocalSync::Lazy {
            0
        } else {
            data.skins.len()
        };
        for skin in self
            .skins
            .iter()
            .copied()
            .chain(data.default_skin())
            .chain((0..others).map(SkinId))
        {
            for attachment in data.skins[skin]
                .attachments
                .iter()
                .map(|&id| &data.attachments[id])
            {
                match &attachment.kind {
                    AttachmentKind::Path(shape) if attachment.slot == path.slot => {
                        match &shape.vertices {
                            Vertices::Rigid(_) => self.need(data.slots[path.slot].bone),
                            Vertices::Weighted { influences, .. } => {
                                influences.iter().for_each(|one| self.need(one.bone))
                            }
                        }
                    }
                    _ => {}
                }
            }
        }
        path.bones.iter().for_each(|&bone| self.need(bone));
        self.run(id, &path.bones, true);
    }
}
