// The bindings of every stage: eight storage buffers, which is what every adapter offers.

@group(0) @binding(0) var<uniform> dispatch: Dispatch;
@group(0) @binding(1) var<storage, read> inputs: array<u32>;
// Planes of pixels, then vertices, then triangles.
@group(0) @binding(2) var<storage, read_write> scratch: array<u32>;
// Results, then the work list, then the tiles' masks. Zeroed before each wave.
@group(0) @binding(3) var<storage, read_write> bins: array<atomic<u32>>;
// Meshes and references, which outlast a submission.
@group(0) @binding(4) var<storage, read> resident: array<u32>;
@group(0) @binding(5) var<storage, read> texels_0: array<u32>;
@group(0) @binding(6) var<storage, read> texels_1: array<u32>;
@group(0) @binding(7) var<storage, read> texels_2: array<u32>;
@group(0) @binding(8) var<storage, read> texels_3: array<u32>;

struct Task {
    // Offset of the record in the inputs, or NONE past the end of the work.
    record: u32,
    // This invocation's place among the record's, and among all.
    index: u32,
    number: u32,
}

// Finds an invocation's record by bisecting the dispatch's table.
fn find_task(id: vec3<u32>) -> Task {
    let number = id.y * GROUPS_ACROSS * GROUP + id.x;
    if number >= dispatch.invocations {
        return Task(NONE, 0u, 0u);
    }
    var low = 0u;
    for (var span = dispatch.entries; span > 1u; span -= span / 2u) {
        let middle = low + span / 2u;
        low = select(low, middle, inputs[dispatch.table + 2u * middle] <= number);
    }
    let entry = dispatch.table + 2u * low;
    return Task(inputs[entry + 1u], number - inputs[entry], number);
}

// The draw of a canvas that holds one of its vertices, by word 0 of a draw, or one of its triangles, by word 1.
fn find_draw(canvas: Canvas, word: u32, index: u32) -> Draw {
    var low = 0u;
    for (var span = canvas.draw_count; span > 1u; span -= span / 2u) {
        let middle = low + span / 2u;
        low = select(low, middle, inputs[canvas.draws + DRAW_WORDS * middle + word] <= index);
    }
    return read_draw(canvas.draws + DRAW_WORDS * low);
}

fn resident_vec3(at: u32) -> vec3<i32> {
    return bitcast<vec3<i32>>(vec3(resident[at], resident[at + 1u], resident[at + 2u]));
}

fn input_vec3(at: u32) -> vec3<i32> {
    return bitcast<vec3<i32>>(vec3(inputs[at], inputs[at + 1u], inputs[at + 2u]));
}

fn bytes(word: u32) -> vec4<u32> {
    return (vec4(word) >> vec4(0u, 8u, 16u, 24u)) & vec4(255u);
}

fn tiles_across(canvas: Canvas) -> u32 {
    return (canvas.width + TILE.x - 1u) / TILE.x;
}

// A pixel of one of a canvas's planes, as stored.
fn plane_at(canvas: Canvas, planes: u32, plane: u32, pixel: vec2<u32>) -> u32 {
    return planes + (plane * canvas.height + pixel.y) * canvas.width + pixel.x;
}
