//! From the bytes of one file to its facts.

mod calls;
pub mod facts;
mod failures;
mod front_matter;
pub mod hooks;
mod inputs;
pub mod limits;
pub mod lines;
pub mod message;
pub mod notices;
mod pull_requests;
pub mod record;
pub mod sidecars;
pub mod usage;
pub mod user_text;
mod windows;
