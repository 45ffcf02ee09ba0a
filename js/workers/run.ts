/** Runs a job on a log file, and again where opening the file anew can help. */

import { isSameFile } from '../input/tree.js'
import { type LogFile, openFile, snapshotIn } from '../input/walk.js'
import type { JobResult, Work } from './jobs.js'
import type { Pool } from './pool.js'

/** A browser refuses to read a file that has changed since it was opened, and a running session changes often. */
const ATTEMPTS_WHILE_CHANGING = 12

export async function runOnFile(pool: Pool, file: LogFile, work: Work, signal: AbortSignal): Promise<JobResult> {
  for (let attempt = 1, failures = 0; ; attempt++) {
    const { state = { error: 'it was not opened' } } = file
    // Someone is waiting for a transcript, and a file that waits in the queue a second time will have changed again.
    const isUrgent = work.kind !== 'digest' || attempt > 1
    const result: JobResult =
      'error' in state ? state : await pool.run({ work, content: state.content, size: state.size }, isUrgent, signal)
    signal.throwIfAborted()
    if (result.error === undefined) return result

    const before = snapshotIn(file)
    await openFile(file)
    const now = snapshotIn(file)
    if (!before || !now || isSameFile(before, now)) {
      if (++failures === 2) return result
    } else if (attempt >= ATTEMPTS_WHILE_CHANGING) {
      // So that the next poll finds that it has grown.
      file.state = { ...before, size: 0 }
      return { ...result, isBusy: true }
    }
  }
}
