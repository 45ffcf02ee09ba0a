/** `--limits`: the windows of usage limits, and what used up those that were reached. */

import type { LibraryView } from '../../api.js'
import {
  adviceWorth,
  categoryName,
  costsByCategory,
  costText,
  count,
  LIMITS_NOTE,
  largestSources,
  limitName,
  limitOutcome,
  limitSpan,
  percent,
  plural,
  programName,
  shareOf,
  shortTarget,
  UNKNOWN,
} from '../../display/index.js'
import type { LimitWindow } from '../../model.js'
import { printable } from '../common/terminal.js'
import { type Cell, columns, hanging, shorten } from './layout.js'
import { titleText } from './names.js'
import { asText, atMost, leftOut, type Selection } from './selection.js'

const SHOWN = { windows: 30, explained: 2, parts: 4, advice: 2 }
const TITLE_LENGTH = 32
const LEAD_WIDTH = 10

type Part = [name: string, usd: number]

const NONE_CHOSEN = 'What was chosen is in no window of a usage limit.'
const NO_WINDOWS =
  'These logs state no usage limit. Codex logs its limits with each response; Claude Code only when one is reached, or in a headless stream.'

/** `library` counts all requests, since a window holds them whatever was chosen. */
export function limitsText(windows: readonly LimitWindow[], library: LibraryView, selection: Selection): string {
  const { paint, width } = selection
  if (windows.length === 0) return asText(hanging('', selection.sessionIds ? NONE_CHOSEN : NO_WINDOWS, width))
  const newest = windows.toReversed()
  const shown = atMost(newest, SHOWN.windows, selection).toReversed()
  const reached = newest.filter(({ isReached, sessionIds }) => isReached && sessionIds.length > 0)
  const explained = atMost(reached, SHOWN.explained, selection).toReversed()
  const notes = `${LIMITS_NOTE} --where limit=ID with --profile or --list shows one window in full.`
  return asText([
    ...table(shown, selection),
    ...leftOut(windows.length - shown.length, 'earlier window', selection),
    ...explained.flatMap((window) => ['', ...causes(window, library, selection)]),
    '',
    ...hanging('', notes, width).map((line) => paint('dim', line)),
  ])
}

function table(windows: readonly LimitWindow[], { paint }: Selection): string[] {
  const hasOwners = windows.some(({ owner }) => owner !== null)
  const headings = [
    'ID',
    ...(hasOwners ? ['OWNER'] : []),
    'PROGRAM',
    'LIMIT',
    'WINDOW',
    '>PEAK',
    '>REQUESTS',
    '>COST',
    '',
  ]
  const cells = windows.map((window): Cell[] => [
    [window.id],
    ...(hasOwners ? [[window.owner ?? UNKNOWN] satisfies Cell] : []),
    [programName(window.format)],
    [limitName(window)],
    [limitSpan(window)],
    [window.peakPercent === null ? UNKNOWN : percent(window.peakPercent)],
    [count(window.requests)],
    [costText(window.cost)],
    [limitOutcome(window) ?? '', 'red'],
  ])
  return columns(headings, cells, paint)
}

function causes(window: LimitWindow, library: LibraryView, selection: Selection): string[] {
  const { paint, width, shortId } = selection
  const view = library.within({ limit: window.id })
  const { rows, agentTypes: allTypes, advice } = view.profile()
  const agentTypes = allTypes.filter(({ usd }) => usd > 0)
  const line = (lead: string, text: string) => hanging(`  ${lead}`.padEnd(LEAD_WIDTH + 2), text, width)
  const shares = (lead: string, parts: Part[]) => {
    const largest = parts.filter(([, usd]) => usd > 0).sort(([, a], [, b]) => b - a)
    const named = atMost(largest, SHOWN.parts, selection).map(
      ([name, usd]) => `${name} ${shareOf(usd, window.cost.usd)}`,
    )
    const more = largest.length > named.length ? ` and ${count(largest.length - named.length)} more` : ''
    return named.length > 0 ? line(lead, named.join(', ') + more) : []
  }

  const categories = costsByCategory(rows).map(([name, usd]): Part => [categoryName(name).toLowerCase(), usd])
  const project = view.summaries[0]?.project
  const sources = largestSources(rows).map(({ name, usd }): Part => [shortTarget(name, project, TITLE_LENGTH), usd])
  const sessions = view.summaries.map(
    ({ id, title, cost }): Part => [
      `${shortId(id)}${title ? ` "${shorten(titleText(title), TITLE_LENGTH)}"` : ''}`,
      cost.usd,
    ],
  )
  const size = `${plural(window.sessionIds.length, 'session')}, ${costText(window.cost)}`
  return [
    paint('bold', printable(`What used ${window.id} (${limitName(window)}, ${limitSpan(window)}): ${size}`)),
    ...shares('Sessions', sessions),
    ...(agentTypes.length > 1
      ? shares(
          'Agents',
          agentTypes.map(({ agentType, usd }) => [agentType, usd]),
        )
      : []),
    ...shares('Spent on', categories),
    ...shares('Sources', sources),
    ...atMost(advice, SHOWN.advice, selection).flatMap((piece) =>
      line('Change', `${piece.title}. ${adviceWorth(piece, window.cost.usd)}`),
    ),
  ]
}
