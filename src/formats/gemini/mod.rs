//! Gemini CLI: one chat file for the main agent and one for each subagent. See docs/gemini.md.

mod agent;
mod chat;
mod detail;
mod files;
mod read;
mod record;
mod session;
pub mod stream;
mod tools;
mod unlogged;

use crate::assemble::link_files;
use crate::assemble::values::{first_record, has_key, is_uuid};
use crate::events::{EventReader, EventSink};
use crate::format::rows::{Emit, RowMaker};
use crate::format::{
    Digester, Entry, FileFacts, Folder, Format, Handout, Home, Linked, Maker, Program, Recognition, Remedies, Want,
    file_name, without_suffix,
};
use crate::scan::{MAX_LINE_BYTES, Node, Place, Sink, Tally};
use read::ChatReader;
use record::Record;

pub struct Gemini;

static PROGRAM: Program = Program {
    id: "gemini",
    name: "Gemini CLI",
    folder: ".gemini",
    logs: "tmp",
    home: Some(Home { variable: "GEMINI_CLI_HOME", is_parent: true, sandbox_folder: Some(".cache/.gemini") }),
    resume_command: Some("gemini --resume {id}"),
    archive: None,
};

/// Beside `chats`, it holds the project's path.
const PROJECT_ROOT: &str = ".project_root";

/// Beside `tmp`, any of these marks Gemini's home, whatever it has been renamed to.
const HOME_MARKS: [&str; 4] = ["oauth_creds.json", "google_accounts.json", "installation_id", "trustedFolders.json"];

/// They hold keys or typed history, and are not opened even when they are dropped one by one.
const PRIVATE: [&str; 6] = [
    "oauth_creds.json",
    "mcp-oauth-tokens.json",
    "a2a-oauth-tokens.json",
    "gemini-credentials.json",
    "google_accounts.json",
    "cli-browser-profile",
];

impl Format for Gemini {
    fn id(&self) -> &'static str {
        PROGRAM.id
    }

    fn program(&self) -> Option<&'static Program> {
        Some(&PROGRAM)
    }

    fn remedies(&self) -> Remedies {
        let (instruction_file, command_output_setting) = (Some("GEMINI.md"), Some("tools.truncateToolOutputThreshold"));
        Remedies {
            maker: Some(Maker::Google),
            instruction_file,
            command_output_setting,
            write_tool: Some("write_file"),
            compact_at: Some(|tokens, window| {
                let share = tokens as f64 / window.unwrap_or(1 << 20) as f64;
                format!("Set model.compressionThreshold to {share:.2} in settings.json.")
            }),
            ..Remedies::default()
        }
    }

    fn is_generated_id(&self, id: &str) -> bool {
        is_uuid(id)
    }

    /// The top of a drop may also hold another program's folder.
    fn owns(&self, folder: &Folder) -> bool {
        !folder.is_top() && (is_home(folder) || is_project(folder))
    }

    fn wants(&self, folder: &Folder, is_owner: bool) -> Vec<Want> {
        let is_home = is_home(folder);
        let is_project = is_project(folder) || is_owner && folder.has("chats") && folder.name() != "tmp";
        let want = |entry @ Entry { name, is_folder }: &Entry| {
            let (is_chat, lower) = (is_chat(&[folder.path, name].join("/")), entry.lower_name());
            let is_wanted = match &*lower {
                "tmp" if is_home => true,
                "chats" if is_project => true,
                PROJECT_ROOT => folder.has("chats"),
                _ if *is_folder => is_owner && !is_home && !is_project && matches!(folder.name(), "tmp" | "chats"),
                _ => is_chat,
            };
            let is_beside_logs = (is_home || is_project) && !is_folder && !lower.ends_with(".jsonl");
            match is_wanted {
                true if is_chat => Want::InGroup(name.clone()),
                true => Want::Yes,
                false if is_beside_logs || PRIVATE.contains(&&*lower) => Want::Never,
                false => Want::No,
            }
        };
        folder.entries.iter().map(want).collect()
    }

    fn recognises(&self, path: &str, start: &str) -> Recognition {
        let is_header = |first: Node| first.get("sessionId").is_some() && first.get("projectHash").is_some();
        if has_key(start, "projectHash") && is_header(first_record(start)) {
            Recognition::ByContent
        } else if file_name(path) == PROJECT_ROOT || is_chat(path) && path.contains("chats/") {
            Recognition::ByPath
        } else {
            Recognition::No
        }
    }

    fn handout(&self, path: &str, text: &str) -> Handout {
        let is_message =
            |line: &Node| line.text("type") == "gemini" && line.get("id").and(line.get("timestamp")).is_some();
        match self.recognises(path, text) {
            _ if file_name(path) == PROJECT_ROOT => Handout::Extract(text.lines().next().unwrap_or_default().into()),
            Recognition::ByContent => Handout::Whole,
            _ => Handout::by_record(text, is_message),
        }
    }

    fn digester_of(&self, path: &str, start: &str) -> Digester {
        if file_name(path) == PROJECT_ROOT {
            Digester::Document { max_bytes: 1 << 20, digest: read::project_root }
        } else if is_document(path, start) {
            Digester::Document { max_bytes: MAX_LINE_BYTES, digest: read::document }
        } else {
            ChatReader::digester()
        }
    }

    fn link(&self, files: Vec<FileFacts>) -> Linked {
        link_files::<files::Chats>(files)
    }

    fn row_maker(&self, path: &str, start: &str, selectors: &[String], emit: Emit) -> RowMaker {
        if !is_document(path, start) {
            return ChatReader::row_maker(selectors, emit);
        }
        let mut sink = EventSink::<ChatReader>::of_rows(selectors, emit);
        RowMaker::Document(Box::new(move |text| {
            Record::of_document(text, |record, _| sink.accept(record, Place::default(), &mut Tally::default()));
        }))
    }
}

fn is_home(folder: &Folder) -> bool {
    let is_marked = folder.has("tmp") && HOME_MARKS.iter().any(|name| folder.has(name));
    folder.name().eq_ignore_ascii_case(PROGRAM.folder) || is_marked
}

fn is_project(folder: &Folder) -> bool {
    ["chats", PROJECT_ROOT, "logs.json"].iter().filter(|name| folder.has(name)).count() >= 2
}

/// Before 0.39 a chat is one indented object, with its messages inside.
fn is_document(path: &str, start: &str) -> bool {
    let is_indented =
        without_suffix(path, ".json").is_some() && start.lines().next().is_some_and(|it| it.trim() == "{");
    is_indented || first_record(start).get("messages").is_some()
}

fn stem(path: &str) -> Option<&str> {
    [".jsonl", ".json"].iter().find_map(|suffix| without_suffix(file_name(path), suffix))
}

/// `session-<time>-<id>`, or any file in the folder of a session's subagents.
fn is_chat(path: &str) -> bool {
    let Some(stem) = stem(path) else { return false };
    let is_main =
        stem.strip_prefix("session-").and_then(|rest| rest.get(..4)).is_some_and(|it| it.parse::<u16>().is_ok());
    let is_old_agent_id = stem.len() == 6 && stem.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let mut folders = path.rsplit('/').skip(1);
    match (folders.next(), folders.next()) {
        (Some(session), Some("chats")) if is_uuid(stem) || is_uuid(session) => true,
        (Some(session), None) if is_uuid(session) && is_old_agent_id => true,
        _ => is_main,
    }
}
