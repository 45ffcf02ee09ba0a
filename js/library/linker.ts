/** Keeps the engine linked, in short turns, and tells the views and the listeners what changed. */

import type { Context } from './loader.js'
import { View } from './view.js'

/** Short enough for a page to stay responsive. */
const LINK_MS = 6
/** Listeners hear of a steady stream of changes no more often than this. */
const GATHER_MS = 60

export class Linker {
  readonly listeners = new Set<() => void>()
  readonly withText: View
  readonly withoutText: View
  /** Called when sessions have been linked anew. */
  onLinked = () => {}
  readonly #context: Context
  #timer: ReturnType<typeof setTimeout> | undefined
  #linking: Promise<void> | undefined
  #hasNews = false
  #hasShownAny = false
  #isLoading = false
  /** While loading, the earliest time for the next turn of linking. */
  #linkAt = 0

  constructor(context: Context) {
    this.#context = context
    // The engine is gone once the library is closed.
    const pause = () => context.platform.pause().then(() => context.signal.throwIfAborted())
    this.withText = new View(context.engine, true, pause)
    this.withoutText = new View(context.engine, false, pause)
    context.signal.addEventListener('abort', () => clearTimeout(this.#timer), { once: true })
  }

  get isLoading(): boolean {
    return this.#isLoading
  }

  /** Lets linking wait for files that are still to come, and links everything once they have. */
  async whileLoading(load: () => Promise<void>): Promise<void> {
    this.#setLoading(true)
    try {
      await load()
    } finally {
      if (!this.#context.signal.aborted) this.#setLoading(false)
      await this.settle()
    }
  }

  #setLoading(isLoading: boolean): void {
    this.#isLoading = isLoading
    this.#context.engine.setLoading(isLoading)
  }

  /** The engine has been given something new. */
  changed(): void {
    this.#hasNews = true
    // A failure closes the library, which is how its caller hears of it.
    this.#timer ??= setTimeout(() => this.settle().catch(() => {}), this.#hasShownAny ? GATHER_MS : 0)
    const began = performance.now()
    if (!this.#isLoading || began < this.#linkAt) return
    // The engine keeps only a few MB of facts decoded, so linking must keep up with a load. The rest after each turn
    // lets files gather for a session that takes long and is linked again and again.
    this.link(LINK_MS)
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
      while (!signal.aborted && !this.link(LINK_MS))
      this.#linking = undefined
      if (!signal.aborted && this.#hasNews) this.notify()
    })()
    return this.#linking
  }

  settleNow(): void {
    this.link(Number.POSITIVE_INFINITY)
    if (this.#hasNews) this.notify()
  }

  /** True if nothing is left to link. */
  link(milliseconds: number): boolean {
    const { engine } = this.#context
    const ids = engine.link(milliseconds)
    for (const id of ids) this.invalidate(id)
    if (ids.length > 0) this.onLinked()
    return engine.isLinked
  }

  invalidate(id: string): void {
    this.withText.invalidate(id)
    this.withoutText.invalidate(id)
    this.#hasNews = this.#hasShownAny = true
  }

  notify(): void {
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
