//! From the facts of many files to sessions.

pub mod activity;
pub mod agent;
mod dispatches;
pub mod holders;
pub mod log;
mod session;
mod skills;
pub mod store;
mod tasks;
pub mod workers;
