//! Claude Code, from 1.0 on.
//!
//! `record` picks fields out of a line and `digest` turns them into `facts`. `log` sorts one file's facts by agent,
//! `store` keeps them, `holders` knows which file owns a response that several hold, and `link` makes a session of them.

mod link;
pub mod live;
mod paths;
mod read;
mod rows;

use crate::format::{Digester, Emit, Folder, Format, Store, Want};
use crate::scan::Records;
use paths::FileKind;
#[cfg(any(test, feature = "fuzzing"))]
pub use read::record::Record;
use read::{digest, hooks, sidecars};

const MAX_SIDECAR_BYTES: usize = 32 << 20;

pub struct Claude;

impl Format for Claude {
    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        paths::wants(folder)
    }

    fn digester(&self, path: &str) -> Digester {
        let digest = match FileKind::of(path) {
            FileKind::Meta => sidecars::meta,
            FileKind::WorkflowRun => sidecars::workflow_run,
            FileKind::Lifecycle => hooks::lifecycle,
            FileKind::Lines => return Digester::Lines(Box::<digest::Digest>::default()),
        };
        Digester::Document { max_bytes: MAX_SIDECAR_BYTES, digest }
    }

    fn store(&self) -> Box<dyn Store> {
        Box::<link::store::Files>::default()
    }

    fn rows(&self, selector: &str, emit: Emit) -> Box<dyn Records> {
        Box::new(rows::Rows::new(selector, emit))
    }
}
