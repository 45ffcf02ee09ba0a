/** Search, of one session or of many. The workers read each file once, however many agents it holds. */

import { SidetraceError } from '../api.js'
import { type LogFile, snapshotIn } from '../input/walk.js'
import type { RowKind, SearchHit } from '../model.js'
import { parseJson } from '../wasm/bindings.js'
import type { TranscriptFile } from '../wasm/boundary.js'
import { runOnFile } from '../workers/run.js'
import type { Context, Loader } from './loader.js'
import { readAgain } from './transcript.js'

/** How far the workers run ahead of the session whose hits are due. More would only waste work on a cancel. */
const BYTES_AHEAD = 96 << 20
const FILES_AHEAD = 512

/** What people and agents said to each other. It is listed before thoughts, tool output and events. */
const CONVERSATION: readonly RowKind[] = ['prompt', 'text', 'answer', 'vote']

interface SessionSearch {
  hits: Promise<SearchHit[][]>
  files: number
  bytes: number
}

export class Searcher {
  readonly #context: Context
  readonly #loader: Loader

  constructor(context: Context, loader: Loader) {
    this.#context = context
    this.#loader = loader
  }

  /** Agent by agent, and in each transcript's order. */
  async *inSession(sessionId: string, text: string, signal?: AbortSignal): AsyncIterable<SearchHit> {
    const files = this.#filesOf(sessionId)
    if (!files) throw new SidetraceError('not-found', `There is no session ${sessionId}.`)
    const run = new Run(this.#context.signal, signal)
    try {
      const byAgent = new Map<string, Promise<Map<string, SearchHit[]>>[]>()
      for (const { file, log } of text === '' ? [] : files) {
        const work = { kind: 'search', file, text, hasPrefilter: false } as const
        const hits = unawaited(readAgain<SearchHit[]>(this.#context, log, work, run.signal).then(groupByAgent))
        for (const id of new Set(file.agentIds)) byAgent.set(id, [...(byAgent.get(id) ?? []), hits])
      }
      for (const [id, searches] of byAgent) {
        const found = await run.wait(Promise.all(searches))
        yield* run.each(distinct(found.flatMap((hits) => hits.get(id) ?? [])))
      }
    } finally {
      run.end()
    }
  }

  /** Session by session in the order given. A file that cannot be read costs only itself, and is the error at the end. */
  async *inSessions(sessionIds: readonly string[], text: string, signal?: AbortSignal): AsyncIterable<SearchHit> {
    const run = new Run(this.#context.signal, signal)
    const waiting = text === '' ? [] : [...new Set(sessionIds)].reverse()
    const started: SessionSearch[] = []
    const unread: string[] = []
    const ahead = (name: 'files' | 'bytes') => started.reduce((sum, search) => sum + search[name], 0)
    try {
      run.signal.throwIfAborted()
      while (waiting.length > 0 || started.length > 0) {
        while (waiting.length > 0 && ahead('files') < FILES_AHEAD && ahead('bytes') < BYTES_AHEAD) {
          const search = this.#start(waiting.pop() as string, text, unread, run.signal)
          if (search.files > 0) started.push(search)
        }
        const found = await run.wait(Promise.resolve(started.shift()?.hits ?? []))
        yield* run.each(distinct(found.flat()).sort(conversationFirst))
      }
    } finally {
      run.end()
    }
    if (unread.length > 0) {
      const others = unread.length > 1 ? ` and ${unread.length - 1} more` : ''
      throw new SidetraceError('file-changed', `Not everything was searched. Could not read ${unread[0]}${others}.`)
    }
  }

  #start(sessionId: string, text: string, unread: string[], signal: AbortSignal): SessionSearch {
    const files = this.#filesOf(sessionId) ?? []
    // Each is read as it was last opened: in a browser, opening all the files again takes as long as reading them.
    const searches = files.map(async ({ file, log }) => {
      const work = { kind: 'search', file, text, hasPrefilter: true } as const
      const { bytes, error } = await runOnFile(this.#context.pool, { ...log }, work, signal)
      if (error !== undefined) unread.push(`${log.path} (${error})`)
      return bytes ? parseJson<SearchHit[]>(bytes) : []
    })
    const bytes = files.reduce((sum, { log }) => sum + (snapshotIn(log)?.size ?? 0), 0)
    return { hits: unawaited(Promise.all(searches)), files: files.length, bytes }
  }

  /** A kept session may have outlived its files. */
  #filesOf(sessionId: string): { file: TranscriptFile; log: LogFile }[] | undefined {
    return this.#context.engine.order<TranscriptFile[] | null>({ transcriptFiles: { sessionId } })?.flatMap((file) => {
      const log = file.isOpen && this.#loader.file(file.path)
      return log ? [{ file, log }] : []
    })
  }
}

/** One search. It ends when it is cancelled, the library closes or its caller stops asking, and its jobs with it. */
class Run {
  readonly #controller = new AbortController()
  readonly signal = this.#controller.signal

  constructor(...causes: (AbortSignal | undefined)[]) {
    for (const cause of causes) {
      if (cause?.aborted) this.#controller.abort(cause.reason)
      cause?.addEventListener('abort', () => this.#controller.abort(cause.reason), { signal: this.signal })
    }
  }

  /** Does not wait for a worker that is in the middle of a file. */
  wait<T>(work: Promise<T>): Promise<T> {
    const { signal } = this
    return new Promise((resolve, reject) => {
      const stop = () => reject(signal.reason)
      if (signal.aborted) stop()
      signal.addEventListener('abort', stop)
      work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop))
    })
  }

  *each(hits: SearchHit[]): Iterable<SearchHit> {
    for (const hit of hits) {
      this.signal.throwIfAborted()
      yield hit
    }
  }

  end(): void {
    this.#controller.abort()
  }
}

/** For a promise that is awaited later, or never if the search ends first. */
function unawaited<T>(promise: Promise<T>): Promise<T> {
  promise.catch(() => {})
  return promise
}

function groupByAgent(hits: SearchHit[]): Map<string, SearchHit[]> {
  const groups = new Map<string, SearchHit[]>()
  for (const hit of hits) if (!groups.get(hit.agentId)?.push(hit)) groups.set(hit.agentId, [hit])
  return groups
}

/** Two files of one agent may overlap. */
function distinct(hits: SearchHit[]): SearchHit[] {
  return [...new Map(hits.map((hit) => [`${hit.rowId} ${hit.agentId}`, hit])).values()]
}

function conversationFirst(a: SearchHit, b: SearchHit): number {
  const [timeA, timeB] = [a.timestamp ?? '', b.timestamp ?? '']
  const byKind = Number(CONVERSATION.includes(b.kind)) - Number(CONVERSATION.includes(a.kind))
  return byKind || Number(timeA > timeB) - Number(timeA < timeB)
}
