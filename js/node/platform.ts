import { createRequire } from 'node:module'
import { availableParallelism } from 'node:os'
import { setImmediate } from 'node:timers/promises'
import type { PlatformWithStorage } from '../library/storage.js'
import type { Compiled } from '../wasm/bindings.js'
import type { Reply } from '../workers/jobs.js'
import type { WorkerHandle } from '../workers/platform.js'
import { ends } from './ends.js'
import { files } from './files.js'
import { addon, compiled, viewerPage } from './module.js'
import { capture } from './sources.js'
import { FolderStorage } from './storage.js'
import { addonThreads } from './threads.js'

export const platform: PlatformWithStorage = {
  compile: async () => compiled(),
  cores: availableParallelism(),
  workerContent: 'path',
  capture,
  files,
  ends,
  page: viewerPage,
  storage: (place) => new FolderStorage(place),
  pause: () => setImmediate(),

  spawn(from, onReply, onDeath) {
    const native = addon()
    if (!native) return spawnWorker(from, onReply, onDeath)
    return addonThreads(native, onReply, () => spawnWorker(undefined, onReply, onDeath))
  },
}

/** Without the wasm as its data, a worker loads the addon. */
function spawnWorker(
  workerData: Compiled | undefined,
  onReply: (reply: Reply) => void,
  onDeath: (reason: string) => void,
): WorkerHandle {
  // Loading it takes a while, and most runs with the addon need no worker.
  const { Worker }: typeof import('node:worker_threads') = createRequire(import.meta.url)('node:worker_threads')
  // The caller's own flags, such as --input-type or a loader, would break or slow a worker.
  const worker = new Worker(new URL('./worker.cjs', import.meta.url), { workerData, execArgv: [] })
  worker.on('message', onReply)
  worker.on('error', (error) => onDeath(error.message))
  worker.on('exit', (code) => onDeath(`exit code ${code}`))
  return {
    send: (batch) => worker.postMessage(batch),
    setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
    stop: () => void worker.terminate(),
  }
}
