//! The stage, and the bounding box that can record it in the data.

use glam::{DAffine2, DVec2};
use rigfarm_gate::StageBounds;

use super::vertices::Vertices;
use super::{Built, Context, Kind};
use crate::emit::Object;
use crate::read::Nullable;
use crate::spec::{Header, StageBox};

/// `None` if the rig says that it has none.
pub(super) fn resolve(cx: &Context) -> Option<StageBounds> {
    let unstated = Header {
        at: cx.rig.at,
        ..Header::default()
    };
    let header = cx.rig.skeleton.as_ref().unwrap_or(&unstated);
    let crop = cx.manifest.map(|manifest| &manifest.crop);
    let side = |stated: &Option<Nullable<f64>>, crop: Option<f64>| {
        stated.as_ref().map(|side| side.0).or(crop.map(Some))
    };
    match (
        side(&header.width, crop.map(|crop| crop.w)),
        side(&header.height, crop.map(|crop| crop.h)),
    ) {
        (Some(Some(width)), Some(Some(height))) => {
            for (key, value) in [("width", width), ("height", height)] {
                cx.problems
                    .require(value > 0.0, header.at.key(key), value, "above 0");
            }
            return Some(StageBounds {
                x: header.x.unwrap_or(0.0),
                y: header.y.unwrap_or(0.0),
                width,
                height,
            });
        }
        (Some(None), Some(None)) => {
            let stated = [
                ("x", header.x.is_some()),
                ("y", header.y.is_some()),
                ("stageBox", header.stage_box.is_some()),
            ];
            for (key, _) in stated.into_iter().filter(|(_, stated)| *stated) {
                cx.problems.conflict(
                    header.at.key(key),
                    format!("{key:?} needs a stage, but the size is null"),
                );
            }
        }
        (Some(_), Some(_)) => cx.problems.conflict(
            header.at,
            r#""width" and "height" are both null, or both numbers"#,
        ),
        _ => {
            let message = r#"the stage needs a "width" and a "height" under "skeleton"; both null means no stage"#;
            cx.problems.missing(
                if cx.rig.skeleton.is_some() {
                    header.at
                } else {
                    cx.rig.at.key("spec")
                },
                message,
            );
        }
    }
    None
}

pub(super) fn stage_box<'a>(cx: &Context<'a>) -> Option<&'a StageBox> {
    cx.rig.skeleton.as_ref()?.stage_box.as_ref()
}

/// The stage's corners as an attachment.
pub(super) fn bounding_box(
    cx: &Context,
    stage_box: &StageBox,
    stage: StageBounds,
) -> Option<Built> {
    let (_, slot) = cx.slot(&stage_box.slot)?;
    let (_, root) = cx.bones.0.first()?;
    let found = format_args!("a slot on {}", slot.bone);
    let required = format_args!("on the root, {}", root.spec.name);
    cx.problems.require(
        slot.bone == root.spec.name,
        stage_box.slot.at,
        found,
        required,
    );
    if !root.world.abs_diff_eq(DAffine2::IDENTITY, 1e-12) {
        cx.problems.conflict(
            root.spec.at,
            "the root may not be moved, turned or scaled when there is a \"stageBox\"",
        );
    }
    let StageBounds {
        x,
        y,
        width,
        height,
    } = stage;
    let corners = [
        [x, y],
        [x + width, y],
        [x + width, y + height],
        [x, y + height],
    ];
    let vertices = Vertices::Plain(corners.map(DVec2::from).into());
    let json = Object::new()
        .put("type", "boundingbox")
        .put("vertexCount", 4)
        .put("vertices", vertices.to_json());
    Some(Built {
        vertices: Some(vertices),
        ..Built::new(Kind::BoundingBox, json)
    })
}
