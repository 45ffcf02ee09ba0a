//! Tells from its bytes that a log has no compaction, and so nothing to say about the windows of its neighbours.

use super::groups::OpenFile;
use crate::format::{Dating, DatingKeys};
use crate::formats::FORMATS;
use crate::transcript::Prefilter;
use std::io::{self, BufRead, BufReader, Read};

const CHUNK_BYTES: usize = 64 << 10;

/// Opens an offered file by its path, if it is one that this host can read at once.
pub type Opener = Box<dyn Fn(&str) -> Option<Box<dyn Read>> + Send + Sync>;

/// True also for a file that cannot be searched.
pub fn may_have_compaction(file: &OpenFile, openers: &[Opener]) -> bool {
    match FORMATS.get(file.format).map(|format| format.dating(&file.path)) {
        Some(Dating::Undated) => false,
        Some(Dating::ByRecords(DatingKeys { compaction_word: Some(word), .. })) => {
            let opened = openers.iter().find_map(|open| open(&file.path));
            opened.zip(Prefilter::new(word)).is_none_or(|(opened, filter)| may_match(opened, filter).unwrap_or(true))
        }
        _ => true,
    }
}

fn may_match(file: impl Read, mut filter: Prefilter) -> io::Result<bool> {
    let mut file = BufReader::with_capacity(CHUNK_BYTES, file);
    loop {
        let chunk = file.fill_buf()?;
        let length = chunk.len();
        if length == 0 || filter.may_match(chunk) {
            return Ok(length > 0);
        }
        file.consume(length);
    }
}
