/** The engine of one library. `Order` and `Question` in boundary.ts say what it takes and gives. */

import { SidetraceError } from '../api.js'
import {
  type Bindings,
  type BoundEngine,
  type FolderListing,
  NO_BYTES,
  type Run,
  toJson,
  type Wasm,
} from './bindings.js'
import type { Order, Question, Refreshed } from './boundary.js'

/** With less memory in use, a trap is a fault of ours and not a limit. */
const LARGE_MEMORY_BYTES = 256 << 20

export interface TimeZones {
  dayOf(time: number): string
  zoneOffset(zone: string, time: number): number | undefined
}

export class Engine {
  #bound: BoundEngine
  readonly #bindings: Bindings
  readonly #onBroken: (error: Error) => void

  /** A trap or a panic leaves the engine unusable, so `onBroken` is to close its library. */
  constructor({ bindings }: Wasm, onBroken: (error: Error) => void) {
    this.#bound = new bindings.Engine()
    this.#bindings = bindings
    this.#onBroken = onBroken
  }

  order<Answer = null>(order: Order, bytes: Uint8Array = NO_BYTES): Answer {
    return JSON.parse(this.#guarded(() => this.#bound.order(toJson(order), bytes)))
  }

  /** The next of the bytes that an order left. */
  takeBytes(): Uint8Array {
    return this.#guarded(() => this.#bound.takeBytes())
  }

  /** Brings the sessions up to date for about this long. */
  refresh(milliseconds: number): Refreshed {
    return JSON.parse(this.#guarded(() => this.#bound.refresh(milliseconds)))
  }

  /** Throws what `write` throws. */
  ask(question: Question, hasText: boolean, zones: TimeZones, write: (piece: Uint8Array<ArrayBuffer>) => void): void {
    const thrown: unknown[] = []
    const take = (piece: Uint8Array<ArrayBuffer>) => {
      try {
        write(piece)
      } catch (error) {
        thrown.push(error)
      }
      return thrown.length === 0
    }
    try {
      this.#guarded(() => this.#bound.ask(toJson(question), hasText, zones.dayOf, zones.zoneOffset, take))
    } catch (error) {
      throw thrown.length > 0 ? thrown[0] : error
    }
  }

  /** Hands over a folder, for the addon to read by itself. */
  openListing(listing: FolderListing): void {
    this.#guarded(() => this.#bound.openListing?.(listing))
  }

  /** Links what is due in those folders. Until it resolves, the engine is away and must not be used. */
  async readFolders(run: Run, isLast: boolean): Promise<void> {
    const away = this.#bound.readFolders?.(run, isLast)
    if (!away) return
    // Closing the library meanwhile must find an engine to free.
    this.#bound = new this.#bindings.Engine()
    this.#bound = await away
  }

  /** The wasm's memory goes with its instance. The addon's has to be given back. */
  free(): void {
    if (!this.#bindings.memory) this.#bound.free()
  }

  #guarded<T>(call: () => T): T {
    try {
      return call()
    } catch (thrown) {
      if (!isFatal(thrown)) throw thrown
      const error = (this.#bindings.memory?.buffer.byteLength ?? 0) < LARGE_MEMORY_BYTES ? thrown : outOfMemory()
      this.#onBroken(error)
      throw error
    }
  }
}

/** A trap of the wasm, or a panic of the addon. */
export function isFatal(thrown: unknown): thrown is Error {
  return thrown instanceof WebAssembly.RuntimeError || (thrown instanceof Error && /^panic/.test(thrown.message))
}

function outOfMemory(): SidetraceError {
  const advice = 'Open fewer at a time, such as one project, and leave out any single session of several gigabytes.'
  return new SidetraceError(
    'too-large',
    `These logs need more memory than WebAssembly has here (at most 4 GB). ${advice}`,
  )
}
