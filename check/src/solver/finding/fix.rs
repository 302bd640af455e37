//! An edit as the report gives it: by names, and in the rig's own units.

use glam::DVec3;
use rigfarm_shot::{Choice, Edit, Movement, Scene, Space};

use crate::report::{Fix, Reorder, Shown};

pub(super) fn choice(scene: &Scene, part: usize, mesh: usize) -> Option<&Choice> {
    scene.parts[part]
        .choices
        .iter()
        .find(|choice| choice.mesh == mesh)
}

pub(super) fn fix(scene: &Scene, edit: Edit) -> Fix {
    let name = |part: usize| scene.parts[part].name.clone();
    match edit {
        Edit::Bone { by, .. } | Edit::Placement { by, .. } => movement(&by, scene.space),
        Edit::Tint { factors, .. } => Fix {
            tint: Some(factors),
            ..Fix::default()
        },
        Edit::Show { part, mesh } => {
            let choice = mesh.and_then(|mesh| choice(scene, part, mesh));
            let shown = Shown {
                attachment: choice.map(|choice| choice.placeholder.clone()),
                sequence_index: choice.and_then(|choice| choice.frame),
            };
            Fix {
                show: Some(shown),
                ..Fix::default()
            }
        }
        Edit::Order {
            part,
            other,
            in_front,
        } => Fix {
            order: Some(Reorder {
                slot: name(part),
                beside: name(other),
                in_front,
            }),
            ..Fix::default()
        },
    }
}

/// What trimming leaves of an amount, at most.
const NOTHING: f64 = 1e-9;

fn movement(by: &Movement, space: Space) -> Fix {
    let is_some =
        |values: &[f64], none: f64| values.iter().any(|value| (value - none).abs() > NOTHING);
    let turn = DVec3::from(by.turn);
    let is_solid = space == Space::Solid;
    let is_even = (by.scale[0] - by.scale[1]).abs() < NOTHING;
    let [x, y, z] = by.shift;
    Fix {
        rotation_deg: is_some(&by.turn, 0.0).then(|| if is_solid { turn.length() } else { turn.z }),
        axis: (is_solid && is_some(&by.turn, 0.0)).then(|| turn.normalize().to_array()),
        shift: is_some(&by.shift, 0.0).then_some([x, y]),
        shift_z: (is_solid && is_some(&by.shift, 0.0)).then_some(z),
        scale: (is_even && is_some(&by.scale, 1.0)).then_some(by.scale[0]),
        stretch: (!is_even).then_some(by.scale),
        shear: is_some(&by.shear, 0.0).then_some(by.shear),
        ..Fix::default()
    }
}
