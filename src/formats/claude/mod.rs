//! Claude Code, from 1.0 on.
//!
//! `read` turns one file into facts, `link` makes sessions of the facts of many files, `rows` makes a transcript, and
//! `live` serves the status line and the hook. `headless` is the output of `claude -p`.

mod handout;
pub mod headless;
pub mod link;
pub mod live;
mod paths;
pub mod read;
mod remedies;
pub mod rows;

use crate::format::rows::{Emit, RowMaker};
use crate::format::{
    Dating, DatingKeys, Digester, FileFacts, Folder, Format, Handout, Home, Linked, Program, Recognition, Remedies,
    Want,
};
use paths::FileKind;
#[cfg(any(test, feature = "fuzzing"))]
pub use read::record::Record;
use read::{hooks, lines, sidecars};

const MAX_SIDECAR_BYTES: usize = 32 << 20;

static PROGRAM: Program = Program {
    id: "claude-code",
    name: "Claude Code",
    folder: ".claude",
    logs: "projects",
    home: Some(Home { variable: "CLAUDE_CONFIG_DIR", is_parent: false, sandbox_folder: None }),
    resume_command: Some("claude --resume {id}"),
    archive: None,
};

pub struct Claude;

impl Format for Claude {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        remedies::REMEDIES
    }

    fn is_generated_id(&self, id: &str) -> bool {
        let is_call =
            |id: &str| id.len() == 24 && id.starts_with("01") && id.bytes().all(|byte| byte.is_ascii_alphanumeric());
        let bare = ["wf_", "acompact-"].iter().find_map(|prefix| id.strip_prefix(prefix)).unwrap_or(id);
        bare.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'a'..=b'f' | b'-'))
            || id.strip_prefix("toolu_").is_some_and(is_call)
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        paths::recognise(path, start)
    }

    fn wants(&self, folder: &Folder, _is_owner: bool) -> Vec<Want> {
        paths::wants(folder)
    }

    fn may_be_output(&self, path: &str) -> bool {
        !paths::is_in_home(path)
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        handout::handout(path, text)
    }

    fn digester_of(&self, path: &str, _start: &str) -> Digester {
        let digest = match FileKind::of(path) {
            FileKind::Meta => sidecars::meta,
            FileKind::WorkflowRun => sidecars::workflow_run,
            FileKind::Lifecycle => hooks::lifecycle,
            FileKind::Lines => return Digester::Lines(Box::<lines::FactWriter>::default()),
        };
        Digester::Document { max_bytes: MAX_SIDECAR_BYTES, digest }
    }

    fn has_ties(&self) -> bool {
        false
    }

    fn dating(&self, path: &str) -> Dating {
        static KEYS: DatingKeys = DatingKeys {
            record: r#""parentUuid":"#,
            is_dated_first: false,
            project: r#""cwd":"#,
            session: Some(r#""sessionId":"#),
            compaction_word: Some("pretokens"),
        };
        match FileKind::of(path) {
            FileKind::Lines if paths::is_journal(path) => Dating::Undated,
            FileKind::Lines => Dating::ByRecords(&KEYS),
            FileKind::Meta | FileKind::WorkflowRun => Dating::Undated,
            FileKind::Lifecycle => Dating::Unknown,
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link::files::link(&files)
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        RowMaker::Lines(Box::new(rows::Rows::new(selectors, emit)))
    }
}
