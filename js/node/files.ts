/** Reads files. Synchronous calls are several times cheaper here than the thread pool's. */

import { closeSync, openSync, readSync } from 'node:fs'
import type { Files } from '../input/content.js'

/** Small enough to stay in the processor's cache between the read and the scan. */
const CHUNK_BYTES = 256 << 10

/** The cause alone. Node's message repeats the call and the full path, which a report should not hold. */
export function plainError(error: unknown): Error {
  const cause = error instanceof Error && /^E[A-Z]+: ([^,]+)/.exec(error.message)?.[1]
  return cause ? new Error(cause) : (error as Error)
}

function withFile<T>(path: string, use: (descriptor: number) => T): T {
  let descriptor: number | undefined
  try {
    descriptor = openSync(path, 'r')
    return use(descriptor)
  } catch (error) {
    throw plainError(error)
  } finally {
    if (descriptor !== undefined) closeSync(descriptor)
  }
}

/** Gives the part of `bytes` that was filled. */
export function readInto(bytes: Uint8Array, path: string, offset: number): Uint8Array {
  return withFile(path, (descriptor) => bytes.subarray(0, readSync(descriptor, bytes, 0, bytes.length, offset)))
}

let chunk: Uint8Array | undefined

export const files: Files = {
  feed: (task, path, size, onBytes) =>
    withFile(path, (descriptor) => {
      for (let offset = task.offset, end = Math.min(task.end, size); offset < end; ) {
        chunk ??= new Uint8Array(CHUNK_BYTES)
        const count = readSync(descriptor, chunk, 0, Math.min(CHUNK_BYTES, end - offset), offset)
        if (count === 0) throw new Error('it shrank while it was being read')
        task.feed(chunk.subarray(0, count))
        onBytes(count)
        offset += count
      }
    }),

  read: (path, offset, length) => readInto(new Uint8Array(length), path, offset),
}
