/** `sidetrace PATH...`: reads the logs, chooses sessions, and gives each output that was asked for. */

import type { ExportOptions, Library } from '../api.js'
import { count } from '../display/index.js'
import type { OwnLibrary } from '../library/library.js'
import { messageOf } from '../wasm/bindings.js'
import { choose } from './choose.js'
import { warn } from './common/output.js'
import { expandHome } from './common/paths.js'
import { painter } from './common/terminal.js'
import { viewOf } from './flags.js'
import { meetsGates, type Reading } from './gates.js'
import { load } from './load.js'
import { type Request, readRequest } from './request.js'
import { save } from './save.js'
import { within } from './scope.js'
import { show } from './show.js'
import { beforeStopping } from './signals.js'
import { diagnosticLines } from './views/diagnostics.js'
import { shortIds } from './views/names.js'
import type { Selection } from './views/selection.js'

const GATE_NOT_MET = 3

export async function report(args: string[]): Promise<void> {
  const request = readRequest(args)
  const { library, paths, reading } = await load(request)
  const { watch, keep } = request.flags
  if (watch && keep) beforeStopping(() => storeLatest(library, paths, expandHome(keep)))
  try {
    await (watch ? follow(library, request, reading) : answer(library, request, reading))
  } finally {
    library.close()
  }
}

/** Catches up with what the logs gained since they were last looked at, and stores it. */
async function storeLatest(library: Library, paths: string[], place: string): Promise<void> {
  // Where the logs have gone, what was read of them is all the more worth storing.
  await library.add(paths).catch(() => {})
  await library.keep(place).catch((error) => warn(`sidetrace: ${messageOf(error)}`))
}

/** Answers again after each change, until the reader leaves. */
async function follow(library: OwnLibrary, request: Request, reading: Reading): Promise<void> {
  let [hasChanged, wake] = [false, () => {}]
  library.watch(() => {
    hasChanged = true
    wake()
  })
  while (await answer(library, request, reading)) {
    if (!hasChanged) await new Promise<void>((resolve) => (wake = resolve))
    hasChanged = false
  }
}

/** False if the reader of standard output has left. */
async function answer(library: OwnLibrary, request: Request, reading: Reading): Promise<boolean> {
  const { flags, gates, targets } = request
  const selection = select(library, request)
  const exportOptions: ExportOptions = {
    sessionIds: selection.sessionIds,
    includeText: flags['no-text'] ? false : flags['include-text'],
    owner: flags.owner,
  }

  const failures = library.kept?.error ? [library.kept.error.message] : []
  for (const { flag, format, path } of targets) {
    await save(path, (write) => library.exportTo(write, format, exportOptions), {
      makesFolder: flag === 'tables',
    }).catch((error) => failures.push(messageOf(error)))
  }
  if (flags['include-text'] && flags.html !== undefined)
    warn('warning: the page holds prompts, titles, paths and error text. Look through it before you share it.')

  const isRead = await show({ ...request, library, selection, exportOptions })
  if (selection.sessionIds?.length === 0 && gates.length === 0 && !flags.watch)
    warn(`No session was chosen out of ${count(library.summaries.length)}. --list without other flags shows them.`)
  // The report's JSON holds its diagnostics.
  if (!flags.json || viewOf(flags)) warn(...diagnosticLines(selection.totals().diagnostics, flags.notices || flags.all))
  // While following, a locked file or a full disk is tried again at the next change.
  warn(...failures.map((message) => `sidetrace: ${message}`))
  if (failures.length > 0 && !flags.watch) process.exitCode = 1
  if (gates.length === 0) warn(...reading.leftOut.map((sentence) => `warning: ${sentence}.`))
  if (!meetsGates(selection, gates, reading)) process.exitCode = GATE_NOT_MET
  return isRead
}

function select(library: Library, { flags, wanted, scope }: Request): Selection {
  const counted = within(library, scope)
  const view = flags['no-text'] ? within(library.withoutText, scope) : counted
  const sharedId = (id: string) => library.withoutText.ids([id])[0] ?? id
  const shownId = flags['no-text'] ? sharedId : (id: string) => id
  const chosen =
    (wanted || scope) && choose(library.summaries, counted.summaries, wanted ?? {}, flags.watch ?? false, sharedId)
  const sessionIds = chosen?.map(({ id }) => id)
  const ids = sessionIds && new Set(sessionIds)
  let summaries: Selection['summaries'] | undefined
  let shortId: Selection['shortId'] | undefined
  let totals: ReturnType<Selection['totals']> | undefined
  return {
    library: view,
    sessionIds,
    get summaries() {
      summaries ??= view.summaries.filter(({ id }) => ids?.has(id) ?? true)
      return summaries
    },
    totals: () => (totals ??= view.totals({ sessionIds })),
    hasText: !flags['no-text'],
    shownId,
    shortId(id) {
      shortId ??= shortIds(library.summaries.map((summary) => shownId(summary.id)))
      return shortId(shownId(id))
    },
    showsAll: flags.all ?? false,
    paint: painter(process.stdout.isTTY),
    width: process.stdout.isTTY ? process.stdout.columns || 80 : Number.POSITIVE_INFINITY,
  }
}
