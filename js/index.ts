/** The package's entry for browsers and bundlers. Node gets `node/index.ts`, which has the same exports. */

import type { Input, Library, Options } from './api.js'
import { platform } from './browser/platform.js'
import { openLibrary, parseReport } from './library/open.js'
import type { CurrentContext, Report } from './model.js'
import { readTail } from './library/tail.js'

export * from './api.js'
export type * from './model.js'

/** Reads logs in one go. Input without logs gives no sessions and a `no-logs` diagnostic. */
export function parse(input: Input, options?: Options): Promise<Report> {
  return parseReport(platform, input, options)
}

/** Starts reading logs, and resolves as soon as sessions can begin to arrive. */
export function open(input: Input, options?: Options): Promise<Library> {
  return openLibrary(platform, input, options)
}

/** An agent's current context, from the end of its Claude Code transcript. Null if it has made no request. */
export function readContext(transcript: string | Blob): Promise<CurrentContext | null> {
  return readTail(platform, transcript)
}
