// A coarse search: a few blurred samples of the subject, tried at this invocation's offset.

fn layer_across(canvas: Canvas, pixel: vec2<u32>) -> Layer {
    let left = read_layer(canvas, canvas.planes, pixel - vec2(1u, 0u));
    let middle = read_layer(canvas, canvas.planes, pixel);
    let right = read_layer(canvas, canvas.planes, pixel + vec2(1u, 0u));
    return Layer(left.color + 2u * middle.color + right.color, left.through + 2u * middle.through + right.through);
}

fn blurred_subject(canvas: Canvas, pixel: vec2<u32>) -> Layer {
    let top = layer_across(canvas, pixel - vec2(0u, 1u));
    let middle = layer_across(canvas, pixel);
    let bottom = layer_across(canvas, pixel + vec2(0u, 1u));
    return Layer(
        (top.color + 2u * middle.color + bottom.color + 8u) >> vec4(4u),
        (top.through + 2u * middle.through + bottom.through + 8u) >> vec4(4u),
    );
}

// The samples in a canvas's own rows.
struct Lattice {
    first: vec2<u32>,
    counts: vec2<u32>,
    stride: u32,
}

fn steps(lengths: vec2<i32>, stride: u32) -> vec2<u32> {
    return (vec2<u32>(max(lengths, vec2(0))) + stride - 1u) / stride;
}

// The stride is set by the whole subject, so that all bands of a probe have the same.
fn find_lattice(probe: Probe, canvas: Canvas) -> Lattice {
    let reference = read_reference(probe.reference);
    let corner = vec2(canvas.left, canvas.top);
    let frame = Bounds(-corner, vec2<i32>(vec2(reference.width, reference.height)) - corner);
    let area = meet(read_bounds(canvas, STENCIL), frame);
    var stride = probe.stride;
    loop {
        let points = steps(area.end - area.first, stride);
        if points.x * points.y <= MOST_SAMPLES {
            break;
        }
        stride++;
    }
    let own = meet(area, inner_bounds(canvas, probe.margin));
    let first = vec2<i32>(steps(own.first + corner, stride) * stride) - corner;
    return Lattice(vec2<u32>(first), steps(own.end - first, stride), stride);
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let probe = read_probe(task.record);
    let canvas = read_canvas(probe.subject);
    let side = 2u * probe.reach + 1u;
    let entry = vec2(task.index % side, task.index / side);
    // Negative offsets wrap, and unwrap when added to a pixel.
    let offset = (entry - probe.reach) * probe.spacing;
    let lattice = find_lattice(probe, canvas);
    var gain = 0;
    for (var sample = 0u; sample < lattice.counts.x * lattice.counts.y; sample++) {
        let step = vec2(sample % lattice.counts.x, sample / lattice.counts.x);
        let pixel = lattice.first + step * lattice.stride;
        let subject = blurred_subject(canvas, pixel);
        if subject.through.a <= MOST_THROUGH {
            let around = read_surroundings(probe, canvas, pixel + offset);
            let error = quarters(blurred(probe, canvas, CONTRAST_ERROR, pixel + offset));
            let residual = error - 4 * (predict(around, subject) - predict(around, NOTHING));
            gain += loss(error).x - loss(clamp(residual, vec3(-1020), vec3(1020))).x;
        }
    }
    let list = probe.results + 2u * PROBE_SUMS + MAXIMA;
    if probe.peaks_only == 0u {
        atomicStore(&bins[list + task.index], u32(gain));
        return;
    }
    let block = dot(entry / SWEEP_BLOCK, vec2(1u, (side + SWEEP_BLOCK - 1u) / SWEEP_BLOCK));
    let place = dot(entry % SWEEP_BLOCK, vec2(1u, SWEEP_BLOCK));
    atomicMax(&bins[list + block], (u32(gain + PEAK_BIAS) << PEAK_PLACE_BITS) | place);
}
