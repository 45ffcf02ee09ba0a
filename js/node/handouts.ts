/** What may leave this process of a file that the walk chose. The formats decide, by its content. */

import { between, streamRange } from '../input/content.js'
import { unpack } from '../input/packing.js'
import { isSameFile, type Snapshot } from '../input/tree.js'
import type { LogFile } from '../input/walk.js'
import { instantiate } from '../wasm/bindings.js'
import { files } from './files.js'
import { compiled } from './module.js'

/** The first settles nearly every log. The second holds all of any file that an extract is made of. */
const LOOKS = [16 << 10, 4 << 20]

/** False for a file that is no log, and bytes for one that can hold secrets. */
type Handout = boolean | Uint8Array

export class Handouts {
  readonly #wasm = instantiate(compiled())
  readonly #known = new Map<string, { snapshot: Snapshot; handout: Handout }>()

  /** The file, or an extract in its place. Undefined if it is no log. Rejects if it cannot be read. */
  async of(log: LogFile, snapshot: Snapshot): Promise<Snapshot | undefined> {
    let known = this.#known.get(log.path)
    if (!known || !isSameFile(known.snapshot, snapshot)) {
      known = { snapshot, handout: await this.#judge(log, snapshot) }
      this.#known.set(log.path, known)
    }
    const { handout } = known
    if (typeof handout === 'boolean') return handout ? snapshot : undefined
    const blob = new Blob([handout as Uint8Array<ArrayBuffer>])
    return { ...snapshot, size: blob.size, content: { kind: 'blob', blob } }
  }

  async #judge({ path, format }: LogFile, snapshot: Snapshot): Promise<Handout> {
    let handout: Handout = false
    for (const length of LOOKS) {
      const start = await this.#startOf(snapshot, length)
      handout = this.#wasm.handout(path, start, format)
      if (handout === true || start.length < length) break
    }
    return handout
  }

  async #startOf({ content, size }: Snapshot, length: number): Promise<Uint8Array> {
    const { packing } = content
    const stored = streamRange(content, 0, packing ? size : Math.min(size, length), files)
    const chunks: Uint8Array[] = []
    try {
      for await (const chunk of packing ? between(unpack(this.#wasm, packing, stored), 0, length) : stored)
        chunks.push(chunk)
    } catch (error) {
      // A packed log that is cut short is still a log.
      if (chunks.length === 0) throw error
    }
    return Buffer.concat(chunks)
  }
}
