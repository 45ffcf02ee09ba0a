import { randomUUID } from 'node:crypto'
import {
  closeSync,
  existsSync,
  fsyncSync,
  openSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { dirname, join } from 'node:path'
import { plainError } from '../node/files.js'

/** Writes beside the target and renames, so that an existing file is replaced only by a whole one. */
export function save(path: string, text: string): void {
  let temporary: string | undefined
  try {
    const existing = existsSync(path) ? statSync(path) : undefined
    // A pipe or a device, such as /dev/stdout, must not be renamed over.
    if (existing && !existing.isFile()) return void writeFileSync(path, text)
    const target = existing ? realpathSync(path) : path
    const beside = join(dirname(target), `.sidetrace-${randomUUID()}`)
    const descriptor = openSync(beside, 'wx', existing?.mode)
    temporary = beside
    try {
      writeFileSync(descriptor, text)
      fsyncSync(descriptor)
    } finally {
      closeSync(descriptor)
    }
    renameSync(temporary, target)
  } catch (error) {
    if (temporary) rmSync(temporary, { force: true })
    throw new Error(`cannot write ${path}: ${plainError(error).message}`)
  }
}
