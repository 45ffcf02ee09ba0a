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

/** The rows in one file. */
export type Listing = {
  /** In order. Two files of one agent may overlap, and then give rows with equal ids. */
  rows: Array<Row>,
  /** For each row. */
  places: Array<RowPlace>,
};

/** The line or lines of a record. Offsets count the bytes of the file's text, as UTF-8. */
export type Place = {
  /** From 1. */
  line: number, offset: number, length: number,
};

/** The start of the first line that is not yet read for good. */
export type Position = { offset: number,
  /** How many lines lie before it. */
  lines: number,
  /** From the first line and from the latest one. If either has changed, the file was rewritten. */
  samples: [Sample, Sample],
};

/** Where to go on reading a file that has grown. */
export type Resume = { position: Position,
  /** The one that recognised the file, which need not be the one that wanted it. */
  format: number,
};

/** One entry of a transcript. */
export type Row = {
  /** Unique in the transcript. */
  id: string,
  /** What it is. */
  kind: RowKind,
  /** When. */
  timestamp: Timestamp | null,
  /** A tool's name, or a word for an event. */
  label: string | null,
  /** The start of its text, or a tool's target. */
  preview: string,
  /** For a tool row: the call. */
  toolUseId: string | null,
  /** For a tool row: the time until its result. Null if there is none. */
  durationMs: number | null,
  /** It is, or it met, an error. */
  isError: boolean,
};

/** What a row is. */
export type RowKind = "prompt" | "text" | "thinking" | "tool" | "skill" | "compaction" | "error" | "answer" | "vote" | "event";

/** Where a [`super::BodyReader`] finds a row again. */
export type RowPlace = {
  /** Those of its drafts, by which they are known to be the same. */
  ids: Array<string>,
  /** From its first record to its last. `None` if the file can only be read whole. */
  span: Place | null,
};

/** A few bytes of a file, remembered by their hash. */
export type Sample = { offset: number, length: number,
  /** Half a hash, so that it passes through JavaScript as a number. */
  hash: number,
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

/** An instant between the years 1970 and 9999. */
export type Timestamp = string;

/** A file that holds transcripts, and the agents that are wanted from it. */
export type TranscriptFile = { path: string, format: number, sessionId: string,
  /** Each tells the format which records are meant. */
  selectors: Array<string>,
  /** For each selector. */
  agentIds: Array<string>,
};

/** Where a window size comes from. */
export type WindowSource = "setting" | "hook" | "log" | "compaction" | "larger-request" | "main-agent" | "model-table" | "shared-compaction";
