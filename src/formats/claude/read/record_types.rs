//! The types of record that Claude Code is known to write.

/// Besides those that begin with `api-request` or `file-history`.
const RECORD_TYPES: [&str; 33] = [
    "user",
    "assistant",
    "system",
    "attachment",
    "progress",
    "queue-operation",
    "summary",
    "ai-title",
    "custom-title",
    "cost-state",
    "fork-context-ref",
    "last-prompt",
    "permission-mode",
    "mode",
    "pr-link",
    "agent-name",
    "worktree-state",
    "atis-latch",
    "continued-in",
    "bridge-session",
    "tools-used",
    "call-started",
    "relocated",
    "agent-setting",
    "agent-color",
    "tag",
    "task-summary",
    "content-replacement",
    "attribution-snapshot",
    "speculation-accept",
    "marble-origami-commit",
    "marble-origami-snapshot",
    "artifact-autoreact-ledger",
];

pub fn is_record_type(kind: &[u8]) -> bool {
    kind.starts_with(b"api-request")
        || kind.starts_with(b"file-history")
        || RECORD_TYPES.iter().any(|known| known.as_bytes() == kind)
}
