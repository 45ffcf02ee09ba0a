/** Runs the engine's jobs on the workers. Each reads the files of one group, and links them into recordings. */

import { type LogFile, snapshotIn } from '../input/walk.js'
import type { FileToRead, LinkJob } from '../wasm/boundary.js'
import type { FileJob, JobResult } from '../workers/jobs.js'
import { runOnFile } from '../workers/run.js'
import type { Context } from './loader.js'

/** A larger group's files are read apart, so that all workers share them. */
const MAX_GROUP_BYTES = 32 << 20
const MAX_GROUP_FILES = 100

export class Reader {
  /** Called with the files of a job that has ended. */
  onRead: (files: readonly FileToRead[]) => void = () => {}
  /** Ends the jobs that begin while it is set. */
  signal: AbortSignal
  /** More files are about to be opened, so a group may yet gain some. */
  isListing = false
  readonly #context: Context
  readonly #file: (path: string) => LogFile | undefined
  readonly #onChange: () => void
  /** The files that have been read at least once. */
  readonly #known = new Set<string>()
  #running = 0
  #isScheduled = false
  #waiters: (() => void)[] = []

  constructor(context: Context, file: (path: string) => LogFile | undefined, onChange: () => void) {
    this.#context = context
    this.#file = file
    this.#onChange = onChange
    this.signal = context.signal
  }

  /** Starts the jobs that are due, and gives them. */
  start(): LinkJob[] {
    const { engine } = this.#context
    const isLast = !this.isListing && this.#running === 0
    const jobs = this.signal.aborted ? [] : engine.order<LinkJob[]>({ takeJobs: { isLast } })
    for (const job of jobs) {
      this.#running += 1
      // A failure closes the library, which is how its caller hears of it.
      const end = () => this.#end(job)
      this.#run(job, engine.takeBytes(), this.signal).then(end, end)
    }
    if (this.#running === 0) for (const wake of this.#waiters.splice(0)) wake()
    return jobs
  }

  /** Resolves when every group is linked, or the signal has ended the jobs. */
  finish(): Promise<void> {
    return new Promise((resolve) => {
      this.#waiters.push(resolve)
      this.start()
    })
  }

  #end(job: LinkJob): void {
    this.#running -= 1
    this.onRead(job.files)
    if (this.#isScheduled) return
    this.#isScheduled = true
    queueMicrotask(() => {
      this.#isScheduled = false
      if (this.#context.signal.aborted) this.signal = this.#context.signal
      this.start()
    })
  }

  async #run({ id, files }: LinkJob, order: Uint8Array, signal: AbortSignal): Promise<void> {
    const { engine, pool } = this.#context
    const reads = this.#asOneJob(files)
    let result = reads && (await pool.run({ order, digests: [], reads }, reads.length === 0, signal))
    if (!result?.bytes && !signal.aborted) result = await this.#readApart(files, order, signal).catch(() => undefined)
    if (this.#context.signal.aborted) return
    if (!result?.bytes || signal.aborted) return void engine.order({ abandonJob: { id } })
    engine.order({ finishJob: { id } }, result.bytes)
    for (const { path } of files) this.#known.add(path)
    this.#onChange()
  }

  /** Undefined if the files are too many or too large for one worker, or one is not open. */
  #asOneJob(files: readonly FileToRead[]): FileJob[] | undefined {
    if (files.length > MAX_GROUP_FILES) return undefined
    const reads: FileJob[] = []
    let bytes = 0
    for (const { path, format, resume } of files) {
      const log = this.#file(path)
      const snapshot = log && snapshotIn(log)
      if (!snapshot || !this.#context.pool.canSend(snapshot.content)) return undefined
      reads.push({ work: { kind: 'digest', path, format, resume }, content: snapshot.content, size: snapshot.size })
      bytes += snapshot.size
    }
    return bytes <= MAX_GROUP_BYTES || files.length === 1 ? reads : undefined
  }

  /** Each file is tried again where that can help. Undefined if the group is to stay as it was until the next poll. */
  async #readApart(
    files: readonly FileToRead[],
    order: Uint8Array,
    signal: AbortSignal,
  ): Promise<JobResult | undefined> {
    const { wasm, pool } = this.#context
    const read = async (file: FileToRead) => {
      const [log, work] = [this.#file(file.path), { kind: 'digest', ...file } as const]
      const { bytes, error, isBusy } = log
        ? await runOnFile(pool, log, work, signal)
        : ({ error: 'it is gone' } as JobResult)
      this.onRead([file])
      return { digest: bytes ?? wasm.task(work).finish(error), isBusy: isBusy && this.#known.has(file.path) }
    }
    const results = await Promise.all(files.map(read))
    if (results.some(({ isBusy }) => isBusy)) return undefined
    const result = await pool.run({ order, digests: results.map(({ digest }) => digest), reads: [] }, true, signal)
    if (result.bytes || signal.aborted) return result
    // It is more than a worker can link, which costs only this group.
    const digests = files.map((file) => wasm.task({ kind: 'digest', ...file }).finish())
    return pool.run({ order, digests, reads: [], failure: result.error ?? 'it could not be linked' }, true, signal)
  }
}
