/** Reads the logs that the command was given. */

import type { Library } from '../api.js'
import { openLibrary } from '../library/open.js'
import { platform } from '../node/platform.js'
import { readStdin } from '../node/stdin.js'
import { readSettings } from './common/options.js'
import { expandHome } from './common/paths.js'
import { homeFolders } from './home.js'
import { clearProgress, showProgress } from './progress.js'
import type { Request } from './request.js'
import { checkTargets } from './targets.js'
import { diagnosticLines } from './views/diagnostics.js'

export async function load({ paths: given, flags, gates, targets }: Request): Promise<Library> {
  const settings = readSettings(flags)
  const keep = flags.keep && expandHome(flags.keep)
  const hasStdin = given.includes('-')
  const paths = given.filter((path) => path !== '-').map(expandHome)
  if (flags.home) paths.push(...homeFolders(given.length > 0 || keep !== undefined))
  await checkTargets(targets, paths, [...(hasStdin ? [0 as const] : []), expandHome(flags.settings ?? '')])
  if (hasStdin && process.stdin.isTTY) throw new Error('- reads logs from a pipe, but standard input is a terminal.')

  const isListOnly = flags.list && gates.length === 0 && targets.length === 0
  const use = flags.watch ? undefined : isListOnly ? 'list' : 'once'
  const input = hasStdin ? [...paths, await readStdin()] : paths
  const library = await openLibrary(platform, input, { settings, keep, use, onProgress: showProgress })
  try {
    await library.ready
    if (library.summaries.length === 0 && !flags.watch)
      throw nothingRead(library, [...paths, hasStdin && 'standard input', keep])
    return library
  } catch (error) {
    library.close()
    throw error
  } finally {
    clearProgress()
  }
}

/** Names the first cause, and lists any others. */
function nothingRead(library: Library, places: (string | false | undefined)[]): Error {
  const { diagnostics } = library.totals()
  const causes = diagnostics.filter(({ severity, kind }) => severity !== 'info' && kind !== 'no-logs')
  const [first = diagnostics.find(({ kind }) => kind === 'no-logs'), ...others] = causes
  const place = first?.path ?? places.filter(Boolean).join(', ')
  return new AggregateError(diagnosticLines(others, false), `${place}: ${first?.message ?? 'No logs were found.'}`)
}
