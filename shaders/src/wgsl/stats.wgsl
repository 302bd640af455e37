// Every whole-frame sum, from drawn pictures.

// A delta as it counts over the union, over the reference's ink, and over the frame.
fn pairing(value: u32, drawn: bool, ink: bool) -> vec3<u32> {
    return vec3(u32(drawn || ink), u32(ink), 1u) * value;
}

fn accumulate_three(results: u32, first: u32, values: vec3<u32>) {
    accumulate(results + 2u * first, Wide(values.x, 0u));
    accumulate(results + 2u * first + 2u, Wide(values.y, 0u));
    accumulate(results + 2u * first + 4u, Wide(values.z, 0u));
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let stats = read_framestats(task.record);
    let canvas = read_canvas(stats.canvas);
    let reference = read_reference(stats.reference);
    let run = find_run(canvas, 0u, task.index);
    let columns = stats.results + LISTS_START;
    let rows = columns + canvas.width;
    // Pixels in the union, drawn, and inked.
    var counts = vec3(0u);
    var to_reference = vec3(0u);
    var to_other = vec3(0u);
    var other_to_reference = vec3(0u);
    var changed = 0u;
    var largest_change = 0u;
    var column_mass = 0u;
    for (var pixel = run.first; pixel.y < run.end; pixel.y++) {
        let place = vec2<i32>(pixel) + vec2(canvas.left, canvas.top);
        if all(place >= vec2(stats.hole_left, stats.hole_top)) && all(place < vec2(stats.hole_right, stats.hole_bottom)) {
            continue;
        }
        let color = scratch[plane_at(canvas, canvas.planes, PLANE_COLOR, pixel)] ^ canvas.background;
        let tag = scratch[plane_at(canvas, canvas.planes, PLANE_TAG, pixel)];
        let wanted = reference_pixel(reference, place);
        let error = delta(color, wanted);
        let from_background = largest_step(color, canvas.background);
        let drawn = select(tag != 0u, from_background > BACKGROUND_TOLERANCE, stats.drawn_is_ink != 0u);
        let ink = (wanted >> 24u) > BACKGROUND_TOLERANCE;
        counts += vec3<u32>(vec3(drawn || ink, drawn, ink));
        to_reference += pairing(error, drawn, ink);
        if from_background > stats.edge_level {
            column_mass += from_background;
            atomicAdd(&bins[rows + pixel.y], from_background);
        }
        if stats.want_map != 0u {
            let entry = (tag << OWNER_SHIFT) | select(0u, LIGHTER, delta(color, 0u) > delta(wanted, 0u)) | error;
            atomicStore(&bins[rows + canvas.height + pixel.y * canvas.width + pixel.x], entry);
        }
        if stats.other != NONE {
            let other_canvas = read_canvas(stats.other);
            let other = scratch[plane_at(canvas, other_canvas.planes, PLANE_COLOR, pixel)] ^ other_canvas.background;
            to_other += pairing(delta(color, other), drawn, ink);
            other_to_reference += pairing(delta(other, wanted), drawn, ink);
            changed += u32(largest_step(color, other) > BACKGROUND_TOLERANCE);
            largest_change = max(largest_change, largest_step(color, other));
        }
    }
    accumulate_three(stats.results, 0u, counts);
    accumulate_three(stats.results, 3u, to_reference);
    accumulate_three(stats.results, 6u, to_other);
    accumulate_three(stats.results, 9u, other_to_reference);
    accumulate(stats.results + 24u, Wide(changed, 0u));
    if largest_change != 0u {
        atomicMax(&bins[stats.results + 2u * WIDE_SUMS], largest_change);
    }
    if column_mass != 0u {
        atomicAdd(&bins[columns + run.first.x], column_mass);
    }
}
