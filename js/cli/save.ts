/** Writes an export. An existing file is replaced only by a whole one, and nothing else is left behind. */

import {
  closeSync,
  fsyncSync,
  mkdirSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { setImmediate } from 'node:timers/promises'
import { plainError } from '../node/files.js'
import { STOP_SIGNALS } from './signals.js'

type Produce = (write: (piece: Uint8Array) => void) => void

export async function save(path: string, produce: Produce, { makesFolder = false } = {}): Promise<void> {
  try {
    if (makesFolder) mkdirSync(dirname(path), { recursive: true })
    const existing = statSync(path, { throwIfNoEntry: false })
    // A pipe or a device, such as /dev/stdout, must not be renamed over.
    if (existing && !existing.isFile()) fill(openSync(path, 'w'), produce, false)
    else await replace(existing ? realpathSync(path) : path, existing?.mode, produce)
  } catch (error) {
    throw new Error(`cannot write ${path}: ${plainError(error).message}`)
  }
}

async function replace(target: string, mode: number | undefined, produce: Produce): Promise<void> {
  const beside = join(dirname(target), `.sidetrace-${crypto.randomUUID()}`)
  const cleanUp = () => {
    for (const signal of STOP_SIGNALS) process.off(signal, stop)
    rmSync(beside, { force: true })
  }
  const stop = (signal: NodeJS.Signals) => {
    // Another listener has work to finish, and raises the signal again afterwards.
    if (process.listenerCount(signal) > 1) return
    cleanUp()
    process.kill(process.pid, signal)
  }
  for (const signal of STOP_SIGNALS) process.on(signal, stop)
  try {
    fill(openSync(beside, 'wx', mode), produce, true)
    // A signal that came meanwhile is heard in the event loop's next whole turn, before the target is touched.
    await setImmediate()
    await setImmediate()
    renameSync(beside, target)
  } finally {
    cleanUp()
  }
}

function fill(descriptor: number, produce: Produce, isOnDisk: boolean): void {
  try {
    produce((piece) => writeFileSync(descriptor, piece))
    if (isOnDisk) fsyncSync(descriptor)
  } finally {
    closeSync(descriptor)
  }
}
