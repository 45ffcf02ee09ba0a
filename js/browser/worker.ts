/** The first message is the compiled wasm, and each later one a batch of jobs. */

import { type Batch, type Reply, Runner, STARTED } from '../workers/jobs.js'

const reply = (reply: Reply, transfer: ArrayBuffer[]) => self.postMessage(reply, { transfer })

// A trap inside a Rust future surfaces only here. Reporting it makes the pool replace this worker.
self.onunhandledrejection = (event) => reportError(event.reason)

self.onmessage = (first: MessageEvent<WebAssembly.Module>) => {
  const runner = new Runner(first.data)
  // On file://, WebKit's workers cannot read a Blob. Failing before the first reply makes the pool read without them.
  const started = new Blob(['probe']).arrayBuffer().then(() => reply(STARTED, []))
  self.onmessage = (event: MessageEvent<Batch>) => started.then(() => runner.runBatch(event.data, reply))
}
