//! A folder's listing, and what a format wants of it.

use std::borrow::Cow;

/// A listing. The top of a drop is a folder too, with an empty path.
pub struct Folder<'a> {
    /// With `/` between its parts, from the dropped folder's own name down.
    pub path: &'a str,
    pub entries: &'a [Entry],
}

/// A name in a folder.
#[derive(Clone, Debug, serde::Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    /// Without its folder.
    pub name: String,
    /// Otherwise it is a file.
    pub is_folder: bool,
}

impl Entry {
    /// Every format asks this of every entry, and few names have a capital.
    pub(crate) fn lower_name(&self) -> Cow<'_, str> {
        match self.name.bytes().any(|byte| byte.is_ascii_uppercase()) {
            true => Cow::Owned(self.name.to_ascii_lowercase()),
            false => Cow::Borrowed(&self.name),
        }
    }
}

impl Folder<'_> {
    pub fn name(&self) -> &str {
        file_name(self.path)
    }

    /// The user named these entries one by one.
    pub fn is_top(&self) -> bool {
        self.path.is_empty()
    }

    pub fn has(&self, name: &str) -> bool {
        self.entries.iter().any(|entry| entry.name.eq_ignore_ascii_case(name))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Want {
    No,
    /// It holds secrets, so no other format may open it either.
    Never,
    Yes,
    /// Only its content can tell. It is opened if no format is surer of it, and passed over in silence if it is no log.
    Guess,
    /// With the entries of this folder that give the same name, and all below them, it makes up a session.
    /// Such groups are read newest first and shown only when whole.
    InGroup(String),
}

pub fn file_name(path: &str) -> &str {
    memchr::memrchr(b'/', path.as_bytes()).map_or(path, |at| &path[at + 1..])
}

/// `name` without `suffix`, in any case.
pub fn without_suffix<'a>(name: &'a str, suffix: &str) -> Option<&'a str> {
    let (stem, end) = name.split_at_checked(name.len().checked_sub(suffix.len())?)?;
    end.eq_ignore_ascii_case(suffix).then_some(stem)
}
