// Fine rasterising: one workgroup for each listed tile, with a column of four pixels in each invocation's registers.
//
// Mesa 22 silently ends an invocation's loops after 65,535 iterations in all. So a canvas with many triangles takes
// several passes, and keeps its pixels in the scratch in between. Loops test last, because lavapipe runs a body to its end,
// masked, after a `break` at its start.

const ROWS = vec4(0u, 1u, 2u, 3u);
const SIGN = Column(0x80000000u);
// Whether a tile has so many columns that most triangles miss most of them.
const SIFTS = TILE.x * TILE.y >= 128u;

// The column's top pixel, from the canvas's corner.
var<private> pixel: vec2<u32>;
var<private> color: Column;
var<private> tag: Column;
var<private> through: Column;
var<private> depth: vec4<i32>;
// The clip whose interior `inside` holds.
var<private> clip: u32;
var<private> inside: vec4<bool>;

// How the tile changes the score of a blank frame.
var<workgroup> changes: array<atomic<u32>, 4>;

fn covers(record: u32, edge_number: u32) -> vec4<i32> {
    let at = record + TRIANGLE_EDGES + EDGE_WORDS * edge_number;
    let edge = bitcast<Edge>(vec4(scratch[at], scratch[at + 1u], scratch[at + 2u], scratch[at + 3u]));
    return edge_at(edge, vec2<i32>(pixel)) + edge.y * vec4<i32>(ROWS);
}

fn interpolate(record: u32, plane: u32) -> vec4<i32> {
    let at = record + TRIANGLE_PLANES + PLANE_WORDS * plane;
    let rows = pixel.y + ROWS;
    let fractions = scratch[at + 3u];
    let low = (fractions & 0xFFFFu) * pixel.x + scratch[at + 4u] + (fractions >> 16u) * rows;
    return bitcast<vec4<i32>>(scratch[at] * pixel.x + scratch[at + 2u] + scratch[at + 1u] * rows + (low >> Column(16u)));
}

fn interpolate_level(record: u32, index: u32) -> Column {
    return Column(clamp(interpolate(record, 3u + index) >> vec4(16u), vec4(0), vec4(255))) << Column(8u * index);
}

// Whether a step of one pixel, across or down, passes over at most one texel. Steps are Q8, rounded down, up to 2.
fn is_magnified(record: u32) -> bool {
    let u = record + TRIANGLE_PLANES;
    let v = u + PLANE_WORDS;
    let gradients = bitcast<vec4<i32>>(vec4(scratch[u], scratch[v], scratch[u + 1u], scratch[v + 1u]));
    let steps = min(bitcast<vec4<u32>>(abs(gradients)) >> vec4(8u), vec4(512u));
    return max(dot(steps.xy, steps.xy), dot(steps.zw, steps.zw)) <= 256u * 256u;
}

fn coverage(record: u32) -> vec4<bool> {
    return (covers(record, 0u) | covers(record, 1u) | covers(record, 2u)) >= vec4(0);
}

fn paint(record: u32, keep_through: bool) {
    var shown = coverage(record);
    if !any(shown) {
        return;
    }
    let material = read_material(scratch[record + TRIANGLE_MATERIAL]);
    if material.clip != 0u {
        inside &= vec4(material.clip == clip);
        clip = material.clip;
        let fan = (material.flags & DRAW_FAN) != 0u;
        inside = inside != (shown & vec4(fan));
        shown &= (inside != vec4((material.flags & DRAW_INVERSE) != 0u)) & vec4(!fan);
    }
    let solid = SOLID && (material.flags & DRAW_SOLID) != 0u;
    var light = Column(material.tint);
    var nearness = depth;
    if solid {
        nearness = interpolate(record, 2u);
        shown &= nearness > depth;
        let red_green = interpolate_level(record, 0u) | interpolate_level(record, 1u);
        light = times(red_green | interpolate_level(record, 2u) | interpolate_level(record, 3u), light);
    }
    var u = interpolate(record, 0u);
    var v = interpolate(record, 1u);
    // At a texel's centre, bilinear sampling gives that texel alone.
    if NEAREST && (material.flags & select(DRAW_NEAREST_MINIFIED, DRAW_NEAREST_MAGNIFIED, is_magnified(record))) != 0u {
        u = (u + HALF_TEXEL) & vec4(WHOLE_TEXELS);
        v = (v + HALF_TEXEL) & vec4(WHOLE_TEXELS);
    }
    var source = sample(material, u, v, shown);
    if solid || material.tint != 0xFFFFFFFFu || material.dark != 0u {
        source = tint(source, light, material.dark);
    }
    if solid && (material.flags & DRAW_CUTOFF) != 0u {
        shown &= channel(source, 3u) >= Column(material.cutoff);
        if any(shown & (source < ~RGB)) {
            source = opaque(source);
        }
        source = select(Column(0u), source, shown & vec4((material.flags & DRAW_OCCLUDER) == 0u));
        depth = select(depth, nearness, shown);
    }
    // A transparent source changes nothing in any mode, so pixels that are not shown need no mask.
    let mode = material.flags & BLEND_BITS;
    color = blend(mode, source, color);
    tag = select(tag, Column(scratch[record + TRIANGLE_TAG]), source > RGB);
    if keep_through {
        through = transmit(mode, source, through);
    }
}

// Rows past the canvas's bottom repeat its last.
fn load_plane(canvas: Canvas, plane: u32) -> Column {
    let at = plane_at(canvas, canvas.planes, plane, pixel) + min(ROWS, vec4(canvas.height - 1u - pixel.y)) * canvas.width;
    return Column(scratch[at.x], scratch[at.y], scratch[at.z], scratch[at.w]);
}

fn store_plane(canvas: Canvas, plane: u32, values: Column) {
    let at = plane_at(canvas, canvas.planes, plane, pixel);
    let rows = select(0u, canvas.height - pixel.y, plane < canvas.plane_count);
    if rows > 0u { scratch[at] = values.x; }
    if rows > 1u { scratch[at + canvas.width] = values.y; }
    if rows > 2u { scratch[at + 2u * canvas.width] = values.z; }
    if rows > 3u { scratch[at + 3u * canvas.width] = values.w; }
}

// How one pixel changes the score of a blank frame: union delta, frame delta, union pixels and candidate pixels.
fn score_change(canvas: Canvas, reference: Reference, row: u32, own: u32, drawn: bool) -> vec4<u32> {
    if pixel.y + row >= canvas.height || (!drawn && own == canvas.background) {
        return vec4(0u);
    }
    let wanted = reference_pixel(reference, vec2<i32>(vec2(pixel.x, pixel.y + row)) + vec2(canvas.left, canvas.top));
    let ink = (wanted >> 24u) > BACKGROUND_TOLERANCE;
    let error = delta(own, wanted);
    let blank = delta(canvas.background, wanted);
    return vec4(select(0u, error, ink || drawn) - select(0u, blank, ink), error - blank, u32(drawn && !ink), u32(drawn));
}

fn score(canvas: Canvas) {
    let reference = read_reference(canvas.reference);
    let change = score_change(canvas, reference, 0u, color.x, tag.x != 0u) + score_change(canvas, reference, 1u, color.y, tag.y != 0u)
        + score_change(canvas, reference, 2u, color.z, tag.z != 0u) + score_change(canvas, reference, 3u, color.w, tag.w != 0u);
    if any(change != vec4(0u)) {
        atomicAdd(&changes[0], change.x);
        atomicAdd(&changes[1], change.y);
        atomicAdd(&changes[2], change.z);
        atomicAdd(&changes[3], change.w);
    }
}

// The triangle of the lowest bit in a mask word, whose first is number `first` of the wave.
fn lowest_record(first: u32, bits: u32) -> u32 {
    return dispatch.triangles + TRIANGLE_WORDS * (first + firstTrailingBit(bits));
}

// Those of a mask word's triangles, at least one, that cover some pixel of this column.
fn covering(first: u32, marks: u32) -> u32 {
    var found = 0u;
    var bits = marks;
    loop {
        let lowest = bits & (0u - bits);
        found |= select(0u, lowest, any(coverage(lowest_record(first, bits))));
        bits ^= lowest;
        continuing {
            break if bits == 0u;
        }
    }
    return found;
}

// Neighbouring triangles seldom overlap. So if each column takes only its own, a warp paints many of them at once.
fn paint_word(first: u32, marks: u32, keep_through: bool) {
    var bits = marks;
    if SIFTS {
        bits = covering(first, marks);
    }
    if bits != 0u {
        loop {
            paint(lowest_record(first, bits), keep_through);
            bits &= bits - 1u;
            continuing {
                break if bits == 0u;
            }
        }
    }
}

// A place in a tile's masks: the next summary to read, the words left in the last one, and the triangles left in a word.
struct Cursor {
    summary: u32,
    words: u32,
    word: u32,
    bits: u32,
}

// Moves on until some triangle is left, if any is before summary `end`. The masks start at `at`, with `count` summaries.
fn seek(cursor: ptr<function, Cursor>, at: u32, count: u32, end: u32) -> bool {
    loop {
        if cursor.bits == 0u && cursor.words == 0u && cursor.summary < end {
            cursor.words = atomicLoad(&bins[at + cursor.summary]);
            cursor.summary++;
        }
        if cursor.bits == 0u && cursor.words != 0u {
            cursor.word = 32u * (cursor.summary - 1u) + firstTrailingBit(cursor.words);
            cursor.words &= cursor.words - 1u;
            cursor.bits = atomicLoad(&bins[at + count + cursor.word]);
        }
        continuing {
            break if cursor.bits != 0u || cursor.summary >= end;
        }
    }
    return cursor.bits != 0u;
}

fn draw_column(canvas: Canvas, tile: vec2<u32>) {
    let first_summary = dispatch.pass_number * dispatch.pass_summaries;
    if pixel.x >= canvas.width || pixel.y >= canvas.height || first_summary >= canvas.summaries {
        return;
    }
    color = Column(canvas.background);
    through = ~Column(0u);
    depth = bitcast<vec4<i32>>(SIGN);
    if dispatch.pass_number > 0u {
        color ^= load_plane(canvas, PLANE_COLOR);
        tag = load_plane(canvas, PLANE_TAG);
        through = ~load_plane(canvas, PLANE_THROUGH);
        depth = bitcast<vec4<i32>>(load_plane(canvas, PLANE_DEPTH) ^ SIGN);
        let clips = load_plane(canvas, PLANE_CLIP);
        clip = clips.x >> 1u;
        inside = (clips & Column(1u)) != Column(0u);
    }

    let summaries = dispatch.masks + canvas.tiles + (tile.y * tiles_across(canvas) + tile.x) * canvas.tile_words;
    let end_summary = min(first_summary + dispatch.pass_summaries, canvas.summaries);
    var cursor = Cursor(first_summary, 0u, 0u, 0u);
    if seek(&cursor, summaries, canvas.summaries, end_summary) {
        loop {
            paint_word(canvas.first_triangle + 32u * cursor.word, cursor.bits, canvas.plane_count > PLANE_THROUGH);
            continuing {
                cursor.bits = 0u;
                break if !seek(&cursor, summaries, canvas.summaries, end_summary);
            }
        }
    }

    if canvas.plane_count > 0u {
        store_plane(canvas, PLANE_COLOR, color ^ Column(canvas.background));
        store_plane(canvas, PLANE_TAG, tag);
        store_plane(canvas, PLANE_THROUGH, ~through);
        store_plane(canvas, PLANE_DEPTH, bitcast<Column>(depth) ^ SIGN);
        store_plane(canvas, PLANE_CLIP, Column(inside) | Column(clip << 1u));
    }
    if canvas.reference != NONE && end_summary == canvas.summaries {
        score(canvas);
    }
}

@compute @workgroup_size(TILE.x, TILE.y / COLUMN)
fn main(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_id) local: vec3<u32>) {
    let entry = group.y * GROUPS_ACROSS + group.x;
    var sums = 0u;
    if entry < atomicLoad(&bins[dispatch.work + 3u]) {
        let listed = dispatch.work + WORK_HEADER + 2u * entry;
        let canvas = read_canvas(atomicLoad(&bins[listed]));
        let packed = atomicLoad(&bins[listed + 1u]);
        let tile = vec2(packed & 0xFFFFu, packed >> 16u);
        pixel = tile * TILE + vec2(local.x, local.y * COLUMN);
        draw_column(canvas, tile);
        sums = canvas.results + SCORE_WORDS * (tile.y / SCORE_TILE_ROWS);
    }
    workgroupBarrier();
    if local.y == 0u && local.x < SCORE_WORDS {
        let change = atomicLoad(&changes[local.x]);
        if change != 0u {
            atomicAdd(&bins[sums + local.x], change);
        }
    }
}
