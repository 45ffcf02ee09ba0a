/** Compressed logs. The formats see one under its name without the suffix, so that packing a log changes nothing. */

import { messageOf, type Wasm } from '../wasm/bindings.js'
import { chunksOf, type Packing } from './content.js'
import type { FileNode, TreeNode } from './tree.js'

/** For a zip, or for one compressed log. */
export const MAX_UNPACKED_GIB = 16

const ARCHIVE = /\.(zip|tar|tar\.\w+|tgz|7z|rar|jsonl\.(bz2|xz|lz4|br))$/i
const PACKED = /^(.+)\.(gz|zst)$/i

export const isArchive = (node: TreeNode): boolean => !node.isFolder && ARCHIVE.test(node.name)

/** A listing with each compressed file under its plain name, unless the plain file is there too. */
export function withPlainNames(nodes: TreeNode[]): TreeNode[] {
  let names: Set<string> | undefined
  return nodes.flatMap((node) => {
    if (node.isFolder) return node
    if (isArchive(node)) return packed(node, node.name, 'archive')
    const [, name, suffix] = PACKED.exec(node.name) ?? []
    if (!name) return node
    names ??= new Set(nodes.map((other) => other.name))
    if (names.has(name)) return []
    names.add(name)
    return packed(node, name, suffix?.toLowerCase() === 'gz' ? 'gzip' : 'zstd')
  })
}

function packed(node: FileNode, name: string, packing: Packing): FileNode {
  const open = async () => {
    const snapshot = await node.open()
    return { ...snapshot, content: { ...snapshot.content, packing } }
  }
  return { ...node, name, open }
}

/** Gives what was whole before it throws. */
export async function* unpack(
  wasm: Wasm,
  packing: Packing,
  chunks: AsyncIterable<Uint8Array>,
): AsyncIterable<Uint8Array> {
  let total = 0
  for await (const chunk of packing === 'gzip' ? gunzip(chunks) : unzstd(wasm, chunks)) {
    total += chunk.length
    if (total > MAX_UNPACKED_GIB * 2 ** 30) throw new Error(`it unpacks to more than ${MAX_UNPACKED_GIB} GiB`)
    yield chunk
  }
}

const damaged = (how: string, error: unknown) => new Error(`its ${how} is cut short or damaged (${messageOf(error)})`)

async function* gunzip(chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const { readable, writable } = new DecompressionStream('gzip')
  const writer = writable.getWriter()
  let readFailure: unknown
  const write = async () => {
    try {
      // A write fails when the decompressor has, or when no more is wanted. The readable side tells which.
      for await (const chunk of chunks)
        if (await writer.write(chunk as Uint8Array<ArrayBuffer>).catch(() => true)) return
    } catch (error) {
      readFailure = error
    }
    // Closing a stream that is cut short drops the output still in its queue. A write waits until that has been read.
    await writer.write(new Uint8Array()).catch(() => {})
    await writer.close().catch(() => {})
  }
  void write()
  try {
    yield* chunksOf(readable)
  } catch (error) {
    throw readFailure ?? damaged('gzip', error)
  }
  if (readFailure) throw readFailure
}

async function* unzstd(wasm: Wasm, chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const decoder = new wasm.Zstd()
  function* pull(isLast: boolean) {
    try {
      for (let bytes = decoder.pull(isLast); bytes; bytes = decoder.pull(isLast)) yield bytes
    } catch (error) {
      throw error instanceof WebAssembly.RuntimeError ? error : damaged('Zstandard', error)
    }
  }
  try {
    for await (const chunk of chunks) {
      decoder.push(chunk)
      yield* pull(false)
    }
    yield* pull(true)
  } finally {
    decoder.free()
  }
}
