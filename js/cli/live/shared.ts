/** What `hook` and `statusline` share. Claude Code runs both, so neither may ever fail or block. */

import { fstatSync, readdirSync, readSync, statSync, writeSync } from 'node:fs'
import { readInto } from '../../node/files.js'
import { addon, compiled } from '../../node/module.js'
import { instantiate, messageOf, type Wasm } from '../../wasm/bindings.js'
import { warn } from '../common/output.js'

/** Exit code 2 would block Claude Code, and any other but 0 shows as an error on every turn. */
export async function failOpen(run: () => Promise<void>): Promise<void> {
  try {
    await run()
  } catch (error) {
    warn(`sidetrace: ${messageOf(error)}`)
  }
}

/** Standard input, up to its end or a whole JSON value, since the caller may leave it open. */
export async function readInput(): Promise<string> {
  if (fstatSync(0).isCharacterDevice() && process.stdin.isTTY)
    throw new Error("This command takes Claude Code's JSON on stdin.")
  const decoder = new TextDecoder()
  let text = ''
  const completes = (chunk: Buffer) => {
    const more = decoder.decode(chunk, { stream: true })
    text += more
    // A tool's result can take many chunks, and few of those end as a value does.
    return chunk.length === 0 || (/[\]}"el]$/.test(more.trimEnd()) && isJson(text))
  }
  try {
    // Setting up the stream takes longer than all the reading, so it is only for a pipe that refuses to wait.
    while (!completes(readChunk()));
  } catch {
    for await (const chunk of process.stdin) if (completes(chunk)) break
  }
  return text
}

export function isJson(text: string): boolean {
  try {
    JSON.parse(text)
    return true
  } catch {
    return false
  }
}

/** Without a stream, for the same reason. */
export function print(line: string): void {
  let rest = Buffer.from(`${line}\n`)
  try {
    while (rest.length > 0) rest = rest.subarray(writeSync(1, rest))
  } catch {
    process.stdout.on('error', () => {}).write(rest)
  }
}

/** This process calls few of the wasm's functions, and is over before optimising any of them could pay. */
export async function startWasm(): Promise<Wasm> {
  if (!addon()) {
    const { setFlagsFromString } = await import('node:v8')
    setFlagsFromString('--wasm-lazy-validation --no-wasm-dynamic-tiering --no-wasm-tier-up')
  }
  return instantiate(compiled())
}

function readChunk(): Buffer {
  const chunk = Buffer.allocUnsafe(64 << 10)
  return chunk.subarray(0, readSync(0, chunk))
}

/** Reused, since fresh memory costs more than the read. */
let buffer = new Uint8Array()

/** The file access that the wasm asks for. The bytes of an end are good until the next is read. */
export const disk = {
  list(folder: string) {
    try {
      return JSON.stringify(
        readdirSync(folder, { withFileTypes: true }).map((it) => ({ name: it.name, isFolder: it.isDirectory() })),
      )
    } catch {
      return '[]'
    }
  },

  end(path: string, wanted: number) {
    try {
      const stats = statSync(path, { throwIfNoEntry: false })
      // Opening a pipe would wait for ever.
      if (!stats?.isFile()) return undefined
      const length = Math.min(wanted, stats.size)
      if (buffer.length < length) buffer = new Uint8Array(length)
      return {
        bytes: readInto(buffer.subarray(0, length), path, stats.size - length),
        isWhole: length === stats.size,
        modified: stats.mtimeMs,
      }
    } catch {
      return undefined
    }
  },
}
