/** Runs batches of jobs on the addon's threads. What has to be unpacked or fetched goes to an ordinary worker. */

import { type Run, toJson } from '../wasm/bindings.js'
import { type Batch, type FileJob, type Job, type Reply, readsOf } from '../workers/jobs.js'
import type { WorkerHandle } from '../workers/platform.js'
import type { Addon } from './module.js'

const PROGRESS_MS = 100

export function addonThreads(addon: Addon, onReply: (reply: Reply) => void, spawn: () => WorkerHandle): WorkerHandle {
  const runs = new Set<Run>()
  let worker: WorkerHandle | undefined

  async function runBatch({ id, jobs }: Batch): Promise<void> {
    const run = new addon.Run()
    const timer = setInterval(() => onReply({ id, bytesRead: run.counts.bytesRead }), PROGRESS_MS)
    runs.add(run)
    const results = await run
      .start(toJson(jobs.map(plainJob)), jobs.flatMap(buffersOf))
      .catch((error: Error) => jobs.map(() => ({ error: error.message })))
    runs.delete(run)
    clearInterval(timer)
    onReply({ id, results })
  }

  return {
    send(batch) {
      if (batch.jobs.every((job) => readsOf(job).every(isPlain))) return void runBatch(batch)
      worker ??= spawn()
      worker.setBusy?.(true)
      worker.send(batch)
    },
    setBusy: (isBusy) => isBusy || worker?.setBusy?.(false),
    stop() {
      for (const run of runs) run.stop()
      worker?.stop()
    },
  }
}

const isPlain = ({ content }: FileJob) => content.kind === 'path' && !content.packing

const buffersOf = (job: Job) => ('reads' in job ? [job.order, ...job.digests] : [])

function plainJob(job: Job) {
  const read = ({ work, content, size }: FileJob) => ({ work, path: content.kind === 'path' ? content.path : '', size })
  return { reads: readsOf(job).map(read), buffers: buffersOf(job).length, failure: 'reads' in job ? job.failure : null }
}
