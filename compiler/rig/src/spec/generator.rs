//! Meshes that the compiler makes. Positions are in the part's pixels, y down from its top left.

use glam::DVec2;
use serde_json::{Value, json};

use crate::read::{Definitions, Name, Node, Read, Reader, choice, record, tagged};

tagged! {
    /// How to make a mesh.
    Generator by "kind" (required: true) {
        Ring(Ring) = "ring",
        Ribbon(Ribbon) = "ribbon",
        Grid(Grid) = "grid",
        Contour(Contour) = "contour",
        Segments(Segments) = "segments",
    }
}

record! {
    /// An aperture: the outline stays still, and control bones move what is inside it.
    Ring {
        /// Six or more points, star-shaped about `center`.
        hull: Vec<DVec2>,
        center: DVec2,
        /// Where the moving ring lies between the centre, 0, and the hull, 1.
        inner: f64,
        size: DVec2,
        controls: Vec<Name>,
        bias: Option<Bias>,
    }

    /// Fades the controls' pull across a line through the centre.
    Bias {
        /// The line's direction, in degrees clockwise on screen.
        axis_deg: f64,
        /// The distances from the line at which the pull is none and full.
        ramp: [f64; 2],
        _note as "note": Option<Name>,
    }

    /// A strip that hangs from the slot's bone and follows a chain.
    Ribbon {
        size: DVec2,
        /// Three or more.
        rows: usize,
        chain: Vec<Name>,
    }

    /// A lattice over the image, given by `us` and `vs` or by `cols` and `rows`.
    Grid {
        /// The columns, ascending from 0 to 1.
        us: Option<Vec<f64>>,
        vs: Option<Vec<f64>>,
        /// How many evenly spaced lines.
        cols: Option<usize>,
        rows: Option<usize>,
        depth: Option<DepthMap>,
        soft: Option<SoftMask>,
    }

    /// The outline of the image's own art.
    Contour {
        /// How far, in pixels, simplifying may move the outline.
        tolerance: f64,
        /// How far the outline is then pushed out. Default 1.
        margin: f64 = 1.0,
        /// Default 64.
        max_vertices as "maxVertices": usize = 64,
        /// The least alpha that is art, 1 to 255. Default 1.
        alpha: usize = 1,
        depth: Option<DepthMap>,
        soft: Option<SoftMask>,
    }

    /// Square cells over the art, weighted by their distance to bones.
    Segments {
        /// The side of a cell, in pixels.
        cell: usize,
        bones: Vec<SegmentEntry>,
        falloff: Option<Falloff>,
        influence: Option<Reach>,
        /// The least alpha that is art, 1 to 255. Default 1.
        alpha: usize = 1,
        /// Where the slot's bone is in the image. Default: its centre.
        anchor: Option<DVec2>,
    }

    /// A segment drawn by hand for a bone.
    Span {
        bone: Name,
        from: DVec2,
        to: DVec2,
    }

    /// Every bone pulls by (distance + radius) to the minus `power`.
    Falloff {
        radius: f64,
        /// Default 2.
        power: f64 = 2.0,
        /// Default 4.
        max_bones as "maxBones": usize = 4,
        /// Smaller shares are dropped. Default 0.03.
        min_weight as "minWeight": f64 = 0.03,
    }

    /// A bone pulls only within `radius`.
    Reach {
        radius: f64,
        /// Whether several entries of `bones` may share a vertex.
        across: bool,
        /// The most bones on one vertex.
        max: usize,
        shape: Ramp,
    }

    /// A greyscale PNG of the part's size that gives each vertex a depth, for yaw and pitch deform keys.
    DepthMap {
        image: Name,
        near: Near,
        /// The depth of the nearest level.
        z_scale as "zScale": f64,
        gamma: f64 = 1.0,
        contrast: f64 = 1.0,
        bias: f64 = 0.0,
    }

    /// A greyscale PNG of the part's size whose level is `bone`'s weight.
    SoftMask {
        bone: Name,
        mask: Name,
    }
}

choice! {
    Ramp (loose: false) { Linear = "linear", Smooth = "smooth" }
    Near (loose: false) { White = "white", Black = "black" }
}

/// One entry of a `segments` generator's `bones`.
#[derive(Clone, Debug)]
pub(crate) enum SegmentEntry {
    /// One bone, or several that each descend from the one before.
    Chain(Vec<Name>),
    Span(Span),
}

impl Read for SegmentEntry {
    fn read(node: &Node, reader: &Reader) -> Option<Self> {
        match node {
            Node::StringLit(_) => Name::read(node, reader).map(|bone| Self::Chain(vec![bone])),
            Node::Array(chain) if !chain.elements.is_empty() => {
                Vec::read(node, reader).map(Self::Chain)
            }
            Node::Object(_) => Span::read(node, reader).map(Self::Span),
            _ => reader.mismatch(node, "a bone, an array of bones, or {bone, from, to}"),
        }
    }

    fn schema(definitions: &mut Definitions) -> Value {
        json!({"anyOf": [Name::schema(definitions), Vec::<Name>::schema(definitions), Span::schema(definitions)]})
    }
}
