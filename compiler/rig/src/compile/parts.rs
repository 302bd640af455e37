//! The cut manifest's parts, as attachments of the default skin.

use glam::DVec2;

use super::attachment::{self, Site};
use super::{Built, Context, Kind, generated};
use crate::emit::{Object, round6};
use crate::read::Name;
use crate::spec::{Generator, Manifest, Mesh, Part, PartMesh, PartMeshKind, Region, Ribbon, Ring};

/// Each attachment, after its slot and placeholder.
pub(super) fn build(cx: &Context, manifest: &Manifest) -> Vec<(Name, Name, Built)> {
    check_measures(cx, manifest);
    let mut joined = Vec::<(usize, &Part)>::new();
    let mut attachments = Vec::new();
    for part in &manifest.parts {
        let images = present_images(cx, part);
        let Some((index, slot)) = Some(part)
            .filter(|_| !images.is_empty())
            .and_then(|part| cx.slot(part.joins()))
        else {
            continue;
        };
        if joined.iter().any(|(other, _)| *other == index) {
            cx.problems.repeated(part.joins(), "the slot");
        }
        joined.push((index, part));
        for image in images {
            let placeholder = Name::new(cx.library.region_name(image, None), image.at);
            let bone = cx.bones.0.get_index_of(slot.bone.as_str());
            let site = Site {
                slot: &slot.name,
                bone,
                placeholder: &placeholder,
                folder: &cx.specs.manifest_folder,
            };
            let built = place(cx, manifest, part, &site, image)
                .unwrap_or_else(|| Built::new(Kind::Unread, Object::new()));
            attachments.push((part.joins().clone(), placeholder, built));
        }
    }
    joined.sort_by_key(|(index, _)| *index);
    let ordered: Vec<(f64, &Part)> = joined
        .iter()
        .filter_map(|(_, part)| Some((part.draw_order?, *part)))
        .collect();
    for pair in ordered.windows(2).filter(|pair| pair[1].0 < pair[0].0) {
        let (behind, first) = pair[0];
        let (order, second) = pair[1];
        let required = format!(
            "at least {behind}, since the rig draws {} after {}",
            second.joins(),
            first.joins()
        );
        cx.problems.conflict(
            second.at.key("draw_order"),
            format!("found {order}; it must be {required}"),
        );
    }
    attachments
}

/// The part that covers the whole crop.
pub(super) fn base_plate(manifest: &Manifest) -> Option<&Part> {
    manifest
        .parts
        .iter()
        .find(|part| is_base_plate(manifest, part))
}

fn is_base_plate(manifest: &Manifest, part: &Part) -> bool {
    part.offset == DVec2::ZERO
        && part.window_size(&manifest.crop) == DVec2::new(manifest.crop.w, manifest.crop.h)
}

fn check_measures(cx: &Context, manifest: &Manifest) {
    for (name, numbers) in &manifest.anchors {
        let found = format_args!("{} numbers", numbers.len());
        cx.problems.require(
            matches!(numbers.len(), 2 | 3),
            name.at,
            found,
            "[x, y] or [x, y, degrees]",
        );
    }
    if let Some(axis) = &manifest.axis {
        let unit = DVec2::from_angle(axis.deg.to_radians());
        let found = format_args!("{}", axis.unit);
        let required = format_args!("{unit:.6}, as \"deg\" says");
        cx.problems.require(
            axis.unit.distance(unit) <= 1e-3,
            axis.at.key("unit"),
            found,
            required,
        );
    }
}

fn present_images<'a>(cx: &Context, part: &'a Part) -> Vec<&'a Name> {
    if part.states.is_empty() && part.image.0.is_none() {
        cx.problems.warn(
            part.at,
            format!(
                "the part {} has no image in this cut, and is skipped",
                part.slot
            ),
        );
    }
    let mut images: Vec<&Name> = part.image.0.iter().collect();
    for (state, image) in part
        .states
        .iter()
        .filter_map(|(state, image)| Some((state, image.0.as_ref()?)))
    {
        if !cx.library.has(image, &cx.specs.manifest_folder) {
            cx.problems.warn(
                image.at,
                format!("there is no {image}, so the state {state} is skipped"),
            );
        } else if !images.contains(&image) {
            images.push(image);
        }
    }
    images
}

/// An attachment that shows the image upright, where it was cut.
fn place(
    cx: &Context,
    manifest: &Manifest,
    part: &Part,
    site: &Site,
    image: &Name,
) -> Option<Built> {
    let size = part.window_size(&manifest.crop);
    let bone = site.bone?;
    if let Some(found) = cx
        .library
        .loose_size(&cx.library.locate(site.folder, image))
        .filter(|found| *found != size)
    {
        let required = format!("the part's window, {} x {}", size[0], size[1]);
        cx.problems.art(
            image.at,
            format!(
                "{image} is {} x {}; it must be exactly {required}",
                found[0], found[1]
            ),
        );
        return None;
    }
    let window =
        generated::flipped_about(DVec2::new(-part.offset.x, manifest.crop.h - part.offset.y));
    let at = part.at;
    let image = Some(image.clone());
    let width = Some(size[0]);
    let height = Some(size[1]);
    if let Some(mesh) = &part.mesh {
        if is_base_plate(manifest, part) {
            cx.problems.conflict(
                mesh.at,
                "the part that covers the whole crop is the base plate, and cannot be a mesh",
            );
        }
        let spec = Mesh {
            at,
            image,
            generator: Some(generator(cx, part, mesh, size)?),
            ..Mesh::default()
        };
        return Some(attachment::mesh(cx, site, &spec, Some(window)));
    }
    let to_bone = generated::undo(cx, &cx.bones[bone].world, bone, at)?;
    let DVec2 { x, y } = to_bone
        .transform_point2(window.transform_point2(size / 2.0))
        .map(round6);
    let stretch = to_bone.x_axis.length();
    let rotation = round6(to_bone.x_axis.to_angle().to_degrees());
    let scale_x = round6(stretch);
    let scale_y = round6(to_bone.matrix2.determinant() / stretch);
    let spec = Region {
        at,
        image,
        width,
        height,
        x,
        y,
        rotation,
        scale_x,
        scale_y,
        ..Region::default()
    };
    Some(attachment::region(cx, site, &spec))
}

/// The part's mesh, in the part's own pixels.
fn generator(cx: &Context, part: &Part, mesh: &PartMesh, size: DVec2) -> Option<Generator> {
    let at = mesh.at;
    if mesh.kind == PartMeshKind::Ribbon {
        let Some((rows, chain)) = mesh.rows.zip(mesh.chain.clone()) else {
            cx.problems
                .missing(at, r#"a ribbon needs "rows" and "chain""#);
            return None;
        };
        return Some(Generator::Ribbon(Box::new(Ribbon {
            at,
            size,
            rows,
            chain,
        })));
    }
    let controls = match (&mesh.control_bone, &mesh.control_bones) {
        (Some(one), None) => Some(vec![one.clone()]),
        (None, several) => several.clone(),
        (Some(_), Some(_)) => None,
    };
    let (Some(polygon), Some(center), Some(inner), Some(controls)) =
        (&part.polygon, mesh.center, mesh.inner, controls)
    else {
        let needs = r#""center", "inner", one of "control_bone" and "control_bones", and the part's "polygon""#;
        cx.problems.missing(at, format!("a ring needs {needs}"));
        return None;
    };
    let hull = polygon.iter().map(|&point| point - part.offset).collect();
    let center = center - part.offset;
    Some(Generator::Ring(Box::new(Ring {
        at,
        hull,
        center,
        inner,
        size,
        controls,
        bias: mesh.bias.clone(),
    })))
}
