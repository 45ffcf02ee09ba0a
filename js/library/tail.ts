/** Reads ever more of a transcript's end until the wasm finds a context size in it. */

import { badInput } from '../input/capture.js'
import { readRange } from '../input/content.js'
import { snapshotOf } from '../input/tree.js'
import type { CurrentContext } from '../model.js'
import { instantiate } from '../wasm/bindings.js'
import type { Platform } from '../workers/platform.js'

export async function readTail(platform: Platform, transcript: string | Blob): Promise<CurrentContext | null> {
  const wasm = instantiate(await platform.compile())
  const [file] = transcript instanceof Blob ? [transcript] : await platform.capture([transcript])(wasm)
  const snapshot = file instanceof Blob ? snapshotOf(file) : file?.isFolder === false && (await file.open())
  if (!snapshot) throw badInput(transcript, 'a transcript file')
  for (const wanted of wasm.tailSizes()) {
    const length = Math.min(wanted, snapshot.size)
    const end = await readRange(snapshot.content, snapshot.size - length, length, platform.files)
    const context = wasm.currentContext(end, length === snapshot.size)
    if (context || length === snapshot.size) return context
  }
  return null
}
