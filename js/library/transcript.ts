/** Transcripts and search, both made by reading an agent's files again. */

import { SidetraceError, type Transcript } from '../api.js'
import { readRange } from '../workers/jobs.js'
import type { Context, Loader } from './loader.js'
import type { Row, RowBody, SearchHit } from '../model.js'
import { type LogFile, openFile } from '../input/walk.js'
import { messageOf, parseJson } from '../wasm/bindings.js'

interface Piece {
  place: { offset: number; length: number }
}

interface Listing {
  rows: Row[]
  pieces: Piece[][]
  hits: SearchHit[]
}

function fileChanged({ path, node }: LogFile, reason: string): SidetraceError {
  const advice = node.isLive
    ? 'Open the transcript again.'
    : 'It cannot be opened again from here: drop or pick the folder anew.'
  return new SidetraceError('file-changed', `${path} has changed on disk or is gone (${reason}). ${advice}`)
}

export class Transcripts {
  readonly #context: Context
  readonly #loader: Loader

  constructor(context: Context, loader: Loader) {
    this.#context = context
    this.#loader = loader
  }

  /** One listing for each file of the agent's transcript. */
  async list(sessionId: string, agentId: string, query: string | undefined, signal: AbortSignal) {
    const sources: [number, { path: string; selector: string }][] | null = this.#context.engine.sources(
      sessionId,
      agentId,
    )
    if (!sources) throw new SidetraceError('not-found', `There is no agent ${agentId} in the session ${sessionId}.`)
    const listings = sources.map(async ([format, { path, selector }]) => {
      const known = this.#loader.files.get(path)
      if (!known) return []
      // A copy, so that opening it does not hide a change from the watcher.
      const file = { ...known, format }
      await openFile(file)
      const { bytes, error } = await this.#loader.run(file, { kind: 'rows', selector, query }, signal)
      if (!bytes || error !== undefined) throw fileChanged(file, error ?? 'it could not be read')
      return [{ file, ...parseJson<Listing>(bytes) }]
    })
    return (await Promise.all(listings)).flat()
  }

  async open(sessionId: string, agentId: string, signal: AbortSignal): Promise<Transcript> {
    const rows: Row[] = []
    const places: [LogFile, Piece[]][] = []
    const indexes = new Map<string, number>()
    for (const listing of await this.list(sessionId, agentId, undefined, signal)) {
      for (const [at, row] of listing.rows.entries()) {
        // Two files of one agent may overlap.
        if (indexes.has(row.id)) continue
        indexes.set(row.id, rows.length)
        if (row.toolUseId && !indexes.has(row.toolUseId)) indexes.set(row.toolUseId, rows.length)
        rows.push(row)
        places.push([listing.file, listing.pieces[at] ?? []])
      }
    }
    const read = async (index: number) => {
      const place = places[index]
      if (!place) throw new SidetraceError('not-found', `The transcript has no row ${index}.`)
      return this.#body(...place)
    }
    return { rows, indexOf: (id) => indexes.get(id) ?? -1, read }
  }

  async #body(file: LogFile, pieces: Piece[]): Promise<RowBody> {
    const { wasm, platform } = this.#context
    let reason = 'the record is no longer there'
    for (let attempt = 0; attempt < 3; attempt++) {
      try {
        const { content } = await file.node.open()
        const read = ({ place }: Piece) => readRange(content, place.offset, place.length, platform.files)
        const body: RowBody | null = wasm.rowBody(file.format, pieces, await Promise.all(pieces.map(read)))
        if (body) return body
        break
      } catch (error) {
        reason = messageOf(error)
      }
    }
    throw fileChanged(file, reason)
  }
}
