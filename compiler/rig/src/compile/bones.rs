//! The bone tree, and where each bone is at setup before any constraint.

use glam::{DAffine2, DMat2, DVec2};
use indexmap::IndexMap;
use serde_json::Value;

use super::color;
use crate::emit::{Object, round6};
use crate::read::{Name, Problems};
use crate::spec::{Bone, BoneSource, Inherit, Manifest, RigSpec, RotationSource};

pub(super) struct Placed<'a> {
    pub spec: &'a Bone,
    pub parent: Option<usize>,
    /// In the parent's space.
    pub position: DVec2,
    pub world: DAffine2,
}

/// In file order.
pub(super) struct Bones<'a>(pub IndexMap<&'a str, Placed<'a>>);

impl<'a> Bones<'a> {
    pub fn find(&self, name: &Name, problems: &Problems) -> Option<usize> {
        let index = self.0.get_index_of(name.as_str());
        if index.is_none() {
            problems.unknown(name, "bone", self.0.keys().copied());
        }
        index
    }

    pub fn descends(&self, bone: usize, ancestor: usize) -> bool {
        std::iter::successors(self[bone].parent, |&bone| self[bone].parent)
            .any(|bone| bone == ancestor)
    }
}

impl<'a> std::ops::Index<usize> for Bones<'a> {
    type Output = Placed<'a>;

    fn index(&self, index: usize) -> &Placed<'a> {
        &self.0[index]
    }
}

pub(super) fn compile<'a>(
    rig: &'a RigSpec,
    manifest: Option<&Manifest>,
    problems: &Problems,
) -> (Bones<'a>, Vec<Value>) {
    problems.require(
        !rig.bones.is_empty(),
        rig.at.key("bones"),
        "no bones",
        "a list that starts with the root",
    );
    let mut bones = Bones(IndexMap::new());
    let mut json = Vec::new();
    for bone in &rig.bones {
        let parent = parent_of(bone, &bones, rig, problems);
        let parent_world = parent.map_or(DAffine2::IDENTITY, |parent| bones[parent].world);
        let (measured, turned) = match (&bone.from, manifest) {
            (Some(from), Some(manifest)) => measure(bone, from, manifest, &parent_world, problems),
            (Some(from), None) => {
                problems.missing(
                    from.at,
                    "\"from\" takes its numbers from a cut manifest; pass one with --manifest",
                );
                (None, None)
            }
            (None, _) => (None, None),
        };
        let position = measured.unwrap_or(DVec2::new(bone.x.unwrap_or(0.0), bone.y.unwrap_or(0.0)));
        let rotation = turned.or(bone.rotation).unwrap_or(0.0);
        let inherit = if parent.is_some() {
            bone.inherit
        } else {
            Inherit::Normal
        };
        let world = DAffine2 {
            matrix2: world_axes(bone, rotation, inherit, parent_world.matrix2),
            translation: parent_world.transform_point2(position),
        };
        if bones.0.contains_key(bone.name.as_str()) {
            problems.repeated(&bone.name, "the bone");
        } else {
            bones.0.insert(
                &bone.name,
                Placed {
                    spec: bone,
                    parent,
                    position,
                    world,
                },
            );
        }
        let object = Object::new()
            .put("name", bone.name.as_str())
            .text("parent", bone.parent.as_ref())
            .number("length", bone.length, 0.0)
            .number("rotation", rotation, 0.0)
            .number("x", position[0], 0.0)
            .number("y", position[1], 0.0)
            .number("scaleX", bone.scale_x, 1.0)
            .number("scaleY", bone.scale_y, 1.0)
            .number("shearX", bone.shear_x, 0.0)
            .number("shearY", bone.shear_y, 0.0)
            .word("inherit", bone.inherit)
            .flag("skin", bone.skin, false)
            .maybe("color", color(bone.color.as_ref(), true, problems))
            .text("icon", bone.icon.as_ref());
        json.push(object.into());
    }
    (bones, json)
}

fn parent_of(bone: &Bone, earlier: &Bones, rig: &RigSpec, problems: &Problems) -> Option<usize> {
    let Some(parent) = &bone.parent else {
        if !earlier.0.is_empty() {
            problems.missing(
                bone.at,
                format!(
                    "the bone {} needs a \"parent\": only the first is a root",
                    bone.name
                ),
            );
        }
        return None;
    };
    if !earlier.0.contains_key(parent.as_str())
        && rig.bones.iter().any(|other| other.name == *parent)
    {
        problems.value(
            parent.at,
            format!(
                "the parent {parent} must be declared before its child {}",
                bone.name
            ),
        );
        return None;
    }
    earlier.find(parent, problems)
}

fn world_axes(bone: &Bone, rotation: f64, inherit: Inherit, parent: DMat2) -> DMat2 {
    let direction = |degrees: f64| DVec2::from_angle(degrees.to_radians());
    let local = |rotation: f64| {
        DMat2::from_cols(
            direction(rotation + bone.shear_x) * bone.scale_x,
            direction(rotation + 90.0 + bone.shear_y) * bone.scale_y,
        )
    };
    // `x`, with a y axis that is square to it and `stretch` times as long.
    let square = |x: DVec2, stretch: f64| DMat2::from_cols(x, x.perp() * stretch);
    match inherit {
        Inherit::Normal => parent * local(rotation),
        Inherit::OnlyTranslation => local(rotation),
        Inherit::NoRotationOrReflection => {
            let stretch = parent.determinant().abs() / parent.x_axis.length_squared().max(1e-10);
            square(parent.x_axis, stretch) * local(rotation - parent.x_axis.to_angle().to_degrees())
        }
        Inherit::NoScale | Inherit::NoScaleOrReflection => {
            let mirrored = inherit == Inherit::NoScale && parent.determinant() < 0.0;
            let heading = direction((parent * direction(rotation)).to_angle().to_degrees());
            square(heading, if mirrored { -1.0 } else { 1.0 }) * local(0.0)
        }
    }
}

/// The map back from a bone's space, unless a scale of 0 flattens it.
pub(super) fn inverse(space: &DAffine2) -> Option<DAffine2> {
    (space.matrix2.determinant().abs() > 1e-12).then(|| space.inverse())
}

/// The position in the parent's space and the rotation that `from` takes from the manifest.
fn measure(
    bone: &Bone,
    from: &BoneSource,
    manifest: &Manifest,
    parent: &DAffine2,
    problems: &Problems,
) -> (Option<DVec2>, Option<f64>) {
    let sources = [&from.anchor, &from.slot_window, &from.mesh_center]
        .into_iter()
        .flatten()
        .count();
    if sources > 1 || sources == 0 && from.rotation.is_none() {
        problems.conflict(
            from.at,
            r#"state one of "anchor", "slotWindow" and "meshCenter", or a "rotation""#,
        );
    }
    let taken = [
        ("x", bone.x, sources > 0),
        ("y", bone.y, sources > 0),
        ("rotation", bone.rotation, from.rotation.is_some()),
    ];
    for (key, ..) in taken
        .iter()
        .filter(|(_, stated, measured)| stated.is_some() && *measured)
    {
        problems.conflict(
            bone.at.key(key),
            format!("{key:?} is stated, and \"from\" gives it too; keep one"),
        );
    }
    let anchor = from.anchor.as_ref().and_then(|name| {
        let found = manifest.anchors.get(name);
        if found.is_none() {
            problems.unknown(
                name,
                "anchor in the manifest",
                manifest.anchors.keys().map(Name::as_str),
            );
        }
        found
    });
    let part = |name: &Name| {
        let found = manifest
            .parts
            .iter()
            .find(|part| part.joins() == name || part.slot == *name);
        if found.is_none() {
            problems.unknown(
                name,
                "part in the manifest",
                manifest.parts.iter().map(|part| part.joins().as_str()),
            );
        }
        found
    };
    let window_centre = from
        .slot_window
        .as_ref()
        .and_then(part)
        .map(|part| part.offset + part.window_size(&manifest.crop) / 2.0);
    let mesh_centre = from.mesh_center.as_ref().and_then(|name| {
        let centre = part(name)?.mesh.as_ref().and_then(|mesh| mesh.center);
        problems.require(
            centre.is_some(),
            name.at,
            name,
            "a part with a \"mesh\" that has a \"center\"",
        );
        centre
    });
    let pixel = anchor
        .and_then(|anchor| anchor.first_chunk::<2>().copied().map(DVec2::from))
        .or(window_centre)
        .or(mesh_centre);
    let position = pixel.and_then(|DVec2 { x, y }| {
        let back = inverse(parent);
        problems.require(
            back.is_some(),
            from.at,
            "a parent with a scale of 0",
            "a parent that has an area",
        );
        Some(
            back?
                .transform_point2(DVec2::new(x, manifest.crop.h - y))
                .map(round6),
        )
    });
    let rotation = from.rotation.and_then(|source| {
        let (clockwise, needs) = match source {
            RotationSource::Axis => (
                manifest.axis.as_ref().map(|axis| axis.deg),
                "the manifest's \"axis\"",
            ),
            RotationSource::Anchor => (
                anchor.and_then(|anchor| anchor.get(2).copied()),
                "an anchor with three numbers",
            ),
        };
        if clockwise.is_none() {
            problems.missing(
                from.at.key("rotation"),
                format!("this rotation needs {needs}"),
            );
        }
        clockwise.map(|degrees| -degrees)
    });
    (position, rotation)
}
