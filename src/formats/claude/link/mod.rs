//! From the facts of many files to sessions.

pub mod activity;
pub mod agents;
mod dispatches;
pub mod draft;
pub mod files;
pub mod log;
mod order;
pub mod owners;
mod pull_requests;
mod responses;
mod runs;
mod session;
mod skills;
mod tasks;
