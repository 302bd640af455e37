// The sums of a probe, from the blurred contrast. An invocation walks down a run of pixels, and keeps the moments of
// one cell about its first pixel, in 32 bits, until the cell changes.

const HEAD_SUMS = PROBE_SUMS;

struct Moments {
    // The three quantities that need second moments, times 1, dy and dy².
    major: array<vec3<i32>, 3>,
    // The other two, times 1 and dy.
    minor: array<vec2<i32>, 2>,
}

// Cells that are to be projected stay on the device.
fn add_to_cell(probe: Probe, word: u32, value: Wide) {
    if probe.fields == NONE {
        add_to_list(probe.results, word, value);
    } else {
        accumulate(dispatch.masks + probe.cells + word, value);
    }
}

// One quantity's moments about the probe's origin. `first` is the run's first pixel, from that origin.
fn flush_quantity(probe: Probe, word: u32, count: u32, first: vec2<i32>, plain: i32, by_dy: i32, by_dy_squared: i32) {
    let by_y = wide_add(product(plain, first.y), widen(by_dy));
    add_to_cell(probe, word, widen(plain));
    add_to_cell(probe, word + 2u, product(plain, first.x));
    add_to_cell(probe, word + 4u, by_y);
    if count > 3u {
        add_to_cell(probe, word + 6u, product(plain, first.x * first.x));
        add_to_cell(probe, word + 8u, wide_times(by_y, first.x));
        add_to_cell(probe, word + 10u, wide_add(wide_times(wide_add(by_y, widen(by_dy)), first.y), widen(by_dy_squared)));
    }
}

// A coverage probe has one quantity of each kind, and its cells share the minor one.
fn flush(probe: Probe, cell: u32, first: vec2<i32>, moments: Moments) {
    let is_step = probe.want == WANT_STEP;
    let majors = select(1u, 3u, is_step);
    let word = select(ALPHA_WORDS + COVERAGE_WORDS * cell, CELL_WORDS * cell, is_step);
    for (var index = 0u; index < majors; index++) {
        flush_quantity(probe, word + 12u * index, 6u, first, moments.major[0][index], moments.major[1][index], moments.major[2][index]);
    }
    for (var index = 0u; index < select(1u, 2u, is_step); index++) {
        flush_quantity(probe, select(0u, word + 36u + 6u * index, is_step), 3u, first, moments.minor[0][index], moments.minor[1][index], 0);
    }
}

// 1 more than the pixel's cell: its own tag, else the highest within one pixel, else within two; 0 for none.
fn find_cell(canvas: Canvas, pixel: vec2<u32>) -> u32 {
    var highest = 0u;
    for (var reach = 0u; reach <= 2u && highest == 0u; reach++) {
        let side = 2u * reach + 1u;
        for (var tap = 0u; tap < side * side; tap++) {
            highest = max(highest, scratch[plane_at(canvas, canvas.planes, PLANE_TAG, pixel + vec2(tap % side, tap / side) - reach)]);
        }
    }
    return highest;
}

// The sums of a colour probe: for red, green, blue and the whole supply, the products with the error, then the squares.
struct Regression {
    products: vec4<i32>,
    squares: vec4<i32>,
}

fn regress(around: Surroundings, subject: Layer) -> Regression {
    let picture = predict(around, subject);
    let left_over = around.wanted - picture;
    let supplied = picture - predict(around, NOTHING);
    let shown = vec3<i32>(multiply(subject.color, around.above.through).rgb);
    return Regression(vec4(shown * left_over, dot(supplied, left_over)), vec4(shown * shown, dot(supplied, supplied)));
}

fn measure(probe: Probe, run_number: u32) {
    let canvas = read_canvas(probe.subject);
    let run = crop(find_run(canvas, probe.margin, run_number), read_bounds(canvas, STENCIL));
    let corner = vec2(canvas.left, canvas.top);
    let first = vec2<i32>(run.first) + corner - vec2(probe.origin_x, probe.origin_y);
    var gain_and_own = vec2(0);
    // Visibility, and the same times the loss, and where the loss is over 1.
    var visibility = vec3(0);
    var regression = Regression();
    // The last row with alpha, plus 1, and the bias minus the first.
    var inked_rows = vec2(0);
    var moments = Moments();
    var cell = 0u;
    // One turn more than there are pixels, so that there is one place that flushes.
    for (var pixel = run.first; pixel.y <= run.end; pixel.y++) {
        var major = vec3(0);
        var minor = vec2(0);
        var next_cell = 0u;
        if pixel.y < run.end {
            let error = blurred(probe, canvas, CONTRAST_ERROR, pixel);
            let supplied = blurred(probe, canvas, CONTRAST_SUPPLIED, pixel);
            let residual = quarters(error - supplied);
            let cost = loss(residual);
            let subject = read_layer(canvas, canvas.planes, pixel);
            let alpha = 255u - subject.through.a;
            let visible = i32(multiply(vec4(alpha), read_layer(canvas, probe.above, pixel).through).a);
            gain_and_own += vec2(loss(quarters(error)).x - cost.x, loss(quarters(supplied)).x);
            visibility += visible * vec3(1, cost.x, i32(cost.x > LOSS_UNIT));
            if probe.want == WANT_STEP {
                // The difference spans two pixels, so quarter levels a pixel are an eighth of the blurred sum.
                let gx = (blurred(probe, canvas, CONTRAST_GRADIENT, pixel) + 4) >> vec3(3u);
                let gy = (blurred(probe, canvas, CONTRAST_GRADIENT + 1u, pixel) + 4) >> vec3(3u);
                major = (cost.y * vec3(dot(gx, gx), dot(gx, gy), dot(gy, gy)) + 128) >> vec3(8u);
                minor = (cost.y * vec2(dot(gx, residual), dot(gy, residual)) + 128) >> vec2(8u);
            } else if probe.want == WANT_COVERAGE && alpha > 0u {
                major.x = visible;
                minor.x = i32(alpha);
                let row = i32(pixel.y) + corner.y;
                inked_rows = max(inked_rows, vec2(row + 1, EDGE_BIAS - row));
            } else if probe.want == WANT_COLOR && visible >= 128 {
                let terms = regress(read_surroundings(probe, canvas, pixel), subject);
                regression = Regression(regression.products + terms.products, regression.squares + terms.squares);
            }
            next_cell = cell;
            if any(major != vec3(0)) || any(minor != vec2(0)) {
                next_cell = 1u;
                if probe.by_triangle != 0u {
                    next_cell = find_cell(canvas, pixel);
                }
                if probe.patches != NONE && next_cell != 0u {
                    next_cell = 1u + inputs[probe.patches + next_cell - 1u];
                }
            }
        }
        if next_cell != cell {
            if cell != 0u {
                flush(probe, cell - 1u, first, moments);
            }
            moments = Moments();
            cell = next_cell;
        }
        let dy = i32(pixel.y - run.first.y);
        moments = Moments(
            array(moments.major[0] + major, moments.major[1] + major * dy, moments.major[2] + major * dy * dy),
            array(moments.minor[0] + minor, moments.minor[1] + minor * dy),
        );
    }

    gather(0u, widen(gain_and_own.x));
    gather(2u, widen(gain_and_own.y));
    for (var index = 0u; index < 3u; index++) {
        gather(4u + 2u * index, widen(visibility[index]));
    }
    if probe.want == WANT_COLOR {
        for (var index = 0u; index < 4u; index++) {
            gather(LISTS_START + 4u * index, widen(regression.products[index]));
            gather(LISTS_START + 4u * index + 2u, widen(regression.squares[index]));
        }
    }
    if inked_rows.x != 0 {
        let column = i32(run.first.x) + corner.x;
        gather_maximum(0u, u32(EDGE_BIAS - column));
        gather_maximum(1u, u32(inked_rows.y));
        gather_maximum(2u, u32(column + 1));
        gather_maximum(3u, u32(inked_rows.x));
    }
}

@compute @workgroup_size(GROUP)
fn main(@builtin(global_invocation_id) id: vec3<u32>, @builtin(local_invocation_index) lane: u32) {
    let task = find_task(id);
    var results = 0u;
    if task.record != NONE {
        let probe = read_probe(task.record);
        measure(probe, task.index);
        results = probe.results;
    }
    workgroupBarrier();
    publish(results, lane, GROUP_WORDS);
}
