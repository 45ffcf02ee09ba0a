//! System messages. The first holds the whole prompt, in named sections, and the tools. Later ones hold only changes.

use super::read::{Detail, Events, Place};
use crate::assemble::arguments::size_of;
use crate::assemble::rows::{field, markdown, plain};
use crate::assemble::tags::{SKILL_LISTING, elements, listed_skills};
use crate::events::{Added, Event};
use crate::recording::Size;
use crate::scan::{Cursor, Json, Text, hash};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

/// A section or a tool that is given anew, or taken away with a length of 0.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Change {
    name: u64,
    is_tool: bool,
    chars: u64,
}

/// The prompt and the tools as they stand.
#[derive(Default)]
pub struct SystemPrompt(FxHashMap<(u64, bool), u64>);

impl SystemPrompt {
    /// Tells whether the tools changed.
    pub fn apply(&mut self, changes: &[Change], is_whole: bool) -> bool {
        let is_first = is_whole || self.0.is_empty();
        if is_whole {
            self.0.clear();
        }
        self.0.extend(changes.iter().map(|change| ((change.name, change.is_tool), change.chars)));
        !is_first && changes.iter().any(|change| change.is_tool)
    }

    pub fn size(&self) -> Size {
        Size::text(self.0.values().sum())
    }
}

/// `source` is the message, or the entry that holds it.
pub fn read<'w>(source: &'w [u8], is_whole: bool, place: Place, events: &mut Events<'w>) {
    let message = Some(Cursor::new(source).member(b"message", Json::raw)).filter(|it| !it.is_empty()).unwrap_or(source);
    let (mut changes, mut shown, mut own_rows) = (Vec::new(), Vec::new(), Vec::new());
    Cursor::new(message).object(|json, key| match key {
        b"sections" => {
            json.object(|json, name| match (name, json.text()) {
                (b"project_context" | b"skills", text) => own_rows.push((name == b"skills", text)),
                (_, text) => {
                    changes.push(Change { name: hash(name, 0), is_tool: false, chars: text.chars() });
                    shown.push((String::from_utf8_lossy(name).into_owned(), text.raw(), true));
                }
            });
        }
        b"toolsAdded" | b"toolsRemoved" => json.array(|tool| {
            let source = tool.raw();
            let name = Cursor::new(source).member(b"name", Json::text);
            let chars = if key == b"toolsAdded" { size_of(source, &[]).chars } else { 0 };
            changes.push(Change { name: hash(name.raw(), 0), is_tool: true, chars });
            shown.extend((chars > 0).then(|| (name.decode().into_owned(), source, false)));
        }),
        // It adds to the prompt, and replaces nothing.
        b"content" => {
            let source = json.raw();
            let chars = size_of(source, &["type"]).chars;
            changes.push(Change { name: place.key, is_tool: false, chars });
            shown.extend((chars > 0).then(|| ("content".to_owned(), source, false)));
        }
        _ => json.skip(),
    });
    let size = Size::text(changes.iter().map(|change| change.chars).sum());
    let body = || {
        let text = |source, is_text| if is_text { Text::new(source).decode() } else { String::from_utf8_lossy(source) };
        shown.into_iter().map(|(name, source, is_text)| field(name, text(source, is_text))).collect()
    };
    let detail = Detail::System { parts: changes, is_whole };
    events.add_with(place.stamp(0), Event::Added { kind: Added::SystemPrompt, size }, detail, body);

    for (is_listing, text) in own_rows {
        let text = events.texts.whole(text);
        if is_listing {
            let event = Event::Added { kind: Added::Reminder(SKILL_LISTING.name), size: size_of_text(text) };
            events.add_with(place.stamp(1), event, Detail::Offered(listed_skills(text)), || vec![plain(text)]);
        } else {
            instruction_files(text, place, events);
        }
    }
}

fn instruction_files(section: &str, place: Place, events: &mut Events) {
    let found = elements(section, "project_instructions");
    let mut files: Vec<_> = found.iter().map(|file| (file.attribute("path"), file.inside)).collect();
    if files.is_empty() && !section.is_empty() {
        files.push(("", section));
    }
    for (number, (path, text)) in files.into_iter().enumerate() {
        let event = Event::Added { kind: Added::InstructionFile(path), size: size_of_text(text) };
        events.add(place.stamp(number + 2), event, || vec![markdown(text.trim())]);
    }
}

fn size_of_text(text: &str) -> Size {
    Size::text(text.chars().count() as u64)
}
