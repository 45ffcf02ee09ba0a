/** The wasm and the worker are inside this bundle, so that it needs no bundler setting and makes no request. */

import { decompress } from 'fzstd'
import { SidetraceError } from '../api.js'
import type { PlatformWithStorage } from '../library/storage.js'
import type { Reply } from '../workers/jobs.js'
import { capture } from './sources.js'
import { DatabaseStorage } from './storage.js'

/** Filled in by the build. The wasm is packed because base64 would undo a server's gzip. */
declare const PACKED_WASM: string
declare const WORKER_SOURCE: string

/** A module whose one function splats and counts the bits of a vector. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 10, 1, 8, 0, 65, 0, 253, 15, 253, 98, 11,
]

let compiled: Promise<WebAssembly.Module> | undefined
let workerUrl: string | undefined

async function compile(): Promise<WebAssembly.Module> {
  const hasSimd = typeof WebAssembly === 'object' && WebAssembly.validate(new Uint8Array(SIMD_PROBE))
  if (!hasSimd) {
    const browsers = 'Chrome or Edge 111, Firefox 121, Safari 16.4, or a later one'
    throw new SidetraceError(
      'unsupported',
      `sidetrace needs WebAssembly with SIMD, which is missing or switched off here. Use ${browsers}.`,
    )
  }
  const text = atob(PACKED_WASM)
  const packed = new Uint8Array(text.length)
  for (let at = 0; at < text.length; at++) packed[at] = text.charCodeAt(at)
  return WebAssembly.compile(decompress(packed) as Uint8Array<ArrayBuffer>)
}

export const platform: PlatformWithStorage = {
  compile: () => (compiled ??= compile()),
  cores: globalThis.navigator?.hardwareConcurrency || 2,
  workerContent: 'blob',
  capture,
  storage: (place) => new DatabaseStorage(place),

  // A classic worker from a Blob is the one kind that runs from file:// and inherits the page's security policy.
  spawn(module, onReply, onDeath) {
    workerUrl ??= URL.createObjectURL(new Blob([WORKER_SOURCE], { type: 'text/javascript' }))
    const worker = new Worker(workerUrl)
    worker.onmessage = (event: MessageEvent<Reply>) => onReply(event.data)
    worker.onerror = (event) => {
      event.preventDefault()
      onDeath(event.message ?? 'it could not start')
    }
    worker.postMessage(module)
    return { send: (batch) => worker.postMessage(batch), stop: () => worker.terminate() }
  },

  // Timers are slowed to one a second in a background tab; messages are not.
  pause: () =>
    new Promise((resolve) => {
      const { port1, port2 } = new MessageChannel()
      port1.onmessage = () => resolve(port1.close())
      port2.postMessage(null)
    }),
}
