//! What formats share: the agent builder, a store of files, row helpers, and what a command or a path says.

pub mod arguments;
mod builder;
mod commands;
mod linker;
pub mod rows;
mod skill_pages;
pub mod skill_reads;
pub mod tags;
mod unattributed;
mod unlogged;
pub mod values;

pub use builder::{AgentBuilder, Call, CallResult, excerpt, skill_use};
pub use commands::program_of;
pub use linker::{Linker, Plan, StoredFile, link_files};
pub use unattributed::unattributed;

/// How much of a message is kept. The rest is read from the file when someone asks.
pub const EXCERPT_BYTES: usize = 200;
pub use unlogged::add_unlogged_requests;
