//! Bytes as UTF-8, in whichever encoding the file was saved.

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// How much of a file it takes to tell its encoding.
const START_BYTES: usize = 4;

fn encoding_of(start: &[u8]) -> &'static Encoding {
    match start {
        // UTF-16 without a byte order mark shows in the NUL half of JSON's first brace.
        [b'{', 0, 1..=255, 0, ..] => UTF_16LE,
        [0, b'{', 0, ..] => UTF_16BE,
        _ => Encoding::for_bom(start).map_or(UTF_8, |(encoding, _)| encoding),
    }
}

/// A whole file as text, without its byte order mark.
pub fn document_text(bytes: &[u8]) -> String {
    encoding_of(bytes).decode_without_bom_handling(bytes).0.trim_start_matches('\u{feff}').to_owned()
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
        matches!(self, Decoder::Utf16(..))
    }

    /// Hands `take` the text of a chunk, and whether it was converted. The first holds all of a byte order mark.
    pub fn decode(&mut self, chunk: &[u8], is_last: bool, take: &mut dyn FnMut(&[u8], bool)) {
        match self {
            Decoder::Utf8 => take(chunk, false),
            Decoder::Utf16(decoder) => {
                let mut text = String::with_capacity(decoder.max_utf8_buffer_length(chunk.len()).unwrap_or_default());
                // Half a character at the very end is of a file that is still being written, so it is not reported.
                _ = decoder.decode_to_string(chunk, &mut text, false);
                take(text.as_bytes(), true);
            }
            Decoder::Starting(start) => {
                let all = if start.is_empty() { chunk } else { &[start, chunk].concat() };
                if all.len() < START_BYTES && !is_last {
                    return start.extend_from_slice(chunk);
                }
                *self = match encoding_of(all) {
                    encoding if encoding == UTF_8 => Decoder::Utf8,
                    encoding => Decoder::Utf16(encoding.new_decoder_without_bom_handling()),
                };
                self.decode(all, is_last, take);
            }
        }
    }
}
