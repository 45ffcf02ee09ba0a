import { availableParallelism } from 'node:os'
import { setImmediate } from 'node:timers/promises'
import { Worker } from 'node:worker_threads'
import type { PlatformWithStorage } from '../library/storage.js'
import { files } from './files.js'
import { viewerPage, wasmModule } from './module.js'
import { capture } from './sources.js'
import { FolderStorage } from './storage.js'

export const platform: PlatformWithStorage = {
  compile: async () => wasmModule(),
  cores: availableParallelism(),
  workerContent: 'path',
  capture,
  files,
  page: viewerPage,
  storage: (place) => new FolderStorage(place),
  pause: () => setImmediate(),

  spawn(module, onReply, onDeath) {
    // The caller's own flags, such as --input-type or a loader, would break or slow a worker.
    const worker = new Worker(new URL('./worker.cjs', import.meta.url), { workerData: module, execArgv: [] })
    worker.on('message', onReply)
    worker.on('error', (error) => onDeath(error.message))
    worker.on('exit', (code) => onDeath(`exit code ${code}`))
    return {
      send: (batch) => worker.postMessage(batch),
      setBusy: (isBusy) => (isBusy ? worker.ref() : worker.unref()),
      stop: () => void worker.terminate(),
    }
  },
}
