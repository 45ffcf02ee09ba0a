//! What happens in any agent's log, in words that no program owns.
//!
//! A format implements [`EventReader`], which turns one record into [`Event`]s. That one function serves twice. When a
//! file is first read, its events are kept as [`Fact`]s, which the format links and hands to a [`Reporter`]. When a
//! transcript is opened or searched, the same events become rows, and only then are their bodies decoded. So a figure
//! and the row that it leads to cannot disagree.

mod event;
mod reader;
mod reporter;
mod rows;
mod runs;

pub use event::{Added, CallEvent, CompactionEvent, Event, Fact, Purpose, RequestEvent, Stamp};
pub use reader::{EventReader, EventSink, Events};
pub use reporter::Reporter;
pub use runs::{PrintedRuns, RunDetail, Runs};
