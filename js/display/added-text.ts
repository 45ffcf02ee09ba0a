/** Names for the text that a program itself adds to a context. A profile has it under the name of its record. */

const NAMES = new Map(
  Object.entries({
    'instruction-file': 'Instruction file',
    'attached-file': 'Attached file',
    'inherited-history': 'History of its parent',
    added_text: 'Text added by the program',
    agent_listing_delta: 'List of agent types',
    auto_mode: 'Auto mode’s instructions',
    command_output: 'Output of slash commands',
    compact_file_reference: 'Files named after a compaction',
    date: 'Today’s date',
    date_change: 'Today’s date',
    deferred_tools_delta: 'List of deferred tools',
    developer: 'Developer instructions',
    diagnostics: 'Diagnostics from the editor',
    environment: 'Description of the environment',
    environment_context: 'Description of the environment',
    final_warning: 'Warning of the last turn',
    mcp_instructions_delta: 'MCP servers’ instructions',
    model: 'The model’s name',
    permissions: 'Permission rules',
    plan_mode: 'Plan mode’s instructions',
    plan_mode_exit: 'Notice that planning ended',
    remote_session_change: 'Notice of a remote session',
    session_context: 'Description of the session',
    silent_turn_reminder: 'Reminder to report progress',
    skill_listing: 'List of skills',
    skills_instructions: 'List of skills',
    system_reminder: 'Reminders',
    task_reminder: 'Reminder of the task list',
    team_context: 'Description of the team',
    todo_reminder: 'Reminder of the task list',
    total_tokens_reminder: 'Reminder of the tokens left',
    turn_aborted: 'Notice of an interruption',
    user_shell_command: 'Shell commands that you ran',
  }),
)

/** A record that is not listed is spelled as words: `output_style_delta` is "Output style". */
export function addedTextName(record: string): string {
  const words = record.replace(/_delta$/, '').replaceAll('_', ' ')
  return NAMES.get(record) ?? words.charAt(0).toUpperCase() + words.slice(1)
}
