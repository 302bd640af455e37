// Two-colour tint and clipping, on premultiplied texels as they are stored.

#import bevy_sprite::mesh2d_view_bindings::view
#import bevy_render::color_operations::{linear_rgb_to_oklab, linear_to_srgb, srgb_to_linear}
#ifdef TONEMAP_IN_SHADER
#import bevy_core_pipeline::tonemapping::tone_mapping
#endif

@group(1) @binding(0) var page: texture_2d<f32>;
@group(1) @binding(1) var page_sampler: sampler;
@group(1) @binding(2) var corners: texture_2d<f32>;

struct Fragment {
    @builtin(position) position: vec4<f32>,
    @location(0) local: vec2<f32>,
    @location(1) uv: vec2<f32>,
    @location(2) light: vec4<f32>,
    @location(3) dark: vec4<f32>,
    @location(4) @interpolate(flat, either) clip: vec3<u32>,
}

@vertex
fn vertex(
    @location(0) world: vec3<f32>,
    @location(1) local: vec2<f32>,
    @location(2) uv: vec2<f32>,
    @location(3) light: vec4<f32>,
    @location(4) dark: vec4<f32>,
    @location(5) clip: vec3<u32>,
) -> Fragment {
    return Fragment(view.clip_from_world * vec4(world, 1.0), local, uv, light, dark, clip);
}

fn corner(index: u32) -> vec2<f32> {
    let row = textureDimensions(corners).x;
    return textureLoad(corners, vec2(index % row, index / row), 0).xy;
}

// How much of a pixel a clip lets through, by the even-odd rule. `pixel` is a pixel's side in the rig's units.
fn unclipped(point: vec2<f32>, clip: vec3<u32>, pixel: f32) -> f32 {
    if clip.y == 0u {
        return 1.0;
    }
    var shows = clip.z == 1u;
    var nearest = pixel;
    var a = corner(clip.x + clip.y - 1u) - point;
    for (var index = 0u; index < clip.y; index++) {
        let b = corner(clip.x + index) - point;
        // Does the edge cross the ray that runs right from the point?
        if (a.y > 0.0) != (b.y > 0.0) && (a.x * b.y > a.y * b.x) == (b.y > a.y) {
            shows = !shows;
        }
        let edge = b - a;
        let along = saturate(-dot(a, edge) / max(dot(edge, edge), 1e-12));
        nearest = min(nearest, length(a + along * edge));
        a = b;
    }
#ifdef SMOOTH_CLIP
    return saturate(0.5 + select(-nearest, nearest, shows) / max(pixel, 1e-12));
#else
    return f32(shows);
#endif
}

// From Spine's encoded colour to what the camera blends in.
fn for_camera(color: vec4<f32>) -> vec4<f32> {
    // A premultiplied page may hold light that is brighter than its alpha.
    let scale = max(max(color.r, color.g), max(color.b, max(color.a, 1e-6)));
    var straight = srgb_to_linear(color.rgb / scale);
#ifdef TONEMAP_IN_SHADER
    straight = tone_mapping(vec4(straight, 1.0), view.color_grading).rgb;
#endif
#ifdef SRGB_OUTPUT
    straight = linear_to_srgb(straight);
#endif
#ifdef OKLAB_OUTPUT
    straight = linear_rgb_to_oklab(straight);
#endif
    return vec4(straight * scale, color.a);
}

@fragment
fn fragment(in: Fragment) -> @location(0) vec4<f32> {
    let texel = textureSample(page, page_sampler, in.uv);
    let pixel = 0.5 * (length(dpdx(in.local)) + length(dpdy(in.local)));
    let darkness = max(texel.a - texel.rgb, vec3(0.0));
    let tinted = texel * in.light + vec4(darkness * in.dark.rgb, 0.0);
    return for_camera(tinted) * unclipped(in.local, in.clip, pixel);
}
