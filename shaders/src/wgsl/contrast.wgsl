// What a subject changes at each pixel, before any blur. The canvas's outermost pixels are only read.

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>) {
    let task = find_task(id);
    if task.record == NONE {
        return;
    }
    let probe = read_probe(task.record);
    let canvas = read_canvas(probe.subject);
    let run = crop(find_run(canvas, 1u, task.index), read_bounds(canvas, STENCIL + i32(probe.margin) - 1));
    let plane = canvas.width * canvas.height;
    for (var pixel = run.first; pixel.y < run.end; pixel.y++) {
        let around = read_surroundings(probe, canvas, pixel);
        let without = predict(around, NOTHING);
        let at = plane_at(canvas, probe.contrast, 0u, pixel);
        scratch[at + CONTRAST_ERROR * plane] = pack_levels(around.wanted - without);
        scratch[at + CONTRAST_SUPPLIED * plane] = pack_levels(predict(around, read_layer(canvas, canvas.planes, pixel)) - without);
        if probe.want == WANT_STEP {
            scratch[at + CONTRAST_GRADIENT * plane] = slope(around, canvas, pixel, vec2(1u, 0u));
            scratch[at + (CONTRAST_GRADIENT + 1u) * plane] = slope(around, canvas, pixel, vec2(0u, 1u));
        }
    }
}

// The picture with the subject taken from the next pixel, minus that with it taken from the one before.
fn slope(around: Surroundings, canvas: Canvas, pixel: vec2<u32>, step: vec2<u32>) -> u32 {
    let after = predict(around, read_layer(canvas, canvas.planes, pixel + step));
    return pack_levels(after - predict(around, read_layer(canvas, canvas.planes, pixel - step)));
}
