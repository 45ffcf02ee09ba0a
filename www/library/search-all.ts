/** The search of every transcript. It outlives its screen, so that Back from a hit finds the list as it was. */

import type { Library, SearchHit, SessionSummary } from 'sidetrace'
import { cached } from '../lib/collections.js'
import { messageOf } from '../lib/format.js'
import { Store } from '../state/store.js'

/** The rest of a session's hits are counted, and listed by its own search. */
const HITS_PER_SESSION = 4
const REDRAW_MS = 100

export interface Results {
  bySession: ReadonlyMap<string, { hits: SearchHit[]; total: number }>
  state: 'running' | 'stopped' | 'done'
  error?: string
}

const latestIn = cached((_: Library): { key?: string; search?: Search } => ({}))

/** The search for `text` under `filter`. Asking for another stops this one. */
export function searchOf(library: Library, text: string, filter: string): Search {
  const latest = latestIn(library)
  const key = `${filter} ${text}`
  if (!latest.search || latest.key !== key) {
    latest.search?.stop()
    Object.assign(latest, { key, search: new Search(library, text) })
  }
  return latest.search as Search
}

/** Stops the search, so that the same words can be sought anew. */
export function forgetSearch(library: Library): void {
  const latest = latestIn(library)
  latest.search?.stop()
  latest.search = undefined
}

class Search {
  readonly results: Store<Results>
  readonly #library: Library
  readonly #text: string
  readonly #bySession = new Map<string, { hits: SearchHit[]; total: number }>()
  /** A session that grows gets a new summary, and so is searched again. */
  readonly #searched = new WeakSet<SessionSummary>()
  #wanted: readonly SessionSummary[] = []
  #running: AbortController | undefined

  constructor(library: Library, text: string) {
    this.#library = library
    this.#text = text
    this.results = new Store<Results>({ bySession: this.#bySession, state: 'running' })
  }

  /** Searches those of `sessions` that are new or changed, unless the search was stopped. */
  cover(sessions: readonly SessionSummary[]): void {
    this.#wanted = sessions
    if (this.results.get().state !== 'stopped') this.resume()
  }

  resume(): void {
    if (this.#running) return
    this.#running = new AbortController()
    void this.#run(this.#running.signal)
  }

  stop(): void {
    this.#running?.abort()
  }

  async #run(signal: AbortSignal): Promise<void> {
    // Catching up with a live session is done quietly.
    const state = this.results.get().state === 'done' ? 'done' : 'running'
    const publish = (results: Omit<Results, 'bySession'>) =>
      this.results.set({ ...results, bySession: this.#bySession })
    const timer = setInterval(() => state === 'running' && publish({ state }), REDRAW_MS)
    const waiting = () => this.#wanted.filter((session) => session.hasTranscripts && !this.#searched.has(session))
    try {
      for (let sessions = waiting(); sessions.length > 0; sessions = waiting()) {
        await this.#search(sessions, signal)
        publish({ state })
      }
      publish({ state: 'done' })
    } catch (error) {
      publish({ state: 'stopped', error: signal.aborted ? undefined : messageOf(error) })
    } finally {
      clearInterval(timer)
      this.#running = undefined
    }
  }

  async #search(sessions: SessionSummary[], signal: AbortSignal): Promise<void> {
    const sessionIds = sessions.map(({ id }) => id)
    const renewed = new Set<string>()
    for await (const hit of this.#library.searchAll(this.#text, { sessionIds, signal })) {
      const found = (renewed.has(hit.sessionId) && this.#bySession.get(hit.sessionId)) || { hits: [], total: 0 }
      if (found.total++ < HITS_PER_SESSION) found.hits.push(hit)
      renewed.add(hit.sessionId)
      this.#bySession.set(hit.sessionId, found)
    }
    for (const session of sessions) {
      this.#searched.add(session)
      if (!renewed.has(session.id)) this.#bySession.delete(session.id)
    }
  }
}
