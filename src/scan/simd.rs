//! The vector routines that find the end of a string. This is the crate's only `unsafe`.
//!
//! Most bytes of a log are inside strings that nobody reads, so this loop sets the speed of the whole program. Each
//! target supplies the same masks for 16 bytes; the plain version serves other processors and checks the others.
#![allow(unsafe_code)]

pub const WIDTH: usize = 16;

pub const SHORT: usize = 2 * WIDTH;

/// The index of the first quote, backslash or control byte among the first `SHORT` bytes, else `SHORT`.
#[inline(always)]
pub fn short_length(bytes: &[u8; SHORT + 2]) -> usize {
    let blocks = bytes.as_chunks().0;
    let mask = target::specials(&blocks[0]);
    if mask != 0 { mask } else { target::specials(&blocks[1]) << WIDTH }.trailing_zeros() as usize
}

/// The index of the first quote, backslash or control byte at or after `from`, or the length.
#[inline(always)]
pub fn next_special(bytes: &[u8], mut from: usize) -> usize {
    while let Some(block) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let mask = target::specials(block);
        if mask != 0 {
            return from + mask.trailing_zeros() as usize;
        }
        from += WIDTH;
    }
    last_special(bytes, from)
}

/// Less than a block is left.
#[inline(never)]
fn last_special(bytes: &[u8], from: usize) -> usize {
    if let Some(block) = bytes.last_chunk().filter(|_| from < bytes.len()) {
        let unseen = bytes.len() - from;
        return from + (target::specials(block) >> (WIDTH - unseen) | 1 << unseen).trailing_zeros() as usize;
    }
    (from..bytes.len()).find(|&at| plain::is_special(bytes[at])).unwrap_or(bytes.len())
}

/// The bytes as text, if they are ASCII with no backslash. Nearly every id and name is.
#[inline]
pub fn plain_ascii(bytes: &[u8]) -> Option<&str> {
    ascii_without(bytes, b'\\')
}

#[inline]
pub fn ascii(bytes: &[u8]) -> Option<&str> {
    ascii_without(bytes, 0xff)
}

#[inline(always)]
fn ascii_without(bytes: &[u8], banned: u8) -> Option<&str> {
    let mut mask = 0;
    if let Some(last) = bytes.last_chunk() {
        mask = target::unplain(last, banned);
        for block in bytes.as_chunks().0 {
            mask |= target::unplain(block, banned);
        }
    } else {
        for &byte in bytes {
            mask |= u32::from(plain::is_unplain(byte, banned));
        }
    }
    // SAFETY: every byte is below 0x80, and ASCII is valid UTF-8.
    (mask == 0).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// How many characters a block of a string's source stands for, unless it has `\\` or `\u`, or ends in a backslash.
#[inline(always)]
pub fn simple_chars(block: &[u8; WIDTH]) -> Option<usize> {
    let backslashes = target::within(block, b'\\', b'\\');
    let is_simple = (backslashes << 1) & (backslashes | target::within(block, b'u', b'u') | 1 << WIDTH) == 0;
    is_simple.then(|| WIDTH - (backslashes | target::within(block, 0x80, 0xbf)).count_ones() as usize)
}

/// Compares eight bytes at a time. In wasm, `==` on slices goes byte by byte.
#[inline]
pub fn equal(a: &[u8], b: &[u8]) -> bool {
    let differ = |a: &[u8; 8], b: &[u8; 8]| u64::from_le_bytes(*a) ^ u64::from_le_bytes(*b);
    match (a.last_chunk(), b.last_chunk()) {
        _ if a.len() != b.len() => false,
        (Some(a_end), Some(b_end)) => {
            let mut bits = differ(a_end, b_end);
            for (a, b) in a.as_chunks().0.iter().zip(b.as_chunks().0) {
                bits |= differ(a, b);
            }
            bits == 0
        }
        _ => a.is_empty() || a == b,
    }
}

/// How many bytes at the start of a block are ASCII and no backslash.
#[inline(always)]
pub fn plain_length(block: &[u8; WIDTH]) -> usize {
    (target::unplain(block, b'\\') | 1 << WIDTH).trailing_zeros() as usize
}

/// The index of the quote that closes a string, searching from `from`, which must lie after its opening quote.
/// `None` if a control byte or the end of the input comes first.
pub fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = next_possible_end(bytes, from)?;
        if bytes[at] != b'"' {
            return None;
        }
        if bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
        from = at + 1;
    }
}

/// Passes over `\n`, `\"` and the like without a branch, which source code inside a string is full of.
#[inline(always)]
fn next_possible_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    while let Some(block) = bytes.get(from.wrapping_sub(2)..).and_then(<[u8]>::first_chunk) {
        let mask = target::possible_ends(block);
        if mask != 0 {
            return Some(from + mask.trailing_zeros() as usize);
        }
        from += WIDTH;
    }
    (from..bytes.len()).find(|&at| bytes[at] == b'"' || bytes[at] < 0x20)
}

#[cfg_attr(any(target_feature = "simd128", target_arch = "x86_64"), allow(dead_code))]
mod plain {
    use super::WIDTH;

    pub fn is_special(byte: u8) -> bool {
        byte == b'"' || byte == b'\\' || byte < 0x20
    }

    pub fn is_unplain(byte: u8, banned: u8) -> bool {
        byte == banned || !byte.is_ascii()
    }

    /// A bit for each of the first 16 bytes that lies in `low..=high`.
    pub fn within(bytes: &[u8], low: u8, high: u8) -> u32 {
        (0..WIDTH).map(|at| u32::from((low..=high).contains(&bytes[at])) << at).sum()
    }

    /// A bit for each byte that is `banned` or outside ASCII.
    pub fn unplain(block: &[u8; WIDTH], banned: u8) -> u32 {
        (0..WIDTH).map(|at| u32::from(is_unplain(block[at], banned)) << at).sum()
    }

    /// A bit for each quote, backslash and control byte.
    pub fn specials(block: &[u8; WIDTH]) -> u32 {
        (0..WIDTH).map(|at| u32::from(is_special(block[at])) << at).sum()
    }

    /// Of the last 16 bytes, a bit for each control byte and each quote that does not follow exactly one backslash.
    pub fn possible_ends(block: &[u8; WIDTH + 2]) -> u32 {
        let ends = |w: &[u8]| w[2] < 0x20 || (w[2] == b'"' && (w[1] != b'\\' || w[0] == b'\\'));
        block.windows(3).enumerate().map(|(at, window)| u32::from(ends(window)) << at).sum()
    }
}

#[cfg(not(any(target_feature = "simd128", target_arch = "x86_64")))]
use plain as target;

#[cfg(target_feature = "simd128")]
mod target {
    use super::WIDTH;
    use std::arch::wasm32::*;

    #[inline(always)]
    fn load(bytes: &[u8]) -> v128 {
        let block = &bytes[..WIDTH];
        // SAFETY: `block` is 16 readable bytes, and `v128_load` needs no alignment.
        unsafe { v128_load(block.as_ptr().cast()) }
    }

    #[inline(always)]
    pub fn within(bytes: &[u8], low: u8, high: u8) -> u32 {
        u8x16_bitmask(u8x16_le(u8x16_sub(load(bytes), u8x16_splat(low)), u8x16_splat(high - low))).into()
    }

    /// Flipping bit 1 turns a quote into 0x20 and keeps control bytes below it, so one comparison finds both.
    #[inline(always)]
    fn quote_or_control(bytes: v128) -> v128 {
        u8x16_le(v128_xor(bytes, u8x16_splat(2)), u8x16_splat(0x20))
    }

    #[inline(always)]
    fn backslash(bytes: v128) -> v128 {
        u8x16_eq(bytes, u8x16_splat(b'\\'))
    }

    #[inline(always)]
    pub fn unplain(block: &[u8; WIDTH], banned: u8) -> u32 {
        let bytes = load(block);
        u8x16_bitmask(v128_or(bytes, u8x16_eq(bytes, u8x16_splat(banned)))).into()
    }

    #[inline(always)]
    pub fn specials(block: &[u8; WIDTH]) -> u32 {
        let bytes = load(block);
        u8x16_bitmask(v128_or(quote_or_control(bytes), backslash(bytes))).into()
    }

    #[inline(always)]
    pub fn possible_ends(block: &[u8; WIDTH + 2]) -> u32 {
        let bytes = load(&block[2..]);
        let after_one_backslash = v128_andnot(backslash(load(&block[1..])), backslash(load(block)));
        let escaped_quote = v128_and(after_one_backslash, u8x16_eq(bytes, u8x16_splat(b'"')));
        u8x16_bitmask(v128_andnot(quote_or_control(bytes), escaped_quote)).into()
    }
}

#[cfg(target_arch = "x86_64")]
mod target {
    use super::WIDTH;
    use std::arch::x86_64::*;

    #[inline(always)]
    pub fn within(bytes: &[u8], low: u8, high: u8) -> u32 {
        let block = &bytes[..WIDTH];
        // SAFETY: every x86-64 has SSE2, `block` is 16 readable bytes, and this load needs no alignment.
        unsafe {
            let shifted = _mm_sub_epi8(_mm_loadu_si128(block.as_ptr().cast()), _mm_set1_epi8(low as i8));
            _mm_movemask_epi8(_mm_cmpeq_epi8(_mm_min_epu8(shifted, _mm_set1_epi8((high - low) as i8)), shifted)) as u32
        }
    }

    #[inline(always)]
    pub fn unplain(block: &[u8; WIDTH], banned: u8) -> u32 {
        within(block, 0x80, 0xff) | within(block, banned, banned)
    }

    #[inline(always)]
    pub fn specials(block: &[u8; WIDTH]) -> u32 {
        within(block, 0, 0x1f) | within(block, b'"', b'"') | within(block, b'\\', b'\\')
    }

    #[inline(always)]
    pub fn possible_ends(block: &[u8; WIDTH + 2]) -> u32 {
        let after_one_backslash = within(&block[1..], b'\\', b'\\') & !within(block, b'\\', b'\\');
        within(&block[2..], 0, 0x1f) | (within(&block[2..], b'"', b'"') & !after_one_backslash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    #[cfg(target_arch = "wasm32")]
    use wasm_bindgen_test::wasm_bindgen_test as test;

    #[test]
    fn vector_masks_equal_the_plain_ones() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let block: [u8; WIDTH + 2] =
                std::array::from_fn(|_| if random.bool() { b"\"\\\n a"[random.usize(..5)] } else { random.u8(..) });
            assert_eq!(target::possible_ends(&block), plain::possible_ends(&block), "{block:?}");
            let first = block.first_chunk().unwrap();
            assert_eq!(target::specials(first), plain::specials(first), "{block:?}");
            assert_eq!(target::unplain(first, b'a'), plain::unplain(first, b'a'), "{block:?}");
            assert_eq!(target::within(first, 0x80, 0xbf), plain::within(first, 0x80, 0xbf), "{block:?}");
        }
    }
}
