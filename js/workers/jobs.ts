/** The work on a file or on a group. It runs in a worker, or on the calling thread for content that cannot be sent. */

import { between, type Content, type Files, readRange, streamRange } from '../input/content.js'
import { unpack } from '../input/packing.js'
import { type Compiled, instantiate, messageOf, type Task, type Wasm } from '../wasm/bindings.js'
import type { Resume, Work } from '../wasm/boundary.js'
import { isFatal } from '../wasm/engine.js'

export type { Work }

export interface FileJob {
  work: Work
  content: Content
  size: number
}

/** Makes recordings of a group. It fails without bytes if any of its files cannot be read. */
export interface GroupJob {
  /** What the engine sent along. */
  order: Uint8Array
  /** Of files that have been read apart. */
  digests: Uint8Array[]
  reads: FileJob[]
  /** Why an earlier try failed, to be noted in place of the recordings. */
  failure?: string
}

export type Job = FileJob | GroupJob

/** After a failed read, `bytes` holds what came before the failure. After a trap there are none. */
export interface JobResult {
  bytes?: Uint8Array
  error?: string
  /** It failed only because the file changed under every attempt. */
  isBusy?: boolean
}

export interface Batch {
  id: number
  jobs: Job[]
}

/** `bytesRead` is progress inside a batch that is not done yet. */
export type Reply = { id: number; results: JobResult[] } | { id: number; bytesRead: number }

/** What a worker says first, to show that it could start. */
export const STARTED: Reply = { id: -1, results: [] }

const PROGRESS_BYTES = 32 << 20

export const readsOf = (job: Job): FileJob[] => ('reads' in job ? job.reads : [job])

type OnBytes = (count: number) => void

export class Runner {
  readonly #compiled: Compiled
  readonly #files: Files | undefined
  #wasm: Wasm | undefined
  #isStopped = false

  constructor(compiled: Compiled, files?: Files) {
    this.#compiled = compiled
    this.#files = files
  }

  stop(): void {
    this.#isStopped = true
  }

  /** Jobs run side by side, since a browser's reads are slow to start. */
  async runBatch({ id, jobs }: Batch, reply: (reply: Reply, transfer: ArrayBuffer[]) => void): Promise<void> {
    let [bytesRead, reported] = [0, 0]
    const onBytes = (count: number) => {
      bytesRead += count
      if (bytesRead - reported < PROGRESS_BYTES) return
      reported = bytesRead
      reply({ id, bytesRead }, [])
    }
    const run = (job: Job) => ('reads' in job ? this.#link(job, onBytes) : this.#read(job, onBytes))
    const results = await Promise.all(jobs.map(run))
    // The addon's bytes lie outside JavaScript's memory, and can only be copied.
    const buffers = results.flatMap(({ bytes }) => (bytes && this.#wasm?.bindings.memory ? [bytes.buffer] : []))
    reply({ id, results }, buffers as ArrayBuffer[])
  }

  async #link({ order, digests, reads, failure }: GroupJob, onBytes: OnBytes): Promise<JobResult> {
    const results = await Promise.all(reads.map((read) => this.#read(read, onBytes)))
    const failed = results.find(({ error }) => error !== undefined)
    if (failed) return { error: failed.error }
    let wasm: Wasm | undefined
    try {
      wasm = this.#instance()
      const linking = new wasm.bindings.Linking(order)
      for (const digest of [...digests, ...results.flatMap(({ bytes }) => bytes ?? [])]) linking.add(digest)
      return { bytes: linking.finish(failure) }
    } catch (thrown) {
      return this.#broken(wasm, thrown)
    }
  }

  async #read(job: FileJob, onBytes: OnBytes): Promise<JobResult> {
    let { work } = job
    let wasm: Wasm | undefined
    let task: Task | undefined
    try {
      if (work.kind === 'digest' && work.resume && !(await this.#wasOnlyAppendedTo(job.content, work.resume))) {
        work = { ...work, resume: null }
      }
      wasm = this.#instance()
      if (work.kind === 'digest' && job.content.packing === 'archive') {
        return { bytes: wasm.task({ kind: 'archive', path: work.path, format: work.format }).finish() }
      }
      task = wasm.task(work)
      await this.#feed(wasm, task, job, onBytes)
      return { bytes: task.finish() }
    } catch (thrown) {
      const error = messageOf(thrown)
      try {
        if (!isFatal(thrown)) return task ? { bytes: task.finish(error), error } : { error }
      } catch {
        // The instance is broken after all.
      }
      return this.#broken(wasm, thrown)
    }
  }

  /** A trap leaves the instance's memory in an unknown state. */
  #broken(wasm: Wasm | undefined, thrown: unknown): JobResult {
    if (this.#wasm === wasm) this.#wasm = undefined
    const error = messageOf(thrown)
    // Rust ends in this instruction when it cannot get memory.
    const isOutOfMemory = thrown instanceof WebAssembly.RuntimeError && /unreachable/i.test(error)
    return { error: isOutOfMemory ? 'it is too large for the 4 GB that WebAssembly can use' : error }
  }

  #instance(): Wasm {
    this.#wasm ??= instantiate(this.#compiled)
    return this.#wasm
  }

  async #feed(wasm: Wasm, task: Task, { content, size }: FileJob, onBytes: OnBytes): Promise<void> {
    const { packing } = content
    if (!packing && content.kind === 'path') return this.#files?.feed(task, content.path, size, onBytes)
    if (!packing && content.kind === 'blob' && task.feedBlob) return task.feedBlob(content.blob, onBytes)
    const stored = (from: number, to: number) => counted(streamRange(content, from, to, this.#files), onBytes)
    const chunks = packing
      ? between(unpack(wasm, packing, stored(0, size)), task.offset, task.end)
      : stored(task.offset, Math.min(task.end, size))
    for await (const chunk of chunks) {
      if (this.#isStopped) return
      task.feed(chunk)
    }
  }

  async #wasOnlyAppendedTo(content: Content, { position }: Resume): Promise<boolean> {
    if (content.packing) return false
    const checks = position.samples.map(async (sample) => {
      const bytes = await readRange(content, sample.offset, sample.length, this.#files)
      return this.#instance().isUnchanged(sample, bytes)
    })
    return (await Promise.all(checks)).every(Boolean)
  }
}

async function* counted(chunks: AsyncIterable<Uint8Array>, onBytes: OnBytes): AsyncIterable<Uint8Array> {
  for await (const chunk of chunks) {
    onBytes(chunk.length)
    yield chunk
  }
}
