/** Gets files from a tree into the engine: all of them at first, and later the ones that have changed. */

import type { Progress } from '../api.js'
import type { Top } from '../input/capture.js'
import { hasGrown, isSameFile, type Stamp } from '../input/tree.js'
import {
  type Group,
  type LogFile,
  MAX_FILES,
  modified,
  openFile,
  snapshotIn,
  tooManyFiles,
  Walker,
} from '../input/walk.js'
import type { Engine, Wasm } from '../wasm/bindings.js'
import type { Platform } from '../workers/platform.js'
import type { Pool } from '../workers/pool.js'
import { runOnFile } from '../workers/run.js'

const PROGRESS_MS = 100

/** What the parts of an open library share. */
export interface Context {
  platform: Platform
  wasm: Wasm
  engine: Engine
  pool: Pool
  tops: Top[]
  /** Aborted when the library closes. */
  signal: AbortSignal
}

/** The digests of a kept library. */
export interface DigestCache {
  readonly canSkipDigests: boolean
  restoreDigests(): Promise<void>
  stampOf(path: string): Stamp | undefined
}

export interface LoadOptions {
  onProgress?: ((progress: Progress) => void) | undefined
  signal: AbortSignal
}

export class Loader {
  readonly walker: Walker
  /** Every file that is open, by its path and by its group. */
  readonly files = new Map<string, LogFile>()
  readonly groups = new Map<string, LogFile[]>()
  /** Folders that could not be listed. */
  readonly unlisted = new Set<string>()
  /** Files that could not be read to their end. */
  readonly failed = new Set<string>()
  cache: DigestCache | undefined
  readonly #context: Context
  readonly #onChange: () => void

  constructor(context: Context, onChange: () => void) {
    const { wasm, platform, signal } = context
    this.#context = context
    this.#onChange = onChange
    this.walker = new Walker(wasm, platform.pause, signal, (path, failure) => this.noteFolder(path, failure))
  }

  noteFolder(path: string, failure: string | undefined): void {
    if ((failure !== undefined) === this.unlisted.has(path)) return
    if (!this.unlisted.delete(path)) this.unlisted.add(path)
    this.#context.engine.noteFolder(path, failure)
    this.#onChange()
  }

  /** Reads those files of some groups that the engine does not have as they are. Gives the files of each group. */
  async load(groups: readonly Group[], { onProgress, signal }: LoadOptions): Promise<Map<string, LogFile[]>> {
    const { pool } = this.#context
    const meter = new Meter(pool, (progress) => signal.aborted || onProgress?.(progress))
    if (!this.cache) pool.warm(Math.ceil(groups.length / 8))
    const leads = groups.flatMap((group) => group.files)
    await this.walker.each(leads, openFile)
    meter.expect(leads)
    const newestFirst = groups.map((group) => ({ group, time: modified(group.files) })).sort((a, b) => b.time - a.time)

    const loaded = new Map<string, LogFile[]>()
    const unchanged: LogFile[][] = []
    const reads: Promise<void>[] = []
    const update = (files: LogFile[]) => {
      const read = this.#update(files, meter, signal)
      // It is awaited below, unless listing fails first.
      read.catch(() => {})
      reads.push(read)
    }
    const start = async ({ group }: { group: Group }) => {
      const files = await this.walker.expand(group)
      signal.throwIfAborted()
      meter.expect(files.slice(group.files.length))
      loaded.set(group.key, files)
      if (this.cache?.canSkipDigests && files.every((file) => this.#isKnown(file))) unchanged.push(files)
      else update(files)
    }
    try {
      await this.walker.each(newestFirst, start, 4)
      meter.endListing()
      // With the digests restored, some may turn out to be missing or damaged.
      if (this.cache?.canSkipDigests) this.#reopen(unchanged.flat(), meter)
      else unchanged.forEach(update)
      if (!this.cache?.canSkipDigests) await this.cache?.restoreDigests()
      await Promise.all(reads)
      meter.finish()
    } finally {
      pool.onProgress = () => {}
    }
    return loaded
  }

  async #update(files: LogFile[], meter: Meter, signal: AbortSignal): Promise<void> {
    if (this.cache) await this.cache.restoreDigests()
    signal.throwIfAborted()
    const known = new Set(files.filter((file) => this.#isKnown(file)))
    this.#reopen([...known], meter)
    const isLonger = (file: LogFile) => this.#compare(file, hasGrown)
    const changed = files.filter((file) => !known.has(file))
    if (changed.length > 0) await this.read(changed, isLonger, (size) => meter.count(size), signal)
  }

  #isKnown(file: LogFile): boolean {
    return this.#compare(file, isSameFile)
  }

  /** False for a file that has not been read before, or not to its end. */
  #compare(file: LogFile, holds: (before: Stamp, now: Stamp) => boolean): boolean {
    const open = this.files.get(file.path)
    const before = this.failed.has(file.path) ? undefined : open ? snapshotIn(open) : this.cache?.stampOf(file.path)
    const now = snapshotIn(file)
    return before !== undefined && now !== undefined && holds(before, now)
  }

  #reopen(files: readonly LogFile[], meter: Meter): void {
    for (const file of files) {
      this.#context.engine.reopen(file.path)
      this.files.set(file.path, file)
      meter.count(sizeOf(file))
    }
  }

  /** Adds the files together, so that a session is never seen half read. Those that are longer go on where they were. */
  async read(
    files: LogFile[],
    isLonger: (file: LogFile) => boolean,
    onRead?: (size: number) => void,
    signal = this.#context.signal,
  ): Promise<void> {
    const { engine, wasm, pool } = this.#context
    const digest = async (file: LogFile) => {
      const resume = isLonger(file) ? engine.resume(file.path) : null
      const size = sizeOf(file)
      const work = { kind: 'digest', path: file.path, format: file.format, resume } as const
      const { bytes, error, isBusy } = await runOnFile(pool, file, work, signal)
      onRead?.(size)
      // What was read of it before stays until the next poll.
      if (isBusy && this.files.has(file.path)) return []
      return [{ file, error, bytes: bytes ?? wasm.Task.digest(file.path, file.format, resume).finish(error) }]
    }
    const digests = (await Promise.all(files.map(digest))).flat()
    signal.throwIfAborted()
    for (const { file, error, bytes } of digests) {
      if (this.cache && error === undefined) engine.addWhole(bytes, snapshotIn(file))
      else engine.add(bytes)
      if (error === undefined) this.failed.delete(file.path)
      else this.failed.add(file.path)
    }
    for (const file of files) this.files.set(file.path, file)
    this.#onChange()
  }

  remove(files: readonly LogFile[]): void {
    for (const { path } of files) {
      this.files.delete(path)
      this.#context.engine.remove(path)
      this.#onChange()
    }
  }
}

function sizeOf(file: LogFile): number {
  return snapshotIn(file)?.size ?? 0
}

/** Counts what is to be read and what has been, and reports it every so often. */
class Meter {
  readonly #progress: Progress = { isListing: true, filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 }
  readonly #pool: Pool
  readonly #onProgress: (progress: Progress) => void
  #reportAt = 0
  #bytesShown = 0

  constructor(pool: Pool, onProgress: (progress: Progress) => void) {
    this.#pool = pool
    this.#onProgress = onProgress
    pool.onProgress = () => this.#report()
    this.#report()
  }

  expect(files: readonly LogFile[]): void {
    this.#progress.filesTotal += files.length
    if (this.#progress.filesTotal > MAX_FILES) throw tooManyFiles()
    for (const file of files) this.#progress.bytesTotal += sizeOf(file)
    this.#report()
  }

  count(size: number): void {
    this.#progress.filesRead += 1
    this.#progress.bytesRead += size
    this.#report()
  }

  endListing(): void {
    this.#progress.isListing = false
  }

  finish(): void {
    this.#reportAt = 0
    this.#report()
  }

  #report(): void {
    if (performance.now() < this.#reportAt) return
    this.#reportAt = performance.now() + PROGRESS_MS
    const { bytesRead, bytesTotal } = this.#progress
    this.#bytesShown = Math.min(bytesTotal, Math.max(this.#bytesShown, bytesRead + this.#pool.bytesInFlight))
    this.#onProgress({ ...this.#progress, bytesRead: this.#bytesShown })
  }
}
