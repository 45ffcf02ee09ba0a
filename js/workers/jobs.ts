/** The work on one file. It runs in a worker, or on the calling thread for content that cannot be sent to one. */

import { between, type Content, type Files, readRange, streamRange } from '../input/content.js'
import { unpack } from '../input/packing.js'
import { instantiate, messageOf, type Task, type Wasm } from '../wasm/bindings.js'
import type { Resume, RowPlace, TranscriptFile } from '../wasm/boundary.js'

export type Work =
  | { kind: 'digest'; path: string; format: number; resume: Resume | null }
  | { kind: 'rows'; file: TranscriptFile }
  | { kind: 'body'; file: TranscriptFile; place: RowPlace }
  | { kind: 'search'; file: TranscriptFile; text: string; hasPrefilter: boolean }

export interface Job {
  work: Work
  content: Content
  size: number
}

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

export class Runner {
  readonly #module: WebAssembly.Module
  readonly #files: Files | undefined
  #wasm: Wasm | undefined
  #isStopped = false

  constructor(module: WebAssembly.Module, files?: Files) {
    this.#module = module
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
    const results = await Promise.all(jobs.map((job) => this.#run(job, onBytes)))
    const buffers = results.flatMap(({ bytes }) => (bytes ? [bytes.buffer as ArrayBuffer] : []))
    reply({ id, results }, buffers)
  }

  async #run(job: Job, onBytes: (count: number) => void): Promise<JobResult> {
    let { work } = job
    let wasm: Wasm | undefined
    let task: Task | undefined
    try {
      if (work.kind === 'digest' && work.resume && !(await this.#wasOnlyAppendedTo(job.content, work.resume))) {
        work = { ...work, resume: null }
      }
      wasm = this.#instance()
      if (work.kind === 'digest' && job.content.packing === 'archive') {
        return { bytes: wasm.Task.archive(work.path, work.format).finish() }
      }
      task = startTask(wasm, work)
      await this.#feed(wasm, task, job, onBytes)
      return { bytes: task.finish() }
    } catch (thrown) {
      const error = messageOf(thrown)
      if (!(thrown instanceof WebAssembly.RuntimeError)) {
        try {
          return task ? { bytes: task.finish(error), error } : { error }
        } catch {
          // The instance is broken after all.
        }
      }
      // A trap leaves the instance's memory in an unknown state.
      if (this.#wasm === wasm) this.#wasm = undefined
      // Rust ends in this instruction when it cannot get memory.
      return { error: /unreachable/i.test(error) ? 'it is too large for the 4 GB that WebAssembly can use' : error }
    }
  }

  #instance(): Wasm {
    this.#wasm ??= instantiate(this.#module)
    return this.#wasm
  }

  async #feed(wasm: Wasm, task: Task, { content, size }: Job, onBytes: (count: number) => void): Promise<void> {
    const { packing } = content
    if (!packing && content.kind === 'path') return this.#files?.feed(wasm, task, content.path, size, onBytes)
    if (!packing && content.kind === 'blob') return task.feedBlob(content.blob, onBytes)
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

async function* counted(
  chunks: AsyncIterable<Uint8Array>,
  onBytes: (count: number) => void,
): AsyncIterable<Uint8Array> {
  for await (const chunk of chunks) {
    onBytes(chunk.length)
    yield chunk
  }
}

function startTask({ Task }: Wasm, work: Work): Task {
  switch (work.kind) {
    case 'digest':
      return Task.digest(work.path, work.format, work.resume)
    case 'rows':
      return Task.rows(work.file)
    case 'body':
      return Task.body(work.file, work.place)
    case 'search':
      return Task.search(work.file, work.text, work.hasPrefilter)
  }
}
