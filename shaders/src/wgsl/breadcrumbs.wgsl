// Counts the command buffers that have run to their end. It defines no result, so it has no twin in the oracle.

struct Breadcrumbs {
    count: u32,
    // Work that cannot count sets its mark to 0 instead: a clear can do no more, and a fragment may run twice.
    uploads: u32,
    copies: u32,
    draws: u32,
}

@group(0) @binding(0) var<storage, read_write> crumbs: Breadcrumbs;

// Counts its own pass, and each mark made since the last.
@compute @workgroup_size(1)
fn count() {
    let marks = u32(crumbs.uploads == 0u) + u32(crumbs.copies == 0u) + u32(crumbs.draws == 0u);
    crumbs = Breadcrumbs(crumbs.count + 1u + marks, 1u, 1u, 1u);
}

// One triangle over the whole target.
@vertex
fn cover(@builtin(vertex_index) corner: u32) -> @builtin(position) vec4<f32> {
    return vec4(f32(corner & 1u) * 4.0 - 1.0, f32(corner & 2u) * 2.0 - 1.0, 0.0, 1.0);
}

@fragment
fn mark_draws() -> @location(0) vec4<f32> {
    crumbs.draws = 0u;
    return vec4(0.0);
}
