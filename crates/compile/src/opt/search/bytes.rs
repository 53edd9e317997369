//! Sixteen bytes at a time, in one vector register where the processor has SSE2.

#[cfg(not(all(target_arch = "x86_64", target_feature = "sse2")))]
pub(super) use scalar::{low_bytes, matching, with_bit};
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
pub(super) use vector::{low_bytes, matching, with_bit};

#[cfg(any(test, not(all(target_arch = "x86_64", target_feature = "sse2"))))]
mod scalar {
    /// The lowest and the second byte of each word, from the last word to the first.
    #[inline(always)]
    pub(crate) fn low_bytes(words: &[u32; 16]) -> [[u8; 16]; 2] {
        [0, 8].map(|shift| std::array::from_fn(|at| (words[15 - at] >> shift) as u8))
    }

    /// The set of the positions that hold `wanted`.
    #[inline(always)]
    pub(crate) fn matching(bytes: [u8; 16], wanted: u8) -> u32 {
        with_bit(bytes.map(|byte| u8::from(byte == wanted)), 0)
    }

    /// The set of the positions whose byte has that bit set.
    #[inline(always)]
    pub(crate) fn with_bit(bytes: [u8; 16], bit: u32) -> u32 {
        let bits = u128::from_le_bytes(bytes) >> bit;
        // The product moves the lowest bit of each of eight bytes into its top byte.
        let half =
            |word: u64| (word & 0x0101_0101_0101_0101).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        (half(bits as u64) | half((bits >> 64) as u64) << 8) as u32
    }
}

/// The same. The compiler does not find these instructions, and they halve the time of a search.
#[cfg(all(target_arch = "x86_64", target_feature = "sse2"))]
#[allow(unsafe_code)]
mod vector {
    use std::arch::x86_64::*;
    use std::mem::transmute;

    #[inline(always)]
    pub(crate) fn low_bytes(words: &[u32; 16]) -> [[u8; 16]; 2] {
        // SAFETY: the build has SSE2, and any bits are both a vector and an array.
        unsafe {
            let [a, b, c, d] = transmute::<[u32; 16], [__m128i; 4]>(*words);
            let back = |four| _mm_srai_epi32(_mm_slli_epi32(_mm_shuffle_epi32(four, 0x1b), 16), 16);
            let (early, late) =
                (_mm_packs_epi32(back(d), back(c)), _mm_packs_epi32(back(b), back(a)));
            let low = _mm_set1_epi16(0xff);
            transmute::<[__m128i; 2], [[u8; 16]; 2]>([
                _mm_packus_epi16(_mm_and_si128(early, low), _mm_and_si128(late, low)),
                _mm_packus_epi16(_mm_srli_epi16(early, 8), _mm_srli_epi16(late, 8)),
            ])
        }
    }

    #[inline(always)]
    pub(crate) fn matching(bytes: [u8; 16], wanted: u8) -> u32 {
        // SAFETY: as above.
        unsafe {
            let bytes = transmute::<[u8; 16], __m128i>(bytes);
            _mm_movemask_epi8(_mm_cmpeq_epi8(bytes, _mm_set1_epi8(wanted as i8))) as u32
        }
    }

    #[inline(always)]
    pub(crate) fn with_bit(bytes: [u8; 16], bit: u32) -> u32 {
        // SAFETY: as above.
        unsafe {
            let bytes = transmute::<[u8; 16], __m128i>(bytes);
            _mm_movemask_epi8(_mm_sll_epi64(bytes, _mm_cvtsi32_si128(7 - bit as i32))) as u32
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use qgibbs_testing::cases;

    use super::*;

    proptest! {
        #![proptest_config(cases(64))]

        #[test]
        fn vectors_and_words_agree(words: [u32; 16], at in 0..16usize, bit in 0..8u32) {
            let [bytes, _] = low_bytes(&words);
            prop_assert_eq!(low_bytes(&words), scalar::low_bytes(&words));
            prop_assert_eq!(matching(bytes, bytes[at]), scalar::matching(bytes, bytes[at]));
            prop_assert_eq!(with_bit(bytes, bit), scalar::with_bit(bytes, bit));
            prop_assert_eq!(with_bit(bytes, bit) >> at & 1, u32::from(bytes[at] >> bit & 1));
        }
    }
}
