// Generated from src/formats by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.

import type { Program } from '../model.js'

/** The programs whose logs can be read. */
export const programs: readonly Program[] = [
  {
    "id": "claude-code",
    "name": "Claude Code",
    "folder": ".claude",
    "logs": "projects",
    "home": {
      "variable": "CLAUDE_CONFIG_DIR",
      "isParent": false,
      "sandboxFolder": null
    },
    "resumeCommand": "claude --resume {id}",
    "archive": null
  },
  {
    "id": "codex",
    "name": "Codex CLI",
    "folder": ".codex",
    "logs": "sessions",
    "home": {
      "variable": "CODEX_HOME",
      "isParent": false,
      "sandboxFolder": null
    },
    "resumeCommand": "codex resume {id}",
    "archive": {
      "folder": "archived_sessions",
      "restoreCommand": "codex unarchive {id}"
    }
  },
  {
    "id": "gemini",
    "name": "Gemini CLI",
    "folder": ".gemini",
    "logs": "tmp",
    "home": {
      "variable": "GEMINI_CLI_HOME",
      "isParent": true,
      "sandboxFolder": ".cache/.gemini"
    },
    "resumeCommand": "gemini --resume {id}",
    "archive": null
  },
  {
    "id": "copilot",
    "name": "Copilot CLI",
    "folder": ".copilot",
    "logs": "session-state",
    "home": {
      "variable": "COPILOT_HOME",
      "isParent": false,
      "sandboxFolder": null
    },
    "resumeCommand": "copilot --resume {id}",
    "archive": null
  },
  {
    "id": "pi",
    "name": "Pi",
    "folder": ".pi/agent",
    "logs": "sessions",
    "home": {
      "variable": "PI_CODING_AGENT_DIR",
      "isParent": false,
      "sandboxFolder": null
    },
    "resumeCommand": "pi --session {id}",
    "archive": null
  },
  {
    "id": "opencode",
    "name": "OpenCode",
    "folder": ".local/share/opencode",
    "logs": "opencode.db",
    "home": {
      "variable": "XDG_DATA_HOME",
      "isParent": true,
      "sandboxFolder": null
    },
    "resumeCommand": "opencode --session {id}",
    "archive": null
  },
  {
    "id": "massgen",
    "name": "MassGen",
    "folder": ".massgen",
    "logs": "massgen_logs",
    "home": null,
    "resumeCommand": null,
    "archive": null
  }
]
