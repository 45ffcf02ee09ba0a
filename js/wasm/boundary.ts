// Generated from src/ by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.

export type AgentCounts = { total: number, running: number, done: number,
  /** Among those that are done. */
  failed: number,
};

export type AgentLine = { id: string, type: string | null, model: string | null, status: Status, isLive: boolean, contextTokens: number | null, windowTokens: number | null, windowSource: WindowSource | null, isWindowAssumed: boolean, percent: number | null, tier: Tier | null,
};

export type AgentTotals = { contextTokens: number,
};

/** A file to open or a folder to walk into. */
export type Choice = {
  /** Of the entry. */
  index: number,
  /** For a file, the format that reads it. For a folder, its owner if it has one. */
  format: number | null, group: string | null,
};

/** A name in a folder. */
export type Entry = { name: string, isFolder: boolean,
};

/** How full one agent's context is. */
export type Gauge = { contextTokens: number | null, windowTokens: number | null, windowSource: WindowSource | null, isWindowAssumed: boolean, percent: number | null, tier: Tier | null,
};

/** A file that holds an agent's transcript, or a part of it. */
export type Source = { path: string,
  /** Tells the format's row maker which of the file's records are this agent's. */
  selector: string,
};

/** A line to append, and the file to append it to. */
export type StateLine = { file: string, line: string,
};

/** How an agent ended. */
export type Status = "completed" | "failed" | "interrupted" | "unfinished";

export type StatusLine = { main: Gauge,
  /** The fullest first. */
  agents: Array<AgentLine>, counts: AgentCounts, totals: AgentTotals,
};

/** How worrying a fill is. */
export type Tier = "nominal" | "low" | "warning" | "critical" | "emergency";

/** Where a window size comes from. */
export type WindowSource = "setting" | "hook" | "log" | "compaction" | "larger-request" | "main-agent" | "model-table";
