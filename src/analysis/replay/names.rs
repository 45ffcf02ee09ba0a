//! Which rows of a profile a change is about, and the change that is about a row.

use super::change::Shrunk;
use crate::analysis::skill_names::short_name;
use crate::analysis::work::Source;
use crate::model::{Category, RowSubject};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// The names by which a change of this kind finds the source, the most exact first. `Start` and `Thinking` have none,
/// so they find theirs by the empty name.
pub fn names_of(source: &Source, what: Shrunk) -> [Option<&str>; 3] {
    let row = &source.row;
    let (name, target) = (row.name.as_deref(), row.target_key());
    let is_added = matches!(row.category, Category::Start | Category::Instruction);
    let is_thinking = row.category == Category::Output && name == Some("thinking");
    let only = |name| [name, None, None];
    match what {
        Shrunk::File if source.is_read => only(target),
        Shrunk::Tool if row.category == Category::Tool => {
            [target.filter(|_| row.subject == RowSubject::Command), name, row.server.as_deref()]
        }
        Shrunk::Skill if row.category == Category::Skill => only(name),
        Shrunk::Hook if row.subject == RowSubject::Hook => only(name),
        Shrunk::Agent if row.category == Category::Agent => only(name),
        Shrunk::Reminder if is_added && row.subject == RowSubject::Other && !is_inherited(source) => only(name),
        Shrunk::Output if row.category == Category::Output => [target, name, None],
        Shrunk::Start if row.category == Category::Start && !is_inherited(source) => only(Some("")),
        Shrunk::Thinking if is_thinking => only(Some("")),
        _ => [None; 3],
    }
}

fn is_inherited(source: &Source) -> bool {
    source.row.name.as_deref() == Some("inherited-history")
}

pub fn is_about(source: &Source, what: Shrunk, name: &str) -> bool {
    let is_named = |own: &str| match what {
        Shrunk::File | Shrunk::Output => ends_with_path(own, name),
        // One skill is logged both with its plugin's prefix and without.
        Shrunk::Skill => own == name || own == short_name(name) || short_name(own) == name,
        _ => own == name,
    };
    names_of(source, what).into_iter().flatten().any(is_named)
}

/// Whether `end` is the last parts of `path`, whichever way their slashes lean.
pub fn ends_with_path(path: &str, end: &str) -> bool {
    let mut parts = path.rsplit(SEPARATORS);
    let end = end.strip_prefix("./").or(end.strip_prefix(".\\")).unwrap_or(end);
    end.rsplit(SEPARATORS).all(|part| parts.next() == Some(part))
}

/// `index.ts`, `cart/index.ts` and so on, up to the whole path.
pub fn endings(path: &str) -> impl Iterator<Item = &str> {
    path.rmatch_indices(SEPARATORS).map(|(at, _)| &path[at + 1..]).chain([path])
}

/// What stands before the `=` of the change that shrinks this source, if there is one.
pub fn change_for(source: &Source) -> Option<String> {
    let row = &source.row;
    let what = match (row.category, row.subject) {
        _ if source.is_read => Shrunk::File,
        (Category::Output, _) if row.name.as_deref() == Some("thinking") => Shrunk::Thinking,
        (Category::Output, _) => Shrunk::Output,
        (_, RowSubject::Hook) => Shrunk::Hook,
        // What is left of a file's rows is word that it was changed, which no change is about.
        (_, RowSubject::File | RowSubject::InstructionFile) => return None,
        // The tool's name would stand for all of its commands, and not only for those whose program is unknown.
        (Category::Tool, RowSubject::Command) if row.target_key().is_none() => return None,
        (Category::Tool, _) if row.tokens > 0 => Shrunk::Tool,
        (Category::Skill, _) => Shrunk::Skill,
        (Category::Agent, _) => Shrunk::Agent,
        (Category::Start, _) if row.name.is_none() => Shrunk::Start,
        (Category::Start | Category::Instruction, _) => Shrunk::Reminder,
        _ => return None,
    };
    names_of(source, what).into_iter().flatten().next().map(|name| what.key(name))
}
