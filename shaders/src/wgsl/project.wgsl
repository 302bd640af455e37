// From the cells of a step to normal equations in a flow's unknowns. An invocation takes one field of one cell.

const HEAD_SUMS = PROBE_SUMS;

// A sum times 1, x and y.
alias Moments = array<Wide, 3>;

fn read_wide(at: u32) -> Wide {
    return Wide(atomicLoad(&bins[at]), atomicLoad(&bins[at + 1u]));
}

// Three of the wide sums that start at `at`.
fn pick(at: u32, which: vec3<u32>) -> Moments {
    return Moments(read_wide(at + 2u * which.x), read_wide(at + 2u * which.y), read_wide(at + 2u * which.z));
}

fn times_plane(sums: Moments, plane: vec3<i32>) -> Wide {
    return wide_add(wide_add(wide_times(sums[0], plane.x), wide_times(sums[1], plane.y)), wide_times(sums[2], plane.z));
}

fn times_field(on_u: Moments, on_v: Moments, field: Field) -> Wide {
    let u = times_plane(on_u, vec3(field.u, field.u_by_x, field.u_by_y));
    return wide_add(u, times_plane(on_v, vec3(field.v, field.v_by_x, field.v_by_y)));
}

// One row of the curvature, which is the two quantities from `at` on, times a field.
fn curvature(at: u32, field: Field) -> Moments {
    let rows = array(vec3(0u, 1u, 2u), vec3(1u, 3u, 4u), vec3(2u, 4u, 5u));
    return Moments(
        times_field(pick(at, rows[0]), pick(at + 12u, rows[0]), field),
        times_field(pick(at, rows[1]), pick(at + 12u, rows[1]), field),
        times_field(pick(at, rows[2]), pick(at + 12u, rows[2]), field),
    );
}

fn project(probe: Probe, number: u32) {
    let at = probe.fields + FIELD_WORDS * number;
    let field = read_field(at);
    let cell = dispatch.masks + probe.cells + CELL_WORDS * field.cell;
    let row = field.unknown * (field.unknown + 3u);
    let first = vec3(0u, 1u, 2u);
    add_to_list(probe.results, row, times_field(pick(cell + 36u, first), pick(cell + 42u, first), field));
    let on_u = curvature(cell, field);
    let on_v = curvature(cell + 12u, field);
    for (var back = 0u; back <= field.earlier; back++) {
        let other = read_field(at - FIELD_WORDS * back);
        add_to_list(probe.results, row + 2u + 2u * other.unknown, times_field(on_u, on_v, other));
    }
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let task = find_task(id);
    var results = 0u;
    if task.record != NONE {
        let probe = read_probe(task.record);
        if task.index < probe.field_count {
            project(probe, task.index);
        }
        results = probe.results;
    }
    workgroupBarrier();
    publish(results, lane, GROUP_WORDS);
}
