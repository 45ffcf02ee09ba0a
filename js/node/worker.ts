/** Gets the compiled wasm as its data, unless it is to load the addon, and batches of jobs as messages. */

import { parentPort, workerData } from 'node:worker_threads'
import { type Batch, type Reply, Runner, STARTED } from '../workers/jobs.js'
import { files } from './files.js'
import { compiled } from './module.js'

const runner = new Runner(workerData ?? compiled(), files)
const reply = (reply: Reply, transfer: ArrayBuffer[]) => parentPort?.postMessage(reply, transfer)

parentPort?.on('message', (batch: Batch) => runner.runBatch(batch, reply))
reply(STARTED, [])
