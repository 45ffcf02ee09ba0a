/** Standard input as a source. It is held in memory, since transcripts and search read a log again. */

import { blob } from 'node:stream/consumers'
import { endingOf } from '../input/capture.js'

export async function readStdin(): Promise<File> {
  const bytes = (await blob(process.stdin)) as Blob
  return new File([bytes], `stdin${await endingOf(bytes)}`)
}
