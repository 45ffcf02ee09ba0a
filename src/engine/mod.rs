//! The library as a host program drives it. It knows nothing of its host: the bindings only pass JSON and bytes.
#![doc(hidden)]

mod calls;
mod direct;
mod orders;
mod questions;
mod selection;
mod spending;
mod task;
#[cfg(all(test, not(target_arch = "wasm32")))]
mod typescript;
mod unpacker;
mod work;

pub use crate::format::Entry;
pub use crate::formats::claude::live::statusline::{Disk, FileEnd};
pub use crate::formats::{Found, Place};
pub use crate::pipeline::glimpse::{Glimpse, Glimpsed, glimpse};
pub use crate::pipeline::groups::{FileToRead, Job, OpenFile, Stamp};
pub use crate::pipeline::linking::{Linking, Outcome};
pub use crate::pipeline::neighbours::Opener;
pub use calls::call;
pub use questions::TimeZones;
pub use task::{Task, Work};
pub use unpacker::Unpacker;

use crate::Library;
use crate::model::Settings;
use crate::pipeline::keep::Keeper;
use std::collections::VecDeque;
use std::io::{self, BufWriter, Write};

/// An answer is handed over in pieces of this size, so that no buffer has to hold it all.
const PIECE_BYTES: usize = 256 << 10;

/// A library, which takes orders and answers questions.
#[derive(Default)]
pub struct Engine {
    library: Library,
    keeper: Option<Keeper>,
    outbox: VecDeque<Vec<u8>>,
    /// Jobs that a binding could not do, which its host takes next.
    returned: Vec<Job>,
}

impl Engine {
    /// `question` is JSON. `write` is given each piece of the answer, and ends it by giving false.
    pub fn ask(
        &self,
        question: &str,
        has_text: bool,
        zones: TimeZones,
        write: &mut dyn FnMut(&[u8]) -> bool,
    ) -> Result<(), String> {
        let question = serde_json::from_str(question).map_err(|error| error.to_string())?;
        let mut out = BufWriter::with_capacity(PIECE_BYTES, Pieces(write));
        let result = questions::answer(&self.library, question, has_text, zones, &mut out).and_then(|()| out.flush());
        // After a failure, dropping it would write once more.
        drop(out.into_parts());
        result.map_err(|error| error.to_string())
    }
}

struct Pieces<'a>(&'a mut dyn FnMut(&[u8]) -> bool);

impl Write for Pieces<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = &bytes[..bytes.len().min(PIECE_BYTES)];
        if (self.0)(piece) { Ok(piece.len()) } else { Err(io::ErrorKind::Other.into()) }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// A failure names the key that is misspelt or makes no sense.
fn read_settings(settings: serde_json::Value) -> Result<Settings, String> {
    let settings: Settings = serde_path_to_error::deserialize(settings).map_err(|error| error.to_string())?;
    settings.check()?;
    Ok(settings)
}
