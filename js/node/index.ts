/** The package's entry for Node. Its types and docs are those of `../index.ts`. */

import { SidetraceError } from '../api.js'
import type * as api from '../index.js'
import { openLibrary, parseReport } from '../library/open.js'
import { findKeptAt, forgetKeptAt } from '../library/storage.js'
import { readTail } from '../library/tail.js'
import { platform } from './platform.js'

export * from '../api.js'
export { programs } from '../display/programs.js'

export const parse: typeof api.parse = (input, options) => parseReport(platform, input, options)
export const open: typeof api.open = (input, options) => openLibrary(platform, input, options)
export const findKept: typeof api.findKept = (place) => findKeptAt(platform, place)
export const forgetKept: typeof api.forgetKept = (place) => forgetKeptAt(platform, place)
export const unlockKept: typeof api.unlockKept = async () => {
  throw new SidetraceError('unsupported', 'Only a browser encrypts a kept library. A folder is private to its user.')
}
export const readContext: typeof api.readContext = (transcript) => readTail(platform, transcript)
