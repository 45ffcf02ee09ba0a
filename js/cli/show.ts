/** What goes to standard output. A new view is a name in `flags.ts` and an entry here. */

import { type ExportOptions, SidetraceError, type WhatIfOptions } from '../api.js'
import type { OwnLibrary } from '../library/library.js'
import type { WhatIf } from '../model.js'
import { chooseAgent } from './choose.js'
import { UsageError } from './common/options.js'
import { print, printPieces } from './common/output.js'
import { type View, viewOf } from './flags.js'
import type { Request } from './request.js'
import type { Selection } from './views/selection.js'

const CLEAR_SCREEN = '\x1b[H\x1b[2J'

const views = () => import('./views/index.js')

export interface Question extends Request {
  library: OwnLibrary
  selection: Selection
  exportOptions: ExportOptions
}

/** Prints its answer. False if the reader of standard output has left. */
type Show = (question: Question) => Promise<boolean>

const VIEWS: Record<View, Show> = {
  async list({ flags, library, selection }) {
    if (!flags.json) return printText(flags, (await views()).listText(selection))
    const { usage, cost } = selection.totals()
    if (selection.sessionIds || flags['no-text'])
      return printJson({ summaries: selection.summaries, usage, cost }, selection)
    return printPieces((write) => {
      write('{"summaries":')
      library.writeSummaries(write)
      write(`,"usage":${JSON.stringify(usage)},"cost":${JSON.stringify(cost)}}\n`)
    })
  },

  async by({ flags, keys, selection }) {
    const spend = selection.library.spend({ by: keys, sessionIds: selection.sessionIds })
    return flags.json
      ? printJson(spend, selection)
      : printText(flags, (await views()).spendText(spend, keys, selection))
  },

  async limits({ flags, library, selection }) {
    const windows = selection.library.limits({ sessionIds: selection.sessionIds })
    if (flags.json) return printJson({ windows }, selection)
    const { limitsText } = await views()
    return printText(flags, limitsText(windows, flags['no-text'] ? library.withoutText : library, selection))
  },

  async search({ flags, library, selection }) {
    return (await views()).printHits(library, selection, flags.search ?? '', flags.json ?? false)
  },

  async profile({ flags, selection }) {
    const { of, options } = profiled(flags, selection)
    const profile = selection.library.profile(options)
    if (flags.json) return printJson(profile, selection)
    return printText(flags, (await views()).profileText(profile, selection, of))
  },

  async 'what-if'({ flags, selection }) {
    const { of, options } = profiled(flags, selection)
    const result = replay(selection, flags['what-if'] ?? [], options)
    if (flags.json) return printJson(result, selection)
    const { whatIfText, subjectOf } = await views()
    return printText(flags, whatIfText(result, subjectOf(selection, of), selection))
  },

  async transcript({ flags, library, selection, rows }) {
    const { session, agent } = chooseAgent(selection, flags.transcript ?? '')
    const wanted = { session, agent, range: rows, isErrorsOnly: flags.errors ?? false }
    const transcript = await library.transcript(session.id, agent.id)
    const { transcriptJson, transcriptText } = await views()
    if (flags.json) return printJson(await transcriptJson(transcript, wanted), selection)
    return printText(flags, await transcriptText(transcript, wanted, selection))
  },
}

export async function show(question: Question): Promise<boolean> {
  const { flags, library, selection, targets, exportOptions } = question
  const view = viewOf(flags)
  if (view) return VIEWS[view](question)
  if (flags.json) {
    return printPieces((write) => {
      library.exportTo(write, 'json', exportOptions)
      write('\n')
    })
  }
  // Whoever asked only for files gets no tree.
  return targets.length > 0 || printText(flags, (await views()).treeText(selection))
}

/** The chosen sessions, or the one agent of theirs that `--agent` names. */
function profiled({ agent }: Request['flags'], selection: Selection) {
  const { sessionIds } = selection
  const of = agent === undefined ? undefined : chooseAgent(selection, agent)
  return { of, options: of ? { sessionIds: [of.session.id], agentId: of.agent.id } : { sessionIds } }
}

/** A change that is refused is a mistake in the command. */
function replay({ library }: Selection, changes: readonly string[], options: WhatIfOptions): WhatIf {
  try {
    return library.whatIf(changes, options)
  } catch (error) {
    throw error instanceof SidetraceError && error.code === 'bad-input' ? new UsageError(error.message) : error
  }
}

function printJson(answer: unknown, { shownId, hasText }: Selection): Promise<boolean> {
  function withShownIds(this: object, key: string, value: unknown): unknown {
    // A window of a usage limit has an `id` too, which is only its time.
    const isId = /(session|agent|row)Ids?$/i.test(key) || (key === 'id' && !('resetsAt' in this))
    if (isId && Array.isArray(value)) return value.map((id) => shownId(id))
    return isId && typeof value === 'string' ? shownId(value) : value
  }
  return print(`${JSON.stringify(answer, hasText ? undefined : withShownIds)}\n`)
}

function printText({ watch }: Request['flags'], text: string): Promise<boolean> {
  return print(watch && process.stdout.isTTY ? CLEAR_SCREEN + text : text)
}
