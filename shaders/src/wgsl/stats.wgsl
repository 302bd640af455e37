// Every whole-frame sum, from drawn pictures.

const HEAD_SUMS = STATS_SUMS;

// A delta as it counts over the union, over the reference's ink, and over the frame.
fn pairing(value: u32, drawn: bool, ink: bool) -> vec3<u32> {
    return vec3(u32(drawn || ink), u32(ink), 1u) * value;
}

fn gather_three(first: u32, values: vec3<u32>) {
    gather(2u * first, Wide(values.x, 0u));
    gather(2u * first + 2u, Wide(values.y, 0u));
    gather(2u * first + 4u, Wide(values.z, 0u));
}

// Where any of the pictures may differ from the background.
fn with_ink(stats: FrameStats, canvas: Canvas) -> Bounds {
    let drawn = read_bounds(canvas, 0);
    let corner = vec2(canvas.left, canvas.top);
    let first = vec2(stats.ink_left, stats.ink_top) - corner;
    let end = vec2(stats.ink_right, stats.ink_bottom) - corner;
    return Bounds(min(drawn.first, first), max(drawn.end, end));
}

// The workgroup gathers the masses of some rows from `top` on, in its first words past the head.
fn measure(stats: FrameStats, index: u32, top: u32) {
    let canvas = read_canvas(stats.canvas);
    let reference = read_reference(stats.reference);
    let run = crop(find_run(canvas, 0u, index), with_ink(stats, canvas));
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
            if pixel.y - top < CELL_WORDS {
                atomicAdd(&partial[LISTS_START + pixel.y - top], from_background);
            } else {
                atomicAdd(&bins[rows + pixel.y], from_background);
            }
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
    gather_three(0u, counts);
    gather_three(3u, to_reference);
    gather_three(6u, to_other);
    gather_three(9u, other_to_reference);
    gather(24u, Wide(changed, 0u));
    if largest_change != 0u {
        gather_maximum(0u, largest_change);
    }
    if column_mass != 0u {
        atomicAdd(&bins[columns + run.first.x], column_mass);
    }
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let task = find_task(id);
    var results = 0u;
    var rows = 0u;
    if task.record != NONE {
        let stats = read_framestats(task.record);
        let canvas = read_canvas(stats.canvas);
        let top = find_run(canvas, 0u, task.index - lane).first.y;
        measure(stats, task.index, top);
        results = stats.results;
        rows = results + LISTS_START + canvas.width + top;
    }
    workgroupBarrier();
    publish(results, lane, LISTS_START);
    if lane < CELL_WORDS {
        let mass = atomicLoad(&partial[LISTS_START + lane]);
        if mass != 0u {
            atomicAdd(&bins[rows + lane], mass);
        }
    }
}
