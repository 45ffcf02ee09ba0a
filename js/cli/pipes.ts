/** Input that can be read only once: `-`, `/dev/stdin`, `<(…)` and named pipes. */

import { createReadStream, statSync } from 'node:fs'
import { basename, extname } from 'node:path'
import { endingOf } from '../input/capture.js'
import { plainError } from '../node/files.js'

const STDIN = ['-', '/dev/stdin', '/dev/fd/0', '/proc/self/fd/0']
const DESCRIPTOR = /^\/(?:dev|proc\/self)\/fd\/(\d+)$/

export const isStdin = (path: string) => STDIN.includes(path)

export function isPipe(path: string): boolean {
  if (isStdin(path) || DESCRIPTOR.test(path)) return true
  try {
    return statSync(path).isFIFO()
  } catch {
    // Opening it as a file will name the cause.
    return false
  }
}

/** It is held in memory, since transcripts and search read a log again. */
export async function readPipe(path: string): Promise<File> {
  if (isStdin(path) && process.stdin.isTTY)
    throw new Error(`${path} reads logs from a pipe, but standard input is a terminal.`)
  const descriptor = DESCRIPTOR.exec(path)?.[1]
  try {
    const stream = isStdin(path) ? process.stdin : createReadStream(path, descriptor ? { fd: Number(descriptor) } : {})
    const { blob } = await import('node:stream/consumers')
    const bytes = (await blob(stream)) as Blob
    const stem = isStdin(path) ? 'stdin' : descriptor ? `pipe-${descriptor}` : basename(path, extname(path))
    return new File([bytes], stem + (await endingOf(bytes)))
  } catch (error) {
    throw new Error(`${path}: ${plainError(error).message}`)
  }
}
