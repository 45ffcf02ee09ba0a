/** Looks at the two ends of files. */

import { statSync } from 'node:fs'
import { instantiate, toJson } from '../wasm/bindings.js'
import type { Glimpse } from '../wasm/boundary.js'
import type { Platform } from '../workers/platform.js'
import { readInto } from './files.js'
import { addon, compiled } from './module.js'

/** The wasm cannot ask for more, so it is given as much of each end as nearly every log needs. */
const END_BYTES = 32 << 10

export const glimpse: NonNullable<Platform['glimpse']> = (files) => {
  // Nothing is at the empty path, so a packed log is unknown.
  const places = files.map(({ content }) => (content?.kind === 'path' && !content.packing ? content.path : ''))
  const native = addon()
  if (native)
    return JSON.parse(native.glimpseAll(toJson(files.map(({ path, format }, at) => [places[at], path, format]))))
  const wasm = instantiate(compiled())
  return files.map(({ path, format }, at): Glimpse => {
    try {
      const place = places[at] ?? ''
      const { size, birthtimeMs, mtimeMs } = statSync(place)
      const length = Math.min(size, END_BYTES)
      const ends = [0, size - length].map((offset) => readInto(new Uint8Array(length), place, offset))
      return wasm.glimpse({ path, format, size, created: birthtimeMs, modified: mtimeMs }, Buffer.concat(ends))
    } catch {
      return 'unknown'
    }
  })
}
