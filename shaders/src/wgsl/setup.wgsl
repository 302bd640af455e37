// Triangle setup and binning. Each triangle sets its own bit in each tile that it may cover, so bit order is draw
// order: there is nothing to sort, and no list that can overflow.

// What the planes of one triangle share. Coordinates are Q8 px from the canvas's corner, one component a corner.
struct Interpolator {
    xs: vec3<i32>,
    ys: vec3<i32>,
    reciprocal: u32,
    shift: u32,
}

// The tiles round a triangle.
struct Footprint {
    edge_0: Edge,
    edge_1: Edge,
    edge_2: Edge,
    corner: vec2<u32>,
    // Words from one tile's masks to those of the next, across and down.
    tile_strides: vec2<u32>,
    across: u32,
    tiles: u32,
    // Where its canvas's masks start in the bins, and how many summaries head each tile's.
    masks: u32,
    summaries: u32,
    // Its number in the canvas.
    triangle: u32,
}

// A triangle with more tiles is binned by the whole workgroup. One invocation would keep the next stage waiting.
const FEW_TILES = 16u;

var<workgroup> large: array<Footprint, GROUP>;
var<workgroup> large_count: atomic<u32>;

fn make_edge(start: vec2<i32>, end: vec2<i32>) -> Edge {
    let a = start.y - end.y;
    let b = end.x - start.x;
    // A centre exactly on the edge belongs to the triangle on its right, or below a level edge.
    let excluded = i32(a < 0 || (a == 0 && b <= 0));
    let c = wide_sub(wide_add(product(a, 128 - start.x), product(b, 128 - start.y)), widen(excluded));
    return Edge(a, b, i32(wide_shift(c, 20u).x), i32((c.x >> 8u) & 4095u));
}

fn store_edge(at: u32, edge: Edge) {
    scratch[at] = u32(edge.x);
    scratch[at + 1u] = u32(edge.y);
    scratch[at + 2u] = u32(edge.z);
    scratch[at + 3u] = u32(edge.w);
}

fn make_interpolator(xs: vec3<i32>, ys: vec3<i32>, area: Wide) -> Interpolator {
    let small = area.y == 0u;
    let zeros = countLeadingZeros(select(area.y, area.x, small));
    let top_bits = select((area.y << zeros) | ((area.x >> 1u) >> (31u - zeros)), area.x << zeros, small);
    // Long division of 2^63 - 1.
    var remainder = 0x7FFFFFFFu;
    var quotient = 0u;
    for (var step = 0u; step < 32u; step++) {
        let doubled = (remainder << 1u) | 1u;
        let goes = remainder >= 0x80000000u || doubled >= top_bits;
        remainder = select(doubled, doubled - top_bits, goes);
        quotient = (quotient << 1u) | u32(goes);
    }
    return Interpolator(xs, ys, quotient, select(64u, 32u, small) - zeros + 7u);
}

// The low 64 bits of the 96-bit product with the reciprocal, shifted.
fn divide(numerator: Wide, by: Interpolator) -> Wide {
    let low = unsigned_product(numerator.x, by.reciprocal);
    let high = wide_add(wide_times(Wide(by.reciprocal, 0u), i32(numerator.y)), Wide(low.y, 0u));
    let words = select(vec3(high, u32(i32(high.y) >> 31u)), vec3(low.x, high), by.shift < 32u);
    return Wide(funnel(words.x, words.y, by.shift & 31u), funnel(words.y, words.z, by.shift & 31u));
}

// Stores plane number `plane`: bits 16 to 47 of dx, dy and the origin, then their low 16 bits.
fn store_plane(record: u32, plane: u32, values: vec3<i32>, by: Interpolator) {
    let dv = values.yz - values.x;
    let x = by.xs.yz - by.xs.x;
    let y = by.ys.yz - by.ys.x;
    let dx = divide(wide_sub(product(dv.x, y.y), product(dv.y, y.x)), by);
    let dy = divide(wide_sub(product(dv.y, x.x), product(dv.x, x.y)), by);
    let to_first_centre = wide_shift(wide_add(wide_times(dx, 128 - by.xs.x), wide_times(dy, 128 - by.ys.x)), 8u);
    let at = record + TRIANGLE_PLANES + PLANE_WORDS * plane;
    scratch[at] = wide_shift(dx, 16u).x;
    scratch[at + 1u] = wide_shift(dy, 16u).x;
    scratch[at + 2u] = wide_shift(to_first_centre, 16u).x + u32(values.x);
    scratch[at + 3u] = (dx.x & 0xFFFFu) | (dy.x << 16u);
    scratch[at + 4u] = to_first_centre.x & 0xFFFFu;
}

fn from_mesh(material: Material, offsets: vec3<u32>) -> vec3<u32> {
    let at = material.mesh + offsets;
    return vec3(resident[at.x], resident[at.y], resident[at.z]);
}

// One word of each corner's skinned vertex. The mesh's are numbered from `first_vertex`.
fn from_vertices(first_vertex: u32, corners: vec3<u32>, word: u32) -> vec3<i32> {
    let at = dispatch.vertices + VERTEX_WORDS * (first_vertex + corners) + word;
    return bitcast<vec3<i32>>(vec3(scratch[at.x], scratch[at.y], scratch[at.z]));
}

fn store_solid_planes(record: u32, first_vertex: u32, material: Material, corners: vec3<u32>, back_facing: bool, by: Interpolator) {
    store_plane(record, 2u, from_vertices(first_vertex, corners, 2u) << vec3(6u), by);
    let facing = from_vertices(first_vertex, corners, 3u) * select(1, -1, back_facing);
    let lit = AMBIENT + (((256 - AMBIENT) * max(facing, vec3(0))) >> vec3(8u));
    var colors = vec3(0xFFFFFFFFu);
    if material.colors != NONE {
        colors = from_mesh(material, material.colors + corners);
    }
    for (var channel = 0u; channel < 4u; channel++) {
        let levels = vec3<i32>((colors >> vec3(8u * channel)) & vec3(255u));
        let light = select(lit, vec3(256), channel == 3u || (material.flags & DRAW_LIT) == 0u);
        store_plane(record, 3u + channel, ((levels * light) << vec3(8u)) + (1 << 15u), by);
    }
}

// Whether the tile's corner that lies farthest inside the edge is inside it.
fn reaches(edge: Edge, tile: vec2<u32>) -> bool {
    return edge_at(edge, vec2<i32>(tile * TILE + select(vec2(0u), TILE - 1u, edge.xy > vec2(0)))) >= 0;
}

// Sets a triangle's bit in every `stride`th of its tiles. Nothing is read back, so no tile waits for memory.
fn mark(footprint: Footprint, first: u32, stride: u32) {
    let word = footprint.triangle / 32u;
    for (var index = first; index < footprint.tiles; index += stride) {
        let tile = footprint.corner + vec2(index % footprint.across, index / footprint.across);
        if reaches(footprint.edge_0, tile) && reaches(footprint.edge_1, tile) && reaches(footprint.edge_2, tile) {
            let start = footprint.masks + dot(tile, footprint.tile_strides);
            atomicOr(&bins[start + word / 32u], 1u << (word & 31u));
            atomicOr(&bins[start + footprint.summaries + word], 1u << (footprint.triangle & 31u));
        }
    }
}

// Stores a triangle's record. One that shows no pixel has no tiles.
fn set_up(task: Task) -> Footprint {
    if task.record == NONE {
        return Footprint();
    }
    let canvas = read_canvas(task.record);
    let draw = find_draw(canvas, 1u, task.index);
    let material = read_material(canvas.base + draw.material);
    let first_vertex = canvas.first_vertex + draw.first_vertex;
    let triangle = task.index - draw.first_triangle;
    var corners = vec3<u32>(resident_vec3(material.mesh + material.corners + 3u * triangle));
    var xs = from_vertices(first_vertex, corners, 0u) - 256 * canvas.left;
    var ys = from_vertices(first_vertex, corners, 1u) - 256 * canvas.top;
    var drawn = inner_bounds(canvas, 0u);
    if canvas.margin != NONE {
        drawn = meet(drawn, read_bounds(canvas, i32(canvas.margin)));
    }
    let first = max((vec2(min(xs.x, min(xs.y, xs.z)), min(ys.x, min(ys.y, ys.z))) + 127) >> vec2(8u), drawn.first);
    let beyond = (vec2(max(xs.x, max(xs.y, xs.z)), max(ys.x, max(ys.y, ys.z))) + 128) >> vec2(8u);
    let last = min(beyond, drawn.end) - 1;
    var area = wide_sub(product(xs.y - xs.x, ys.z - ys.x), product(xs.z - xs.x, ys.y - ys.x));
    let negative = i32(area.y) < 0;
    // With y down, a triangle that the eye sees counter-clockwise has a negative area.
    let back_facing = negative == ((material.flags & DRAW_MIRRORED) != 0u);
    if (area.x | area.y) == 0u || any(first > last) || (back_facing && (material.flags & DRAW_CULL) != 0u) {
        return Footprint();
    }
    if negative {
        area = wide_sub(Wide(), area);
        corners = corners.xzy;
        xs = xs.xzy;
        ys = ys.xzy;
    }

    let record = dispatch.triangles + TRIANGLE_WORDS * task.number;
    let edge_0 = make_edge(vec2(xs.x, ys.x), vec2(xs.y, ys.y));
    let edge_1 = make_edge(vec2(xs.y, ys.y), vec2(xs.z, ys.z));
    let edge_2 = make_edge(vec2(xs.z, ys.z), vec2(xs.x, ys.x));
    scratch[record + TRIANGLE_MATERIAL] = canvas.base + draw.material;
    scratch[record + TRIANGLE_TAG] = material.tag + select(0u, triangle, (material.flags & DRAW_TAG_TRIANGLES) != 0u);
    store_edge(record + TRIANGLE_EDGES, edge_0);
    store_edge(record + TRIANGLE_EDGES + EDGE_WORDS, edge_1);
    store_edge(record + TRIANGLE_EDGES + 2u * EDGE_WORDS, edge_2);
    let by = make_interpolator(xs, ys, area);
    store_plane(record, 0u, vec3<i32>(from_mesh(material, material.uvs + 2u * corners)), by);
    store_plane(record, 1u, vec3<i32>(from_mesh(material, material.uvs + 2u * corners + 1u)), by);
    if SOLID && (material.flags & DRAW_SOLID) != 0u {
        store_solid_planes(record, first_vertex, material, corners, back_facing, by);
    }

    let corner = vec2<u32>(first) / TILE;
    let size = vec2<u32>(last) / TILE - corner + 1u;
    let tile_strides = vec2(1u, tiles_across(canvas)) * canvas.tile_words;
    let masks = dispatch.masks + canvas.tiles;
    return Footprint(edge_0, edge_1, edge_2, corner, tile_strides, size.x, size.x * size.y, masks, canvas.summaries, task.index);
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let own = set_up(find_task(id));
    if own.tiles > FEW_TILES {
        large[atomicAdd(&large_count, 1u)] = own;
    } else {
        mark(own, 0u, 1u);
    }
    workgroupBarrier();
    let count = atomicLoad(&large_count);
    for (var at = 0u; at < count; at++) {
        mark(large[at], lane, GROUP);
    }
}
