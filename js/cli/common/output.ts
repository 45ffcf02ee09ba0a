/** Standard output and standard error. A reader such as `head` may leave early, which is no failure. */

import { printable } from './terminal.js'

const ignore = () => {}

/** A stream's error would end the process if nothing listened. The one who writes hears of it by callback. */
function quiet(stream: NodeJS.WriteStream): NodeJS.WriteStream {
  return stream.off('error', ignore).on('error', ignore)
}

/** Prints what `produce` hands over. Resolves when that has been taken, with false if the reader has left. */
export function printPieces(produce: (write: (piece: string | Uint8Array) => void) => void): Promise<boolean> {
  const stdout = quiet(process.stdout)
  let failure: NodeJS.ErrnoException | null | undefined
  const note = (error?: Error | null) => {
    failure ??= error
  }
  return new Promise((resolve, reject) => {
    produce((piece) => stdout.write(piece, note))
    stdout.write('', (error) => {
      note(error)
      if (!failure || failure.code === 'EPIPE') resolve(!failure)
      else reject(new Error(`cannot write the output: ${failure.message}`))
    })
  })
}

export const print = (text: string) => printPieces((write) => write(text))

export function printStatus(text: string): void {
  quiet(process.stderr).write(text)
}

/** Lines for standard error, which may hold log text. */
export function warn(...lines: string[]): void {
  if (lines.length > 0) printStatus(lines.map((line) => `${printable(line)}\n`).join(''))
}
