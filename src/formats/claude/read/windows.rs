//! Context windows that a log names in words.

use super::facts::{Fact, parse_size, window_in_name};

/// What `/model` and `/context` print.
pub fn in_command_output(output: &str, emit: &mut dyn FnMut(Fact)) {
    if ["Set model to", "Kept model as", "Current model:"].iter().any(|start| output.starts_with(start)) {
        let line = output.lines().next().unwrap_or_default();
        match words(line).into_iter().rev().find_map(window_in_name) {
            Some((model, tokens)) => emit(Fact::Window { model, tokens }),
            None => in_display_name(line, emit),
        }
    }
    // "**Model:** claude-opus-4-6" and "**Tokens:** 21k / 200k (11%)".
    let after = |label: &str| output.split_once(label).map(|(_, rest)| rest.split_whitespace());
    if output.contains("## Context Usage")
        && let Some(model) = after("**Model:**").and_then(|mut words| words.next())
        && let Some(tokens) = after("**Tokens:**").and_then(|mut words| words.nth(2)).and_then(parse_size)
    {
        emit(Fact::Window { model, tokens });
    }
}

/// Claude Code has the model sign its commits with its display name.
pub fn in_commit(command: &str, emit: &mut dyn FnMut(Fact)) {
    let trailer = command.split_once("Co-Authored-By: Claude ").and_then(|(_, rest)| rest.lines().next());
    in_display_name(trailer.filter(|name| name.contains(" context)")).unwrap_or_default(), emit);
}

/// "Opus 4.6 (1M context)", "Opus 4.6 with 1M context", or "Opus 4.6" for the usual window.
fn in_display_name(text: &str, emit: &mut dyn FnMut(Fact)) {
    let words = words(text);
    let is_version = |word: &str| word.starts_with(char::is_numeric) && word.parse::<f64>().is_ok();
    let name = words.windows(2).find(|pair| is_version(pair[1]));
    let model = name.map(|pair| format!("claude-{}-{}", pair[0].to_lowercase(), pair[1].replace('.', "-")));
    match (words.windows(2).find_map(|pair| parse_size(pair[0]).filter(|_| pair[1] == "context")), model) {
        // With an alias such as "Sonnet", it holds for whichever model follows.
        (Some(tokens), model) => emit(Fact::Window { model: &model.unwrap_or_default(), tokens }),
        (None, Some(model)) => emit(Fact::UsualWindow { model: &model }),
        (None, None) => {}
    }
}

/// Without brackets, and without the terminal's code for bold, which is spelt like a window's size.
fn words(text: &str) -> Vec<&str> {
    let words = text.split([' ', '(', ')', '`', '*', '\u{1b}']).map(|word| word.trim_start_matches("[1m"));
    words.filter(|word| !word.is_empty()).collect()
}
