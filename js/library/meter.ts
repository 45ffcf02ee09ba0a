/** Counts what is to be read and what has been, and reports it every so often. */

import type { Progress } from '../api.js'
import { type LogFile, MAX_FILES, snapshotIn, tooManyFiles } from '../input/walk.js'
import type { Pool } from '../workers/pool.js'

const PROGRESS_MS = 100
const COUNTS = ['filesRead', 'filesTotal', 'bytesRead', 'bytesTotal'] as const

export class Meter {
  readonly #progress: Progress = { isListing: true, filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 }
  /** The sizes of the files that are not read yet, by their paths. */
  readonly #unread = new Map<string, number>()
  readonly #pool: Pool
  readonly #onProgress: (progress: Progress) => void
  /** What the addon reads by itself. */
  #others = { filesRead: 0, filesTotal: 0, bytesRead: 0, bytesTotal: 0 }
  #reportedAt = 0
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
    for (const file of files) {
      const size = snapshotIn(file)?.size ?? 0
      this.#unread.set(file.path, size)
      this.#progress.bytesTotal += size
    }
    this.#report()
  }

  /** A file counts once, however often it is read. */
  count(files: Iterable<{ path: string }>): void {
    for (const { path } of files) {
      this.#progress.bytesRead += this.#unread.get(path) ?? 0
      if (this.#unread.delete(path)) this.#progress.filesRead += 1
    }
    this.#report()
  }

  setOthers(counts: Omit<Progress, 'isListing'>): void {
    for (const key of COUNTS) this.#progress[key] += counts[key] - this.#others[key]
    this.#others = counts
    this.#report()
  }

  endListing(): void {
    this.#progress.isListing = false
  }

  finish(): void {
    Object.assign(this.#progress, { filesRead: this.#progress.filesTotal, bytesRead: this.#progress.bytesTotal })
    this.#reportedAt = 0
    this.#report()
  }

  #report(): void {
    // Not `performance`, which Node takes two milliseconds to load. This clock can be set back.
    if (Math.abs(Date.now() - this.#reportedAt) < PROGRESS_MS) return
    this.#reportedAt = Date.now()
    const { bytesRead, bytesTotal } = this.#progress
    this.#bytesShown = Math.min(bytesTotal, Math.max(this.#bytesShown, bytesRead + this.#pool.bytesInFlight))
    this.#onProgress({ ...this.#progress, bytesRead: this.#bytesShown })
  }
}
