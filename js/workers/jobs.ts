/** The work on one file. It runs in a worker, or on the calling thread for content that cannot be sent to one. */

import type { Content } from '../input/tree.js'
import { instantiate, messageOf, type Task, type Wasm } from '../wasm/bindings.js'

/** Opaque but for what is needed to check that a file was only appended to. */
export interface Resume {
  position: { samples: { offset: number; length: number }[] }
}

export type Work =
  | { kind: 'digest'; path: string; resume: Resume | null }
  | { kind: 'rows'; selector: string; query: string | undefined }

export interface Job {
  work: Work
  format: number
  content: Content
  size: number
}

/** After a failed read, `bytes` holds what came before the failure. After a trap there are none. */
export interface Outcome {
  bytes?: Uint8Array
  error?: string
}

export interface Batch {
  id: number
  jobs: Job[]
}

/** `bytesRead` is progress inside a batch that is not done yet. */
export type Reply = { id: number; outcomes: Outcome[] } | { id: number; bytesRead: number }

/** Node's file system. */
export interface Files {
  /** Feeds a file from the task's offset up to `size`. */
  feed(wasm: Wasm, task: Task, path: string, size: number, onBytes: (count: number) => void): void
  read(path: string, offset: number, length: number): Uint8Array
}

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
    const outcomes = await Promise.all(jobs.map((job) => this.#run(job, onBytes)))
    const buffers = outcomes.flatMap(({ bytes }) => (bytes ? [bytes.buffer as ArrayBuffer] : []))
    reply({ id, outcomes }, buffers)
  }

  async #run(job: Job, onBytes: (count: number) => void): Promise<Outcome> {
    const { work, format, content } = job
    let wasm: Wasm | undefined
    let task: Task | undefined
    try {
      const resume =
        work.kind === 'digest' && work.resume && (await this.#isIntact(content, work.resume)) && work.resume
      wasm = this.#instance()
      task =
        work.kind === 'digest'
          ? wasm.Task.digest(work.path, format, resume || null)
          : wasm.Task.rows(format, work.selector, work.query)
      if (content.kind === 'path') this.#files?.feed(wasm, task, content.path, job.size, onBytes)
      else if (content.kind === 'blob') await task.feedBlob(content.blob, onBytes)
      else await this.#feedStream(task, content.chunks(), onBytes)
      return { bytes: task.finish() }
    } catch (thrown) {
      const error = messageOf(thrown)
      if (task && !(thrown instanceof WebAssembly.RuntimeError)) {
        try {
          return { bytes: task.finish(error), error }
        } catch {
          // The instance is broken after all.
        }
      }
      // A trap leaves the instance's memory in an unknown state.
      if (this.#wasm === wasm) this.#wasm = undefined
      return { error }
    }
  }

  #instance(): Wasm {
    this.#wasm ??= instantiate(this.#module)
    return this.#wasm
  }

  async #feedStream(task: Task, chunks: AsyncIterable<Uint8Array>, onBytes: (count: number) => void): Promise<void> {
    for await (const chunk of chunks) {
      if (this.#isStopped) return
      task.feed(chunk)
      onBytes(chunk.length)
    }
  }

  async #isIntact(content: Content, { position }: Resume): Promise<boolean> {
    for (const sample of position.samples) {
      const bytes = await readRange(content, sample.offset, sample.length, this.#files)
      if (!this.#instance().isUnchanged(sample, bytes)) return false
    }
    return true
  }
}

export async function readRange(content: Content, offset: number, length: number, files?: Files): Promise<Uint8Array> {
  if (content.kind === 'path') return files?.read(content.path, offset, length) ?? new Uint8Array()
  if (content.kind === 'blob') return new Uint8Array(await content.blob.slice(offset, offset + length).arrayBuffer())
  const bytes = new Uint8Array(length)
  let passed = 0
  for await (const chunk of content.chunks()) {
    const wanted = chunk.subarray(Math.max(0, offset - passed), offset + length - passed)
    if (wanted.length > 0) bytes.set(wanted, Math.max(0, passed - offset))
    passed += chunk.length
    if (passed >= offset + length) break
  }
  return bytes
}
