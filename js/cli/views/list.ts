/** `--list`: a line for each session. */

import {
  count,
  listedTitles,
  plural,
  projectNames,
  sessionCostText,
  tokens,
  totalTokens,
  UNKNOWN,
} from '../../display/index.js'
import type { SessionSummary } from '../../model.js'
import { type Cell, columns, shorten } from './layout.js'
import { dayAndClock } from './names.js'
import { asText, atMost, leftOut, type Selection, totalLines } from './selection.js'

const HEADINGS = ['SESSION', 'STARTED', 'OWNER', 'PROJECT', '>AGENTS', '>TOKENS', '>COST', 'NOTES', 'TITLE']
const SESSIONS_SHOWN = 30
const TITLE_LENGTH = { least: 24, most: 100 }
const PROJECT_LENGTH = 24

export function listText(selection: Selection): string {
  const { summaries, paint, width, shortId } = selection
  const shown = atMost(summaries, SESSIONS_SHOWN, selection)
  const projects = projectNames(summaries.flatMap(({ project }) => project ?? []))
  const hasOwners = summaries.some(({ owner }) => owner !== null)
  const headings = HEADINGS.filter((heading) => hasOwners || heading !== 'OWNER')
  const figures = shown.map((summary): Cell[] => [
    [shortId(summary.id)],
    [dayAndClock(summary.startedAt)],
    ...(hasOwners ? [[shorten(summary.owner ?? UNKNOWN, PROJECT_LENGTH)] satisfies Cell] : []),
    [shorten(projects.get(summary.project ?? '') ?? UNKNOWN, PROJECT_LENGTH)],
    [count(summary.agents)],
    [tokens(totalTokens(summary.usage))],
    [sessionCostText(summary)],
    notes(summary),
  ])
  const titleStart = columns(headings, figures, (_, text) => text)[0]?.indexOf('TITLE') ?? 0
  const length = Math.min(Math.max(width - titleStart - 1, TITLE_LENGTH.least), TITLE_LENGTH.most)
  const titles = listedTitles(shown.map(({ title, result }) => ({ title: title ?? 'Untitled session', result }))).map(
    ({ text, detail }) => (detail ? `${shorten(text, Math.floor(length / 2))} (${detail})` : text),
  )
  const rows = figures.map((cells, at): Cell[] => [...cells, [shorten(titles[at] ?? '', length)]])
  return asText([
    ...(shown.length > 0 ? columns(headings, rows, paint) : []),
    ...leftOut(summaries.length - shown.length, 'older session', selection),
    ...totalLines(selection),
  ])
}

function notes({ errors, warnings, isLive, isKeptOnly }: SessionSummary): Cell {
  const notes = [
    errors > 0 && plural(errors, 'error'),
    warnings > 0 && plural(warnings, 'warning'),
    isLive && 'running',
    isKeptOnly && 'logs gone',
  ]
  return [notes.filter(Boolean).join(', '), errors > 0 ? 'red' : warnings > 0 ? 'magenta' : 'dim']
}
