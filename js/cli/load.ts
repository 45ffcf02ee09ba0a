/** Reads the logs that the command was given. */

import type { Library } from '../api.js'
import type { OwnLibrary } from '../library/library.js'
import type { Only } from '../library/only.js'
import { openLibrary } from '../library/open.js'
import { platform } from '../node/platform.js'
import { choose } from './choose.js'
import { readSettings } from './common/options.js'
import { expandHome } from './common/paths.js'
import { crashedInputs } from './crashed.js'
import type { Reading } from './gates.js'
import { homeFolders } from './home.js'
import { isPipe, isStdin, readPipe } from './pipes.js'
import { clearProgress, showProgress } from './progress.js'
import type { Request } from './request.js'
import { undatedSessions, within } from './scope.js'
import { checkTargets } from './targets.js'
import { diagnosticLines } from './views/diagnostics.js'

export interface Loaded {
  library: OwnLibrary
  /** The files and folders that were read, with those of `--home`. */
  paths: string[]
  reading: Reading
}

export async function load(request: Request): Promise<Loaded> {
  const { paths: given, flags, scope, gates, targets } = request
  const settings = readSettings(flags)
  const keep = flags.keep && expandHome(flags.keep)
  const named = [...new Set(given.map(expandHome))]
  const [pipes, paths] = [named.filter(isPipe), named.filter((path) => !isPipe(path))]
  if (flags.home) paths.push(...homeFolders(given.length > 0 || keep !== undefined))
  const otherInputs = [...pipes.map((path) => (isStdin(path) ? 0 : path)), expandHome(flags.settings ?? '')]
  await checkTargets(targets, paths, otherInputs)

  const isListOnly = flags.list && !flags['no-text'] && !scope && gates.length === 0 && targets.length === 0
  const use = flags.watch ? undefined : isListOnly ? 'list' : 'once'
  const piped = await Promise.all(pipes.map(async (path) => ({ name: inputName(path), source: await readPipe(path) })))
  const input = [...paths, ...piped.map(({ source }) => source)]
  const library = await openLibrary(platform, input, {
    settings,
    keep,
    use,
    only: onlyFor(request),
    onProgress: showProgress,
  })
  try {
    await library.ready
    if (library.isEmpty() && !flags.watch) throw nothingRead(library, [...paths, ...pipes.map(inputName), keep])
    // One input alone that gives nothing has been refused above.
    const hasCompany = named.length > 0 && (input.length > 1 || keep !== undefined)
    const onDisk = paths.filter((path) => named.includes(path)).map((path) => ({ name: path, source: path }))
    const view = flags['no-text'] ? library.withoutText : library
    const isAsked = !flags.watch && (hasCompany || gates.length > 0)
    const crashed = isAsked ? await crashedInputs(hasCompany ? [...onDisk, ...piped] : [], view, gates.length > 0) : []
    const leftOut = [...crashed, ...(flags.session || flags.project ? [] : undatedSessions(library, scope))]
    return { library, paths, reading: { leftOut, hasOwnPrices: Object.keys(settings.prices ?? {}).length > 0 } }
  } catch (error) {
    library.close()
    throw error
  } finally {
    clearProgress()
  }
}

/** Undefined where the answer takes every log: a limit's window and a pull request run across sessions. */
function onlyFor({ flags, wanted, scope, keys }: Request): Only | undefined {
  const [since, until] = [scope?.since, scope?.until].map((time) => (typeof time === 'number' ? time : undefined))
  const takesAll = flags.keep || flags.watch || flags.limits || keys.includes('pr') || flags.where
  if (takesAll || (!wanted && since === undefined && until === undefined)) return undefined
  return {
    ...wanted,
    since,
    until,
    choose: (view) => choose(view.summaries, within(view, scope).summaries, wanted ?? {}, false),
  }
}

const inputName = (path: string) => (isStdin(path) ? 'standard input' : path)

/** Names the first cause, and lists any others. */
function nothingRead(library: Library, places: (string | undefined)[]): Error {
  const { diagnostics } = library.totals()
  const causes = diagnostics.filter(({ severity, kind }) => severity !== 'info' && kind !== 'no-logs')
  const [first = diagnostics.find(({ kind }) => kind === 'no-logs'), ...others] = causes
  const place = first?.path ?? places.filter(Boolean).join(', ')
  return new AggregateError(diagnosticLines(others), `${place}: ${first?.message ?? 'No logs were found.'}`)
}
