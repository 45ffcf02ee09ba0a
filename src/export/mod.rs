//! Files to save. All are written from the model, so what `redact` leaves out reaches none of them.

mod csv;
mod json;
mod redact;
mod trace;

use crate::buffer::Buffer;
use crate::model::{Report, Session};
use serde::Deserialize;

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Format {
    Json,
    AgentsCsv,
    SkillsCsv,
    Trace,
}

/// `summary` is the report without its sessions, which are borrowed so that a large report is not copied first.
pub fn export(format: Format, summary: &Report, sessions: &[&Session], includes_text: bool) -> Vec<u8> {
    if !includes_text {
        let sessions: Vec<_> = sessions.iter().map(|session| redact::session(session)).collect();
        return export(format, &redact::summary(summary), &sessions.iter().collect::<Vec<_>>(), true);
    }
    match format {
        Format::Json => report_json(summary, sessions),
        Format::AgentsCsv => csv::agents(sessions).into_bytes(),
        Format::SkillsCsv => csv::skills(sessions).into_bytes(),
        Format::Trace => trace::trace(sessions),
    }
}

/// Appends a value's JSON.
pub fn write_json(out: &mut Vec<u8>, value: &impl serde::Serialize) {
    Buffer::append_to(out, |buffer| json::write(buffer, value));
}

/// The JSON of a report, before and after the inside of its list of sessions.
pub fn json_frame(summary: &Report) -> (Vec<u8>, Vec<u8>) {
    let mut head = Vec::new();
    write_json(&mut head, summary);
    // Only a number comes before `sessions`, so the first bracket opens it.
    let tail = head.split_off(memchr::memchr(b'[', &head).map_or(0, |at| at + 1));
    (head, tail)
}

fn report_json(summary: &Report, sessions: &[&Session]) -> Vec<u8> {
    let (mut out, tail) = json_frame(summary);
    for (at, session) in sessions.iter().enumerate() {
        out.extend((at > 0).then_some(b','));
        write_json(&mut out, *session);
    }
    out.extend(tail);
    out
}

/// The JSON name of a variant, such as `claude-code`.
fn word(variant: &impl serde::Serialize) -> String {
    let mut json = Vec::new();
    write_json(&mut json, variant);
    String::from_utf8_lossy(&json).trim_matches('"').to_owned()
}
