/** Gets files from a tree into the engine: all of them at first, and later the ones that have changed. */

import type { Progress } from '../api.js'
import type { Top } from '../input/capture.js'
import type { Platform } from '../workers/platform.js'
import type { Pool } from '../workers/pool.js'
import { runOnFile } from '../workers/run.js'
import { type Group, type LogFile, MAX_FILES, modified, openFile, tooManyFiles, Walker } from '../input/walk.js'
import type { Engine, Wasm } from '../wasm/bindings.js'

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

export class Loader {
  readonly walker: Walker
  /** Every file in the engine, by its path and by its group. */
  readonly files = new Map<string, LogFile>()
  readonly groups = new Map<string, LogFile[]>()
  readonly #context: Context
  readonly #onChange: () => void
  readonly #unlisted = new Set<string>()

  constructor(context: Context, onChange: () => void) {
    const { wasm, engine, platform, signal } = context
    this.#context = context
    this.#onChange = onChange
    this.walker = new Walker(wasm, platform.pause, signal, (path, failure) => {
      if ((failure !== undefined) === this.#unlisted.has(path)) return
      if (!this.#unlisted.delete(path)) this.#unlisted.add(path)
      engine.noteFolder(path, failure)
      onChange()
    })
  }

  async loadAll(onProgress: ((progress: Progress) => void) | undefined): Promise<void> {
    const { pool, tops, signal } = this.#context
    const progress: Progress = { isListing: true, filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 }
    let [reportAt, bytesShown] = [0, 0]
    const report = () => {
      if (!onProgress || signal.aborted || performance.now() < reportAt) return
      reportAt = performance.now() + PROGRESS_MS
      bytesShown = Math.min(progress.bytesTotal, Math.max(bytesShown, progress.bytesRead + pool.bytesInFlight))
      onProgress({ ...progress, bytesRead: bytesShown })
    }
    pool.onProgress = report
    report()

    const groups = await this.walker.survey(tops)
    pool.warm(Math.ceil(groups.length / 8))
    const count = (files: LogFile[]) => {
      progress.filesTotal += files.length
      if (progress.filesTotal > MAX_FILES) throw tooManyFiles()
      for (const file of files) progress.bytesTotal += sizeOf(file)
    }
    const leads = groups.flatMap((group) => group.files)
    await this.walker.each(leads, openFile)
    count(leads)
    const newestFirst = groups.map((group) => ({ group, time: modified(group.files) })).sort((a, b) => b.time - a.time)

    const reads: Promise<void>[] = []
    const start = async ({ group }: { group: Group }) => {
      const files = await this.walker.expand(group)
      count(files.slice(group.files.length))
      this.groups.set(group.key, files)
      const read = this.read(files, undefined, (size) => {
        progress.filesRead += 1
        progress.bytesRead += size
        report()
      })
      // It is awaited below, unless listing fails first.
      read.catch(() => {})
      reads.push(read)
      report()
    }
    await this.walker.each(newestFirst, start, 4)
    progress.isListing = false
    await Promise.all(reads)
    pool.onProgress = () => {}
    reportAt = 0
    report()
  }

  /** Adds the files together, so that a session is never seen half read. Those that `hasGrown` go on where they were. */
  async read(files: LogFile[], hasGrown?: (file: LogFile) => boolean, onRead?: (size: number) => void): Promise<void> {
    const { engine, wasm, pool, signal } = this.#context
    const digest = async (file: LogFile) => {
      const resume = hasGrown?.(file) ? engine.resume(file.path) : null
      const size = sizeOf(file)
      const work = { kind: 'digest', path: file.path, format: file.format, resume } as const
      const { bytes, error, isBusy } = await runOnFile(pool, file, work, signal)
      onRead?.(size)
      // What was read of it before stays until the next poll.
      if (isBusy && this.files.has(file.path)) return []
      return [bytes ?? wasm.Task.digest(file.path, file.format, resume).finish(error)]
    }
    const digests = (await Promise.all(files.map(digest))).flat()
    signal.throwIfAborted()
    for (const digest of digests) engine.add(digest)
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

export function sizeOf({ state }: LogFile): number {
  return state && 'size' in state ? state.size : 0
}
