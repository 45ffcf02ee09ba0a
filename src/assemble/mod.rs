//! What formats share.

pub mod skill_reads;
