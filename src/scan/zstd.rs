//! Unpacks Zstandard a block at a time. No browser's `DecompressionStream` can be relied on for it.

use ruzstd::decoding::errors::{FrameDecoderError, ReadFrameHeaderError};
use ruzstd::decoding::{BlockDecodingStrategy, FrameDecoder};
use std::collections::VecDeque;

/// The decoder cannot stop inside a block, so it waits until the largest one, its header and a checksum could be there.
const STEP_BYTES: usize = (128 << 10) + 3 + 4;

/// An empty last block, and room for a checksum.
const FRAME_END: [u8; 7] = [1, 0, 0, 0, 0, 0, 0];

/// Holds one frame's window, which the decoder limits to 100 MiB, and the input that is not yet unpacked.
#[derive(Default)]
pub struct Unzstd {
    decoder: FrameDecoder,
    input: VecDeque<u8>,
    /// What is left of a frame that holds no data.
    bytes_to_skip: usize,
    failure: Option<String>,
}

impl Unzstd {
    pub fn push(&mut self, packed: &[u8]) {
        self.input.extend(packed);
    }

    /// The next unpacked bytes, or none until more is pushed. `is_last` says that no more will be.
    pub fn pull(&mut self, is_last: bool) -> Result<Option<Vec<u8>>, String> {
        loop {
            let skipped = self.input.drain(..self.bytes_to_skip.min(self.input.len())).len();
            self.bytes_to_skip -= skipped;
            let is_done = self.input.is_empty() && self.decoder.is_finished();
            if self.decoder.can_collect() > 0 {
                return Ok(self.decoder.collect());
            } else if let Some(failure) = &self.failure {
                return Err(failure.clone());
            } else if is_done || !is_last && self.input.len() < STEP_BYTES {
                return Ok(None);
            } else if let Err(error) = self.step() {
                self.failure = Some(error.to_string());
                // The decoder holds its window back until the frame ends, and those bytes are whole.
                _ = self.decoder.decode_blocks(&FRAME_END[..], BlockDecodingStrategy::All);
            }
        }
    }

    fn step(&mut self) -> Result<(), FrameDecoderError> {
        if !self.decoder.is_finished() {
            return self.decoder.decode_blocks(&mut self.input, BlockDecodingStrategy::UptoBlocks(1)).map(drop);
        }
        match self.decoder.reset(&mut self.input) {
            Err(FrameDecoderError::ReadFrameHeaderError(ReadFrameHeaderError::SkipFrame { length, .. })) => {
                self.bytes_to_skip = length as usize;
                Ok(())
            }
            result => result,
        }
    }
}
