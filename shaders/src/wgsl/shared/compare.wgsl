// Reading a reference, and differences between colours. Alpha is never read.

fn in_frame(reference: Reference, pixel: vec2<i32>) -> bool {
    return all(vec2<u32>(pixel) < vec2(reference.width, reference.height));
}

// Red, green, blue, and their largest difference from the background. The pixel must be in the frame.
fn reference_pixel(reference: Reference, pixel: vec2<i32>) -> u32 {
    let at = vec2<u32>(pixel);
    let position = (at.y / 4u - reference.first_row) * ((reference.width + 3u) / 4u) + at.x / 4u;
    let block = resident[reference.index + position];
    if block == 0u {
        return reference.blank;
    }
    let start = reference.index + reference.index_length + 16u * (block - reference.first_block);
    return resident[start + 4u * (at.y & 3u) + (at.x & 3u)];
}

fn apart(a: u32, b: u32) -> vec3<u32> {
    return max(bytes(a).rgb, bytes(b).rgb) - min(bytes(a).rgb, bytes(b).rgb);
}

fn delta(a: u32, b: u32) -> u32 {
    return dot(apart(a, b), vec3(1u));
}

fn largest_step(a: u32, b: u32) -> u32 {
    let steps = apart(a, b);
    return max(steps.r, max(steps.g, steps.b));
}
