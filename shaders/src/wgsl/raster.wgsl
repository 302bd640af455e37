// What a game engine would do with the skinned vertices: floats, a sampler, and fixed-function blending.

@group(0) @binding(0) var page: texture_2d<f32>;
@group(0) @binding(1) var page_sampler: sampler;

struct Corner {
    // As the skin stage leaves them: Q8 x, y, nearness, and the cosine to the light.
    @location(0) skinned: vec4<i32>,
    // The texture coordinate, then 2 / (256 · the frame's size).
    @location(1) place: vec4<f32>,
    // Colours are premultiplied.
    @location(2) light: vec4<f32>,
    @location(3) dark: vec4<f32>,
    // x: 1 if it is lit. y: the least alpha that shows. z: 1 if what shows is opaque.
    @location(4) surface: vec4<f32>,
}

struct Flat {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) @interpolate(flat) light: vec4<f32>,
    @location(2) @interpolate(flat) dark: vec4<f32>,
}

struct Solid {
    @builtin(position) position: vec4<f32>,
    @location(0) uv: vec2<f32>,
    @location(1) front: vec4<f32>,
    @location(2) back: vec4<f32>,
    @location(3) @interpolate(flat) dark: vec4<f32>,
    @location(4) @interpolate(flat) surface: vec4<f32>,
}

fn project(corner: Corner, depth: f32) -> vec4<f32> {
    let xy = vec2<f32>(corner.skinned.xy) * corner.place.zw - 1.0;
    return vec4(xy.x, -xy.y, depth, 1.0);
}

// 1 where the page is minified, and else 0. A sampler may guess half a level too high on a sheared triangle.
fn detail_level(uv: vec2<f32>) -> f32 {
    let texels = uv * vec2<f32>(textureDimensions(page));
    // Art at its own size counts as magnified, however its vertices were rounded.
    return step(1.0 + 1.0 / 256.0, max(length(dpdx(texels)), length(dpdy(texels))));
}

fn tinted(uv: vec2<f32>, light: vec4<f32>, dark: vec4<f32>) -> vec4<f32> {
    let texel = textureSampleLevel(page, page_sampler, uv, detail_level(uv));
    return texel * light + max(texel.a - texel, vec4(0.0)) * dark;
}

fn lit(corner: Corner, facing: i32) -> vec4<f32> {
    let level = f32(AMBIENT + (((256 - AMBIENT) * max(facing, 0)) >> 8u)) / 256.0;
    return vec4(corner.light.rgb * mix(1.0, level, corner.surface.x), corner.light.a);
}

@vertex
fn flat_vertex(corner: Corner) -> Flat {
    return Flat(project(corner, 0.0), corner.place.xy, corner.light, corner.dark);
}

@fragment
fn flat_fragment(in: Flat) -> @location(0) vec4<f32> {
    return tinted(in.uv, in.light, in.dark);
}

@vertex
fn solid_vertex(corner: Corner) -> Solid {
    let position = project(corner, 0.5 - f32(corner.skinned.z) / 16777216.0);
    let facing = corner.skinned.w;
    return Solid(position, corner.place.xy, lit(corner, facing), lit(corner, -facing), corner.dark, corner.surface);
}

@fragment
fn solid_fragment(in: Solid, @builtin(front_facing) is_front: bool) -> @location(0) vec4<f32> {
    let source = tinted(in.uv, saturate(select(in.back, in.front, is_front)), in.dark);
    if source.a + 0.5 / 255.0 < in.surface.y {
        discard;
    }
    return select(source, vec4(source.rgb / max(source.a, 1e-6), 1.0), in.surface.z > 0.0);
}
