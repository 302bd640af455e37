//! Runs a mesh generator, and binds what it makes to the rig's bones.

use glam::{DAffine2, DVec2};
use image::GrayImage;
use rigfarm_files::work;
use rigfarm_gate::Generator as GeneratorKind;

use super::attachment::{Site, Soft};
use super::vertices::{Influence, Vertices};
use super::{Built, Context, bones};
use crate::art::Art;
use crate::emit::round6;
use crate::mesh::{self, Layout, Link, Refusal, Sheet, area};
use crate::read::{Name, Place};
use crate::spec::{DepthMap, Generator, Near, SegmentEntry, Segments, SoftMask};

/// About how many times a generator that reads the art goes over each pixel.
const PASSES_OVER_ART: usize = 16;

/// Maps a part's pixels to the world at setup.
pub(super) type Window = DAffine2;

/// Maps pixels, y down, to a space with y up in which `anchor` is the origin.
pub(super) fn flipped_about(anchor: DVec2) -> Window {
    DAffine2::from_cols(DVec2::X, DVec2::NEG_Y, DVec2::new(-anchor.x, anchor.y))
}

/// Fills in the geometry, and returns the texture coordinates. Without a `window` the part lies as a region would:
/// centred on the slot's bone, and turned and scaled with it.
pub(super) fn generate(
    cx: &Context,
    site: &Site,
    generator: &Generator,
    (size, art): (DVec2, Option<&Art>),
    window: Option<Window>,
    built: &mut Built,
) -> Option<Vec<DVec2>> {
    cx.fence.verdict().ok()?;
    let slot_bone = site.bone?;
    let mut anchor = size / 2.0;
    if let Generator::Segments(spec) = generator {
        anchor = spec.anchor.unwrap_or(anchor);
    }
    let window = window.unwrap_or_else(|| cx.bones[slot_bone].world * flipped_about(anchor));
    let to_pixels = undo(cx, &window, slot_bone, site.placeholder.at)?;
    let mut named = Vec::new();
    let (kind, at, layout, depth, soft) = match generator {
        Generator::Unread => return None,
        Generator::Ring(spec) => {
            named = other_bones(cx, &spec.controls, slot_bone)?;
            let controls: Vec<_> = named
                .iter()
                .map(|&bone| {
                    (
                        bone,
                        to_pixels.transform_point2(cx.bones[bone].world.translation),
                    )
                })
                .collect();
            (
                GeneratorKind::Ring,
                spec.at,
                mesh::ring(spec, slot_bone, &controls),
                &None,
                &None,
            )
        }
        Generator::Ribbon(spec) => {
            named = other_bones(cx, &spec.chain, slot_bone)?;
            let knots = [&[slot_bone], &named[..]].concat();
            (
                GeneratorKind::Ribbon,
                spec.at,
                mesh::ribbon(size, spec.rows, &knots),
                &None,
                &None,
            )
        }
        Generator::Grid(spec) => (
            GeneratorKind::Grid,
            spec.at,
            mesh::grid(spec, size, slot_bone),
            &spec.depth,
            &spec.soft,
        ),
        Generator::Contour(spec) => {
            let layout = mesh::contour(spec, &alpha(cx, spec.at, art, size)?, slot_bone, cx.fence)
                .map(|(layout, missed)| {
                    if missed > 0 {
                        cx.problems.warn(
                            spec.at,
                            format!("the mesh leaves out {missed} pixel(s) of the art"),
                        );
                    }
                    layout
                });
            (
                GeneratorKind::Contour,
                spec.at,
                layout,
                &spec.depth,
                &spec.soft,
            )
        }
        Generator::Segments(spec) => {
            let links = links(cx, spec, &to_pixels)?;
            named.extend(
                links
                    .iter()
                    .map(|link| link.bone)
                    .filter(|&bone| bone != slot_bone),
            );
            (
                GeneratorKind::Segments,
                spec.at,
                mesh::segments(spec, &alpha(cx, spec.at, art, size)?, &links, cx.fence),
                &None,
                &None,
            )
        }
    };
    let mut layout = layout
        .map_err(|Refusal { key, message }| cx.problems.value(at.key(key), message))
        .ok()?;
    cx.affords(
        work::GENERATED_WEIGHTS,
        layout.weights.iter().map(Vec::len).sum(),
    )
    .then_some(())?;
    built.depths = depth
        .as_ref()
        .map(|map| depths(cx, site, map, size, &layout.points));
    if let Some(mask) = soft {
        let bone = other_bones(cx, std::slice::from_ref(&mask.bone), slot_bone)?[0];
        let levels = soft_levels(cx, site, mask, size, &layout.points)?;
        layout.weights = levels
            .iter()
            .map(|&level| vec![(slot_bone, 1.0 - level), (bone, level)])
            .collect();
        built.soft = Some(Soft {
            bone: mask.bone.text.clone(),
            mask: mask.mask.text.clone(),
            levels,
        });
        named.push(bone);
    }
    named.sort_unstable();
    named.dedup();
    built.made_by = Some((
        kind,
        named
            .iter()
            .map(|&bone| cx.bones[bone].spec.name.text.clone())
            .collect(),
    ));
    built.vertices = Some(bind(cx, &layout, &window, at)?);
    let world_area = |corners: &[usize; 3]| {
        area(corners.map(|vertex| window.transform_point2(layout.points[vertex])))
    };
    let clockwise = layout.triangles.iter().map(world_area).sum::<f64>() < 0.0;
    built.triangles = layout
        .triangles
        .iter()
        .map(|&[a, b, c]| if clockwise { [a, c, b] } else { [a, b, c] })
        .collect();
    Some(
        layout
            .points
            .iter()
            .map(|point| (point / size).map(round6))
            .collect(),
    )
}

/// The inverse of a map that flattens the plane only if `bone` does.
pub(super) fn undo(cx: &Context, frame: &DAffine2, bone: usize, at: Place) -> Option<DAffine2> {
    let inverse = bones::inverse(frame);
    if inverse.is_none() {
        let bone = &cx.bones[bone].spec.name;
        cx.problems.value(
            at,
            format!(
                "the bone {bone} has a scale of 0 at setup, so nothing can be placed in its space"
            ),
        );
    }
    inverse
}

fn bind(cx: &Context, layout: &Layout, window: &Window, at: Place) -> Option<Vertices> {
    let vertex = |(point, weights): (&DVec2, &Vec<(usize, f64)>)| {
        let held = weights
            .iter()
            .map(|&(bone, weight)| (bone, round6(weight)))
            .filter(|&(_, weight)| weight > 0.0);
        held.map(|(bone, weight)| {
            let position = undo(cx, &cx.bones[bone].world, bone, at)?
                .transform_point2(window.transform_point2(*point))
                .map(round6);
            Some(Influence {
                bone,
                position,
                weight,
            })
        })
        .collect()
    };
    layout
        .points
        .iter()
        .zip(&layout.weights)
        .map(vertex)
        .collect::<Option<_>>()
        .map(Vertices::Weighted)
}

/// Distinct bones, none of them the slot's.
fn other_bones(cx: &Context, names: &[Name], slot_bone: usize) -> Option<Vec<usize>> {
    let mut bones = Vec::new();
    for (name, bone) in names.iter().filter_map(|name| Some((name, cx.bone(name)?))) {
        if bones.contains(&bone) {
            cx.problems.repeated(name, "the bone");
        } else if cx.problems.require(
            bone != slot_bone,
            name.at,
            name,
            "another bone than the slot's own",
        ) {
            bones.push(bone);
        }
    }
    (bones.len() == names.len()).then_some(bones)
}

fn links(cx: &Context, spec: &Segments, to_pixels: &DAffine2) -> Option<Vec<Link>> {
    let mut links = Vec::new();
    let mut wanted = 0;
    for (entry, stated) in spec.bones.iter().enumerate() {
        match stated {
            SegmentEntry::Span(span) => {
                wanted += 1;
                links.extend(cx.bone(&span.bone).map(|bone| Link {
                    bone,
                    entry,
                    ends: [span.from, span.to],
                }));
            }
            SegmentEntry::Chain(chain) => {
                wanted += chain.len();
                let found = (0..chain.len())
                    .filter_map(|index| chain_link(cx, &chain[index], chain.get(index + 1)));
                links.extend(found.map(|(bone, ends)| Link {
                    bone,
                    entry,
                    ends: ends.map(|end| to_pixels.transform_point2(end)),
                }));
            }
        }
    }
    let any = cx
        .problems
        .require(wanted > 0, spec.at.key("bones"), "no bones", "one or more");
    (any && links.len() == wanted).then_some(links)
}

/// A bone and its ends in the world: from its origin to the `next` bone's, or to its own tip.
fn chain_link(cx: &Context, name: &Name, next: Option<&Name>) -> Option<(usize, [DVec2; 2])> {
    let bone = cx.bone(name)?;
    let world = cx.bones[bone].world;
    let length = cx.bones[bone].spec.length;
    let Some(next) = next else {
        let found = format_args!("{name}, of length 0");
        let required = "a bone with a \"length\", or {bone, from, to}";
        let sound = cx.problems.require(length != 0.0, name.at, found, required);
        return sound.then(|| {
            (
                bone,
                [
                    world.translation,
                    world.transform_point2(DVec2::new(length, 0.0)),
                ],
            )
        });
    };
    let child = cx.bone(next)?;
    let sound = cx.problems.require(
        cx.bones.descends(child, bone),
        next.at,
        next,
        format_args!("a descendant of {name}"),
    );
    sound.then(|| (bone, [world.translation, cx.bones[child].world.translation]))
}

fn alpha(cx: &Context, at: Place, art: Option<&Art>, size: DVec2) -> Option<GrayImage> {
    if art.is_none() && cx.problems.count() == 0 {
        cx.problems.missing(
            at,
            "this generator reads the art, so the mesh needs an \"image\"",
        );
    }
    cx.affords(
        work::GENERATOR_STEPS,
        pixel_count(size).saturating_mul(PASSES_OVER_ART),
    )
    .then_some(())?;
    cx.library
        .alpha(art?, size)
        .map_err(|reason| cx.problems.art(at, reason))
        .ok()
}

fn pixel_count(size: DVec2) -> usize {
    size.element_product() as usize
}

/// The level of a sheet at each point, and whether the sheet is transparent there.
fn sample(
    cx: &Context,
    site: &Site,
    file: &Name,
    size: DVec2,
    points: &[DVec2],
) -> Option<Vec<(f64, bool)>> {
    cx.affords(work::GENERATOR_STEPS, pixel_count(size))
        .then_some(())?;
    let levels = cx
        .library
        .image(&cx.library.locate(site.folder, file))
        .and_then(|image| {
            let sheet =
                Sheet::new(image.pixels()?, size).map_err(|reason| format!("{file} {reason}"))?;
            Ok(points.iter().map(|&point| sheet.level(point)).collect())
        });
    levels
        .map_err(|reason| cx.problems.art(file.at, reason))
        .ok()
}

/// Each point's depth. If the map is refused they are stand-ins.
pub(super) fn depths(
    cx: &Context,
    site: &Site,
    map: &DepthMap,
    size: DVec2,
    points: &[DVec2],
) -> Vec<f64> {
    for (key, value) in [("zScale", map.z_scale), ("gamma", map.gamma)] {
        cx.problems
            .require(value > 0.0, map.at.key(key), value, "above 0");
    }
    let levels = sample(cx, site, &map.image, size, points)
        .unwrap_or_else(|| vec![(1.0, false); points.len()]);
    if let Some(vertex) = levels.iter().position(|(_, transparent)| *transparent) {
        let DVec2 { x, y } = points[vertex];
        let message = format!(
            "{} is transparent under vertex {vertex}, at ({x:.1}, {y:.1})",
            map.image
        );
        cx.problems
            .art(map.image.at, message + "; extend the sheet past the mesh");
    }
    let depth = |&(level, _): &(f64, bool)| {
        let nearness = if map.near == Near::White {
            level
        } else {
            1.0 - level
        };
        let toned = (libm::pow(nearness.max(0.0), map.gamma) - 0.5) * map.contrast + 0.5 + map.bias;
        round6(toned.clamp(0.0, 1.0) * map.z_scale)
    };
    levels.iter().map(depth).collect()
}

fn soft_levels(
    cx: &Context,
    site: &Site,
    soft: &SoftMask,
    size: DVec2,
    points: &[DVec2],
) -> Option<Vec<f64>> {
    let levels: Vec<f64> = sample(cx, site, &soft.mask, size, points)?
        .iter()
        .map(|(level, _)| round6(*level))
        .collect();
    if levels.iter().all(|&level| level == 0.0) {
        cx.problems.art(
            soft.mask.at,
            format!(
                "{} is black at every vertex, so {} would move nothing",
                soft.mask, soft.bone
            ),
        );
    }
    Some(levels)
}
