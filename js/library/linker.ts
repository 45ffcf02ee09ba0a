/** Brings the engine's sessions up to date, in short turns, and tells the views and the listeners what changed. */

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
  readonly #isShownWhileLoading: boolean
  #timer: ReturnType<typeof setTimeout> | undefined
  #linking: Promise<void> | undefined
  #hasNews = false
  #hasShownAny = false
  #isLoading = false

  /** Unless `isShownWhileLoading`, the sessions are brought up to date only when a load has ended. */
  constructor(context: Context, isShownWhileLoading: boolean) {
    this.#context = context
    this.#isShownWhileLoading = isShownWhileLoading
    // The engine is gone once the library is closed.
    const pause = () => context.platform.pause().then(() => context.signal.throwIfAborted())
    this.withText = new View(context.engine, true, pause)
    this.withoutText = new View(context.engine, false, pause)
    context.signal.addEventListener('abort', () => clearTimeout(this.#timer), { once: true })
  }

  get isLoading(): boolean {
    return this.#isLoading
  }

  /** What depends on all sessions, and keeping them, waits until `load` has ended. */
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
    this.#context.engine.order({ setLoading: { isLoading } })
  }

  /** The engine has been given something new. */
  changed(): void {
    this.#hasNews = true
    if (this.#isLoading && !this.#isShownWhileLoading) return
    // A failure closes the library, which is how its caller hears of it.
    this.#timer ??= setTimeout(() => this.settle().catch(() => {}), this.#hasShownAny ? GATHER_MS : 0)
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
    const { ids, isDone } = engine.refresh(milliseconds)
    if (ids.length > 0) {
      this.withText.invalidate(ids)
      this.withoutText.invalidate(ids)
      this.#hasNews = this.#hasShownAny = true
      this.onLinked()
    }
    return isDone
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
