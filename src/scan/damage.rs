//! What can be wrong with a line, and the tally of it that becomes diagnostics.

use crate::model::{Diagnostic, LineCounts, Severity};
use serde::{Deserialize, Serialize};

const LINES_LISTED: usize = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Damage {
    BadLine,
    Array,
    TooLong,
    TooDeep,
    CutRecord,
    BadNumber,
    Glued,
    Nuls,
    BadText,
    Utf16,
    ByteOrderMark,
    Pretty,
    Comment,
    UnknownRecord,
    Pending,
    NotALog,
    Archive,
    CrashedRun,
}

impl Damage {
    pub fn diagnostic(self, path: &str) -> Diagnostic {
        let (kind, severity, message) = self.describe();
        Diagnostic::new(kind, severity, Some(path), message)
    }

    fn describe(self) -> (&'static str, Severity, &'static str) {
        use Severity::{Error, Info, Warning};
        match self {
            Self::BadLine => ("bad-line", Error, "Not a whole JSON record; the line was skipped."),
            Self::Array => ("json-array", Error, "A JSON array, not one record a line. Convert it with: jq -c '.[]'"),
            Self::TooLong => ("line-too-long", Error, "Longer than 256 MiB; the line was skipped."),
            Self::TooDeep => ("line-too-deep", Error, "Nested more than 1,024 deep; the line was skipped."),
            Self::CutRecord => ("cut-record", Error, "A record is cut short; the whole ones on its line were read."),
            Self::BadNumber => ("bad-number", Warning, "A token count is not a number; it was left out."),
            Self::Glued => ("glued-records", Warning, "Several records share a line; all were read."),
            Self::Nuls => ("nul-bytes", Warning, "NUL bytes were removed."),
            Self::BadText => ("bad-text", Warning, "Text that is not valid Unicode was replaced by U+FFFD."),
            Self::Utf16 => ("utf-16", Info, "The file is UTF-16; it was converted."),
            Self::ByteOrderMark => ("byte-order-mark", Info, "A byte order mark was removed."),
            Self::Pretty => ("multi-line-record", Info, "A record spans several lines; they were joined."),
            Self::Comment => ("comment-line", Info, "A comment line was passed over."),
            Self::UnknownRecord => ("unknown-record", Info, "A record of an unknown type was passed over."),
            Self::Pending => ("pending-line", Info, "The last line is not finished; it is read once it is whole."),
            Self::NotALog => {
                ("not-a-log", Info, "It does not begin like a log of any known program; it was passed over.")
            }
            Self::CrashedRun => ("crashed-run", Warning, "It holds no record, and may be what a crashed run left."),
            Self::Archive => (
                "unopened-archive",
                Warning,
                "This archive was not opened: only a zip is, and not inside a folder. If it holds logs, unpack it.",
            ),
        }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Seen {
    damage: Damage,
    count: u64,
    lines: Vec<u64>,
}

/// What became of the lines of a file. Its size is bounded however damaged the file is.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Tally {
    pub lines: LineCounts,
    seen: Vec<Seen>,
}

impl Tally {
    pub fn note(&mut self, damage: Damage, line: u64) {
        self.merge(damage, 1, &[line]);
    }

    /// For what is about the whole file.
    pub fn note_file(&mut self, damage: Damage) {
        self.merge(damage, 1, &[]);
    }

    fn merge(&mut self, damage: Damage, count: u64, lines: &[u64]) {
        let at = self.seen.binary_search_by_key(&damage, |seen| seen.damage).unwrap_or_else(|at| {
            self.seen.insert(at, Seen { damage, count: 0, lines: Vec::new() });
            at
        });
        let seen = &mut self.seen[at];
        seen.count += count;
        seen.lines.extend(lines.iter().take(LINES_LISTED - seen.lines.len()));
    }

    /// Adds the tally of later lines.
    pub fn add(&mut self, later: &Tally) {
        self.lines.add(&later.lines);
        for seen in &later.seen {
            self.merge(seen.damage, seen.count, &seen.lines);
        }
    }

    pub fn diagnostics(&self, path: &str) -> impl Iterator<Item = Diagnostic> {
        self.seen.iter().map(move |seen| {
            let (line, lines, count) = (seen.lines.first().copied(), seen.lines.clone(), seen.count);
            Diagnostic { line, lines, count, ..seen.damage.diagnostic(path) }
        })
    }
}
