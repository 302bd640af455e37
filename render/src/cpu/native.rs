//! The two operations that the portable SIMD types lack. Each has a plain form, and a quicker one for AVX2 and above.

use fearless_simd::prelude::*;
use fearless_simd::{u16x32, u32x16};

use crate::Rgba;

/// The high half of each 32-bit product.
#[inline(always)]
pub(super) fn high_product<S: Simd>(a: u16x32<S>, b: u16x32<S>) -> u16x32<S> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = a.simd.level().as_avx2() {
        let a_halves = bytemuck::cast(a.to_array());
        let b_halves = bytemuck::cast(b.to_array());
        return u16x32::load_array(
            a.simd,
            bytemuck::cast(x86::high_product(avx2, a_halves, b_halves)),
        );
    }
    let a_pairs: u32x16<S> = a.bitcast();
    let b_pairs: u32x16<S> = b.bitcast();
    let low = (a_pairs & 0xFFFF) * (b_pairs & 0xFFFF);
    let high = (a_pairs >> 16) * (b_pairs >> 16);
    ((low >> 16) | (high & 0xFFFF_0000)).bitcast()
}

/// The texels at `start`, `start + 1`, `start + width` and `start + width + 1`, for each start. `None` if any is outside.
#[inline(always)]
pub(super) fn read_pairs<S: Simd>(
    simd: S,
    texels: &[Rgba],
    width: usize,
    starts: &[u32; 16],
) -> Option<[u32x16<S>; 4]> {
    #[cfg(target_arch = "x86_64")]
    if let Some(avx2) = simd.level().as_avx2() {
        let [a, b, c, d]: [[u32; 16]; 4] =
            bytemuck::cast(x86::read_pairs(avx2, texels, width, starts)?);
        return Some([
            a.simd_into(simd),
            b.simd_into(simd),
            c.simd_into(simd),
            d.simd_into(simd),
        ]);
    }
    let mut upper = [[[0; 4]; 2]; 16];
    let mut lower = [[[0; 4]; 2]; 16];
    for lane in 0..16 {
        let rest = texels.get(starts[lane] as usize..)?;
        upper[lane] = *rest.first_chunk()?;
        lower[lane] = *rest.get(width..)?.first_chunk()?;
    }
    let [upper, lower]: [[[u32; 16]; 2]; 2] = bytemuck::cast([upper, lower]);
    let (a, b) =
        u32x16::load_array(simd, upper[0]).deinterleave(u32x16::load_array(simd, upper[1]));
    let (c, d) =
        u32x16::load_array(simd, lower[0]).deinterleave(u32x16::load_array(simd, lower[1]));
    Some([a, b, c, d])
}

#[cfg(target_arch = "x86_64")]
#[expect(
    unsafe_code,
    reason = "one bounds check on a vector stands for 32, which would cost more than the loads"
)]
mod x86 {
    use std::arch::x86_64::*;

    use fearless_simd::prelude::*;
    use fearless_simd::{Avx2, u32x16};

    use crate::Rgba;

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn high_product(_avx2: Avx2, a: [__m256i; 2], b: [__m256i; 2]) -> [__m256i; 2] {
            [
                _mm256_mulhi_epu16(a[0], b[0]),
                _mm256_mulhi_epu16(a[1], b[1]),
            ]
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn join_pairs(_avx2: Avx2, a: f64, b: f64, c: f64, d: f64) -> __m256 {
            let low = _mm256_blend_pd::<0b0010>(_mm256_set1_pd(a), _mm256_set1_pd(b));
            let high = _mm256_blend_pd::<0b1000>(_mm256_set1_pd(c), _mm256_set1_pd(d));
            _mm256_castpd_ps(_mm256_blend_pd::<0b1100>(low, high))
        }
    );

    fearless_simd::kernel!(
        #[inline(always)]
        pub fn split_pairs(_avx2: Avx2, low: __m256, high: __m256) -> [__m256; 2] {
            [
                _mm256_shuffle_ps::<0b10_00_10_00>(low, high),
                _mm256_shuffle_ps::<0b11_01_11_01>(low, high),
            ]
        }
    );

    /// The upper and lower pairs of lanes `first`, `first + 1`, `first + 4` and `first + 5`: the order that leaves
    /// [`split_pairs`] nothing to move between the halves of a register.
    ///
    /// # Safety
    /// `start + width + 2` must be at most `texels.len()`, for every start.
    #[inline(always)]
    unsafe fn read_four(
        avx2: Avx2,
        texels: &[Rgba],
        width: usize,
        starts: &[u32; 16],
        first: usize,
    ) -> [__m256; 2] {
        // SAFETY: the caller vouches for the bounds, and any eight bytes are an `f64`. The starts are read as volatile
        // only so that they come from memory, which is quicker than taking a vector apart.
        unsafe {
            let start = |lane: usize| (&raw const starts[first + lane]).read_volatile() as usize;
            let a = start(0);
            let b = start(1);
            let c = start(4);
            let d = start(5);
            let pair =
                |row: *const Rgba, start: usize| row.add(start).cast::<f64>().read_unaligned();
            let upper = texels.as_ptr();
            let lower = texels.as_ptr().add(width);
            [
                join_pairs(
                    avx2,
                    pair(upper, a),
                    pair(upper, b),
                    pair(upper, c),
                    pair(upper, d),
                ),
                join_pairs(
                    avx2,
                    pair(lower, a),
                    pair(lower, b),
                    pair(lower, c),
                    pair(lower, d),
                ),
            ]
        }
    }

    #[inline(always)]
    pub fn read_pairs(
        avx2: Avx2,
        texels: &[Rgba],
        width: usize,
        starts: &[u32; 16],
    ) -> Option<[__m256; 8]> {
        let last_start = u32::try_from(texels.len().checked_sub(width)?.checked_sub(2)?).ok()?;
        let (first, second) = u32x16::load_array_ref(avx2, starts).split();
        if !first.max(second).simd_le(last_start).all_true() {
            return None;
        }
        // SAFETY: no start is beyond `last_start`.
        let ([u0, l0], [u1, l1]) = unsafe {
            (
                read_four(avx2, texels, width, starts, 0),
                read_four(avx2, texels, width, starts, 2),
            )
        };
        let [a0, b0] = split_pairs(avx2, u0, u1);
        let [c0, d0] = split_pairs(avx2, l0, l1);
        // SAFETY: as above.
        let ([u0, l0], [u1, l1]) = unsafe {
            (
                read_four(avx2, texels, width, starts, 8),
                read_four(avx2, texels, width, starts, 10),
            )
        };
        let [a1, b1] = split_pairs(avx2, u0, u1);
        let [c1, d1] = split_pairs(avx2, l0, l1);
        Some([a0, a1, b0, b1, c0, c1, d0, d1])
    }
}
