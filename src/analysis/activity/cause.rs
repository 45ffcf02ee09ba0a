//! What an error says once its variable parts are gone, and whether it is a fault of the set-up or ordinary work.

use crate::recording::{Action, RecordedCall, target_id, target_stand_in};

/// Errors about how a command was called or where it ran, each with whether the next word says what it concerns.
/// No change to the code ends them, so they count even for a test or a build.
const SET_UP_ERRORS: [(&str, bool); 27] = [
    ("command not found:", true),
    ("command not found", false),
    (": not found", false),
    ("is not recognized as", false),
    ("unrecognized subcommand", true),
    ("unrecognized command", true),
    ("unrecognized option", true),
    ("unrecognized arguments:", true),
    ("unknown command", true),
    ("unknown option", true),
    ("unknown flag:", true),
    ("unexpected argument", true),
    ("illegal option", true),
    ("invalid option", true),
    ("no such command:", true),
    ("missing script:", true),
    ("script not found", true),
    ("no rule to make target", true),
    ("no module named", true),
    ("no matches found:", false),
    ("could not find `cargo.toml`", false),
    ("externally-managed-environment", false),
    ("not a git repository", false),
    ("cannot connect to the docker daemon", false),
    ("permission denied", false),
    ("operation not permitted", false),
    ("command timed out", false),
];

/// Words of a command that is run to learn whether the code is right.
const CHECKS: &str = "test tests spec check checks lint typecheck build compile verify validate vet fmt format ci \
    pytest unittest tox jest vitest mocha playwright rspec phpunit nextest ctest tsc mypy pyright eslint biome ruff \
    clippy credo prettier rubocop make mvn gradle gradlew gcc clang rustc javac";

/// These fail to say that they found nothing, or a difference.
const SEARCHES: &str = "grep rg diff cmp";

/// Words by which the output of a command says that something went wrong. Without one it is only what was printed first.
const TROUBLE: &str = "error fatal failed failure cannot can't couldn't unable denied refused invalid missing not no \
    must required unauthorized forbidden aborting";

/// Output that begins so has its cause further on than a log's excerpt reaches, or is that of a check.
const SAYS_NOTHING: [&str; 7] = ["Traceback", "FAIL", "--- FAIL", "error[E", "thread '", "$ ", "> "];

/// Words by which a test shows that it ran, so that any error in its output is one that it was looking at.
const TESTED: &str = "assert assertion assertionerror expected expect received failing passed passing";

/// What a command says of something that is not over yet.
const PENDING: [&str; 9] = [
    "pending",
    "queued",
    "in progress",
    "in_progress",
    "still running",
    "not ready",
    "not yet",
    "not finished",
    "no checks reported",
];

const MAX_WORDS: usize = 12;

/// How many words before a known error can name its program and its subject, as in `bash: line 1: bun:`.
const MAX_WORDS_BEFORE: usize = 2;

/// What a failure is grouped by. `None` for one that is no fault of the set-up.
pub fn of_call(call: &RecordedCall) -> Option<String> {
    let (command, error) = (call.target.as_deref().unwrap_or_default(), call.error.as_deref()?);
    match call.action {
        _ if target_id(error).is_some() => Some(error.to_owned()),
        Action::Command => of_command(command, error),
        // A script that runs commands fails as they do.
        _ if error.starts_with("Exit code ") => of_command(command, error),
        // The agent that failed has a finding of its own, and did work until then.
        Action::Agent if error.contains("API Error") => None,
        _ => of_tool(error),
    }
}

/// An error for a recording without text. It says nothing, and the analysis judges it as it does the real one.
pub fn error_without_text(call: &RecordedCall) -> Option<String> {
    let (command, error) = (call.target.as_deref().unwrap_or_default(), call.error.as_deref()?);
    if call.action == Action::Command && is_pending(command, error) {
        return Some("not ready".to_owned());
    }
    of_call(call).as_deref().map(target_stand_in)
}

/// `None` for a command's failure that is ordinary work, such as a failing test, or whose cause the excerpt does not show.
fn of_command(command: &str, error: &str) -> Option<String> {
    if is_pending(command, error) {
        return None;
    }
    let (error, is_check) = (without_exit_code(error), is_check(command));
    if let Some(cause) = set_up_error(error).filter(|_| !is_check || !has_word(error, TESTED)) {
        return Some(cause);
    }
    if is_check || has_word(command, SEARCHES) || SAYS_NOTHING.iter().any(|start| error.starts_with(start)) {
        return None;
    }
    first_sentence(error).filter(|cause| has_word(cause, TROUBLE))
}

/// Whether a command failed only because what it asks about is not over, so that asking again is the way to wait.
pub fn is_pending(command: &str, error: &str) -> bool {
    let lower = error.to_ascii_lowercase();
    // The exit code that `gh` documents for checks that are pending.
    let is_gh_pending = command.contains("gh pr checks") && lower.split_whitespace().take(3).eq(["exit", "code", "8"]);
    let starts_word = |at: usize| !lower[..at].ends_with(char::is_alphabetic);
    let has_phrase = |phrase: &&str| lower.match_indices(phrase).any(|(at, _)| starts_word(at));
    let says_so = PENDING.iter().any(has_phrase) && !has_word(error, TESTED);
    let is_after_a_wait = command.starts_with("sleep ") && !is_check(command) && set_up_error(error).is_none();
    is_gh_pending || says_so || is_after_a_wait
}

/// Whether a command tests or builds something.
pub fn is_check(command: &str) -> bool {
    // The folders above a project say nothing of what is run in it.
    command.split_whitespace().any(|word| !word.starts_with('/') && has_word(word, CHECKS))
}

/// For any tool but a shell.
fn of_tool(error: &str) -> Option<String> {
    first_sentence(error)
}

fn without_exit_code(error: &str) -> &str {
    let Some(rest) = error.strip_prefix("Exit code ") else { return error };
    rest.split_once(char::is_whitespace).map_or("", |(_, output)| output)
}

fn has_word(text: &str, list: &str) -> bool {
    let mut words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '\'');
    words.any(|word| list.split(' ').any(|listed| listed.eq_ignore_ascii_case(word.trim_matches('\''))))
}

/// Only the words around the phrase, since the output of other steps can stand on either side of them.
fn set_up_error(error: &str) -> Option<String> {
    let lower = error.to_ascii_lowercase();
    let (start, (phrase, has_object)) = SET_UP_ERRORS.iter().find_map(|it| Some((lower.find(it.0)?, it)))?;
    let end = start + phrase.len();
    let word_start = error[..start].rfind(' ').map_or(0, |space| space + 1);

    let before = error[..word_start].split_whitespace().rev().take_while(|word| word.ends_with(':'));
    let mut words: Vec<_> = before.take(MAX_WORDS_BEFORE).take_while(|word| !is_place(word)).collect();
    words.reverse();
    words.extend(error[word_start..end].split_whitespace());
    if *has_object {
        words.extend(error[end..].split_whitespace().find(|word| !matches!(*word, "--" | ":")));
    }
    Some(masked(words))
}

/// The `1:` of `line 1:`, `(eval):3:` and `/bin/bash:` say where the shell was, not what it lacked.
fn is_place(word: &str) -> bool {
    let name = word.trim_end_matches(':').rsplit(['/', ':']).next().unwrap_or_default();
    name.parse::<u32>().is_ok() || matches!(name, "bash" | "zsh" | "sh")
}

fn first_sentence(error: &str) -> Option<String> {
    let sentence = error.split_once(". ").map_or(error, |(first, _)| first);
    // A word that the excerpt cut depends on how long the paths before it were.
    let words = sentence.trim_end_matches('.').split_whitespace().take_while(|word| !word.ends_with('…'));
    Some(masked(words.take(MAX_WORDS))).filter(|cause| cause.contains(char::is_alphabetic))
}

/// Each path, address, id or number becomes `…`. A name with a version, such as `python3`, stays.
fn masked<'e>(words: impl IntoIterator<Item = &'e str>) -> String {
    let is_variable = |word: &str| {
        let name = word.trim_matches(|letter: char| !letter.is_alphanumeric());
        let unversioned = name.trim_end_matches(|letter: char| letter.is_ascii_digit() || letter == '.');
        let is_number = unversioned.is_empty() && !name.is_empty();
        let is_short_version = name.len() - unversioned.len() <= "3.12".len();
        word.contains(['/', '\\']) || is_number || !is_short_version || unversioned.contains(char::is_numeric)
    };
    let mut words: Vec<_> = words.into_iter().map(|word| if is_variable(word) { "…" } else { word }).collect();
    words.dedup_by(|word, before| *word == "…" && *before == "…");
    words.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fault_of_the_set_up_reads_the_same_whatever_surrounds_it() {
        for (command, error, cause) in [
            ("wrap bun test", "Exit code 2 error: unknown command 'bun' Usage: wrap", "error: unknown command 'bun'"),
            ("ls; pnpm test", "Exit code 127 a.ts (eval):3: command not found: pnpm b.ts", "command not found: pnpm"),
            ("python x", "Exit code 127 /bin/bash: line 12: python: command not found", "python: command not found"),
            ("python3 x", "sh: 1: python3: not found", "python3: not found"),
            ("cat -A a.txt", "Exit code 1 cat: illegal option -- A usage: cat [-b]", "cat: illegal option A"),
            ("npm run lint", "Exit code 1 npm error Missing script: \"lint\" npm error", "Missing script: \"lint\""),
            ("./ship", "Exit code 1 Error: no token in /home/al/.ship. See line 4", "Error: no token in …"),
            ("gh pr merge 12", "Exit code 1 Cannot merge #12 at 9f3a1c2", "Cannot merge … at …"),
        ] {
            assert_eq!(of_command(command, error).as_deref(), Some(cause));
        }
    }

    #[test]
    fn a_failing_check_or_an_unseen_cause_is_no_repeated_failure() {
        for (command, error) in [
            ("npm run test:unit", "Exit code 1 Error: expected 2 to be 3"),
            ("cargo build", "Exit code 101 error: could not compile `shop`"),
            ("grep -r cents src", "Exit code 1"),
            ("pytest", "Exit code 1 AssertionError: expected 200, got 404: not found"),
            ("./deploy status", "Exit code 1 The rollout is not ready"),
            ("git commit -m Fix", "Exit code 1 $ bun test src/ error: 2 tests failed"),
            ("python run.py", "Exit code 1 Traceback (most recent call last): File \"run.py\", line 3, in <module>"),
            ("git status && false", "Exit code 1 On branch main Your branch is up to date"),
        ] {
            assert_eq!(of_command(command, error), None, "{command}");
        }
    }

    #[test]
    fn a_tool_has_the_first_sentence_of_its_error() {
        assert_eq!(of_tool("No such text in the file. Text: let a = 1").as_deref(), Some("No such text in the file"));
        assert_eq!(of_tool("Unknown skill: commit").as_deref(), Some("Unknown skill: commit"));
        assert_eq!(of_tool("404"), None);
    }
}
