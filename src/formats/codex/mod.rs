//! Codex CLI: one rollout file for each thread, subagents included. See docs/codex.md.

mod agent;
mod calls;
mod detail;
pub mod exec;
mod history;
mod injected;
mod limits;
mod read;
mod record;
mod requests;
mod results;
mod session;
mod threads;
mod tools;

use crate::assemble::link_files;
use crate::assemble::values::{first_record, has_key, is_uuid};
use crate::events::EventReader;
use crate::format::rows::{Emit, RowMaker};
use crate::format::{
    Archive, Dating, DatingKeys, Digester, Entry, FileFacts, Folder, Format, Handout, Home, Linked, Maker, Program,
    Recognition, Remedies, StartPart, Want, file_name, without_suffix,
};
use crate::scan::Node;

pub struct Codex;

static PROGRAM: Program = Program {
    id: "codex",
    name: "Codex CLI",
    folder: ".codex",
    logs: "sessions",
    home: Some(Home { variable: "CODEX_HOME", is_parent: false, sandbox_folder: None }),
    resume_command: Some("codex resume {id}"),
    archive: Some(Archive { folder: "archived_sessions", restore_command: "codex unarchive {id}" }),
};

/// Holds the titles of threads.
const INDEX: &str = "session_index.jsonl";

const LOG_FOLDERS: [&str; 2] = ["sessions", "archived_sessions"];

/// Beside a folder of logs, any of these marks Codex's home, whatever it has been renamed to.
const HOME_MARKS: [&str; 3] = ["auth.json", INDEX, "shell_snapshots"];

/// What else is in the home, which holds keys, typed prompts and the environment.
const PRIVATE_FOLDERS: [&str; 6] = ["shell_snapshots", "log", "memories", "plugins", "skills", "worktrees"];

impl Format for Codex {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        let (instruction_file, command_output_setting) = (Some("AGENTS.md"), Some("tool_output_token_limit"));
        let start_parts = &const {
            [StartPart::new(
                "skills_instructions",
                "the list of skills",
                "Remove or disable the skills that you do not use.",
            )]
        };
        Remedies {
            maker: Some(Maker::OpenAi),
            instruction_file,
            command_output_setting,
            start_parts,
            set_subagent_model: Some(|model| {
                format!(
                    "Set default_subagent_model = \"{model}\" under [agents] in config.toml. A role's own model wins over it."
                )
            }),
            compact_at: Some(|tokens, _| format!("Set model_auto_compact_token_limit = {tokens} in config.toml.")),
            ..Remedies::default()
        }
    }

    fn is_generated_id(&self, id: &str) -> bool {
        let is_random = |rest: &str| rest.len() == 24 && rest.bytes().all(|byte| byte.is_ascii_alphanumeric());
        is_uuid(id) || id.strip_prefix("call_").is_some_and(is_random)
    }

    /// The top of a drop may also hold another program's folder.
    fn owns(&self, folder: &Folder) -> bool {
        is_home(folder) && !folder.is_top()
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        let is_home = is_home(folder);
        let want = |entry @ Entry { is_folder, .. }: &Entry| match &*entry.lower_name() {
            name if *is_folder && is_home && LOG_FOLDERS.contains(&name) => Want::Yes,
            name if *is_folder && is_home && PRIVATE_FOLDERS.contains(&name) => Want::Never,
            _ if *is_folder && is_owner && !is_home => Want::Yes,
            _ if *is_folder => Want::No,
            INDEX => Want::Yes,
            name if is_rollout(name) => Want::InGroup(name.to_owned()),
            "auth.json" => Want::Never,
            name if is_home && !name.ends_with(".jsonl") => Want::Never,
            _ => Want::No,
        };
        folder.entries.iter().map(want).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        // As Codex itself writes a file, which saves taking apart the instructions that follow.
        let is_as_written = start.split('{').nth(1).is_some_and(|top| top.ends_with(r#""session_meta","payload":"#));
        let name = file_name(path).to_ascii_lowercase();
        if is_as_written || has_key(start, "payload") && is_record(&first_record(start)) {
            Recognition::ByContent
        } else if name == INDEX || is_rollout(&name) {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        let is_title = |line: &Node| line.get("id").and(line.get("thread_name")).is_some();
        match self.recognises(path, text) {
            Recognition::ByContent => Handout::Whole,
            _ => Handout::by_record(text, |line| is_record(line) || is_title(line)),
        }
    }

    fn digester_of(&self, _path: &str, _start: &str) -> Digester {
        read::Rollouts::digester()
    }

    fn dating(&self, _path: &str) -> Dating {
        static KEYS: DatingKeys = DatingKeys {
            record: r#""payload":"#,
            is_dated_first: true,
            project: r#""cwd":"#,
            session: None,
            compaction_word: None,
        };
        Dating::ByRecords(&KEYS)
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<threads::Threads>(files)
    }

    fn row_maker(&self, _path: &str, _start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        read::Rollouts::row_maker(selectors, emit)
    }
}

fn is_record(line: &Node) -> bool {
    record::is_known(line.text("type").as_bytes()) && line.get("payload").is_some()
}

fn is_home(folder: &Folder) -> bool {
    let has_any = |names: &[&str]| names.iter().any(|name| folder.has(name));
    folder.name().eq_ignore_ascii_case(PROGRAM.folder) || has_any(&LOG_FOLDERS) && has_any(&HOME_MARKS)
}

fn is_rollout(lower_case_name: &str) -> bool {
    lower_case_name.starts_with("rollout-") && lower_case_name.ends_with(".jsonl")
}

/// The thread of `rollout-<time>-<thread>[_<rollout>].jsonl`, for a file that has lost its first line.
fn thread_of_path(path: &str) -> &str {
    let name = file_name(path);
    let id = name.get("rollout-2026-01-01T00-00-00-".len()..).and_then(|rest| rest.get(..36));
    id.filter(|id| is_uuid(id)).or(without_suffix(name, ".jsonl")).unwrap_or(name)
}
