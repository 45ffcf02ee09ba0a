//! A value of an enum that this release does not list.

use std::collections::BTreeSet;
use std::sync::Mutex;

/// Names are kept for good, so that the enums stay `Copy`. These bound what a file can make that cost.
const MAX_BYTES: usize = 48;
const MAX_NAMES: usize = 1024;

static NAMES: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());

/// Its name, as it was saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Unlisted(&'static str);

impl Unlisted {
    /// `None` for text that is not a word.
    pub(crate) fn new(name: &str) -> Option<Self> {
        let is_word = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'-' | b'_'));
        let mut names = NAMES.lock().ok()?;
        if is_word && (1..=MAX_BYTES).contains(&name.len()) && names.len() < MAX_NAMES && !names.contains(name) {
            names.insert(name.to_owned().leak());
        }
        names.get(name).copied().map(Self)
    }

    pub(crate) fn as_str(self) -> &'static str {
        self.0
    }
}
