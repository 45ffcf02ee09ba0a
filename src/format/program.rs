//! What the page and the command need to know about an agent program.

use serde::Serialize;

/// An agent program whose logs can be read.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Program {
    /// The `format` of its sessions.
    pub id: &'static str,
    /// Such as `Claude Code`.
    pub name: &'static str,
    /// The folder that it keeps its files in, such as `.claude`.
    pub folder: &'static str,
    /// Where the logs are inside that, such as `projects`.
    pub logs: &'static str,
    /// Null if the folder is in each project, and not in the user's home.
    pub home: Option<Home>,
    /// With `{id}` for the session's id.
    pub resume_command: Option<&'static str>,
}

/// What advice may tell the user to change. Each is named as the program's own docs name it, and advice that needs
/// one that a program lacks is not given.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Remedies {
    /// The file of standing instructions, such as `CLAUDE.md`.
    pub instruction_file: Option<&'static str>,
    /// The settings for the prompt cache's lifetime, which take `5m` or `1h`: main's, and that of other agents.
    pub cache_lifetime_settings: Option<[&'static str; 2]>,
    /// The setting that limits how much of a command's output the model is given.
    pub command_output_setting: Option<&'static str>,
    /// A sentence on how to have every tool there from the first request.
    pub load_tools_early: Option<&'static str>,
    pub start_parts: &'static [StartPart],
}

/// A reminder that can make a first request large.
#[derive(Debug, PartialEq)]
pub struct StartPart {
    /// As the format reports it.
    pub name: &'static str,
    /// Such as "the list of skills".
    pub label: &'static str,
    /// A sentence on how to make it smaller.
    pub fix: &'static str,
}

/// The environment variable that moves a program's folder.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ProgramHome", rename_all = "camelCase")]
pub struct Home {
    pub variable: &'static str,
    /// It names the folder's parent, in place of the user's home. Otherwise it names the folder itself.
    pub is_parent: bool,
}
