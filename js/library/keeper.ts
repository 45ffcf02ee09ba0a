/** Moves a kept library between its storage and the engine. */

import type { Keeping } from '../api.js'
import type { KeptChange } from '../wasm/boundary.js'
import type { Linker } from './linker.js'
import type { Context } from './loader.js'
import { type Change, cannotKeep, type PlatformWithStorage, type Storage, storageAt } from './storage.js'

/** While following, changes gather for this long. Until they are stored, the logs still have them. */
const SAVE_DELAY_MS = 5000

/** A library that will not change after it is `ready` can skip work, and more so if only its list will be asked for. */
export type Use = 'once' | 'list'

export class Keeper {
  /** Null once the place has been forgotten. */
  status: Keeping | null = { stored: null, isSaving: false, error: null }
  readonly place: string
  readonly #context: Context
  readonly #linker: Linker
  readonly #storage: Storage
  readonly #use: Use | undefined
  #history: Promise<void> | undefined
  #saving = Promise.resolve()
  #timer: ReturnType<typeof setTimeout> | undefined

  constructor(context: Context & { platform: PlatformWithStorage }, linker: Linker, place: string, use?: Use) {
    this.place = place
    this.#context = context
    this.#linker = linker
    this.#storage = storageAt(context.platform, place)
    this.#use = use
    this.#storage.onForgotten = () => this.stop()
    linker.onLinked = () => {
      this.#timer ??= setTimeout(() => this.save(), SAVE_DELAY_MS)
    }
    context.signal.addEventListener('abort', () => this.#close(), { once: true })
    context.engine.order({ startKeeping: { unique: Math.random().toString(16).slice(2, 12) } })
  }

  /** Shows the kept sessions, or from an index their summaries, which is much sooner. */
  async restore(): Promise<void> {
    const { engine } = this.#context
    await this.#reading(async () => {
      // Side by side. A listing that is not of the index's records is passed over.
      const isList = this.#use === 'list'
      const [records] = await Promise.all([isList ? this.#storage.listHistory?.() : undefined, this.#restoreIndex()])
      if (isList) engine.order({ listHistory: { records } })
      if (!this.#use) this.#update({ stored: await this.#storage.describe() })
    })
    const canWait = this.#use === 'list' ? !this.needsHistory : !this.#use && this.#linker.withText.summaries.length > 0
    if (!canWait) await this.restoreHistory()
  }

  async #restoreIndex(): Promise<void> {
    for await (const items of this.#storage.read('index')) {
      for (const { bytes } of items) this.#context.engine.order({ restoreIndex: {} }, bytes)
    }
  }

  /** A list can do without the records, unless a change to the logs or the settings calls for one. */
  get needsHistory(): boolean {
    return this.#context.engine.order<boolean>({ needsHistory: {} })
  }

  restoreHistory(): Promise<void> {
    const { engine, signal } = this.#context
    this.#history ??= this.#reading(async () => {
      for await (const items of this.#storage.read('history')) {
        signal.throwIfAborted()
        for (const { name, bytes } of items) engine.order({ restoreRecord: { name } }, bytes)
      }
      engine.order({ finishHistory: {} })
      await this.#linker.settle()
    })
    return this.#history
  }

  /** Stores all that has changed. A failure shows in `status`, and the next call tries again. */
  save(): Promise<void> {
    this.#saving = this.#saving.then(() => this.#saveAll())
    return this.#saving
  }

  stop(): void {
    this.#linker.onLinked = () => {}
    this.#cancelTimer()
    this.status = null
    this.#storage.close()
    if (this.#context.signal.aborted) return
    this.#context.engine.order({ stopKeeping: {} })
    this.#linker.notify()
  }

  async #reading(read: () => Promise<void>): Promise<void> {
    try {
      await read()
    } catch (error) {
      this.#context.signal.throwIfAborted()
      throw cannotKeep('opened', error)
    }
  }

  async #saveAll(): Promise<void> {
    const { engine, platform, signal } = this.#context
    try {
      let hasSaved = false
      for (let batch = this.#nextBatch(); batch; batch = this.#nextBatch()) {
        if (!hasSaved) this.#update({ isSaving: true })
        hasSaved = true
        await this.#storage.write(batch).catch((error) => {
          if (!signal.aborted) engine.order({ undoBatch: {} })
          throw error
        })
        await platform.pause()
      }
      if (!hasSaved || signal.aborted || !this.status) return
      await this.#removeDigests()
      this.#update({ stored: this.#use ? null : await this.#storage.describe(), isSaving: false, error: null })
    } catch (error) {
      this.#update({ isSaving: false, error: cannotKeep('updated', error, ' What was kept before is safe.') })
    } finally {
      this.#cancelTimer()
    }
  }

  /** A history of version 1 had a cache of them, which holds text and which nothing reads any more. */
  async #removeDigests(): Promise<void> {
    const names = await this.#storage.names('digests')
    if (names.length > 0) await this.#storage.write(names.map((name) => ({ area: 'digests', name, bytes: undefined })))
  }

  #nextBatch(): Change[] | undefined {
    return this.#context.signal.aborted ? undefined : this.#takeBatch()
  }

  #takeBatch(): Change[] | undefined {
    const { engine } = this.#context
    if (!this.status || this.#linker.isLoading) return undefined
    this.#linker.link(Number.POSITIVE_INFINITY)
    return engine.order<KeptChange[] | null>({ nextBatch: {} })?.map(({ area, name, isRemoval }) => {
      const bytes = engine.takeBytes()
      return { area, name, bytes: isRemoval ? undefined : bytes }
    })
  }

  /** The engine goes with the library, so what is not stored yet is taken from it now and written afterwards. */
  #close(): void {
    const batches: Change[][] = []
    const { reason } = this.#context.signal
    if (reason?.code === 'closed' && !this.status?.error) {
      for (let batch = this.#takeBatch(); batch; batch = this.#takeBatch()) batches.push(batch)
    }
    this.#cancelTimer()
    const writeRest = async () => {
      // A later batch removes what an earlier one replaced, so none may follow a failure.
      for (const batch of batches) if (this.status && !this.status.error) await this.#storage.write(batch)
    }
    // Nobody is left to hear of a failure, and the logs still have what it loses.
    this.#saving
      .then(writeRest)
      .catch(() => {})
      .finally(() => this.#storage.close())
  }

  #cancelTimer(): void {
    clearTimeout(this.#timer)
    this.#timer = undefined
  }

  #update(changes: Partial<Keeping>): void {
    this.status &&= { ...this.status, ...changes }
    if (!this.#context.signal.aborted) this.#linker.notify()
  }
}
