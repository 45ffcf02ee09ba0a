/** What differs between a browser and Node. */

import type { FileAccess } from '../input/capture.js'
import type { Content } from '../input/content.js'
import type { Compiled } from '../wasm/bindings.js'
import type { Batch, Reply } from './jobs.js'

export interface Platform extends FileAccess {
  compile(): Promise<Compiled>
  cores: number
  spawn(compiled: Compiled, onReply: (reply: Reply) => void, onDeath: (reason: string) => void): WorkerHandle
  /** The kind of content that its workers can read, besides a URL. Any other is read on the calling thread. */
  workerContent: 'path' | 'blob'
  /** Lets other work run, without the delay of a timer. */
  pause(): Promise<void>
  /** As much of a file's start as of its end, and when it was created. */
  ends?(content: Content): { bytes: Uint8Array; created: number } | undefined
  /** The viewer that a shared report goes into. */
  page?(): string
}

export interface WorkerHandle {
  send(batch: Batch): void
  /** An idle worker must not keep a Node process alive. */
  setBusy?(isBusy: boolean): void
  stop(): void
}
