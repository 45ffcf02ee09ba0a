//! The program that a shell command is about.

/// Steps that only prepare for the one that matters.
const SET_UP: [&str; 14] =
    ["cd", "pushd", "export", "source", ".", "set", "unset", "sleep", "echo", "mkdir", "for", "while", "if", "done"];

/// Words that run the program after them.
const RUNNERS: [&str; 14] =
    ["sudo", "env", "time", "timeout", "nohup", "nice", "exec", "npx", "bash", "sh", "zsh", "do", "then", "command"];

const MAX_NAME_BYTES: usize = 40;

/// `git` for `cd repo && GIT_PAGER= /usr/bin/git log | head`. Empty if no word of it is a program's name.
pub fn program_of(command: &str) -> &str {
    let mut programs = command.split([';', '|', '&', '\n']).filter_map(program_of_step);
    let first = programs.next().unwrap_or_default();
    if SET_UP.contains(&first) { programs.find(|program| !SET_UP.contains(program)).unwrap_or(first) } else { first }
}

fn program_of_step(step: &str) -> Option<&str> {
    let words = step.split_whitespace().map(|word| word.trim_matches(['"', '\'', '(', ')', '{', '}']));
    let is_option = |word: &str| word.starts_with(|c: char| c == '-' || c.is_ascii_digit());
    let name = words
        .filter(|word| !word.is_empty() && !word.contains('=') && !is_option(word))
        .map(|word| word.rsplit(['/', '\\']).next().unwrap_or(word))
        .find(|name| !RUNNERS.contains(name))?;
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"._-+".contains(&byte));
    Some(name).filter(|name| is_plain && (1..=MAX_NAME_BYTES).contains(&name.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn finds_the_program_of_a_command() {
        for (command, expected) in [
            ("cd repo && GIT_PAGER= /usr/bin/git log | head", "git"),
            ("/bin/bash -lc 'cargo test 2>&1'", "cargo"),
            ("# Run the tests\ntimeout 60 npx vitest run", "vitest"),
            ("for file in *.md; do wc -l $file; done", "wc"),
            ("echo hello", "echo"),
            ("$EDITOR", ""),
        ] {
            assert_eq!(program_of(command), expected, "{command}");
        }
    }
}
