// Generated from src/ by `UPDATE_SNAPSHOTS=1 cargo test typescript`. Do not edit.

import type { RequestFilter, Row, SpendKey, Status, Tier, WindowSource } from '../model.js'

export type AgentCounts = { total: number, running: number, done: number,
  /** Among those that are done. */
  failed: number,
};

export type AgentLine = { id: string, type: string | null, model: string | null, status: Status, isLive: boolean, contextTokens: number | null, windowTokens: number | null, windowSource: WindowSource | null, isWindowAssumed: boolean, percent: number | null, tier: Tier | null,
};

export type AgentTotals = { contextTokens: number,
};

/** `now` is in milliseconds since 1970. */
export type Call = { "choose": { path: string, entries: Array<Entry>, owner?: number, } } | { "handout": { path: string, format: number, } } | { "documentText": Record<symbol, never> } | { "isUnchanged": { sample: LineSample, } } | { "nameWithoutText": { name: string, } } | { "noLogsMessage": Record<symbol, never> } | { "tailSizes": Record<symbol, never> } | { "currentContext": { isWhole: boolean, } } | { "hookStateLine": { payload: string, stateFolder: string, now: number, } } | { "hookGate": { payload: string, settings: unknown, now: number, } } | { "statusLine": { payload: string, settings: unknown, stateFolder: string, now: number, } };

/** A file to open or a folder to walk into. */
export type Choice = {
  /** Of the entry. */
  index: number,
  /** For a file, the format that reads it. For a folder, its owner if it has one. */
  format: number | null, group: string | null,
};

/** A name in a folder. */
export type Entry = {
  /** Without its folder. */
  name: string,
  /** Otherwise it is a file. */
  isFolder: boolean,
};

export type FileToRead = { path: string, format: number, resume: Resume | null,
};

/** How full one agent's context is. */
export type Gauge = { contextTokens: number | null, windowTokens: number | null, windowSource: WindowSource | null, isWindowAssumed: boolean, percent: number | null, tier: Tier | null,
};

/** Without bytes, the item is to be removed once the rest of its batch is stored. */
export type KeptChange = { area: 'history' | 'index', name: string, isRemoval: boolean,
};

/** A few bytes of a file, remembered by their hash. */
export type LineSample = { offset: number, length: number,
  /** Half a hash, so that it passes through JavaScript as a number. */
  hash: number,
};

/** A group to link. */
export type LinkJob = { id: number, files: Array<FileToRead>,
};

/** A record as a listing shows it. */
export type ListedRecord = { name: string, size: number,
};

/** The rows in one file. */
export type Listing = {
  /** In order. Two files of one agent may overlap, and then give rows with equal ids. */
  rows: Array<Row>,
  /** For each row. */
  places: Array<RowPlace>,
};

/** A file that a walk found. */
export type OpenFile = { path: string, format: number,
  /** The walk's name for the files that seem to belong with it. */
  group: string,
  /** Left out if it would not open. */
  stamp?: Stamp,
};

/** Some come with bytes, and some leave bytes to be taken with [`Engine::take_bytes`]. */
export type Order = { "configure": { settings: unknown, } } | { "stayOpen": Record<symbol, never> } | { "setLoading": { isLoading: boolean, } } | { "open": { files: Array<OpenFile>, } } | { "close": { paths: Array<string>, } } | { "noteFolder": { path: string, reason?: string, } } | { "noteRoots": { roots: Array<string>, } } | { "setLive": { paths: Array<string>, } } | { "takeJobs": { isLast: boolean, } } | { "finishJob": { id: number, } } | { "abandonJob": { id: number, } } | { "hasSessionIn": { paths: Array<string>, } } | { "offer": { file: OpenFile, created: number, } } | { "offeredProjects": Record<symbol, never> } | { "openCandidates": { wanted: Wanted,
  /** The wanted sessions among those read so far, newest first. Left out if one that is named is not there. */
  chosen?: Array<string>, } } | { "transcriptFiles": { sessionId: string, agentId?: string, } } | { "startKeeping": { unique: string, } } | { "restoreIndex": Record<symbol, never> } | { "listHistory": { records?: Array<ListedRecord>, } } | { "needsHistory": Record<symbol, never> } | { "restoreRecord": { name: string, } } | { "finishHistory": Record<symbol, never> } | { "nextBatch": Record<symbol, never> } | { "undoBatch": Record<symbol, never> } | { "stopKeeping": Record<symbol, never> };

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
  samples: [LineSample, LineSample],
};

/** Where `ids` are left out, all sessions are meant. */
export type Question = { "hasSessions": Record<symbol, never> } | { "sessionIds": Record<symbol, never> } | { "summaries": { ids?: Array<string>, } } | { "session": { id: string, } } | { "totals": { ids?: Array<string>, } } | { "overview": { ids?: Array<string>, } } | { "profile": { ids?: Array<string>, agentId?: string, } } | { "whatIf": { ids?: Array<string>, agentId?: string, changes: Array<string>, listsEach: boolean, } } | { "prepare": { ids: Array<string>, } } | { "spend": { ids?: Array<string>, keys: Array<SpendKey>, } } | { "limits": Record<symbol, never> } | { "builtInPrice": { model: string, } } | { "parts": Record<symbol, never> } | { "within": { filter: RequestFilter, question: Question, } } | { "table": { ids?: Array<string>, table: Table, owner?: string, } } | { "export": { ids?: Array<string>, format: string, owner?: string, } } | { "sharedIds": { ids: Array<string>, } };

/** What a turn of bringing the sessions up to date did. */
export type Refreshed = {
  /** The sessions that have changed, come or gone. */
  ids: Array<string>, isDone: boolean,
};

/** Where to go on reading a file that has grown. */
export type Resume = { position: Position,
  /** The one that recognised the file, which need not be the one that wanted it. */
  format: number,
};

/** What linking found out about a file's rows, which no record says by itself. */
export type RowFilter = { skippedLines: Array<{ start: number, end: number, }>,
  /** The ids of their records, sorted. */
  skippedRows: Array<string>,
  /** The ids of calls that failed though their results look well, or the reverse, sorted. */
  misjudgedCalls: Array<string>,
};

/** Where a [`super::BodyReader`] finds a row again. */
export type RowPlace = {
  /** Those of its drafts, by which they are known to be the same. */
  ids: Array<string>,
  /** From its first record to its last. `None` if the file can only be read whole. */
  span: Place | null,
};

/** How a file was when it was opened. */
export type Stamp = { size: number, modified: number, identity?: number,
};

/** A line to append, and the file to append it to. */
export type StateLine = { file: string, line: string,
};

export type StatusLine = { main: Gauge,
  /** The fullest first. */
  agents: Array<AgentLine>, counts: AgentCounts, totals: AgentTotals,
};

export type Table = "sessions" | "agents" | "requests" | "calls" | "skills";

/** A file that holds transcripts, and the agents that are wanted from it. */
export type TranscriptFile = { path: string, format: number,
  /** False if it is gone or has not been opened, or holds another session by now. */
  isOpen: boolean, sessionId: string,
  /** Each tells the format which records are meant. */
  selectors: Array<string>,
  /** For each selector. */
  agentIds: Array<string>,
  /** For each selector. */
  filters: Array<RowFilter>,
};

/** What is known of the wanted sessions beforehand. Times are in milliseconds since 1970. */
export type Wanted = { last?: number, since?: number, until?: number, idStarts?: Array<string>, projects?: Array<string>,
};

export type Work = { "kind": "digest", path: string, format: number, resume: Resume | null, } | { "kind": "archive", path: string, format: number, } | { "kind": "rows", file: TranscriptFile, } | { "kind": "body", file: TranscriptFile, place: RowPlace, } | { "kind": "search", file: TranscriptFile, text: string, hasPrefilter: boolean,
};
