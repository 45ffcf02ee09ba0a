/** Gets the compiled wasm as its data, and batches of jobs as messages. */

import { parentPort, workerData } from 'node:worker_threads'
import { type Batch, type Reply, Runner, STARTED } from '../workers/jobs.js'
import { files } from './files.js'

const runner = new Runner(workerData, files)
const reply = (reply: Reply, transfer: ArrayBuffer[]) => parentPort?.postMessage(reply, transfer)

parentPort?.on('message', (batch: Batch) => runner.runBatch(batch, reply))
reply(STARTED, [])
