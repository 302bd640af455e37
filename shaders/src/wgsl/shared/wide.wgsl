// Two's complement 64-bit integers, as (low, high). Every operation wraps.

alias Wide = vec2<u32>;

fn widen(value: i32) -> Wide {
    return Wide(u32(value), u32(value >> 31u));
}

fn wide_add(a: Wide, b: Wide) -> Wide {
    let low = a.x + b.x;
    return Wide(low, a.y + b.y + u32(low < a.x));
}

fn wide_sub(a: Wide, b: Wide) -> Wide {
    return Wide(a.x - b.x, a.y - b.y - u32(a.x < b.x));
}

fn unsigned_product(a: u32, b: u32) -> Wide {
    let low = (a & 0xFFFFu) * (b & 0xFFFFu);
    let middle = (a >> 16u) * (b & 0xFFFFu) + (low >> 16u);
    let other = (a & 0xFFFFu) * (b >> 16u) + (middle & 0xFFFFu);
    return Wide(a * b, (a >> 16u) * (b >> 16u) + (middle >> 16u) + (other >> 16u));
}

fn wide_times(a: Wide, b: i32) -> Wide {
    let low = unsigned_product(a.x, u32(b));
    return Wide(low.x, low.y + a.y * u32(b) - (a.x & u32(b >> 31u)));
}

fn product(a: i32, b: i32) -> Wide {
    return wide_times(widen(a), b);
}

// 32 bits of (low, high) from bit `by`, 0 to 31. Shift counts are taken modulo 32, hence the two steps.
fn funnel(low: u32, high: u32, by: u32) -> u32 {
    return (low >> by) | ((high << 1u) << (31u - by));
}

// The floor of a / 2^by, for `by` from 0 to 31.
fn wide_shift(a: Wide, by: u32) -> Wide {
    return Wide(funnel(a.x, a.y, by), u32(i32(a.y) >> by));
}
