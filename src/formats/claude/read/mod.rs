//! From the bytes of one file to its facts.

mod calls;
pub mod digest;
pub mod facts;
pub mod hooks;
pub mod pack;
pub mod record;
pub mod sidecars;
pub mod user_text;
