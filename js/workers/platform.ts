/** What differs between a browser and Node. */

import type { Source } from '../api.js'
import type { Batch, Files, Reply } from './jobs.js'
import type { TreeNode } from '../input/tree.js'
import type { Wasm } from '../wasm/bindings.js'

export interface Platform {
  compile(): Promise<WebAssembly.Module>
  cores: number
  spawn(module: WebAssembly.Module, onReply: (reply: Reply) => void, onDeath: (reason: string) => void): WorkerHandle
  /** The kind of content that its workers can read. Any other is read on the calling thread. */
  workerContent: 'path' | 'blob'
  /** Takes hold of sources that are not Blobs at once, and gives what opens them later. */
  capture(sources: readonly Exclude<Source, Blob>[]): (wasm: Wasm) => Promise<(TreeNode | Blob)[]>
  /** Lets other work run, without the delay of a timer. */
  pause(): Promise<void>
  files?: Files
  /** The viewer that a shared report goes into. */
  page?(): string
}

export interface WorkerHandle {
  send(batch: Batch): void
  /** An idle worker must not keep a Node process alive. */
  setBusy?(isBusy: boolean): void
  stop(): void
}
