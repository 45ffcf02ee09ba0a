/** The two ends of a file, from which the engine tells when it was written. */

import { statSync } from 'node:fs'
import type { Platform } from '../workers/platform.js'
import { readInto } from './files.js'

/** The engine cannot ask for more, so it is given as much of each end as nearly every log needs. */
const END_BYTES = 32 << 10

export const ends: NonNullable<Platform['ends']> = (content) => {
  if (content.kind !== 'path' || content.packing) return undefined
  try {
    const { size, birthtimeMs } = statSync(content.path)
    const length = Math.min(size, END_BYTES)
    const both = [0, size - length].map((offset) => readInto(new Uint8Array(length), content.path, offset))
    return { bytes: Buffer.concat(both), created: birthtimeMs }
  } catch {
    return undefined
  }
}
