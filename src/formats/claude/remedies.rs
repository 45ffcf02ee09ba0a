//! What advice may tell a user of Claude Code to change. The settings are those of 2.1.358.

use crate::format::{Remedies, StartPart};

const FEWER_SERVERS: &str = "Turn off the MCP servers that you do not use.";

pub const REMEDIES: Remedies = Remedies {
    instruction_file: Some("CLAUDE.md"),
    cache_lifetime_settings: Some(["promptCacheTtl", "subagentPromptCacheTtl"]),
    command_output_setting: Some("bashOutputMaxChars"),
    load_tools_early: Some(
        "Load the tools from the start: set \"alwaysLoad\": true on the MCP servers that you use, or \
         ENABLE_TOOL_SEARCH=false for all tools. Either makes the starting prompt larger.",
    ),
    start_parts: &[
        StartPart {
            name: "skill_listing",
            label: "the list of skills",
            fix: "Turn off the skills and plugins that you do not use.",
        },
        StartPart { name: "deferred_tools_delta", label: "the list of deferred tools", fix: FEWER_SERVERS },
        StartPart { name: "mcp_instructions_delta", label: "MCP servers' instructions", fix: FEWER_SERVERS },
        StartPart {
            name: "agent_listing_delta",
            label: "the list of agents",
            fix: "Remove the agent definitions and plugins that you do not use.",
        },
        StartPart {
            name: "command_output",
            label: "the output of a slash command",
            fix: "Run /clear after a slash command that prints a lot, before you start work.",
        },
    ],
};
