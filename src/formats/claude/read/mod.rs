//! From the bytes of one file to its facts.

pub mod attachments;
mod calls;
pub mod facts;
mod failures;
mod front_matter;
pub mod hook_events;
pub mod hooks;
pub mod limits;
pub mod lines;
pub mod message;
pub mod notices;
mod pull_requests;
pub mod record;
pub mod record_types;
mod responses;
pub mod sidecars;
pub mod system_prompt;
pub mod usage;
pub mod user_text;
mod windows;
