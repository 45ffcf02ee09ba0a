/** Ranges of a file that another program may be writing. */

import { type Files, readRange, streamRange } from '../content.js'
import type { FileNode, Snapshot } from '../tree.js'

/** Neighbouring pages are often wanted together, and a browser takes as long for a small read as for one of these. */
const BLOCK_BYTES = 64 << 10
const MAX_BLOCKS = 64
/** A browser refuses to read a file that has changed since it was opened. */
const ATTEMPTS = 8
/** A file in a zip can be read only from its start, so it is unpacked into memory. */
const MAX_UNPACKED_MIB = 512

export class RangedFile {
  /** When it was last opened. What it has gained since is not read. */
  size: number
  readonly #node: FileNode
  readonly #files: Files | undefined
  #content: Snapshot['content']
  /** The one that was used longest ago comes first. */
  readonly #blocks = new Map<number, Promise<Uint8Array>>()

  static async open(node: FileNode, snapshot: Snapshot, files: Files | undefined): Promise<RangedFile> {
    const { content, size } = snapshot
    if (content.kind !== 'stream') return new RangedFile(node, snapshot, files)
    if (size > MAX_UNPACKED_MIB << 20) {
      throw new Error(
        `a database of over ${MAX_UNPACKED_MIB} MiB cannot be read in a zip. Unpack it, and use the folder`,
      )
    }
    const chunks: Uint8Array<ArrayBuffer>[] = []
    for await (const chunk of streamRange(content, 0, size)) chunks.push(chunk.slice())
    return new RangedFile(node, { ...snapshot, content: { kind: 'blob', blob: new Blob(chunks) } }, files)
  }

  private constructor(node: FileNode, { size, content }: Snapshot, files: Files | undefined) {
    this.size = size
    this.#node = node
    this.#content = content
    this.#files = files
  }

  /** Takes the file as it is now. */
  async reopen(): Promise<void> {
    if (this.#node.canReopen) ({ size: this.size, content: this.#content } = await this.#node.open())
    this.#blocks.clear()
  }

  /** Shorter than asked for where the file ends. */
  async read(offset: number, length: number): Promise<Uint8Array> {
    const [index, start] = [Math.floor(offset / BLOCK_BYTES), offset % BLOCK_BYTES]
    const first = (await this.#block(index)).subarray(start, start + length)
    if (first.length === length || start + first.length < BLOCK_BYTES) return first
    return joined([first, await this.read(offset + first.length, length - first.length)])
  }

  #block(index: number): Promise<Uint8Array> {
    const block = this.#blocks.get(index) ?? this.#fetch(index)
    this.#blocks.delete(index)
    this.#blocks.set(index, block)
    for (const oldest of this.#blocks.keys()) {
      if (this.#blocks.size <= MAX_BLOCKS) break
      this.#blocks.delete(oldest)
    }
    return block
  }

  async #fetch(index: number): Promise<Uint8Array> {
    const offset = index * BLOCK_BYTES
    const length = Math.max(0, Math.min(BLOCK_BYTES, this.size - offset))
    for (let attempt = 1; ; attempt++) {
      try {
        return await readRange(this.#content, offset, length, this.#files)
      } catch (error) {
        if (attempt === ATTEMPTS || !this.#node.canReopen) throw error
        this.#content = (await this.#node.open()).content
      }
    }
  }
}

export function joined(pieces: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(pieces.reduce((sum, piece) => sum + piece.length, 0))
  let filled = 0
  for (const piece of pieces) {
    bytes.set(piece, filled)
    filled += piece.length
  }
  return bytes
}

export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length)
}
