//! What a format makes of a file for a transcript.

use crate::model::{Part, RowKind, Timestamp};
use crate::recording::RowKey;
use crate::scan::{Place, Records};

pub type Emit = Box<dyn FnMut(RowDraft<'_>)>;

pub enum RowMaker {
    /// The file holds no transcript.
    None,
    Lines(Box<dyn Records>),
    /// Takes the file's whole text. Its drafts need no `place`: a body is found by reading the file again.
    Document(Box<dyn FnOnce(&str)>),
}

/// What a format makes of one piece of a record.
#[derive(Clone, Default)]
pub struct RowDraft<'a> {
    /// Which of the selectors it is for. A record that several select is emitted for each.
    pub selector: usize,
    /// The record. A draft whose key and index were seen before is a replay, and is dropped.
    pub key: RowKey,
    /// Which piece of the record.
    pub index: usize,
    pub place: Place,
    pub raw: &'a [u8],
    pub role: Role,
    pub kind: RowKind,
    pub timestamp: Option<Timestamp>,
    pub label: Option<String>,
    /// Shown in the list in place of the start of `parts`.
    pub target: Option<String>,
    pub tool_use_id: Option<String>,
    pub is_error: bool,
    pub parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Role {
    /// A row of its own.
    #[default]
    Row,
    /// The result of the row with the same `tool_use_id`.
    Result,
    /// Text that goes on from the row before, if that is of the same kind.
    Fragment,
}

impl RowDraft<'_> {
    pub fn id(&self) -> String {
        if self.index == 0 { self.key.id() } else { format!("{}.{}", self.key.id(), self.index) }
    }
}
