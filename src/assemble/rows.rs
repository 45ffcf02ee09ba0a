//! Short ways to make transcript rows.

use crate::format::rows::{Role, RowDraft};
use crate::model::{Part, RowKind};
use crate::scan::non_empty;

pub fn markdown(text: impl Into<String>) -> Part {
    Part::Markdown { text: text.into() }
}

pub fn plain(text: impl Into<String>) -> Part {
    Part::Plain { label: None, text: text.into() }
}

/// One argument of a call, or one member of a result.
pub fn field(label: impl Into<String>, text: impl Into<String>) -> Part {
    Part::Plain { label: Some(label.into()), text: text.into() }
}

/// Only of the kinds that cannot hold a script or a link.
pub fn image(media_type: &str, base64: impl Into<String>) -> Option<Part> {
    let is_safe = matches!(media_type, "image/png" | "image/jpeg" | "image/gif" | "image/webp");
    is_safe.then(|| Part::Image { media_type: media_type.to_owned(), base64: base64.into() })
}

/// An empty label is none.
pub fn row(kind: RowKind, label: &str, part: Part) -> RowDraft<'static> {
    let is_error = kind == RowKind::Error;
    RowDraft { kind, label: non_empty(label), is_error, parts: vec![part], ..RowDraft::default() }
}

pub fn call_row(call_id: &str, name: &str, target: &str, parts: Vec<Part>) -> RowDraft<'static> {
    let (tool_use_id, label, target) = (non_empty(call_id), non_empty(name), non_empty(target));
    RowDraft { kind: RowKind::Tool, label, target, tool_use_id, parts, ..RowDraft::default() }
}

/// `name` is shown if the call itself is missing.
pub fn result_row(call_id: &str, name: &str, is_error: bool, parts: Vec<Part>) -> RowDraft<'static> {
    RowDraft { role: Role::Result, is_error, ..call_row(call_id, name, "", parts) }
}
