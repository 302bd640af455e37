// Sampling, tinting and blending for a column of four pixels. Each vector component is one pixel, and holds either
// RGBA8 or two channels in 16 bits each.

alias Column = vec4<u32>;

const PAIR = Column(0x00FF00FFu);
const RGB = Column(0x00FFFFFFu);

struct Colors {
    red_blue: Column,
    green_alpha: Column,
}

fn unpack(pixels: Column) -> Colors {
    return Colors(pixels & PAIR, (pixels >> Column(8u)) & PAIR);
}

fn pack(colors: Colors) -> Column {
    return colors.red_blue | (colors.green_alpha << Column(8u));
}

fn channel(pixels: Column, index: u32) -> Column {
    return (pixels >> Column(8u * index)) & Column(255u);
}

// (product + 127) / 255 in both halves, for products up to 255².
fn rescale(products: Column) -> Column {
    let biased = products + 0x00800080u;
    return ((biased + ((biased >> Column(8u)) & PAIR)) >> Column(8u)) & PAIR;
}

// Both halves of `a` times the same half of `b`.
fn pair_products(a: Column, b: Column) -> Column {
    return (a & Column(255u)) * (b & Column(255u)) + (a & Column(0xFF0000u)) * (b >> Column(16u));
}

// Channel by channel, with 255 as 1.
fn times(a: Column, b: Column) -> Column {
    let x = unpack(a);
    let y = unpack(b);
    return pack(Colors(rescale(pair_products(x.red_blue, y.red_blue)), rescale(pair_products(x.green_alpha, y.green_alpha))));
}

// All ones in the low byte of each half whose bit 8 is set.
fn carried(pairs: Column) -> Column {
    return ((pairs >> Column(8u)) & Column(0x00010001u)) * 255u;
}

fn saturating_add(a: Column, b: Column) -> Column {
    let red_blue = unpack(a).red_blue + unpack(b).red_blue;
    let green_alpha = unpack(a).green_alpha + unpack(b).green_alpha;
    return pack(Colors((red_blue | carried(red_blue)) & PAIR, (green_alpha | carried(green_alpha)) & PAIR));
}

fn tint_pair(texel: Column, alpha: Column, light: Column, dark: Column) -> Column {
    let borrowed = (alpha * 0x00010001u + 0x01000100u) - texel;
    return rescale(pair_products(texel, light) + pair_products(borrowed & carried(borrowed), dark));
}

// The two-colour tint.
fn tint(texels: Column, light: Column, dark: u32) -> Column {
    let texel = unpack(texels);
    let alpha = channel(texels, 3u);
    return pack(Colors(
        tint_pair(texel.red_blue, alpha, unpack(light).red_blue, unpack(Column(dark)).red_blue),
        tint_pair(texel.green_alpha, alpha, unpack(light).green_alpha, unpack(Column(dark)).green_alpha),
    ));
}

// One channel divided by alpha, in its place.
fn straight(source: Column, index: u32) -> Column {
    let alpha = channel(source, 3u);
    let level = min((channel(source, index) * 255u + alpha / 2u) / max(alpha, Column(1u)), Column(255u));
    return select(level, Column(0u), alpha == Column(0u)) << Column(8u * index);
}

// The colour that a fragment has when its alpha is taken as full.
fn opaque(source: Column) -> Column {
    return straight(source, 0u) | straight(source, 1u) | straight(source, 2u) | ~RGB;
}

// What is left of `beneath` under this source. Its alpha is as under a normal blend.
fn transmit(mode: u32, source: Column, beneath: Column) -> Column {
    let clear = 255u - channel(source, 3u);
    let uncovered = pack(Colors(rescale(unpack(beneath).red_blue * clear), rescale(unpack(beneath).green_alpha * clear)));
    if mode == BLEND_NORMAL {
        return uncovered;
    }
    let scaled = times(select(source, ~source, mode == BLEND_SCREEN), beneath);
    let multiplied = select(scaled, saturating_add(uncovered, scaled & RGB), mode == BLEND_MULTIPLY);
    return select(multiplied, (beneath & RGB) | (uncovered & ~RGB), mode == BLEND_ADDITIVE);
}

fn blend(mode: u32, source: Column, beneath: Column) -> Column {
    let added = select(source, source & ~RGB, mode == BLEND_MULTIPLY);
    return saturating_add(added, select(transmit(mode, source, beneath), beneath, mode == BLEND_ADDITIVE));
}

fn texel(at: u32) -> u32 {
    if BANK_SHIFT == 0u {
        return texels_0[at];
    }
    let within = at & ((1u << BANK_SHIFT) - 1u);
    switch at >> BANK_SHIFT {
        case 0u: { return texels_0[within]; }
        case 1u: { return texels_1[within]; }
        case 2u: { return texels_2[within]; }
        default: { return texels_3[within]; }
    }
}

// The two texels that each Q16 coordinate lies between, and the second one's share of 256.
struct Taps {
    first: Column,
    second: Column,
    share: Column,
}

fn find_taps(coordinates: vec4<i32>, side: u32, repeat: bool) -> Taps {
    var inside = Column(clamp(coordinates, vec4(0), vec4(i32(side - 1u) << 16u)));
    // Lavapipe would pay for the division on every page, so it is left out of waves that do not need it.
    if REPEATS && repeat {
        // Drivers differ on the remainder of a negative number, so that case is folded: ~c is -c - 1.
        let negative = coordinates < vec4(0);
        let remainder = Column(select(coordinates, ~coordinates, negative)) % (side << 16u);
        inside = select(remainder, (side << 16u) - 1u - remainder, negative);
    }
    let first = inside >> Column(16u);
    return Taps(first, select(first + 1u, Column(0u), first + 1u == Column(side)), channel(inside, 1u));
}

// Top left, top right, bottom left and bottom right.
fn read_quad(wanted: bool, top: u32, bottom: u32, left: u32, right: u32) -> vec4<u32> {
    if !wanted {
        return vec4(0u);
    }
    return vec4(texel(top + left), texel(top + right), texel(bottom + left), texel(bottom + right));
}

fn mix_pairs(a: Column, b: Column, share: Column) -> Column {
    return a * (256u - share) + b * share;
}

// Mixes 16-bit rows by their high and low bytes apart, and rounds once to a byte.
fn mix_rows(top: Column, bottom: Column, share: Column) -> Column {
    let high = mix_pairs(unpack(top).green_alpha, unpack(bottom).green_alpha, share);
    let low = mix_pairs(top & PAIR, bottom & PAIR, share);
    return unpack(high + unpack(low).green_alpha + 0x00800080u).green_alpha;
}

// Bilinear filtering at Q16 coordinates, for the pixels wanted; the others are transparent.
fn sample(material: Material, u: vec4<i32>, v: vec4<i32>, wanted: vec4<bool>) -> Column {
    let x = find_taps(u, material.page_width, (material.flags & DRAW_REPEAT_U) != 0u);
    let y = find_taps(v, material.page_height, (material.flags & DRAW_REPEAT_V) != 0u);
    let top = material.page + y.first * material.page_width;
    let bottom = material.page + y.second * material.page_width;
    let q0 = read_quad(wanted.x, top.x, bottom.x, x.first.x, x.second.x);
    let q1 = read_quad(wanted.y, top.y, bottom.y, x.first.y, x.second.y);
    let q2 = read_quad(wanted.z, top.z, bottom.z, x.first.z, x.second.z);
    let q3 = read_quad(wanted.w, top.w, bottom.w, x.first.w, x.second.w);
    let a = unpack(Column(q0.x, q1.x, q2.x, q3.x));
    let b = unpack(Column(q0.y, q1.y, q2.y, q3.y));
    let c = unpack(Column(q0.z, q1.z, q2.z, q3.z));
    let d = unpack(Column(q0.w, q1.w, q2.w, q3.w));
    return pack(Colors(
        mix_rows(mix_pairs(a.red_blue, b.red_blue, x.share), mix_pairs(c.red_blue, d.red_blue, x.share), y.share),
        mix_rows(mix_pairs(a.green_alpha, b.green_alpha, x.share), mix_pairs(c.green_alpha, d.green_alpha, x.share), y.share),
    ));
}
