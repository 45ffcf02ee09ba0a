//! The names of hooks. They are shown even where text is hidden, so nothing that a user wrote may pass for one.

use super::user_text::without_reminder_tag;

/// The events of Claude Code 2.1.358.
const EVENTS: &str = "PreToolUse PostToolUse PostToolUseFailure PostToolBatch Notification UserPromptSubmit \
    UserPromptExpansion SessionStart SessionEnd Stop StopFailure Interrupt SubagentStart SubagentStop PreCompact \
    PostCompact PreModelSwitch PostModelSwitch PermissionRequest PermissionDenied Setup TeammateIdle TaskCreated \
    TaskCompleted Elicitation ElicitationResult ConfigChange WorktreeCreate WorktreeRemove InstructionsLoaded \
    CwdChanged FileChanged DirectoryAdded MessageDisplay PreSkillShellCommand";

/// What follows "<name> hook ".
const LABELS: [&str; 6] = [
    "additional context:",
    "success:",
    "feedback:",
    "blocking error:",
    "blocking error from command:",
    "stopped continuation:",
];

/// `PostToolUse:Edit` for "PostToolUse:Edit hook additional context: …", as hooks were logged before attachments were.
/// `may_be_typed` if nothing marks the text as the program's own.
pub fn named_in(start: &str, may_be_typed: bool) -> Option<&str> {
    let (name, rest) = without_reminder_tag(start).split_once(' ')?;
    let rest = rest.strip_prefix("hook ")?;
    let event = if may_be_typed { name } else { name.split(':').next()? };
    let is_known = EVENTS.split(' ').any(|known| known == event) && LABELS.iter().any(|label| rest.starts_with(label));
    is_known.then_some(name)
}

/// A hook is named by its event and by what it matched, which for these events is a file or a folder.
pub fn shown_name(name: &str) -> &str {
    let event = name.split(':').next().unwrap_or(name);
    let matches_paths =
        ["FileChanged", "CwdChanged", "DirectoryAdded", "Worktree"].iter().any(|it| event.starts_with(it));
    if matches_paths { event } else { name }
}
