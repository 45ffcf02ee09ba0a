//! Bytes as UTF-8, in whichever encoding the file was saved.
//!
//! The standard library decodes. encoding_rs would bring the tables of every other encoding into the page.

/// How much of a file it takes to tell its encoding.
const START_BYTES: usize = 4;

/// Makes a code unit of UTF-16 in one byte order.
type Unit = fn([u8; 2]) -> u16;

/// By the byte order mark, or by the NUL half of JSON's first brace.
fn utf16_unit(start: &[u8]) -> Option<Unit> {
    match start {
        [0xff, 0xfe, ..] | [b'{', 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, b'{', 0, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

fn from_utf16(bytes: &[u8], unit: Unit) -> String {
    String::from_utf16_lossy(&bytes.as_chunks().0.iter().copied().map(unit).collect::<Vec<_>>())
}

/// A whole file as text, without its byte order mark.
pub fn document_text(bytes: &[u8]) -> String {
    let text = utf16_unit(bytes).map_or_else(|| String::from_utf8_lossy(bytes), |unit| from_utf16(bytes, unit).into());
    text.trim_start_matches('\u{feff}').to_owned()
}

/// Converts a stream of UTF-16, and lets UTF-8 through untouched, so that its offsets stay those of the file.
pub enum Decoder {
    Starting(Vec<u8>),
    Utf8,
    /// With the start of a character that the last chunk cut off.
    Utf16(Unit, Vec<u8>),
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
            Decoder::Utf16(unit, bytes) => {
                bytes.extend_from_slice(chunk);
                let units = bytes.as_chunks().0;
                let ends_in_pair = !is_last && units.last().is_some_and(|&last| (0xd800..0xdc00).contains(&unit(last)));
                let whole = 2 * (units.len() - usize::from(ends_in_pair));
                take(from_utf16(bytes.drain(..whole).as_slice(), *unit).as_bytes(), true);
            }
            Decoder::Starting(start) => {
                let (wanted, rest) = chunk.split_at(chunk.len().min(START_BYTES - start.len()));
                start.extend_from_slice(wanted);
                if start.len() == START_BYTES || is_last {
                    let start = std::mem::take(start);
                    *self = utf16_unit(&start).map_or(Decoder::Utf8, |unit| Decoder::Utf16(unit, Vec::new()));
                    self.decode(&start, false, take);
                    self.decode(rest, is_last, take);
                }
            }
        }
    }
}
