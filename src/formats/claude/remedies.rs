//! What advice may tell a user of Claude Code to change. The settings are those of 2.1.358.

use crate::format::{Maker, Remedies, StartPart};

const FEWER_SERVERS: &str = "Turn off the MCP servers that you do not use.";

/// Claude Code compacts this far below `autoCompactWindow`.
const COMPACTION_ROOM: u64 = 33_000;

pub const REMEDIES: Remedies = Remedies {
    program: "",
    maker: Some(Maker::Anthropic),
    shares_own_prompt: true,
    deferred_tool_list: Some("deferred_tools_delta"),
    write_tool: Some("Write"),
    set_subagent_model: Some(|model| {
        format!(
            "Set CLAUDE_CODE_SUBAGENT_MODEL={model} and CLAUDE_CODE_SUBAGENT_MODEL_FORCE=1, or put \"model: {model}\" in \
             the definitions of only some agents."
        )
    }),
    forks_keep_model: true,
    compact_at: Some(|tokens, _| format!("Set \"autoCompactWindow\": {} in settings.json.", tokens + COMPACTION_ROOM)),
    first_versions: &[
        ("promptCacheTtl", "2.1.243"),
        ("subagentPromptCacheTtl", "2.1.243"),
        ("CLAUDE_CODE_SUBAGENT_MODEL_FORCE", "2.1.257"),
        ("bashOutputMaxChars", "2.1.261"),
        ("autoCompactWindow", "2.1.159"),
    ],
    instruction_file: Some("CLAUDE.md"),
    cache_lifetime_settings: Some(["promptCacheTtl", "subagentPromptCacheTtl"]),
    command_output_setting: Some("bashOutputMaxChars"),
    load_tools_early: Some(
        "Set ENABLE_TOOL_SEARCH=false. The saving allows for the larger prompt that every request then carries.",
    ),
    start_parts: &[
        StartPart::new("skill_listing", "the list of skills", "Turn off the skills and plugins that you do not use."),
        StartPart::new("deferred_tools_delta", "the list of deferred tools", FEWER_SERVERS),
        StartPart::new("mcp_instructions_delta", "MCP servers' instructions", FEWER_SERVERS),
        StartPart::new(
            "agent_listing_delta",
            "the list of agents",
            "Remove the agent definitions and plugins that you do not use.",
        ),
        StartPart {
            name: "command_output",
            label: "the output of a slash command",
            fix: "Run /clear after such a command, before you begin to work.",
            is_removed: true,
        },
    ],
};
