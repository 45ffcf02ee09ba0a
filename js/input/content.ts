/** The bytes of a file, wherever they are. */

import type { Task, Wasm } from '../wasm/bindings.js'

export type Content =
  | { kind: 'path'; path: string }
  | { kind: 'blob'; blob: Blob }
  | { kind: 'stream'; chunks(): AsyncIterable<Uint8Array> }

/** Node's file system. */
export interface Files {
  /** Feeds a task the part of a file that it needs, up to `size`. */
  feed(wasm: Wasm, task: Task, path: string, size: number, onBytes: (count: number) => void): void
  read(path: string, offset: number, length: number): Uint8Array
}

/** Shorter than asked for where the file ends. */
export async function readRange(content: Content, offset: number, length: number, files?: Files): Promise<Uint8Array> {
  if (content.kind === 'path') return files?.read(content.path, offset, length) ?? new Uint8Array()
  if (content.kind === 'blob') return new Uint8Array(await content.blob.slice(offset, offset + length).arrayBuffer())
  const bytes = new Uint8Array(length)
  let filled = 0
  for await (const chunk of between(content.chunks(), offset, offset + length)) {
    bytes.set(chunk, filled)
    filled += chunk.length
  }
  return bytes.subarray(0, filled)
}

/** A part of a stream that can only be read from its start. */
export async function* between(chunks: AsyncIterable<Uint8Array>, from: number, to: number): AsyncIterable<Uint8Array> {
  let passed = 0
  for await (const chunk of chunks) {
    if (passed + chunk.length > from) yield chunk.subarray(Math.max(0, from - passed), to - passed)
    passed += chunk.length
    if (passed >= to) return
  }
}

/** Safari cannot iterate over a stream. */
export async function* chunksOf(stream: ReadableStream<Uint8Array>): AsyncIterable<Uint8Array> {
  const reader = stream.getReader()
  try {
    for (let step = await reader.read(); !step.done; step = await reader.read()) yield step.value
  } finally {
    reader.cancel().catch(() => {})
  }
}
