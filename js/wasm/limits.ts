/** Turns the limits of the wasm's memory and of a string into errors that say what to do. */

import { SidetraceError } from '../api.js'
import type { Engine, Wasm } from './bindings.js'

/** With less memory in use, a trap is a fault of ours and not a limit. */
const LARGE_MEMORY_BYTES = 256 << 20
/** V8's longest string, the shortest among the engines. */
const MAX_STRING_LENGTH = 2 ** 29 - 24

/** A trap leaves the engine unusable, so `onTrap` is to close its library. */
export function guardedEngine(wasm: Wasm, onTrap: (error: Error) => void): Engine {
  const guarded =
    (method: (...args: unknown[]) => unknown, engine: Engine) =>
    (...args: unknown[]) => {
      try {
        return method.apply(engine, args)
      } catch (thrown) {
        if (!(thrown instanceof WebAssembly.RuntimeError)) throw thrown
        const error = wasm.memory.buffer.byteLength < LARGE_MEMORY_BYTES ? thrown : outOfMemory()
        onTrap(error)
        throw error
      }
    }
  return new Proxy(new wasm.Engine(), {
    get(engine, name) {
      const member = Reflect.get(engine, name)
      return typeof member === 'function' ? guarded(member, engine) : member
    },
  })
}

function outOfMemory(): SidetraceError {
  const advice = 'Open fewer at a time, such as one project, and leave out any single session of several gigabytes.'
  return new SidetraceError(
    'too-large',
    `These logs need more memory than WebAssembly has here (at most 4 GB). ${advice}`,
  )
}

/** Joins pieces of UTF-8. `advice` is what to do if they are too many for a string. */
export function textOf(produce: (write: (piece: Uint8Array) => void) => void, advice: string): string {
  const decoder = new TextDecoder('utf-8', { ignoreBOM: true })
  let text = ''
  produce((piece) => {
    const more = decoder.decode(piece, { stream: true })
    if (text.length + more.length > MAX_STRING_LENGTH) {
      throw new SidetraceError('too-large', `This is more text than JavaScript can hold at once (512 MB). ${advice}`)
    }
    text += more
  })
  return text
}
