//! Unpacks gzip as it arrives. A browser's own `DecompressionStream` refuses a file of several members.

use flate2::write::MultiGzDecoder;
use std::collections::VecDeque;
use std::io::{self, Write};

/// A pull stops once it has this much, since gzip can grow a chunk a thousandfold.
const PULL_BYTES: usize = 256 << 10;

pub struct Gunzip {
    decoder: MultiGzDecoder<Vec<u8>>,
    input: VecDeque<u8>,
    failure: Option<io::Error>,
}

impl Default for Gunzip {
    fn default() -> Self {
        Gunzip { decoder: MultiGzDecoder::new(Vec::new()), input: VecDeque::new(), failure: None }
    }
}

impl Gunzip {
    pub fn push(&mut self, packed: &[u8]) {
        self.input.extend(packed);
    }

    /// The next unpacked bytes, or none until more is pushed. `is_last` says that no more will be. All that was whole
    /// comes before an error.
    pub fn pull(&mut self, is_last: bool) -> io::Result<Option<Vec<u8>>> {
        if self.failure.is_none() {
            self.failure = self.unpack(is_last).err();
        }
        match std::mem::take(self.decoder.get_mut()) {
            bytes if bytes.is_empty() => self.failure.take().map_or(Ok(None), Err),
            bytes => Ok(Some(bytes)),
        }
    }

    fn unpack(&mut self, is_last: bool) -> io::Result<()> {
        while !self.input.is_empty() {
            if self.decoder.get_ref().len() >= PULL_BYTES {
                return Ok(());
            }
            match self.decoder.write(self.input.as_slices().0)? {
                0 => return Err(io::ErrorKind::InvalidData.into()),
                taken => drop(self.input.drain(..taken)),
            }
        }
        if is_last { self.decoder.try_finish() } else { Ok(()) }
    }
}
