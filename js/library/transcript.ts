/** Transcripts, made by reading an agent's files again. */

import { SidetraceError, type Transcript } from '../api.js'
import { type LogFile, openFile } from '../input/walk.js'
import type { Row, RowBody } from '../model.js'
import { parseJson } from '../wasm/bindings.js'
import type { Listing, RowPlace, TranscriptFile } from '../wasm/boundary.js'
import type { Work } from '../workers/jobs.js'
import { runOnFile } from '../workers/run.js'
import type { Context, Loader } from './loader.js'

interface Entry {
  row: Row
  place: RowPlace
  file: TranscriptFile
  log: LogFile
  /** The latest time in its file so far. Files are merged by it, so that each keeps its own order. */
  time: string
}

export function fileChanged({ path, node }: LogFile, reason: string): SidetraceError {
  const advice = node.canReopen
    ? 'Open the transcript again.'
    : 'It cannot be opened again from here: drop or pick the folder anew.'
  return new SidetraceError('file-changed', `${path} has changed on disk or is gone (${reason}). ${advice}`)
}

/** Gives the result of some work on a log as it is now. */
export async function readAgain<T>({ pool }: Context, log: LogFile, work: Work, signal: AbortSignal): Promise<T> {
  // A copy, so that opening it does not hide a change from the watcher.
  const file = { ...log }
  await openFile(file)
  const { bytes, error } = await runOnFile(pool, file, work, signal)
  if (!bytes || error !== undefined) throw fileChanged(file, error ?? 'it could not be read')
  return parseJson<T>(bytes)
}

export class Transcripts {
  readonly #context: Context
  readonly #loader: Loader

  constructor(context: Context, loader: Loader) {
    this.#context = context
    this.#loader = loader
  }

  async open(sessionId: string, agentId: string, signal: AbortSignal): Promise<Transcript> {
    const files = this.#context.engine.order<TranscriptFile[] | null>({ transcriptFiles: { sessionId, agentId } })
    if (!files) throw new SidetraceError('not-found', `There is no agent ${agentId} in the session ${sessionId}.`)
    if (files.length > 0 && !files.some(({ isOpen }) => isOpen)) {
      const why = 'it has been deleted, or its folder has not been added since the library was opened'
      throw new SidetraceError('not-found', `Its log is not open: ${why}.`)
    }
    const listed = (await Promise.all(files.map((file) => this.#list(file, signal)))).flat()
    if (files.length > 1) listed.sort((a, b) => Number(a.time > b.time) - Number(a.time < b.time))

    const entries: Entry[] = []
    const indexes = new Map<string, number>()
    for (const entry of listed) {
      const { id, toolUseId } = entry.row
      // Two files of one agent may overlap.
      if (indexes.has(id)) continue
      indexes.set(id, entries.length)
      if (toolUseId && !indexes.has(toolUseId)) indexes.set(toolUseId, entries.length)
      entries.push(entry)
    }
    const read = async (index: number) => {
      const entry = entries[index]
      if (!entry) throw new SidetraceError('not-found', `The transcript has no row ${index}.`)
      return this.#body(entry)
    }
    return { rows: entries.map(({ row }) => row), indexOf: (id) => indexes.get(id) ?? -1, read }
  }

  async #list(file: TranscriptFile, signal: AbortSignal): Promise<Entry[]> {
    const log = file.isOpen && this.#loader.file(file.path)
    if (!log) return []
    const { rows, places } = await readAgain<Listing>(this.#context, log, { kind: 'rows', file }, signal)
    let time = rows.find((row) => row.timestamp)?.timestamp ?? ''
    return rows.map((row, at) => {
      if (row.timestamp && row.timestamp > time) time = row.timestamp
      return { row, place: places[at] as RowPlace, file, log, time }
    })
  }

  async #body({ file, place, log }: Entry): Promise<RowBody> {
    const context = this.#context
    const body = await readAgain<RowBody | null>(context, log, { kind: 'body', file, place }, context.signal)
    if (!body) throw fileChanged(log, 'the record is no longer there')
    return body
  }
}
