//! What a result says of its call. Codex marks no call as failed, so that is read from the text.

use super::detail::{Job, ResultDetail};
use super::injected::between;
use super::record::Body;
use crate::recording::Outcome;
use crate::scan::{Node, Text};

/// How a result begins when the tool itself failed. Nothing else marks it.
const FAILURES: [&str; 14] = [
    "apply_patch verification failed",
    "exec_command failed",
    "write_stdin failed",
    "execution error",
    "failed to parse function arguments",
    "failed in sandbox",
    "unsupported call",
    "unsupported custom tool call",
    "unknown agent_type",
    "collab spawn failed",
    "collab tool failed",
    "tool call error",
    "unable to locate image",
    "Script failed",
];

/// The same for a call that the user or a guardian stopped.
const REFUSALS: [&str; 4] = ["aborted", "exec command rejected", "patch rejected", "user rejected MCP tool call"];

/// How the error of a command begins.
pub const EXIT_CODE: &str = "Exit code ";

/// How much of a result holds its header.
const HEADER_BYTES: usize = 256;

/// How much holds the start of an error too. Only a failure is decoded this far.
const HEAD_BYTES: usize = 640;

#[derive(Default)]
pub struct Verdict {
    pub outcome: Outcome,
    pub error: String,
    pub detail: ResultDetail,
}

pub fn verdict(result: &Body) -> Verdict {
    let first = result.first_text();
    // An old header repeats the command, which may be long.
    let start = first.decode_start(if first.raw().starts_with(b"Command: ") { HEAD_BYTES } else { HEADER_BYTES }).0;
    let header = start.split_once("Output:\n").map_or(&*start, |(header, _)| header);
    let head = || first.decode_start(HEAD_BYTES).0;
    let mut verdict = Verdict::default();
    if header.starts_with("Script ") {
        verdict.detail.running.extend(number_after(header, "running with cell ID ").map(Job::Script));
        result.pieces.iter().skip(1).for_each(|piece| verdict.read_printed(piece.text));
    } else if header.starts_with("{\"output\":") || header.starts_with("{\"metadata\":") {
        let json = Node::from_json(&first.decode()).unwrap_or_default();
        verdict.exits(json.text("metadata.exit_code").parse().unwrap_or(0), || json.text("output").to_owned());
    } else if ["Exit code: ", "Chunk ID: ", "Command: ", "Wall time: ", "Process "]
        .iter()
        .any(|it| header.starts_with(it))
    {
        let code = number_after(header, "Process exited with code ").or_else(|| number_after(header, "Exit code: "));
        if code.is_none() {
            verdict.detail.running.extend(number_after(header, "Process running with session ID ").map(Job::Process));
        }
        verdict.exits(code.unwrap_or(0), || head().split_once("Output:\n").map_or("", |(_, output)| output).to_owned());
    }
    let begins = |starts: &[&str]| starts.iter().any(|it| start.starts_with(it));
    let is_refused = begins(&REFUSALS) || header.starts_with("Wall time: ") && header.contains("\naborted by user");
    if is_refused || begins(&FAILURES) {
        if verdict.error.is_empty() {
            verdict.error = head().into_owned();
        }
        let is_refused = is_refused || verdict.error.contains("Rejected(");
        verdict.outcome = if is_refused { Outcome::NotRun } else { Outcome::Failed };
    }
    verdict
}

impl Verdict {
    pub fn exits(&mut self, code: i64, output: impl FnOnce() -> String) {
        if code != 0 && self.outcome == Outcome::Done {
            (self.outcome, self.error) = (Outcome::Failed, format!("{EXIT_CODE}{code}\n{}", output()));
        }
    }

    /// One of the things that a script printed.
    fn read_printed(&mut self, printed: Text) {
        let head = || printed.decode_start(HEAD_BYTES).0;
        if printed.raw().starts_with(b"Script error:") {
            self.error = head()["Script error:".len()..].to_owned();
        } else if printed.raw().starts_with(b"{") {
            let text = head();
            match number_after(&text, "\"exit_code\":") {
                Some(code) => {
                    self.detail.commands_ok.push(code == 0);
                    self.exits(code, || {
                        Text::new(between(&text, "\"output\":\"", "\"}").as_bytes()).decode().into_owned()
                    });
                }
                None => self.detail.running.extend(number_after(&text, "\"session_id\":").map(Job::Process)),
            }
        } else {
            self.detail.running.extend(process_at_end(printed).map(Job::Process));
        }
    }
}

/// A script may end what it prints with the id in words of its own, such as `SESSION_ID=512`.
fn process_at_end(printed: Text) -> Option<u64> {
    let end = printed.end(32).raw();
    let end = end.strip_suffix(b"\\n").unwrap_or(end);
    let (words, digits) = end.split_at(end.iter().rposition(|byte| !byte.is_ascii_digit())? + 1);
    let names_it = !digits.is_empty() && words.windows(7).any(|word| word.eq_ignore_ascii_case(b"session"));
    names_it.then(|| Text::new(digits).count())?
}

pub fn number_after<T: std::str::FromStr>(text: &str, before: &str) -> Option<T> {
    text.split_once(before)?.1.trim_start().split(|c: char| c != '-' && !c.is_ascii_digit()).next()?.parse().ok()
}

pub fn is_step(kind: &[u8]) -> bool {
    let is_item = matches!(kind, b"CommandExecution" | b"FileChange" | b"McpToolCall");
    is_item || matches!(kind, b"exec_command_end" | b"patch_apply_end" | b"mcp_tool_call_end")
}

/// How a command, a patch or an MCP call ended, by the item or the event that follows it.
pub fn step_verdict(step: &Body) -> Verdict {
    let mut verdict = Verdict::default();
    let head = |text: Text| text.decode_start(HEAD_BYTES).0.into_owned();
    verdict.exits(step.exit_code.decode().parse().unwrap_or(0), || head(step.message));
    if step.status.raw() == b"declined" {
        verdict.outcome = Outcome::NotRun;
    } else if verdict.outcome == Outcome::Done && (step.is_failure || step.status.raw() == b"failed") {
        let (error, stderr) = (step.rare("error"), step.rare("stderr"));
        let texts = [error.text("message"), &head(step.mcp_text), stderr.text(""), &head(step.message)];
        verdict.error = texts.into_iter().find(|text| !text.is_empty()).unwrap_or_default().to_owned();
        verdict.outcome = Outcome::Failed;
    }
    verdict
}
