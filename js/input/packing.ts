/** Compressed logs. The formats see one under its name without the suffix, so that packing a log changes nothing. */

import { messageOf, type Wasm } from '../wasm/bindings.js'
import { isFatal } from '../wasm/engine.js'
import type { Packing } from './content.js'
import type { FileNode, TreeNode } from './tree.js'

/** For a zip, or for one compressed log. */
export const MAX_UNPACKED_GIB = 16

const ARCHIVE = /\.(zip|tar|tar\.\w+|tgz|7z|rar|jsonl\.(bz2|xz|lz4|br))$/i
const PACKED = /^(.+)\.(gz|zst)$/i

export const isArchive = (node: TreeNode): boolean => !node.isFolder && ARCHIVE.test(node.name)

/** A compressed file whose plain name is taken. It may hold more than that file, or another run. */
export interface Twin {
  node: FileNode
  packing: Packing
}

/** A listing with each compressed file under its plain name, and apart from it the twins, by that name. */
export function withPlainNames(listed: TreeNode[]): { nodes: TreeNode[]; twins: Map<string, Twin[]> } {
  const twins = new Map<string, Twin[]>()
  let names: Set<string> | undefined
  const nodes = listed.flatMap((node) => {
    if (node.isFolder) return node
    if (isArchive(node)) return packed(node, node.name, 'archive')
    const [, name, suffix] = PACKED.exec(node.name) ?? []
    if (!name) return node
    const packing = suffix?.toLowerCase() === 'gz' ? 'gzip' : 'zstd'
    const renamed = packed(node, name, packing)
    names ??= new Set(listed.map((other) => other.name))
    if (names.has(name)) {
      twins.set(name, [...(twins.get(name) ?? []), { node: renamed, packing }])
      return []
    }
    names.add(name)
    return renamed
  })
  return { nodes, twins }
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
  for await (const chunk of decode(wasm, packing, chunks)) {
    total += chunk.length
    if (total > MAX_UNPACKED_GIB * 2 ** 30) throw new Error(`it unpacks to more than ${MAX_UNPACKED_GIB} GiB`)
    yield chunk
  }
}

async function* decode(wasm: Wasm, packing: Packing, chunks: AsyncIterable<Uint8Array>): AsyncIterable<Uint8Array> {
  const name = packing === 'gzip' ? 'gzip' : 'Zstandard'
  const decoder = new wasm.bindings.Unpacker(packing === 'gzip')
  function* pull(isLast: boolean) {
    try {
      for (let bytes = decoder.pull(isLast); bytes; bytes = decoder.pull(isLast)) yield bytes
    } catch (error) {
      if (isFatal(error)) throw error
      throw new Error(`its ${name} is cut short or damaged (${messageOf(error)})`)
    }
  }
  try {
    for await (const chunk of chunks) {
      decoder.push(chunk)
      yield* pull(false)
    }
    yield* pull(true)
  } finally {
    decoder.free?.()
  }
}
