/** The package's entry for browsers and bundlers. Node gets `node/index.ts`, which has the same exports. */

import type { Input, KeptLibrary, Library, Options } from './api.js'
import { platform } from './browser/platform.js'
import { unlock } from './browser/unlock.js'
import { openLibrary, parseReport } from './library/open.js'
import { findKeptAt, forgetKeptAt } from './library/storage.js'
import { readTail } from './library/tail.js'
import type { CurrentContext, Report } from './model.js'

export * from './api.js'
export { programs } from './display/programs.js'
export type * from './model.js'

/** Reads logs in one go. Input without logs gives no sessions and a `no-logs` diagnostic. */
export function parse(input: Input, options?: Options): Promise<Report> {
  return parseReport(platform, input, options)
}

/** Starts reading logs, and resolves as soon as sessions can begin to arrive. */
export function open(input: Input, options?: Options): Promise<Library> {
  return openLibrary(platform, input, options)
}

/** The library that is kept in a place, or null. It creates nothing. */
export function findKept(place: string): Promise<KeptLibrary | null> {
  return findKeptAt(platform, place)
}

/** Deletes the library that is kept in a place, with the sessions whose logs are gone. */
export function forgetKept(place: string): Promise<void> {
  return forgetKeptAt(platform, place)
}

/**
 * In a browser, opens a kept library that has a passphrase, or gives it this one and encrypts what it holds. The place
 * stays unlocked until the page is closed. Where other pages share the origin, nothing is kept without it.
 */
export function unlockKept(place: string, passphrase: string): Promise<void> {
  return unlock(place, passphrase)
}

/** An agent's current context, from the end of its Claude Code transcript. Null if it has made no request. */
export function readContext(transcript: string | Blob): Promise<CurrentContext | null> {
  return readTail(platform, transcript)
}
