//! The records in a submission's input buffer. Offsets count 32-bit words.

use bytemuck::{Pod, Zeroable};

macro_rules! records {
    ($($(#[$doc:meta])* $record:ident { $($(#[$field_doc:meta])* $field:ident: $type:ident,)* })*) => {
        $(
            $(#[$doc])*
            #[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
            #[repr(C)]
            pub struct $record { $($(#[$field_doc])* pub $field: $type,)* }
        )*

        pub(crate) fn wgsl() -> String {
            [$(declare(stringify!($record), &[$((stringify!($field), stringify!($type))),*])),*].concat()
        }
    };
}

/// A WGSL struct, and the function `read_<name>` that loads one from the inputs.
fn declare(name: &str, fields: &[(&str, &str)]) -> String {
    let members: Vec<String> = fields
        .iter()
        .map(|(field, kind)| format!("{field}: {kind}"))
        .collect();
    let load = |(index, (_, kind)): (usize, &(&str, &str))| {
        format!("bitcast<{kind}>(inputs[at + {index}u])")
    };
    let loads: Vec<String> = fields.iter().enumerate().map(load).collect();
    format!(
        "struct {name} {{ {} }}\nfn read_{}(at: u32) -> {name} {{ return {name}({}); }}\n",
        members.join(", "),
        name.to_lowercase(),
        loads.join(", ")
    )
}

records! {
    /// The uniform of one dispatch.
    Dispatch {
        /// In the inputs: pairs of first invocation and record offset, ascending.
        table: u32,
        /// How many pairs.
        entries: u32,
        /// How many invocations have work.
        invocations: u32,
        /// Which pass of the fine or the merge stage this is.
        pass_number: u32,
        /// Summary words that one fine pass walks.
        pass_summaries: u32,
        /// Where the vertices start in the scratch.
        vertices: u32,
        /// Where the triangles start in the scratch.
        triangles: u32,
        /// Where the work list starts in the bins.
        work: u32,
        /// Where the tiles' masks start in the bins.
        masks: u32,
        /// Where the loss table starts in the inputs.
        losses: u32,
    }

    /// A rectangle of pixels to draw on.
    Canvas {
        /// Its first column, in the frame.
        left: i32,
        /// Its first row.
        top: i32,
        /// In pixels.
        width: u32,
        /// In pixels.
        height: u32,
        /// RGBA8.
        background: u32,
        /// What the offsets in its draws count from.
        base: u32,
        /// Its first [`Draw`]; the others follow.
        draws: u32,
        /// How many there are.
        draw_count: u32,
        /// Its first vertex in the wave.
        first_vertex: u32,
        /// Its first triangle in the wave.
        first_triangle: u32,
        /// Summary words a tile. A tile is its summaries, then its mask words.
        summaries: u32,
        /// Words a tile.
        tile_words: u32,
        /// Its first tile, among the masks.
        tiles: u32,
        /// Its first plane in the scratch.
        planes: u32,
        /// How many planes are stored.
        plane_count: u32,
        /// A [`Reference`] to score against, or `NONE`.
        reference: u32,
        /// In the bins: four sums for each `SCORE_TILE_ROWS` rows of tiles.
        results: u32,
        /// Among the masks: the bounds that skinning finds for its job; or `NONE`.
        bounds: u32,
        /// `NONE` if its own vertices widen those. Else it is drawn only this many pixels beyond them.
        margin: u32,
    }

    /// A mesh and its paint: all that a draw shares with those of other frames.
    Material {
        /// The mesh, among what is resident. It starts with where each vertex's links start, and where the last one's end.
        mesh: u32,
        /// From there: pairs of matrix index and Q24 weight.
        links: u32,
        /// From there: pairs of Q16 texel coordinates.
        uvs: u32,
        /// From there: RGBA8 for each vertex, or `NONE`.
        colors: u32,
        /// From there: triples of vertex indices.
        corners: u32,
        /// From there: its shape at rest. A shape is a position for each link, and then if it is lit a normal for each.
        rest: u32,
        /// How many links it has.
        link_count: u32,
        /// How many matrices.
        bones: u32,
        /// The page's first texel.
        page: u32,
        /// In texels.
        page_width: u32,
        /// In texels.
        page_height: u32,
        /// RGBA8.
        tint: u32,
        /// RGBA8.
        dark: u32,
        /// The blend mode and `DRAW_` bits.
        flags: u32,
        /// The least alpha that shows, with `DRAW_CUTOFF`.
        cutoff: u32,
        /// The number of its clip within the canvas, from 1; 0 for none.
        clip: u32,
        /// The tag of its first triangle.
        tag: u32,
    }

    /// One sprite on one canvas.
    Draw {
        /// Its first vertex in the canvas.
        first_vertex: u32,
        /// Its first triangle in the canvas.
        first_triangle: u32,
        /// Its [`Material`].
        material: u32,
        /// A matrix for each bone; then, if it is lit, nine words for each.
        matrices: u32,
        /// Its shape, or `NONE` if it is at rest.
        shape: u32,
    }

    /// Some rows of a reference frame, stored as 4×4 blocks behind an index.
    Reference {
        /// The frame's width.
        width: u32,
        /// The frame's height.
        height: u32,
        /// A pixel of a block that has no entry.
        blank: u32,
        /// The first row of blocks that the index covers.
        first_row: u32,
        /// Entries in the index; the blocks follow it.
        index_length: u32,
        /// The number that the index gives the first block.
        first_block: u32,
        /// The index, among what is resident.
        index: u32,
    }

    /// The hash of one canvas.
    Digest {
        /// Its [`Canvas`].
        canvas: u32,
        /// How many chunks it makes.
        chunks: u32,
        /// In the scratch: a node of the tree for each.
        chains: u32,
        /// In the bins.
        results: u32,
    }

    /// The whole-frame sums over one canvas.
    FrameStats {
        /// The candidate's [`Canvas`].
        canvas: u32,
        /// The other frame's, or `NONE`.
        other: u32,
        /// Its [`Reference`].
        reference: u32,
        /// The left edge of the pixels where that is not background.
        ink_left: i32,
        /// Their top edge.
        ink_top: i32,
        /// Their right edge.
        ink_right: i32,
        /// Their bottom edge.
        ink_bottom: i32,
        /// Differences above this count towards columns and rows.
        edge_level: u32,
        /// The left edge of the pixels left out.
        hole_left: i32,
        /// Their top edge.
        hole_top: i32,
        /// Their right edge.
        hole_right: i32,
        /// Their bottom edge.
        hole_bottom: i32,
        /// 1 if the candidate counts as drawn where it has ink.
        drawn_is_ink: u32,
        /// In the bins.
        results: u32,
    }

    /// One subject among its surroundings. Its three canvases share a rectangle.
    Probe {
        /// The subject's [`Canvas`].
        subject: u32,
        /// The first plane of the layers beneath.
        beneath: u32,
        /// The background that they are drawn on.
        background: u32,
        /// The first plane of the layers above.
        above: u32,
        /// The first plane of the contrast.
        contrast: u32,
        /// Its [`Reference`].
        reference: u32,
        /// The canvas reaches this far beyond the summed pixels.
        margin: u32,
        /// The column from which moments are taken, in the frame.
        origin_x: i32,
        /// The row from which moments are taken.
        origin_y: i32,
        /// A `WANT_` value.
        want: u32,
        /// 1 if each triangle has a cell.
        by_triangle: u32,
        /// For each triangle, the patch whose cell it adds to instead; or `NONE`.
        patches: u32,
        /// 1 if a sweep keeps only the best offset of each block.
        peaks_only: u32,
        /// A sweep's grid steps on each side.
        reach: u32,
        /// Pixels a grid step.
        spacing: u32,
        /// Pixels between samples, at least.
        stride: u32,
        /// Its first [`Field`], or `NONE` if its cells are among its results; the others follow.
        fields: u32,
        /// How many there are.
        field_count: u32,
        /// With fields, its cells, among the masks.
        cells: u32,
        /// In the bins.
        results: u32,
    }

    /// How one unknown moves the pixels of one cell: across by `u` and down by `v`.
    Field {
        /// The cell's number.
        cell: u32,
        /// The unknown's number.
        unknown: u32,
        /// How many fields of the same cell come just before it. Their unknowns are lower.
        earlier: u32,
        /// At the probe's origin.
        u: i32,
        /// For each pixel across.
        u_by_x: i32,
        /// For each pixel down.
        u_by_y: i32,
        /// At the probe's origin.
        v: i32,
        /// For each pixel across.
        v_by_x: i32,
        /// For each pixel down.
        v_by_y: i32,
    }
}
