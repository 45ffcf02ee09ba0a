//! Splits a stream into lines, whatever the cuts between its chunks, and accounts for every one.

use super::cursor::Stop;
use super::position::Encoding;
use super::repair::salvage;
use super::{Damage, MAX_LINE_BYTES, Place, Position, Records, Tally};
use std::mem::take;

/// Larger chunks are cut up, so that only a line gathered in `partial` can pass the length limit.
const PIECE_BYTES: usize = 4 << 20;

pub struct Lines {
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
        Lines { position, tally: Tally::default(), partial: Vec::new(), dropped: 0, block: None }
    }

    pub fn feed(&mut self, chunk: &[u8], sink: &mut dyn Records) {
        for piece in chunk.chunks(PIECE_BYTES) {
            match self.position.encoding {
                Some(Encoding::Utf8) => self.feed_utf8(piece, sink),
                Some(encoding) => self.feed_utf16(piece, encoding, sink),
                None if self.partial.is_empty() && piece.len() >= 4 => self.begin(piece, sink),
                None => {
                    self.partial.extend_from_slice(piece);
                    if self.partial.len() >= 4 {
                        let start = take(&mut self.partial);
                        self.begin(&start, sink);
                    }
                }
            }
        }
    }

    /// Where a later read goes on, and the tally up to there. Call it once, before `finish`.
    pub fn settle(&mut self) -> (Position, Tally) {
        (self.block.as_ref().map_or(self.position, |block| block.start), take(&mut self.tally))
    }

    /// Reads a last line that has no newline. It may still grow, so a later read takes it again.
    pub fn finish(mut self, sink: &mut dyn Records) -> Tally {
        if self.position.encoding.is_none() {
            let start = take(&mut self.partial);
            self.begin(&start, sink);
        }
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

    fn begin(&mut self, start: &[u8], sink: &mut dyn Records) {
        let (encoding, mark) = Encoding::detect(start);
        if encoding != Encoding::Utf8 {
            self.tally.note(Damage::Utf16, 1);
        } else if mark > 0 {
            self.tally.note(Damage::ByteOrderMark, 1);
        }
        self.position.encoding = Some(encoding);
        self.position.offset += mark as u64;
        self.feed(&start[mark..], sink);
    }

    fn feed_utf8(&mut self, mut bytes: &[u8], sink: &mut dyn Records) {
        if !self.partial.is_empty() || self.dropped > 0 {
            let Some(length) = Encoding::Utf8.line_length(bytes) else { return self.keep(bytes) };
            self.complete(&bytes[..length], sink);
            bytes = &bytes[length..];
        }
        let (mut whole, cut) = bytes.split_at(memchr::memrchr(b'\n', bytes).map_or(0, |at| at + 1));
        while !whole.is_empty() {
            let taken = match self.block {
                None => sink.take_fast(whole, self.place(0), &mut self.tally).ok(),
                Some(_) => None,
            };
            let (line, rest) =
                whole.split_at(taken.or_else(|| Encoding::Utf8.line_length(whole)).unwrap_or(whole.len()));
            if taken.is_some() {
                self.tally.lines.read += 1;
                self.advance(line.len() as u64);
                if rest.is_empty() || self.position.witnesses[0].length == 0 {
                    self.position.witness(line);
                }
            } else {
                self.line(line, true, sink);
            }
            whole = rest;
        }
        self.keep(cut);
    }

    fn feed_utf16(&mut self, mut bytes: &[u8], encoding: Encoding, sink: &mut dyn Records) {
        if let ([.., first], [second, rest @ ..]) = (self.partial.as_slice(), bytes)
            && self.partial.len() % 2 == 1
        {
            let unit = [*first, *second];
            self.partial.pop();
            self.feed_utf16(&unit, encoding, sink);
            bytes = rest;
        }
        while let Some(length) = encoding.line_length(bytes) {
            self.complete(&bytes[..length], sink);
            bytes = &bytes[length..];
        }
        let (units, half) = bytes.split_at(bytes.len() & !1);
        self.keep(units);
        self.partial.extend_from_slice(half);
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
        let Position { offset, lines, encoding, .. } = self.position;
        Place { line: lines + 1, offset, length, encoding: encoding.unwrap_or_default() }
    }

    fn advance(&mut self, length: u64) {
        self.position.offset += length;
        self.position.lines += 1;
    }

    /// One line that did not take the short way through `feed_utf8`.
    fn line(&mut self, source: &[u8], is_ended: bool, sink: &mut dyn Records) {
        let dropped = take(&mut self.dropped);
        let place = self.place(source.len() as u64 + dropped);
        if dropped > 0 || source.trim_ascii_end().len() > MAX_LINE_BYTES {
            self.abandon_block();
            self.report(Damage::TooLong, place.line);
        } else if place.encoding == Encoding::Utf8 {
            self.read(source, place, is_ended, sink);
        } else {
            self.read(place.encoding.decode(source).as_bytes(), place, is_ended, sink);
        }
        self.advance(place.length);
        self.position.witness(source);
    }

    fn read(&mut self, line: &[u8], place: Place, is_ended: bool, sink: &mut dyn Records) {
        if self.continue_block(line, place, sink) {
            return;
        }
        match (sink.take_fast(line, place, &mut self.tally), line.trim_ascii()) {
            (Ok(_), _) => self.tally.lines.read += 1,
            (Err(Stop::TooDeep), _) => self.report(Damage::TooDeep, place.line),
            (_, []) => self.tally.lines.blank += 1,
            (_, [b'#', ..] | [b'/', b'/', ..]) => {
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
            let whole = Place { line: start.lines + 1, offset: start.offset, length, ..place };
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
