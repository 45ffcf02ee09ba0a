/** The bytes of a file, wherever they are. */

import type { Task } from '../wasm/bindings.js'

/** An `archive` is only ever named in a diagnostic, never read. */
export type Packing = 'gzip' | 'zstd' | 'archive'

export type Content = { packing?: Packing | undefined } & (
  | { kind: 'path'; path: string }
  | { kind: 'blob'; blob: Blob }
  | { kind: 'url'; url: string }
  | { kind: 'stream'; chunks(): AsyncIterable<Uint8Array> }
)

/** Node's file system. */
export interface Files {
  /** Feeds a task the part of a file that it needs, up to `size`. */
  feed(task: Task, path: string, size: number, onBytes: (count: number) => void): void
  read(path: string, offset: number, length: number): Uint8Array
}

/** A browser unpacks each chunk at once, and gzip can grow it a thousandfold. */
const CHUNK_BYTES = 256 << 10

/** As it is stored, so still packed. Shorter than asked for where the file ends. */
export async function readRange(content: Content, offset: number, length: number, files?: Files): Promise<Uint8Array> {
  if (content.kind === 'path') return files?.read(content.path, offset, length) ?? new Uint8Array()
  if (content.kind === 'blob') return new Uint8Array(await content.blob.slice(offset, offset + length).arrayBuffer())
  const bytes = new Uint8Array(length)
  let filled = 0
  for await (const chunk of streamRange(content, offset, offset + length)) {
    bytes.set(chunk, filled)
    filled += chunk.length
  }
  return bytes.subarray(0, filled)
}

/** The same in chunks, up to but without the byte at `to`. */
export async function* streamRange(
  content: Content,
  from: number,
  to: number,
  files?: Files,
): AsyncIterable<Uint8Array> {
  if (from >= to) return
  if (content.kind === 'stream') return yield* between(content.chunks(), from, to)
  if (content.kind === 'url') {
    const response = await fetch(`${content.url}&from=${from}&to=${to}`, { cache: 'no-store' })
    if (!response.ok || !response.body) throw new Error(await response.text())
    return yield* chunksOf(response.body)
  }
  for (let offset = from; offset < to; offset += CHUNK_BYTES) {
    const chunk = await readRange(content, offset, Math.min(CHUNK_BYTES, to - offset), files)
    if (chunk.length === 0) return
    yield chunk
  }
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
