//! Bytes that are appended a few at a time.

const ROOM_BYTES: usize = 2048;

/// Keeps room ahead and copies words, because `Vec`'s copy is a call out of the wasm, however short it is.
#[derive(Default)]
pub struct Buffer {
    bytes: Vec<u8>,
    length: usize,
}

impl Buffer {
    /// Lets `write` append to a `Vec`.
    pub fn append_to(bytes: &mut Vec<u8>, write: impl FnOnce(&mut Buffer)) {
        let mut buffer = Buffer { length: bytes.len(), bytes: std::mem::take(bytes) };
        write(&mut buffer);
        *bytes = buffer.take();
    }

    #[inline(always)]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    pub fn take(&mut self) -> Vec<u8> {
        let Buffer { mut bytes, length } = std::mem::take(self);
        bytes.truncate(length);
        bytes
    }

    #[inline(always)]
    pub fn push(&mut self, byte: u8) {
        self.next(1)[0] = byte;
    }

    #[inline(never)]
    pub fn extend(&mut self, bytes: &[u8]) {
        let room = self.next(bytes.len());
        match bytes.len() {
            0 => {}
            length @ 1..4 => {
                (room[0], room[length / 2], room[length - 1]) = (bytes[0], bytes[length / 2], bytes[length - 1])
            }
            4..8 => copy_ends::<4>(bytes, room),
            8..16 => copy_ends::<8>(bytes, room),
            16..=32 => copy_ends::<16>(bytes, room),
            33..=64 => copy_ends::<32>(bytes, room),
            _ => room.copy_from_slice(bytes),
        }
    }

    /// `write` gets `N` bytes to write in, and tells how many of them to keep.
    #[inline(always)]
    pub fn fill<const N: usize>(&mut self, write: impl FnOnce(&mut [u8; N]) -> usize) {
        let start = self.length;
        self.length = start + self.next(N).first_chunk_mut().map_or(0, write);
    }

    #[inline(always)]
    fn next(&mut self, count: usize) -> &mut [u8] {
        let start = self.length;
        self.length += count;
        if self.length > self.bytes.len() {
            self.grow();
        }
        &mut self.bytes[start..self.length]
    }

    #[cold]
    fn grow(&mut self) {
        self.bytes.resize(self.length + ROOM_BYTES, 0);
    }
}

/// Copies the first and the last `N` bytes, which may overlap.
#[inline(always)]
fn copy_ends<const N: usize>(from: &[u8], to: &mut [u8]) {
    if let (Some(from), Some(to)) = (from.first_chunk::<N>(), to.first_chunk_mut()) {
        *to = *from;
    }
    if let (Some(from), Some(to)) = (from.last_chunk::<N>(), to.last_chunk_mut()) {
        *to = *from;
    }
}
