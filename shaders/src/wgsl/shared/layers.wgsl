// The layers of a probe. Pixels are counted from the corner of its canvas.

// Over a colour c, a layer gives color + through·c.
struct Layer {
    color: vec4<u32>,
    through: vec4<u32>,
}

const NOTHING = Layer(vec4(0u), vec4(255u));

// Outside the frame all of it is 0.
struct Surroundings {
    beneath: vec4<u32>,
    above: Layer,
    wanted: vec3<i32>,
}

const CONTRAST_ERROR = 0u;
const CONTRAST_SUPPLIED = 1u;
const CONTRAST_GRADIENT = 2u;

// The nearest level to a product of two levels.
fn multiply(a: vec4<u32>, b: vec4<u32>) -> vec4<u32> {
    let biased = a * b + 128u;
    return (biased + (biased >> vec4(8u))) >> vec4(8u);
}

fn read_layer(canvas: Canvas, planes: u32, pixel: vec2<u32>) -> Layer {
    let color = scratch[plane_at(canvas, planes, PLANE_COLOR, pixel)];
    return Layer(bytes(color), bytes(~scratch[plane_at(canvas, planes, PLANE_THROUGH, pixel)]));
}

fn read_surroundings(probe: Probe, canvas: Canvas, pixel: vec2<u32>) -> Surroundings {
    let reference = read_reference(probe.reference);
    let place = vec2<i32>(pixel) + vec2(canvas.left, canvas.top);
    if !in_frame(reference, place) {
        return Surroundings();
    }
    let beneath = scratch[plane_at(canvas, probe.beneath, PLANE_COLOR, pixel)] ^ probe.background;
    let wanted = vec3<i32>(bytes(reference_pixel(reference, place)).rgb);
    return Surroundings(bytes(beneath), read_layer(canvas, probe.above, pixel), wanted);
}

fn over(layer: Layer, beneath: vec4<u32>) -> vec4<u32> {
    return min(layer.color + multiply(layer.through, beneath), vec4(255u));
}

// The picture at a pixel, with this subject.
fn predict(around: Surroundings, subject: Layer) -> vec3<i32> {
    return vec3<i32>(over(around.above, over(subject, around.beneath)).rgb);
}

// Three signed levels in ten bits each.
fn pack_levels(levels: vec3<i32>) -> u32 {
    return dot(vec3<u32>(levels + 256), vec3(1u, 1u << 10u, 1u << 20u));
}

fn unpack_levels(word: u32) -> vec3<i32> {
    return vec3<i32>((vec3(word) >> vec3(0u, 10u, 20u)) & vec3(1023u)) - 256;
}

// One row of the binomial blur: weights 1, 2, 1.
fn blur_across(at: u32) -> vec3<i32> {
    return unpack_levels(scratch[at - 1u]) + 2 * unpack_levels(scratch[at]) + unpack_levels(scratch[at + 1u]);
}

// 16 times the 3×3 binomial mean of one plane of the contrast.
fn blurred(probe: Probe, canvas: Canvas, plane: u32, pixel: vec2<u32>) -> vec3<i32> {
    let at = plane_at(canvas, probe.contrast, plane, pixel);
    return blur_across(at - canvas.width) + 2 * blur_across(at) + blur_across(at + canvas.width);
}

fn quarters(sum: vec3<i32>) -> vec3<i32> {
    return (sum + 2) >> vec3(2u);
}

// The loss and the step weight of a colour in quarter levels.
fn loss(color: vec3<i32>) -> vec2<i32> {
    let levels = u32(dot(color, color) + 8) >> 4u;
    let entry = inputs[dispatch.losses + min(levels, (levels + 63u * FINE_LOSS_ENTRIES) >> 6u)];
    return vec2<i32>(vec2(entry & 0xFFFFu, entry >> 16u));
}

// A run of pixels: its first, and one past its last row.
struct Run {
    first: vec2<u32>,
    end: u32,
}

// Run number `index` of a canvas without its margin. Neighbouring runs lie side by side, so their reads coalesce.
fn find_run(canvas: Canvas, margin: u32, index: u32) -> Run {
    let width = canvas.width - 2u * margin;
    let first = vec2(index % width, index / width * RUN) + margin;
    return Run(first, min(first.y + RUN, canvas.height - margin));
}

// The part of a run within some bounds, which may be none of it.
fn crop(run: Run, bounds: Bounds) -> Run {
    let first = vec2<i32>(run.first);
    let top = max(first.y, bounds.first.y);
    let bottom = min(i32(run.end), bounds.end.y);
    if first.x < bounds.first.x || first.x >= bounds.end.x || top >= bottom {
        return Run(run.first, run.first.y);
    }
    return Run(vec2(run.first.x, u32(top)), u32(bottom));
}
