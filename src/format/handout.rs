//! What `sidetrace serve` may hand out of a file. A name is never enough: anything can be called `result.json`.

use crate::scan::Node;

/// A format's answer.
#[derive(Debug, PartialEq)]
pub enum Handout {
    /// It is no log.
    Nothing,
    /// The file as it is.
    Whole,
    /// In place of a file that can hold secrets: one with only what is read of it, and which reads the same.
    Extract(Vec<u8>),
}

impl Handout {
    pub(crate) fn whole_if(is_log: bool) -> Self {
        if is_log { Handout::Whole } else { Handout::Nothing }
    }

    /// Whole if any line of `text` passes as a record. The first may be damaged, and the last may be cut.
    pub(crate) fn by_record(text: &str, is_record: impl Fn(&Node) -> bool) -> Self {
        Self::whole_if(text.lines().filter_map(Node::from_cut_json).any(|record| is_record(&record)))
    }
}
