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
    /// Null if it archives no sessions.
    pub archive: Option<Archive>,
}

/// Where a program puts sessions that must be brought back before they can be resumed.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ProgramArchive", rename_all = "camelCase")]
pub struct Archive {
    /// The name of the folder that holds their logs.
    pub folder: &'static str,
    /// With `{id}` for the session's id.
    pub restore_command: &'static str,
}

/// What advice may tell the user to change. Each is named as the program's own docs name it, and advice that needs
/// one that a program lacks is not given.
#[derive(Clone, Copy, Debug, Default)]
pub struct Remedies {
    /// The program's name. The registry fills it in.
    pub program: &'static str,
    /// The maker of all its models, unless it can run anyone's.
    pub maker: Option<Maker>,
    /// The file of standing instructions, such as `CLAUDE.md`.
    pub instruction_file: Option<&'static str>,
    /// The settings for the prompt cache's lifetime, which take `5m` or `1h`: main's, and that of other agents.
    pub cache_lifetime_settings: Option<[&'static str; 2]>,
    /// The setting that limits how much of a command's output the model is given.
    pub command_output_setting: Option<&'static str>,
    /// A sentence on how to have every tool there from the first request.
    pub load_tools_early: Option<&'static str>,
    pub start_parts: &'static [StartPart],
    /// Its own prompt and tools are just what its sessions share in the cache, so the rest of a start is the user's.
    pub shares_own_prompt: bool,
    /// The reminder that names the deferred tools, as the format reports it.
    pub deferred_tool_list: Option<&'static str>,
    /// The tool that writes a whole file.
    pub write_tool: Option<&'static str>,
    /// A sentence on how to run subagents on this model.
    pub set_subagent_model: Option<fn(&str) -> String>,
    /// A subagent that begins with main's history runs on main's model, whatever is set.
    pub forks_keep_model: bool,
    /// A sentence on how to compact at this many tokens. It is also given the model's window, if that is known.
    pub compact_at: Option<fn(u64, Option<u64>) -> String>,
    /// The settings that older versions lack, each with the first version that has it.
    pub first_versions: &'static [(&'static str, &'static str)],
}

/// Who makes a model, and so sets the rules of its cache.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Maker {
    Anthropic,
    OpenAi,
    Google,
    #[default]
    Other,
}

impl Maker {
    pub fn name(self) -> &'static str {
        match self {
            Maker::Anthropic => "Anthropic",
            Maker::OpenAi => "OpenAI",
            Maker::Google => "Google",
            Maker::Other => "another maker",
        }
    }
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
    /// The fix removes all of it. Otherwise advice is for half.
    pub is_removed: bool,
}

impl StartPart {
    /// One that the user can shorten.
    pub const fn new(name: &'static str, label: &'static str, fix: &'static str) -> Self {
        StartPart { name, label, fix, is_removed: false }
    }
}

/// The environment variable that moves a program's folder.
#[derive(Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename = "ProgramHome", rename_all = "camelCase")]
pub struct Home {
    pub variable: &'static str,
    /// It names the folder's parent, in place of the user's home. Otherwise it names the folder itself.
    pub is_parent: bool,
    /// Where the folder is, below the user's home, when the program runs in a sandbox.
    pub sandbox_folder: Option<&'static str>,
}
