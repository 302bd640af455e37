// A triangle's record in the scratch, and how its edges and planes are evaluated in 32 bits.
// Pixel coordinates are counted from the canvas's corner, and stay under 2^14.

const TRIANGLE_WORDS = select(FLAT_TRIANGLE_WORDS, SOLID_TRIANGLE_WORDS, SOLID);
const TRIANGLE_MATERIAL = 0u;
const TRIANGLE_TAG = 1u;
const TRIANGLE_EDGES = 2u;
const EDGE_WORDS = 4u;
// u and v; then depth, red, green, blue and alpha.
const TRIANGLE_PLANES = 14u;
const PLANE_WORDS = 5u;

// a, b, then c as its bits from 12 up and its low 12. A pixel is inside if a·x + b·y + c >= 0.
alias Edge = vec4<i32>;

// The edge's value, cut to about ±2^30: far enough to keep its sign for a few rows more.
fn edge_at(edge: Edge, pixel: vec2<i32>) -> i32 {
    let low = dot(edge.xy & vec2(4095), pixel) + edge.w;
    let high = dot(edge.xy >> vec2(12u), pixel) + edge.z + (low >> 12u);
    return (clamp(high, -(1 << 18u), 1 << 18u) << 12u) | (low & 4095);
}
