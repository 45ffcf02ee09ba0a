/** `sidetrace PATH...`: reads the logs, chooses sessions, and gives each output that was asked for. */

import type { ExportOptions, Library } from '../api.js'
import { count } from '../display/index.js'
import { openLibrary } from '../library/open.js'
import type { SessionSummary } from '../model.js'
import { platform } from '../node/platform.js'
import { readStdin } from '../node/stdin.js'
import { messageOf } from '../wasm/bindings.js'
import { type Chooser, chooseAgent, readChooser } from './choose.js'
import { readSettings } from './common/options.js'
import { print, printPieces, warn } from './common/output.js'
import { expandHome } from './common/paths.js'
import { painter } from './common/terminal.js'
import { type Flags, readFlags, viewOf } from './flags.js'
import { describer, type Gate, readGates } from './gates.js'
import { homeFolders } from './home.js'
import { clearProgress, showProgress } from './progress.js'
import { save } from './save.js'
import { checkTargets, readTargets, type Target } from './targets.js'
import { diagnosticLines } from './views/diagnostics.js'
import { listJson, listText } from './views/list.js'
import { shortIds } from './views/names.js'
import { profileText } from './views/profile.js'
import { printHits } from './views/search.js'
import { type Selection, sessionsOf } from './views/selection.js'
import { type RowRange, readRange, transcriptJson, transcriptText } from './views/transcript.js'
import { treeText } from './views/tree.js'

const GATE_NOT_MET = 3
const REASONS_SHOWN = 20
const CLEAR_SCREEN = '\x1b[H\x1b[2J'

/** All that was asked for, checked before anything is read. */
interface Request {
  flags: Flags
  chooser: Chooser | undefined
  gates: Gate[]
  targets: Target[]
  range: RowRange | undefined
}

export async function report(args: string[]): Promise<void> {
  const { flags, paths } = readFlags(args)
  const request: Request = {
    flags,
    chooser: readChooser(flags),
    gates: readGates(flags),
    targets: readTargets(flags),
    range: readRange(flags.rows),
  }
  const library = await load(paths, request)
  try {
    await (flags.watch ? follow(library, request) : answer(library, request))
  } finally {
    library.close()
  }
}

async function load(given: string[], { flags, gates, targets }: Request): Promise<Library> {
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

/** Answers again after each change, until the reader leaves. */
async function follow(library: Library, request: Request): Promise<void> {
  let [hasChanged, wake] = [false, () => {}]
  library.watch(() => {
    hasChanged = true
    wake()
  })
  while (await answer(library, request)) {
    if (!hasChanged) await new Promise<void>((resolve) => (wake = resolve))
    hasChanged = false
  }
}

/** False if the reader of standard output has left. */
async function answer(library: Library, request: Request): Promise<boolean> {
  const { flags, chooser, gates, targets } = request
  const chosen = chooser?.(library.summaries)
  const selection = select(library, chosen, flags)
  const options: ExportOptions = {
    sessionIds: selection.sessionIds,
    includeText: flags['no-text'] ? false : flags['include-text'],
  }

  const failures = library.kept?.error ? [library.kept.error.message] : []
  for (const { format, path } of targets) {
    await save(path, (write) => library.exportTo(write, format, options)).catch((error) =>
      failures.push(messageOf(error)),
    )
  }
  if (flags['include-text'] && flags.html !== undefined)
    warn('warning: the page holds prompts, titles, paths and error text. Look through it before you share it.')

  const isRead = await show(library, selection, request, options)
  if (chosen?.length === 0 && gates.length === 0 && !flags.watch)
    warn(`No session was chosen out of ${count(library.summaries.length)}. --list without other flags shows them.`)
  // The report's JSON holds its diagnostics.
  if (!flags.json || viewOf(flags)) warn(...diagnosticLines(selection.totals().diagnostics, selection.showsAll))
  // While following, a locked file or a full disk is tried again at the next change.
  warn(...failures.map((message) => `sidetrace: ${message}`))
  if (failures.length > 0 && !flags.watch) process.exitCode = 1
  if (!meetsGates(selection, gates)) process.exitCode = GATE_NOT_MET
  return isRead
}

function select(library: Library, chosen: readonly SessionSummary[] | undefined, flags: Flags): Selection {
  const view = flags['no-text'] ? library.withoutText : library
  const sessionIds = chosen?.map(({ id }) => id)
  const ids = sessionIds && new Set(sessionIds)
  let totals: ReturnType<Selection['totals']> | undefined
  return {
    library: view,
    sessionIds,
    summaries: view.summaries.filter(({ id }) => ids?.has(id) ?? true),
    totals: () => (totals ??= view.totals({ sessionIds })),
    shortId: shortIds(library.summaries.map(({ id }) => id)),
    showsAll: flags.all ?? false,
    paint: painter(process.stdout.isTTY),
    width: process.stdout.isTTY ? process.stdout.columns || 80 : Number.POSITIVE_INFINITY,
  }
}

async function show(
  library: Library,
  selection: Selection,
  request: Request,
  options: ExportOptions,
): Promise<boolean> {
  const { flags, targets, range } = request
  const asJson = (value: unknown) => print(`${JSON.stringify(value)}\n`)
  const asText = (text: string) => print((flags.watch && process.stdout.isTTY ? CLEAR_SCREEN : '') + text)
  const agentOf = (text: string) => chooseAgent(selection.library, selection.summaries, text)

  if (flags.list) return flags.json ? asJson(listJson(selection)) : asText(listText(selection))
  if (flags.search !== undefined) return printHits(library, selection, flags.search, flags.json ?? false)
  if (flags.profile) {
    const of = flags.agent === undefined ? undefined : agentOf(flags.agent)
    const profile = selection.library.profile(
      of ? { sessionIds: [of.session.id], agentId: of.agent.id } : { sessionIds: selection.sessionIds },
    )
    return flags.json ? asJson(profile) : asText(profileText(profile, selection, of))
  }
  if (flags.transcript !== undefined) {
    const { session, agent } = agentOf(flags.transcript)
    const wanted = { session, agent, range, isErrorsOnly: flags.errors ?? false }
    const transcript = await library.transcript(session.id, agent.id)
    return flags.json
      ? asJson(await transcriptJson(transcript, wanted))
      : asText(await transcriptText(transcript, wanted, selection))
  }
  if (!flags.json) return targets.length > 0 || asText(treeText(selection))
  return printPieces((write) => {
    library.exportTo(write, 'json', options)
    write('\n')
  })
}

/** Says on stderr which are not met, for whom and why. */
function meetsGates(selection: Selection, gates: Gate[]): boolean {
  if (gates.length === 0) return true
  const sessions = sessionsOf(selection, selection.summaries)
  const evidence = { sessions, totals: selection.totals(), describe: describer(selection.shortId) }
  const unmet = gates
    .map(({ name, check }) => ({ name, reasons: check(evidence) }))
    .filter(({ reasons }) => reasons.length > 0)
  for (const { name, reasons } of unmet) {
    const shown = selection.showsAll ? reasons : reasons.slice(0, REASONS_SHOWN)
    warn(`sidetrace: ${name} is not met`)
    for (const reason of shown) warn(`  ${reason}`)
    if (shown.length < reasons.length) warn(`  and ${count(reasons.length - shown.length)} more; --all shows them`)
  }
  return unmet.length === 0
}
