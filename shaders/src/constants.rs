//! Numbers that the host and the shaders share.

macro_rules! constants {
    ($($(#[$doc:meta])* $name:ident: $type:ident = $value:expr;)*) => {
        $($(#[$doc])* pub const $name: $type = $value;)*

        pub(crate) fn wgsl() -> String {
            [$(format!("const {}: {} = {};\n", stringify!($name), stringify!($type), $name)),*].concat()
        }
    };
}

/// Towards the light, in view space, Q8: from the upper left, in front.
pub const LIGHT: [i32; 3] = [-90, 128, 202];

constants! {
    /// The light on a surface that faces away, of 256.
    AMBIENT: i32 = 88;
    /// The largest magnitude of a vertex coordinate, Q8 px.
    MAX_COORDINATE: i32 = (1 << 23) - 1;
    /// The largest magnitude of a skinned normal's component, so that its squared length fits 31 bits.
    MAX_NORMAL: i32 = 26_000;
    /// Half a texel, Q16.
    HALF_TEXEL: i32 = 1 << 15;
    /// The bits of a Q16 texture coordinate that count whole texels.
    WHOLE_TEXELS: i32 = -(1 << 16);
    /// A pixel is ink if some channel differs from the background by more than this.
    BACKGROUND_TOLERANCE: u32 = 8;
    /// A loss of 1.
    LOSS_UNIT: i32 = 1024;
    /// Sums of squares below this have a loss entry each; above, 64 share one.
    FINE_LOSS_ENTRIES: u32 = 2048;
    /// How far a pixel's sums in a probe reach for input: one pixel for the gradient, one for the blur.
    STENCIL: i32 = 2;
    /// The most samples of a sweep, which bounds a shader's loop.
    MOST_SAMPLES: u32 = 1024;
    /// A sweep's sample lets at most this much through.
    MOST_THROUGH: u32 = 191;
    /// Offsets along each side of a block, of which a sweep may keep only the best.
    SWEEP_BLOCK: u32 = 3;
    /// Bits for an offset's place in its block.
    PEAK_PLACE_BITS: u32 = 4;
    /// Makes any gain of a sweep positive: it has at most 1,024 samples, and each loses under 8.
    PEAK_BIAS: i32 = 1 << 23;

    /// An offset that points at nothing.
    NONE: u32 = u32::MAX;
    /// Invocations in a workgroup, for every stage but the fine one.
    GROUP: u32 = 64;
    /// Workgroups in one row of a dispatch. A dimension ends at 65,535, so dispatches are folded into rows.
    GROUPS_ACROSS: u32 = 64;
    /// Pixels, one above another, that a fine invocation holds as one vector.
    COLUMN: u32 = 4;
    /// Pixels, one above another, that a measuring invocation visits; also the tiles of a listing one.
    RUN: u32 = 8;
    /// Triangles that one summary word of a tile stands for: 32 mask words of 32.
    SUMMARY_TRIANGLES: u32 = 1024;
    /// Words of a skinned vertex: x, y, depth and facing.
    VERTEX_WORDS: u32 = 4;
    /// Words of a triangle in a flat wave.
    FLAT_TRIANGLE_WORDS: u32 = 24;
    /// Words of a triangle in a wave with solid draws.
    SOLID_TRIANGLE_WORDS: u32 = 49;
    /// Words before the entries of the work list: its indirect dispatch size, then its length.
    WORK_HEADER: u32 = 4;

    /// The plane of colour, XOR the background. Every plane stores "untouched" as 0.
    PLANE_COLOR: u32 = 0;
    /// The plane of tags.
    PLANE_TAG: u32 = 1;
    /// The plane of transmission, inverted.
    PLANE_THROUGH: u32 = 2;
    /// The plane of depth, with its sign bit flipped; kept only between passes.
    PLANE_DEPTH: u32 = 3;
    /// The plane of clip number times 2, plus 1 if inside; kept only between passes.
    PLANE_CLIP: u32 = 4;
    /// Planes of a probe's contrast: error, supply, and the two gradients.
    CONTRAST_PLANES: u32 = 4;

    /// The bits of a draw's flags that hold its blend mode.
    BLEND_BITS: u32 = 3;
    /// A blend mode.
    BLEND_NORMAL: u32 = 0;
    /// A blend mode.
    BLEND_ADDITIVE: u32 = 1;
    /// A blend mode.
    BLEND_MULTIPLY: u32 = 2;
    /// A blend mode.
    BLEND_SCREEN: u32 = 3;
    /// The draw is a clip's fan: it toggles, and paints nothing.
    DRAW_FAN: u32 = 1 << 2;
    /// The draw shows outside its clip.
    DRAW_INVERSE: u32 = 1 << 3;
    /// The draw has depth and vertex colour.
    DRAW_SOLID: u32 = 1 << 4;
    /// Back faces are left out.
    DRAW_CULL: u32 = 1 << 5;
    /// The front is the clockwise side.
    DRAW_MIRRORED: u32 = 1 << 6;
    /// Alpha is tested against the cut-off, and depth is written.
    DRAW_CUTOFF: u32 = 1 << 7;
    /// u wraps round the page.
    DRAW_REPEAT_U: u32 = 1 << 8;
    /// v wraps round the page.
    DRAW_REPEAT_V: u32 = 1 << 9;
    /// Each triangle has its own tag.
    DRAW_TAG_TRIANGLES: u32 = 1 << 10;
    /// With `DRAW_CUTOFF`: it writes depth and no colour.
    DRAW_OCCLUDER: u32 = 1 << 11;
    /// Triangles that are drawn smaller than their texels take the nearest one.
    DRAW_NEAREST_MINIFIED: u32 = 1 << 12;
    /// The others do.
    DRAW_NEAREST_MAGNIFIED: u32 = 1 << 13;

    /// A bone's matrix has twelve words, and not the six of a flat one.
    DRAW_DEEP: u32 = 1 << 14;
    /// It has normals.
    DRAW_LIT: u32 = 1 << 15;
    /// Words of a [`crate::Draw`].
    DRAW_WORDS: u32 = (size_of::<crate::Draw>() / 4) as u32;

    /// Words of the sums of a score.
    SCORE_WORDS: u32 = 4;
    /// Rows of tiles that share those. A tile is at most 32 px high, so they fit 31 bits at any frame size.
    SCORE_TILE_ROWS: u32 = 8;

    /// Words that BLAKE3 hashes as one leaf of its tree.
    CHUNK_WORDS: u32 = 256;
    /// Words of a node of that tree.
    CHAIN_WORDS: u32 = 8;
    /// Words of a digest's results: 128 bits, and then 1 if any pixel is not background.
    DIGEST_WORDS: u32 = 5;

    /// A probe gathers only its totals.
    WANT_TOTALS: u32 = 0;
    /// A probe gathers the sums of a step.
    WANT_STEP: u32 = 1;
    /// A probe gathers where its subject shows.
    WANT_COVERAGE: u32 = 2;
    /// A probe gathers the sums of its subject's colours.
    WANT_COLOR: u32 = 3;
    /// The two-word sums at the start of a stats pass's results. Maxima follow, and then lists.
    STATS_SUMS: u32 = 13;
    /// The same for a probe.
    PROBE_SUMS: u32 = 5;
    /// How many maxima.
    MAXIMA: u32 = 4;
    /// Words of one cell of a step: 24 wide sums.
    CELL_WORDS: u32 = 48;
    /// Words of the three wide sums of alpha that a coverage probe's list starts with.
    ALPHA_WORDS: u32 = 6;
    /// Words of each cell that follows: six wide sums of visibility.
    COVERAGE_WORDS: u32 = 12;
    /// Words of a [`crate::Field`].
    FIELD_WORDS: u32 = (size_of::<crate::Field>() / 4) as u32;
    /// Left and top edges are stored as this minus the edge, so that all four are maxima from 0.
    EDGE_BIAS: i32 = 1 << 16;
    /// Words of the bounds of some vertices: left, top, right and bottom.
    BOUNDS_WORDS: u32 = 4;
}
