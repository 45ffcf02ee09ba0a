/** Keeps the engine linked in short turns, and the sessions on this side in step with it. */

import type { Context } from './loader.js'
import type { Report, Session } from '../model.js'
import { decode, parseJson } from '../wasm/bindings.js'

/** Short enough for a page to stay responsive. */
const LINK_MS = 6
/** Listeners hear of a steady stream of changes no more often than this. */
const GATHER_MS = 60

export class Sessions {
  readonly listeners = new Set<() => void>()
  readonly #context: Context
  /** A session stays as JSON until someone asks for the object. */
  readonly #byId = new Map<string, Session | Uint8Array>()
  readonly #wantsObjects: boolean
  #list: readonly Session[] | undefined
  #timer: ReturnType<typeof setTimeout> | undefined
  #linking: Promise<void> | undefined
  #hasNews = false
  #isLoading = false
  /** While loading, the earliest time for the next turn of linking. */
  #linkAt = 0

  constructor(context: Context, wantsObjects: boolean) {
    this.#context = context
    this.#wantsObjects = wantsObjects
    context.signal.addEventListener('abort', () => clearTimeout(this.#timer), { once: true })
  }

  /** Newest first. */
  get ids(): string[] {
    return this.#context.engine.sessionIds()
  }

  get list(): readonly Session[] {
    this.#list ??= this.ids.flatMap((id) => this.get(id) ?? [])
    return this.#list
  }

  get(id: string): Session | undefined {
    const held = this.#byId.get(id)
    if (!(held instanceof Uint8Array)) return held
    const session = parseJson<Session>(held)
    this.#byId.set(id, session)
    return session
  }

  report(): Report {
    const summary: Report = JSON.parse(this.#context.engine.reportFrame().map(decode).join(''))
    return { ...summary, sessions: [...this.list] }
  }

  /** The report's JSON in pieces, since the whole may be longer than a string can be. */
  *json(): Iterable<Uint8Array | string> {
    const { engine } = this.#context
    const [head = '', tail = ''] = engine.reportFrame()
    yield head
    for (const [at, id] of this.ids.entries()) {
      const held = this.#byId.get(id)
      if (at > 0) yield ','
      yield held instanceof Uint8Array ? held : JSON.stringify(held)
    }
    yield tail
  }

  setLoading(isLoading: boolean): void {
    this.#isLoading = isLoading
    this.#context.engine.setLoading(isLoading)
  }

  /** The engine has been given something new. */
  changed(): void {
    this.#hasNews = true
    this.#timer ??= setTimeout(() => this.settle(), this.#byId.size === 0 ? 0 : GATHER_MS)
    const began = performance.now()
    if (!this.#isLoading || began < this.#linkAt) return
    // The engine keeps only a few MB of facts decoded, so linking must keep up with a load. The rest after each turn
    // lets files gather for a session that takes long and is linked again and again.
    this.#link(LINK_MS)
    const ended = performance.now()
    this.#linkAt = ended + (ended - began) / 4
  }

  /** Links all there is, then tells the listeners. */
  settle(): Promise<void> {
    clearTimeout(this.#timer)
    this.#timer = undefined
    this.#linking ??= (async () => {
      const { platform, signal } = this.#context
      do await platform.pause()
      while (!signal.aborted && !this.#link(LINK_MS))
      this.#linking = undefined
      if (!signal.aborted) this.#notify()
    })()
    return this.#linking
  }

  settleNow(): void {
    this.#link(Number.POSITIVE_INFINITY)
    this.#notify()
  }

  #link(milliseconds: number): boolean {
    const { engine } = this.#context
    for (const id of engine.link(milliseconds)) {
      const json = engine.sessionJson(id)
      if (json) this.#byId.set(id, this.#wantsObjects ? parseJson<Session>(json) : json)
      else this.#byId.delete(id)
      this.#list = undefined
      this.#hasNews = true
    }
    return engine.isLinked
  }

  #notify(): void {
    if (!this.#hasNews) return
    this.#hasNews = false
    for (const listener of [...this.listeners]) {
      try {
        listener()
      } catch (error) {
        // As with an event listener: it is reported, and the others still run.
        queueMicrotask(() => {
          throw error
        })
      }
    }
  }
}
