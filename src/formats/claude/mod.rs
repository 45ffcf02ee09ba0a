//! Claude Code, from 1.0 on.
//!
//! `read` turns one file into facts, `link` makes sessions of the facts of many files, `rows` makes a transcript, and
//! `live` serves the status line and the hook.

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
use read::{hooks, lines, sidecars};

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
            FileKind::Lines => return Digester::Lines(Box::<lines::FactWriter>::default()),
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
