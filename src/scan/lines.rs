//! Splits a stream into lines, whatever the cuts between its chunks, and accounts for every one.

use super::cursor::Stop;
use super::repair::salvage;
use super::{Damage, Decoder, MAX_LINE_BYTES, Place, Position, Records, Tally};
use std::mem::take;

/// Larger chunks are cut up, so that only a line gathered in `partial` can pass the length limit.
const PIECE_BYTES: usize = 4 << 20;

const BYTE_ORDER_MARK: &[u8] = "\u{feff}".as_bytes();

pub struct Lines {
    decoder: Decoder,
    /// Just after the last whole line.
    position: Position,
    tally: Tally,
    /// The start of a line that the last chunk cut off.
    partial: Vec<u8>,
    /// How much of an overlong line was thrown away.
    dropped: u64,
    /// A pretty-printed record whose closing line has not come yet.
    block: Option<Block>,
}

struct Block {
    start: Position,
    text: String,
    lines: u64,
}

impl Lines {
    pub fn new(position: Position) -> Self {
        let decoder = if position.offset == 0 { Decoder::default() } else { Decoder::Utf8 };
        Lines { decoder, position, tally: Tally::default(), partial: Vec::new(), dropped: 0, block: None }
    }

    pub fn feed(&mut self, chunk: &[u8], sink: &mut dyn Records) {
        chunk.chunks(PIECE_BYTES).for_each(|piece| self.decode(piece, false, sink));
    }

    /// Whether the offsets of places are not those of the file.
    pub fn is_converted(&self) -> bool {
        self.decoder.is_converting()
    }

    /// Where a later read goes on, if one can, and the tally up to there. Call it once, before `finish`.
    pub fn settle(&mut self) -> (Option<Position>, Tally) {
        if self.is_converted() {
            self.tally.note(Damage::Utf16, 1);
        }
        let position = self.block.as_ref().map_or(self.position, |block| block.start);
        ((!self.is_converted()).then_some(position), take(&mut self.tally))
    }

    /// Reads a last line that has no newline. It may still grow, so a later read takes it again.
    pub fn finish(mut self, sink: &mut dyn Records) -> Tally {
        self.decode(&[], true, sink);
        let last = take(&mut self.partial);
        if !last.is_empty() || self.dropped > 0 {
            self.line(&last, false, sink);
        }
        if let Some(block) = self.block {
            self.tally.lines.pending += block.lines;
            self.tally.note(Damage::Pending, block.start.lines + 1);
        }
        self.tally
    }

    fn decode(&mut self, piece: &[u8], is_last: bool, sink: &mut dyn Records) {
        let mut decoder = take(&mut self.decoder);
        decoder.decode(piece, is_last, &mut |text, is_converted| self.split(text, is_converted, sink));
        self.decoder = decoder;
    }

    fn split(&mut self, mut bytes: &[u8], is_converted: bool, sink: &mut dyn Records) {
        if self.position.offset == 0 && self.partial.is_empty() && bytes.starts_with(BYTE_ORDER_MARK) {
            if !is_converted {
                self.tally.note(Damage::ByteOrderMark, 1);
            }
            self.position.offset = BYTE_ORDER_MARK.len() as u64;
            bytes = &bytes[BYTE_ORDER_MARK.len()..];
        }
        if !self.partial.is_empty() || self.dropped > 0 {
            let Some(length) = line_length(bytes) else { return self.keep(bytes) };
            self.complete(&bytes[..length], sink);
            bytes = &bytes[length..];
        }
        let (mut whole, cut) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1));
        while !whole.is_empty() {
            let taken = match self.block {
                None => sink.take_fast(whole, self.place(0), &mut self.tally).ok(),
                Some(_) => None,
            };
            let (line, rest) = whole.split_at(taken.or_else(|| line_length(whole)).unwrap_or(whole.len()));
            if taken.is_some() {
                self.tally.lines.read += 1;
                self.advance(line.len() as u64);
                if rest.is_empty() || self.position.samples[0].length == 0 {
                    self.position.sample(line);
                }
            } else {
                self.line(line, true, sink);
            }
            whole = rest;
        }
        self.keep(cut);
    }

    fn keep(&mut self, bytes: &[u8]) {
        // Two bytes over leaves room for a CRLF; `line` applies the exact limit.
        if self.dropped > 0 || self.partial.len() + bytes.len() > MAX_LINE_BYTES + 2 {
            self.dropped += (take(&mut self.partial).len() + bytes.len()) as u64;
        } else {
            self.partial.extend_from_slice(bytes);
        }
    }

    fn complete(&mut self, end: &[u8], sink: &mut dyn Records) {
        self.keep(end);
        let mut line = take(&mut self.partial);
        self.line(&line, true, sink);
        if line.capacity() <= PIECE_BYTES {
            line.clear();
            self.partial = line;
        }
    }

    fn place(&self, length: u64) -> Place {
        Place { line: self.position.lines + 1, offset: self.position.offset, length }
    }

    fn advance(&mut self, length: u64) {
        self.position.offset += length;
        self.position.lines += 1;
    }

    /// One line that did not take the short way through `split`.
    fn line(&mut self, source: &[u8], is_ended: bool, sink: &mut dyn Records) {
        let dropped = take(&mut self.dropped);
        let place = self.place(source.len() as u64 + dropped);
        if dropped > 0 || source.trim_ascii_end().len() > MAX_LINE_BYTES {
            self.abandon_block();
            self.report(Damage::TooLong, place.line);
        } else {
            self.read(source, place, is_ended, sink);
        }
        self.advance(place.length);
        self.position.sample(source);
    }

    fn read(&mut self, line: &[u8], place: Place, is_ended: bool, sink: &mut dyn Records) {
        if self.continue_block(line, place, sink) {
            return;
        }
        match (sink.take_fast(line, place, &mut self.tally), line.trim_ascii()) {
            (Ok(_), _) => self.tally.lines.read += 1,
            (Err(Stop::TooDeep), _) => self.report(Damage::TooDeep, place.line),
            (_, []) => self.tally.lines.blank += 1,
            (_, [b'#', ..] | [b'/', b'/', ..] | [b'`', b'`', b'`', ..]) => {
                self.tally.lines.blank += 1;
                self.tally.note(Damage::Comment, place.line);
            }
            (_, b"{") if line[0] == b'{' => {
                self.block = Some(Block { start: self.position, text: "{".to_owned(), lines: 1 });
            }
            (_, b"[" | [b'[', b'{', .., b'}', b']']) if place.line == 1 => self.report(Damage::Array, 1),
            (_, line) => self.repair(&String::from_utf8_lossy(line), place, is_ended, sink),
        }
    }

    fn report(&mut self, damage: Damage, line: u64) {
        self.tally.lines.reported += 1;
        self.tally.note(damage, line);
    }

    fn repair(&mut self, line: &str, place: Place, is_ended: bool, sink: &mut dyn Records) {
        let has_nuls = line.contains('\0');
        let mut found = salvage(line, is_ended, &|object, before| sink.likeness_of(object, before));
        // NULs mostly stand where bytes were lost, so joining around them comes last.
        let joined;
        if has_nuls && found.has_rest && found.records.is_empty() {
            joined = line.replace('\0', "");
            found = salvage(&joined, is_ended, &|object, before| sink.likeness_of(object, before));
        }
        for record in &found.records {
            sink.take_checked(record, place, &mut self.tally);
        }

        let content = line.trim_matches(['\0', '\u{feff}']);
        let ends_whole = found.records.last().is_some_and(|record| content.ends_with(record));
        let lines = &mut self.tally.lines;
        let (counter, damage) = match (found.records.len(), found.has_rest) {
            (_, true) if !is_ended && !ends_whole && content.starts_with('{') => {
                (&mut lines.pending, Some(Damage::Pending))
            }
            (0, true) => (&mut lines.reported, Some(Damage::BadLine)),
            (_, true) => (&mut lines.recovered, Some(Damage::CutRecord)),
            (0, false) => (&mut lines.blank, None),
            (1, false) if has_nuls => (&mut lines.recovered, None),
            (1, false) if line.starts_with('\u{feff}') => (&mut lines.recovered, Some(Damage::ByteOrderMark)),
            (1, false) => (&mut lines.read, None),
            (_, false) => (&mut lines.recovered, Some(Damage::Glued)),
        };
        *counter += 1;
        for damage in damage.into_iter().chain(has_nuls.then_some(Damage::Nuls)) {
            self.tally.note(damage, place.line);
        }
    }

    /// Joins the lines of a record as `jq .` prints it: a lone `{`, indented lines, a lone `}`.
    fn continue_block(&mut self, line: &[u8], place: Place, sink: &mut dyn Records) -> bool {
        let Some(block) = &mut self.block else { return false };
        let is_last = line.trim_ascii_end() == b"}";
        let is_inside = line.first().is_some_and(u8::is_ascii_whitespace);
        if !(is_last || is_inside) || block.text.len() + line.len() > MAX_LINE_BYTES {
            self.abandon_block();
            return false;
        }
        block.text.push_str(&String::from_utf8_lossy(line.trim_ascii()));
        block.lines += 1;
        if is_last {
            let start = block.start;
            let length = place.offset + place.length - start.offset;
            let whole = Place { line: start.lines + 1, offset: start.offset, length };
            if sink.take_fast(block.text.as_bytes(), whole, &mut self.tally).is_ok() {
                self.tally.lines.recovered += block.lines;
                self.tally.note(Damage::Pretty, whole.line);
                self.block = None;
            }
            self.abandon_block();
        }
        true
    }

    fn abandon_block(&mut self) {
        if let Some(block) = self.block.take() {
            (1..=block.lines).for_each(|line| self.report(Damage::BadLine, block.start.lines + line));
        }
    }
}

/// The length of the first line with its newline.
fn line_length(bytes: &[u8]) -> Option<usize> {
    memchr::memchr(b'\n', bytes).map(|at| at + 1)
}
