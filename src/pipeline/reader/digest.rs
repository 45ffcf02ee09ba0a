//! What a reader makes of a file, and its form as bytes, in which it passes between threads.

use crate::formats::{FORMATS, LogFile, by_id};
use crate::model::{Diagnostic, Severity};
use crate::recording::RecordedFile;
use crate::scan::{Position, Tally, hash};
use serde::{Deserialize, Serialize};
use std::fmt;

/// Facts have no version of their own: they mean something only to the code that wrote them. The package's build
/// gives a hash of its sources.
pub(crate) const BUILD: &str = match option_env!("SIDETRACE_BUILD") {
    Some(build) => build,
    None => env!("CARGO_PKG_VERSION"),
};

/// The facts of one file, or of what was appended to it, for a [`crate::Library`].
#[derive(Clone, Debug)]
pub struct Digest {
    pub(crate) head: Head,
    pub(crate) facts: Vec<u8>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Head {
    pub path: String,
    /// Encoded by its id.
    #[serde(skip)]
    pub format: usize,
    pub is_continued: bool,
    /// `None` for a file that can only be read whole.
    pub resume: Option<Position>,
    /// How much of the facts comes from whole lines. The rest is from an unfinished last line, and is read again.
    pub settled_bytes: usize,
    pub settled: Tally,
    pub unsettled: Tally,
    /// Why the file, or the rest of it, was not read: a diagnostic's kind and its message.
    pub failure: Option<(String, String)>,
    /// As in a [`RecordedFile`].
    pub fingerprint: u32,
    /// As in a [`LogFile`].
    pub group: String,
}

impl Head {
    pub fn of(file: &LogFile) -> Self {
        Head { path: file.path.clone(), format: file.format, group: file.group.clone(), ..Head::default() }
    }

    /// What became of the file.
    pub fn file(&self) -> RecordedFile {
        let mut tally = self.settled.clone();
        tally.add(&self.unsettled);
        let failure =
            |(kind, message): &(String, String)| Diagnostic::new(kind, Severity::Error, Some(&self.path), message);
        RecordedFile {
            path: self.path.clone(),
            fingerprint: self.fingerprint,
            lines: tally.lines,
            is_failed: self.failure.is_some(),
            diagnostics: self.failure.iter().map(failure).chain(tally.diagnostics(&self.path)).collect(),
            is_shared: false,
        }
    }
}

/// Why bytes are not a [`Digest`]. The file has to be read again.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DigestError {
    /// They were cut short or changed, or never were a digest.
    Damaged,
    /// Another version of sidetrace wrote them.
    OtherBuild,
}

impl fmt::Display for DigestError {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(match self {
            Self::Damaged => "The digest is damaged.",
            Self::OtherBuild => "The digest is from another build of sidetrace.",
        })
    }
}

impl std::error::Error for DigestError {}

impl Digest {
    /// The digest of the whole file, if this one went on where `earlier` stopped.
    pub(crate) fn after(mut self, earlier: Option<Digest>) -> Digest {
        let is_continued = std::mem::take(&mut self.head.is_continued);
        let Some(Digest { head: old, mut facts }) = earlier.filter(|_| is_continued) else { return self };
        facts.truncate(old.settled_bytes);
        facts.extend(self.facts);
        let mut head = Head { settled: old.settled, fingerprint: old.fingerprint, ..self.head };
        head.settled_bytes += old.settled_bytes;
        head.settled.add(&self.head.settled);
        Digest { head, facts }
    }

    /// As bytes that only this build decodes.
    pub fn encode(self) -> Vec<u8> {
        self.encode_for(BUILD)
    }

    /// The facts go first, so that they need not be moved. Then come the head, the facts' length and a checksum.
    fn encode_for(self, build: &str) -> Vec<u8> {
        let Digest { head, facts: mut bytes } = self;
        let facts_length = bytes.len() as u64;
        crate::format::write_fact(&mut bytes, &(build, FORMATS[head.format].id(), head));
        bytes.extend(facts_length.to_le_bytes());
        bytes.extend(hash(&bytes, 0).to_le_bytes());
        bytes
    }

    /// Takes what [`Digest::encode`] gave.
    pub fn decode(mut bytes: Vec<u8>) -> Result<Self, DigestError> {
        let (facts_length, rest) = checked_parts(&bytes).ok_or(DigestError::Damaged)?;
        let ((build, format), rest): ((&str, &str), _) =
            postcard::take_from_bytes(rest).map_err(|_| DigestError::Damaged)?;
        let format = by_id(format).filter(|_| build == BUILD).ok_or(DigestError::OtherBuild)?;
        let head = postcard::from_bytes(rest).map_err(|_| DigestError::Damaged)?;
        bytes.truncate(facts_length);
        Ok(Digest { head: Head { format, ..head }, facts: bytes })
    }
}

/// The length of the facts and what follows them, if the checksum holds.
fn checked_parts(bytes: &[u8]) -> Option<(usize, &[u8])> {
    let (body, _) = bytes.split_last_chunk().filter(|(body, sum)| hash(body, 0).to_le_bytes() == **sum)?;
    let (body, facts_length) = body.split_last_chunk()?;
    let facts_length = usize::try_from(u64::from_le_bytes(*facts_length)).ok()?;
    Some((facts_length, body.get(facts_length..)?))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Library, Reader, select};

    fn digest() -> Digest {
        let mut reader = Reader::new(&select(&["shop/s1.jsonl"])[0]);
        reader.feed(br#"{"type":"assistant","sessionId":"s1","message":{"id":"m1","usage":{"output_tokens":7}}}"#);
        reader.finish()
    }

    #[test]
    fn a_decoded_digest_gives_the_same_session() {
        let mut library = Library::default();
        library.add(Digest::decode(digest().encode()).unwrap());
        assert_eq!(library.report().sessions[0].usage.output_tokens, 7);
    }

    #[test]
    fn no_cut_change_or_other_build_decodes() {
        let bytes = digest().encode();
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert_eq!(Digest::decode(changed).err(), Some(DigestError::Damaged), "changed at {at}");
            assert_eq!(Digest::decode(bytes[..at].to_vec()).err(), Some(DigestError::Damaged), "cut at {at}");
        }
        assert_eq!(Digest::decode(digest().encode_for("older")).err(), Some(DigestError::OtherBuild));
    }
}
