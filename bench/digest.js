/** The digest alone: one core, with the bytes already in memory. */

import assert from 'node:assert/strict'
import { readFileSync } from 'node:fs'
import { relative, sep } from 'node:path'
import { createBindings } from '../build/wasm/bindings.js'
import { WASM_FILE } from '../scripts/build-wasm.js'
import { inTurns, median, show } from './measure.js'

const CHUNK_BYTES = 256 << 10

export async function digest(library) {
  const wasm = createBindings()
  wasm.initSync({ module: readFileSync(WASM_FILE) })
  const [{ format }] = wasm.choose('project', 'log.jsonl\0')
  const files = library.files
    .filter((path) => path.includes('.jsonl'))
    .map((path) => [relative(library.path, path).replaceAll(sep, '/'), readFileSync(path)])

  // Copying into the wasm's memory is timed, as is decoding and splitting for JSON.parse.
  const digestAll = () =>
    files.map(([path, bytes]) => {
      const task = wasm.Task.digest(path, format, null)
      for (let at = 0; at < bytes.length; at += CHUNK_BYTES) task.feed(bytes.subarray(at, at + CHUNK_BYTES))
      return task.finish()
    })
  const parseAll = () => {
    for (const [, bytes] of files) {
      for (const line of bytes.toString().split('\n')) {
        try {
          if (line) JSON.parse(line)
        } catch {
          // A damaged line.
        }
      }
    }
  }

  const engine = new wasm.Engine()
  for (const bytes of digestAll()) engine.add(bytes)
  engine.link(Number.POSITIVE_INFINITY)
  assert.deepEqual(JSON.parse(Buffer.concat(engine.reportFrame())).usage, library.usage)

  const speedOf = (work) => () => {
    const began = performance.now()
    work()
    return files.reduce((total, [, bytes]) => total + bytes.length, 0) / (performance.now() - began) / 1000
  }
  const [ours, theirs] = (await inTurns(7, speedOf(digestAll), speedOf(parseAll))).map(median)
  const detail = `${Math.round(ours)} against ${Math.round(theirs)} MB/s`
  show(
    'Digest on one core against `JSON.parse`',
    `${(ours / theirs).toFixed(1)}x as fast`,
    '12x',
    ours >= 12 * theirs,
    detail,
  )
}
