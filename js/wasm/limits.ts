/** Turns the limit of a string into an error that says what to do. */

import { SidetraceError } from '../api.js'

/** V8's longest string, the shortest among the engines. */
const MAX_STRING_LENGTH = 2 ** 29 - 24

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
