//! What runs beside Claude Code while it works: the status line, the hook, and a look at a transcript's end.
#![doc(hidden)]

pub mod state;
pub mod statusline;
pub mod tail;
