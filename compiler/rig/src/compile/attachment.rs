//! One attachment of any type.

use std::path::Path;

use glam::DVec2;
use rigfarm_files::work;
use rigfarm_gate::Generator as GeneratorKind;

use super::generated::{self, Window};
use super::picture::{self, Picture};
use super::vertices::{self, Vertices};
use super::{Context, color, tint};
use crate::emit::{Object, numbers};
use crate::mesh::{self, MAX_VERTICES};
use crate::read::{Name, Place};
use crate::spec::{Attachment, Generator, Mesh, PathShape, Region};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// It could not be read, and passes for whatever is asked of it.
    Unread,
    Region,
    Mesh,
    LinkedMesh,
    BoundingBox,
    Clipping,
    Path,
    Point,
}

/// A compiled attachment, and what timelines and reports need to know of it.
#[derive(Clone, Debug)]
pub(crate) struct Built {
    pub kind: Kind,
    pub json: Object,
    /// `None` if its kind has none, or they were refused.
    pub vertices: Option<Vertices>,
    pub triangles: Vec<[usize; 3]>,
    /// Its vertices where a deform formula sees them: in its own space if it has just one, else in the world.
    pub deform_points: Vec<DVec2>,
    /// How many frames its sequence has.
    pub frames: Option<usize>,
    pub link: Option<Link>,
    /// For each vertex, toward the viewer.
    pub depths: Option<Vec<f64>>,
    pub soft: Option<Soft>,
    /// Its generator, and the bones that names.
    pub made_by: Option<(GeneratorKind, Vec<String>)>,
}

/// Where a linked mesh's source is.
#[derive(Clone, Debug)]
pub(crate) struct Link {
    pub skin: Name,
    pub slot: Name,
    pub source: Name,
    pub timelines: bool,
}

/// A soft mask, sampled at each vertex.
#[derive(Clone, Debug)]
pub(crate) struct Soft {
    pub bone: String,
    pub mask: String,
    pub levels: Vec<f64>,
}

impl Built {
    pub fn new(kind: Kind, json: Object) -> Self {
        let triangles = Vec::new();
        let deform_points = Vec::new();
        Self {
            kind,
            json,
            vertices: None,
            triangles,
            deform_points,
            frames: None,
            link: None,
            depths: None,
            soft: None,
            made_by: None,
        }
    }

    pub fn is_mesh(&self) -> bool {
        matches!(self.kind, Kind::Mesh | Kind::LinkedMesh)
    }
}

/// Where an attachment goes.
pub(super) struct Site<'a> {
    pub slot: &'a Name,
    pub bone: Option<usize>,
    pub placeholder: &'a Name,
    /// Where its images are.
    pub folder: &'a Path,
}

macro_rules! stated_vertices {
    ($spec:expr) => {
        vertices::Stated {
            at: $spec.at,
            vertices: $spec.vertices.as_deref(),
            weights: $spec.weights.as_deref(),
            indexing: $spec.bone_indexing,
        }
    };
}

macro_rules! stated_picture {
    ($spec:expr, $site:expr) => {
        picture::Stated {
            at: $spec.at,
            name: $spec.name.as_ref().unwrap_or($site.placeholder),
            folder: $site.folder,
            image: $spec.image.as_ref(),
            path: $spec.path.as_ref(),
            size: [$spec.width, $spec.height],
            is_window: false,
            sequence: $spec.sequence.as_ref(),
        }
    };
}

pub(super) fn build(cx: &Context, site: &Site, attachment: &Attachment) -> Built {
    if !cx.affords(work::ATTACHMENTS, 1) {
        return Built::new(Kind::Unread, Object::new());
    }
    let start = |word: &str, name: &Option<Name>| {
        Object::new().put("type", word).text("name", name.as_ref())
    };
    let finish = |built: Built, stated: &Option<Name>| Built {
        json: built
            .json
            .maybe("color", color(stated.as_ref(), true, cx.problems)),
        ..built
    };
    match attachment {
        Attachment::Unread => Built::new(Kind::Unread, Object::new()),
        Attachment::Region(spec) => region(cx, site, spec),
        Attachment::Mesh(spec) if spec.source.is_none() => mesh(cx, site, spec, None),
        Attachment::Mesh(spec) | Attachment::LinkedMesh(spec) => linked_mesh(cx, site, spec),
        Attachment::BoundingBox(spec) => {
            let built = Built::new(Kind::BoundingBox, start("boundingbox", &spec.name));
            finish(
                polygon(cx, built, &stated_vertices!(spec), spec.vertex_count),
                &spec.color,
            )
        }
        Attachment::Clipping(spec) => {
            let json = start("clipping", &spec.name)
                .text(
                    "end",
                    spec.end.as_ref().filter(|end| cx.slot(end).is_some()),
                )
                .flag("convex", spec.convex, false)
                .flag("inverse", spec.inverse, false);
            finish(
                polygon(
                    cx,
                    Built::new(Kind::Clipping, json),
                    &stated_vertices!(spec),
                    spec.vertex_count,
                ),
                &spec.color,
            )
        }
        Attachment::Path(spec) => {
            finish(path(cx, site, start("path", &spec.name), spec), &spec.color)
        }
        Attachment::Point(spec) => {
            let json = start("point", &spec.name)
                .number("x", spec.x, 0.0)
                .number("y", spec.y, 0.0);
            finish(
                Built::new(Kind::Point, json.number("rotation", spec.rotation, 0.0)),
                &spec.color,
            )
        }
    }
}

pub(super) fn region(cx: &Context, site: &Site, spec: &Region) -> Built {
    let picture = picture::resolve(cx, &stated_picture!(spec, site));
    let json = Object::new()
        .text("name", spec.name.as_ref())
        .maybe("path", picture.path.as_deref())
        .number("x", spec.x, 0.0)
        .number("y", spec.y, 0.0)
        .number("scaleX", spec.scale_x, 1.0)
        .number("scaleY", spec.scale_y, 1.0)
        .number("rotation", spec.rotation, 0.0)
        .maybe("color", tint(spec.color.as_ref(), cx.problems))
        .join(picture.size_and_sequence());
    Built {
        frames: spec.sequence.as_ref().map(|sequence| sequence.count),
        ..Built::new(Kind::Region, json)
    }
}

fn refuse_stated(cx: &Context, at: Place, keys: &[(&'static str, bool)], reason: &str) {
    for (key, _) in keys.iter().filter(|(_, stated)| *stated) {
        cx.problems
            .conflict(at.key(key), format!("{key:?} {reason}"));
    }
}

fn geometry_keys(spec: &Mesh) -> [(&'static str, bool); 8] {
    [
        ("uvs", spec.uvs.is_some()),
        ("triangles", spec.triangles.is_some()),
        ("vertices", spec.vertices.is_some()),
        ("weights", spec.weights.is_some()),
        ("boneIndexing", spec.bone_indexing.is_some()),
        ("hull", spec.hull.is_some()),
        ("edges", spec.edges.is_some()),
        ("depth", spec.depth.is_some()),
    ]
}

/// A mesh or linked mesh, up to its geometry.
fn textured(cx: &Context, kind: Kind, spec: &Mesh, picture: &Picture) -> Built {
    let json = Object::new()
        .put(
            "type",
            if kind == Kind::Mesh {
                "mesh"
            } else {
                "linkedmesh"
            },
        )
        .text("name", spec.name.as_ref())
        .maybe("path", picture.path.as_deref())
        .maybe("color", tint(spec.color.as_ref(), cx.problems));
    Built {
        frames: spec.sequence.as_ref().map(|sequence| sequence.count),
        ..Built::new(kind, json)
    }
}

fn linked_mesh(cx: &Context, site: &Site, spec: &Mesh) -> Built {
    let reason = "cannot be stated on a linked mesh, which has its source's geometry";
    refuse_stated(cx, spec.at, &geometry_keys(spec), reason);
    refuse_stated(
        cx,
        spec.at,
        &[("generator", spec.generator.is_some())],
        reason,
    );
    let picture = picture::resolve(cx, &stated_picture!(spec, site));
    let mut built = textured(cx, Kind::LinkedMesh, spec, &picture);
    let Some(source) = spec.source.clone() else {
        cx.problems.missing(
            spec.at,
            r#""source" is required here: the placeholder of the mesh that this one shares"#,
        );
        return built;
    };
    let link = Link {
        skin: spec
            .skin
            .clone()
            .unwrap_or_else(|| Name::new("default", source.at)),
        slot: spec.slot.as_ref().unwrap_or(site.slot).clone(),
        timelines: spec.timelines.unwrap_or(true),
        source,
    };
    built.json = (built.json.put("source", link.source.as_str()))
        .text("slot", Some(&link.slot).filter(|slot| *slot != site.slot))
        .text(
            "skin",
            Some(&link.skin).filter(|skin| skin.as_str() != "default"),
        )
        .flag("timelines", link.timelines, true)
        .join(picture.size_and_sequence());
    Built {
        link: Some(link),
        ..built
    }
}

/// `window` places a generated mesh that is not centred on the slot's bone.
pub(super) fn mesh(cx: &Context, site: &Site, spec: &Mesh, window: Option<Window>) -> Built {
    let link_keys = [
        ("slot", spec.slot.is_some()),
        ("skin", spec.skin.is_some()),
        ("timelines", spec.timelines.is_some()),
    ];
    refuse_stated(
        cx,
        spec.at,
        &link_keys,
        r#"is for a linked mesh, and needs "source""#,
    );
    let mut stated = stated_picture!(spec, site);
    let stated_window = match &spec.generator {
        Some(Generator::Ring(ring)) => Some(ring.size),
        Some(Generator::Ribbon(ribbon)) => Some(ribbon.size),
        _ => None,
    };
    if let Some(size) = stated_window {
        stated.size = [spec.width.or(Some(size[0])), spec.height.or(Some(size[1]))];
        stated.is_window = true;
    }
    let picture = picture::resolve(cx, &stated);
    let mut built = textured(cx, Kind::Mesh, spec, &picture);
    let uvs = match &spec.generator {
        Some(generator) => {
            refuse_stated(
                cx,
                spec.at,
                &geometry_keys(spec),
                r#"cannot be stated beside a "generator""#,
            );
            refuse_stated(
                cx,
                spec.at,
                &[("sequence", spec.sequence.is_some())],
                r#"cannot go with a "generator""#,
            );
            let size = stated_window.or(picture.size);
            size.and_then(|size| {
                generated::generate(
                    cx,
                    site,
                    generator,
                    (size, picture.art.as_ref()),
                    window,
                    &mut built,
                )
            })
        }
        None => authored(cx, site, spec, &picture, &mut built),
    };
    let (Some(uvs), Some(vertices)) = (uvs, &built.vertices) else {
        return built;
    };
    let hull = mesh::hull(&built.triangles, uvs.len()).unwrap_or_else(|reason| {
        cx.problems.value(spec.at.key("triangles"), reason);
        spec.hull.unwrap_or(0).min(uvs.len())
    });
    if let Some(stated) = spec.hull {
        cx.problems.require(
            stated == hull,
            spec.at.key("hull"),
            stated,
            format_args!("{hull}, as the triangles imply"),
        );
    }
    built.json = (built
        .json
        .put("uvs", numbers(uvs.iter().flat_map(DVec2::to_array))))
    .put("triangles", built.triangles.as_flattened())
    .put("vertices", vertices.to_json())
    .put("hull", hull)
    .put(
        "edges",
        spec.edges
            .clone()
            .unwrap_or_else(|| mesh::edges(&built.triangles, hull)),
    )
    .join(picture.size_and_sequence());
    built
}

/// Fills in the geometry that the spec gives, and returns the texture coordinates.
fn authored(
    cx: &Context,
    site: &Site,
    spec: &Mesh,
    picture: &Picture,
    built: &mut Built,
) -> Option<Vec<DVec2>> {
    let (Some(uvs), Some(indices)) = (&spec.uvs, &spec.triangles) else {
        cx.problems.missing(
            spec.at,
            r#"a mesh needs a "generator", or "uvs", "triangles" and "vertices" or "weights""#,
        );
        return None;
    };
    let (pairs, odd) = uvs.as_chunks::<2>();
    let (triangles, spare) = indices.as_chunks::<3>();
    let at = spec.at.key("triangles");
    let count = pairs.len();
    let problems = cx.problems;
    let holds = odd.is_empty() && (3..=MAX_VERTICES).contains(&count);
    let found = format_args!("{} numbers", uvs.len());
    problems
        .require(
            holds,
            spec.at.key("uvs"),
            found,
            format_args!("from 3 to {MAX_VERTICES} pairs"),
        )
        .then_some(())?;
    built.vertices = Vertices::read(cx, &stated_vertices!(spec), count);
    let highest = indices.iter().max().copied().unwrap_or(0);
    let sound = problems.require(
        spare.is_empty(),
        at,
        format_args!("{} numbers", indices.len()),
        "a multiple of 3",
    ) && problems.require(
        highest < count,
        at,
        format_args!("vertex {highest}"),
        format_args!("below {count}"),
    );
    built.triangles = sound.then(|| triangles.to_vec())?;
    if let Some(edges) = &spec.edges {
        let holds = edges.len() % 2 == 0 && edges.iter().all(|end| end % 2 == 0 && end / 2 < count);
        problems.require(
            holds,
            spec.at.key("edges"),
            "a number that is none",
            "pairs of doubled vertex numbers",
        );
    }
    if let Some((map, size)) = spec.depth.as_ref().zip(picture.size) {
        let points: Vec<DVec2> = pairs.iter().map(|&uv| DVec2::from(uv) * size).collect();
        built.depths = Some(generated::depths(cx, site, map, size, &points));
    }
    Some(pairs.iter().copied().map(DVec2::from).collect())
}

fn polygon(cx: &Context, built: Built, stated: &vertices::Stated, count: usize) -> Built {
    let sound = cx
        .problems
        .require(count >= 3, stated.at.key("vertexCount"), count, "3 or more");
    let vertices = sound.then(|| Vertices::read(cx, stated, count)).flatten();
    let json = built
        .json
        .put("vertexCount", count)
        .maybe("vertices", vertices.as_ref().map(Vertices::to_json));
    Built {
        json,
        vertices,
        ..built
    }
}

fn path(cx: &Context, site: &Site, json: Object, spec: &PathShape) -> Built {
    let json =
        json.flag("closed", spec.closed, false)
            .flag("constantSpeed", spec.constant_speed, true);
    let built = Built::new(Kind::Path, json);
    let knots = spec.vertex_count / 3;
    let holds = spec.vertex_count.is_multiple_of(3) && knots >= if spec.closed { 1 } else { 2 };
    let required = "3 for each knot, with at least two knots on an open path";
    if !cx.problems.require(
        holds,
        spec.at.key("vertexCount"),
        spec.vertex_count,
        required,
    ) {
        return built;
    }
    let built = polygon(cx, built, &stated_vertices!(spec), spec.vertex_count);
    if let Some(lengths) = &spec.lengths {
        let holds = lengths.len() == knots && lengths.is_sorted();
        let required = format!("{knots} numbers that never fall");
        cx.problems.require(
            holds,
            spec.at.key("lengths"),
            format_args!("{lengths:?}"),
            required,
        );
    }
    let measured = || {
        Some(curve_lengths(
            &built.vertices.as_ref()?.world_points(&cx.bones, site.bone?),
        ))
    };
    let lengths = spec.lengths.clone().or_else(measured);
    Built {
        json: built.json.maybe("lengths", lengths.map(numbers)),
        ..built
    }
}

/// The length so far at the end of each curve, the last being the one back to the first knot.
fn curve_lengths(points: &[DVec2]) -> Vec<f64> {
    // As many as runtimes measure with, so that `constantSpeed` does not change where a curve ends.
    const CHORDS: u32 = 4;
    let mut total = 0.0;
    let curve = |first: usize| {
        let [a, b, c, d] = [1, 2, 3, 4].map(|step| points[(first + step) % points.len()]);
        let at = |chord: u32| {
            let t = f64::from(chord) / f64::from(CHORDS);
            // De Casteljau's construction.
            let middle = b.lerp(c, t);
            let early = a.lerp(b, t).lerp(middle, t);
            let late = middle.lerp(c.lerp(d, t), t);
            early.lerp(late, t)
        };
        total += (0..CHORDS)
            .map(|chord| at(chord).distance(at(chord + 1)))
            .sum::<f64>();
        total
    };
    (0..points.len()).step_by(3).map(curve).collect()
}
