/** The shapes of the public API that are not part of the Rust model. */

import type { Overview, Report, Row, RowBody, SearchHit, Session, Settings } from './model.js'

/** One thing to read. A string is a path, in Node only. A Blob is a log, a zip of logs or a saved report. */
export type Source = string | Blob | DataTransfer | FileList | FileSystemHandle | FileSystemEntry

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
}

export interface Progress {
  /** The totals are still growing. */
  isListing: boolean
  filesRead: number
  filesTotal: number
  bytesRead: number
  bytesTotal: number
}

/** An open set of logs. */
export interface Library {
  /** The sessions read so far, newest first. A session is a new object after it changes, and the same one until then. */
  readonly sessions: readonly Session[]
  /** Resolves when every file has been read. */
  readonly ready: Promise<void>
  /** False if no file can be opened again after it changes, as with a folder input or a zip. */
  readonly canWatch: boolean

  /** The sessions read so far, with their totals and diagnostics. */
  report(): Report
  /** Calls `listener` whenever sessions arrive or change. Returns a function that stops it. */
  subscribe(listener: () => void): () => void
  /** Follows the files as they grow, and calls `listener` like `subscribe`. Returns a function that stops both. */
  watch(listener?: () => void): () => void
  /** Replaces the settings and works everything out again. Throws if a value makes no sense. */
  configure(settings: Settings): void

  /** Days, skills, agent types and tools over some sessions, or over all. */
  overview(options?: OverviewOptions): Overview
  /** Reads an agent's transcript. It has no rows if the agent has no file. */
  transcript(sessionId: string, agentId: string, options?: { signal?: AbortSignal }): Promise<Transcript>
  /** Finds text, in any case, in the transcripts of a session. Gives each row once, agent by agent. */
  search(sessionId: string, text: string, options?: { signal?: AbortSignal }): AsyncIterable<SearchHit>
  /** The text of a file to save. */
  export(format: ExportFormat, options?: ExportOptions): string

  /** Stops all work and frees the workers. `sessions` that were already taken stay valid. */
  close(): void
}

export interface OverviewOptions {
  sessionIds?: readonly string[]
  /** An IANA name such as `Europe/Paris`. By default the system's. */
  timeZone?: string
}

export interface Transcript {
  readonly rows: readonly Row[]
  /** The index of the row with this `rowId` or `toolUseId`, or -1. */
  indexOf(id: string): number
  /** Reads a row's body from its file. Rejects with the code `file-changed` if it is no longer there. */
  read(index: number): Promise<RowBody>
}

export type ExportFormat = 'json' | 'html' | 'agents-csv' | 'skills-csv' | 'trace'

export interface ExportOptions {
  sessionIds?: readonly string[]
  /**
   * False keeps only structure and numbers: no prompts, descriptions, titles, names, args, paths, branches or error
   * text. By default false for `html` and true for the rest. No export holds transcripts.
   */
  includeText?: boolean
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
