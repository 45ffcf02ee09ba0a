//! The vector routines that find the end of a string. This is the crate's only `unsafe`.
//!
//! Most bytes of a log are inside strings that nobody reads, so this loop sets the speed of the whole program. The `wide`
//! crate turns `vector` into the instructions of wasm, x86-64 and arm64, and `plain` checks it a byte at a time.
#![allow(unsafe_code)]

pub const WIDTH: usize = 16;

pub const SHORT: usize = 2 * WIDTH;

/// One turn of the loop over a long string. V8 checks the stack and loads every constant again on each.
pub const STRIDE: usize = 4 * WIDTH;

/// Ids and times fit.
const MEDIUM: usize = 3 * WIDTH;

/// The index of the first quote, backslash or control byte among the first `SHORT` bytes, else `SHORT`.
#[inline(always)]
pub fn short_length(bytes: &[u8; SHORT + 2]) -> usize {
    let blocks = bytes.as_chunks().0;
    let mask = vector::specials(&blocks[0]);
    if mask != 0 { mask } else { vector::specials(&blocks[1]) << WIDTH }.trailing_zeros() as usize
}

/// The index of the quote that closes a string whose content begins at `start`. `None` if a control byte or the end of
/// the input comes first.
#[inline(always)]
pub fn string_end(bytes: &[u8], start: usize) -> Option<usize> {
    // Most strings are short and have no escape. No processor can foresee how short, so there is no loop.
    if let Some(window) = bytes.get(start..).and_then(<[u8]>::first_chunk::<{ MEDIUM + 1 }>) {
        let bits = |at: usize| u64::from(vector::specials(&window.as_chunks().0[at])) << (at * WIDTH);
        let length = (bits(0) | bits(1) | bits(2) | 1 << MEDIUM).trailing_zeros() as usize;
        if window[length] == b'"' {
            return Some(start + length);
        }
    }
    closing_quote(bytes, start)
}

/// The index of the first quote, backslash or control byte at or after `from`, or the length.
#[inline(always)]
pub fn next_special(bytes: &[u8], mut from: usize) -> usize {
    while let Some(block) = bytes.get(from..).and_then(<[u8]>::first_chunk) {
        let mask = vector::specials(block);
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
        return from + (vector::specials(block) >> (WIDTH - unseen) | 1 << unseen).trailing_zeros() as usize;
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
        mask = vector::unplain(last, banned);
        for block in bytes.as_chunks().0 {
            mask |= vector::unplain(block, banned);
        }
    } else {
        for &byte in bytes {
            mask |= u32::from(plain::is_unplain(byte, banned));
        }
    }
    // SAFETY: every byte is below 0x80, and ASCII is valid UTF-8.
    (mask == 0).then(|| unsafe { str::from_utf8_unchecked(bytes) })
}

/// How many bytes at the start of a string's source come before any `\\` or `\u`, and how many characters those are.
/// The byte after the stride is only looked at.
#[inline(always)]
pub fn simple_chars(window: &[u8; STRIDE + 1]) -> (usize, usize) {
    let (hard, silent) = vector::hard_and_silent(window);
    // As a branch, the processor goes on to the next stride without waiting for this one's length.
    if hard == 0 {
        return (STRIDE, STRIDE - silent.count_ones() as usize);
    }
    let length = hard.trailing_zeros();
    (length as usize, (length - (silent & ((1 << length) - 1)).count_ones()) as usize)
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
    (vector::unplain(block, b'\\') | 1 << WIDTH).trailing_zeros() as usize
}

#[inline(never)]
fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        let at = next_possible_end(bytes, from)?;
        if bytes[at] < 0x20 {
            return None;
        }
        if bytes[at] == b'"' && bytes[..at].iter().rev().take_while(|&&byte| byte == b'\\').count() % 2 == 0 {
            return Some(at);
        }
        from = at + 1;
    }
}

/// Passes over `\n`, `\"` and the like without a branch, which source code inside a string is full of.
#[inline(always)]
fn next_possible_end(bytes: &[u8], mut from: usize) -> Option<usize> {
    while let Some(stride) = bytes.get(from.wrapping_sub(2)..).and_then(<[u8]>::first_chunk) {
        if let Some(at) = vector::first_possible_end(stride) {
            return Some(from + at);
        }
        from += STRIDE;
    }
    let before = |at: usize, steps| bytes.get(at.wrapping_sub(steps)).copied().unwrap_or(0);
    (from..bytes.len()).find(|&at| plain::is_possible_end([before(at, 2), before(at, 1), bytes[at]]))
}

#[cfg_attr(not(test), allow(dead_code))]
mod plain {
    use super::{STRIDE, WIDTH};

    pub fn is_special(byte: u8) -> bool {
        byte == b'"' || byte == b'\\' || byte < 0x20
    }

    pub fn is_unplain(byte: u8, banned: u8) -> bool {
        byte == banned || !byte.is_ascii()
    }

    /// A bit for each byte that begins `\\` or `\u`, and one for each that adds no character: a backslash, or a byte that
    /// goes on with a UTF-8 character.
    pub fn hard_and_silent(window: &[u8; STRIDE + 1]) -> (u64, u64) {
        let bits = |is_set: &dyn Fn(usize) -> bool| (0..STRIDE).map(|at| u64::from(is_set(at)) << at).sum();
        (
            bits(&|at| window[at] == b'\\' && matches!(window[at + 1], b'\\' | b'u')),
            bits(&|at| window[at] == b'\\' || window[at] & 0xc0 == 0x80),
        )
    }

    /// A bit for each byte that is `banned` or outside ASCII.
    pub fn unplain(block: &[u8; WIDTH], banned: u8) -> u32 {
        (0..WIDTH).map(|at| u32::from(is_unplain(block[at], banned)) << at).sum()
    }

    /// A bit for each quote, backslash and control byte.
    pub fn specials(block: &[u8; WIDTH]) -> u32 {
        (0..WIDTH).map(|at| u32::from(is_special(block[at])) << at).sum()
    }

    /// Whether the last byte is a quote or a control byte. After exactly one backslash it counts as one higher, which
    /// hides a quote but not a newline. The few other bytes that this changes are all malformed escapes.
    pub fn is_possible_end([earlier, previous, byte]: [u8; 3]) -> bool {
        matches!(byte.wrapping_add(u8::from(previous == b'\\' && earlier != b'\\')), b'"' | ..0x20)
    }

    /// Among all but the first two bytes.
    pub fn first_possible_end(stride: &[u8; STRIDE + 2]) -> Option<usize> {
        (0..STRIDE).find(|&at| is_possible_end([stride[at], stride[at + 1], stride[at + 2]]))
    }
}

mod vector {
    use super::{STRIDE, WIDTH};
    use wide::u8x16;

    #[inline(always)]
    fn load(bytes: &[u8]) -> u8x16 {
        u8x16::new(bytes.as_chunks().0[0])
    }

    #[inline(always)]
    fn splat(byte: u8) -> u8x16 {
        u8x16::new([byte; WIDTH])
    }

    /// The top bit of each byte.
    #[inline(always)]
    fn top_bits(bytes: u8x16) -> u32 {
        bytes.move_mask() as u32
    }

    #[inline(always)]
    fn stride_bits(blocks: [u8x16; 4]) -> u64 {
        let bits = |at: usize| u64::from(top_bits(blocks[at])) << (at * WIDTH);
        bits(0) | bits(1) | bits(2) | bits(3)
    }

    #[inline(always)]
    fn hard(block: &[u8]) -> u8x16 {
        let next = load(&block[1..]);
        backslash(load(block)) & (backslash(next) | next.cmp_eq(splat(b'u')))
    }

    #[inline(always)]
    fn silent(block: &[u8]) -> u8x16 {
        backslash(load(block)) | (load(block) & splat(0xc0)).cmp_eq(splat(0x80))
    }

    #[inline(always)]
    pub fn hard_and_silent(window: &[u8; STRIDE + 1]) -> (u64, u64) {
        let [a, b, c, d] = [&window[..], &window[WIDTH..], &window[2 * WIDTH..], &window[3 * WIDTH..]];
        let hard = [hard(a), hard(b), hard(c), hard(d)];
        let has_hard = top_bits(hard[0] | hard[1] | hard[2] | hard[3]) != 0;
        (if has_hard { stride_bits(hard) } else { 0 }, stride_bits([silent(a), silent(b), silent(c), silent(d)]))
    }

    /// Turns a quote into 0x20 and keeps control bytes below it, so that one comparison finds both.
    #[inline(always)]
    fn flip(bytes: u8x16) -> u8x16 {
        bytes ^ splat(2)
    }

    /// Sets the top bit of each byte that is at most 0x20. As a comparison it would be four instructions in V8.
    #[inline(always)]
    fn low(bytes: u8x16) -> u8x16 {
        splat(0xa0).saturating_sub(bytes)
    }

    #[inline(always)]
    fn backslash(bytes: u8x16) -> u8x16 {
        bytes.cmp_eq(splat(b'\\'))
    }

    #[inline(always)]
    pub fn unplain(block: &[u8; WIDTH], banned: u8) -> u32 {
        let bytes = load(block);
        top_bits(bytes | bytes.cmp_eq(splat(banned)))
    }

    #[inline(always)]
    pub fn specials(block: &[u8; WIDTH]) -> u32 {
        let bytes = load(block);
        top_bits(low(flip(bytes)) | backslash(bytes))
    }

    #[inline(always)]
    fn possible_ends(block: &[u8]) -> u8x16 {
        let after_one_backslash = backslash(load(&block[1..])).saturating_sub(backslash(load(block)));
        flip(load(&block[2..]) - after_one_backslash)
    }

    #[inline(always)]
    pub fn first_possible_end(stride: &[u8; STRIDE + 2]) -> Option<usize> {
        let (a, b) = (possible_ends(stride), possible_ends(&stride[WIDTH..]));
        let (c, d) = (possible_ends(&stride[2 * WIDTH..]), possible_ends(&stride[3 * WIDTH..]));
        if top_bits(low(a.min(b).min(c.min(d)))) == 0 {
            return None;
        }
        Some(stride_bits([low(a), low(b), low(c), low(d)]).trailing_zeros() as usize)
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
            let mut block: [u8; STRIDE + 2] =
                std::array::from_fn(|_| if random.bool() { b"\"\\\n au"[random.usize(..6)] } else { random.u8(..) });
            // Else the first end would always be near the start.
            block[..if random.bool() { 0 } else { random.usize(..=STRIDE + 2) }].fill(b'a');
            assert_eq!(vector::first_possible_end(&block), plain::first_possible_end(&block), "{block:?}");
            let first = block.first_chunk().unwrap();
            assert_eq!(vector::specials(first), plain::specials(first), "{block:?}");
            assert_eq!(vector::unplain(first, b'a'), plain::unplain(first, b'a'), "{block:?}");
            let window = block.first_chunk().unwrap();
            assert_eq!(vector::hard_and_silent(window), plain::hard_and_silent(window), "{block:?}");
        }
    }
}
