// Skinning: from influences to vertices in Q8 pixels, and how squarely each faces the light.

const HALF = Wide(1u << 27u, 0u);

// One coordinate of one influence, Q12 px.
fn place(row: u32, local: vec3<i32>, is_deep: bool) -> i32 {
    let entries = input_vec3(row);
    var sum = wide_add(wide_add(product(entries.x, local.x), product(entries.y, local.y)), HALF);
    var shift = u32(entries.z);
    if is_deep {
        sum = wide_add(sum, product(entries.z, local.z));
        shift = inputs[row + 3u];
    }
    return i32(wide_shift(sum, 28u).x + shift);
}

// A position or a normal, by its number in the draw's shape.
fn shaped(canvas: Canvas, draw: Draw, material: Material, index: u32) -> vec3<i32> {
    if draw.shape == NONE {
        return resident_vec3(material.mesh + material.rest + 3u * index);
    }
    return input_vec3(canvas.base + draw.shape + 3u * index);
}

fn to_coordinate(sum: Wide) -> u32 {
    let value = wide_shift(sum, 28u);
    let saturated = select(MAX_COORDINATE, -MAX_COORDINATE, i32(value.y) < 0);
    let fits = value.y == widen(i32(value.x)).y;
    return u32(select(saturated, clamp(i32(value.x), -MAX_COORDINATE, MAX_COORDINATE), fits));
}

fn square_root(square: u32) -> i32 {
    var root = 0u;
    for (var bit = 1u << 15u; bit != 0u; bit >>= 1u) {
        root = select(root, root | bit, (root | bit) * (root | bit) <= square);
    }
    return i32(root);
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let canvas = read_canvas(task.record);
    let draw = find_draw(canvas, 0u, task.index);
    let material = read_material(canvas.base + draw.material);
    let is_deep = SOLID && (material.flags & DRAW_DEEP) != 0u;
    let lit = SOLID && (material.flags & DRAW_LIT) != 0u;
    let matrices = canvas.base + draw.matrices;
    var x = HALF;
    var y = HALF;
    var depth = HALF;
    var normal = vec3(0);
    let starts = material.mesh + task.index - draw.first_vertex;
    let links = material.mesh + material.links;
    let end = resident[starts + 1u];
    for (var link = resident[starts]; link < end; link++) {
        let bone = resident[links + 2u * link];
        let weight = i32(resident[links + 2u * link + 1u]);
        let local = shaped(canvas, draw, material, link);
        let rows = matrices + select(6u, 12u, is_deep) * bone;
        x = wide_add(x, product(weight, place(rows, local, is_deep)));
        y = wide_add(y, product(weight, place(rows + select(3u, 4u, is_deep), local, is_deep)));
        if is_deep {
            depth = wide_add(depth, product(weight, place(rows + 8u, local, true)));
        }
        if lit {
            let own = shaped(canvas, draw, material, material.link_count + link);
            let turn = matrices + 12u * material.bones + 9u * bone;
            let turned = vec3(dot(input_vec3(turn), own), dot(input_vec3(turn + 3u), own), dot(input_vec3(turn + 6u), own));
            normal += ((turned >> vec3(14u)) * (weight >> 14u)) >> vec3(10u);
        }
    }
    let at = dispatch.vertices + VERTEX_WORDS * task.number;
    let position = vec2(to_coordinate(x), to_coordinate(y));
    scratch[at] = position.x;
    scratch[at + 1u] = position.y;
    let paints = (material.flags & (DRAW_FAN | DRAW_OCCLUDER)) == 0u;
    if canvas.bounds != NONE && canvas.margin == NONE && paints {
        widen_bounds(canvas, bitcast<vec2<i32>>(position) >> vec2(8u));
    }
    if SOLID {
        normal = clamp(normal, vec3(-MAX_NORMAL), vec3(MAX_NORMAL));
        scratch[at + 2u] = to_coordinate(depth);
        scratch[at + 3u] = u32(dot(normal, LIGHT) / max(square_root(u32(dot(normal, normal))), 1));
    }
}
