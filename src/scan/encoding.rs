//! Bytes as UTF-8, in whichever encoding the file was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file it takes to tell its encoding.
const START_BYTES: usize = 4;

/// JSON without a byte order mark shows that it is UTF-16 by the NUL half of its first brace.
fn encoding_of(start: &[u8]) -> &'static Encoding {
    match start {
        [b'{', 0, 1..=255, 0, ..] => UTF_16LE,
        [0, b'{', 0, ..] => UTF_16BE,
        _ => Encoding::for_bom(start).map_or(UTF_8, |(encoding, _)| encoding),
    }
}

/// A whole file as text.
pub fn document_text(bytes: &[u8]) -> String {
    encoding_of(bytes).decode(bytes).0.into_owned()
}

/// Converts a stream of UTF-16, and lets UTF-8 through untouched, so that its offsets stay those of the file.
pub enum Decoder {
    Starting(Vec<u8>),
    Utf8,
    Utf16(encoding_rs::Decoder),
}

impl Default for Decoder {
    fn default() -> Self {
        Decoder::Starting(Vec::new())
    }
}

impl Decoder {
    pub fn is_converting(&self) -> bool {
        matches!(self, Decoder::Utf16(_))
    }

    /// Hands `take` the text of a chunk. The first text of a UTF-8 stream holds all of its byte order mark.
    pub fn decode(&mut self, chunk: &[u8], is_last: bool, take: &mut dyn FnMut(&[u8])) {
        match self {
            Decoder::Utf8 => take(chunk),
            Decoder::Utf16(decoder) => {
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
                _ = decoder.decode_to_string(chunk, &mut text, is_last);
                take(text.as_bytes());
            }
            Decoder::Starting(start) => {
                let (wanted, rest) = chunk.split_at(chunk.len().min(START_BYTES - start.len()));
                start.extend_from_slice(wanted);
                if start.len() == START_BYTES || is_last {
                    let (encoding, start) = (encoding_of(start), std::mem::take(start));
                    *self = if encoding == UTF_8 { Decoder::Utf8 } else { Decoder::Utf16(encoding.new_decoder()) };
                    self.decode(&start, false, take);
                    self.decode(rest, is_last, take);
                }
            }
        }
    }
}
