// The bounds of what a job measures. The skin stage finds them, and later stages work only within them.
// Each edge is stored as a maximum from 0, so that cleared bins hold no pixel.

// The pixels from `first` to just before `end`.
struct Bounds {
    first: vec2<i32>,
    end: vec2<i32>,
}

// Takes in a pixel of the frame.
fn widen_bounds(canvas: Canvas, pixel: vec2<i32>) {
    let edges = vec4<u32>(EDGE_BIAS + vec4(-pixel, pixel + 1));
    for (var side = 0u; side < BOUNDS_WORDS; side++) {
        let at = dispatch.masks + canvas.bounds + side;
        // Few vertices are outermost, and a load does not make the others wait.
        if atomicLoad(&bins[at]) < edges[side] {
            atomicMax(&bins[at], edges[side]);
        }
    }
}

// With a margin, and counted from the canvas's corner.
fn read_bounds(canvas: Canvas, margin: i32) -> Bounds {
    let at = dispatch.masks + canvas.bounds;
    let words = vec4(atomicLoad(&bins[at]), atomicLoad(&bins[at + 1u]), atomicLoad(&bins[at + 2u]), atomicLoad(&bins[at + 3u]));
    let edges = vec4<i32>(words) - EDGE_BIAS + margin;
    let corner = vec2(canvas.left, canvas.top);
    return Bounds(-edges.xy - corner, edges.zw - corner);
}

fn meet(a: Bounds, b: Bounds) -> Bounds {
    return Bounds(max(a.first, b.first), min(a.end, b.end));
}

// A canvas without its outermost pixels.
fn inner_bounds(canvas: Canvas, margin: u32) -> Bounds {
    return Bounds(vec2(i32(margin)), vec2<i32>(vec2(canvas.width, canvas.height) - margin));
}
