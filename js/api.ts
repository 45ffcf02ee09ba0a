/** The shapes of the public API that are not part of the Rust model. */

import type {
  Cost,
  LimitWindow,
  Overview,
  Price,
  Profile,
  Report,
  Row,
  RowBody,
  SearchHit,
  Session,
  SessionSummary,
  Settings,
  SpendKey,
  Usage,
  WhatIf,
} from './model.js'

/**
 * One thing to read. A string is a path, in Node only. A Blob is a log, a zip of logs or a saved report. A URL, in a
 * browser only, is where `sidetrace serve PATH` lists its logs.
 */
export type Source = string | Blob | DataTransfer | FileList | FileSystemHandle | FileSystemEntry | URL

/**
 * A source, or several. A `File` with a `webkitRelativePath` keeps its place in that folder.
 * Pass a `DataTransfer` before the drop handler's first `await`: the browser empties it afterwards.
 */
export type Input = Source | readonly Source[]

export interface Options {
  onProgress?: (progress: Progress) => void
  /** Stops the work and frees its memory. What is pending rejects with the signal's reason. */
  signal?: AbortSignal
  settings?: Settings
  /**
   * Where the library is kept: a folder in Node, and the name of a database in a browser. What was kept there is listed
   * at once and stays after its logs are deleted. Only new and changed files are read, and the input may be `[]`.
   */
  keep?: string
}

export interface Progress {
  /** The totals are still growing. */
  isListing: boolean
  filesRead: number
  filesTotal: number
  bytesRead: number
  bytesTotal: number
}

/** The figures of a library. */
export interface LibraryView {
  /** The sessions read so far, newest first. A summary is a new object after its session changes. */
  readonly summaries: readonly SessionSummary[]
  /** One whole session, the same object until it changes. Before `ready`, a kept one may have only its summary yet. */
  session(id: string): Session | undefined
  /** The totals and diagnostics of some sessions, or of everything that was read. */
  totals(options?: { sessionIds?: readonly string[] }): Omit<Report, 'sessions'>
  /** Days, skills, agent types and tools over some sessions, or over all. */
  overview(options?: OverviewOptions): Overview
  /** What the cost went on and what to change, over one agent, some sessions or all. */
  profile(options?: ProfileOptions): Profile
  /**
   * What the same work would have cost with all these changes, such as `cache=5m` or `file:notes.md=25%`. Throws
   * `bad-input` for one that is malformed or names nothing in the chosen logs, with what is near.
   */
  whatIf(changes: readonly string[], options?: WhatIfOptions): WhatIf
  /**
   * Does the slow part of `profile` and `whatIf` for these sessions in short slices, so that a page stays responsive.
   * They give the same without it.
   */
  prepare(options?: { sessionIds?: readonly string[]; signal?: AbortSignal }): Promise<void>
  /** What the requests cost, grouped. A request belongs to its own day, model and branch. */
  spend(options?: SpendOptions): Spend
  /** The windows of usage limits that the logs state, oldest first. With `sessionIds`, those that hold any of them. */
  limits(options?: { sessionIds?: readonly string[] }): LimitWindow[]
  /** The same figures, of only some requests. Its `session` still gives a session whole. */
  within(scope: Scope): LibraryView
}

/** An open set of logs. */
export interface Library extends LibraryView {
  /** The sessions read so far, newest first. A session is a new object after it changes, and the same one until then. */
  readonly sessions: readonly Session[]
  /** Resolves when every file has been read, and kept if that was asked for. */
  readonly ready: Promise<void>
  /** False if no file can be opened again after it changes, as with a folder input or a zip. */
  readonly canWatch: boolean
  /** The same figures with what an export without text would hold, but under the real ids of sessions and agents. */
  readonly withoutText: LibraryView & {
    /** What stands for the name of a skill, a tool, a model or an agent type. */
    name(name: string): string
    /** What a shared page has in place of each of these ids. */
    ids(ids: readonly string[]): string[]
  }
  /** How keeping goes, or null if the library is not kept. Listeners are called when it changes. */
  readonly kept: Keeping | null
  /** Why following fails for now, as when its server has stopped. Listeners are called when it changes. */
  readonly watchError: SidetraceError | null

  /** The sessions read so far, with their totals and diagnostics. */
  report(): Report
  /** Calls `listener` whenever sessions arrive or change. Returns a function that stops it. */
  subscribe(listener: () => void): () => void
  /** Follows the files as they grow, and calls `listener` like `subscribe`. Returns a function that stops both. */
  watch(listener?: () => void): () => void
  /** Reads no more changes, though running agents stay so. Returns a function that lets following go on. */
  pauseWatching(): () => void
  /** Replaces the settings and works everything out again. Throws if a value makes no sense. */
  configure(settings: Settings): void
  /** Today's price of a model's ordinary requests, whatever the settings are. Null if none is built in. */
  builtInPrice(model: string): Price | null
  /**
   * Reads more logs. A folder that is open or kept already is brought up to date. If it rejects, as with `no-logs`,
   * nothing has changed.
   */
  add(input: Input, options?: Pick<Options, 'onProgress' | 'signal'>): Promise<void>
  /** Starts keeping the library, as the option `keep` does. Resolves when it is stored. */
  keep(place: string): Promise<void>

  /** Reads an agent's transcript. It has no rows if the agent has no file. */
  transcript(sessionId: string, agentId: string, options?: { signal?: AbortSignal }): Promise<Transcript>
  /** Finds text, in any case, in the transcripts of a session. Gives each row once, agent by agent. */
  search(sessionId: string, text: string, options?: { signal?: AbortSignal }): AsyncIterable<SearchHit>
  /** Finds text in the transcripts of some sessions, or of all. A session's hits come together, newest session first. */
  searchAll(text: string, options?: { sessionIds?: readonly string[]; signal?: AbortSignal }): AsyncIterable<SearchHit>
  /** The text of a file to save. Throws `too-large` if a string cannot hold it. */
  export(format: ExportFormat, options?: ExportOptions): string
  /** The same as UTF-8, in pieces that `write` may hold on to. It must not call the library. */
  exportTo(write: (piece: Uint8Array<ArrayBuffer>) => void, format: ExportFormat, options?: ExportOptions): void

  /** Stops all work and frees the workers. `sessions` that were already taken stay valid. */
  close(): void
}

export interface OverviewOptions {
  sessionIds?: readonly string[]
  /** An IANA name such as `Europe/Paris`. By default the system's. */
  timeZone?: string
}

export interface ProfileOptions {
  sessionIds?: readonly string[]
  /** Only this agent of those sessions. */
  agentId?: string
}

export interface WhatIfOptions extends ProfileOptions {
  /** False leaves `each` empty, which spares one replay for each change. */
  each?: boolean
}

/** A day such as `2026-03-01`, a time such as `2026-03-01T14:30Z`, an age such as `7d`, or milliseconds since 1970. */
export type Moment = string | number | Date

/** Which requests count. A request must meet all that is given. */
export interface Scope {
  /** From the start of this day, or from this time on. */
  since?: Moment
  /** To the end of this day, or up to this time and without it. */
  until?: Moment
  /** Whose days are meant: an IANA name such as `Europe/Paris`. By default the system's. */
  timeZone?: string
  /** Values as the rows of `spend` have them, with null for none. */
  where?: { [Key in Exclude<SpendKey, 'day' | 'week' | 'month'>]?: string | null }
  /** The id of one of `limits()`. */
  limit?: string
}

export interface SpendOptions extends Scope {
  /** By default the day. */
  by?: SpendKey | readonly SpendKey[]
  sessionIds?: readonly string[]
}

/** It has each key that was asked for, with null for none. */
export type SpendRow = { [Key in SpendKey]?: string | null } & {
  requests: number
  sessions: number
  usage: Usage
  cost: Cost
}

export interface Spend {
  /** Dates run forwards, and other values come costliest first. They add up to `usage` and `cost`. */
  rows: SpendRow[]
  usage: Usage
  cost: Cost
}

/** A kept library, as it is stored. */
export interface KeptLibrary {
  sessions: number
  /** Its history and its cache together. */
  bytes: number
  /** When it was last written, as an ISO date and time. */
  updatedAt: string
  /** False if the browser may delete it when the disk runs low. */
  isPersistent: boolean
  /** Only if it has a passphrase. A locked one cannot be opened until `unlockKept` is given that. */
  encryption?: 'locked' | 'unlocked'
}

export interface Keeping {
  /** Null until something has been stored. */
  stored: KeptLibrary | null
  isSaving: boolean
  /** Why the latest changes are not stored, with the code `cannot-keep`. What was kept before is safe. */
  error: SidetraceError | null
}

export interface Transcript {
  readonly rows: readonly Row[]
  /** The index of the row with this `rowId` or `toolUseId`, or -1. */
  indexOf(id: string): number
  /** Reads a row's body from its file. Rejects with the code `file-changed` if it is no longer there. */
  read(index: number): Promise<RowBody>
}

export type ExportFormat = 'json' | 'html' | 'agents-csv' | 'skills-csv' | 'trace' | 'otlp' | `${TableName}-table`

/** The flat tables for a database, each a CSV file. */
export type TableName = 'sessions' | 'agents' | 'requests' | 'calls' | 'skills'

export interface ExportOptions {
  sessionIds?: readonly string[]
  /**
   * False keeps only structure and numbers: no prompts, descriptions, titles, names, args, paths, branches or error
   * text. By default false for `html`, `otlp` and tables, and true for the rest. No export holds transcripts.
   */
  includeText?: boolean
  /** Whose sessions these are. A report, a page or a table gives the label to each that has none, also without text. */
  owner?: string
  /** For `html`: the viewer's `index.html`, to put the report in. In Node the package's own is the default. */
  page?: string
}

export type ErrorCode =
  | 'bad-input'
  | 'bad-settings'
  | 'bad-archive'
  | 'not-found'
  | 'too-large'
  | 'file-changed'
  | 'cannot-watch'
  | 'cannot-keep'
  | 'no-logs'
  | 'closed'
  | 'unsupported'

/** A failure with a known cause. Its message is fit to show to a user. */
export class SidetraceError extends Error {
  override readonly name = 'SidetraceError'
  readonly code: ErrorCode

  constructor(code: ErrorCode, message: string) {
    super(message)
    this.code = code
  }
}
